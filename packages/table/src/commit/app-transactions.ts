import { checkOptions, VarveError } from "@varve/base";
import type { Txn } from "@varve/delta-protocol";
import { invalidOption, longOption } from "../support/options.ts";

/** An application's own count of its writes, stored with the commit, so that a repeat of one does nothing. */
export interface AppTransaction {
  readonly appId: string;
  readonly version: number | bigint;
  /** The version that must be stored now, or null for none. If it is not, the write is a conflict. */
  readonly expected?: number | bigint | null | undefined;
}

export interface CheckedAppTransaction {
  readonly appId: string;
  readonly version: bigint;
  readonly expected: bigint | null | undefined;
}

export function checkAppTransactions(
  given: AppTransaction | readonly AppTransaction[] | undefined,
): CheckedAppTransaction[] {
  const checked = (given === undefined ? [] : [given].flat()).map((txn) => {
    checkOptions("txn", txn, ["appId", "version", "expected"]);
    const { appId, version, expected } = txn;
    if (typeof appId !== "string" || appId === "" || !appId.isWellFormed())
      throw invalidOption("txn.appId", "text that is not empty");
    // `expected: await snapshot.txnVersion(id)` is undefined before the first write, and must still be checked.
    const stated = "expected" in txn ? (expected ?? null) : undefined;
    return {
      appId,
      version: longOption("txn.version", version),
      expected: stated === undefined || stated === null ? stated : longOption("txn.expected", stated),
    };
  });
  if (new Set(checked.map(({ appId }) => appId)).size < checked.length)
    throw invalidOption("txn", "a list that names no appId twice");
  return checked;
}

function conflict(appId: string, problem: string): VarveError {
  const message = `The application "${appId}" ${problem}. Read its progress with txnVersion, and go on from there.`;
  return new VarveError("COMMIT_CONFLICT", message, { kind: "concurrentTransaction", appId });
}

/** Whether the table already holds this write. Throws if it holds part of it, or is not where the caller expects. */
export function isRepeat(txns: readonly CheckedAppTransaction[], stored: ReadonlyMap<string, Txn>): boolean {
  const done = txns.filter(({ appId, version }) => (stored.get(appId)?.version ?? version - 1n) >= version);
  const exactlyRepeated = txns.every(({ appId, version }) => stored.get(appId)?.version === version);
  for (const { appId, expected } of exactlyRepeated ? [] : txns) {
    const found = stored.get(appId)?.version ?? null;
    if (expected !== undefined && expected !== found)
      throw conflict(appId, `is at version ${found ?? "none"}, not the expected ${expected ?? "none"}`);
  }
  if (done.length > 0 && done.length < txns.length)
    throw conflict(done[0]!.appId, "has already committed its part of this write, but the others have not");
  return done.length > 0;
}
