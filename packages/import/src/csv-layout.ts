import { hasCode } from "@varve/base";
import { type Field, readNumber } from "@varve/columnar";
import { type CsvRecord, type Dialect, isSpacedOut, RecordReader } from "./csv-records.ts";
import { readTime } from "./dates.ts";
import { countOf } from "./encoding.ts";
import { inputError, quoteValue } from "./input-error.ts";
import type { ImportOptions } from "./options.ts";
import { matchField } from "./words.ts";

export interface Layout {
  readonly dialect: Dialect;
  /** Records up to this line are not data. */
  readonly headerLine: number;
  /** Empty for a column that the header does not name. */
  readonly names: readonly string[];
  readonly isHeaderQuoted: boolean;
  /** Whether some separator of the header has no space after it. */
  readonly isHeaderTight: boolean;
}

/** Excel's first line, which names the separator. */
const SEPARATOR_HINT = /^"?sep=([^\r\n])/i;
const DELIMITERS = [",", "\t", ";", "|"];
const SAMPLE_RECORDS = 200;
/** How far down a header is looked for. */
const MAX_TITLE_RECORDS = 50;

function filledCount({ cells }: CsvRecord): number {
  return cells.filter((cell) => cell?.trim()).length;
}

export function isBlank({ cells }: CsvRecord): boolean {
  return cells.every((cell) => !cell);
}

/** The fence of a Markdown code block. */
export function isDecoration({ cells, quoted }: CsvRecord): boolean {
  return cells.length === 1 && quoted === undefined && /^```\w*$/.test(cells[0] ?? "");
}

function sampleRecords(
  file: string,
  head: string,
  isWhole: boolean,
  dialect: Dialect,
  options: ImportOptions,
): CsvRecord[] {
  const reader = new RecordReader(file, dialect);
  const records: CsvRecord[] = [];
  try {
    // In pieces, so that the records before a broken one still count.
    for (let at = 0; at < head.length && records.length < SAMPLE_RECORDS; ) {
      const end = head.indexOf(dialect.newline, at) + 1 || head.length;
      records.push(...reader.push(head.slice(at, end)));
      at = end;
    }
    if (isWhole && records.length < SAMPLE_RECORDS) records.push(...reader.end());
  } catch (error) {
    // The reading proper reports it, if this dialect is the one chosen.
    if (!hasCode(error, "CORRUPT_DATA")) throw error;
  }
  const isHint = ({ line }: CsvRecord): boolean => line === 1 && SEPARATOR_HINT.test(head);
  return records.filter(
    (record) =>
      !isBlank(record) && !isDecoration(record) && !isHint(record) && !options.skipLines?.includes(record.line),
  );
}

function commonestWidth(records: readonly CsvRecord[]): { width: number; count: number } {
  const counts = new Map<number, number>();
  for (const { cells } of records) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  const [width, count] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [1, 0];
  return { width, count };
}

function isValue(cell: string | null): boolean {
  return cell !== null && (readNumber(cell, ".") ?? readNumber(cell, ",") ?? readTime(cell)) !== undefined;
}

function matchCount({ cells }: CsvRecord, known: readonly Field[]): number {
  return cells.filter((cell) => cell && matchField(known, cell.trim())).length;
}

function isComment({ cells, quoted }: CsvRecord): boolean {
  return !quoted?.[0] && /^#[ #]/.test(cells[0] ?? "");
}

function holdsValues({ cells }: CsvRecord): boolean {
  return cells.some(isValue);
}

function followsBlank(records: readonly CsvRecord[], index: number): boolean {
  return index > 0 && index < records.length && records[index]!.line > records[index - 1]!.line + 1;
}

/** Titles, comments and export details are the rows at the top that fill few of the columns in use, or stand apart. */
function headerByShape(records: readonly CsvRecord[]): CsvRecord | undefined {
  const afterComments = records.findIndex((record) => !isComment(record));
  const start = afterComments > 0 && !holdsValues(records[afterComments]!) ? afterComments : 0;
  const rest = records.slice(start);
  const top = rest.slice(0, MAX_TITLE_RECORDS);
  const fullest = Math.max(...rest.map(filledCount));
  const { width } = commonestWidth(rest);
  const isFull = (record: CsvRecord): boolean => filledCount(record) >= Math.min(fullest, width);
  const found = top.find((record, index) => {
    const filled = filledCount(record);
    if (isFull(record) || (record.cells.length === width && width === 2 && !record.cells[0])) return true;
    const isTitle =
      record.cells.slice(0, filled).every(Boolean) && followsBlank(top, index + 1) && !holdsValues(top[index + 1]!);
    return filled > fullest / 2 && !holdsValues(record) && !isTitle;
  });
  if (found === undefined || !holdsValues(found) || isYearRun(found)) return found;
  return (
    top.find((record, index) => followsBlank(top, index) && isFull(record) && !holdsValues(record)) ??
    (followsBlank(top, top.indexOf(found)) ? found : top[0])
  );
}

function findHeader(records: readonly CsvRecord[], known: readonly Field[]): CsvRecord | undefined {
  const top = records.slice(0, MAX_TITLE_RECORDS);
  const byShape = headerByShape(records);
  const matches = top.map((record) => matchCount(record, known));
  const best = Math.max(0, ...matches);
  const byName = top[matches.indexOf(best)];
  if (best === 0 || byName === undefined) return byShape ?? top[0];
  return best > filledCount(byName) / 2 || byShape === undefined ? byName : byShape;
}

/** How well a delimiter explains the sample: the table's names first, then rows as wide as their header. */
function score(records: readonly CsvRecord[], known: readonly Field[]): [names: number, rows: number] {
  const header = findHeader(records, known);
  if (header === undefined) return [0, 0];
  const width = header.cells.length;
  const agreeing = records.filter(({ line, cells }) => line >= header.line && cells.length === width).length;
  const isPlausible = width > 1 && (header === records[0] || (agreeing > 1 && !header.cells.some(isValue)));
  return [matchCount(header, known), isPlausible ? agreeing : 0];
}

/** As in "country,2024,2025". */
function isYearRun({ cells }: CsvRecord): boolean {
  const values = cells.filter(isValue);
  return (
    values.length > 1 && values.every((cell, i) => /^(19|20)\d\d$/.test(cell!) && (i === 0 || cell! > values[i - 1]!))
  );
}

function checkIsHeader(
  file: string,
  records: readonly CsvRecord[],
  header: CsvRecord,
  known: readonly Field[],
  options: ImportOptions,
): void {
  const { line, cells } = header;
  if (options.header !== undefined || matchCount(header, known) > 0) return;
  const index = records.indexOf(header);
  const above = records[index - 1];
  // With nothing but text and no gap, a title over a header looks just like a header over a row.
  if (above && !isComment(above) && !followsBlank(records, index) && !records.slice(index).some(holdsValues)) {
    const reason = `the header may be this line or the one above. Give --header ${line} or --header ${above.line}.`;
    throw inputError("AMBIGUOUS_INPUT", { file, line }, reason);
  }
  const values = cells.filter(isValue);
  if (values.length === 0 || isYearRun(header)) return;
  const reason = `the header holds ${quoteValue(values[0]!)}, which looks like data. Give --no-header if the file has none, or --header with its line, as in --header ${line}.`;
  throw inputError("AMBIGUOUS_INPUT", { file, line }, reason);
}

/** Works out, from the start of a file, its delimiter, its line ends and where its header is. */
export function findLayout(
  file: string,
  head: string,
  isWhole: boolean,
  prefersTabs: boolean,
  options: ImportOptions,
): Layout {
  const known = [...(options.target?.fields ?? []), ...(options.types?.fields ?? [])];
  const firstEnd = /\r*\n|\r/.exec(head)?.[0];
  const newline = firstEnd === "\r" && countOf(head, "\r") > countOf(head) ? "\r" : "\n";
  const stated = options.delimiter ?? SEPARATOR_HINT.exec(head)?.[1];
  const candidates = (stated ? [stated] : prefersTabs ? ["\t", ",", ";"] : DELIMITERS).map((delimiter) => {
    const dialect: Dialect = {
      delimiter,
      newline,
      quotes: options.quotes ?? true,
      keepSpaces: options.keepSpaces ?? false,
    };
    const records = sampleRecords(file, head, isWhole, dialect, options).filter(
      ({ line }) => line >= (options.header || 0),
    );
    return { dialect, records, score: score(records, known) };
  });
  // In a tie a tab wins, and then a semicolon, since the commas may be decimal marks.
  const rank = ({ dialect }: { dialect: Dialect }): number =>
    Number(dialect.delimiter === "\t") * 2 + Number(dialect.delimiter === ";");
  candidates.sort((a, b) => b.score[0] - a.score[0] || b.score[1] - a.score[1] || (a.score[1] ? rank(b) - rank(a) : 0));
  const { dialect, records } = candidates[0]!;

  if (options.header === false) {
    const names =
      options.target?.fields.map((field) => field.name) ?? records[0]?.cells.map((_, index) => `_c${index}`) ?? [];
    return {
      dialect,
      headerLine: SEPARATOR_HINT.test(head) ? 1 : 0,
      names,
      isHeaderQuoted: false,
      isHeaderTight: false,
    };
  }
  const header =
    options.header === undefined ? findHeader(records, known) : records.find(({ line }) => line === options.header);
  if (header === undefined) {
    const reader = new RecordReader(file, dialect);
    reader.push(head);
    if (isWhole) reader.end();
    throw inputError(
      "CORRUPT_DATA",
      { file, line: options.header },
      options.header ? "there is no header on this line." : "the file is empty.",
    );
  }
  checkIsHeader(file, records, header, known, options);
  if (header !== records[0]) {
    options.notice(
      `${file}: the header is taken to be line ${header.line}, and what is above it is left out. If that is wrong, give --header with its line.`,
    );
  }
  return {
    dialect,
    headerLine: header.line,
    names: header.cells.map((cell) => (cell ?? "").replace(/\s+/g, " ").trim().normalize("NFC")),
    isHeaderQuoted: header.cells.every((cell, index) => cell === null || header.quoted?.[index]),
    isHeaderTight: !isSpacedOut(header) || head.split(newline, header.line).at(-1)!.includes(`${dialect.delimiter}"`),
  };
}
