import { VarveError } from "@varve/columnar";
import { autoCompact } from "../layout/auto-compact.ts";
import { writeCheckpoint } from "../log/checkpoint-writer.ts";
import { continueChecksums, restartChecksums } from "../log/checksums.ts";
import { deleteExpiredLogs } from "../log/cleanup.ts";
import { updateManifests } from "../log/manifests.ts";
import type { TableState } from "../log/state.ts";
import type { TableLog } from "../log/table-log.ts";
import type { Description, Landed } from "./commit.ts";

const DAY = 86_400_000;

/** Cleanup lists the whole log, and what has expired changes only with the day or the retention. */
async function cleanUpDaily(log: TableLog, state: TableState, signal: AbortSignal | undefined): Promise<void> {
  const { config, context } = state;
  if (!config.property("delta.enableExpiredLogCleanup")) return;
  const cutoffDay = Math.floor((context.environment.now() - config.property("delta.logRetentionDuration")) / DAY);
  if (log.cleanedUpToDay === cutoffDay) return;
  await deleteExpiredLogs(state, signal);
  log.cleanedUpToDay = cutoffDay;
}

/** The upkeep that follows a commit. The write has succeeded whatever happens here, so failures come back as warnings. */
export async function afterCommit(
  log: TableLog,
  { previous, state }: Landed,
  description: Description,
  signal: AbortSignal | undefined,
): Promise<VarveError[]> {
  const { version } = state;
  const warnings: VarveError[] = [];
  const attempt = async <Result>(
    code: string,
    what: string,
    step: () => Promise<Result>,
  ): Promise<Result | undefined> => {
    try {
      return await step();
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      warnings.push(
        new VarveError(code, `Version ${version} is committed, but ${what} failed: ${reason}`, { version, cause }),
      );
      return undefined;
    }
  };
  const hasChecksum =
    !description.isStagedByHand &&
    (await attempt("CHECKSUM_FAILED", "its checksum", () => continueChecksums(previous, state)));
  await state.commitFile;
  await attempt("MANIFEST_FAILED", "its symlink manifest", () => updateManifests(log, state));
  const checkpointed = await attempt("CHECKPOINT_FAILED", "its checkpoint", async () =>
    version > 0 && version % state.config.property("delta.checkpointInterval") === 0
      ? writeCheckpoint(state, signal)
      : undefined,
  );
  if (checkpointed) {
    log.adopt(checkpointed);
    if (!hasChecksum) await attempt("CHECKSUM_FAILED", "its checksum", () => restartChecksums(checkpointed, signal));
    await attempt("LOG_CLEANUP_FAILED", "log cleanup", () => cleanUpDaily(log, checkpointed, signal));
  }
  await attempt("AUTO_COMPACT_FAILED", "automatic compaction", async () =>
    warnings.push(...(await autoCompact(log, state, signal))),
  );
  return warnings;
}
