import { readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { batchFromRows, formatSchema, parseSchema, sql } from "../src/index.ts";
import { byId, failure, ids, intercept, memoryTable, range, scratchFolder } from "./helpers.ts";

const on = "target.id = source.id";
const upsert = { on, whenMatched: [{ update: "*" }], whenNotMatched: [{ insert: "*" }] };
const batch = (ddl, rows) => batchFromRows(rows, parseSchema(ddl));
const rowsOf = async (table) => byId(await table.scan().toArray());
const schemaOf = async (table) => formatSchema(await table.scan().schema);
const pairs = (...list) => list.map(([id, v]) => ({ id, v }));
const small = (definition = {}) =>
  memoryTable({ schema: "id int, v int", data: pairs([1, 10], [2, 20], [3, null]), ...definition });

/** A handle that notes which data files it reads. */
async function watched({ store, open }) {
  const read = new Set();
  const storage = intercept(store, (method, [key], proceed) => {
    if (method === "getRange" && !key.includes("_delta_log")) read.add(key);
    return proceed();
  });
  return { read, table: await open({ storage }) };
}

describe.each(["false", "true"])("with vectors %s", (vectors) => {
  const properties = { "delta.enableDeletionVectors": vectors };

  test("an upsert reports Spark's metrics and parameters", async () => {
    const { table, actionsOf } = await small({ properties });
    const result = await table.merge(pairs([2, 21], [4, 40]), {
      ...upsert,
      whenNotMatched: [{ where: sql`v <> ${777}`, insert: "*" }],
    });
    expect(await rowsOf(table)).toEqual(pairs([1, 10], [2, 21], [3, null], [4, 40]));
    const copied = vectors === "true" ? 0 : 2;
    expect(result.metrics).toMatchObject({
      numSourceRows: 2,
      numTargetRowsInserted: 1,
      numTargetRowsUpdated: 1,
      numTargetRowsMatchedUpdated: 1,
      numTargetRowsDeleted: 0,
      numTargetRowsCopied: copied,
      numOutputRows: 2 + copied,
      numTargetDeletionVectorsAdded: vectors === "true" ? 1 : 0,
    });
    const [info] = await actionsOf(1, "commitInfo");
    expect(info).toMatchObject({
      operation: "MERGE",
      isBlindAppend: false,
      operationMetrics: { numTargetRowsInserted: "1" },
    });
    expect(JSON.parse(info.operationParameters.matchedPredicates)).toEqual([{ actionType: "update" }]);
    expect(JSON.parse(info.operationParameters.notMatchedBySourcePredicates)).toEqual([]);
    expect(info.operationParameters.notMatchedPredicates).not.toContain("777");
  });

  test("Q3: two source rows for one target row fail, even if a condition excludes one", async () => {
    const { table } = await small({ properties });
    const twice = pairs([1, 5], [1, 6], [9, 9]);
    for (const clauses of [
      upsert,
      { whenMatched: [{ where: "source.v = 5", update: "*" }] },
      { whenMatched: [{ where: "source.v = 5", delete: true }] },
      { on: "target.id <= source.id AND source.id < 2", whenMatched: [{ update: "*" }] },
    ]) {
      await expect(table.merge(twice, { on, ...clauses })).rejects.toEqual(failure("MERGE_MULTIPLE_MATCHES"));
    }
    expect((await table.merge(twice, { on, whenNotMatched: [{ insert: "*" }] })).metrics.numTargetRowsInserted).toBe(1);
    const { metrics } = await table.merge(twice, {
      on,
      whenMatched: [{ delete: true }],
      whenNotMatched: [{ insert: "*" }],
    });
    expect(metrics).toMatchObject({ numTargetRowsDeleted: 2, numTargetRowsInserted: 0 });
    expect(await ids(table)).toEqual([2, 3]);
  });

  test("Q4: the first TRUE clause wins, a matched row inserts nothing, and NULL keys never match", async () => {
    const { table } = await small({ properties, data: pairs([1, 10], [2, 20], [3, null], [null, 0]) });
    await table.merge(pairs([1, 0], [2, 2], [3, 3], [null, 1], [7, 1], [7, 2], [8, 0]), {
      on,
      whenMatched: [
        { where: "source.v = 0", delete: true },
        { where: "target.v / source.v > 1", update: { "target.v": "target.v + source.v" } },
        { where: "target.v > 0", delete: true },
      ],
      whenNotMatched: [
        { where: "v = 1", insert: "*" },
        { where: "v > 0", insert: { id: "id", v: "-v" } },
      ],
    });
    const found = (await table.scan().toArray()).map(({ id, v }) => `${id}:${v}`);
    expect(found.sort()).toEqual(["2:22", "3:null", "7:-2", "7:1", "null:0", "null:1"]);
  });

  test("Q5: a target-only term drops no row, and an empty source leaves every row unmatched", async () => {
    const { table } = await small({ properties });
    await table.merge(pairs([1, 0], [3, 33]), { on: `${on} AND target.v IS NULL`, whenMatched: [{ update: "*" }] });
    expect(await rowsOf(table)).toEqual(pairs([1, 10], [2, 20], [3, 33]));
    await table.merge(pairs([1, 0], [3, 0]), {
      on: `${on} AND target.id > 100`,
      whenNotMatchedBySource: [{ update: { v: "v + 1" } }],
    });
    expect(await rowsOf(table)).toEqual(pairs([1, 11], [2, 21], [3, 34]));
    await table.merge([], {
      ...upsert,
      on: "target.id = source.key",
      whenNotMatchedBySource: [{ where: "v > 20", delete: true }],
    });
    expect(await ids(table)).toEqual([1]);
  });

  test("generated, identity and default columns are filled, and constraints hold", async () => {
    const { table } = await memoryTable({
      schema: "id int, v int not null, twice int, serial long, note string",
      columns: {
        twice: { generatedAs: "v * 2" },
        serial: { identity: { start: 100, step: 5 } },
        note: { default: "'new'" },
      },
      constraints: { positive: "v > 0" },
      properties,
      data: [
        { id: 1, v: 1, note: "old" },
        { id: 5, v: 5 },
      ],
    });
    await table.merge(
      [
        { id: 1, v: 4 },
        { id: 2, v: 3 },
        { id: 3, v: 3, note: null },
      ],
      upsert,
    );
    expect(await rowsOf(table)).toEqual([
      { id: 1, v: 4, twice: 8, serial: 100n, note: "old" },
      { id: 2, v: 3, twice: 6, serial: 110n, note: "new" },
      { id: 3, v: 3, twice: 6, serial: 115n, note: null },
      { id: 5, v: 5, twice: 10, serial: 105n, note: "new" },
    ]);
    for (const id of [1, 9]) {
      await expect(table.merge([{ id, v: -1 }], upsert)).rejects.toEqual(failure("CONSTRAINT_VIOLATION"));
      await expect(table.merge([{ id, v: 1, twice: 3 }], upsert)).rejects.toEqual(failure("CONSTRAINT_VIOLATION"));
      await expect(table.merge([{ id, v: null }], upsert)).rejects.toEqual(failure("NOT_NULL_VIOLATION"));
      await expect(table.merge([{ id, v: 1, serial: 1n }], upsert)).rejects.toEqual(
        failure("INVALID_VALUE", { column: "serial" }),
      );
    }
  });

  test("mergeSchema adds what the clauses write, and keeps what the source lacks", async () => {
    const data = [
      { id: 1, v: 1, s: { a: 1, b: "x" } },
      { id: 2, v: 2, s: null },
      { id: 3, v: 3, s: null },
    ];
    const { table } = await memoryTable({ schema: "id int, v int, s struct<a: int, b: string>", data, properties });
    const source = batch("id int, s struct<a: int, c: int>, extra string", [
      { id: 1, s: { a: 5, c: 6 }, extra: "e" },
      { id: 2, s: null },
      { id: 4, s: { a: 7, c: 8 } },
    ]);
    await expect(table.merge(source, upsert)).rejects.toEqual(failure("SCHEMA_MISMATCH", { column: "v" }));
    await table.merge(source, { ...upsert, mergeSchema: true });
    expect(await rowsOf(table)).toEqual([
      { id: 1, v: 1, s: { a: 5, b: "x", c: 6 }, extra: "e" },
      { id: 2, v: 2, s: null, extra: null },
      { id: 3, v: 3, s: null, extra: null },
      { id: 4, v: null, s: { a: 7, b: null, c: 8 }, extra: null },
    ]);
    await table.merge([{ id: 3, wanted: true, unwanted: 1 }], {
      on,
      whenMatched: [{ update: { wanted: "wanted" } }],
      mergeSchema: true,
    });
    expect(await schemaOf(table)).toMatch(/extra string, wanted boolean$/i);
    expect(await ids(table, { where: "wanted" })).toEqual([3]);
  });
});

describe("the source", () => {
  test("values are never bent to fit", async () => {
    const { table } = await small();
    for (const id of [1, 9]) {
      for (const source of [[{ id, v: 2.7 }], batch("id int, v double", [{ id, v: 2.7 }])]) {
        await expect(table.merge(source, upsert)).rejects.toEqual(failure("INVALID_VALUE", { column: "v" }));
      }
    }
    await table.merge(batch("id long, v double", [{ id: 1, v: 2 }]), upsert);
    expect((await rowsOf(table))[0]).toEqual({ id: 1, v: 2 });
  });

  test("a star refuses a missing column, ignores an extra one, and erases nothing that a row omits", async () => {
    const { table } = await small();
    await expect(table.merge([{ id: 9 }], upsert)).rejects.toEqual(failure("SCHEMA_MISMATCH", { column: "v" }));
    await expect(table.merge([{ id: 1 }, { id: 2, v: 0 }], upsert)).rejects.toEqual(
      failure("SCHEMA_MISMATCH", { column: "v" }),
    );
    const late = [batch("id int", [{ id: 1 }]), batch("id int, v int", [{ id: 2, v: 0 }])];
    await expect(table.merge(late, upsert)).rejects.toEqual(failure("SCHEMA_MISMATCH", { column: "v" }));
    const whenMatched = [{ where: "op = 'D'", delete: true }, { update: "*" }];
    await table.merge([{ id: 1, op: "D" }, { ID: 2, V: null }, { id: 4 }], { ...upsert, whenMatched });
    await table.merge([{ id: 3, v: 3, op: null }], { ...upsert, whenMatched });
    expect(await rowsOf(table)).toEqual(pairs([2, null], [3, 3], [4, null]));
    await table.merge([{ id: 3 }], { ...upsert, sourceSchema: "id int, v int" });
    expect(await ids(table, { where: "v IS NULL" })).toEqual([2, 3, 4]);
  });

  test("may be the table's own scan, under other aliases", async () => {
    const { table } = await small();
    await table.merge(table.scan(), {
      targetAlias: "t",
      sourceAlias: "s",
      on: "t.id = s.id + 1",
      whenMatched: [{ update: { v: "s.v" } }],
    });
    expect(await rowsOf(table)).toEqual(pairs([1, 10], [2, 10], [3, 20]));
  });

  test("nothing to change makes no commit, and a repeated txn none either", async () => {
    const { table, keys } = await small();
    const before = await keys();
    for (const source of [[], pairs([9, 9]), table.scan({ where: "false" })]) {
      expect(await table.merge(source, { on, whenMatched: [{ update: "*" }] })).toMatchObject({
        version: 0,
        committed: false,
      });
    }
    expect(await keys()).toEqual(before);
    const add = { on, whenMatched: [{ update: { v: "target.v + source.v" } }], txn: { appId: "a", version: 1 } };
    expect((await table.merge(pairs([1, 1]), add)).committed).toBe(true);
    expect((await table.merge(pairs([1, 1]), add)).committed).toBe(false);
    expect((await rowsOf(table))[0].v).toBe(11);
  });

  test.each([
    [{ on: undefined }, "INVALID_OPTION"],
    [{ whenMatched: [], whenNotMatched: [] }, "INVALID_OPTION"],
    [{ whenMatched: [{ where: undefined, delete: true }] }, "INVALID_OPTION"],
    [{ whenMatched: [{ condition: "v > 1", delete: true }] }, "INVALID_OPTION"],
    [{ whenMatched: [{ delete: false }] }, "INVALID_OPTION"],
    [{ whenMatched: [{ delete: true, update: "*" }] }, "INVALID_OPTION"],
    [{ whenMatched: [{ delete: true }, { update: "*" }] }, "INVALID_OPTION"],
    [{ whenMatched: [{ update: { v: 1, "target.v": 2 } }] }, "INVALID_OPTION"],
    [{ whenNotMatchedBySource: [{ update: "*" }] }, "INVALID_OPTION"],
    [{ sourceAlias: "TARGET" }, "INVALID_OPTION"],
    [{ on: "id = id" }, "AMBIGUOUS_COLUMN"],
    [{ whenNotMatched: [{ insert: { id: "target.id" } }] }, "UNKNOWN_COLUMN"],
    [{ whenNotMatchedBySource: [{ where: "source.v > 0", delete: true }] }, "UNKNOWN_COLUMN"],
  ])("a slip is refused: %j", async (options, code) => {
    const { table } = await small();
    await expect(table.merge(pairs([1, 1]), { ...upsert, ...options })).rejects.toEqual(failure(code));
  });
});

describe("keys", () => {
  async function matches(targetType, targetKeys, sourceType, sourceKeys, condition = "target.k = source.k") {
    const { table } = await memoryTable({ schema: `id int, k ${targetType}` });
    for (const [id, k] of targetKeys.entries()) await table.append([{ id, k }]);
    await table.merge(
      batch(
        `k ${sourceType}`,
        sourceKeys.map((k) => ({ k })),
      ),
      { on: condition, whenMatched: [{ delete: true }] },
    );
    const left = await ids(table);
    return [...targetKeys.keys()].filter((id) => !left.includes(id));
  }

  test("Q2: NaN joins NaN, and -0 joins 0", async () => {
    expect(await matches("double", [Number.NaN, -0, 1, null], "double", [Number.NaN, 0, null])).toEqual([0, 1]);
  });

  test.each([
    ["int", [1, 2, 3], "long", [2n, 2n ** 32n + 1n], [1]],
    ["long", [2n ** 53n, 2n ** 53n + 1n], "long", [2n ** 53n + 1n], [1]],
    ["int", [1, 2], "double", [1.5, 2], [1]],
    ["string", ["01", "2", "3"], "int", [1, 3], [0, 2]],
    ["decimal(5,2)", ["1.50", "2.00"], "decimal(9,4)", ["1.5000", "2.0001"], [0]],
    ["date", ["2024-01-01", "2024-01-02"], "timestamp", ["2024-01-01T00:00:00Z", "2024-01-02T00:00:01Z"], [0]],
    [
      "timestamp",
      ["2024-01-01T00:00:00.000123Z", "2024-01-01T00:00:00.000124Z"],
      "timestamp",
      ["2024-01-01T00:00:00.000124Z"],
      [1],
    ],
    ["string", ["", "a".repeat(40), "é"], "string", ["", "a".repeat(40)], [0, 1]],
    ["binary", [Uint8Array.of(1), Uint8Array.of(255)], "binary", [Uint8Array.of(255)], [1]],
    ["array<int>", [[1, null], [1]], "array<long>", [[1n, null]], [0]],
    ["struct<a: int>", [{ a: 1 }, { a: 2 }], "struct<b: int>", [{ b: 2 }], [1]],
  ])(
    "%s keys meet others as Spark compares them (%#)",
    async (targetType, targetKeys, sourceType, sourceKeys, expected) => {
      expect(await matches(targetType, targetKeys, sourceType, sourceKeys)).toEqual(expected);
    },
  );

  test("<=> joins NULL to NULL, and a term on one side guards a key", async () => {
    expect(await matches("int", [1, null, 3], "int", [null, 3], "target.k <=> source.k")).toEqual([1, 2]);
    expect(await matches("int", [1, null], "int", [null], "source.k <=> target.k")).toEqual([1]);
    expect(await matches("int", [0, 2], "int", [5], "target.k <> 0 AND 10 div target.k = source.k")).toEqual([1]);
  });

  test("Q6: only files that can hold the source's keys are opened", async () => {
    const made = await memoryTable({ schema: "id int, v int" });
    for (const file of range(5)) await made.table.append(range(100, (row) => ({ id: file * 100 + row, v: 0 })));
    const { table, read } = await watched(made);
    await table.merge([], upsert);
    expect(read.size).toBe(0);
    const { metrics } = await table.merge(pairs([5, 1], [405, 1]), upsert);
    expect([read.size, metrics.numTargetFilesRemoved]).toEqual([2, 2]);
  });

  test("Q6: a bloom filter spares the key column", async () => {
    // Large enough that the footer's read does not take in the whole file.
    const data = range(60_000, (row) => ({ id: row * 2, v: Math.imul(row, 0x9e3779b1) }));
    const reads = async (properties) => {
      const { store, open } = await memoryTable({ schema: "id int, v int", data, properties });
      const offsets = [];
      const storage = intercept(store, (method, [key, offset], proceed) => {
        if (method === "getRange" && key.includes("part-")) offsets.push(offset);
        return proceed();
      });
      await (await open({ storage })).merge(pairs([4001, 1]), upsert);
      return offsets;
    };
    // The key column starts right after the file's four magic bytes.
    expect(await reads({})).toContain(4);
    expect(await reads({ "varve.bloomFilterColumns": "id" })).not.toContain(4);
  });

  test("Q3: 100,000 unique keys are no duplicates", async () => {
    const keys = (step, v) =>
      batch(
        "id int, v int",
        range(100_000, (row) => ({ id: row * step, v })),
      );
    const { table } = await memoryTable({ data: keys(1, 0) });
    expect((await table.merge(keys(2, 1), upsert)).metrics).toMatchObject({
      numTargetRowsUpdated: 50_000,
      numTargetRowsInserted: 50_000,
    });
    expect(await table.count({ where: "v = 1" })).toBe(100_000);
  });
});

describe("a source larger than the budget", () => {
  const schema = "id int, v int, text string, s struct<a: decimal(9,2), l: array<string>>, j variant";
  const row = (id, v) => ({ id, v, text: `text ${id % 7}`, s: id % 5 ? { a: "1.50", l: [`${v}`] } : null, j: { v } });

  async function setUp() {
    const folder = scratchFolder();
    vi.stubEnv("TMPDIR", folder);
    onTestFinished(() => vi.unstubAllEnvs());
    const made = await memoryTable({ schema, data: range(600, (id) => row(id, 0)) });
    await made.table.append(range(600, (id) => row(600 + id, 0)));
    return { ...made, folder, table: await made.open({ memoryBudget: 1 }) };
  }

  async function* stream(rows) {
    for (let start = 0; start < rows.length; start += 100) yield batch(schema, rows.slice(start, start + 100));
  }

  test.each([on, "target.id BETWEEN source.id AND source.id", `${on} AND target.v < source.v`])(
    "Q6: is read once, spilled and cleared: %s",
    async (on) => {
      const { table, folder } = await setUp();
      const source = range(1000, (index) => row(index * 2, 1));
      const opened = vi.spyOn(process.getBuiltinModule("node:fs").promises, "open");
      onTestFinished(() => opened.mockRestore());
      await table.merge(stream(source), {
        ...upsert,
        on,
        whenNotMatchedBySource: [{ where: "id % 3 = 0", delete: true }],
      });
      const kept = range(1200).filter((id) => id % 2 === 1 && id % 3 !== 0);
      const { table: expected } = await memoryTable({ schema, data: [...source, ...kept.map((id) => row(id, 0))] });
      expect(await rowsOf(table)).toEqual(await rowsOf(expected));
      expect(opened.mock.calls.filter(([path]) => path.startsWith(folder)).length).toBeGreaterThan(0);
      // A handle that has been closed has no descriptor.
      for (const { value } of opened.mock.results) expect((await value).fd).toBe(-1);
      expect(readdirSync(folder)).toEqual([]);
    },
  );

  test.each([on, "target.id BETWEEN source.id AND source.id"])(
    "Q3: has its duplicates found, however far apart: %s",
    async (on) => {
      const { table, folder } = await setUp();
      const source = [...range(1500, (id) => row(id, 1)), row(0, 2)];
      await expect(table.merge(stream(source), { ...upsert, on })).rejects.toEqual(failure("MERGE_MULTIPLE_MATCHES"));
      expect(readdirSync(folder)).toEqual([]);
      const { metrics } = await table.merge(stream(source), { ...upsert, on, whenMatched: [{ delete: true }] });
      expect(metrics).toMatchObject({ numTargetRowsDeleted: 1200, numTargetRowsInserted: 300 });
    },
  );

  test("goes under the table where there is no temporary folder", async () => {
    const { store, open, keys, folder } = await setUp();
    vi.stubEnv("TMPDIR", `${folder}/absent`);
    const uploaded = [];
    const storage = intercept(store, (method, [key], proceed) => {
      if (method === "upload") uploaded.push(key);
      return proceed();
    });
    const table = await open({ storage, memoryBudget: 1 });
    await table.merge(stream(range(1500, (id) => row(id, 1))), upsert);
    expect(await table.count({ where: "v = 1" })).toBe(1500);
    expect(uploaded.some((key) => key.startsWith("t/varve-scratch-"))).toBe(true);
    expect((await keys()).filter((key) => key.includes("scratch"))).toEqual([]);
  });
});
