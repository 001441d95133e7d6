import { VarveError } from "@varve/base";
import { countBits, fillBits, newBitmap, setBit } from "./bitmap.ts";
import type { Bitmap, BooleanColumn, BytesColumn, Column, FixedColumn, FixedValues } from "./column.ts";
import { formatType } from "./ddl.ts";
import { byteWidth, childFields, entryType } from "./schema.ts";
import type { DataType } from "./types.ts";
import { writeUtf8 } from "./utf8.ts";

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
      if (byteWidth(type) === 0) throw new TypeError(`The type ${formatType(type)} has no fixed width.`);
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

const MAX_OFFSET = 2 ** 31 - 1;

/** Refuses a count of bytes or list entries that 32-bit offsets cannot address. */
export function checkOffset(total: number): number {
  if (total <= MAX_OFFSET) return total;
  throw new VarveError("COLUMN_TOO_LARGE", "One column of a batch would pass 2 GiB; use smaller batches.");
}

/** Builds a string or binary column row by row. */
export class BytesBuilder {
  readonly #type: DataType;
  #offsets: Int32Array;
  #data: Uint8Array;
  #validity: Bitmap | null = null;
  #length = 0;
  #size = 0;

  constructor(type: DataType, expectedRows = 16, expectedBytes = 256) {
    this.#type = type;
    this.#data = new Uint8Array(Math.min(expectedBytes, MAX_OFFSET));
    this.#offsets = new Int32Array(expectedRows + 1);
  }

  append(bytes: Uint8Array, start = 0, end: number = bytes.length): void {
    this.#reserve(end - start);
    const data = this.#data;
    if (end - start > 32) data.set(bytes.subarray(start, end), this.#size);
    else for (let from = start, to = this.#size; from < end; ) data[to++] = bytes[from++]!;
    this.#size += end - start;
    this.#endRow(true);
  }

  appendText(text: string): void {
    this.#reserve(text.length * 3);
    this.#size = writeUtf8(text, this.#data, this.#size);
    this.#endRow(true);
  }

  appendNull(): void {
    if (this.#validity === null) {
      this.#validity = newBitmap(this.#offsets.length);
      fillBits(this.#validity, 0, this.#length);
    }
    this.#endRow(false);
  }

  finish(): BytesColumn {
    const offsets = this.#offsets.subarray(0, this.#length + 1);
    return bytesColumn(this.#type, offsets, this.#data.subarray(0, this.#size), this.#validity);
  }

  #reserve(bytes: number): void {
    const needed = this.#size + bytes;
    if (needed <= this.#data.length) return;
    const data = new Uint8Array(Math.max(needed, Math.min(this.#data.length * 2, MAX_OFFSET)));
    data.set(this.#data.subarray(0, this.#size));
    this.#data = data;
  }

  #endRow(present: boolean): void {
    if (this.#length + 1 === this.#offsets.length) {
      const offsets = new Int32Array(this.#offsets.length * 2);
      offsets.set(this.#offsets);
      this.#offsets = offsets;
      if (this.#validity !== null) {
        const validity = newBitmap(offsets.length);
        validity.set(this.#validity);
        this.#validity = validity;
      }
    }
    if (present && this.#validity !== null) setBit(this.#validity, this.#length);
    this.#offsets[++this.#length] = checkOffset(this.#size);
  }
}
