import type { Kernels } from "@varve/base";
import {
  type Batch,
  type Bitmap,
  bitsToIndices,
  bytesOf,
  byteWidth,
  type Column,
  clearBit,
  concatColumns,
  type FixedColumn,
  fixedColumn,
  isValid,
  newBitmap,
  newValues,
  setBit,
  sliceBatch,
  takeBatch,
  takeColumn,
} from "@varve/columnar";
import { gatherColumn } from "./gather.ts";

/** The entries of `list` at some positions. An undefined list is 0, 1, 2 and so on. */
export function pick(list: Int32Array | undefined, positions: Int32Array): Int32Array {
  if (list === undefined) return positions;
  const picked = new Int32Array(positions.length);
  for (let index = 0; index < picked.length; index++) picked[index] = list[positions[index]!]!;
  return picked;
}

export function allRows(count: number): Int32Array {
  const rows = new Int32Array(count);
  for (let row = 0; row < count; row++) rows[row] = row;
  return rows;
}

/** Sets the bits of the rows in each list. */
export function maskOf(rowCount: number, ...lists: Int32Array[]): Bitmap {
  const mask = newBitmap(rowCount);
  for (const rows of lists) for (let index = 0; index < rows.length; index++) setBit(mask, rows[index]!);
  return mask;
}

/** Where each of `some` stands in `all`. Both ascend. */
export function ranksIn(all: Int32Array, some: Int32Array): Int32Array {
  const ranks = new Int32Array(some.length);
  let rank = 0;
  // A piece of a long list may start anywhere in it.
  for (let high = all.length; some.length > 0 && rank < high; ) {
    const middle = (rank + high) >>> 1;
    if (all[middle]! < some[0]!) rank = middle + 1;
    else high = middle;
  }
  for (let index = 0; index < some.length; index++) {
    while (all[rank]! < some[index]!) rank++;
    ranks[index] = rank;
  }
  return ranks;
}

/** The indices of the values that lie from `start` up to `end`. */
export function indicesWithin(values: Int32Array, start: number, end: number): Int32Array {
  const bits = newBitmap(values.length);
  for (let index = 0; index < values.length; index++)
    if (values[index]! >= start && values[index]! < end) setBit(bits, index);
  return bitsToIndices(bits, values.length);
}

/** Some distinct rows, given in ascending order. Consecutive ones are not copied. */
export function rowsAt(batch: Batch, rows: Int32Array): Batch {
  const [first = 0, last = -1] = [rows[0], rows.at(-1)];
  return last - first + 1 === rows.length ? sliceBatch(batch, first, last + 1) : takeBatch(batch, rows);
}

function overwriteRows(column: FixedColumn, rows: Int32Array, values: FixedColumn): Column {
  const out = newValues(column.type, column.length);
  const [to, from, width] = [bytesOf(out), bytesOf(values.values), byteWidth(column.type)];
  to.set(bytesOf(column.values));
  const validity = column.validity ? new Uint8Array(column.validity) : newBitmap(column.length, true);
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    for (let byte = 0; byte < width; byte++) to[row * width + byte] = from[index * width + byte]!;
    (isValid(values, index) ? setBit : clearBit)(validity, row);
  }
  return fixedColumn(column.type, out, validity);
}

/** `column` with each of some distinct rows replaced by the value at its index. */
export function replaceRows(column: Column, rows: Int32Array, values: Column): Column {
  if (rows.length === column.length && rows.every((row, index) => row === index)) return values;
  if (column.layout === "fixed" && values.layout === "fixed" && rows.length < column.length / 4)
    return overwriteRows(column, rows, values);
  return takeColumn(concatColumns([column, values]), withReplacements(column.length, rows));
}

/** As `replaceRows`, on the addon's threads where that pays. */
export async function replaceRowsOn(
  kernels: Partial<Kernels>,
  column: Column,
  rows: Int32Array,
  values: Column,
): Promise<Column> {
  const isQuick = rows.length === column.length || (column.layout === "fixed" && rows.length < column.length / 16);
  // The addon would spell out a dictionary, whose values may be long.
  const isShared = column.layout === "dictionary" || values.layout === "dictionary";
  if (!kernels.gather || isQuick || isShared) return replaceRows(column, rows, values);
  return gatherColumn(kernels, [column, values], withReplacements(column.length, rows));
}

/** Rows of a column followed by its new values. */
function withReplacements(length: number, rows: Int32Array): Int32Array {
  const indices = allRows(length);
  for (let index = 0; index < rows.length; index++) indices[rows[index]!] = length + index;
  return indices;
}
