import { isValid } from "./access.ts";
import { bitsToIndices, countBits, newBitmap, sliceBits } from "./bitmap.ts";
import { bytesOf, checkOffset, newValues, nullColumn, nulls, wordsOf } from "./build.ts";
import type { Batch, Bitmap, BytesColumn, Column, DictionaryColumn, FixedColumn, FixedValues } from "./column.ts";
import { byteWidth } from "./schema.ts";

/** The rows from `start` up to `end`, sharing the column's memory. */
export function sliceColumn(column: Column, start: number, end: number): Column {
  if (!(start >= 0 && start <= end && end <= column.length)) {
    throw new RangeError(`Rows ${start} to ${end} are not within a column of ${column.length}.`);
  }
  const length = end - start;
  if (length === column.length) return column;
  const { validity, nullCount } = nulls(column.validity && sliceBits(column.validity, start, length), length);
  switch (column.layout) {
    case "null":
      return { ...column, length, validity, nullCount };
    case "bits":
      return { ...column, length, validity, nullCount, values: sliceBits(column.values, start, length) };
    case "fixed": {
      const stride = column.values.length / column.length;
      return { ...column, length, validity, nullCount, values: column.values.subarray(start * stride, end * stride) };
    }
    case "bytes":
    case "list":
      return { ...column, length, validity, nullCount, offsets: column.offsets.subarray(start, end + 1) };
    case "dictionary":
      return { ...column, length, validity, nullCount, indices: column.indices.subarray(start, end) };
    case "struct": {
      const children = column.children.map((child) => sliceColumn(child, start, end));
      return { ...column, length, validity, nullCount, children };
    }
  }
}

/** Gathers bits; a negative index gives 0, and a null bitmap reads as all ones. */
function takeBits(bits: Bitmap | null, indices: Int32Array): Bitmap {
  const out = newBitmap(indices.length);
  for (let i = 0; i < indices.length; i++) {
    const row = indices[i]!;
    if (row >= 0) out[i >>> 3]! |= (bits === null ? 1 : (bits[row >>> 3]! >>> (row & 7)) & 1) << (i & 7);
  }
  return out;
}

function takeWords(from: Int32Array, stride: number, indices: Int32Array, out: Int32Array): Int32Array {
  if (stride === 1) {
    for (let i = 0; i < indices.length; i++) {
      const row = indices[i]!;
      if (row >= 0) out[i] = from[row]!;
    }
    return out;
  }
  for (let i = 0; i < indices.length; i++) {
    const source = indices[i]! * stride;
    if (source < 0) continue;
    const target = i * stride;
    out[target] = from[source]!;
    out[target + 1] = from[source + 1]!;
    for (let word = 2; word < stride; word++) out[target + word] = from[source + word]!;
  }
  return out;
}

function longsOf({ buffer, byteOffset, length }: FixedValues): BigInt64Array {
  return new BigInt64Array(buffer, byteOffset, length);
}

/** Optimised code moves these without making a BigInt, two to three times as fast as pairs of words. */
function takeLongs(from: BigInt64Array, indices: Int32Array, out: BigInt64Array): void {
  for (let i = 0; i < indices.length; i++) {
    const row = indices[i]!;
    if (row >= 0) out[i] = from[row]!;
  }
}

function takeFixed(column: FixedColumn, indices: Int32Array): FixedValues {
  const width = byteWidth(column.type);
  const values = newValues(column.type, indices.length);
  if (width === 8 && column.values.BYTES_PER_ELEMENT === 8) {
    takeLongs(longsOf(column.values), indices, longsOf(values));
    return values;
  }
  if (column.values.BYTES_PER_ELEMENT >= 4) {
    takeWords(wordsOf(column.values), width / 4, indices, wordsOf(values));
    return values;
  }
  const from = bytesOf(column.values);
  const out = bytesOf(values);
  for (let i = 0; i < indices.length; i++) {
    const source = indices[i]! * width;
    if (source >= 0) for (let byte = 0; byte < width; byte++) out[i * width + byte] = from[source + byte]!;
  }
  return values;
}

function takeOffsets(from: Int32Array, indices: Int32Array): Int32Array {
  const offsets = new Int32Array(indices.length + 1);
  let total = 0;
  for (let i = 0; i < indices.length; i++) {
    const row = indices[i]!;
    if (row >= 0) total += from[row + 1]! - from[row]!;
    offsets[i + 1] = total;
  }
  checkOffset(total);
  return offsets;
}

const STEP_BYTES = 8;

function takeBytes(column: BytesColumn, indices: Int32Array): Pick<BytesColumn, "offsets" | "data"> {
  const { offsets: starts, data: from } = column;
  const offsets = takeOffsets(starts, indices);
  const size = offsets[indices.length]!;
  // Short values go eight bytes at a time. What runs past a value's end is overwritten by the next, or lands in the slack.
  const data = new Uint8Array(size + STEP_BYTES);
  const reader = new DataView(from.buffer, from.byteOffset, from.length);
  const writer = new DataView(data.buffer);
  const lastSafeEnd = from.length - STEP_BYTES;
  for (let i = 0; i < indices.length; i++) {
    let to = offsets[i]!;
    const end = offsets[i + 1]!;
    if (end === to) continue;
    let source = starts[indices[i]!]!;
    if (end - to > 128) {
      data.set(from.subarray(source, source + end - to), to);
    } else if (source + end - to > lastSafeEnd) {
      while (to < end) data[to++] = from[source++]!;
    } else {
      for (; to < end; to += STEP_BYTES, source += STEP_BYTES) {
        writer.setInt32(to, reader.getInt32(source, true), true);
        writer.setInt32(to + 4, reader.getInt32(source + 4, true), true);
      }
    }
  }
  return { offsets, data: data.subarray(0, size) };
}

function take(column: Column, indices: Int32Array, hasGaps: boolean): Column {
  const length = indices.length;
  const validity = hasGaps || column.validity !== null ? takeBits(column.validity, indices) : null;
  const base = { length, ...nulls(validity, length) };
  switch (column.layout) {
    case "null":
      return { ...column, ...base };
    case "bits":
      return { ...column, ...base, values: takeBits(column.values, indices) };
    case "fixed":
      return { ...column, ...base, values: takeFixed(column, indices) };
    case "bytes":
      return { ...column, ...base, ...takeBytes(column, indices) };
    case "dictionary":
      return { ...column, ...base, indices: takeWords(column.indices, 1, indices, new Int32Array(length)) };
    case "struct":
      return { ...column, ...base, children: column.children.map((child) => take(child, indices, hasGaps)) };
    case "list": {
      const offsets = takeOffsets(column.offsets, indices);
      const entries = new Int32Array(offsets[length]!);
      for (let i = 0, to = 0; i < length; i++) {
        if (to === offsets[i + 1]) continue;
        for (let from = column.offsets[indices[i]!]!; to < offsets[i + 1]!; ) entries[to++] = from++;
      }
      return { ...column, ...base, offsets, child: take(column.child, entries, false) };
    }
  }
}

/** Checks the indices, and says whether any is -1. */
function checkIndices(indices: Int32Array, length: number): boolean {
  let hasGaps = false;
  for (let i = 0; i < indices.length; i++) {
    const row = indices[i]!;
    if (row >= length || row < -1) throw new RangeError(`Row ${row} is not within a column of ${length}.`);
    if (row < 0) hasGaps = true;
  }
  return hasGaps;
}

/** The rows at `indices`, in that order. An index of -1 gives a null. */
export function takeColumn(column: Column, indices: Int32Array): Column {
  return take(column, indices, checkIndices(indices, column.length));
}

export function filterColumn(column: Column, keep: Bitmap): Column {
  if (countBits(keep, column.length) === column.length) return column;
  return take(column, bitsToIndices(keep, column.length), false);
}

/** One row of a column, `length` times. A string is not copied: the result is a dictionary column. */
export function repeatValue(column: Column, row: number, length: number): Column {
  if (!isValid(column, row)) return nullColumn(column.type, length);
  if (column.layout === "dictionary") return repeatValue(column.dictionary, column.indices[row]!, length);
  const one = takeColumn(column, Int32Array.of(row));
  if (one.layout === "bytes") {
    const indices = new Int32Array(length);
    return { layout: "dictionary", type: column.type, length, nullCount: 0, validity: null, indices, dictionary: one };
  }
  if (one.layout !== "fixed" || length === 0) return take(one, new Int32Array(length), false);
  const values = newValues(column.type, length);
  const bytes = bytesOf(values);
  bytes.set(bytesOf(one.values));
  for (let filled = one.values.byteLength; filled < bytes.length; filled *= 2) bytes.copyWithin(filled, 0, filled);
  return { ...one, length, values };
}

/** Spells out a dictionary column; any other comes back as it is. */
export function decodeDictionary(column: DictionaryColumn | BytesColumn): BytesColumn;
export function decodeDictionary(column: Column): Exclude<Column, DictionaryColumn>;
export function decodeDictionary(column: Column): Column {
  if (column.layout !== "dictionary") return column;
  const { type, length, nullCount, validity } = column;
  const indices =
    validity === null ? column.indices : column.indices.map((index, row) => (isValid(column, row) ? index : -1));
  return { layout: "bytes", type, length, nullCount, validity, ...takeBytes(column.dictionary, indices) };
}

export function sliceBatch(batch: Batch, start: number, end: number): Batch {
  const columns = batch.columns.map((column) => sliceColumn(column, start, end));
  return { schema: batch.schema, rowCount: end - start, columns };
}

export function takeBatch(batch: Batch, indices: Int32Array): Batch {
  const hasGaps = checkIndices(indices, batch.rowCount);
  const columns = batch.columns.map((column) => take(column, indices, hasGaps));
  return { schema: batch.schema, rowCount: indices.length, columns };
}

export function filterBatch(batch: Batch, keep: Bitmap): Batch {
  if (countBits(keep, batch.rowCount) === batch.rowCount) return batch;
  return takeBatch(batch, bitsToIndices(keep, batch.rowCount));
}
