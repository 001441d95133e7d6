import { type Batch, batchBytes, type Column, columnAt, concatBatches, sliceBatch, splitBatch } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { withSpill } from "../../scratch/spill.ts";
import { mapAhead, pacer } from "../../support/streams.ts";
import type { WriteScope } from "../file-writer.ts";
import { CellCounts } from "./cell-counts.ts";
import { CubeWriter, type Destination } from "./cube-writer.ts";
import { RowPacker } from "./packed-rows.ts";
import { fitOrder } from "./row-order.ts";
import { sampleColumns } from "./sample.ts";
import { type Grouped, groupByBucket, SortBuckets } from "./sort-buckets.ts";
import { Splitters } from "./splitters.ts";
import { type Layout, tagAsCube } from "./tags.ts";

/** Rows of one partition, to be sorted. */
export interface SortSource {
  /** The first rows, which the sort takes out of this list as it goes. */
  readonly held: Batch[];
  readonly rest?:
    | {
        readonly rows: AsyncIterable<Batch>;
        /** The layout's columns of all rows, the held ones too, in the same order. */
        readonly keys: AsyncIterable<Batch>;
        readonly expectedRows: number;
      }
    | undefined;
}

/** Consecutive rows, as they came and as `RowPacker.share` gives them. */
interface Run {
  readonly rows: Batch;
  readonly shared: Batch;
}

/** Small buckets sort within the processor's cache, but each batch is cut into as many pieces as there are buckets. */
const IDEAL_BUCKET_BYTES = 4 << 20;
const IDEAL_BUCKET_COUNT = 32;
const MIN_BUCKET_BYTES = 1 << 16;
/** A piece much smaller than this costs more in objects and writes than in rows. */
const PIECE_BYTES = 1 << 19;

function sum(batches: readonly Batch[], measure: (batch: Batch) => number): number {
  return batches.reduce((total, batch) => total + measure(batch), 0);
}

function* cutIntoRuns(batches: readonly Batch[], packer: RowPacker, bytes: number): Generator<Run> {
  const rows = concatBatches(batches[0]!.schema, batches);
  const evenRows = Math.ceil(rows.rowCount / Math.max(1, Math.round(packer.weigh(rows) / bytes)));
  let start = 0;
  for (const shared of splitBatch(packer.share(rows), bytes * 2, evenRows)) {
    yield { rows: sliceBatch(rows, start, start + shared.rowCount), shared };
    start += shared.rowCount;
  }
}

/** Joins and splits batches into runs that take about `bytes` once packed. */
async function* inRuns({ held, rest }: SortSource, packer: RowPacker, bytes: number): AsyncGenerator<Run> {
  async function* all(): AsyncGenerator<Batch> {
    held.reverse();
    while (held.length > 0) yield held.pop()!;
    if (rest) yield* rest.rows;
  }
  const waiting: Batch[] = [];
  let waitingBytes = 0;
  for await (const batch of all()) {
    waiting.push(batch);
    waitingBytes += Math.max(packer.weigh(batch), batchBytes(batch));
    if (waitingBytes < bytes) continue;
    yield* cutIntoRuns(waiting.splice(0), packer, bytes);
    waitingBytes = 0;
  }
  if (waiting.length > 0) yield* cutIntoRuns(waiting, packer, bytes);
}

/**
 * Sorts rows into a layout within the memory budget, and writes them as one cube. A sample divides the order into
 * ranges; each row goes to its range's bucket, in memory or on disk; then the buckets are sorted one at a time.
 */
export async function writeCube(
  scope: WriteScope,
  source: SortSource,
  layout: Layout,
  destination: Destination,
  onRows?: (rows: number) => void,
): Promise<AddFile[]> {
  const { held, rest } = source;
  const { signal, context } = scope;
  const { memoryBudget, kernels } = context;
  const heldRows = sum(held, (batch) => batch.rowCount);
  if (heldRows === 0) return [];
  const keyColumns = (batch: Batch): Column[] => layout.columns.map((path) => columnAt(batch, path));
  const packer = new RowPacker(held[0]!.schema, memoryBudget / 8);
  const sample = await sampleColumns(rest?.keys ?? held, keyColumns, rest?.expectedRows ?? heldRows);
  const totalBytes = (sum(held, (batch) => packer.weigh(batch)) / heldRows) * sample.rowCount;
  const mostBytes = Math.max(MIN_BUCKET_BYTES, memoryBudget / 8);
  const bucketBytes = Math.min(mostBytes, Math.max(IDEAL_BUCKET_BYTES, totalBytes / IDEAL_BUCKET_COUNT));
  const order = fitOrder(layout.kind, sample.columns, kernels);
  const splitters = await Splitters.fit(order, sample, Math.ceil(totalBytes / bucketBytes));
  const runBytes = Math.min(mostBytes, Math.max(IDEAL_BUCKET_BYTES, splitters.bucketCount * PIECE_BYTES));

  const pace = pacer(signal);
  const cells = new CellCounts(order.cellBits, sample.rowCount);
  const writer = new CubeWriter(scope, destination, cells);
  // Two at once let the addon gather the rows of one while this thread works out the order of the next.
  const ahead = { width: kernels.gather ? 2 : 1, signal };
  const group = async ({ rows, shared }: Run): Promise<Grouped> => {
    const keys = order.keysOf(keyColumns(rows));
    const division = splitters.divide(keys, cells.rowCount);
    cells.add(keys.cells);
    const packed = packer.pack(shared, order.derivesKeys ? keys.columns : []);
    await pace();
    return groupByBucket(packed, division, kernels);
  };
  // Rows that were all in memory to begin with need no disk, unless packing makes them far larger.
  const holdBytes = rest || totalBytes > memoryBudget ? memoryBudget / 2 : Number.POSITIVE_INFINITY;
  const files = await withSpill(context, { holdBytes, segmentBytes: bucketBytes, signal }, async (spill) => {
    const buckets = new SortBuckets({ spill, packer, order, layout, kernels, bucketBytes, mostBytes, pace });
    for await (const grouped of mapAhead(inRuns(source, packer, runBytes), ahead, group)) await buckets.add(grouped);
    for await (const rows of mapAhead(buckets.inOrder(), ahead, (bucket) => buckets.sort(bucket))) {
      await writer.write(rows);
      onRows?.(rows.rowCount);
    }
    return writer.finish();
  }).finally(() => writer.stop());
  return tagAsCube(scope, files, layout, destination.targetSize);
}
