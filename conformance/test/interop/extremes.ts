const bytes = (...values) => new Uint8Array(values);
const NINES = "9".repeat(38);

/** Each flat type with its hardest values, in ascending order by Spark's rules. */
export const FLAT = [
  { name: "bo", type: "boolean", values: [false, true] },
  { name: "i8", type: "tinyint", values: [-128, 0, 127] },
  { name: "i16", type: "smallint", values: [-32768, 0, 32767] },
  { name: "i32", type: "int", values: [-2147483648, 9, 10, 2147483647] },
  {
    name: "i64",
    type: "bigint",
    values: [-(2n ** 63n), -(2n ** 53n) - 1n, 2n ** 53n + 1n, 999999999999999999n, 2n ** 63n - 1n],
  },
  {
    name: "f32",
    type: "float",
    values: [-Infinity, -3.4028234663852886e38, 2 ** -149, Math.fround(0.1), 1e10, Infinity, Number.NaN],
  },
  {
    name: "f64",
    type: "double",
    values: [-Infinity, -Number.MAX_VALUE, Number.MIN_VALUE, 0.1, 1e21, Infinity, Number.NaN],
  },
  { name: "d1", type: "decimal(1,0)", values: ["-9", "0", "1"] },
  { name: "d9", type: "decimal(9,2)", values: ["-9999999.99", "-0.05", "42.00", "9999999.99"] },
  { name: "d18", type: "decimal(18,4)", values: ["-99999999999999.9999", "0.0001", "99999999999999.9998"] },
  { name: "d38", type: "decimal(38,0)", values: [`-${NINES}`, "9007199254740993", NINES] },
  { name: "d38f", type: "decimal(38,38)", values: [`-0.${NINES}`, `0.${"0".repeat(37)}1`, `0.${NINES}`] },
  { name: "day", type: "date", values: ["0001-01-01", "1582-10-10", "1969-12-31", "2024-02-29", "9999-12-31"] },
  {
    name: "ts",
    type: "timestamp",
    values: [
      "0001-01-01T00:00:00.000000Z",
      "1582-10-10T01:02:03.000001Z",
      "1969-12-31T23:59:59.999999Z",
      "2018-11-04T03:30:03.456789Z",
      "9999-12-31T23:59:59.999999Z",
    ],
  },
  {
    name: "ntz",
    type: "timestamp_ntz",
    values: [
      "0001-01-01T00:00:00.000000",
      "1969-12-31T23:59:59.999999",
      "2018-11-04T00:30:03.456789",
      "9999-12-31T23:59:59.999999",
    ],
  },
  {
    name: "str",
    type: "string",
    values: [
      " a+b=c:d\\'\"\n*!()[]{}^~ ",
      "%20",
      "..",
      "São Paulo/50% #1?",
      "a".repeat(33),
      `${"a".repeat(31)}😀😀`,
      `${"a".repeat(32)}😀`,
      "null",
      "\uFEFFa",
      "\uFF5E",
      "😀",
    ].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b))),
    dataOnly: ["", "a\0b", "\u{10FFFF}".repeat(40)],
  },
  { name: "bin", type: "binary", values: [bytes(0x61, 0x2f), bytes(0x7a)], dataOnly: [bytes(), bytes(0, 0xff)] },
];

/** Values that no filter compares: nested ones, and names that trouble JavaScript or SQL. */
export const OTHER = [
  { name: "zero", type: "double", values: [-0, 0] },
  { name: "list", type: "array<int>", values: [[], [null], [1, null, 3]] },
  { name: "lists", type: "array<array<string>>", values: [[], [null], [[]], [[null]], [["a"], [], null]] },
  {
    name: "dict",
    type: "map<string,bigint>",
    values: [new Map(), new Map([["__proto__", null]]), new Map(Object.entries({ b: 2n ** 63n - 1n, "": 0n }))],
  },
  {
    name: "keyed",
    type: "map<int,struct<t:timestamp,d:array<decimal(38,2)>>>",
    values: [new Map([[1, null]]), new Map([[-1, { t: "9999-12-31T23:59:59.999999Z", d: ["-0.05", null] }]])],
  },
  {
    name: "rec",
    type: "struct<a:int,inner:struct<b:string>>",
    values: [
      { a: null, inner: null },
      { a: 1, inner: { b: null } },
      { a: 2, inner: { b: "😀" } },
    ],
  },
  { name: "__proto__", type: "string", values: ["own", "property"] },
  { name: "a.b", type: "int", values: [1, 2] },
  { name: "2", type: "int", values: [3] },
];

export const schemaOf = (columns) => ["id int", ...columns.map(({ name, type }) => `\`${name}\` ${type}`)].join(", ");

/** Row n holds each column's nth value, and NULL past its last. The last row is all NULL. */
export function rowsOf(columns, valuesOf = (column) => [...column.values, ...(column.dataOnly ?? [])]) {
  const count = Math.max(...columns.map((column) => valuesOf(column).length)) + 1;
  return Array.from({ length: count }, (_, id) =>
    Object.fromEntries([["id", id], ...columns.map((column) => [column.name, valuesOf(column)[id] ?? null])]),
  );
}

/** A value in Spark's SQL, or in DataFusion's. */
export function literal({ type }, value, dialect) {
  if (value instanceof Uint8Array) return `X'${Buffer.from(value).toString("hex")}'`;
  const text = String(value);
  if (dialect === "spark") return `CAST('${text.replace(/[\\']/g, "\\$&")}' AS ${type})`;
  const quoted = `'${text.replaceAll("'", "''")}'`;
  if (type === "timestamp") return `arrow_cast(${quoted}, 'Timestamp(Microsecond, Some("UTC"))')`;
  if (type === "timestamp_ntz") return `arrow_cast(${quoted}, 'Timestamp(Microsecond, None)')`;
  return type === "string" ? quoted : `CAST(${quoted} AS ${type})`;
}

/** Filters on one column, each with the ids of the rows that it must keep, known from the order of the values alone. */
export function filtersOf(column, rows, dialect) {
  const rankOf = (row) => column.values.findIndex((value) => Object.is(value, row[column.name]));
  const ranked = rows.filter((row) => rankOf(row) >= 0);
  const ids = (kept) => kept.map((row) => row.id);
  const tests = { "=": (a, b) => a === b, ">=": (a, b) => a >= b, "<=": (a, b) => a <= b, ">": (a, b) => a > b };
  return [
    { where: `${column.name} IS NULL`, ids: ids(rows.filter((row) => row[column.name] === null)) },
    { where: `${column.name} IS NOT NULL`, ids: ids(rows.filter((row) => row[column.name] !== null)) },
    ...column.values.flatMap((value, rank) =>
      Object.entries(tests).map(([operator, holds]) => ({
        where: `${column.name} ${operator} ${literal(column, value, dialect)}`,
        ids: ids(ranked.filter((row) => holds(rankOf(row), rank))),
      })),
    ),
  ];
}
