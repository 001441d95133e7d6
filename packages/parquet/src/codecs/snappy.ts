import { corrupt } from "../errors.ts";
import { Scratch, SLACK, viewOf } from "../scratch.ts";

/** Three bytes can stand for 64. */
const GREATEST_RATIO = 22;

const scratch = /* @__PURE__ */ new Scratch();

/** Decompresses a raw Snappy block. The result is good until the next call. */
export function decompressSnappy(input: Uint8Array, length: number): Uint8Array {
  let declared = 0;
  let at = 0;
  do declared += ((input[at] ?? 0) & 127) * 128 ** at;
  while ((input[at++] ?? 0) > 127 && at < 5);
  if (declared !== length || length > input.length * GREATEST_RATIO) throw damaged();
  const output = scratch.bytes(length + SLACK);
  if (!expand(input, at, output, length)) throw damaged();
  return output.subarray(0, length);
}

function damaged(): Error {
  return corrupt("a page is not valid snappy data");
}

function expand(input: Uint8Array, start: number, output: Uint8Array, length: number): boolean {
  const from = viewOf(input);
  const to = viewOf(output);
  const end = input.length;
  let at = start;
  let out = 0;
  while (at < end) {
    const tag = input[at++]!;
    let size = (tag >>> 2) + 1;
    let distance: number;
    if ((tag & 3) === 0) {
      if (size <= 16 && at + 16 <= end && size <= length - out) {
        to.setInt32(out, from.getInt32(at, true), true);
        if (size > 4) {
          to.setInt32(out + 4, from.getInt32(at + 4, true), true);
          to.setInt32(out + 8, from.getInt32(at + 8, true), true);
          to.setInt32(out + 12, from.getInt32(at + 12, true), true);
        }
      } else {
        if (size > 60) {
          const sizeBytes = size - 60;
          if (sizeBytes > end - at) return false;
          size = 0;
          for (let i = 0; i < sizeBytes; i++) size |= input[at++]! << (8 * i);
          size = (size + 1) | 0;
        }
        if (size <= 0 || size > end - at || size > length - out) return false;
        if (size > 96 || size + 4 > end - at) output.set(input.subarray(at, at + size), out);
        else for (let i = 0; i < size; i += 4) to.setInt32(out + i, from.getInt32(at + i, true), true);
      }
      at += size;
      out += size;
      continue;
    }
    if ((tag & 3) === 1) {
      if (at >= end) return false;
      size = ((tag >>> 2) & 7) + 4;
      distance = ((tag >>> 5) << 8) | input[at++]!;
    } else if ((tag & 3) === 2) {
      if (at + 2 > end) return false;
      distance = from.getUint16(at, true);
      at += 2;
    } else {
      if (at + 4 > end) return false;
      distance = from.getInt32(at, true);
      at += 4;
    }
    if (distance <= 0 || distance > out || size > length - out) return false;
    const source = out - distance;
    if (distance >= 4) {
      to.setInt32(out, to.getInt32(source, true), true);
      to.setInt32(out + 4, to.getInt32(source + 4, true), true);
      for (let i = 8; i < size; i += 4) to.setInt32(out + i, to.getInt32(source + i, true), true);
    } else for (let i = 0; i < size; i++) output[out + i] = output[source + i]!;
    out += size;
  }
  return at === end && out === length;
}
