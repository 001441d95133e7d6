import type { Sidecar } from "../actions/types.ts";
import type { TableConfig } from "../config/table-config.ts";
import { type ListedFile, logFiles, SIDECAR_DIRECTORY, sidecarName } from "./names.ts";
import { type Checkpoint, completeCheckpoints } from "./segment.ts";
import { CommitClock, type TimeSearch } from "./time.ts";

const DAY = 86_400_000;

function midnightBefore(millis: number): number {
  return Math.floor(millis / DAY) * DAY;
}

export interface CleanupPlan {
  /** Names to delete, oldest first; but under `checkpointProtection`, no checkpoint before all the commits. */
  readonly expired: readonly string[];
  /** The checkpoints that stay, newest first. If anything has expired, the last becomes the start of the history. */
  readonly checkpoints: readonly Checkpoint[];
}

/**
 * Finds the log files that have outlived `delta.logRetentionDuration`, given a listing of the whole log.
 * @param before A time to go by in place of the table's own settings.
 */
export function* planLogCleanup(
  listing: readonly ListedFile[],
  latest: TableConfig,
  now: number,
  before?: number,
): TimeSearch<CleanupPlan> {
  latest.checkWritable();
  const files = logFiles(listing);
  const checkpoints = completeCheckpoints(files);
  const nothing = { expired: [], checkpoints };
  const isOn = before !== undefined || latest.property("delta.enableExpiredLogCleanup");
  if (!isOn || checkpoints.length === 0) return nothing;
  const clock = new CommitClock(listing, latest);
  const cutoff = before ?? midnightBefore(now - latest.property("delta.logRetentionDuration"));
  const cutoffCommit = clock.versions[(yield* clock.countUpTo(cutoff)) - 1] ?? -1;
  const first = checkpoints.find(({ version }) => version <= cutoffCommit)?.version;
  if (first === undefined) return nothing;
  // Protected history may only go all at once.
  const isProtected = latest.supports("checkpointProtection");
  if (isProtected && first < latest.property("delta.requireCheckpointProtectionBeforeVersion")) return nothing;
  const expired = files.filter((file) =>
    file.kind === "compacted" ? file.firstVersion <= first : file.version < first,
  );
  if (isProtected) expired.sort((a, b) => Number(a.kind === "checkpoint") - Number(b.kind === "checkpoint"));
  return {
    expired: expired.map(({ name }) => name),
    checkpoints: checkpoints.filter(({ version }) => version >= first),
  };
}

/**
 * The sidecars to delete. Young ones stay, since a checkpoint in progress may be about to refer to them.
 * @param referenced The sidecars of every checkpoint that stays.
 */
export function expiredSidecars(
  listing: readonly ListedFile[],
  referenced: readonly Pick<Sidecar, "path">[],
  now: number,
): string[] {
  const kept = new Set(referenced.map(sidecarName));
  const cutoff = midnightBefore(now - DAY);
  return listing
    .filter(
      ({ name, modifiedAt }) => name.startsWith(`${SIDECAR_DIRECTORY}/`) && modifiedAt < cutoff && !kept.has(name),
    )
    .map(({ name }) => name);
}
