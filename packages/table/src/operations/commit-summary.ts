import type { HistoryEntry } from "./history.ts";

/** Spark's names for what a commit did to rows, and delta-rs's. */
const VERBS = [
  ["inserted", "numTargetRowsInserted", "num_target_rows_inserted"],
  ["updated", "numUpdatedRows", "numTargetRowsUpdated", "num_updated_rows", "num_target_rows_updated"],
  ["deleted", "numDeletedRows", "numTargetRowsDeleted", "num_deleted_rows", "num_target_rows_deleted"],
] as const;

/** What a commit did, in a few words, such as "3 updated, 1 deleted". */
export function summarizeCommit({ operation, operationMetrics }: HistoryEntry): string {
  const countOf = (...names: string[]): number =>
    Number(names.map((name) => operationMetrics?.[name]).find((value) => value !== undefined) ?? 0);
  const written = operation === "MERGE" ? 0 : countOf("numOutputRows", "num_added_rows");
  const rows = [["written", written] as const, ...VERBS.map(([verb, ...names]) => [verb, countOf(...names)] as const)]
    .filter(([, count]) => count > 0)
    .map(([verb, count]) => `${count.toLocaleString("en")} ${verb}`);
  const [removed, added] = [
    countOf("numRemovedFiles", "numFilesRemoved"),
    countOf("numAddedFiles", "numFilesAdded", "numRestoredFiles"),
  ];
  return rows.join(", ") || (removed + added > 0 ? `files: ${removed} removed, ${added} added` : "");
}
