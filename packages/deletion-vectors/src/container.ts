import { bytesOf, copyBits, fillBits, lowestBit, popCount } from "./bits.ts";

/** How many values share their upper bits, and so one container. */
export const CONTAINER_SPAN = 65536;
export const BITSET_WORDS = CONTAINER_SPAN / 32;
export const MAX_ARRAY_CARDINALITY = 4096;

/** The low 16 bits of 1 to 65,536 values. Containers never change, so bitmaps share them freely. */
export type Container =
  /** Its values begin at `start`, since a typed array for each of many small containers would cost more than they do. */
  | { readonly kind: "array"; readonly cardinality: number; readonly data: Uint16Array; readonly start: number }
  | { readonly kind: "bitset"; readonly cardinality: number; readonly data: Int32Array; readonly start: 0 }
  /** Pairs of a run's first value and its length less one. */
  | { readonly kind: "runs"; readonly cardinality: number; readonly data: Uint16Array; readonly start: 0 };

function runsAreSmallest(runCount: number, cardinality: number): boolean {
  return 2 + 4 * runCount < 2 * Math.min(cardinality, MAX_ARRAY_CARDINALITY);
}

/** The smallest container for a bitset, which it may keep. Undefined when no bit is set. */
export function containerFromWords(words: Int32Array): Container | undefined {
  let cardinality = 0;
  let runCount = 0;
  for (let i = 0; i < BITSET_WORDS; i++) {
    const word = words[i]!;
    if (word === 0) continue;
    cardinality += popCount(word);
    runCount += popCount(word & ~((word << 1) | (i === 0 ? 0 : words[i - 1]! >>> 31)));
  }
  if (cardinality === 0) return undefined;
  if (runsAreSmallest(runCount, cardinality))
    return { kind: "runs", cardinality, data: runsOfWords(words, runCount), start: 0 };
  if (cardinality > MAX_ARRAY_CARDINALITY) return { kind: "bitset", cardinality, data: words, start: 0 };
  return { kind: "array", cardinality, data: valuesOfWords(words, cardinality), start: 0 };
}

/** Whether an array is the smallest container for strictly ascending values. */
export function suitsArray(data: Uint16Array, start: number, end: number): boolean {
  const cardinality = end - start;
  let runCount = 1;
  // Values that are spread thinly have many runs, which the first half of them shows.
  for (let i = start + 1; i < end && 2 * runCount < cardinality; i++) if (data[i] !== data[i - 1]! + 1) runCount++;
  return cardinality <= MAX_ARRAY_CARDINALITY && !runsAreSmallest(runCount, cardinality);
}

/** The smallest container for strictly ascending values, which it may keep. Undefined when there are none. */
export function containerFromSorted(data: Uint16Array, start: number, end: number): Container | undefined {
  if (start === end) return undefined;
  const array = { kind: "array", cardinality: end - start, data, start } as const;
  return suitsArray(data, start, end) ? array : containerFromWords(wordsOf(array));
}

export function containerFromRange(start: number, end: number): Container {
  const cardinality = end - start;
  if (runsAreSmallest(1, cardinality))
    return { kind: "runs", cardinality, data: Uint16Array.of(start, cardinality - 1), start: 0 };
  return { kind: "array", cardinality, data: Uint16Array.from({ length: cardinality }, (_, i) => start + i), start: 0 };
}

function valuesOfWords(words: Int32Array, cardinality: number): Uint16Array {
  const values = new Uint16Array(cardinality);
  let count = 0;
  for (let i = 0; i < BITSET_WORDS; i++) {
    for (let word = words[i]!; word !== 0; word &= word - 1) values[count++] = i * 32 + lowestBit(word);
  }
  return values;
}

function runsOfWords(words: Int32Array, runCount: number): Uint16Array {
  const runs = new Uint16Array(runCount * 2);
  let count = 0;
  let carry = 0;
  for (let i = 0; i < BITSET_WORDS; i++) {
    const word = words[i]!;
    // An edge is a bit that differs from the one before it: in turn a run's start and its end.
    for (let edges = word ^ ((word << 1) | carry); edges !== 0; edges &= edges - 1) {
      const at = i * 32 + lowestBit(edges);
      runs[count] = count & 1 ? at - 1 - runs[count - 1]! : at;
      count++;
    }
    carry = word >>> 31;
  }
  if (count & 1) runs[count] = CONTAINER_SPAN - 1 - runs[count - 1]!;
  return runs;
}

/** A fresh bitset of the container's values. */
export function wordsOf(container: Container): Int32Array {
  const words = new Int32Array(BITSET_WORDS);
  writeMask(container, 0, CONTAINER_SPAN, bytesOf(words), 0);
  return words;
}

export function valuesOf(container: Container): Uint16Array {
  if (container.kind === "array")
    return container.data.subarray(container.start, container.start + container.cardinality);
  return valuesOfWords(container.kind === "bitset" ? container.data : wordsOf(container), container.cardinality);
}

export function lastValueOf({ kind, data, start, cardinality }: Container): number {
  let last = data.length - 1;
  if (kind === "array") return data[start + cardinality - 1]!;
  if (kind === "runs") return data[last - 1]! + data[last]!;
  while (data[last] === 0) last--;
  return last * 32 + 31 - Math.clz32(data[last]!);
}

/** How many of an array's values, or of the first values of some runs, lie below `value`. */
function countBelow({ kind, data, start, cardinality }: Container, value: number): number {
  const stride = kind === "runs" ? 2 : 1;
  let low = 0;
  let high = kind === "runs" ? data.length / 2 : cardinality;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (data[start + middle * stride]! < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function contains(container: Container, value: number): boolean {
  const { kind, data, start } = container;
  if (kind === "bitset") return ((data[value >>> 5]! >>> (value & 31)) & 1) === 1;
  const last = countBelow(container, value + 1) - 1;
  if (last < 0) return false;
  return kind === "array" ? data[start + last] === value : value <= data[2 * last]! + data[2 * last + 1]!;
}

/** How many of the values are `value` or less. */
export function rankIn(container: Container, value: number): number {
  const { kind, data } = container;
  if (kind === "array") return countBelow(container, value + 1);
  let rank = 0;
  if (kind === "runs") {
    for (let run = 0; run < data.length && data[run]! <= value; run += 2)
      rank += Math.min(data[run + 1]!, value - data[run]!) + 1;
    return rank;
  }
  for (let word = 0; word < value >>> 5; word++) rank += popCount(data[word]!);
  return rank + popCount(data[value >>> 5]! << (31 - (value & 31)));
}

/** The value that has `index` others below it. */
export function valueIn(container: Container, index: number): number {
  if (container.kind === "array") return container.data[container.start + index]!;
  let [low, high] = [0, CONTAINER_SPAN - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (rankIn(container, middle) > index) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Sets bit `value + shift` of `mask` for each value from `start` up to `end`. Those bits must be clear. */
export function writeMask(container: Container, start: number, end: number, mask: Uint8Array, shift: number): void {
  const { kind, data, start: first } = container;
  if (kind === "bitset") copyBits(bytesOf(data), start, mask, start + shift, end - start);
  else if (kind === "array")
    writeValues(data, first + countBelow(container, start), first + countBelow(container, end), mask, shift);
  else {
    for (let run = 2 * Math.max(0, countBelow(container, start) - 1); run < data.length && data[run]! < end; run += 2) {
      fillBits(
        mask,
        Math.max(data[run]!, start) + shift,
        Math.max(start, Math.min(data[run]! + data[run + 1]! + 1, end)) + shift,
      );
    }
  }
}

function writeValues(values: Uint16Array, first: number, last: number, mask: Uint8Array, shift: number): void {
  for (let i = first; i < last; i++) {
    const bit = values[i]! + shift;
    mask[bit >>> 3]! |= 1 << (bit & 7);
  }
}
