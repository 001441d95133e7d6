import fc from "fast-check";
import { expect, test } from "vitest";
import * as columnar from "../src/index.ts";
import { typedValues } from "./arbitraries.ts";

const { columnFromValues, columnToValues, parseType } = columnar;
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 150 });
const string = parseType("string");

function mask(flags) {
  const bits = columnar.newBitmap(flags.length);
  for (const [index, flag] of flags.entries()) if (flag) columnar.setBit(bits, index);
  return bits;
}

test("slice, take, filter and concat agree with the same steps on arrays", () => {
  check(typedValues, fc.nat(), fc.array(fc.nat()), ({ type, values }, cut, picks) => {
    const at = cut % (values.length + 1);
    const whole = columnFromValues(type, values);
    const [head, tail] = [columnar.sliceColumn(whole, 0, at), columnar.sliceColumn(whole, at, values.length)];
    const rest = values.slice(at);
    expect(columnToValues(tail)).toStrictEqual(rest);
    expect(tail.nullCount).toBe(rest.filter((value) => value === null).length);
    expect(columnToValues(columnar.concatColumns([tail, head, tail]))).toStrictEqual([
      ...rest,
      ...values.slice(0, at),
      ...rest,
    ]);
    const indices = picks.map((pick) => (pick % (rest.length + 1)) - 1);
    expect(columnToValues(columnar.takeColumn(tail, Int32Array.from(indices)))).toStrictEqual(
      indices.map((index) => rest[index] ?? null),
    );
    const keep = rest.map((_, index) => (picks[index] ?? index) % 2 === 0);
    expect(columnToValues(columnar.filterColumn(tail, mask(keep)))).toStrictEqual(
      rest.filter((_, index) => keep[index]),
    );
    if (rest.length > 0)
      expect(columnToValues(columnar.repeatValue(tail, 0, 11))).toStrictEqual(Array(11).fill(rest[0]));
    expect(columnToValues(columnar.conformColumn(tail, structuredClone(type)))).toStrictEqual(rest);
  });
});

test("equal rows group together, however they are laid out", () => {
  check(typedValues, ({ type, values }) => {
    const column = columnFromValues(type, [...values, ...values]);
    const compare = columnar.comparator(column, column);
    const groups = columnar.groupRows([column]);
    for (const group of groups) {
      expect([...group]).toEqual([...Array(column.length).keys()].filter((row) => compare(group[0], row) === 0));
      expect(group).toContain(group[0] + values.length);
    }
    expect(groups.reduce((sum, group) => sum + group.length, 0)).toBe(column.length);
  });
});

test("dictionary columns join, hash and compare as their values do", () => {
  const parts = ["b", "a"].map((value) => columnar.repeatValue(columnFromValues(string, [value]), 0, 3));
  const joined = columnar.maskColumn(columnar.concatColumns(parts), mask([1, 1, 1, 1, 0, 1]));
  const plain = columnFromValues(string, ["b", "b", "b", "a", null, "a"]);
  expect(joined.layout).toBe("dictionary");
  expect(columnToValues(columnar.decodeDictionary(joined))).toEqual(["b", "b", "b", "a", null, "a"]);
  expect(columnar.hashColumns([joined])).toEqual(columnar.hashColumns([plain]));
  expect([...columnar.sortIndices([joined])]).toEqual([4, 3, 5, 0, 1, 2]);
});

test.each([
  ["double", [null, -Infinity, -1, 0, 5e-324, Infinity, NaN]],
  ["long", [null, -(2n ** 63n), -1n, 0n, 2n ** 31n, 2n ** 32n, 2n ** 63n - 1n]],
  ["uint64", [0n, 2n ** 63n - 1n, 2n ** 63n, 2n ** 64n - 1n]],
  ["decimal(38,1)", ["-99999999999999999999.9", "-0.1", "0.0", "922337203685477580.8", "99999999999999999999.9"]],
  ["string", [null, "", "a", "ab", "\uFF5E", "😀"]],
  ["array<int>", [null, [], [null], [1], [1, 0], [2]]],
])("J2: %s sorts in Spark's order", (ddl, sorted) => {
  const column = columnFromValues(parseType(ddl), sorted.toReversed());
  expect(columnToValues(columnar.takeColumn(column, columnar.sortIndices([column])))).toEqual(sorted);
});

test("J2: text compares as its UTF-8 bytes do", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "é", "\uFF5E", "😀", "😁") });
  check(text, text, (a, b) => Math.sign(columnar.compareText(a, b)) === Buffer.compare(Buffer.from(a), Buffer.from(b)));
});

test("J4: composite keys tell NULL from its name, and one split of a text from another", () => {
  const keys = [columnFromValues(string, [null, "null", "a,b", "a"]), columnFromValues(string, ["x", "x", "c", "b,c"])];
  expect(columnar.groupRows(keys)).toHaveLength(4);
  expect(columnar.groupRows([columnFromValues(parseType("double"), [0, -0, NaN, NaN])])).toHaveLength(2);
});

test("bits are copied between any two offsets", () => {
  const flags = fc.array(fc.boolean(), { minLength: 90, maxLength: 90 });
  check(flags, flags, fc.nat(20), fc.nat(20), fc.nat(70), (from, to, fromStart, toStart, length) => {
    const bits = mask(to);
    columnar.copyBits(mask(from), fromStart, bits, toStart, length);
    const expected = to.toSpliced(toStart, length, ...from.slice(fromStart, fromStart + length));
    expect([...columnar.bitsToIndices(bits, 90)]).toEqual(expected.flatMap((flag, index) => (flag ? [index] : [])));
  });
});

test("nextSetBit agrees with a look at each bit, across long gaps and at any alignment", () => {
  const place = fc.nat(9000);
  check(fc.array(place, { maxLength: 4 }), place, place, fc.nat(3), (set, start, end, alignment) => {
    const bits = new Uint8Array(alignment + Math.ceil(end / 8)).subarray(alignment);
    for (const index of set) columnar.setBit(bits, index);
    expect(columnar.nextSetBit(bits, start, end)).toBe(Math.min(end, ...set.filter((index) => index >= start)));
  });
});
