import { type Field, findField, readNumber } from "@varve/columnar";
import { Conventions } from "./conventions.ts";
import { findLayout, isBlank, isDecoration, type Layout } from "./csv-layout.ts";
import { type CsvRecord, isSpacedOut, RecordReader } from "./csv-records.ts";
import { textOf } from "./encoding.ts";
import { inputError, quoteValue } from "./input-error.ts";
import type { InputFile, Pass } from "./input-file.ts";
import { type ImportOptions, MAX_RECORD_LENGTH } from "./options.ts";
import { plainColumn } from "./plain-cells.ts";
import { Profile } from "./profile.ts";
import type { FileReader, ReadBatch } from "./reader.ts";
import { ValueReader } from "./values.ts";
import { LIKELY_NULLS, matchField, SURE_NULLS, TYPED_NULLS } from "./words.ts";

const HEAD_LENGTH = 1 << 16;
const TOTAL = /^((grand |sub ?-?)?totals?|sum|summe|gesamt|totaal|totale|合计|合計|итого):?$/i;

class CsvFile implements FileReader {
  readonly name: string;
  readonly fields = [];
  profiles: Profile[] = [];
  keptAsText: ReadonlySet<Profile> = new Set();
  readonly #text: (pass: Pass) => AsyncIterable<string>;
  readonly #layout: Layout;
  readonly #options: ImportOptions;
  readonly #columns: Profile[];
  readonly #typedNulls: ReadonlySet<string>;
  #hasBareEmpty = false;
  /** Whether the file puts a space after every separator, so that spaces around text are no part of it. */
  #isSpacedOut = false;

  constructor(name: string, text: (pass: Pass) => AsyncIterable<string>, layout: Layout, options: ImportOptions) {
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
  async *#records(pass: Pass): AsyncGenerator<CsvRecord[]> {
    const { dialect, headerLine, names } = this.#layout;
    const reader = new RecordReader(this.name, dialect);
    const skipped = new Set(this.#options.skipLines);
    const width = names.findLastIndex((name) => name !== "") + 1;
    const mayRepeatHeader = headerLine > 0 && width > 1 && !this.#options.keepOddRows;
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
    for await (const text of this.#text(pass)) yield reader.push(text).filter(isData);
    yield reader.end().filter(isData);
  }

  async survey(pass: Pass): Promise<void> {
    let first: CsvRecord | undefined;
    let last: CsvRecord | undefined;
    let allSpacedOut = true;
    let hasSpaces = false;
    const hasValue = this.#layout.names.map(Boolean);
    for await (const records of this.#records(pass)) {
      first ??= records[0];
      last = records.at(-1) ?? last;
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

  #surveyColumn(records: readonly CsvRecord[], index: number): void {
    const profile = this.#columns[index]!;
    const nulls = this.#typedNulls;
    const longestNull = Math.max(...Array.from(nulls, (word) => word.length));
    const { isText } = profile;
    const isNamed = this.#layout.names[index] !== "";
    for (const { cells, quoted, line } of records) {
      const cell = cells[index];
      if (cell === null || cell === undefined) {
        this.#hasBareEmpty ||= isNamed;
        continue;
      }
      const text = isText ? cell : cell.trim();
      if (text.length <= longestNull && nulls.has(text)) {
        if (!quoted?.[index]) profile.nullWords.add(text);
      } else if (!isText && text !== "") {
        profile.addCell(text, line);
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

  /** In text, a word is null only where the file shows that it writes null that way. */
  #textNulls(profile: Profile, typedWords: ReadonlySet<string>): ReadonlySet<string> {
    if (this.#options.null) return this.#typedNulls;
    const nulls = new Set<string>();
    for (const word of profile.nullWords) {
      if (!LIKELY_NULLS.has(word)) continue;
      const isNull = word === "\\N" || (!this.#hasBareEmpty && (SURE_NULLS.has(word) || typedWords.has(word)));
      if (isNull) nulls.add(word);
      const decision = isNull
        ? "is read as null. To keep it as text, give --null ''"
        : `is kept as text. If it means no value, give --null '${word}'`;
      this.#options.notice(`${this.name}, column ${profile.name}: ${word} ${decision}.`);
    }
    return nulls;
  }

  async *read(wanted: readonly Field[], pass: Pass): AsyncGenerator<ReadBatch> {
    const { timeZone = "UTC", null: statedNulls } = this.#options;
    const present = this.profiles.flatMap((profile) => {
      const field = wanted[findField(wanted, profile.name)];
      return field ? [{ field, profile, index: this.#columns.indexOf(profile) }] : [];
    });
    const typedWords = new Set(
      present.flatMap(({ field, profile }) => (field.type.kind === "string" ? [] : [...profile.nullWords])),
    );
    // A program that quotes everything, and so never leaves a cell bare, has only "" for null.
    const quotesNulls =
      this.#layout.names.length === 1 || (this.#layout.isHeaderQuoted && !this.#hasBareEmpty && typedWords.size === 0);
    const plans = present.map((column) => {
      const isText = column.field.type.kind === "string";
      const nulls = isText
        ? this.#textNulls(column.profile, typedWords)
        : column.field.type.kind === "variant"
          ? SURE_NULLS
          : this.#typedNulls;
      const hasNullWords = column.profile.nullWords.size > 0 || statedNulls !== undefined;
      return {
        ...column,
        nulls: hasNullWords ? nulls : undefined,
        keepsSpaces: isText && !this.#isSpacedOut,
        emptyIsNull: quotesNulls || !(isText || column.field.type.kind === "binary"),
      };
    });
    const values = new ValueReader(this.name, this.#typedNulls, timeZone);
    const schema = { fields: plans.map(({ field }) => field) };
    for await (const records of this.#records(pass)) {
      if (records.length === 0) continue;
      const lines = records.map(({ line }) => line);
      const columns = plans.map(({ field, profile, index, nulls, keepsSpaces, emptyIsNull }) => {
        const texts = records.map(({ cells, quoted, spaced }) => {
          const cell = (keepsSpaces ? spaced?.[index] : undefined) ?? cells[index] ?? null;
          if (cell === "" && emptyIsNull) return null;
          return cell !== null && nulls?.has(cell) && (!quoted?.[index] || (statedNulls && quotesNulls)) ? null : cell;
        });
        return (
          plainColumn(field.type, texts, profile.mark, timeZone === "UTC") ??
          values.column(field, profile, texts, lines, true)
        );
      });
      yield { schema, rowCount: records.length, columns, lines };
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
): Promise<FileReader> {
  const text = (each: Pass): AsyncIterable<string> => textOf(file, head, each, options);
  let start = "";
  let isWhole = true;
  for await (const piece of text({ signal: pass.signal })) {
    start += piece;
    isWhole = start.length < HEAD_LENGTH || (start.length < MAX_RECORD_LENGTH && !/[\r\n]/.test(piece));
    if (!isWhole) break;
  }
  const csv = new CsvFile(file.name, text, findLayout(file.name, start, isWhole, prefersTabs, options), options);
  await csv.survey(pass);
  return csv;
}
