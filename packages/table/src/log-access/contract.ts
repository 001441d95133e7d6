import type { ListedFile } from "@varve/delta-protocol";
import type { Store } from "@varve/storage";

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

/** Adds commits to a table, and takes expired ones away. */
export interface Committer {
  /**
   * Makes these bytes the commit of a version, or gives false if another writer has that version. It rejects with the
   * code COMMIT_OUTCOME_UNKNOWN if it cannot tell; any other error means that nothing was committed. It takes no
   * signal, since a commit that has begun must be seen through.
   */
  commit(version: number, bytes: Uint8Array): Promise<boolean>;
  /** Resolves once every commit up to a version is in `_delta_log`. A checkpoint or compacted log waits for this. */
  publish(version: number, signal: Signal): Promise<void>;
  /** Deletes expired files of the log, by their listed names. */
  delete(names: readonly string[], signal: Signal): Promise<void>;
}

export interface LogAccess {
  readonly source: LogSource;
  readonly committer: Committer;
}

/** The usual access to a log, in which each commit is a file in `_delta_log`, and where that folder is. */
export interface FileLogAccess extends LogAccess {
  readonly store: Store;
  /** The start of each key in `_delta_log`, ending in a slash. */
  readonly prefix: string;
}
