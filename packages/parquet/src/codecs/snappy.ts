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
  const [safeEnd, safeLength] = [end - 24, length - 64];
  let at = start;
  let out = 0;
  while (at < end) {
    // Far from both ends, the usual elements need no check of their size, and the two short copies share one branch.
    while (at < safeEnd && out < safeLength) {
      const word = from.getInt32(at, true);
      const kind = word & 3;
      let size = ((word >> 2) & 63) + 1;
      if (kind === 0) {
        if (size > 16) break;
        to.setInt32(out, from.getInt32(at + 1, true), true);
        if (size > 4) {
          to.setInt32(out + 4, from.getInt32(at + 5, true), true);
          to.setInt32(out + 8, from.getInt32(at + 9, true), true);
          to.setInt32(out + 12, from.getInt32(at + 13, true), true);
        }
        at = (at + size + 1) | 0;
      } else {
        const ifShort = -(kind & 1);
        const distance = ((word >> 8) & 0xffff & ~(ifShort & 0xff00)) | (((word & 0xe0) << 3) & ifShort);
        size = (size & ~ifShort) | ((((word >> 2) & 7) + 4) & ifShort);
        if (kind === 3 || distance < 4 || distance > out) break;
        const source = (out - distance) | 0;
        to.setInt32(out, to.getInt32(source, true), true);
        to.setInt32(out + 4, to.getInt32(source + 4, true), true);
        for (let i = 8; i < size; i += 4) to.setInt32(out + i, to.getInt32(source + i, true), true);
        at = (at + kind + 1) | 0;
      }
      out = (out + size) | 0;
    }
    const tag = input[at++]!;
    const kind = tag & 3;
    let size = (tag >>> 2) + 1;
    // The bytes after the tag hold a long literal's size, or a copy's distance.
    const extra = kind === 0 ? Math.max(size - 60, 0) : 1 << (kind - 1);
    if (extra > end - at) return false;
    let number = 0;
    for (let i = 0; i < extra; i++) number |= input[at++]! << (8 * i);
    if (kind === 0 && extra > 0) size = (number + 1) | 0;
    else if (kind === 1) {
      size = ((tag >>> 2) & 7) + 4;
      number |= (tag >>> 5) << 8;
    }
    if (size <= 0 || size > length - out || (kind === 0 ? size > end - at : number <= 0 || number > out)) return false;
    if (kind !== 0) for (let i = out; i < out + size; i++) output[i] = output[i - number]!;
    else {
      if (size > 96 || size + 4 > end - at) output.set(input.subarray(at, at + size), out);
      else for (let i = 0; i < size; i += 4) to.setInt32(out + i, from.getInt32(at + i, true), true);
      at += size;
    }
    out += size;
  }
  return out === length;
}
