import { checkOptions, VarveError, type Wording } from "@varve/base";
import { type AddFile, decodePath, recordCountOf } from "@varve/delta-protocol";
import type { DryRun } from "../commit/draft.ts";
import type { Handle } from "../commit/handle.ts";
import { COMMIT_OPTIONS, type CommitOptions, type CommitResult, transact } from "../commit/transact.ts";
import { vectorPath } from "../scan/deleted-rows.ts";
import { planFiles } from "../scan/plan.ts";
import { missingFiles } from "../scan/present-files.ts";
import { oneOf } from "../support/options.ts";

export interface RepairOptions extends CommitOptions, DryRun {
  /**
   * What becomes of a file whose deletion vector is lost, so that nothing says which of its rows were deleted:
   * "keepRows" brings them all back, and "dropRows" gives them all up. Without this, such a file is an error.
   */
  readonly lostVectors?: "keepRows" | "dropRows" | undefined;
}

export interface RepairMetrics {
  numRemovedFiles: number;
  /** As far as the log counts them. */
  numLostRows: number;
  numDeletionVectorsRemoved: number;
}

export interface RepairResult extends CommitResult<RepairMetrics> {
  /** The data files that are missing or whose vectors are, by their paths in the log, not percent-encoded. */
  readonly files: readonly { readonly path: string; readonly lost: "file" | "vector" }[];
}

function lostVector({ path }: AddFile, vector: string): VarveError {
  const message: Wording = (spell) =>
    `The deletion vector ${vector} is missing, so nothing says which rows of ${path} were deleted. Put it back from a backup, ` +
    `or give ${spell("lostVectors")}: keepRows brings the deleted rows back, and dropRows gives up the whole file.`;
  return new VarveError("FILE_NOT_FOUND", message, { path: vector });
}

export async function repair(handle: Handle, options: RepairOptions): Promise<RepairResult> {
  checkOptions("repair", options, ["lostVectors", "dryRun", ...COMMIT_OPTIONS]);
  const choice = options.lostVectors && oneOf("lostVectors", options.lostVectors, ["keepRows", "dropRows"]);
  const files: RepairResult["files"][number][] = [];
  const result = await transact(handle, options, async (draft) => {
    const { base, signal } = draft;
    await base.requireWhole(signal);
    const missing = new Set(await missingFiles(draft.context, planFiles(base, { signal }), options));
    const metrics = { numRemovedFiles: 0, numLostRows: 0, numDeletionVectorsRemoved: 0 };
    files.length = 0;
    for await (const { add } of missing.size > 0 ? planFiles(base, { signal }) : []) {
      const vector = vectorPath(add.deletionVector) ?? "";
      const lost = missing.has(add.path) ? "file" : missing.has(vector) ? "vector" : undefined;
      if (lost === undefined) continue;
      if (lost === "vector" && !choice && !draft.isDryRun) throw lostVector(add, vector);
      files.push({ path: decodePath(add.path), lost });
      const rows = recordCountOf(add);
      draft.removeFiles([add]);
      if (lost === "vector") metrics.numDeletionVectorsRemoved++;
      if (lost === "vector" && choice !== "dropRows") {
        // Its bounds may have been narrowed to the rows that were left.
        draft.addFiles([
          {
            ...add,
            deletionVector: undefined,
            stats: rows === undefined ? undefined : JSON.stringify({ numRecords: rows }),
          },
        ]);
        continue;
      }
      metrics.numRemovedFiles++;
      metrics.numLostRows += Math.max(0, (rows ?? 0) - (add.deletionVector?.cardinality ?? 0));
    }
    return { operation: "FSCK", parameters: {}, metrics };
  });
  return { ...result, files };
}
