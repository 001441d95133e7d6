import { ByteBuffer } from "flatbuffers";
import { decodeUtf8 } from "../utf8.ts";
import { damaged } from "./format.ts";

interface Source {
  readonly buffer: ByteBuffer;
  /** Tables may share children and strings, so a few bytes could otherwise stand for an endless tree. */
  allowance: number;
}

const MAX_SHARING = 64;

/** A FlatBuffers table, read with the bounds checks that the library leaves out. */
export class FlatTable {
  readonly #source: Source;
  readonly #buffer: ByteBuffer;
  readonly #position: number;

  static root(bytes: Uint8Array): FlatTable {
    return new FlatTable({ buffer: new ByteBuffer(bytes), allowance: bytes.length * MAX_SHARING }, 0);
  }

  private constructor(source: Source, pointer: number) {
    this.#source = source;
    this.#buffer = source.buffer;
    this.#position = this.#follow(pointer);
    const vtable = this.#check(this.#position - this.#buffer.readInt32(this.#position), 4);
    this.#check(vtable, this.#buffer.readInt16(vtable));
  }

  uint8(slot: number): number {
    const at = this.#field(slot, 1);
    return at && this.#buffer.readUint8(at);
  }

  int16(slot: number, fallback = 0): number {
    const at = this.#field(slot, 2);
    return at ? this.#buffer.readInt16(at) : fallback;
  }

  int32(slot: number, fallback = 0): number {
    const at = this.#field(slot, 4);
    return at ? this.#buffer.readInt32(at) : fallback;
  }

  int64(slot: number): bigint {
    const at = this.#field(slot, 8);
    return at ? this.#buffer.readInt64(at) : 0n;
  }

  /** A 64-bit length or count. */
  size(slot: number): number {
    return checkSize(Number(this.int64(slot)));
  }

  text(slot: number): string {
    return decodeUtf8(this.structs(slot, 1));
  }

  table(slot: number): FlatTable | undefined {
    const at = this.#field(slot, 4);
    return at ? new FlatTable(this.#source, at) : undefined;
  }

  requiredTable(slot: number): FlatTable {
    const table = this.table(slot);
    if (table === undefined) throw damaged("a part of its metadata is missing");
    return table;
  }

  tables(slot: number): FlatTable[] {
    const { start, count } = this.#vector(slot, 4);
    return Array.from({ length: count }, (_, i) => new FlatTable(this.#source, start + i * 4));
  }

  /** The bytes of a vector of scalars or structs. */
  structs(slot: number, width: number): Uint8Array {
    const { start, count } = this.#vector(slot, width);
    return this.#buffer.bytes().subarray(start, start + count * width);
  }

  #vector(slot: number, width: number): { start: number; count: number } {
    const pointer = this.#field(slot, 4);
    if (pointer === 0) return { start: 0, count: 0 };
    const at = this.#follow(pointer);
    const count = this.#buffer.readUint32(at);
    return { start: this.#check(at + 4, count * width), count };
  }

  /** Where a field lies, or 0 if it is absent. */
  #field(slot: number, width: number): number {
    const offset = this.#buffer.__offset(this.#position, 4 + slot * 2);
    return offset === 0 ? 0 : this.#check(this.#position + offset, width);
  }

  #follow(pointer: number): number {
    return this.#check(pointer + this.#buffer.readUint32(this.#check(pointer, 4)), 4);
  }

  #check(at: number, length: number): number {
    if (at < 0 || length < 0 || at + length > this.#buffer.capacity())
      throw damaged("its metadata points outside itself");
    this.#source.allowance -= length;
    if (this.#source.allowance < 0) throw damaged("its metadata repeats itself beyond reason");
    return at;
  }
}

export function checkSize(size: number): number {
  if (Number.isSafeInteger(size) && size >= 0) return size;
  throw damaged(`it states a length of ${size}`);
}

/** The 64-bit integer at a byte position, rounded if it is past 2^53. */
export function int64At(bytes: Uint8Array, at: number): number {
  return (int32At(bytes, at) >>> 0) + int32At(bytes, at + 4) * 2 ** 32;
}

export function int32At(bytes: Uint8Array, at: number): number {
  if (at < 0 || at + 4 > bytes.length) throw damaged("it is cut short");
  return bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);
}
