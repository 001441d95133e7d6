import { type Batch, type Column, columnAt, concatBatches, sliceBatch } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { gatherBatch } from "../support/gather.ts";
import { type Spill, withSpill } from "../support/spill.ts";
import { collect, mapAhead, pacer } from "../support/streams.ts";
import type { WriteScope } from "../write/file-writer.ts";
import { CellCounts } from "./cell-counts.ts";
import { CubeWriter, type Destination } from "./cube-writer.ts";
import { packedBytes, RowPacker } from "./packed-rows.ts";
import { fitOrder } from "./row-order.ts";
import { sampleColumns } from "./sample.ts";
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

/** Small buckets sort within the processor's cache, but each batch is cut into as many pieces as there are buckets. */
const IDEAL_BUCKET_BYTES = 4 << 20;
const IDEAL_BUCKET_COUNT = 32;
const MIN_BUCKET_BYTES = 1 << 16;
/** A piece much smaller than this costs more in objects and writes than in rows. */
const PIECE_BYTES = 1 << 19;

function sum(batches: readonly Batch[], measure: (batch: Batch) => number): number {
  return batches.reduce((total, batch) => total + measure(batch), 0);
}

/** Joins and splits batches into runs of about `bytes`. */
async function* inRuns({ held, rest }: SortSource, bytes: number): AsyncGenerator<Batch> {
  async function* all(): AsyncGenerator<Batch> {
    held.reverse();
    while (held.length > 0) yield held.pop()!;
    if (rest) yield* rest.rows;
  }
  const run: Batch[] = [];
  let runBytes = 0;
  for await (const batch of all()) {
    run.push(batch);
    runBytes += packedBytes(batch);
    if (runBytes < bytes) continue;
    const joined = concatBatches(batch.schema, run.splice(0));
    const step = Math.ceil(joined.rowCount / Math.round(runBytes / bytes));
    for (let start = 0; start < joined.rowCount; start += step)
      yield sliceBatch(joined, start, Math.min(joined.rowCount, start + step));
    runBytes = 0;
  }
  if (run.length > 0) yield concatBatches(run[0]!.schema, run);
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
  const { memoryBudget, kernels } = scope.context;
  const heldRows = sum(held, (batch) => batch.rowCount);
  if (heldRows === 0) return [];
  const packer = new RowPacker(held[0]!.schema);
  const sample = await sampleColumns(rest?.keys ?? held, layout.columns, rest?.expectedRows ?? heldRows);
  const totalBytes = (sum(held, packedBytes) / heldRows) * sample.rowCount;
  const mostBytes = Math.max(MIN_BUCKET_BYTES, memoryBudget / 8);
  const bucketBytes = Math.min(mostBytes, Math.max(IDEAL_BUCKET_BYTES, totalBytes / IDEAL_BUCKET_COUNT));
  const order = fitOrder(layout.kind, sample.columns, kernels);
  const splitters = await Splitters.fit(order, sample, Math.ceil(totalBytes / bucketBytes));
  const runBytes = Math.min(mostBytes, Math.max(IDEAL_BUCKET_BYTES, splitters.bucketCount * PIECE_BYTES));
  const keyColumns = (batch: Batch): Column[] => layout.columns.map((path) => columnAt(batch, path));

  const pace = pacer(scope.signal);
  const cells = new CellCounts(order.cellBits, sample.rowCount);
  const writer = new CubeWriter(scope, destination, cells);
  // Two at once let the addon gather the rows of one while this thread works out the order of the next.
  const ahead = { width: kernels ? 2 : 1, signal: scope.signal };
  const group = async (run: Batch): Promise<{ grouped: Batch; ends: Int32Array }> => {
    const keys = order.keysOf(keyColumns(run));
    const { rows, ends } = splitters.divide(keys, cells.rowCount);
    cells.add(keys.cells);
    const packed = packer.pack(run, order.derivesKeys ? keys.columns : []);
    await pace();
    return { grouped: await gatherBatch(kernels, [packed], rows), ends };
  };
  const sortBucket = async (spill: Spill, bucket: number): Promise<Batch> => {
    const pieces = await collect(spill.read(bucket));
    await spill.drop(bucket);
    await pace();
    const keys = order.derivesKeys
      ? packer.derived(pieces)
      : layout.columns.map((path) => packer.columnAt(pieces, path));
    return packer.unpack(pieces, await order.sort(keys), kernels);
  };
  const sortThrough = async (spill: Spill): Promise<AddFile[]> => {
    for await (const { grouped, ends } of mapAhead(inRuns(source, runBytes), ahead, group)) {
      for (const [bucket, end] of ends.entries())
        await spill.append(bucket, sliceBatch(grouped, ends[bucket - 1] ?? 0, end));
    }
    const buckets = [...Array(splitters.bucketCount).keys()].filter((bucket) => spill.bytes(bucket) > 0);
    for await (const rows of mapAhead(buckets, ahead, (bucket) => sortBucket(spill, bucket))) {
      await writer.write(rows);
      onRows?.(rows.rowCount);
    }
    return writer.finish();
  };
  // Rows that were all in memory to begin with need no disk.
  const holdBytes = rest ? memoryBudget / 2 : Number.POSITIVE_INFINITY;
  const options = { holdBytes, segmentBytes: bucketBytes, signal: scope.signal };
  const files = await withSpill(scope.context, options, sortThrough).finally(() => writer.stop());
  return tagAsCube(scope, files, layout, destination.targetSize);
}
