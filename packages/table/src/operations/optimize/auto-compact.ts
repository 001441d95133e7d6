import { hasCode, type VarveError } from "@varve/base";
import type { Handle } from "../../commit/handle.ts";
import { transact } from "../../commit/transact.ts";
import { byPartition, partitionKey } from "../../layout/choose-files.ts";
import { type LiveFile, listFiles } from "../../layout/live-file.ts";
import type { TableState } from "../../log/state.ts";
import { allowsUpkeep } from "../../log-access/catalogs.ts";
import { cubeReader } from "../../write/sort/tags.ts";
import { clusteringOf, optimizeParameters } from "./optimize.ts";
import { rearrange } from "./rearrange.ts";

type Signal = AbortSignal | undefined;

/** Spark's figures. The size is half the usual target, as a write waits for this work. */
const MIN_SMALL_FILES = 50;
const TARGET_SIZE = 128 << 20;

/** The handles that are at it now. Writes that overlap would all pick the same files. */
const compacting = new WeakSet<Handle>();

/** Joins those of each partition's small files that `choose` gives, as a commit of its own, unless a rival gets there first. */
export async function joinSmallFiles(
  handle: Handle,
  choose: (small: LiveFile[]) => LiveFile[],
  signal: Signal,
): Promise<readonly VarveError[]> {
  if (compacting.has(handle)) return [];
  compacting.add(handle);
  try {
    if (!(await allowsUpkeep(handle.log.context, "rewriteData", signal))) return [];
    const { warnings } = await transact(handle, { signal }, async (draft) => {
      const layout = clusteringOf(draft);
      const targetSize = draft.config.property("delta.targetFileSize") ?? TARGET_SIZE;
      const cubeOf = cubeReader(draft.config);
      // Files that a sort has placed stay as they are, since joining them would undo it.
      const small = (await listFiles(draft.base, undefined, signal)).filter(
        ({ add }) => add.size < targetSize / 2 && !cubeOf(add),
      );
      const groups = byPartition(small)
        .map(choose)
        .filter((files) => files.length > 0);
      return {
        operation: "OPTIMIZE",
        parameters: optimizeParameters(layout, true),
        metrics: await rearrange(draft, groups, layout, targetSize),
      };
    });
    return warnings;
  } catch (error) {
    // The rival has joined or changed these files. A later write takes up whatever is left.
    if (hasCode(error, "COMMIT_CONFLICT")) return [];
    throw error;
  } finally {
    compacting.delete(handle);
  }
}

/** If the table asks for it, joins the small files of the partitions that a commit wrote to. */
export async function autoCompact(handle: Handle, written: TableState, signal: Signal): Promise<readonly VarveError[]> {
  if (written.config.property("delta.autoOptimize.autoCompact") === "false") return [];
  const added = (await written.commitActions(signal)).flatMap(({ add }) => (add?.dataChange ? add : []));
  const touched = new Set(added.map(partitionKey));
  if (touched.size === 0) return [];
  const isDue = (files: LiveFile[]): boolean =>
    files.length >= MIN_SMALL_FILES && touched.has(partitionKey(files[0]!.add));
  return joinSmallFiles(handle, (files) => (isDue(files) ? files : []), signal);
}
