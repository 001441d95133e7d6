import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Row } from "@varve/columnar";
import type { WriterOptions } from "@varve/parquet";
import { IDS, ids, type ReaderCase, reader, upTo } from "../cases.ts";
import type { LogicalFile } from "../model/table-maker.ts";

function spelled(at: string, logged: string): ReaderCase["make"] {
  return async (table) => {
    await table.define(IDS).append(ids(1), { at, logged });
    const removed = await table.append(ids(2), { at: `${at}2`, logged: `${logged}2` });
    table.commit({ removed });
    return { state: true };
  };
}

function absolute(spell: (url: string) => string): ReaderCase["make"] {
  return async (table) => {
    const at = "../else where/part.parquet";
    // A reader that keeps only the name finds other rows.
    await table.define(IDS).file(ids(9), { at: "part.parquet" });
    await table.append(ids(1), { at, logged: spell(pathToFileURL(resolve(table.folder, at)).href) });
  };
}

export const PATH_CASES: readonly ReaderCase[] = [
  reader("paths/escapes", "A path is a URI.", spelled("a b/c#d.parquet", "a%20b/c%23d.parquet")),
  reader(
    "paths/decoded-once",
    "A path is decoded once, and no more.",
    spelled("p=a%2Fb%20c/x.parquet", "p=a%252Fb%2520c/x.parquet"),
  ),
  reader("paths/plus", "A plus in a path is a plus.", spelled("a+b/c+d.parquet", "a+b/c+d.parquet")),
  reader(
    "paths/raw-letters",
    "Letters beyond ASCII may be logged as they are.",
    spelled("東京/x.parquet", "東京/x.parquet"),
  ),
  reader(
    "paths/encoded-letters",
    "Letters beyond ASCII may be logged as UTF-8 escapes.",
    spelled("東/x.parquet", "%E6%9D%B1/x.parquet"),
  ),
  reader("paths/any-name", "A data file may have any name, in any folder.", spelled("deep/er/data", "deep/er/data")),
  reader(
    "paths/absolute absolutePaths",
    "A path may be a whole URL, outside the table.",
    absolute((url) => url),
  ),
  reader(
    "paths/absolute-one-slash absolutePaths",
    "Spark spells a local URL with one slash.",
    absolute((url) => url.replace("///", "/")),
  ),
];

/** A file for each value, which is logged as its text. */
function partitioned(
  type: string,
  values: readonly (readonly [text: string | null, value: unknown])[],
  features: readonly string[] = [],
): ReaderCase["make"] {
  return async (table) => {
    table.define({ schema: `id int, p ${type}, note string`, partitionBy: ["p"], features });
    const files: LogicalFile[] = [];
    for (const [id, [text, p]] of values.entries())
      files.push(await table.file([{ id, p, note: "x" }], { partitionValues: { p: text } }));
    table.commit(...files);
  };
}

const same = (...texts: readonly string[]): [string, string][] => texts.map((text) => [text, text]);

export const PARTITION_CASES: readonly ReaderCase[] = [
  reader(
    "partitions/text",
    "A partition value is taken as it is, and its column keeps its place.",
    partitioned("string", same("a b", "%20", "a+b", "null", " x ", "007", "é/=")),
  ),
  reader(
    "partitions/null",
    "A null value is NULL.",
    partitioned("string", [
      [null, null],
      ["a", "a"],
    ]),
  ),
  reader(
    "partitions/empty-number",
    "An empty value is NULL.",
    partitioned("int", [
      ["", null],
      ["0", 0],
      ["-7", -7],
    ]),
  ),
  reader(
    "partitions/long",
    "A long keeps every digit.",
    partitioned("long", [
      ["9007199254740993", 9007199254740993n],
      ["-9223372036854775808", -(2n ** 63n)],
    ]),
  ),
  reader(
    "partitions/decimal",
    "A decimal keeps every digit.",
    partitioned("decimal(25,2)", same("-0.05", "42.00", "12345678901234567890123.45")),
  ),
  reader(
    "partitions/double",
    "A double is spelled as Java spells it.",
    partitioned("double", [
      ["1.0E10", 1e10],
      ["NaN", Number.NaN],
      ["-Infinity", -Infinity],
      ["0.1", 0.1],
    ]),
  ),
  reader(
    "partitions/boolean",
    "The text false is false.",
    partitioned("boolean", [
      ["true", true],
      ["false", false],
    ]),
  ),
  reader("partitions/date", "A date is ISO text.", partitioned("date", same("2024-02-29", "1969-12-31", "0001-01-01"))),
  reader(
    "partitions/timestamp",
    "A time has two spellings, and microseconds.",
    partitioned("timestamp", [
      ["2024-06-15T19:30:45.123456Z", "2024-06-15T19:30:45.123456Z"],
      ["2024-06-15 19:30:45", "2024-06-15T19:30:45Z"],
      ["1969-12-31 23:59:59.999999", "1969-12-31T23:59:59.999999Z"],
    ]),
  ),
  reader(
    "partitions/timestamp-ntz timestampNtz",
    "A time with no zone stays as it is.",
    partitioned("timestamp_ntz", [["2024-03-10 02:30:00.000001", "2024-03-10T02:30:00.000001"]], ["timestampNtz"]),
  ),
  reader("partitions/binary", "Bytes are logged as text.", partitioned("binary", [["\u0001A", Uint8Array.of(1, 65)]])),
  reader("partitions/not-from-the-path", "Values come from the log, and not from a folder's name.", async (table) => {
    await table
      .define({ schema: "id int, p string", partitionBy: ["p"] })
      .append([{ id: 1, p: "logged" }], { at: "p=folder/x.parquet" });
  }),
  reader(
    "partitions/not-from-the-file",
    "Values come from the log, even if the file has the column.",
    async (table) => {
      const stored = { schema: "id int, p string", rows: [{ id: 1, p: "stored" }] };
      await table
        .define({ schema: "id int, p string", partitionBy: ["p"] })
        .append([{ id: 1, p: "logged" }], { stored });
    },
  ),
  reader("partitions/order", "Columns are in the schema's order, and values go by name.", async (table) => {
    await table.define({ schema: "a int, id int, b int", partitionBy: ["b", "a"] }).append([{ a: 1, id: 2, b: 3 }]);
  }),
];

const MIXED = "id int, n long, d double, s string, b boolean, a array<int>";
const mixedRows = (): Row[] =>
  upTo(300).map((id) => ({
    id,
    n: BigInt(id) << 40n,
    d: id / 7,
    s: id % 9 ? `value ${id % 40}` : null,
    b: id % 3 === 0,
    a: upTo(id % 4),
  }));

function encoded(parquet: WriterOptions): ReaderCase["make"] {
  return async (table) => {
    await table.define({ schema: MIXED }).append(mixedRows(), { parquet });
  };
}

/** Twelve fixed bytes are laid out as INT96 is, so only the two statements of the type in the footer change. */
function asInt96(bytes: Buffer): Buffer {
  for (const [pattern, offset] of [
    ["150e1518", 1],
    ["1c150e", 2],
  ] as const)
    bytes[bytes.lastIndexOf(pattern, undefined, "hex") + offset] = 0x06;
  return bytes;
}

function int96(julianDay: number, nanos: bigint): Row {
  const at = Buffer.alloc(12);
  at.writeBigInt64LE(nanos);
  at.writeInt32LE(julianDay, 8);
  return { at };
}

export const PARQUET_CASES: readonly ReaderCase[] = [
  reader("parquet/row-groups", "A file is all its row groups and pages.", encoded({ rowGroupRows: 70, pageRows: 16 })),
  ...(["uncompressed", "gzip", "zstd", "lz4_raw"] as const).map((compression) =>
    reader(`parquet/${compression}`, `A reader has the codec ${compression}.`, encoded({ compression })),
  ),
  reader(
    "parquet/v2-pages",
    "Pages may be of the second version, with delta encodings.",
    encoded({
      pageVersion: 2,
      dictionary: false,
      columns: [
        { column: "n", encoding: "DELTA_BINARY_PACKED" },
        { column: "s", encoding: "DELTA_BYTE_ARRAY" },
      ],
    }),
  ),
  reader(
    "parquet/dictionary-fallback",
    "A chunk may leave its dictionary midway.",
    encoded({ pageRows: 20, dictionaryBytes: 250 }),
  ),
  reader("parquet/empty-file", "A file may have no rows.", async (table) => {
    table.define(IDS).commit(await table.file([]), await table.file(ids(1)));
  }),
  reader("parquet/int96", "Times may be INT96, in years that nanoseconds do not reach.", async (table) => {
    const schema = { fields: [{ name: "at", type: { kind: "fixedBinary", byteLength: 12 }, nullable: true }] } as const;
    const stored = { schema, rows: [int96(2440588, 1000n), int96(2440587, 86_399_999_999_000n), int96(5373484, 0n)] };
    const rows = ["1970-01-01T00:00:00.000001Z", "1969-12-31T23:59:59.999999Z", "9999-12-31T00:00:00Z"].map((at) => ({
      at,
    }));
    await table
      .define({ schema: "at timestamp" })
      .append(rows, { stored, parquet: { dictionary: false, pageIndex: false }, patch: asInt96 });
  }),
  reader("parquet/milliseconds", "Times may be stored in milliseconds.", async (table) => {
    const schema = {
      fields: [{ name: "at", type: { kind: "timestamp", unit: "milli", utc: true }, nullable: true }],
    } as const;
    await table.define({ schema: "at timestamp" }).append([{ at: "2024-06-15T19:30:45.123Z" }], { stored: { schema } });
  }),
];
