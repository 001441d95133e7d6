import { settleAll } from "@varve/base";
import { type Batch, batchBytes, type FixedColumn, field, fixedColumn, type Schema, sliceBatch } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { Spill } from "../../scratch/spill.ts";
import { mapAhead, pacer } from "../../support/streams.ts";
import { batchOverhead } from "../../support/weight.ts";
import { type DataWriterOptions, FileSeries } from "../file-series.ts";
import type { WriteScope } from "../file-writer.ts";
import { HeldRows, type Wave } from "./held-rows.ts";
import { PartitionIndex } from "./partition-index.ts";

/** An upload holds a part's buffer, of several MiB. */
const MAX_OPEN_FILES = 16;
/** A local file holds less, so there may be one for this much of the memory budget. */
const BUDGET_PER_LOCAL_FILE = 2 << 20;
/** With nothing to wait for, more files at once only give the collector more to copy. */
const ENDED_AT_ONCE = 4;
/** Spilled rows go to this many buckets. One that is too large to hold is spilled again, by the next digit. */
const FAN_OUT = 64;
const PARTITION = field("partition", { kind: "int32" });

/** Where a partition's held rows go: to a file that then ends, to one that stays open, or to the spill. */
type Destination = "end" | "open" | "spill";

/** A partition's files, once they have all its held rows. */
interface Filled {
  readonly series: FileSeries;
  readonly ends: boolean;
  readonly rowCount: number;
}

/**
 * Gives each partition as few files as the target size allows, in whatever order its rows come. Rows are held up to half
 * the memory budget. Beyond that the largest partitions get open files, and the rest wait in scratch files.
 */
export class PartitionedWriter {
  readonly #scope: WriteScope;
  readonly #options: DataWriterOptions;
  readonly #index: PartitionIndex;
  /** The value of the digit by which it spills. Above 1, it writes one bucket of another writer's spill. */
  readonly #digit: number;
  readonly #open = new Map<number, FileSeries>();
  readonly #spilled = new Set<number>();
  readonly #added: AddFile[][] = [];
  #held = new HeldRows();
  #spill: { readonly buckets: Spill; readonly schema: Schema; readonly rowSchema: Schema } | undefined;

  constructor(
    scope: WriteScope,
    options: DataWriterOptions,
    index = new PartitionIndex(scope.config, scope.context.kernels),
    digit = 1,
  ) {
    this.#scope = scope;
    this.#options = options;
    this.#index = index;
    this.#digit = digit;
  }

  async write(batch: Batch, given?: Batch): Promise<void> {
    if (batch.rowCount === 0) return;
    const columns = batch.columns.filter((column) => !given?.columns.includes(column));
    await this.#hold(batch, await this.#index.partitionsOf(batch), batchBytes({ ...batch, columns }));
  }

  async finish(): Promise<AddFile[]> {
    await this.#release((partition) => (this.#spilled.has(partition) ? "spill" : "end"));
    this.#added.push(...(await settleAll([...this.#open.values()].map((series) => series.finish()))));
    if (this.#spill) {
      const { buckets, rowSchema } = this.#spill;
      for (let bucket = 0; bucket < FAN_OUT; bucket++) {
        const inner = new PartitionedWriter(this.#scope, this.#options, this.#index, this.#digit * FAN_OUT);
        for await (const { rowCount, columns } of buckets.read(bucket)) {
          const rows = { schema: rowSchema, rowCount, columns: columns.slice(0, -1) };
          await inner.#hold(rows, (columns.at(-1) as FixedColumn).values as Int32Array, batchBytes(rows));
        }
        await buckets.drop(bucket);
        this.#added.push(await inner.finish());
      }
      await buckets.close();
    }
    return this.#added.flat();
  }

  async #hold(batch: Batch, partitions: Int32Array, bytes: number): Promise<void> {
    const { memoryBudget, isRemote } = this.#scope.context;
    const held = this.#held;
    held.add(batch, partitions, this.#index.values.length, bytes + batchOverhead(batch));
    // The rows of one partition need no splitting, so its file can be encoding them meanwhile.
    const isAlone = held.counts.size === 1 && this.#open.size <= 1 && this.#spilled.size === 0;
    if (held.bytes <= memoryBudget / (isAlone ? 16 : 2)) return;
    const isDone = (partition: number): boolean =>
      this.#digit === 1 && this.#index.isInOrder && !this.#index.isInLastBatch(partition);
    for (const [partition, series] of this.#open) {
      if (held.counts.has(partition) || !isDone(partition)) continue;
      this.#added.push(await series.finish());
      this.#open.delete(partition);
    }
    const least = Math.min(held.bytes, memoryBudget / 2) / MAX_OPEN_FILES / held.rowBytes;
    let room =
      Math.max(MAX_OPEN_FILES, isRemote ? 0 : Math.floor(memoryBudget / BUDGET_PER_LOCAL_FILE)) - this.#open.size;
    await this.#release((partition) => {
      if (this.#spilled.has(partition)) return "spill";
      if (isDone(partition)) return "end";
      const isLarge = held.counts.size <= MAX_OPEN_FILES || held.counts.get(partition)! >= least;
      return this.#open.has(partition) || (isLarge && room-- > 0) ? "open" : "spill";
    });
    if (this.#open.size > 1) await settleAll([...this.#open.values()].map((series) => series.flush()));
  }

  #bucketOf(partition: number): number {
    return Math.floor(partition / this.#digit) % FAN_OUT;
  }

  /** Takes out all the held rows. */
  async #release(destinationOf: (partition: number) => Destination): Promise<void> {
    const { context, signal } = this.#scope;
    const held = this.#held;
    this.#held = new HeldRows();
    const destinations = new Map([...held.counts.keys()].map((partition) => [partition, destinationOf(partition)]));
    const rankOf = (partition: number): number =>
      destinations.get(partition) === "spill" ? this.#bucketOf(partition) : -1;
    const order = [...destinations.keys()].sort((a, b) => rankOf(a) - rankOf(b));
    const pace = pacer(signal);
    // Each wave reads through all the held rows, so larger ones are quicker. Borrowed rows leave room for them.
    const waveBytes = context.memoryBudget / (held.bytes < context.memoryBudget / 4 ? 8 : 16);
    const waves = held.waves(order, { kernels: context.kernels, waveBytes, signal });
    const writer = this;
    // Files are ended or flushed several at once, while the next ones fill.
    async function* filled(): AsyncGenerator<Filled> {
      for await (const wave of waves) {
        const spilled = wave.runs.filter(({ partition }) => destinations.get(partition) === "spill");
        for (const { partition, start, end, isLast } of wave.runs.slice(0, wave.runs.length - spilled.length)) {
          const series = writer.#seriesOf(partition);
          await series.write(sliceBatch(wave.batch, start, end));
          await pace();
          const ends = destinations.get(partition) === "end";
          // A file that has the writer to itself goes on filling its row group.
          if (!isLast || (!ends && order.length === 1)) continue;
          if (ends) writer.#open.delete(partition);
          yield { series, ends, rowCount: held.counts.get(partition)! };
        }
        await writer.#putAside({ batch: wave.batch, runs: spilled });
      }
    }
    const budget = context.memoryBudget / 8;
    // However large a partition is, its file holds only the last row groups, and the next one fills beside it.
    const weigh = ({ rowCount }: { rowCount: number }): number => Math.min(rowCount * held.rowBytes, budget / 2);
    const ahead = { width: context.waitsForWrites ? MAX_OPEN_FILES : ENDED_AT_ONCE, budget, weigh, signal };
    const settle = ({ series, ends }: Filled): Promise<AddFile[]> =>
      ends ? series.finish() : series.flush().then(() => []);
    for await (const added of mapAhead(filled(), ahead, settle)) this.#added.push(added);
  }

  #seriesOf(partition: number): FileSeries {
    if (!this.#open.has(partition))
      this.#open.set(partition, new FileSeries(this.#scope, this.#index.values[partition]!, this.#options));
    return this.#open.get(partition)!;
  }

  /** The runs come in the order of their buckets. */
  async #putAside({ batch, runs }: Wave): Promise<void> {
    if (runs.length === 0) return;
    const { context, signal, newFiles } = this.#scope;
    if (this.#spill === undefined) {
      const buckets = new Spill(context, { holdBytes: 0, signal });
      newFiles.onDiscard(() => buckets.close());
      const fields = [...batch.schema.fields, PARTITION].map(({ type }, at) => field(`c${at}`, type));
      this.#spill = { buckets, schema: { fields }, rowSchema: batch.schema };
    }
    const partitions = new Int32Array(batch.rowCount);
    const labelled = {
      ...batch,
      schema: this.#spill.schema,
      columns: [...batch.columns, fixedColumn(PARTITION.type, partitions)],
    };
    for (let at = 0, first = runs[0]!.start; at < runs.length; at++) {
      const { partition, start, end } = runs[at]!;
      partitions.fill(partition, start, end);
      this.#spilled.add(partition);
      const bucket = this.#bucketOf(partition);
      if (at + 1 < runs.length && this.#bucketOf(runs[at + 1]!.partition) === bucket) continue;
      await this.#spill.buckets.append(bucket, sliceBatch(labelled, first, end));
      first = end;
    }
  }
}
