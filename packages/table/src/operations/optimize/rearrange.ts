import { type Batch, batchBytes, type Schema } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import type { Draft } from "../../commit/draft.ts";
import { trackingFields } from "../../edit/rewrite.ts";
import { totalBytes } from "../../layout/choose-files.ts";
import type { LiveFile } from "../../layout/live-file.ts";
import { DataFile } from "../../scan/data-file.ts";
import { project } from "../../scan/projection.ts";
import { readFiles } from "../../scan/read-files.ts";
import { collect, mapAhead } from "../../support/streams.ts";
import { pinScope, type WriteScope } from "../../write/file-writer.ts";
import type { Destination } from "../../write/sort/cube-writer.ts";
import { writeCube } from "../../write/sort/external-sort.ts";
import type { Layout } from "../../write/sort/tags.ts";
import { compactFiles } from "./compact.ts";

export interface OptimizeMetrics {
  numAddedFiles: number;
  numRemovedFiles: number;
  numAddedBytes: number;
  numRemovedBytes: number;
  minFileSize: number;
  p25FileSize: number;
  p50FileSize: number;
  p75FileSize: number;
  maxFileSize: number;
  numDeletionVectorsRemoved: number;
}

const MAX_PARTITIONS_AT_ONCE = 4;
/** A generous guess at how much larger rows are in memory than in their files. */
const EXPANSION = 16;

function metricsOf(added: readonly AddFile[], removed: readonly LiveFile[]): OptimizeMetrics {
  const sizes = Float64Array.from(added, ({ size }) => size).sort();
  const quantile = (share: number): number => sizes[Math.min(sizes.length - 1, Math.floor(sizes.length * share))] ?? 0;
  return {
    numAddedFiles: added.length,
    numRemovedFiles: removed.length,
    numAddedBytes: sizes.reduce((sum, size) => sum + size, 0),
    numRemovedBytes: totalBytes(removed),
    minFileSize: quantile(0),
    p25FileSize: quantile(0.25),
    p50FileSize: quantile(0.5),
    p75FileSize: quantile(0.75),
    maxFileSize: quantile(1),
    numDeletionVectorsRemoved: removed.filter(({ add }) => add.deletionVector).length,
  };
}

async function countRows(scope: WriteScope, files: readonly LiveFile[]): Promise<number> {
  const count = async ({ add, liveRows }: LiveFile, signal: AbortSignal): Promise<number> =>
    liveRows ?? (await DataFile.open(scope, add, signal)).liveRowCount;
  return (await collect(mapAhead(files, { width: 16, signal: scope.signal }, count))).reduce(
    (sum, rows) => sum + rows,
    0,
  );
}

/** Rows that fit in memory are read once. Otherwise the layout's columns are read a second time, for the sample. */
async function sortFiles(
  scope: WriteScope,
  files: readonly LiveFile[],
  schema: Schema,
  layout: Layout,
  destination: Destination,
  onRows: (rows: number) => void,
): Promise<AddFile[]> {
  const { context, config, signal } = scope;
  // The sort holds rows too, so reading ahead gets less than a scan would.
  const reader = { config, context: { ...context, memoryBudget: context.memoryBudget / 2 } };
  const planned = files.map(({ add }) => ({ add, allMatch: true }));
  const rows = readFiles(reader, planned, schema, { signal });
  try {
    const held: Batch[] = [];
    for (let bytes = 0; bytes < context.memoryBudget / 4; ) {
      const next = await rows.next();
      if (next.done) return await writeCube(scope, { held }, layout, destination, onRows);
      held.push(next.value);
      bytes += batchBytes(next.value);
    }
    const keys = readFiles(reader, planned, project(config.schema, layout.columns), { signal });
    const rest = { rows, keys, expectedRows: await countRows(scope, files) };
    return await writeCube(scope, { held, rest }, layout, destination, onRows);
  } finally {
    await rows.return(undefined);
  }
}

/** Rewrites each group of files, all of one partition, and stages the exchange as no change of data. */
export async function rearrange(
  draft: Draft,
  groups: readonly (readonly LiveFile[])[],
  layout: Layout | undefined,
  targetSize: number,
): Promise<OptimizeMetrics> {
  const { context, config } = draft;
  const extraFields = trackingFields(config);
  const schema = { fields: [...config.schema.fields, ...extraFields] };
  let rows = 0;
  const onRows = (count: number): void => {
    rows += count;
    draft.onProgress?.({ phase: "write", rows, files: draft.newFiles.count });
  };
  const rewrite = (files: readonly LiveFile[], signal: AbortSignal): Promise<AddFile[]> => {
    const scope = pinScope(draft, signal);
    const destination = { partitionValues: files[0]!.add.partitionValues, targetSize, extraFields };
    return layout
      ? sortFiles(scope, files, schema, layout, destination, onRows)
      : compactFiles(scope, files, schema, destination, onRows);
  };
  const work = groups.filter((files) => files.length > 0);
  const ahead = { width: MAX_PARTITIONS_AT_ONCE, budget: context.memoryBudget, signal: draft.signal };
  const added = (
    await collect(mapAhead(work, { ...ahead, weigh: (files) => totalBytes(files) * EXPANSION }, rewrite))
  ).flat();
  const removed = work.flat();
  draft.removeFiles(
    removed.map(({ add }) => add),
    false,
  );
  draft.addFiles(added, false);
  return metricsOf(added, removed);
}
