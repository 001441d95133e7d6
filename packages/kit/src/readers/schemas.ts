import type { Row } from "@varve/columnar";
import { IDS, ids, mapping, type ReaderCase, reader } from "../cases.ts";
import { annotated, mapped } from "../model/schemas.ts";

function holding(type: string, values: readonly unknown[], features: readonly string[] = []): ReaderCase["make"] {
  return async (table) => {
    await table.define({ schema: `id int, v ${type}`, features }).append([...values, null].map((v, id) => ({ id, v })));
  };
}

function widened(from: string, to: string, old: unknown, read: unknown, added: unknown): ReaderCase["make"] {
  return async (table) => {
    const features = ["typeWidening", ...(to === "timestamp_ntz" ? ["timestampNtz"] : [])];
    const definition = { features, properties: { "delta.enableTypeWidening": "true" } };
    await table.define({ schema: `v ${from}`, ...definition }).append([{ v: old }]);
    const changes = [{ fromType: from, toType: to }];
    await table
      .define({ schema: annotated(`v ${to}`, { v: { "delta.typeChanges": changes } }), ...definition })
      .append([{ v: added }]);
    return { rows: [{ v: read }, { v: added }] };
  };
}

export const SCHEMA_CASES: readonly ReaderCase[] = [
  reader("types/integers", "Each integer keeps its width and its extremes.", async (table) => {
    const rows = [
      { b: -128, s: -32768, i: -(2 ** 31), l: -(2n ** 63n) },
      { b: 127, s: 32767, i: 2 ** 31 - 1, l: 2n ** 53n + 1n },
    ];
    await table.define({ schema: "b byte, s short, i integer, l long" }).append(rows);
  }),
  reader(
    "types/double",
    "NaN, the infinities and -0 are values.",
    holding("double", [Number.NaN, Infinity, -0, 5e-324]),
  ),
  reader("types/float", "A float stays a float.", holding("float", [Math.fround(0.1), -Infinity])),
  reader("types/decimals", "A decimal of any width keeps its sign and every digit.", async (table) => {
    const rows = [
      { a: "-1.23", b: "-123456789012345.678", c: `-${"9".repeat(28)}.0000000001` },
      { a: "0.00", b: "0.001", c: "1.5" },
    ];
    await table.define({ schema: "a decimal(5,2), b decimal(18,3), c decimal(38,10)" }).append(rows);
  }),
  reader(
    "types/text",
    "Text keeps every character, and empty text is not NULL.",
    holding("string", ["", "\ufeffa", "a\0b", "😀", " x "]),
  ),
  reader("types/binary", "Bytes need not be text.", holding("binary", [new Uint8Array(0), Uint8Array.of(255, 0, 128)])),
  reader(
    "types/date",
    "Dates are Gregorian in every year.",
    holding("date", ["0001-01-01", "1582-10-10", "1969-12-31", "9999-12-31"]),
  ),
  reader(
    "types/timestamp",
    "A time keeps its microseconds in every year.",
    holding("timestamp", ["1969-12-31T23:59:59.999999Z", "9999-12-31T23:59:59.999999Z", "2024-03-10T02:30:00.000001Z"]),
  ),
  reader(
    "types/timestamp-ntz timestampNtz",
    "A time with no zone is not an instant.",
    holding("timestamp_ntz", ["2024-03-10T02:30:00.000001"], ["timestampNtz"]),
  ),
  reader(
    "types/variant variantType",
    "A variant keeps its value.",
    holding("variant", [{ a: ["x", true] }, "text"], ["variantType"]),
  ),
  reader(
    "nestedTypes/array",
    "NULL, an empty array and an array of NULL differ.",
    holding("array<array<int>>", [[], [null], [[]], [[1, null], [2]]]),
  ),
  reader(
    "nestedTypes/map",
    "A map may be empty, and have numbers as keys and NULL as a value.",
    holding("map<int, string>", [
      new Map(),
      new Map([
        [2, null],
        [1, "a"],
      ]),
    ]),
  ),
  reader(
    "nestedTypes/struct",
    "A NULL struct differs from a struct of NULLs.",
    holding("struct<a: int, b: struct<c: int>>", [
      { a: null, b: null },
      { a: 1, b: { c: null } },
    ]),
  ),
  reader("schema/by-name", "Columns are matched by name, not by position.", async (table) => {
    await table.define({ schema: "a int, b int" }).append([{ a: 1, b: 2 }], { stored: { schema: "b int, a int" } });
  }),
  reader("schema/added-column", "A column that a file lacks is NULL.", async (table) => {
    await table.define(IDS).append(ids(1));
    await table.define({ schema: "note string, id int" }).append([{ id: 2, note: "x" }]);
  }),
  reader("schema/extra-column", "A column that the table lacks is dropped.", async (table) => {
    await table
      .define(IDS)
      .append(ids(1), { stored: { schema: "_change_type string, id int", rows: [{ _change_type: "x", id: 1 }] } });
  }),
  reader("schema/default", "A default does not fill a column that an old file lacks.", async (table) => {
    await table.define(IDS).append(ids(1));
    table
      .define({
        schema: annotated("id int, n int", { n: { CURRENT_DEFAULT: "7" } }),
        writerFeatures: ["allowColumnDefaults"],
      })
      .commit();
  }),
  reader("schema/odd-names", "A name may have a dot, or be any word.", async (table) => {
    const row = Object.fromEntries([
      ["a.b", 1],
      ["a", { b: 2 }],
      ["constructor", 3],
      ["2", 4],
      ["É", 5],
    ]);
    await table.define({ schema: "`a.b` int, a struct<b: int>, constructor int, `2` int, `É` int" }).append([row]);
  }),
  reader(
    "schema/nested-by-name nestedTypes",
    "Fields are matched by name at every depth, and a missing one is NULL.",
    async (table) => {
      const schemaWith = (inner: string): string => `s ${inner}, a array<${inner}>, m map<string, ${inner}>`;
      const own = { x: 1, y: 2 };
      await table.define({ schema: schemaWith("struct<x: int, y: int>") }).append([
        { s: own, a: [own, null], m: new Map([["k", own]]) },
        { s: null, a: null, m: null },
      ]);
      table.define({ schema: schemaWith("struct<z: int, y: int, x: int>") }).commit();
    },
  ),
  reader("schema/replaced", "A new metaData replaces all of the old one, its partition columns too.", async (table) => {
    const removed = await table.define({ schema: "id int, p string", partitionBy: ["p"] }).append([{ id: 1, p: "a" }]);
    table.define({ schema: "p long, note string" }).commit({ removed }, await table.file([{ p: 2n, note: "x" }]));
  }),
  reader("typeWidening/integer", "Old files keep the narrow type.", widened("integer", "long", -7, -7n, 2n ** 40n)),
  reader(
    "typeWidening/float",
    "A float widens to its exact double.",
    widened("float", "double", Math.fround(0.1), Math.fround(0.1), 0.1),
  ),
  reader(
    "typeWidening/decimal",
    "A decimal is rescaled.",
    widened("decimal(6,2)", "decimal(22,4)", "-1.50", "-1.5000", "0.0001"),
  ),
  reader(
    "typeWidening/date timestampNtz",
    "A date becomes its midnight.",
    widened("date", "timestamp_ntz", "2024-02-29", "2024-02-29T00:00:00", "2024-03-01T12:00:00"),
  ),
];

const PAIR: Row[] = [{ a: 1, b: 2 }];
const NESTED = "s struct<x: int, y: int>, l array<struct<p: int, q: int>>, m map<string, struct<u: int, w: int>>";

function inMode(mode: "name" | "id"): ReaderCase[] {
  const named = (name: string, needs = ""): string => `columnMapping/${mode}-${name}${needs}`;
  return [
    reader(
      named("swapped"),
      "A column keeps its values when it is renamed, even to another's old name.",
      async (table) => {
        await table.define({ schema: mapped("a int, b int"), ...mapping(mode) }).append(PAIR);
        table.define({ schema: mapped("a int, b int", { a: 2, b: 1 }), ...mapping(mode) }).commit();
      },
    ),
    reader(named("dropped"), "A column that is dropped and added again has lost its values.", async (table) => {
      await table.define({ schema: mapped("a int, b int"), ...mapping(mode) }).append(PAIR);
      await table.define({ schema: mapped("a int, b int", { b: 3 }), ...mapping(mode) }).append([{ a: 3, b: 4 }]);
    }),
    reader(named("nested", " nestedTypes"), "Fields are mapped at every depth.", async (table) => {
      await table
        .define({ schema: mapped(NESTED), ...mapping(mode) })
        .append([{ s: { x: 1, y: 2 }, l: [{ p: 3, q: 4 }], m: new Map([["k", { u: 5, w: 6 }]]) }]);
      table.define({ schema: mapped(NESTED, { x: 3, y: 2, p: 6, q: 5, u: 9, w: 8 }), ...mapping(mode) }).commit();
    }),
    reader(named("partition", " partitions"), "Partition values are logged under physical names.", async (table) => {
      await table.define({ schema: mapped("a int, b int"), partitionBy: ["b"], ...mapping(mode) }).append(PAIR);
      table.define({ schema: mapped("a int, `new name` int"), partitionBy: ["new name"], ...mapping(mode) }).commit();
    }),
  ];
}

/** A file whose names and ids lead to different columns. */
const CROSSED = {
  fields: [
    ["col-1", 2],
    ["col-2", 1],
  ].map(([name, fieldId]) => ({
    name: String(name),
    fieldId: Number(fieldId),
    type: { kind: "int32" } as const,
    nullable: true,
  })),
};

export const MAPPING_CASES: readonly ReaderCase[] = [
  ...inMode("name"),
  ...inMode("id"),
  reader("columnMapping/id-not-names", "In id mode, a file's names mean nothing.", async (table) => {
    await table
      .define({ schema: mapped("a int, b int"), ...mapping("id") })
      .append(PAIR, { stored: { schema: CROSSED, rows: [{ "col-1": 2, "col-2": 1 }] } });
  }),
  reader(
    "columnMapping/id-nested-not-names nestedTypes",
    "In id mode, nested fields go by their ids too.",
    async (table) => {
      const stored = mapped("`col-1` struct<`col-3`: int, `col-2`: int>");
      await table
        .define({ schema: mapped("s struct<a: int, b: int>"), ...mapping("id") })
        .append([{ s: PAIR[0] }], { stored: { schema: stored } });
    },
  ),
  reader("columnMapping/name-not-ids", "In name mode, a file's ids mean nothing.", async (table) => {
    await table
      .define({ schema: mapped("a int, b int"), ...mapping("name") })
      .append(PAIR, { stored: { schema: CROSSED, rows: [{ "col-1": 1, "col-2": 2 }] } });
  }),
  reader(
    "columnMapping/turned-on-later",
    "Old files have no ids, and their names become the physical ones.",
    async (table) => {
      await table
        .define({ schema: mapped("a int, b int", {}, { a: "a", b: "b" }), ...mapping("name") })
        .append(PAIR, { stored: { schema: "a int, b int" } });
      table.define({ schema: mapped("b int, c int", {}, { b: "a", c: "b" }), ...mapping("name") }).commit();
    },
  ),
  reader("schema/mapping-none", "In mode none, a column is stored under its own name.", async (table) => {
    const properties = { "delta.columnMapping.mode": "none" };
    await table.define({ schema: "a int, b int", properties, protocol: mapping("name").protocol }).append(PAIR);
  }),
  reader("columnMapping/as-a-feature", "Mapping may be listed as a feature.", async (table) => {
    await table
      .define({ schema: mapped("a int, b int"), properties: mapping("name").properties, features: ["columnMapping"] })
      .append(PAIR);
  }),
];
