import { type Batch, batchBytes, sliceBatch } from "@varve/columnar";
import type { AddFile, PartitionValues } from "@varve/delta-protocol";
import { ParquetWriter } from "@varve/parquet";
import { type FileOptions, FileWriter, type WriteScope } from "../file-writer.ts";
import { parquetSettings } from "../parquet-settings.ts";
import { storedForm, toStoredBatch } from "../stored-form.ts";
import type { CellCounts } from "./cell-counts.ts";

/** Where rewritten rows go. */
export interface Destination extends FileOptions {
  readonly partitionValues: PartitionValues;
  readonly targetSize: number;
}

interface ClosingFile {
  readonly writer: FileWriter;
  readonly add: Promise<AddFile>;
}

/** Cuts fall within a third of the aim, so files come out between 0.6 and 1.2 times the target. */
const AIM = 0.9;
/** How far real sizes may stray from the estimate before the remaining rows are cut afresh. */
const MAX_DRIFT = 1.3;
const MAX_TRIAL_ROWS = 1 << 16;
const MAX_CLOSING_FILES = 3;

/** Writes sorted rows to files that end at cell boundaries. */
export class CubeWriter {
  readonly #scope: WriteScope;
  readonly #destination: Destination;
  readonly #cells: CellCounts;
  readonly #closing: ClosingFile[] = [];
  readonly #added: AddFile[] = [];
  /** Where each remaining file ends, the next one last. */
  #ends: number[] = [];
  #plannedRowBytes = 0;
  #seenRowBytes = 0;
  #position = 0;
  #file: FileWriter | undefined;

  constructor(scope: WriteScope, destination: Destination, cells: CellCounts) {
    this.#scope = scope;
    this.#destination = destination;
    this.#cells = cells;
  }

  async write(batch: Batch): Promise<void> {
    const { partitionValues, targetSize } = this.#destination;
    if (this.#position === 0) this.#seenRowBytes = await this.#measure(batch);
    for (let start = 0; start < batch.rowCount; ) {
      if (this.#file === undefined) this.#revisePlan();
      this.#file ??= new FileWriter(this.#scope, partitionValues, this.#destination);
      const rows = Math.min(batch.rowCount - start, this.#ends.at(-1)! - this.#position);
      await this.#file.write(sliceBatch(batch, start, start + rows));
      start += rows;
      this.#position += rows;
      const isAtCut = this.#position === this.#ends.at(-1);
      if (isAtCut) this.#ends.pop();
      if (isAtCut || this.#file.parquet.writtenBytes > targetSize * MAX_DRIFT) await this.#endFile(this.#file);
    }
  }

  async finish(): Promise<AddFile[]> {
    while (this.#closing.length > 0) await this.#settleOldest();
    if (this.#position !== this.#cells.rowCount)
      throw new RangeError(`The sort gave ${this.#position} of ${this.#cells.rowCount} rows.`);
    return this.#added;
  }

  /** Waits for files that are still closing, so that none lands after a failed write has been cleared away. */
  async stop(): Promise<void> {
    await Promise.allSettled(this.#closing.map(({ add }) => add));
  }

  /** Sorting changes how well rows compress, so their stored size comes from encoding some and not from the old files. */
  async #measure(batch: Batch): Promise<number> {
    const { extraFields = [], targetSize } = this.#destination;
    const memoryPerRow = Math.max(1, batchBytes(batch) / batch.rowCount);
    if (memoryPerRow * this.#cells.rowCount < targetSize) return memoryPerRow;
    const rows = Math.min(batch.rowCount, MAX_TRIAL_ROWS, Math.ceil((targetSize * 2) / memoryPerRow));
    const form = storedForm(this.#scope.config, extraFields);
    const trial = new ParquetWriter({ write: () => {} }, form.schema, {
      ...parquetSettings(this.#scope, this.#destination),
      signal: this.#scope.signal,
    });
    await trial.write(toStoredBatch(form, sliceBatch(batch, 0, rows)));
    return (await trial.close()).byteLength / rows;
  }

  #revisePlan(): void {
    const [seen, planned] = [this.#seenRowBytes, this.#plannedRowBytes];
    if (seen < planned * MAX_DRIFT && planned < seen * MAX_DRIFT) return;
    this.#plannedRowBytes = seen;
    this.#ends = this.#cells
      .cut(this.#position, Math.max(1, Math.round((this.#destination.targetSize * AIM) / seen)))
      .reverse();
  }

  /** Closing encodes the last row group, which the addon does off this thread while the next rows are gathered. */
  async #endFile(writer: FileWriter): Promise<void> {
    this.#file = undefined;
    const add = writer.close();
    add.catch(() => {});
    this.#closing.push({ writer, add });
    const heldBytes = (): number => this.#closing.reduce((sum, file) => sum + file.writer.parquet.bufferedBytes, 0);
    while (this.#closing.length > MAX_CLOSING_FILES || heldBytes() > this.#scope.context.memoryBudget / 4)
      await this.#settleOldest();
  }

  async #settleOldest(): Promise<void> {
    const add = await this.#closing[0]!.add;
    this.#seenRowBytes = add.size / this.#closing.shift()!.writer.parquet.rowCount;
    this.#added.push(add);
  }
}
