import { type Kernels, settleAll, VarveError } from "@varve/base";
import {
  type Batch,
  type Bitmap,
  bitsToIndices,
  type Column,
  type ColumnPath,
  type FlatColumn,
  fieldAt,
  nullColumn,
  type Schema,
  sameType,
} from "@varve/columnar";
import type { Roaring64 } from "@varve/deletion-vectors";
import { type AddFile, FileReading } from "@varve/delta-protocol";
import type { CompiledFilter } from "@varve/expressions";
import {
  type AlikeOptions,
  type ByteSource,
  type FilteredRows,
  type FilterOptions,
  openParquet,
  type ParquetFile,
} from "@varve/parquet";
import { cachedSource, localPathOf, locate, type ReadScope } from "../context.ts";
import { explainFileError, readDeletedRows } from "./deleted-rows.ts";
import { wrongLoggedSize } from "./logged-size.ts";
import { ROW_COMMIT_VERSION, ROW_ID, storedExtraField, withRowDefaults } from "./row-ids.ts";

interface Footer {
  readonly parquet: ParquetFile;
  readonly localPath: string | undefined;
}

/** A local file that has not been opened. */
export interface OtherFile {
  readonly add: AddFile;
  readonly path: string;
  readonly allMatch: boolean;
}

const NONE_KEPT: ReadonlySet<string> = new Set();

async function openFooter({ context }: ReadScope, add: AddFile, signal: AbortSignal | undefined): Promise<Footer> {
  const place = await locate(context, add.path);
  const whole = cachedSource(context, place, add.size, add.modificationTime);
  const source: ByteSource = {
    length: whole.length,
    path: localPathOf(context, place),
    read: (...range) =>
      whole.read(...range).catch((error) => Promise.reject(explainFileError(error, context, add.path))),
  };
  // On local disk a gap is cheaper to skip than to read.
  const coalesceBytes = context.isRemote ? undefined : 8 << 10;
  const options = { name: add.path, kernels: context.kernels, coalesceBytes, signal };
  const file = await openParquet(source, options).catch(async (error: unknown) => {
    throw (await wrongLoggedSize(context, place, add, error, signal)) ?? error;
  });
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
  readonly #reading: FileReading;

  private constructor(scope: ReadScope, add: AddFile, footer: Footer, deleted: Roaring64 | undefined) {
    this.add = add;
    this.parquet = footer.parquet;
    this.localPath = footer.localPath;
    this.deleted = deleted;
    this.#scope = scope;
    this.#reading = new FileReading(scope.config, add, footer.parquet.schema, { timeZone: scope.context.timeZone });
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
    return this.deleted?.keepMask(firstRow, rowCount);
  }

  /** A partition column's one value; undefined for any other column. */
  partitionValue(name: string): Column | undefined {
    return this.#reading.partitionValue(name);
  }

  /** Where the file stores a column that the table reaches through structs; undefined if it lacks it. */
  storedPath(path: ColumnPath): ColumnPath | undefined {
    return this.#reading.storedPath(path);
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
    const plan = this.#reading.plan(schema, (extra) => storedExtraField(this.#scope.config, extra));
    const stored = await this.parquet.readRowGroup(rowGroup, { columns: plan.columns, selection, signal });
    let rowsBefore = 0;
    return stored.map(plan.toTable).map(({ columns: found, rowCount }) => {
      const columns = schema.fields.map((field, index) => {
        if (field !== ROW_ID && field !== ROW_COMMIT_VERSION) return found[index]!;
        return withRowDefaults(field, found[index]!, this.add, this.#positions(rowGroup, selection, rowsBefore));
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
    const inputs = this.#inputsOf(program, kept, this.#reading);
    return inputs && this.parquet.filterRowGroup(rowGroup, { program, inputs, selection, signal });
  }

  /** Reads the matching rows of other whole files, which have no deleted rows. Undefined for each that is not like this one. */
  async readAlike(
    others: readonly OtherFile[],
    schema: Schema,
    options: Omit<AlikeOptions, "columns" | "program"> & { readonly program: CompiledFilter | undefined },
  ): Promise<(Batch[] | undefined)[]> {
    const { config, context } = this.#scope;
    const { program } = options;
    const plan = this.#reading.plan(schema);
    const readings = others.map(
      ({ add }) => new FileReading(config, add, this.parquet.schema, { timeZone: context.timeZone }),
    );
    const sources = others.map(({ add, path, allMatch }, at) => ({
      path,
      length: add.size,
      inputs: allMatch ? undefined : program && this.#inputsOf(program, NONE_KEPT, readings[at]!),
    }));
    if (sources.some(({ inputs }, at) => !inputs && !others[at]!.allMatch)) return [];
    const found = await this.parquet.readAlike(sources, { ...options, columns: plan.columns });
    return found.map((batches, at) => batches?.map(plan.toTableOf(readings[at]!)));
  }

  #inputsOf(
    program: CompiledFilter,
    kept: ReadonlySet<string>,
    reading: FileReading,
  ): FilterOptions["inputs"] | undefined {
    const inputs: FilterOptions["inputs"][number][] = [];
    for (const { path, type } of program.inputs) {
      const value = reading.partitionValue(path[0]!);
      const column = value ? undefined : this.storedPath(path);
      if (column && !sameType(fieldAt(this.parquet.schema, column)!.type, type)) return undefined;
      // A field that the file lacks is null, unless what should hold it is no struct, which a read must report.
      if (!column && !value && path.length > 1) return undefined;
      const constant = (value ?? nullColumn(type, 1)) as FlatColumn;
      inputs.push(column ? { column, keep: path.length === 1 && kept.has(path[0]!) } : { constant });
    }
    return inputs;
  }

  #positions(rowGroup: number, selection: Bitmap | undefined, rowsBefore: number): (row: number) => number {
    const { firstRow, rowCount } = this.parquet.rowGroups[rowGroup]!;
    const selected = selection && bitsToIndices(selection, rowCount);
    return (row) => firstRow + (selected ? selected[rowsBefore + row]! : rowsBefore + row);
  }
}
