import { bitsFor } from "../levels.ts";
import { copyBytes, type Output } from "../output.ts";
import { packBits } from "./hybrid.ts";
import type { Strings } from "./values.ts";

const BLOCK = 128;
const MINIBLOCK = 32;

function writeZigzag(out: Output, low: number, high: number): void {
  const sign = high >> 31;
  out.varint((low << 1) ^ sign, ((high << 1) | (low >>> 31)) ^ sign);
}

function borrow(low: number, subtractedLow: number): number {
  return low >>> 0 < subtractedLow >>> 0 ? 1 : 0;
}

/** A miniblock of more than 32 bits a value: each low word goes whole, then what is used of the high one. */
function packWide(out: Output, lows: Int32Array, highs: Int32Array, start: number, highBits: number): void {
  out.reserve(4 * (32 + highBits));
  let pending = 0;
  let filled = 0;
  for (let i = start; i < start + MINIBLOCK; i++) {
    out.view.setInt32(out.length, pending | (lows[i]! << filled), true);
    out.length += 4;
    pending = (filled === 0 ? 0 : lows[i]! >>> (32 - filled)) | (highs[i]! << filled);
    filled += highBits;
    if (filled >= 32) {
      out.view.setInt32(out.length, pending, true);
      out.length += 4;
      filled -= 32;
      pending = filled === 0 ? 0 : highs[i]! >>> (highBits - filled);
    }
  }
}

function writeBlock(out: Output, lows: Int32Array, highs: Int32Array, count: number): void {
  let minLow = lows[0]!;
  let minHigh = highs[0]!;
  for (let i = 1; i < count; i++) {
    if (highs[i]! < minHigh || (highs[i] === minHigh && lows[i]! >>> 0 < minLow >>> 0)) {
      minLow = lows[i]!;
      minHigh = highs[i]!;
    }
  }
  writeZigzag(out, minLow, minHigh);
  const widthsAt = out.length;
  for (let i = 0; i < BLOCK / MINIBLOCK; i++) out.byte(0);
  if (count < BLOCK) {
    lows.fill(minLow, count);
    highs.fill(minHigh, count);
  }
  for (let start = 0; start < count; start += MINIBLOCK) {
    let anyLow = 0;
    let anyHigh = 0;
    for (let i = start; i < start + MINIBLOCK; i++) {
      highs[i] = highs[i]! - minHigh - borrow(lows[i]!, minLow);
      lows[i] = lows[i]! - minLow;
      anyLow |= lows[i]!;
      anyHigh |= highs[i]!;
    }
    out.bytes[widthsAt + start / MINIBLOCK] = anyHigh === 0 ? bitsFor(anyLow) : 32 + bitsFor(anyHigh);
    if (anyHigh === 0) packBits(out, lows, start, start + MINIBLOCK, bitsFor(anyLow));
    else packWide(out, lows, highs, start, bitsFor(anyHigh));
  }
}

/** DELTA_BINARY_PACKED of integers of `stride` words. Differences wrap at the width of the type. */
export function writeDeltaPacked(out: Output, words: Int32Array, stride: 1 | 2): void {
  const count = words.length / stride;
  out.varint(BLOCK);
  out.varint(BLOCK / MINIBLOCK);
  out.varint(count);
  const first = words[0] ?? 0;
  writeZigzag(out, first, stride === 2 ? (words[1] ?? 0) : first >> 31);
  const lows = new Int32Array(BLOCK);
  const highs = new Int32Array(BLOCK);
  for (let start = 1; start < count; start += BLOCK) {
    const size = Math.min(BLOCK, count - start);
    for (let i = 0, at = start * stride; i < size; i++, at += stride) {
      lows[i] = words[at]! - words[at - stride]!;
      highs[i] = stride === 1 ? lows[i]! >> 31 : words[at + 1]! - words[at - 1]! - borrow(words[at]!, words[at - 2]!);
    }
    writeBlock(out, lows, highs, size);
  }
}

/** DELTA_LENGTH_BYTE_ARRAY of what follows each value's prefix. */
function writeSuffixes(out: Output, { entries, offsets, data }: Strings, start: number, prefixes: Int32Array): void {
  const lengths = new Int32Array(prefixes.length);
  let total = 0;
  for (let i = 0; i < lengths.length; i++) {
    const entry = entries[start + i]!;
    lengths[i] = offsets[entry + 1]! - offsets[entry]! - prefixes[i]!;
    total += lengths[i]!;
  }
  writeDeltaPacked(out, lengths, 1);
  out.reserve(total);
  for (let i = 0; i < lengths.length; i++) {
    const end = offsets[entries[start + i]! + 1]!;
    out.length = copyBytes(data, end - lengths[i]!, end, out.bytes, out.length);
  }
}

export function writeDeltaLengths(out: Output, values: Strings, start: number, end: number): void {
  writeSuffixes(out, values, start, new Int32Array(end - start));
}

export function writeDeltaStrings(out: Output, values: Strings, start: number, end: number): void {
  const { entries, offsets, data } = values;
  const prefixes = new Int32Array(end - start);
  for (let i = start + 1; i < end; i++) {
    const before = offsets[entries[i - 1]!]!;
    const current = offsets[entries[i]!]!;
    const most = Math.min(offsets[entries[i - 1]! + 1]! - before, offsets[entries[i]! + 1]! - current);
    let shared = 0;
    while (shared < most && data[before + shared] === data[current + shared]) shared++;
    prefixes[i - start] = shared;
  }
  writeDeltaPacked(out, prefixes, 1);
  writeSuffixes(out, values, start, prefixes);
}
