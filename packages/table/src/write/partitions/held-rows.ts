import type { Kernels } from "@varve/base";
import { type Batch, plainBytes } from "@varve/columnar";
import { gatherBatch } from "../../support/gather.ts";
import { mapAhead, pacer } from "../../support/streams.ts";

/** The rows of one partition in a wave. */
interface Run {
  readonly partition: number;
  readonly start: number;
  readonly end: number;
  /** Whether the rest of the partition's held rows have come before it. */
  readonly isLast: boolean;
}

export interface Wave {
  readonly batch: Batch;
  readonly runs: readonly Run[];
}

export interface WaveOptions {
  readonly kernels: Partial<Kernels>;
  /** About how much is gathered at once. */
  readonly waveBytes: number;
  readonly signal: AbortSignal | undefined;
}

/** Batches as they came, each with the partition of its rows. They are split only when they are taken out. */
export class HeldRows {
  /** What holding them costs. */
  bytes = 0;
  /** The rows of each partition. */
  readonly counts = new Map<number, number>();
  readonly #batches: Batch[] = [];
  readonly #partitions: Int32Array[] = [];
  #rowCount = 0;
  #plainBytes = 0;

  /** The size of a row, on average, once it is gathered. */
  get rowBytes(): number {
    return Math.max(1, this.#plainBytes / this.#rowCount);
  }

  add(batch: Batch, partitions: Int32Array, partitionCount: number, bytes: number): void {
    this.#batches.push(batch);
    this.#partitions.push(partitions);
    this.#rowCount += batch.rowCount;
    this.#plainBytes += plainBytes(batch);
    // A row's partition, and later its place in the order.
    this.bytes += bytes + 8 * batch.rowCount;
    const count = (partition: number, rows: number): unknown =>
      this.counts.set(partition, (this.counts.get(partition) ?? 0) + rows);
    if (partitions.length < partitionCount) {
      for (const partition of partitions) count(partition, 1);
      return;
    }
    const counts = new Int32Array(partitionCount);
    for (let row = 0; row < partitions.length; row++) counts[partitions[row]!]!++;
    for (let partition = 0; partition < counts.length; partition++)
      if (counts[partition]! > 0) count(partition, counts[partition]!);
  }

  /** Gives every row, a wave at a time: partition by partition in the order given, and within each as they came. */
  async *waves(order: readonly number[], { kernels, waveBytes, signal }: WaveOptions): AsyncGenerator<Wave> {
    if (order.length === 1) {
      for (const [at, batch] of this.#batches.entries())
        yield {
          batch,
          runs: [{ partition: order[0]!, start: 0, end: batch.rowCount, isLast: at === this.#batches.length - 1 }],
        };
      return;
    }
    const sorted = await this.#sortedRows(order, signal);
    const step = Math.max(1, Math.floor(waveBytes / this.rowBytes));
    const starts = Array.from({ length: Math.ceil(sorted.length / step) }, (_, wave) => wave * step);
    const gather = (start: number): Promise<Batch> =>
      gatherBatch(kernels, this.#batches, sorted.subarray(start, start + step));
    let [next, left] = [0, 0];
    for await (const wave of mapAhead(starts, { width: 2, signal }, gather)) {
      const runs: Run[] = [];
      for (let start = 0, end = 0; start < wave.rowCount; start = end) {
        if (left === 0) left = this.counts.get(order[next++]!)!;
        end = Math.min(wave.rowCount, start + left);
        left -= end - start;
        runs.push({ partition: order[next - 1]!, start, end, isLast: left === 0 });
      }
      yield { batch: wave, runs };
    }
  }

  async #sortedRows(order: readonly number[], signal: AbortSignal | undefined): Promise<Int32Array> {
    const pace = pacer(signal);
    const next = new Int32Array(order.reduce((most, partition) => Math.max(most, partition), 0) + 1);
    let first = 0;
    for (const partition of order) {
      next[partition] = first;
      first += this.counts.get(partition)!;
    }
    const sorted = new Int32Array(this.#rowCount);
    first = 0;
    for (const partitions of this.#partitions) {
      scatter(partitions, first, next, sorted);
      first += partitions.length;
      await pace();
    }
    return sorted;
  }
}

function scatter(partitions: Int32Array, firstRow: number, next: Int32Array, sorted: Int32Array): void {
  for (let row = 0; row < partitions.length; row++) sorted[next[partitions[row]!]!++] = firstRow + row;
}
