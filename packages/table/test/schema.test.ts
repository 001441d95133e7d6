import { batchFromRows, formatSchema, parseSchema } from "@varve/columnar";
import { describe, expect, test } from "vitest";
import { byId, failure, ids, memoryTable, range } from "./helpers.ts";

const schemaOf = async (table) => formatSchema((await table.snapshot()).schema);
const rowsOf = async (table, options = {}) => byId(await table.scan(options).toArray());
const MAPPED = { "delta.columnMapping.mode": "name" };

describe("evolution", () => {
  test("M6: mergeSchema adds nullable columns at any depth, also late in a stream", async () => {
    const { table } = await memoryTable({ schema: "id int not null, s struct<a: int>", properties: MAPPED });
    const rows = [...range(10_000, (id) => ({ id, none: null })), { id: 10_000, s: { a: 1, b: [1n] }, extra: "x" }];
    await table.append(rows.values(), { mergeSchema: true });
    expect(await schemaOf(table)).toBe("id int not null, s struct<a: int, b: array<long>>, extra string");
    expect(await rowsOf(table, { where: "id >= 9999" })).toEqual([{ id: 9999, s: null, extra: null }, rows.at(-1)]);
    await expect(table.append([{ extra: "y" }], { mergeSchema: true })).rejects.toEqual(failure("NOT_NULL_VIOLATION"));
  });

  test("M1, M2: a renamed partition column filters, and a dropped column does not come back", async () => {
    const data = [
      { id: 1, p: "a", c: 5 },
      { id: 2, p: "b", c: 6 },
    ];
    const { table } = await memoryTable({ schema: "id int, p string, c int", partitionBy: ["p"], data });
    await expect(table.renameColumn("p", "q")).rejects.toEqual(
      expect.objectContaining({ message: expect.stringContaining("columnMapping") }),
    );
    await table.setProperties(MAPPED);
    await table.renameColumn("p", "q");
    await table.dropColumns(["c"]);
    await table.addColumns("c int");
    await table.alterColumn("c", { first: true, comment: "new" });
    expect(await schemaOf(table)).toBe("c int, id int, q string");
    expect(await rowsOf(table, { where: "q = 'b' AND c IS NULL" })).toEqual([{ c: null, id: 2, q: "b" }]);
  });

  test("M7: old files read, and skip, as the widened type", async () => {
    const { table } = await memoryTable({
      schema: "id int, d decimal(6,2), f float, day date",
      properties: { "delta.enableTypeWidening": "true" },
      data: [{ id: 1, d: "1.50", f: 0.1, day: "2024-02-29" }],
    });
    for (const [name, type] of [
      ["d", "decimal(10,4)"],
      ["f", "double"],
      ["day", "timestamp_ntz"],
    ])
      await table.alterColumn(name, { type });
    await table.append(batchFromRows([{ id: 2n ** 40n }], parseSchema("id long")), { mergeSchema: true });
    expect(await rowsOf(table, { where: "d = 1.5 AND f > 0.1D AND day < '2024-02-29 00:00:01'" })).toEqual([
      { id: 1n, d: "1.5000", f: 0.10000000149011612, day: "2024-02-29T00:00:00.000000" },
    ]);
    await expect(table.alterColumn("id", { type: "double" })).rejects.toThrow(/long/);
  });

  test("M5: a void column reads NULL and stays out of the files", async () => {
    const { table } = await memoryTable({
      schema: "id int, v void, s struct<v: void, a: int>",
      data: [{ id: 1, s: { a: 2 } }],
    });
    expect(await rowsOf(table)).toEqual([{ id: 1, v: null, s: { v: null, a: 2 } }]);
  });

  test("enabling row tracking gives ids to the rows already there", async () => {
    const { table } = await memoryTable({ schema: "id int", data: [{ id: 1 }, { id: 2 }] });
    await table.setProperties({ "delta.enableRowTracking": "true" });
    await table.append([{ id: 3 }]);
    expect((await rowsOf(table, { rowIds: true })).map((row) => row["_metadata.row_id"])).toEqual([0n, 1n, 2n]);
  });
});

describe("rules", () => {
  test("M8: a CHECK scans existing rows, fails on NULL, and guards its columns", async () => {
    const { table } = await memoryTable({ schema: "id int, x int", properties: MAPPED, data: [{ id: 1, x: 1 }] });
    await expect(table.addConstraint("big", "x > 5")).rejects.toEqual(failure("CONSTRAINT_VIOLATION"));
    await table.addConstraint("positive", "x > 0");
    await expect(table.append([{ id: 2, x: 1 }, { id: 3 }])).rejects.toEqual(
      failure("CONSTRAINT_VIOLATION", { constraint: "positive", row: 1 }),
    );
    await expect(table.dropColumns(["x"])).rejects.toThrow(/positive/);
    await expect(table.renameColumn("x", "y")).rejects.toThrow(/positive/);
    await table.dropConstraint("positive");
    await table.append([{ id: 3 }]);
    await expect(table.alterColumn("x", { nullable: false })).rejects.toEqual(failure("NOT_NULL_VIOLATION"));
    await table.alterColumn("id", { nullable: false });
    await expect(table.append([{ x: 1 }])).rejects.toEqual(failure("NOT_NULL_VIOLATION"));
  });

  test("M8: a constraint that cannot be evaluated refuses the write", async () => {
    const { table, actionsOf, writeCommit } = await memoryTable({ schema: "id int" });
    const [metaData] = await actionsOf(0, "metaData");
    const configuration = { "delta.constraints.odd": "their_udf(id)" };
    await writeCommit(1, [
      { protocol: { minReaderVersion: 1, minWriterVersion: 3 } },
      { metaData: { ...metaData, configuration } },
    ]);
    await expect(table.append([{ id: 1 }])).rejects.toThrow(/their_udf/);
  });

  test("M8: varchar lengths count code points", async () => {
    const { table } = await memoryTable({ schema: "id int, s struct<name: varchar(2)>" });
    await table.append([{ id: 1, s: { name: "😀😀" } }, { id: 2 }]);
    await expect(table.append([{ s: { name: "abc" } }])).rejects.toEqual(failure("CONSTRAINT_VIOLATION"));
  });

  test("P4: an empty partition value is NULL, and fails NOT NULL", async () => {
    const { table } = await memoryTable({ schema: "id int, p string, q string not null", partitionBy: ["p", "q"] });
    await table.append([{ id: 1, p: "", q: "a" }]);
    expect(await ids(table, { where: "p IS NULL" })).toEqual([1]);
    await expect(table.append([{ id: 2, q: "" }])).rejects.toEqual(failure("NOT_NULL_VIOLATION"));
  });

  test("M8, M9: defaults and generated columns fill what is omitted, never an explicit NULL", async () => {
    const { table } = await memoryTable({
      schema: "id int, at timestamp, day date, state string",
      columns: { day: { generatedAs: "CAST(at AS DATE)" }, state: { default: "'new'" } },
      partitionBy: ["day"],
    });
    await table.append([
      { id: 1, at: "2024-06-15T23:00:00Z" },
      { id: 2, state: null },
    ]);
    expect(await rowsOf(table, { columns: ["id", "day", "state"] })).toEqual([
      { id: 1, day: "2024-06-15", state: "new" },
      { id: 2, day: null, state: null },
    ]);
    await expect(table.append([{ at: "2024-06-15T23:00:00Z", day: "2024-06-16" }])).rejects.toEqual(
      failure("CONSTRAINT_VIOLATION"),
    );
  });

  test("M9: identity values step past the mark, and overflow and racing writers fail", async () => {
    const identity = (options) => memoryTable({ schema: "id long, n int", columns: { id: { identity: options } } });
    const { table } = await identity({ start: -1, step: -3 });
    await table.append([{ n: 1 }, { n: 2 }]);
    await table.append([{ n: 3 }]);
    expect(await ids(table)).toEqual([-7n, -4n, -1n]);
    await expect(table.append([{ id: 5, n: 4 }])).rejects.toEqual(failure("INVALID_VALUE", { column: "id" }));
    const late = await table.transaction();
    await late.write([{ n: 5 }]);
    await table.append([{ n: 6 }]);
    await expect(late.commit({ operation: "WRITE" })).rejects.toEqual(failure("COMMIT_CONFLICT"));
    const last = await identity({ start: 2n ** 63n - 1n, allowExplicitInsert: true });
    await last.table.append([{ n: 1 }, { id: 3, n: 2 }]);
    await expect(last.table.append([{ n: 2 }])).rejects.toEqual(failure("LIMIT_EXCEEDED"));
  });
});

test.each([
  ["a array<struct<x int>>", "a.element.x", [{ x: 1 }], [{ x: 1 }, { x: null }]],
  [
    "a struct<m map<string, struct<x int>>>",
    "A.M.value.X",
    { m: new Map([["k", { x: 1 }]]) },
    { m: new Map([["k", { x: null }]]) },
  ],
])("NOT NULL inside %s checks the rows that exist, and those that follow", async (schema, column, good, bad) => {
  const { table } = await memoryTable({ schema, data: [{ a: good }, { a: null }, { a: bad }] });
  await expect(table.alterColumn(column, { nullable: false })).rejects.toEqual(failure("NOT_NULL_VIOLATION"));
  await table.overwrite([{ a: good }, { a: null }]);
  await table.alterColumn(column, { nullable: false });
  await expect(table.append([{ a: bad }])).rejects.toEqual(failure("NOT_NULL_VIOLATION"));
  expect(await table.scan().toArray()).toEqual([{ a: good }, { a: null }]);
});

test.each(["a array<varchar(3)>", "a map<char(2), int>"])("%s is refused with the reason", async (schema) => {
  const message = expect.stringContaining("only for a column or a struct's field");
  await expect(memoryTable({ schema })).rejects.toEqual(failure("INVALID_SCHEMA", { message }));
});

test("a default for a column that is not there names the column", async () => {
  const { table } = await memoryTable({ schema: "id int" });
  await expect(table.alterColumn("typo", { default: "1" })).rejects.toEqual(failure("UNKNOWN_COLUMN"));
});
