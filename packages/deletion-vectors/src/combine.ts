import { Chunks } from "./chunks.ts";
import {
  BITSET_WORDS,
  CONTAINER_SPAN,
  type Container,
  containerFromSorted,
  containerFromWords,
  suitsArray,
  wordsOf,
} from "./container.ts";

export type SetOperation = "union" | "intersection" | "difference" | "symmetricDifference";

/** For each operation, whether it keeps what only the left has, what only the right has, and what both have. */
const KEEPS = {
  union: [1, 1, 1],
  intersection: [0, 0, 1],
  difference: [1, 0, 0],
  symmetricDifference: [1, 1, 0],
} as const;
/** The most that the start of a container, which has 31 bits, can reach. */
const MOST_SHARED_VALUES = 2 ** 31 - 1;
/** So few stay an array: looking for runs in them would cost much, and save a few bytes. */
const FEW_VALUES = 64;

function arrayValuesIn(chunks: Chunks): number {
  const { length, starts, cardinalities } = chunks;
  let count = 0;
  for (let index = 0; index < length; index++)
    if (starts[index]! >= 0 || chunks.at(index).kind === "array") count += cardinalities[index]!;
  return count;
}

function mostKeysIn(left: Chunks, right: Chunks): number {
  if (left.length === 0 || right.length === 0) return left.length + right.length;
  const span =
    Math.max(left.keys[left.length - 1]!, right.keys[right.length - 1]!) - Math.min(left.keys[0]!, right.keys[0]!);
  return Math.min(left.length + right.length, span + 1);
}

/** Combines two bitmaps, and puts the small containers of the result side by side in one array. */
class Combination {
  readonly result: Chunks;
  readonly operation: SetOperation;
  readonly left: Chunks;
  readonly right: Chunks;
  /** The next container of each side, and the next free value of the result. */
  i = 0;
  j = 0;
  used = 0;

  constructor(operation: SetOperation, left: Chunks, right: Chunks) {
    const [, keepsRight] = KEEPS[operation];
    this.operation = operation;
    this.left = left;
    this.right = right;
    this.result = new Chunks(keepsRight ? mostKeysIn(left, right) : left.length);
    const room = arrayValuesIn(left) + (keepsRight ? arrayValuesIn(right) : 0);
    this.result.values = new Uint16Array(Math.min(MOST_SHARED_VALUES, room));
  }

  /** Goes on for as long as both sides have the same key, and an array in their own `values` for it. */
  takePairsOfArrays(): void {
    const { left, right, result } = this;
    const [, keepsRight, keepsBoth] = KEEPS[this.operation];
    const [aValues, bValues, out] = [left.values, right.values, result.values];
    let { i, j, used } = this;
    for (; i < left.length && j < right.length; i++, j++) {
      const key = left.keys[i]!;
      const a = left.starts[i]!;
      const b = right.starts[j]!;
      const aEnd = (a + left.cardinalities[i]!) | 0;
      const bEnd = (b + right.cardinalities[j]!) | 0;
      if (key !== right.keys[j] || (a | b) < 0 || aEnd - a + (keepsRight ? bEnd - b : 0) > out.length - used) break;
      const end = keepsRight
        ? merge(aValues, a, aEnd, bValues, b, bEnd, keepsBoth, out, used)
        : sift(aValues, a, aEnd, bValues, b, bEnd, keepsBoth, out, used);
      if (end === used) continue;
      if (end - used > FEW_VALUES && !suitsArray(out, used, end))
        result.insert(result.length, key, containerFromSorted(out, used, end)!);
      else {
        result.pushArray(key, used, end - used);
        used = end;
      }
    }
    this.i = i;
    this.j = j;
    this.used = used;
  }

  /** Takes the next key, whatever each side has for it. False if there is none. */
  takeAny(): boolean {
    const { left, right, i, j, operation } = this;
    if (i === left.length && j === right.length) return false;
    const hasLeft = i < left.length && (j === right.length || left.keys[i]! <= right.keys[j]!);
    const key = hasLeft ? left.keys[this.i++]! : right.keys[j]!;
    const hasRight = right.holds(j, key);
    if (hasRight) this.j++;
    if (hasLeft && hasRight) this.#push(key, combineContainers(operation, left.at(i), right.at(j)));
    else if (KEEPS[operation][hasLeft ? 0 : 1]) this.#push(key, hasLeft ? left.at(i) : right.at(j));
    return true;
  }

  #push(key: number, container: Container | undefined): void {
    const { result, used } = this;
    if (container?.kind === "array" && container.cardinality <= result.values.length - used) {
      const { data, start, cardinality } = container;
      for (let at = 0; at < cardinality; at++) result.values[used + at] = data[start + at]!;
      result.pushArray(key, used, cardinality);
      this.used += cardinality;
    } else if (container) result.insert(result.length, key, container);
  }
}

export function combineChunks(operation: SetOperation, left: Chunks, right: Chunks): Chunks {
  const combination = new Combination(operation, left, right);
  do combination.takePairsOfArrays();
  while (combination.takeAny());
  const { result, used } = combination;
  if (used < result.values.length / 2) result.values = result.values.slice(0, used);
  return result;
}

export function combineContainers(operation: SetOperation, left: Container, right: Container): Container | undefined {
  if (left.kind === "array" && right.kind === "array") {
    const [, keepsRight, keepsBoth] = KEEPS[operation];
    const [a, b, out] = [left.start, right.start, new Uint16Array(left.cardinality + right.cardinality)];
    const run = keepsRight ? merge : sift;
    const end = run(left.data, a, a + left.cardinality, right.data, b, b + right.cardinality, keepsBoth, out, 0);
    return containerFromSorted(out, 0, end);
  }
  const words = wordsOf(left);
  const other = right.kind === "bitset" ? right.data : wordsOf(right);
  if (operation === "union") for (let i = 0; i < BITSET_WORDS; i++) words[i]! |= other[i]!;
  else if (operation === "intersection") for (let i = 0; i < BITSET_WORDS; i++) words[i]! &= other[i]!;
  else if (operation === "difference") for (let i = 0; i < BITSET_WORDS; i++) words[i]! &= ~other[i]!;
  else for (let i = 0; i < BITSET_WORDS; i++) words[i]! ^= other[i]!;
  return containerFromWords(words);
}

/** Writes the values of both sides from `start`, and gives their end. Which is next cannot be predicted, so no branch asks. */
function merge(
  a: Uint16Array,
  aStart: number,
  aEnd: number,
  b: Uint16Array,
  bStart: number,
  bEnd: number,
  keepsBoth: number,
  out: Uint16Array,
  start: number,
): number {
  let i = aStart | 0;
  let j = bStart | 0;
  let count = start;
  while (i < aEnd && j < bEnd) {
    const other = b[j]!;
    const gap = a[i]! - other;
    // Each is -1 or 0.
    const isLess = gap >> 31;
    const isMore = (0 - gap) >> 31;
    out[count] = other + (gap & isLess);
    count = (count + ((isLess | isMore | keepsBoth) & 1)) | 0;
    i = (i + 1 + isMore) | 0;
    j = (j + 1 + isLess) | 0;
  }
  while (i < aEnd) out[count++] = a[i++]!;
  while (j < bEnd) out[count++] = b[j++]!;
  return count;
}

/** For each value, the last round in which the right side had it. Counting rounds saves clearing it. */
const marks = /* @__PURE__ */ new Uint8Array(CONTAINER_SPAN);
let round = 0;

/** The left's values that the right has, if `has` is 1, or that it lacks. */
function sift(
  a: Uint16Array,
  aStart: number,
  aEnd: number,
  b: Uint16Array,
  bStart: number,
  bEnd: number,
  has: number,
  out: Uint16Array,
  start: number,
): number {
  if (round === 255) marks.fill(0);
  round = (round % 255) + 1;
  const now = round;
  let count = start;
  for (let j = bStart | 0; j < bEnd; j++) marks[b[j]!] = now;
  for (let i = aStart | 0; i < aEnd; i++) {
    const value = a[i]!;
    out[count] = value;
    count = (count + ((((marks[value]! ^ now) - 1) >>> 31) ^ has ^ 1)) | 0;
  }
  return count;
}
