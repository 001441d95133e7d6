import { VarveError } from "@varve/base";
import { batchAsStruct, childColumn, isValid, maskColumn, unknownColumn } from "./access.ts";
import { bytesColumn, bytesOf, checkOffset, fixedColumn, newValues, nullColumn, setLong, wordsOf } from "./build.ts";
import type { Batch, Column, FixedColumn, ListColumn, StructColumn } from "./column.ts";
import { buildColumn } from "./from-values.ts";
import { JsonNumber } from "./json-number.ts";
import { listEntries } from "./not-null.ts";
import { entryPlace, errorAt, fieldPlace, type Place, topPlace } from "./place.ts";
import {
  byteWidth,
  childFields,
  entryType,
  findField,
  formatPath,
  isFloat,
  isInteger,
  isNested,
  sameType,
  structOf,
} from "./schema.ts";
import { decodeDictionary } from "./select.ts";
import { valuesOf } from "./to-values.ts";
import { formatType } from "./type-text.ts";
import type { ColumnPath, DataType, Field, ListType, MapType, Schema } from "./types.ts";
import { isValidUtf8 } from "./utf8.ts";

function isNumeric(type: DataType): boolean {
  return isInteger(type) || isFloat(type) || type.kind === "decimal";
}

/** Widens integers of up to 32 bits, and floats, where every value is known to fit. */
function widen(column: FixedColumn, type: DataType): Column | undefined {
  const from = column.type;
  const fromInteger = isInteger(from) && byteWidth(from) <= 4;
  const toWiderInteger = type.kind.startsWith("int") && isInteger(type) && byteWidth(type) > byteWidth(from);
  if (!(type.kind === "float64" ? fromInteger || from.kind === "float32" : fromInteger && toWiderInteger))
    return undefined;
  const source = column.values as Int32Array;
  const values = newValues(type, column.length);
  if (type.kind === "int64") {
    const words = wordsOf(values);
    for (let row = 0; row < source.length; row++) {
      words[row * 2] = source[row]!;
      words[row * 2 + 1] = source[row]! < 0 ? -1 : 0;
    }
  } else {
    (values as Float64Array).set(source);
  }
  return fixedColumn(type, values, column.validity);
}

/** Narrows longs to ints when every one fits; the general path finds and names one that does not. */
function narrow(column: FixedColumn, type: DataType): Column | undefined {
  if (column.type.kind !== "int64" || type.kind !== "int32") return undefined;
  const words = wordsOf(column.values);
  const values = new Int32Array(column.length);
  for (let row = 0; row < values.length; row++) {
    values[row] = words[row * 2]!;
    if (words[row * 2 + 1] !== words[row * 2]! >> 31 && isValid(column, row)) return undefined;
  }
  return fixedColumn(type, values, column.validity);
}

/** Makes longs of doubles when every one is a safe integer, as `narrow` does. */
function wholeDoubles(column: FixedColumn, type: DataType): Column | undefined {
  if (column.type.kind !== "float64" || type.kind !== "int64") return undefined;
  const source = column.values as Float64Array;
  const values = new BigInt64Array(column.length);
  const words = wordsOf(values);
  for (let row = 0; row < values.length; row++) {
    const value = source[row]!;
    if (!Number.isSafeInteger(value) && isValid(column, row)) return undefined;
    setLong(words, row * 2, value);
  }
  return fixedColumn(type, values, column.validity);
}

/** Changes the unit of timestamps when every one fits, as `narrow` does. */
function rescaleTicks(column: FixedColumn, type: DataType): Column | undefined {
  const from = column.type;
  if (from.kind !== "timestamp" || type.kind !== "timestamp" || from.utc !== type.utc || type.unit !== "micro")
    return undefined;
  const source = column.values as BigInt64Array;
  const values = new BigInt64Array(column.length);
  const fromMillis = from.unit === "milli";
  for (let row = 0; row < values.length; row++) {
    const ticks = source[row]!;
    values[row] = fromMillis ? ticks * 1000n : ticks / 1000n;
    if ((fromMillis ? values[row]! / 1000n : values[row]! * 1000n) !== ticks && isValid(column, row)) return undefined;
  }
  return fixedColumn(type, values, column.validity);
}

function conformBytes(column: Column, type: DataType, place: Place): Column | undefined {
  const from = column.type.kind;
  if (column.layout === "fixed" && type.kind === "binary" && (from === "fixedBinary" || from === "uuid")) {
    const width = byteWidth(column.type);
    checkOffset(column.length * width);
    const offsets = Int32Array.from({ length: column.length + 1 }, (_, row) => row * width);
    return bytesColumn(type, offsets, bytesOf(column.values), column.validity);
  }
  if ((from !== "string" && from !== "binary") || (type.kind !== "string" && type.kind !== "binary")) return undefined;
  const plain = decodeDictionary(column);
  if (plain.layout === "bytes" && type.kind === "string") {
    for (let row = 0; row < plain.length; row++) {
      if (isValid(plain, row) && !isValidUtf8(plain.data, plain.offsets[row], plain.offsets[row + 1])) {
        throw errorAt(place, row, "INVALID_VALUE", "The bytes are not valid UTF-8, so they are not a string.");
      }
    }
  }
  return { ...plain, type };
}

/** Whether the exact values of one type are a meaningful input for another, each to be checked as it is stored. */
function convertsByValue(from: DataType, to: DataType): boolean {
  if (isNumeric(from)) return isNumeric(to);
  if (from.kind === "uuid") return to.kind === "string";
  if (from.kind === "binary") return to.kind === "fixedBinary";
  if (from.kind === "time") return to.kind === "time";
  return to.kind === "timestamp" && (from.kind === "date" ? !to.utc : from.kind === "timestamp" && from.utc === to.utc);
}

function conformLeaf(column: Column, type: DataType, place: Place): Column | undefined {
  const from = column.type;
  if (sameType(from, type)) return column;
  if (column.layout === "fixed") {
    const onlyLonger =
      from.kind === "decimal" &&
      type.kind === "decimal" &&
      from.scale === type.scale &&
      from.precision < type.precision;
    if (onlyLonger && byteWidth(from) === byteWidth(type)) return { ...column, type };
    const converted =
      widen(column, type) ?? narrow(column, type) ?? wholeDoubles(column, type) ?? rescaleTicks(column, type);
    if (converted) return converted;
  }
  if (!convertsByValue(from, type)) return conformBytes(column, type, place);
  const values = valuesOf(column);
  if (from.kind !== "decimal") return buildColumn(type, values, place);
  return buildColumn(
    type,
    values.map((text, row) => (text === null ? null : decimalInput(String(text), type, place, row))),
    place,
  );
}

function decimalInput(text: string, type: DataType, place: Place, row: number): JsonNumber {
  if (isFloat(type) && text.replace(/^[-0.]+|\./g, "").replace(/0+$/, "").length > 15) {
    throw errorAt(place, row, "INVALID_VALUE", `${text} has more digits than a ${formatType(type)} keeps.`);
  }
  return new JsonNumber(text);
}

function conformStruct(column: StructColumn, type: DataType, place: Place): Column {
  const fields = childFields(type);
  const children: (Column | undefined)[] = fields.map(() => undefined);
  for (const [index, { name }] of childFields(column.type).entries()) {
    const position = findField(fields, name);
    if (position < 0) throw unknownColumn([...place.path, name], fields);
    if (children[position] !== undefined) {
      const path = formatPath([...place.path, name]);
      throw new VarveError("SCHEMA_MISMATCH", `The data has column ${path} twice; names ignore case.`, {
        column: path,
      });
    }
    children[position] = conformChild(column, index, fields[position]!, place);
  }
  return {
    ...column,
    type,
    children: children.map((child, index) => child ?? nullColumn(fields[index]!.type, column.length)),
  };
}

function conformChild(parent: StructColumn, index: number, { name, type }: Field, place: Place): Column {
  const child = parent.children[index]!;
  // What lies under a null struct is not data, and must not fail a conversion.
  return conform(sameType(child.type, type) ? child : childColumn(parent, index), type, fieldPlace(place, name));
}

function conformList(column: ListColumn, type: ListType | MapType, place: Place): Column {
  const unchanged = sameType(column.type, type);
  const { entries, present } = listEntries(column, unchanged ? null : column.validity);
  const inner = entryPlace(place, column.offsets);
  const part = (child: Column, { name, type }: Field): Column =>
    conform(maskColumn(child, present), type, fieldPlace(inner, name));
  const base = column.offsets[0]!;
  const offsets = base === 0 ? column.offsets : column.offsets.map((offset) => offset - base);
  if (type.kind === "list") return { ...column, type, offsets, child: part(entries, type.element) };
  const pairs = entries as StructColumn;
  const children = [part(pairs.children[0]!, type.key), part(pairs.children[1]!, type.value)];
  return { ...column, type, offsets, child: { ...pairs, type: entryType(type), children } };
}

function conform(column: Column, type: DataType, place: Place): Column {
  const from = column.type;
  if (from === type) return column;
  if (from.kind === "null") return nullColumn(type, column.length);
  if (
    column.layout === "struct" &&
    (type.kind === from.kind || (type.kind === "variant" && column.children.length === 2))
  ) {
    return conformStruct(column, type, place);
  }
  if (column.layout === "list" && (type.kind === "list" || type.kind === "map") && type.kind === from.kind) {
    return conformList(column, type, place);
  }
  const converted = isNested(from) || isNested(type) ? undefined : conformLeaf(column, type, place);
  if (converted) return converted;
  const facts = { column: formatPath(place.path), expected: formatType(type), found: formatType(from) };
  const problem = `Column ${facts.column} is of type ${facts.expected}, but the data holds ${facts.found}.`;
  throw new VarveError("SCHEMA_MISMATCH", `${problem} Cast it first.`, { ...facts, reason: problem });
}

/**
 * Converts a column to another type without changing any value: an int becomes a long, and 2.0 an int, but 2.7 is an
 * error. Struct fields match by name, ignoring case; missing ones are null. NOT NULL is left to `checkNotNull`.
 */
export function conformColumn(column: Column, type: DataType, path: ColumnPath = []): Column {
  return conform(column, type, topPlace(path));
}

/** Conforms each column of a batch. `firstRow` is the number that errors give to its first row. */
export function conformBatch(batch: Batch, schema: Schema, firstRow = 0): Batch {
  const uneven =
    batch.columns.length !== batch.schema.fields.length ||
    batch.columns.some((column) => column.length !== batch.rowCount);
  if (uneven)
    throw new VarveError(
      "INVALID_VALUE",
      "A batch must have one column of rowCount rows for each field of its schema.",
    );
  if (batch.schema === schema) return batch;
  const { children } = conformStruct(
    batchAsStruct(batch),
    structOf(schema.fields),
    topPlace([], firstRow),
  ) as StructColumn;
  return { schema, rowCount: batch.rowCount, columns: children };
}
