import { type Batch, batchFromRows, parseSchema } from "@varve/columnar";

export const VARIANT_VALUES: readonly unknown[] = [
  { a: 1, b: [true, null, "text", 2.5], c: { d: 2n ** 40n, e: "é".repeat(40) } },
  [[[1, 2], []], { k: Uint8Array.of(1, 2, 3) }],
  Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`key${index}`, index])),
  "short",
  2n ** 70n,
];

/** Each column's type, and its value in a row. Between them they have every layout. */
const COLUMNS: readonly (readonly [name: string, type: string, value: (row: number) => unknown])[] = [
  ["i", "int", (row) => (row % 5) * 1000 - row],
  ["l", "long", (row) => BigInt(row) ** 9n],
  ["d", "double", (row) => (row === 3 ? Number.NaN : row / 4)],
  ["b", "boolean", (row) => row % 3 === 0],
  ["s", "string", (row) => `név ${row % 4}`],
  ["bin", "binary", (row) => new Uint8Array(row % 6).fill(row)],
  ["small", "decimal(9,2)", (row) => `${row}.25`],
  ["wide", "decimal(30,4)", (row) => `-${row + 1}000000000000000000.0001`],
  ["dt", "date", (row) => `20${10 + row}-02-28`],
  ["ts", "timestamp", (row) => `20${10 + row}-06-15T19:30:45.000001Z`],
  ["xs", "array<int>", (row) => [row, null, 7].slice(0, row % 4)],
  ["m", "map<string,array<string>>", (row) => new Map(row % 2 ? [["k", ["x", null]]] : [])],
  ["st", "struct<a:int,t:string>", (row) => ({ a: row % 2 ? row : null, t: "t" })],
  ["v", "variant", (row) => ({ n: row })],
];

export const COLUMN_NAMES = COLUMNS.map(([name]) => name);

export function sampleBatch(names: readonly string[] = COLUMN_NAMES, rowCount = 40): Batch {
  const columns = COLUMNS.filter(([name]) => names.includes(name));
  const rows = Array.from({ length: rowCount }, (_, row) =>
    Object.fromEntries(columns.map(([name, , value]) => [name, row % 7 === 6 ? null : value(row)])),
  );
  return batchFromRows(rows, parseSchema(columns.map(([name, type]) => `${name} ${type}`).join(", ")));
}
