import { batchAsStruct } from "./access.ts";
import type { Batch, Column } from "./column.ts";
import { byteWidth } from "./schema.ts";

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

/**
 * About what a range of rows gains if its dictionaries' values are spelled out.
 * @param longerThan Leaves out a dictionary whose mean entry has no more bytes than this.
 */
export function spelledOutBytes(column: Column, start: number, end: number, longerThan = 0): number {
  if (column.layout === "list") {
    return spelledOutBytes(column.child, column.offsets[start]!, column.offsets[end]!, longerThan);
  }
  if (column.layout === "struct") {
    return column.children.reduce((sum, child) => sum + spelledOutBytes(child, start, end, longerThan), 0);
  }
  if (column.layout !== "dictionary" || end === start) return 0;
  const { offsets, length } = column.dictionary;
  const entryBytes = (offsets[length]! - offsets[0]!) / length;
  return entryBytes > longerThan ? entryBytes * (end - start) * (1 - column.nullCount / column.length) : 0;
}
