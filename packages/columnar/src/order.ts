import { isValid } from "./access.ts";
import { getBit } from "./bitmap.ts";
import { wordsOf } from "./build.ts";
import type {
  BooleanColumn,
  BytesColumn,
  Column,
  DictionaryColumn,
  FixedColumn,
  ListColumn,
  StructColumn,
} from "./column.ts";
import { float16ToNumber } from "./floats.ts";
import { byteWidth } from "./schema.ts";

/** Negative, zero or positive as row `i` of one column sorts before, with or after row `j` of another. */
export type Comparator = (i: number, j: number) => number;

function compareRanges(
  a: Uint8Array,
  aStart: number,
  aEnd: number,
  b: Uint8Array,
  bStart: number,
  bEnd: number,
): number {
  const shared = Math.min(aEnd - aStart, bEnd - bStart);
  for (let i = 0; i < shared; i++) {
    const difference = a[aStart + i]! - b[bStart + i]!;
    if (difference !== 0) return difference;
  }
  return aEnd - aStart - (bEnd - bStart);
}

export function compareBytes(a: Uint8Array, b: Uint8Array): number {
  return compareRanges(a, 0, a.length, b, 0, b.length);
}

/** Orders text by code point, as UTF-8 bytes sort. JavaScript's `<` puts U+E000 to U+FFFF after the astral planes. */
export function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    if (a.charCodeAt(i) !== b.charCodeAt(i)) return a.codePointAt(i)! - b.codePointAt(i)!;
  }
  return a.length - b.length;
}

function compareNumbers(a: number, b: number): number {
  if (a < b) return -1;
  if (a > b) return 1;
  return a === b ? 0 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

function fixedComparator(a: FixedColumn, b: FixedColumn): Comparator {
  const width = byteWidth(a.type);
  if (a.values instanceof BigInt64Array || a.values instanceof BigUint64Array) {
    const [left, right, stride] = [wordsOf(a.values), wordsOf(b.values), width / 4];
    const signFlip = a.type.kind === "uint64" ? 1 << 31 : 0;
    return (i, j) => {
      let word = stride - 1;
      let difference = (left[i * stride + word]! ^ signFlip) - (right[j * stride + word]! ^ signFlip);
      while (difference === 0 && word-- > 0)
        difference = (left[i * stride + word]! >>> 0) - (right[j * stride + word]! >>> 0);
      return difference;
    };
  }
  const [left, right] = [a.values, b.values as typeof a.values];
  if (left instanceof Uint8Array && right instanceof Uint8Array) {
    return (i, j) => compareRanges(left, i * width, (i + 1) * width, right, j * width, (j + 1) * width);
  }
  if (a.type.kind === "float16") return (i, j) => compareNumbers(float16ToNumber(left[i]!), float16ToNumber(right[j]!));
  return (i, j) => compareNumbers(left[i]!, right[j]!);
}

const LONG_VALUE_BYTES = 256;
const REMEMBERED_PAIRS = 1024;

/** Keeps recent answers, since many rows may point at the same two long entries of their dictionaries. */
function remembering(compare: Comparator): Comparator {
  let known: Int32Array | undefined;
  return (x, y) => {
    known ??= new Int32Array(3 * REMEMBERED_PAIRS).fill(-1);
    const at = 3 * ((Math.imul(x, 37) + y) & (REMEMBERED_PAIRS - 1));
    if (known[at] !== x || known[at + 1] !== y) {
      known[at] = x;
      known[at + 1] = y;
      known[at + 2] = compare(x, y);
    }
    return known[at + 2]!;
  };
}

function bytesComparator(a: BytesColumn | DictionaryColumn, b: BytesColumn | DictionaryColumn): Comparator {
  const { offsets: left, data: leftData } = a.layout === "bytes" ? a : a.dictionary;
  const { offsets: right, data: rightData } = b.layout === "bytes" ? b : b.dictionary;
  const leftIndices = a.layout === "bytes" ? null : a.indices;
  const rightIndices = b.layout === "bytes" ? null : b.indices;
  const compare: Comparator = (x, y) =>
    compareRanges(leftData, left[x]!, left[x + 1]!, rightData, right[y]!, right[y + 1]!);
  if (leftIndices !== null && rightIndices !== null) {
    const compareLong = remembering(compare);
    return (i, j) => {
      const x = leftIndices[i]!;
      const y = rightIndices[j]!;
      return left[x + 1]! - left[x]! > LONG_VALUE_BYTES ? compareLong(x, y) : compare(x, y);
    };
  }
  return (i, j) => compare(leftIndices === null ? i : leftIndices[i]!, rightIndices === null ? j : rightIndices[j]!);
}

function listComparator(a: ListColumn, b: ListColumn): Comparator {
  const compare = comparator(a.child, b.child);
  return (i, j) => {
    const leftLength = a.offsets[i + 1]! - a.offsets[i]!;
    const rightLength = b.offsets[j + 1]! - b.offsets[j]!;
    for (let entry = 0; entry < leftLength && entry < rightLength; entry++) {
      const difference = compare(a.offsets[i]! + entry, b.offsets[j]! + entry);
      if (difference !== 0) return difference;
    }
    return leftLength - rightLength;
  };
}

function valueComparator(a: Column, b: Column): Comparator {
  switch (a.layout) {
    case "null":
      return () => 0;
    case "bits":
      return (i, j) => Number(getBit(a.values, i)) - Number(getBit((b as BooleanColumn).values, j));
    case "fixed":
      return fixedComparator(a, b as FixedColumn);
    case "list":
      return listComparator(a, b as ListColumn);
    case "struct":
      return rowComparator(a.children, (b as StructColumn).children);
    default:
      return bytesComparator(a, b as BytesColumn | DictionaryColumn);
  }
}

/** Spark's order for two columns of one type: nulls first, NaN last and equal to itself, -0 equal to 0. */
export function comparator(a: Column, b: Column): Comparator {
  const compare = valueComparator(a, b);
  if (a.validity === null && b.validity === null) return compare;
  return (i, j) => {
    const left = isValid(a, i);
    const right = isValid(b, j);
    return left && right ? compare(i, j) : Number(left) - Number(right);
  };
}

/** Compares by several columns in turn. */
export function rowComparator(a: readonly Column[], b: readonly Column[]): Comparator {
  const comparators = a.map((column, index) => comparator(column, b[index]!));
  if (comparators.length === 1) return comparators[0]!;
  return (i, j) => {
    for (let index = 0; index < comparators.length; index++) {
      const difference = comparators[index]!(i, j);
      if (difference !== 0) return difference;
    }
    return 0;
  };
}

/** The rows in ascending order of one or more columns. Equal rows keep their order. */
export function sortIndices(columns: readonly Column[]): Int32Array {
  const indices = new Int32Array(columns[0]?.length ?? 0);
  for (let row = 0; row < indices.length; row++) indices[row] = row;
  return indices.sort(rowComparator(columns, columns));
}
