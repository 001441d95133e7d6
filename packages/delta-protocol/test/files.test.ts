import { columnFromValues, columnToValues, field, parseType } from "@varve/columnar";
import { expect, test } from "vitest";
import * as delta from "../src/index.ts";
import { add, context, failure, table, vector } from "./support.ts";

const parse = (type, texts, options) =>
  columnToValues(delta.parsePartitionValues(field("p", parseType(type)), texts, options));
const format = (type, value) =>
  delta.formatPartitionValue(field("p", parseType(type)), columnFromValues(parseType(type), [value]), 0);
function bounds(config, stats, path = ["x"]) {
  const found = delta.FileBatch.fromAdds(stats.map((text) => add("f", { stats: text }))).bounds(config, path);
  return { ...found, min: columnToValues(found.min), max: columnToValues(found.max), nulls: [...found.nullCounts] };
}
const range = (min, max) => `{"numRecords":2,"minValues":{"x":${min}},"maxValues":{"x":${max}}}`;
function written(type, min, max, rest = {}) {
  const [least, greatest] = [min, max].map((values) => columnFromValues(parseType(type), values));
  const counts = { nullCounts: new Float64Array(min.length), rowCounts: new Float64Array(min.length).fill(1) };
  return delta.formatStats(table(`x ${type}`), min.length, () => ({ min: least, max: greatest, ...counts, ...rest }));
}

test("P1: a directory is escaped once for Hive and once more for the log", () => {
  const directory = delta.partitionDirectory(new Map([["p", "a/b c%"]]));
  expect([directory, delta.encodePath(directory)]).toEqual(["p=a%2Fb c%25/", "p=a%252Fb%20c%2525/"]);
  expect(delta.decodePath("a+b%2520é")).toBe("a+b%20é");
});

test("P1: a new directory is all ASCII, and any other name is logged as java.net.URI spells it", () => {
  expect(delta.partitionDirectory(new Map([["é", "São 😀"]]))).toBe("%C3%A9=S%C3%A3o %F0%9F%98%80/");
  // Windows forbids these characters, drops a last dot or space, and takes "con.x" for a device.
  const onWindows = new Map([
    ["p", "<a|b>"],
    ["q", "Inc."],
    ["r", "a b "],
    ["Con.x", "1.5"],
  ]);
  expect(delta.partitionDirectory(onWindows)).toBe("p=%3Ca%7Cb%3E/q=Inc%2E/r=a b%20/Con%2Ex=1.5/");
  expect(delta.encodePath("a:b/São\u00a0😀 c:[d]+")).toBe("a%3Ab/São%C2%A0😀%20c:%5Bd%5D+");
});

test("P4: null and the empty string are NULL, and the empty string is never logged", () => {
  expect(parse("int", ["", null, "10"])).toEqual([null, null, 10]);
  expect(format("string", "")).toBeNull();
});

test("P5: timestamps are read in both shapes and written in the recommended one", () => {
  const instant = "2024-06-15T19:30:45.000000Z";
  expect(parse("timestamp", ["2024-06-15 12:30:45", instant], { timeZone: "America/Los_Angeles" })).toEqual([
    instant,
    instant,
  ]);
  expect([format("timestamp", instant), format("timestamp_ntz", "2024-06-15T12:30:45")]).toEqual([
    instant,
    "2024-06-15 12:30:45.000000",
  ]);
});

test("P6: numbers keep their scale and their special values, and bad ones are errors", () => {
  expect(parse("double", ["1.0E10", "NaN", "-Infinity"])).toEqual([1e10, Number.NaN, -Infinity]);
  expect([format("decimal(4,2)", "42"), format("double", 1e10), format("float", Math.fround(0.1))]).toEqual([
    "42.00",
    "1.0E10",
    "0.1",
  ]);
  expect(failure(() => parse("byte", ["300"]))).toBe("CORRUPT_DATA");
  expect(failure(() => format("binary", Uint8Array.of(255)))).toBe("INVALID_VALUE");
});

test("M1: a renamed partition column is found by its physical name", () => {
  const before = table("x int, p int", { "delta.columnMapping.mode": "name" }, ["p"]);
  const [key] = before.physicalPath(["p"]);
  const files = delta.FileBatch.fromAdds(
    ["7", null, "7", "10"].map((value) => add("f", { partitionValues: new Map([[key, value]]) })),
  );
  expect(columnToValues(files.partitionColumn(delta.renameColumn(before, "p", "q", context), "q"))).toEqual([
    7,
    null,
    7,
    10,
  ]);
});

test("S1: missing, cut and mistyped statistics are unknown", () => {
  const stats = [
    undefined,
    "{}",
    '{"minValues":{"x":12',
    range("null", '"a"'),
    ' { "minValues" : { "y":{"x":"}"}, "\\u0078" : -5 } }',
    range(1, "9007199254740993"),
  ];
  const { min, max } = bounds(table("x long"), stats);
  expect([min, max]).toEqual([
    [null, null, null, null, -5n, 1n],
    [null, null, null, null, null, 9007199254740993n],
  ]);
});

test("S3: a timestamp's maximum allows for the cut to milliseconds, and an old offset for its seconds", () => {
  const { min, max } = bounds(table("x timestamp"), [
    range('"1900-01-01T01:00:00.000+01:00"', '"2020-01-01T00:00:03.456Z"'),
  ]);
  expect([min[0], max[0]]).toEqual(["1899-12-31T23:59:00.000000Z", "2020-01-01T00:00:03.457000Z"]);
  expect(written("timestamp", ["1969-12-31T23:59:59.999999Z"], ["2020-01-01T00:00:03.456789Z"])).toContain(
    '"minValues":{"x":"1969-12-31T23:59:59.999Z"},"maxValues":{"x":"2020-01-01T00:00:03.457Z"}',
  );
});

test("S4: a cut string stays a bound", () => {
  const maxOf = (text) => JSON.parse(written("string", [text], [text])).maxValues.x;
  expect([maxOf("a".repeat(33)), maxOf("😀".repeat(33))]).toEqual([
    `${"a".repeat(32)}\x7f`,
    `${"😀".repeat(32)}\u{10ffff}`,
  ]);
  expect(bounds(table("x string"), [range('"a"', '"ab"')]).max[0] > "abzzz").toBe(true);
});

test("S5: NaN leaves no bounds when writing, and is never excluded when reading", () => {
  expect(JSON.parse(written("double", [1], [1], { mayHoldNaN: Uint8Array.of(1) })).maxValues).toEqual({});
  const { min, mayHoldNaN } = bounds(table("x double"), [range('"-Infinity"', 1)]);
  expect([min[0], mayHoldNaN[0] & 1]).toEqual([-Infinity, 1]);
});

test("S6: long bounds are written exactly, and long decimals are widened when read", () => {
  expect(written("long", [5n, 1n], [999999999999999999n, 7n])).toContain(
    '"minValues":{"x":1},"maxValues":{"x":999999999999999999}',
  );
  const { min, max } = bounds(table("x decimal(38,0)"), [range(12, "1.2345678901234568e17")]);
  expect([min[0], BigInt(max[0]) >= 123456789012345688n]).toEqual(["12", true]);
});

test("S7: statistics cover the first leaves outside the partitioning, or the named ones", () => {
  const paths = (properties) =>
    table("p int, s struct<a: int, b: array<int>>, `c.d` int", properties, ["p"]).statsColumns.map(({ path }) => path);
  expect(paths({ "delta.dataSkippingNumIndexedCols": "2" })).toEqual([
    ["s", "a"],
    ["s", "b"],
  ]);
  expect(paths({ "delta.dataSkippingStatsColumns": "`c.d`, S.a" })).toEqual([["s", "a"], ["c.d"]]);
});

test("S8: wide null counts inform only at none or all, and D6 raises an all-null count", () => {
  const wide = [0, 1, 2].map((nulls) => `{"numRecords":2,"nullCount":{"x":${nulls}},"tightBounds":false}`);
  expect(bounds(table("x int"), wide).nulls).toEqual([0, Number.NaN, 2]);
  const file = { stats: '{"numRecords":3,"nullCount":{"x":2,"y":1}}', deletionVector: vector("a") };
  expect(JSON.parse(delta.statsWithDeletions(file, 3))).toEqual({
    numRecords: 3,
    nullCount: { x: 3, y: 1 },
    tightBounds: false,
  });
});

test("M7: old bounds hold after widening", () => {
  const narrow = table("x float", { "delta.enableTypeWidening": "true" });
  expect(bounds(delta.widenColumn(narrow, "x", parseType("double"), context), [range(0.1, 0.1)]).max).toEqual([
    Math.fround(0.1),
  ]);
  expect(failure(() => delta.widenColumn(narrow, "x", parseType("long"), context))).toBe("INVALID_SCHEMA");
});
