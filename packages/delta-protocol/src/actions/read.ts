import { type ArrowTable, type Batch, columnToValues, filterColumn, isRecord, toBatch } from "@varve/columnar";
import { byteCount, flag, integer, long, optional, record, settings, text, textMap, texts } from "./fields.ts";
import type {
  Action,
  AddFile,
  CdcFile,
  CheckpointMetadata,
  DeletionVectorDescriptor,
  DomainMetadata,
  MetaData,
  Protocol,
  RemoveFile,
  Sidecar,
  Txn,
} from "./types.ts";

function readDeletionVector(value: unknown, name: string): DeletionVectorDescriptor {
  const vector = record(value, name);
  return {
    storageType: text(vector.storageType, "deletionVector.storageType"),
    pathOrInlineDv: text(vector.pathOrInlineDv, "deletionVector.pathOrInlineDv"),
    offset: optional(integer, vector.offset, "deletionVector.offset"),
    sizeInBytes: integer(vector.sizeInBytes, "deletionVector.sizeInBytes"),
    cardinality: integer(vector.cardinality, "deletionVector.cardinality"),
  };
}

/** Readers differ in how they hand over decimals and times, so only the counts of `stats_parsed` are kept. */
function countsAsJson(value: unknown, name: string): string | undefined {
  const { numRecords, nullCount, tightBounds } = record(value, name);
  if (numRecords === null || numRecords === undefined) return undefined;
  return JSON.stringify({ numRecords, nullCount, tightBounds }, (_, item: unknown) =>
    typeof item === "bigint" ? Number(item) : (item ?? undefined),
  );
}

export function readAdd(value: unknown): AddFile {
  const add = record(value, "add");
  return {
    path: text(add.path, "add.path"),
    partitionValues: optional(textMap, add.partitionValues, "add.partitionValues") ?? new Map(),
    size: byteCount(add.size, "add.size"),
    modificationTime: optional(integer, add.modificationTime, "add.modificationTime") ?? 0,
    dataChange: optional(flag, add.dataChange, "add.dataChange") ?? true,
    stats: optional(text, add.stats, "add.stats") ?? optional(countsAsJson, add.stats_parsed, "add.stats_parsed"),
    tags: optional(textMap, add.tags, "add.tags"),
    deletionVector: optional(readDeletionVector, add.deletionVector, "add.deletionVector"),
    baseRowId: optional(long, add.baseRowId, "add.baseRowId"),
    defaultRowCommitVersion: optional(integer, add.defaultRowCommitVersion, "add.defaultRowCommitVersion"),
    clusteringProvider: optional(text, add.clusteringProvider, "add.clusteringProvider"),
  };
}

export function readRemove(value: unknown): RemoveFile {
  const remove = record(value, "remove");
  return {
    path: text(remove.path, "remove.path"),
    deletionTimestamp: optional(integer, remove.deletionTimestamp, "remove.deletionTimestamp"),
    dataChange: optional(flag, remove.dataChange, "remove.dataChange") ?? true,
    extendedFileMetadata: optional(flag, remove.extendedFileMetadata, "remove.extendedFileMetadata"),
    partitionValues: optional(textMap, remove.partitionValues, "remove.partitionValues"),
    size: optional(integer, remove.size, "remove.size"),
    stats: optional(text, remove.stats, "remove.stats"),
    tags: optional(textMap, remove.tags, "remove.tags"),
    deletionVector: optional(readDeletionVector, remove.deletionVector, "remove.deletionVector"),
    baseRowId: optional(long, remove.baseRowId, "remove.baseRowId"),
    defaultRowCommitVersion: optional(integer, remove.defaultRowCommitVersion, "remove.defaultRowCommitVersion"),
  };
}

function readCdc(value: unknown): CdcFile {
  const cdc = record(value, "cdc");
  return {
    path: text(cdc.path, "cdc.path"),
    partitionValues: optional(textMap, cdc.partitionValues, "cdc.partitionValues") ?? new Map(),
    size: byteCount(cdc.size, "cdc.size"),
    dataChange: false,
    tags: optional(textMap, cdc.tags, "cdc.tags"),
  };
}

export function readMetaData(value: unknown): MetaData {
  const metaData = record(value, "metaData");
  const format = optional(record, metaData.format, "metaData.format");
  return {
    id: text(metaData.id, "metaData.id"),
    name: optional(text, metaData.name, "metaData.name"),
    description: optional(text, metaData.description, "metaData.description"),
    format: {
      provider: optional(text, format?.provider, "metaData.format.provider") ?? "parquet",
      options: settings(format?.options, "metaData.format.options"),
    },
    // Early Spark could create a table before it had a schema.
    schemaString: optional(text, metaData.schemaString, "metaData.schemaString") ?? "",
    partitionColumns: optional(texts, metaData.partitionColumns, "metaData.partitionColumns") ?? [],
    configuration: settings(metaData.configuration, "metaData.configuration"),
    createdTime: optional(integer, metaData.createdTime, "metaData.createdTime"),
  };
}

export function readProtocol(value: unknown): Protocol {
  const protocol = record(value, "protocol");
  const minReaderVersion = integer(protocol.minReaderVersion, "protocol.minReaderVersion");
  const minWriterVersion = integer(protocol.minWriterVersion, "protocol.minWriterVersion");
  const features = (name: string, listed: boolean): string[] | undefined => {
    const names = optional(texts, protocol[name], `protocol.${name}`);
    return listed || names?.length ? names : undefined;
  };
  return {
    minReaderVersion,
    minWriterVersion,
    readerFeatures: features("readerFeatures", minReaderVersion >= 3),
    writerFeatures: features("writerFeatures", minWriterVersion >= 7),
  };
}

export function readTxn(value: unknown): Txn {
  const txn = record(value, "txn");
  return {
    appId: text(txn.appId, "txn.appId"),
    version: long(txn.version, "txn.version"),
    lastUpdated: optional(integer, txn.lastUpdated, "txn.lastUpdated"),
  };
}

export function readDomainMetadata(value: unknown): DomainMetadata {
  const domain = record(value, "domainMetadata");
  return {
    domain: text(domain.domain, "domainMetadata.domain"),
    configuration: optional(text, domain.configuration, "domainMetadata.configuration") ?? "",
    removed: optional(flag, domain.removed, "domainMetadata.removed") ?? false,
  };
}

function readSidecar(value: unknown): Sidecar {
  const sidecar = record(value, "sidecar");
  return {
    path: text(sidecar.path, "sidecar.path"),
    sizeInBytes: byteCount(sidecar.sizeInBytes, "sidecar.sizeInBytes"),
    modificationTime: optional(integer, sidecar.modificationTime, "sidecar.modificationTime") ?? 0,
    tags: optional(textMap, sidecar.tags, "sidecar.tags"),
  };
}

function readCheckpointMetadata(value: unknown): CheckpointMetadata {
  const metadata = record(value, "checkpointMetadata");
  return {
    version: integer(metadata.version, "checkpointMetadata.version"),
    tags: optional(textMap, metadata.tags, "checkpointMetadata.tags"),
  };
}

const READERS = new Map<string, (value: unknown) => Action>([
  ["add", (value) => ({ add: readAdd(value) })],
  ["remove", (value) => ({ remove: readRemove(value) })],
  ["cdc", (value) => ({ cdc: readCdc(value) })],
  ["metaData", (value) => ({ metaData: readMetaData(value) })],
  ["protocol", (value) => ({ protocol: readProtocol(value) })],
  ["txn", (value) => ({ txn: readTxn(value) })],
  ["domainMetadata", (value) => ({ domainMetadata: readDomainMetadata(value) })],
  ["sidecar", (value) => ({ sidecar: readSidecar(value) })],
  ["checkpointMetadata", (value) => ({ checkpointMetadata: readCheckpointMetadata(value) })],
]);

/** Appends the actions of one JSON line or checkpoint row, apart from `commitInfo`. Unknown actions are ignored. */
export function readRow(row: unknown, actions: Action[]): void {
  const fields = record(row, "an action");
  for (const name in fields) {
    const value = fields[name];
    const read = value === null || value === undefined ? undefined : READERS.get(name);
    if (read !== undefined) actions.push(read(value));
  }
}

/** Some writers fill the columns of absent actions with structs of nulls. */
function isHollow(value: unknown): boolean {
  if (value === null || value === undefined) return true;
  return isRecord(value) && Object.values(value).every(isHollow);
}

/** Turns a checkpoint's rows, as any Parquet reader gives them, into actions. */
export function actionsFromRows(rows: Iterable<unknown>): Action[] {
  const actions: Action[] = [];
  for (const row of rows) {
    for (const [name, value] of Object.entries(record(row, "a checkpoint row"))) {
      const read = READERS.get(name);
      if (read !== undefined && !isHollow(value)) actions.push(read(value));
    }
  }
  return actions;
}

/** Every action of a decoded checkpoint batch, kind by kind. */
export function actionsFromBatch(batch: Batch | ArrowTable): Action[] {
  return actionsIn(toBatch(batch), []);
}

/** The same without `add` and `remove`, for a reader that leaves those in columns. */
export function nonFileActions(batch: Batch): Action[] {
  return actionsIn(batch, ["add", "remove"]);
}

function actionsIn(batch: Batch, without: readonly string[]): Action[] {
  const actions: Action[] = [];
  for (const [index, { name }] of batch.schema.fields.entries()) {
    const column = batch.columns[index]!;
    const read = READERS.get(name);
    if (read === undefined || without.includes(name) || column.nullCount === column.length) continue;
    const present = column.validity === null ? column : filterColumn(column, column.validity);
    for (const value of columnToValues(present)) if (!isHollow(value)) actions.push(read(value));
  }
  return actions;
}
