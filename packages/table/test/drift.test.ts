import { expect, test } from "vitest";
import { formatSchema } from "../src/index.ts";
import { byId, failure, memoryTable } from "./helpers.ts";

const schemaOf = async (table) => formatSchema((await table.snapshot()).schema);

test.each([[[null]], [[{}]], [{ a: null }], [[[null], []]], [{ a: [{ b: null }] }], [new Map([["k", null]])]])(
  "under mergeSchema, %j gives no column and no error",
  async (value) => {
    const { table } = await memoryTable({ schema: "id int, info struct<a: int>" });
    await table.append([{ id: 1, fresh: value, info: { a: 1, inner: value } }], { mergeSchema: true });
    await table.merge([{ id: 2, fresh: value }], { on: "false", whenNotMatched: [{ insert: "*" }], mergeSchema: true });
    expect(await schemaOf(table)).toBe("id int, info struct<a: int>");
    expect(byId(await table.scan().toArray())).toEqual([
      { id: 1, info: { a: 1 } },
      { id: 2, info: null },
    ]);
  },
);

test("a struct that is null or empty throughout a batch keeps its type", async () => {
  const { table } = await memoryTable({ schema: "id int" });
  const rows = [
    { id: 1, s: { a: 1, l: [{ b: 2 }] } },
    { id: 2, s: null },
    { id: 3, s: { l: [{}] } },
    { id: 4, s: { l: [null] } },
  ];
  for (const row of rows) await table.append([row], { mergeSchema: true });
  expect(byId(await table.scan().toArray()).map(({ s }) => s)).toEqual([
    rows[0].s,
    null,
    { a: null, l: [{ b: null }] },
    { a: null, l: [null] },
  ]);
});

test("hints type the new fields that come, at any depth, and add no others", async () => {
  const { table } = await memoryTable({ schema: "id int, user struct<name: string>" });
  const typeHints =
    "order_id long, never date, user struct<id: long>, items array<struct<sku: int, price: decimal(5,2)>>";
  const rows = [
    { id: 1, order_id: 7, user: { id: 8 }, items: [{ sku: 1, price: 2.5, n: 1 }] },
    { id: 2, order_id: 2n ** 60n },
  ];
  await table.append(rows, { mergeSchema: true, typeHints });
  expect(await schemaOf(table)).toBe(
    "id int, user struct<name: string, id: long>, order_id long, items array<struct<sku: int, price: decimal(5,2), n: double>>",
  );
});

test("what does not fit is kept in the overflow column, under its own path", async () => {
  const { table } = await memoryTable({ schema: "id int not null, age int, user struct<id: long>, rest variant" });
  const rows = [
    { id: 1, age: "old", user: { id: 5, nick: "x" }, other: [1, "a"] },
    { id: 2, age: 3 },
  ];
  await table.append(rows, { overflowColumn: "rest" });
  expect(byId(await table.scan({ convert: "loose" }).toArray())).toEqual([
    { id: 1, age: null, user: { id: 5 }, rest: { age: "old", user: { nick: "x" }, other: [1, "a"] } },
    { id: 2, age: 3, user: null, rest: null },
  ]);
  await expect(table.append([{ id: 3 }, { id: "x" }], { overflowColumn: "rest" })).rejects.toEqual(
    failure("INVALID_VALUE", { column: "id", row: 1 }),
  );
  await expect(table.append(rows, { overflowColumn: "age" })).rejects.toEqual(failure("INVALID_OPTION"));
});

test("with mergeSchema, the first type of a new field wins and the others overflow", async () => {
  const { table } = await memoryTable({ schema: "id int" });
  const rows = [
    { id: 1, x: 1.5, mixed: [1, "a"], "a b": 1 },
    { id: 2, x: "text" },
  ];
  await table.append(rows, { mergeSchema: true, overflowColumn: "rest" });
  expect(byId(await table.scan({ convert: "loose" }).toArray())).toEqual([
    { id: 1, x: 1.5, rest: { mixed: [1, "a"], "a b": 1 } },
    { id: 2, x: null, rest: { x: "text" } },
  ]);
});

test("versions are taken as bigints", async () => {
  const { table } = await memoryTable({ schema: "id int", data: [{ id: 1 }] });
  await table.append([{ id: 2 }]);
  expect(await table.scan({ version: 0n }).toArray()).toEqual([{ id: 1 }]);
  expect((await table.diff({ from: 0n, to: 1n })).files.added).toHaveLength(1);
  expect(await table.changes({ from: 1n, to: 1n, derive: true }).toArray()).toMatchObject([{ id: 2 }]);
  await table.restore({ version: 0n });
  expect(await table.count()).toBe(1);
});

test("openTable with a schema says all that differs", async () => {
  const { open } = await memoryTable({
    schema: "id long not null, City string, at date, s struct<a: int>, note string",
  });
  await open({ schema: "id long, City string, s struct<a: int>" });
  await expect(open({ schema: "city string, at timestamp not null, s struct<a: long>, gone int" })).rejects.toEqual(
    failure("SCHEMA_MISMATCH", {
      differences: [
        "city is spelled City",
        "at may be null",
        "at is date, not timestamp",
        "s.a is int, not long",
        "gone is missing",
        "id is NOT NULL, and is left out",
      ],
    }),
  );
});

test("a getter that names a column is refused in a row that overflows too", async () => {
  class Reading {
    extra = 1;
    get a() {
      return 1;
    }
  }
  const { table } = await memoryTable({ schema: "a int, s struct<a: int>, rest variant" });
  for (const row of [new Reading(), { s: new Reading() }])
    await expect(table.append([row], { overflowColumn: "rest" })).rejects.toThrow("a is a getter");
});

test("a value that held itself at the call is refused, with its place", async () => {
  const { table } = await memoryTable({ schema: "v variant" });
  const v = {};
  v.a = v;
  const appended = table.append([{ v: 1 }, { v }]);
  v.a = 1;
  await expect(appended).rejects.toMatchObject({ code: "LIMIT_EXCEEDED", column: "v", row: 1 });
});
