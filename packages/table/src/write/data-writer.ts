import { type Batch, batchBytes, type Column, concatBatches, groupRows, sliceBatch, takeBatch } from "@varve/columnar";
import { type AddFile, formatPartitionValue, type TableConfig } from "@varve/delta-protocol";
import { collect, mapAhead } from "../support/streams.ts";
import { batchOverhead } from "../support/weight.ts";
import { type FileOptions, FileWriter, pinScope, type WriteScope } from "./file-writer.ts";

export interface DataWriterOptions extends FileOptions {
  /** A file ends once it is about this many bytes. By default `delta.targetFileSize`, or else 256 MiB. */
  readonly targetSize?: number | undefined;
}

interface Partition {
  readonly values: ReadonlyMap<string, string | null>;
  /** Rows that wait until there are enough of them to be worth an open file. */
  waiting: Batch[];
  waitingBytes: number;
  file: FileWriter | undefined;
}

const DEFAULT_TARGET_SIZE = 256 << 20;
/** An open file holds a descriptor or an upload's part buffer. */
const MAX_OPEN_FILES = 16;
const MAX_WAITING_BATCHES = 64;

export function targetSizeOf(config: TableConfig, chosen?: number): number {
  return chosen ?? config.property("delta.targetFileSize") ?? DEFAULT_TARGET_SIZE;
}

/** 0 and -0 are equal, but the log tells them apart, and a partition's value is all that is stored of either. */
function asBitPatterns(column: Column): Column {
  if (column.layout !== "fixed") return column;
  const { buffer, byteOffset, length } = column.values;
  if (column.type.kind === "float32")
    return { ...column, type: { kind: "int32" }, values: new Int32Array(buffer, byteOffset, length) };
  if (column.type.kind === "float64")
    return { ...column, type: { kind: "int64" }, values: new BigInt64Array(buffer, byteOffset, length) };
  return column;
}

/** Writes rows of the table's schema to data files: split by partition, ended at a size, within the memory budget. */
export class DataWriter {
  readonly #scope: WriteScope;
  readonly #options: DataWriterOptions;
  readonly #targetSize: number;
  readonly #partitionPositions: readonly number[];
  readonly #partitions = new Map<string, Partition>();
  /** Least recently written first. */
  readonly #open = new Set<Partition>();
  readonly #added: AddFile[] = [];
  #waitingBytes = 0;

  constructor(scope: WriteScope, options: DataWriterOptions = {}) {
    const { config } = scope;
    this.#scope = pinScope(scope);
    this.#options = options;
    this.#targetSize = targetSizeOf(config, options.targetSize);
    this.#partitionPositions = config.partitionFields.map(({ name }) =>
      config.schema.fields.findIndex((field) => field.name === name),
    );
  }

  get fileCount(): number {
    return this.#added.length;
  }

  /** The batch holds the table's columns, then the extra ones. It has passed the table's rules. */
  async write(batch: Batch): Promise<void> {
    if (batch.rowCount === 0) return;
    const { memoryBudget } = this.#scope.context;
    for (const [partition, rows] of this.#split(batch)) {
      this.#hold(partition, rows);
      if (partition.file || this.#partitionPositions.length === 0 || partition.waitingBytes > memoryBudget / 16)
        await this.#drain(partition);
    }
    await this.#shed(memoryBudget / 2);
  }

  /** Ends every file, and returns all that were written. */
  async finish(): Promise<AddFile[]> {
    const end = async (partition: Partition): Promise<AddFile[]> => {
      const added: AddFile[] = [];
      await this.#writeWaiting(partition, added);
      if (partition.file) added.push(await partition.file.close());
      partition.file = undefined;
      return added;
    };
    const ended = await collect(
      mapAhead(this.#partitions.values(), { width: MAX_OPEN_FILES, signal: this.#scope.signal }, end),
    );
    return [...this.#added, ...ended.flat()];
  }

  *#split(batch: Batch): Generator<[Partition, Batch]> {
    const { config } = this.#scope;
    const keys = this.#partitionPositions.map((position) => batch.columns[position]!);
    const groups = keys.length === 0 ? [Int32Array.of(0)] : groupRows(keys.map(asBitPatterns));
    const names = config.partitionFields.map(({ name }) => config.physicalPath([name])[0]!);
    for (const group of groups) {
      const values = new Map(
        names.map((name, position) => [
          name,
          formatPartitionValue(config.partitionFields[position]!, keys[position]!, group[0]!),
        ]),
      );
      const key = JSON.stringify([...values.values()]);
      if (!this.#partitions.has(key))
        this.#partitions.set(key, { values, waiting: [], waitingBytes: 0, file: undefined });
      yield [this.#partitions.get(key)!, groups.length === 1 ? batch : takeBatch(batch, group)];
    }
  }

  #hold(partition: Partition, rows: Batch): void {
    const weigh = (batch: Batch): number => batchBytes(batch) + batchOverhead(batch);
    const before = partition.waitingBytes;
    partition.waiting.push(rows);
    partition.waitingBytes += weigh(rows);
    if (partition.waiting.length >= MAX_WAITING_BATCHES) {
      partition.waiting = [concatBatches(rows.schema, partition.waiting)];
      partition.waitingBytes = weigh(partition.waiting[0]!);
    }
    this.#waitingBytes += partition.waitingBytes - before;
  }

  async #writeWaiting(partition: Partition, added: AddFile[]): Promise<void> {
    const { waiting } = partition;
    this.#waitingBytes -= partition.waitingBytes;
    partition.waiting = [];
    partition.waitingBytes = 0;
    for (const batch of waiting) {
      const rowBytes = Math.max(1, batchBytes(batch) / batch.rowCount);
      // Steps of a fraction of the target keep a file from running far past it.
      const step = Math.max(1, Math.floor(this.#targetSize / 4 / rowBytes));
      for (let start = 0; start < batch.rowCount; start += step) {
        partition.file ??= new FileWriter(this.#scope, partition.values, this.#options);
        await partition.file.write(sliceBatch(batch, start, Math.min(batch.rowCount, start + step)));
        if (await partition.file.hasReached(this.#targetSize)) {
          added.push(await partition.file.close());
          partition.file = undefined;
        }
      }
    }
  }

  async #drain(partition: Partition): Promise<void> {
    this.#open.delete(partition);
    for (const oldest of this.#open) {
      if (this.#open.size < MAX_OPEN_FILES) break;
      this.#added.push(await oldest.file!.close());
      oldest.file = undefined;
      this.#open.delete(oldest);
    }
    await this.#writeWaiting(partition, this.#added);
    if (partition.file) this.#open.add(partition);
  }

  /** Writes out the partitions that hold the most, until all of them together are well within the limit. */
  async #shed(limit: number): Promise<void> {
    const held = (): number =>
      [...this.#open].reduce((sum, { file }) => sum + file!.parquet.bufferedBytes, this.#waitingBytes);
    if (this.#partitions.size === 1 || held() <= limit) return;
    const size = (partition: Partition): number =>
      partition.waitingBytes + (partition.file?.parquet.bufferedBytes ?? 0);
    for (const partition of [...this.#partitions.values()].sort((a, b) => size(b) - size(a))) {
      if (held() <= limit / 2) break;
      await this.#drain(partition);
      await partition.file?.parquet.flush();
    }
  }
}
