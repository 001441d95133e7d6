import { checkOptions, VarveError } from "@varve/base";
import { formatTimestamp } from "@varve/columnar";
import { type AddFile, CLUSTERING_DOMAIN, restoreMetadata, withVettedStats } from "@varve/delta-protocol";
import { Draft } from "../commit/draft.ts";
import type { Handle } from "../commit/handle.ts";
import { COMMIT_OPTIONS, type CommitOptions, type CommitResult, finish } from "../commit/transact.ts";
import type { TableState } from "../log/state.ts";
import { loadVersion, type VersionOptions } from "../log/time-travel.ts";
import { differingFiles, totalSize } from "../scan/file-difference.ts";
import { planFiles } from "../scan/plan.ts";
import { checkFilesExist, filesGone, missingFiles } from "../scan/present-files.ts";
import { epochMilliseconds, invalidOption } from "../support/options.ts";

/** One of `version` and `timestamp` is required. */
export interface RestoreOptions extends VersionOptions, CommitOptions {}

export interface RestoreMetrics {
  tableSizeAfterRestore: number;
  numOfFilesAfterRestore: number;
  numRemovedFiles: number;
  numRestoredFiles: number;
  removedFilesSize: number;
  restoredFilesSize: number;
}

interface Restored {
  readonly result: CommitResult<RestoreMetrics>;
  /** The version that came back, and those of its files that the table had let go. Undefined for a repeat. */
  readonly revived: { readonly version: number; readonly files: readonly AddFile[] } | undefined;
}

function goneOf({ log: { context } }: Handle, files: readonly AddFile[], signal?: AbortSignal): Promise<string[]> {
  return missingFiles(
    context,
    files.map((add) => ({ add })),
    { signal },
  );
}

async function restoreOver(handle: Handle, base: TableState, options: RestoreOptions): Promise<Restored> {
  const { version, timestamp, signal } = options;
  let revived: Restored["revived"];
  const result = await finish(handle, await Draft.begin(base, options), options, async (draft) => {
    const old = await loadVersion(handle.log, { version, timestamp, signal });
    const change = restoreMetadata(base.config, old.config, (await old.domains(signal)).get(CLUSTERING_DOMAIN));
    const { removed, added } = await differingFiles(() => draft.files(), planFiles(old, { signal }));
    // The commit itself is checked only against the properties that it brings back.
    if (removed.length > 0 && base.config.property("delta.appendOnly")) {
      const message =
        "The table is append-only, and this restore would remove rows. First set delta.appendOnly to false.";
      throw new VarveError("APPEND_ONLY", message, { path: removed[0]!.path });
    }
    const total = await checkFilesExist(old, "restored", options);
    revived = { version: old.version, files: added };
    draft.apply(change);
    draft.removeFiles(removed);
    draft.addFiles(added.map((add) => withVettedStats(old.config, add)));
    const { timeZone } = draft.context;
    const time =
      timestamp && formatTimestamp(BigInt(epochMilliseconds("timestamp", timestamp, timeZone)), "milli", true);
    return {
      operation: "RESTORE",
      parameters: { version: version?.toString(), timestamp: time },
      always: true,
      metrics: {
        tableSizeAfterRestore: total.bytes,
        numOfFilesAfterRestore: total.files,
        numRemovedFiles: removed.length,
        numRestoredFiles: added.length,
        removedFilesSize: totalSize(removed),
        restoredFilesSize: totalSize(added),
      },
      // A VACUUM may be at work, and nothing in the log need show it.
      beforeAttempt: async () => {
        const gone = await goneOf(handle, added, signal);
        if (gone.length > 0) throw filesGone(old.version, "restored", gone);
      },
    };
  });
  return { result, revived };
}

/** Takes back a restore whose files went as it landed, unless others have changed rows since. Says what became of it. */
async function undo(handle: Handle, version: number): Promise<string> {
  const lost = `A VACUUM ran while the restore was committed as version ${version}`;
  try {
    const { result } = await restoreOver(handle, await handle.log.at(version, undefined), { version: version - 1 });
    return `${lost}, and version ${result.version} has taken it back; choose a later version`;
  } catch (error) {
    return `${lost}, and it could not be taken back (${error instanceof Error ? error.message : error}). Restore version ${version - 1}`;
  }
}

export async function restore(handle: Handle, options: RestoreOptions): Promise<CommitResult<RestoreMetrics>> {
  checkOptions("restore", options, ["version", "timestamp", ...COMMIT_OPTIONS]);
  if (options.version === undefined && options.timestamp === undefined)
    throw invalidOption("version", "given, or else timestamp");
  const { result, revived } = await restoreOver(handle, await handle.log.latest(options.signal), options);
  if (revived === undefined) return result;
  const { version } = result;
  let gone: string[];
  try {
    gone = await goneOf(handle, revived.files);
  } catch (cause) {
    const message = `Version ${version} is committed, but the check that no VACUUM took its files meanwhile failed. Run verify.`;
    return {
      ...result,
      warnings: [...result.warnings, new VarveError("RESTORE_UNCONFIRMED", message, { version, cause })],
    };
  }
  if (gone.length > 0) throw filesGone(revived.version, "restored", gone, await undo(handle, version));
  return result;
}
