import { bitsToIndices, type ColumnPath, type Schema } from "@varve/columnar";
import {
  type Action,
  type AddFile,
  advanceIdentityMarks,
  type ChangeContext,
  CLUSTERING_DOMAIN,
  clusteringColumns,
  type Dependents,
  type FileBatch,
  mergeSchema,
  removeFor,
  type StagedTransaction,
  type TableChange,
  type TableConfig,
} from "@varve/delta-protocol";
import { type BindOptions, storedColumns } from "@varve/expressions";
import type { TableContext } from "../context.ts";
import type { TableState } from "../log/state.ts";
import { planFiles, pruneFiles } from "../scan/plan.ts";
import type { PlannedFile } from "../scan/read-request.ts";
import type { Filter } from "../scan/skipping.ts";
import { flag, type LongOptions } from "../support/options.ts";
import { NewFiles } from "../write/new-files.ts";
import { tableCompressionLevel } from "../write/parquet-settings.ts";
import type { RowScope } from "../write/write-rows.ts";

/** Files that a transaction looked for. With neither part, the whole table. */
interface Range {
  readonly filter: Filter | undefined;
  readonly accepts: ((add: AddFile) => boolean) | undefined;
}

export interface DryRun {
  /** Does all the work and gives its metrics, but stores nothing. */
  readonly dryRun?: boolean | undefined;
}

/** A commit in the making: the version it is based on, what it has read, and the files and actions it has staged. */
export class Draft implements RowScope {
  readonly context: TableContext;
  /** Undefined while the table is being created. */
  readonly base: TableState | undefined;
  readonly signal: AbortSignal | undefined;
  readonly onProgress: LongOptions["onProgress"];
  /** One `now` for every expression of the transaction. */
  readonly bindOptions: BindOptions;
  readonly isDryRun: boolean;
  readonly newFiles: NewFiles;
  readonly identityMarks = new Map<string, bigint>();
  /** All but the protocol and the metadata, which follow from `config`. */
  readonly actions: Action[] = [];
  /** The table as it will be. Assign to change its metadata or protocol. */
  config: TableConfig;
  clusteringColumns: readonly ColumnPath[] = [];
  readonly #ranges: Range[] = [];
  readonly #readPaths = new Set<string>();

  constructor(
    context: TableContext,
    base: TableState | undefined,
    config: TableConfig,
    { signal, onProgress, dryRun }: LongOptions & DryRun,
    now = context.environment.now(),
  ) {
    config.checkWritable();
    this.context = context;
    this.base = base;
    this.config = config;
    this.signal = signal;
    this.onProgress = onProgress;
    this.isDryRun = flag("dryRun", dryRun);
    this.newFiles = new NewFiles(context, signal, this.isDryRun);
    this.bindOptions = { timeZone: context.timeZone, now };
  }

  static async begin(base: TableState, options: LongOptions): Promise<Draft & { readonly base: TableState }> {
    const draft = new Draft(base.context, base, base.config, options);
    if (base.config.supports("clustering")) draft.clusteringColumns = await base.clusteringColumns(options.signal);
    return draft as Draft & { readonly base: TableState };
  }

  /** What the protocol's changes of metadata need from outside. */
  get changeContext(): ChangeContext & Dependents {
    const columnsIn = (expression: string): ColumnPath[] => storedColumns(expression, this.config.schema);
    return { newId: this.context.environment.uuid, columnsIn, clusteringColumns: this.clusteringColumns };
  }

  /** The files that a filter may match and a test accepts, or all of them. That range and those files count as read. */
  async *files(filter?: Filter, accepts?: (add: AddFile) => boolean): AsyncGenerator<PlannedFile> {
    this.#ranges.push({ filter, accepts });
    if (this.base === undefined) return;
    for await (const planned of planFiles(this.base, { filter, signal: this.signal })) {
      if (accepts && !accepts(planned.add)) continue;
      this.#readPaths.add(planned.add.path);
      yield planned;
    }
  }

  stage(action: Action): void {
    this.actions.push(action);
  }

  addFiles(files: Iterable<AddFile>, dataChange = true): void {
    for (const add of files) this.actions.push({ add: { ...add, dataChange } });
  }

  removeFiles(files: Iterable<AddFile>, dataChange = true): void {
    const now = this.context.environment.now();
    for (const add of files) this.actions.push({ remove: removeFor(add, now, dataChange) });
  }

  /** Gives the table the fields of `incoming` that it lacks. */
  mergeSchema(incoming: Schema): void {
    this.config = mergeSchema(this.config, incoming, this.changeContext);
  }

  /** Takes a change of the table's definition that may involve its clustering. */
  apply({ config, actions }: TableChange): void {
    this.config = config;
    for (const { domainMetadata } of actions) {
      if (domainMetadata === undefined) continue;
      this.stage({ domainMetadata });
      if (domainMetadata.domain === CLUSTERING_DOMAIN)
        this.clusteringColumns = clusteringColumns(config, domainMetadata);
    }
  }

  /** The filters of all that it has read; undefined if it has read files without one. */
  get filters(): Filter[] | undefined {
    const filters = this.#ranges.flatMap(({ filter, accepts }) => (filter && !accepts ? filter : []));
    return filters.length === this.#ranges.length ? filters : undefined;
  }

  /** What it has read and staged, as the conflict rules take them, for a table that is defined as `before`. */
  staged(before = this.base?.config): Pick<StagedTransaction, "reads" | "actions"> {
    let { config } = this;
    if (this.identityMarks.size > 0) config = advanceIdentityMarks(config, this.identityMarks);
    const { protocol, metaData } = config;
    if (metaData.configuration !== before?.metaData.configuration) tableCompressionLevel(config);
    const actions = [
      ...(protocol === before?.protocol ? [] : [{ protocol }]),
      ...(metaData === before?.metaData ? [] : [{ metaData }]),
      ...this.actions,
    ];
    const inRange = (files: FileBatch, { filter, accepts }: Range): boolean => {
      // As in Spark, partition values alone can excuse a rival's file; its statistics cannot.
      const rows = bitsToIndices(pruneFiles(this, files, filter?.onPartitions).mayMatch, files.length);
      return rows.some((row) => accepts?.(this.config.withPartitionKeys(files.addAt(row))) ?? true);
    };
    const reads = {
      wholeTable: this.#ranges.some(({ filter, accepts }) => !filter && !accepts),
      mayMatch:
        this.#ranges.length === 0
          ? undefined
          : (files: FileBatch) => this.#ranges.some((range) => inRange(files, range)),
      paths: this.#readPaths,
    };
    return { reads, actions };
  }
}
