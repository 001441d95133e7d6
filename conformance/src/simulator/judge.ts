import { hasCode } from "@varve/columnar";
import type { CommitResult } from "@varve/table";
import type { Attempt, History } from "./history.ts";
import { sameContents } from "./model.ts";
import { Violation } from "./scheduler.ts";

/** What befell an attempt while it ran. */
export interface Circumstances {
  readonly now: number;
  readonly metFault: boolean;
  readonly signal: AbortSignal;
}

const REFUSALS = ["CONSTRAINT_VIOLATION", "UNKNOWN_COLUMN", "INVALID_SCHEMA", "ALREADY_EXISTS", "NOT_FOUND"] as const;
const EXPIRED = ["VERSION_NOT_FOUND", "FILE_NOT_FOUND", "TIMESTAMP_OUT_OF_RANGE"] as const;

export function judgeResult(
  history: History,
  attempt: Attempt,
  result: CommitResult<object>,
  met: Circumstances,
): void {
  const { label, version, startVersion } = attempt;
  const [warning] = result.warnings;
  if (warning && !met.metFault && !met.signal.aborted)
    throw new Violation("failures have a cause", `${label} warned: ${warning.message}`, warning);
  if (result.committed) {
    if (version === result.version) return;
    throw new Violation(
      "acknowledged commits last",
      `${label} was told version ${result.version}, but made ${version}`,
    );
  }
  attempt.isDisowned = true;
  if (version !== undefined) throw new Violation("failed writes leave no trace", `${label} is version ${version}`);
  const changesNothingAt = (at: number): boolean => {
    const outcome = history.outcome(attempt, at);
    return outcome !== undefined && sameContents(outcome, history.contents(at));
  };
  // A copy's scan starts after its write, and so may have found nothing in a later version.
  const last = attempt.operation.kind === "copy" ? history.latest : result.version;
  const isIdle = history.versions.some((_, at) => at >= result.version && at <= last && changesNothingAt(at));
  if (result.version < startVersion || !isIdle)
    throw new Violation("the history is serializable", `${label} did nothing at version ${result.version}`);
}

const RUN_AGAIN = ["delete", "increment", "move", "upsert", "insertMissing", "synchronize", "optimize"];
const CHANGE_RULES = ["addConstraint", "dropConstraint", "setVectors", "enable"];

/** Changes of rows fail only for a real change of columns, and appends only for that, new rules, or their own `txn`. */
function mayConflict(history: History, { operation, startVersion }: Attempt): boolean {
  const rivals = history.versions.slice(startVersion + 1);
  if (rivals.some(({ mayChangeColumns }) => mayChangeColumns)) return true;
  if (RUN_AGAIN.includes(operation.kind)) return false;
  const isPlainAppend =
    operation.kind === "appendNewColumn" || (operation.kind === "append" && operation.txn === undefined);
  return rivals.some(({ kind }) => !isPlainAppend || CHANGE_RULES.includes(kind!));
}

function isJustified(history: History, attempt: Attempt, error: unknown, met: Circumstances): boolean {
  const { operation, startVersion, target } = attempt;
  if (met.signal.aborted && error === met.signal.reason) return true;
  if (hasCode(error, "STORAGE_FAILED", "COMMIT_OUTCOME_UNKNOWN")) return met.metFault;
  if (hasCode(error, "COMMIT_CONFLICT")) return mayConflict(history, attempt);
  if (hasCode(error, ...EXPIRED)) {
    const needsEarlier = operation.kind === "changes" && target > 0;
    return "back" in operation && !history.isRetained(needsEarlier ? target - 1 : target, met.now);
  }
  const isRefusedAt = (_: unknown, version: number): boolean =>
    version >= startVersion && history.outcome(attempt, version) === undefined;
  return hasCode(error, ...REFUSALS) && history.versions.some(isRefusedAt);
}

export function judgeError(history: History, attempt: Attempt, error: unknown, met: Circumstances): void {
  if (error instanceof Violation) throw error;
  const { label, version } = attempt;
  if (!isJustified(history, attempt, error, met)) {
    const code = error instanceof Error && "code" in error ? error.code : "no code";
    throw new Violation(`failures have a cause (${code})`, `${label} threw ${error}`, error);
  }
  if (hasCode(error, "COMMIT_OUTCOME_UNKNOWN")) return;
  attempt.isDisowned = true;
  if (version !== undefined)
    throw new Violation("failed writes leave no trace", `${label} threw ${error}, but is version ${version}`);
}
