import type { ErrorCode } from "@varve/base";
import Papa from "papaparse";
import { countOf } from "./encoding.ts";
import { inputError } from "./input-error.ts";
import { MAX_RECORD_LENGTH } from "./options.ts";
import type { Splitter } from "./text-blocks.ts";

export interface Dialect {
  readonly delimiter: string;
  readonly newline: "\n" | "\r";
  readonly quotes: boolean;
  readonly keepSpaces: boolean;
}

export interface CsvRecord {
  /** The line that it starts on, from 1. */
  readonly line: number;
  /** Null for a cell that is empty and has no quotes. */
  readonly cells: (string | null)[];
  /** Which cells were in quotes, if any was. */
  readonly quoted: boolean[] | undefined;
  /** The cells that spaces were taken off, as they were written, if any was. */
  readonly spaced: (string | undefined)[] | undefined;
}

const QUOTE_ADVICE =
  'Inside quotes, a quote is written twice (""). If quotes mean nothing in this file, give --no-quotes.';

/**
 * Splits text into records as it arrives. Papa Parse finds the cells. It tells neither their lines nor which had
 * quotes, so those are read back from the text.
 */
export class RecordReader implements Splitter<CsvRecord> {
  line = 1;
  readonly #file: string;
  readonly #dialect: Dialect;
  readonly #parser: Papa.Parser;
  /** Papa Parse takes a quote only at the very start of a cell, so `a, "b"` loses its space first. */
  readonly #padding: { readonly found: RegExp; readonly cell: RegExp };
  #rest = "";
  #retryLength = 0;

  constructor(file: string, dialect: Dialect) {
    const { delimiter, newline, quotes } = dialect;
    this.#file = file;
    this.#dialect = dialect;
    this.#parser = new Papa.Parser(quotes ? { delimiter, newline } : { delimiter, newline, fastMode: true });
    const start = `(^|${newline}|${delimiter.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`;
    this.#padding = { found: new RegExp(`${start} +"`), cell: new RegExp(`${start} *("[^"]*(?:""[^"]*)*"?)`, "g") };
  }

  get isBetweenRecords(): boolean {
    return this.#rest === "";
  }

  push(text: string): CsvRecord[] {
    this.#rest += text;
    return this.#rest.length < this.#retryLength ? [] : this.#parse();
  }

  end(): CsvRecord[] {
    // MS-DOS ended its files with Ctrl-Z.
    if (this.#rest.endsWith("\x1a")) this.#rest = this.#rest.slice(0, -1);
    this.#rest += this.#dialect.newline;
    const records = this.#parse();
    if (this.#rest !== "") this.#fail(`a quote is never closed. ${QUOTE_ADVICE}`);
    return records;
  }

  #fail(reason: string, code: ErrorCode = "CORRUPT_DATA"): never {
    throw inputError(code, { file: this.#file, line: this.line }, reason);
  }

  #parse(): CsvRecord[] {
    const { quotes, delimiter } = this.#dialect;
    const isPadded = quotes && delimiter !== " " && this.#rest.includes(' "') && this.#padding.found.test(this.#rest);
    const text = isPadded ? this.#rest.replace(this.#padding.cell, "$1$2") : this.#rest;
    const { data, errors } = this.#parser.parse(text, 0, true) as Papa.ParseResult<string[]>;
    const brokenRow = errors[0]?.row ?? data.length;
    const records: CsvRecord[] = [];
    let at = 0;
    for (const cells of data) {
      if (records.length === brokenRow) this.#fail(`text follows a closing quote. ${QUOTE_ADVICE}`);
      at = this.#describe(text, at, cells, records);
    }
    this.#rest = text.slice(at);
    // Waiting for twice as much keeps a very long record from being parsed again for every chunk.
    this.#retryLength = this.#rest.length * 2;
    if (this.#rest.length > MAX_RECORD_LENGTH)
      this.#fail(`the row passes 64 MiB, so a quote is probably never closed. ${QUOTE_ADVICE}`, "LIMIT_EXCEEDED");
    return records;
  }

  /** Adds the record that starts at `start`, and returns where the next one does. */
  #describe(text: string, start: number, cells: (string | null)[], records: CsvRecord[]): number {
    const { delimiter, newline, quotes, keepSpaces } = this.#dialect;
    const line = this.line++;
    let quoted: boolean[] | undefined;
    let spaced: (string | undefined)[] | undefined;
    let at = start;
    for (let index = 0; index < cells.length; index++) {
      let cell = cells[index]!;
      const isLast = index === cells.length - 1;
      const separator = isLast ? newline : delimiter;
      if (quotes && text.charCodeAt(at) === 34) {
        quoted ??= new Array<boolean>(cells.length).fill(false);
        quoted[index] = true;
        this.line += countOf(cell, newline);
        at = text.indexOf(separator, at + cell.length + countOf(cell, '"') + 2) + separator.length;
        continue;
      }
      at += cell.length + separator.length;
      if (isLast) while (cell.endsWith("\r")) cell = cell.slice(0, -1);
      if (!keepSpaces && (isSpace(cell.charCodeAt(0)) || isSpace(cell.charCodeAt(cell.length - 1)))) {
        spaced ??= new Array<string | undefined>(cells.length).fill(undefined);
        spaced[index] = cell;
        cell = withoutSpaces(cell);
      }
      cells[index] = cell === "" ? null : cell;
    }
    records.push({ line, cells, quoted, spaced });
    return at;
  }
}

/** Whether a space follows every separator that has a value with no quotes after it. */
export function isSpacedOut({ cells, quoted, spaced }: CsvRecord): boolean {
  return cells.every(
    (cell, index) => index === 0 || cell === null || quoted?.[index] || isSpace(spaced?.[index]?.charCodeAt(0) ?? 0),
  );
}

function isSpace(code: number): boolean {
  return code === 32 || code === 9 || code === 0xa0;
}

function withoutSpaces(spaced: string): string {
  let cell = spaced.replace(/^[ \t\u00a0]+/, "");
  while (isSpace(cell.charCodeAt(cell.length - 1))) cell = cell.slice(0, -1);
  return cell;
}

/** A record of one cell, from how a clean file writes that cell. */
export function recordOfCell(written: string, line: number, { quotes, keepSpaces }: Dialect): CsvRecord {
  if (quotes && written.startsWith('"'))
    return { line, cells: [written.slice(1, -1).replaceAll('""', '"')], quoted: [true], spaced: undefined };
  const cell = keepSpaces ? written : withoutSpaces(written);
  return { line, cells: [cell || null], quoted: undefined, spaced: cell === written ? undefined : [written] };
}
