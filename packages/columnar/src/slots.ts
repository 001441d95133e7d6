// What a row of `Slots` holds. A row that was never set is ABSENT.
export const ABSENT = 0;
export const UNDEFINED = 1;
export const NULL = 2;
/** The value is in `held`. */
export const HELD = 3;
/** The value is in `numbers`. */
export const NUMBER = 4;
/** `numbers` has its time. Making a Date costs more than all else that is done with it. */
export const DATE = 5;
/** Its members are held apart. If it had them in an order of its own, `held` has its keys. */
export const OBJECT = 6;
/** Of these two, the entries are held apart, and `numbers` has where they end. */
export const ARRAY = 7;
export const MAP = 8;

const NO_TAGS = /* @__PURE__ */ new Uint8Array(0);
const NO_NUMBERS = /* @__PURE__ */ new Float64Array(0);
const BLANK_SLOTS = 1 << 15;
let blank: unknown[] = [undefined];

/** A slice is a copy of memory, where `fill` goes a slot at a time. Both give the kind of array that holds any value. */
function emptySlots(count: number): unknown[] {
  while (blank.length < Math.min(count, BLANK_SLOTS)) blank = blank.concat(blank);
  return blank.slice(0, count);
}

/** Gives that many zeros, aligned for any typed array. */
export type Allocate = (byteLength: number) => Uint8Array;

export const newZeros: Allocate = (byteLength) => new Uint8Array(byteLength);

/** One value for each row. As much as can be lies in typed arrays, which the collector neither moves nor reads. */
export class Slots {
  /** Each is made when a row first needs it. */
  tags: Uint8Array = NO_TAGS;
  /** Never longer than `tags`. */
  numbers: Float64Array = NO_NUMBERS;
  held: unknown[] = emptySlots(0);
  readonly expectedRows: number;
  readonly #allocate: Allocate;

  constructor(expectedRows: number, allocate: Allocate) {
    this.expectedRows = expectedRows;
    this.#allocate = allocate;
  }

  setTag(row: number, tag: number): void {
    if (row >= this.tags.length) {
      const tags = this.#allocate(Math.max(this.expectedRows, row * 2, 8));
      tags.set(this.tags);
      this.tags = tags;
    }
    this.tags[row] = tag;
  }

  setNumber(row: number, tag: number, value: number): void {
    this.setTag(row, tag);
    if (row >= this.numbers.length) {
      const { buffer, byteOffset } = this.#allocate(8 * this.tags.length);
      const numbers = new Float64Array(buffer, byteOffset, this.tags.length);
      numbers.set(this.numbers);
      this.numbers = numbers;
    }
    this.numbers[row] = value;
  }

  hold(row: number, tag: number, value: unknown): void {
    this.setTag(row, tag);
    if (this.held.length === 0) this.held = emptySlots(this.tags.length);
    this.held[row] = value;
  }

  /** Whether each of the rows has this tag, or no value. */
  areAll(tag: number, length: number): boolean {
    const { tags } = this;
    for (let row = Math.min(length, tags.length) - 1; row >= 0; row--)
      if (tags[row] !== tag && tags[row]! > NULL) return false;
    return true;
  }
}
