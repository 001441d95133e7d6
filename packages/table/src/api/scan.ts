import { type Batch, batchToRows, type Convert, checkConvert, type Row, type Schema } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import type { DerivedInput, TableRead } from "../commit/input-reads.ts";
import type { TableState } from "../log/state.ts";
import { planSplits, type Split, type SplitOptions } from "../operations/distributed/splits.ts";
import { BatchStream } from "../scan/batch-stream.ts";
import { type BoundScan, bindScan, checkScanOptions, type ScanOptions } from "../scan/bind.ts";
import { countRows } from "../scan/count.ts";
import { parseCursor } from "../scan/ordered/cursor.ts";
import { readPage } from "../scan/ordered/read-page.ts";
import { planFiles } from "../scan/plan.ts";
import type { ColumnName } from "../scan/projection.ts";
import { openFiles, readFiles } from "../scan/read-files.ts";
import { newSkipCounts, type SkipCounts } from "../scan/skipping.ts";
import { withHeadStart } from "../support/head-start.ts";
import { invalidOption, optionalWhere, type Progress } from "../support/options.ts";
import { inSpan, streamInSpan, type Tracer } from "../support/tracing.ts";

/** How a scan gets its version of the table. */
interface VersionSource {
  readonly tracer: Tracer | undefined;
  load(): Promise<TableState>;
  /** What `load` will probably give, if that is known. */
  guess?(): TableState | undefined;
}

/** The options that decide the type of a scan's rows. */
export interface TypedScanOptions<Names extends readonly ColumnName[], Form extends Convert, RowIds extends boolean>
  extends ScanOptions {
  readonly columns?: Names | undefined;
  readonly convert?: Form | undefined;
  readonly rowIds?: RowIds | undefined;
}

export interface Page<Shape = Row> {
  readonly rows: Shape[];
  /** Pass it as `after` for the next page. It is undefined on the last, and safe in a URL. */
  readonly cursor: string | undefined;
}

/** The rows of one version of a table. It can be iterated again, and always gives them in the same order. */
export class Scan<Shape = Row> extends BatchStream<Shape> implements DerivedInput {
  readonly #version: VersionSource;
  readonly #options: ScanOptions;
  readonly #where: Expression | undefined;
  readonly #bound = new Map<TableState, BoundScan>();
  /** Fixed by the first use, so that every later one sees the same rows. */
  #state: TableState | undefined;

  /** @internal */
  constructor(version: VersionSource, options: ScanOptions) {
    checkScanOptions(options);
    super(checkConvert(options.convert));
    this.#version = version;
    this.#options = { ...options };
    this.#where = optionalWhere(options);
  }

  override get schema(): Promise<Schema> {
    return this.#bind().then(({ schema }) => schema);
  }

  override [Symbol.asyncIterator](): AsyncGenerator<Batch> {
    return streamInSpan(this.#version.tracer, "scan", {}, this.#batches(), ({ rowCount }) => rowCount);
  }

  /** The first `limit` rows, and a cursor for the rest. Without `orderBy`, pages come in a fixed order of their own. */
  async page(): Promise<Page<Shape>> {
    const { limit, share, convert } = this.#options;
    if (!limit) throw invalidOption("limit", "1 or more for a page");
    if (share) throw invalidOption("share", "left out of a page");
    const { batch, cursor } = await inSpan(this.#version.tracer, "scan", {}, () => this.#page());
    return { rows: batchToRows<Shape>(batch, convert), cursor };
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
    const { offset = 0, limit = Number.POSITIVE_INFINITY, share, after, signal } = this.#options;
    if (share || after) throw invalidOption(share ? "share" : "after", "left out of a count");
    return inSpan(this.#version.tracer, "count", {}, async () => {
      const { state, filter } = await this.#bind();
      return Math.min(limit, Math.max(0, (await countRows(state, filter, signal)) - offset));
    });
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

  async #page(): ReturnType<typeof readPage> {
    const { offset = 0, limit = 0, after, signal } = this.#options;
    return readPage(await this.#bind(), {
      offset,
      limit,
      after: after === undefined ? after : parseCursor(after),
      signal,
    });
  }

  async *#batches(): AsyncGenerator<Batch> {
    const { signal, orderBy, after } = this.#options;
    if (orderBy !== undefined || after !== undefined) {
      const { batch } = await this.#page();
      if (batch.rowCount > 0) yield batch;
      return;
    }
    const guess = this.#state ? undefined : this.#version.guess?.();
    if (guess) yield* withHeadStart(guess, this.#load(), signal, (state, signal) => this.#read(state, signal));
    else yield* this.#read(await this.#load(), signal);
  }

  async #load(): Promise<TableState> {
    const state = this.#state ?? (await this.#version.load());
    this.#state ??= state;
    return this.#state;
  }

  #bindTo(state: TableState): BoundScan {
    if (!this.#bound.has(state)) this.#bound.set(state, bindScan(state, this.#options, this.#where));
    return this.#bound.get(state)!;
  }

  async #bind(): Promise<BoundScan> {
    return this.#bindTo(await this.#load());
  }

  async *#read(state: TableState, signal: AbortSignal | undefined): AsyncGenerator<Batch> {
    const { schema, filter } = this.#bindTo(state);
    const { offset, limit, share, onProgress: report } = this.#options;
    // Work on a guess is reported only once the guess has proved right.
    let early: Progress | undefined;
    const onProgress = (progress: Progress): void => {
      if (state === this.#state) report?.(progress);
      else early = progress;
    };
    const options = { filter, offset, limit, signal, onProgress };
    for await (const batch of readFiles(state, planFiles(state, { filter, share, signal }), schema, options)) {
      yield batch;
      if (early) report?.(early);
      early = undefined;
    }
  }
}
