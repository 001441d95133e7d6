import { readdirSync } from "node:fs";
import type { Row } from "@varve/columnar";
import { IDS, ids, mapping, type Step, upTo, VECTORS, type WriterCase, writer } from "../cases.ts";
import { annotated, mapped } from "../model/schemas.ts";
import { addedWith, type Definition, type TableMaker } from "../model/table-maker.ts";

const MONTH_AGO = Date.now() - 30 * 86_400_000;
const PAIRS = "id int, v int";
const pairs = (...values: readonly (number | null)[]): Row[] => values.map((v, id) => ({ id, v }));

const creating =
  (schema: string, rows: readonly Row[], more: Partial<Step & { ask: "create" }> = {}): WriterCase["make"] =>
  async () => [{ ask: "create", schema, rows, ...more }];
const ofValues = (type: string, values: readonly unknown[], partitionBy: string[] = []): WriterCase["make"] =>
  creating(
    `id int, v ${type}`,
    values.map((v, id) => ({ id, v })),
    { partitionBy },
  );

/** Steps on a table of one file, which the kit has written. */
function on(definition: Definition, rows: readonly Row[], ...steps: readonly Step[]): WriterCase["make"] {
  return async (table) => {
    await table.define(definition).append(rows);
    return steps;
  };
}

/** A file whose second row a vector has deleted. */
async function withVector(table: TableMaker, properties: Record<string, string> = VECTORS.properties): Promise<void> {
  const stats = { minValues: { id: 0, v: 1 }, maxValues: { id: 4, v: 4 }, nullCount: { id: 0, v: 1 } };
  const removed = await table
    .define({ ...VECTORS, schema: PAIRS, properties })
    .append(pairs(1, 2, 3, 4, null), { stats, parquet: { rowGroupRows: 2 } });
  table.commit({ removed }, ...table.without([[removed, [1]]]));
}

const RAISE: Step = {
  ask: "update",
  where: "id = 2",
  set: { v: "v + 10" },
  change: ({ v }) => ({ v: Number(v) + 10 }),
};
const UPSERT: Step = {
  ask: "merge",
  rows: [
    { id: 0, v: 50 },
    { id: 9, v: 90 },
  ],
};
const FEED: Definition = {
  schema: PAIRS,
  properties: { "delta.enableChangeDataFeed": "true" },
  protocol: { minReaderVersion: 1, minWriterVersion: 4 },
};
const CHECKED: Definition = {
  schema: PAIRS,
  properties: { "delta.constraints.positive": "v > 0" },
  protocol: { minReaderVersion: 1, minWriterVersion: 3 },
};
const LATER: Definition = { ...IDS, writerFeatures: ["laterFeature"] };
const refused = (step: Step): Step => ({ ...step, isRefused: true });

export const WRITER_CASES: readonly WriterCase[] = [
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
    ofValues("string", ["a b", "50%", "a/b=c", "é#?", "a+b", "%20", "null"], ["v"]),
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
    "delete/null-stays",
    "A row goes only where the condition is TRUE.",
    on({ schema: PAIRS }, pairs(1, 2, null), { ask: "delete", where: "v <> 1" }),
  ),
  writer(
    "delete/all-and-none",
    "A file may lose no row, or all.",
    on({ schema: PAIRS }, pairs(1, 2), { ask: "delete", where: "v > 5" }, { ask: "delete", where: "v < 5" }),
  ),
  writer("delete/same-path", "A remove spells a path as its add did.", async (table) => {
    table.define({ schema: "id int, p string", partitionBy: ["p"] });
    await table.append(
      upTo(2).map((id) => ({ id, p: "New York+é" })),
      { at: "p=New York+é/x.parquet", logged: "p=New%20York+é/x.parquet" },
    );
    return [{ ask: "delete", where: "id = 0" }];
  }),
  writer(
    "delete/over-a-vector deletionVectors",
    "A further delete keeps the earlier ones, and positions are the file's own.",
    async (table) => {
      await withVector(table);
      return [
        { ask: "delete", where: "id = 3" },
        { ask: "delete", where: "id = 0" },
        { ask: "delete", where: "v is null" },
      ];
    },
  ),
  writer(
    "delete/vectors-off deletionVectors",
    "No vector is written unless the property is on, and a rewrite applies the old one.",
    async (table) => {
      await withVector(table, {});
      return [{ ask: "delete", where: "id = 3" }];
    },
  ),
  writer(
    "update/swap",
    "Each new value is made from the old row.",
    on({ schema: PAIRS }, pairs(7, 8, null), {
      ask: "update",
      where: "v > 7",
      set: { id: "v", v: "id" },
      change: ({ id, v }) => ({ id: v, v: id }),
    }),
  ),
  writer(
    "update/moves-partition partitions",
    "A row whose partition value changes moves.",
    on({ schema: PAIRS, partitionBy: ["v"] }, pairs(1, 1, 1), RAISE),
  ),
  writer("update/over-a-vector deletionVectors", "A deleted row does not come back.", async (table) => {
    await withVector(table);
    return [RAISE];
  }),
  writer(
    "merge/upsert",
    "A match is updated, another row is inserted, and the rest stay.",
    on({ schema: PAIRS }, pairs(1, 2, 3), UPSERT, UPSERT),
  ),
  writer(
    "merge/null-keys",
    "A NULL key matches nothing.",
    on({ schema: PAIRS }, [{ id: null, v: 1 }], {
      ask: "merge",
      rows: [
        { id: null, v: 2 },
        { id: 5, v: 3 },
        { id: 5, v: 4 },
      ],
    }),
  ),
  writer(
    "merge/two-matches",
    "Two source rows for one target row are refused.",
    on(
      { schema: PAIRS },
      pairs(1),
      refused({
        ask: "merge",
        rows: [
          { id: 0, v: 2 },
          { id: 0, v: 3 },
        ],
      }),
      UPSERT,
    ),
  ),
  writer("merge/over-a-vector deletionVectors", "A deleted row matches nothing.", async (table) => {
    await withVector(table);
    return [
      {
        ask: "merge",
        rows: [
          { id: 1, v: 20 },
          { id: 2, v: 30 },
        ],
      },
    ];
  }),
  writer(
    "changeFeed/delete",
    "Rows that are only copied are no changes.",
    on(FEED, pairs(1, 2, 3), { ask: "delete", where: "v = 2" }),
  ),
  writer("changeFeed/update", "An update has both images.", on(FEED, pairs(1, 2, 3), RAISE)),
  writer(
    "changeFeed/merge",
    "Change files hold all of a commit's changes, its inserts too.",
    on(FEED, pairs(1, 2, 3), UPSERT),
  ),
  writer("checkpoint/state", "A checkpoint keeps live files, tombstones, tags and transactions.", async (table) => {
    const removed = await table
      .define({ schema: PAIRS, partitionBy: ["v"], properties: { owner: "ops" } })
      .append(pairs(1));
    const txn = (version: number) => ({ action: { txn: { appId: "loader", version, lastUpdated: Date.now() } } });
    table
      .commit(addedWith(await table.file(pairs(null)), { tags: { source: "a" } }), txn(7))
      .commit({ removed }, txn(5));
    return [{ ask: "checkpoint" }];
  }),
  writer("checkpoint/vectors deletionVectors", "A checkpoint keeps vectors.", async (table) => {
    await withVector(table);
    return [{ ask: "checkpoint" }];
  }),
  writer(
    "checkpoint/domains domainMetadata",
    "A checkpoint keeps the live domains, unknown ones too.",
    async (table) => {
      const domain = (name: string, removed: boolean) => ({
        action: { domainMetadata: { domain: name, configuration: "{}", removed } },
      });
      table
        .define({ ...IDS, writerFeatures: ["domainMetadata"] })
        .commit(domain("a", false), domain("b", false))
        .commit(domain("b", true));
      return [{ ask: "checkpoint" }];
    },
  ),
  writer(
    "vacuum/retention",
    "A removed file ages from its removal, and an unknown one from its last change.",
    async (table) => {
      const [expired, recent, live] = [
        await table.define(IDS).append(ids(1)),
        await table.append(ids(2)),
        await table.append(ids(3)),
      ];
      table.commit({ removed: expired, with: { deletionTimestamp: MONTH_AGO } }).commit({ removed: recent });
      const [young, hidden] = [await table.file(ids(4)), await table.file(ids(5), { at: "_notes/x.parquet" })];
      for (const { at } of [expired, recent, live, hidden]) table.touch(at, MONTH_AGO);
      return [{ ask: "vacuum", stay: [recent.at, young.at, hidden.at], go: [expired.at] }];
    },
  ),
  writer(
    "vacuum/escaped-paths",
    "Paths are decoded before they are compared, and a file that was added again is live.",
    async (table) => {
      const file = await table.define(IDS).append(ids(1), { at: "a b%/é+.parquet", logged: "a%20b%25/é+.parquet" });
      table.commit({ removed: file, with: { deletionTimestamp: MONTH_AGO } }).commit(file);
      table.touch(file.at, MONTH_AGO);
      return [{ ask: "vacuum", stay: [file.at], go: [] }];
    },
  ),
  writer(
    "vacuum/vectors deletionVectors",
    "A live vector's file stays, and so does the data file of an expired tombstone that is live with a vector.",
    async (table) => {
      const removed = await table.define(VECTORS).append(ids(1, 2));
      table.commit({ removed, with: { deletionTimestamp: MONTH_AGO } }, ...table.without([[removed, [0]]]));
      const stay = readdirSync(table.folder).filter((name) => name !== "_delta_log");
      for (const name of stay) table.touch(name, MONTH_AGO);
      return [{ ask: "vacuum", stay, go: [] }];
    },
  ),
  writer("vacuum/unknown-feature", "VACUUM needs every writer feature too.", async (table) => {
    await table.define(LATER).append(ids(1));
    const { at } = await table.file(ids(2));
    table.touch(at, MONTH_AGO);
    return [refused({ ask: "vacuum", stay: [at], go: [] })];
  }),
];
