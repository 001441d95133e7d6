import { VarveError } from "@varve/base";
import { bytesAt, isValid } from "../access.ts";
import { getBit } from "../bitmap.ts";
import { checkOffset } from "../build.ts";
import type { Column, FixedColumn } from "../column.ts";
import { formatDecimal, getDecimal } from "../decimal.ts";
import { compareText } from "../order.ts";
import { formatType } from "../type-text.ts";
import type { DataType } from "../types.ts";
import { encodeUtf8, writeUtf8 } from "../utf8.ts";
import {
  BASIC_TYPE,
  MAX_DECIMAL_DIGITS,
  MAX_SHORT_STRING,
  PRIMITIVES,
  type Primitive,
  unsignedSize,
  writeUnsigned,
} from "./format.ts";

/** A field of an object: its name, that name's id in the metadata, and the writer's `length` before its value. */
export interface WrittenField {
  readonly name: string;
  readonly id: number;
  readonly start: number;
}

/** The primitive whose data is the very bytes of a column's value. */
function sameBytesAs(type: DataType): Primitive | undefined {
  switch (type.kind) {
    case "int8":
    case "int16":
    case "int32":
    case "int64":
    case "date":
    case "uuid":
      return type.kind;
    case "float32":
      return "float";
    case "float64":
      return "double";
    case "time":
      return type.unit === "micro" ? "time" : undefined;
    case "timestamp":
      if (type.unit === "micro") return type.utc ? "timestamp" : "timestampNtz";
      return type.unit === "milli" ? undefined : type.utc ? "timestampNanos" : "timestampNtzNanos";
    default:
      return undefined;
  }
}

function doesNotFit(value: string, type: string): VarveError {
  return new VarveError("INVALID_VALUE", `${value} does not fit a variant's ${type}; store it as a string.`);
}

/**
 * Writes the value bytes of variants. For an array or an object, write the children one after another, noting
 * `length` before each, and then call `endArray` or `endObject`.
 */
export class VariantWriter {
  #bytes = new Uint8Array(256);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  get length(): number {
    return this.#length;
  }

  /** Gives what was written, as a view that the next write overwrites, and starts afresh. */
  finish(): Uint8Array {
    const value = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    return value;
  }

  /** Copies a value that is already encoded against the same metadata. */
  writeEncoded(value: Uint8Array): void {
    const at = this.#grow(value.length);
    this.#bytes.set(value, at);
  }

  writeNull(): void {
    this.#begin("null");
  }

  writeBoolean(value: boolean): void {
    this.#begin(value ? "true" : "false");
  }

  /** Writes the smallest of int8, int16, int32 and double that holds the number. */
  writeNumber(value: number): void {
    if (Object.is(value, value | 0)) {
      const at = this.#begin(
        value === (value << 24) >> 24 ? "int8" : value === (value << 16) >> 16 ? "int16" : "int32",
      );
      writeUnsigned(this.#bytes, at, this.#length - at, value);
    } else {
      const at = this.#begin("double");
      this.#view.setFloat64(at, value, true);
    }
  }

  /** Writes an int64, or a timestamp as microseconds from 1970. */
  writeLong(value: bigint, type: "int64" | "timestamp" = "int64"): void {
    if (BigInt.asIntN(64, value) !== value) throw doesNotFit(String(value), type);
    const at = this.#begin(type);
    this.#view.setBigInt64(at, value, true);
  }

  /** Its width is the least that holds `precision` digits, and the value's own. */
  writeDecimal(unscaled: bigint, scale: number, precision = 1): void {
    const digits = Math.max(precision, scale, String(unscaled < 0n ? -unscaled : unscaled).length);
    if (digits > MAX_DECIMAL_DIGITS || scale < 0) throw doesNotFit(formatDecimal(unscaled, scale), "38 decimal digits");
    const start = this.#begin(digits <= 9 ? "decimal4" : digits <= 18 ? "decimal8" : "decimal16");
    this.#bytes[start] = scale;
    for (let at = start + 1, rest = unscaled; at < this.#length; at += 4, rest >>= 32n) {
      this.#view.setUint32(at, Number(rest & 0xffffffffn), true);
    }
  }

  writeString(utf8: Uint8Array): void {
    if (utf8.length > MAX_SHORT_STRING) {
      this.#writeSized("string", utf8);
      return;
    }
    const at = this.#grow(1);
    this.#bytes[at] = (utf8.length << 2) | BASIC_TYPE.shortString;
    this.writeEncoded(utf8);
  }

  /** As `writeString`, with no buffer for a short text. */
  writeText(text: string): void {
    if (text.length <= MAX_SHORT_STRING) {
      const at = this.#grow(1 + 3 * text.length);
      const size = writeUtf8(text, this.#bytes, at + 1) - at - 1;
      this.#bytes[at] = (size << 2) | BASIC_TYPE.shortString;
      this.#length = size <= MAX_SHORT_STRING ? at + 1 + size : at;
      if (size <= MAX_SHORT_STRING) return;
    }
    this.writeString(encodeUtf8(text));
  }

  writeBinary(bytes: Uint8Array): void {
    this.#writeSized("binary", bytes);
  }

  /** Writes one row of a column as the primitive of the same type, as the `typed_value` of a shredded variant asks. */
  writeCell(column: Column, row: number): void {
    const { type } = column;
    if (!isValid(column, row)) this.writeNull();
    else if (column.layout === "bits") this.writeBoolean(getBit(column.values, row));
    else if (type.kind === "string") this.writeString(bytesAt(column, row));
    else if (type.kind === "binary") this.writeBinary(bytesAt(column, row));
    else if (type.kind === "decimal")
      this.writeDecimal(getDecimal(column as FixedColumn, row), type.scale, type.precision);
    else {
      const primitive = sameBytesAs(type);
      if (primitive === undefined) {
        const name = formatType(type);
        throw new VarveError("UNSUPPORTED_FEATURE", `A variant has no primitive of type ${name}.`, { type: name });
      }
      const at = this.#begin(primitive);
      this.#bytes.set(bytesAt(column, row), at);
    }
  }

  /** Makes an array of the last values written, given where each of them starts. */
  endArray(starts: readonly number[]): void {
    this.#wrap(starts[0] ?? this.#length, starts, undefined);
  }

  /** Makes an object of the last values written, given in any order. */
  endObject(fields: readonly WrittenField[]): void {
    const sorted = fields.toSorted((a, b) => compareText(a.name, b.name));
    const repeated = sorted.find((field, i) => i > 0 && field.name === sorted[i - 1]!.name);
    if (repeated) {
      const message = `A variant object cannot have the field ${JSON.stringify(repeated.name)} twice.`;
      throw new VarveError("INVALID_VALUE", message, { field: repeated.name });
    }
    const first = fields.reduce((least, { start }) => Math.min(least, start), this.#length);
    this.#wrap(
      first,
      sorted.map(({ start }) => start),
      sorted.map(({ id }) => id),
    );
  }

  /** Moves the children up to make room for their parent's header. */
  #wrap(first: number, starts: readonly number[], ids: readonly number[] | undefined): void {
    const count = starts.length;
    const size = this.#length - first;
    const isLarge = count > 0xff;
    const countSize = isLarge ? 4 : 1;
    const idSize = ids ? unsignedSize(ids.reduce((most, id) => Math.max(most, id), 0)) : 0;
    const offsetSize = unsignedSize(size);
    const headerSize = 1 + countSize + count * idSize + (count + 1) * offsetSize;
    this.#grow(headerSize);
    const bytes = this.#bytes;
    bytes.copyWithin(first + headerSize, first, first + size);
    const header = (ids ? (Number(isLarge) << 4) | ((idSize - 1) << 2) : Number(isLarge) << 2) | (offsetSize - 1);
    bytes[first] = (header << 2) | (ids ? BASIC_TYPE.object : BASIC_TYPE.array);
    let at = writeUnsigned(bytes, first + 1, countSize, count);
    for (const id of ids ?? []) at = writeUnsigned(bytes, at, idSize, id);
    for (const start of starts) at = writeUnsigned(bytes, at, offsetSize, start - first);
    writeUnsigned(bytes, at, offsetSize, size);
  }

  #writeSized(type: "string" | "binary", data: Uint8Array): void {
    const at = this.#begin(type);
    this.#view.setUint32(at, data.length, true);
    this.writeEncoded(data);
  }

  /** Writes a primitive's first byte, makes room for its fixed-size data, and returns where that goes. */
  #begin(type: Primitive): number {
    const id = PRIMITIVES.findIndex((primitive) => primitive[0] === type);
    const at = this.#grow(1 + PRIMITIVES[id]![1]);
    this.#bytes[at] = (id << 2) | BASIC_TYPE.primitive;
    return at + 1;
  }

  /** Returns the old length. It may replace the buffer, so call it before reading `#bytes` or `#view`. */
  #grow(size: number): number {
    const at = this.#length;
    this.#length = checkOffset(at + size);
    if (this.#length > this.#bytes.length) {
      const bytes = new Uint8Array(this.#length * 2);
      bytes.set(this.#bytes);
      this.#bytes = bytes;
      this.#view = new DataView(bytes.buffer);
    }
    return at;
  }
}
