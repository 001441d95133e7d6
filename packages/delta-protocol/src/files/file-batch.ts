import { VarveError } from "@varve/base";
import {
  type Bitmap,
  type Bounds,
  bitsToIndices,
  type Column,
  type ColumnPath,
  columnFromValues,
  columnToValues,
  countBits,
  getBit,
  isFloat,
  isValid,
  newBitmap,
  takeColumn,
} from "@varve/columnar";
import { actionFields } from "../actions/columns.ts";
import { type PartitionOptions, parsePartitionValues } from "../actions/partition-values.ts";
import { readAdd } from "../actions/read.ts";
import type { AddFile } from "../actions/types.ts";
import { descend, numbersOf, presentRows } from "../columns.ts";
import type { TableConfig } from "../config/table-config.ts";
import { fromLog } from "../errors.ts";
import { fieldsAlong } from "../schema/walk.ts";
import { filesThatMayHoldNaN } from "../stats/nan-tag.ts";
import { type LoggedStats, readStats, type StatsTarget } from "../stats/read.ts";
import { safeBounds, withoutCopies } from "../stats/safe-bounds.ts";
import { parsedStatsJson } from "../stats/write.ts";
import { convertedFiles } from "./converted-files.ts";
import { distinctPartitionTexts } from "./partition-column.ts";

export interface BoundsOptions extends PartitionOptions {
  /** Makes no allowance for what writers are known to get wrong. It is for checking a log, never for skipping. */
  readonly asStated?: boolean | undefined;
}

const ADDS_AT_ONCE = 512;

/** One field of many adds as a column, or undefined if none of them has it. */
function addFieldColumn(files: readonly AddFile[], name: string): Column | undefined {
  const type = actionFields("add").find((field) => field.name === name)?.type;
  const values = files.map((file): unknown => Reflect.get(file, name) ?? null);
  if (type === undefined || values.every((value) => value === null)) return undefined;
  return fromLog(() => columnFromValues(type, values));
}

/**
 * Data files as columns: a checkpoint's `add` column, or the adds of later commits in the same form. Only the rows
 * in `live` are files of the table. Every array and column given out has `length` entries, and what lies in the
 * other rows means nothing. A field that was not read from the checkpoint counts as null.
 */
export class FileBatch {
  readonly length: number;
  readonly live: Bitmap;
  readonly liveCount: number;
  readonly #source: Column | readonly AddFile[];
  readonly #fields: Map<string, Column | undefined>;
  readonly #config: TableConfig | undefined;
  #converted: Bitmap | undefined;

  private constructor(
    source: Column | readonly AddFile[],
    live: Bitmap,
    fields = new Map<string, Column | undefined>(),
    config?: TableConfig,
  ) {
    this.length = source.length;
    this.live = live;
    this.liveCount = countBits(live, source.length);
    this.#source = source;
    this.#fields = fields;
    this.#config = config;
  }

  /** Wraps a checkpoint's `add` struct column. By default, each row that has a path is live. */
  static fromColumn(add: Column, live?: Bitmap): FileBatch {
    const paths = descend(add, ["path"]);
    return new FileBatch(add, live ?? (paths === undefined ? newBitmap(add.length) : presentRows(paths)));
  }

  static fromAdds(adds: readonly AddFile[]): FileBatch {
    return new FileBatch(adds, newBitmap(adds.length, true));
  }

  /** The same files with other rows live, such as those that a filter left. */
  withLive(live: Bitmap): FileBatch {
    return new FileBatch(this.#source, live, this.#fields, this.#config);
  }

  /** The same files, whose actions have their partition values under this table's own keys. */
  spelledAs(config: TableConfig): FileBatch {
    return config.partitionFields.length === 0 ? this : new FileBatch(this.#source, this.live, this.#fields, config);
  }

  /** A field of `add`, or undefined if it is null throughout. */
  field(name: keyof AddFile | "stats_parsed"): Column | undefined {
    if (!this.#fields.has(name)) {
      const source = this.#source;
      this.#fields.set(name, "layout" in source ? descend(source, [name]) : addFieldColumn(source, name));
    }
    return this.#fields.get(name);
  }

  /** One file as an action. It needs at least `path` and `size` to have been read. */
  addAt(row: number): AddFile {
    if (!(row >= 0 && row < this.length && getBit(this.live, row))) {
      throw new VarveError("INVALID_VALUE", `Row ${row} of the batch is not a live file.`, { row });
    }
    return this.#addsAt(Int32Array.of(row))[0]!;
  }

  /** The live files, in order. Far quicker than `addAt` for each. */
  *adds(): Generator<AddFile, void> {
    const rows = bitsToIndices(this.live, this.length);
    for (let start = 0; start < rows.length; start += ADDS_AT_ONCE)
      yield* this.#addsAt(rows.subarray(start, start + ADDS_AT_ONCE));
  }

  #addsAt(rows: Int32Array): AddFile[] {
    const config = this.#config;
    const adds = this.#loggedAt(rows);
    return config ? adds.map((add) => config.withPartitionKeys(add)) : adds;
  }

  #loggedAt(rows: Int32Array): AddFile[] {
    const source = this.#source;
    if (!("layout" in source)) return Array.from(rows, (row) => source[row]!);
    const fields = actionFields("add").flatMap(({ name }) => {
      const column = this.field(name as keyof AddFile);
      return column === undefined ? [] : { name, values: columnToValues(takeColumn(column, rows)) };
    });
    const parsed = this.field("stats_parsed");
    return Array.from(rows, (row, index) => {
      const add: Record<string, unknown> = {};
      for (const { name, values } of fields) add[name] = values[index];
      if (parsed !== undefined) add.stats ??= parsedStatsJson(parsed, row);
      return readAdd(add);
    });
  }

  sizes(): Float64Array {
    return numbersOf(this.field("size"), this.length, Number.NaN);
  }

  /** `numRecords`, which includes deleted rows. NaN where unknown. */
  recordCounts(): Float64Array {
    return this.loggedStats().rowCounts;
  }

  /** The rows that each file's deletion vector removes. */
  deletedCounts(): Float64Array {
    return numbersOf(descend(this.field("deletionVector"), ["cardinality"]), this.length, 0);
  }

  /** Statistics exactly as logged, by physical path. To skip files, use `bounds`. */
  loggedStats(target?: StatsTarget): LoggedStats {
    const { live, length } = this;
    return readStats({ json: this.field("stats"), parsed: this.field("stats_parsed"), live, length }, target);
  }

  /** Each file's value of a partition column, named logically. */
  partitionColumn(config: TableConfig, name: string, options: PartitionOptions = {}): Column {
    const field = fieldsAlong(config.schema, [name])[0]!;
    if (!config.partitionFields.includes(field)) {
      throw new VarveError("UNKNOWN_COLUMN", `"${name}" is not a partition column.`, { column: name });
    }
    const key = config.physicalPath([name])[0]!;
    const { texts, indices } = distinctPartitionTexts(this.field("partitionValues"), key, this.live, this.length);
    return takeColumn(parsePartitionValues(field, texts, options), indices);
  }

  /**
   * Safe bounds of a column, by its logical path. Those of a partition column are exact, need no statistics,
   * and count each file as one row.
   */
  bounds(config: TableConfig, path: ColumnPath, options: BoundsOptions = {}): Bounds {
    const field = fieldsAlong(config.schema, path).at(-1)!;
    if (!config.partitionFields.includes(field)) {
      const logged = this.loggedStats({ path: config.physicalPath(path), type: field.type });
      const bounds = safeBounds(logged, field, options.asStated ?? false);
      if (!isFloat(field.type)) return bounds;
      return { ...bounds, mayHoldNaN: filesThatMayHoldNaN(this.field("tags"), this.length, config.physicalPath(path)) };
    }
    const values = this.partitionColumn(config, field.name, options);
    const nullCounts = new Float64Array(this.length);
    if (values.nullCount > 0)
      for (let row = 0; row < this.length; row++) nullCounts[row] = isValid(values, row) ? 0 : 1;
    return { min: values, max: values, nullCounts, rowCounts: new Float64Array(this.length).fill(1) };
  }

  /**
   * As `bounds`, less what a converted file's entry may have copied from a wrong footer. Unless `path` and `tags` were
   * read, every file counts as converted.
   */
  firstHandBounds(config: TableConfig, path: ColumnPath, options: PartitionOptions = {}): Bounds {
    const bounds = this.bounds(config, path, options);
    const field = fieldsAlong(config.schema, path).at(-1)!;
    if (config.partitionFields.includes(field)) return bounds;
    this.#converted ??= convertedFiles(this.field("path"), this.field("tags"), this.live);
    return countBits(this.#converted, this.length) === 0 ? bounds : withoutCopies(bounds, field, this.#converted);
  }
}
