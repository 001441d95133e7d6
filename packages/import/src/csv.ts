import type { TextColumn } from "@varve/base";
import { type Column, type Field, findField, readNumber } from "@varve/columnar";
import { cleanColumn, lineOfRow, oddCells } from "./clean-columns.ts";
import { Conventions } from "./conventions.ts";
import { findLayout, isBlank, isDecoration, type Layout } from "./csv-layout.ts";
import { type ColumnPlan, planColumns, plannedCells, plannedTasks, type WantedColumn } from "./csv-plans.ts";
import { type CsvRecord, isSpacedOut, RecordReader, recordOfCell } from "./csv-records.ts";
import { textOf } from "./encoding.ts";
import { likelyField } from "./infer.ts";
import { inputError, quoteValue } from "./input-error.ts";
import type { InputFile, Pass } from "./input-file.ts";
import type { Room } from "./kept-blocks.ts";
import { type ImportOptions, MAX_RECORD_LENGTH } from "./options.ts";
import { plainColumn } from "./plain-cells.ts";
import { Profile } from "./profile.ts";
import type { FileReader, ReadBatch } from "./reader.ts";
import { type CleanBlock, type FastPath, type TextReader, textReader } from "./text-blocks.ts";
import { ValueReader } from "./values.ts";
import { matchField, TYPED_NULLS } from "./words.ts";

const HEAD_LENGTH = 1 << 16;
const TOTAL = /^((grand |sub ?-?)?totals?|sum|summe|gesamt|totaal|totale|合计|合計|итого):?$/i;

class CsvFile implements FileReader {
  readonly name: string;
  readonly fields = [];
  profiles: Profile[] = [];
  keptAsText: ReadonlySet<Profile> = new Set();
  readonly #text: TextReader;
  readonly #layout: Layout;
  readonly #options: ImportOptions;
  readonly #columns: Profile[];
  readonly #typedNulls: ReadonlySet<string>;
  #hasBareEmpty = false;
  #hasBareValue = false;
  #isSpacedOut = false;

  constructor(name: string, text: TextReader, layout: Layout, options: ImportOptions) {
    this.name = name;
    this.#text = text;
    this.#layout = layout;
    this.#options = options;
    this.#typedNulls = options.null ? new Set(options.null) : TYPED_NULLS;
    const seen = new Map<string, number>();
    this.#columns = layout.names.map((spelled, index) => {
      const stated =
        matchField(options.target?.fields, spelled || `_c${index}`) ?? matchField(options.types?.fields, spelled);
      const column = stated?.name ?? (spelled || `_c${index}`);
      const earlier = seen.get(column.toLowerCase());
      if (earlier !== undefined) {
        const reason = `columns ${earlier + 1} and ${index + 1} are both named ${quoteValue(column)}. Rename one, or give --header if the names are on another line.`;
        throw inputError("INVALID_SCHEMA", { file: name, line: layout.headerLine }, reason);
      }
      seen.set(column.toLowerCase(), index);
      return new Profile(column, column, stated?.type);
    });
  }

  /** The data rows, a chunk at a time, each with a cell for every named column. */
  async *#records(
    pass: Pass,
    tasks: () => TextColumn[],
    { accepts = () => true, guess }: Partial<FastPath> = {},
  ): AsyncGenerator<CsvRecord[] | CleanBlock> {
    const { dialect, headerLine, names } = this.#layout;
    const reader = new RecordReader(this.name, dialect);
    const skipped = new Set(this.#options.skipLines);
    const width = names.findLastIndex((name) => name !== "") + 1;
    const mayRepeatHeader = this.#options.header !== false && width > 1 && !this.#options.keepOddRows;
    const isData = (record: CsvRecord): boolean => {
      const { line, cells, quoted } = record;
      if (line <= headerLine || skipped.has(line) || isDecoration(record)) return false;
      // In a file of one column, "" is how a row with no value is told from a blank line.
      if (isBlank(record) && !(names.length === 1 && quoted)) {
        if (cells.length < Math.max(2, width)) return false;
        // A spreadsheet pads its export with these, but they are also how a row of nulls is written.
        if (this.#options.keepOddRows) return true;
        this.#options.notice(`${this.name}: rows of empty cells are left out. If they are data, give --keep-odd-rows.`);
        return false;
      }
      if (mayRepeatHeader && names.every((name, index) => (cells[index]?.trim() ?? "") === name)) {
        this.#options.notice(
          `${this.name}: rows that repeat the header are left out. If they are data, give --keep-odd-rows.`,
        );
        return false;
      }
      if (cells.length < width || (cells.length > names.length && cells.slice(names.length).some(Boolean))) {
        const cause =
          cells.length < width
            ? "Is the file cut short?"
            : `Is a ${JSON.stringify(dialect.delimiter)} in a value not quoted?`;
        const reason = `the row has ${cells.length} ${cells.length === 1 ? "cell" : "cells"}, but the header has ${names.length}. ${cause} To leave it out, give --skip-lines ${line}; for another separator, --delimiter.`;
        throw inputError("CORRUPT_DATA", { file: this.name, line }, reason);
      }
      return true;
    };
    const { delimiter, newline, quotes } = dialect;
    const header = mayRepeatHeader ? { headerColumn: names.findIndex(Boolean), headerName: names.find(Boolean)! } : {};
    const csv = { delimiter: delimiter.charCodeAt(0), quotes, ...header };
    const isOrdinary = names.length > 1 && newline === "\n" && /^[\t!#-~]$/.test(delimiter);
    const fast: FastPath = {
      request: () => (isOrdinary ? { csv, columns: tasks() } : undefined),
      accepts: (block) => block.firstLine > headerLine && accepts(block),
      guess,
    };
    for await (const part of this.#text(reader, fast, pass)) yield Array.isArray(part) ? part.filter(isData) : part;
  }

  async survey(pass: Pass): Promise<void> {
    let first: CsvRecord | undefined;
    let last: CsvRecord | undefined;
    let allSpacedOut = true;
    let hasSpaces = false;
    const hasValue = this.#layout.names.map(Boolean);
    const words = [...this.#typedNulls];
    const tasks = (): TextColumn[] =>
      this.#columns.map((profile) => ({ task: "survey", words, plain: profile.plainKinds(false) }));
    const accepts = (block: CleanBlock): boolean => first !== undefined && !(allSpacedOut && block.lastBareColumn > 0);
    for await (const records of this.#records(pass, tasks, { accepts, guess: () => this.#likelyTasks() })) {
      if (!Array.isArray(records)) {
        last = this.#lastRecordOf(records);
        this.#hasBareValue ||= records.lastBareColumn >= 0;
        for (const index of this.#columns.keys())
          hasValue[index] = this.#surveyBlock(records, index) || hasValue[index]!;
        continue;
      }
      first ??= records[0];
      last = records.at(-1) ?? last;
      this.#hasBareValue ||= records.some(({ cells, quoted }) => cells.some((cell, at) => cell && !quoted?.[at]));
      allSpacedOut &&= records.every(isSpacedOut);
      hasSpaces ||= allSpacedOut && records.some(({ spaced }) => spaced?.some((cell, index) => cell && index > 0));
      for (const index of this.#columns.keys()) {
        this.#surveyColumn(records, index);
        hasValue[index] ||= records.some(({ cells }) => cells[index]);
      }
    }
    this.profiles = this.#columns.filter((_, index) => hasValue[index]);
    if (first && last && first !== last && !this.#options.keepOddRows) this.#refuseOddRows(first, last);
    const conventions = new Conventions(this.name, this.#layout.dialect.delimiter, this.#options);
    conventions.settle(this.profiles);
    this.keptAsText = conventions.keptAsText;
    // Under a tight header, indented text alone proves nothing, but an indented number does.
    const hasIndentedValue = this.#columns
      .slice(1)
      .some(({ counts }) => counts.number + counts.time + counts.boolean > counts.text);
    this.#isSpacedOut = allSpacedOut && hasSpaces && (!this.#layout.isHeaderTight || hasIndentedValue);
    if (this.#isSpacedOut) {
      this.#options.notice(
        `${this.name}: a space follows every separator, so spaces around text are dropped. To keep them, give --keep-spaces.`,
      );
    }
  }

  #lastRecordOf({ lastRecord, firstLine, lines }: CleanBlock): CsvRecord {
    const reader = new RecordReader(this.name, this.#layout.dialect);
    reader.line = firstLine + lines.at(-1)!;
    return reader.push(Buffer.from(lastRecord).toString())[0]!;
  }

  #recordsOf(cells: readonly string[], lines: readonly number[]): CsvRecord[] {
    return cells.map((cell, at) => recordOfCell(cell, lines[at]!, this.#layout.dialect));
  }

  /** Gives whether the column has a value there. */
  #surveyBlock(block: CleanBlock, index: number): boolean {
    const { tally, spellings } = block.columns[index]!;
    const { cells, lines } = oddCells(block, block.columns[index]!);
    const records = this.#recordsOf(cells, lines);
    this.#columns[index]!.addTally(tally!, false);
    this.#surveyColumn(records, index, 0, spellings?.counts);
    return (spellings?.numbers.length ?? 0) < block.lines.length || records.some(({ cells }) => cells[0]);
  }

  /** The column's cells are at `place` in the records, and each stands for as many as `counts` says. */
  #surveyColumn(records: readonly CsvRecord[], index: number, place: number = index, counts?: Int32Array): void {
    const profile = this.#columns[index]!;
    const nulls = this.#typedNulls;
    const longestNull = Math.max(...Array.from(nulls, (word) => word.length));
    const { isText } = profile;
    const isNamed = this.#layout.names[index] !== "";
    for (let at = 0; at < records.length; at++) {
      const { cells, quoted, line } = records[at]!;
      const cell = cells[place];
      if (cell === null || cell === undefined) {
        this.#hasBareEmpty ||= isNamed;
        continue;
      }
      profile.hasQuotedEmpty ||= cell === "";
      const text = isText ? cell : cell.trim();
      if (text.length <= longestNull && nulls.has(text)) {
        if (!quoted?.[place]) profile.nullWords.add(text);
      } else if (!isText && text !== "") {
        profile.addCell(text, line, counts?.[at]);
      }
    }
  }

  /** A row of units or of totals is not data, but only the user can say that it is one. */
  #refuseOddRows(first: CsvRecord, last: CsvRecord): void {
    const refuse = ({ line }: CsvRecord, what: string): never => {
      const reason = `this looks like ${what}. Give --skip-lines ${line} to leave it out, or --keep-odd-rows if it is data.`;
      throw inputError("AMBIGUOUS_INPUT", { file: this.name, line }, reason);
    };
    const [label, ...sums] = last.cells.filter(Boolean) as string[];
    if (TOTAL.test(label ?? "") && sums.some((cell) => readNumber(cell, ".") ?? readNumber(cell, ",")))
      refuse(last, "a row of totals");
    const typed = this.#columns.filter(
      ({ counts }) => counts.text <= 1 && counts.number + counts.time + counts.boolean > 1,
    );
    const spoilt = typed.filter((profile) => profile.first.text?.line === first.line);
    const isFilled = (profile: Profile): boolean => {
      const cell = first.cells[this.#columns.indexOf(profile)];
      return Boolean(cell) && !this.#typedNulls.has(cell!);
    };
    // One odd cell in a row that is otherwise filled in is only a bad value.
    const others = (spoilt.length > 1 ? typed : this.#columns).filter((profile) => !spoilt.includes(profile));
    // A dash is the unit of a plain number, and would otherwise make a row of nulls.
    const isDashes = typed.length > 1 && !this.#options.null && first.cells.every((cell) => !cell || cell === "-");
    if (isDashes || (spoilt.length > 0 && others.length + spoilt.length > 1 && !others.some(isFilled))) {
      refuse(first, "a row of units, or a second header");
    }
  }

  #plan(wanted: readonly WantedColumn[], options: ImportOptions): { plans: ColumnPlan[]; tasks: TextColumn[] } {
    const habits = {
      name: this.name,
      layout: this.#layout,
      typedNulls: this.#typedNulls,
      hasBareEmpty: this.#hasBareEmpty,
      hasBareValue: this.#hasBareValue,
      isSpacedOut: this.#isSpacedOut,
    };
    const plans = planColumns(habits, wanted, options);
    return { plans, tasks: plannedTasks(plans, this.#columns.length, (options.timeZone ?? "UTC") === "UTC") };
  }

  #likelyTasks(): TextColumn[] {
    const wanted = this.#columns.map((profile, index) => ({ field: likelyField(profile), profile, index }));
    return this.#plan(wanted, { ...this.#options, notice: () => {} }).tasks;
  }

  async *read(fields: readonly Field[], pass: Pass): AsyncGenerator<ReadBatch> {
    const { timeZone = "UTC" } = this.#options;
    const wanted = this.profiles.flatMap((profile) => {
      const field = fields[findField(fields, profile.name)];
      return field ? [{ field, profile, index: this.#columns.indexOf(profile) }] : [];
    });
    const { plans, tasks } = this.#plan(wanted, this.#options);
    const values = new ValueReader(this.name, this.#typedNulls, timeZone);
    const schema = { fields: plans.map(({ field }) => field) };
    const columnOf = (
      plan: ColumnPlan,
      records: readonly CsvRecord[],
      place: number,
      lines: readonly number[],
    ): Column => {
      const { field, profile } = plan;
      const texts = plannedCells(plan, records, place);
      return (
        plainColumn(field.type, texts, profile.mark, timeZone === "UTC") ??
        values.column(field, profile, texts, lines, true)
      );
    };
    for await (const part of this.#records(pass, () => tasks)) {
      if (!Array.isArray(part)) {
        const columns = plans.map((plan) =>
          cleanColumn(part, plan.index, plan.field.type, (cells, lines) =>
            columnOf(plan, this.#recordsOf(cells, lines), 0, lines),
          ),
        );
        yield { schema, rowCount: part.lines.length, columns, lineOf: lineOfRow(part) };
      } else if (part.length > 0) {
        const lines = part.map(({ line }) => line);
        const columns = plans.map((plan) => columnOf(plan, part, plan.index, lines));
        yield { schema, rowCount: part.length, columns, lineOf: (row) => lines[row]! };
      }
    }
  }
}

/** Reads a delimited file once, to learn how it is spelled and what its columns hold. */
export async function surveyCsv(
  file: InputFile,
  head: Uint8Array,
  prefersTabs: boolean,
  pass: Pass,
  options: ImportOptions,
  room: Room,
): Promise<FileReader> {
  let start = "";
  let isWhole = true;
  for await (const piece of textOf(file, head, { signal: pass.signal }, options)) {
    start += piece;
    isWhole = start.length < HEAD_LENGTH || (start.length < MAX_RECORD_LENGTH && !/[\r\n]/.test(piece));
    if (!isWhole) break;
  }
  const layout = findLayout(file.name, start, isWhole, prefersTabs, options);
  const csv = new CsvFile(file.name, textReader(file, head, options, room), layout, options);
  await csv.survey(pass);
  return csv;
}
