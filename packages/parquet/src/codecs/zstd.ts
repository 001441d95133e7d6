import { Decompress, decompress } from "fzstd";
import { viewOf } from "../scratch.ts";

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
/** The reference decoder's default. */
const MAX_WINDOW_BYTES = 128 << 20;

interface Frame {
  readonly end: number;
  readonly contentBytes: number | undefined;
  readonly windowBytes: number;
}

/** Measures a frame (RFC 8878, 3.1.1), since fzstd allocates whatever a header asks for. Throws if it is cut short. */
function measureFrame(view: DataView, start: number): Frame {
  if (view.getUint32(start, true) !== FRAME_MAGIC) throw new Error("no frame starts here");
  const flags = view.getUint8(start + 4);
  const singleSegment = (flags & 32) !== 0;
  let at = start + 5;
  const window = singleSegment ? 0 : view.getUint8(at++);
  at += (1 << (flags & 3)) >>> 1;
  const sizeBytes = flags >>> 6 === 0 ? Number(singleSegment) : 1 << (flags >>> 6);
  let contentBytes = sizeBytes === 2 ? 256 : 0;
  for (let i = 0; i < sizeBytes; i++) contentBytes += view.getUint8(at++) * 256 ** i;
  for (let last = false; !last; ) {
    const header = view.getUint16(at, true) | (view.getUint8(at + 2) << 16);
    last = (header & 1) === 1;
    at += 3 + (((header >>> 1) & 3) === 1 ? 1 : header >>> 3);
  }
  return {
    end: at + (flags & 4),
    contentBytes: sizeBytes === 0 ? undefined : contentBytes,
    windowBytes: 2 ** (10 + (window >>> 3)) * (1 + (window & 7) / 8),
  };
}

/** fzstd moves its whole window after each block, and no window need be larger than the page. */
function narrowWindow(frame: Uint8Array, length: number): Uint8Array {
  const descriptor = Math.max(0, 22 - Math.clz32(length)) << 3;
  const hasWindow = (frame[4]! & 32) === 0;
  if (!hasWindow || frame[5]! <= descriptor) return frame;
  const copy = new Uint8Array(frame);
  copy[5] = descriptor;
  return copy;
}

/** Decompresses any number of Zstandard frames without Node. */
export function decompressZstd(input: Uint8Array, length: number): Uint8Array {
  const view = viewOf(input);
  let output: Uint8Array | undefined;
  let out = 0;
  const append = (block: Uint8Array): void => {
    output ??= new Uint8Array(length);
    output.set(block, out);
    out += block.length;
  };
  for (let at = 0; at < input.length; ) {
    if (view.getUint32(at, true) >>> 4 === SKIPPABLE_MAGIC) {
      at += 8 + view.getUint32(at + 4, true);
      continue;
    }
    const { end, contentBytes, windowBytes } = measureFrame(view, at);
    if (end > input.length || (contentBytes ?? 0) > length - out || windowBytes > Math.max(MAX_WINDOW_BYTES, length)) {
      throw new Error("a frame has the wrong size");
    }
    const frame = input.subarray(at, end);
    if (!contentBytes) new Decompress(append).push(narrowWindow(frame, length), true);
    else if (frame.length === input.length) return decompress(frame);
    else append(decompress(frame));
    at = end;
  }
  return output?.subarray(0, out) ?? new Uint8Array(0);
}
