import { escapeControls } from "./escape.ts";
import type { Terminal } from "./terminal.ts";

export interface GridColumn {
  readonly name: string;
  readonly alignRight?: boolean | undefined;
}

export type GridRow = readonly (string | null)[];

const GAP = "  ";
/** On a screen, no column is cut to less than this. */
const NARROWEST = 28;
const ASCII = /^[ -~]*$/;

/** Aligned columns. The first rows set the widths, which later rows can only widen. */
export class Grid {
  readonly #terminal: Terminal;
  readonly #columns: readonly GridColumn[];
  #widths: number[] | undefined;
  #wideWidth: ((text: string) => number) | undefined;
  #hasCut = false;

  constructor(terminal: Terminal, columns: readonly GridColumn[]) {
    this.#terminal = terminal;
    this.#columns = columns;
  }

  /** Whether some value did not fit the screen. */
  get hasCut(): boolean {
    return this.#hasCut;
  }

  async print(given: readonly GridRow[]): Promise<void> {
    const isFirst = this.#widths === undefined;
    const header = this.#columns.map(({ name }) => escapeControls(name));
    const rows = given.map((row) => row.map((cell) => cell && escapeControls(cell)));
    if (!this.#wideWidth && [header, ...rows].some((row) => row.some((cell) => cell && !ASCII.test(cell)))) {
      this.#wideWidth = (await import("string-width")).default;
    }
    const needed = header.map((name, index) =>
      rows.reduce(
        (widest, row) => Math.max(widest, this.#widthOf(row[index] ?? "null")),
        this.#widths?.[index] ?? this.#widthOf(name),
      ),
    );
    const widths = this.#fitScreen(needed).map((width, index) => Math.max(width, this.#widths?.[index] ?? 0));
    this.#widths = widths;
    const lines = rows.map((row) => this.#line(row, widths));
    if (isFirst) {
      const rule = widths.map((width) => "─".repeat(width)).join(GAP);
      lines.unshift(this.#terminal.paint("bold", this.#line(header, widths)), this.#terminal.paint("dim", rule));
    }
    if (lines.length > 0) await this.#terminal.write(`${lines.join("\n")}\n`);
  }

  #widthOf(text: string): number {
    return this.#wideWidth && !ASCII.test(text) ? this.#wideWidth(text) : text.length;
  }

  /** Narrows the widest columns of text. Numbers, and anything sent to a file or a pipe, are never cut. */
  #fitScreen(widths: readonly number[]): number[] {
    const room = this.#terminal.isScreen ? this.#terminal.io.stdout.columns : undefined;
    if (!room) return [...widths];
    const capped = (cap: number): number[] =>
      widths.map((width, index) => (this.#columns[index]!.alignRight ? width : Math.min(width, cap)));
    let cap = room;
    while (cap > NARROWEST && capped(cap).reduce((sum, width) => sum + width + GAP.length, -GAP.length) > room) cap--;
    return capped(cap);
  }

  #cut(text: string, width: number): string {
    this.#hasCut = true;
    const kept = [...text.slice(0, width * 2)].slice(0, width - 1);
    while (this.#widthOf(kept.join("")) > width - 1) kept.pop();
    return `${kept.join("")}…`;
  }

  #line(row: GridRow, widths: readonly number[]): string {
    const cells = row.map((cell, index) => {
      const width = widths[index]!;
      const whole = cell ?? "null";
      const text = this.#widthOf(whole) > width ? this.#cut(whole, width) : whole;
      const padding = " ".repeat(width - this.#widthOf(text));
      const shown = cell === null ? this.#terminal.paint("dim", text) : text;
      if (this.#columns[index]!.alignRight) return padding + shown;
      return index === row.length - 1 ? shown : shown + padding;
    });
    return cells.join(GAP);
  }
}
