import { type Bitmap, type Column, comparator, newBitmap } from "@varve/columnar";
import { isFloating } from "./sql-types.ts";
import { columnWords, float64sOf, int32sOf, isLive, plainBytes, type Rows, rowMask } from "./vectors.ts";

/** A comparison is the set of orderings that it accepts. Bit 0 is less, bit 1 equal and bit 2 greater. */
export const LESS = 1;
export const EQUAL = 2;
export const GREATER = 4;

export const COMPARISONS: ReadonlyMap<string, number> = new Map([
  ["<", LESS],
  ["<=", LESS | EQUAL],
  ["=", EQUAL],
  ["<>", LESS | GREATER],
  [">=", GREATER | EQUAL],
  [">", GREATER],
]);

// Each loop is written out, so that it sees one kind of array. They turn the ordering into a bit without a branch.

/** Whether `low <= value <= low + span`, for each value, as one unsigned comparison. `flip` inverts the bits. */
function withinRange(values: Int32Array, low: number, span: number, flip: number, out: Bitmap): void {
  const whole = values.length >>> 3;
  const within = (at: number): number => +((values[at]! - low) >>> 0 <= span >>> 0);
  for (let byte = 0, at = 0; byte < whole; byte++, at += 8) {
    const first = within(at) | (within(at + 1) << 1) | (within(at + 2) << 2) | (within(at + 3) << 3);
    const second = within(at + 4) | (within(at + 5) << 1) | (within(at + 6) << 2) | (within(at + 7) << 3);
    out[byte] = (first | (second << 4)) ^ flip;
  }
  for (let at = whole << 3; at < values.length; at++) out[whole]! |= ((within(at) ^ flip) & 1) << (at & 7);
}

/** A comparison that accepts equality is a range of ints, and any other is the opposite of one. */
function compareIntsWithOne(values: Int32Array, value: number, accept: number, out: Bitmap): void {
  const inside = accept & EQUAL ? accept : ~accept;
  const low = inside & LESS ? -0x80000000 : value;
  const high = inside & GREATER ? 0x7fffffff : value;
  withinRange(values, low, (high - low) | 0, accept & EQUAL ? 0 : 0xff, out);
}

function compareInts(a: Column, b: Column, accept: number, length: number, out: Bitmap): void {
  const [left, right, leftMask, rightMask] = [int32sOf(a), int32sOf(b), rowMask(a), rowMask(b)];
  for (let row = 0; row < length; ) {
    const end = Math.min(row + 8, length);
    let byte = 0;
    for (; row < end; row++) {
      const x = left[row & leftMask]!;
      const y = right[row & rightMask]!;
      byte |= ((accept >> (+(x > y) + +(x >= y))) & 1) << (row & 7);
    }
    out[(row - 1) >>> 3] = byte;
  }
}

function compareDoubles(a: Column, b: Column, accept: number, length: number, out: Bitmap): void {
  const [left, right, leftMask, rightMask] = [float64sOf(a), float64sOf(b), rowMask(a), rowMask(b)];
  for (let row = 0; row < length; ) {
    const end = Math.min(row + 8, length);
    let byte = 0;
    for (; row < end; row++) {
      const x = left[row & leftMask]!;
      const y = right[row & rightMask]!;
      const order = Number.isNaN(x) ? (Number.isNaN(y) ? 1 : 2) : +(x > y) + +(x >= y);
      byte |= ((accept >> order) & 1) << (row & 7);
    }
    out[(row - 1) >>> 3] = byte;
  }
}

/** Finds one long, as a lookup by key does. */
function findLong(words: Int32Array, low: number, high: number, out: Bitmap): void {
  for (let at = 0; at < words.length; at += 2) {
    if (words[at] === low && words[at + 1] === high) out[at >>> 4]! |= 1 << ((at >>> 1) & 7);
  }
}

/** Signed values of `width` words each. */
function compareWords(a: Column, b: Column, accept: number, length: number, out: Bitmap): void {
  const [left, right] = [columnWords(a), columnWords(b)];
  const width = (left.length / a.length) | 0;
  if (accept === EQUAL && right.length === 2 && a.length === length) {
    findLong(left, right[0]!, right[1]!, out);
    return;
  }
  const leftStep = width & rowMask(a);
  const rightStep = width & rowMask(b);
  for (let row = 0, i = 0, j = 0; row < length; ) {
    const end = Math.min(row + 8, length);
    let byte = 0;
    for (; row < end; row++, i += leftStep, j += rightStep) {
      let word = width - 1;
      let x = left[i + word]!;
      let y = right[j + word]!;
      while (x === y && word > 0) {
        word--;
        x = left[i + word]! ^ -0x80000000;
        y = right[j + word]! ^ -0x80000000;
      }
      byte |= ((accept >> (+(x > y) + +(x >= y))) & 1) << (row & 7);
    }
    out[(row - 1) >>> 3] = byte;
  }
}

function compareStrings(a: Column, b: Column, accept: number, length: number, out: Bitmap): void {
  const { offsets: leftOffsets, data: left } = plainBytes(a);
  const { offsets: rightOffsets, data: right } = plainBytes(b);
  const [leftMask, rightMask] = [rowMask(a), rowMask(b)];
  const ignoresOrder = accept === EQUAL || accept === (LESS | GREATER);
  for (let row = 0; row < length; row++) {
    const i = leftOffsets[row & leftMask]!;
    const j = rightOffsets[row & rightMask]!;
    const leftSize = leftOffsets[(row & leftMask) + 1]! - i;
    const rightSize = rightOffsets[(row & rightMask) + 1]! - j;
    let difference = leftSize - rightSize;
    if (difference === 0 || !ignoresOrder) {
      const shared = Math.min(leftSize, rightSize);
      let at = 0;
      while (at < shared && left[i + at] === right[j + at]) at++;
      if (at < shared) difference = left[i + at]! - right[j + at]!;
    }
    out[row >>> 3]! |= ((accept >> (+(difference > 0) + +(difference >= 0))) & 1) << (row & 7);
  }
}

/** Compares two columns of one type in Spark's order. Bits of rows that are not live mean nothing. */
export function compareColumns(a: Column, b: Column, accept: number, { length, live }: Rows): Bitmap {
  const out = newBitmap(length);
  const values = a.layout === "fixed" ? a.values : undefined;
  if (a.layout === "bytes" || a.layout === "dictionary") compareStrings(a, b, accept, length, out);
  else if (isFloating(a.type)) compareDoubles(a, b, accept, length, out);
  else if (values instanceof BigInt64Array) compareWords(a, b, accept, length, out);
  else if (values instanceof Int32Array || values instanceof Int16Array || values instanceof Int8Array) {
    if (a.length === length && b.length === 1) compareIntsWithOne(int32sOf(a), int32sOf(b)[0]!, accept, out);
    else compareInts(a, b, accept, length, out);
  } else {
    const [compare, leftMask, rightMask] = [comparator(a, b), rowMask(a), rowMask(b)];
    for (let row = 0; row < length; row++) {
      if (!isLive(live, row)) continue;
      out[row >>> 3]! |= ((accept >> (Math.sign(compare(row & leftMask, row & rightMask)) + 1)) & 1) << (row & 7);
    }
  }
  return out;
}
