import type { Output } from "../output.ts";

type Integers = Uint8Array | Int32Array;

/** Packs values of `width` bits, low bit first, and pads with zeros to a multiple of eight values. */
export function packBits(out: Output, values: Integers, start: number, end: number, width: number): void {
  const byteLength = ((end - start + 7) >>> 3) * width;
  out.reserve(byteLength);
  const { bytes, view } = out;
  const stop = out.length + byteLength;
  let at = out.length;
  let pending = 0;
  let filled = 0;
  for (let i = start; i < end; i++) {
    const value = values[i]!;
    pending |= value << filled;
    filled += width;
    if (filled >= 32) {
      view.setInt32(at, pending, true);
      at += 4;
      filled -= 32;
      pending = filled === 0 ? 0 : value >>> (width - filled);
    }
  }
  for (; at < stop; pending >>>= 8) bytes[at++] = pending;
  out.length = stop;
}

export function writeRepeatedRun(out: Output, value: number, count: number, width: number): void {
  out.varint(count << 1);
  for (let shift = 0; shift < width; shift += 8) out.byte(value >>> shift);
}

function writePackedRun(out: Output, values: Integers, start: number, end: number, width: number): void {
  if (start === end) return;
  out.varint((((end - start + 7) >>> 3) << 1) | 1);
  packBits(out, values, start, end, width);
}

/** The RLE and bit-packing hybrid, with no length prefix. `width` is 1 to 32. */
export function writeHybrid(out: Output, values: Integers, start: number, end: number, width: number): void {
  // A shorter run would cost more in headers than it saves.
  const shortestRun = width < 4 ? 32 >>> (width - 1) : 8;
  let packedFrom = start;
  let at = start;
  while (at < end) {
    const value = values[at]!;
    let next = at + 1;
    while (next < end && values[next] === value) next++;
    if (next - at >= shortestRun) {
      writePackedRun(out, values, packedFrom, at, width);
      writeRepeatedRun(out, value, next - at, width);
      packedFrom = at = next;
    } else {
      at += 8;
    }
  }
  writePackedRun(out, values, packedFrom, end, width);
}
