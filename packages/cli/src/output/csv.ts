import type { Batch, Schema } from "@varve/columnar";
import { LIKELY_NULLS } from "@varve/import";
import { textCells } from "./cells.ts";
import { escapeControls } from "./escape.ts";
import type { Terminal } from "./terminal.ts";

const FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r])/;
/** A spreadsheet runs nothing in these, though they start like a formula. */
const HARMLESS = /^[+-]?[\d.,]*$/;
/** Besides what CSV needs: what an importer would trim, or split at if it guessed another separator. */
const NEEDS_QUOTES = /[",\r\n;\t|]|^\s|\s$|^$|^```/;

/** RFC 4180 with plain line feeds. Null is an empty cell, and the empty string is `""`. */
export class CsvFormat {
  readonly #terminal: Terminal;
  readonly #isRaw: boolean;
  #hasGuarded = false;

  constructor(terminal: Terminal, isRaw: boolean) {
    this.#terminal = terminal;
    this.#isRaw = isRaw;
  }

  header({ fields }: Schema): string {
    return `${fields.map(({ name }) => this.#cell(name, true)).join(",")}\n`;
  }

  rows({ columns, rowCount }: Batch): string {
    const cells = columns.map((column) => {
      const { kind } = column.type;
      const isPlain =
        column.layout === "bits" || (column.layout === "fixed" && kind !== "interval" && kind !== "fixedBinary");
      const texts = textCells(column);
      return isPlain ? texts : texts.map((text) => (text === null ? null : this.#cell(text, kind === "string")));
    });
    let text = "";
    for (let row = 0; row < rowCount; row++) {
      let line = cells[0]?.[row] ?? "";
      for (let index = 1; index < cells.length; index++) line += `,${cells[index]![row] ?? ""}`;
      // Readers pass over a blank line.
      text += `${line || '""'}\n`;
    }
    return text;
  }

  #cell(value: string, isText: boolean): string {
    let text = value;
    if (isText && !this.#isRaw && FORMULA.test(text) && !HARMLESS.test(text)) {
      text = `'${text}`;
      if (!this.#hasGuarded)
        this.#terminal.notice(
          "Text that a spreadsheet would run as a formula has a ' put before it. For the text as it is, give --raw.",
        );
      this.#hasGuarded = true;
    }
    if (this.#terminal.isScreen) text = escapeControls(text);
    return NEEDS_QUOTES.test(text) || LIKELY_NULLS.has(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }
}
