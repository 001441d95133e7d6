import { bytesOf, copyBits } from "./bits.ts";
import { Chunks } from "./chunks.ts";
import { combineChunks, combineContainers, type SetOperation } from "./combine.ts";
import {
  BITSET_WORDS,
  CONTAINER_SPAN,
  type Container,
  containerFromRange,
  containerFromSorted,
  containerFromWords,
  contains,
  lastValueOf,
  rankIn,
  suitsArray,
  valueIn,
  valuesOf,
  writeMask,
} from "./container.ts";
import { DeletionVectorError } from "./errors.ts";
import { read32, read64, readDenseBuckets } from "./roaring-read.ts";
import { write32, write64 } from "./roaring-write.ts";

/** A member of a bitmap. Past 2^53 - 1 it must be a bigint. */
export type Position = number | bigint;

const MAX_MASK_BITS = 2 ** 31 - 1;
const SAFE_KEY_LIMIT = 2 ** 53 / CONTAINER_SPAN;

function positionOf(key: number, low: number): Position {
  return key < SAFE_KEY_LIMIT ? key * CONTAINER_SPAN + low : (BigInt(key) << 16n) + BigInt(low);
}

function lowBitsOf(value: Position): number {
  return typeof value === "number" ? value & 0xffff : Number(value & 0xffffn);
}

/** An array, a typed array, a Set, another bitmap or any other iterable of members. */
export type Positions = ArrayLike<Position> | Iterable<Position>;

function listOf(positions: Positions): ArrayLike<Position> {
  if (positions instanceof Roaring) return Array.from(positions.bigints());
  if (typeof positions === "object" && positions !== null) {
    const isIndexed = Array.isArray(positions) || ArrayBuffer.isView(positions);
    if (!isIndexed && Symbol.iterator in positions) return Array.from(positions);
    if ("length" in positions && Number.isSafeInteger(positions.length)) return positions;
  }
  throw new DeletionVectorError("INVALID_VALUE", "Give the members as an array, or as another iterable such as a Set.");
}

function checkWindow(start: number, length: number, maxLength: number): void {
  const isCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;
  if (isCount(start) && isCount(length) && length <= maxLength && length <= 2 ** 53 - start) return;
  const message = `Cannot take ${length} positions from ${start}: give whole numbers from 0, and a length of at most ${maxLength}.`;
  throw new DeletionVectorError("INVALID_VALUE", message, { start, length });
}

/** A compressed set of unsigned integers. The `add` methods and `remove` change it; the set operations return a new one. */
export abstract class Roaring implements Iterable<number> {
  protected chunks: Chunks = new Chunks();
  protected abstract readonly width: 32 | 64;

  /** The bytes of the Roaring format specification. */
  abstract serialize(): Uint8Array<ArrayBuffer>;

  get cardinality(): number {
    return this.chunks.cardinalityOf(this.chunks.length);
  }

  get isEmpty(): boolean {
    return this.chunks.length === 0;
  }

  /** The greatest member, as a bigint only where a number cannot hold it. Undefined when there is none. */
  get maximum(): Position | undefined {
    const last = this.chunks.length - 1;
    return last < 0 ? undefined : positionOf(this.chunks.keys[last]!, lastValueOf(this.chunks.at(last)));
  }

  /** How many members are `value` or less. */
  rank(value: Position): number {
    const { chunks } = this;
    const key = this.keyOf(value);
    const index = chunks.indexOf(key);
    return chunks.cardinalityOf(index) + (chunks.holds(index, key) ? rankIn(chunks.at(index), lowBitsOf(value)) : 0);
  }

  /** The member that has `index` others below it. Undefined when there are not so many. */
  select(index: number): Position | undefined {
    if (!Number.isSafeInteger(index) || index < 0)
      throw new DeletionVectorError("INVALID_VALUE", `${index} is not an index. Give a whole number from 0.`);
    const { keys, cardinalities, length } = this.chunks;
    for (let i = 0, left = index; i < length; left -= cardinalities[i++]!)
      if (left < cardinalities[i]!) return positionOf(keys[i]!, valueIn(this.chunks.at(i), left));
    return undefined;
  }

  /** Like `add`, it copies one container. `difference` removes many. */
  remove(value: Position): this {
    if (!this.has(value)) return this;
    const { chunks } = this;
    const [index, low] = [chunks.indexOf(this.keyOf(value)), lowBitsOf(value)];
    const rest = combineContainers("difference", chunks.at(index), containerFromRange(low, low + 1));
    if (rest) chunks.replace(index, rest);
    else chunks.delete(index);
    return this;
  }

  has(value: Position): boolean {
    const key = this.keyOf(value);
    const index = this.chunks.indexOf(key);
    return this.chunks.holds(index, key) && contains(this.chunks.at(index), lowBitsOf(value));
  }

  /** Copies one container each time, so prefer `addMany` or `addMask` for more than a few values. */
  add(value: Position): this {
    this.include(this.keyOf(value), containerFromRange(lowBitsOf(value), lowBitsOf(value) + 1));
    return this;
  }

  /** Takes any order and repeats, and is fastest on ascending values. If one is invalid, none is added. */
  addMany(positions: Positions): this {
    const values = listOf(positions);
    const keyLimit = 2 ** (this.width - 16);
    const lows = new Uint16Array(values.length);
    const found = new Chunks();
    let first = 0;
    let count = 0;
    let currentKey = -1;
    /** Ends a container, and says where the values of the next one go. */
    const close = (key: number, start: number, end: number): number => {
      if (start === end) return end;
      found.reserve(1);
      if (!suitsArray(lows, start, end)) {
        found.insert(found.length, key, containerFromSorted(lows, start, end)!);
        return start;
      }
      found.pushArray(key, start, end - start);
      return end;
    };
    for (let i = 0; i < values.length; i++) {
      const value = values[i]!;
      let key = Number.isSafeInteger(value) ? Math.floor((value as number) / CONTAINER_SPAN) : -1;
      if (key < 0 || key >= keyLimit) key = this.keyOf(value);
      const low = lowBitsOf(value);
      if (key < currentKey || (key === currentKey && low < lows[count - 1]!)) return this.addMany(this.sorted(values));
      if (key !== currentKey) {
        count = close(currentKey, first, count);
        currentKey = key;
        first = count;
      }
      if (count === first || low !== lows[count - 1]) lows[count++] = low;
    }
    found.values = lows.slice(0, close(currentKey, first, count));
    if (this.isEmpty) this.chunks = found;
    // A union copies every small container, which only many new ones repay.
    else if (found.length > 8 && found.length > this.chunks.length / 64)
      this.chunks = combineChunks("union", this.chunks, found);
    else for (let i = 0; i < found.length; i++) this.include(found.keys[i]!, found.at(i));
    return this;
  }

  /** Adds `start` up to, but not including, `end`. */
  addRange(start: number, end: number): this {
    checkWindow(start, end - start, 2 ** 36);
    this.fill(start, end, containerFromRange);
    return this;
  }

  /** Adds `firstRow + i` for each set bit `i` below `length`, least significant bit first. */
  addMask(firstRow: number, mask: Uint8Array, length: number): this {
    if (!(mask instanceof Uint8Array)) throw new DeletionVectorError("INVALID_VALUE", "Give the mask as a Uint8Array.");
    checkWindow(firstRow, length, Math.min(MAX_MASK_BITS, mask.length * 8));
    let words = new Int32Array(BITSET_WORDS);
    this.fill(firstRow, firstRow + length, (from, to, base) => {
      copyBits(mask, base - firstRow + from, bytesOf(words), from, to - from);
      const container = containerFromWords(words);
      if (container?.kind === "bitset") words = new Int32Array(BITSET_WORDS);
      else words.fill(0);
      return container;
    });
    return this;
  }

  /** A mask of `length` bits, least significant first, in which bit `i` says whether `firstRow + i` is a member. */
  toMask(firstRow: number, length: number): Uint8Array {
    checkWindow(firstRow, length, MAX_MASK_BITS);
    const { chunks } = this;
    const mask = new Uint8Array(Math.ceil(length / 8));
    for (let i = chunks.indexOf(Math.floor(firstRow / CONTAINER_SPAN)); i < chunks.length; i++) {
      const shift = chunks.keys[i]! * CONTAINER_SPAN - firstRow;
      if (shift >= length) break;
      writeMask(chunks.at(i), Math.max(0, -shift) | 0, Math.min(CONTAINER_SPAN, length - shift) | 0, mask, shift | 0);
    }
    return mask;
  }

  /** The opposite of `toMask`: the rows to keep, of a deletion vector. Undefined when that is all of them. */
  keepMask(firstRow: number, length: number): Uint8Array | undefined {
    const mask = this.toMask(firstRow, length);
    let members = 0;
    for (let at = 0; at < mask.length; at++) {
      members |= mask[at]!;
      mask[at] = ~mask[at]!;
    }
    if (length % 8 > 0) mask[mask.length - 1]! &= (1 << (length % 8)) - 1;
    return members === 0 ? undefined : mask;
  }

  union(other: this): this {
    return this.combine(other, "union");
  }

  intersection(other: this): this {
    return this.combine(other, "intersection");
  }

  difference(other: this): this {
    return this.combine(other, "difference");
  }

  symmetricDifference(other: this): this {
    return this.combine(other, "symmetricDifference");
  }

  equals(other: this): boolean {
    this.checkSameWidth(other);
    return this.cardinality === other.cardinality && this.difference(other).isEmpty;
  }

  clone(): this {
    return this.withChunks(this.chunks.clone());
  }

  /** The members in ascending order. Throws on reaching one past 2^53 - 1; `bigints()` gives those too. */
  *[Symbol.iterator](): IterableIterator<number> {
    for (let i = 0; i < this.chunks.length; i++) {
      const key = this.chunks.keys[i]!;
      if (key >= SAFE_KEY_LIMIT) {
        throw new DeletionVectorError(
          "LIMIT_EXCEEDED",
          "The bitmap holds a value past 2^53 - 1; read it with bigints().",
        );
      }
      for (const low of valuesOf(this.chunks.at(i))) yield key * CONTAINER_SPAN + low;
    }
  }

  *bigints(): IterableIterator<bigint> {
    for (let i = 0; i < this.chunks.length; i++) {
      const base = BigInt(this.chunks.keys[i]!) << 16n;
      for (const low of valuesOf(this.chunks.at(i))) yield base + BigInt(low);
    }
  }

  toArray(): number[] {
    return Array.from(this);
  }

  protected withChunks(chunks: Chunks): this {
    const bitmap = new (this.constructor as new () => this)();
    bitmap.chunks = chunks;
    return bitmap;
  }

  private keyOf(value: Position): number {
    let key = -1;
    if (typeof value === "bigint") key = Number(value >> 16n);
    else if (Number.isSafeInteger(value)) key = Math.floor(value / CONTAINER_SPAN);
    if (key >= 0 && key < 2 ** (this.width - 16)) return key;
    const message = `${String(value)} is not an unsigned ${this.width}-bit integer. Give a whole number from 0, as a bigint past 2^53 - 1.`;
    throw new DeletionVectorError("INVALID_VALUE", message, { value });
  }

  private sorted(values: ArrayLike<Position>): Float64Array | BigUint64Array {
    let allNumbers = true;
    for (let i = 0; i < values.length; i++) {
      this.keyOf(values[i]!);
      allNumbers &&= typeof values[i] === "number";
    }
    return allNumbers
      ? new Float64Array(values as ArrayLike<number>).sort()
      : BigUint64Array.from(values, BigInt).sort();
  }

  private include(key: number, container: Container | undefined): void {
    if (container === undefined) return;
    const { chunks } = this;
    const index = chunks.indexOf(key);
    if (chunks.holds(index, key)) chunks.replace(index, combineContainers("union", chunks.at(index), container)!);
    else chunks.insert(index, key, container);
  }

  /** Adds what `make` gives for each container's share of a range; `from` and `to` count from `base`. */
  private fill(
    start: number,
    end: number,
    make: (from: number, to: number, base: number) => Container | undefined,
  ): void {
    if (start === end) return;
    const lastKey = this.keyOf(end - 1);
    for (let key = this.keyOf(start); key <= lastKey; key++) {
      const base = key * CONTAINER_SPAN;
      this.include(key, make(Math.max(0, start - base), Math.min(CONTAINER_SPAN, end - base), base));
    }
  }

  private checkSameWidth(other: this): void {
    if (other?.width !== this.width) {
      throw new DeletionVectorError(
        "INVALID_VALUE",
        `Combine a ${this.width}-bit bitmap only with another of that width.`,
      );
    }
  }

  private combine(other: this, operation: SetOperation): this {
    this.checkSameWidth(other);
    return this.withChunks(combineChunks(operation, this.chunks, other.chunks));
  }
}

/** A set of integers from 0 to 2^32 - 1. */
export class Roaring32 extends Roaring {
  protected readonly width = 32;

  static from(values: Positions): Roaring32 {
    return new Roaring32().addMany(values);
  }

  /** Reads exactly one bitmap, checks all of it, and keeps no reference to `bytes`. */
  static deserialize(bytes: Uint8Array): Roaring32 {
    return new Roaring32().withChunks(read32(bytes));
  }

  serialize(): Uint8Array<ArrayBuffer> {
    return write32(this.chunks);
  }
}

/** A set of integers from 0 to 2^64 - 1, such as the deleted rows of a data file. */
export class Roaring64 extends Roaring {
  protected readonly width = 64;

  static from(values: Positions): Roaring64 {
    return new Roaring64().addMany(values);
  }

  /**
   * Reads exactly one bitmap, checks all of it, and keeps no reference to `bytes`.
   * The `dense` layout is the one that early Delta writers used.
   */
  static deserialize(bytes: Uint8Array, layout: "portable" | "dense" = "portable"): Roaring64 {
    return new Roaring64().withChunks(layout === "dense" ? readDenseBuckets(bytes) : read64(bytes));
  }

  serialize(): Uint8Array<ArrayBuffer> {
    return write64(this.chunks);
  }
}
