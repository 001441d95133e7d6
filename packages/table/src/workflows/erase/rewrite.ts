// Takes matching rows out of the files that hold them, and with them every row that a deletion vector hides.
import { type Bitmap, countBits } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import type { Draft } from "../../commit/draft.ts";
import { rewriteFile } from "../../edit/rewrite.ts";
import type { TableState } from "../../log/state.ts";
import { DataFile } from "../../scan/data-file.ts";
import { matchesByRowGroup } from "../../scan/matching-rows.ts";
import { planFiles } from "../../scan/plan.ts";
import type { Filter } from "../../scan/skipping.ts";
import { mapAhead, pacer } from "../../support/streams.ts";

type Based = Draft & { readonly base: TableState };

export interface RewriteMetrics {
  /** Those that the latest version showed. */
  numErasedRows: number;
  numRemovedFiles: number;
  numAddedFiles: number;
}

/** A hidden row may be an earlier form of one that matches now, and nothing tells it from others. So all of them go. */
async function* filesToSearch(draft: Based, filter: Filter): AsyncGenerator<AddFile> {
  for await (const { add } of draft.files(filter)) if (!add.deletionVector) yield add;
  if (!draft.config.supports("deletionVectors")) return;
  for await (const { add } of planFiles(draft.base, { signal: draft.signal })) if (add.deletionVector) yield add;
}

/** It records no changes, since those would hold the rows. A dry run only counts. */
export async function rewriteWithout(draft: Based, filter: Filter): Promise<RewriteMetrics> {
  const { signal } = draft;
  const metrics = { numErasedRows: 0, numRemovedFiles: 0, numAddedFiles: 0 };
  const pace = pacer(signal);
  const search = async (add: AddFile, signal: AbortSignal): Promise<[DataFile, Map<number, Bitmap>]> => {
    const file = await DataFile.open(draft, add, signal);
    return [file, await matchesByRowGroup(draft, file, filter, signal)];
  };
  for await (const [file, matches] of mapAhead(filesToSearch(draft, filter), { width: 4, signal }, search)) {
    await pace();
    const { add } = file;
    if (matches.size === 0 && !add.deletionVector) continue;
    for (const [rowGroup, rows] of matches)
      metrics.numErasedRows += countBits(rows, file.parquet.rowGroups[rowGroup]!.rowCount);
    metrics.numRemovedFiles++;
    if (draft.isDryRun) continue;
    const added = await rewriteFile(draft, file, (rowGroup) => ({ drop: matches.get(rowGroup) }));
    draft.removeFiles([add]);
    draft.addFiles(added);
    metrics.numAddedFiles += added.length;
    draft.onProgress?.({ phase: "write", rows: metrics.numErasedRows, files: metrics.numRemovedFiles });
  }
  return metrics;
}
