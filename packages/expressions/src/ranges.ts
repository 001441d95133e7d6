import {
  andBits,
  andNotBits,
  type Bitmap,
  type Bounds,
  type Column,
  type ColumnPath,
  conformColumn,
  type DataType,
  maskColumn,
  newBitmap,
  notBits,
  nullColumn,
  orBits,
  paddedBounds,
  sameType,
} from "@varve/columnar";
import { compareColumns, EQUAL, GREATER, LESS } from "./compare-kernels.ts";
import { columnsOf, constant, type Frame, type Node } from "./plan.ts";
import { isAtomic, isFloating, isOrderable } from "./sql-types.ts";
import { expand, hasBits, intersect, validBits } from "./vectors.ts";

/** What an expression may be in each container. A NULL in `min` or `max` means unknown. */
export interface Range {
  readonly min: Column;
  readonly max: Column;
  readonly mayBeNull: Bitmap;
  /** Clear where every row is NULL. */
  readonly mayHaveValue: Bitmap;
  /** Where NaN may occur outside `min` and `max`. */
  readonly mayBeNaN: Bitmap | null;
}

/** The result, or undefined if bounds that no row need hold made the computation fail. */
function attempt<Result>(compute: () => Result): Result | undefined {
  try {
    return compute();
  } catch {
    return undefined;
  }
}

/** Works out ranges of expressions from the bounds of columns, for many containers at once. */
export class Ranges {
  readonly count: number;
  readonly all: Bitmap;
  readonly none: Bitmap;
  readonly #boundsOf: (path: ColumnPath) => Bounds | undefined;
  readonly #columns = new Map<string, Range>();

  constructor(count: number, boundsOf: (path: ColumnPath) => Bounds | undefined) {
    this.count = count;
    this.all = newBitmap(count, true);
    this.none = newBitmap(count);
    const known = new Map<string, Bounds | undefined>();
    this.#boundsOf = (path) => {
      const key = JSON.stringify(path);
      if (!known.has(key)) known.set(key, boundsOf(path));
      return known.get(key);
    };
  }

  of(node: Node): Range {
    if (node.constant) return this.#exactly(node.constant, this.all);
    if (node.path) return this.#column(node);
    if (node.partBound && node.args[0]!.path) return this.#part(node);
    return (node.monotone ? attempt(() => this.#mapped(node)) : undefined) ?? this.computed(node);
  }

  /** The ranges of only those rows in which these columns are not NaN. */
  withoutNaN(columns: readonly Node[]): Ranges {
    const narrowed = new Ranges(this.count, this.#boundsOf);
    for (const [key, range] of this.#columns) narrowed.#columns.set(key, range);
    for (const column of columns)
      narrowed.#columns.set(JSON.stringify(column.path), { ...this.of(column), mayBeNaN: null });
    return narrowed;
  }

  /** Where both bounds are known and compare in one of the accepted ways. */
  proves(a: Column, accept: number, b: Column): Bitmap {
    const { count } = this;
    const live = intersect(validBits(a, count), validBits(b, count), count);
    return hasBits(live, count)
      ? intersect(compareColumns(a, b, accept, { length: count, live }), live, count)!
      : this.none;
  }

  /** Evaluates a node in the containers where each column that it reads has one value, as a partition column does. */
  computed(node: Node): Range {
    const { count } = this;
    const values = new Map<string, Column>();
    let known = this.all;
    for (const column of columnsOf(node)) {
      const { path, type } = column;
      const { min, max, mayBeNull, mayHaveValue, mayBeNaN } = this.#column(column);
      let single = andNotBits(this.proves(min, EQUAL, max), orBits(mayBeNull, mayBeNaN ?? this.none, count), count);
      // Bounds do not tell 0 from -0, but a cast to string does.
      if (isFloating(type))
        single = andBits(single, this.proves(min, LESS | GREATER, constant(type, 0).constant!), count);
      known = andBits(known, orBits(single, notBits(mayHaveValue, count), count), count);
      if (!hasBits(known, count)) return this.#unknown(node.type);
      values.set(JSON.stringify(path), maskColumn(expand(min, count), mayHaveValue));
    }
    const frame: Frame = { length: count, read: (path) => values.get(JSON.stringify(path))! };
    const result = attempt(() => node.run(frame, known));
    return result ? this.#exactly(maskColumn(expand(result, count), known), known) : this.#unknown(node.type);
  }

  #exactly(value: Column, known: Bitmap): Range {
    const valid = validBits(value, this.count) ?? this.all;
    const mayHaveValue = known === this.all ? valid : orBits(valid, notBits(known, this.count), this.count);
    return { min: value, max: value, mayBeNull: notBits(valid, this.count), mayHaveValue, mayBeNaN: null };
  }

  #unknown(type: DataType): Range {
    const bound = nullColumn(type, 1);
    return { min: bound, max: bound, mayBeNull: this.all, mayHaveValue: this.all, mayBeNaN: null };
  }

  #column({ path, type, charLength }: Node): Range {
    const key = JSON.stringify(path);
    const padded = (bounds: Bounds | undefined): Bounds | undefined =>
      bounds && charLength !== undefined ? attempt(() => paddedBounds(bounds, charLength)) : bounds;
    const range = this.#columns.get(key) ?? this.#read(padded(this.#boundsOf(path!)), type);
    this.#columns.set(key, range);
    return range;
  }

  /** Any row may lack the part, and a writer's bounds of doubles may leave NaN out. */
  #part({ args: [whole], type, partBound }: Node): Range {
    const bounds = this.#boundsOf(whole!.path!);
    const bound = (side: Column | undefined): Column =>
      (side?.layout === "struct" && side.length === this.count && attempt(() => partBound!(side))) ||
      nullColumn(type, 1);
    const { mayHaveValue } = this.#column(whole!);
    const mayBeNaN = isFloating(type) ? this.all : null;
    return { min: bound(bounds?.min), max: bound(bounds?.max), mayBeNull: this.all, mayHaveValue, mayBeNaN };
  }

  #read(bounds: Bounds | undefined, type: DataType): Range {
    if (!bounds) return this.#unknown(type);
    const { nullCounts, rowCounts } = bounds;
    const [mayBeNull, mayHaveValue] = [newBitmap(this.count), newBitmap(this.count)];
    for (let at = 0; at < this.count; at++) {
      const nullCount = nullCounts[at] ?? Number.NaN;
      mayBeNull[at >>> 3]! |= +(nullCount !== 0) << (at & 7);
      mayHaveValue[at >>> 3]! |= +(nullCount !== rowCounts[at]) << (at & 7);
    }
    const typed = (bound: Column): Column => {
      const isUsable = bound.length === this.count && isAtomic(type) && isOrderable(type);
      const conform = (): Column => (sameType(bound.type, type) ? bound : conformColumn(bound, type));
      return (isUsable ? attempt(conform) : undefined) ?? nullColumn(type, 1);
    };
    const min = typed(bounds.min);
    const max = bounds.max === bounds.min ? min : typed(bounds.max);
    return { min, max, mayBeNull, mayHaveValue, mayBeNaN: (isFloating(type) && bounds.mayHoldNaN) || null };
  }

  /** An order-keeping function takes bounds to bounds. */
  #mapped(node: Node): Range | undefined {
    const operand = node.args.find((arg) => !arg.constant);
    if (!operand || !node.kernel) return undefined;
    const range = this.of(operand);
    const { count } = this;
    const map = (bound: Column): Column => {
      const live = intersect(validBits(bound, count), range.mayHaveValue, count);
      if (!hasBits(live, count)) return nullColumn(node.type, 1);
      const args = node.args.map((arg) => arg.constant ?? bound);
      return node.kernel!(args, { length: count, live });
    };
    return { ...range, min: map(range.min), max: map(range.max) };
  }
}
