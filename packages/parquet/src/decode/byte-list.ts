import { isValidUtf8 } from "@varve/columnar";
import { corrupt, tooLarge } from "../errors.ts";
import { Scratch, SLACK, viewOf } from "../scratch.ts";
import { cutShort } from "./bit-packing.ts";
import { Budget } from "./values.ts";

const MAX_OFFSET = 2 ** 31 - 1;
/** Up to here a loop beats a call to `set`. */
export const SHORT_BYTES = 96;

export const spanScratch: Scratch = /* @__PURE__ */ new Scratch();

/** Byte strings end to end, in a buffer that grows. */
export class ByteList {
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
    const end = page.length;
    let kept = 0;
    let total = 0;
    for (let i = 0, at = 0; i < count; i++) {
      if (end - at < 4) throw cutShort();
      const length = view.getInt32(at, true);
      at += 4;
      if (length < 0 || length > end - at) throw cutShort();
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

  /** If the whole is valid and no value starts inside a character, each value is valid. */
  checkUtf8(): void {
    const { data, offsets, size, count } = this;
    let valid = isValidUtf8(data, 0, size);
    for (let i = 1; valid && i < count; i++) valid = (data[offsets[i]!]! & 0xc0) !== 0x80 || offsets[i] === size;
    if (!valid) throw corrupt("a string is not valid UTF-8");
  }
}
