import {
  BITSET_WORDS,
  type Chunks,
  CONTAINER_SPAN,
  type Container,
  containerFromSorted,
  containerFromWords,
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
const MOST_SHARED_VALUES = 1 << 17;

/** Combines containers, and puts the small results side by side in a few arrays. */
export class Combiner {
  readonly #operation: SetOperation;
  readonly #keepsLeft: number;
  readonly #keepsRight: number;
  readonly #keepsBoth: number;
  #values = new Uint16Array(0);
  #used = 0;

  constructor(operation: SetOperation) {
    this.#operation = operation;
    [this.#keepsLeft, this.#keepsRight, this.#keepsBoth] = KEEPS[operation];
  }

  chunks(left: Chunks, right: Chunks): Chunks {
    const [leftKeys, rightKeys] = [left.keys, right.keys];
    const most = this.#keepsRight ? leftKeys.length + rightKeys.length : this.#keepsLeft ? leftKeys.length : 0;
    const keys: number[] = new Array(most);
    const containers: Container[] = new Array(most);
    let count = 0;
    for (let i = 0, j = 0; i < leftKeys.length || j < rightKeys.length; ) {
      const isLeft = i < leftKeys.length && (j === rightKeys.length || leftKeys[i]! <= rightKeys[j]!);
      const key = isLeft ? leftKeys[i]! : rightKeys[j]!;
      let container: Container | undefined;
      if (!isLeft) container = this.#keepsRight ? right.containers[j] : undefined;
      else if (j < rightKeys.length && rightKeys[j] === key)
        container = this.containers(left.containers[i]!, right.containers[j++]!);
      else if (this.#keepsLeft) container = left.containers[i];
      if (isLeft) i++;
      else j++;
      if (container === undefined) continue;
      keys[count] = key;
      containers[count++] = container;
    }
    keys.length = containers.length = count;
    return { keys, containers };
  }

  containers(left: Container, right: Container): Container | undefined {
    if (left.kind === "array" && right.kind === "array") return this.#arrays(left, right);
    const operation = this.#operation;
    const words = wordsOf(left);
    const other = right.kind === "bitset" ? right.data : wordsOf(right);
    if (operation === "union") for (let i = 0; i < BITSET_WORDS; i++) words[i]! |= other[i]!;
    else if (operation === "intersection") for (let i = 0; i < BITSET_WORDS; i++) words[i]! &= other[i]!;
    else if (operation === "difference") for (let i = 0; i < BITSET_WORDS; i++) words[i]! &= ~other[i]!;
    else for (let i = 0; i < BITSET_WORDS; i++) words[i]! ^= other[i]!;
    return containerFromWords(words);
  }

  #arrays(left: Container, right: Container): Container | undefined {
    const room = left.cardinality + right.cardinality;
    if (this.#used + room > this.#values.length) {
      this.#values = new Uint16Array(Math.max(room, Math.min(MOST_SHARED_VALUES, 4 * this.#values.length)));
      this.#used = 0;
    }
    const values = this.#values;
    const start = this.#used;
    const end = this.#keepsRight
      ? merge(left, right, this.#keepsBoth, values, start)
      : sift(left, right, this.#keepsBoth, values, start);
    const container = containerFromSorted(values, start, end);
    if (container?.data === values) this.#used = end;
    return container;
  }
}

/** Which side is next cannot be predicted, so the loop has no branch on it. */
function merge(left: Container, right: Container, keepsBoth: number, out: Uint16Array, start: number): number {
  const a = left.data as Uint16Array;
  const b = right.data as Uint16Array;
  let i = left.start | 0;
  let j = right.start | 0;
  const leftEnd = i + left.cardinality;
  const rightEnd = j + right.cardinality;
  let count = start;
  while (i < leftEnd && j < rightEnd) {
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
  while (i < leftEnd) out[count++] = a[i++]!;
  while (j < rightEnd) out[count++] = b[j++]!;
  return count;
}

/** For each value, the last round in which the right side had it. Counting rounds saves clearing it. */
let marks: Uint8Array | undefined;
let round = 0;

/** The left's values that the right has, if `has` is 1, or that it lacks. */
function sift(left: Container, right: Container, has: number, out: Uint16Array, start: number): number {
  marks ??= new Uint8Array(CONTAINER_SPAN);
  if (round === 255) marks.fill(0);
  round = (round % 255) + 1;
  const seen = marks;
  const now = round;
  const a = left.data as Uint16Array;
  const b = right.data as Uint16Array;
  let count = start;
  for (let j = right.start | 0, end = (j + right.cardinality) | 0; j < end; j++) seen[b[j]!] = now;
  for (let i = left.start | 0, end = (i + left.cardinality) | 0; i < end; i++) {
    const value = a[i]!;
    out[count] = value;
    count = (count + ((((seen[value]! ^ now) - 1) >>> 31) ^ has ^ 1)) | 0;
  }
  return count;
}
