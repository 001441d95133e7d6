import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sql } from "../src/index.ts";
import { BACK_ENDS, byId, ids, intercept, memoryTable, range } from "./helpers.ts";

const LONG = "a".repeat(40);
const instant = (micros) => `2024-01-01T00:00:00.${String(micros).padStart(6, "0")}Z`;

/** Each column's values in ascending order, so that the model compares positions and needs no code of Varve's. */
const COLUMNS = {
  p: ["int", [-1, 9, 10]],
  n: ["long", [-(2n ** 63n), -1n, 9007199254740992n, 9007199254740993n, 2n ** 63n - 1n]],
  x: ["double", [-Infinity, -1.5, 0, 100, Infinity, NaN]],
  f: ["float", [Math.fround(-0.1), Math.fround(0.1), 3]],
  s: ["string", ["", LONG, `${LONG}b`, "\uFEFFa", "\uFF5E", "😀"]],
  t: [
    "timestamp",
    ["0001-01-01T00:00:00.000000Z", instant(1), instant(999), instant(1000), "9999-12-31T23:59:59.999999Z"],
  ],
  d: ["decimal(38,2)", [`-${"9".repeat(36)}.99`, "0.10", `${"9".repeat(36)}.98`, `${"9".repeat(36)}.99`]],
  b: ["boolean", [false, true]],
};
const OPERATORS = {
  "=": (d) => d === 0,
  "<>": (d) => d !== 0,
  "<": (d) => d < 0,
  "<=": (d) => d <= 0,
  ">": (d) => d > 0,
  ">=": (d) => d >= 0,
};

const leaf = fc
  .tuple(fc.constantFrom(...Object.keys(COLUMNS)), fc.constantFrom(...Object.keys(OPERATORS), "IS NULL"), fc.nat())
  .map(([name, operator, pick]) => {
    const [type, values] = COLUMNS[name];
    const at = pick % values.length;
    if (operator === "IS NULL") return { text: `${name} IS NULL`, holds: (row) => row[name] === null };
    return {
      text: `${name} ${operator} CAST('${values[at]}' AS ${type})`,
      holds: (row) =>
        row[name] === null ? null : OPERATORS[operator](values.findIndex((value) => Object.is(value, row[name])) - at),
    };
  });

function junction(word, decisive) {
  return ([a, b]) => ({
    text: `(${a.text} ${word} ${b.text})`,
    holds(row) {
      const both = [a.holds(row), b.holds(row)];
      return both.includes(decisive) ? decisive : both.includes(null) ? null : !decisive;
    },
  });
}

const { predicate } = fc.letrec((tie) => ({
  predicate: fc.oneof(
    { maxDepth: 3 },
    leaf,
    tie("predicate").map((inner) => ({
      text: `NOT (${inner.text})`,
      holds: (row) => (inner.holds(row) === null ? null : !inner.holds(row)),
    })),
    fc.tuple(tie("predicate"), tie("predicate")).map(junction("AND", false)),
    fc.tuple(tie("predicate"), tie("predicate")).map(junction("OR", true)),
  ),
}));

const row = fc.record(
  Object.fromEntries(Object.entries(COLUMNS).map(([name, [, values]]) => [name, fc.constantFrom(null, ...values)])),
);

describe.each(BACK_ENDS)("native %s", (native) => {
  test("S2: a filtered scan equals the rows filtered one by one, from JSON and from a checkpoint", async () => {
    const schema = `id int, ${Object.entries(COLUMNS)
      .map(([name, [type]]) => `${name} ${type}`)
      .join(", ")}`;
    const { table } = await memoryTable({ native, schema, partitionBy: ["p"] });
    const rows = fc.sample(row, { seed: 7, numRuns: 60 }).map((values, id) => ({ id, ...values }));
    for (let at = 0; at < rows.length; at += 4) await table.append(rows.slice(at, at + 4));
    const agrees = fc.asyncProperty(predicate, async ({ text, holds }) => {
      const expected = rows.filter((values) => holds(values) === true);
      expect(byId(await table.scan({ where: text }).toArray())).toEqual(expected);
      expect(await table.count({ where: text })).toBe(expected.length);
    });
    await fc.assert(agrees, { seed: 3, numRuns: 80 });
  });

  test("a point lookup skips partitions, files, and pages", async () => {
    const { table } = await memoryTable({ native, schema: "id int, p int, text string", partitionBy: ["p"] });
    await table.append([
      { id: -1, p: 0 },
      { id: -2, p: 1 },
    ]);
    await table.append(range(60_000, (id) => ({ id, p: 1, text: `row ${id}` })));
    const scan = table.scan({ where: sql`p = 1 AND id = ${45_000}` });
    expect(await scan.toArray()).toEqual([{ id: 45_000, p: 1, text: "row 45000" }]);
    expect(await scan.explain()).toEqual({
      partitions: { total: 2, skipped: 1 },
      files: { total: 2, skipped: 1 },
      rowGroups: { total: 1, skipped: 0 },
      pages: { total: 3, skipped: 2 },
    });
  });
});

test("S1: columns past the indexed ones, and files with no statistics, are kept", async () => {
  const schema = range(40, (index) => `c${index} int`).join(", ");
  const { table, actionsOf, writeCommit } = await memoryTable({
    schema: `id int, ${schema}`,
    data: [{ id: 1, c33: 5 }],
  });
  expect(await ids(table, { where: "c33 = 5" })).toEqual([1]);
  const [{ stats, ...bare }] = await actionsOf(0, "add");
  expect(Object.keys(JSON.parse(stats).nullCount)).toHaveLength(32);
  await writeCommit(1, [{ add: bare }]);
  await table.checkpoint();
  expect(await ids(table, { where: "id = 1" })).toEqual([1]);
  expect(await table.count()).toBe(1);
});

test("count answers from the log where that is exact", async () => {
  const { store, open } = await memoryTable({
    schema: "id int, p int",
    partitionBy: ["p"],
    data: range(9, (id) => ({ id, p: id % 3 })),
  });
  let reads = 0;
  const storage = intercept(store, (method, _args, proceed) => {
    if (method === "getRange") reads++;
    return proceed();
  });
  const table = await open({ storage });
  expect([
    await table.count(),
    await table.count({ where: "p = 1" }),
    await table.count({ where: "id >= 0" }),
    reads,
  ]).toEqual([9, 3, 9, 0]);
  expect(await table.count({ where: "id > 4" })).toBe(4);
});
