// Zstandard of any length. The libraries for it pass over a checksum or a second frame, and Node 20 has none.
import { ChunkReader, VarveError, Xxhash64 } from "@varve/base";
import { SLACK, viewOf } from "../../scratch.ts";
import { check, damaged } from "./bits.ts";
import { BlockDecoder } from "./blocks.ts";
import {
  decodeBlock,
  FRAME_MAGIC,
  frameHeader,
  headerWidths,
  littleEndian,
  SKIPPABLE_MAGIC,
  storedLength,
} from "./layout.ts";
import { MAX_BLOCK_BYTES } from "./literals.ts";

/** The zstd command's own limit, which `--long` reaches. */
const MAX_WINDOW = 128 << 20;

type Read = (length: number) => Promise<Uint8Array>;

async function* frameContent(read: Read): AsyncGenerator<Uint8Array> {
  const flags = (await read(1))[0]!;
  const numbers: number[] = [];
  for (const width of headerWidths(flags)) numbers.push(littleEndian(await read(width)));
  const { window, size, hasChecksum } = frameHeader(flags, numbers);
  const kept = Math.min(window, size ?? window) + 32;
  if (kept > MAX_WINDOW + 32)
    throw new VarveError("LIMIT_EXCEEDED", "The zstd data needs a window of over 128 MiB.", { limit: MAX_WINDOW });
  const capacity = kept + (kept >> 1) + MAX_BLOCK_BYTES;
  const [input, output] = [new Uint8Array(MAX_BLOCK_BYTES + SLACK), new Uint8Array(capacity + SLACK)];
  const buffers = { blocks: new BlockDecoder(viewOf(input), output, 0), input, output };
  const hash = new Xxhash64();
  let [out, hashed, total] = [0, 0, 0];
  for (let header = 0; (header & 1) === 0; ) {
    header = littleEndian(await read(3));
    input.set(await read(storedLength(header)));
    if (out + MAX_BLOCK_BYTES > capacity) {
      output.copyWithin(0, out - kept, out);
      [out, hashed] = [kept, hashed - (out - kept)];
    }
    const start = out;
    try {
      out = decodeBlock(buffers, header, 0, start, capacity);
    } catch (error) {
      throw error instanceof RangeError ? damaged() : error;
    }
    total += out - start;
    if (hasChecksum) hashed += hash.take(output.subarray(hashed, out));
    if (out > start) yield output.slice(start, out);
  }
  check(size === undefined || size === total);
  if (hasChecksum) check(hash.digest(output.subarray(hashed, out))[0]! >>> 0 === littleEndian(await read(4)));
}

export async function* frameContents(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const source = chunks[Symbol.asyncIterator]();
  const reader = new ChunkReader(source);
  const read: Read = async (length) => {
    const bytes = await reader.read(length);
    check(bytes.length === length);
    return bytes;
  };
  try {
    for (let magic = await reader.read(4); magic.length > 0; magic = await reader.read(4)) {
      if (littleEndian(magic) === FRAME_MAGIC) {
        yield* frameContent(read);
        continue;
      }
      check(littleEndian(magic) >>> 4 === SKIPPABLE_MAGIC);
      for (let left = littleEndian(await read(4)); left > 0; left -= MAX_BLOCK_BYTES)
        await read(Math.min(left, MAX_BLOCK_BYTES));
    }
  } finally {
    await source.return?.();
  }
}
