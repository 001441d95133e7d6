import type { Leaf } from "@varve/base";
import type { Encoding } from "../format/page.ts";
import { Scratch } from "../scratch.ts";
import { Cursor } from "./bit-packing.ts";
import { convertFixed, storedWidth } from "./convert.ts";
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

const dictionaryScratch = /* @__PURE__ */ new Scratch();

/** Values of one width. Those of 4 and 8 bytes move as integers, which keeps every bit of a NaN. */
export class FixedValues implements Values {
  readonly #leaf: Leaf;
  readonly #budget: Budget;
  readonly #width: number;
  readonly #bytes: Uint8Array;
  #count = 0;
  #dictionary: Uint8Array | undefined;

  constructor(leaf: Leaf, capacity: number, budget: Budget) {
    this.#leaf = leaf;
    this.#budget = budget;
    this.#width = storedWidth(leaf);
    this.#bytes = budget.bytes(capacity * this.#width);
  }

  setDictionary(page: Uint8Array, count: number): void {
    const entries = new Cursor(page).take(count * this.#width);
    this.#dictionary = dictionaryScratch.bytes(entries.length);
    this.#dictionary.set(entries);
  }

  append(page: Uint8Array, encoding: Encoding, count: number, keep: Uint8Array | null): void {
    const width = this.#width;
    const type = this.#leaf.physicalType;
    const out = this.#bytes.subarray(this.#count * width, (this.#count + count) * width);
    if (isDictionaryEncoding(encoding)) {
      const indices = indexScratch.ints(count);
      decodeIndices(page, this.#dictionary && this.#dictionary.length / width, indices);
      const kept = keep === null ? count : compactInts(indices, keep);
      gather(this.#dictionary!, indices, kept, width, out);
      this.#count += kept;
      return;
    }
    const cursor = new Cursor(page);
    if (encoding === "PLAIN") out.set(cursor.take(out.length));
    else if (encoding === "BYTE_STREAM_SPLIT") uncommon!.joinStreams(page, width, out);
    else if (encoding === "DELTA_BINARY_PACKED" && (type === "INT32" || type === "INT64")) {
      uncommon!.decodeDeltas(cursor, intsOf(out), type === "INT32" ? 1 : 2);
    } else if (encoding === "DELTA_BYTE_ARRAY" && type === "FIXED_LEN_BYTE_ARRAY")
      uncommon!.expandPrefixes(cursor, width, out);
    else throw wrongEncoding(encoding, type);
    this.#count += keep === null ? count : compact(out, width, keep);
  }

  finish(present: Uint8Array | null, length: number): ReturnType<Values["finish"]> {
    const { bytes, width } = convertFixed(this.#leaf, this.#bytes, this.#count, length, this.#budget);
    if (present !== null) spread(bytes, width, this.#count, present, length);
    return { values: trimmed(bytes, length * width), offsets: null, dictionary: null };
  }
}

function intsOf(bytes: Uint8Array): Int32Array {
  return new Int32Array(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / 4));
}

function gather(from: Uint8Array, indices: Int32Array, count: number, width: number, out: Uint8Array): void {
  if (width % 4 !== 0) {
    for (let i = 0; i < count; i++) {
      for (let b = 0; b < width; b++) out[i * width + b] = from[indices[i]! * width + b]!;
    }
    return;
  }
  const source = intsOf(from);
  const target = intsOf(out);
  const words = width / 4;
  if (words === 1) for (let i = 0; i < count; i++) target[i] = source[indices[i]!]!;
  else if (words === 2) {
    for (let i = 0; i < count; i++) {
      const at = indices[i]! * 2;
      target[2 * i] = source[at]!;
      target[2 * i + 1] = source[at + 1]!;
    }
  } else {
    for (let i = 0; i < count; i++) {
      for (let w = 0; w < words; w++) target[i * words + w] = source[indices[i]! * words + w]!;
    }
  }
}

function compact(bytes: Uint8Array, width: number, keep: Uint8Array): number {
  const indices = indexScratch.ints(keep.length);
  let kept = 0;
  for (let i = 0; i < keep.length; i++) {
    indices[kept] = i;
    kept += keep[i]!;
  }
  gather(bytes, indices, kept, width, bytes);
  return kept;
}

/** Moves the first `count` values back to the slots that are present, and zeroes the others. */
export function spread(bytes: Uint8Array, width: number, count: number, present: Uint8Array, length: number): void {
  if (width === 4) spreadInts(intsOf(bytes), count, present, length);
  else if (width % 4 === 0) {
    const ints = intsOf(bytes);
    const words = width / 4;
    for (let slot = length - 1, from = count - 1; slot > from; slot--) {
      if ((present[slot >>> 3]! >>> (slot & 7)) & 1) {
        for (let w = 0; w < words; w++) ints[slot * words + w] = ints[from * words + w]!;
        from--;
      } else for (let w = 0; w < words; w++) ints[slot * words + w] = 0;
    }
  } else {
    for (let slot = length - 1, from = count - 1; slot > from; slot--) {
      const here = (present[slot >>> 3]! >>> (slot & 7)) & 1;
      for (let b = 0; b < width; b++) bytes[slot * width + b] = here ? bytes[from * width + b]! : 0;
      from -= here;
    }
  }
}
