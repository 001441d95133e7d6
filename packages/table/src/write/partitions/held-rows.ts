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

/** Of borrowed rows nothing else counts against the budget, so the narrower these are, the later they spill. */
type Partitions = Uint16Array | Int32Array;

/** Batches as they came, each with the partition of its rows. They are split only when they are taken out. */
export class HeldRows {
  /** What holding them costs. */
  bytes = 0;
  /** The rows of each partition. */
  readonly counts = new Map<number, number>();
  readonly #batches: Batch[] = [];
  readonly #partitions: Partitions[] = [];
  #rowCount = 0;
  #plainBytes = 0;

  /** The size of a row, on average, once it is gathered. */
  get rowBytes(): number {
    return Math.max(1, this.#plainBytes / this.#rowCount);
  }

  add(batch: Batch, partitions: Int32Array, partitionCount: number, bytes: number): void {
    this.#batches.push(batch);
    const kept = partitionCount <= 1 << 16 ? new Uint16Array(partitions) : partitions;
    this.#partitions.push(kept);
    this.#rowCount += batch.rowCount;
    this.#plainBytes += plainBytes(batch);
    this.bytes += bytes + kept.byteLength;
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
    const gather = (rows: Int32Array): Promise<Batch> => gatherBatch(kernels, this.#batches, rows);
    let [next, left] = [0, 0];
    for await (const wave of mapAhead(this.#rowsOfWaves(order, waveBytes, signal), { width: 2, signal }, gather)) {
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

  /** The order is found a stretch at a time, which takes about as much memory as a wave. */
  async *#rowsOfWaves(order: readonly number[], waveBytes: number, signal?: AbortSignal): AsyncGenerator<Int32Array> {
    const step = Math.max(1, Math.floor(waveBytes / this.rowBytes));
    const stretch = step * Math.ceil(this.rowBytes / Int32Array.BYTES_PER_ELEMENT);
    for (let from = 0; from < this.#rowCount; from += stretch) {
      const sorted = await this.#sortedRows(order, from, Math.min(stretch, this.#rowCount - from), signal);
      for (let start = 0; start < sorted.length; start += step) yield sorted.subarray(start, start + step);
    }
  }

  /** The `count` rows that stand from place `from` on, once all are in order. */
  async #sortedRows(order: readonly number[], from: number, count: number, signal?: AbortSignal): Promise<Int32Array> {
    const pace = pacer(signal);
    const next = new Int32Array(order.reduce((most, partition) => Math.max(most, partition), 0) + 1);
    let first = -from;
    for (const partition of order) {
      next[partition] = first;
      first += this.counts.get(partition)!;
    }
    const sorted = new Int32Array(count + 1);
    first = 0;
    for (const partitions of this.#partitions) {
      scatter(partitions, first, next, sorted);
      first += partitions.length;
      await pace();
    }
    return sorted.subarray(0, count);
  }
}

/** A row whose place is out of range goes to the last slot: a branch on that could not be predicted. */
function scatter(partitions: Partitions, firstRow: number, next: Int32Array, sorted: Int32Array): void {
  const last = sorted.length - 1;
  for (let row = 0; row < partitions.length; row++) {
    const place = next[partitions[row]!]!++;
    const outside = (place | (last - place)) >> 31;
    sorted[(place & ~outside) | (last & outside)] = firstRow + row;
  }
}
