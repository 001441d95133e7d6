import {
  type Batch,
  type Bounds,
  type Column,
  type ColumnPath,
  type Field,
  repeatValue,
  type Schema,
  type StructColumn,
  shredVariant,
} from "@varve/columnar";
import {
  type AddFile,
  encodePath,
  formatStats,
  ICEBERG_TAG,
  nanTags,
  type PartitionValues,
  parsePartitionValues,
  partitionDirectory,
  type TableConfig,
} from "@varve/delta-protocol";
import { ParquetWriter, type RawField, type WriterOptions } from "@varve/parquet";
import type { Upload } from "@varve/storage";
import type { ReadScope } from "../context.ts";
import type { NewFiles } from "./new-files.ts";
import { type CompressionOptions, parquetSettings } from "./parquet-settings.ts";
import { shreddedField, shredsVariants, variantBounds } from "./shredding.ts";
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

/** A partition's values as the columns that a file stores after all others, where the table asks for that. */
function storedPartition({ config, context }: ReadScope, values: PartitionValues): { field: Field; value: Column }[] {
  return (config.storesPartitionColumns ? config.partitionFields : []).map((logical) => {
    const field = config.physicalSchema.fields[config.schema.fields.indexOf(logical)]!;
    const value = parsePartitionValues(logical, [values.get(field.name)], { timeZone: context.timeZone });
    return { field, value };
  });
}

/** Whether a table's files hold just what its `StoredForm` says. */
export function storesPlainly(config: TableConfig): boolean {
  return !shredsVariants(config) && !(config.storesPartitionColumns && config.partitionFields.length > 0);
}

/** Writes one data file of one partition. */
export class FileWriter {
  /** The table's columns, then the extra ones. */
  readonly fields: readonly Field[];
  readonly form: StoredForm;
  readonly #scope: WriteScope;
  readonly #partitionValues: PartitionValues;
  readonly #partition: readonly { readonly field: Field; readonly value: Column }[];
  readonly #isChangeData: boolean;
  readonly #settings: WriterOptions;
  readonly #path: string;
  readonly #upload: Upload;
  /** Where variants are shredded, the first rows decide how, and so the file has no schema until then. */
  #file: { readonly schema: Schema; readonly parquet: ParquetWriter } | undefined;
  #hasMeasured = false;

  constructor(scope: WriteScope, partitionValues: PartitionValues, options: FileOptions = {}) {
    const { extraFields = [], isChangeData = false } = options;
    const settings = parquetSettings(scope, options);
    this.fields = [...scope.config.schema.fields, ...extraFields];
    this.form = storedForm(scope.config, extraFields);
    this.#scope = scope;
    this.#partitionValues = partitionValues;
    this.#partition = isChangeData ? [] : storedPartition(scope, partitionValues);
    this.#isChangeData = isChangeData;
    this.#settings = { ...settings, signal: scope.signal };
    this.#path = newFilePath(scope, partitionValues, settings.compression, isChangeData);
    if (isChangeData || !shredsVariants(scope.config)) this.#open(this.form.schema.fields);
    this.#upload = scope.newFiles.create(this.#path, async () => this.#file?.parquet.abort());
  }

  /** It is there once rows have been written. */
  get parquet(): Pick<ParquetWriter, "rowCount" | "writtenBytes" | "bufferedBytes" | "flush" | "recode"> {
    return this.#file!.parquet;
  }

  /** The batch holds `fields`. */
  write(batch: Batch): Promise<void> {
    const { rowCount, columns } = toStoredBatch(this.form, batch);
    const stored = this.#complete(rowCount, columns);
    return this.#file!.parquet.write({ schema: this.#file!.schema, rowCount, columns: stored });
  }

  canCopy(field: RawField): boolean {
    return this.#file?.parquet.canCopy(field) ?? false;
  }

  /** Takes a column or a stored field for each field of `form`. */
  writeRowGroup(rowCount: number, parts: readonly (Column | RawField)[]): Promise<void> {
    const stored = this.#complete(rowCount, parts);
    return this.#file!.parquet.writeRowGroup(rowCount, stored);
  }

  /** Whether the file is about that large. An estimate that says so is checked by encoding what is held. */
  async hasReached(bytes: number): Promise<boolean> {
    const { parquet } = this.#file!;
    // Until a row group has shown how the rows compress, the estimate may be half the truth.
    const doubt = this.#hasMeasured || parquet.writtenBytes > 0 ? 1 : 1.5;
    if (parquet.estimatedBytes * doubt < bytes) return false;
    this.#hasMeasured = true;
    await parquet.flush();
    return parquet.estimatedBytes >= bytes * 0.9;
  }

  async close(): Promise<AddFile> {
    const { context, config } = this.#scope;
    const { byteLength, rowCount, columns } = await this.#file!.parquet.close();
    await this.#upload.finish();
    const file = {
      path: encodePath(this.#path),
      partitionValues: this.#partitionValues,
      size: byteLength,
      modificationTime: context.environment.now(),
      dataChange: true,
    };
    if (this.#isChangeData) return file;
    const bounds = new Map(columns.map((column) => [JSON.stringify(column.path), column.bounds]));
    const leafBounds = (path: ColumnPath): Bounds | undefined => bounds.get(JSON.stringify(path));
    // A shredded variant is null where its metadata is.
    const boundsOf = (path: ColumnPath): Bounds | undefined => leafBounds(path) ?? leafBounds([...path, "metadata"]);
    const partBoundsOf = ([name, inner]: ColumnPath): [string, string] | undefined => {
      const field = this.#file!.schema.fields.find((stored) => stored.name === name)!;
      const stringLength = config.property("delta.dataSkippingStringPrefixLength");
      return inner === undefined && field.type.kind === "struct"
        ? variantBounds(field, leafBounds, stringLength)
        : undefined;
    };
    const compat = config.icebergCompat;
    const nans = nanTags(config, boundsOf);
    const tags = compat ? new Map(nans).set(ICEBERG_TAG, String(compat)) : nans;
    const stats = formatStats(config, rowCount, boundsOf, this.#scope.clusteringColumns, partBoundsOf);
    return { ...(tags && { tags }), ...file, stats };
  }

  #open(fields: readonly Field[]): void {
    const schema = { fields: [...fields, ...this.#partition.map(({ field }) => field)] };
    const sink = { write: (bytes: Uint8Array) => this.#upload.write(bytes) };
    this.#file = { schema, parquet: new ParquetWriter(sink, schema, this.#settings) };
  }

  /** From the fields of `form` to those of the file. */
  #complete<Part extends Column | RawField>(rowCount: number, parts: readonly Part[]): (Part | Column)[] {
    const own = this.form.schema.fields;
    if (this.#file === undefined) this.#open(own.map((field, index) => shreddedField(field, parts[index] as Column)));
    const { fields } = this.#file!.schema;
    return [
      ...parts.map((part, index) =>
        fields[index] === own[index] ? part : shredVariant(part as StructColumn, fields[index]!.type),
      ),
      ...this.#partition.map(({ value }) => repeatValue(value, 0, rowCount)),
    ];
  }
}
