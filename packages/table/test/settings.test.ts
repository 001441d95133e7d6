import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadNative } from "@varve/native";
import { expect, test } from "vitest";
import { decodeChunk } from "../../parquet/src/decode/chunk.ts";
import { createTable, openTable } from "../src/index.ts";
import { failure, ids, range, scratchFolder } from "./helpers.ts";

const newLocation = () => join(scratchFolder(), "t");
const ROWS = range(5000, (id) => ({ id, text: `row ${id % 700} of ${(id * 7919) % 1000}` }));
const schema = "id int, text string";

test("a table and its clone use the kernels that they are given, and TypeScript for the rest", async () => {
  let calls = 0;
  const kernels = {
    async decodeChunk(request) {
      calls++;
      return decodeChunk(request);
    },
  };
  const table = await createTable(newLocation(), { schema, data: ROWS.toReversed(), kernels });
  await table.optimize({ sortBy: ["id"] });
  for (const source of [table, await table.clone(newLocation())]) {
    calls = 0;
    expect(await ids(source)).toEqual(range(5000));
    expect(calls).toBeGreaterThan(0);
  }
});

test("kernels that are a slip, or that come with a choice of `native`, are refused", async () => {
  const at = newLocation();
  await createTable(at, { schema });
  await expect(openTable(at, { kernels: loadNative() })).rejects.toEqual(
    failure("INVALID_OPTION", { option: "kernels" }),
  );
  await expect(openTable(at, { kernels: {}, native: "require" })).rejects.toEqual(
    failure("INVALID_OPTION", { option: "native" }),
  );
});

/** Level 0 of gzip stores its input, so the text can be found in the file. */
async function storedPlainly(table, at) {
  const files = await (await table.snapshot()).files().toArray();
  return files.map(({ path }) => readFileSync(join(at, path)).includes("row 123 of 37"));
}

test("the table's compression level serves appends and rewrites, unless a write has its own", async () => {
  const at = newLocation();
  const properties = { "delta.parquet.compression.codec": "gzip", "varve.compressionLevel": "0" };
  const table = await createTable(at, { schema, properties, data: ROWS });
  expect(await storedPlainly(table, at)).toEqual([true]);
  await table.overwrite(ROWS, { compressionLevel: 9 });
  expect(await storedPlainly(table, at)).toEqual([false]);
  await table.delete({ where: "id = 7" });
  expect(await storedPlainly(table, at)).toEqual([true]);
  await table.append(ROWS, { compression: "snappy" });
  expect(await table.count()).toBe(9999);
});

test("a level that the codec lacks is refused, and nothing is committed", async () => {
  const table = await createTable(newLocation(), { schema });
  await expect(table.append(ROWS, { compressionLevel: 3 })).rejects.toEqual(failure("INVALID_OPTION"));
  await expect(table.append(ROWS, { compression: "gzip", compressionLevel: 10 })).rejects.toEqual(
    failure("INVALID_OPTION"),
  );
  await expect(table.setProperties({ "varve.compressionLevel": "3" })).rejects.toEqual(failure("INVALID_PROPERTY"));
  expect((await table.snapshot()).version).toBe(0);
});

test("changes and diff report the rows and files that they have read", async () => {
  const table = await createTable(newLocation(), { schema, properties: { "delta.enableChangeDataFeed": "true" } });
  await table.append(ROWS.slice(0, 3));
  await table.append(ROWS.slice(3, 5));
  const reports = [];
  const onProgress = (progress) => reports.push(progress);
  await table.changes({ from: 1, onProgress }).toArray();
  expect(reports).toEqual([
    { phase: "read", rows: 3, files: 1 },
    { phase: "read", rows: 5, files: 2 },
  ]);
  await (await table.diff({ from: 0, onProgress })).rows.toArray();
  expect(reports.at(-1)).toEqual({ phase: "read", rows: 5, files: 2, totalFiles: 2 });
});
