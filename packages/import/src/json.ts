import type { TextColumn } from "@varve/base";
import { type Field, findField, type JsonValue, structOf } from "@varve/columnar";
import { cleanColumn, lineOfRow } from "./clean-columns.ts";
import { Conventions } from "./conventions.ts";
import { likelyField } from "./infer.ts";
import { inputError, quoteValue } from "./input-error.ts";
import type { InputFile, Pass } from "./input-file.ts";
import { builtColumn, memberOf, readTask, surveyBlock, surveyTask } from "./json-blocks.ts";
import { type JsonRecord, JsonSplitter } from "./json-records.ts";
import type { Room } from "./kept-blocks.ts";
import type { ImportOptions } from "./options.ts";
import { Profile } from "./profile.ts";
import type { FileReader, ReadBatch } from "./reader.ts";
import { type CleanBlock, type FastPath, textReader } from "./text-blocks.ts";
import { ValueReader } from "./values.ts";
import { TYPED_NULLS } from "./words.ts";

/** Reads a JSON or JSON Lines file once, to learn what its members hold. */
export async function surveyJson(
  file: InputFile,
  head: Uint8Array,
  pass: Pass,
  options: ImportOptions,
  room: Room,
): Promise<FileReader> {
  const { name } = file;
  const skipped = new Set(options.skipLines);
  const text = textReader(file, head, options, room);
  async function* recordsOf(
    each: Pass,
    tasks: () => TextColumn[],
    { accepts = () => true, guess }: Partial<FastPath> = {},
  ): AsyncGenerator<JsonRecord[] | CleanBlock> {
    for await (const part of text(
      new JsonSplitter(name),
      { request: () => ({ columns: tasks() }), accepts, guess },
      each,
    ))
      yield Array.isArray(part) ? part.filter(({ line }) => !skipped.has(line)) : part;
  }

  const root = new Profile("", "", structOf([...(options.target?.fields ?? []), ...(options.types?.fields ?? [])]));
  const surveyTasks = (): TextColumn[] =>
    root.keysOfFields().map((keys, index) => surveyTask(root.fields[index]!, keys));
  const readTasks = (fieldOf: (profile: Profile) => Field | undefined): TextColumn[] => {
    const isUtc = (options.timeZone ?? "UTC") === "UTC";
    const words = options.null?.filter(Boolean);
    return root.keysOfFields().map((keys, index): TextColumn => {
      const type = fieldOf(root.fields[index]!)?.type;
      return type
        ? { ...readTask(type, root.fields[index]!, isUtc, !options.null), keys, words, wordsInQuotes: true }
        : { task: "skip", keys };
    });
  };
  const accepts = (block: CleanBlock): boolean => surveyBlock(block, root.fields);
  for await (const part of recordsOf(pass, surveyTasks, { accepts, guess: () => readTasks(likelyField) })) {
    if (Array.isArray(part)) for (const { value, line } of part) root.addJson(value, line);
    else root.counts.object += part.lines.length;
  }
  const wrapper =
    root.counts.object === 1 && root.fields.find((field) => !field.known && (field.element?.counts.object ?? 0) > 1);
  if (wrapper) {
    options.notice(
      `${name} is one object, and so one row. If the rows are those in ${quoteValue(wrapper.name)}, take them out first, as with jq -c '.${wrapper.name}[]'.`,
    );
  }
  // JSON's own numbers always have a point, so --decimal can speak only of numbers in strings.
  const conventions = new Conventions(name, undefined, options);
  conventions.settle([...root.all()].filter((profile) => profile.known || profile.counts.number === 0));
  const values = new ValueReader(name, options.null ? new Set(options.null) : TYPED_NULLS, options.timeZone);
  const statedNulls = new Set<unknown>(options.null?.filter(Boolean));

  async function* read(wanted: readonly Field[], each: Pass): AsyncGenerator<ReadBatch> {
    const profiles = root.fields.filter((profile) => findField(wanted, profile.name) >= 0);
    const fields = profiles.map((profile) => wanted[findField(wanted, profile.name)]!);
    const tasks = readTasks((profile) => fields[profiles.indexOf(profile)]);
    for await (const records of recordsOf(each, () => tasks)) {
      if (!Array.isArray(records)) {
        const columns = profiles.map((profile, at) => {
          const [index, { type }] = [root.fields.indexOf(profile), fields[at]!];
          if (records.columns[index]!.values) return builtColumn(type, profile, records.columns[index]!);
          return cleanColumn(records, index, type, (cells, lines) => {
            const members = cells.map(memberOf).map((member) => (statedNulls.has(member) ? null : member));
            return values.column(fields[at]!, profile, members, lines, false);
          });
        });
        yield { schema: { fields }, rowCount: records.lines.length, columns, lineOf: lineOfRow(records) };
        continue;
      }
      if (records.length === 0) continue;
      const members = new Map(
        profiles.map((profile) => [profile, new Array<JsonValue | undefined>(records.length).fill(undefined)]),
      );
      for (const [row, { value, line }] of records.entries()) {
        for (const key in value) {
          const slots = members.get(root.child(key));
          if (slots?.[row] !== undefined)
            throw inputError(
              "INVALID_VALUE",
              { file: name, line, column: key },
              "two keys name this column. Rename one.",
            );
          if (slots) slots[row] = statedNulls.has(value[key]) ? null : value[key];
        }
      }
      const lines = records.map(({ line }) => line);
      const columns = profiles.map((profile, index) =>
        values.column(fields[index]!, profile, members.get(profile)!, lines, false),
      );
      yield { schema: { fields }, rowCount: records.length, columns, lineOf: (row) => lines[row]! };
    }
  }
  return { name, fields: [], profiles: root.fields, keptAsText: conventions.keptAsText, read };
}
