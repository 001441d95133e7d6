import type { VarveError } from "@varve/columnar";
import type { Handle } from "../../commit/handle.ts";
import { transact } from "../../commit/transact.ts";
import { byPartition, partitionKey } from "../../layout/choose-files.ts";
import { listFiles } from "../../layout/live-file.ts";
import type { TableState } from "../../log/state.ts";
import { allowsUpkeep } from "../../log-access/catalogs.ts";
import { cubeReader } from "../../write/sort/tags.ts";
import { clusteringOf, optimizeParameters } from "./optimize.ts";
import { rearrange } from "./rearrange.ts";

/** Spark's figures. The size is half the usual target, as a write waits for this work. */
const MIN_SMALL_FILES = 50;
const TARGET_SIZE = 128 << 20;

/** If the table asks for it, joins the small files of the partitions that a commit wrote to, as a commit of its own. */
export async function autoCompact(
  handle: Handle,
  written: TableState,
  signal: AbortSignal | undefined,
): Promise<readonly VarveError[]> {
  if (written.config.property("delta.autoOptimize.autoCompact") === "false") return [];
  const added = (await written.commitActions(signal)).flatMap(({ add }) => (add?.dataChange ? add : []));
  const touched = new Set(added.map(partitionKey));
  if (touched.size === 0 || !(await allowsUpkeep(written.context, "rewriteData", signal))) return [];
  const { warnings } = await transact(handle, { signal }, async (draft) => {
    const layout = clusteringOf(draft);
    const targetSize = draft.config.property("delta.targetFileSize") ?? TARGET_SIZE;
    const cubeOf = cubeReader(draft.config);
    // Files that a sort has placed stay as they are, since joining them would undo it.
    const small = (await listFiles(draft.base, undefined, signal)).filter(
      ({ add }) => add.size < targetSize / 2 && touched.has(partitionKey(add)) && !cubeOf(add),
    );
    const groups = byPartition(small).filter((files) => files.length >= MIN_SMALL_FILES);
    return {
      operation: "OPTIMIZE",
      parameters: optimizeParameters(layout, true),
      metrics: await rearrange(draft, groups, layout, targetSize),
    };
  });
  return warnings;
}
