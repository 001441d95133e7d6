import { batchFromRows, formatSchema, parseSchema } from "@varve/columnar";
import { describe, expect, test } from "vitest";
import { createTable } from "../src/index.ts";
import { byId, failure, ids, memoryTable, range } from "./helpers.ts";

const WIDENING = { "delta.enableTypeWidening": "true" };
const loggedFields = async ({ actionsOf }, version) =>
  JSON.parse((await actionsOf(version, "metaData"))[0].schemaString).fields;

describe("replace", () => {
  const replace = ({ store }, definition) => createTable("t", { storage: store, replace: true, ...definition });

  test("Q7: it cannot empty an append-only table, but can make one", async () => {
    const setup = await memoryTable({ schema: "id int", data: [{ id: 1 }] });
    await replace(setup, { schema: "id int", data: [{ id: 2 }], properties: { "delta.appendOnly": "true" } });
    await expect(replace(setup, { schema: "id int" })).rejects.toEqual(failure("APPEND_ONLY"));
    expect(await ids(setup.table)).toEqual([2]);
  });

  test("M9: identity columns start again, and in-commit timestamps begin when asked for", async () => {
    const definition = { schema: "id long, n int", columns: { id: { identity: {} } }, data: [{ n: 1 }, { n: 2 }] };
    const setup = await memoryTable(definition);
    await replace(setup, { ...definition, properties: { "delta.enableInCommitTimestamps": "true" } });
    expect(await ids(setup.table)).toEqual([1n, 2n]);
    const [{ inCommitTimestamp }] = await setup.actionsOf(1, "commitInfo");
    expect((await setup.actionsOf(1, "metaData"))[0].configuration).toEqual({
      "delta.enableInCommitTimestamps": "true",
      "delta.inCommitTimestampEnablementVersion": "1",
      "delta.inCommitTimestampEnablementTimestamp": String(inCommitTimestamp),
    });
  });
});

describe("columns", () => {
  test("M4: moved columns and fields keep their values, in old files and new", async () => {
    const row = (id) => ({ id, n: id * 10, s: { a: id * 100, b: id * 1000 }, p: -id });
    const { table } = await memoryTable({
      schema: "id int, n int, s struct<a: int, b: int>, p int",
      partitionBy: ["p"],
      data: [row(1)],
    });
    await table.alterColumn("id", { after: "N" });
    await table.alterColumn("p", { first: true });
    await table.alterColumn("s.b", { first: true });
    await table.append([row(2)]);
    expect(formatSchema((await table.snapshot()).schema)).toBe("p int, n int, id int, s struct<b: int, a: int>");
    expect(byId(await table.scan().toArray())).toEqual([row(1), row(2)]);
    expect(await ids(table, { where: "s.b = 1000" })).toEqual([1]);
    await expect(table.alterColumn("s.a", { after: "id" })).rejects.toEqual(failure("UNKNOWN_COLUMN"));
    await expect(table.alterColumn("id", { after: "id" })).rejects.toThrow(/after itself/);
  });

  test("M6: comments are set and removed at any depth, and outlive other changes", async () => {
    const setup = await memoryTable({ schema: "id int comment 'the key', s struct<a: int>" });
    await setup.table.alterColumn("s.a", { comment: 'São "Paulo"' });
    await setup.table.append([{ id: 1, extra: "x" }], { mergeSchema: true });
    const [id, s] = await loggedFields(setup, 2);
    expect([id.metadata, s.type.fields[0].metadata]).toEqual([{ comment: "the key" }, { comment: 'São "Paulo"' }]);
    await setup.table.alterColumn("id", { comment: null });
    expect((await loggedFields(setup, 3))[0].metadata).toEqual({});
  });

  test("M8: the char limits that Spark records hold inside arrays, maps and structs", async () => {
    const declared = { c: "char(2)", a: "array<varchar(2)>", m: "map<char(1),struct<x:int,y:varchar(2)>>" };
    const { fields } = parseSchema("c string, a array<string>, m map<string, struct<x: int, y: string>>");
    const limited = (field) => ({
      ...field,
      metadata: new Map([["__CHAR_VARCHAR_TYPE_STRING", declared[field.name]]]),
    });
    const { table } = await memoryTable({ schema: { fields: fields.map(limited) } });
    const fitting = { c: "é😀", a: ["ab", null], m: { k: { y: "ab" }, l: null } };
    await table.append([fitting, {}]);
    for (const [row, constraint] of [
      [{ c: "abc" }, "c"],
      [{ a: ["a", "abc"] }, "a.element"],
      [{ m: { kk: null } }, "m.key"],
      [{ m: { k: { y: "abc" } } }, "m.value.y"],
    ])
      await expect(table.append([fitting, row])).rejects.toEqual(
        failure("CONSTRAINT_VIOLATION", { constraint, row: 1 }),
      );
  });

  test("M5, M6: mergeSchema gives a void column the type of the rows", async () => {
    const { table } = await memoryTable({ schema: "id int, v void, w void", data: [{ id: 1 }] });
    await table.append([{ id: 2, v: { a: "x" }, w: null }], { mergeSchema: true });
    expect(formatSchema((await table.snapshot()).schema)).toBe("id int, v struct<a: string>, w void");
    expect(byId(await table.scan().toArray()).map(({ v }) => v)).toEqual([null, { a: "x" }]);
  });

  test("M8: a new schema must suit the constraints, even with no rows", async () => {
    const { table } = await memoryTable({ schema: "id int", constraints: { positive: "id > 0" } });
    await expect(table.overwrite([], { overwriteSchema: true, schema: "id array<int>" })).rejects.toThrow(/positive/);
  });

  test("M8: a varchar changed to a string loses its limit", async () => {
    const setup = await memoryTable({ schema: "c varchar(2)" });
    await setup.table.alterColumn("c", { type: "string" });
    expect(await loggedFields(setup, 1)).toEqual([{ name: "c", type: "string", nullable: true, metadata: {} }]);
    expect((await setup.table.append([{ c: "abc" }])).version).toBe(2);
  });

  test.each([
    ["int", "long", [1, 7], 2n ** 40n, "x > 5"],
    ["decimal(6,2)", "decimal(10,4)", ["1.50", "7.50"], "6.0701", "x > 5"],
    ["date", "timestamp_ntz", ["2024-01-01", "2025-01-01"], "2026-01-01T00:00:01", "x > '2024-06-01'"],
  ])("M7: an overwrite widens the %s that its condition reads", async (from, to, [kept, replaced], x, where) => {
    for (const partitionBy of [[], ["x"]]) {
      const { table } = await memoryTable({ schema: `id int, x ${from}`, partitionBy, properties: WIDENING });
      await table.append([{ id: 1, x: kept }]);
      await table.append([{ id: 2, x: replaced }]);
      await table.overwrite(batchFromRows([{ id: 3, x }], parseSchema(`id int, x ${to}`)), {
        where,
        mergeSchema: true,
      });
      expect([await ids(table), await ids(table, { where })]).toEqual([[1, 3], [3]]);
    }
  });
});

describe("slips", () => {
  test.each([
    { name: "a", type: { kind: "int32" } },
    { name: "a", type: "int", nullable: true },
    { name: "a", type: { kind: "integer" }, nullable: true },
    { name: "a", type: { kind: "list" }, nullable: true },
    { name: "a", type: { kind: "int32" }, nullable: true, metadata: {} },
    null,
  ])("the field %j never reaches the log", async (field) => {
    await expect(memoryTable({ schema: { fields: [field] } })).rejects.toEqual(failure("INVALID_SCHEMA"));
  });

  test("an option of the wrong kind is named", async () => {
    const { table } = await memoryTable({ schema: "id int, p int" });
    for (const [option, call] of Object.entries({
      constraints: () => memoryTable({ schema: "id int", constraints: null }),
      partitionBy: () => table.overwrite([{ id: 1, p: 1 }], { overwriteSchema: true, partitionBy: "p" }),
      type: () => table.alterColumn("id", { type: null }),
      signal: () => table.append([], { signal: new AbortController() }),
      onProgress: () => table.append([], { onProgress: true }),
    }))
      await expect(call()).rejects.toEqual(failure("INVALID_OPTION", { option }));
  });

  test("J3: text that a checkpoint could not hold is refused at once", async () => {
    const { table } = await memoryTable({ schema: "id int" });
    await expect(table.setProperties({ note: "\ud800" })).rejects.toEqual(failure("INVALID_PROPERTY"));
    await expect(memoryTable({ schema: "id int", description: "\ud800" })).rejects.toEqual(failure("INVALID_VALUE"));
  });

  test("a source may refill one row object", async () => {
    const { table } = await memoryTable({ schema: "id int" });
    function* refilled(id, end) {
      for (const row = { id }; row.id < end; row.id++) yield row;
    }
    await table.append(refilled(0, 3));
    await table.append(
      (async function* () {
        yield* refilled(3, 6);
      })(),
    );
    expect(await ids(table)).toEqual(range(6));
  });

  test.each(["rows", "pages"])("a source of %s may refill what is nested in them", async (unit) => {
    const schema = "id int, s struct<list array<int>>, m map<string, int>, b binary, at timestamp";
    const { table } = await memoryTable({ schema });
    function* refilled() {
      const row = { id: 0, s: { list: [] }, m: new Map(), b: Buffer.alloc(1), at: new Date(0) };
      for (; row.id < 3; row.id++) {
        row.s.list[0] = row.b[0] = row.id;
        row.m.set("k", row.id);
        row.at.setTime(row.id);
        yield unit === "rows" ? row : [row];
      }
    }
    await table.append(refilled());
    const where = "s.list[0] = id AND m['k'] = id AND hex(b) = concat('0', id) AND unix_millis(at) = id";
    expect(await ids(table, { where })).toEqual([0, 1, 2]);
    const circle = { id: 1 };
    circle.s = { list: [circle, circle] };
    await expect(table.append([circle].values())).rejects.toEqual(failure("INVALID_VALUE"));
  });

  test.each(["float", "double"])("0 and -0 are two partitions of a %s, as in Spark", async (type) => {
    const { table } = await memoryTable({ schema: `id int, p ${type}`, partitionBy: ["p"] });
    const rows = [-0, 0, Number.NaN, -0, 0].map((p, id) => ({ id, p }));
    await table.append(rows);
    expect((await table.scan().toArray()).sort((a, b) => a.id - b.id)).toEqual(rows);
  });

  test("a class's own properties are stored, and its getters refused rather than stored as NULL", async () => {
    const { table } = await memoryTable({ schema: "id int, n int" });
    class Plain {
      id = 1;
      get label() {
        return "no column";
      }
    }
    class Hidden extends Plain {
      get n() {
        return 2;
      }
    }
    await table.append([new Plain()]);
    await expect(table.append([new Plain(), new Hidden()])).rejects.toEqual(failure("INVALID_VALUE", { row: 1 }));
    expect(await table.scan().toArray()).toEqual([{ id: 1, n: null }]);
  });
});

test("P3: a partition value comes from the log alone, not from the folder or the file, and is not unescaped", async () => {
  const setup = await memoryTable({ schema: "id int, p string", data: [{ id: 1, p: "in the file" }] });
  const [[metaData], [add]] = [await setup.actionsOf(0, "metaData"), await setup.actionsOf(0, "add")];
  const path = "p=folder/data.parquet";
  await setup.store.put(`t/${path}`, await setup.store.get(`t/${add.path}`));
  await setup.writeCommit(1, [
    { metaData: { ...metaData, partitionColumns: ["p"] } },
    { remove: { path: add.path, dataChange: true } },
    { add: { ...add, path, partitionValues: { p: "%20" } } },
  ]);
  expect(await setup.table.scan({ where: "p = '%20' OR id > 5" }).toArray()).toEqual([{ id: 1, p: "%20" }]);
  expect(await ids(setup.table, { where: "p IN ('folder', 'in the file', ' ')" })).toEqual([]);
});
