import { checkOptions, hasCode, VarveError } from "@varve/base";
import { unknownColumn } from "./access.ts";
import { newBitmap, setBit } from "./bitmap.ts";
import { booleanColumn, checkOffset, fixedColumn, newValues, nullColumn, nulls } from "./build.ts";
import { BytesBuilder } from "./bytes-builder.ts";
import type { Batch, Bitmap, Column, StructColumn } from "./column.ts";
import { scalarWriter } from "./from-scalars.ts";
import { groupRows } from "./hash.ts";
import { JsonNumber } from "./json-number.ts";
import { checkNulls } from "./not-null.ts";
import { describeValue, entryPlace, errorAt, fieldPlace, isRecord, type Place, topPlace } from "./place.ts";
import { plainColumn } from "./plain-values.ts";
import { entryType, findField, interned, structOf } from "./schema.ts";
import type { Allocate } from "./slots.ts";
import { formatType } from "./type-text.ts";
import type { DataType, Field, ListType, MapType, Schema } from "./types.ts";
import { variantEncoder } from "./variant/encode.ts";

export interface FromValuesOptions {
  /** The zone of timestamp text that states none. UTC by default. */
  readonly timeZone?: string | undefined;
  /** The number that errors give to the first row. 0 by default. */
  readonly firstRow?: number | undefined;
  /** Passes over unknown names that hold only nulls and empty things, which are those that `inferSchema` leaves out. */
  readonly ignoreEmpty?: boolean | undefined;
  /** Where the commonest columns get their buffers. */
  readonly allocate?: Allocate | undefined;
}

/** Values bound for one column, and where they came from. */
interface Source {
  readonly type: DataType;
  readonly values: readonly unknown[];
  readonly place: Place;
  readonly options: FromValuesOptions;
}

/** Calls `store` for each value that is not null, and returns the validity. `store` returns false to refuse one. */
function visit(
  { type, values, place }: Source,
  expected: string,
  store: (value: unknown, row: number) => boolean,
  skip?: (row: number) => void,
): Bitmap {
  const validity = newBitmap(values.length);
  let row = 0;
  try {
    for (; row < values.length; row++) {
      const value = values[row];
      if (value === null || value === undefined) skip?.(row);
      else if (store(value, row)) setBit(validity, row);
      else break;
    }
  } catch (error) {
    if (hasCode(error, "LIMIT_EXCEEDED")) throw errorAt(place, row, error.code, error.message, { limit: error.limit });
    if (!hasCode(error, "INVALID_VALUE", "UNKNOWN_COLUMN")) throw error;
    throw Object.assign(errorAt(place, row, error.code, error.message), error.column ? { column: error.column } : {});
  }
  if (row === values.length) return validity;
  const target = place.path.length === 0 && type.kind === "struct" ? "a row" : `a valid ${formatType(type)}`;
  const demand = `is not ${target}. Expected ${expected}.`;
  const isNumber = /^-?\d/.test(describeValue(values[row]));
  throw errorAt(place, row, "INVALID_VALUE", `${describeValue(values[row])} ${demand}`, { demand, isNumber });
}

/** Enough bytes for the values if their text is ASCII, so that the buffer need not grow. */
function roomFor(values: readonly unknown[]): number {
  let [total, longest] = [0, 0];
  for (const value of values) {
    const length = typeof value === "string" || value instanceof Uint8Array ? value.length : 0;
    total += length;
    if (length > longest) longest = length;
  }
  // The builder asks for three bytes a character before it encodes a text.
  return total + 2 * longest;
}

function buildBytes(source: Source): Column {
  const builder = new BytesBuilder(source.type, source.values.length, roomFor(source.values));
  const isText = source.type.kind === "string";
  const store = (value: unknown): boolean => {
    if (isText && typeof value === "string") builder.appendText(value);
    else if (!isText && value instanceof Uint8Array) builder.append(value);
    else return false;
    return true;
  };
  visit(source, isText ? "a string" : "a Uint8Array", store, () => builder.appendNull());
  return builder.finish();
}

function buildVariant(source: Source): Column {
  const { type, values } = source;
  const parts = [new BytesBuilder({ kind: "binary" }), new BytesBuilder({ kind: "binary" })] as const;
  const append = ({ metadata, value }: { metadata: Uint8Array; value: Uint8Array }): boolean => {
    parts[0].append(metadata);
    parts[1].append(value);
    return true;
  };
  const encode = variantEncoder();
  const empty = { metadata: new Uint8Array(0), value: new Uint8Array(0) };
  const validity = visit(
    source,
    "any value",
    (value) => append(encode(value)),
    () => append(empty),
  );
  return {
    layout: "struct",
    type,
    length: values.length,
    ...nulls(validity, values.length),
    children: parts.map((part) => part.finish()),
  };
}

/** The names of fields that objects with this prototype inherit, as from a getter of their class. */
export function inheritedFields(prototype: object | null, fields: readonly Field[]): string[] {
  if (prototype === null || Object.hasOwn(prototype, "isPrototypeOf")) return [];
  const names = Object.entries(Object.getOwnPropertyDescriptors(prototype))
    .filter(
      ([name, { get, value }]) =>
        (get || (value != null && typeof value !== "function")) && findField(fields, name) >= 0,
    )
    .map(([name]) => name);
  return [...names, ...inheritedFields(Object.getPrototypeOf(prototype), fields)];
}

/** Only own properties are read, so an inherited one would be stored as null. */
function notOwn(name: string): VarveError {
  const message = `${name} is a getter of a class, or is inherited. Copy the fields to a plain object.`;
  return new VarveError("INVALID_VALUE", message);
}

function buildStruct(source: Source, fields: readonly Field[]): Column {
  const { type, values, place } = source;
  const members = fields.map((): unknown[] => new Array(values.length).fill(undefined));
  const positions = new Map<string, number>();
  const names = fields.map(({ name }) => interned(name));
  const positionOf = (name: string): number => {
    const position = findField(fields, name);
    if (position < 0) throw unknownColumn([...place.path, name], fields);
    positions.set(name, position);
    return position;
  };
  let checkedPrototype: object | null = Object.prototype;
  let inherited: readonly string[] = [];
  const validity = visit(source, "an object", (value, row) => {
    if (!isRecord(value)) return false;
    const prototype: object | null = Object.getPrototypeOf(value);
    if (prototype !== checkedPrototype) {
      inherited = inheritedFields(prototype, fields);
      checkedPrototype = prototype;
    }
    for (const name of inherited) if (!Object.hasOwn(value, name)) throw notOwn(name);
    let position = -1;
    for (const name of Object.keys(value)) {
      const member = value[name];
      if (member === undefined) continue;
      if (source.options.ignoreEmpty && !positions.has(name) && findField(fields, name) < 0 && holdsNothing(member))
        continue;
      // Most objects have their names in the order of the fields.
      position = names[position + 1] === name ? position + 1 : (positions.get(name) ?? positionOf(name));
      const slots = members[position]!;
      if (slots[row] !== undefined)
        throw new VarveError(
          "INVALID_VALUE",
          `Two keys name ${fields[position]!.name}, since case does not count. Keep one.`,
        );
      slots[row] = member;
    }
    return true;
  });
  const children = fields.map(({ name, type }, index) =>
    build({ ...source, type, values: members[index]!, place: fieldPlace(place, name) }),
  );
  return { layout: "struct", type, length: values.length, ...nulls(validity, values.length), children };
}

/** Whether a value gives no column a type: it is null, or holds nothing but nulls and empty things. */
export function holdsNothing(value: unknown): boolean {
  if (value instanceof JsonNumber) return false;
  if (isRecord(value)) return Object.values(value).every(holdsNothing);
  if (Array.isArray(value)) return value.every(holdsNothing);
  return value instanceof Map ? [...value.values()].every(holdsNothing) : value === null || value === undefined;
}

function entriesOf(type: ListType | MapType, value: unknown): Iterable<unknown> | undefined {
  if (type.kind === "list") {
    const isTypedArray = ArrayBuffer.isView(value) && !(value instanceof DataView);
    return Array.isArray(value) || isTypedArray ? (value as Iterable<unknown>) : undefined;
  }
  if (value instanceof Map) return value;
  if (isRecord(value)) return Object.entries(value);
  return Array.isArray(value) && value.every((pair) => Array.isArray(pair) && pair.length === 2) ? value : undefined;
}

function checkDistinctKeys(keys: Column, offsets: Int32Array, place: Place): void {
  const owners = new Int32Array(keys.length);
  for (let row = 1; row < offsets.length; row++) owners.fill(row, offsets[row - 1], offsets[row]);
  const repeated = groupRows([fixedColumn({ kind: "int32" }, owners), keys]).find((group) => group.length > 1);
  if (repeated) throw errorAt(place, repeated[1]!, "INVALID_VALUE", "The map holds the same key twice.");
}

function buildList(source: Source, type: ListType | MapType): Column {
  const length = source.values.length;
  const offsets = new Int32Array(length + 1);
  const entries: unknown[] = [];
  let mayRepeatKeys = false;
  const end = (row: number): void => {
    offsets[row + 1] = checkOffset(entries.length);
  };
  const store = (value: unknown, row: number): boolean => {
    const found = entriesOf(type, value);
    for (const entry of found ?? []) entries.push(entry);
    mayRepeatKeys ||= type.kind === "map" && (type.key.type.kind !== "string" || Array.isArray(value));
    end(row);
    return found !== undefined;
  };
  const validity = visit(
    source,
    type.kind === "list" ? "an array" : "a Map, an object or an array of pairs",
    store,
    end,
  );
  const place = entryPlace(source.place, offsets);
  const part = ({ name, type }: Field, values: unknown[]): Column =>
    build({ ...source, type, values, place: fieldPlace(place, name) });
  const base = { layout: "list", type, length, ...nulls(validity, length), offsets } as const;
  if (type.kind === "list") return { ...base, child: part(type.element, entries) };
  const children = [type.key, type.value].map((child, index) =>
    part(
      child,
      entries.map((pair) => (pair as unknown[])[index]),
    ),
  );
  if (mayRepeatKeys) checkDistinctKeys(children[0]!, offsets, place);
  return {
    ...base,
    child: { layout: "struct", type: entryType(type), length: entries.length, nullCount: 0, validity: null, children },
  };
}

function build(source: Source): Column {
  const { type, values } = source;
  const plain = plainColumn(type, values, source.options.allocate);
  if (plain) return plain;
  switch (type.kind) {
    case "null":
      visit(source, "null", () => false);
      return nullColumn(type, values.length);
    case "boolean": {
      const bits = newBitmap(values.length);
      const validity = visit(source, "true or false", (value, row) => {
        if (value === true) setBit(bits, row);
        return typeof value === "boolean";
      });
      return booleanColumn(bits, values.length, validity);
    }
    case "string":
    case "binary":
      return buildBytes(source);
    case "variant":
      return buildVariant(source);
    case "struct":
      return buildStruct(source, type.fields);
    case "list":
    case "map":
      return buildList(source, type);
    default: {
      const out = newValues(type, values.length);
      const { expected, write } = scalarWriter(type, out, source.options.timeZone);
      return fixedColumn(type, out, visit(source, expected, write));
    }
  }
}

/** Builds a column with no check of NOT NULL fields. */
export function buildColumn(
  type: DataType,
  values: readonly unknown[],
  place: Place,
  options: FromValuesOptions = {},
): Column {
  return build({ type, values, place, options });
}

/** Builds a column from exact values. A value that does not fit is an error, never bent. */
export function columnFromValues(type: DataType, values: readonly unknown[], options: FromValuesOptions = {}): Column {
  checkOptions("columnFromValues", options, ["timeZone", "firstRow", "ignoreEmpty", "allocate"]);
  const place = topPlace([], options.firstRow);
  const column = build({ type, values, place, options });
  checkNulls(column, type, place, null);
  return column;
}

/** Builds a batch from objects. Names match ignoring case, a missing one is null, and an unknown one is an error. */
export function batchFromRows(rows: readonly unknown[], schema: Schema, options: FromValuesOptions = {}): Batch {
  const absent = rows.findIndex((row) => row === null || row === undefined);
  if (absent >= 0)
    throw errorAt(
      topPlace([], options.firstRow),
      absent,
      "INVALID_VALUE",
      `${rows[absent]} is not a row. Expected an object.`,
    );
  const { children } = columnFromValues(structOf(schema.fields), rows, options) as StructColumn;
  return { schema, rowCount: rows.length, columns: children };
}
