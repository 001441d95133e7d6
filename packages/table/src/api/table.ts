import { checkOptions } from "@varve/base";
import type { Convert, Row, Schema } from "@varve/columnar";
import type { ExpressionInput } from "@varve/expressions";
import type { Handle } from "../commit/handle.ts";
import type { CommitOptions, CommitResult } from "../commit/transact.ts";
import type { DeleteMetrics } from "../edit/delete-rows.ts";
import type { TableState } from "../log/state.ts";
import type { TableLog } from "../log/table-log.ts";
import { loadVersion, type VersionOptions } from "../log/time-travel.ts";
import * as alter from "../operations/alter.ts";
import { type AppendOptions, append } from "../operations/append.ts";
import { ChangeFeed, type ChangesOptions } from "../operations/changes/change-feed.ts";
import { type CloneOptions, clone } from "../operations/clone.ts";
import { type DeleteOptions, deleteRows } from "../operations/delete.ts";
import { type DescribeOptions, describeTable, type TableDetail } from "../operations/describe/describe.ts";
import { type DiffOptions, diff, type TableDiff } from "../operations/diff/diff.ts";
import { type CommitFilesOptions, commitFiles } from "../operations/distributed/commit-files.ts";
import type { WriteFilesResult } from "../operations/distributed/write-files.ts";
import { type DropFeatureOptions, dropFeature } from "../operations/drop-feature/drop-feature.ts";
import { type GeneratedFormat, generate } from "../operations/generate.ts";
import { type HistoryEntry, type HistoryOptions, readHistory } from "../operations/history.ts";
import { type CompactLogOptions, checkpoint, cleanupLog, compactLog } from "../operations/log-upkeep.ts";
import { merge } from "../operations/merge/merge.ts";
import type { MergeMetrics, MergeOptions } from "../operations/merge/options.ts";
import { type OptimizeOptions, optimize } from "../operations/optimize/optimize.ts";
import type { OptimizeMetrics } from "../operations/optimize/rearrange.ts";
import { type OverwriteMetrics, type OverwriteOptions, overwrite } from "../operations/overwrite.ts";
import { listPartitions, type Partition, type PartitionsOptions } from "../operations/partitions.ts";
import { type RepairOptions, type RepairResult, repair } from "../operations/repair.ts";
import { type RestoreMetrics, type RestoreOptions, restore } from "../operations/restore.ts";
import { syncIdentity } from "../operations/sync-identity.ts";
import { type UpdateMetrics, type UpdateOptions, updateRows } from "../operations/update.ts";
import { type VacuumOptions, type VacuumResult, vacuum } from "../operations/vacuum/vacuum.ts";
import type { ScanOptions } from "../scan/bind.ts";
import { parseCursor } from "../scan/ordered/cursor.ts";
import type { ColumnName } from "../scan/projection.ts";
import { type Abortable, type TextMap, takeOptions } from "../support/options.ts";
import { inSpan, resultAttributes } from "../support/tracing.ts";
import type { CheckedInput, EventOf, ScanRow } from "../typed/rows.ts";
import type { Columns } from "../typed/schema-text.ts";
import { type EraseOptions, type EraseResult, erase } from "../workflows/erase/erase.ts";
import type { WriterOptions } from "../workflows/writer/options.ts";
import { takeInput, type WriteInput } from "../write/input.ts";
import type { WriteMetrics } from "../write/options.ts";
import { Scan, type TypedScanOptions } from "./scan.ts";
import { type FilterOptions, Snapshot } from "./snapshot.ts";
import { Transaction } from "./transaction.ts";
import { handleWithUpkeep } from "./upkeep.ts";
import { TableWriter } from "./writer.ts";

/** A writer with one of these is meant for events that the table's columns do not describe. */
type OpenEnded =
  | { readonly format: "debezium" }
  | { readonly mergeSchema: true }
  | { readonly overflowColumn: string }
  | { readonly onBadRow: object };

/** A handle on a table. Each call sees the latest version, and calls may overlap. A call takes its arguments as they are when it is made. */
export class Table<Known extends Columns = Columns> {
  /** The table's URL. */
  readonly location: string;
  /** Such as `uc://main.sales.orders`, if it was opened by name. */
  readonly catalogName: string | undefined;
  /** The zone in which its expressions read a time that states none. */
  readonly timeZone: string;
  /** The commit that made this handle, by `createTable`, `convertToDelta` or `clone`. Undefined if it was only opened. */
  readonly creation: CommitResult | undefined;
  readonly #handle: Handle;
  readonly #log: TableLog;

  /** @internal */
  constructor(handle: Handle, creation?: CommitResult) {
    this.location = handle.log.context.location;
    this.catalogName = handle.log.context.entry?.name;
    this.timeZone = handle.log.context.timeZone;
    this.creation = creation;
    this.#handle = handle;
    this.#log = handle.log;
  }

  /** The latest version, or the one given by number or by time. */
  async snapshot(options: VersionOptions & Abortable = {}): Promise<Snapshot<Known>> {
    checkOptions("snapshot", options, ["version", "timestamp", "signal"]);
    const taken = takeOptions(options);
    return new Snapshot(await this.#traced("snapshot", () => loadVersion(this.#log, taken)));
  }

  /** Scans the version that is the latest when reading begins, or the one given. */
  scan<
    const Names extends readonly ColumnName[] = never,
    Form extends Convert = "exact",
    RowIds extends boolean = false,
    // Used only as a default, the columns do not stop a typed handle from serving as an untyped one.
    Own extends Columns = Known,
  >(options?: TypedScanOptions<Names, Form, RowIds> & VersionOptions): Scan<ScanRow<Own, Names, Form, RowIds>>;
  scan<Shape>(options?: ScanOptions & VersionOptions): Scan<Shape>;
  scan(given: ScanOptions & VersionOptions = {}): Scan {
    const log = this.#log;
    const { version, timestamp, ...options } = takeOptions(given);
    const { after, signal } = options;
    const wantsLatest = version === undefined && timestamp === undefined;
    const load = async (): Promise<TableState> => {
      if (after === undefined || !wantsLatest) return loadVersion(log, { version, timestamp, signal });
      return log.pinned(parseCursor(after).version, signal);
    };
    const guess = (): TableState | undefined => (wantsLatest ? log.likelyLatest : undefined);
    return new Scan({ load, guess, tracer: log.context.tracer }, options);
  }

  async count(options: FilterOptions = {}): Promise<number> {
    checkOptions("count", options, ["where", "signal"]);
    return this.scan(options).count();
  }

  /** The partitions that hold files, in order, with their sizes. It reads only the log. */
  async partitions(given: PartitionsOptions = {}): Promise<Partition[]> {
    const options = takeOptions(given);
    return listPartitions(await this.#log.latest(options.signal), options);
  }

  /** The rows that a range of commits changed. With `follow`, it goes on as new ones land. */
  changes<Shape = Row>(options: ChangesOptions): ChangeFeed<Shape> {
    return new ChangeFeed<Shape>(this.#log, takeOptions(options));
  }

  /** The columns, properties, files and rows in which two versions differ. It needs no change feed. */
  diff<Shape = Row>(options: DiffOptions): Promise<TableDiff<Shape>> {
    return this.#traced("diff", () => diff<Shape>(this.#log, takeOptions(options)));
  }

  /** The commits that the log still holds, newest first. */
  history(options: HistoryOptions = {}): Promise<HistoryEntry[]> {
    return this.#traced("history", () => readHistory(this.#log, takeOptions(options)));
  }

  /** A version's size, settings and layout, with advice on what to run. It reads only the log. */
  describe(options: DescribeOptions = {}): Promise<TableDetail> {
    return this.#traced("describe", () => describeTable(this.#log, takeOptions(options)));
  }

  append(
    data: WriteInput,
    options: AppendOptions & { readonly overflowColumn: string },
  ): Promise<CommitResult<WriteMetrics>>;
  append<Data extends WriteInput, Own extends Columns = Known>(
    data: Data & CheckedInput<Data, Own>,
    options?: AppendOptions,
  ): Promise<CommitResult<WriteMetrics>>;
  async append(data: WriteInput, options: AppendOptions = {}): Promise<CommitResult<WriteMetrics>> {
    return this.#traced("append", () => append(this.#handle, this.#take(data), takeOptions(options)));
  }

  /** Replaces every row, those that match `where`, or the partitions that the data has rows for. */
  overwrite(
    data: WriteInput,
    options: OverwriteOptions & ({ readonly overflowColumn: string } | { readonly overwriteSchema: true }),
  ): Promise<CommitResult<OverwriteMetrics>>;
  overwrite<Data extends WriteInput, Own extends Columns = Known>(
    data: Data & CheckedInput<Data, Own>,
    options?: OverwriteOptions,
  ): Promise<CommitResult<OverwriteMetrics>>;
  async overwrite(data: WriteInput, options: OverwriteOptions = {}): Promise<CommitResult<OverwriteMetrics>> {
    return this.#traced("overwrite", () => overwrite(this.#handle, this.#take(data), takeOptions(options)));
  }

  delete(options: DeleteOptions): Promise<CommitResult<DeleteMetrics>> {
    return this.#traced("delete", () => deleteRows(this.#handle, takeOptions(options)));
  }

  update(options: UpdateOptions): Promise<CommitResult<UpdateMetrics>> {
    return this.#traced("update", () => updateRows(this.#handle, takeOptions(options)));
  }

  /** Rewrites files so that they read faster: joined, in order, and without deleted rows. No row changes. */
  optimize(options: OptimizeOptions = {}): Promise<CommitResult<OptimizeMetrics>> {
    return this.#traced("optimize", () => optimize(this.#handle, takeOptions(options)));
  }

  /** Updates, deletes and inserts rows by how they match a source, which is read once. */
  async merge(source: WriteInput, options: MergeOptions): Promise<CommitResult<MergeMetrics>> {
    return this.#traced("merge", () => merge(this.#handle, this.#take(source), takeOptions(options)));
  }

  /** Takes events one at a time, and commits them by age or size. */
  writer<Event = unknown>(options: WriterOptions<Event> & OpenEnded): TableWriter<Event>;
  writer<Event = EventOf<Known>>(options?: WriterOptions<Event>): TableWriter<Event>;
  writer(options: WriterOptions = {}): TableWriter<unknown> {
    return new TableWriter(this.#handle, takeOptions(options));
  }

  /** Removes rows from the table's files and from its log, for good. Every earlier version is lost with them. */
  erase(options: EraseOptions): Promise<EraseResult> {
    return this.#traced("erase", () => erase(this.#handle, takeOptions(options)));
  }

  /** Appends what `writeFiles` wrote under one plan, once for each task. A repeat of the call commits nothing. */
  commitFiles(
    results: readonly WriteFilesResult[],
    options: CommitFilesOptions = {},
  ): Promise<CommitResult<WriteMetrics>> {
    return this.#traced("commitFiles", () => commitFiles(this.#handle, takeOptions(results), takeOptions(options)));
  }

  /** Makes the rows, schema and properties of an earlier version the latest again, as a new commit. */
  restore(options: RestoreOptions): Promise<CommitResult<RestoreMetrics>> {
    return this.#traced("restore", () => restore(this.#handle, takeOptions(options)));
  }

  /** Deletes the files that no version within the retention needs, and what failed writes left behind. */
  vacuum(options: VacuumOptions = {}): Promise<VacuumResult> {
    return this.#traced("vacuum", () => vacuum(this.#log, takeOptions(options)));
  }

  /** Takes out of the log the files that storage has lost, so that the other rows can be read again. */
  repair(options: RepairOptions = {}): Promise<RepairResult> {
    return this.#traced("repair", () => repair(this.#handle, takeOptions(options)));
  }

  /** Writes the files by which engines without Delta read the latest version. */
  generate(format: GeneratedFormat, options: Abortable = {}): Promise<{ version: number }> {
    return this.#traced("generate", () => generate(this.#log, format, takeOptions(options)));
  }

  /** Creates a table that starts as one version of this one and shares its files. No data is copied. */
  async clone(target: string | URL, options: CloneOptions = {}): Promise<Table> {
    const { handle, creation } = await clone(handleWithUpkeep, this.#log, target, takeOptions(options));
    return new Table(handle, creation);
  }

  /** Begins a transaction on the latest version, for callers who stage actions themselves. */
  transaction(options: Abortable = {}): Promise<Transaction> {
    return this.#traced("transaction", () => Transaction.begin(this.#handle, options));
  }

  /** Adds nullable columns, at the end of the table or of the struct that `parent` names. */
  addColumns(columns: string | Schema, options: alter.AddColumnsOptions = {}): Promise<CommitResult> {
    return this.#traced("addColumns", () => alter.addColumns(this.#handle, takeOptions(columns), takeOptions(options)));
  }

  /** Needs column mapping. */
  renameColumn(column: ColumnName, name: string, options: CommitOptions = {}): Promise<CommitResult> {
    return this.#traced("renameColumn", () =>
      alter.renameColumn(this.#handle, takeOptions(column), name, takeOptions(options)),
    );
  }

  /** Needs column mapping. The values stay in the files until `optimize({ purge: true })`. */
  dropColumns(columns: readonly ColumnName[], options: CommitOptions = {}): Promise<CommitResult> {
    return this.#traced("dropColumns", () =>
      alter.dropColumns(this.#handle, takeOptions(columns), takeOptions(options)),
    );
  }

  /** Widens a column's type, or changes its comment, default, nullability or position. */
  alterColumn(column: ColumnName, changes: alter.ColumnChanges, options: CommitOptions = {}): Promise<CommitResult> {
    return this.#traced("alterColumn", () =>
      alter.alterColumn(this.#handle, takeOptions(column), takeOptions(changes), takeOptions(options)),
    );
  }

  /** Adds a CHECK constraint, once every existing row has passed it. */
  addConstraint(name: string, condition: ExpressionInput, options: CommitOptions = {}): Promise<CommitResult> {
    return this.#traced("addConstraint", () =>
      alter.addConstraint(this.#handle, name, takeOptions(condition), takeOptions(options)),
    );
  }

  dropConstraint(name: string, options: alter.DropOptions = {}): Promise<CommitResult> {
    return this.#traced("dropConstraint", () => alter.dropConstraint(this.#handle, name, takeOptions(options)));
  }

  /** A property that needs a table feature brings it into the protocol. */
  setProperties(properties: TextMap, options: CommitOptions = {}): Promise<CommitResult> {
    return this.#traced("setProperties", () =>
      alter.setProperties(this.#handle, takeOptions(properties), takeOptions(options)),
    );
  }

  unsetProperties(names: readonly string[], options: alter.DropOptions = {}): Promise<CommitResult> {
    return this.#traced("unsetProperties", () =>
      alter.unsetProperties(this.#handle, takeOptions(names), takeOptions(options)),
    );
  }

  /** Engines that lack the feature can no longer write, or perhaps read, the table. */
  addFeature(feature: string, options: CommitOptions = {}): Promise<CommitResult> {
    return this.#traced("addFeature", () => alter.addFeature(this.#handle, feature, takeOptions(options)));
  }

  /** Undoes what a feature did to the table and takes it out of the protocol, so that engines without it can work again. */
  dropFeature(feature: string, options: DropFeatureOptions = {}): Promise<CommitResult> {
    return this.#traced("dropFeature", () => dropFeature(this.#handle, feature, takeOptions(options)));
  }

  /** Moves an identity column's next value past every value that it holds, as is due after writing some yourself. */
  syncIdentity(column: string, options: CommitOptions = {}): Promise<CommitResult> {
    return this.#traced("syncIdentity", () => syncIdentity(this.#handle, column, takeOptions(options)));
  }

  /** Sets the clustering columns, or with none turns clustering off. No file is rewritten until `optimize`. */
  clusterBy(columns: readonly ColumnName[], options: CommitOptions = {}): Promise<CommitResult> {
    return this.#traced("clusterBy", () => alter.clusterBy(this.#handle, takeOptions(columns), takeOptions(options)));
  }

  /** Writes a checkpoint of the latest version. Commits do so by themselves every `delta.checkpointInterval`. */
  checkpoint(options: Abortable = {}): Promise<{ version: number }> {
    return this.#traced("checkpoint", () => checkpoint(this.#log, takeOptions(options)));
  }

  /** Writes one log file that stands for a range of commits. */
  compactLog(options: CompactLogOptions): Promise<void> {
    return this.#traced("compactLog", () => compactLog(this.#log, takeOptions(options)));
  }

  /** Deletes log files older than `delta.logRetentionDuration`. Automatic checkpoints do so too. */
  cleanupLog(options: Abortable = {}): Promise<{ numDeletedFiles: number }> {
    return this.#traced("cleanupLog", () => cleanupLog(this.#log, takeOptions(options)));
  }

  #traced<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    return inSpan(this.#log.context.tracer, name, { "varve.table": this.location }, work, resultAttributes);
  }

  #take(data: WriteInput): WriteInput {
    return takeInput(data, this.#log.context.kernels);
  }
}
