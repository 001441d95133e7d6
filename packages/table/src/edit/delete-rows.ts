import { recordCountOf } from "@varve/delta-protocol";
import type { Draft } from "../commit/draft.ts";
import type { PlannedFile } from "../scan/read-request.ts";
import type { Filter } from "../scan/skipping.ts";
import { countRowSets, type EditMetrics, type RowEditor } from "./row-editor.ts";
import { editMatches } from "./touched-files.ts";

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

export async function removeAllFiles(draft: Draft): Promise<void> {
  for await (const { add } of draft.files()) draft.removeFiles([add]);
}
