import type { Leaf } from "@varve/base";
import { isValidUtf8 } from "@varve/columnar";
import { corrupt, tooLarge } from "../errors.ts";
import type { Encoding } from "../format/page.ts";
import { Scratch, SLACK, viewOf } from "../scratch.ts";
import { Cursor, cutShort } from "./bit-packing.ts";
import { decimalWidth, readDecimal } from "./convert.ts";
import { decodeDeltas } from "./delta.ts";
import { spread } from "./fixed-values.ts";
import {
  Budget,
  compactInts,
  decodeIndices,
  indexScratch,
  isDictionaryEncoding,
  spreadInts,
  trimmed,
  type Values,
  wrongEncoding,
} from "./values.ts";

const MAX_OFFSET = 2 ** 31 - 1;
/** Up to here a loop beats a call to `set`. */
const SHORT_BYTES = 96;

const spanScratch = /* @__PURE__ */ new Scratch();
const valueScratch = /* @__PURE__ */ new Scratch();

/** Byte strings end to end, in a buffer that grows. */
class ByteList {
  /** Keeps the compiled loops, as `Cursor.specimen` does. */
  static readonly specimen: ByteList = new ByteList(0, 0, new Budget(Number.POSITIVE_INFINITY));
  readonly offsets: Int32Array;
  data: Uint8Array = new Uint8Array(0);
  count = 0;
  readonly #budget: Budget;
  readonly #expectedBytes: number;

  constructor(capacity: number, expectedBytes: number, budget: Budget) {
    this.offsets = budget.ints(capacity + 1);
    this.#budget = budget;
    this.#expectedBytes = expectedBytes;
  }

  get size(): number {
    return this.offsets[this.count]!;
  }

  reserve(extra: number): void {
    const needed = this.size + extra;
    if (needed > MAX_OFFSET) throw tooLarge();
    if (needed + SLACK <= this.data.length) return;
    const held = this.data.length;
    const wanted = Math.min(Math.max(held * 2, this.#expectedBytes), MAX_OFFSET, held + this.#budget.left / 2);
    const length = Math.max(needed, Math.floor(wanted)) + SLACK;
    this.#budget.spend(length - held);
    const larger = new Uint8Array(length);
    larger.set(this.data.subarray(0, this.size));
    this.data = larger;
  }

  /** Appends parts of `source`, which `spans` gives as pairs of start and length. They hold `total` bytes. */
  appendSpans(source: Uint8Array, spans: Int32Array, count: number, total: number): void {
    this.reserve(total);
    const { data, offsets } = this;
    const from = viewOf(source);
    const to = viewOf(data);
    const first = this.count + 1;
    const safeEnd = source.length - 4;
    let out = this.size;
    for (let i = 0; i < count; i++) {
      const start = spans[2 * i]!;
      const length = spans[2 * i + 1]!;
      if (length > SHORT_BYTES || start + length > safeEnd) data.set(source.subarray(start, start + length), out);
      else for (let b = 0; b < length; b += 4) to.setInt32(out + b, from.getInt32(start + b, true), true);
      out += length;
      offsets[first + i] = out;
    }
    this.count += count;
  }

  appendPlain(page: Uint8Array, count: number, keep: Uint8Array | null): void {
    if (count * 4 > page.length) throw cutShort();
    const view = viewOf(page);
    const spans = spanScratch.ints(2 * count);
    let kept = 0;
    let total = 0;
    for (let i = 0, at = 0; i < count; i++) {
      if (at + 4 > page.length) throw cutShort();
      const length = view.getInt32(at, true);
      at += 4;
      if (length < 0 || length > page.length - at) throw cutShort();
      if (keep === null || keep[i] !== 0) {
        spans[2 * kept] = at;
        spans[2 * kept++ + 1] = length;
        total += length;
      }
      at += length;
    }
    this.appendSpans(page, spans, kept, total);
  }

  appendEntries(dictionary: ByteList, indices: Int32Array, count: number): void {
    const { offsets } = dictionary;
    const spans = spanScratch.ints(2 * count);
    let total = 0;
    for (let i = 0; i < count; i++) {
      const start = offsets[indices[i]!]!;
      const length = offsets[indices[i]! + 1]! - start;
      spans[2 * i] = start;
      spans[2 * i + 1] = length;
      total += length;
    }
    this.appendSpans(dictionary.data, spans, count, total);
  }

  appendDeltaLengths(cursor: Cursor, count: number, keep: Uint8Array | null): void {
    const lengths = indexScratch.ints(count);
    decodeDeltas(cursor, lengths, 1);
    const source = cursor.rest();
    const spans = spanScratch.ints(2 * count);
    let kept = 0;
    let total = 0;
    for (let i = 0, at = 0; i < count; i++) {
      const length = lengths[i]!;
      if (length < 0 || length > source.length - at) throw cutShort();
      if (keep === null || keep[i] !== 0) {
        spans[2 * kept] = at;
        spans[2 * kept++ + 1] = length;
        total += length;
      }
      at += length;
    }
    this.appendSpans(source, spans, kept, total);
  }

  /** Each value is a prefix of the one before, and a suffix of its own. */
  appendDeltaStrings(cursor: Cursor, count: number, keep: Uint8Array | null): void {
    const lengths = indexScratch.ints(2 * count);
    decodeDeltas(cursor, lengths.subarray(0, count), 1);
    decodeDeltas(cursor, lengths.subarray(count), 1);
    const suffixes = cursor.rest();
    let total = 0;
    let longest = 0;
    for (let i = 0, previous = 0, left = suffixes.length; i < count; i++) {
      const prefix = lengths[i]!;
      const suffix = lengths[count + i]!;
      if (prefix < 0 || prefix > previous) throw corrupt("a value shares more bytes than the one before it has");
      if (suffix < 0 || suffix > left) throw cutShort();
      left -= suffix;
      previous = prefix + suffix;
      longest = Math.max(longest, previous);
      if (keep === null || keep[i] !== 0) total += previous;
    }
    this.reserve(total);
    const { data, offsets } = this;
    const value = valueScratch.bytes(longest + SLACK);
    const from = viewOf(value);
    const to = viewOf(data);
    for (let i = 0, at = 0, out = this.size; i < count; i++) {
      const length = lengths[i]! + lengths[count + i]!;
      for (let b = lengths[i]!; b < length; b++) value[b] = suffixes[at++]!;
      if (keep !== null && keep[i] === 0) continue;
      if (length > SHORT_BYTES) data.set(value.subarray(0, length), out);
      else for (let b = 0; b < length; b += 4) to.setInt32(out + b, from.getInt32(b, true), true);
      out += length;
      offsets[++this.count] = out;
    }
  }

  /** If the whole is valid and no value starts inside a character, each value is valid. */
  checkUtf8(): void {
    const { data, offsets, size, count } = this;
    let valid = isValidUtf8(data, 0, size);
    for (let i = 1; valid && i < count; i++) valid = (data[offsets[i]!]! & 0xc0) !== 0x80 || offsets[i] === size;
    if (!valid) throw corrupt("a string is not valid UTF-8");
  }
}

/** Byte arrays: indices for as long as every page uses the dictionary, and then the bytes themselves. */
export class ByteValues implements Values {
  readonly #leaf: Leaf;
  readonly #capacity: number;
  readonly #expectedBytes: number;
  readonly #budget: Budget;
  #dictionary: ByteList | undefined;
  #indices: Int32Array | undefined;
  #indexCount = 0;
  #list: ByteList | undefined;

  constructor(leaf: Leaf, capacity: number, expectedBytes: number, budget: Budget) {
    this.#leaf = leaf;
    this.#capacity = capacity;
    this.#expectedBytes = expectedBytes;
    this.#budget = budget;
  }

  setDictionary(page: Uint8Array, count: number): void {
    if (count * 4 > page.length) throw cutShort();
    this.#dictionary = new ByteList(count, 0, this.#budget);
    this.#dictionary.appendPlain(page, count, null);
  }

  append(page: Uint8Array, encoding: Encoding, count: number, keep: Uint8Array | null): void {
    if (isDictionaryEncoding(encoding)) this.#appendIndices(page, count, keep);
    else if (encoding === "PLAIN") this.#plain().appendPlain(page, count, keep);
    else if (encoding === "DELTA_LENGTH_BYTE_ARRAY") this.#plain().appendDeltaLengths(new Cursor(page), count, keep);
    else if (encoding === "DELTA_BYTE_ARRAY") this.#plain().appendDeltaStrings(new Cursor(page), count, keep);
    else throw wrongEncoding(encoding, "BYTE_ARRAY");
  }

  #appendIndices(page: Uint8Array, count: number, keep: Uint8Array | null): void {
    if (this.#list === undefined) this.#indices ??= this.#budget.ints(this.#capacity);
    const indices = this.#indices?.subarray(this.#indexCount, this.#indexCount + count) ?? indexScratch.ints(count);
    decodeIndices(page, this.#dictionary?.count, indices);
    const kept = keep === null ? count : compactInts(indices, keep);
    if (this.#list === undefined) this.#indexCount += kept;
    else this.#list.appendEntries(this.#dictionary!, indices, kept);
  }

  #plain(): ByteList {
    this.#list ??= new ByteList(this.#capacity, this.#expectedBytes, this.#budget);
    if (this.#indices !== undefined) this.#list.appendEntries(this.#dictionary!, this.#indices, this.#indexCount);
    this.#indices = undefined;
    return this.#list;
  }

  finish(present: Uint8Array | null, length: number): ReturnType<Values["finish"]> {
    const { conversion } = this.#leaf;
    if (conversion === "decimal128" || conversion === "decimal256") return this.#finishDecimals(present, length);
    if (this.#indices !== undefined) {
      const dictionary = this.#dictionary!;
      if (conversion === "utf8") dictionary.checkUtf8();
      if (present !== null) spreadInts(this.#indices, this.#indexCount, present, length);
      return {
        values: trimmed(new Uint8Array(this.#indices.buffer), length * 4),
        offsets: null,
        dictionary: { offsets: dictionary.offsets, data: dictionary.data.subarray(0, dictionary.size) },
      };
    }
    const list = this.#plain();
    if (conversion === "utf8") list.checkUtf8();
    const values = trimmed(list.data, list.size);
    if (present !== null) spreadOffsets(list.offsets, list.count, present, length);
    const offsets = new Int32Array(trimmed(new Uint8Array(list.offsets.buffer), length * 4 + 4).buffer, 0, length + 1);
    return { values, offsets, dictionary: null };
  }

  #finishDecimals(present: Uint8Array | null, length: number): ReturnType<Values["finish"]> {
    const { data, offsets, count } = this.#plain();
    const width = decimalWidth(this.#leaf);
    const values = this.#budget.bytes(length * width);
    for (let i = 0; i < count; i++) readDecimal(data, offsets[i]!, offsets[i + 1]!, values, i * width, width);
    if (present !== null) spread(values, width, count, present, length);
    return { values, offsets: null, dictionary: null };
  }
}

function spreadOffsets(offsets: Int32Array, count: number, present: Uint8Array, length: number): void {
  for (let slot = length - 1, from = count; slot >= from; slot--) {
    offsets[slot + 1] = offsets[from]!;
    from -= (present[slot >>> 3]! >>> (slot & 7)) & 1;
  }
}
