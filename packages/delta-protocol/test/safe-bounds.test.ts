// How far a logged bound is loosened: enough for what writers round or cut, and no further.
import { columnFromValues, columnToValues, newBitmap, parseSchema } from "@varve/columnar";
import { expect, test } from "vitest";
import * as delta from "../src/index.ts";
import { add, context, table } from "./support.ts";

const filesWith = (pairs, rest = {}) =>
  delta.FileBatch.fromAdds(
    pairs.map(([min, max], index) =>
      add(`f${index}`, {
        stats: `{"numRecords":2,"minValues":{"x":${min}},"maxValues":{"x":${max}},"nullCount":{"x":0}}`,
        ...rest,
      }),
    ),
  );

function boundsOf(config, ...pairs) {
  const files = filesWith(pairs);
  // Asked twice, since loosening must not change what the batch holds.
  files.bounds(config, ["x"]);
  const { min, max } = files.bounds(config, ["x"]);
  return columnToValues(min).map((low, row) => [low, columnToValues(max)[row]]);
}

test("S4: a string's maximum rises above all that start with it, and no higher", () => {
  expect(boundsOf(table("x string"), ['"a"', '"ab"'], ['"c"', '"cd"'])).toEqual([
    ["a", "ab\u{10ffff}"],
    ["c", "cd\u{10ffff}"],
  ]);
});

test("S4: a maximum that ends in U+FFFD rises above its prefix followed by the last code point", () => {
  const maxes = boundsOf(table("x string"), ['"a"', '"ab\ufffd"'], ['"c"', '"cd\ufffd"']).map(([, max]) => max);
  expect(maxes).toEqual(["ab\u{10ffff}\u{10ffff}", "cd\u{10ffff}\u{10ffff}"]);
});

test("S3: a checkpoint's own columns stay as they are, and the last timestamp is no maximum", () => {
  const { type } = parseSchema("add struct<path: string, stats_parsed: struct<maxValues: struct<x: timestamp_ntz>>>")
    .fields[0];
  const row = { path: "f", stats_parsed: { maxValues: { x: "1970-01-01T00:00:00" } } };
  const adds = columnFromValues(type, [row, row, { path: "g", stats_parsed: { maxValues: {} } }]);
  const logged = adds.children[1].children[0].children[0];
  logged.values[1] = 2n ** 63n - 1n;
  const before = structuredClone(logged);
  const { max } = delta.FileBatch.fromColumn(adds, newBitmap(3, true)).bounds(table("x timestamp_ntz"), ["x"]);
  expect([max.values[0], max.nullCount]).toEqual([1000n, 2]);
  expect(logged).toEqual(before);
});

test("S5: NaN is no minimum, and other doubles are exact", () => {
  expect(boundsOf(table("x double"), ['"NaN"', '"NaN"'], [0.1, 0.1], [0.7, 0.7])).toEqual([
    [null, Number.NaN],
    [0.1, 0.1],
    [0.7, 0.7],
  ]);
});

test("M7: a double that was a float takes in both readings of its bound", () => {
  const floats = table("x float", { "delta.enableTypeWidening": "true" });
  const widened = delta.widenColumn(floats, "x", { kind: "float64" }, context);
  // As floats, 0.1 is a little more and 0.7 a little less.
  expect(boundsOf(widened, [0.1, 0.1], [0.7, 0.7], [-0.1, -0.1])).toEqual([
    [0.1, Math.fround(0.1)],
    [Math.fround(0.7), 0.7],
    [Math.fround(-0.1), -0.1],
  ]);
});

test("S6: a decimal moves by what a double could have lost, and is unknown where that leaves its type", () => {
  const pairs = [
    ["999999999999999", "999999999999999"],
    ["1000000000000000", "1000000000000000"],
    ["-9999999999999990", "9999999999999990"],
    ["-9999999999999989", "9999999999999989"],
  ];
  expect(
    boundsOf(table("x decimal(16,0)"), ...pairs).map((pair) => pair.map((bound) => bound && String(bound))),
  ).toEqual([
    ["999999999999999", "999999999999999"],
    ["999999999999998", "1000000000000002"],
    [null, null],
    ["-9999999999999999", "9999999999999999"],
  ]);
});

test("S3: a timestamp's maximum gains a millisecond, and a long's nothing", () => {
  const time = '"2026-01-01T00:00:00.000Z"';
  const { min, max } = filesWith([[time, time]]).bounds(table("x timestamp"), ["x"]);
  expect([min.values[0], max.values[0]]).toEqual([1_767_225_600_000_000n, 1_767_225_600_001_000n]);
  expect(boundsOf(table("x long"), [1, 2])).toEqual([[1n, 2n]]);
});

test("S8: a count of nulls is believed only where it can be true, and of a list only at zero", () => {
  const counts = (type, ...nulls) => {
    const adds = nulls.map((count) => add("f", { stats: `{"numRecords":2,"nullCount":{"x":${count}}}` }));
    return [...delta.FileBatch.fromAdds(adds).bounds(table(`x ${type}`), ["x"]).nullCounts];
  };
  expect(counts("int", 0, 1, 2, 3)).toEqual([0, 1, 2, Number.NaN]);
  expect(counts("array<int>", 0, 1, 2)).toEqual([0, Number.NaN, Number.NaN]);
});

test.each([
  ["int", [1, 1]],
  ["double", [null, 1]],
])("of a converted file's %s, what a footer may have wrong is forgotten, and no more", (type, mins) => {
  const stats = '{"numRecords":2,"minValues":{"x":1},"maxValues":{"x":2},"nullCount":{"x":0}}';
  const paths = ["converted.parquet", "part-80a083e8-7026-4e79-81be-64bd76c43a11.parquet"];
  const files = delta.FileBatch.fromAdds(paths.map((path) => add(path, { stats })));
  const { min, nullCounts } = files.firstHandBounds(table(`x ${type}`), ["x"]);
  expect([columnToValues(min), [...nullCounts]]).toEqual([mins, [Number.NaN, 0]]);
});
