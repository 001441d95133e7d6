import { type Batch, checkConvert, type Row, type Schema } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import type { DerivedInput, TableRead } from "../commit/input-reads.ts";
import type { TableState } from "../log/state.ts";
import { planSplits, type Split, type SplitOptions } from "../operations/distributed/splits.ts";
import { BatchStream } from "../scan/batch-stream.ts";
import { type BoundScan, bindScan, checkScanOptions, type ScanOptions } from "../scan/bind.ts";
import { countRows } from "../scan/count.ts";
import { planFiles } from "../scan/plan.ts";
import { openFiles, readFiles } from "../scan/read-files.ts";
import { newSkipCounts, type SkipCounts } from "../scan/skipping.ts";
import { withHeadStart } from "../support/head-start.ts";
import { invalidOption, optionalWhere, type Progress } from "../support/options.ts";

/** How a scan gets its version of the table. */
interface VersionSource {
  load(): Promise<TableState>;
  /** What `load` will probably give, if that is known. */
  guess?(): TableState | undefined;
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

  override async *[Symbol.asyncIterator](): AsyncGenerator<Batch> {
    const { signal } = this.#options;
    const guess = this.#state ? undefined : this.#version.guess?.();
    if (guess) yield* withHeadStart(guess, this.#load(), signal, (state, signal) => this.#read(state, signal));
    else yield* this.#read(await this.#load(), signal);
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
    const { offset = 0, limit = Number.POSITIVE_INFINITY, share, signal } = this.#options;
    if (share) throw invalidOption("share", "left out of a count");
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
