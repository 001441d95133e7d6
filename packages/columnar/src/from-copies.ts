// Columns from values that were taken apart as they were copied. Where the parts do not fit the type at once, the
// values are put together again for the general code, which knows every form and words every error.
import { newBitmap, setBit } from "./bitmap.ts";
import { fixedColumn, nullColumn, nulls, setLong, viewValues, wordsOf } from "./build.ts";
import type { Batch, Bitmap, Column, FixedValues, ListColumn, StructColumn } from "./column.ts";
import { batchFromRows, buildColumn, type FromValuesOptions, holdsNothing, inheritedFields } from "./from-values.ts";
import { checkNulls } from "./not-null.ts";
import { entryPlace, fieldPlace, type Place, topPlace } from "./place.ts";
import { restorer, restoreValues } from "./restore-copies.ts";
import { byteWidth, entryType, findField, structOf } from "./schema.ts";
import { ARRAY, DATE, HELD, MAP, NULL, NUMBER, newZeros, OBJECT } from "./slots.ts";
import { tellingRows } from "./survey-copies.ts";
import type { DataType, Field, ListType, MapType, Schema } from "./types.ts";
import type { ValueCopies } from "./value-copies.ts";

/** The values of one column, and where they came from. */
interface Source {
  readonly copies: ValueCopies;
  readonly length: number;
  readonly place: Place;
  readonly options: FromValuesOptions;
}

function validityOf({ copies: { tags }, length }: Source): Bitmap | null {
  let row = 0;
  while (row < length && row < tags.length && tags[row]! > NULL) row++;
  if (row === length) return null;
  const validity = newBitmap(length);
  for (row = Math.min(length, tags.length) - 1; row >= 0; row--) if (tags[row]! > NULL) setBit(validity, row);
  return validity;
}

function ints(numbers: Float64Array, values: FixedValues): FixedValues | undefined {
  for (let row = 0; row < numbers.length; row++) {
    values[row] = numbers[row]!;
    if (values[row] !== numbers[row]) return undefined;
  }
  return values;
}

function longs(numbers: Float64Array, values: FixedValues, factor: number): FixedValues | undefined {
  const words = wordsOf(values);
  for (let row = 0; row < numbers.length; row++) {
    const value = numbers[row]! * factor;
    if (!Number.isSafeInteger(value)) return undefined;
    setLong(words, row * 2, value);
  }
  return values;
}

/** A row with no value has the number 0. */
function fixedValues(
  type: DataType,
  { copies, length, options: { allocate = newZeros } }: Source,
): FixedValues | undefined {
  const zeros = (): FixedValues => viewValues(type, allocate(length * byteWidth(type)));
  const numbers = copies.numbers.subarray(0, length);
  if (type.kind === "timestamp" && type.utc && type.unit === "micro")
    return copies.areAll(DATE, length) ? longs(numbers, zeros(), 1000) : undefined;
  if (!copies.areAll(NUMBER, length)) return undefined;
  if (type.kind === "int32") return ints(numbers, zeros());
  if (type.kind === "int64") return longs(numbers, zeros(), 1);
  return type.kind === "float64" && numbers.length === length ? numbers : undefined;
}

/** Undefined unless the values are objects, each of whose names is that of a field of its own. */
function buildFields(fields: readonly Field[], source: Source): Column[] | undefined {
  const { copies, length, place, options } = source;
  if (!copies.areAll(OBJECT, length) || inheritedFields(copies.prototype ?? null, fields).length > 0) return undefined;
  const members = fields.map((): ValueCopies | undefined => undefined);
  for (const [at, member] of copies.members.entries()) {
    if (member.tags.length === 0) continue;
    const position = findField(fields, copies.names[at]!);
    if (position < 0 && options.ignoreEmpty && tellingRows(member).map(restorer(member)).every(holdsNothing)) continue;
    if (position < 0 || members[position]) return undefined;
    members[position] = member;
  }
  return fields.map(({ name, type }, at) =>
    members[at]
      ? build(type, { ...source, copies: members[at], place: fieldPlace(place, name) })
      : nullColumn(type, length),
  );
}

function wholeStruct(type: DataType, length: number, children: Column[]): StructColumn {
  return { layout: "struct", type, length, nullCount: 0, validity: null, children };
}

function buildList(type: ListType | MapType, source: Source): ListColumn | undefined {
  const { copies, length } = source;
  const { tags, numbers, entries } = copies;
  const [tag, fields] = type.kind === "list" ? [ARRAY, [type.element]] : [MAP, [type.key, type.value]];
  // Keys other than text can differ in a Map and still be the same once they are converted.
  if (type.kind === "map" && type.key.type.kind !== "string") return undefined;
  if (entries.length !== fields.length || !copies.areAll(tag, length)) return undefined;
  const offsets = new Int32Array(length + 1);
  for (let row = 0; row < length; row++)
    offsets[row + 1] = row < tags.length && tags[row] === tag ? numbers[row]! : offsets[row]!;
  const [count, place] = [offsets[length]!, entryPlace(source.place, offsets)];
  const children = fields.map(({ name, type }, at) =>
    build(type, { ...source, copies: entries.at(-1 - at)!, length: count, place: fieldPlace(place, name) }),
  );
  const child = type.kind === "list" ? children[0]! : wholeStruct(entryType(type), count, children);
  return { layout: "list", type, length, ...nulls(validityOf(source), length), offsets, child };
}

function build(type: DataType, source: Source): Column {
  const { copies, length, place, options } = source;
  const values = copies.numbers.length > 0 && fixedValues(type, source);
  if (values) return fixedColumn(type, values, validityOf(source));
  const children = type.kind === "struct" && buildFields(type.fields, source);
  if (children) return { layout: "struct", type, length, ...nulls(validityOf(source), length), children };
  const list = (type.kind === "list" || type.kind === "map") && buildList(type, source);
  if (list) return list;
  if (!copies.areAll(HELD, length)) return buildColumn(type, restoreValues(copies, length), place, options);
  copies.held.length = length;
  return buildColumn(type, copies.held, place, options);
}

/** As `batchFromRows`. */
export function batchFromCopies(
  copies: ValueCopies,
  length: number,
  schema: Schema,
  options: FromValuesOptions,
): Batch {
  const source = { copies, length, place: topPlace([], options.firstRow), options };
  const columns = validityOf(source) === null && buildFields(schema.fields, source);
  if (!columns) return batchFromRows(restoreValues(copies, length), schema, options);
  const type = structOf(schema.fields);
  checkNulls(wholeStruct(type, length, columns), type, source.place, null);
  return { schema, rowCount: length, columns };
}
