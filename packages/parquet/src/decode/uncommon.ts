// Loaded for a chunk that needs it: the encodings that few writers use by default, and INT96 to the nanosecond.
import { corrupt } from "../errors.ts";
import { bitsFor } from "../levels.ts";
import { Scratch, SLACK, viewOf } from "../scratch.ts";
import { type Cursor, cutShort } from "./bit-packing.ts";
import { type ByteList, SHORT_BYTES, spanScratch } from "./byte-list.ts";
import { decodeDeltas } from "./delta.ts";
import { tooHigh } from "./levels.ts";
import { indexScratch } from "./values.ts";

export { int96ToNanos, refuseNanos } from "./int96.ts";
export { decodeDeltas };

const valueScratch = /* @__PURE__ */ new Scratch();

export function appendDeltaLengths(list: ByteList, cursor: Cursor, count: number, keep: Uint8Array | null): void {
  const lengths = indexScratch.ints(count);
  decodeDeltas(cursor, lengths, 1);
  const source = cursor.rest();
  const spans = spanScratch.ints(2 * count);
  let kept = 0;
  let total = 0;
  for (let i = 0, at = 0; i < count; i++) {
    const length = lengths[i]!;
    if (length < 0 || length > source.length - at) throw cutShort();
    if (keep === null || keep[i] !== 0) {
      spans[2 * kept] = at;
      spans[2 * kept++ + 1] = length;
      total += length;
    }
    at += length;
  }
  list.appendSpans(source, spans, kept, total);
}

/** Each value is a prefix of the one before, and a suffix of its own. */
export function appendDeltaStrings(list: ByteList, cursor: Cursor, count: number, keep: Uint8Array | null): void {
  const lengths = indexScratch.ints(2 * count);
  decodeDeltas(cursor, lengths.subarray(0, count), 1);
  decodeDeltas(cursor, lengths.subarray(count), 1);
  const suffixes = cursor.rest();
  let total = 0;
  let longest = 0;
  for (let i = 0, previous = 0, left = suffixes.length; i < count; i++) {
    const prefix = lengths[i]!;
    const suffix = lengths[count + i]!;
    if (prefix < 0 || prefix > previous) throw corrupt("a value shares more bytes than the one before it has");
    if (suffix < 0 || suffix > left) throw cutShort();
    left -= suffix;
    previous = prefix + suffix;
    longest = Math.max(longest, previous);
    if (keep === null || keep[i] !== 0) total += previous;
  }
  list.reserve(total);
  const { data, offsets } = list;
  const value = valueScratch.bytes(longest + SLACK);
  const from = viewOf(value);
  const to = viewOf(data);
  for (let i = 0, at = 0, out = list.size; i < count; i++) {
    const length = lengths[i]! + lengths[count + i]!;
    for (let b = lengths[i]!; b < length; b++) value[b] = suffixes[at++]!;
    if (keep !== null && keep[i] === 0) continue;
    if (length > SHORT_BYTES) data.set(value.subarray(0, length), out);
    else for (let b = 0; b < length; b += 4) to.setInt32(out + b, from.getInt32(b, true), true);
    out += length;
    offsets[++list.count] = out;
  }
}

export function joinStreams(page: Uint8Array, width: number, out: Uint8Array): void {
  if (page.length !== out.length) throw corrupt("a BYTE_STREAM_SPLIT page has the wrong size");
  const count = out.length / width;
  for (let b = 0; b < width; b++) {
    for (let from = b * count, to = b; to < out.length; from++, to += width) out[to] = page[from]!;
  }
}

export function expandPrefixes(cursor: Cursor, width: number, out: Uint8Array): void {
  const count = out.length / width;
  const lengths = indexScratch.ints(2 * count);
  decodeDeltas(cursor, lengths.subarray(0, count), 1);
  decodeDeltas(cursor, lengths.subarray(count), 1);
  const suffixes = cursor.rest();
  for (let i = 0, from = 0, to = 0; i < count; i++) {
    const prefix = lengths[i]!;
    const suffix = lengths[count + i]!;
    if (prefix < 0 || prefix > to || suffix < 0 || prefix + suffix !== width || suffix > suffixes.length - from) {
      throw corrupt("a DELTA_BYTE_ARRAY page holds a value of the wrong length");
    }
    for (let b = 0; b < prefix; b++, to++) out[to] = out[to - width]!;
    for (let b = 0; b < suffix; b++) out[to++] = suffixes[from++]!;
  }
}

/** The deprecated BIT_PACKED encoding, whose bits run from the most significant. */
export function decodeLegacyLevels(cursor: Cursor, max: number, out: Uint8Array): number {
  const width = bitsFor(max);
  const bytes = cursor.take(Math.ceil((out.length * width) / 8));
  let matches = 0;
  for (let i = 0, at = 0, shift = 0; i < out.length; i++) {
    const level = (((bytes[at]! << 8) | (bytes[at + 1] ?? 0)) >>> (16 - shift - width)) & ((1 << width) - 1);
    if (level > max) throw tooHigh();
    out[i] = level;
    matches += Number(level === max);
    at += (shift + width) >> 3;
    shift = (shift + width) & 7;
  }
  return matches;
}
