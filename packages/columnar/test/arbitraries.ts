import fc from "fast-check";
import { listOf, mapOf, parseType, structOf } from "../src/index.ts";

const text = fc.oneof(
  fc.string({ unit: "binary", maxLength: 4 }),
  fc.constantFrom("", "a", "\uFEFFa", "😀", "x".repeat(70)),
);
const day = fc.date({ min: new Date("0001-01-01"), max: new Date("9999-12-31"), noInvalidDate: true });

const LEAVES = {
  boolean: fc.boolean(),
  byte: fc.integer({ min: -128, max: 127 }),
  short: fc.integer({ min: -32768, max: 32767 }),
  int: fc.integer(),
  long: fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
  uint64: fc.bigInt({ min: 0n, max: 2n ** 64n - 1n }),
  float: fc.float(),
  double: fc.double(),
  "decimal(38,0)": fc.bigInt({ min: 1n - 10n ** 38n, max: 10n ** 38n - 1n }).map(String),
  string: text,
  binary: fc.uint8Array({ maxLength: 4 }),
  "binary(3)": fc.uint8Array({ minLength: 3, maxLength: 3 }),
  date: day.map((date) => date.toISOString().slice(0, 10)),
  timestamp: day.map((date) => date.toISOString().replace("Z", "123Z")),
};

const orNull = (values) => fc.option(values, { freq: 4 });

function shapes(depth) {
  const leaf = fc.constantFrom(...Object.entries(LEAVES)).map(([ddl, values]) => ({ type: parseType(ddl), values }));
  if (depth === 0) return leaf;
  const inner = shapes(depth - 1);
  return fc.oneof(
    leaf,
    inner.map(({ type, values }) => ({ type: listOf(type), values: fc.array(orNull(values), { maxLength: 3 }) })),
    inner.map(({ type, values }) => ({
      type: mapOf({ kind: "string" }, type),
      values: fc.array(fc.tuple(text, orNull(values)), { maxLength: 3 }).map((pairs) => new Map(pairs)),
    })),
    fc.tuple(inner, inner).map(([a, b]) => ({
      type: structOf([
        { name: "a", type: a.type, nullable: true },
        { name: "b", type: b.type, nullable: true },
      ]),
      values: fc.tuple(orNull(a.values), orNull(b.values)).map(([a, b]) => ({ a, b })),
    })),
  );
}

/** A random type with values of it, in their exact row form. */
export const typedValues = shapes(2).chain(({ type, values }) =>
  fc.array(orNull(values), { maxLength: 40, size: "max" }).map((list) => ({ type, values: list })),
);
