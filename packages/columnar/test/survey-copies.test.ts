// Copies are asked about a few rows only, and must answer as a reading of every row does.
import fc from "fast-check";
import { expect, test } from "vitest";
import { batchFromRows, batchToRows, formatSchema, getBit, inferSchema, parseSchema, RowCopies } from "../src/index.ts";

class Point {}
const rarely = (usual, odd) => fc.oneof({ weight: 150, arbitrary: usual }, odd);
const oddValue = fc.constantFrom(
  1,
  2n,
  "x",
  true,
  new Date(3),
  new Uint8Array(1),
  [],
  [[1]],
  {},
  new Point(),
  Symbol(),
);
const sparse = (usual) => rarely(rarely(fc.constantFrom(null, undefined), usual), fc.constant(null));
const shaped = (leaf) => {
  const some = (parts) => fc.record(parts, { requiredKeys: [] });
  const item = some({ n: leaf(fc.nat()), N: sparse(fc.nat()), late: sparse(fc.boolean()) });
  return some({
    id: leaf(fc.bigInt(0n, 9n)),
    ID: fc.constant(undefined),
    note: sparse(fc.string()),
    items: leaf(fc.option(fc.array(leaf(item), { maxLength: 3 }))),
    scores: fc.array(fc.tuple(fc.string(), sparse(fc.double())), { maxLength: 2 }).map((pairs) => new Map(pairs)),
    empty: fc.constantFrom(null, [], [null], [{ inner: null }]),
  });
};
const rowsOf = (seed) =>
  fc.sample(shaped(seed % 2 ? (usual) => usual : (usual) => rarely(usual, oddValue)), { seed, numRuns: 240 });

function inParts(rows, size) {
  const parts = [new RowCopies(1000)];
  for (const row of rows) {
    if (parts.at(-1).length === size) parts.push(parts.at(-1).next());
    parts.at(-1).add(row);
  }
  return parts;
}

function outcome(make) {
  try {
    return make();
  } catch (error) {
    return error.message;
  }
}

test("the schema, or the first conflict and its row, is that of all the rows", () => {
  const [known, hints] = [parseSchema("scores variant"), parseSchema("id int, note binary")];
  // Copies do not keep the order of each row's own keys.
  const byName = ({ fields }) => Object.fromEntries(fields.map(({ name, type }) => [name, type]));
  const kinds = new Set();
  for (let seed = 0; seed < 80; seed++) {
    const rows = rowsOf(seed);
    const given = seed % 3 ? [] : [known, { hints }];
    const expected = outcome(() => byName(inferSchema(rows, ...given)));
    expect(outcome(() => byName(RowCopies.inferSchema(inParts(rows, 100), ...given)))).toEqual(expected);
    kinds.add(typeof expected);
  }
  expect([...kinds].sort()).toEqual(["object", "string"]);
});

test("a name that first comes late, and in a list's last entry, has its place in the schema", () => {
  const rows = Array.from({ length: 5000 }, (_, at) => ({ id: at, items: [{ n: 1 }, { n: 2 }] }));
  rows[4000] = { late: "x", id: 1, items: [] };
  rows[4500].items.push({ flag: true });
  expect(formatSchema(RowCopies.inferSchema(inParts(rows, 2048)))).toBe(
    formatSchema(parseSchema("id double, items array<struct<n: double, flag: boolean>>, late string")),
  );
  rows[4700].items[1].n = "two";
  expect(() => RowCopies.inferSchema(inParts(rows, 2048), undefined, { firstRow: 10 })).toThrow(/n, row 4710: "two"/);
});

test("names that hold nothing are passed over, and any other unknown name is refused", () => {
  const schema = parseSchema("id long, items array<struct<n: double>>");
  for (let seed = 0; seed < 40; seed++) {
    const rows = rowsOf(seed).slice(0, 70);
    const expected = outcome(() => batchToRows(batchFromRows(rows, schema, { ignoreEmpty: true })));
    expect(outcome(() => batchToRows(inParts(rows, 70)[0].toBatch(schema, { ignoreEmpty: true })))).toEqual(expected);
  }
});

test("the names that rows give, and the rows that give each, count null but not undefined", () => {
  for (let seed = 0; seed < 10; seed++) {
    const rows = rowsOf(seed).map((row, at) => (at % 50 === 9 ? Object.assign(new Point(), row, { Note: 1 }) : row));
    const keysOf = (row) => Object.keys(row).filter((key) => row[key] !== undefined);
    const [copies] = inParts(rows, rows.length);
    expect([...copies.names()].sort()).toEqual([...new Set(rows.flatMap(keysOf))].sort());
    for (const name of ["Id", "note", "absent"]) {
      const giving = copies.rowsGiving(name);
      const gives = (row) => keysOf(row).some((key) => key.toLowerCase() === name.toLowerCase());
      expect(rows.map((_, at) => getBit(giving, at))).toEqual(rows.map(gives));
    }
  }
});
