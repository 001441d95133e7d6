import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { convertToDelta, createTable, openTable, verifyTable } from "../src/index.ts";
import { failure, memoryTable, scratchFolder } from "./helpers.ts";

afterEach(() => vi.restoreAllMocks());

const APPENDS = Number(process.env.VARVE_APPENDS ?? 150);

test.skipIf(process.platform === "win32")(
  "with 512 descriptors, every one of many appends to 12 partitions lands",
  async () => {
    const at = scratchFolder();
    const script = `
      const { createTable } = await import(${JSON.stringify(new URL("../src/index.ts", import.meta.url).href)});
      const table = await createTable(process.argv[1], { schema: "id int, p int", partitionBy: ["p"] });
      const rows = (id) => Array.from({ length: 12 }, (_, p) => ({ id, p }));
      await Promise.all(Array.from({ length: ${APPENDS} }, (_, id) => table.append(rows(id))));`;
    const node = [process.execPath, "--conditions=@varve/source", "--import", "tsx", "--input-type=module"];
    await promisify(execFile)("sh", ["-c", 'ulimit -n 512 && exec "$@"', "sh", ...node, "-e", script, at]);
    const rows = await (await openTable(at)).scan().toArray();
    expect([rows.length, new Set(rows.map(({ id, p }) => id * 12 + p)).size]).toEqual([APPENDS * 12, APPENDS * 12]);
  },
  APPENDS * 1000,
);

test("a disk with no hard links is refused for what it is, and keeps no file of the write", async () => {
  const at = scratchFolder();
  const table = await createTable(at, { schema: "id int" });
  vi.spyOn(fs, "linkSync").mockImplementation(() => {
    throw Object.assign(new Error("EPERM"), { code: "EPERM", syscall: "link" });
  });
  await expect(table.append([{ id: 1 }])).rejects.toEqual(failure("UNSUPPORTED_FEATURE"));
  expect(fs.readdirSync(at)).toEqual(["_delta_log"]);
});

test.each([
  ["dbfs:/mnt/orders", "UNSUPPORTED_FEATURE"],
  ["s3:/lake/orders", "INVALID_LOCATION"],
])("%s is no folder, as a location or as a path in the log", async (location, code) => {
  const { table, open, writeCommit } = await memoryTable({ schema: "id int" });
  const calls = [
    () => createTable(location, { schema: "id int" }),
    () => openTable(location),
    () => convertToDelta(location),
    () => verifyTable(location),
    () => table.clone(location),
  ];
  for (const call of calls) await expect(call()).rejects.toEqual(failure(code));
  const add = { path: `${location}/a.parquet`, partitionValues: {}, size: 9, modificationTime: 0, dataChange: true };
  await writeCommit(1, [{ add }]);
  await expect((await open()).scan().toArray()).rejects.toEqual(failure(code));
});
