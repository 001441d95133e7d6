import { VarveError } from "@varve/base";
import { countBits, newBitmap } from "./bitmap.ts";
import type { Bitmap, BooleanColumn, BytesColumn, Column, FixedColumn, FixedValues } from "./column.ts";
import { byteWidth, childFields, entryType } from "./schema.ts";
import type { DataType } from "./types.ts";

interface ValuesConstructor {
  new (length: number): FixedValues;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): FixedValues;
  readonly BYTES_PER_ELEMENT: number;
}

function valuesConstructor(type: DataType): ValuesConstructor {
  switch (type.kind) {
    case "int8":
      return Int8Array;
    case "int16":
      return Int16Array;
    case "uint16":
    case "float16":
      return Uint16Array;
    case "uint32":
      return Uint32Array;
    case "uint64":
      return BigUint64Array;
    case "float32":
      return Float32Array;
    case "float64":
      return Float64Array;
    case "uint8":
    case "fixedBinary":
    case "uuid":
    case "interval":
      return Uint8Array;
    default:
      if (byteWidth(type) === 0) throw new TypeError(`The type ${type.kind} has no fixed width.`);
      return byteWidth(type) === 4 ? Int32Array : BigInt64Array;
  }
}

/** Views bytes as the values of a fixed-width type, copying them only if they are not aligned. */
export function viewValues(type: DataType, bytes: Uint8Array): FixedValues {
  const Values = valuesConstructor(type);
  const aligned = bytes.byteOffset % Values.BYTES_PER_ELEMENT === 0 ? bytes : new Uint8Array(bytes);
  return new Values(aligned.buffer, aligned.byteOffset, Math.floor(bytes.length / Values.BYTES_PER_ELEMENT));
}

export function newValues(type: DataType, length: number): FixedValues {
  const Values = valuesConstructor(type);
  return new Values((length * byteWidth(type)) / Values.BYTES_PER_ELEMENT);
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** Views values of a width that is a multiple of 4 as 32-bit words, which loops move without making a BigInt. */
export function wordsOf(values: ArrayBufferView): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.byteLength / 4);
}

/** Stores a safe integer as 64 bits. */
export function setLong(words: Int32Array, at: number, value: number): void {
  words[at] = value;
  words[at + 1] = Math.floor(value / 2 ** 32);
}

/** The `validity` and `nullCount` of a column, with a bitmap that has no null dropped. */
export function nulls(validity: Bitmap | null, length: number): { validity: Bitmap | null; nullCount: number } {
  const nullCount = validity === null ? 0 : length - countBits(validity, length);
  return { validity: nullCount === 0 ? null : validity, nullCount };
}

export function fixedColumn(type: DataType, values: FixedValues, validity: Bitmap | null = null): FixedColumn {
  const length = values.byteLength / byteWidth(type);
  return { layout: "fixed", type, length, ...nulls(validity, length), values };
}

export function booleanColumn(values: Bitmap, length: number, validity: Bitmap | null = null): BooleanColumn {
  return { layout: "bits", type: { kind: "boolean" }, length, ...nulls(validity, length), values };
}

export function bytesColumn(
  type: DataType,
  offsets: Int32Array,
  data: Uint8Array,
  validity: Bitmap | null = null,
): BytesColumn {
  const length = offsets.length - 1;
  return { layout: "bytes", type, length, ...nulls(validity, length), offsets, data };
}

/** A column of any type in which every row is null. */
export function nullColumn(type: DataType, length: number): Column {
  const base = { type, length, nullCount: length, validity: length === 0 ? null : newBitmap(length) };
  switch (type.kind) {
    case "null":
      return { layout: "null", ...base };
    case "boolean":
      return { layout: "bits", ...base, values: newBitmap(length) };
    case "string":
    case "binary":
      return { layout: "bytes", ...base, offsets: new Int32Array(length + 1), data: new Uint8Array(0) };
    case "list":
    case "map":
      return { layout: "list", ...base, offsets: new Int32Array(length + 1), child: nullColumn(entryType(type), 0) };
    case "struct":
    case "variant":
      return { layout: "struct", ...base, children: childFields(type).map((child) => nullColumn(child.type, length)) };
    default:
      return { layout: "fixed", ...base, values: newValues(type, length) };
  }
}

export const MAX_OFFSET = 2 ** 31 - 1;

/** Refuses a count of bytes or list entries that 32-bit offsets cannot address. */
export function checkOffset(total: number): number {
  if (total <= MAX_OFFSET) return total;
  throw new VarveError("COLUMN_TOO_LARGE", "One column of a batch would pass 2 GiB; use smaller batches.");
}
