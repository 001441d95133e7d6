import { IDS, ids, mapping, type WriterCase, writer } from "../cases.ts";
import { annotated, mapped } from "../model/schemas.ts";
import type { Definition } from "../model/table-maker.ts";
import { refused } from "./beginnings.ts";

function appendingTo(definition: Definition, row: Record<string, unknown>): WriterCase["make"] {
  return async (table) => {
    table.define(definition).commit();
    return [{ ask: "append", rows: [row] }];
  };
}

function forIceberg(version: 1 | 2, definition: Definition): Definition {
  return {
    ...definition,
    protocol: {
      minReaderVersion: 2,
      minWriterVersion: 7,
      writerFeatures: ["columnMapping", `icebergCompatV${version}`],
    },
    properties: { ...mapping("name").properties, [`delta.enableIcebergCompatV${version}`]: "true" },
  };
}

const NESTED_IDS = {
  m: { "delta.columnMapping.nested.ids": { "col-2.key": 3, "col-2.value": 4, "col-2.value.element": 5 } },
};

export const FEATURE_WRITER_CASES: readonly WriterCase[] = [
  writer(
    "materializePartitionColumns/append",
    "Data files hold the partition columns too.",
    appendingTo(
      { schema: "p int, id int", partitionBy: ["p"], writerFeatures: ["materializePartitionColumns"] },
      { p: 7, id: 1 },
    ),
  ),
  writer(
    "icebergCompat/partition-columns",
    "Data files hold the partition columns, after the others.",
    appendingTo(forIceberg(1, { schema: mapped("p int, id int"), partitionBy: ["p"] }), { p: 7, id: 1 }),
  ),
  writer(
    "icebergCompat/nested-ids",
    "A map's keys and values and a list's elements are stored with their ids.",
    appendingTo(forIceberg(2, { schema: annotated(mapped("id int, m map<string, array<int>>"), NESTED_IDS) }), {
      id: 1,
      m: new Map([["k", [1]]]),
    }),
  ),
  writer("catalogManaged/by-path", "A commit to a managed table counts only through its catalog.", async (table) => {
    const properties = { "delta.enableInCommitTimestamps": "true" };
    table.define({ ...IDS, features: ["catalogManaged"], writerFeatures: ["inCommitTimestamp"], properties });
    table.commit({ action: { commitInfo: { inCommitTimestamp: Date.now(), txnId: "first" } } });
    return [refused({ ask: "append", rows: ids(1) })];
  }),
];
