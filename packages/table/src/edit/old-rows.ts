import { type Batch, type Bitmap, nullColumn, type Schema } from "@varve/columnar";
import type { DataFile } from "../scan/data-file.ts";
import type { RowRules } from "../write/rules.ts";
import type { RowEditor } from "./row-editor.ts";

/** What one set of assignments does with a row, by top-level column. */
export interface ColumnUse {
  readonly reads: readonly string[];
  /** Those whose new value owes nothing to the old one. */
  readonly replaces: readonly string[];
}

/** Reads rows that are about to change, leaving out the columns that nothing will look at. Those come back null. */
export class OldRows {
  readonly #read: Schema;
  readonly #whole: Schema;

  /** `patched` gives the positions of the only columns to be written, where the others stay in place. */
  constructor(editor: RowEditor, rules: RowRules, uses: readonly ColumnUse[], patched?: readonly number[]) {
    const { fields } = editor.rowSchema;
    const isChecked = fields.map(({ name }, position) => !patched || patched.includes(position) || rules.reads(name));
    const isNeeded = (name: string, position: number): boolean =>
      uses.some(({ reads, replaces }) => reads.includes(name) || (isChecked[position] && !replaces.includes(name)));
    this.#read = editor.changes
      ? editor.rowSchema
      : { fields: fields.filter(({ name }, position) => isNeeded(name, position)) };
    this.#whole = {
      fields: fields.map((field, position) => (isChecked[position] ? field : { ...field, nullable: true })),
    };
  }

  /** The `count` selected rows of a row group, with a column for each field of the editor's `rowSchema`. */
  async read(
    file: DataFile,
    rowGroup: number,
    selection: Bitmap | undefined,
    count: number,
    signal: AbortSignal | undefined,
  ): Promise<Batch[]> {
    const schema = this.#read;
    const batches =
      schema.fields.length > 0
        ? await file.read(rowGroup, schema, selection, signal)
        : [{ rowCount: count, columns: [] }];
    const sources = this.#whole.fields.map(({ name }) => schema.fields.findIndex((field) => field.name === name));
    return batches.map(({ rowCount, columns }) => ({
      schema: this.#whole,
      rowCount,
      columns: this.#whole.fields.map(
        ({ type }, position) => columns[sources[position]!] ?? nullColumn(type, rowCount),
      ),
    }));
  }
}
