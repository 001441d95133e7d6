import { checkOptions } from "@varve/columnar";
import { recordCountOf } from "@varve/delta-protocol";
import type { ExpressionInput } from "@varve/expressions";
import { countRowSets, type EditMetrics, RowEditor } from "../edit/row-editor.ts";
import { editMatches } from "../edit/touched-files.ts";
import type { TableLog } from "../log/table-log.ts";
import type { PlannedFile } from "../scan/read-files.ts";
import { bindFilter, type Filter } from "../scan/skipping.ts";
import { requiredWhere } from "../support/options.ts";
import type { Draft } from "../transaction/draft.ts";
import {
  COMMIT_OPTIONS,
  type CommitOptions,
  type CommitResult,
  describePredicate,
  transact,
} from "../transaction/transact.ts";

export interface DeleteOptions extends CommitOptions {
  /** Rows for which this is TRUE are deleted; `"true"` means all. */
  readonly where: ExpressionInput;
}

export interface DeleteMetrics extends EditMetrics {
  numDeletedRows: number;
}

/** Takes the rows that a filter matches out of the table, and says how many. */
export async function deleteMatches(draft: Draft, editor: RowEditor, filter: Filter): Promise<number> {
  let deleted = 0;
  // Partition values are the rows' own, whereas statistics can be wrong.
  const { partitionFields } = draft.config;
  const isExact = filter.predicate.columns.every(([name]) => partitionFields.some((field) => field.name === name));
  async function* filesToRead(): AsyncGenerator<PlannedFile> {
    for await (const planned of draft.files(filter)) {
      const records = isExact && planned.allMatch ? recordCountOf(planned.add) : undefined;
      if (records !== undefined) {
        editor.deleteFile(planned.add);
        deleted += records - (planned.add.deletionVector?.cardinality ?? 0);
      } else {
        yield planned;
      }
    }
  }
  await editMatches(draft, filesToRead(), filter, async (file, matches) => {
    const count = countRowSets(matches);
    deleted += count;
    if (count === file.liveRowCount) {
      editor.deleteFile(file.add);
      return count;
    }
    const { changes } = editor;
    if (changes) {
      for (const { rowGroup, selection } of matches) {
        for (const batch of await file.read(rowGroup, filter.schema, selection, draft.signal))
          await changes.record("delete", batch);
      }
    }
    await editor.removeRows(file, matches);
    return count;
  });
  return deleted;
}

export async function deleteRows(log: TableLog, options: DeleteOptions): Promise<CommitResult<DeleteMetrics>> {
  checkOptions("delete", options, ["where", ...COMMIT_OPTIONS]);
  const where = requiredWhere(options);
  return transact(log, options, async (draft) => {
    const editor = new RowEditor(draft);
    const numDeletedRows = await deleteMatches(draft, editor, bindFilter(draft, where));
    const metrics = { numDeletedRows, ...(await editor.finish()) };
    return { operation: "DELETE", parameters: { predicate: describePredicate(where) }, metrics };
  });
}
