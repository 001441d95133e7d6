import type { Batch, Bounds, ColumnPath, Field } from "@varve/columnar";
import { type AddFile, encodePath, formatStats, nanTags, partitionDirectory } from "@varve/delta-protocol";
import { ParquetWriter } from "@varve/parquet";
import type { Upload } from "@varve/storage";
import type { ReadScope } from "../context.ts";
import type { NewFiles } from "./new-files.ts";
import { type CompressionOptions, parquetSettings } from "./parquet-settings.ts";
import { type StoredForm, storedForm, toStoredBatch } from "./stored-form.ts";

/** A table at one version, as far as writing its files needs. */
export interface WriteScope extends ReadScope {
  readonly signal: AbortSignal | undefined;
  /** These get statistics wherever they lie in the schema. */
  readonly clusteringColumns: readonly ColumnPath[];
  readonly newFiles: NewFiles;
}

/** A transaction's config may move on; the files written in this scope keep the one that they began with. */
export function pinScope(scope: WriteScope, signal = scope.signal): WriteScope {
  const { context, config, clusteringColumns, newFiles } = scope;
  return { context, config, signal, clusteringColumns, newFiles };
}

export interface FileOptions extends CompressionOptions {
  /** Columns that each batch holds after the table's own. */
  readonly extraFields?: readonly Field[] | undefined;
  /** Change files go under `_change_data` and have no statistics. */
  readonly isChangeData?: boolean | undefined;
}

/** A disk takes 255 bytes in a name. A bucket takes 1,024 in a key, which the table's root and the file's name share. */
function fitsEveryStore(folder: string): boolean {
  return folder.length <= 640 && folder.split("/").every((name) => name.length <= 255);
}

function newFilePath(
  { context, config }: ReadScope,
  partitionValues: ReadonlyMap<string, string | null>,
  codec: string,
  isChangeData = false,
): string {
  const uuid = context.environment.uuid();
  // Mapped partition columns have meaningless names, so a short random folder spreads the files instead, as in Spark.
  const named = config.mappingMode === "none" ? partitionDirectory(partitionValues) : undefined;
  const folder = named !== undefined && fitsEveryStore(named) ? named : `${uuid.slice(0, 2)}/`;
  const ending = `${uuid}-c000${codec === "uncompressed" ? "" : `.${codec}`}.parquet`;
  return isChangeData ? `_change_data/${folder}cdc-00000-${ending}` : `${folder}part-00000-${ending}`;
}

/** Writes one data file of one partition. */
export class FileWriter {
  /** The table's columns, then the extra ones. */
  readonly fields: readonly Field[];
  readonly form: StoredForm;
  readonly parquet: ParquetWriter;
  readonly #scope: WriteScope;
  readonly #partitionValues: ReadonlyMap<string, string | null>;
  readonly #isChangeData: boolean;
  #hasMeasured = false;
  readonly #path: string;
  readonly #upload: Upload;

  constructor(scope: WriteScope, partitionValues: ReadonlyMap<string, string | null>, options: FileOptions = {}) {
    const { extraFields = [], isChangeData = false } = options;
    const settings = parquetSettings(scope, options);
    this.fields = [...scope.config.schema.fields, ...extraFields];
    this.form = storedForm(scope.config, extraFields);
    this.#scope = scope;
    this.#partitionValues = partitionValues;
    this.#isChangeData = isChangeData;
    this.#path = newFilePath(scope, partitionValues, settings.compression, isChangeData);
    this.parquet = new ParquetWriter({ write: (bytes: Uint8Array) => this.#upload.write(bytes) }, this.form.schema, {
      ...settings,
      signal: scope.signal,
    });
    this.#upload = scope.newFiles.create(this.#path, () => this.parquet.abort());
  }

  /** The batch holds `fields`. */
  write(batch: Batch): Promise<void> {
    return this.parquet.write(toStoredBatch(this.form, batch));
  }

  /** Whether the file is about that large. An estimate that says so is checked by encoding what is held. */
  async hasReached(bytes: number): Promise<boolean> {
    // Until a row group has shown how the rows compress, the estimate may be half the truth.
    const doubt = this.#hasMeasured || this.parquet.writtenBytes > 0 ? 1 : 1.5;
    if (this.parquet.estimatedBytes * doubt < bytes) return false;
    this.#hasMeasured = true;
    await this.parquet.flush();
    return this.parquet.estimatedBytes >= bytes * 0.9;
  }

  async close(): Promise<AddFile> {
    const { context, config } = this.#scope;
    const { byteLength, rowCount, columns } = await this.parquet.close();
    await this.#upload.finish();
    const bounds = new Map(columns.map((column) => [JSON.stringify(column.path), column.bounds]));
    const boundsOf = (path: ColumnPath): Bounds | undefined => bounds.get(JSON.stringify(path));
    const tags = this.#isChangeData ? undefined : nanTags(config, boundsOf);
    return {
      ...(tags && { tags }),
      path: encodePath(this.#path),
      partitionValues: this.#partitionValues,
      size: byteLength,
      modificationTime: context.environment.now(),
      dataChange: true,
      stats: this.#isChangeData ? undefined : formatStats(config, rowCount, boundsOf, this.#scope.clusteringColumns),
    };
  }
}
