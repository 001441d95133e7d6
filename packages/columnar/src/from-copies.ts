// Columns from values that were taken apart as they were copied. Where the parts do not fit the type at once, the
// values are put together again for the general code, which knows every form and words every error.
import { newBitmap, setBit } from "./bitmap.ts";
import { fixedColumn, nulls, setLong, wordsOf } from "./build.ts";
import type { Batch, Column, StructColumn } from "./column.ts";
import { buildColumn, type FromValuesOptions } from "./from-values.ts";
import { checkNulls } from "./not-null.ts";
import { entryPlace, fieldPlace, type Place, topPlace } from "./place.ts";
import { entryType, findField, structOf } from "./schema.ts";
import type { DataType, Field, Schema } from "./types.ts";
import type { ValueCopies } from "./value-copies.ts";

type Members = readonly (ValueCopies | undefined)[];

/** Undefined unless each name is that of a field of its own. */
export function byField(named: ReadonlyMap<string, ValueCopies>, fields: readonly Field[]): Members | undefined {
  const members = fields.map((): ValueCopies | undefined => undefined);
  for (const [name, copies] of named) {
    const position = findField(fields, name);
    if (position < 0 || members[position]) return undefined;
    members[position] = copies;
  }
  return members;
}

function presence({ slots, present }: ValueCopies, length: number): Pick<Column, "length" | "validity" | "nullCount"> {
  if (present === length) return { length, validity: null, nullCount: 0 };
  const validity = newBitmap(length);
  for (let row = 0; row < length; row++) if (slots[row] !== null && slots[row] !== undefined) setBit(validity, row);
  return { length, ...nulls(validity, length) };
}

function buildAll(
  fields: readonly Field[],
  members: Members,
  length: number,
  place: Place,
  options: FromValuesOptions,
): Column[] {
  return fields.map(({ name, type }, at) => build(type, members[at], length, fieldPlace(place, name), options));
}

function wholeStruct(type: DataType, length: number, children: Column[]): StructColumn {
  return { layout: "struct", type, length, nullCount: 0, validity: null, children };
}

function build(
  type: DataType,
  copies: ValueCopies | undefined,
  length: number,
  place: Place,
  options: FromValuesOptions,
): Column {
  const times = type.kind === "timestamp" && type.utc && type.unit === "micro" ? copies?.times() : undefined;
  if (copies && times?.every((time) => Number.isSafeInteger(time * 1000))) {
    const values = new BigInt64Array(length);
    const words = wordsOf(values);
    for (let row = 0, at = 0; row < length; row++) if (copies.slots[row]) setLong(words, row * 2, times[at++]! * 1000);
    return fixedColumn(type, values, presence(copies, length).validity);
  }
  if (copies && type.kind === "struct") {
    const named = copies.members();
    const members = named && byField(named, type.fields);
    const children = members && buildAll(type.fields, members, length, place, options);
    if (children) return { layout: "struct", type, ...presence(copies, length), children };
  }
  // Keys other than text can differ in a Map and still be the same once they are converted.
  if (copies && (type.kind === "list" || (type.kind === "map" && type.key.type.kind === "string"))) {
    const entries = copies.entries(type.kind, length);
    if (entries) {
      const { offsets, parts } = entries;
      const fields = type.kind === "list" ? [type.element] : [type.key, type.value];
      const children = buildAll(fields, parts, offsets[length]!, entryPlace(place, offsets), options);
      const child = type.kind === "list" ? children[0]! : wholeStruct(entryType(type), offsets[length]!, children);
      return { layout: "list", type, ...presence(copies, length), offsets, child };
    }
  }
  return buildColumn(type, copies?.toArray(length) ?? new Array(length), place, options);
}

export function batchFromCopies(members: Members, length: number, schema: Schema, options: FromValuesOptions): Batch {
  const [type, place] = [structOf(schema.fields), topPlace([], options.firstRow)];
  const columns = buildAll(schema.fields, members, length, place, options);
  checkNulls(wholeStruct(type, length, columns), type, place, null);
  return { schema, rowCount: length, columns };
}
