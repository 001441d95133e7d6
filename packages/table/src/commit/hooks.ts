import { VarveError } from "@varve/base";
import type { IcebergPointer } from "@varve/delta-protocol";
import type { TableState } from "../log/state.ts";

/** A commit that has succeeded. */
export interface Landed {
  /** Undefined for a table's first commit. */
  readonly previous: TableState | undefined;
  /** The new version. The hook that writes its checkpoint puts here the state that reads from that. */
  state: TableState;
  /** The caller named the files, so nothing is known of whether they were live or new. */
  readonly isStagedByHand: boolean;
}

/** One step of the upkeep that follows each commit. */
export interface AfterCommitHook {
  /** The code of the warning that a failure gives. */
  readonly code: `${"PUBLISH" | "CATALOG_SYNC" | "ICEBERG" | "CHECKPOINT" | "CHECKSUM" | "MANIFEST" | "LOG_CLEANUP" | "AUTO_COMPACT"}_FAILED`;
  /** Completes "Version 3 is committed, but ... failed". */
  readonly what: string;
  /** Runs before each try at a version, and may refuse it. What it gives goes to the catalog with the commit. */
  prepare?(next: TableState, signal: AbortSignal | undefined): Promise<IcebergPointer | undefined>;
  /** May give warnings of its own. */
  run(landed: Landed, signal: AbortSignal | undefined): Promise<readonly VarveError[] | undefined>;
}

/** Runs each hook in order. The write has succeeded whatever happens here, so failures come back as warnings. */
export async function runHooks(
  hooks: readonly AfterCommitHook[],
  landed: Landed,
  signal: AbortSignal | undefined,
): Promise<VarveError[]> {
  const { version } = landed.state;
  const warnings: VarveError[] = [];
  for (const { code, what, run } of hooks) {
    try {
      warnings.push(...((await run(landed, signal)) ?? []));
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      const message = `Version ${version} is committed, but ${what} failed: ${reason}`;
      warnings.push(new VarveError(code, message, { version, cause }));
    }
  }
  // The commit loop asked for the commit file's time, and no request may outlast the call.
  await landed.state.commitFile;
  return warnings;
}
