import { expandLz4Block } from "@varve/base";
import { corrupt } from "../errors.ts";
import { Scratch, SLACK, viewOf } from "../scratch.ts";

const GREATEST_RATIO = 255;

const scratch = /* @__PURE__ */ new Scratch();

/** Decompresses one LZ4 block. The result is good until the next call. */
export function decompressLz4Raw(input: Uint8Array, length: number): Uint8Array {
  const output = outputFor(input, length);
  if (expandLz4Block(input, output, 0, length) !== length) throw damaged();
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
      const size = expandLz4Block(input.subarray(at + 4, blockEnd), output.subarray(out), 0, frameEnd - out);
      if (size < 0) return false;
      at = blockEnd;
      out += size;
    }
  }
  return at === input.length && out === length;
}
