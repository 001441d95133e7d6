import { checkOptions } from "@varve/base";
import type { ExpressionInput } from "@varve/expressions";
import type { DryRun } from "../commit/draft.ts";
import type { Handle } from "../commit/handle.ts";
import {
  COMMIT_OPTIONS,
  type CommitOptions,
  type CommitResult,
  describePredicate,
  transact,
} from "../commit/transact.ts";
import { type DeleteMetrics, deleteMatches } from "../edit/delete-rows.ts";
import { RowEditor } from "../edit/row-editor.ts";
import { bindFilter } from "../scan/skipping.ts";
import { requiredWhere } from "../support/options.ts";

export interface DeleteOptions extends CommitOptions, DryRun {
  /** Rows for which this is TRUE are deleted; `"true"` means all. */
  readonly where: ExpressionInput;
}

export async function deleteRows(handle: Handle, options: DeleteOptions): Promise<CommitResult<DeleteMetrics>> {
  checkOptions("delete", options, ["where", "dryRun", ...COMMIT_OPTIONS]);
  const where = requiredWhere(options);
  return transact(handle, options, async (draft) => {
    const editor = new RowEditor(draft);
    const numDeletedRows = await deleteMatches(draft, editor, bindFilter(draft, where));
    const metrics = { numDeletedRows, ...(await editor.finish()) };
    return { operation: "DELETE", parameters: { predicate: describePredicate(where) }, metrics };
  });
}
