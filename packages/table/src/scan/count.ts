import { bitsToIndices, getBit } from "@varve/columnar";
import { liveFiles } from "../log/live-files.ts";
import type { TableState } from "../log/state.ts";
import { findMatches } from "./matching-rows.ts";
import { pruneFiles, sieveOf } from "./plan.ts";
import { project } from "./projection.ts";
import { mapCandidates, openFiles } from "./read-files.ts";
import type { PlannedFile } from "./read-request.ts";
import type { Candidate, Filter } from "./skipping.ts";

/** Counts matching rows: from the log for files that match whole, else from footers, else from the filter's columns. */
export async function countRows(
  state: TableState,
  filter: Filter | undefined,
  signal: AbortSignal | undefined,
): Promise<number> {
  let total = 0;
  async function* unsettledFiles(): AsyncGenerator<PlannedFile> {
    for await (const files of liveFiles(state, { sieve: sieveOf(state, filter), signal })) {
      const { mayMatch, allMatch } = pruneFiles(state, files, filter?.predicate);
      const [records, deleted] = [files.recordCounts(), files.deletedCounts()];
      for (const row of bitsToIndices(mayMatch, files.length)) {
        if (getBit(allMatch, row) && !Number.isNaN(records[row])) total += records[row]! - deleted[row]!;
        else yield { add: files.addAt(row), allMatch: getBit(allMatch, row) };
      }
    }
  }
  async function* candidates(): AsyncGenerator<Candidate> {
    for await (const opened of openFiles(state, unsettledFiles(), { filter, signal })) yield* opened.candidates;
  }
  const tested = project(state.config.schema, filter?.predicate.columns ?? []);
  for await (const { selectedRows } of mapCandidates(state, candidates(), tested, { signal }, (candidate, signal) =>
    findMatches(candidate, filter, signal),
  )) {
    total += selectedRows;
  }
  return total;
}
