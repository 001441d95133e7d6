import { bytesOf, columnFromValues, columnToValues, getBit } from "@varve/columnar";
import { describe, expect, test } from "vitest";
import { openParquet, readParquet, writeParquet } from "../../src/index.ts";
import { dataPage, fileOf, int32, int64 } from "./handmade.ts";

const ORDERED = { columnOrders: [{ TYPE_ORDER: {} }] };
const TEXT = { type: "BYTE_ARRAY", convertedType: "UTF8" };
const DECIMAL = { type: "FIXED_LEN_BYTE_ARRAY", typeLength: 2, convertedType: "DECIMAL", precision: 4, scale: 2 };
const double = (value) => bytesOf(Float64Array.of(value));
const int = (value) => Uint8Array.from(int32(value));

async function boundsOf(element, statistics, footer = ORDERED) {
  const bytes = fileOf({ repetitionType: "OPTIONAL", ...element }, 5, [], { chunk: { statistics }, footer });
  return (await openParquet(bytes)).rowGroupBounds("a");
}

async function range(...args) {
  const bounds = await boundsOf(...args);
  return bounds && [columnToValues(bounds.min)[0], columnToValues(bounds.max)[0]];
}

describe("bounds", () => {
  test("K7: the old min and max count only for plainly signed types", async () => {
    expect(await range({ type: "INT32" }, { min: int(-1), max: int(2) }, {})).toEqual([-1, 2]);
    expect(await range({ type: "INT32", convertedType: "UINT_32" }, { min: int(1), max: int(2) })).toEqual([
      null,
      null,
    ]);
    expect(await range(TEXT, { min: Buffer.from("a"), max: Buffer.from("b") })).toEqual([null, null]);
    expect(await range(DECIMAL, { min: Buffer.of(0, 1), max: Buffer.of(0, 2) })).toEqual([null, null]);
  });

  test("J2: strings need a known column order, and are ordered by their bytes", async () => {
    const statistics = { minValue: Buffer.from("～"), maxValue: Buffer.from("😀") };
    expect(await range(TEXT, statistics)).toEqual(["～", "😀"]);
    expect(await range(TEXT, statistics, {})).toEqual([null, null]);
    expect(await range(TEXT, statistics, { columnOrders: [{}] })).toEqual([null, null]);
  });

  test("K2: decimal bounds are signed, unless an old parquet-cpp wrote them", async () => {
    const statistics = { minValue: Buffer.of(0xff, 0x85), maxValue: Buffer.of(0, 1) };
    expect(await range(DECIMAL, statistics)).toEqual(["-1.23", "0.01"]);
    expect(await range(DECIMAL, statistics, { ...ORDERED, createdBy: "parquet-cpp version 1.5.1" })).toEqual([
      null,
      null,
    ]);
  });

  test("K7: bounds that are no values, or are out of order, are unknown", async () => {
    expect(await range(TEXT, { minValue: Buffer.from("a"), maxValue: Buffer.of(0xc3) })).toEqual(["a", null]);
    expect(await range({ type: "INT32" }, { minValue: int(3), maxValue: int(2) })).toEqual([null, null]);
    expect(await range({ type: "INT64" }, { minValue: int(1), maxValue: int(2) })).toEqual([null, null]);
    expect(await range({ type: "INT32", convertedType: "INT_8" }, { minValue: int(1), maxValue: int(300) })).toEqual([
      1,
      null,
    ]);
  });

  test("K7: absent counts are unknown, a NaN spoils both bounds, and zeros take both signs", async () => {
    expect(await range({ type: "DOUBLE" }, { minValue: double(1), maxValue: double(Number.NaN) })).toEqual([
      null,
      null,
    ]);
    expect(await range({ type: "DOUBLE" }, { minValue: double(0), maxValue: double(-0) })).toEqual([-0, 0]);
    const silent = await boundsOf({ type: "DOUBLE" }, {});
    expect([silent.nullCounts[0], getBit(silent.mayHoldNaN, 0)]).toEqual([Number.NaN, true]);
    const counted = await boundsOf({ type: "DOUBLE" }, { nullCount: 0, nanCount: 0 });
    expect([counted.nullCounts[0], counted.mayHoldNaN]).toEqual([0, undefined]);
  });

  test("K1: INT96 has no bounds, and neither has an unknown logical type", async () => {
    expect(
      await range({ type: "INT96" }, { minValue: new Uint8Array(12), maxValue: new Uint8Array(12) }),
    ).toBeUndefined();
    expect(await range({ type: "INT32", logicalType: {} }, { minValue: int(1), maxValue: int(2) })).toBeUndefined();
  });

  test("a bloom filter finds a zero of either sign", async () => {
    const bytes = await writeParquet([{ a: -0 }], { columns: [{ column: "a", bloomFilter: true }] });
    const filter = await (await openParquet(bytes)).bloomFilter(0, "a");
    expect(filter.mayContain(columnFromValues({ kind: "float64" }, [0, -0, Number.NaN, 1]))[0] & 15).toBe(0b0111);
  });
});

describe("the legacy calendar", () => {
  const DATE = { type: "INT32", convertedType: "DATE" };
  const TIMESTAMP = { type: "INT64", convertedType: "TIMESTAMP_MICROS" };
  const keys = (entries) => ({
    ...ORDERED,
    createdBy: "parquet-mr version 1.10.1 (build 1)",
    keyValueMetadata: Object.entries(entries).map(([key, value]) => ({ key: `org.apache.spark.${key}`, value })),
  });
  const read = async (element, count, body, entries) =>
    (await readParquet(fileOf(element, count, [dataPage(count, body)], { footer: keys(entries) }))).map((row) => row.a);

  test("K9: Julian dates keep their year, month and day", async () => {
    // Julian 1 January 1 is Julian day 1721424, and the day before the reform was 4 October.
    const days = int32(1721424 - 2440588, -141_428, -141_427);
    const meant = ["0001-01-01", "1582-10-04", "1582-10-15"];
    expect(await read(DATE, 3, days, { version: "2.4.8" })).toEqual(meant);
    expect(await read(DATE, 3, days, { version: "3.5.0", legacyDateTime: "" })).toEqual(meant);
    expect(await read(DATE, 3, days, { version: "3.5.0" })).toEqual(["0000-12-30", "1582-10-14", "1582-10-15"]);
  });

  test("K9: only values whose meaning is unsure are refused", async () => {
    const first = -25_567n * 86_400_000_000n;
    const refusal = { code: "UNSUPPORTED_FEATURE", column: "a", feature: "legacy calendar" };
    expect(await read(TIMESTAMP, 1, int64(first), { version: "2.4.8" })).toEqual(["1900-01-01T00:00:00.000000Z"]);
    await expect(read(TIMESTAMP, 1, int64(first - 1n), { version: "2.4.8" })).rejects.toMatchObject(refusal);
    await expect(read(DATE, 1, int32(-141_428), { "sql.parquet.row.metadata": "{}" })).rejects.toMatchObject(refusal);
  });

  test("K9: old bounds are unknown, and the field is not offered for copying", async () => {
    const footer = keys({ version: "2.4.8" });
    expect(await range(DATE, { minValue: int(-700_000), maxValue: int(0) }, footer)).toEqual([null, "1970-01-01"]);
    const file = await openParquet(fileOf(DATE, 1, [dataPage(1, int32(0))], { footer }));
    expect((await file.readRawField(0, "a")).legacyCalendar).toBe(true);
  });
});
