import fc from "fast-check";
import { expect, test } from "vitest";
import { orderKeys, RankBuckets, sortKeys, stringColumn } from "../src/index.ts";

const settings = { seed: 9, numRuns: 60 };
const compareNumbers = (a, b) => Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || Number(a > b) - Number(a < b);
const compareText = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const nullsFirst = (compare) => (a, b) =>
  a === null || b === null ? Number(a !== null) - Number(b !== null) : compare(a, b);

function bitmap(flags) {
  const bits = new Uint8Array(Math.ceil(flags.length / 8));
  for (const [row, flag] of flags.entries()) bits[row >> 3] |= Number(flag) << (row & 7);
  return bits;
}

const validity = (values) => bitmap(values.map((value) => value !== null));
const typed = (Values, filler) => (values) => ({
  values: Values.from(values, (value) => value ?? filler),
  validity: validity(values),
});
const wide = (values) => ({
  values: BigInt64Array.from(values.flatMap((value) => [value ?? 5n, (value ?? 5n) >> 64n])),
  length: values.length,
  validity: validity(values),
});
const dictionary = (values) => ({
  indices: Int32Array.from(values, (_, row) => values.length - 1 - row),
  dictionary: stringColumn(values.map((value) => value ?? "z").reverse()),
  validity: validity(values),
});
const booleans = (values) => ({
  layout: "bits",
  values: bitmap(values),
  length: values.length,
  validity: validity(values),
});
const texts = fc
  .tuple(fc.constantFrom("", "https://example/"), fc.string({ unit: fc.constantFrom("\0", "a", "～", "😀") }))
  .map((parts) => parts.join(""));
const longs = fc.oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(2n ** 62n, 2n ** 62n + 9n));

const NARROW = [
  ["booleans", fc.boolean(), booleans, compareNumbers],
  ["shorts", fc.integer({ min: -32768, max: 32767 }), typed(Int16Array, 5), compareNumbers],
  ["ints", fc.integer(), typed(Int32Array, 5), compareNumbers],
  ["unsigned ints", fc.nat(2 ** 32 - 1), typed(Uint32Array, 5), compareNumbers],
  ["longs", longs, typed(BigInt64Array, 5n), compareNumbers],
  ["unsigned longs", fc.bigInt(0n, 2n ** 64n - 1n), typed(BigUint64Array, 5n), compareNumbers],
  ["floats", fc.float(), typed(Float32Array, 5), compareNumbers],
  [
    "doubles",
    fc.oneof(fc.double(), fc.constantFrom(0, -0, Number.NaN, -Infinity, Infinity)),
    typed(Float64Array, 5),
    compareNumbers,
  ],
];
const WIDE = [
  ["decimals", fc.oneof(longs, fc.bigInt(-(10n ** 38n), 10n ** 38n)), wide, compareNumbers],
  ["strings", texts, stringColumn, compareText],
  ["dictionary strings", texts, dictionary, compareText],
];
const columnOf = (arbitrary) => fc.array(fc.option(arbitrary), { maxLength: 40, size: "max" });

test.each([...NARROW, ...WIDE])(
  "coordinates keep the order of %s, and tell the sampled ones apart",
  (_, arbitrary, build, compareValues) => {
    const compare = nullsFirst(compareValues);
    fc.assert(
      fc.property(columnOf(arbitrary), columnOf(arbitrary), (sample, others) => {
        const buckets = new RankBuckets(build(sample), { bits: 32 });
        const all = [...sample, ...others].sort(compare);
        const coordinates = buckets.coordinates(build(all));
        expect(coordinates).toEqual(coordinates.toSorted());
        const seen = sample.toSorted(compare);
        const own = buckets.coordinates(build(seen));
        expect(seen.slice(1).map((_, i) => own[i] < own[i + 1])).toEqual(
          seen.slice(1).map((value, i) => compare(seen[i], value) < 0),
        );
      }),
      settings,
    );
  },
);

test.each(NARROW)("order keys sort %s stably, with nulls first", (_, arbitrary, build, compare) => {
  fc.assert(
    fc.property(columnOf(arbitrary), (values) => {
      const expected = [...values.keys()].sort((a, b) => nullsFirst(compare)(values[a], values[b]));
      expect([...sortKeys(orderKeys(build(values)))]).toEqual(expected);
    }),
    settings,
  );
});

test("J2: strings and fixed-width bytes sort by byte", () => {
  expect([...sortKeys(orderKeys(stringColumn(["😀", "～", null, "", "abcdefgi", "abcdefgh"])))]).toEqual([
    2, 3, 5, 4, 1, 0,
  ]);
  expect([...sortKeys(orderKeys({ values: Uint8Array.of(200, 0, 1, 255, 1, 2), length: 3 }))]).toEqual([2, 1, 0]);
});

test("Q9: coordinates come from ranks, so skewed values fill the buckets evenly", () => {
  const values = Float64Array.from({ length: 80_000 }, (_, row) => Math.exp((row % 8000) / 100));
  const counts = Array(8).fill(0);
  for (const bucket of new RankBuckets({ values }, { bits: 3, sampleSize: 8000 }).coordinates({ values }))
    counts[bucket]++;
  for (const count of counts) expect(Math.abs(count - 10_000)).toBeLessThan(1000);
});

test("Q9: a few values, even beside a dominant one, differ in the highest bits", () => {
  const spread = (sample) => [
    ...new RankBuckets({ values: Int32Array.from(sample) }, { bits: 16 }).coordinates({
      values: Int32Array.of(1, 2, 3, 4),
    }),
  ];
  expect(spread([1, 2, 3, 4])).toEqual([0, 0x4000, 0x8000, 0xc000]);
  expect(spread([...Array(997).fill(1), 2, 2, 3, 4])).toEqual([0, 0x8000, 0xc000, 0xe000]);
});

test("a column of the wrong shape or kind is refused", () => {
  const buckets = new RankBuckets({ values: Int32Array.of(1, 2) }, { bits: 4 });
  const columns = [
    stringColumn(["a"]),
    { values: [1] },
    Int32Array.of(1),
    { values: Int32Array.of(1, 2), length: 1 },
    { values: new Int32Array(9), validity: new Uint8Array(1) },
    { indices: Int32Array.of(1), dictionary: stringColumn(["a"]) },
  ];
  for (const column of columns)
    expect(() => buckets.coordinates(column)).toThrow(expect.objectContaining({ code: "INVALID_VALUE" }));
});
