import { type Field, findField, type JsonValue, structOf } from "@varve/columnar";
import { Conventions } from "./conventions.ts";
import { textOf } from "./encoding.ts";
import { inputError, quoteValue } from "./input-error.ts";
import type { InputFile, Pass } from "./input-file.ts";
import { type JsonRecord, JsonSplitter } from "./json-records.ts";
import type { ImportOptions } from "./options.ts";
import { Profile } from "./profile.ts";
import type { FileReader, ReadBatch } from "./reader.ts";
import { ValueReader } from "./values.ts";
import { TYPED_NULLS } from "./words.ts";

/** Reads a JSON or JSON Lines file once, to learn what its members hold. */
export async function surveyJson(
  file: InputFile,
  head: Uint8Array,
  pass: Pass,
  options: ImportOptions,
): Promise<FileReader> {
  const { name } = file;
  const skipped = new Set(options.skipLines);
  async function* recordsOf(each: Pass): AsyncGenerator<JsonRecord[]> {
    const splitter = new JsonSplitter(name);
    for await (const text of textOf(file, head, each, options))
      yield splitter.push(text).filter(({ line }) => !skipped.has(line));
    splitter.end();
  }

  const root = new Profile("", "", structOf([...(options.target?.fields ?? []), ...(options.types?.fields ?? [])]));
  for await (const records of recordsOf(pass)) for (const { value, line } of records) root.addJson(value, line);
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
    for await (const records of recordsOf(each)) {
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
      yield { schema: { fields }, rowCount: records.length, columns, lines };
    }
  }
  return { name, fields: [], profiles: root.fields, keptAsText: conventions.keptAsText, read };
}
