import { describe, expect, test } from "vitest";
import * as columnar from "../src/index.ts";

const { batchFromRows, batchToRows, columnFromValues, columnToValues, conformColumn, parseSchema, parseType } =
  columnar;
const through = (ddl, values, convert?) => columnToValues(columnFromValues(parseType(ddl), values), convert);
const failure = (facts) => expect.objectContaining(facts);

describe("values in", () => {
  test.each([
    ["int", 2.7],
    ["int", 2 ** 31],
    ["int", "1"],
    ["byte", 300],
    ["long", 2 ** 53],
    ["long", ""],
    ["long", 2n ** 63n],
    ["float", 16777217],
    ["double", 2n ** 53n + 1n],
    ["decimal(4,2)", "1.005"],
    ["decimal(4,2)", 100],
    ["date", "2023-02-30"],
    ["date", new Date(0)],
    ["timestamp", new Date(NaN)],
    ["timestamp", "2024-01-01T00:00:00.0000001Z"],
    ["timestamp_ntz", new Date(0)],
    ["timestamp_ntz", "2024-01-01T00:00:00Z"],
    ["string", 1],
    ["string", "\uD800"],
    ["binary", "text"],
    ["boolean", 1],
    ["array<int>", "12"],
    ["array<int>", [1, 2.5]],
    ["struct<a: int>", new Map()],
    [
      "map<long, int>",
      new Map([
        [1, 1],
        [1n, 2],
      ]),
    ],
  ])("J6: a %s refuses %o, naming the row", (ddl, value) => {
    const write = () => batchFromRows([{}, { x: value }], parseSchema(`x ${ddl}`), { firstRow: 10 });
    expect(write).toThrow(failure({ code: "INVALID_VALUE", row: 11, column: expect.stringMatching(/^x/) }));
  });

  test.each([
    ["long", [1, "-9007199254740993"], [1n, -9007199254740993n]],
    ["float", [0.1, NaN], [0.10000000149011612, NaN]],
    ["float16", [0.1, 65504, 2 ** -24, -0], [0.0999755859375, 65504, 2 ** -24, -0]],
    ["decimal(6,3)", [1.005, "-1e-2", 7n], ["1.005", "-0.010", "7.000"]],
    [
      "timestamp",
      [new Date(-1), "0001-01-01 00:00", "2024-06-15T21:30:45+02:00"],
      ["1969-12-31T23:59:59.999000Z", "0001-01-01T00:00:00.000000Z", "2024-06-15T19:30:45.000000Z"],
    ],
    ["time(3)", ["23:59:59.5"], ["23:59:59.500"]],
    ["uuid", ["D2C639AA-8816-431a-aaf6-d3fe2512ff61"], ["d2c639aa-8816-431a-aaf6-d3fe2512ff61"]],
    ["map<string, int>", [{ a: 1 }], [new Map([["a", 1]])]],
  ])("a %s takes other exact spellings", (ddl, values, expected) => {
    expect(through(ddl, values)).toEqual(expected);
  });

  test("names match ignoring case; unknown, repeated and missing NOT NULL ones are errors", () => {
    const schema = parseSchema("id int not null, s struct<a: int not null>");
    expect(batchToRows(batchFromRows([{ ID: 1 }], schema))).toEqual([{ id: 1, s: null }]);
    expect(() => batchFromRows([{ id: 1, s: { a: 1, b: null } }], schema)).toThrow(
      failure({ code: "UNKNOWN_COLUMN", column: "s.b" }),
    );
    expect(() => batchFromRows([{ id: 1, ID: 2 }], schema)).toThrow(failure({ code: "INVALID_VALUE" }));
    expect(() => batchFromRows([{ id: 1 }, { id: 1, s: {} }], schema)).toThrow(
      failure({ code: "NOT_NULL_VIOLATION", column: "s.a", row: 1 }),
    );
  });

  test("J4: any name is a column", () => {
    const rows = [JSON.parse('{"__proto__": 1}')];
    const [row] = batchToRows(batchFromRows(rows, parseSchema("__proto__ int, constructor int")));
    expect(Object.entries(row)).toEqual([
      ["__proto__", 1],
      ["constructor", null],
    ]);
    expect(Object.getPrototypeOf(row)).toBe(Object.prototype);
  });

  test("J5: zoneless text is read in the given zone, through its gaps and overlaps", () => {
    const texts = ["2024-03-10 02:30", "2024-11-03 01:30", "1800-01-01"];
    const column = columnFromValues(parseType("timestamp"), texts, { timeZone: "America/New_York" });
    expect(columnToValues(column)).toEqual([
      "2024-03-10T07:30:00.000000Z",
      "2024-11-03T05:30:00.000000Z",
      "1800-01-01T04:56:02.000000Z",
    ]);
  });
});

describe("values out", () => {
  test("J5: every day of eight centuries agrees with Date, and time before 1970 rounds down", () => {
    for (let days = -730_000; days < -440_000; days++) {
      const date = new Date(days * 86_400_000);
      const civil = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
      if (String(columnar.civilFromDays(days)) !== String(civil) || columnar.daysFromCivil(...civil) !== days)
        expect.fail(`day ${days}`);
    }
    expect(columnar.formatTimestamp(-1n, "micro", true)).toBe("1969-12-31T23:59:59.999999Z");
  });

  test("J3: a leading U+FEFF stays", () => {
    expect(through("string", ["\uFEFFa"])).toEqual(["\uFEFFa"]);
  });

  test("convert gives JSON-safe or loose rows", () => {
    const ddl = "struct<l: long, d: double, b: binary, m: map<int, decimal(3,1)>, t: timestamp>";
    const values = [
      { l: 7n, d: NaN, b: Uint8Array.of(255), m: new Map([[1, "1.5"]]), t: "1970-01-01T00:00:00.001999Z" },
    ];
    expect(through(ddl, values, "json")).toEqual([{ l: "7", d: "NaN", b: "/w==", m: [[1, "1.5"]], t: values[0].t }]);
    expect(through(ddl, values, "loose")).toEqual([{ ...values[0], l: 7, m: new Map([[1, 1.5]]), t: new Date(1) }]);
  });
});

describe("conform", () => {
  const conform = (from, to, values) =>
    columnToValues(conformColumn(columnFromValues(parseType(from), values), parseType(to), ["x"]));

  test.each([
    ["int", "long", [-1, null], [-1n, null]],
    ["uint32", "long", [2 ** 32 - 1], [2n ** 32n - 1n]],
    ["long", "int", [-5n], [-5]],
    ["double", "int", [2], [2]],
    ["float", "double", [0.1], [0.10000000149011612]],
    ["decimal(6,2)", "decimal(10,4)", ["1.50"], ["1.5000"]],
    ["date", "timestamp_ntz", ["2024-02-29"], ["2024-02-29T00:00:00.000000"]],
    ["timestamp(9)", "timestamp", ["1969-01-01T00:00:00.000001Z"], ["1969-01-01T00:00:00.000001Z"]],
    ["array<struct<B: int>>", "array<struct<a: int, b: long>>", [[{ B: 1 }], null], [[{ a: null, b: 1n }], null]],
  ])("M7: %s becomes %s", (from, to, values, expected) => {
    expect(conform(from, to, values)).toEqual(expected);
  });

  test.each([
    ["double", "int", 2.7, "INVALID_VALUE"],
    ["long", "int", 2n ** 31n, "INVALID_VALUE"],
    ["decimal(20,0)", "double", "9007199254740993", "INVALID_VALUE"],
    ["timestamp(9)", "timestamp", "2024-01-01T00:00:00.000000001Z", "INVALID_VALUE"],
    ["binary", "string", Uint8Array.of(0xc0, 0x80), "INVALID_VALUE"],
    ["string", "int", "1", "SCHEMA_MISMATCH"],
    ["timestamp_ntz", "timestamp", "2024-01-01", "SCHEMA_MISMATCH"],
  ])("%s is not bent into %s", (from, to, value, code) => {
    expect(() => conform(from, to, [value])).toThrow(failure({ code, column: "x" }));
  });
});

test("a schema is inferred from all rows, without the fields that say nothing", () => {
  const rows = [
    { a: 1, none: null, list: [], s: { x: 1n } },
    { b: new Date(0), s: { y: [true] } },
  ];
  const schema = columnar.inferSchema(rows);
  expect(columnar.formatSchema(schema)).toBe("a double, s struct<x: long, y: array<boolean>>, b timestamp");
  expect(batchFromRows(rows, schema, { ignoreEmpty: true }).rowCount).toBe(2);
  expect(() => columnar.inferSchema([{ a: 1 }, { a: "1" }])).toThrow(
    failure({ code: "SCHEMA_MISMATCH", column: "a", row: 1 }),
  );
});

test("schema text prints back, and a mistake in it is named", () => {
  const ddl = "`a b` long not null, m map<string, array<decimal(10,2)>>, i interval day to second, t timestamp_ntz(9)";
  expect(columnar.formatSchema(parseSchema(ddl))).toBe(ddl);
  expect(() => parseSchema("id lnog")).toThrow(failure({ code: "INVALID_SCHEMA", found: "lnog" }));
});

test("J1: JSON keeps every digit", () => {
  const text = '{"__proto__":[9007199254740993,1.50,-0,1e400,0.1,"\\n\\"é"],"b":null}';
  expect(columnar.stringifyJson(columnar.parseJson(text))).toBe(text);
  for (const bad of ['{"a":01}', '"a', "[1,]", "NaN", '"\\x"', ""])
    expect(() => columnar.parseJson(bad)).toThrow(failure({ code: "CORRUPT_DATA" }));
});

test("long lists of timestamps read as Date spells them, from any row on", () => {
  // Runs within one day, jumps between days, nulls, and years that four digits do not hold.
  const millis = (at) => (at % 97 === 0 ? 8e15 - at : (Math.floor(at / 5) % 40) * 4e10 - 9e11 + at * 3_600_001);
  const lists = Array.from({ length: 40 }, (_, row) =>
    Array.from({ length: row * 2 }, (_, at) => (at % 11 === 3 ? null : new Date(millis(row * 80 + at)))),
  );
  const column = columnFromValues(parseType("array<timestamp>"), lists);
  const spelt = lists.map((list) => list.map((date) => date?.toISOString().replace("Z", "000Z") ?? null));
  for (const start of [0, 13, 39])
    expect(columnToValues(columnar.sliceColumn(column, start, 40))).toEqual(spelt.slice(start));
});

test("decimals that repeat, or agree in their low bits, each keep their own text", () => {
  const texts = Array.from({ length: 5000 }, (_, row) => {
    const unscaled = BigInt((row * row) % 701) + (BigInt(row % 3) << 32n);
    const digits = String(unscaled).padStart(3, "0");
    const sign = row % 5 === 0 && unscaled > 0n ? "-" : "";
    return row % 17 === 0 ? null : `${sign}${digits.slice(0, -2)}.${digits.slice(-2)}`;
  });
  expect(through("decimal(20,2)", texts)).toEqual(texts);
});
