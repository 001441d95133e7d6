import type { Asked } from "../cases.ts";
import { IDS, ids, mapping, type ReaderCase, reader, VECTORS } from "../cases.ts";
import { checkpoint, cleanUp } from "../model/checkpoints.ts";
import { mapped } from "../model/schemas.ts";
import type { Filter } from "../protocol.ts";

const not = (filter: Filter): Filter => ({ op: "not", of: [filter] });

/** One file of some values, with bounds that are given as JSON. */
function bounded(
  type: string,
  values: readonly unknown[],
  [min, max]: readonly string[],
  filters: NonNullable<Asked["filters"]>,
): ReaderCase["make"] {
  return async (table) => {
    const nulls = values.filter((value) => value === null).length;
    const stats = `{"numRecords":${values.length},"minValues":{"v":${min}},"maxValues":{"v":${max}},"nullCount":{"v":${nulls}}}`;
    await table.define({ schema: `id int, v ${type}` }).append(
      values.map((v, id) => ({ id, v })),
      { stats },
    );
    return { filters };
  };
}

function byPartition(
  type: string,
  values: readonly unknown[],
  filters: NonNullable<Asked["filters"]>,
): ReaderCase["make"] {
  return async (table) => {
    table.define({ schema: `id int, p ${type}`, partitionBy: ["p"] });
    for (const [id, p] of values.entries()) await table.append([{ id, p }]);
    return { filters };
  };
}

const LONG_TEXT = "a".repeat(32);

export const FILTER_CASES: readonly ReaderCase[] = [
  reader(
    "filters/at-the-bounds",
    "Bounds are inclusive.",
    bounded("int", [1, 5, 9], ["1", "9"], ["v = 1", "v = 9", "v <= 1", "v >= 9", "v <> 1"]),
  ),
  reader(
    "filters/not",
    "A file that may match may also not match.",
    bounded("int", [1, 5, 9], ["1", "9"], [(term) => not(term("v = 5")), (term) => not(term("v < 5"))]),
  ),
  reader(
    "filters/or",
    "One side of OR does not rule a file out.",
    bounded("int", [1, 2], ["1", "2"], [(term) => ({ op: "or", of: [term("v > 5"), term("id = 1")] })]),
  ),
  reader(
    "filters/nulls",
    "Bounds say nothing of NULLs.",
    bounded("int", [3, null], ["3", "3"], ["v is null", (term) => not(term("v is null"))]),
  ),
  reader(
    "filters/numbers-not-text",
    "Bounds of numbers compare as numbers.",
    bounded("int", [-20, 9, 100], ["-20", "100"], ["v = 9", "v < -3"]),
  ),
  reader(
    "filters/long",
    "Bounds of longs keep every digit.",
    bounded(
      "long",
      [9007199254740993n],
      ["9007199254740993", "9007199254740993"],
      ["v > 9007199254740992", "v = 9007199254740993"],
    ),
  ),
  reader(
    "filters/decimal",
    "Bounds of decimals keep every digit.",
    bounded(
      "decimal(22,2)",
      ["12345678901234567890.01"],
      ["12345678901234567890.01", "12345678901234567890.01"],
      ["v > 12345678901234567890.00"],
    ),
  ),
  reader(
    "filters/cut-times",
    "The greatest time is cut to milliseconds.",
    bounded(
      "timestamp",
      ["2024-01-01T00:00:03.456789Z"],
      ['"2024-01-01T00:00:03.456Z"', '"2024-01-01T00:00:03.456Z"'],
      ["v > 2024-01-01T00:00:03.456500Z", "v = 2024-01-01T00:00:03.456789Z"],
    ),
  ),
  reader(
    "filters/zoned-times",
    "Bounds of times may have an offset.",
    bounded(
      "timestamp",
      ["2024-01-01T08:00:00Z"],
      ['"2024-01-01T00:00:00.000-08:00"', '"2024-01-01T00:00:00.000-08:00"'],
      ["v > 2024-01-01T07:00:00Z"],
    ),
  ),
  reader(
    "filters/cut-text",
    "Bounds of long text are cut.",
    bounded(
      "string",
      [`${LONG_TEXT}z`],
      [`"${LONG_TEXT}"`, `"${LONG_TEXT}\u007f"`],
      [`v = ${LONG_TEXT}z`, `v <> ${LONG_TEXT}`],
    ),
  ),
  reader(
    "filters/text-order",
    "Text is ordered by its UTF-8 bytes.",
    bounded("string", ["Z", "a", "～", "😀"], ['"Z"', '"😀"'], ["v = ～", "v = a", "v > ～"]),
  ),
  reader(
    "filters/nan",
    "NaN is above every number.",
    bounded("double", [1, Number.NaN], ["1.0", '"NaN"'], ["v > 100", "v = 1"]),
  ),
  reader("filters/no-statistics", "A file with no statistics, or none for the column, may match.", async (table) => {
    await table.define({ schema: "id int, v int" }).append(
      [
        { id: 1, v: 7 },
        { id: 2, v: null },
      ],
      { stats: null },
    );
    await table.append(
      [
        { id: 3, v: 7 },
        { id: 4, v: null },
      ],
      { stats: { minValues: { id: 3 }, maxValues: { id: 4 }, nullCount: { id: 0 } } },
    );
    return { filters: ["v = 7", "v < 9", "v is null"] };
  }),
  reader("filters/added-column", "A column that a file lacks is NULL in all its rows.", async (table) => {
    await table
      .define(IDS)
      .append(ids(1), { stats: { minValues: { id: 1 }, maxValues: { id: 1 }, nullCount: { id: 0 } } });
    table.define({ schema: "id int, v int" }).commit();
    return { filters: ["v is null"] };
  }),
  reader("filters/nested nestedTypes", "Statistics nest as the schema does.", async (table) => {
    const bounds = { v: 1, s: { v: 7 } };
    await table.define({ schema: "v int, s struct<v: int>" }).append([bounds, { v: 1, s: null }], {
      stats: { minValues: bounds, maxValues: bounds, nullCount: { v: 0, s: { v: 1 } } },
    });
    return { filters: ["s.v = 7", "s.v is null"] };
  }),
  reader("filters/physical-names columnMapping", "Statistics are under physical names.", async (table) => {
    const bounds = { a: 2, b: 1 };
    await table
      .define({ schema: mapped("a int, b int", {}, { a: "b", b: "a" }), ...mapping("name") })
      .append([{ a: 1, b: 2 }], { stats: { minValues: bounds, maxValues: bounds, nullCount: { a: 0, b: 0 } } });
    return { filters: ["a = 1"] };
  }),
  reader(
    "filters/wide-bounds deletionVectors",
    "With a vector, the count of NULLs is of the whole file.",
    async (table) => {
      const removed = await table.define(VECTORS).append([{ id: null }, { id: 5 }], {
        stats: { minValues: { id: 5 }, maxValues: { id: 5 }, nullCount: { id: 1 } },
      });
      table.commit({ removed }, ...table.without([[removed, [0]]]));
      return { filters: [(term) => not(term("id is null")), "id = 5"] };
    },
  ),
  reader(
    "filters/parsed-statistics checkpoint",
    "A checkpoint may have statistics only as a struct.",
    async (table) => {
      table.define(IDS);
      for (const id of [1, 5])
        await table.append(ids(id), { stats: { minValues: { id }, maxValues: { id }, nullCount: { id: 0 } } });
      await checkpoint(table, {
        parsedStats:
          "struct<numRecords: long, minValues: struct<id: int>, maxValues: struct<id: int>, nullCount: struct<id: long>>",
      });
      cleanUp(table);
      return { filters: ["id = 5", "id < 3"] };
    },
  ),
  reader(
    "filters/partition-numbers partitions",
    "Partition values compare as their type.",
    byPartition("int", [9, 10, -1], ["p > 9", "p < 10"]),
  ),
  reader(
    "filters/partition-null partitions",
    "A NULL partition is NULL.",
    byPartition(
      "string",
      [null, "a", "b"],
      ["p is null", (term) => not(term("p = a")), (term) => ({ op: "or", of: [term("p = a"), term("id = 0")] })],
    ),
  ),
  reader("filters/partition-times partitions", "Both spellings of a time are one value.", async (table) => {
    table.define({ schema: "id int, p timestamp", partitionBy: ["p"] });
    for (const [id, p] of ["2024-06-15 19:30:45", "2024-06-15T19:30:45.000000Z"].entries())
      await table.append([{ id, p: "2024-06-15T19:30:45Z" }], { partitionValues: { p } });
    return { filters: ["p = 2024-06-15T19:30:45Z"] };
  }),
];
