import { VarveError } from "@varve/base";
import {
  type Batch,
  type Field,
  findField,
  formatType,
  markFresh,
  nullColumn,
  type Schema,
  sameType,
} from "@varve/columnar";
import { surveyCsv } from "./csv.ts";
import { detectFormat, headOf } from "./detect-format.ts";
import { inferFields } from "./infer.ts";
import { describePosition, inputError, type Position } from "./input-error.ts";
import { compressionOf, contentOf, type InputFile, openInput, type Pass, spool } from "./input-file.ts";
import { surveyJson } from "./json.ts";
import type { Room } from "./kept-blocks.ts";
import type { ImportOptions } from "./options.ts";
import type { FileReader, ReadBatch } from "./reader.ts";
import { arrowReader, parquetReader } from "./typed-files.ts";
import { matchField } from "./words.ts";

/** The rows of some files, as typed batches. */
export interface ImportedRows extends AsyncIterable<Batch> {
  /** Every column that any of the files has. */
  readonly schema: Schema;
  /** Restates an error about a row of the whole input as one about a line of a file. */
  locate(error: unknown): unknown;
  close(): Promise<void>;
}

/** How many batches back an error's row can still be placed. */
const REMEMBERED_BATCHES = 8;
const DEFAULT_MEMORY_BUDGET = 256 << 20;

async function survey(file: InputFile, opened: InputFile[], options: ImportOptions, room: Room): Promise<FileReader> {
  const { signal, onProgress } = options;
  const head = await headOf(file);
  if (head.length === 0) throw inputError("CORRUPT_DATA", { file: file.name }, "the file is empty.");
  const format = options.inputFormat ?? detectFormat(file.name, head, options.encoding);
  const pass: Pass = { signal, onProgress: (fraction) => onProgress?.(`Checking ${file.name}`, fraction) };
  if (format === "arrow") return arrowReader(file, options);
  if (format === "json" || format === "ndjson") return surveyJson(file, head, pass, options, room);
  if (format !== "parquet") return surveyCsv(file, head, format === "tsv", pass, options, room);
  if (!(await compressionOf(file))) return parquetReader(file, options);
  const inflated = await spool(file.name, contentOf(file, pass), signal);
  opened.push(inflated);
  return parquetReader(inflated, options);
}

function namesOf(reader: FileReader): string[] {
  return [...reader.fields, ...reader.profiles].map(({ name }) => name);
}

function checkColumns(reader: FileReader, { target, allowNewColumns, ignoreExtraColumns }: ImportOptions): void {
  if (target === undefined) return;
  const names = namesOf(reader);
  const extra = names.filter((name) => findField(target.fields, name) < 0);
  const columns = target.fields.map(({ name }) => name).join(", ");
  if (extra.length > 0 && extra.length === names.length && (!allowNewColumns || ignoreExtraColumns)) {
    const reason = `none of its columns (${extra.join(", ")}) is among the table's (${columns}). If it has no header, give --no-header; for another separator, --delimiter.`;
    throw inputError("UNKNOWN_COLUMN", { file: reader.name }, reason);
  }
  if (extra.length > 0 && !allowNewColumns && !ignoreExtraColumns) {
    const reason = `the table has no such column; it has ${columns}. Give --merge-schema to add it, or --ignore-extra-columns to leave it out.`;
    throw inputError("UNKNOWN_COLUMN", { file: reader.name, column: extra[0] }, reason);
  }
}

function checkTypes({ name: file, fields }: FileReader, { target, types }: ImportOptions): void {
  for (const { name, type } of fields) {
    const stated = matchField(types?.fields, name);
    if (stated === undefined || sameType(stated.type, type) || matchField(target?.fields, name)) continue;
    const reason = `the file states the type ${formatType(type)}, and --types is for inferred ones. To convert it, give --schema.`;
    throw inputError("INVALID_OPTION", { file, column: name }, reason);
  }
}

function combinedFields(readers: readonly FileReader[], options: ImportOptions): Field[] {
  const { target, types, ignoreExtraColumns, notice } = options;
  const isWanted = (name: string): boolean => !(target && ignoreExtraColumns) || findField(target.fields, name) >= 0;
  const sightings = readers.flatMap(({ name, profiles, keptAsText }) =>
    profiles.filter((profile) => isWanted(profile.name)).map((profile) => ({ file: name, profile, keptAsText })),
  );
  const typed = [...readers.flatMap((reader) => reader.fields), ...inferFields(sightings, notice)];
  const fields: Field[] = [];
  for (const name of readers.flatMap(namesOf)) {
    if (isWanted(name) && findField(fields, name) < 0)
      fields.push(typed.find((field) => field.name.toLowerCase() === name.toLowerCase())!);
  }
  const unused = types?.fields.find(({ name }) => !matchField(fields, name));
  if (unused)
    throw new VarveError("UNKNOWN_COLUMN", `--types names ${unused.name}, which no file has.`, { column: unused.name });
  return fields;
}

/** Adds as nulls the new columns that only other files have. Those of the table stay out, to get their defaults. */
function padded(batch: Batch, fields: readonly Field[], target: Schema | undefined): Batch {
  const absent = fields.filter(
    ({ name }) => findField(batch.schema.fields, name) < 0 && findField(target?.fields ?? [], name) < 0,
  );
  const all = [...batch.schema.fields, ...absent];
  const columns = [...batch.columns, ...absent.map(({ type }) => nullColumn(type, batch.rowCount))];
  const order = [...all.keys()].sort((a, b) => findField(fields, all[a]!.name) - findField(fields, all[b]!.name));
  return {
    schema: { fields: order.map((index) => all[index]!) },
    rowCount: batch.rowCount,
    columns: order.map((index) => columns[index]!),
  };
}

function rowsOf(readers: readonly FileReader[], close: () => Promise<void>, options: ImportOptions): ImportedRows {
  const fields = combinedFields(readers, options);
  const recent: { file: string; firstRow: number; rowInFile: number; lineOf: ReadBatch["lineOf"] }[] = [];
  async function* batches(): AsyncGenerator<Batch> {
    let firstRow = 0;
    for (const reader of readers) {
      const onProgress = (fraction: number): void => options.onProgress?.(`Writing ${reader.name}`, fraction);
      const start = firstRow;
      for await (const batch of reader.read(fields, { signal: options.signal, onProgress })) {
        recent.push({ file: reader.name, firstRow, rowInFile: firstRow - start, lineOf: batch.lineOf });
        if (recent.length > REMEMBERED_BATCHES) recent.shift();
        firstRow += batch.rowCount;
        yield padded(batch, fields, options.target);
      }
    }
  }
  const locate = (error: unknown): unknown => {
    if (!(error instanceof VarveError) || typeof error.row !== "number") return error;
    const { row, column, code } = error;
    const batch = recent.findLast(({ firstRow }) => firstRow <= row);
    if (batch === undefined) return error;
    const index = row - batch.firstRow;
    const file = batch.lineOf ? batch.file : `${batch.file}, row ${batch.rowInFile + index + 1}`;
    const position: Position = { file, line: batch.lineOf?.(index), column: column ? String(column) : undefined };
    const reason = String(error.reason ?? error.message);
    return new VarveError(code, `${describePosition(position)}: ${reason}`, { ...position, cause: error });
  };
  return markFresh({ schema: { fields }, [Symbol.asyncIterator]: batches, locate, close });
}

/**
 * Opens files for import. Text is read whole here, so that the last value counts as much as the first in deciding
 * types and spellings. What could not be kept is read again when the rows are iterated.
 */
export async function importFiles(files: readonly (string | InputFile)[], given: ImportOptions): Promise<ImportedRows> {
  const told = new Set<string>();
  const notice = (message: string): void => {
    if (!told.has(message)) given.notice(message);
    told.add(message);
  };
  const options = { ...given, notice };
  const opened: InputFile[] = [];
  const close = async (): Promise<void> => {
    await Promise.all(opened.splice(0).map((file) => file.close()));
  };
  try {
    const readers: FileReader[] = [];
    const room = { bytes: options.memoryBudget ?? DEFAULT_MEMORY_BUDGET };
    for (const entry of files) {
      const file = typeof entry === "string" ? await openInput(entry, options) : entry;
      opened.push(file);
      const reader = await survey(file, opened, options, room);
      checkColumns(reader, options);
      checkTypes(reader, options);
      readers.push(reader);
    }
    return rowsOf(readers, close, options);
  } catch (error) {
    await close();
    throw error;
  }
}
