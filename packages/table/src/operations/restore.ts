import { checkOptions, formatTimestamp, VarveError } from "@varve/columnar";
import { CLUSTERING_DOMAIN, restoreMetadata } from "@varve/delta-protocol";
import { differingFiles, totalSize } from "../log/file-difference.ts";
import { checkFilesExist } from "../log/present-files.ts";
import type { TableLog } from "../log/table-log.ts";
import { planFiles } from "../scan/plan.ts";
import { epochMilliseconds, invalidOption } from "../support/options.ts";
import { COMMIT_OPTIONS, type CommitOptions, type CommitResult, transact } from "../transaction/transact.ts";
import { loadVersion, type VersionOptions } from "./time-travel.ts";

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

export async function restore(log: TableLog, options: RestoreOptions): Promise<CommitResult<RestoreMetrics>> {
  checkOptions("restore", options, ["version", "timestamp", ...COMMIT_OPTIONS]);
  const { version, timestamp, signal } = options;
  if (version === undefined && timestamp === undefined) throw invalidOption("version", "given, or else timestamp");
  return transact(log, options, async (draft) => {
    const { base, context } = draft;
    const old = await loadVersion(log, { version, timestamp, signal });
    const change = restoreMetadata(base.config, old.config, (await old.domains(signal)).get(CLUSTERING_DOMAIN));
    const { removed, added } = await differingFiles(() => draft.files(), planFiles(old, { signal }));
    // The commit itself is checked only against the properties that it brings back.
    if (removed.length > 0 && base.config.property("delta.appendOnly")) {
      const message =
        "The table is append-only, and this restore would remove rows. First set delta.appendOnly to false.";
      throw new VarveError("APPEND_ONLY", message, { path: removed[0]!.path });
    }
    const total = await checkFilesExist(old, "restored", options);
    draft.apply(change);
    draft.removeFiles(removed);
    draft.addFiles(added);
    const time =
      timestamp && formatTimestamp(BigInt(epochMilliseconds("timestamp", timestamp, context.timeZone)), "milli", true);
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
    };
  });
}
