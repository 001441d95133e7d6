import fc from "fast-check";
import { RoaringBitmap32, roaringLibraryInitialize } from "roaring-wasm";
import { beforeAll, expect, test } from "vitest";
import { Roaring32, Roaring64 } from "../src/index.ts";

beforeAll(() => roaringLibraryInitialize());

const settings = { seed: 2, numRuns: 60 };
const code = (name) => expect.objectContaining({ code: name });
const same = (a, b) => a.length === b.length && a.every((value, i) => value === b[i]);
const range = (start, count, step = 1) => Array.from({ length: count }, (_, i) => start + i * step);

// Stretches with these steps make runs, bitsets and arrays, and overlap in a few containers.
const stretch = fc
  .tuple(
    fc.constantFrom(0, 0, 0, 2 ** 31 - 70_000, 2 ** 32 - 400_000),
    fc.nat(140_000),
    fc.constantFrom(1, 3, 40, 900, 4096, 4097, 6000),
    fc.constantFrom(1, 1, 2, 7, 33),
  )
  .map(([base, start, count, step]) => range(base + start, count, step));
const values = fc.array(stretch, { maxLength: 5 }).map((parts) => parts.flat());

function referee(members) {
  const bitmap = new RoaringBitmap32(members);
  bitmap.runOptimize();
  return bitmap;
}

test("random sets cross to roaring-wasm and back", () => {
  fc.assert(
    fc.property(values, (members) => {
      const theirs = referee(members);
      const ours = Roaring32.from(members);
      const expected = theirs.toArray();
      expect(same(ours.toArray(), expected)).toBe(true);
      expect([ours.cardinality, ours.maximum]).toEqual([expected.length, expected.at(-1)]);
      expect(same(RoaringBitmap32.deserialize(ours.serialize(), "portable").toArray(), expected)).toBe(true);
      expect(same(Roaring32.deserialize(theirs.serialize("portable")).toArray(), expected)).toBe(true);
      for (const member of members.filter((_, i) => i % 499 === 0)) {
        expect([ours.has(member), ours.has(member + 1)]).toEqual([true, theirs.has(member + 1)]);
      }
    }),
    settings,
  );
});

test.each([
  ["union", "or"],
  ["intersection", "and"],
  ["difference", "andNot"],
  ["symmetricDifference", "xor"],
])("%s agrees with roaring-wasm and leaves its inputs alone", (ours, theirs) => {
  fc.assert(
    fc.property(values, values, (a, b) => {
      const left = Roaring32.from(a);
      const before = left.serialize();
      const result = left[ours](Roaring32.from(b));
      const expected = RoaringBitmap32[theirs](referee(a), referee(b)).toArray();
      expect(same(RoaringBitmap32.deserialize(result.serialize(), "portable").toArray(), expected)).toBe(true);
      result.addRange(0, 200_000);
      expect(same(left.serialize(), before)).toBe(true);
    }),
    settings,
  );
});

test("masks at any offset agree with a Set, in both directions", () => {
  fc.assert(
    fc.property(
      values,
      fc.constantFrom(0, 2 ** 32 - 70_000, 2 ** 52),
      fc.nat(90_000),
      fc.nat(150_000),
      (lows, base, skip, length) => {
        const members = new Set(lows.map((low) => base + low));
        const first = base + skip;
        const inside = [...members]
          .filter((member) => member >= first && member < first + length)
          .sort((a, b) => a - b);
        const expected = new Uint8Array(Math.ceil(length / 8));
        for (const member of inside) expected[(member - first) >> 3] |= 1 << ((member - first) & 7);
        expect(same(Roaring64.from([...members]).toMask(first, length), expected)).toBe(true);
        if (length % 8 !== 0) expected[expected.length - 1] |= 0xff << (length % 8);
        expect(same(new Roaring64().addMask(first, expected, length).toArray(), inside)).toBe(true);
      },
    ),
    { ...settings, numRuns: 150 },
  );
});

test("any series of changes agrees with a Set, and leaves clones as they were", () => {
  // Few keys, so that containers of every kind meet, empty out and come back.
  const members = fc
    .array(fc.tuple(fc.nat(14), fc.nat(9), fc.constantFrom(1, 2, 5, 70, 2100), fc.constantFrom(1, 3)), {
      maxLength: 14,
    })
    .map((parts) => parts.flatMap(([key, low, count, step]) => range(key * 2 ** 30 + low, count, step)));
  const [both, keeps] = [(a, b) => a && b, { union: (a, b) => a || b, difference: (a, b) => a && !b }];
  Object.assign(keeps, { intersection: both, symmetricDifference: (a, b) => a !== b });
  const step = fc.tuple(fc.constantFrom("addMany", "add", "remove", "reload", ...Object.keys(keeps)), members);
  const sorted = (set) => Array.from(Float64Array.from(set).sort());
  fc.assert(
    fc.property(fc.array(step, { minLength: 4, maxLength: 10 }), (steps) => {
      let [ours, model] = [new Roaring64(), new Set()];
      for (const [name, given] of steps) {
        const [clone, before] = [ours.clone(), sorted(model)];
        const some = name === "addMany" || name in keeps ? given : (name === "add" ? given : before).slice(0, 80);
        if (name === "addMany") ours.addMany(some);
        else if (name === "reload") ours = Roaring64.deserialize(ours.serialize());
        else if (name in keeps) ours = ours[name](Roaring64.from(some));
        else for (const member of some) ours[name](member);
        const [other, keep] = [new Set(some), keeps[name] ?? (name === "remove" ? keeps.difference : keeps.union)];
        model = new Set([...model, ...some].filter((member) => keep(model.has(member), other.has(member))));
        expect(same(ours.toArray(), sorted(model))).toBe(true);
        expect([ours.cardinality, ours.maximum]).toEqual([model.size, sorted(model).at(-1)]);
        expect(same(clone.toArray(), before)).toBe(true);
      }
    }),
    { ...settings, numRuns: 120 },
  );
});

test("adding merges with what is there", () => {
  const rows = new Roaring64().add(9).addRange(65_534, 65_538).addMask(7, Uint8Array.of(0b1011), 3).addMany([3n, 1, 1]);
  expect(rows.toArray()).toEqual([1, 3, 7, 8, 9, 65_534, 65_535, 65_536, 65_537]);
  expect(rows.equals(rows.clone())).toBe(true);
  expect(
    rows.equals(
      rows
        .clone()
        .add(2)
        .difference(Roaring64.from([1])),
    ),
  ).toBe(false);
});

test("D4: rows at the edges of containers, of int32 and of buckets survive", () => {
  const edges = [65_535, 65_536, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 53 - 1];
  expect(Roaring64.deserialize(Roaring64.from(edges).serialize()).toArray()).toEqual(edges);
  const huge = Roaring64.deserialize(Roaring64.from([2n ** 64n - 1n, 2n ** 53n + 1n, 5]).serialize());
  expect([...huge.bigints()]).toEqual([5n, 2n ** 53n + 1n, 2n ** 64n - 1n]);
  expect([huge.maximum, huge.has(2n ** 53n)]).toEqual([2n ** 64n - 1n, false]);
  expect(() => huge.toArray()).toThrow(code("LIMIT_EXCEEDED"));
});

test.each([
  ["4096 values are an array", range(0, 4096, 2)],
  ["4097 values are a bitset", range(0, 4097, 2)],
  ["three run containers have no offsets", [0, 1, 2].flatMap((key) => range(key * 65_536, 50))],
  ["four run containers have offsets", [0, 1, 2, 3].flatMap((key) => range(key * 65_536, 50))],
  ["a full container is one run", range(0, 65_536)],
  ["an empty bitmap is a cookie and a count", []],
])("D4: %s, byte for byte as in roaring-wasm", (_, members) => {
  expect(same(Roaring32.from(members).serialize(), referee(members).serialize("portable"))).toBe(true);
});

test("a value out of range is refused, not wrapped, and nothing is added", () => {
  const rows = new Roaring32();
  for (const value of [-1, -1n, 1.5, Number.NaN, 2 ** 32, "1", null]) {
    expect(() => rows.addMany([1, 70_000, value])).toThrow(code("INVALID_VALUE"));
  }
  expect(() => rows.addRange(2 ** 32 - 1, 2 ** 32 + 1)).toThrow(code("INVALID_VALUE"));
  expect(() => rows.addMask(0, new Uint8Array(1), 9)).toThrow(code("INVALID_VALUE"));
  expect(() => rows.union(new Roaring64())).toThrow(code("INVALID_VALUE"));
  expect(() => Roaring64.from([2 ** 53])).toThrow(code("INVALID_VALUE"));
  expect(rows.isEmpty).toBe(true);
});

test("a damaged bitmap is refused, or is still a well-formed set", () => {
  const bytes = Roaring64.from([
    1,
    5,
    9,
    ...range(70_000, 99),
    ...range(70_200, 99),
    2 ** 18,
    2 ** 19,
    2 ** 32,
  ]).serialize();
  for (let at = 0; at < bytes.length; at++) {
    expect(() => Roaring64.deserialize(bytes.subarray(0, at))).toThrow(code("CORRUPT_DATA"));
    for (const flip of [1, 8, 128]) {
      let rows = new Roaring64();
      try {
        rows = Roaring64.deserialize(bytes.with(at, bytes[at] ^ flip));
      } catch (error) {
        expect(error.code).toBe("CORRUPT_DATA");
      }
      const members = [...rows.bigints()];
      expect(members.length).toBe(rows.cardinality);
      expect(members.every((member, i) => i === 0 || member > members[i - 1])).toBe(true);
    }
  }
  const bitset = Roaring32.from(range(0, 5000, 2)).serialize();
  expect(() => Roaring32.deserialize(bitset.with(-1, 1))).toThrow(/bitset/);
});

test.each([Roaring32, Roaring64])("members come from any iterable, and nothing else is taken for none", (Bitmap) => {
  const members = [70_000, 3, 4n];
  for (const given of [new Set(members), members.values(), { length: 3, ...members }, Roaring64.from(members)]) {
    expect(Bitmap.from(given).toArray()).toEqual([3, 4, 70_000]);
  }
  expect(
    Bitmap.from([1])
      .addMany(new Set([2]))
      .toArray(),
  ).toEqual([1, 2]);
  for (const given of [3, "", "34", {}, null, undefined, new ArrayBuffer(8), new Map([[1, 2]]), Promise.resolve([1])])
    expect(() => Bitmap.from(given)).toThrow(code("INVALID_VALUE"));
  expect(() => new Bitmap().addMask(0, [1], 1)).toThrow(code("INVALID_VALUE"));
  expect(() => new Bitmap().union(new Set([1]))).toThrow(code("INVALID_VALUE"));
  expect(() => new Bitmap().equals(new Set())).toThrow(code("INVALID_VALUE"));
});

test("a value out of order is refused at every place of every array, and a fall between arrays is not", () => {
  for (const lead of [[], range(0, 500)]) {
    // Each container starts below where the one before it ended. The run puts the arrays at odd bytes.
    const sizes = [1, 2, 3, 7, 4, 1, 9, 5];
    const arrays = sizes.map((size, key) => range((key + 1) * 65536 + 60_000 - 7000 * key, size, 3));
    const bitmap = new RoaringBitmap32([...lead, ...arrays.flat()]);
    bitmap.runOptimize();
    const bytes = bitmap.serialize("portable");
    expect([...Roaring32.deserialize(bytes)]).toEqual([...lead, ...arrays.flat()]);
    let at = bytes.length - 2 * arrays.flat().length;
    for (const size of sizes) {
      for (let place = 1; place < size; place++) {
        const repeated = new Uint8Array(bytes).copyWithin(at + 2 * place, at + 2 * place - 2, at + 2 * place);
        expect(() => Roaring32.deserialize(repeated)).toThrow(/an array is out of order/);
      }
      at += 2 * size;
    }
  }
});
