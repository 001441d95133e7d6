export type { Batch, Column, ColumnPath, Convert, DataType, Field, Row, Schema } from "@varve/columnar";
export {
  batchFromRows,
  batchToRows,
  formatSchema,
  fromArrow,
  inferSchema,
  parseSchema,
  readArrow,
  toArrow,
  toArrowBytes,
  VarveError,
} from "@varve/columnar";
export type { Action, AddFile, IsolationLevel } from "@varve/delta-protocol";
export { type Expression, type ExpressionInput, sql } from "@varve/expressions";
export type { ChangeFeed, ChangesOptions, CommitChanges } from "./changes/change-feed.ts";
export { TABLE_OPTIONS, type TableOptions } from "./context.ts";
export { type ConvertToDeltaOptions, convertToDelta } from "./convert/convert.ts";
export type { PropertyChange, SchemaChange } from "./diff/definition-changes.ts";
export type { DiffOptions, TableDiff } from "./diff/diff.ts";
export type { CommitFilesOptions } from "./distributed/commit-files.ts";
export { type ReadSplitOptions, readSplit } from "./distributed/read-split.ts";
export type { Split, SplitOptions } from "./distributed/splits.ts";
export {
  type WriteFilesOptions,
  type WriteFilesResult,
  type WritePlan,
  type WritePlanOptions,
  writeFiles,
} from "./distributed/write-files.ts";
export type { SetClause, SetValue, ValuesClause } from "./edit/assignments.ts";
export type { DescribeOptions, LayoutHealth, TableDetail } from "./layout/describe.ts";
export type { OptimizeOptions } from "./layout/optimize.ts";
export type { OptimizeMetrics } from "./layout/rearrange.ts";
export type { FileDifference } from "./log/file-difference.ts";
export type { DeleteClause, InsertClause, MergeMetrics, MergeOptions, UpdateClause } from "./merge/options.ts";
export { type CreateOptions, createTable, openTable } from "./open.ts";
export type { AddColumnsOptions, ColumnChanges, DropOptions } from "./operations/alter.ts";
export type { AppendOptions, WriteMetrics, WriteOptions } from "./operations/append.ts";
export type { CloneOptions } from "./operations/clone.ts";
export type { ColumnDefinition } from "./operations/definition.ts";
export type { DeleteMetrics, DeleteOptions } from "./operations/delete.ts";
export type { HistoryEntry, HistoryOptions } from "./operations/history.ts";
export type { CompactLogOptions } from "./operations/log-upkeep.ts";
export type { OverwriteMetrics, OverwriteOptions } from "./operations/overwrite.ts";
export type { RestoreMetrics, RestoreOptions } from "./operations/restore.ts";
export type { VersionOptions } from "./operations/time-travel.ts";
export type { UpdateMetrics, UpdateOptions } from "./operations/update.ts";
export { BatchStream } from "./scan/batch-stream.ts";
export type { ColumnName } from "./scan/projection.ts";
export type { Scan, ScanOptions } from "./scan/scan.ts";
export type { SkipCounts } from "./scan/skipping.ts";
export type { FileStream, FilterOptions, Snapshot } from "./snapshot.ts";
export type { Environment } from "./support/environment.ts";
export type { Progress } from "./support/options.ts";
export type { Table } from "./table.ts";
export type { AppTransaction } from "./transaction/app-transactions.ts";
export type { TableRead } from "./transaction/input-reads.ts";
export type { CommitOptions, CommitResult } from "./transaction/transact.ts";
export type { StageOptions, Transaction, TransactionCommitOptions } from "./transaction/transaction.ts";
export type { VacuumOptions, VacuumResult } from "./vacuum/vacuum.ts";
export type { Finding, FindingCode } from "./verify/findings.ts";
export { type VerifyOptions, type VerifyResult, verifyTable } from "./verify/verify.ts";
export { VERSION } from "./version.ts";
export type { WriteInput } from "./write/input.ts";
