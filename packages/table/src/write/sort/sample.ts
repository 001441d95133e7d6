import { type Batch, batchBytes, type Column, concatColumns, copyColumn, takeColumn } from "@varve/columnar";
import type { AnyIterable } from "../../support/streams.ts";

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
/** Long keys get a smaller sample. */
const MAX_SAMPLE_BYTES = 16 << 20;
const MIN_ROWS_OF_LONG_KEYS = 64;
const GOLDEN_RATIO = 0.6180339887498949;

function strideFor(expectedRows: number, first: readonly Column[]): number {
  const rowCount = first[0]!.length;
  const rowBytes = batchBytes({ schema: { fields: [] }, rowCount, columns: first }) / Math.max(1, rowCount);
  const wanted = Math.min(MAX_SAMPLE_ROWS, Math.max(MIN_SAMPLE_ROWS, expectedRows / ROWS_PER_SAMPLED_ROW));
  const size = Math.min(wanted, Math.max(MIN_ROWS_OF_LONG_KEYS, MAX_SAMPLE_BYTES / rowBytes));
  return Math.max(1, Math.floor(expectedRows / size));
}

/** Takes one row from each of some equal stretches, at a varying place, so that periodic data is not missed. */
export async function sampleColumns(
  batches: AnyIterable<Batch>,
  columnsOf: (batch: Batch) => Column[],
  expectedRows: number,
): Promise<Sample> {
  const positions: number[] = [];
  const parts: Column[][] = [];
  let stride: number | undefined;
  let rowCount = 0;
  let next = 0;
  for await (const batch of batches) {
    const columns = columnsOf(batch);
    stride ??= strideFor(expectedRows, columns);
    const first = positions.length;
    while (next < rowCount + batch.rowCount) {
      positions.push(next);
      next = Math.floor((positions.length + ((positions.length * GOLDEN_RATIO) % 1)) * stride);
    }
    const rows = Int32Array.from(positions.slice(first), (position) => position - rowCount);
    // The copy lets go of a dictionary that is larger than the values taken from it.
    if (rows.length > 0) parts.push(columns.map((column) => copyColumn(takeColumn(column, rows))));
    rowCount += batch.rowCount;
  }
  const columns = parts[0]!.map((_, index) => concatColumns(parts.map((part) => part[index]!)));
  return { columns, positions, rowCount };
}
