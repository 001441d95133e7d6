import { corrupt } from "../errors.ts";
import { type ThriftType, WIRE } from "./types.ts";

const MAX_SKIP_DEPTH = 64;
const SHORT_TEXT_BYTES = 24;

/** Reads Thrift's compact protocol. Binary values are views of the input. */
class CompactReader {
  /** Keeps the compiled code, as `Cursor.specimen` does. */
  static readonly specimen: CompactReader = new CompactReader(new Uint8Array(0), 0);
  readonly bytes: Uint8Array;
  at: number;

  constructor(bytes: Uint8Array, at: number) {
    this.bytes = bytes;
    this.at = at;
  }

  byte(): number {
    if (this.at >= this.bytes.length) throw corrupt("its metadata is cut short");
    return this.bytes[this.at++]!;
  }

  varint(): number {
    let value = 0;
    for (let scale = 1; scale <= 2 ** 63; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw corrupt("its metadata holds an overlong number");
  }

  zigzag(): number {
    const negative = (this.bytes[this.at] ?? 0) & 1;
    const half = Math.floor(this.varint() / 2);
    return negative ? -half - 1 : half;
  }

  /** Every item takes a byte at least, so a count beyond the remaining bytes is false. */
  checked(count: number): number {
    if (count > this.bytes.length - this.at) throw corrupt("its metadata is cut short");
    return count;
  }

  take(length: number): Uint8Array {
    this.at += this.checked(length);
    return this.bytes.subarray(this.at - length, this.at);
  }

  listLength(header: number): number {
    return this.checked(header >>> 4 === 15 ? this.varint() : header >>> 4);
  }

  value(type: ThriftType): unknown {
    switch (type.kind) {
      case "integer":
        return this.zigzag();
      case "enum":
        return type.names[this.zigzag()] ?? "UNRECOGNIZED";
      case "binary":
        return this.take(this.varint());
      case "string":
        return text(this.take(this.varint()));
      case "bool":
        return this.byte() === WIRE.true;
      case "i8":
        return (this.byte() << 24) >> 24;
      case "list":
        return this.list(type.element);
      case "struct":
        return this.struct(type);
    }
  }

  /** Undefined if the items are of another type than expected. */
  list(element: ThriftType): unknown[] | undefined {
    const header = this.byte();
    const length = this.listLength(header);
    if (length > 0 && !matches(element, header & 15)) {
      for (let i = 0; i < length; i++) this.skip(header & 15, 0);
      return undefined;
    }
    const items: unknown[] = [];
    for (let i = 0; i < length; i++) items.push(this.value(element));
    return items;
  }

  struct(type: ThriftType & { kind: "struct" }): Record<string, unknown> {
    const result: Record<string, unknown> = {};
    let id = 0;
    for (let header = this.byte(); (header & 15) !== 0; header = this.byte()) {
      const wire = header & 15;
      id = header >>> 4 === 0 ? this.zigzag() : id + (header >>> 4);
      const field = type.byId[id];
      const known = field !== undefined && matches(field.type, wire);
      // A boolean field's value is its type code.
      if (wire <= WIRE.false) {
        if (known) result[field.key] = wire === WIRE.true;
      } else if (known) result[field.key] = this.value(field.type);
      else this.skip(wire, 0);
    }
    for (const field of type.fields) {
      if (field.required && result[field.key] === undefined) throw corrupt(`a ${type.name} lacks its ${field.key}`);
    }
    return result;
  }

  skip(wire: number, depth: number): void {
    if (depth > MAX_SKIP_DEPTH) throw corrupt("its metadata is nested too deeply");
    if (wire >= WIRE.true && wire <= WIRE.i8) this.byte();
    else if (wire >= WIRE.i16 && wire <= WIRE.i64) this.varint();
    else if (wire === WIRE.double) this.take(8);
    else if (wire === WIRE.uuid) this.take(16);
    else if (wire === WIRE.binary) this.take(this.varint());
    else if (wire === WIRE.list || wire === WIRE.set) {
      const header = this.byte();
      for (let left = this.listLength(header); left > 0; left--) this.skip(header & 15, depth + 1);
    } else if (wire === WIRE.map) {
      const length = this.checked(this.varint());
      const types = length === 0 ? 0 : this.byte();
      for (let i = 0; i < length; i++) {
        this.skip(types >>> 4, depth + 1);
        this.skip(types & 15, depth + 1);
      }
    } else if (wire === WIRE.struct) {
      for (let header = this.byte(); (header & 15) !== 0; header = this.byte()) {
        if (header >>> 4 === 0) this.varint();
        if ((header & 15) > WIRE.false) this.skip(header & 15, depth + 1);
      }
    } else throw corrupt(`its metadata holds the unknown Thrift type ${wire}`);
  }
}

function matches(type: ThriftType, wire: number): boolean {
  return type.wire === wire || (type.wire === WIRE.true && wire === WIRE.false);
}

let decoder: TextDecoder | undefined;

function text(bytes: Uint8Array): string {
  if (bytes.length <= SHORT_TEXT_BYTES) {
    let ascii = "";
    for (let i = 0; i < bytes.length && bytes[i]! < 128; i++) ascii += String.fromCharCode(bytes[i]!);
    if (ascii.length === bytes.length) return ascii;
  }
  decoder ??= new TextDecoder("utf-8", { ignoreBOM: true });
  return decoder.decode(bytes);
}

/** Reads one value from `start`, skipping fields that `type` does not list, and says where it ended. */
export function decodeThrift<T>(type: ThriftType<T>, bytes: Uint8Array, start = 0): { value: T; end: number } {
  const reader = new CompactReader(bytes, start);
  const value = reader.value(type) as T;
  return { value, end: reader.at };
}
