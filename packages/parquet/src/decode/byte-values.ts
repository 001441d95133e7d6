import type { Leaf } from "@varve/base";
import type { Encoding } from "../format/page.ts";
import { Cursor, cutShort } from "./bit-packing.ts";
import { ByteList } from "./byte-list.ts";
import { decimalWidth, readDecimal } from "./convert.ts";
import { spread } from "./fixed-values.ts";
import { uncommon } from "./load-uncommon.ts";
import {
  type Budget,
  compactInts,
  decodeIndices,
  indexScratch,
  isDictionaryEncoding,
  spreadInts,
  trimmed,
  type Values,
  wrongEncoding,
} from "./values.ts";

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
    else if (encoding === "DELTA_LENGTH_BYTE_ARRAY")
      uncommon!.appendDeltaLengths(this.#plain(), new Cursor(page), count, keep);
    else if (encoding === "DELTA_BYTE_ARRAY")
      uncommon!.appendDeltaStrings(this.#plain(), new Cursor(page), count, keep);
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
