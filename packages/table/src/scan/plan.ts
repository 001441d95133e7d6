import { crc32 } from "@varve/base";
import {
  andBits,
  type Bitmap,
  bitsToIndices,
  countBits,
  encodeUtf8,
  getBit,
  groupRows,
  takeColumn,
  valueAt,
} from "@varve/columnar";
import { type FileBatch, firstHandFields } from "@varve/delta-protocol";
import { type BoundExpression, prune } from "@varve/expressions";
import type { ReadScope } from "../context.ts";
import { type LiveFilesOptions, liveFiles, type Sieve } from "../log/live-files.ts";
import type { TableState } from "../log/state.ts";
import { pacer } from "../support/streams.ts";
import type { PlannedFile } from "./read-request.ts";
import type { Filter, SkipCounts } from "./skipping.ts";
import { withVariantBounds } from "./variant-bounds.ts";

export interface PlanOptions {
  readonly filter?: Filter | undefined;
  readonly counts?: SkipCounts | undefined;
  readonly share?: { readonly index: number; readonly count: number } | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** The live files that a predicate may match, and those in which every row does. */
export function pruneFiles(
  { config, context }: ReadScope,
  files: FileBatch,
  predicate: BoundExpression | undefined,
): { mayMatch: Bitmap; allMatch: Bitmap } {
  if (predicate === undefined || files.liveCount === 0) return { mayMatch: files.live, allMatch: files.live };
  const { mayMatch, allMatch } = prune(predicate, files.length, (path) =>
    withVariantBounds(files.firstHandBounds(config, path, { timeZone: context.timeZone }), files, config, path),
  );
  return { mayMatch: andBits(mayMatch, files.live, files.length), allMatch };
}

/** Partition values are short, so where the filter has terms on them alone, those go first. */
export function sieveOf(scope: ReadScope, filter: Filter | undefined): Sieve | undefined {
  if (filter === undefined) return undefined;
  const fields: LiveFilesOptions["fields"] = filter.onPartitions
    ? ["partitionValues"]
    : ["partitionValues", "stats", "stats_parsed", ...firstHandFields(scope.config, filter.predicate.columns)];
  return { fields, keep: (files) => pruneFiles(scope, files, filter.onPartitions ?? filter.predicate).mayMatch };
}

/** Counts partitions, and the files within those that are kept, across the batches of one plan. */
function skipCounter(
  scope: ReadScope,
  filter: Filter | undefined,
  counts: SkipCounts,
): (files: FileBatch, kept: Bitmap) => void {
  const { config, context } = scope;
  const seen = new Set<string>();
  return (files, kept) => {
    const inKeptPartitions = pruneFiles(scope, files, filter?.onPartitions).mayMatch;
    const candidates = countBits(inKeptPartitions, files.length);
    counts.files.total += candidates;
    counts.files.skipped += candidates - countBits(kept, files.length);
    if (config.partitionFields.length === 0 || files.liveCount === 0) return;
    const rows = bitsToIndices(files.live, files.length);
    const keys = config.partitionFields.map(({ name }) =>
      takeColumn(files.partitionColumn(config, name, { timeZone: context.timeZone }), rows),
    );
    for (const [first = 0] of groupRows(keys)) {
      const key = JSON.stringify(keys.map((column) => valueAt(column, first, "json")));
      if (seen.has(key)) continue;
      seen.add(key);
      counts.partitions.total++;
      if (!getBit(inKeptPartitions, rows[first]!)) counts.partitions.skipped++;
    }
  };
}

const FILES_BETWEEN_PAUSES = 1024;

/** The files that a filter may match, by partition values and statistics, in the order in which they are scanned. */
export async function* planFiles(
  state: TableState,
  { filter, counts, share, signal }: PlanOptions,
): AsyncGenerator<PlannedFile> {
  const count = counts && skipCounter(state, filter, counts);
  const pace = pacer(signal);
  for await (const files of liveFiles(state, { sieve: counts ? undefined : sieveOf(state, filter), signal })) {
    const { mayMatch, allMatch } = pruneFiles(state, files, filter?.predicate);
    count?.(files, mayMatch);
    const rows = bitsToIndices(mayMatch, files.length);
    let planned = 0;
    for (const add of files.withLive(mayMatch).adds()) {
      // By its path, so that the shares need not find the files in one order.
      if (!share || (crc32(encodeUtf8(add.path)) >>> 0) % share.count === share.index)
        yield { add, allMatch: getBit(allMatch, rows[planned]!) };
      if (++planned % FILES_BETWEEN_PAUSES === 0) await pace();
    }
    await pace();
  }
}
