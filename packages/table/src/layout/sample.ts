import {
  type Batch,
  type Column,
  type ColumnPath,
  columnAt,
  concatColumns,
  decodeDictionary,
  takeColumn,
} from "@varve/columnar";
import type { AnyIterable } from "../support/streams.ts";

/** Some rows of a stream, spread evenly through it. */
export interface Sample {
  readonly columns: readonly Column[];
  /** The place of each in the stream. */
  readonly positions: readonly number[];
  /** The rows of the whole stream. */
  readonly rowCount: number;
}

/** Each sampled value becomes a rank, and fewer ranks are faster to search, so the sample grows with the rows. */
const ROWS_PER_SAMPLED_ROW = 512;
const MIN_SAMPLE_ROWS = 1 << 13;
const MAX_SAMPLE_ROWS = 1 << 17;
const GOLDEN_RATIO = 0.6180339887498949;

/** Takes one row from each of some equal stretches, at a varying place, so that periodic data is not missed. */
export async function sampleColumns(
  batches: AnyIterable<Batch>,
  paths: readonly ColumnPath[],
  expectedRows: number,
): Promise<Sample> {
  const size = Math.min(MAX_SAMPLE_ROWS, Math.max(MIN_SAMPLE_ROWS, expectedRows / ROWS_PER_SAMPLED_ROW));
  const stride = Math.max(1, Math.floor(expectedRows / size));
  const positions: number[] = [];
  const parts = paths.map((): Column[] => []);
  let rowCount = 0;
  let next = 0;
  for await (const batch of batches) {
    const first = positions.length;
    while (next < rowCount + batch.rowCount) {
      positions.push(next);
      next = Math.floor((positions.length + ((positions.length * GOLDEN_RATIO) % 1)) * stride);
    }
    const rows = Int32Array.from(positions.slice(first), (position) => position - rowCount);
    if (rows.length > 0)
      for (const [index, path] of paths.entries())
        parts[index]!.push(decodeDictionary(takeColumn(columnAt(batch, path), rows)));
    rowCount += batch.rowCount;
  }
  return { columns: parts.map(concatColumns), positions, rowCount };
}
