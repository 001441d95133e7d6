import { IDS, ids, mapping, type WriterCase, writer } from "../cases.ts";
import { checkpoint } from "../model/checkpoints.ts";
import { annotated, mapped } from "../model/schemas.ts";
import {
  CHECKED,
  creating,
  FEED,
  LATER,
  ofValues,
  on,
  PAIRS,
  pairs,
  RAISE,
  refused,
  withRowIds,
} from "./beginnings.ts";

export const APPEND_CASES: readonly WriterCase[] = [
  writer(
    "create/plain",
    "A new table has its schema, its properties and its rows.",
    creating(
      "id int, s string, b boolean, x binary, day date",
      [{ id: 1, s: "", b: false, x: Uint8Array.of(255), day: "0001-01-01" }, { id: 2 }],
      { properties: { "delta.logRetentionDuration": "interval 60 days" } },
    ),
  ),
  writer(
    "create/nested",
    "NULL, empty and nested values stay apart.",
    creating("s struct<a: int, b: struct<c: string>>, l array<int>, m map<string, int>", [
      { s: null, l: [], m: new Map() },
      { s: { a: null, b: { c: "x" } }, l: [null], m: new Map([["k", null]]) },
      { s: { a: 3, b: null }, l: null, m: null },
    ]),
  ),
  writer(
    "create/over-a-table",
    "A table is not created over another.",
    on(IDS, ids(1), refused({ ask: "create", schema: "id int", rows: ids(2) })),
  ),
  writer(
    "features/timestamp-ntz",
    "A time with no zone needs its feature.",
    ofValues("timestamp_ntz", ["2024-03-10T02:30:00.000001"]),
  ),
  ...["enableChangeDataFeed", "enableDeletionVectors", "appendOnly"].map((name) =>
    writer(
      `features/${name}`,
      "A property needs its feature in the protocol.",
      creating("id int", ids(1), { properties: { [`delta.${name}`]: "true" } }),
    ),
  ),
  writer(
    "features/unknown",
    "A writer must have every writer feature.",
    on(LATER, ids(1), refused({ ask: "append", rows: ids(2) })),
  ),
  writer(
    "features/later-version",
    "A writer must have the writer version.",
    on(
      { ...IDS, protocol: { minReaderVersion: 1, minWriterVersion: 8 } },
      ids(1),
      refused({ ask: "append", rows: ids(2) }),
    ),
  ),
  writer("statistics/numbers", "Bounds and counts of NULLs are true.", ofValues("int", [9, null, -20, 100, null])),
  writer(
    "statistics/long",
    "Bounds of longs keep every digit.",
    ofValues("long", [-9007199254740993n, 9007199254740993n]),
  ),
  writer(
    "statistics/decimal",
    "Bounds of decimals keep every digit.",
    ofValues("decimal(22,2)", ["-12345678901234567890.01", "12345678901234567890.01"]),
  ),
  writer(
    "statistics/text",
    "Text is bounded in UTF-8 order.",
    ofValues("string", ["a", "Z", "～", `😀${"z".repeat(80)}`]),
  ),
  writer(
    "statistics/times",
    "The least time is rounded down, if at all.",
    ofValues("timestamp", ["1969-12-31T23:59:59.999999Z", "2024-01-01T00:00:03.456789Z"]),
  ),
  writer(
    "statistics/nan",
    "NaN is above every number, so no number bounds it.",
    ofValues("double", [1, Number.NaN, -2]),
  ),
  writer(
    "partitions/text",
    "A partition's value is logged as it is, and its path as a URI.",
    ofValues("string", ["a b", "50%", "a/b=c", "é#?", "a+b", "%20", "null", "<a|b>", "Inc.", "Inc"], ["v"]),
  ),
  writer("partitions/null", "A NULL partition is logged as null.", ofValues("string", [null, "a"], ["v"])),
  writer(
    "partitions/long",
    "A long partition keeps every digit.",
    ofValues("long", [9007199254740993n, -1n, null], ["v"]),
  ),
  writer(
    "partitions/decimal",
    "A decimal partition keeps its sign and its scale.",
    ofValues("decimal(22,2)", ["-0.05", "12345678901234567890.10"], ["v"]),
  ),
  writer("partitions/date", "A date partition is ISO text.", ofValues("date", ["2024-02-29", "0001-01-01"], ["v"])),
  writer(
    "partitions/timestamp",
    "A time partition keeps its microseconds.",
    ofValues("timestamp", ["2024-06-15T19:30:45.123456Z", "1969-12-31T23:59:59.999999Z"], ["v"]),
  ),
  writer(
    "append/twice",
    "An append keeps what is there, equal rows and unknown properties too.",
    on(
      { ...IDS, properties: { owner: "ops" } },
      ids(1),
      { ask: "append", rows: ids(1, 2) },
      { ask: "append", rows: ids(1) },
    ),
  ),
  ...(["name", "id"] as const).map((mode) =>
    writer(
      `append/mapped-by-${mode} columnMapping`,
      "Files, statistics and partition values use physical names, and files have ids.",
      on(
        { schema: mapped("id int, p int, s struct<x: int>"), partitionBy: ["p"], ...mapping(mode) },
        [{ id: 1, p: 1, s: null }],
        { ask: "append", rows: [{ id: 2, p: 3, s: { x: 4 } }] },
      ),
    ),
  ),
  writer(
    "append/in-commit-timestamp inCommitTimestamp",
    "A commit's time rises, even if the clock is behind.",
    async (table) => {
      table.define({
        ...IDS,
        writerFeatures: ["inCommitTimestamp"],
        properties: { "delta.enableInCommitTimestamps": "true" },
      });
      table.commit({ action: { commitInfo: { inCommitTimestamp: Date.now() + 3_600_000, timestamp: Date.now() } } });
      return [{ ask: "append", rows: ids(1) }];
    },
  ),
  writer("append/row-ids rowTracking", "Each new row gets an id of its own.", async (table) => {
    table.define({ ...IDS, writerFeatures: ["rowTracking", "domainMetadata"] }).commit();
    return [
      { ask: "append", rows: ids(1, 2, 3) },
      { ask: "append", rows: ids(4) },
    ];
  }),
  writer(
    "constraints/not-null",
    "NOT NULL is enforced.",
    on({ schema: "id int, v int not null" }, pairs(1), refused({ ask: "append", rows: pairs(2, null) }), {
      ask: "append",
      rows: pairs(3),
    }),
  ),
  writer(
    "constraints/check",
    "A CHECK constraint is enforced.",
    on(CHECKED, pairs(1), refused({ ask: "append", rows: pairs(2, -1) }), { ask: "append", rows: pairs(3) }),
  ),
  writer(
    "constraints/check-of-null",
    "A CHECK that gives NULL has failed.",
    on(CHECKED, pairs(1), refused({ ask: "append", rows: pairs(null) }), { ask: "append", rows: pairs(3) }),
  ),
  writer(
    "constraints/invariant",
    "A column's invariant is enforced.",
    on(
      { schema: annotated(PAIRS, { v: { "delta.invariants": '{"expression":{"expression":"v > 0"}}' } }) },
      pairs(1),
      refused({ ask: "append", rows: pairs(-1) }),
      { ask: "append", rows: pairs(3) },
    ),
  ),
  writer(
    "constraints/generated",
    "A generated column must equal its expression.",
    on(
      { schema: annotated(PAIRS, { v: { "delta.generationExpression": "id + 1" } }), protocol: FEED.protocol! },
      pairs(1),
      refused({ ask: "append", rows: pairs(7) }),
      { ask: "append", rows: pairs(1, 2) },
    ),
  ),
  writer(
    "constraints/on-update",
    "An update is checked too.",
    on(
      CHECKED,
      pairs(1, 2, 3),
      refused({ ask: "update", where: "id = 0", set: { v: "0 - v" }, change: (row) => row }),
      RAISE,
    ),
  ),
  writer(
    "constraints/append-only",
    "An append-only table loses no row.",
    on({ ...IDS, properties: { "delta.appendOnly": "true" } }, ids(1, 2), refused({ ask: "delete", where: "id = 1" }), {
      ask: "append",
      rows: ids(3),
    }),
  ),
  writer(
    "partitions/two-columns",
    "Rows are split by every partition column, and those keep their order.",
    creating(
      "id int, a int, b int",
      [
        { id: 1, a: 1, b: 1 },
        { id: 2, a: 1, b: 2 },
        { id: 3, a: 2, b: 2 },
      ],
      { partitionBy: ["b", "a"] },
    ),
  ),
  writer(
    "append/row-ids-after-checkpoint rowTracking",
    "The high-water mark of row ids may be in a checkpoint.",
    async (table) => {
      await withRowIds(table);
      await checkpoint(table);
      return [{ ask: "append", rows: pairs(4) }];
    },
  ),
  writer(
    "constraints/each-check",
    "Every CHECK constraint is enforced.",
    on(
      { ...CHECKED, properties: { ...CHECKED.properties, "delta.constraints.small": "v < 10" } },
      pairs(1),
      refused({ ask: "append", rows: pairs(10) }),
      refused({ ask: "append", rows: pairs(0) }),
      { ask: "append", rows: pairs(9) },
    ),
  ),
  writer(
    "constraints/nested-not-null",
    "NOT NULL is enforced in a struct.",
    on(
      { schema: "s struct<x: int not null>" },
      [{ s: { x: 1 } }],
      refused({ ask: "append", rows: [{ s: { x: null } }] }),
      { ask: "append", rows: [{ s: { x: 2 } }] },
    ),
  ),
  writer(
    "constraints/varchar",
    "The length of a varchar is enforced.",
    on(
      { schema: annotated("v string", { v: { __CHAR_VARCHAR_TYPE_STRING: "varchar(2)" } }) },
      [{ v: "a" }],
      refused({ ask: "append", rows: [{ v: "abc" }] }),
      { ask: "append", rows: [{ v: "éé" }] },
    ),
  ),
  writer(
    "constraints/generated-null",
    "A generated column is NULL where its expression is.",
    on(
      { schema: annotated(PAIRS, { v: { "delta.generationExpression": "id + 1" } }), protocol: FEED.protocol! },
      pairs(1),
      { ask: "append", rows: [{ id: null, v: null }] },
    ),
  ),
  writer("constraints/identity", "An identity that is always generated takes no value.", async (table) => {
    const id = { "delta.identity.start": 1, "delta.identity.step": 1, "delta.identity.allowExplicitInsert": false };
    table
      .define({ schema: annotated("id long, v int", { id }), protocol: { minReaderVersion: 1, minWriterVersion: 6 } })
      .commit();
    return [refused({ ask: "append", rows: pairs(1) })];
  }),
];
