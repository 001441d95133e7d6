// The headers of Zstandard's frames and blocks (RFC 8878, 3.1).
import { check } from "./bits.ts";
import type { BlockDecoder } from "./blocks.ts";
import { MAX_BLOCK_BYTES } from "./literals.ts";

export const FRAME_MAGIC = 0xfd2fb528;
/** Without its last four bits. */
export const SKIPPABLE_MAGIC = 0x184d2a5;
const FLAG = { checksum: 4, reserved: 8, singleSegment: 32 } as const;
const BLOCK = { raw: 0, repeated: 1, compressed: 2 } as const;

export function littleEndian(bytes: Uint8Array): number {
  return bytes.reduceRight((number, byte) => number * 256 + byte, 0);
}

/** The bytes that the window, the dictionary's id and the content's size take after a frame's flags. */
export function headerWidths(flags: number): [number, number, number] {
  const isSingle = flags & FLAG.singleSegment ? 1 : 0;
  return [1 - isSingle, (1 << (flags & 3)) >> 1, flags >> 6 > 0 ? 1 << (flags >> 6) : isSingle];
}

export interface FrameHeader {
  /** How far back a block may reach. */
  readonly window: number;
  readonly size: number | undefined;
  readonly hasChecksum: boolean;
}

/** `numbers` are those of `headerWidths`. */
export function frameHeader(flags: number, [window = 0, dictionaryId, stated = 0]: readonly number[]): FrameHeader {
  check(dictionaryId === 0 && !(flags & FLAG.reserved));
  const size = headerWidths(flags)[2] === 0 ? undefined : stated + (flags >> 6 === 1 ? 256 : 0);
  return {
    window: flags & FLAG.singleSegment ? size! : 2 ** (7 + (window >> 3)) * (8 + (window & 7)),
    size,
    hasChecksum: (flags & FLAG.checksum) !== 0,
  };
}

/** The bytes that follow a block's header. */
export function storedLength(header: number): number {
  check(header >> 3 <= MAX_BLOCK_BYTES && ((header >> 1) & 3) <= BLOCK.compressed);
  return ((header >> 1) & 3) === BLOCK.repeated ? 1 : header >> 3;
}

export interface Buffers {
  readonly blocks: BlockDecoder;
  readonly input: Uint8Array;
  readonly output: Uint8Array;
}

/** Decodes the block whose bytes begin at `start` to `out`, no further than `end`, and gives where it stopped. */
export function decodeBlock(
  { blocks, input, output }: Buffers,
  header: number,
  start: number,
  out: number,
  end: number,
): number {
  const [kind, size, limit] = [(header >> 1) & 3, header >> 3, Math.min(end, out + MAX_BLOCK_BYTES)];
  if (kind === BLOCK.compressed) return blocks.decode(start, start + size, out, limit);
  check(out + size <= limit);
  if (kind === BLOCK.raw) output.set(input.subarray(start, start + size), out);
  else output.fill(input[start]!, out, out + size);
  return out + size;
}
