// Code that is compiled after many values of one shape must treat the odd ones that follow as the general code does.
import fc from "fast-check";
import { expect, test } from "vitest";
import { batchFromRows, batchToRows, field, parseSchema, RowCopies, structOf, valueTest } from "../src/index.ts";
import { typedValues } from "./arbitraries.ts";

const ODD_NAME = '"]; throw 1; //\u2028';
const { fields } = parseSchema(
  "id long not null, at timestamp, tags array<struct<k: string, n: int not null>>, m map<string, array<double>>",
);
const schema = {
  fields: [
    field("outer", structOf([...fields, field(ODD_NAME, { kind: "string" }), field("toString", { kind: "int32" })])),
  ],
};
const usual = () => ({
  id: 1,
  at: new Date(5),
  tags: [{ k: "a", n: 2 }],
  m: new Map([["x", [1.5]]]),
  [ODD_NAME]: "z",
  toString: 3,
});
const heirOf = (prototype) => Object.assign(Object.create(prototype), { id: 1 });
const ODD = [
  heirOf({ toString: 4 }),
  heirOf(Object.defineProperty({}, "at", { get: () => new Date(0) })),
  ...[
    null,
    undefined,
    7,
    "text",
    [],
    { id: 2n },
    { ID: 3 },
    { id: 1, ID: 2 },
    {},
    { id: null },
    { id: 1, more: undefined },
  ],
  ...[
    { id: 1.5 },
    { id: 2 ** 40 },
    { at: new Date(Number.NaN) },
    { at: "2026-01-01T00:00:00Z" },
    { more: 1 },
    { [ODD_NAME]: "\ud800" },
  ]
    .concat(
      [null, [], [null], [{ n: 1, k: null }], [{ k: "a" }], [{ k: "a", n: null }], [{ k: "a", n: 1, z: 1 }], "no"].map(
        (tags) => ({ tags }),
      ),
    )
    .concat([null, {}, { y: [] }, new Map([["x", [null, "no"]]]), new Map([[1, []]]), new Map()].map((m) => ({ m })))
    .map((change) => ({ ...usual(), ...change })),
  Object.fromEntries(Object.entries(usual()).reverse()),
];

function outcome(make) {
  try {
    return batchToRows(make()).slice(-3);
  } catch (error) {
    return error.message;
  }
}

test("copies give the rows or the error that the originals do", () => {
  for (const odd of ODD) {
    const rows = [...Array.from({ length: 60 }, usual), odd, usual()].map((outer) => ({ outer }));
    const expected = outcome(() => batchFromRows(rows, schema));
    const copies = new RowCopies(1000);
    for (const row of rows) copies.add(row);
    rows.at(-1).outer.tags[0].n = 9;
    rows.at(-1).outer.m.get("x").pop();
    expect(outcome(() => copies.toBatch(schema))).toEqual(expected);
  }
});

test("a test passes no value that a column refuses, and says the same once it is compiled", () => {
  const tests = [valueTest(schema.fields[0]), valueTest(schema.fields[0])];
  for (let count = 0; count < 2000; count++) expect(tests[1](usual())).toBe(true);
  for (const outer of ODD) {
    expect(tests[1](outer)).toBe(tests[0](outer));
    if (tests[1](outer)) expect(outcome(() => batchFromRows([{ outer }], schema))).toHaveLength(1);
  }
});

test("values of any type come back from their copies", () => {
  const property = fc.property(typedValues, ({ type, values }) => {
    const rows = Array.from({ length: values.length * 8 }, (_, at) => ({ v: values[at % values.length] }));
    const copies = new RowCopies(1000);
    for (const row of rows) copies.add(row);
    expect(batchToRows(copies.toBatch({ fields: [field("v", type)] }))).toEqual(rows);
  });
  fc.assert(property, { seed: 5, numRuns: 150 });
});

test("one value of very many parts does not take room for every row in each", () => {
  const wide = (part) => Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`k${at}`, part]));
  const [copies, before] = [new RowCopies(8192), process.memoryUsage().heapUsed];
  copies.add({ v: wide(wide(1)) });
  expect(process.memoryUsage().heapUsed - before).toBeLessThan(100 << 20);
  expect(copies.toArray()).toEqual([{ v: wide(wide(1)) }]);
});

test("objects with keys left out, in any order and of any class come back as they were, chunk after chunk", () => {
  class Point {}
  const leaf = fc.oneof(
    fc.double(),
    fc.string({ unit: "grapheme", maxLength: 70 }),
    fc.date(),
    fc.bigInt(),
    fc.constantFrom(null, undefined, true),
  );
  const keys = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom("a", "b", "é", "constructor", "__proto__") },
    fc.string(),
  );
  const { value } = fc.letrec((tie) => ({
    object: fc
      .tuple(fc.array(fc.tuple(keys, tie("value")), { maxLength: 4 }), fc.nat(9))
      .map(([entries, draw]) =>
        Object.setPrototypeOf(Object.fromEntries(entries), draw ? Object.prototype : Point.prototype),
      ),
    value: fc.oneof({ maxDepth: 3 }, leaf, tie("object"), tie("object"), fc.array(tie("value"), { maxLength: 3 })),
  }));
  const spell = (v) =>
    Array.isArray(v)
      ? v.map(spell)
      : v?.[Symbol.toPrimitive] || Object(v) !== v
        ? v
        : [Object.getPrototypeOf(v) === Point.prototype, Object.entries(v).map(spell)];
  let copies = new RowCopies(1000);
  for (let seed = 0; seed < 12; seed++, copies = copies.next()) {
    const rows = fc.sample(value, { seed, numRuns: 200 }).map((v) => ({ v }));
    for (const row of rows) copies.add(row);
    expect(copies.toArray().map(spell)).toEqual(rows.map(spell));
  }
});

test("a column of variants gives back each value, whatever its neighbours' names and lengths", () => {
  const texts = [62, 63, 64].flatMap((size) => [
    "x".repeat(size),
    "é".repeat(size >> 1),
    "東".repeat(size / 3),
    "é".repeat(size),
  ]);
  const values = [
    ...texts,
    ...texts.map((text) => ({ [text.repeat(7)]: text })),
    { a: 1, b: 2 },
    { b: 1, a: 2 },
    { b: { é: 1 } },
    3,
  ];
  const rows = values.map((v) => ({ v }));
  expect(batchToRows(batchFromRows(rows, parseSchema("v variant")))).toEqual(rows);
});
