import { xxhash64 } from "@varve/base";
import { Scratch, SLACK, viewOf } from "../../scratch.ts";
import { check } from "./bits.ts";
import { BlockDecoder } from "./blocks.ts";
import { MAX_BLOCK_BYTES } from "./literals.ts";

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const FLAG = { checksum: 4, reserved: 8, singleSegment: 32 } as const;
const BLOCK = { raw: 0, repeated: 1, compressed: 2 } as const;
/** A block of four bytes can repeat one as often as a block may be long. */
const GREATEST_RATIO = MAX_BLOCK_BYTES / 4;

const scratch = /* @__PURE__ */ new Scratch();

/** Reads Zstandard (RFC 8878) into one buffer, which also serves as every frame's window. */
class FrameReader {
  readonly #bytes: Uint8Array;
  readonly #input: DataView;
  readonly #inputLength: number;
  readonly #output: Uint8Array;
  readonly #length: number;
  #at = 0;
  #out = 0;

  constructor(input: Uint8Array, length: number) {
    check(length <= input.length * GREATEST_RATIO);
    // Whole words are read up to the input's last byte, and written up to the output's.
    this.#bytes = scratch.bytes(input.length + SLACK);
    this.#bytes.set(input);
    this.#input = viewOf(this.#bytes);
    this.#inputLength = input.length;
    this.#output = new Uint8Array(length + SLACK);
    this.#length = length;
  }

  readAll(): Uint8Array {
    while (this.#at < this.#inputLength) {
      const magic = this.#number(4);
      if (magic === FRAME_MAGIC) this.#readFrame();
      else {
        check(magic >>> 4 === SKIPPABLE_MAGIC);
        this.#skip(this.#number(4));
      }
    }
    return this.#output.subarray(0, this.#out);
  }

  /** Gives where the skipped bytes start. */
  #skip(count: number): number {
    this.#at += count;
    check(this.#at <= this.#inputLength);
    return this.#at - count;
  }

  #number(width: number): number {
    return this.#bytes.subarray(this.#skip(width), this.#at).reduceRight((number, byte) => number * 256 + byte, 0);
  }

  #readFrame(): void {
    const flags = this.#number(1);
    if (!(flags & FLAG.singleSegment)) this.#skip(1);
    const dictionaryId = this.#number((1 << (flags & 3)) >> 1);
    check(dictionaryId === 0 && !(flags & FLAG.reserved));
    const sizeWidth = flags >> 6 > 0 ? 1 << (flags >> 6) : flags & FLAG.singleSegment ? 1 : 0;
    const statedSize = this.#number(sizeWidth) + (sizeWidth === 2 ? 256 : 0);
    const start = this.#out;
    const blocks = new BlockDecoder(this.#input, this.#output, start);
    while (!this.#readBlock(blocks));
    check(sizeWidth === 0 || statedSize === this.#out - start);
    if (!(flags & FLAG.checksum)) return;
    const hash = new Int32Array(2);
    xxhash64(this.#output, start, this.#out, hash, 0);
    check(hash[0]! >>> 0 === this.#number(4));
  }

  /** Says whether it was its frame's last. */
  #readBlock(blocks: BlockDecoder): boolean {
    const header = this.#number(3);
    const [kind, size, out] = [(header >> 1) & 3, header >> 3, this.#out];
    const limit = Math.min(this.#length, out + MAX_BLOCK_BYTES);
    check(size <= MAX_BLOCK_BYTES && kind <= BLOCK.compressed);
    if (kind === BLOCK.compressed) this.#out = blocks.decode(this.#skip(size), this.#at, out, limit);
    else {
      this.#out += size;
      check(this.#out <= limit);
      if (kind === BLOCK.raw) this.#output.set(this.#bytes.subarray(this.#skip(size), this.#at), out);
      else this.#output.fill(this.#number(1), out, this.#out);
    }
    return (header & 1) === 1;
  }
}

/** Decompresses any number of frames without Node. It throws rather than give more than `length` bytes. */
export function decompressZstd(input: Uint8Array, length: number): Uint8Array {
  return new FrameReader(input, length).readAll();
}
