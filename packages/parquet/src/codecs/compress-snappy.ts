import { copyBytes, type Output } from "../output.ts";
import { viewOf } from "../scratch.ts";

/** Matches stay within a block, so that every distance fits two bytes. */
const BLOCK = 1 << 16;
const TABLE_BITS = 14;
const HASH = 0x1e35a7bd;

function putLiteral(input: Uint8Array, start: number, end: number, out: Uint8Array, position: number): number {
  const stored = end - start - 1;
  let at = position;
  if (stored < 60) {
    out[at++] = stored << 2;
  } else {
    out[at++] = (stored < 256 ? 60 : 61) << 2;
    out[at++] = stored;
    if (stored >= 256) out[at++] = stored >>> 8;
  }
  return copyBytes(input, start, end, out, at);
}

function putCopy(distance: number, length: number, out: Uint8Array, position: number): number {
  let at = position;
  for (let left = length; left > 0; ) {
    const part = left > 64 ? Math.min(64, left - 4) : left;
    left -= part;
    if (part < 12 && distance < 2048) {
      out[at++] = 1 | ((part - 4) << 2) | ((distance >>> 8) << 5);
      out[at++] = distance;
    } else {
      out[at++] = 2 | ((part - 1) << 2);
      out[at++] = distance;
      out[at++] = distance >>> 8;
    }
  }
  return at;
}

/** Where the bytes at `from` stop matching those `distance` earlier, or `end`. */
export function matchEnd(view: DataView, from: number, distance: number, end: number): number {
  let at = from;
  for (; at + 4 <= end; at += 4) {
    const difference = view.getInt32(at, true) ^ view.getInt32(at - distance, true);
    if (difference !== 0) return at + ((31 - Math.clz32(difference & -difference)) >>> 3);
  }
  while (at < end && view.getUint8(at) === view.getUint8(at - distance)) at++;
  return at;
}

function compressBlock(
  input: Uint8Array,
  table: Uint16Array,
  shift: number,
  out: Uint8Array,
  position: number,
): number {
  const view = viewOf(input);
  const end = input.length;
  let written = position;
  let literalFrom = 0;
  let misses = 32;
  for (let at = 1; at + 4 <= end; ) {
    const word = view.getInt32(at, true);
    const slot = Math.imul(word, HASH) >>> shift;
    const candidate = table[slot]!;
    table[slot] = at;
    if (view.getInt32(candidate, true) !== word) {
      // The longer nothing matches, the longer the steps.
      at += misses++ >>> 5;
      continue;
    }
    if (literalFrom < at) written = putLiteral(input, literalFrom, at, out, written);
    literalFrom = matchEnd(view, at + 4, at - candidate, end);
    written = putCopy(at - candidate, literalFrom - at, out, written);
    at = literalFrom;
    misses = 32;
    if (at + 3 <= end) table[Math.imul(view.getInt32(at - 1, true), HASH) >>> shift] = at - 1;
  }
  return literalFrom < end ? putLiteral(input, literalFrom, end, out, written) : written;
}

let sharedTable: Uint16Array | undefined;

/** Appends the input in Snappy's raw format. */
export function compressSnappy(input: Uint8Array, out: Output): void {
  out.varint(input.length);
  out.reserve(32 + input.length + Math.ceil(input.length / 6));
  sharedTable ??= new Uint16Array(1 << TABLE_BITS);
  for (let start = 0; start < input.length; start += BLOCK) {
    const block = input.subarray(start, start + BLOCK);
    const bits = Math.min(TABLE_BITS, 33 - Math.clz32(block.length));
    out.length = compressBlock(block, sharedTable.fill(0, 0, 1 << bits), 32 - bits, out.bytes, out.length);
  }
}
