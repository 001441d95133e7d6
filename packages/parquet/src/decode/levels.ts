import { corrupt } from "../errors.ts";
import { bitsFor } from "../levels.ts";
import { Scratch } from "../scratch.ts";
import { Cursor, cutShort, unpack } from "./bit-packing.ts";

const unpacked = /* @__PURE__ */ new Scratch();

export function tooHigh(): Error {
  return corrupt("a page holds a level that its schema does not allow");
}

/** Fills `out` with hybrid-encoded levels, and counts those that equal `max`. */
export function decodeLevels(bytes: Uint8Array, max: number, out: Uint8Array): number {
  const cursor = new Cursor(bytes);
  const width = bitsFor(max);
  let matches = 0;
  for (let i = 0; i < out.length; ) {
    const header = cursor.varint();
    const size = header >>> 1;
    const end = Math.min(i + (header & 1 ? size * 8 : size), out.length);
    if ((header & 1) === 0) {
      const level = cursor.byte();
      if (level > max) throw tooHigh();
      if (level === max) matches += end - i;
      if (size > 32) out.fill(level, i, end);
      else for (let j = i; j < end; j++) out[j] = level;
    } else {
      matches += width === 1 ? expandBits(bytes, cursor.at, out, i, end) : unpackLevels(cursor, max, out, i, end);
      cursor.at += size * width;
    }
    i = end;
  }
  return matches;
}

/** Gives each bit from `bytes[from]` on a byte of its own, and counts the set ones. */
export function expandBits(bytes: Uint8Array, from: number, out: Uint8Array, start: number, end: number): number {
  if (end - start > (bytes.length - from) * 8) throw cutShort();
  let ones = 0;
  let i = 0;
  for (let at = from, to = start; to + 8 <= end; at++, to += 8, i += 8) {
    const byte = bytes[at]!;
    out[to] = byte & 1;
    out[to + 1] = (byte >> 1) & 1;
    out[to + 2] = (byte >> 2) & 1;
    out[to + 3] = (byte >> 3) & 1;
    out[to + 4] = (byte >> 4) & 1;
    out[to + 5] = (byte >> 5) & 1;
    out[to + 6] = (byte >> 6) & 1;
    out[to + 7] = byte >> 7;
    ones += popcount(byte);
  }
  for (; i < end - start; i++) {
    const bit = (bytes[from + (i >>> 3)]! >>> (i & 7)) & 1;
    out[start + i] = bit;
    ones += bit;
  }
  return ones;
}

function popcount(byte: number): number {
  const pairs = byte - ((byte >> 1) & 0x55);
  const nibbles = (pairs & 0x33) + ((pairs >> 2) & 0x33);
  return (nibbles + (nibbles >> 4)) & 15;
}

let group: Int32Array | undefined;

function unpackLevels(cursor: Cursor, max: number, out: Uint8Array, start: number, end: number): number {
  const count = end - start;
  if (count > cursor.bytes.length * 8) throw cutShort();
  // Runs are mostly short and many, too many to make a view for each.
  group ??= new Int32Array(512);
  const levels = count <= group.length ? group : unpacked.ints(count);
  unpack(cursor, bitsFor(max), levels, 0, count);
  let matches = 0;
  for (let i = 0; i < count; i++) {
    const level = levels[i]!;
    if (level > max) throw tooHigh();
    out[start + i] = level;
    matches += Number(level === max);
  }
  return matches;
}
