import { VarveError } from "@varve/base";
import { type ThriftField, type ThriftType, WIRE } from "./types.ts";

let encoder: TextEncoder | undefined;

/** Writes Thrift's compact protocol. */
class CompactWriter {
  bytes: Uint8Array = new Uint8Array(4096);
  at = 0;

  reserve(length: number): void {
    if (this.at + length <= this.bytes.length) return;
    const larger = new Uint8Array(Math.max(this.at + length, this.bytes.length * 4));
    larger.set(this.bytes);
    this.bytes = larger;
  }

  byte(value: number): void {
    this.reserve(1);
    this.bytes[this.at++] = value;
  }

  varint(value: number): void {
    this.reserve(8);
    let rest = value;
    // The low bits survive the conversion to 32, and a remainder of doubles is slow.
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.bytes[this.at++] = rest | 128;
    this.bytes[this.at++] = rest;
  }

  zigzag(value: number): void {
    if (!Number.isInteger(value) || Math.abs(value) >= 2 ** 52) throw unwritable(value);
    this.varint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  raw(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.at);
    this.at += bytes.length;
  }

  binary(bytes: Uint8Array): void {
    this.varint(bytes.length);
    this.raw(bytes);
  }

  text(text: string): void {
    // Names are nearly always ASCII, which is quicker to copy than to hand to an encoder.
    if (/[^ -~]/.test(text)) {
      encoder ??= new TextEncoder();
      this.binary(encoder.encode(text));
      return;
    }
    this.varint(text.length);
    this.reserve(text.length);
    for (let index = 0; index < text.length; index++) this.bytes[this.at++] = text.charCodeAt(index);
  }

  value(type: ThriftType, value: unknown): void {
    switch (type.kind) {
      case "integer":
        this.zigzag(value as number);
        break;
      case "enum": {
        const index = type.names.indexOf(value as string);
        if (index < 0) throw unwritable(value);
        this.zigzag(index);
        break;
      }
      case "binary":
        this.binary(value as Uint8Array);
        break;
      case "string":
        this.text(value as string);
        break;
      case "bool":
        this.byte(value ? WIRE.true : WIRE.false);
        break;
      case "i8":
        this.byte(value as number);
        break;
      case "list":
        this.list(type.element, value as readonly unknown[]);
        break;
      case "struct":
        this.struct(type.fields, value as Readonly<Record<string, unknown>>);
    }
  }

  list(element: ThriftType, items: readonly unknown[]): void {
    this.byte((Math.min(items.length, 15) << 4) | element.wire);
    if (items.length >= 15) this.varint(items.length);
    for (const item of items) this.value(element, item);
  }

  struct(fields: readonly ThriftField[], record: Readonly<Record<string, unknown>>): void {
    let lastId = 0;
    for (const { id, key, type } of fields) {
      const value = record[key];
      if (value === undefined) continue;
      const wire = value === false ? WIRE.false : type.wire;
      if (id - lastId <= 15) this.byte(((id - lastId) << 4) | wire);
      else {
        this.byte(wire);
        this.zigzag(id);
      }
      lastId = id;
      if (type.kind !== "bool") this.value(type, value);
    }
    this.byte(0);
  }
}

const MOST_KEPT_BYTES = 1 << 16;
let spare: CompactWriter | undefined;

function unwritable(value: unknown): VarveError {
  return new VarveError("INVALID_VALUE", `Parquet metadata cannot hold the value ${String(value)}.`, { value });
}

/** Properties that are undefined are left out. */
export function encodeThrift<T>(type: ThriftType<T>, value: NoInfer<T>): Uint8Array {
  // One buffer serves the many small structures of a file, and is let go if a footer has made it large.
  const writer = spare ?? new CompactWriter();
  spare = undefined;
  writer.at = 0;
  writer.value(type, value);
  if (writer.bytes.length <= MOST_KEPT_BYTES) spare = writer;
  return writer.bytes.slice(0, writer.at);
}
