import fc from "fast-check";
import { expect, test } from "vitest";
import {
  columnFromValues,
  decodeVariant,
  encodeVariant,
  encodeVariantMetadata,
  parseJson,
  parseType,
  VariantMetadata,
  VariantWriter,
  variantElements,
  variantFields,
  variantToJson,
} from "../src/index.ts";

const NO_NAMES = Uint8Array.of(1, 0, 0);
const code = (name) => expect.objectContaining({ code: name });

function roundTrip(input, convert?) {
  const { metadata, value } = encodeVariant(input);
  return decodeVariant(metadata, value, convert);
}

function jsonOf(input) {
  const { metadata, value } = encodeVariant(input);
  return variantToJson(metadata, value);
}

test("random values come back exactly", () => {
  const values = [
    fc.constant(null),
    fc.boolean(),
    fc.integer(),
    fc.integer({ min: -40_000, max: 40_000 }),
    fc.double(),
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    fc.string({ unit: "binary", maxLength: 30 }),
    fc.uint8Array(),
  ];
  fc.assert(
    fc.property(fc.anything({ values, key: fc.string({ unit: "binary" }), maxDepth: 3 }), (value) => {
      expect(roundTrip(value)).toEqual(value);
    }),
    { seed: 3, numRuns: 300 },
  );
});

test("an object's bytes are as the specification lays them out", () => {
  const { metadata, value } = encodeVariant({ b: 1, a: ["x"] });
  expect([...metadata]).toEqual([1, 2, 0, 1, 2, 0x62, 0x61]);
  expect([...value]).toEqual([2, 2, 1, 0, 2, 0, 8, 12, 1, 3, 1, 0, 2, 5, 0x78]);
  const fields = variantFields(value);
  expect(fields.map(({ id, value }) => [id, [...value]])).toEqual([
    [1, [3, 1, 0, 2, 5, 0x78]],
    [0, [12, 1]],
  ]);
  expect(variantElements(fields[0].value)).toEqual([Uint8Array.of(5, 0x78)]);
  expect([variantFields(fields[0].value), variantElements(value)]).toEqual([undefined, undefined]);
  const names = new VariantMetadata(metadata);
  expect([names.size, names.nameOf(0), names.idOf("a"), names.idOf("c")]).toEqual([2, "b", 1, undefined]);
});

test("large objects and arrays take wider counts, ids and offsets", () => {
  const wide = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`key ${i}`, "x".repeat(i * 2)]));
  expect(roundTrip([wide, Array(256).fill(1)])).toEqual([wide, Array(256).fill(1)]);
});

test("J2: fields are in UTF-8 order", () => {
  expect(jsonOf({ "😀": 1, "～": 2, 9: 3, 10: 4 })).toBe('{"10":4,"9":3,"～":2,"😀":1}');
});

test("J4: a field may be named __proto__", () => {
  const result = roundTrip(JSON.parse('{"__proto__":{"x":1},"constructor":"\\uFEFFa"}'));
  expect(Object.entries(result)).toEqual([
    ["__proto__", { x: 1 }],
    ["constructor", "\uFEFFa"],
  ]);
  expect(Object.getPrototypeOf(result)).toBe(Object.prototype);
});

test("J1: JSON numbers keep every digit, or are refused", () => {
  const text = `[9007199254740993,1.50,-0.05000000000000000000001,-${"9".repeat(38)},-0.0,1234567890.120]`;
  expect(jsonOf(parseJson(text))).toBe(text);
  expect(roundTrip(parseJson("[1E3,1.0E300]"))).toEqual([1000, 1e300]);
  for (const number of ["9".repeat(39), `0.${"1".repeat(39)}`, "1e400", "1e-400"]) {
    expect(() => encodeVariant(parseJson(number))).toThrow(code("INVALID_VALUE"));
  }
});

test("convert gives JSON-safe or loose values", () => {
  const input = [
    5n,
    parseJson("1.50"),
    new Date(-1),
    Uint8Array.of(255),
    Number.NaN,
    new Map([
      ["a", undefined],
      ["b", 1],
    ]),
  ];
  const time = "1969-12-31T23:59:59.999000Z";
  expect(roundTrip(input, "json")).toStrictEqual(["5", "1.50", time, "/w==", "NaN", { b: 1 }]);
  expect(roundTrip(input, "loose")).toEqual([5, 1.5, new Date(-1), Uint8Array.of(255), Number.NaN, { b: 1 }]);
});

test.each([
  ["int", 7, 5],
  ["float", 1.5, 14],
  ["decimal(9,2)", "-1.23", 8],
  ["decimal(10,2)", "-1.23", 9],
  ["decimal(19,2)", "-1.23", 10],
  ["date", "0001-01-01", 11],
  ["timestamp", "2024-06-15T19:30:45.000001Z", 12],
  ["timestamp_ntz", "2024-06-15T19:30:45.000001", 13],
  ["boolean", false, 2],
  ["string", "é".repeat(32), 16],
  ["long", null, 0],
])("a cell of type %s keeps its type", (type, item, id) => {
  const writer = new VariantWriter();
  writer.writeCell(columnFromValues(parseType(type), [null, item]), 1);
  const value = writer.finish();
  expect([value[0] >> 2, decodeVariant(NO_NAMES, value)]).toEqual([id, item]);
});

test("what a variant cannot hold is refused", () => {
  for (const value of [() => 1, new Set(), new Date(Number.NaN), "\ud800", new Map([[1, 1]]), Symbol("s")]) {
    expect(() => encodeVariant([value])).toThrow(code("INVALID_VALUE"));
  }
  const cycle = [];
  cycle.push({ cycle });
  expect(() => encodeVariant(cycle)).toThrow(code("LIMIT_EXCEEDED"));
});

test("depth, shared bytes, repeated fields and unknown types are refused", () => {
  const writer = new VariantWriter();
  writer.endArray([]);
  for (let i = 0; i < 1001; i++) writer.endArray([0]);
  expect(() => decodeVariant(NO_NAMES, writer.finish())).toThrow(code("LIMIT_EXCEEDED"));
  let doubling = [0];
  for (let i = 0; i < 50; i++) doubling = [3, 2, 0, 0, doubling.length, ...doubling];
  expect(() => decodeVariant(NO_NAMES, Uint8Array.from(doubling))).toThrow(/overlap/);
  expect(() => decodeVariant(encodeVariantMetadata(["a", "a"]), Uint8Array.of(2, 2, 0, 1, 0, 1, 2, 0, 0))).toThrow(
    /twice/,
  );
  expect(() => decodeVariant(NO_NAMES, Uint8Array.of(21 << 2))).toThrow(code("UNSUPPORTED_FEATURE"));
  expect(() => decodeVariant(Uint8Array.of(2, 0, 0), Uint8Array.of(0))).toThrow(code("UNSUPPORTED_FEATURE"));
});

test("cut bytes are always refused, and changed ones fail only with a code", () => {
  const whole = encodeVariant({ a: [1, 2n, "é", { b: parseJson("1.50") }], c: Uint8Array.of(1), d: 0.5 });
  for (const [part, bytes] of Object.entries(whole)) {
    const decode = (changed) =>
      decodeVariant(part === "metadata" ? changed : whole.metadata, part === "value" ? changed : whole.value);
    for (let at = 0; at < bytes.length; at++) {
      expect(() => decode(bytes.subarray(0, at))).toThrow(code("CORRUPT_DATA"));
      for (let bit = 0; bit < 8; bit++) {
        try {
          decode(bytes.with(at, bytes[at] ^ (1 << bit)));
        } catch (error) {
          expect(["CORRUPT_DATA", "UNSUPPORTED_FEATURE"]).toContain(error.code);
        }
      }
    }
  }
});

test("a misspelt convert does not round a long", () => {
  const { metadata, value } = encodeVariant(2n ** 53n + 1n);
  expect(() => decodeVariant(metadata, value, "JSON")).toThrow(code("INVALID_OPTION"));
});
