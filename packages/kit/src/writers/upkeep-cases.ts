import { readdirSync } from "node:fs";
import { IDS, ids, VECTORS, type WriterCase, writer } from "../cases.ts";
import { checkpoint } from "../model/checkpoints.ts";
import { addedWith } from "../model/table-maker.ts";
import { FEED, LATER, MONTH_AGO, PAIRS, pairs, refused, withRowIds, withVector } from "./beginnings.ts";

export const UPKEEP_CASES: readonly WriterCase[] = [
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
  writer("checkpoint/row-ids rowTracking", "A checkpoint keeps row ids.", async (table) => {
    await withRowIds(table);
    return [{ ask: "checkpoint" }];
  }),
  writer("checkpoint/replaced-vector deletionVectors", "A tombstone keeps its vector.", async (table) => {
    await withVector(table);
    const [removed] = table.latest.files;
    table.commit({ removed: removed! }, ...table.without([[removed!, [1, 2]]]));
    return [{ ask: "checkpoint" }];
  }),
  writer("vacuum/change-files changeFeed", "The change files of recent versions stay.", async (table) => {
    const stored = { schema: `${PAIRS}, _change_type string`, rows: [{ id: 0, v: 1, _change_type: "insert" }] };
    const { at, add } = await table.define(FEED).file([], { at: "_change_data/cdc.parquet", stored });
    table.commit(await table.file(pairs(1)), {
      action: { cdc: { path: at, partitionValues: {}, size: add.size, dataChange: false } },
    });
    return [{ ask: "vacuum", stay: [at], go: [] }];
  }),
  writer("vacuum/sidecars v2Checkpoint", "Nothing in the log is VACUUM's to delete.", async (table) => {
    await table.define({ ...IDS, features: ["v2Checkpoint"] }).append(ids(1));
    const stay = await checkpoint(table, { v2: "parquet", sidecars: 1 });
    for (const path of stay) table.touch(path, MONTH_AGO);
    return [{ ask: "vacuum", stay, go: [] }];
  }),
];
