import { bytesOf, copyBits, fillBits, lowestBit, popCount } from "./bits.ts";

/** How many values share their upper bits, and so one container. */
export const CONTAINER_SPAN = 65536;
export const BITSET_WORDS = CONTAINER_SPAN / 32;
export const MAX_ARRAY_CARDINALITY = 4096;

/** The low 16 bits of 1 to 65,536 values. Containers never change, so bitmaps share them freely. */
export type Container =
  | { readonly kind: "array"; readonly cardinality: number; readonly data: Uint16Array }
  | { readonly kind: "bitset"; readonly cardinality: number; readonly data: Int32Array }
  /** Pairs of a run's first value and its length less one. */
  | { readonly kind: "runs"; readonly cardinality: number; readonly data: Uint16Array };

export type SetOperation = "union" | "intersection" | "difference" | "symmetricDifference";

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
  if (runsAreSmallest(runCount, cardinality)) return { kind: "runs", cardinality, data: runsOfWords(words, runCount) };
  if (cardinality > MAX_ARRAY_CARDINALITY) return { kind: "bitset", cardinality, data: words };
  return { kind: "array", cardinality, data: valuesOfWords(words, cardinality) };
}

/** The smallest container for strictly ascending values, which it copies. */
export function containerFromSorted(values: Uint16Array): Container | undefined {
  const cardinality = values.length;
  if (cardinality === 0) return undefined;
  let runCount = 1;
  for (let i = 1; i < cardinality; i++) if (values[i] !== values[i - 1]! + 1) runCount++;
  if (cardinality > MAX_ARRAY_CARDINALITY || runsAreSmallest(runCount, cardinality)) {
    return containerFromWords(wordsOf({ kind: "array", cardinality, data: values }));
  }
  return { kind: "array", cardinality, data: values.slice() };
}

export function containerFromRange(start: number, end: number): Container {
  const cardinality = end - start;
  if (runsAreSmallest(1, cardinality))
    return { kind: "runs", cardinality, data: Uint16Array.of(start, cardinality - 1) };
  return { kind: "array", cardinality, data: Uint16Array.from({ length: cardinality }, (_, i) => start + i) };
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
function wordsOf(container: Container): Int32Array {
  const words = new Int32Array(BITSET_WORDS);
  writeMask(container, 0, CONTAINER_SPAN, bytesOf(words), 0);
  return words;
}

export function valuesOf(container: Container): Uint16Array {
  if (container.kind === "array") return container.data;
  return valuesOfWords(container.kind === "bitset" ? container.data : wordsOf(container), container.cardinality);
}

export function lastValueOf({ kind, data }: Container): number {
  let last = data.length - 1;
  if (kind === "array") return data[last]!;
  if (kind === "runs") return data[last - 1]! + data[last]!;
  while (data[last] === 0) last--;
  return last * 32 + 31 - Math.clz32(data[last]!);
}

/** How many of every `stride`th value lie below `value`. */
function countBelow(values: Uint16Array, stride: number, value: number): number {
  let low = 0;
  let high = values.length / stride;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle * stride]! < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function contains({ kind, data }: Container, value: number): boolean {
  if (kind === "bitset") return ((data[value >>> 5]! >>> (value & 31)) & 1) === 1;
  if (kind === "array") return data[countBelow(data, 1, value)] === value;
  const run = 2 * (countBelow(data, 2, value + 1) - 1);
  return run >= 0 && value <= data[run]! + data[run + 1]!;
}

/** Sets bit `value + shift` of `mask` for each value from `start` up to `end`. Those bits must be clear. */
export function writeMask(
  { kind, data }: Container,
  start: number,
  end: number,
  mask: Uint8Array,
  shift: number,
): void {
  if (kind === "bitset") copyBits(bytesOf(data), start, mask, start + shift, end - start);
  else if (kind === "array") writeValues(data, countBelow(data, 1, start), countBelow(data, 1, end), mask, shift);
  else {
    for (let run = 2 * Math.max(0, countBelow(data, 2, start) - 1); run < data.length && data[run]! < end; run += 2) {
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

export function keepsLeftOnly(operation: SetOperation): boolean {
  return operation !== "intersection";
}

export function keepsRightOnly(operation: SetOperation): boolean {
  return operation === "union" || operation === "symmetricDifference";
}

export function combineContainers(left: Container, right: Container, operation: SetOperation): Container | undefined {
  if (left.kind === "array" && right.kind === "array")
    return containerFromSorted(merge(left.data, right.data, operation));
  const words = wordsOf(left);
  const other = right.kind === "bitset" ? right.data : wordsOf(right);
  if (operation === "union") for (let i = 0; i < BITSET_WORDS; i++) words[i]! |= other[i]!;
  else if (operation === "intersection") for (let i = 0; i < BITSET_WORDS; i++) words[i]! &= other[i]!;
  else if (operation === "difference") for (let i = 0; i < BITSET_WORDS; i++) words[i]! &= ~other[i]!;
  else for (let i = 0; i < BITSET_WORDS; i++) words[i]! ^= other[i]!;
  return containerFromWords(words);
}

function merge(left: Uint16Array, right: Uint16Array, operation: SetOperation): Uint16Array {
  const keepLeft = keepsLeftOnly(operation);
  const keepRight = keepsRightOnly(operation);
  const keepBoth = operation === "union" || operation === "intersection";
  const merged = new Uint16Array(left.length + right.length);
  let count = 0;
  for (let i = 0, j = 0; i < left.length || j < right.length; ) {
    const a = i < left.length ? left[i]! : CONTAINER_SPAN;
    const b = j < right.length ? right[j]! : CONTAINER_SPAN;
    if (a === b ? keepBoth : a < b ? keepLeft : keepRight) merged[count++] = Math.min(a, b);
    if (a <= b) i++;
    if (b <= a) j++;
  }
  return merged.subarray(0, count);
}
