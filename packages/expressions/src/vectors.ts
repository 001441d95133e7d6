import type { LeafBuffers } from "@varve/base";
import {
  andBits,
  type Bitmap,
  type BooleanColumn,
  BytesBuilder,
  type BytesColumn,
  booleanColumn,
  type Column,
  type DataType,
  decodeDictionary,
  type FixedColumn,
  fixedColumn,
  getBit,
  getDecimal,
  newBitmap,
  newValues,
  nullColumn,
  repeatValue,
  setBit,
  setDecimal,
  toLeafBuffers,
  wordsOf,
} from "@varve/columnar";
import { textReader } from "./text-reader.ts";

// Inside the evaluator a column of one row stands for that value in every row.

/** The rows that a kernel computes. Its result is NULL outside `live`, and only a live row may raise an error. */
export interface Rows {
  readonly length: number;
  readonly live: Bitmap | null;
}

/** One value: a bigint for longs, timestamps, durations and unscaled decimals, and a number for other numerics. */
export type Value = boolean | number | bigint | string | Uint8Array;

/** AND a row number with this to find its position in the column. */
export const rowMask = (column: Column): number => (column.length === 1 ? 0 : -1);

export function isLive(live: Bitmap | null, row: number): boolean {
  return live === null || (live[row >>> 3]! & (1 << (row & 7))) !== 0;
}

export function hasBits(bits: Bitmap | null, length: number): boolean {
  if (bits === null) return length > 0;
  const whole = length >>> 3;
  for (let index = 0; index < whole; index++) if (bits[index] !== 0) return true;
  return (length & 7) !== 0 && (bits[whole]! & ((1 << (length & 7)) - 1)) !== 0;
}

export function intersect(a: Bitmap | null, b: Bitmap | null, length: number): Bitmap | null {
  return a === null ? b : b === null ? a : andBits(a, b, length);
}

export function validBits(column: Column, length: number): Bitmap | null {
  return column.validity === null || column.length === length ? column.validity : newBitmap(length);
}

/** The value bits of a boolean column, which mean nothing under a null. */
export function valueBits(column: Column, length: number): Bitmap {
  const { values } = column as BooleanColumn;
  return column.length === length ? values : newBitmap(length, Boolean(getBit(values, 0)));
}

export function trueBits(column: Column, length: number): Bitmap {
  const values = valueBits(column, length);
  return andBits(values, validBits(column, length) ?? values, length);
}

export function expand(column: Column, length: number): Column {
  return column.length === length ? column : repeatValue(column, 0, length);
}

export function plainBytes(column: Column): BytesColumn {
  return decodeDictionary(column) as BytesColumn;
}

/** A flat column as a kernel takes it, with no dictionary. */
export function plainBuffers(column: Column): LeafBuffers | undefined {
  const plain = decodeDictionary(column);
  return plain.layout === "null" || plain.layout === "list" || plain.layout === "struct"
    ? undefined
    : toLeafBuffers(plain);
}

/** A column of 64-bit values or decimals as 32-bit words, the least significant first. */
export function columnWords(column: Column): Int32Array {
  return wordsOf((column as FixedColumn).values);
}

export function int32sOf(column: Column): Int32Array {
  const values = (column as FixedColumn).values as Int32Array | Int16Array | Int8Array;
  return values instanceof Int32Array ? values : new Int32Array(values);
}

export function float64sOf(column: Column): Float64Array {
  const values = (column as FixedColumn).values as Float64Array | Float32Array | Int32Array;
  return values instanceof Float64Array ? values : new Float64Array(values);
}

export const TWO_32 = 4294967296;

/** Stores a whole number below 2^53 as two words. */
export function storeLong(words: Int32Array, at: number, value: number): void {
  words[at] = value;
  words[at + 1] = Math.floor(value / TWO_32);
}

/** Reads one value at a time: the general path, for what has no typed-array kernel. */
export function reader(column: Column): (row: number) => Value {
  const mask = rowMask(column);
  if (column.layout === "bits") return (row) => isLive(column.values, row & mask);
  if (column.layout === "dictionary") {
    const read = reader(column.dictionary);
    return (row) => read(column.indices[row & mask]!);
  }
  let read: (row: number) => Value;
  if (column.layout === "bytes") {
    const { data, offsets } = column;
    read =
      column.type.kind === "string" ? textReader(column) : (row) => data.subarray(offsets[row]!, offsets[row + 1]!);
  } else {
    const fixed = column as FixedColumn;
    read = column.type.kind === "decimal" ? (row) => getDecimal(fixed, row) : (row) => fixed.values[row]!;
  }
  if (mask !== 0) return read;
  const only = read(0);
  return () => only;
}

/** Builds a column from one value for each live row. */
export function build(type: DataType, { length, live }: Rows, compute: (row: number) => Value | null): Column {
  if (type.kind === "null") return nullColumn(type, length);
  if (type.kind === "string" || type.kind === "binary") {
    const builder = new BytesBuilder(type, length);
    for (let row = 0; row < length; row++) {
      const value = isLive(live, row) ? compute(row) : null;
      if (value === null) builder.appendNull();
      else if (typeof value === "string") builder.appendText(value);
      else builder.append(value as Uint8Array);
    }
    return builder.finish();
  }
  const validity = newBitmap(length);
  const values = type.kind === "boolean" ? newBitmap(length) : newValues(type, length);
  for (let row = 0; row < length; row++) {
    const value = isLive(live, row) ? compute(row) : null;
    if (value === null) continue;
    setBit(validity, row);
    if (type.kind === "decimal") setDecimal(values as BigInt64Array, row, value as bigint, type.precision > 38 ? 4 : 2);
    else if (type.kind !== "boolean") values[row] = value as number;
    else if (value) setBit(values as Bitmap, row);
  }
  return type.kind === "boolean"
    ? booleanColumn(values as Bitmap, length, validity)
    : fixedColumn(type, values, validity);
}
