import { copyBytes, type Output } from "../output.ts";
import { viewOf } from "../scratch.ts";
import { matchEnd } from "./compress-snappy.ts";

const TABLE_BITS = 14;
const MAX_DISTANCE = 65535;
// The block format ends with five literals, and its last match starts at least twelve bytes from the end.
const LAST_LITERALS = 5;
const LAST_MATCH = 12;

function putLongLength(length: number, out: Uint8Array, position: number): number {
  if (length < 15) return position;
  let at = position;
  let left = length - 15;
  for (; left >= 255; left -= 255) out[at++] = 255;
  out[at++] = left;
  return at;
}

function putLiterals(
  input: Uint8Array,
  start: number,
  end: number,
  match: number,
  out: Uint8Array,
  at: number,
): number {
  out[at] = (Math.min(15, end - start) << 4) | Math.min(15, match);
  return copyBytes(input, start, end, out, putLongLength(end - start, out, at + 1));
}

let sharedTable: Int32Array | undefined;

/** Appends the input as one LZ4 block, with no frame. */
export function compressLz4(input: Uint8Array, out: Output): void {
  out.reserve(16 + input.length + Math.ceil(input.length / 255));
  const bits = Math.min(TABLE_BITS, 33 - Math.clz32(input.length));
  sharedTable ??= new Int32Array(1 << TABLE_BITS);
  const table = sharedTable.fill(0, 0, 1 << bits);
  const view = viewOf(input);
  const { bytes } = out;
  let written = out.length;
  let literalFrom = 0;
  let misses = 64;
  for (let at = 1; at + LAST_MATCH <= input.length; ) {
    const word = view.getInt32(at, true);
    const slot = Math.imul(word, 0x9e3779b1) >>> (32 - bits);
    const distance = at - table[slot]!;
    table[slot] = at;
    if (distance > MAX_DISTANCE || view.getInt32(at - distance, true) !== word) {
      at += misses++ >>> 6;
      continue;
    }
    const end = matchEnd(view, at + 4, distance, input.length - LAST_LITERALS);
    while (at > literalFrom && at > distance && input[at - 1] === input[at - 1 - distance]) at--;
    written = putLiterals(input, literalFrom, at, end - at - 4, bytes, written);
    bytes[written++] = distance;
    bytes[written++] = distance >>> 8;
    written = putLongLength(end - at - 4, bytes, written);
    literalFrom = at = end;
    misses = 64;
  }
  out.length = putLiterals(input, literalFrom, input.length, 0, bytes, written);
}
