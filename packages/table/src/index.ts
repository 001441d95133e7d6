export {
  type ConflictKind,
  type ErrorCode,
  type ErrorFields,
  type ErrorWith,
  hasCode,
  type Kernels,
  VarveError,
} from "@varve/base";
export type { CatalogSettings, Listed } from "@varve/catalog";
export type { ArrowTable, Batch, Column, ColumnPath, Convert, DataType, Field, Row, Schema } from "@varve/columnar";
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
} from "@varve/columnar";
export type { Action, AddFile, Committer, IsolationLevel, KnownLog, LogAccess, LogSource } from "@varve/delta-protocol";
export { type Expression, type ExpressionInput, sql } from "@varve/expressions";
export { type DropTableOptions, dropTable, listTables, type RegisterOptions, registerTable } from "./api/names.ts";
export type { OpenOptions } from "./api/open.ts";
export { convertToDelta, createTable, openSnapshot, openTable } from "./api/open.ts";
export type { AlikeFile, FileGroup, OpenedFile } from "./api/opened-file.ts";
export type { Page, Scan } from "./api/scan.ts";
export type { FileStream, FilterOptions, Snapshot } from "./api/snapshot.ts";
export type { Table } from "./api/table.ts";
export type { StageOptions, Transaction, TransactionCommitOptions } from "./api/transaction.ts";
export type { TableWriter } from "./api/writer.ts";
export type { AppTransaction } from "./commit/app-transactions.ts";
export type { TableRead } from "./commit/input-reads.ts";
export type { RetryOptions } from "./commit/rerun.ts";
export type { CommitOptions, CommitResult } from "./commit/transact.ts";
export { chooseKernels, TABLE_OPTIONS, type TableOptions } from "./context.ts";
export type { SetClause, SetValue, ValuesClause } from "./edit/assignments.ts";
export type { DeleteMetrics } from "./edit/delete-rows.ts";
export type { VersionOptions } from "./log/time-travel.ts";
export type { CatalogOptions } from "./log-access/catalogs.ts";
export type { FileLogAccess } from "./log-access/contract.ts";
export type { AddColumnsOptions, ColumnChanges, DropOptions } from "./operations/alter.ts";
export type { AppendOptions } from "./operations/append.ts";
export type { ChangeFeed, ChangesOptions, CommitChanges } from "./operations/changes/change-feed.ts";
export type { CloneOptions } from "./operations/clone.ts";
export type { ConvertToDeltaOptions } from "./operations/convert/convert.ts";
export type { CreateOptions } from "./operations/create.ts";
export type { DeleteOptions } from "./operations/delete.ts";
export type { DescribeOptions, LayoutHealth, TableDetail } from "./operations/describe/describe.ts";
export type { PropertyChange, SchemaChange } from "./operations/diff/definition-changes.ts";
export type { DiffOptions, TableDiff } from "./operations/diff/diff.ts";
export type { CommitFilesOptions } from "./operations/distributed/commit-files.ts";
export { type ReadSplitOptions, readSplit } from "./operations/distributed/read-split.ts";
export type { Split, SplitOptions } from "./operations/distributed/splits.ts";
export {
  type WriteFilesOptions,
  type WriteFilesResult,
  type WritePlan,
  type WritePlanOptions,
  writeFiles,
} from "./operations/distributed/write-files.ts";
export type { DropFeatureOptions } from "./operations/drop-feature/drop-feature.ts";
export { type ToParquetOptions, toParquet } from "./operations/export.ts";
export type { GeneratedFormat } from "./operations/generate.ts";
export type { HistoryEntry, HistoryOptions } from "./operations/history.ts";
export { summarizeCommit } from "./operations/history.ts";
export type { CompactLogOptions } from "./operations/log-upkeep.ts";
export type {
  DeleteClause,
  InsertClause,
  MergeMetrics,
  MergeOptions,
  UpdateClause,
} from "./operations/merge/options.ts";
export type { OptimizeOptions } from "./operations/optimize/optimize.ts";
export type { OptimizeMetrics } from "./operations/optimize/rearrange.ts";
export type { OverwriteMetrics, OverwriteOptions } from "./operations/overwrite.ts";
export type { Partition, PartitionsOptions } from "./operations/partitions.ts";
export type { RepairMetrics, RepairOptions, RepairResult } from "./operations/repair.ts";
export type { RestoreMetrics, RestoreOptions } from "./operations/restore.ts";
export type { UpdateMetrics, UpdateOptions } from "./operations/update.ts";
export type { VacuumOptions, VacuumResult } from "./operations/vacuum/vacuum.ts";
export type { Finding, FindingCode } from "./operations/verify/findings.ts";
export { type VerifyOptions, type VerifyResult, verifyTable } from "./operations/verify/verify.ts";
export { BatchStream } from "./scan/batch-stream.ts";
export type { ScanOptions } from "./scan/bind.ts";
export type { FileDifference } from "./scan/file-difference.ts";
export type { OrderTerm } from "./scan/ordered/keys.ts";
export type { ColumnName } from "./scan/projection.ts";
export type { SkipCounts } from "./scan/skipping.ts";
export type { Environment } from "./support/environment.ts";
export type { Progress } from "./support/options.ts";
export type { Tracer } from "./support/tracing.ts";
export type { InputOf, RowOf } from "./typed/rows.ts";
export type { Columns, ColumnsOf } from "./typed/schema-text.ts";
export { VERSION } from "./version.ts";
export type { EraseOptions, ErasePlan, EraseResult } from "./workflows/erase/erase.ts";
export type { Position, WriterCommit, WriterOptions } from "./workflows/writer/options.ts";
export type { ColumnDefinition } from "./write/definition.ts";
export type { WriteInput } from "./write/input.ts";
export type { WriteMetrics, WriteOptions } from "./write/options.ts";
