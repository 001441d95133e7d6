import type { LeafBuffers, PhysicalType } from "@varve/base";
import { corrupt, overLimit, unsupported } from "../errors.ts";
import type { Encoding } from "../format/page.ts";
import { Scratch } from "../scratch.ts";
import { Cursor, decodeHybrid } from "./bit-packing.ts";

/** Gathers the present values of a chunk, page by page, and then gives each its slot. */
export interface Values {
  setDictionary(page: Uint8Array, count: number): void;
  /** Decodes `count` values, and keeps those with a nonzero byte in `keep`, or all. */
  append(page: Uint8Array, encoding: Encoding, count: number, keep: Uint8Array | null): void;
  /** `present` has a bit for each of `length` slots, or is null when each has a value. */
  finish(present: Uint8Array | null, length: number): Pick<LeafBuffers, "values" | "offsets" | "dictionary">;
}

/** Counts allocations before they are made. */
export class Budget {
  readonly #allowed: number;
  #spent = 0;

  constructor(allowed: number) {
    this.#allowed = allowed;
  }

  get left(): number {
    return this.#allowed - this.#spent;
  }

  spend(bytes: number): void {
    this.#spent += bytes;
    if (this.#spent > this.#allowed) throw overLimit("the decoded column", "decodedBytes", this.#allowed);
  }

  bytes(length: number): Uint8Array {
    this.spend(length);
    return new Uint8Array(length);
  }

  ints(length: number): Int32Array {
    this.spend(length * 4);
    return new Int32Array(length);
  }
}

export function isDictionaryEncoding(encoding: Encoding): boolean {
  return encoding === "RLE_DICTIONARY" || encoding === "PLAIN_DICTIONARY";
}

export function wrongEncoding(encoding: Encoding, type: PhysicalType): Error {
  if (encoding === "UNRECOGNIZED") return unsupported("a page's unknown encoding");
  return encoding === "ALP"
    ? unsupported("the ALP encoding")
    : corrupt(`${type} values cannot be encoded as ${encoding}`);
}

export const indexScratch: Scratch = /* @__PURE__ */ new Scratch();

/** Fills `out` with positions in a dictionary of `size` entries. */
export function decodeIndices(page: Uint8Array, size: number | undefined, out: Int32Array): void {
  if (size === undefined) throw corrupt("a page refers to a dictionary that is not there");
  const cursor = new Cursor(page);
  if (!decodeHybrid(cursor, cursor.byte(), size, out)) {
    throw corrupt("a page refers to a value past the end of its dictionary");
  }
}

/** Moves the kept items to the front, and counts them. */
export function compactInts(items: Int32Array, keep: Uint8Array): number {
  let kept = 0;
  for (let i = 0; i < keep.length; i++) {
    items[kept] = items[i]!;
    kept += keep[i]!;
  }
  return kept;
}

/** Moves the first `count` items back to the slots that are present, and zeroes the others. */
export function spreadInts(items: Int32Array, count: number, present: Uint8Array, length: number): void {
  let from = count - 1;
  let slot = length - 1;
  // Without a branch, since nulls fall unpredictably.
  for (; slot > from && from >= 0; slot--) {
    const mask = (present[slot >>> 3]! << (31 - (slot & 7))) >> 31;
    items[slot] = items[from]! & mask;
    from += mask;
  }
  if (from < 0) items.fill(0, 0, slot + 1);
}

/** The first `length` bytes, copied if a view would hold on to much more. */
export function trimmed(bytes: Uint8Array, length: number): Uint8Array {
  return length * 2 + 64 < bytes.length ? bytes.slice(0, length) : bytes.subarray(0, length);
}
