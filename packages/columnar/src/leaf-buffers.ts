// Flat columns as kernels take and give them.
import type { LeafBuffers } from "@varve/base";
import { bytesColumn, bytesOf, nullColumn, viewValues } from "./build.ts";
import type { BooleanColumn, BytesColumn, Column, DictionaryColumn, FixedColumn } from "./column.ts";
import type { DataType } from "./types.ts";

export type FlatColumn = BooleanColumn | FixedColumn | BytesColumn | DictionaryColumn;

/** Shares the column's buffers. */
export function toLeafBuffers(column: FlatColumn): LeafBuffers {
  const { length, nullCount, validity } = column;
  if (column.layout === "bytes")
    return { length, nullCount, validity, offsets: column.offsets, values: column.data, dictionary: null };
  if (column.layout !== "dictionary")
    return { length, nullCount, validity, offsets: null, values: bytesOf(column.values), dictionary: null };
  const { offsets, data } = column.dictionary;
  return { length, nullCount, validity, offsets: null, values: bytesOf(column.indices), dictionary: { offsets, data } };
}

export function fromLeafBuffers(type: DataType, buffers: LeafBuffers): Column {
  const { length, nullCount, validity, values, offsets, dictionary } = buffers;
  const base = { type, length, nullCount, validity };
  if (type.kind === "null") return nullColumn(type, length);
  if (type.kind === "boolean") return { layout: "bits", ...base, values };
  if (type.kind !== "string" && type.kind !== "binary")
    return { layout: "fixed", ...base, values: viewValues(type, values) };
  // A required field has slots under its parent's nulls, which an empty dictionary could not serve.
  if (dictionary === null || dictionary.offsets.length === 1) {
    return { layout: "bytes", ...base, offsets: offsets ?? new Int32Array(length + 1), data: values };
  }
  const indices = new Int32Array(values.buffer, values.byteOffset, length);
  return { layout: "dictionary", ...base, indices, dictionary: bytesColumn(type, dictionary.offsets, dictionary.data) };
}
