import { hasCode, VarveError } from "@varve/base";
import { compareBytes } from "@varve/columnar";
import { type Committer, commitName } from "@varve/delta-protocol";
import { backOff } from "./back-off.ts";
import { type LogFolder, logKey, readLogFileIfPresent } from "./log-folder.ts";

const MAX_SETTLING_ATTEMPTS = 6;

/** A store gives these only when it has written nothing. */
const SURE_FAILURES = [
  "ACCESS_DENIED",
  "STORAGE_FAILED",
  "READ_ONLY",
  "CONDITION_IGNORED",
  "MISSING_CREDENTIALS",
  "INVALID_KEY",
  "NOT_FOUND",
  "UNSUPPORTED_FEATURE",
  "INVALID_OPTION",
] as const;

/** Commits by creating the version's file in `_delta_log`, which the store lets only one writer do. */
export class FileCommitter implements Committer {
  readonly #folder: LogFolder;

  constructor(folder: LogFolder) {
    this.#folder = folder;
  }

  async commit(version: number, bytes: Uint8Array): Promise<boolean> {
    try {
      if (await this.#create(version, bytes)) return true;
    } catch (error) {
      if (hasCode(error, ...SURE_FAILURES)) throw error;
      // Any other error, from a caller's own store too, may have come after the write.
      return this.#settle(version, bytes, error);
    }
    // A browser or a proxy may have sent the request twice, in which case the file that exists is this very commit.
    return this.#settle(version, bytes, undefined);
  }

  /** Each commit is in `_delta_log` from the start. */
  async publish(): Promise<void> {}

  delete(names: readonly string[], signal: AbortSignal | undefined): Promise<void> {
    const keys = names.map((name) => logKey(this.#folder, name));
    return this.#folder.store.delete(keys, { signal });
  }

  #create(version: number, bytes: Uint8Array): Promise<boolean> {
    return this.#folder.store.putIfAbsent(logKey(this.#folder, commitName(version)), bytes);
  }

  /**
   * Finds out what became of a write whose answer was lost. A missing file proves nothing, as the request may still be
   * on its way. So the same bytes are sent again, until the file exists with either them or another writer's.
   */
  async #settle(version: number, bytes: Uint8Array, firstError: unknown): Promise<boolean> {
    const folder = this.#folder;
    let cause = firstError;
    for (let attempt = 0; attempt < MAX_SETTLING_ATTEMPTS; attempt++) {
      try {
        const stored = await readLogFileIfPresent(folder, commitName(version), undefined);
        // Each commit holds a unique txnId, so no other writer can have the same bytes.
        if (stored !== undefined) return compareBytes(stored, bytes) === 0;
        if (await this.#create(version, bytes)) return true;
      } catch (error) {
        cause = error;
        await backOff(folder, attempt);
      }
    }
    const message =
      `Version ${version} of the table at ${folder.location} may or may not have been committed, and the store is not answering. ` +
      "Look at the history before writing again; a write with txn is safe to repeat.";
    throw new VarveError("COMMIT_OUTCOME_UNKNOWN", message, { version, cause });
  }
}
