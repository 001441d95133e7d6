import { corrupt } from "../errors.ts";
import { bitsAt, type Cursor, cutShort, unpack } from "./bit-packing.ts";

/** The low and high words of a 64-bit integer. */
type Words = readonly [low: number, high: number];

function zigzag64(cursor: Cursor): Words {
  let low = 0;
  let high = 0;
  for (let shift = 0, byte = 128; byte > 127; shift += 7) {
    if (shift > 63) throw corrupt("a page holds an overlong number");
    byte = cursor.byte();
    if (shift < 32) low |= (byte & 127) << shift;
    if (shift === 28) high = (byte & 127) >>> 4;
    else if (shift > 28) high |= (byte & 127) << (shift - 32);
  }
  const sign = -(low & 1);
  return [((low >>> 1) | (high << 31)) ^ sign, (high >>> 1) ^ sign];
}

/**
 * Decodes DELTA_BINARY_PACKED into all of `out`, at `words` 32-bit words for each value, wrapping as the type does.
 * The cursor ends after the last miniblock in use.
 */
export function decodeDeltas(cursor: Cursor, out: Int32Array, words: 1 | 2): void {
  const count = out.length / words;
  const blockSize = cursor.varint();
  const miniblocks = cursor.varint();
  const miniblockSize = blockSize / miniblocks;
  if (miniblockSize === 0 || miniblockSize % 8 !== 0)
    throw corrupt("a delta-encoded page has an impossible block size");
  if (cursor.varint() !== count)
    throw corrupt("a delta-encoded page disagrees with its header on the number of values");
  const first = zigzag64(cursor);
  if (count > 0) out.set(first.slice(0, words));
  for (let i = 1; i < count; ) {
    const least = zigzag64(cursor);
    const widths = cursor.take(miniblocks);
    for (let m = 0; m < miniblocks && i < count; m++) {
      const width = widths[m]!;
      const size = Math.min(miniblockSize, count - i);
      if (width > 64) throw corrupt(`a delta-encoded page claims ${width}-bit deltas`);
      if (size * width > (cursor.bytes.length - cursor.at) * 8) throw cutShort();
      if (words === 1) addDeltas32(cursor, width, least[0], out, i, size);
      else addDeltas64(cursor, width, least, out, i, size);
      cursor.at = Math.min(cursor.at + (miniblockSize / 8) * width, cursor.bytes.length);
      i += size;
    }
  }
}

function addDeltas32(cursor: Cursor, width: number, least: number, out: Int32Array, start: number, size: number): void {
  if (width <= 32) unpack(cursor, width, out, start, size);
  // Some writers subtract in 64 bits, which takes 33. The low word is the same.
  else for (let i = 0; i < size; i++) out[start + i] = wideBitsAt(cursor, i * width, 32);
  let value = out[start - 1]!;
  for (let i = start; i < start + size; i++) {
    value = (value + least + out[i]!) | 0;
    out[i] = value;
  }
}

function wideBitsAt(cursor: Cursor, bit: number, width: number): number {
  return bitsAt(cursor.bytes, cursor.at + Math.floor(bit / 8), bit & 7, width);
}

function addDeltas64(cursor: Cursor, width: number, least: Words, out: Int32Array, start: number, size: number): void {
  // Narrow deltas wait in the second half of the space that their values will fill.
  const waiting = 2 * start + size;
  if (width <= 32) unpack(cursor, width, out, waiting, size);
  const leastLow = least[0];
  const leastHigh = least[1];
  let low = out[2 * start - 2]!;
  let high = out[2 * start - 1]!;
  for (let i = 0; i < size; i++) {
    const delta = width <= 32 ? out[waiting + i]! : wideBitsAt(cursor, i * width, 32);
    if (width > 32) high = (high + wideBitsAt(cursor, i * width + 32, width - 32)) | 0;
    const partial = (low + leastLow) | 0;
    const carry = Number(partial >>> 0 < low >>> 0);
    low = (partial + delta) | 0;
    high = (high + leastHigh + carry + Number(low >>> 0 < partial >>> 0)) | 0;
    out[2 * (start + i)] = low;
    out[2 * (start + i) + 1] = high;
  }
}
