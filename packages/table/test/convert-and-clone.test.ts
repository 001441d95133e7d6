import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeParquet } from "@varve/parquet";
import { MemoryStore } from "@varve/storage";
import { describe, expect, test } from "vitest";
import { batchFromRows, convertToDelta, createTable, formatSchema, openTable, parseSchema } from "../src/index.ts";
import { byId, failure, ids, memoryTable, range, scratchFolder } from "./helpers.ts";
import { HOUR, MAPPED, VECTORS } from "./history-helpers.ts";

/** A store with Parquet files under "t", each given as [schema, rows]; other files are given as text. */
async function folder(files) {
  const storage = new MemoryStore();
  for (const [name, file] of Object.entries(files)) {
    const bytes =
      typeof file === "string"
        ? new TextEncoder().encode(file)
        : await writeParquet([batchFromRows(file[1], parseSchema(file[0]))]);
    await storage.put(`t/${name}`, bytes);
  }
  return { storage, convert: (options) => convertToDelta("t", { storage, ...options }) };
}

const one = (id) => ["id int", [{ id }]];

describe("convertToDelta", () => {
  test("refuses to leave out the rows of a linked folder, unless its name hides it", async () => {
    const root = scratchFolder();
    for (const name of ["t/day=1", "elsewhere"]) {
      mkdirSync(join(root, name), { recursive: true });
      writeFileSync(join(root, name, "a.parquet"), await writeParquet([{ id: 1n }]));
    }
    const convert = () => convertToDelta(join(root, "t"), { partitionBy: "day int" });
    symlinkSync(join(root, "elsewhere"), join(root, "t", "_backup"));
    symlinkSync(join(root, "elsewhere"), join(root, "t", "day=2"));
    const message = expect.stringContaining("day=2 is a link");
    await expect(convert()).rejects.toEqual(failure("UNSUPPORTED_FEATURE", { message }));
    rmSync(join(root, "t", "day=2"));
    expect(await (await convert()).scan().toArray()).toEqual([{ id: 1n, day: 1 }]);
  });

  test("merges schemas at any depth and takes statistics from the footers", async () => {
    const { convert } = await folder({
      "a 100%.parquet": [
        "id int not null, s struct<a int>, x double",
        [
          { id: 1, s: { a: 5 }, x: 1 },
          { id: 3, s: null, x: Number.NaN },
        ],
      ],
      "more/b": ["s struct<b string>, ID int", [{ ID: 8, s: { b: "q" } }]],
      _SUCCESS: "",
      ".a.crc": "sum",
      "_temporary/0/c": "unfinished",
    });
    const table = await convert();
    const snapshot = await table.snapshot();
    expect(formatSchema(snapshot.schema)).toBe(
      formatSchema(parseSchema("id int, s struct<a int, b string>, x double")),
    );
    expect(await table.scan().toArray()).toEqual([
      { id: 1, s: { a: 5, b: null }, x: 1 },
      { id: 3, s: null, x: Number.NaN },
      { id: 8, s: { a: null, b: "q" }, x: null },
    ]);
    const [first, second] = await snapshot.files().toArray();
    expect(first.path).toBe("a%20100%25.parquet");
    expect(JSON.parse(first.stats)).toEqual({
      numRecords: 2,
      minValues: { id: 1, s: { a: 5 } },
      maxValues: { id: 3, s: { a: 5 } },
      nullCount: { id: 0, s: { a: 1 }, x: 0 },
    });
    expect(await snapshot.files({ where: "id > 5" }).toArray()).toEqual([second]);
    expect((await table.history())[0]).toMatchObject({
      operation: "CONVERT",
      operationMetrics: { numConvertedFiles: "2" },
    });
  });

  test("reads Hive folders, whose values win over a file's own", async () => {
    const { convert } = await folder({
      "n=07/_p=a%2Fb c%25/0": ["id int, n int", [{ id: 1, n: 99 }]],
      "n=__HIVE_DEFAULT_PARTITION__/_p=%C3%A9=50%/0": one(2),
    });
    const table = await convert({ partitionBy: "n int, _p string" });
    expect(byId(await table.scan().toArray())).toEqual([
      { id: 1, n: 7, _p: "a/b c%" },
      { id: 2, n: null, _p: "é=50%" },
    ]);
    expect((await table.vacuum({ retention: 0, allowShortRetention: true })).files).toEqual([]);
    await table.delete({ where: "n = 7" });
    expect(await ids(table)).toEqual([2]);
  });

  test("maps columns under the names that the files have, and can leave bounds out", async () => {
    const { convert } = await folder({
      a: ["`unit price` array<struct<`a b` int>>, id int", [{ "unit price": [{ "a b": 1 }], id: 2 }]],
    });
    await expect(convert()).rejects.toEqual(failure("INVALID_SCHEMA"));
    const table = await convert({ properties: MAPPED, statistics: false });
    await table.renameColumn("unit price", "price");
    expect(await table.scan().toArray()).toEqual([{ price: [{ "a b": 1 }], id: 2 }]);
    expect(JSON.parse((await (await table.snapshot()).files().toArray())[0].stats)).toMatchObject({
      numRecords: 1,
      minValues: {},
    });
  });

  test.each([
    ["an empty folder", { _SUCCESS: "" }, {}, "NOT_FOUND"],
    ["a file that is not Parquet", { a: one(1), "notes.txt": "some text, not Parquet" }, {}, "CORRUPT_DATA"],
    ["two types for a column", { a: one(1), b: ["id long", [{ id: 2 }]] }, {}, "SCHEMA_MISMATCH"],
    ["partitions that are not declared", { "p=1/a": one(1) }, {}, "INVALID_OPTION"],
    ["a file outside the partitions", { "p=1/a": one(1), b: one(2) }, { partitionBy: "p int" }, "INVALID_OPTION"],
    ["a partition value of another type", { "p=1.5/a": one(1) }, { partitionBy: "p int" }, "INVALID_VALUE"],
    ["a Spark stream's output", { a: one(1), "_spark_metadata/0": "v1" }, {}, "UNSUPPORTED_FEATURE"],
    ["mapping by id", { a: one(1) }, { properties: { "delta.columnMapping.mode": "id" } }, "INVALID_OPTION"],
    ["an unchecked constraint", { a: one(1) }, { properties: { "delta.constraints.c": "id > 5" } }, "INVALID_OPTION"],
  ])("refuses %s, and leaves no table", async (_, files, options, code) => {
    const { convert, storage } = await folder(files);
    await expect(convert(options)).rejects.toEqual(failure(code));
    await expect(openTable("t", { storage })).rejects.toEqual(failure("TABLE_NOT_FOUND"));
    for (const name of Object.keys(files)) expect(await storage.head(`t/${name}`)).toBeDefined();
  });

  test("refuses a folder that is a table already", async () => {
    const { convert } = await folder({ a: one(1) });
    await convert();
    await expect(convert()).rejects.toEqual(failure("TABLE_EXISTS"));
  });
});

describe("clone", () => {
  test("keeps vectors, mapping, clustering and row ids, copies no data, and goes its own way", async () => {
    const properties = {
      ...VECTORS,
      ...MAPPED,
      "delta.enableRowTracking": "true",
      "delta.enableInCommitTimestamps": "true",
    };
    const { table, keys } = await memoryTable({
      schema: "id int, a string",
      data: range(5, (id) => ({ id, a: "x" })),
      clusterBy: ["id"],
      properties,
    });
    await table.update({ where: "id = 1", set: { a: "'y'" } });
    await table.renameColumn("a", "b");
    await table.append([{ id: 9 }], { txn: { appId: "job", version: 1 } });
    const before = await keys();
    const clone = await table.clone("copy", { properties: { owner: "ann" } });
    const [source, copy] = [await table.snapshot(), await clone.snapshot()];
    expect(await copy.scan({ rowIds: true }).toArray()).toEqual(await source.scan({ rowIds: true }).toArray());
    expect([copy.version, await copy.clusterBy(), await copy.txnVersion("job"), copy.properties.get("owner")]).toEqual([
      0,
      [["id"]],
      undefined,
      "ann",
    ]);
    expect(copy.metadata.id).not.toBe(source.metadata.id);
    expect((await keys("copy/")).filter((key) => !key.includes("_delta_log/"))).toEqual([]);
    await clone.delete({ where: "id = 3" });
    await clone.append([{ id: 10 }]);
    await clone.optimize();
    const rows = await clone.scan({ rowIds: true }).toArray();
    expect(byId(rows).map(({ id }) => id)).toEqual([0, 1, 2, 4, 9, 10]);
    expect(new Set(rows.map((row) => row["_metadata.row_id"])).size).toBe(6);
    expect(await keys()).toEqual(before);
  });

  test("takes a version or a time, and can itself be cloned", async () => {
    const { table, clock } = await memoryTable({ schema: "id int", data: [{ id: 1 }] });
    clock.time += HOUR;
    await table.overwrite([{ id: 2 }]);
    expect(await ids(await table.clone("a", { timestamp: "2026-01-10T00:30:00Z" }))).toEqual([1]);
    const clone = await table.clone("b", { version: 0 });
    expect(await ids(await clone.clone("c"))).toEqual([1]);
    expect((await clone.history())[0]).toMatchObject({
      operation: "CLONE",
      operationParameters: { source: table.location, sourceVersion: "0" },
    });
    await expect(table.clone("a")).rejects.toEqual(failure("TABLE_EXISTS"));
    await table.vacuum({ retention: 0, allowShortRetention: true });
    await expect(table.clone("d", { version: 0 })).rejects.toEqual(failure("FILE_NOT_FOUND"));
  });

  test("spells odd local paths so that they open again, and reaches another store through resolveStore", async () => {
    const root = join(scratchFolder(), "a b%#é");
    const data = range(3, (id) => ({ id, p: "x y%/?" }));
    const table = await createTable(join(root, "t"), {
      schema: "id int, p string",
      data,
      partitionBy: ["p"],
      properties: VECTORS,
      fsync: false,
    });
    await table.delete({ where: "id = 1" });
    await table.clone(join(root, "copy"));
    expect(await ids(await openTable(join(root, "copy")))).toEqual([0, 2]);
    const storage = new MemoryStore();
    expect(await ids(await table.clone("far", { storage }))).toEqual([0, 2]);
    await expect(ids(await openTable("far", { storage }))).rejects.toEqual(failure("PATH_OUTSIDE_TABLE"));
  });
});

test("a clone's own clone goes to the path that is named, and not to a key in the first one's bucket", async () => {
  const table = await createTable("memory://clones-of-clones/t", { data: [{ id: 1 }] });
  const place = scratchFolder();
  await (await table.clone("memory://clones-of-clones/first")).clone(place, { fsync: false });
  expect((await (await openTable(place)).snapshot()).version).toBe(0);
});
