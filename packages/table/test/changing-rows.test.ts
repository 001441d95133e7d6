import { ParquetWriter } from "@varve/parquet";
import { describe, expect, test } from "vitest";
import { batchFromRows, parseSchema, sql } from "../src/index.ts";
import { BACK_ENDS, byId, failure, ids, intercept, memoryTable, range } from "./helpers.ts";

const VECTORS = { "delta.enableDeletionVectors": "true" };
const FEED = { "delta.enableChangeDataFeed": "true" };
const on = "target.id = source.id";
const rowsOf = async (table) => byId(await table.scan().toArray());

describe.each(["false", "true"])("with vectors %s", (vectors) => {
  const make = (definition) =>
    memoryTable({ ...definition, properties: { "delta.enableDeletionVectors": vectors, ...definition.properties } });
  const small = () => make({ schema: "id int, x int", data: [1, 2, null].map((x, id) => ({ id, x })) });

  test("Q1: only rows where the predicate is TRUE are touched", async () => {
    const { table } = await small();
    expect(await table.delete({ where: "x NOT IN (1, NULL)" })).toMatchObject({ committed: false, version: 0 });
    expect(await table.update({ set: { x: 0 }, where: "x > 5" })).toMatchObject({ committed: false, version: 0 });
    expect((await table.delete({ where: "x = 1" })).metrics.numDeletedRows).toBe(1);
    expect(await ids(table)).toEqual([1, 2]);
  });

  test("Q1: a file goes unread only if every row is TRUE, which a NULL is not", async () => {
    const { table, store, open } = await small();
    await table.delete({ where: "x >= 1" });
    expect(await ids(table)).toEqual([2]);
    const storage = intercept(store, (method, [key], proceed) =>
      key.includes("part-") ? Promise.reject(new Error(`${method} ${key}`)) : proceed(),
    );
    expect((await (await open({ storage })).delete({ where: "true" })).metrics.numDeletedRows).toBe(1);
    expect(await ids(table)).toEqual([]);
  });

  test("Q2: SET sees the old row, moves rows between partitions, and recomputes generated columns", async () => {
    const { table } = await make({
      schema: "id int, a int, b int, sum int, p string, s struct<x: int, y: string>",
      columns: { sum: { generatedAs: "a * 10 + b" } },
      partitionBy: ["p"],
      data: range(3, (id) => ({ id, a: 1, b: 2, p: "New York", s: id === 0 ? null : { x: 1, y: "y" } })),
    });
    await table.update({ set: { a: "b", b: "a", "s.x": "a + 4" }, where: "id < 2" });
    await table.update({ set: { p: sql`${"a/b c%"}` }, where: "id = 1" });
    expect(await rowsOf(table)).toEqual([
      { id: 0, a: 2, b: 1, sum: 21, p: "New York", s: { x: 5, y: null } },
      { id: 1, a: 2, b: 1, sum: 21, p: "a/b c%", s: { x: 5, y: "y" } },
      { id: 2, a: 1, b: 2, sum: 12, p: "New York", s: { x: 1, y: "y" } },
    ]);
  });

  test("Q2: assignment is an ANSI cast", async () => {
    const { table } = await make({ schema: "id int, b byte, d decimal(4,1)", data: [{ id: 0 }, { id: 1 }] });
    await expect(table.update({ set: { b: "300 + id" }, where: "true" })).rejects.toEqual(failure("CAST_OVERFLOW"));
    await table.update({ set: { d: "0.25 - id * 0.5" }, where: "true" });
    expect((await rowsOf(table)).map(({ d }) => d)).toEqual(["0.3", "-0.3"]);
  });

  test("M7: rows of files from before a change of schema are changed under the new one", async () => {
    const { table } = await make({
      schema: "id int, n short, old string, s struct<a: int, b: int>, x int not null, y int",
      properties: { "delta.columnMapping.mode": "name", "delta.enableTypeWidening": "true" },
      constraints: { ordered: "y > x" },
      data: range(8, (id) => ({ id, n: id, old: "old", s: { a: 1, b: 2 }, x: id, y: 100 })),
    });
    await table.alterColumn("n", { type: "long" });
    await table.renameColumn("old", "kept");
    await table.dropColumns(["s.a"]);
    await table.addColumns("a int", { parent: "s" });
    await table.addColumns("added int");
    await expect(table.update({ set: { y: 1 }, where: "id = 1" })).rejects.toEqual(failure("CONSTRAINT_VIOLATION"));
    await table.update({ set: { added: "id + 1" }, where: "id = 1" });
    await table.merge([{ id: 2 }, { id: 3 }], {
      on,
      whenMatched: [{ where: "target.id = 2", update: { y: 3 } }, { update: { n: 2n ** 40n } }],
    });
    const expected = range(8, (id) => ({
      id,
      n: BigInt(id),
      kept: "old",
      s: { b: 2, a: null },
      x: id,
      y: 100,
      added: null,
    }));
    [expected[1].added, expected[2].y, expected[3].n] = [2, 3, 2n ** 40n];
    expect(await rowsOf(table)).toEqual(expected);
  });

  test("P2: the same merge twice on a partition with a space keeps the row count", async () => {
    const data = range(3, (id) => ({ id, p: "New York" }));
    const { table, actionsOf } = await make({ schema: "id int, p string", partitionBy: ["p"], data });
    for (const _ of range(2))
      await table.merge(data.slice(1), { on, whenMatched: [{ update: "*" }], whenNotMatched: [{ insert: "*" }] });
    expect(await rowsOf(table)).toEqual(data);
    expect((await actionsOf(1, "remove"))[0].path).toBe((await actionsOf(0, "add"))[0].path);
  });

  test("Q7: an overwrite by predicate keeps other rows of shared files, and refuses rows outside it", async () => {
    const { table } = await small();
    await expect(table.overwrite([{ id: 9, x: 2 }], { where: "x = 1" })).rejects.toEqual(
      failure("CONSTRAINT_VIOLATION"),
    );
    expect((await table.overwrite([{ id: 9, x: 1 }], { where: "x = 1" })).version).toBe(1);
    expect(await ids(table)).toEqual([1, 2, 9]);
  });

  test("Q7: with no rows, a dynamic overwrite removes nothing and a plain one everything", async () => {
    const { table } = await make({ schema: "id int, p int", partitionBy: ["p"], data: [{ id: 1, p: 1 }] });
    await table.overwrite([], { partitions: "dynamic" });
    expect(await ids(table)).toEqual([1]);
    await table.overwrite([]);
    expect(await ids(table)).toEqual([]);
  });

  test("Q7: an append-only table refuses to lose or change a row, but takes inserts and OPTIMIZE", async () => {
    const { table } = await make({
      schema: "id int",
      data: [{ id: 1 }, { id: 2 }],
      properties: { "delta.appendOnly": "true" },
    });
    for (const change of [
      () => table.delete({ where: "id = 1" }),
      () => table.update({ set: { id: 5 }, where: "id = 1" }),
      () => table.overwrite([{ id: 1 }]),
      () => table.merge([{ id: 1 }], { on, whenMatched: [{ delete: true }] }),
    ]) {
      await expect(change()).rejects.toThrow(/appendOnly/);
    }
    await table.merge([{ id: 1 }, { id: 3 }], { on, whenNotMatched: [{ insert: "*" }] });
    expect((await table.optimize()).committed).toBe(true);
    expect(await ids(table)).toEqual([1, 2, 3]);
  });

  test("F1: change files hold every change of a merge, once, and no copied row", async () => {
    const { table, actionsOf } = await make({
      schema: "id int, p string",
      partitionBy: ["p"],
      properties: FEED,
      data: range(5, (id) => ({ id, p: id < 4 ? "a" : "z" })),
    });
    const changesOf = async ({ version }) =>
      (await table.changes({ from: version, to: version }).toArray())
        .map((row) => `${row._change_type} ${row.id}${row.p}`)
        .sort();
    const insert = { on, whenNotMatched: [{ insert: "*" }] };
    const source = [
      { id: 0, p: "a" },
      { id: 1, p: "b" },
      { id: 7, p: "a" },
    ];
    expect(await changesOf(await table.merge(source, { ...insert, whenMatched: [{ update: "*" }] }))).toEqual([
      "insert 7a",
      "update_postimage 0a",
      "update_postimage 1b",
      "update_preimage 0a",
      "update_preimage 1a",
    ]);
    expect((await actionsOf(1, "cdc")).map(({ partitionValues }) => partitionValues.p).sort()).toEqual(["a", "b"]);
    const repeated = [2, 2, 4, 8].map((id) => ({ id, p: "c" }));
    expect(await changesOf(await table.merge(repeated, { ...insert, whenMatched: [{ delete: true }] }))).toEqual([
      "delete 2a",
      "delete 4z",
      "insert 8c",
    ]);
    expect(await changesOf(await table.merge(repeated, insert))).toEqual(["insert 2c", "insert 2c", "insert 4c"]);
    expect(await actionsOf(3, "cdc")).toEqual([]);
  });

  describe("a failure midway leaves the table and its folder unchanged", () => {
    // Only the last of six files has the row that fails, so that others have been written by then.
    const changes = {
      delete: (table, x, options) => table.delete({ where: `id % 2 = 1 AND ${x} IS NOT NULL`, ...options }),
      update: (table, x, options) => table.update({ set: { x }, where: "id % 2 = 1", ...options }),
      merge: (table, x, options) =>
        table.merge(
          range(7, (index) => ({ key: index * 2 + 1 })),
          {
            on: "id = key",
            whenMatched: [{ update: { x } }],
            whenNotMatched: [{ insert: { id: "key", x: 1 } }],
            ...options,
          },
        ),
    };

    async function setUp() {
      const made = await make({ schema: "id int, x int", constraints: { small: "x < 1000" }, properties: FEED });
      for (const file of range(6)) await made.table.append(range(2, (row) => ({ id: file * 2 + row, x: 1 })));
      const state = async () => [await made.keys(), await rowsOf(made.table)];
      return { ...made, state, before: await state() };
    }

    test.each([
      ["update", "IF(id = 11, 1000, 0)", "CONSTRAINT_VIOLATION"],
      ["merge", "IF(id = 11, 1000, 0)", "CONSTRAINT_VIOLATION"],
      ...Object.keys(changes).flatMap((name) => [
        [name, "1 div (11 - id)", "DIVIDE_BY_ZERO"],
        [name, "(2147483637 + id) % 10", "ARITHMETIC_OVERFLOW"],
        [name, "nothing", "UNKNOWN_COLUMN"],
      ]),
    ])("%s with %s", async (name, value, code) => {
      const { table, state, before } = await setUp();
      await expect(changes[name](table, value)).rejects.toEqual(failure(code));
      expect(await state()).toEqual(before);
    });

    test.each(Object.keys(changes))("%s, aborted", async (name) => {
      const { table, state, before } = await setUp();
      const controller = new AbortController();
      const onProgress = ({ files }) => files === 2 && controller.abort("enough");
      await expect(changes[name](table, "2", { signal: controller.signal, onProgress })).rejects.toBe("enough");
      expect(await state()).toEqual(before);
    });

    test.each(Object.keys(changes))("%s, when any one upload fails", async (name) => {
      const { store, open, state, before } = await setUp();
      let failures = 0;
      for (let done = false; !done; failures++) {
        let uploads = 0;
        const storage = intercept(store, (method, _, proceed) => {
          const result = proceed();
          if (method !== "upload" || uploads++ !== failures) return result;
          return {
            write: (bytes) => result.write(bytes),
            abort: () => result.abort(),
            finish: () => Promise.reject("full"),
          };
        });
        const outcome = await changes[name](await open({ storage }), "2").catch((error) => error);
        done = outcome !== "full";
        if (done) expect(outcome.committed).toBe(true);
        else expect(await state()).toEqual(before);
      }
      expect(failures).toBeGreaterThan(2);
    });
  });
});

test.each(BACK_ENDS)(
  "D5: a vector holds positions in the whole file, whatever is skipped (native %s)",
  async (native) => {
    const { table, store, writeCommit } = await memoryTable({ schema: "id int", properties: VECTORS, native });
    const schema = parseSchema("id int");
    const upload = store.upload("t/groups.parquet");
    const writer = new ParquetWriter(upload, schema, { rowGroupRows: 2 });
    await writer.write(
      batchFromRows(
        range(6, (id) => ({ id })),
        schema,
      ),
    );
    const { byteLength } = await writer.close();
    await upload.finish();
    await writeCommit(1, [
      { add: { path: "groups.parquet", partitionValues: {}, size: byteLength, modificationTime: 0, dataChange: true } },
    ]);
    await table.delete({ where: "id < 2" });
    expect(await table.scan({ where: "id >= 4" }).explain()).toMatchObject({ rowGroups: { total: 3, skipped: 2 } });
    expect(await ids(table, { where: "id >= 4" })).toEqual([4, 5]);
    await table.merge([{ id: 5 }], { on, whenMatched: [{ update: { id: 50 } }] });
    await table.update({ set: { id: 30 }, where: "id = 3" });
    expect(await ids(table)).toEqual([2, 4, 30, 50]);
  },
);

describe("D6", () => {
  const data = range(4, (id) => ({ id, empty: null }));

  test("D6: a further delete writes the union, and the last only removes", async () => {
    const { table, actionsOf } = await memoryTable({ schema: "id int, empty int", data, properties: VECTORS });
    await table.delete({ where: "id = 0" });
    const { metrics } = await table.delete({ where: "id <= 1" });
    expect(metrics).toMatchObject({ numDeletedRows: 1, numCopiedRows: 0, numDeletionVectorsUpdated: 1 });
    const [[first], [removed], [second]] = [
      await actionsOf(1, "add"),
      await actionsOf(2, "remove"),
      await actionsOf(2, "add"),
    ];
    expect(removed).toMatchObject({ path: first.path, deletionVector: first.deletionVector });
    expect(second).toMatchObject({ path: first.path, deletionVector: { cardinality: 2 } });
    expect(JSON.parse(second.stats)).toMatchObject({ numRecords: 4, tightBounds: false, nullCount: { empty: 4 } });
    await table.delete({ where: "id % 7 > 1" });
    expect(await actionsOf(3, "add")).toEqual([]);
    expect(await actionsOf(3, "remove")).toMatchObject([{ deletionVector: second.deletionVector }]);
  });

  test.each([
    ["delete", (table) => table.delete({ where: "id = 2" }), [1, 3]],
    ["update", (table) => table.update({ set: { id: 9 }, where: "id = 2" }), [1, 3, 9]],
    ["merge", (table) => table.merge([{ id: 0 }, { id: 2 }], { on, whenMatched: [{ update: { id: 9 } }] }), [1, 3, 9]],
  ])("D6: once vectors are off, %s makes none, but applies the old one", async (_, change, expected) => {
    const { table, actionsOf } = await memoryTable({ schema: "id int, empty int", data, properties: VECTORS });
    await table.delete({ where: "id = 0" });
    await table.setProperties({ "delta.enableDeletionVectors": "false" });
    await change(table);
    expect(await ids(table)).toEqual(expected);
    expect(await actionsOf(3, "remove")).toMatchObject([{ deletionVector: { cardinality: 1 } }]);
    expect((await actionsOf(3, "add")).map((add) => add.deletionVector)).toEqual([undefined]);
  });
});
