import { hasCode, type Kernels, settleAll, VarveError } from "@varve/base";
import {
  type Batch,
  type Bitmap,
  bitsToIndices,
  type Column,
  type ColumnPath,
  countBits,
  type Field,
  type FlatColumn,
  fieldAt,
  findField,
  notBits,
  nullColumn,
  padChars,
  repeatValue,
  type Schema,
  sameType,
} from "@varve/columnar";
import type { Roaring64 } from "@varve/deletion-vectors";
import { type AddFile, parsePartitionValues } from "@varve/delta-protocol";
import type { CompiledFilter } from "@varve/expressions";
import { type ByteSource, type FilteredRows, type FilterOptions, openParquet, type ParquetFile } from "@varve/parquet";
import { byteSource, locate, type ReadScope } from "../context.ts";
import { explainFileError, readDeletedRows } from "./deleted-rows.ts";
import { findStored, type Matching, planFields, type WantedField } from "./file-columns.ts";
import { wrongLoggedSize } from "./logged-size.ts";
import { ROW_COMMIT_VERSION, ROW_ID, storedExtraField, withRowDefaults } from "./row-ids.ts";

interface Footer {
  readonly parquet: ParquetFile;
  readonly localPath: string | undefined;
}

async function openFooter(
  { context, config }: ReadScope,
  add: AddFile,
  signal: AbortSignal | undefined,
): Promise<Footer> {
  const place = await locate(context, add.path);
  const whole = byteSource(place, add.size);
  const source: ByteSource = {
    length: whole.length,
    // A store of the caller's may wrap a local one, and must see every read.
    path: place.store === context.store && !context.isCallersStore ? place.store.pathOf?.(place.key) : undefined,
    read: (...range) =>
      whole.read(...range).catch((error) => Promise.reject(explainFileError(error, context, add.path))),
  };
  // On local disk a gap is cheaper to skip than to read.
  const coalesceBytes = context.isRemote ? undefined : 8 << 10;
  const options = { name: add.path, kernels: context.kernels, coalesceBytes, signal };
  const file = await openParquet(source, options).catch(async (error: unknown) => {
    throw (await wrongLoggedSize(context, place, add, error, signal)) ?? error;
  });
  if (config.mappingMode === "id" && !file.schema.fields.some((field) => field.fieldId !== undefined)) {
    const message = `The table maps columns by id, but the file ${add.path} has no field ids.`;
    throw new VarveError("CORRUPT_DATA", message, { path: add.path });
  }
  return { parquet: file, localPath: source.path };
}

/** One data file, read as the table sees it: mapped, widened and padded columns, partition values and deleted rows. */
export class DataFile {
  readonly add: AddFile;
  readonly parquet: ParquetFile;
  readonly localPath: string | undefined;
  /** Positions in the whole file. */
  readonly deleted: Roaring64 | undefined;
  readonly #scope: ReadScope;
  readonly #matching: Matching;

  private constructor(scope: ReadScope, add: AddFile, footer: Footer, deleted: Roaring64 | undefined) {
    this.add = add;
    this.parquet = footer.parquet;
    this.localPath = footer.localPath;
    this.deleted = deleted;
    this.#scope = scope;
    this.#matching = scope.config.mappingMode === "id" ? "id" : "name";
  }

  static async open(scope: ReadScope, add: AddFile, signal: AbortSignal | undefined): Promise<DataFile> {
    const [footer, deleted] = await settleAll([
      openFooter(scope, add, signal),
      add.deletionVector && readDeletedRows(scope.context, add.deletionVector, signal),
    ]);
    const { rowCount } = footer.parquet;
    if ((deleted?.maximum ?? -1) >= rowCount) {
      const message = `The deletion vector of ${add.path} deletes row ${deleted?.maximum}, but the file has ${rowCount} rows.`;
      throw new VarveError("CORRUPT_DATA", message, { path: add.path });
    }
    return new DataFile(scope, add, footer, deleted);
  }

  get liveRowCount(): number {
    return this.parquet.rowCount - (this.deleted?.cardinality ?? 0);
  }

  /** The rows of a row group that are not deleted; undefined when that is all of them. */
  liveRows(rowGroup: number): Bitmap | undefined {
    const { firstRow, rowCount } = this.parquet.rowGroups[rowGroup]!;
    const deleted = this.deleted?.toMask(firstRow, rowCount);
    return deleted && countBits(deleted, rowCount) > 0 ? notBits(deleted, rowCount) : undefined;
  }

  /** A partition column's one value; undefined for any other column. */
  partitionValue(name: string): Column | undefined {
    const { config, context } = this.#scope;
    const field = config.partitionFields.find((candidate) => candidate.name === name);
    if (field === undefined) return undefined;
    const text = this.add.partitionValues.get(config.physicalPath([name])[0]!);
    return parsePartitionValues(field, [text], { timeZone: context.timeZone });
  }

  /** Where the file stores a column that the table reaches through structs; undefined if it lacks it. */
  storedPath(path: ColumnPath): ColumnPath | undefined {
    const { physicalSchema } = this.#scope.config;
    const physicalPath = this.#scope.config.physicalPath(path);
    const stored: string[] = [];
    let fields = this.parquet.schema.fields;
    for (let depth = 1; depth <= path.length; depth++) {
      const found = findStored(fields, fieldAt(physicalSchema, physicalPath.slice(0, depth))!, this.#matching);
      if (found === undefined) return undefined;
      stored.push(found.name);
      fields = found.type.kind === "struct" ? found.type.fields : [];
    }
    return stored;
  }

  /**
   * Reads the selected rows of a row group; deleted rows are the caller's to leave out, through `liveRows`.
   * `schema` is a projection of the table's, perhaps with ROW_ID, ROW_COMMIT_VERSION or columns that only the file has.
   * Gives one batch, unless a column passes 2 GB.
   */
  async read(
    rowGroup: number,
    schema: Schema,
    selection: Bitmap | undefined,
    signal: AbortSignal | undefined,
  ): Promise<Batch[]> {
    const constants = schema.fields.map((field) => this.partitionValue(field.name));
    const wanted = schema.fields.filter((_, index) => !constants[index]).map((field) => this.#wanted(field));
    const plan = planFields(wanted, this.parquet.schema.fields, this.#matching);
    const stored = await this.parquet.readRowGroup(rowGroup, { columns: plan.paths, selection, signal });
    let rowsBefore = 0;
    return stored.map(({ schema: { fields }, columns: raw, rowCount }) => {
      const built = this.#explained(() => plan.build(fields, raw, rowCount));
      const columns = schema.fields.map((field, index) => {
        if (constants[index]) return repeatValue(constants[index], 0, rowCount);
        const column = built.shift()!;
        if (field !== ROW_ID && field !== ROW_COMMIT_VERSION) return padChars(column, field);
        return withRowDefaults(field, column, this.add, this.#positions(rowGroup, selection, rowsBefore));
      });
      rowsBefore += rowCount;
      return { schema, rowCount, columns };
    });
  }

  get kernels(): Partial<Kernels> {
    return this.#scope.context.kernels;
  }

  /**
   * Has the kernels decode and test the selected rows of a row group, and give the matching values of the top-level
   * columns named in `kept`. Undefined if they cannot, as where the file's type is not the table's.
   */
  async filter(
    rowGroup: number,
    program: CompiledFilter,
    selection: Bitmap | undefined,
    kept: ReadonlySet<string>,
    signal: AbortSignal | undefined,
  ): Promise<FilteredRows | undefined> {
    const inputs: FilterOptions["inputs"][number][] = [];
    for (const { path, type } of program.inputs) {
      const value = this.partitionValue(path[0]!);
      const column = value ? undefined : this.storedPath(path);
      if (column && !sameType(fieldAt(this.parquet.schema, column)!.type, type)) return undefined;
      // A field that the file lacks is null, unless what should hold it is no struct, which a read must report.
      if (!column && !value && path.length > 1) return undefined;
      const constant = (value ?? nullColumn(type, 1)) as FlatColumn;
      inputs.push(column ? { column, keep: path.length === 1 && kept.has(path[0]!) } : { constant });
    }
    return this.parquet.filterRowGroup(rowGroup, { program, inputs, selection, signal });
  }

  #wanted(logical: Field): WantedField {
    const { config } = this.#scope;
    const index = findField(config.schema.fields, logical.name);
    if (index < 0) return { logical, whole: logical, physical: storedExtraField(config, logical) };
    return { logical, whole: config.schema.fields[index]!, physical: config.physicalSchema.fields[index]! };
  }

  #positions(rowGroup: number, selection: Bitmap | undefined, rowsBefore: number): (row: number) => number {
    const { firstRow, rowCount } = this.parquet.rowGroups[rowGroup]!;
    const selected = selection && bitsToIndices(selection, rowCount);
    return (row) => firstRow + (selected ? selected[rowsBefore + row]! : rowsBefore + row);
  }

  #explained<Result>(convert: () => Result): Result {
    try {
      return convert();
    } catch (cause) {
      if (!hasCode(cause, "SCHEMA_MISMATCH", "INVALID_VALUE", "UNKNOWN_COLUMN")) throw cause;
      const message = `The file ${this.add.path} does not fit the table's schema. ${cause.code === "SCHEMA_MISMATCH" ? (cause.reason ?? cause.message) : cause.message}`;
      throw new VarveError("CORRUPT_DATA", message, { path: this.add.path, column: cause.column, cause });
    }
  }
}
