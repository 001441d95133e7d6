import { expect, test } from "vitest";
import { openParquet, readParquet } from "../../src/index.ts";
import {
  byteArrays,
  dataPage,
  dataPageV2,
  dictionaryPage,
  fileOf,
  int32,
  int64,
  packed,
  runs,
  v1Levels,
  varint,
} from "./handmade.ts";

const INT = { type: "INT32" };
const TEXT = { type: "BYTE_ARRAY", convertedType: "UTF8" };
const OPTIONAL = { repetitionType: "OPTIONAL" };
const REPEATED = { repetitionType: "REPEATED" };
const zigzag = (value) => varint(value < 0n ? -2n * value - 1n : 2n * value);

/** Pages laid out by hand from the specification, for any back end. */
export function pageCases(kernels) {
  const read = async (bytes, options = {}) =>
    (await readParquet(bytes, { kernels, name: "f.parquet", ...options })).map((row) => row.a);
  const refused = (bytes, code = "CORRUPT_DATA", options = {}) =>
    expect(read(bytes, options)).rejects.toMatchObject({
      code,
      file: "f.parquet",
      column: expect.stringMatching(/^a/),
      message: expect.stringMatching(/column a.* of f\.parquet/),
    });

  test("K1: INT96 is nanoseconds in the day, then a Julian day", async () => {
    const stored = [
      [0n, 2440588],
      [86_399_999_999_000n, 2440587],
      [86_399_999_999_000n, 5373484],
      [0n, 1721426],
    ];
    const body = stored.flatMap(([nanos, day]) => [...int64(nanos), ...int32(day)]);
    expect(await read(fileOf({ type: "INT96" }, 4, [dataPage(4, body)]))).toEqual([
      "1970-01-01T00:00:00.000000Z",
      "1969-12-31T23:59:59.999999Z",
      "9999-12-31T23:59:59.999999Z",
      "0001-01-01T00:00:00.000000Z",
    ]);
  });

  test("K1: INT96 digits below a microsecond round down, as in Spark, unless nanoseconds are asked for", async () => {
    const body = [...int64(1_999n), ...int32(2440588), ...int64(86_399_999_999_999n), ...int32(2440587)];
    const bytes = fileOf({ type: "INT96" }, 2, [dataPage(2, body)]);
    expect(await read(bytes)).toEqual(["1970-01-01T00:00:00.000001Z", "1969-12-31T23:59:59.999999Z"]);
    expect(await read(bytes, { int96: "nano" })).toEqual([
      "1970-01-01T00:00:00.000001999Z",
      "1969-12-31T23:59:59.999999999Z",
    ]);
  });

  test("K2: decimals come from every physical type", async () => {
    const decimal = (type, body, typeLength) =>
      fileOf({ type, typeLength, convertedType: "DECIMAL", precision: 4, scale: 2 }, 1, [dataPage(1, body)]);
    expect(await read(decimal("INT32", int32(-123)))).toEqual(["-1.23"]);
    expect(await read(decimal("INT64", int64(-123n)))).toEqual(["-1.23"]);
    expect(await read(decimal("BYTE_ARRAY", byteArrays([0xff, 0x85])))).toEqual(["-1.23"]);
    expect(await read(decimal("FIXED_LEN_BYTE_ARRAY", [0xff, 0x85], 2))).toEqual(["-1.23"]);
    expect(await read(decimal("FIXED_LEN_BYTE_ARRAY", [...Array(19).fill(0xff), 0x85], 20))).toEqual(["-1.23"]);
    await refused(decimal("FIXED_LEN_BYTE_ARRAY", [1, ...Array(19).fill(0)], 20));
  });

  test("K3: a chunk may leave its dictionary and come back to it", async () => {
    const pages = [
      dictionaryPage(2, byteArrays("x", "yy")),
      dataPage(3, [...v1Levels(1, 0, 1), 1, 3, 0b01], "PLAIN_DICTIONARY"),
      dataPage(2, [...v1Levels(0, 1), ...byteArrays("\uFEFFz")]),
      dataPage(2, [...v1Levels(1, 1), 1, 4, 1], "RLE_DICTIONARY"),
    ];
    expect(await read(fileOf({ ...TEXT, ...OPTIONAL }, 7, pages))).toEqual([
      "yy",
      null,
      "x",
      null,
      "\uFEFFz",
      "yy",
      "yy",
    ]);
  });

  test("K3: indices of every width, repeated and packed with padding", async () => {
    const entries = Array.from({ length: 40_000 }, (_, i) => i * 3);
    const dictionary = dictionaryPage(entries.length, int32(...entries));
    const pages = [dictionary];
    const expected = [];
    for (let width = 0; width <= 32; width++) {
      const size = Math.min(2 ** width, entries.length);
      const indices = Array.from({ length: 77 }, (_, i) => (size - 1 + i * 7919) % size);
      const run = [5 << 1, ...int32(size - 1).slice(0, Math.ceil(width / 8))];
      pages.push(dataPage(82, [width, ...run, (10 << 1) | 1, ...packed(indices, width)], "RLE_DICTIONARY"));
      expected.push(...[...Array(5).fill(size - 1), ...indices].map((index) => entries[index]));
    }
    expect(await read(fileOf(INT, expected.length, pages))).toEqual(expected);
  });

  test("K4: a V1 row may span pages", async () => {
    const bytes = fileOf({ ...INT, ...REPEATED }, 3, [
      dataPage(2, [...v1Levels(0, 1), ...v1Levels(1, 1), ...int32(1, 2)]),
      dataPage(3, [...v1Levels(1, 0, 0), ...v1Levels(1, 0, 1), ...int32(3, 4)]),
      dataPage(1, [...v1Levels(1), ...v1Levels(1), ...int32(5)]),
    ]);
    expect(await read(bytes)).toEqual([[1, 2, 3], [], [4, 5]]);
    expect(await read(bytes, { rows: [{ start: 0, end: 1 }] })).toEqual([[1, 2, 3]]);
    expect(await read(bytes, { rows: [{ start: 2, end: 3 }] })).toEqual([[4, 5]]);
  });

  test("K4: V2 values may be uncompressed or absent in a compressed chunk", async () => {
    const pages = [dataPageV2(2, runs(1, 0), int32(7), false), dataPageV2(2, runs(0, 0), [], true)];
    const bytes = fileOf({ ...INT, ...OPTIONAL }, 4, pages, { chunk: { codec: "snappy" } });
    expect(await read(bytes)).toEqual([7, null, null, null]);
  });

  test("deprecated BIT_PACKED levels run from the most significant bit", async () => {
    const page = dataPage(3, [0b1100_0000, ...int32(1, 2)], "PLAIN", "BIT_PACKED");
    expect(await read(fileOf({ ...INT, ...OPTIONAL }, 3, [page]))).toEqual([1, 2, null]);
  });

  test("K5: NULL, [] and [NULL] differ, and legacy names decide what an element is", async () => {
    const list = (name, ...pages) =>
      fileOf(
        [
          { ...OPTIONAL, convertedType: "LIST", numChildren: 1 },
          { name, ...REPEATED, numChildren: 1 },
          { name: "v", ...INT, ...OPTIONAL },
        ],
        4,
        pages,
      );
    const page = dataPage(4, [...v1Levels(0, 0, 0, 0), ...v1Levels(0, 1, 2, 3), ...int32(9)]);
    expect(await read(list("bag", page))).toEqual([null, [], [null], [9]]);
    expect(await read(list("array", page))).toEqual([null, [], [{ v: null }], [{ v: 9 }]]);
    expect(await read(list("a_tuple", page))).toEqual([null, [], [{ v: null }], [{ v: 9 }]]);
  });

  test("K8: deltas wrap, and unused miniblocks have any width and no body", async () => {
    const values = [-(2n ** 63n), 2n ** 63n - 1n, 0n, -(2n ** 63n), 5n];
    const deltas = values.slice(1).map((value, i) => BigInt.asIntN(64, value - values[i]));
    const least = BigInt64Array.from(deltas).sort()[0];
    const block = [
      ...zigzag(least),
      64,
      255,
      77,
      3,
      ...packed(
        deltas.map((delta) => delta - least),
        64,
        32,
      ),
    ];
    const body = [...varint(128), 4, values.length, ...zigzag(values[0]), ...block];
    expect(await read(fileOf({ type: "INT64" }, 5, [dataPage(5, body, "DELTA_BINARY_PACKED")]))).toEqual(values);
  });

  test("K8: short or impossible data is an error that names the file and the column", async () => {
    await refused(fileOf(INT, 3, [dataPage(3, int32(1, 2))]));
    await refused(fileOf(INT, 3, [dataPage(2, int32(1, 2))]));
    await refused(fileOf(INT, 1, [dataPage(2, int32(1, 2))]));
    await refused(fileOf(INT, 1, [dataPage(1, [1, 2, 0], "RLE_DICTIONARY")]));
    await refused(fileOf(INT, 1, [dictionaryPage(1, int32(1)), dataPage(1, [1, 2, 1], "RLE_DICTIONARY")]));
    await refused(fileOf(INT, 1, [dictionaryPage(2 ** 30, int32(1)), dataPage(1, [1, 2, 0], "RLE_DICTIONARY")]));
    await refused(fileOf({ ...INT, convertedType: "INT_8" }, 1, [dataPage(1, int32(128))]));
    await refused(fileOf({ ...INT, ...OPTIONAL }, 1, [dataPage(1, [...v1Levels(2), ...int32(1)])]));
    await refused(
      fileOf({ ...INT, ...REPEATED }, 1, [dataPage(2, [...v1Levels(1, 0), ...v1Levels(1, 1), ...int32(1, 2)])]),
    );
    await refused(
      fileOf({ ...INT, ...REPEATED }, 1, [dataPage(2, [...v1Levels(0, 1), ...v1Levels(0, 1), ...int32(1)])]),
    );
    await refused(fileOf(TEXT, 1, [dataPage(1, int32(-1))]));
    await refused(fileOf(TEXT, 2, [dataPage(2, byteArrays([0xc3], [0xa9]))]));
    await refused(fileOf(INT, 1, [dataPage(1, int32(1))], { chunk: { codec: "lzo" } }), "UNSUPPORTED_FEATURE");
  });

  test("K8: limits hold before anything is allocated", async () => {
    const count = 2 ** 30;
    const bomb = fileOf({ type: "INT64" }, count, [
      dictionaryPage(1, int64(1n)),
      dataPage(count, [0, ...varint(count * 2)], "RLE_DICTIONARY"),
    ]);
    await refused(bomb, "LIMIT_EXCEEDED");
    const small = fileOf(INT, 4, [dataPage(4, int32(1, 2, 3, 4))]);
    await refused(small, "LIMIT_EXCEEDED", { limits: { pageBytes: 15 } });
    await refused(small, "LIMIT_EXCEEDED", { limits: { decodedBytes: 15 } });
  });

  test("J8: a page of a million values, from a window on a larger buffer", async () => {
    const count = 1_000_000;
    const bytes = fileOf(TEXT, count, [
      dictionaryPage(1, byteArrays("v")),
      dataPage(count, [0, ...varint(count * 2)], "RLE_DICTIONARY"),
    ]);
    const window = Buffer.concat([Buffer.of(1), bytes]).subarray(1);
    const values = await read(window);
    expect([values.length, new Set(values)]).toEqual([count, new Set(["v"])]);
    const [batch] = await (await openParquet(window, { kernels })).readRowGroup(0);
    expect(batch.columns[0].layout).toBe("dictionary");
  });
}
