import { CompressionType, compressionRegistry, RecordBatchStreamWriter, tableFromIPC } from "apache-arrow";

/** The magic number, then independent blocks of 64 KiB with no checksums, then this header's own checksum. */
const FRAME_HEADER = [0x04, 0x22, 0x4d, 0x18, 0x60, 0x40, 0x82];
const MIN_MATCH = 4;
/** A block ends with literals. */
const TAIL_BYTES = 12;

function lengthBytes(length: number): number[] {
  return length < 15 ? [] : [...new Array<number>(Math.floor((length - 15) / 255)).fill(255), (length - 15) % 255];
}

function naiveBlock(bytes: Uint8Array): number[] {
  const out: number[] = [];
  let start = 0;
  const sequence = (end: number, extra: number, match: readonly number[]): void => {
    const token = (Math.min(15, end - start) << 4) | Math.min(15, extra);
    out.push(token, ...lengthBytes(end - start), ...bytes.subarray(start, end), ...match);
  };
  for (let at = 1; at < bytes.length - TAIL_BYTES; at++) {
    for (let distance = 1; distance <= Math.min(at, 255); distance++) {
      let end = at;
      while (end < bytes.length - TAIL_BYTES && bytes[end] === bytes[end - distance]) end++;
      if (end - at < MIN_MATCH) continue;
      sequence(at, end - at - MIN_MATCH, [distance, 0, ...lengthBytes(end - at - MIN_MATCH)]);
      start = at = end;
      break;
    }
  }
  sequence(bytes.length, 0, []);
  return out;
}

function frameOf(bytes: Uint8Array): Uint8Array {
  const block = naiveBlock(bytes);
  return Uint8Array.from([
    ...FRAME_HEADER,
    ...new Uint8Array(Uint32Array.of(block.length).buffer),
    ...block,
    0,
    0,
    0,
    0,
  ]);
}

/** The same small stream with LZ4 buffers, which Varve reads but does not write. */
export function withLz4Buffers(stream: Uint8Array): Uint8Array {
  const frames: (readonly [frame: Uint8Array, plainLength: number])[] = [];
  const encode = (bytes: Uint8Array): Uint8Array => frames[frames.push([frameOf(bytes), bytes.length]) - 1]![0];
  compressionRegistry.set(CompressionType.LZ4_FRAME, { encode });
  const options = { compressionType: CompressionType.LZ4_FRAME };
  const written = Buffer.from(RecordBatchStreamWriter.writeAll(tableFromIPC(stream), options).toUint8Array(true));
  // Arrow JS puts a frame's own length before it, where the format has that of its contents.
  for (const [frame, plainLength] of frames) {
    const at = written.indexOf(frame);
    if (at >= 0) written.writeBigInt64LE(BigInt(plainLength), at - 8);
  }
  return new Uint8Array(written);
}
