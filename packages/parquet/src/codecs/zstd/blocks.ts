import { viewOf } from "../../scratch.ts";
import { BackwardBits, check, damaged, topBit } from "./bits.ts";
import { readStateTable, type StateTable, stateTable } from "./fse.ts";
import { Literals } from "./literals.ts";

const repeated = (count: number, value: number): number[] => new Array<number>(count).fill(value);

/** For each code of a length: how many bits follow it, and above those the least length that it stands for. */
function lengthCodes(least: number, extraBits: readonly number[]): Int32Array {
  let next = least;
  return Int32Array.from(extraBits, (bits) => {
    next += 1 << bits;
    return bits | ((next - (1 << bits)) << 8);
  });
}

const LONG_LENGTH_BITS = [7, 8, 9, 10, 11, 12, 13, 14, 15, 16];
const LITERAL_LENGTHS = lengthCodes(0, [...repeated(16, 0), 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, ...LONG_LENGTH_BITS]);
const MATCH_LENGTHS = lengthCodes(3, [...repeated(32, 0), 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, ...LONG_LENGTH_BITS]);

/** Literal lengths, offsets and match lengths, in the order of their tables (RFC 8878, 3.1.1.3.2). */
const FIELDS = [
  {
    maxLog: 9,
    symbolCount: LITERAL_LENGTHS.length,
    usual: stateTable(
      [4, 3, ...repeated(11, 2), 1, 1, 1, ...repeated(9, 2), 3, 2, ...repeated(5, 1), ...repeated(4, -1)],
      6,
    ),
  },
  {
    maxLog: 8,
    symbolCount: 32,
    usual: stateTable([...repeated(6, 1), 2, 2, 2, ...repeated(15, 1), ...repeated(5, -1)], 5),
  },
  {
    maxLog: 9,
    symbolCount: MATCH_LENGTHS.length,
    usual: stateTable([1, 4, 3, ...repeated(6, 2), ...repeated(37, 1), ...repeated(7, -1)], 6),
  },
] as const;

const MODE = { usual: 0, single: 1, described: 2 } as const;
/** Above this many bytes, a call copies faster than a loop. */
const BULK_BYTES = 96;

/** Decodes the compressed blocks of one frame, each of which may build on those before it. */
export class BlockDecoder {
  readonly #input: DataView;
  readonly #output: Uint8Array;
  readonly #frameStart: number;
  readonly #literals: Literals;
  readonly #tables: (StateTable | undefined)[] = [];
  readonly #recentOffsets = Int32Array.of(1, 4, 8);

  /** Both buffers have a few bytes to spare. The frame's contents begin at `frameStart` of the output. */
  constructor(input: DataView, output: Uint8Array, frameStart: number) {
    this.#input = input;
    this.#output = output;
    this.#frameStart = frameStart;
    this.#literals = new Literals(input);
  }

  /** Decodes the block from `start` to `end` at `out`, no further than `limit`, and gives where it stopped. */
  decode(start: number, end: number, out: number, limit: number): number {
    const input = this.#input;
    const at = this.#literals.read(start, end);
    const first = input.getUint8(at);
    if (first === 0) {
      check(at + 1 === end);
      return this.#lastLiterals(0, out, limit);
    }
    const [count, width] =
      first < 128
        ? [first, 1]
        : first < 255
          ? [input.getUint16(at) - 0x8000, 2]
          : [input.getUint16(at + 1, true) + 0x7f00, 3];
    if (count === 0) return this.#lastLiterals(0, out, limit);
    return this.#runSequences(new BackwardBits(input, this.#readTables(at + width, end), end), count, out, limit);
  }

  #readTables(start: number, limit: number): number {
    const modes = this.#input.getUint8(start);
    check((modes & 3) === 0);
    let at = start + 1;
    for (const [field, { maxLog, symbolCount, usual }] of FIELDS.entries()) {
      const mode = (modes >> (6 - 2 * field)) & 3;
      if (mode === MODE.usual) this.#tables[field] = usual;
      else if (mode === MODE.single) {
        check(this.#input.getUint8(at) < symbolCount);
        this.#tables[field] = Int32Array.of(this.#input.getUint8(at++));
      } else if (mode === MODE.described) {
        ({ table: this.#tables[field], end: at } = readStateTable(this.#input, at, limit, maxLog, symbolCount));
      } else check(this.#tables[field] !== undefined);
    }
    return at;
  }

  /** Values up to 3 pick a recent offset, and the others are new ones. */
  #offsetOf(value: number, literalLength: number): number {
    const recent = this.#recentOffsets;
    const rank = value > 3 ? 3 : literalLength === 0 ? value : value - 1;
    const offset = value > 3 ? value - 3 : rank === 3 ? recent[0]! - 1 : recent[rank]!;
    if (rank > 1) recent[2] = recent[1]!;
    if (rank > 0) recent[1] = recent[0]!;
    recent[0] = offset;
    return offset;
  }

  #runSequences(bits: BackwardBits, count: number, start: number, limit: number): number {
    const [literalStates, offsetStates, matchStates] = this.#tables as [StateTable, StateTable, StateTable];
    const [output, frameStart, { bytes: literals, count: literalCount }] = [
      this.#output,
      this.#frameStart,
      this.#literals,
    ];
    const [to, from] = [viewOf(output), viewOf(literals)];
    let literalState = literalStates[bits.read(topBit(literalStates.length))]!;
    let offsetState = offsetStates[bits.read(topBit(offsetStates.length))]!;
    let matchState = matchStates[bits.read(topBit(matchStates.length))]!;
    let out = start;
    let taken = 0;
    for (let left = count - 1; left >= 0; left--) {
      const width = offsetState & 0xff;
      const value =
        width <= 24 ? (1 << width) + bits.read(width) : 2 ** width + bits.read(width - 16) * 65536 + bits.read(16);
      const matchCode = MATCH_LENGTHS[matchState & 0xff]!;
      const matchLength = (matchCode >> 8) + bits.read(matchCode & 0xff);
      const literalCode = LITERAL_LENGTHS[literalState & 0xff]!;
      const literalLength = (literalCode >> 8) + bits.read(literalCode & 0xff);
      if (left > 0) {
        literalState = literalStates[(literalState >>> 16) + bits.read((literalState >> 8) & 0xff)]!;
        matchState = matchStates[(matchState >>> 16) + bits.read((matchState >> 8) & 0xff)]!;
        offsetState = offsetStates[(offsetState >>> 16) + bits.read((offsetState >> 8) & 0xff)]!;
      }
      const offset = this.#offsetOf(value, literalLength);
      if (taken + literalLength > literalCount || out + literalLength + matchLength > limit) throw damaged();
      if (literalLength > BULK_BYTES) output.set(literals.subarray(taken, taken + literalLength), out);
      else for (let i = 0; i < literalLength; i += 4) to.setInt32(out + i, from.getInt32(taken + i, true), true);
      taken += literalLength;
      out += literalLength;
      const source = out - offset;
      if (offset <= 0 || source < frameStart) throw damaged();
      if (matchLength > BULK_BYTES && offset >= matchLength) output.copyWithin(out, source, source + matchLength);
      else if (offset >= 4)
        for (let i = 0; i < matchLength; i += 4) to.setInt32(out + i, to.getInt32(source + i, true), true);
      else for (let i = 0; i < matchLength; i++) output[out + i] = output[source + i]!;
      out += matchLength;
    }
    check(bits.remaining === 0);
    return this.#lastLiterals(taken, out, limit);
  }

  #lastLiterals(taken: number, out: number, limit: number): number {
    const rest = this.#literals.bytes.subarray(taken, this.#literals.count);
    check(out + rest.length <= limit);
    this.#output.set(rest, out);
    return out + rest.length;
  }
}
