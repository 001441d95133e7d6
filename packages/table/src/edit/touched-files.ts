import type { Draft } from "../commit/draft.ts";
import type { DataFile } from "../scan/data-file.ts";
import { findMatches } from "../scan/matching-rows.ts";
import { project } from "../scan/projection.ts";
import { candidateWeight, mapCandidates, openFiles } from "../scan/read-files.ts";
import type { PlannedFile } from "../scan/read-request.ts";
import type { Candidate, Filter } from "../scan/skipping.ts";
import { type AnyIterable, collect, mapAhead, pacer } from "../support/streams.ts";

const MAX_FILES_AT_ONCE = 4;

/** Changes some rows of a file, and says how many. */
type EditFile = (file: DataFile, candidates: Candidate[], signal: AbortSignal) => Promise<number>;

/** No row is changed on the log's word alone, since an entry does not say who wrote its statistics. */
async function* unproven(files: AnyIterable<PlannedFile>): AsyncGenerator<PlannedFile> {
  for await (const planned of files) yield { ...planned, allMatch: false };
}

/**
 * Calls `edit` with the row groups of each file that a filter may match. Several files are under way at once, as far
 * as the memory budget allows each to decode a whole row group.
 */
export async function editFiles(
  draft: Draft,
  files: AnyIterable<PlannedFile>,
  filter: Filter | undefined,
  edit: EditFile,
): Promise<void> {
  const { signal } = draft;
  const weigh = ({ file }: { file: DataFile }): number =>
    file.parquet.rowGroups.reduce((most, { rowCount }, rowGroup) => {
      const whole = { file, rowGroup, selection: undefined, selectedRows: rowCount, allMatch: true };
      return Math.max(most, candidateWeight(whole, draft.config.schema));
    }, 0);
  const readAhead = { width: MAX_FILES_AT_ONCE, budget: draft.context.memoryBudget / 2, weigh, signal };
  const edited = mapAhead(
    openFiles(draft, unproven(files), { filter, signal }),
    readAhead,
    ({ file, candidates }, signal) => edit(file, candidates, signal),
  );
  const pace = pacer(signal);
  const progress = { phase: "write" as const, rows: 0, files: 0 };
  for await (const rows of edited) {
    progress.rows += rows;
    progress.files++;
    draft.onProgress?.({ ...progress });
    await pace();
  }
}

/** Finds the matching rows of each file, reading only the filter's columns, and calls `edit` for the files that have any. */
export function editMatches(
  draft: Draft,
  files: AnyIterable<PlannedFile>,
  filter: Filter,
  edit: EditFile,
): Promise<void> {
  const tested = project(filter.schema, filter.predicate.columns);
  return editFiles(draft, files, filter, async (file, candidates, signal) => {
    const narrowed = await collect(
      mapCandidates(draft, candidates, tested, { signal }, (candidate, signal) =>
        findMatches(candidate, filter, signal),
      ),
    );
    const matches = narrowed.filter((match) => match.selectedRows > 0);
    return matches.length === 0 ? 0 : edit(file, matches, signal);
  });
}
