import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openParquet, readParquet } from "@varve/parquet";
import { afterAll, describe, expect, test } from "vitest";
import { checkIndexes } from "../../../packages/parquet/test/read/properties.ts";
import { deltaRs } from "../../src/delta-rs.ts";
import { spark } from "../../src/spark.ts";
import { backEnds } from "../parquet-write/back-ends.ts";

const folder = mkdtempSync(join(tmpdir(), "varve-parquet-"));
afterAll(() => rmSync(folder, { recursive: true }));

const WRITE_WITH_PEERS = `
import decimal, random, duckdb, polars, pyarrow.parquet as pq
rng = random.Random(1)
def column(kind, make):
    return pa.array([None if rng.random() < 0.2 else make() for _ in range(1500)], kind)
def text():
    return rng.choice(["", "a", "é", "😀", "prefix-" * rng.randrange(20)]) + str(rng.randrange(300))
def some(make):
    return [None if rng.random() < 0.2 else make() for _ in range(rng.randrange(4))]
table = pa.table({
    "i8": column(pa.int8(), lambda: rng.randrange(-128, 128)),
    "u32": column(pa.uint32(), lambda: rng.getrandbits(32)),
    "i64": column(pa.int64(), lambda: (rng.getrandbits(64) - 2**63) >> rng.choice([0, 40])),
    "f": column(pa.float64(), lambda: rng.choice([float("nan"), rng.random(), -rng.random()])),
    "b": column(pa.bool_(), lambda: rng.random() < 0.5),
    "s": column(pa.string(), text),
    "d": column(pa.decimal128(25, 3), lambda: decimal.Decimal(rng.randrange(-10**24, 10**24)) / 1000),
    "small": column(pa.decimal128(7, 2), lambda: decimal.Decimal(rng.randrange(-10**6, 10**6)) / 100),
    "t": column(pa.timestamp("us", "UTC"), lambda: rng.randrange(-10**15, 10**15)),
    "l": column(pa.list_(pa.list_(pa.string())), lambda: some(lambda: some(text))),
    "m": column(pa.map_(pa.int32(), pa.struct([("x", pa.bool_())])),
                lambda: list(enumerate(some(lambda: {"x": rng.choice([None, True, False])})))),
})
encodings = [
    dict(dictionary_pagesize_limit=600),
    dict(use_dictionary=False, column_encoding=dict(i8="DELTA_BINARY_PACKED", u32="DELTA_BINARY_PACKED",
         i64="DELTA_BINARY_PACKED", s="DELTA_BYTE_ARRAY", d="DELTA_BYTE_ARRAY", b="RLE")),
    dict(use_dictionary=False, column_encoding=dict(i8="BYTE_STREAM_SPLIT", i64="BYTE_STREAM_SPLIT",
         f="BYTE_STREAM_SPLIT", d="BYTE_STREAM_SPLIT", s="DELTA_LENGTH_BYTE_ARRAY")),
]
for at, codec in enumerate(["none", "snappy", "gzip", "zstd", "brotli", "lz4"]):
    pq.write_table(table, f"{input}/pyarrow-{codec}.parquet", compression=codec, data_page_version=f"{1 + at % 2}.0",
                   data_page_size=500, write_batch_size=100, row_group_size=1000, write_page_index=True,
                   write_page_checksum=True, **encodings[at % 3])
connection = duckdb.connect()
connection.register("source", table)
for version in ["v1", "v2"]:
    connection.sql(f"COPY source TO '{input}/duckdb-{version}.parquet' (PARQUET_VERSION {version})")
polars.from_arrow(table.drop_columns("m")).write_parquet(f"{input}/polars.parquet", data_page_size=500)
result = exact_rows(table)`;

test("what pyarrow, DuckDB and polars write is read exactly, with safe bounds", async () => {
  const expected = await deltaRs.python(WRITE_WITH_PEERS, folder);
  const names = readdirSync(folder).filter((name) => name.endsWith(".parquet"));
  expect(names).toHaveLength(9);
  for (const name of names) {
    const bytes = readFileSync(join(folder, name));
    const rows = name.startsWith("polars") ? expected.map(({ m: _m, ...row }) => row) : expected;
    for (const { kernels } of backEnds()) {
      expect(await readParquet(bytes, { kernels }), name).toEqual(rows);
      const ranges = [
        { start: 3, end: 5 },
        { start: 990, end: 1010 },
      ];
      expect(await readParquet(bytes, { kernels, rows: ranges }), name).toEqual([
        ...rows.slice(3, 5),
        ...rows.slice(990, 1010),
      ]);
    }
    expect(await checkIndexes(await openParquet(bytes)), name).toBeGreaterThan(5);
  }
});

describe("K9: Spark's legacy calendar", () => {
  const days = [
    "0001-01-01",
    "0100-02-28",
    "0100-03-01",
    "0999-12-31",
    "1500-03-01",
    "1582-10-04",
    "1582-10-15",
    "1899-12-31",
    "2024-02-29",
  ];

  async function written(zone, type) {
    const path = join(folder, `${zone.replace("/", "-")}-${type}`);
    const source = `
from pyspark.sql.functions import explode, lit
spark.conf.set("spark.sql.session.timeZone", input["zone"])
spark.conf.set("spark.sql.parquet.outputTimestampType", input["type"])
spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY")
days = spark.range(1).select(explode(lit(input["days"])).alias("day"))
days.selectExpr("date(day) AS d", "timestamp(day || 'T23:59:59.123Z') AS t").coalesce(1).write.parquet(input["path"])
result = None`;
    await spark.python(source, { zone, type, path, days });
    return readFileSync(
      join(
        path,
        readdirSync(path).find((name) => name.endsWith(".parquet")),
      ),
    );
  }

  test.each(["INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS"])("%s written in UTC is converted", async (type) => {
    const fraction = type === "TIMESTAMP_MILLIS" ? "123" : "123000";
    expect(await readParquet(await written("UTC", type))).toEqual(
      days.map((d) => ({ d, t: `${d}T23:59:59.${fraction}Z` })),
    );
  });

  test("in another zone, dates are converted and only old timestamps are refused", async () => {
    const bytes = await written("America/Los_Angeles", "INT96");
    expect(await readParquet(bytes, { columns: ["d"] })).toEqual(days.map((d) => ({ d })));
    await expect(readParquet(bytes)).rejects.toMatchObject({ code: "UNSUPPORTED_FEATURE", column: "t" });
    expect(await readParquet(bytes, { rows: [{ start: 8, end: 9 }] })).toEqual([
      { d: days[8], t: `${days[8]}T23:59:59.123000Z` },
    ]);
  });
});
