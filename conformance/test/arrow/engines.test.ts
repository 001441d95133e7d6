import {
  batchToRows,
  columnToValues,
  formatSchema,
  formatType,
  fromArrow,
  readArrow,
  sliceBatch,
  toArrowBytes,
} from "@varve/columnar";
import { decompress } from "fzstd";
import { describe, expect, test } from "vitest";
import { checkInvariants, mutate, sampleBatch } from "../../../packages/columnar/test/arrow-samples.ts";
import { deltaRs } from "../../src/delta-rs.ts";
import { spark } from "../../src/spark.ts";

const PRELUDE = `
import base64, io, polars as pl
from decimal import Decimal
def binary(data): return {"$exact": {"binary": base64.b64encode(data).decode()}}
def write(parts, file=False, **options):
    sink = pa.BufferOutputStream()
    new = pa.ipc.new_file if file else pa.ipc.new_stream
    with new(sink, parts[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for part in parts: writer.write(part)
    return binary(sink.getvalue())
def from_polars(frame, method, **options):
    sink = io.BytesIO()
    getattr(frame, method)(sink, **options)
    return binary(sink.getvalue())
`;
const run = (source, input?) => deltaRs.python(PRELUDE + source, input);
const codecs = { zstd: { decompress: (input) => decompress(input) } };
const rowsOf = (bytes) => fromArrow(bytes, { codecs }).flatMap((batch) => batchToRows(batch));
const base64 = (bytes) => Buffer.from(bytes).toString("base64");
const LONG = "more than twelve bytes 😀";

test("pyarrow validates every type, reads the same values, and writes them back in each format", async () => {
  const { rows, batch } = sampleBatch();
  const opaque = ["uuid", "variant", "interval", "interval year to month"];
  const { exact, types, copies } = await run(
    `
table = pa.ipc.open_stream(base64.b64decode(input["bytes"])).read_all()
table.validate(full=True)
copies = [write([table], file, compression=codec) for file in (False, True) for codec in (None, "lz4", "zstd")]
copies.append(write([table], use_legacy_format=True, metadata_version=pa.ipc.MetadataVersion.V4))
types = [str(table[name][0].as_py()) for name in ("uuid", "interval")] + [str(table.schema.field("timestamp").type)]
result = {"exact": exact_rows(table.drop_columns(input["opaque"])), "types": types, "copies": copies}`,
    { bytes: base64(await toArrowBytes([sliceBatch(batch, 0, 3), sliceBatch(batch, 3, 11)])), opaque },
  );
  expect(exact).toEqual(
    rows.map((row) => Object.fromEntries(Object.entries(row).filter(([name]) => !opaque.includes(name)))),
  );
  expect(types).toEqual([
    rows[0].uuid,
    "MonthDayNano(months=1, days=2, nanoseconds=4294967295000000)",
    "timestamp[us, tz=UTC]",
  ]);
  for (const copy of copies) {
    expect(rowsOf(copy)).toEqual(rows);
    const streamed = [];
    for await (const part of readArrow([copy], { codecs })) streamed.push(...batchToRows(part));
    expect(streamed).toEqual(rows);
  }
});

test("polars reads each type that it has, and what it writes reads back", async () => {
  const { rows, batch } = sampleBatch(
    (type) => !/^(interval$|interval year|decimal\(76|time\(3|binary\(|uuid|map|variant)/.test(type),
  );
  const copies = await run(
    `
frame = pl.read_ipc_stream(base64.b64decode(input))
result = [from_polars(frame, method, compression=codec, compat_level=level)
    for method in ("write_ipc", "write_ipc_stream")
    for codec in ("uncompressed", "lz4", "zstd")
    for level in (pl.CompatLevel.oldest(), pl.CompatLevel.newest())]`,
    base64(await toArrowBytes([sliceBatch(batch, 1, 11)])),
  );
  expect(copies.length).toBe(12);
  for (const copy of copies) expect(rowsOf(copy)).toEqual(rows.slice(1));
});

test("polars' categories, enums and arrays are plain strings and lists", async () => {
  const bytes = await run(`
schema = {"c": pl.Categorical, "e": pl.Enum(["x", "y"]), "a": pl.Array(pl.Int8, 2), "l": pl.List(pl.Categorical)}
frame = pl.DataFrame({"c": ["b", None], "e": [None, "y"], "a": [[1, 2], None], "l": [["p"], []]}, schema=schema)
result = from_polars(frame, "write_ipc")`);
  expect(rowsOf(bytes)).toEqual([
    { c: "b", e: null, a: [1, 2], l: ["p"] },
    { c: null, e: "y", a: null, l: [] },
  ]);
  expect(fromArrow(bytes)[0].schema.fields.filter((field) => field.metadata)).toEqual([]);
});

// Each array is written without its first row, so that it is a slice.
const LAYOUTS = [
  [`pa.array(["x", "${LONG}", None, "é"], pa.string_view())`, "string", [LONG, null, "é"]],
  [`pa.array([b"x", b"\\xff" * 13, None], pa.binary_view())`, "binary", [new Uint8Array(13).fill(255), null]],
  [`pa.array(["x", "é", None], pa.large_string())`, "string", ["é", null]],
  ...["large_list(pa.int32())", "list_view(pa.int32())", "large_list_view(pa.int32())", "list_(pa.int32(), 2)"].map(
    (type) => [`pa.array([[0, 0], [1, None], None, [2, 3]], pa.${type})`, "array<int>", [[1, null], null, [2, 3]]],
  ),
  [
    `pa.ListViewArray.from_arrays([0, 1, 0], [0, 2, 2], ["a", "b", "c"])`,
    "array<string>",
    [
      ["b", "c"],
      ["a", "b"],
    ],
  ],
  ...["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"].map((type) => [
    `pa.DictionaryArray.from_arrays(pa.array([0, 1, None, 0], pa.${type}()), ["a", "b"])`,
    "string",
    ["b", null, "a"],
  ]),
  [`pa.DictionaryArray.from_arrays([0, 1, 0], ["a", None])`, "string", [null, "a"]],
  [`pa.DictionaryArray.from_arrays([0, 1, None], [[1], [2, 3]])`, "array<long>", [[2n, 3n], null]],
  [`pa.RunEndEncodedArray.from_arrays([3, 4], ["a", None])`, "string", ["a", "a", null]],
  ["pa.array([0, -86400000, None], pa.date64())", "date", ["1969-12-31", null]],
  ["pa.array([0, 86399, None], pa.time32('s'))", "time(3)", ["23:59:59.000", null]],
  ["pa.array([0, -1], pa.timestamp('s', 'Asia/Tokyo'))", "timestamp(3)", ["1969-12-31T23:59:59.000Z"]],
  ...[
    ["s", -2],
    ["ms", -2e3],
    ["us", -2e6],
    ["ns", -2e9],
  ].map(([unit, ticks]) => [
    `pa.array([0, ${ticks}], pa.duration('${unit}'))`,
    "interval day to second",
    [-2_000_000n],
  ]),
  ...[32, 64, 128, 256].map((bits) => [
    `pa.array([0, Decimal("-9999999.99"), None, Decimal("9999999.99")], pa.decimal${bits}(9, 2))`,
    "decimal(9,2)",
    ["-9999999.99", null, "9999999.99"],
  ]),
  [`pa.array(["1", "[2]"], pa.json_())`, "string", ["[2]"]],
  [
    `pa.Array.from_buffers(pa.string(), 3, [pa.py_buffer(b"\\x05"), pa.array([0, 1, 2, 3], pa.int32()).buffers()[1], pa.py_buffer(b"a\\xffb")])`,
    "string",
    [null, "b"],
  ],
];

const REFUSALS = [
  ["pa.UnionArray.from_sparse(pa.array([0, 0], pa.int8()), [pa.array([1, 2])])", "UNSUPPORTED_FEATURE", /Union/],
  ["pa.array([100, 100], pa.decimal128(5, -2))", "UNSUPPORTED_FEATURE", /decimal\(5,-2\)/],
  ["pa.array([0, 1], pa.duration('ns'))", "INVALID_VALUE", /finer/],
  ["pa.array([0, 1]).view(pa.date64())", "INVALID_VALUE", /finer/],
  ["pa.array([0, 2**62], pa.timestamp('s'))", "INVALID_VALUE", /too large/],
  ["pa.array([0, -1]).view(pa.time64('us'))", "INVALID_VALUE", /outside the day/],
  ["pa.array([(0, 0, 0), (-1, 0, 0)], pa.month_day_nano_interval())", "INVALID_VALUE", /negative/],
  ["pa.array([0, 1000], pa.decimal128(9, 0)).view(pa.decimal128(3, 0))", "INVALID_VALUE", /more digits/],
  ["pa.array([0, -1000], pa.decimal128(9, 0)).view(pa.decimal128(3, 0))", "INVALID_VALUE", /more digits/],
  [`pa.array([b"", b"\\xc3", b"\\xa9"]).view(pa.string())`, "CORRUPT_DATA", /UTF-8/],
  [`pa.DictionaryArray.from_arrays([0, 2**32], ["a"], safe=False)`, "CORRUPT_DATA", /outside its dictionary/],
];

describe("pyarrow's layouts", async () => {
  const sources = [...LAYOUTS, ...REFUSALS].map(([source]) => source);
  const written = await run(`result = [write([pa.record_batch({"c": array[1:]})]) for array in [${sources}]]`);
  const bytesOf = (source) => written[sources.indexOf(source)];

  test.each(LAYOUTS)("%s reads as %s", (source, type, values) => {
    const [column] = fromArrow(bytesOf(source))[0].columns;
    checkInvariants(column);
    expect([formatType(column.type), columnToValues(column)]).toEqual([type, values]);
  });

  test.each(REFUSALS)("%s is refused with %s", (source, code, message) => {
    expect(() => fromArrow(bytesOf(source))).toThrow(
      expect.objectContaining({ code, column: "c", message: expect.stringMatching(message) }),
    );
  });

  test("mutants of them are refused with a code, or give sound columns", async () => {
    const packed = await run(
      `result = write([pa.record_batch({"c": ["abc" * (i % 40) for i in range(99)]})], compression="lz4")`,
    );
    for (const bytes of [packed, ...LAYOUTS.map(([source]) => bytesOf(source))]) {
      const refused = mutate(bytes, 300, (mutant) => {
        for (const batch of fromArrow(mutant, { maxBytes: 1 << 16 })) batch.columns.forEach(checkInvariants);
      });
      expect(refused).toBeGreaterThan(50);
    }
  });
});

test("dictionaries may grow by deltas, or be replaced", async () => {
  const copies = await run(`
part = lambda indices, words: pa.record_batch({"c": pa.DictionaryArray.from_arrays(indices, words)})
growing = [part([0], ["a"]), part([1, 0], ["a", "b"]), part([2], ["a", "b", "c"])]
result = [write(growing, file, emit_dictionary_deltas=True) for file in (False, True)]
result.append(write([part([0], ["a"]), part([0, 1], ["b", "a"]), part([0], ["c"])]))`);
  expect(
    copies.map((copy) =>
      rowsOf(copy)
        .map((row) => row.c)
        .join(""),
    ),
  ).toEqual(["abac", "abac", "abac"]);
});

test("LZ4 frames of many blocks, stored ones too, decode; a changed one fails its checksum", async () => {
  const [feather, polars, random] = await run(`
import pyarrow.feather, random
noise = random.Random(1).randbytes(200_000)
table = pa.table({"c": [noise, b"abcdefg" * 50_000, noise[:100] * 999]})
sink = io.BytesIO()
pyarrow.feather.write_feather(table, sink)
result = [binary(sink.getvalue()), from_polars(pl.from_arrow(table), "write_ipc", compression="lz4"), binary(noise)]`);
  const expected = [random, Buffer.from("abcdefg".repeat(50_000)), Buffer.alloc(99_900, random.subarray(0, 100))].map(
    base64,
  );
  for (const bytes of [feather, polars]) {
    expect(bytes.length).toBeLessThan(220_000);
    expect(rowsOf(bytes).map((row, i) => base64(row.c) === expected[i])).toEqual([true, true, true]);
    expect(() => fromArrow(bytes, { maxBytes: 300_000 })).toThrow(expect.objectContaining({ code: "LIMIT_EXCEEDED" }));
  }
  expect(() => fromArrow(polars.with(9000, polars[9000] ^ 1))).toThrow(/checksum/);
});

test("field ids are read at every depth", async () => {
  const bytes = await run(`
inner = pa.field("item", pa.int8(), metadata={"PARQUET:field_id": "2"})
result = ipc_bytes(pa.schema([pa.field("c", pa.list_(inner), False, {"PARQUET:field_id": "1"})]).empty_table())`);
  expect(fromArrow(bytes)[0].schema.fields).toMatchObject([
    { fieldId: 1, nullable: false, type: { element: { fieldId: 2 } } },
  ]);
});

test("Spark's variants read as variants", async () => {
  const bytes = await spark.arrow(`SELECT parse_json('{"a":[1,1.50]}') AS v`);
  expect(formatSchema(fromArrow(bytes)[0].schema)).toBe("v variant not null");
  expect(rowsOf(bytes)).toEqual([{ v: { a: [1, "1.50"] } }]);
});
