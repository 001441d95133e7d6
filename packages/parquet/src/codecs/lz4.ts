import { corrupt } from "../errors.ts";
import { Scratch, SLACK, viewOf } from "../scratch.ts";

const GREATEST_RATIO = 255;

const scratch = /* @__PURE__ */ new Scratch();

/** Decompresses one LZ4 block. The result is good until the next call. */
export function decompressLz4Raw(input: Uint8Array, length: number): Uint8Array {
  const output = outputFor(input, length);
  if (expand(input, output, length) !== length) throw damaged();
  return output.subarray(0, length);
}

/** The deprecated LZ4 codec: Hadoop's frames, or a bare block from writers that took the name at its word. */
export function decompressLz4Hadoop(input: Uint8Array, length: number): Uint8Array {
  const output = outputFor(input, length);
  return expandFrames(input, output, length) ? output.subarray(0, length) : decompressLz4Raw(input, length);
}

function outputFor(input: Uint8Array, length: number): Uint8Array {
  if (length > input.length * GREATEST_RATIO) throw damaged();
  return scratch.bytes(length + SLACK);
}

function damaged(): Error {
  return corrupt("a page is not valid LZ4 data");
}

/** A frame is its decompressed size, then one or more blocks, each after its own size. Sizes are big-endian. */
function expandFrames(input: Uint8Array, output: Uint8Array, length: number): boolean {
  const view = viewOf(input);
  let at = 0;
  let out = 0;
  while (at + 4 <= input.length) {
    const frameEnd = out + view.getUint32(at);
    at += 4;
    if (frameEnd > length) return false;
    while (out < frameEnd) {
      if (at + 4 > input.length) return false;
      const blockEnd = at + 4 + view.getUint32(at);
      if (blockEnd > input.length) return false;
      const size = expand(input.subarray(at + 4, blockEnd), output.subarray(out), frameEnd - out);
      if (size < 0) return false;
      at = blockEnd;
      out += size;
    }
  }
  return at === input.length && out === length;
}

/** Returns the number of bytes written, or -1 if the block is damaged or holds more than `room`. */
function expand(input: Uint8Array, output: Uint8Array, room: number): number {
  const from = viewOf(input);
  const to = viewOf(output);
  const end = input.length;
  let at = 0;
  let out = 0;
  while (at < end) {
    const token = input[at++]!;
    let size = token >>> 4;
    for (let more = size === 15; more; more = input[at++] === 255) {
      if (at >= end) return -1;
      size += input[at]!;
    }
    if (size > end - at || size > room - out) return -1;
    if (size > 96 || size + 4 > end - at) output.set(input.subarray(at, at + size), out);
    else for (let i = 0; i < size; i += 4) to.setInt32(out + i, from.getInt32(at + i, true), true);
    at += size;
    out += size;
    if (at === end) return out;
    if (at + 2 > end) return -1;
    const distance = from.getUint16(at, true);
    at += 2;
    size = (token & 15) + 4;
    for (let more = size === 19; more; more = input[at++] === 255) {
      if (at >= end) return -1;
      size += input[at]!;
    }
    if (distance === 0 || distance > out || size > room - out) return -1;
    const source = out - distance;
    if (distance >= 4) for (let i = 0; i < size; i += 4) to.setInt32(out + i, to.getInt32(source + i, true), true);
    else for (let i = 0; i < size; i++) output[out + i] = output[source + i]!;
    out += size;
  }
  return -1;
}
