import { checkOptions } from "@varve/base";
import type { Row, Schema } from "@varve/columnar";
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
import type { ColumnName } from "../scan/projection.ts";
import { type Abortable, type TextMap, takeOptions } from "../support/options.ts";
import { takeInput, type WriteInput } from "../write/input.ts";
import type { WriteMetrics } from "../write/options.ts";
import { Scan } from "./scan.ts";
import { type FilterOptions, Snapshot } from "./snapshot.ts";
import { Transaction } from "./transaction.ts";
import { handleWithUpkeep } from "./upkeep.ts";

/** A handle on a table. Each call sees the latest version, and calls may overlap. A call takes its arguments as they are when it is made. */
export class Table {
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
  async snapshot(options: VersionOptions & Abortable = {}): Promise<Snapshot> {
    checkOptions("snapshot", options, ["version", "timestamp", "signal"]);
    return new Snapshot(await loadVersion(this.#log, takeOptions(options)));
  }

  /** Scans the version that is the latest when reading begins, or the one given. */
  scan<Shape = Row>(given: ScanOptions & VersionOptions = {}): Scan<Shape> {
    const { version, timestamp, ...options } = takeOptions(given);
    const load = (): Promise<TableState> => loadVersion(this.#log, { version, timestamp, signal: options.signal });
    const wantsLatest = version === undefined && timestamp === undefined;
    return new Scan<Shape>({ load, guess: () => (wantsLatest ? this.#log.likelyLatest : undefined) }, options);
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
    return diff<Shape>(this.#log, takeOptions(options));
  }

  /** The commits that the log still holds, newest first. */
  history(options: HistoryOptions = {}): Promise<HistoryEntry[]> {
    return readHistory(this.#log, takeOptions(options));
  }

  /** A version's size, settings and layout, with advice on what to run. It reads only the log. */
  describe(options: DescribeOptions = {}): Promise<TableDetail> {
    return describeTable(this.#log, takeOptions(options));
  }

  async append(data: WriteInput, options: AppendOptions = {}): Promise<CommitResult<WriteMetrics>> {
    return append(this.#handle, this.#take(data), takeOptions(options));
  }

  /** Replaces every row, those that match `where`, or the partitions that the data has rows for. */
  async overwrite(data: WriteInput, options: OverwriteOptions = {}): Promise<CommitResult<OverwriteMetrics>> {
    return overwrite(this.#handle, this.#take(data), takeOptions(options));
  }

  delete(options: DeleteOptions): Promise<CommitResult<DeleteMetrics>> {
    return deleteRows(this.#handle, takeOptions(options));
  }

  update(options: UpdateOptions): Promise<CommitResult<UpdateMetrics>> {
    return updateRows(this.#handle, takeOptions(options));
  }

  /** Rewrites files so that they read faster: joined, in order, and without deleted rows. No row changes. */
  optimize(options: OptimizeOptions = {}): Promise<CommitResult<OptimizeMetrics>> {
    return optimize(this.#handle, takeOptions(options));
  }

  /** Updates, deletes and inserts rows by how they match a source, which is read once. */
  async merge(source: WriteInput, options: MergeOptions): Promise<CommitResult<MergeMetrics>> {
    return merge(this.#handle, this.#take(source), takeOptions(options));
  }

  /** Appends what `writeFiles` wrote under one plan, once for each task. A repeat of the call commits nothing. */
  commitFiles(
    results: readonly WriteFilesResult[],
    options: CommitFilesOptions = {},
  ): Promise<CommitResult<WriteMetrics>> {
    return commitFiles(this.#handle, takeOptions(results), takeOptions(options));
  }

  /** Makes the rows, schema and properties of an earlier version the latest again, as a new commit. */
  restore(options: RestoreOptions): Promise<CommitResult<RestoreMetrics>> {
    return restore(this.#handle, takeOptions(options));
  }

  /** Deletes the files that no version within the retention needs, and what failed writes left behind. */
  vacuum(options: VacuumOptions = {}): Promise<VacuumResult> {
    return vacuum(this.#log, takeOptions(options));
  }

  /** Takes out of the log the files that storage has lost, so that the other rows can be read again. */
  repair(options: RepairOptions = {}): Promise<RepairResult> {
    return repair(this.#handle, takeOptions(options));
  }

  /** Writes the files by which engines without Delta read the latest version. */
  generate(format: GeneratedFormat, options: Abortable = {}): Promise<{ version: number }> {
    return generate(this.#log, format, takeOptions(options));
  }

  /** Creates a table that starts as one version of this one and shares its files. No data is copied. */
  async clone(target: string | URL, options: CloneOptions = {}): Promise<Table> {
    const { handle, creation } = await clone(
      handleWithUpkeep,
      this.#log,
      target instanceof URL ? target.href : target,
      takeOptions(options),
    );
    return new Table(handle, creation);
  }

  /** Begins a transaction on the latest version, for callers who stage actions themselves. */
  transaction(options: Abortable = {}): Promise<Transaction> {
    return Transaction.begin(this.#handle, options);
  }

  /** Adds nullable columns, at the end of the table or of the struct that `parent` names. */
  addColumns(columns: string | Schema, options: alter.AddColumnsOptions = {}): Promise<CommitResult> {
    return alter.addColumns(this.#handle, takeOptions(columns), takeOptions(options));
  }

  /** Needs column mapping. */
  renameColumn(column: ColumnName, name: string, options: CommitOptions = {}): Promise<CommitResult> {
    return alter.renameColumn(this.#handle, takeOptions(column), name, takeOptions(options));
  }

  /** Needs column mapping. The values stay in the files until `optimize({ purge: true })`. */
  dropColumns(columns: readonly ColumnName[], options: CommitOptions = {}): Promise<CommitResult> {
    return alter.dropColumns(this.#handle, takeOptions(columns), takeOptions(options));
  }

  /** Widens a column's type, or changes its comment, default, nullability or position. */
  alterColumn(column: ColumnName, changes: alter.ColumnChanges, options: CommitOptions = {}): Promise<CommitResult> {
    return alter.alterColumn(this.#handle, takeOptions(column), takeOptions(changes), takeOptions(options));
  }

  /** Adds a CHECK constraint, once every existing row has passed it. */
  addConstraint(name: string, condition: ExpressionInput, options: CommitOptions = {}): Promise<CommitResult> {
    return alter.addConstraint(this.#handle, name, takeOptions(condition), takeOptions(options));
  }

  dropConstraint(name: string, options: alter.DropOptions = {}): Promise<CommitResult> {
    return alter.dropConstraint(this.#handle, name, takeOptions(options));
  }

  /** A property that needs a table feature brings it into the protocol. */
  setProperties(properties: TextMap, options: CommitOptions = {}): Promise<CommitResult> {
    return alter.setProperties(this.#handle, takeOptions(properties), takeOptions(options));
  }

  unsetProperties(names: readonly string[], options: alter.DropOptions = {}): Promise<CommitResult> {
    return alter.unsetProperties(this.#handle, takeOptions(names), takeOptions(options));
  }

  /** Engines that lack the feature can no longer write, or perhaps read, the table. */
  addFeature(feature: string, options: CommitOptions = {}): Promise<CommitResult> {
    return alter.addFeature(this.#handle, feature, takeOptions(options));
  }

  /** Undoes what a feature did to the table and takes it out of the protocol, so that engines without it can work again. */
  dropFeature(feature: string, options: DropFeatureOptions = {}): Promise<CommitResult> {
    return dropFeature(this.#handle, feature, takeOptions(options));
  }

  /** Moves an identity column's next value past every value that it holds, as is due after writing some yourself. */
  syncIdentity(column: string, options: CommitOptions = {}): Promise<CommitResult> {
    return syncIdentity(this.#handle, column, takeOptions(options));
  }

  /** Sets the clustering columns, or with none turns clustering off. No file is rewritten until `optimize`. */
  clusterBy(columns: readonly ColumnName[], options: CommitOptions = {}): Promise<CommitResult> {
    return alter.clusterBy(this.#handle, takeOptions(columns), takeOptions(options));
  }

  /** Writes a checkpoint of the latest version. Commits do so by themselves every `delta.checkpointInterval`. */
  checkpoint(options: Abortable = {}): Promise<{ version: number }> {
    return checkpoint(this.#log, takeOptions(options));
  }

  /** Writes one log file that stands for a range of commits. */
  compactLog(options: CompactLogOptions): Promise<void> {
    return compactLog(this.#log, takeOptions(options));
  }

  /** Deletes log files older than `delta.logRetentionDuration`. Automatic checkpoints do so too. */
  cleanupLog(options: Abortable = {}): Promise<{ numDeletedFiles: number }> {
    return cleanupLog(this.#log, takeOptions(options));
  }

  #take(data: WriteInput): WriteInput {
    return takeInput(data, this.#log.context.kernels);
  }
}
