import {
  andBits,
  andNotBits,
  type Bitmap,
  type Bounds,
  bytesColumn,
  type Column,
  type ColumnPath,
  comparator,
  encodeUtf8,
  newBitmap,
  notBits,
  orBits,
  setBit,
  sliceColumn,
} from "@varve/columnar";
import type { BoundExpression } from "./bind.ts";
import { COMPARISONS, EQUAL, GREATER, LESS } from "./compare-kernels.ts";
import { predicateOf } from "./evaluate.ts";
import { constant, type Node } from "./plan.ts";
import { type Range, Ranges } from "./ranges.ts";
import { isFloating, STRING } from "./sql-types.ts";
import { hasBits, intersect, isLive, rowMask, trueBits, validBits, valueBits } from "./vectors.ts";

export interface Pruning {
  /** Clear only where no row can be TRUE. */
  readonly mayMatch: Bitmap;
  /** Set only where every row is TRUE. */
  readonly allMatch: Bitmap;
}

/** For each container, which results some row of it may give. NOT swaps two of them, and so loses no proof. */
interface Outcomes {
  readonly mayBeTrue: Bitmap;
  readonly mayBeFalse: Bitmap;
  readonly mayBeNull: Bitmap;
}

const negate = ({ mayBeTrue, mayBeFalse, mayBeNull }: Outcomes): Outcomes => ({
  mayBeTrue: mayBeFalse,
  mayBeFalse: mayBeTrue,
  mayBeNull,
});

/** The column that a term keeps below a number, where its bounds may hide a NaN. Such a term is never TRUE of NaN. */
function cappedColumn(term: Node, ranges: Ranges): Node | undefined {
  const accept = COMPARISONS.get(term.name) ?? LESS | GREATER;
  if (accept & LESS && accept & GREATER) return undefined;
  const [lower, upper] = accept & GREATER ? term.args.toReversed() : term.args;
  const column = lower!.lossless ? lower!.args[0]! : lower!;
  if (!column.path || !upper!.constant || !ranges.of(column).mayBeNaN) return undefined;
  return hasBits(anyNaN(ranges.of(upper!), ranges), ranges.count) ? undefined : column;
}

/** OR is the negation of the AND of negated terms. */
function junction(node: Node, ranges: Ranges): Outcomes {
  const { count } = ranges;
  const orient = node.name === "or" ? negate : (same: Outcomes) => same;
  let [mayBeTrue, mayBeFalse, anyNull, neverFalse] = [ranges.all, ranges.none, ranges.none, ranges.all];
  for (const arg of node.args) {
    const term = orient(outcomes(arg, ranges));
    mayBeTrue = andBits(mayBeTrue, term.mayBeTrue, count);
    mayBeFalse = orBits(mayBeFalse, term.mayBeFalse, count);
    anyNull = orBits(anyNull, term.mayBeNull, count);
    neverFalse = andBits(neverFalse, orBits(term.mayBeTrue, term.mayBeNull, count), count);
  }
  // Alone, `x >= 1` keeps every container that may hold NaN. Beside `x <= 2`, only the numbers count.
  const capped = node.name === "and" ? node.args.flatMap((arg) => cappedColumn(arg, ranges) ?? []) : [];
  if (capped.length > 0) mayBeTrue = andBits(mayBeTrue, junction(node, ranges.withoutNaN(capped)).mayBeTrue, count);
  return orient({ mayBeTrue, mayBeFalse, mayBeNull: andBits(anyNull, neverFalse, count) });
}

/** Where the range may hold a NaN, inside its bounds or not. */
function anyNaN(range: Range, ranges: Ranges): Bitmap {
  const { type } = range.max;
  const finite = isFloating(type) ? ranges.proves(range.max, LESS, constant(type, Number.NaN).constant!) : ranges.none;
  return orBits(notBits(finite, ranges.count), range.mayBeNaN ?? ranges.none, ranges.count);
}

function comparison(a: Range, accept: number, b: Range, ranges: Ranges): Outcomes {
  const { count, none } = ranges;
  const or = (x: Bitmap, y: Bitmap): Bitmap => orBits(x, y, count);
  const apart = or(ranges.proves(a.min, GREATER, b.max), ranges.proves(a.max, LESS, b.min));
  const less = or(notBits(ranges.proves(a.min, GREATER | EQUAL, b.max), count), b.mayBeNaN ?? none);
  const greater = or(notBits(ranges.proves(a.max, LESS | EQUAL, b.min), count), a.mayBeNaN ?? none);
  const bothNaN = a.mayBeNaN || b.mayBeNaN ? andBits(anyNaN(a, ranges), anyNaN(b, ranges), count) : none;
  const equal = or(notBits(apart, count), bothNaN);
  const present = andBits(a.mayHaveValue, b.mayHaveValue, count);
  const may = (orders: number): Bitmap => {
    const either = or(
      or(orders & LESS ? less : none, orders & EQUAL ? equal : none),
      orders & GREATER ? greater : none,
    );
    return andBits(either, present, count);
  };
  return { mayBeTrue: may(accept), mayBeFalse: may(~accept), mayBeNull: or(a.mayBeNull, b.mayBeNull) };
}

function nullSafeEqual(a: Range, b: Range, ranges: Ranges): Outcomes {
  const { count } = ranges;
  const { mayBeTrue, mayBeFalse } = comparison(a, EQUAL, b, ranges);
  const oneNull = orBits(
    andBits(a.mayBeNull, b.mayHaveValue, count),
    andBits(a.mayHaveValue, b.mayBeNull, count),
    count,
  );
  return {
    mayBeTrue: orBits(mayBeTrue, andBits(a.mayBeNull, b.mayBeNull, count), count),
    mayBeFalse: orBits(mayBeFalse, oneNull, count),
    mayBeNull: ranges.none,
  };
}

/** Where some of the sorted values lies within the bounds. */
function overlaps({ min, max }: Range, sorted: Column, count: number): Bitmap {
  const found = newBitmap(count);
  const [fromMin, fromMax] = [comparator(sorted, min), comparator(sorted, max)];
  const [hasMin, hasMax, minMask, maxMask] = [validBits(min, count), validBits(max, count), rowMask(min), rowMask(max)];
  for (let at = 0; at < count; at++) {
    let low = 0;
    for (let high = isLive(hasMin, at) ? sorted.length : 0; low < high; ) {
      const middle = (low + high) >>> 1;
      if (fromMin(middle, at & minMask) < 0) low = middle + 1;
      else high = middle;
    }
    if (low < sorted.length && (!isLive(hasMax, at) || fromMax(low, at & maxMask) <= 0)) setBit(found, at);
  }
  return found;
}

function membership(range: Range, { sorted, hasNull }: NonNullable<Node["members"]>, ranges: Ranges): Outcomes {
  const { count, none } = ranges;
  const inside = overlaps(range, sorted, count);
  const always = andNotBits(
    andBits(inside, ranges.proves(range.min, EQUAL, range.max), count),
    range.mayBeNaN ?? none,
    count,
  );
  const mayBeAbsent = andNotBits(range.mayHaveValue, always, count);
  let mayBeFound = inside;
  if (range.mayBeNaN && sorted.length > 0) {
    const last = sliceColumn(sorted, sorted.length - 1, sorted.length);
    const listsNaN = anyNaN({ ...range, max: last, mayBeNaN: null }, ranges);
    mayBeFound = orBits(inside, andBits(range.mayBeNaN, listsNaN, count), count);
  }
  return {
    mayBeTrue: andBits(mayBeFound, range.mayHaveValue, count),
    mayBeFalse: hasNull ? none : mayBeAbsent,
    mayBeNull: hasNull ? orBits(range.mayBeNull, mayBeAbsent, count) : range.mayBeNull,
  };
}

/** Strings with a prefix lie from it up to it followed by 0xFF, a byte that UTF-8 never holds. */
function startsWith(range: Range, { text, suffices }: NonNullable<Node["prefix"]>, ranges: Ranges): Outcomes {
  const { count } = ranges;
  const bytes = encodeUtf8(`${text} `).fill(0xff, -1);
  const [from, to] = [bytes.length - 1, bytes.length].map((end) => bytesColumn(STRING, Int32Array.of(0, end), bytes));
  const outside = orBits(ranges.proves(range.max, LESS, from!), ranges.proves(range.min, GREATER, to!), count);
  const inside = suffices
    ? andBits(ranges.proves(range.min, GREATER | EQUAL, from!), ranges.proves(range.max, LESS, to!), count)
    : ranges.none;
  return {
    mayBeTrue: andNotBits(range.mayHaveValue, outside, count),
    mayBeFalse: andNotBits(range.mayHaveValue, inside, count),
    mayBeNull: range.mayBeNull,
  };
}

function truthOf({ min, max, mayHaveValue, mayBeNull }: Range, count: number): Outcomes {
  const neverTrue = intersect(notBits(valueBits(max, count), count), validBits(max, count), count)!;
  return {
    mayBeTrue: andNotBits(mayHaveValue, neverTrue, count),
    mayBeFalse: andNotBits(mayHaveValue, trueBits(min, count), count),
    mayBeNull,
  };
}

function outcomes(node: Node, ranges: Ranges): Outcomes {
  const { count } = ranges;
  const range = (at: number): Range => ranges.of(node.args[at]!);
  if (node.name === "and" || node.name === "or") return junction(node, ranges);
  if (node.name === "not") return negate(outcomes(node.args[0]!, ranges));
  if (node.name === "isnull" || node.name === "isnotnull") {
    const { mayBeNull, mayHaveValue } = range(0);
    const isNull = { mayBeTrue: mayBeNull, mayBeFalse: mayHaveValue, mayBeNull: ranges.none };
    return node.name === "isnull" ? isNull : negate(isNull);
  }
  const accept = COMPARISONS.get(node.name);
  if (accept) return comparison(range(0), accept, range(1), ranges);
  if (node.name === "<=>") return nullSafeEqual(range(0), range(1), ranges);
  if (node.members) return membership(range(0), node.members, ranges);
  const byValue = truthOf(ranges.of(node), count);
  if (!node.prefix) return byValue;
  const byPrefix = startsWith(range(0), node.prefix, ranges);
  return {
    mayBeTrue: andBits(byValue.mayBeTrue, byPrefix.mayBeTrue, count),
    mayBeFalse: andBits(byValue.mayBeFalse, byPrefix.mayBeFalse, count),
    mayBeNull: andBits(byValue.mayBeNull, byPrefix.mayBeNull, count),
  };
}

/**
 * Judges a condition for `count` containers (files, row groups or pages) from the bounds of their columns.
 * `boundsOf` is asked at most once for each column, and may know nothing. Missing knowledge keeps a container.
 */
export function prune(
  bound: BoundExpression,
  count: number,
  boundsOf: (path: ColumnPath) => Bounds | undefined,
): Pruning {
  const node = predicateOf(bound);
  if (count === 0) return { mayMatch: newBitmap(0), allMatch: newBitmap(0) };
  const { mayBeTrue, mayBeFalse, mayBeNull } = outcomes(node, new Ranges(count, boundsOf));
  const allMatch = andNotBits(mayBeTrue, orBits(mayBeFalse, mayBeNull, count), count);
  return { mayMatch: mayBeTrue.slice(), allMatch };
}
