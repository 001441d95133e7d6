import { type Batch, batchBytes, sliceBatch } from "@varve/columnar";
import type { AddFile, TableConfig } from "@varve/delta-protocol";
import { type FileOptions, FileWriter, type WriteScope } from "./file-writer.ts";

export interface DataWriterOptions extends FileOptions {
  /** A file ends once it is about this many bytes. By default `delta.targetFileSize`, or else 256 MiB. */
  readonly targetSize?: number | undefined;
}

const DEFAULT_TARGET_SIZE = 256 << 20;

export function targetSizeOf(config: TableConfig, chosen?: number): number {
  return chosen ?? config.property("delta.targetFileSize") ?? DEFAULT_TARGET_SIZE;
}

/** The files of one partition, each ended at the target size. */
export class FileSeries {
  readonly #scope: WriteScope;
  readonly #values: ReadonlyMap<string, string | null>;
  readonly #options: DataWriterOptions;
  readonly #added: AddFile[] = [];
  #file: FileWriter | undefined;

  constructor(scope: WriteScope, partitionValues: ReadonlyMap<string, string | null>, options: DataWriterOptions) {
    this.#scope = scope;
    this.#values = partitionValues;
    this.#options = options;
  }

  async write(batch: Batch): Promise<void> {
    const targetSize = targetSizeOf(this.#scope.config, this.#options.targetSize);
    const rowBytes = Math.max(1, batchBytes(batch) / batch.rowCount);
    // Steps of a fraction of the target keep a file from running far past it.
    const step = Math.max(1, Math.floor(targetSize / 4 / rowBytes));
    for (let start = 0; start < batch.rowCount; start += step) {
      this.#file ??= new FileWriter(this.#scope, this.#values, this.#options);
      await this.#file.write(sliceBatch(batch, start, Math.min(batch.rowCount, start + step)));
      if (await this.#file.hasReached(targetSize)) await this.finish();
    }
  }

  /** Lets go of the rows that the open file holds, by ending its row group. */
  async flush(): Promise<void> {
    await this.#file?.parquet.flush();
  }

  /** Ends the open file, and gives all that were written. */
  async finish(): Promise<AddFile[]> {
    if (this.#file) this.#added.push(await this.#file.close());
    this.#file = undefined;
    return this.#added;
  }
}
