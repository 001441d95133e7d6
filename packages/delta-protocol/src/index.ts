export type { ConflictKind } from "@varve/base";
export { commitInfoOf, inCommitTimestampOf, parseActions, serializeActions } from "./actions/json.ts";
export { fileKey, removeFor } from "./actions/logical-file.ts";
export { formatPartitionValue, type PartitionOptions, parsePartitionValues } from "./actions/partition-values.ts";
export {
  canonicalPath,
  decodePath,
  encodePath,
  isAbsolutePath,
  partitionDirectory,
  resolvePath,
} from "./actions/paths.ts";
export { actionsFromBatch, actionsFromRows, nonFileActions } from "./actions/read.ts";
export type {
  Action,
  AddFile,
  CdcFile,
  CheckpointMetadata,
  Commit,
  CommitInfo,
  DeletionVectorDescriptor,
  DomainMetadata,
  MetaData,
  PartitionValues,
  Protocol,
  RemoveFile,
  Sidecar,
  Tags,
  Txn,
} from "./actions/types.ts";
export {
  type AddColumnOptions,
  addColumn,
  advanceIdentityMarks,
  type ColumnPosition,
  type Dependents,
  dropColumn,
  moveColumn,
  renameColumn,
  setColumnComment,
  setColumnDefault,
  setColumnNullable,
  widenColumn,
} from "./alter/columns.ts";
export { addConstraint, dropConstraint } from "./alter/constraints.ts";
export { droppableFeature, withoutCatalog, withoutFeature, withoutTraces } from "./alter/drop-feature.ts";
export { mergeSchema } from "./alter/merge-schema.ts";
export { addFeature, type Properties, setProperties, unsetProperties } from "./alter/properties.ts";
export { type ChangeContext, type ColumnName, changeActions } from "./alter/revise.ts";
export {
  defineTable,
  overwriteSchema,
  replaceDefinition,
  restoreMetadata,
  setClusteringColumns,
  setTableDescription,
  type TableChange,
  type TableDefinition,
} from "./alter/table.ts";
export { CheckpointBuilder, type CheckpointOptions, REUSE_COLUMNS } from "./checkpoint/builder.ts";
export {
  checkConflicts,
  type IsolationLevel,
  isBlindAppend,
  isSameDefinition,
  keepsColumns,
  type Reads,
  type StagedTransaction,
} from "./commit/conflicts.ts";
export { type CommitAttempt, type FinishedCommit, finishCommit } from "./commit/finish.ts";
export { MANIFEST_PROPERTY, manifestCannotExpress } from "./commit/obligations.ts";
export { CATALOG_ID_PROPERTY } from "./config/catalog-managed.ts";
export type { ColumnFormula, Constraint, IdentityColumn, LengthLimit } from "./config/column-rules.ts";
export { CLUSTERING_DOMAIN, clusteringColumns, ROW_TRACKING_DOMAIN, rowIdHighWaterMark } from "./config/domains.ts";
export { concernsReaders, type Feature, featuresOf, supportedFeatures } from "./config/features.ts";
export { ICEBERG_TAG, LINEAGE_IDS } from "./config/iceberg-rules.ts";
export { type PropertyName, type PropertyValue, parseInterval } from "./config/properties.ts";
export { type StatsColumn, TableConfig } from "./config/table-config.ts";
export { findStored, type Matching, toTableType } from "./data-files/file-columns.ts";
export { FileReading, type ReadPlan } from "./data-files/file-reading.ts";
export { toFileBatch, toStoredColumn } from "./data-files/stored-columns.ts";
export { firstHandFields } from "./files/converted-files.ts";
export { type BoundsOptions, FileBatch } from "./files/file-batch.ts";
export type { CommitContent, Committer, IcebergPointer, KnownLog, LogAccess, LogSource, Upkeep } from "./log/access.ts";
export {
  checksumActions,
  nextChecksum,
  parseChecksum,
  serializeChecksum,
  type VersionChecksum,
} from "./log/checksum.ts";
export { type CleanupPlan, expiredSidecars, planLogCleanup } from "./log/cleanup.ts";
export { compactCommits, isReconciled } from "./log/compaction.ts";
export { isCutBeyondTotals, isEvidentlyCut, mayBeCut } from "./log/cut-commits.ts";
export { ERASED_AT_PROPERTY, erasedCommit, isErased } from "./log/erased.ts";
export { type LastCheckpoint, parseLastCheckpoint, serializeLastCheckpoint } from "./log/last-checkpoint.ts";
export {
  checkpointName,
  checksumName,
  commitName,
  compactedName,
  LAST_CHECKPOINT,
  type ListedFile,
  LOG_DIRECTORY,
  type LogFile,
  type LogFileName,
  logFiles,
  SIDECAR_DIRECTORY,
  STAGED_DIRECTORY,
  sidecarName,
  stagedName,
  versionPrefix,
} from "./log/names.ts";
export {
  type Checkpoint,
  commitsAfter,
  completeCheckpoints,
  type LogSegment,
  logSegment,
  logSegments,
  type SegmentOptions,
} from "./log/segment.ts";
export { LogTail } from "./log/tail.ts";
export { commitFileTimes, type TimeOptions, type TimeSearch, versionAtTime } from "./log/time.ts";
export { toDeltaSchema } from "./schema/delta-schema.ts";
export { formatSchemaString, parseSchemaString } from "./schema/json.ts";
export { FIELD_KEYS } from "./schema/keys.ts";
export type { MappingMode } from "./schema/mapping.ts";
export { canWiden } from "./schema/widening.ts";
export { recordCountOf, statsWithDeletions } from "./stats/counts.ts";
export { nanTags } from "./stats/nan-tag.ts";
export type { LoggedStats, StatsTarget } from "./stats/read.ts";
export { markVetted, withVettedStats } from "./stats/vet.ts";
export { cutString, extremeGroup, formatStats } from "./stats/write.ts";
