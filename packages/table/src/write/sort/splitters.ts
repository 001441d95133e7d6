import { rowComparator, takeColumn } from "@varve/columnar";
import type { RowKeys, RowOrder } from "./row-order.ts";
import type { Sample } from "./sample.ts";

/** Fewer sampled rows to a bucket would leave the sizes of buckets to chance. */
const MIN_SAMPLED_ROWS = 8;
const GUIDE_BITS = 12;

/** Rows grouped by bucket, and where each group ends. */
export interface Division {
  readonly rows: Int32Array;
  readonly ends: Int32Array;
}

/** Divides an order into ranges of about equal rows. Equal rows go by their place in the stream, so no skew overfills one. */
export class Splitters {
  readonly bucketCount: number;
  /** The first row of each bucket but the first. */
  readonly #keys: RowKeys;
  readonly #positions: Float64Array;
  readonly #shift: number;
  /** How many splitters lie below each coarse cell, which settles most rows with no search. */
  readonly #guide = new Int32Array(2 ** GUIDE_BITS + 1);

  static async fit(order: RowOrder, sample: Sample, wantedBuckets: number): Promise<Splitters> {
    return new Splitters(order, sample, await order.sort(order.keysOf(sample.columns).columns), wantedBuckets);
  }

  private constructor(order: RowOrder, sample: Sample, sorted: Int32Array, wantedBuckets: number) {
    const count = Math.max(1, Math.min(wantedBuckets, Math.floor(sorted.length / MIN_SAMPLED_ROWS)));
    const rows = Int32Array.from(
      { length: count - 1 },
      (_, index) => sorted[Math.floor(((index + 1) * sorted.length) / count)]!,
    );
    this.bucketCount = count;
    this.#keys = order.keysOf(sample.columns.map((column) => takeColumn(column, rows)));
    this.#positions = Float64Array.from(rows, (row) => sample.positions[row]!);
    this.#shift = order.cellBits - GUIDE_BITS;
    for (const cell of this.#keys.cells) this.#guide[(cell >>> this.#shift) + 1]!++;
    for (let slot = 1; slot < this.#guide.length; slot++) this.#guide[slot]! += this.#guide[slot - 1]!;
  }

  /** `firstPosition` is the first row's place in the stream. */
  divide({ cells, columns }: RowKeys, firstPosition: number): Division {
    const [guide, shift, positions, firstCells] = [this.#guide, this.#shift, this.#positions, this.#keys.cells];
    const compare = rowComparator(this.#keys.columns, columns);
    const buckets = new Int32Array(cells.length);
    const ends = new Int32Array(this.bucketCount + 1);
    for (let row = 0; row < cells.length; row++) {
      const cell = cells[row]!;
      let low = guide[cell >>> shift]!;
      let high = guide[(cell >>> shift) + 1]!;
      while (low < high) {
        const middle = (low + high) >>> 1;
        const difference =
          firstCells[middle]! - cell || compare(middle, row) || positions[middle]! - firstPosition - row;
        if (difference <= 0) low = middle + 1;
        else high = middle;
      }
      buckets[row] = low;
      ends[low + 1]!++;
    }
    for (let bucket = 1; bucket < ends.length; bucket++) ends[bucket]! += ends[bucket - 1]!;
    const rows = new Int32Array(cells.length);
    for (let row = 0; row < rows.length; row++) rows[ends[buckets[row]!]!++] = row;
    return { rows, ends: ends.subarray(0, this.bucketCount) };
  }
}
