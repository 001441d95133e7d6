import { corrupt } from "../errors.ts";
import { viewOf } from "../scratch.ts";

export function cutShort(): Error {
  return corrupt("a page holds fewer values than its header says");
}

/** A position in a page. */
export class Cursor {
  /** V8 drops the code that it compiled for a class when a full collection finds no instance of it. */
  static readonly specimen: Cursor = new Cursor(new Uint8Array(0));
  readonly bytes: Uint8Array;
  readonly view: DataView;
  at = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.view = viewOf(bytes);
  }

  byte(): number {
    if (this.at >= this.bytes.length) throw cutShort();
    return this.bytes[this.at++]!;
  }

  /** An unsigned LEB128 of at most 32 bits. */
  varint(): number {
    let byte = this.byte();
    let value = byte & 127;
    for (let shift = 7; byte > 127; shift += 7) {
      byte = this.byte();
      if (shift === 28 && byte > 15) throw corrupt("a page holds an overlong number");
      value |= (byte & 127) << shift;
    }
    return value >>> 0;
  }

  take(length: number): Uint8Array {
    if (length < 0 || length > this.bytes.length - this.at) throw cutShort();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /** Bytes that follow their 32-bit length. */
  prefixed(): Uint8Array {
    this.take(4);
    return this.take(this.view.getInt32(this.at - 4, true));
  }

  rest(): Uint8Array {
    return this.bytes.subarray(this.at);
  }
}

/** Reads 1 to 32 bits, starting `shift` bits into the byte at `at`. */
export function bitsAt(bytes: Uint8Array, at: number, shift: number, width: number): number {
  let value = bytes[at]! >>> shift;
  for (let have = 8 - shift, next = at + 1; have < width; have += 8) value |= bytes[next++]! << have;
  return value & (-1 >>> (32 - width));
}

/** Unpacks `count` values of 0 to 32 bits, least significant first, and leaves the cursor where it was. */
export function unpack(cursor: Cursor, width: number, out: Int32Array, start: number, count: number): void {
  const { bytes, view } = cursor;
  const end = start + count;
  let at = cursor.at;
  if (count * width > (bytes.length - at) * 8) throw cutShort();
  if (width === 0) {
    out.fill(0, start, end);
    return;
  }
  let i = start;
  const mask = (1 << width) - 1;
  // Eight values fill `width` bytes. One 32-bit load covers four of them, or two, or one.
  const lastGroup = bytes.length - width - 4;
  if (width <= 8) {
    const half = width >>> 1;
    const shift = (width & 1) * 4;
    for (; i + 8 <= end && at <= lastGroup; i += 8, at += width) {
      const a = view.getInt32(at, true);
      const b = view.getInt32(at + half, true) >> shift;
      out[i] = a & mask;
      out[i + 1] = (a >> width) & mask;
      out[i + 2] = (a >> (2 * width)) & mask;
      out[i + 3] = (a >> (3 * width)) & mask;
      out[i + 4] = b & mask;
      out[i + 5] = (b >> width) & mask;
      out[i + 6] = (b >> (2 * width)) & mask;
      out[i + 7] = (b >> (3 * width)) & mask;
    }
  } else if (width <= 14) {
    for (; i + 8 <= end && at <= lastGroup; i += 8, at += width) {
      const a = view.getInt32(at, true);
      const b = view.getInt32(at + (width >> 2), true) >> ((2 * width) & 7);
      const c = view.getInt32(at + (width >> 1), true) >> ((4 * width) & 7);
      const d = view.getInt32(at + ((3 * width) >> 2), true) >> ((6 * width) & 7);
      out[i] = a & mask;
      out[i + 1] = (a >> width) & mask;
      out[i + 2] = b & mask;
      out[i + 3] = (b >> width) & mask;
      out[i + 4] = c & mask;
      out[i + 5] = (c >> width) & mask;
      out[i + 6] = d & mask;
      out[i + 7] = (d >> width) & mask;
    }
  } else if (width <= 25) {
    for (; i + 8 <= end && at <= lastGroup; i += 8, at += width) {
      for (let j = 0, bit = 0; j < 8; j++, bit += width) {
        out[i + j] = (view.getInt32(at + (bit >> 3), true) >> (bit & 7)) & mask;
      }
    }
  }
  for (let shift = 0; i < end; i++) {
    out[i] = bitsAt(bytes, at, shift, width);
    at += (shift + width) >> 3;
    shift = (shift + width) & 7;
  }
}

/** Fills `out` from Parquet's hybrid of runs and bit-packed groups, and says whether all are below `limit`. */
export function decodeHybrid(cursor: Cursor, width: number, limit: number, out: Int32Array): boolean {
  if (width > 32) throw corrupt(`a page claims ${width}-bit indices`);
  const last = limit - 1;
  const canPassLimit = 2 ** width > limit;
  let signs = 0;
  for (let i = 0; i < out.length; ) {
    const header = cursor.varint();
    const size = header >>> 1;
    if (header & 1) {
      const count = Math.min(size * 8, out.length - i);
      unpack(cursor, width, out, i, count);
      if (canPassLimit) for (let j = i; j < i + count; j++) signs |= out[j]! | (last - out[j]!);
      cursor.at += size * width;
      i += count;
    } else {
      let value = 0;
      for (let shift = 0; shift < width; shift += 8) value |= cursor.byte() << shift;
      const end = Math.min(i + size, out.length);
      if (size > 32) out.fill(value, i, end);
      else for (let j = i; j < end; j++) out[j] = value;
      if (size > 0) signs |= value | (last - value);
      i = end;
    }
  }
  return signs >= 0;
}
