import { viewOf } from "../scratch.ts";

export const GOLDEN: number = 0x9e3779b1 | 0;

/** Up to four bytes from `at`, with zeros past `end`. */
function wordAt(view: DataView, size: number, at: number, end: number): number {
  if (at + 4 <= size)
    return end - at >= 4 ? view.getInt32(at, true) : view.getInt32(at, true) & ~(-1 << (8 * (end - at)));
  let word = 0;
  for (let i = end - 1; i >= at; i--) word = (word << 8) | view.getUint8(i);
  return word;
}

/** Each step can be undone, so values of one length, up to four bytes, never share a hash. */
function hashBytes(view: DataView, size: number, start: number, end: number): number {
  let hash = Math.imul(end - start, GOLDEN);
  for (let at = start; at < end; at += 4) {
    hash = Math.imul(hash ^ wordAt(view, size, at, end), GOLDEN);
    hash ^= hash >>> 15;
  }
  return Math.imul(hash, GOLDEN);
}

/** For more than four bytes. The last word overlaps the one before it. */
function sameBytes(view: DataView, start: number, other: number, length: number): boolean {
  const last = length - 4;
  for (let at = 0; at < last; at += 4)
    if (view.getInt32(start + at, true) !== view.getInt32(other + at, true)) return false;
  return view.getInt32(start + last, true) === view.getInt32(other + last, true);
}

/** Gives ids, from 1, to the distinct byte strings of one buffer. It starts small, to stay in the cache. */
export class StringTable {
  #size = 0;
  /** Four words a slot: the id, the hash, the start and the length. */
  #slots = new Int32Array(4 << 6);
  #shift = 32 - 6;
  readonly #view: DataView;
  readonly #dataLength: number;

  constructor(data: Uint8Array) {
    this.#view = viewOf(data);
    this.#dataLength = data.length;
  }

  idOf(start: number, end: number): number {
    const slots = this.#slots;
    const length = end - start;
    const hash = hashBytes(this.#view, this.#dataLength, start, end);
    let at = (hash >>> this.#shift) << 2;
    for (; slots[at] !== 0; at = (at + 4) & (slots.length - 1)) {
      if (slots[at + 1] !== hash || slots[at + 3] !== length) continue;
      if (length <= 4 || sameBytes(this.#view, start, slots[at + 2]!, length)) return slots[at]!;
    }
    slots[at] = ++this.#size;
    slots[at + 1] = hash;
    slots[at + 2] = start;
    slots[at + 3] = length;
    if (this.#size * 8 > slots.length) this.#grow();
    return this.#size;
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(old.length * 4);
    this.#shift -= 2;
    for (let from = 0; from < old.length; from += 4) {
      if (old[from] === 0) continue;
      let at = (old[from + 1]! >>> this.#shift) << 2;
      while (slots[at] !== 0) at = (at + 4) & (slots.length - 1);
      for (let word = 0; word < 4; word++) slots[at + word] = old[from + word]!;
    }
    this.#slots = slots;
  }
}
