import type { Column } from "./column.ts";
import type { Convert } from "./convert.ts";
import { readValue, readValues } from "./value-readers.ts";
import { decodeVariant } from "./variant/index.ts";

export function valuesOf(column: Column, convert: Convert = "exact"): unknown[] {
  return readValues(column, convert, decodeVariant);
}

export function valueAt(column: Column, row: number, convert: Convert = "exact"): unknown {
  if (!(row >= 0 && row < column.length))
    throw new RangeError(`Row ${row} is not within a column of ${column.length}.`);
  return readValue(column, row, convert, decodeVariant);
}
