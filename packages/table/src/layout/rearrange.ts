import type { Batch, Schema } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { trackingFields } from "../edit/rewrite.ts";
import { project } from "../scan/projection.ts";
import { readFiles } from "../scan/read-files.ts";
import { collect, mapAhead } from "../support/streams.ts";
import type { Draft } from "../transaction/draft.ts";
import type { WriteScope } from "../write/file-writer.ts";
import { estimatedRows, totalBytes } from "./choose-files.ts";
import { compactFiles } from "./compact.ts";
import { writeCube } from "./external-sort.ts";
import type { LiveFile } from "./live-file.ts";
import type { Layout } from "./tags.ts";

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
    draft.onProgress?.({ phase: "write", rows, files: draft.createdFileCount });
  };
  const rewrite = (files: readonly LiveFile[], signal: AbortSignal): Promise<AddFile[]> => {
    const scope: WriteScope = { context, config, signal, createFile: draft.createFile.bind(draft) };
    const destination = { partitionValues: files[0]!.add.partitionValues, targetSize, extraFields };
    if (layout === undefined) return compactFiles(scope, files, schema, destination, onRows);
    // The sort holds rows too, so reading ahead gets less than a scan would.
    const reader = { config, context: { ...context, memoryBudget: context.memoryBudget / 2 } };
    const planned = files.map(({ add }) => ({ add, allMatch: true }));
    const read = (wanted: Schema): AsyncIterable<Batch> => readFiles(reader, planned, wanted, { signal });
    const source = {
      rows: read(schema),
      keys: () => read(project(config.schema, layout.columns)),
      expectedRows: estimatedRows(files),
    };
    return writeCube(scope, source, layout, destination, onRows);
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
