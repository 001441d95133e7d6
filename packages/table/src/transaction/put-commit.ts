import { compareBytes, hasCode, VarveError } from "@varve/columnar";
import { commitName } from "@varve/delta-protocol";
import type { TableContext } from "../context.ts";
import { logKey, readLogFileIfPresent } from "../log/log-files.ts";

const MAX_SETTLING_ATTEMPTS = 6;

/** Waits a random time that grows with the attempt, so that rivals fall out of step. */
export function backOff({ environment, isRemote }: TableContext, attempt: number, signal?: AbortSignal): Promise<void> {
  const [first, most] = isRemote ? [20, 2000] : [1, 50];
  return environment.sleep(environment.random() * Math.min(most, first * 2 ** attempt), signal);
}

/**
 * Finds out what became of a put whose answer was lost. An absent file proves nothing, as the request may still be on
 * its way; so the same bytes are put again, until the name is taken by them or by a rival's.
 */
async function settle(
  context: TableContext,
  version: number,
  bytes: Uint8Array,
  firstError: unknown,
): Promise<boolean> {
  let cause = firstError;
  for (let attempt = 0; attempt < MAX_SETTLING_ATTEMPTS; attempt++) {
    try {
      const stored = await readLogFileIfPresent(context, commitName(version), undefined);
      // Each commit holds a unique txnId, so equal bytes are this very one.
      if (stored !== undefined) return compareBytes(stored, bytes) === 0;
      if (await context.store.putIfAbsent(logKey(context, commitName(version)), bytes)) return true;
    } catch (error) {
      cause = error;
      await backOff(context, attempt);
    }
  }
  const message =
    `Version ${version} of the table at ${context.location} may or may not have been committed, and the store is not answering. ` +
    "Look at the history before writing again; a write with txn is safe to repeat.";
  throw new VarveError("COMMIT_OUTCOME_UNKNOWN", message, { version, cause });
}

/** Writes a commit file, or returns false if a rival has the version. It takes no signal: once begun, it must finish. */
export async function putCommit(context: TableContext, version: number, bytes: Uint8Array): Promise<boolean> {
  try {
    if (await context.store.putIfAbsent(logKey(context, commitName(version)), bytes)) return true;
  } catch (error) {
    const surelyFailed = hasCode(
      error,
      "ACCESS_DENIED",
      "STORAGE_FAILED",
      "READ_ONLY",
      "CONDITION_IGNORED",
      "MISSING_CREDENTIALS",
      "INVALID_KEY",
      "NOT_FOUND",
      "UNSUPPORTED_FEATURE",
      "INVALID_OPTION",
    );
    if (surelyFailed) throw error;
    // Any other error, from a caller's own store too, may have come after the write.
    return settle(context, version, bytes, error);
  }
  // A browser or a proxy may repeat a request unseen, so that the name was taken by this very commit.
  return settle(context, version, bytes, undefined);
}
