import { expect, test } from "vitest";
import { batchFromRows, parseSchema } from "../src/index.ts";
import { byId, failure, memoryTable, range } from "./helpers.ts";

const rowsOf = async (table) => byId(await table.scan().toArray());
const inserting = (insert) => ({ on: "target.id = source.after.id", whenNotMatched: [{ insert }] });
const ID = { id: "source.after.id" };

test("whole numbers are longs at every depth", async () => {
  const { table } = await memoryTable({ schema: "id long, a string, b array<string>, c string, d string, e string" });
  const after = { id: 1, a: 42, b: [7, null, -12345678901], c: [{ n: 2 ** 53 - 1 }], d: new Map([[3, 4]]) };
  const values = { a: "after.a", b: "after.b", c: "after.c[0].n", d: "after.d[3]", e: "concat('n', top)" };
  await table.merge([{ after, top: 5 }], inserting({ ...ID, ...values }));
  expect(await rowsOf(table)).toEqual([
    { id: 1n, a: "42", b: ["7", null, "-12345678901"], c: "9007199254740991", d: "4", e: "n5" },
  ]);
});

test("a whole number matches a wide decimal exactly", async () => {
  const data = ["1", "1.000000000000000001"].map((key, id) => ({ id, key }));
  const { table } = await memoryTable({ schema: "id int, key decimal(38,18)", data });
  await table.merge([{ gone: 1 }], { on: "key = gone", whenMatched: [{ delete: true }] });
  expect((await rowsOf(table)).map(({ id }) => id)).toEqual([1]);
});

test("a fraction in a late chunk keeps the column a double", async () => {
  const { table } = await memoryTable({ schema: "id long, price double" });
  const events = range(70_000, (id) => ({ after: { id, price: id === 69_999 ? 0.5 : id } }));
  await table.merge(events.values(), inserting({ ...ID, price: "after.price" }));
  expect(await table.count({ where: "price = id" })).toBe(69_999);
  expect(await table.scan({ where: "price <> id" }).toArray()).toEqual([{ id: 69_999n, price: 0.5 }]);
});

test.each([
  { on: "target.id = source.before.id", whenMatched: [{ delete: true }] },
  { on: "target.id = CAST(source.before.id AS long)", whenMatched: [{ delete: true }] },
  { on: "array_contains(source.ids, target.id)", whenMatched: [{ delete: true }] },
  { on: "target.id = source.items[0].id", whenMatched: [{ delete: true }] },
  { on: "true", whenMatched: [{ where: "target.id >= before.id", delete: true }] },
  { on: "false", whenNotMatched: [{ insert: { id: "before.id" } }] },
  { on: "false", whenNotMatched: [{ insert: { name: "before.id" } }] },
  { on: "false", whenNotMatched: [{ insert: { s: "before" } }] },
])("a number beyond 2^53 is refused where its digits count: %j", async (options) => {
  const data = range(300, (index) => ({ id: 2n ** 60n + BigInt(index) }));
  const { table } = await memoryTable({ schema: "id long, name string, s struct<id: long>", data });
  const events = [{ before: { id: 2 ** 60 }, ids: [2 ** 60], items: [{ id: 2 ** 60 }] }];
  await expect(table.merge(events, options)).rejects.toThrow(failure("INVALID_VALUE"));
  expect(await table.count()).toBe(300);
});

test("a large number may go unused, or fill a double", async () => {
  const { table } = await memoryTable({ schema: "id long, mass double" });
  const events = [{ after: { id: 1, mass: 6e24 }, nanos: 1.7e18 }];
  const insert = { ...ID, mass: "after.mass" };
  await table.merge(events, { ...inserting(insert), whenNotMatched: [{ where: "nanos > 0", insert }] });
  expect(await rowsOf(table)).toEqual([{ id: 1n, mass: 6e24 }]);
});

test("a whole number among fractions does not become text with a point", async () => {
  const { table } = await memoryTable({ schema: "id long, code string" });
  const events = [42, 1.5].map((code, id) => ({ after: { id, code } }));
  const options = inserting({ ...ID, code: "after.code" });
  await expect(table.merge(events, options)).rejects.toThrow(failure("INVALID_VALUE", { column: "after.code" }));
  await table.merge(events.slice(1), options);
  expect(await rowsOf(table)).toEqual([{ id: 1n, code: "1.5" }]);
});

test("a double that a batch states stays one, and mergeSchema adds numbers as doubles", async () => {
  const { table } = await memoryTable({ schema: "id long, code string" });
  const batch = batchFromRows([{ after: { id: 1, code: 42 } }], parseSchema("after struct<id: long, code: double>"));
  await table.merge(batch, inserting({ ...ID, code: "after.code" }));
  const options = { on: "target.id = source.id", whenNotMatched: [{ insert: "*" }], mergeSchema: true };
  await table.merge([{ id: 2, price: 10 }], options);
  await table.merge([{ id: 3, price: 10.5 }], options);
  expect(await rowsOf(table)).toEqual([
    { id: 1n, code: "42.0", price: null },
    { id: 2n, code: null, price: 10 },
    { id: 3n, code: null, price: 10.5 },
  ]);
});
