import { andBits, bitsToIndices, countBits } from "@varve/columnar";
import { FileBatch } from "@varve/delta-protocol";
import type { ReadScope } from "../context.ts";
import { mapAhead } from "../support/streams.ts";
import type { ChangeSource } from "./change-sources.ts";
import { DataFile } from "./data-file.ts";
import { readDeletedRows } from "./deleted-rows.ts";
import { pruneFiles } from "./plan.ts";
import { readWidth } from "./read-files.ts";
import { type Candidate, type Filter, findCandidates } from "./skipping.ts";

export interface ChangeCandidate extends Candidate {
  readonly type: ChangeSource["type"];
}

async function candidatesOf(
  scope: ReadScope,
  { add, type, within }: ChangeSource,
  filter: Filter | undefined,
  signal: AbortSignal,
): Promise<ChangeCandidate[]> {
  const file = await DataFile.open(scope, add, signal);
  const changed = within && (await readDeletedRows(scope.context, within, signal));
  return (await findCandidates(scope, file, filter, signal)).flatMap((candidate) => {
    if (changed === undefined) return { ...candidate, type };
    const { firstRow, rowCount } = file.parquet.rowGroups[candidate.rowGroup]!;
    const mask = changed.toMask(firstRow, rowCount);
    const selection = candidate.selection ? andBits(mask, candidate.selection, rowCount) : mask;
    const selectedRows = countBits(selection, rowCount);
    return selectedRows === 0 ? [] : { ...candidate, selection, selectedRows, type };
  });
}

/** The changed rows that a filter may match, by row group, in order. */
export async function* changeCandidates(
  scope: ReadScope,
  sources: readonly ChangeSource[],
  filter: Filter | undefined,
  signal: AbortSignal | undefined,
): AsyncGenerator<ChangeCandidate> {
  const { mayMatch } = pruneFiles(scope, FileBatch.fromAdds(sources.map(({ add }) => add)), filter?.predicate);
  const kept = bitsToIndices(mayMatch, sources.length);
  const open = (index: number, signal: AbortSignal): Promise<ChangeCandidate[]> =>
    candidatesOf(scope, sources[index]!, filter, signal);
  for await (const candidates of mapAhead(kept, { width: readWidth(scope), signal }, open)) yield* candidates;
}
