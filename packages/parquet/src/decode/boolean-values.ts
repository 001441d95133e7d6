import { corrupt } from "../errors.ts";
import type { Encoding } from "../format/page.ts";
import { Scratch } from "../scratch.ts";
import { Cursor } from "./bit-packing.ts";
import { decodeLevels, expandBits } from "./levels.ts";
import {
  type Budget,
  decodeIndices,
  indexScratch,
  isDictionaryEncoding,
  type Values,
  wrongEncoding,
} from "./values.ts";

const flagScratch = /* @__PURE__ */ new Scratch();

export class BooleanValues implements Values {
  readonly #bits: Uint8Array;
  #count = 0;
  #dictionary: Uint8Array | undefined;

  constructor(capacity: number, budget: Budget) {
    this.#bits = budget.bytes(Math.ceil(capacity / 8));
  }

  setDictionary(page: Uint8Array, count: number): void {
    if (count > page.length * 8) throw corrupt("a dictionary holds fewer values than its header says");
    this.#dictionary = new Uint8Array(count);
    expandBits(page, 0, this.#dictionary, 0, count);
  }

  append(page: Uint8Array, encoding: Encoding, count: number, keep: Uint8Array | null): void {
    const flags = flagScratch.bytes(count);
    if (encoding === "PLAIN") expandBits(page, 0, flags, 0, count);
    else if (encoding === "RLE") decodeLevels(new Cursor(page).prefixed(), 1, flags);
    else if (isDictionaryEncoding(encoding)) {
      const indices = indexScratch.ints(count);
      decodeIndices(page, this.#dictionary?.length, indices);
      for (let i = 0; i < count; i++) flags[i] = this.#dictionary![indices[i]!]!;
    } else throw wrongEncoding(encoding, "BOOLEAN");
    const bits = this.#bits;
    let at = this.#count;
    for (let i = 0; i < count; i++) {
      if (keep !== null && keep[i] === 0) continue;
      bits[at >>> 3]! |= flags[i]! << (at & 7);
      at++;
    }
    this.#count = at;
  }

  finish(present: Uint8Array | null, length: number): ReturnType<Values["finish"]> {
    const dense = this.#bits;
    if (present === null) return { values: dense.subarray(0, Math.ceil(length / 8)), offsets: null, dictionary: null };
    const values = new Uint8Array(Math.ceil(length / 8));
    for (let slot = 0, from = 0; slot < length; slot++) {
      const here = (present[slot >>> 3]! >>> (slot & 7)) & 1;
      values[slot >>> 3]! |= ((dense[from >>> 3]! >>> (from & 7)) & here) << (slot & 7);
      from += here;
    }
    return { values, offsets: null, dictionary: null };
  }
}
