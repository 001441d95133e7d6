import type { Column } from "./column.ts";
import type { Convert } from "./convert.ts";
import { sliceColumn } from "./select.ts";
import { readValues } from "./value-readers.ts";
import { decodeVariant } from "./variant/index.ts";

export function valuesOf(column: Column, convert: Convert = "exact"): unknown[] {
  return readValues(column, convert, decodeVariant);
}

export function valueAt(column: Column, row: number, convert: Convert = "exact"): unknown {
  return valuesOf(sliceColumn(column, row, row + 1), convert)[0];
}
