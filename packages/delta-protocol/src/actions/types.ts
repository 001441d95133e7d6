import type { JsonValue } from "@varve/columnar";

/** Serialized values by the physical names of the partition columns. Null and "" both mean NULL. */
export type PartitionValues = ReadonlyMap<string, string | null>;
export type Tags = ReadonlyMap<string, string | null>;

export interface DeletionVectorDescriptor {
  readonly storageType: string;
  readonly pathOrInlineDv: string;
  readonly offset?: number | undefined;
  readonly sizeInBytes: number;
  readonly cardinality: number;
}

export interface AddFile {
  /** A URI, exactly as logged. `decodePath` gives the file's name. */
  readonly path: string;
  readonly partitionValues: PartitionValues;
  readonly size: number;
  readonly modificationTime: number;
  readonly dataChange: boolean;
  /** JSON text. */
  readonly stats?: string | undefined;
  readonly tags?: Tags | undefined;
  readonly deletionVector?: DeletionVectorDescriptor | undefined;
  readonly baseRowId?: bigint | undefined;
  readonly defaultRowCommitVersion?: number | undefined;
  readonly clusteringProvider?: string | undefined;
}

export interface RemoveFile {
  readonly path: string;
  readonly deletionTimestamp?: number | undefined;
  readonly dataChange: boolean;
  readonly extendedFileMetadata?: boolean | undefined;
  readonly partitionValues?: PartitionValues | undefined;
  readonly size?: number | undefined;
  readonly stats?: string | undefined;
  readonly tags?: Tags | undefined;
  readonly deletionVector?: DeletionVectorDescriptor | undefined;
  readonly baseRowId?: bigint | undefined;
  readonly defaultRowCommitVersion?: number | undefined;
}

export interface CdcFile {
  readonly path: string;
  readonly partitionValues: PartitionValues;
  readonly size: number;
  readonly dataChange: boolean;
  readonly tags?: Tags | undefined;
}

export interface MetaData {
  readonly id: string;
  readonly name?: string | undefined;
  readonly description?: string | undefined;
  readonly format: { readonly provider: string; readonly options: ReadonlyMap<string, string> };
  readonly schemaString: string;
  readonly partitionColumns: readonly string[];
  readonly configuration: ReadonlyMap<string, string>;
  readonly createdTime?: number | undefined;
}

export interface Protocol {
  readonly minReaderVersion: number;
  readonly minWriterVersion: number;
  readonly readerFeatures?: readonly string[] | undefined;
  readonly writerFeatures?: readonly string[] | undefined;
}

export interface Txn {
  readonly appId: string;
  readonly version: bigint;
  readonly lastUpdated?: number | undefined;
}

export interface DomainMetadata {
  readonly domain: string;
  readonly configuration: string;
  readonly removed: boolean;
}

/** Writers may store any JSON here. */
export type CommitInfo = Readonly<Record<string, JsonValue | undefined>>;

export interface Sidecar {
  readonly path: string;
  readonly sizeInBytes: number;
  readonly modificationTime: number;
  readonly tags?: Tags | undefined;
}

export interface CheckpointMetadata {
  readonly version: number;
  readonly tags?: Tags | undefined;
}

/** One line of a commit, or one row of a checkpoint. Exactly one property is set. */
export interface Action {
  readonly add?: AddFile;
  readonly remove?: RemoveFile;
  readonly cdc?: CdcFile;
  readonly metaData?: MetaData;
  readonly protocol?: Protocol;
  readonly txn?: Txn;
  readonly domainMetadata?: DomainMetadata;
  readonly commitInfo?: CommitInfo;
  readonly sidecar?: Sidecar;
  readonly checkpointMetadata?: CheckpointMetadata;
}

/** The actions of one version, or of a compacted range that ends at it. */
export interface Commit {
  readonly version: number;
  readonly actions: readonly Action[];
}
