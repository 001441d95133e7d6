import { Scratch, SLACK } from "../../scratch.ts";
import { BackwardBits, check, topBit } from "./bits.ts";
import { readStateTable } from "./fse.ts";

export const MAX_BLOCK_BYTES = 128 << 10;
const MAX_CODE_BITS = 12;
const MAX_WEIGHTS = 255;
const KIND = { raw: 0, repeated: 1, withTree: 2 } as const;

const scratch = /* @__PURE__ */ new Scratch();

/** Two states take turns on one stream, until it runs out. */
function compressedWeights(input: DataView, start: number, limit: number): number[] {
  const { table, end } = readStateTable(input, start, limit, 6, MAX_CODE_BITS + 1);
  const bits = new BackwardBits(input, end, limit);
  const log = topBit(table.length);
  const entries = [table[bits.read(log)]!, table[bits.read(log)]!];
  const weights: number[] = [];
  for (check(bits.remaining >= 0); bits.remaining >= 0; check(weights.length < MAX_WEIGHTS)) {
    const entry = entries[weights.length & 1]!;
    entries[weights.length & 1] = table[(entry >>> 16) + bits.read((entry >> 8) & 0xff)]!;
    weights.push(entry & 0xff);
  }
  return [...weights, entries[weights.length & 1]! & 0xff];
}

/** A Huffman decoder (RFC 8878, 4.2). For each pattern of its longest code's bits: a byte, and above it its code's length. */
function codeTable(given: readonly number[]): Uint16Array {
  const total = given.reduce((sum, weight) => sum + ((1 << weight) >> 1), 0);
  const longest = topBit(total) + 1;
  // The last byte's weight is what completes a power of two.
  const rest = 2 ** longest - total;
  check(total > 0 && longest <= MAX_CODE_BITS && (rest & (rest - 1)) === 0);
  const weights = [...given, topBit(rest) + 1];
  const table = new Uint16Array(1 << longest);
  for (let weight = 1, at = 0; weight <= longest; weight++) {
    for (let byte = weights.indexOf(weight); byte >= 0; byte = weights.indexOf(weight, byte + 1)) {
      table.fill(byte | ((longest + 1 - weight) << 8), at, at + (1 << (weight - 1)));
      at += 1 << (weight - 1);
    }
  }
  return table;
}

function decodeStream(bits: BackwardBits, table: Uint16Array, out: Uint8Array, start: number, end: number): void {
  const { input, start: origin } = bits;
  const longest = topBit(table.length);
  const mask = table.length - 1;
  let { remaining } = bits;
  let at = start;
  // One load holds two codes.
  for (; at + 1 < end; at += 2) {
    const low = remaining - 2 * longest;
    const word = input.getInt32(origin + (low >> 3), true) >> (low & 7);
    const first = table[(word >> longest) & mask]!;
    const second = table[(word >> (longest - (first >> 8))) & mask]!;
    out[at] = first;
    out[at + 1] = second;
    remaining -= (first >> 8) + (second >> 8);
  }
  bits.remaining = remaining;
  const last = at < end ? table[bits.peek(longest)]! : 0;
  if (at < end) out[at] = last;
  check(remaining === last >> 8);
}

/** Reads the literals of each block of one frame, since a block may reuse the codes of the one before. */
export class Literals {
  /** Those of the last block read, and some room after them. */
  readonly bytes: Uint8Array = scratch.bytes(MAX_BLOCK_BYTES + SLACK);
  count = 0;
  readonly #input: DataView;
  #codes: Uint16Array | undefined;

  constructor(input: DataView) {
    this.#input = input;
  }

  /** Reads the section at `start` of a block that ends at `limit`, and gives where the section ends. */
  read(start: number, limit: number): number {
    const input = this.#input;
    const header = input.getUint32(start, true);
    const [kind, format] = [header & 3, (header >> 2) & 3];
    if (kind === KIND.raw || kind === KIND.repeated) {
      const at = start + [1, 2, 1, 3][format]!;
      this.count = format & 1 ? (header >>> 4) & (format === 1 ? 0xfff : 0xfffff) : (header & 0xff) >> 3;
      const end = at + (kind === KIND.raw ? this.count : 1);
      check(end <= limit && this.count <= MAX_BLOCK_BYTES);
      if (kind === KIND.raw) this.bytes.set(new Uint8Array(input.buffer, input.byteOffset + at, this.count));
      else this.bytes.fill(input.getUint8(at), 0, this.count);
      return end;
    }
    const range = 2 ** [10, 10, 14, 18][format]!;
    const sizes = (header >>> 4) + input.getUint8(start + 4) * 2 ** 28;
    const at = start + [3, 3, 4, 5][format]!;
    const end = at + (Math.floor(sizes / range) % range);
    this.count = sizes % range;
    check(end <= limit && this.count <= MAX_BLOCK_BYTES);
    this.#decodeStreams(kind === KIND.withTree ? this.#readCodes(at, end) : at, end, format === 0 ? 1 : 4);
    return end;
  }

  #readCodes(start: number, limit: number): number {
    const input = this.#input;
    const header = input.getUint8(start);
    const end = start + 1 + (header < 128 ? header : (header - 126) >> 1);
    check(end <= limit);
    const nibble = (_: unknown, at: number): number => (input.getUint8(start + 1 + (at >> 1)) >> (at & 1 ? 0 : 4)) & 15;
    this.#codes = codeTable(
      header < 128 ? compressedWeights(input, start + 1, end) : Array.from({ length: header - 127 }, nibble),
    );
    return end;
  }

  /** The sizes of all streams but the last come first. */
  #decodeStreams(start: number, limit: number, streams: number): void {
    const share = Math.ceil(this.count / streams);
    check(this.#codes !== undefined && share * (streams - 1) <= this.count);
    for (let stream = 0, at = start + 2 * (streams - 1); stream < streams; stream++) {
      const end = stream === streams - 1 ? limit : at + this.#input.getUint16(start + 2 * stream, true);
      check(end <= limit);
      const bits = new BackwardBits(this.#input, at, end);
      decodeStream(bits, this.#codes, this.bytes, stream * share, Math.min(this.count, (stream + 1) * share));
      at = end;
    }
  }
}
