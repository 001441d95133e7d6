import { checkOptions } from "@varve/base";
import type { ExpressionInput } from "@varve/expressions";
import type { DryRun } from "../commit/draft.ts";
import type { Handle } from "../commit/handle.ts";
import { RETRY_OPTIONS, type RetryOptions, transactAndRetry } from "../commit/rerun.ts";
import { type CommitResult, describePredicate } from "../commit/transact.ts";
import { type DeleteMetrics, deleteMatches } from "../edit/delete-rows.ts";
import { joinVectors } from "../edit/join-vectors.ts";
import { RowEditor } from "../edit/row-editor.ts";
import { bindFilter } from "../scan/skipping.ts";
import { requiredWhere } from "../support/options.ts";

export interface DeleteOptions extends RetryOptions, DryRun {
  /** Rows for which this is TRUE are deleted; `"true"` means all. */
  readonly where: ExpressionInput;
}

export async function deleteRows(handle: Handle, options: DeleteOptions): Promise<CommitResult<DeleteMetrics>> {
  checkOptions("delete", options, ["where", "dryRun", ...RETRY_OPTIONS]);
  const where = requiredWhere(options);
  return transactAndRetry(handle, options, async (draft) => {
    const editor = new RowEditor(draft);
    const numDeletedRows = await deleteMatches(draft, editor, bindFilter(draft, where));
    const metrics = { numDeletedRows, ...(await editor.finish()) };
    return {
      operation: "DELETE",
      parameters: { predicate: describePredicate(where) },
      metrics,
      reconcile: (base, latest) => joinVectors(draft, base, latest),
    };
  });
}
