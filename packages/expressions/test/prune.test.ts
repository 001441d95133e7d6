import {
  batchFromRows,
  columnFromValues,
  columnToValues,
  getBit,
  newBitmap,
  parseSchema,
  setBit,
  sortIndices,
} from "@varve/columnar";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bindPredicate, evaluate, prune, requiredValues } from "../src/index.ts";

const schema = parseSchema(
  "i int, l long, d double, f float, m decimal(5,2), s string, b boolean, dt date, ts timestamp",
);
const DOMAINS = {
  i: [-2, 0, 1, 2, 5, 2147483647],
  l: [-1n, 0n, 2n, 2n ** 53n + 1n],
  d: [-Infinity, -0, 0, 1, 2.5, Number.NaN],
  f: [-1, 0, Math.fround(0.1), 2, Number.NaN],
  m: ["-1.00", "0.00", "1.50", "2.00"],
  s: ["", "a", "ab", "abc", "b", "～", "😀"],
  b: [false, true],
  dt: ["2023-12-31", "2024-03-10", "2024-11-03"],
  ts: ["2024-01-01T03:00:00.000000Z", "2024-11-03T05:30:00.000000Z", "2024-11-03T06:15:00.000000Z"],
};

const one = (text) => fc.constantFrom(...text.split("; "));
const FAMILIES = [
  one(
    "i; l; d; f; m; i; d; l + 1; l % 2; cast(i as long); cast(m as int); try_cast(l as int); coalesce(i, 0); 0; 1; 2; 1.5; 0.1; 2.5D; double('nan'); null",
  ),
  one("s; s; upper(s); string(d); ''; 'a'; 'ab'; 'b'; '～'; '-0.0'; null"),
  one(
    "dt; ts; date(ts); cast(ts as timestamp_ntz); date_trunc('day', ts); dt + 1; date '2024-03-10'; timestamp_ntz '2024-11-03 01:20:00'",
  ),
  one("year(dt); year(ts); month(dt); 2023; 2024; 3"),
  one("b; true; false; null; (i > 0)"),
];
const leaf = fc.oneof(
  ...FAMILIES.map((term) =>
    fc.oneof(
      { weight: 3, arbitrary: fc.tuple(term, one("=; <>; <; <=; >; >=; <=>"), term).map((parts) => parts.join(" ")) },
      fc
        .tuple(term, fc.array(term, { minLength: 1, maxLength: 6 }))
        .map(([operand, items]) => `${operand} in (${items})`),
      fc.tuple(term, term, term).map(([operand, low, high]) => `${operand} between ${low} and ${high}`),
      term.map((operand) => `${operand} is null`),
    ),
  ),
  one(
    "b; s like 'a%'; s like 'ab_'; s like '%b'; s like 'a'; s like '%'; startswith(s, '～'); d in (1, double('nan')); i in (1, 2, null)",
  ),
);
const { predicate } = fc.letrec((tie) => ({
  predicate: fc.oneof(
    { maxDepth: 2 },
    leaf,
    tie("predicate").map((inner) => `not (${inner})`),
    fc.tuple(tie("predicate"), one("and; or"), tie("predicate")).map(([a, joiner, b]) => `(${a}) ${joiner} (${b})`),
  ),
}));

const row = fc.record(
  Object.fromEntries(Object.entries(DOMAINS).map(([name, values]) => [name, fc.constantFrom(null, ...values)])),
);
const files = fc.sample(fc.array(row, { minLength: 1, maxLength: 3 }), { seed: 1, numRuns: 150 });
const unknowns = fc.sample(fc.nat(11), { seed: 2, numRuns: files.length * 4 });

/** True bounds, with some facts withheld and NaN left out of them in every second file. */
function boundsFor({ name, type }) {
  const mayHoldNaN = newBitmap(files.length);
  const sorted = files.map((rows, at) => {
    let values = rows.map((each) => each[name]).filter((value) => value !== null);
    if (at % 2 && values.some(Number.isNaN)) setBit(mayHoldNaN, at);
    if (at % 2) values = values.filter((value) => !Number.isNaN(value));
    return Array.from(sortIndices([columnFromValues(type, values)]), (index) => values[index]);
  });
  const known = (fact, value, otherwise) => (rows, at) => (unknowns[at * 4 + fact] ? value(rows, at) : otherwise);
  return {
    min: columnFromValues(type, sorted.map(known(0, (values) => values[0] ?? null, null))),
    max: columnFromValues(type, sorted.map(known(1, (values) => values.at(-1) ?? null, null))),
    nullCounts: Float64Array.from(
      files,
      known(2, (rows) => rows.filter((each) => each[name] === null).length, Number.NaN),
    ),
    rowCounts: Float64Array.from(
      files,
      known(3, (rows) => rows.length, Number.NaN),
    ),
    mayHoldNaN,
  };
}

test("S2: pruning never contradicts the rows, and required values hold in every matching row", () => {
  const bounds = new Map(schema.fields.map((field) => [field.name, boundsFor(field)]));
  const rows = files.flat();
  const batch = batchFromRows(rows, schema);
  let [skipped, proven] = [0, 0];
  fc.assert(
    fc.property(predicate, one("UTC; America/New_York"), (text, timeZone) => {
      const bound = bindPredicate(text, schema, { timeZone });
      const results = columnToValues(evaluate(bound, batch));
      const { mayMatch, allMatch } = prune(bound, files.length, ([name]) => bounds.get(name));
      let start = 0;
      for (const [at, file] of files.entries()) {
        const own = results.slice(start, start + file.length);
        start += file.length;
        if (!getBit(mayMatch, at) && own.includes(true)) throw new Error(`File ${at} was skipped but matches.`);
        if (getBit(allMatch, at) && !own.every(Boolean)) throw new Error(`File ${at} does not wholly match.`);
        skipped += Number(!getBit(mayMatch, at));
        proven += Number(getBit(allMatch, at));
      }
      for (const { path, values } of requiredValues(bound)) {
        const allowed = columnToValues(values);
        expect(rows.filter((each, at) => results[at] && !allowed.includes(each[path[0]]))).toEqual([]);
      }
    }),
    { seed: 3, numRuns: 1200 },
  );
  expect(Math.min(skipped, proven)).toBeGreaterThan(10_000);
});

function judge(text, name, min, max, { nulls = 0, nan = false } = {}) {
  const { type } = schema.fields.find((field) => field.name === name);
  const bounds = {
    min: columnFromValues(type, [min]),
    max: columnFromValues(type, [max]),
    nullCounts: Float64Array.of(nulls),
    rowCounts: Float64Array.of(10),
    mayHoldNaN: newBitmap(1, nan),
  };
  const { mayMatch, allMatch } = prune(bindPredicate(text, schema), 1, (path) =>
    path[0] === name ? bounds : undefined,
  );
  return getBit(allMatch, 0) ? "all" : getBit(mayMatch, 0) ? "some" : "none";
}

test.each([
  ["S1: a missing bound keeps the file", "i = 5", ["i", null, null], "some"],
  ["S1: a column without bounds keeps the file", "l = 5", ["i", 1, 2], "some"],
  ["S2: NOT is pushed down", "not (i = 5)", ["i", 1, 9], "some"],
  ["S2: NOT of a full match skips", "not (i < 10)", ["i", 1, 9], "none"],
  ["S2: an OR with an unknown side keeps the file", "i = 50 or i % 2 = 0", ["i", 1, 9], "some"],
  ["S2: a NULL partition fails both ways", "i = 1 or i <> 1", ["i", null, null, { nulls: 10 }], "none"],
  ["S5: NaN is above everything", "d > 100", ["d", 1, 1, { nan: true }], "some"],
  ["S5: a possible NaN lies in no range of numbers", "d between 5 and 9", ["d", 1, 2, { nan: true }], "none"],
  ["S5: nor in one of floats", "9 > f and f > 5.5D", ["f", 1, 2, { nan: true }], "none"],
  ["S5: a range up to NaN holds it", "d between 5 and double('nan')", ["d", 1, 2, { nan: true }], "some"],
  ["S5: NaN lies outside a range", "d not between 0 and 9", ["d", 1, 2, { nan: true }], "some"],
  ["S5: a possible NaN still lets equality skip", "d = 100", ["d", 1, 2, { nan: true }], "none"],
  ["Q1: a NULL row spoils a full match", "i < 10", ["i", 1, 9, { nulls: 1 }], "some"],
  ["Q1: NOT IN with NULL matches nothing", "i not in (1, null)", ["i", 2, 9], "none"],
  ["IN skips between its values", "i in (0, 10, 20)", ["i", 1, 9], "none"],
  ["widening casts are seen through", "cast(i as double) > 9.5", ["i", 1, 9], "none"],
  ["a prefix skips", "s like 'b%'", ["s", "a", "az"], "none"],
  ["a prefix proves", "s like 'a%'", ["s", "a", "az"], "all"],
  ["a function of a partition value is computed", "month(dt) = 3", ["dt", "2024-03-10", "2024-03-10"], "all"],
  ["a year is bounded", "year(dt) = 2020", ["dt", "2023-01-01", "2024-03-10"], "none"],
  ["a bound that overflows keeps the file", "i + 1 < 0", ["i", 1, 2147483647], "some"],
  ["AND skips by either side", "i > 20 and l = 1", ["i", 1, 9], "none"],
  ["OR skips by both sides, and proves by one", "i > 20 or i < 0", ["i", 1, 9], "none"],
  ["OR proves by one side", "i > 0 or l = 1", ["i", 1, 9], "all"],
  ["NOT of a conjunction proves", "not (i > 20 and l = 1)", ["i", 1, 9], "all"],
  ["IS NULL skips where there is none", "i is null", ["i", 1, 9], "none"],
  ["IS NOT NULL proves there", "i is not null", ["i", 1, 9], "all"],
  ["null-safe equality skips", "i <=> 20", ["i", 1, 9, { nulls: 1 }], "none"],
  ["S5: a column is no cap on NaN", "d > 5 and d <= f", ["d", 1, 2, { nan: true }], "some"],
  [
    "S5: a range of a narrowed double keeps what lies in it",
    "float(d) between 1 and 2",
    ["d", 1, 2, { nan: true }],
    "some",
  ],
  ["S5: a NaN outside the bounds equals NaN", "d = double('nan')", ["d", 1, 2, { nan: true }], "some"],
  [
    "S5: a list of nothing but NULLs holds no NaN",
    `d in (${Array(12).fill("null")})`,
    ["d", 1, 2, { nan: true }],
    "none",
  ],
  ["equality skips", "i = 50", ["i", 1, 9], "none"],
  ["only char(n) is padded", "s = 'a '", ["s", "a", "a\t"], "none"],
])("%s", (_, text, bounds, expected) => {
  expect(judge(text, ...bounds)).toBe(expected);
});

function mayMatch(ddl, text, mins, maxes, count = 1) {
  const own = parseSchema(ddl);
  const [min, max] = [mins, maxes].map((values) => columnFromValues(own.fields[0].type, values));
  const bounds = { min, max, nullCounts: new Float64Array(count), rowCounts: new Float64Array(count).fill(10) };
  const pruning = prune(bindPredicate(text, own), count, () => bounds);
  return Array.from({ length: count }, (_, at) => Boolean(getBit(pruning.mayMatch, at)));
}

test("S1: bounds of a list, or too few for the containers, are not believed", () => {
  expect(mayMatch("x array<int>", "x = array(5)", [[1]], [[2]])).toEqual([true]);
  expect(mayMatch("x int", "x = 5", [1], [2], 2)).toEqual([true, true]);
  expect(mayMatch("x int", "x = 5", [1, 4], [2, 6], 2)).toEqual([false, true]);
});

test("with no containers, no bounds are asked for", () => {
  const pruning = prune(bindPredicate("i = 1", schema), 0, () => expect.unreachable());
  expect(pruning).toEqual({ mayMatch: newBitmap(0), allMatch: newBitmap(0) });
});

test("required values have the column's type, and leave out floats with several encodings", () => {
  const required = (text) =>
    requiredValues(bindPredicate(text, schema)).map(({ path, values }) => [path, columnToValues(values)]);
  expect(required("l = 7 and (i = 1L or i in (2, 3.5)) and s > 'a'")).toEqual([
    [["l"], [7n]],
    [["i"], [1, 2]],
  ]);
  expect(required("d = 0 and not (i = 1) and (l = 1 or s = 'a')")).toEqual([]);
});

test("null-safe equality of two columns skips where neither has a null, and their ranges do not meet", () => {
  const own = parseSchema("x int, y int");
  const bounds = ([name]) => {
    const values = columnFromValues(own.fields[0].type, name === "x" ? [1, 1] : [6, 1]);
    const max = columnFromValues(own.fields[0].type, name === "x" ? [5, 5] : [9, 9]);
    return { min: values, max, nullCounts: new Float64Array(2), rowCounts: Float64Array.of(5, 5) };
  };
  const pruning = prune(bindPredicate("x <=> y", own), 2, bounds);
  expect([0, 1].map((at) => Boolean(getBit(pruning.mayMatch, at)))).toEqual([false, true]);
});
