import type { Kernels } from "@varve/base";
import { type Batch, type Column, sliceBatch } from "@varve/columnar";
import type { Spill } from "../../scratch/spill.ts";
import { gatherBatch } from "../../support/gather.ts";
import { collect } from "../../support/streams.ts";
import type { RowPacker } from "./packed-rows.ts";
import type { RowOrder } from "./row-order.ts";
import { sampleColumns } from "./sample.ts";
import { type Division, Splitters } from "./splitters.ts";
import type { Layout } from "./tags.ts";

/** Packed rows in the order of their buckets, and where each bucket's rows end. */
export interface Grouped {
  readonly batch: Batch;
  readonly ends: Int32Array;
}

export async function groupByBucket(
  packed: Batch,
  { rows, ends }: Division,
  kernels: Partial<Kernels>,
): Promise<Grouped> {
  return { batch: await gatherBatch(kernels, [packed], rows), ends };
}

interface Sort {
  readonly spill: Spill;
  readonly packer: RowPacker;
  readonly order: RowOrder;
  readonly layout: Layout;
  readonly kernels: Partial<Kernels>;
  /** What a bucket should hold, and the most that the budget allows it. */
  readonly bucketBytes: number;
  readonly mostBytes: number;
  pace(): Promise<void>;
}

/** A sample only estimates sizes, so a bucket may pass its limit by this factor before it is divided again. */
const TOLERANCE = 3;

/** The ranges of a sort's order, each with its packed rows. A range that was divided again has ranges under it. */
export class SortBuckets {
  readonly #sort: Sort;
  readonly #rowCounts = new Map<string, number>();
  #count = 0;

  constructor(sort: Sort) {
    this.#sort = sort;
  }

  async add({ batch, ends }: Grouped, parent = ""): Promise<void> {
    if (parent === "") this.#count = ends.length;
    for (const [index, end] of ends.entries()) {
      const [bucket, rows] = [`${parent}/${index}`, sliceBatch(batch, ends[index - 1] ?? 0, end)];
      this.#rowCounts.set(bucket, (this.#rowCounts.get(bucket) ?? 0) + rows.rowCount);
      await this.#sort.spill.append(bucket, rows);
    }
  }

  /** The buckets that hold rows, once all have been added. Each is small enough to sort in memory. */
  async *inOrder(parent = "", count = this.#count): AsyncGenerator<string> {
    const { spill, mostBytes } = this.#sort;
    for (let index = 0; index < count; index++) {
      const bucket = `${parent}/${index}`;
      const parts = spill.bytes(bucket) > mostBytes * TOLERANCE ? await this.#divide(bucket) : 1;
      if (parts > 1) yield* this.inOrder(bucket, parts);
      else if (spill.bytes(bucket) > 0) yield bucket;
    }
  }

  /** Takes a bucket's rows out, sorted and unpacked. */
  async sort(bucket: string): Promise<Batch> {
    const { spill, packer, order, kernels, pace } = this.#sort;
    const pieces = await collect(spill.read(bucket));
    await spill.drop(bucket);
    await pace();
    const keys = order.derivesKeys ? packer.derived(pieces) : this.#layoutColumns(pieces);
    return packer.unpack(pieces, await order.sort(keys), kernels);
  }

  #layoutColumns(pieces: readonly Batch[]): Column[] {
    return this.#sort.layout.columns.map((path) => this.#sort.packer.columnAt(pieces, path));
  }

  /** Ranges have about equal numbers of rows, so one in which the rows are large can be too large itself. */
  async #divide(bucket: string): Promise<number> {
    const { spill, order, kernels, bucketBytes, pace } = this.#sort;
    const keysOf = (piece: Batch): Column[] => this.#layoutColumns([piece]);
    const sample = await sampleColumns(spill.read(bucket), keysOf, this.#rowCounts.get(bucket)!);
    const splitters = await Splitters.fit(order, sample, Math.ceil(spill.bytes(bucket) / bucketBytes));
    if (splitters.bucketCount === 1) return 1;
    let position = 0;
    for await (const piece of spill.read(bucket)) {
      const division = splitters.divide(order.keysOf(keysOf(piece)), position);
      position += piece.rowCount;
      await this.add(await groupByBucket(piece, division, kernels), bucket);
      await pace();
    }
    await spill.drop(bucket);
    return splitters.bucketCount;
  }
}
