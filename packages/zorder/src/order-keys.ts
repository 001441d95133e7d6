import type { ArrowVector } from "@varve/base";
import { ownColumn } from "./arrow-column.ts";
import { type BytesColumn, type Column, type DictionaryColumn, isNull, lengthOf, type NumberArray } from "./column.ts";
import { CurveError } from "./errors.ts";
import type { Keys } from "./keys.ts";

const SIGN = 1 << 31;
const ALL = 0xffffffff;

/** Values as 64-bit keys in the same order. Where a key cannot hold the whole value, `bytes` settles ties. */
export interface Ordered {
  /** Keys compare only with those of the same family. */
  readonly family: string;
  readonly high: Uint32Array;
  readonly low: Uint32Array;
  readonly bytes: BytesColumn | undefined;
}

function newOrdered(family: string, length: number, bytes?: BytesColumn): Ordered {
  return { family, high: new Uint32Array(length), low: new Uint32Array(length), bytes };
}

function wordsOf(values: NumberArray): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.byteLength / 4);
}

function orderIntegers(values: Int32Array | Uint32Array): Ordered {
  const ordered = newOrdered("integers", values.length);
  const { high, low } = ordered;
  low.set(values);
  for (let row = 0; row < values.length; row++) high[row] = values[row]! < 0 ? ~SIGN : SIGN;
  return ordered;
}

function orderLongs(words: Int32Array, isSigned: boolean): Ordered {
  const ordered = newOrdered(isSigned ? "integers" : "unsigned longs", words.length / 2);
  const { high, low } = ordered;
  const flip = isSigned ? SIGN : 0;
  for (let row = 0; row < high.length; row++) {
    high[row] = words[row * 2 + 1]! ^ flip;
    low[row] = words[row * 2]!;
  }
  return ordered;
}

/** As in Spark, -0 equals 0, and every NaN is the same and the greatest. */
function orderFloats(values: Float64Array): Ordered {
  const ordered = newOrdered("floats", values.length);
  const { high, low } = ordered;
  const words = wordsOf(values);
  for (let row = 0; row < values.length; row++) {
    const flip = values[row]! < 0 ? -1 : 0;
    const isNotANumber = Number.isNaN(values[row]);
    high[row] = isNotANumber ? -1 : (words[row * 2 + 1]! | SIGN) ^ flip;
    low[row] = isNotANumber ? -1 : words[row * 2]! ^ flip;
  }
  return ordered;
}

/** The key is the first eight bytes. */
function orderBytes({ offsets, data }: BytesColumn): Ordered {
  const ordered = newOrdered("bytes", offsets.length - 1, { offsets, data });
  const { high, low } = ordered;
  for (let row = 0; row < high.length; row++) {
    const start = offsets[row]!;
    const size = offsets[row + 1]! - start;
    let first = 0;
    let second = 0;
    for (let i = 0; i < 4; i++) {
      first = (first << 8) | (i < size ? data[start + i]! : 0);
      second = (second << 8) | (i + 4 < size ? data[start + i + 4]! : 0);
    }
    high[row] = first;
    low[row] = second;
  }
  return ordered;
}

function evenOffsets(length: number, width: number): Int32Array {
  const offsets = new Int32Array(length + 1);
  for (let row = 1; row <= length; row++) offsets[row] = row * width;
  return offsets;
}

/** The key is the value, held to the range of 64 bits. */
function orderWideIntegers(words: Int32Array, length: number): Ordered {
  const count = words.length / length;
  const data = new Uint8Array(words.byteLength);
  const view = new DataView(data.buffer);
  const ordered = newOrdered(`${count * 32}-bit integers`, length, { offsets: evenOffsets(length, count * 4), data });
  const { high, low } = ordered;
  for (let row = 0; row < length; row++) {
    const start = row * count;
    let fits = true;
    for (let i = 0; i < count; i++) {
      view.setInt32((start + count - 1 - i) * 4, i === count - 1 ? words[start + i]! ^ SIGN : words[start + i]!);
      fits &&= i < 2 || words[start + i] === words[start + 1]! >> 31;
    }
    const extreme = words[start + count - 1]! < 0 ? 0 : ALL;
    high[row] = fits ? words[start + 1]! ^ SIGN : extreme;
    low[row] = fits ? words[start]! : extreme;
  }
  return ordered;
}

function orderValues(column: Exclude<Column, DictionaryColumn>): Ordered {
  const length = lengthOf(column);
  if ("data" in column) return orderBytes(column);
  if ("layout" in column && column.layout === "bits" && column.values.length * 8 >= length) {
    return orderIntegers(new Int32Array(length).map((_, row) => (isNull(column.values, row) ? 0 : 1)));
  }
  const { values } = column;
  if (values.length !== length) {
    const width = values.length / length;
    if (Number.isInteger(width) && width > 1) {
      if (values instanceof BigInt64Array) return orderWideIntegers(wordsOf(values), length);
      if (values instanceof Uint8Array) return orderBytes({ offsets: evenOffsets(length, width), data: values });
    }
    throw new CurveError("INVALID_VALUE", `${values.length} values do not make a column of ${length} rows.`);
  }
  if (values instanceof BigInt64Array || values instanceof BigUint64Array)
    return orderLongs(wordsOf(values), values instanceof BigInt64Array);
  if (values instanceof Float64Array) return orderFloats(values);
  if (values instanceof Float32Array) return orderFloats(new Float64Array(values));
  return orderIntegers(values instanceof Int32Array || values instanceof Uint32Array ? values : new Int32Array(values));
}

/** A column's ordered values. Row `i` is entry `indices[i]` of them, or entry `i` when there are no indices. */
export function orderColumn(column: Column): { ordered: Ordered; indices: Int32Array | undefined } {
  if (!("indices" in column)) return { ordered: orderValues(column), indices: undefined };
  const ordered = orderValues(column.dictionary);
  const { indices, validity } = column;
  for (let row = 0; row < indices.length; row++) {
    if (indices[row]! >>> 0 >= ordered.high.length && !isNull(validity, row)) {
      throw new CurveError("INVALID_VALUE", `The index in row ${row} is outside the dictionary.`, { row });
    }
  }
  return { ordered, indices };
}

/** Negative, zero or positive as entry `i` of `a` sorts before, with or after entry `j` of `b`. */
export function compareEntries(a: Ordered, i: number, b: Ordered, j: number): number {
  if (a.high[i] !== b.high[j]) return a.high[i]! < b.high[j]! ? -1 : 1;
  if (a.low[i] !== b.low[j]) return a.low[i]! < b.low[j]! ? -1 : 1;
  return a.bytes && b.bytes ? compareBytes(a.bytes, i, b.bytes, j) : 0;
}

function compareBytes(a: BytesColumn, i: number, b: BytesColumn, j: number): number {
  const aStart = a.offsets[i]!;
  const bStart = b.offsets[j]!;
  const aSize = a.offsets[i + 1]! - aStart;
  const bSize = b.offsets[j + 1]! - bStart;
  for (let at = 0; at < aSize && at < bSize; at++) {
    const difference = a.data[aStart + at]! - b.data[bStart + at]!;
    if (difference !== 0) return difference;
  }
  return aSize - bSize;
}

/** A copy of some entries, which keeps nothing else of the column alive. */
export function takeEntries(from: Ordered, entries: readonly number[]): Ordered {
  let bytes: BytesColumn | undefined;
  if (from.bytes) {
    const { offsets: starts, data: source } = from.bytes;
    const offsets = new Int32Array(entries.length + 1);
    for (const [i, entry] of entries.entries()) offsets[i + 1] = offsets[i]! + starts[entry + 1]! - starts[entry]!;
    const data = new Uint8Array(offsets.at(-1)!);
    for (const [i, entry] of entries.entries()) data.set(source.subarray(starts[entry], starts[entry + 1]), offsets[i]);
    bytes = { offsets, data };
  }
  const take = (words: Uint32Array): Uint32Array => Uint32Array.from(entries, (entry) => words[entry]!);
  return { family: from.family, high: take(from.high), low: take(from.low), bytes };
}

/**
 * Keys that never disagree with the order of the values, with nulls first. They tell apart all numbers of up to
 * 64 bits, and strings by their first eight bytes.
 */
export function orderKeys(given: Column | ArrowVector): Keys {
  const column = ownColumn(given);
  const length = lengthOf(column);
  const { ordered, indices } = orderColumn(column);
  const [present, high, low] = [new Uint32Array(length), new Uint32Array(length), new Uint32Array(length)];
  for (let row = 0; row < length; row++) {
    if (isNull(column.validity, row)) continue;
    present[row] = 1;
    high[row] = ordered.high[indices ? indices[row]! : row]!;
    low[row] = ordered.low[indices ? indices[row]! : row]!;
  }
  return [present, high, low];
}
