import type { Container } from "./container.ts";

const NO_VALUES = /* @__PURE__ */ new Uint16Array(0);

/**
 * Containers in ascending order of key. A sparse bitmap has tens of thousands with a few values each, and an object for
 * each would cost more than its values do. So the array containers that lie in `values` are only two numbers here.
 */
export class Chunks {
  length = 0;
  /** A key is a value without its low 16 bits, so a double holds it exactly. */
  keys: Float64Array;
  cardinalities: Int32Array;
  /** Where each container begins in `values`; if that is negative, `~start` is its index in `#others`. */
  starts: Int32Array;
  /** The parts that containers use never change, so bitmaps share it freely. */
  values: Uint16Array = NO_VALUES;
  #others: Container[] = [];

  constructor(capacity = 4) {
    this.keys = new Float64Array(capacity);
    this.cardinalities = new Int32Array(capacity);
    this.starts = new Int32Array(capacity);
  }

  at(index: number): Container {
    const start = this.starts[index]!;
    if (start < 0) return this.#others[~start]!;
    return { kind: "array", cardinality: this.cardinalities[index]!, data: this.values, start };
  }

  /** Where `key` is, or would go. */
  indexOf(key: number): number {
    let low = 0;
    for (let high = this.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.keys[middle]! < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  holds(index: number, key: number): boolean {
    return index < this.length && this.keys[index] === key;
  }

  /** How many values the first `count` containers hold. */
  cardinalityOf(count: number): number {
    let sum = 0;
    for (let index = 0; index < count; index++) sum += this.cardinalities[index]!;
    return sum;
  }

  reserve(more: number): void {
    if (this.length + more > this.keys.length) this.#takeEntries(this, Math.max(this.length + more, 2 * this.length));
  }

  /** Appends an array container that lies in `values`. There must be room. */
  pushArray(key: number, start: number, cardinality: number): void {
    const index = this.length++;
    this.keys[index] = key;
    this.starts[index] = start;
    this.cardinalities[index] = cardinality;
  }

  insert(index: number, key: number, container: Container): void {
    this.reserve(1);
    if (index < this.length)
      for (const list of [this.keys, this.cardinalities, this.starts]) list.copyWithin(index + 1, index, this.length);
    this.length++;
    this.keys[index] = key;
    this.starts[index] = 0;
    this.replace(index, container);
  }

  replace(index: number, container: Container): void {
    if (this.starts[index]! >= 0) this.starts[index] = ~this.#others.length;
    this.#others[~this.starts[index]!] = container;
    this.cardinalities[index] = container.cardinality;
  }

  delete(index: number): void {
    const [freed, last] = [~this.starts[index]!, ~(this.#others.length - 1)];
    if (freed >= 0) {
      this.starts[this.starts.lastIndexOf(last, this.length - 1)] = ~freed;
      this.#others[freed] = this.#others[~last]!;
      this.#others.pop();
    }
    for (const list of [this.keys, this.cardinalities, this.starts]) list.copyWithin(index, index + 1, this.length);
    this.length--;
  }

  clone(): Chunks {
    const copy = new Chunks(0);
    copy.#takeEntries(this, this.length);
    [copy.length, copy.values, copy.#others] = [this.length, this.values, this.#others.slice()];
    return copy;
  }

  #takeEntries({ keys, cardinalities, starts, length }: Chunks, capacity: number): void {
    this.keys = new Float64Array(capacity);
    this.cardinalities = new Int32Array(capacity);
    this.starts = new Int32Array(capacity);
    this.keys.set(keys.subarray(0, length));
    this.cardinalities.set(cardinalities.subarray(0, length));
    this.starts.set(starts.subarray(0, length));
  }
}
