import { xxhash64 } from "@varve/base";
import { Scratch, SLACK, viewOf } from "../../scratch.ts";
import { check } from "./bits.ts";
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
    return littleEndian(this.#bytes.subarray(this.#skip(width), this.#at));
  }

  #readFrame(): void {
    const flags = this.#number(1);
    const { size, hasChecksum } = frameHeader(
      flags,
      headerWidths(flags).map((width) => this.#number(width)),
    );
    const start = this.#out;
    const buffers = {
      blocks: new BlockDecoder(this.#input, this.#output, start),
      input: this.#bytes,
      output: this.#output,
    };
    for (let header = 0; (header & 1) === 0; ) {
      header = this.#number(3);
      this.#out = decodeBlock(buffers, header, this.#skip(storedLength(header)), this.#out, this.#length);
    }
    check(size === undefined || size === this.#out - start);
    if (!hasChecksum) return;
    const hash = new Int32Array(2);
    xxhash64(this.#output, start, this.#out, hash, 0);
    check(hash[0]! >>> 0 === this.#number(4));
  }
}

/** Decompresses any number of frames without Node. It throws rather than give more than `length` bytes. */
export function decompressZstd(input: Uint8Array, length: number): Uint8Array {
  return new FrameReader(input, length).readAll();
}
