import { expandLz4Block } from "@varve/base";
import { int32At } from "./flat-table.ts";
import { damaged } from "./format.ts";

const MAGIC = 0x184d2204;
const FLAG = { dictionaryId: 1, contentChecksum: 4, contentSize: 8, blockChecksum: 16 } as const;
const PRIME_1 = 0x9e3779b1;
const PRIME_2 = 0x85ebca77;
const PRIME_3 = 0xc2b2ae3d;
const PRIME_4 = 0x27d4eb2f;
const PRIME_5 = 0x165667b1;
/** The block decoder copies whole words. */
const OVERRUN = 3;

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

function round(lane: number, word: number): number {
  return Math.imul(rotate((lane + Math.imul(word, PRIME_2)) | 0, 13), PRIME_1);
}

/** XXH32 with a seed of zero, as a signed number. */
function checksum(bytes: Uint8Array): number {
  const { length } = bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  let at = 0;
  let hash = PRIME_5;
  if (length >= 16) {
    const lanes = Int32Array.of(PRIME_1 + PRIME_2, PRIME_2, 0, -PRIME_1);
    for (const end = length - (length % 16); at < end; at += 4) {
      lanes[(at >>> 2) & 3] = round(lanes[(at >>> 2) & 3]!, view.getInt32(at, true));
    }
    hash = rotate(lanes[0]!, 1) + rotate(lanes[1]!, 7) + rotate(lanes[2]!, 12) + rotate(lanes[3]!, 18);
  }
  hash = (hash + length) | 0;
  for (; at + 4 <= length; at += 4)
    hash = Math.imul(rotate(hash + Math.imul(view.getInt32(at, true), PRIME_3), 17), PRIME_4);
  for (; at < length; at++) hash = Math.imul(rotate(hash + Math.imul(bytes[at]!, PRIME_5), 11), PRIME_1);
  hash = Math.imul(hash ^ (hash >>> 15), PRIME_2);
  hash = Math.imul(hash ^ (hash >>> 13), PRIME_3);
  return hash ^ (hash >>> 16);
}

/** Decodes one LZ4 frame that must hold `length` bytes, verifying whichever checksums it has. */
export function decodeLz4Frame(input: Uint8Array, length: number): Uint8Array {
  const flags = int32At(input, 4) & 0xff;
  if (int32At(input, 0) !== MAGIC || flags >>> 6 !== 1 || flags & FLAG.dictionaryId)
    throw damaged("a buffer is not an LZ4 frame");
  let at = flags & FLAG.contentSize ? 14 : 6;
  if (((checksum(input.subarray(4, at)) >>> 8) & 0xff) !== input[at++])
    throw damaged("an LZ4 header fails its checksum");
  const verify = (bytes: Uint8Array): void => {
    if (checksum(bytes) !== int32At(input, at)) throw damaged("an LZ4 frame fails its checksum");
    at += 4;
  };
  const out = new Uint8Array(length + OVERRUN);
  let written = 0;
  for (let header = int32At(input, at); header !== 0; header = int32At(input, at)) {
    const end = at + 4 + (header & 0x7fffffff);
    const block = input.subarray(at + 4, end);
    at = end;
    if (flags & FLAG.blockChecksum) verify(block);
    if (header > 0) {
      written = expandLz4Block(block, out, written, length);
      if (written < 0) throw damaged("a buffer is not valid LZ4 data");
    } else if (written + block.length > length) throw damaged("an LZ4 block passes its end");
    else {
      out.set(block, written);
      written += block.length;
    }
  }
  at += 4;
  const content = out.subarray(0, length);
  if (flags & FLAG.contentChecksum) verify(content);
  if (written !== length) throw damaged(`an LZ4 frame holds ${written} bytes, not ${length}`);
  return content;
}
