import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { batchFromRows, batchToRows, parseSchema } from "@varve/columnar";
import { afterAll, describe, expect, test, vi } from "vitest";
import { loadNative } from "../../native/src/index.ts";
import { openParquet, ParquetWriter, readParquet, writeParquet } from "../src/index.ts";
import { randomFile, seeds } from "./write/random-files.ts";
import { memoryWriter } from "./write/round-trip.ts";

const native = loadNative().kernels;
const folder = mkdtempSync(join(tmpdir(), "varve-shortcuts-"));
afterAll(() => rmSync(folder, { recursive: true }));

const schema = parseSchema("id long, name string, kind string");
const rows = Array.from({ length: 60_000 }, (_, id) => ({
  id: BigInt(id),
  name: id % 11 === 0 ? null : `name ${(id * 7919) % 100_003}`,
  kind: `kind ${id % 13}`,
}));
const batch = batchFromRows(rows, schema);

describe.each(native ? ["off", "on"] : ["off"])("recode, addon %s", (addon) => {
  const kernels = addon === "on" ? native : undefined;

  test("joins random row groups and batches in order", async () => {
    let recoded = 0;
    for (const seed of seeds(20, 300)) {
      const { batches, rows, options } = randomFile(seed);
      const source = await openParquet(await writeParquet(batches, options), { kernels });
      const recodeChunk = kernels && vi.fn(kernels.recodeChunk);
      const { writer, bytes } = memoryWriter(batches[0].schema, { kernels: kernels && { ...kernels, recodeChunk } });
      for (const group of source.rowGroups.keys()) {
        const raw = group % 3 === 2 ? undefined : await source.readRawRows(group);
        if (raw) await writer.recode(raw);
        else for (const decoded of await source.readRowGroup(group)) await writer.write(decoded);
        if (raw) recoded++;
      }
      await writer.close();
      expect(await readParquet(bytes()), `seed ${seed}`).toEqual(rows);
      expect((await openParquet(bytes())).rowGroups).toHaveLength(1);
      // A refusal would be made good the long way, and so go unseen.
      expect(recodeChunk?.mock.settledResults.filter(({ type }) => type !== "fulfilled") ?? []).toEqual([]);
    }
    expect(recoded).toBeGreaterThan(10);
  });

  test("names the source file of a damaged page", async () => {
    const bytes = await writeParquet([batch], { checksums: true });
    bytes[100] ^= 1;
    const source = await openParquet(bytes, { name: "old.parquet", kernels });
    const { writer } = memoryWriter(schema, { kernels });
    await writer.recode(await source.readRawRows(0));
    await expect(writer.close()).rejects.toMatchObject({ code: "CORRUPT_DATA", file: "old.parquet", column: "id" });
  });
});

test("rows that are stored differently are refused", async () => {
  const raw = await (await openParquet(await writeParquet([batch]))).readRawRows(0);
  for (const other of ["id long not null, name string, kind string", "id long, kind string, name string", "id long"]) {
    const { writer } = memoryWriter(parseSchema(other));
    expect(ParquetWriter.canRecode(parseSchema(other), raw.storedFields)).toBe(false);
    await expect(writer.recode(raw)).rejects.toMatchObject({ code: "SCHEMA_MISMATCH" });
  }
});

test.each(["write", "recode"])("%s ends a row group by the size of long values spelled out", async (call) => {
  const schema = parseSchema("text string");
  const { writer, bytes } = memoryWriter(schema, { rowGroupBytes: 8 << 20 });
  for (let part = 0; part < 40; part++) {
    const rows = Array(20).fill({ text: String(part).padEnd(100_000, "x") });
    const source = await openParquet(await writeParquet([batchFromRows(rows, schema)]));
    await writer[call](call === "write" ? (await source.readRowGroup(0))[0] : await source.readRawRows(0));
  }
  await writer.close();
  const { rowGroups, rowCount } = await openParquet(bytes());
  expect(rowCount).toBe(800);
  expect(Math.max(...rowGroups.map((group) => group.uncompressedBytes))).toBeLessThan(12 << 20);
});

test("there are no raw rows where strings may outgrow their pages", async () => {
  for (const options of [{ encoding: "DELTA_BYTE_ARRAY" }, { dictionaryBytes: 2000 }] as const) {
    const sorted = batchFromRows(
      rows.map((row, at) => ({ ...row, kind: `kind ${at >> 6}` })),
      schema,
    );
    expect(await (await openParquet(await writeParquet([sorted], options))).readRawRows(0)).toBeUndefined();
  }
});

describe.runIf(native)("a source with a path", async () => {
  const bytes = await writeParquet([batch], { compression: "uncompressed", pageRows: 5000 });
  const open = async (contents) => {
    const path = join(folder, crypto.randomUUID());
    if (contents) writeFileSync(path, contents);
    const read = vi.fn(async (offset, length) => bytes.slice(offset, offset + length));
    return openParquet({ length: bytes.length, read, path }, { kernels: native });
  };

  test.each([
    ["whole", bytes],
    ["cut short", bytes.subarray(0, 600_000)],
    ["missing", undefined],
  ])("gives the source's rows when the file is %s", async (_name, contents) => {
    for (const isKept of [() => true, (id) => id % 997 === 3, (id) => id === 7 || id > 52_000]) {
      const selection = new Uint8Array(rows.length / 8);
      for (const id of rows.keys()) if (isKept(id)) selection[id >> 3] |= 1 << (id & 7);
      const [found] = await (await open(contents)).readRowGroup(0, { selection });
      expect(batchToRows(found)).toEqual(rows.filter((_, id) => isKept(id)));
    }
  });
});
