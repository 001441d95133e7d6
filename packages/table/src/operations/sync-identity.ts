import { checkOptions, VarveError } from "@varve/base";
import { type FixedColumn, floorDiv, isValid } from "@varve/columnar";
import { advanceIdentityMarks } from "@varve/delta-protocol";
import type { Handle } from "../commit/handle.ts";
import { COMMIT_OPTIONS, type CommitOptions, type CommitResult, transact } from "../commit/transact.ts";
import { project, resolveColumn } from "../scan/projection.ts";
import { readFiles } from "../scan/read-files.ts";

export async function syncIdentity(handle: Handle, name: string, options: CommitOptions): Promise<CommitResult> {
  checkOptions("syncIdentity", options, COMMIT_OPTIONS);
  return transact(handle, options, async (draft) => {
    const { config, signal, onProgress } = draft;
    const path = resolveColumn(config.schema, name);
    const identity = config.identityColumns.find(({ column }) => column === path[0]);
    if (identity === undefined)
      throw new VarveError("INVALID_SCHEMA", `${name} is not an identity column.`, { column: name });
    const { column, start, step } = identity;
    let furthest: bigint | undefined;
    for await (const batch of readFiles(draft, draft.files(), project(config.schema, [path]), { signal, onProgress })) {
      const ids = batch.columns[0] as FixedColumn;
      for (const [row, id] of (ids.values as BigInt64Array).entries())
        if (isValid(ids, row) && (furthest === undefined || (step > 0n ? id > furthest : id < furthest))) furthest = id;
    }
    // The mark is a value of the column's own sequence, so that those after it are too.
    const stride = step > 0n ? step : -step;
    const distance = furthest === undefined ? -1n : (furthest - start) * (step / stride);
    const mark = start - floorDiv(-distance, stride) * step;
    if (distance >= 0n) draft.config = advanceIdentityMarks(config, new Map([[column, mark]]));
    return { operation: "CHANGE COLUMN", parameters: { column, syncIdentity: "true" }, metrics: {} };
  });
}
