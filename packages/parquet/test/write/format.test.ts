import { gzipSync } from "node:zlib";
import { batchFromRows, columnToValues, encodeUtf8, field, parseSchema, parseType } from "@varve/columnar";
import { parquetMetadata, parquetReadObjects } from "hyparquet";
import { expect, test, vi } from "vitest";
import { openParquet, readParquet, type WriteParquetOptions, writeParquet } from "../../src/index.ts";
import { seeds } from "./random-files.ts";
import { memoryWriter } from "./round-trip.ts";

async function footerOf(rows: object[], options: WriteParquetOptions) {
  return (await openParquet(await writeParquet(rows, options))).metadata;
}

async function chunkOf(values: unknown[], type: string, options: WriteParquetOptions = {}) {
  const footer = await footerOf(
    values.map((x) => ({ x })),
    { schema: `x ${type}`, ...options },
  );
  return footer.rowGroups[0].columns[0].metaData;
}

async function boundsOf(values: unknown[], type: string) {
  const { minValue, maxValue } = (await chunkOf(values, type)).statistics;
  return [minValue, maxValue].map((bound) => bound && Buffer.from(bound).toString("hex"));
}

test("K1: timestamps are INT64 micros, adjusted to UTC unless they have no zone", async () => {
  const { schema } = parquetMetadata((await writeParquet([], { schema: "a timestamp, b timestamp_ntz" })).buffer);
  expect(schema.slice(1)).toMatchObject([
    { type: "INT64", logical_type: { type: "TIMESTAMP", unit: "MICROS", isAdjustedToUTC: true } },
    { type: "INT64", logical_type: { type: "TIMESTAMP", unit: "MICROS", isAdjustedToUTC: false } },
  ]);
});

test("K2: a decimal takes the narrowest storage, and its bounds are in signed order", async () => {
  for (const precision of seeds(76, 1)) {
    const [, element] = (await footerOf([], { schema: `x decimal(${precision},0)` })).schema;
    const fewest = seeds(32, 1).find((bytes) => 2n ** BigInt(8 * bytes - 1) >= 10n ** BigInt(precision));
    expect(element.typeLength ?? element.type).toBe(precision <= 9 ? "INT32" : precision <= 18 ? "INT64" : fewest);
  }
  expect(await boundsOf(["0.01", "-1.23"], "decimal(19,2)")).toEqual(["ffffffffffffffff85", "000000000000000001"]);
});

test("K3: a full dictionary falls back within the chunk", async () => {
  const values = seeds(3000).map((i) => `value ${i < 2000 ? i % 5 : i}`);
  const options = { dictionaryBytes: 200, compression: "uncompressed" } as const;
  const { encodingStats } = await chunkOf(values, "string", options);
  expect(encodingStats.map((stats) => stats.encoding)).toEqual(["PLAIN", "RLE_DICTIONARY", "PLAIN"]);
  const rows = values.map((x) => ({ x }));
  expect(await parquetReadObjects({ file: (await writeParquet(rows, options)).buffer })).toEqual(rows);
});

test("a dictionary is kept for runs and long cycles, and given up for unique values", async () => {
  const usesDictionary = async (value: (i: number) => number) =>
    (
      await chunkOf(
        seeds(40_000).map((i) => `sample ${value(i)}`),
        "string",
      )
    ).encodings.includes("RLE_DICTIONARY");
  expect(await usesDictionary((i) => i % 8000)).toBe(true);
  expect(await usesDictionary((i) => Math.floor(i / 5))).toBe(true);
  expect(await usesDictionary((i) => i)).toBe(false);
});

test("unused dictionary values reach neither the file nor its statistics", async () => {
  const { schema, columns } = batchFromRows(
    ["aaa erased", "m", "zzz erased"].map((x) => ({ x })),
    parseSchema("x string"),
  );
  const indices = new Int32Array(50).fill(1);
  const column = { ...columns[0], layout: "dictionary", length: 50, indices, dictionary: columns[0] };
  const bytes = await writeParquet({ schema, rowCount: 50, columns: [column] }, { compression: "uncompressed" });
  expect(Buffer.from(bytes).includes("erased")).toBe(false);
  expect(await readParquet(bytes)).toEqual(Array(50).fill({ x: "m" }));
});

test("K4: pages are V1 unless V2 is asked for, and a V2 page may hold no value", async () => {
  expect((await chunkOf([1], "int")).encodingStats[0].pageType).toBe("DATA_PAGE");
  expect((await chunkOf([1], "int", { pageVersion: 2 })).encodingStats[0].pageType).toBe("DATA_PAGE_V2");
  const bytes = await writeParquet([{ x: null }], { schema: "x int", pageVersion: 2 });
  expect(await parquetReadObjects({ file: bytes.buffer })).toEqual([{ x: null }]);
});

test("K5: lists and maps have the standard names and required keys, with ids at every depth", async () => {
  const int = parseType("int");
  const list = { kind: "list", element: { ...field("item", int), fieldId: 4 } } as const;
  const type = {
    kind: "map",
    key: { ...field("k", int), fieldId: 2 },
    value: { ...field("v", list), fieldId: 3 },
  } as const;
  const bytes = await writeParquet([], { schema: { fields: [{ ...field("m", type), fieldId: 1 }] } });
  const elements = parquetMetadata(bytes.buffer).schema.slice(1);
  expect(elements.map((element) => [element.name, element.repetition_type, element.field_id])).toEqual([
    ["m", "OPTIONAL", 1],
    ["key_value", "REPEATED", undefined],
    ["key", "REQUIRED", 2],
    ["value", "OPTIONAL", 3],
    ["list", "REPEATED", undefined],
    ["element", "OPTIONAL", 4],
  ]);
});

test("a variant is annotated unless that is turned off", async () => {
  const groupOf = async (variantAnnotation?: boolean) =>
    (await footerOf([], { schema: "v variant", variantAnnotation })).schema[1];
  expect((await groupOf()).logicalType).toEqual({ VARIANT: { specificationVersion: 1 } });
  expect((await groupOf(false)).logicalType).toBeUndefined();
});

test("K7: zero bounds are -0 and +0, and a NaN is counted and leaves the footer without bounds", async () => {
  expect(await boundsOf([0], "float")).toEqual(["00000080", "00000000"]);
  expect(await boundsOf([-0], "double")).toEqual(["0000000000000080", "0000000000000000"]);
  expect((await chunkOf([1, Number.NaN, null], "double")).statistics).toEqual({ nullCount: 1, nanCount: 1 });
  expect((await footerOf([], { schema: "x double" })).columnOrders).toEqual([{ TYPE_ORDER: {} }]);
});

test("K7: long bounds keep 128 bytes and are marked inexact", async () => {
  const schema = parseSchema("x string");
  const { writer, bytes } = memoryWriter(schema);
  await writer.write(batchFromRows([{ x: "€".repeat(1000) }], schema));
  const [{ bounds }] = (await writer.close()).columns;
  expect([bounds.min, bounds.max].flatMap((bound) => columnToValues(bound))).toEqual([
    "€".repeat(43),
    `${"€".repeat(43)}₭`,
  ]);
  const { statistics } = (await openParquet(bytes())).metadata.rowGroups[0].columns[0].metaData;
  expect(statistics).toMatchObject({ isMinValueExact: false, isMaxValueExact: false });
});

test("J2: string bounds follow UTF-8 bytes", async () => {
  expect(await boundsOf(["😀", "～"], "string")).toEqual(["efbd9e", "f09f9880"]);
});

test("J3: a leading U+FEFF survives, and a lone surrogate is refused", async () => {
  const rows = [{ "\u{feff}x": "\u{feff}a" }];
  expect(await readParquet(await writeParquet(rows))).toEqual(rows);
  await expect(writeParquet([{ "\ud800": 1 }])).rejects.toMatchObject({ code: "INVALID_SCHEMA" });
  await expect(writeParquet(rows, { keyValueMetadata: { a: "\ud800" } })).rejects.toMatchObject({
    code: "INVALID_OPTION",
  });
});

test("J4: columns and metadata keys may be named like an object's own", async () => {
  const keyValueMetadata = new Map([
    ["__proto__", "a"],
    ["2", undefined],
    ["1", ""],
  ]);
  const schema = "`__proto__` int, `2` int, `1` int, `a.b` int, a struct<b: int>";
  const rows = [JSON.parse('{ "__proto__": 1, "2": 2, "1": 3, "a.b": 4, "a": { "b": 5 } }')];
  const bytes = await writeParquet(rows, { schema, keyValueMetadata, columns: [{ column: "a.b", bloomFilter: true }] });
  const file = await openParquet(bytes);
  expect([...file.keyValueMetadata]).toEqual([...keyValueMetadata]);
  const chunks = file.metadata.rowGroups[0].columns.map(({ metaData }) => metaData);
  expect(chunks.map((chunk) => chunk.pathInSchema)).toEqual([["__proto__"], ["2"], ["1"], ["a.b"], ["a", "b"]]);
  expect(chunks.map((chunk) => chunk.bloomFilterOffset !== undefined)).toEqual([false, false, false, true, false]);
  expect(JSON.stringify(await readParquet(bytes), ["__proto__"])).toBe('[{"__proto__":1}]');
});

test("K9: a file cannot claim Spark's legacy calendar", async () => {
  const keyValueMetadata = { "org.apache.spark.legacyDateTime": "" };
  await expect(writeParquet([], { schema: "d date", keyValueMetadata })).rejects.toMatchObject({
    code: "INVALID_OPTION",
  });
});

test("J8: a page holds a million values of one row, taken from a window on a larger buffer", async () => {
  const values = new Int32Array(1_000_001).map((_, i) => i * 7).subarray(1);
  const schema = parseSchema("x array<int>");
  const whole = { nullCount: 0, validity: null };
  const child = { ...whole, layout: "fixed", type: parseType("int"), length: values.length, values };
  const offsets = Int32Array.of(0, values.length);
  const column = { ...whole, layout: "list", type: schema.fields[0].type, length: 1, offsets, child };
  const file = await openParquet(await writeParquet({ schema, rowCount: 1, columns: [column] }));
  const [batch] = await file.readRowGroup(0);
  expect(batch.columns[0].child.length).toBe(values.length);
  expect(batch.columns[0].child.values.every((value, i) => value === values[i])).toBe(true);
});

test("pages end near their limits", async () => {
  const pagesOf = async (options: WriteParquetOptions) =>
    (await chunkOf(seeds(1000), "int", { dictionary: false, ...options })).encodingStats[0].count;
  expect(await pagesOf({ pageRows: 300 })).toBe(4);
  expect(await pagesOf({ pageBytes: 400 })).toBe(10);
});

test("checksums expose a changed byte", async () => {
  const bytes = await writeParquet([{ x: "intact" }], { checksums: true, compression: "uncompressed" });
  bytes.set(encodeUtf8("I"), Buffer.from(bytes).indexOf("intact"));
  await expect(readParquet(bytes)).rejects.toMatchObject({ code: "CORRUPT_DATA" });
});

test("K6: a plug-in replaces a compressor, and a browser is refused by name without one", async () => {
  const rows = [{ x: 1 }];
  const compress = vi.fn((input: Uint8Array) => gzipSync(input));
  const bytes = await writeParquet(rows, { compression: "gzip", compressionLevel: 2, codecs: { gzip: { compress } } });
  expect(compress.mock.calls.map((call) => call[1])).toEqual([2]);
  expect(await readParquet(bytes)).toEqual(rows);
  const browser = vi.spyOn(process, "getBuiltinModule").mockReturnValue(undefined);
  try {
    expect(await readParquet(await writeParquet(rows, { compression: "gzip" }))).toEqual(rows);
    await expect(writeParquet(rows, { compression: "zstd" })).rejects.toMatchObject({
      code: "UNSUPPORTED_FEATURE",
      feature: "zstd",
    });
  } finally {
    browser.mockRestore();
  }
});

test("K6: zstd takes a page larger than its WebAssembly heap", async () => {
  const x = new Uint8Array(17 << 20);
  for (let i = 0; i < x.length; i += 1000) x[i] = i;
  const [row] = await readParquet(await writeParquet([{ x }], { compression: "zstd", compressionLevel: 9 }));
  expect(Buffer.compare(row.x, x)).toBe(0);
});
