import { batchAsStruct, isValid } from "./access.ts";
import type { Batch, BytesColumn, Column, DictionaryColumn } from "./column.ts";
import { byteWidth } from "./schema.ts";
import { sliceBatch } from "./select.ts";

/** Spelling out dictionary entries no longer than this changes the size of some rows too little to count. */
export const LONG_ENTRY_BYTES = 64;

function rangeBytes(column: Column, start: number, end: number): number {
  const rows = end - start;
  const validity = column.validity === null ? 0 : Math.ceil(rows / 8);
  switch (column.layout) {
    case "null":
      return validity;
    case "bits":
      return validity + Math.ceil(rows / 8);
    case "fixed":
      return validity + rows * byteWidth(column.type);
    case "bytes":
      return validity + rows * 4 + column.offsets[end]! - column.offsets[start]!;
    case "dictionary": {
      // Slices share one dictionary, so each is charged only for the entries that it could use.
      const entries = Math.min(rows, column.dictionary.length);
      return validity + rows * 4 + rangeBytes(column.dictionary, 0, entries);
    }
    case "list":
      return validity + rows * 4 + rangeBytes(column.child, column.offsets[start]!, column.offsets[end]!);
    case "struct":
      return column.children.reduce((sum, child) => sum + rangeBytes(child, start, end), validity);
  }
}

/** About how much memory the rows take, leaving out the rest of any buffer that they are a view of. */
export function columnBytes(column: Column): number {
  return rangeBytes(column, 0, column.length);
}

export function batchBytes(batch: Batch): number {
  return columnBytes(batchAsStruct(batch));
}

const longestEntries = /* @__PURE__ */ new WeakMap<BytesColumn, number>();

function longestEntry(dictionary: BytesColumn): number {
  let longest = longestEntries.get(dictionary);
  if (longest !== undefined) return longest;
  const { offsets, length } = dictionary;
  longest = 0;
  for (let entry = 0; entry < length; entry++) longest = Math.max(longest, offsets[entry + 1]! - offsets[entry]!);
  longestEntries.set(dictionary, longest);
  return longest;
}

function usedEntryBytes(column: DictionaryColumn, start: number, end: number, longerThan: number): number {
  const { indices, dictionary } = column;
  const { offsets, length } = dictionary;
  const mean = (offsets[length]! - offsets[0]!) / length;
  if (longestEntry(dictionary) <= 4 * Math.max(mean, LONG_ENTRY_BYTES))
    return mean > longerThan ? mean * (end - start) * (1 - column.nullCount / column.length) : 0;
  // The mean says nothing when most rows may point at one long entry among many short ones.
  let total = 0;
  for (let row = start; row < end; row++) {
    const bytes = offsets[indices[row]! + 1]! - offsets[indices[row]!]!;
    if (bytes > longerThan && isValid(column, row)) total += bytes;
  }
  return total;
}

/**
 * About what a range of rows gains if its dictionaries' values are spelled out.
 * @param longerThan Leaves out entries that have no more bytes than this.
 */
export function spelledOutBytes(column: Column, start: number, end: number, longerThan = 0): number {
  if (column.layout === "list") {
    return spelledOutBytes(column.child, column.offsets[start]!, column.offsets[end]!, longerThan);
  }
  if (column.layout === "struct") {
    return column.children.reduce((sum, child) => sum + spelledOutBytes(child, start, end, longerThan), 0);
  }
  if (column.layout !== "dictionary" || end === start || column.dictionary.length === 0) return 0;
  return usedEntryBytes(column, start, end, longerThan);
}

function plainRangeBytes(rows: Column, start: number, end: number): number {
  return rangeBytes(rows, start, end) + spelledOutBytes(rows, start, end, LONG_ENTRY_BYTES);
}

/** About how much memory the rows can come to take, which is when their long dictionary values are spelled out. */
export function plainBytes(batch: Batch): number {
  return plainRangeBytes(batchAsStruct(batch), 0, batch.rowCount);
}

/** The batch in slices of at most `maxRows` rows and, unless one row alone is larger, `maxBytes` of `plainBytes`. */
export function* splitBatch(batch: Batch, maxBytes: number, maxRows: number = batch.rowCount): Generator<Batch> {
  if (!(batch.rowCount > maxRows || plainBytes(batch) > maxBytes)) return yield batch;
  const rows = batchAsStruct(batch);
  for (let start = 0, end = 0; start < batch.rowCount; start = end) {
    const last = Math.min(batch.rowCount, start + maxRows);
    const fits = (until: number): boolean => until <= last && plainRangeBytes(rows, start, until) <= maxBytes;
    // Doubling first keeps the cost of a slice in step with its own size.
    let step = 1;
    while (fits(start + 2 * step)) step *= 2;
    for (end = start + step; step > 1; ) {
      step /= 2;
      if (fits(end + step)) end += step;
    }
    yield sliceBatch(batch, start, end);
  }
}
