import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Curve } from "../src/index.ts";

const settings = { seed: 6, numRuns: 150 };
const code = (name) => expect.objectContaining({ code: name });
const distance = (a, b) => a.reduce((sum, value, i) => sum + Math.abs(value - b[i]), 0);
const shapes = fc.record({ dimensions: fc.integer({ min: 1, max: 16 }), bits: fc.integer({ min: 1, max: 32 }) });
const smallShapes = fc
  .constantFrom([1, 6], [2, 1], [2, 5], [3, 3], [4, 2], [5, 2], [9, 1])
  .map(([dimensions, bits]) => ({ dimensions, bits }));
const pointIn = ({ dimensions, bits }) =>
  fc.array(fc.integer({ min: 0, max: 2 ** bits - 1 }), { minLength: dimensions, maxLength: dimensions });
const withPoints = (arbitrary) =>
  arbitrary.chain((shape) => fc.tuple(fc.constant(shape), pointIn(shape), pointIn(shape)));

/** Every point of a small grid, as one array for each dimension. */
function grid({ dimensions, bits }) {
  return Array.from({ length: dimensions }, (_, dimension) =>
    Uint32Array.from({ length: 2 ** (dimensions * bits) }, (_, row) => (row >>> (dimension * bits)) % 2 ** bits),
  );
}

test("a Z-order key is the coordinates' bits, taken in turn", () => {
  fc.assert(
    fc.property(withPoints(shapes), ([shape, point]) => {
      const digits = point.map((coordinate) => coordinate.toString(2).padStart(shape.bits, "0"));
      const interleaved = Array.from({ length: shape.bits }, (_, level) => digits.map((text) => text[level]).join(""));
      expect(new Curve({ kind: "zorder", ...shape }).encode(point)).toBe(BigInt(`0b${interleaved.join("")}`));
    }),
    settings,
  );
});

test("Hilbert neighbours are adjacent, at any size", () => {
  const cases = shapes.chain((shape) => {
    const keyBits = shape.dimensions * shape.bits;
    return fc.tuple(fc.constant(shape), fc.bigInt(1n, 2n ** BigInt(keyBits) - 1n), fc.nat(keyBits - 1));
  });
  fc.assert(
    fc.property(cases, ([shape, random, zeros]) => {
      // Trailing zeros put the step on the boundary between two large cells.
      const key = (random >> BigInt(zeros)) << BigInt(zeros) || random;
      const curve = new Curve({ kind: "hilbert", ...shape });
      expect(distance(curve.decode(key - 1n), curve.decode(key))).toBe(1);
    }),
    { ...settings, numRuns: 1000 },
  );
});

describe.each(["zorder", "hilbert"])("%s", (kind) => {
  test.each([
    [1, 14],
    [2, 7],
    [3, 5],
    [4, 3],
    [6, 2],
    [7, 2],
    [16, 1],
  ])("visits each point once, in %i dimensions of %i bits", (dimensions, bits) => {
    const curve = new Curve({ kind, dimensions, bits });
    const points = grid(curve);
    const [keys] = curve.encodeMany(points);
    const ascending = keys.toSorted();
    expect(ascending.every((key, row) => key === row)).toBe(true);
    expect(curve.decodeMany([keys]).every((column, i) => column.every((value, row) => value === points[i][row]))).toBe(
      true,
    );
    const path = curve.decodeMany([ascending]);
    const at = (row) => path.map((column) => column[row]);
    expect(ascending.every((row) => row === 0 || distance(at(row - 1), at(row)) === 1)).toBe(
      kind === "hilbert" || dimensions === 1,
    );
  });

  test("decoding undoes encoding, singly and in bulk", () => {
    fc.assert(
      fc.property(withPoints(shapes), ([shape, a, b]) => {
        const curve = new Curve({ kind, ...shape });
        expect(curve.decode(curve.encode(a))).toEqual(a);
        const points = a.map((value, i) => new Uint32Array(256).fill(value).fill(b[i], 255));
        const keys = curve.encodeMany(points);
        expect([curve.keyAt(keys, 0), curve.keyAt(keys, 255)]).toEqual([curve.encode(a), curve.encode(b)]);
        expect(curve.decodeMany(keys).map((column) => column[255])).toEqual(b);
      }),
      settings,
    );
  });

  test("ranges cover a box exactly, and fewer ranges still cover it", () => {
    fc.assert(
      fc.property(withPoints(smallShapes), fc.integer({ min: 1, max: 5 }), ([shape, a, b], maxRanges) => {
        const curve = new Curve({ kind, ...shape });
        const [min, max] = [Math.min, Math.max].map((pick) => a.map((value, i) => pick(value, b[i])));
        const points = grid(curve);
        const inside = curve
          .encodeMany(points)[0]
          .filter((_, row) => points.every((column, i) => column[row] >= min[i] && column[row] <= max[i]));
        const expected = [];
        for (const key of Array.from(inside.sort(), BigInt)) {
          if (expected.at(-1)?.last === key - 1n) expected.at(-1).last = key;
          else expected.push({ first: key, last: key });
        }
        expect(curve.ranges(min, max)).toEqual(expected);
        const loose = curve.ranges(min, max, { maxRanges });
        expect(loose.length).toBeLessThanOrEqual(maxRanges);
        expect(loose.every((range, i) => i === 0 || range.first > loose[i - 1].last + 1n)).toBe(true);
        expect(
          expected.every(({ first, last }) => loose.some((range) => range.first <= first && last <= range.last)),
        ).toBe(true);
      }),
      settings,
    );
  });

  test("a box in the largest grid is found without walking the grid", () => {
    const curve = new Curve({ kind, dimensions: 16, bits: 32 });
    const point = Array.from({ length: 16 }, (_, i) => 2 ** 32 - 1 - i * 7919);
    expect(curve.ranges(point, point)).toEqual([{ first: curve.encode(point), last: curve.encode(point) }]);
    expect(curve.ranges(point, point.with(3, 0))).toEqual([]);
    expect(curve.ranges(Array(16).fill(1), point, { maxRanges: 4 }).length).toBeLessThanOrEqual(4);
  });
});

test("what is out of range is refused, not wrapped", () => {
  const options = { kind: "hilbert", dimensions: 2, bits: 4 };
  for (const slip of [{ dimensions: 17 }, { bits: 0 }, { kind: "z" }, { size: 1 }]) {
    expect(() => new Curve({ ...options, ...slip })).toThrow(code("INVALID_OPTION"));
  }
  const curve = new Curve(options);
  for (const point of [[16, 0], [-1, 0], [0.5, 0], [1]])
    expect(() => curve.encode(point)).toThrow(code("INVALID_VALUE"));
  for (const key of [256n, -1n, 1]) expect(() => curve.decode(key)).toThrow(code("INVALID_VALUE"));
  for (const second of [Uint32Array.of(16), Uint32Array.of(1, 2), [1]]) {
    expect(() => curve.encodeMany([Uint32Array.of(1), second])).toThrow(code("INVALID_VALUE"));
  }
  const wide = new Curve({ kind: "zorder", dimensions: 2, bits: 32 });
  expect(() => wide.ranges([1, 1], [2 ** 32 - 2, 2 ** 32 - 2])).toThrow(code("LIMIT_EXCEEDED"));
});
