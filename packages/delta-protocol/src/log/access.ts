// The door to a log: which commits exist, and making the next. A file system is one implementation, and a catalog another.
import type { Action } from "../actions/types.ts";
import type { TableConfig } from "../config/table-config.ts";
import type { ListedFile } from "./names.ts";

type Signal = AbortSignal | undefined;

/** What a handle knew of the log when it last looked. */
export interface KnownLog {
  readonly version: number;
  /** -1 if that version was built from commits alone. */
  readonly checkpointVersion: number;
  /** When it last looked, in epoch milliseconds. */
  readonly checkedAt: number;
}

/**
 * Says which commits a table has, and what they hold. A commit that is not yet in `_delta_log` is described under the
 * name that it will have there.
 */
export interface LogSource {
  /** True if it has the word of the catalog that manages the table. Without that, such a table is refused. */
  readonly isCatalog?: boolean | undefined;
  /** The Iceberg metadata that came with the latest commit which it has seen, where a catalog keeps that. */
  readonly iceberg?: IcebergPointer | undefined;
  /** The commits from a version on, with the checkpoints, checksums and compacted logs beside them, in any order. */
  list(from: number, signal: Signal): Promise<ListedFile[]>;
  /**
   * A cheaper `list(known.version)`, which may leave out everything but commits. Undefined means that so much has
   * happened that the table is better loaded afresh.
   */
  listNew?(known: KnownLog, signal: Signal): Promise<ListedFile[] | undefined>;
  /** Undefined if there is no such commit. */
  stat(version: number, signal: Signal): Promise<ListedFile | undefined>;
  /** Rejects with the code NOT_FOUND if there is no such commit. */
  read(version: number, signal: Signal): Promise<Uint8Array>;
  /** A commit's name in `_delta_log`, for messages. */
  nameOf(version: number): string;
}

/** The Iceberg metadata of one version. */
export interface IcebergPointer {
  /** The whole URL of its JSON file. */
  readonly location: string;
  readonly version: number;
}

/** What the bytes of a commit say, for a catalog that keeps some of it too. */
export interface CommitContent {
  readonly actions: readonly Action[];
  /** Undefined for a table's first commit. */
  readonly before: TableConfig | undefined;
  readonly after: TableConfig;
  readonly iceberg?: IcebergPointer | undefined;
}

/** The upkeep that a catalog may keep for itself: OPTIMIZE, VACUUM, and log cleanup. */
export type Upkeep = "rewriteData" | "deleteData" | "deleteLog";

/** Adds commits to a table, and takes expired ones away. */
export interface Committer {
  /**
   * Makes these bytes the commit of a version, or gives false if another writer has that version. It rejects with the
   * code COMMIT_OUTCOME_UNKNOWN if it cannot tell; any other error means that nothing was committed. It takes no
   * signal, since a commit that has begun must be seen through.
   */
  commit(version: number, bytes: Uint8Array, content: CommitContent): Promise<boolean>;
  /** Resolves once every commit up to a version is in `_delta_log`. A checkpoint or compacted log waits for this. */
  publish(version: number, signal: Signal): Promise<void>;
  /** Deletes expired files of the log, by their listed names. */
  delete(names: readonly string[], signal: Signal): Promise<void>;
  /** Without this, all upkeep is allowed. */
  allows?(upkeep: Upkeep, signal: Signal): Promise<boolean>;
}

export interface LogAccess {
  readonly source: LogSource;
  readonly committer: Committer;
}
