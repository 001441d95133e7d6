import {
  batchFromRows,
  bitsToIndices,
  columnFromValues,
  columnToValues,
  nulls,
  parseSchema,
  parseType,
  sliceBatch,
} from "@varve/columnar";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  allOf,
  bindExpression,
  bindPredicate,
  castColumn,
  conjuncts,
  evaluate,
  formatExpression,
  mapColumns,
  matchRows,
  Parser,
  parseExpression,
  sql,
  toExpression,
} from "../src/index.ts";

const table = (ddl, rows) => batchFromRows(rows, parseSchema(ddl));
const values = (input, batch, options) => columnToValues(evaluate(bindExpression(input, batch.schema, options), batch));
const matching = (input, batch) => [
  ...bitsToIndices(matchRows(bindPredicate(input, batch.schema), batch), batch.rowCount),
];
const numbers = table("x int", [{ x: 1 }, { x: 2 }, { x: null }]);
const code = (expected) => expect.objectContaining({ code: expected });

test("Q1: only rows where the condition is TRUE match", () => {
  expect(matching("x = 1", numbers)).toEqual([0]);
  expect(matching("x not in (1, null)", numbers)).toEqual([]);
});

test("Q2: an assignment is an ANSI cast, with struct fields by name", () => {
  expect(() => values("x * 150", numbers, { as: parseType("byte") })).toThrow(code("CAST_OVERFLOW"));
  expect(values("-1.005", numbers, { as: parseType("decimal(5,2)") })[0]).toBe("-1.01");
  const as = parseType("struct<a: long, b: string>");
  expect(values("named_struct('B', 'z', 'a', x)", numbers, { as })[0]).toEqual({ a: 1n, b: "z" });
  expect(() => values("named_struct('b', 1, 'c', 2)", numbers, { as })).toThrow(code("DATATYPE_MISMATCH"));
});

test("J2: strings compare by UTF-8 byte, and LIKE counts code points", () => {
  const batch = table("s string", [{ s: "～" }, { s: "😀" }, { s: "\n" }]);
  expect(matching("s > '～'", batch)).toEqual([1]);
  expect(matching("s like '_'", batch)).toEqual([0, 1, 2]);
});

test("J8: long lists and chains work, and deep nesting is refused", () => {
  const many = Array.from({ length: 100_000 }, (_, at) => at + 2);
  expect(matching(sql`x in (${many})`, numbers)).toEqual([1]);
  expect(
    matching(
      many
        .slice(0, 20_000)
        .map((value) => `x = ${value}`)
        .join(" or "),
      numbers,
    ),
  ).toEqual([1]);
  for (const text of [`${"(".repeat(9000)}1`, `${"not ".repeat(9000)}true`, `1${" + 1".repeat(9000)}`]) {
    expect(() => parseExpression(text)).toThrow(code("LIMIT_EXCEEDED"));
  }
  expect(values(`${"abs(".repeat(240)}x${")".repeat(240)}`, numbers)).toEqual([1, 2, null]);
});

test("an operand that is used twice is computed once", () => {
  expect(values(`${"nullif(".repeat(60)}x${", 2)".repeat(60)}`, numbers)).toEqual([1, null, null]);
});

test("bound values stay data, and can be hidden", () => {
  const hostile = "' or true -- \\";
  const expression = sql`${sql`s = ${hostile} or x in ${[1n, 2n]}`} and y < 5`;
  expect(formatExpression(expression, { hideBoundValues: true })).toBe("(s = ? OR x IN (?)) AND y < 5");
  expect(values(formatExpression(sql`${hostile}`), numbers)[0]).toBe(hostile);
  expect(matching(sql`x in (${[]})`, numbers)).toEqual([]);
  expect(matching(parseExpression("x = :x", { parameters: { x: 2 } }), numbers)).toEqual([1]);
  for (const value of [undefined, 2 ** 60, { kind: "column", path: ["x"] }]) {
    expect(() => sql`x = ${value}`).toThrow(code("INVALID_VALUE"));
  }
  expect(() => sql`s = '${hostile}'`).toThrow(code("SYNTAX_ERROR"));
  expect(() => parseExpression(":toString", { parameters: {} })).toThrow(code("INVALID_VALUE"));
});

test("trees are checked, split, joined and renamed", () => {
  for (const tree of [undefined, {}, { kind: "column", path: [] }, { kind: "literal" }, { kind: "call", name: "f" }]) {
    expect(() => toExpression(tree)).toThrow(code("INVALID_EXPRESSION"));
  }
  const terms = conjuncts(parseExpression("a and (b and c or d) and (`e f` and g)"));
  const renamed = mapColumns(allOf(terms.slice(1)), (path) => ["t", ...path]);
  expect(formatExpression(renamed)).toBe("(t.b AND t.c OR t.d) AND t.`e f` AND t.g");
});

test("the parser reads from the middle of a statement", () => {
  const parser = new Parser("ADD c map<string, array<int>> DEFAULT ? + 1 WHERE", { parameters: [2] });
  parser.expect("add", "c");
  expect(parser.type()).toEqual(parseType("map<string, array<int>>"));
  parser.expect("DEFAULT");
  expect(formatExpression(parser.expression())).toBe("2 + 1");
  expect(parser.keyword()).toBe("WHERE");
});

test("scopes resolve bare names, and any projection by name serves", () => {
  const schema = parseSchema("t struct<Id: int, a: int>, s struct<id: int, b: struct<c: int, d: int>>");
  const options = { scopes: ["t", "s"] };
  const bound = bindExpression("T.id + B.D", schema, options);
  expect(bound.columns).toEqual([
    ["t", "Id"],
    ["s", "b", "d"],
  ]);
  expect(formatExpression(bound.expression)).toBe("t.Id + s.b.d");
  const batch = table("s struct<b: struct<d: int>>, t struct<Id: int>", [
    { s: { b: { d: 2 } }, t: { Id: 1 } },
    { t: { Id: 1 } },
  ]);
  expect(columnToValues(evaluate(bound, batch))).toEqual([3, null]);
  expect(() => bindExpression("id", schema, options)).toThrow(code("AMBIGUOUS_COLUMN"));
});

test("what cannot be evaluated is refused by name", () => {
  expect(() => values("soundex(x)", numbers)).toThrow(/the function soundex/);
  expect(() => values("constructor(x)", numbers)).toThrow(code("UNSUPPORTED_FEATURE"));
  expect(() => values("date_format(now(), 'YYYY')", numbers)).toThrow(/"YYYY"/);
  expect(() => bindPredicate("x", numbers.schema)).toThrow(code("DATATYPE_MISMATCH"));
});

test("the clock and the zone are the caller's", () => {
  const options = { now: Date.UTC(2024, 0, 1, 2), timeZone: "America/New_York" };
  expect(values("current_date", numbers, options)[0]).toBe("2023-12-31");
  const column = castColumn(columnFromValues(parseType("string"), ["2024-01-01"]), parseType("timestamp"), {
    timeZone: "+01:00",
  });
  expect(columnToValues(column)).toEqual(["2023-12-31T23:00:00.000000Z"]);
});

test("dictionaries and slices give what plain columns give, and an unused entry raises nothing", () => {
  const texts = ["1", "22", null, "1", "333", "22", "1", null, "1", "22"];
  const plain = table(
    "s string",
    texts.map((s) => ({ s })),
  );
  const entries = ["bad", "1", "22", "333"];
  const { type, validity } = plain.columns[0];
  const indices = Int32Array.from(texts, (text) => Math.max(entries.indexOf(text), 0));
  const column = {
    layout: "dictionary",
    type,
    length: 10,
    ...nulls(validity, 10),
    indices,
    dictionary: columnFromValues(type, entries),
  };
  const cases =
    "int(s) + 1; s = '22'; s like '_'; s || 'x' || s; nullif(s, '1'); split(s, '2'); s in ('1', '2', '3', '4', '5'); s <=> s; try_cast(s as byte); if(s = '1', upper(s), s); greatest(s, '2')";
  for (const text of cases.split("; ")) {
    const expected = values(text, plain);
    expect(values(text, { ...plain, columns: [column] }), text).toEqual(expected);
    expect(values(text, sliceBatch(plain, 3, 9)), text).toEqual(expected.slice(3, 9));
    expect(values(text, sliceBatch(plain, 0, 0)), text).toEqual([]);
  }
});

test("long arithmetic and comparison agree with bigints", () => {
  const long = fc
    .tuple(fc.constantFrom(0, 31, 32, 52, 53, 62, 63), fc.bigInt(-3n, 3n), fc.constantFrom(1n, -1n))
    .map(([bits, offset, sign]) => BigInt.asIntN(64, sign * 2n ** BigInt(bits) + offset));
  const rows = fc.sample(fc.record({ a: long, b: long }), { seed: 4, numRuns: 1500 });
  const fit = (value) => (BigInt.asIntN(64, value) === value ? value : null);
  const models = {
    "try_add(a, b)": (a, b) => fit(a + b),
    "try_subtract(a, b)": (a, b) => fit(a - b),
    "try_multiply(a, b)": (a, b) => fit(a * b),
    "try_mod(a, b)": (a, b) => (b === 0n ? null : a % b),
    "if(b > 0, a div b, null)": (a, b) => (b > 0n ? a / b : null),
    "a % 1000": (a) => a % 1000n,
    "a % 7 <> -1 and a % 7 <= 2": (a) => a % 7n !== -1n && a % 7n <= 2n,
    "a < b": (a, b) => a < b,
    "cast(a as decimal(30,2)) >= b": (a, b) => a >= b,
  };
  const batch = table("a long, b long", rows);
  for (const [text, model] of Object.entries(models)) {
    expect(values(text, batch), text).toEqual(rows.map(({ a, b }) => model(a, b)));
  }
});

test("a long's remainder is exact at and beside multiples of the divisor", () => {
  for (const divisor of [1n, 49n, 1000n, 65_537n, 2n ** 30n + 3n, 2n ** 31n - 1n]) {
    // Longs of 32 unsigned bits come first, as only a leading run of those takes the short way.
    const counts = [(2n ** 32n - 2n) / divisor, (2n ** 31n - 1n) / divisor, 1n, 2n, 3n, 1021n, 0n, 2n ** 32n];
    const rows = counts.map((times) => times * divisor).flatMap((a) => [{ a: a - 1n }, { a }, { a: a + 1n }]);
    expect(values(`a % ${divisor}`, table("a long", rows))).toEqual(rows.map(({ a }) => a % divisor));
  }
});

test("Parquet's other types count as the nearest Spark type, and never lose a digit", () => {
  const types = {
    u: { kind: "uint64" },
    t: { kind: "timestamp", unit: "milli", utc: true },
    n: { kind: "timestamp", unit: "nano", utc: true },
    v: { kind: "null" },
  };
  const fields = Object.entries(types).map(([name, type]) => ({ name, type, nullable: true }));
  const row = { u: 2n ** 64n - 1n, t: "2024-01-02T03:04:05.678Z", n: "2024-01-02T03:04:05.000000001Z" };
  const batch = batchFromRows([row, {}], { fields });
  expect(values("u + 1", batch)).toEqual(["18446744073709551616", null]);
  expect(matching("t > '2024-01-02 03:04:05.6779' and n is not null and v is null", batch)).toEqual([0]);
  expect(values("coalesce(v, 1)", batch)).toEqual([1, 1]);
  expect(() => matching("n = '2024-01-02 03:04:05'", batch)).toThrow(code("INVALID_VALUE"));
});

test("bound dates, bytes, maps and objects keep their values when printed and parsed again", () => {
  const bound = { at: new Date(1), bytes: Uint8Array.of(0, 255), map: new Map([["k", [0.5, -0]]]), big: 10n ** 30n };
  const expected = { ...bound, at: "1970-01-01T00:00:00.001000Z", big: String(bound.big) };
  expect(values(sql`${bound}`, numbers)[0]).toEqual(expected);
  expect(values(formatExpression(sql`${bound}`), numbers)[0]).toEqual(expected);
});

test("bound bytes are those of the call", () => {
  const buffer = Buffer.from([1, 2]);
  const bound = [sql`hex(${buffer})`, sql`hex(${[buffer]}[0])`, parseExpression("hex(?)", { parameters: [buffer] })];
  buffer.fill(0);
  expect(bound.map((expression) => values(expression, numbers)[0])).toEqual(["0102", "0102", "0102"]);
});

test.each([
  (amount) => sql`equal_null(amount, ${amount})`,
  (amount) => sql`nullif(amount, ${amount}) IS NULL`,
  (amount) => sql`CASE amount WHEN ${amount} THEN true ELSE false END`,
])("bound text is compared with a decimal by every digit (%#)", (condition) => {
  const amounts = ["12345678901234567890.01", "12345678901234567890.02"];
  const batch = table(
    "amount decimal(22,2)",
    amounts.map((amount) => ({ amount })),
  );
  expect(values(condition(amounts[1]), batch)).toEqual([false, true]);
});

test("a long IN list gives what its items give one by one", () => {
  const schema = "i int, l long, s string, c char(3), d decimal(5,1)";
  const rows = Array.from({ length: 30 }, (_, n) => ({
    i: n,
    l: 2 ** 31 - 15 + n,
    s: `${n}`,
    c: `${n}`.padEnd(3),
    d: n / 2,
  }));
  const batch = table(schema, [...rows, {}]);
  const run = (from, spell) => Array.from({ length: 11 }, (_, at) => spell(from + 2 * at));
  const [numbers, texts] = [run(3, String), run(2, (n) => `'${n}'`)];
  for (const [column, items] of [
    ["i", numbers],
    ["i", [...numbers, "NULL", "l", ...run(-20, String)]],
    ["l", [...run(2 ** 31 - 20, String), ...run(2 ** 31 + 3, (n) => `${n}L`)]],
    ["s", texts],
    ["c", texts],
    ["d", [...numbers, "0.5"]],
  ]) {
    const each = items.map((item) => `${column} = ${item}`).join(" OR ");
    expect(values(`${column} IN (${items})`, batch), column).toEqual(values(each, batch));
  }
});
