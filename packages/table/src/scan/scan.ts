import {
  type Batch,
  type Convert,
  checkConvert,
  checkOptions,
  type Row,
  type Schema,
  VarveError,
} from "@varve/columnar";
import type { Expression, ExpressionInput } from "@varve/expressions";
import { planSplits, type Split, type SplitOptions } from "../distributed/splits.ts";
import type { TableState } from "../log/state.ts";
import { flag, LONG_OPTIONS, type LongOptions, optionalWhere, wholeNumber } from "../support/options.ts";
import type { DerivedInput, TableRead } from "../transaction/input-reads.ts";
import { BatchStream } from "./batch-stream.ts";
import { countRows } from "./count.ts";
import { planFiles } from "./plan.ts";
import { type ColumnName, project, resolveColumns } from "./projection.ts";
import { openFiles, readFiles } from "./read-files.ts";
import { ROW_COMMIT_VERSION, ROW_ID } from "./row-ids.ts";
import { bindFilter, type Filter, newSkipCounts, type SkipCounts } from "./skipping.ts";

export interface ScanOptions extends LongOptions {
  /** All of them by default. A nested field comes back inside its struct. */
  readonly columns?: readonly ColumnName[] | undefined;
  readonly where?: ExpressionInput;
  readonly offset?: number | undefined;
  readonly limit?: number | undefined;
  /** How `rows` and `toArray` give values. Batches are always exact. */
  readonly convert?: Convert | undefined;
  /** Adds the columns `_metadata.row_id` and `_metadata.row_commit_version`, where the table tracks rows. */
  readonly rowIds?: boolean | undefined;
}

const SCAN_OPTIONS = ["columns", "where", "offset", "limit", "convert", "rowIds", ...LONG_OPTIONS];

/** A scan's options, checked against its table. */
export interface BoundScan {
  readonly state: TableState;
  readonly schema: Schema;
  readonly filter: Filter | undefined;
}

function bindScan(state: TableState, { columns, rowIds }: ScanOptions, where: Expression | undefined): BoundScan {
  const whole = state.config.schema;
  if (whole.fields.length === 0) {
    const message = `Version ${state.version} has no columns: its metaData holds no schema. Read a version that has one.`;
    throw new VarveError("INVALID_SCHEMA", message, { version: state.version });
  }
  const schema = columns === undefined ? whole : project(whole, resolveColumns("columns", whole, columns));
  if (rowIds && !state.config.isEnabled("rowTracking")) {
    const message = "The table does not track rows. Set delta.enableRowTracking to true, or scan without rowIds.";
    throw new VarveError("INVALID_OPTION", message, { option: "rowIds" });
  }
  return {
    state,
    schema: rowIds ? { fields: [...schema.fields, ROW_ID, ROW_COMMIT_VERSION] } : schema,
    filter: where && bindFilter(state, where),
  };
}

/** The rows of one version of a table. It can be iterated again, and always gives them in the same order. */
export class Scan<Shape = Row> extends BatchStream<Shape> implements DerivedInput {
  readonly #options: ScanOptions;
  readonly #bind: () => Promise<BoundScan>;

  /** @internal */
  constructor(load: () => Promise<TableState>, options: ScanOptions) {
    checkOptions("scan", options, SCAN_OPTIONS);
    super(checkConvert(options.convert));
    const where = optionalWhere(options);
    wholeNumber("offset", options.offset);
    wholeNumber("limit", options.limit);
    flag("rowIds", options.rowIds);
    this.#options = { ...options };
    let bound: BoundScan | undefined;
    this.#bind = async () => {
      const state = bound?.state ?? (await load());
      bound ??= bindScan(state, this.#options, where);
      return bound;
    };
  }

  override get schema(): Promise<Schema> {
    return this.#bind().then(({ schema }) => schema);
  }

  override async *[Symbol.asyncIterator](): AsyncGenerator<Batch> {
    const { state, schema, filter } = await this.#bind();
    const { offset, limit, signal, onProgress } = this.#options;
    yield* readFiles(state, planFiles(state, { filter, signal }), schema, {
      filter,
      offset,
      limit,
      signal,
      onProgress,
    });
  }

  override rows(): AsyncGenerator<Shape> {
    return Object.assign(super.rows(), { tablesRead: () => this.tablesRead() });
  }

  /** What it reads. A write of its rows to the same table conflicts with a rival that changes that. */
  async tablesRead(): Promise<readonly TableRead[]> {
    const { state, filter } = await this.#bind();
    return [{ tableId: state.config.metaData.id, version: state.version, where: filter?.predicate.expression }];
  }

  /** How many rows it would give. The log alone answers for each file where that is exact. */
  async count(): Promise<number> {
    const { state, filter } = await this.#bind();
    const { offset = 0, limit = Number.POSITIVE_INFINITY, signal } = this.#options;
    return Math.min(limit, Math.max(0, (await countRows(state, filter, signal)) - offset));
  }

  /** The scan in shares of plain JSON, each of which `readSplit` reads in any process. */
  async splits(options: SplitOptions = {}): Promise<Split[]> {
    return planSplits(await this.#bind(), this.#options, options);
  }

  /** How much the filter skips. Reads the log, footers and indexes, but no rows. */
  async explain(): Promise<SkipCounts> {
    const { state, filter } = await this.#bind();
    const options = { filter, counts: newSkipCounts(), signal: this.#options.signal };
    for await (const _ of openFiles(state, planFiles(state, options), options));
    return options.counts;
  }
}
