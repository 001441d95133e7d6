/** Where in the caller's data, or in which file, an error arose. Rows count from 0, and lines from 1. */
interface Where {
  readonly column?: string | undefined;
  readonly row?: number | undefined;
  readonly file?: string | undefined;
  readonly line?: number | undefined;
  /** What is wrong, without the place and the next step that the message adds. */
  readonly reason?: string | undefined;
}

/** An object of a store, and what the service said of it. */
interface StoredObject {
  readonly store?: string | undefined;
  readonly key?: string | undefined;
  readonly status?: number | undefined;
  readonly serviceCode?: string | undefined;
}

interface AtVersion {
  readonly version: number;
}

export type ConflictKind =
  | "protocolChanged"
  | "metadataChanged"
  | "concurrentTransaction"
  | "concurrentDomain"
  | "concurrentAppend"
  | "concurrentDeleteRead"
  | "concurrentDeleteDelete"
  | "historyExpired";

type Optional<Fields> = { readonly [Name in keyof Fields]?: Fields[Name] | undefined };

/** Every code, with the fields that its errors have. */
export interface ErrorFields {
  // Calls and their data
  INVALID_OPTION: Optional<{ option: string; call: string }>;
  INVALID_VALUE: Where & Optional<{ expected: string | number; position: number }>;
  NOT_NULL_VIOLATION: Where;
  CONSTRAINT_VIOLATION: Where & { readonly constraint: string };
  UNKNOWN_COLUMN: Where;
  SCHEMA_MISMATCH: Where &
    Optional<{ expected: string | number; found: string; missingFrom: "source"; differences: readonly string[] }>;
  INVALID_SCHEMA: Where;
  INVALID_PROPERTY: { readonly property: string };
  ALREADY_EXISTS: { readonly constraint: string };
  INPUT_CHANGED: object;
  WRITER_CLOSED: object;
  LIMIT_EXCEEDED: Where & Optional<{ option: string; limit: number; position: number }>;
  COLUMN_TOO_LARGE: Where;
  UNSUPPORTED_FEATURE: Where & Optional<{ feature: string; features: readonly string[]; access: "read" | "write" }>;
  CORRUPT_DATA: Where & Optional<{ path: string; version: number; position: number }>;
  SCRATCH_FAILED: { readonly folder: string };
  NATIVE_UNAVAILABLE: { readonly reason: string };
  INTERNAL_ERROR: object;

  // Tables
  TABLE_NOT_FOUND: Optional<{ location: string }>;
  TABLE_EXISTS: { readonly location: string };
  TABLE_REPLACED: { readonly location: string };
  VERSION_NOT_FOUND: Optional<{ version: number; earliest: number; latest: number }>;
  TIMESTAMP_OUT_OF_RANGE: { readonly timestamp: number } & Optional<{ version: number; limit: number }>;
  FILE_NOT_FOUND: Optional<{ path: string; paths: readonly string[]; count: number; version: number }>;
  PATH_OUTSIDE_TABLE: Optional<{ path: string; storeUrl: string }>;
  APPEND_ONLY: { readonly path: string };
  COMMIT_CONFLICT: { readonly kind: ConflictKind } & Optional<{
    /** The rival's commit. */
    version: number;
    operation: string;
    path: string;
    appId: string;
  }>;
  COMMIT_OUTCOME_UNKNOWN: AtVersion;
  INVALID_COMMIT: Optional<{ path: string }>;
  TRANSACTION_CLOSED: object;
  PLAN_ALREADY_COMMITTED: AtVersion & { readonly planId: string; readonly isRepeat: boolean };
  /** The versions that would be lost. */
  NOT_CONFIRMED: { readonly first: number; readonly last: number };
  MERGE_MULTIPLE_MATCHES: object;
  CHANGE_FEED_DISABLED: AtVersion;
  SCHEMA_CHANGED: AtVersion & { readonly schemaVersion: number } & Where;
  /** Both in milliseconds. */
  RETENTION_TOO_SHORT: { readonly retention: number; readonly required: number };

  // Catalogs
  CATALOG_FAILED: Optional<{ table: string; status: number; serviceCode: string }>;
  CATALOG_NOT_SET: object;
  UPKEEP_FORBIDDEN: { readonly upkeep: "rewriteData" | "deleteData" | "deleteLog" };

  // Warnings: the version is committed
  PUBLISH_FAILED: AtVersion;
  CATALOG_SYNC_FAILED: AtVersion;
  ICEBERG_FAILED: AtVersion;
  CHECKPOINT_FAILED: AtVersion;
  CHECKSUM_FAILED: AtVersion;
  MANIFEST_FAILED: AtVersion;
  LOG_CLEANUP_FAILED: AtVersion;
  AUTO_COMPACT_FAILED: AtVersion;
  RESTORE_UNCONFIRMED: AtVersion;

  // Expressions
  SYNTAX_ERROR: Optional<{ position: number; line: number; column: number }>;
  INVALID_EXPRESSION: object;
  AMBIGUOUS_COLUMN: { readonly column: string };
  DATATYPE_MISMATCH: Optional<{ operator: string; types: readonly string[]; column: string }>;
  ARITHMETIC_OVERFLOW: { readonly operator: string; readonly type: string };
  DIVIDE_BY_ZERO: object;
  CAST_INVALID_INPUT: { readonly value: string };
  CAST_OVERFLOW: { readonly value: string };
  INVALID_ARGUMENT: { readonly operator: string };
  INVALID_ARRAY_INDEX: { readonly index: number; readonly size: number };

  // Storage
  NOT_FOUND: StoredObject & Optional<{ location: string; file: string; constraint: string }>;
  ACCESS_DENIED: StoredObject & Optional<{ clockSkewMs: number; path: string }>;
  OUTCOME_UNKNOWN: StoredObject;
  OUT_OF_RANGE: StoredObject & Optional<{ offset: number; length: number }>;
  STORAGE_FAILED: StoredObject & Optional<{ reason: string }>;
  READ_ONLY: StoredObject;
  CONDITION_IGNORED: StoredObject;
  MISSING_CREDENTIALS: Optional<{ store: string; reason: string; packageName: string }>;
  INVALID_LOCATION: object;
  INVALID_KEY: StoredObject;

  // SQL and the command
  UNKNOWN_TABLE: { readonly table: string };
  QUERY_FAILED: object;
  SESSION_CLOSED: object;
  DUCKDB_UNAVAILABLE: object;
  MIRROR_CONFLICT: { readonly table: string };
  MIRROR_LOCKED: { readonly file: string };
  AMBIGUOUS_INPUT: Where;
  OUTPUT_CLOSED: object;
}

export type ErrorCode = keyof ErrorFields;
