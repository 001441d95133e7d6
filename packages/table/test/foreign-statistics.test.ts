import { openParquet, writeParquet } from "@varve/parquet";
import { MemoryStore } from "@varve/storage";
import { describe, expect, test } from "vitest";
import { FILE_META_DATA } from "../../parquet/src/format/footer.ts";
import { encodeThrift } from "../../parquet/src/thrift/encode.ts";
import { convertToDelta, openTable, parseSchema, verifyTable } from "../src/index.ts";
import { byId, ids, intercept, memoryTable, range } from "./helpers.ts";

const VECTORS = { "delta.enableDeletionVectors": "true" };
const SOUND = "parquet-mr version 1.13.1 (build 1)";
const DELTA_RS_NAME = "part-00001-aaee6427-e829-4c47-9505-8eadd075a7ad-c000.snappy.parquet";
const text = (bytes) => new TextDecoder().decode(bytes);

/** A file of `rows`, but with the statistics of `claimed` in its page index and, unless `onlyPages`, its footer. */
async function lyingFile(type, rows, claimed, createdBy, onlyPages = false) {
  const schema = parseSchema(`id int, x ${type}`);
  const [bytes, other] = [await writeParquet(rows, { schema }), await writeParquet(claimed, { schema })];
  const [{ metadata }, lie] = [await openParquet(bytes), await openParquet(other)];
  const [chunk, { metaData, columnIndexOffset: at, columnIndexLength }] = [metadata, lie.metadata].map(
    ({ rowGroups }) => rowGroups[0].columns[1],
  );
  if (!onlyPages) chunk.metaData.statistics = metaData.statistics;
  chunk.metaData.encodings.reverse();
  Object.assign(chunk, { columnIndexOffset: bytes.length, columnIndexLength });
  const footer = encodeThrift(FILE_META_DATA, { ...metadata, createdBy });
  const trailer = Buffer.concat([new Uint8Array(Int32Array.of(footer.length).buffer), Buffer.from("PAR1")]);
  return Buffer.concat([bytes, other.subarray(at, at + columnIndexLength), footer, trailer]);
}

/** Enough rows for the page index to be read. Row 1 holds `odd`, which the statistics take for `usual`. */
async function convertedLie([createdBy, type, usual, odd], { onlyPages, ...options } = {}) {
  const claimed = range(2500, (id) => ({ id, x: usual }));
  const storage = new MemoryStore();
  await storage.put(
    "t/a.parquet",
    await lyingFile(type, claimed.with(1, { id: 1, x: odd }), claimed, createdBy, onlyPages),
  );
  return { storage, table: await convertToDelta("t", { storage, ...options }) };
}

const findingsIn = async (storage) =>
  (await verifyTable("t", { storage, deep: true })).findings.map(({ severity, code }) => `${severity} ${code}`);

// The writer, the type, the usual and the odd value, and a filter for each.
const KNOWN_FAULTS = [
  ["parquet-cpp version 1.5.1-SNAPSHOT", "string", "a", null, "x = 'a'", "x IS NULL"],
  ["parquet-cpp-arrow version 5.0.0", "string", "a", null, "x = 'a'", "x IS NULL"],
  ["parquet-cpp-arrow version 10.0.1", "string", "a", "z", "x = 'a'", "x = 'z'"],
  ["parquet-rs version 13.0.0", "decimal(24,2)", "2.00", "-7.00", "x > 0", "x < 0"],
  ["Arrow2 - Native Rust implementation of Arrow", "int", 1, 9, "x = 1", "x = 9"],
  ["Polars", "decimal(24,2)", "2.00", "-7.00", "x > 0", "x < 0"],
  ["Polars", "string", null, "a", "x IS NULL", "x = 'a'"],
  ["Polars (python) version 2.0.0 (build 22a147d)", "float", 1.5, 2.5, "x = 1.5", "x = 2.5"],
  ["DuckDB", "long", null, 3n, "x IS NULL", "x = 3"],
  ["fastparquet-python version 2024.11.0 (build 0)", "string", "a", "z", "x = 'a'", "x = 'z'"],
  ["ClickHouse version 25.6.2", "decimal(9,2)", "2.00", "-7.00", "x > 0", "x < 0"],
  ["varve version 0.1.0", "decimal(24,2)", "2.00", "-7.00", "x > 0", "x < 0"],
];

describe.each(KNOWN_FAULTS.map((fault) => [fault[0], fault[1], fault]))(
  "S9: a footer of %s, on %s",
  (_writer, _type, fault) => {
    const [, , , odd, usualRows, oddRow] = fault;

    test("misleads no read, and a write copies none of it", async () => {
      const { table, storage } = await convertedLie(fault);
      expect([await ids(table, { where: oddRow }), await table.count({ where: usualRows })]).toEqual([[1], 2499]);
      expect(await findingsIn(storage)).toEqual(["warning STATISTICS_WRONG"]);
      await table.update({ set: { id: "id + 1" }, where: "true" });
      expect([await ids(table, { where: oddRow }), await findingsIn(storage)]).toEqual([[2], []]);
    });

    test("loses no row", async () => {
      const changes = [
        (table) => table.delete({ where: usualRows }),
        (table) => table.overwrite([], { where: usualRows }),
        (table) =>
          table.merge([{ id: 0 }], { on: usualRows.replace("x", "target.x"), whenMatched: [{ delete: true }] }),
      ];
      for (const [index, change] of changes.entries()) {
        const { table } = await convertedLie(fault, { properties: index === 0 ? VECTORS : {} });
        await change(table);
        expect(await table.scan({ where: oddRow }).toArray()).toEqual([{ id: 1, x: odd }]);
        expect(await table.count()).toBe(1);
      }
    });
  },
);

test("S9: a writer that is not known to be right decides no row's fate, and its chunks are encoded afresh", async () => {
  const fault = ["some-writer version 1.0.0", "int", 1, 9];
  const deleting = await convertedLie(fault);
  await deleting.table.delete({ where: "x = 1" });
  expect(await ids(deleting.table)).toEqual([1]);
  const updating = await convertedLie(fault);
  await updating.table.update({ set: { id: "-id" }, where: "x = 1" });
  expect([await ids(updating.table, { where: "x = 9" }), await findingsIn(updating.storage)]).toEqual([[1], []]);
});

test.each([SOUND, "parquet-cpp-arrow version 11.0.0", "delta-rs version py-1.7.0", "DuckDB version v1.1.3 (build 1)"])(
  "the statistics of %s still skip, in the log of a converted table too",
  async (createdBy) => {
    const { table, storage } = await convertedLie([createdBy, "decimal(24,2)", "2.00", "2.00"]);
    await table.checkpoint();
    const guarded = intercept(storage, (_method, [key], proceed) =>
      key === "t/a.parquet" ? expect.fail("read") : proceed(),
    );
    const again = await openTable("t", { storage: guarded });
    expect(await Promise.all(["x < 0", "x IS NULL", "x > 0"].map((where) => again.count({ where })))).toEqual([
      0, 0, 2500,
    ]);
  },
);

/** A table of one sound file, whose entry in the log is edited. */
async function withEntry(type, values, stats, { path = DELTA_RS_NAME, properties } = {}) {
  const made = await memoryTable({ schema: `id int, x ${type}`, properties });
  const bytes = await writeParquet(
    values.map((x, id) => ({ id, x })),
    { schema: parseSchema(`id int, x ${type}`) },
  );
  await made.store.put(`t/${path}`, bytes);
  const { min, max, nulls = 0 } = stats;
  const json = `{"numRecords":${values.length},"minValues":{"x":${min}},"maxValues":{"x":${max}},"nullCount":{"x":${nulls}}}`;
  await made.writeCommit(1, [
    { add: { path, partitionValues: {}, size: bytes.length, modificationTime: 0, dataChange: true, stats: json } },
  ]);
  return { ...made, table: await made.open() };
}

const [A31, A32] = ["a".repeat(31), "a".repeat(32)];
// The decimals are as delta-rs 0.17.4 logged them.
const LOGGED_FAULTS = [
  ["Spark's U+FFFD", "string", ["a", `${A32}😀`], { min: '"a"', max: `"${A32}\ufffd"` }, `x = '${A32}😀'`],
  ["Spark's split emoji", "string", ["a", `${A31}😀!`], { min: '"a"', max: `"${A31}?\\ufffd"` }, `x >= '${A31}😀'`],
  [
    "delta-rs's negative decimal",
    "decimal(22,2)",
    ["-7.00", "-1.00"],
    { min: "-1970324836974592.0", max: "-281474976710656.0" },
    "x > -2",
  ],
  [
    "delta-rs's positive decimal",
    "decimal(20,2)",
    ["7.00", "1.00"],
    { min: "7.205759403792794e16", max: "5.0440315826549555e17" },
    "x < 2",
  ],
  ["delta-rs's fine decimal", "decimal(28,10)", ["7", "1"], { min: "4294967296.0", max: "30064771072.0" }, "x = 1"],
  [
    "a converted footer's bounds",
    "decimal(24,2)",
    ["2.00", "-7.00"],
    { min: "2.00", max: "2.00" },
    "x < 0",
    "data.parquet",
  ],
  ["a converted footer's nulls", "string", ["a", null], { min: '"a"', max: '"a"' }, "x IS NULL", "part-0.parquet"],
];

describe.each(LOGGED_FAULTS)("S9: %s in the log", (_title, type, values, stats, where, path = undefined) => {
  test.each(["true", "false"])("hides no row, before or after a checkpoint with JSON %s", async (asJson) => {
    const properties = { "delta.checkpoint.writeStatsAsJson": asJson, "delta.checkpoint.writeStatsAsStruct": "true" };
    const { table, open } = await withEntry(type, values, stats, { path, properties });
    expect(await ids(table, { where })).toEqual([1]);
    await table.checkpoint();
    const again = await open();
    expect([await ids(again, { where }), await again.count({ where: `NOT (${where})` })]).toEqual([[1], 1]);
  });

  test.each([
    ["a deletion vector", (table) => table.delete({ where: "id = 0" })],
    ["a restore", (table) => table.delete({ where: "true" }).then(() => table.restore({ version: 1 }))],
    ["row tracking", (table) => table.setProperties({ "delta.enableRowTracking": "true" })],
  ])("is not logged again by %s", async (_by, change) => {
    const { table, store } = await withEntry(type, values, stats, { path, properties: VECTORS });
    expect(await findingsIn(store)).toEqual([expect.stringContaining("STATISTICS_WRONG")]);
    await change(table);
    expect(await findingsIn(store)).toEqual([]);
  });

  test("is not logged again by a clone", async () => {
    const { table, store } = await withEntry(type, values, stats, { path });
    await table.clone("copy");
    expect((await verifyTable("copy", { storage: store, deep: true })).findings).toEqual([]);
  });
});

test("true bounds of a wide decimal are kept as they are", async () => {
  const { table, store, open, commitKey } = await withEntry("decimal(22,2)", ["1.00", "7.00"], {
    min: "1.00",
    max: "7.00",
  });
  await table.clone("copy");
  expect(text(await store.get(commitKey(0).replace("t/", "copy/")))).toContain('\\"minValues\\":{\\"x\\":1.00}');
  await store.delete([`t/${DELTA_RS_NAME}`]);
  expect(await (await open()).count({ where: "x < 1 OR x > 7" })).toBe(0);
});

test("S9: no row is deleted or changed on the word of the log", async () => {
  const lie = () => withEntry("int", [1, 9], { min: 1, max: 1 });
  const [deleting, updating] = [await lie(), await lie()];
  await deleting.table.delete({ where: "x = 1" });
  await updating.table.update({ set: { x: 0 }, where: "x = 1" });
  expect(await ids(deleting.table)).toEqual([1]);
  expect(byId(await updating.table.scan().toArray()).map(({ x }) => x)).toEqual([0, 9]);
});

describe("verify's advice mends", () => {
  async function follow(table, storage) {
    const { findings } = await verifyTable("t", { storage, deep: true });
    expect(findings).toEqual([
      expect.objectContaining({ severity: "error", remedy: expect.stringContaining("mendStatistics") }),
    ]);
    expect(await table.optimize({ mendStatistics: true })).toMatchObject({ metrics: { numRemovedFiles: 1 } });
    expect([await ids(table, { where: "x = 9" }), await findingsIn(storage)]).toEqual([[1], []]);
    expect(await table.optimize({ mendStatistics: true })).toMatchObject({ committed: false });
  }

  test("a log, though the table is append-only", async () => {
    const { table, store } = await withEntry(
      "int",
      [1, 9],
      { min: 1, max: 1 },
      { properties: { "delta.appendOnly": "true" } },
    );
    await follow(table, store);
  });

  test("a page index, behind a deletion vector", async () => {
    const { table, storage } = await convertedLie([SOUND, "int", 1, 9], { onlyPages: true, properties: VECTORS });
    await table.delete({ where: "id = 0" });
    await follow(table, storage);
  });

  test("a footer, in a row group large enough to be copied", async () => {
    const claimed = range(1 << 17, (id) => ({ id, x: 1 }));
    const storage = new MemoryStore();
    await storage.put("t/a.parquet", await lyingFile("int", claimed.with(1, { id: 1, x: 9 }), claimed, SOUND));
    await follow(await convertToDelta("t", { storage }), storage);
  });
});
