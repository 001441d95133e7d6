import { type Batch, newBitmap, plainBytes } from "@varve/columnar";
import type { Draft } from "../commit/draft.ts";
import type { Candidate } from "../scan/skipping.ts";
import { allRows } from "../support/rows.ts";
import type { RowRules } from "../write/rules.ts";
import { type ColumnUse, OldRows } from "./old-rows.ts";
import { holdsAlready, patchRows, type RowUpdate } from "./patch.ts";
import type { RowGroupEdit } from "./rewrite.ts";
import type { RowEditor } from "./row-editor.ts";

export interface ChangedRows extends RowUpdate {
  readonly before: Batch;
}

/** Works out the new values of some rows of one row group, a piece at a time. It may be asked twice. */
export type Changes = (old: OldRows) => AsyncIterable<ChangedRows>;

/** Stores updated rows: in their places in a copy of their file, or moved to new files. */
export class RowUpdater {
  readonly #draft: Draft;
  readonly #editor: RowEditor;
  readonly #changed: readonly number[];
  readonly #toMove: OldRows;
  readonly #toPatch: OldRows;
  readonly #whole: OldRows;

  /** @param changed The positions of the columns that may change. */
  constructor(
    draft: Draft,
    editor: RowEditor,
    rules: RowRules,
    uses: readonly ColumnUse[],
    changed: readonly number[],
  ) {
    this.#draft = draft;
    this.#editor = editor;
    this.#changed = changed;
    this.#toMove = new OldRows(editor, rules, uses);
    this.#toPatch = new OldRows(editor, rules, uses, changed);
    this.#whole = new OldRows(editor, rules, [
      { reads: editor.rowSchema.fields.map(({ name }) => name), replaces: [] },
    ]);
  }

  /** In how many columns the first piece of some changes gives new values. It stores nothing. */
  async countDiffering(changes: Changes): Promise<number> {
    for await (const { before, after } of changes(this.#whole)) {
      const rows = allRows(before.rowCount);
      return this.#changed.filter((at) => !holdsAlready(before.columns[at]!, rows, after.columns[at]!)).length;
    }
    return this.#changed.length;
  }

  /** Writes the new rows to new files. Taking the old ones out is left to the caller. */
  async move(changes: Changes): Promise<void> {
    for await (const rows of changes(this.#toMove)) {
      await this.#record(rows);
      await this.#editor.insert(rows.after);
    }
  }

  /** The edit that puts the selected rows' new values in place. If those are too large to hold, the rows move instead. */
  async patch(group: Candidate, changes: Changes): Promise<RowGroupEdit> {
    const { rowCount, uncompressedBytes } = group.file.parquet.rowGroups[group.rowGroup]!;
    let room = this.#draft.context.memoryBudget / 4 + uncompressedBytes + rowCount * 16 * this.#changed.length;
    const held: ChangedRows[] = [];
    for await (const rows of changes(this.#toPatch)) {
      held.push(rows);
      const columns = this.#changed.map((position) => rows.after.columns[position]!);
      room -= plainBytes({ ...rows.after, columns });
      if (room < 0) break;
    }
    if (room < 0) {
      held.length = 0;
      await this.move(changes);
      return { drop: group.selection ?? newBitmap(rowCount, true) };
    }
    for (const rows of held) await this.#record(rows);
    return patchRows(this.#draft, group, this.#changed, held);
  }

  async #record({ before, after }: ChangedRows): Promise<void> {
    await this.#editor.changes?.record("update_preimage", before);
    await this.#editor.changes?.record("update_postimage", after);
  }
}
