import { escapeControls } from "./escape.ts";
import type { Terminal } from "./terminal.ts";

export interface GridColumn {
  readonly name: string;
  readonly alignRight?: boolean | undefined;
  /** The least width that it is cut to on a screen. */
  readonly narrowest?: number | undefined;
}

export type GridRow = readonly (string | null)[];

const GAP = "  ";
/** Enough for a timestamp. */
const NARROWEST = 28;
const ASCII = /^[ -~]*$/;

function totalWidth(widths: readonly number[]): number {
  return widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length);
}

/**
 * Aligned columns. The first rows set the widths, which later rows can only widen. Rows too wide for the screen are
 * stacked instead, with a line for each value.
 */
export class Grid {
  readonly #terminal: Terminal;
  readonly #columns: readonly GridColumn[];
  #widths: number[] | undefined;
  #wideWidth: ((text: string) => number) | undefined;
  #hasCut = false;
  #isStacked = false;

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
    if (isFirst) this.#isStacked = rows.length > 0 && totalWidth(widths) > this.#room;
    if (this.#isStacked) return this.#printStacked(header, rows);
    const lines = rows.map((row) => this.#line(row, widths));
    if (isFirst) {
      const rule = widths.map((width) => "─".repeat(width)).join(GAP);
      lines.unshift(this.#terminal.paint("bold", this.#line(header, widths)), this.#terminal.paint("dim", rule));
    }
    if (lines.length > 0) await this.#terminal.write(`${lines.join("\n")}\n`);
  }

  get #room(): number {
    return (this.#terminal.isScreen && this.#terminal.io.stdout.columns) || Number.POSITIVE_INFINITY;
  }

  #printStacked(header: readonly string[], rows: readonly GridRow[]): Promise<void> {
    const terminal = this.#terminal;
    const width = Math.max(...header.map((name) => this.#widthOf(name)));
    const labels = header.map((name) => terminal.paint("bold", name) + " ".repeat(width - this.#widthOf(name)) + GAP);
    const rule = terminal.paint("dim", "─".repeat(Math.min(this.#room, width + GAP.length + NARROWEST)));
    const stack = (row: GridRow): string =>
      row.map((cell, index) => `${labels[index]}${cell ?? terminal.paint("dim", "null")}\n`).join("");
    return terminal.write(rows.map((row) => `${rule}\n${stack(row)}`).join(""));
  }

  #widthOf(text: string): number {
    return this.#wideWidth && !ASCII.test(text) ? this.#wideWidth(text) : text.length;
  }

  /** Narrows the widest columns of text. Numbers, and anything sent to a file or a pipe, are never cut. */
  #fitScreen(widths: readonly number[]): number[] {
    const room = this.#room;
    if (totalWidth(widths) <= room) return [...widths];
    const capped = (cap: number): number[] =>
      this.#columns.map(({ alignRight, narrowest = NARROWEST }, index) =>
        alignRight ? widths[index]! : Math.min(widths[index]!, Math.max(cap, narrowest)),
      );
    let cap = room;
    while (cap > 1 && totalWidth(capped(cap)) > room) cap--;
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
