import { describe, expect, test } from "vitest";
import { failure, memoryTable } from "./helpers.ts";

const COUNT = 20_000;
const clauses = { on: "target.id = source.id", whenNotMatched: [{ insert: "*" }] };
const writes = {
  append: (table, data, options) => table.append(data, { mergeSchema: true, ...options }),
  overflow: (table, data, options) => table.append(data, { mergeSchema: true, overflowColumn: "rest", ...options }),
  merge: (table, data, options) => table.merge(data, { mergeSchema: true, ...clauses, ...options }),
};
const sources = {
  array: (rows) => rows,
  *generator(rows) {
    yield* rows;
  },
  async *stream(rows) {
    yield* rows;
  },
};

const rowsOf = (early, late) => Array.from({ length: COUNT }, (_, id) => ({ id, ...(id < COUNT - 1 ? early : late) }));
const some = (table, columns) =>
  table.scan({ columns, where: `id IN (0, 9000, ${COUNT - 1})`, orderBy: "id", limit: 3, convert: "loose" }).toArray();

const early = {
  a: [],
  b: [null],
  c: { k: null },
  d: { n: 1, tags: [] },
  e: [{ n: 1, tags: [] }],
  f: new Map(),
  g: { inner: [] },
};
const late = {
  a: ["x"],
  b: [true],
  c: { k: "y" },
  d: { n: 2.5, tags: ["z"] },
  e: [{ n: 2, tags: [3] }],
  f: new Map([["k", 1]]),
  g: { inner: [1] },
};

describe.each(Object.keys(writes))("%s", (name) => {
  const write = writes[name];

  test.each(Object.keys(sources))("%s: keeps empty values whose type a much later row gives", async (source) => {
    const { table } = await memoryTable({ schema: "id int, own int" });
    await write(table, sources[source](rowsOf(early, { ...late, own: 7 })));
    expect(await some(table, ["id", "own", ...Object.keys(early)])).toEqual([
      { id: 0, own: null, ...early },
      { id: 9000, own: null, ...early },
      { id: COUNT - 1, own: 7, ...late },
    ]);
  });

  test("waits for an inner field after its struct has a type", async () => {
    const rows = rowsOf({}, { s: { tags: ["x"] } });
    rows[0].s = { tags: [] };
    rows[9000].s = { n: 1 };
    const { table } = await memoryTable({ schema: "id int" });
    await write(table, sources.generator(rows));
    expect((await some(table, ["id", "s"])).map(({ s }) => s)).toEqual([
      { n: null, tags: [] },
      { n: 1, tags: null },
      { n: null, tags: ["x"] },
    ]);
  });

  test("refuses a type that comes past the budget, unless a hint gave it", async () => {
    const { open } = await memoryTable({ schema: "id int" });
    const table = await open({ memoryBudget: 1 << 16 });
    const rows = rowsOf({ s: { n: 1, tags: [] } }, { s: { n: 1, tags: ["x"] } });
    await expect(write(table, sources.generator(rows))).rejects.toEqual(
      failure("SCHEMA_MISMATCH", { column: "s.tags" }),
    );
    expect(await table.count()).toBe(0);
    await write(table, sources.generator(rows), { typeHints: "s struct<tags: array<string>>" });
    expect((await some(table, ["id", "s"])).map(({ s }) => s.tags)).toEqual([[], [], ["x"]]);
  });

  test("does not hold a stream whose field stays empty, and needs no hint for early nulls", async () => {
    const { open } = await memoryTable({ schema: "id int" });
    const table = await open({ memoryBudget: 1 << 16 });
    let pulled = 0;
    function* counted() {
      for (const row of rowsOf({ never: [], n: null }, { never: [], n: 1 })) {
        pulled++;
        yield row;
      }
    }
    const pulledAtProgress = [];
    await write(table, counted(), { onProgress: () => pulledAtProgress.push(pulled) });
    expect(pulledAtProgress[0]).toBeLessThan(COUNT);
    expect((await some(table, ["id", "n"])).map(({ n }) => n)).toEqual([null, null, 1]);
  });
});

test("a table that is created from a stream keeps them too", async () => {
  const { table } = await memoryTable({ data: sources.generator(rowsOf(early, late)) });
  expect((await some(table))[0]).toEqual({ id: 0, ...early });
});

test("an early empty value overflows if its column gets another type", async () => {
  const { table } = await memoryTable({ schema: "id int" });
  await writes.overflow(table, sources.generator(rowsOf({ a: [] }, { a: "text" })));
  expect(await some(table)).toEqual([
    { id: 0, a: null, rest: { a: [] } },
    { id: 9000, a: null, rest: { a: [] } },
    { id: COUNT - 1, a: "text", rest: null },
  ]);
});

describe.each([
  ["appends", {}],
  ["upserts", { key: ["id"] }],
  ["has an overflow column", { overflowColumn: "rest" }],
])("a writer that %s", (_, options) => {
  test.each([
    [[], { a: 1 }],
    [{}, "text"],
    [[], [1, 2]],
    [[{}], [[1]]],
  ])("keeps the events that had %j before %j gave the field a type", async (empty, value) => {
    const { table } = await memoryTable({ schema: "id int not null, s struct<k: int>", environment: {} });
    const writer = table.writer({ mergeSchema: true, maxDelay: 600_000, ...options });
    for (let id = 0; id < 4200; id++) await writer.write({ id, f: empty, s: { k: id, g: empty } });
    await writer.write({ id: 4200, f: value });
    await writer.write([
      { id: 4201, s: { k: 1, g: empty } },
      { id: 4202, s: { k: 2, g: value } },
    ]);
    await writer.close();
    const rows = (await table.scan({ columns: ["id", "f", "s"] }).toArray()).sort((a, b) => a.id - b.id);
    expect(rows).toEqual([
      ...Array.from({ length: 4200 }, (_, id) => ({ id, f: null, s: { k: id, g: null } })),
      { id: 4200, f: value, s: null },
      { id: 4201, f: null, s: { k: 1, g: null } },
      { id: 4202, f: null, s: { k: 2, g: value } },
    ]);
  });
});

test("a writer's commit is one file, however many of its events add columns", async () => {
  const { table } = await memoryTable({ schema: "id int", environment: {} });
  const writer = table.writer({ mergeSchema: true, maxDelay: 600_000 });
  for (let id = 0; id < 12; id++) await writer.write({ id, [`c${id}`]: id });
  await writer.close();
  expect(await (await table.snapshot()).files().toArray()).toHaveLength(1);
  expect((await table.scan().toArray()).map((row) => row[`c${row.id}`])).toEqual([...Array(12).keys()]);
});
