import type { Bitmap } from "./column.ts";

/** A shorter bitmap is read sooner than a view of its words is made. */
const MIN_WORD_BYTES = 256;

export function newBitmap(length: number, fill = false): Bitmap {
  const bits = new Uint8Array(Math.ceil(length / 8));
  return fill ? bits.fill(0xff) : bits;
}

export function getBit(bits: Bitmap, index: number): boolean {
  return (bits[index >>> 3]! & (1 << (index & 7))) !== 0;
}

export function setBit(bits: Bitmap, index: number): void {
  bits[index >>> 3]! |= 1 << (index & 7);
}

export function clearBit(bits: Bitmap, index: number): void {
  bits[index >>> 3]! &= ~(1 << (index & 7));
}

function countWord(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function countBits(bits: Bitmap, length: number): number {
  const whole = length >>> 3;
  let count = 0;
  let at = 0;
  if (whole >= MIN_WORD_BYTES && bits.byteOffset % 4 === 0) {
    const words = new Int32Array(bits.buffer, bits.byteOffset, Math.min(whole, bits.length) >>> 2);
    for (let i = 0, end = words.length; i < end; i++) if (words[i] !== 0) count += countWord(words[i]!);
    at = words.length * 4;
  }
  for (; at + 4 <= whole; at += 4) {
    count += countWord(bits[at]! | (bits[at + 1]! << 8) | (bits[at + 2]! << 16) | (bits[at + 3]! << 24));
  }
  for (; at < whole; at++) count += countWord(bits[at]!);
  return length & 7 ? count + countWord(bits[whole]! & ((1 << (length & 7)) - 1)) : count;
}

/** The first set bit from `start` up to `end`, or `end` if there is none. */
export function nextSetBit(bits: Bitmap, start: number, end: number): number {
  if (start >= end) return end;
  const byteCount = Math.ceil(end / 8);
  let at = start >>> 3;
  let byte = bits[at]! & (0xff << (start & 7));
  // Words are viewed only once a gap has proved long.
  const wordsFrom = at + MIN_WORD_BYTES + (-(bits.byteOffset + at) & 3);
  while (byte === 0 && ++at < byteCount) {
    if (at === wordsFrom) {
      const words = new Int32Array(bits.buffer, bits.byteOffset + at, (byteCount - 1 - at) >>> 2);
      let word = 0;
      for (const count = words.length; word < count && words[word] === 0; ) word++;
      at += word * 4;
    }
    byte = bits[at]!;
  }
  return byte === 0 ? end : Math.min(end, at * 8 + 31 - Math.clz32(byte & -byte));
}

export function andBits(a: Bitmap, b: Bitmap, length: number): Bitmap {
  const out = newBitmap(length);
  for (let i = 0; i < out.length; i++) out[i] = a[i]! & b[i]!;
  return out;
}

export function orBits(a: Bitmap, b: Bitmap, length: number): Bitmap {
  const out = newBitmap(length);
  for (let i = 0; i < out.length; i++) out[i] = a[i]! | b[i]!;
  return out;
}

export function andNotBits(a: Bitmap, b: Bitmap, length: number): Bitmap {
  const out = newBitmap(length);
  for (let i = 0; i < out.length; i++) out[i] = a[i]! & ~b[i]!;
  return out;
}

export function notBits(bits: Bitmap, length: number): Bitmap {
  const out = newBitmap(length);
  for (let i = 0; i < out.length; i++) out[i] = ~bits[i]!;
  return out;
}

/** Sets the bits from `start` up to `end`. */
export function fillBits(bits: Bitmap, start: number, end: number): void {
  let at = start;
  for (; at < end && at & 7; at++) setBit(bits, at);
  if (at + 8 <= end) {
    bits.fill(0xff, at >>> 3, end >>> 3);
    at = end - (end & 7);
  }
  for (; at < end; at++) setBit(bits, at);
}

/** Overwrites `length` bits of `to`, and no others. */
export function copyBits(from: Bitmap, fromStart: number, to: Bitmap, toStart: number, length: number): void {
  const head = Math.min(length, -toStart & 7);
  const bytes = (length - head) >>> 3;
  const source = (fromStart + head) >>> 3;
  const target = (toStart + head) >>> 3;
  const shift = (fromStart + head) & 7;
  if (shift === 0) {
    to.set(from.subarray(source, source + bytes), target);
  } else {
    for (let i = 0; i < bytes; i++)
      to[target + i] = (from[source + i]! >>> shift) | (from[source + i + 1]! << (8 - shift));
  }
  for (let i = 0; i < head; i++) (getBit(from, fromStart + i) ? setBit : clearBit)(to, toStart + i);
  for (let i = head + bytes * 8; i < length; i++) (getBit(from, fromStart + i) ? setBit : clearBit)(to, toStart + i);
}

/** The result shares memory with `bits` when `start` is a multiple of 8. */
export function sliceBits(bits: Bitmap, start: number, length: number): Bitmap {
  if ((start & 7) === 0) return bits.subarray(start >>> 3, Math.ceil((start + length) / 8));
  const out = newBitmap(length);
  copyBits(bits, start, out, 0, length);
  return out;
}

export function bitsToIndices(bits: Bitmap, length: number): Int32Array {
  const indices = new Int32Array(countBits(bits, length));
  for (let at = 0, found = 0; found < indices.length; at++) {
    for (let byte = bits[at]!; byte !== 0 && found < indices.length; byte &= byte - 1) {
      indices[found++] = at * 8 + 31 - Math.clz32(byte & -byte);
    }
  }
  return indices;
}
