import {
  type Batch,
  type Bitmap,
  type BytesColumn,
  type Column,
  type ColumnPath,
  childColumn,
  findField,
  isValid,
  newBitmap,
  wordsOf,
} from "@varve/columnar";
import { corruptLog } from "./errors.ts";

/** A nested field, null wherever a parent is. Undefined if it was not written, not read, or holds only nulls. */
export function descend(column: Column | undefined, path: ColumnPath): Column | undefined {
  let found = column;
  for (const name of path) {
    if (found?.layout !== "struct" || found.type.kind !== "struct") return undefined;
    const index = findField(found.type.fields, name);
    found = index < 0 ? undefined : childColumn(found, index);
  }
  return found === undefined || found.nullCount === found.length ? undefined : found;
}

export function columnNamed(batch: Batch, name: string): Column | undefined {
  return descend(batch.columns[findField(batch.schema.fields, name)], []);
}

export function presentRows(column: Column): Bitmap {
  return column.validity ?? newBitmap(column.length, true);
}

/** Text in either layout: row `i` is entry `indices[i]` of the bytes, or entry `i` where there are no indices. */
export interface TextView extends Pick<BytesColumn, "offsets" | "data"> {
  readonly indices: Int32Array | undefined;
}

export function textView(column: Column, name: string): TextView {
  if (column.layout === "bytes") return { offsets: column.offsets, data: column.data, indices: undefined };
  if (column.layout !== "dictionary") throw corruptLog(`a checkpoint's ${name} is not text`, { field: name });
  return { offsets: column.dictionary.offsets, data: column.dictionary.data, indices: column.indices };
}

/** An integer column as doubles. Nulls, and a column that is absent or of another type, give `missing`. */
export function numbersOf(column: Column | undefined, length: number, missing: number): Float64Array {
  const numbers = new Float64Array(length).fill(missing);
  if (column?.layout !== "fixed") return numbers;
  const wide = column.type.kind === "int64";
  if (!wide && column.type.kind !== "int32") return numbers;
  const words = wordsOf(column.values);
  for (let row = 0; row < length; row++) {
    if (isValid(column, row))
      numbers[row] = wide ? words[2 * row + 1]! * 2 ** 32 + (words[2 * row]! >>> 0) : words[row]!;
  }
  return numbers;
}

/** Stays within a small integer, so that it can key a Map without being boxed. */
export function hashBytes(data: Uint8Array, start: number, end: number): number {
  let hash = end - start;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    hash = Math.imul(
      hash ^ (data[at]! | (data[at + 1]! << 8) | (data[at + 2]! << 16) | (data[at + 3]! << 24)),
      0x9e3779b1,
    );
    hash ^= hash >>> 15;
  }
  for (; at < end; at++) hash = Math.imul(hash ^ data[at]!, 0x9e3779b1);
  return (hash ^ (hash >>> 15)) & 0x3fffffff;
}

export function bytesEqual(
  data: Uint8Array,
  start: number,
  end: number,
  other: Uint8Array,
  otherStart = 0,
  otherEnd: number = other.length,
): boolean {
  if (end - start !== otherEnd - otherStart) return false;
  for (let at = start, to = otherStart; at < end; at++, to++) if (data[at] !== other[to]) return false;
  return true;
}
