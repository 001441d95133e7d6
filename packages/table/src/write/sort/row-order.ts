import type { Kernels } from "@varve/base";
import { type Column, type FixedColumn, fixedColumn, rowComparator } from "@varve/columnar";
import { Curve, type Column as CurveColumn, type Keys, orderKeys, RankBuckets, sortKeys } from "@varve/zorder";
import type { Layout } from "./tags.ts";

/** Where some rows lie in an order. */
export interface RowKeys {
  /** Compared in turn, these give the order. */
  readonly columns: readonly Column[];
  /** A coarse key that never disagrees with them. The higher the bit that changes, the better a place to end a file. */
  readonly cells: Uint32Array;
}

/** An order of rows, fitted to a sample of the layout's columns. */
export interface RowOrder {
  readonly cellBits: number;
  /** Whether keys are computed, and not just the layout's own columns. */
  readonly derivesKeys: boolean;
  keysOf(columns: readonly Column[]): RowKeys;
  /** The stable permutation that puts rows in order, given the `columns` of their keys. */
  sort(keyColumns: readonly Column[]): Promise<Int32Array>;
}

type SortKeys = (keys: Keys) => Promise<Int32Array>;

const RANK_BITS = 16;
const KEY_BYTES = 8;
const MAX_DIGITS_IN_KEY = 18;

/** Only flat columns get this far: the others are refused when the layout is chosen. */
function flat(column: Column): CurveColumn {
  return column as CurveColumn;
}

function curveOrder(kind: "zorder" | "hilbert", sample: readonly Column[], sort: SortKeys): RowOrder {
  const dimensions = sample.length;
  const levelsPerWord = Math.floor(32 / dimensions);
  // A second word keeps columns that move together, or have few values, from using up the key.
  const bits = levelsPerWord >= RANK_BITS ? RANK_BITS : levelsPerWord * 2;
  const curve = new Curve({ kind, dimensions, bits });
  const ranks = sample.map((column) => new RankBuckets(flat(column), { bits }));
  return {
    cellBits: levelsPerWord * dimensions,
    derivesKeys: true,
    keysOf(columns) {
      const words = curve.encodeMany(columns.map((column, index) => ranks[index]!.coordinates(flat(column))));
      return { cells: words[0]!, columns: words.map((values) => fixedColumn({ kind: "uint32" }, values)) };
    },
    sort: (keyColumns) => sort(keyColumns.map((words) => (words as FixedColumn).values as Uint32Array)),
  };
}

/** A column's radix keys, and whether rows with equal keys have equal values. */
function radixKeys(column: Column): { keys: Keys; isExact: boolean } {
  const keys = orderKeys(flat(column));
  if (column.layout !== "bytes" && column.layout !== "dictionary")
    return { keys, isExact: column.type.kind !== "decimal" || column.type.precision <= MAX_DIGITS_IN_KEY };
  const [{ offsets }, indices] = column.layout === "bytes" ? [column] : [column.dictionary, column.indices];
  // Keys pad short values with zero bytes, which only the length tells from real ones.
  const lengths = keys[0]!.map((isPresent, row) => {
    const entry = indices ? indices[row]! : row;
    return isPresent && offsets[entry + 1]! - offsets[entry]!;
  });
  const isExact = lengths.every((length) => length <= KEY_BYTES);
  return { keys: isExact ? [...keys, lengths] : keys, isExact };
}

function sortTies(order: Int32Array, keys: Keys, columns: readonly Column[]): Int32Array {
  const compare = rowComparator(columns, columns);
  const isTie = (a: number, b: number): boolean => keys.every((words) => words[a] === words[b]);
  for (let start = 0, end = 1; start < order.length; start = end++) {
    while (end < order.length && isTie(order[start]!, order[end]!)) end++;
    if (end - start > 1) order.subarray(start, end).sort(compare);
  }
  return order;
}

async function sortByValue(columns: readonly Column[], sort: SortKeys): Promise<Int32Array> {
  const words: Uint32Array[] = [];
  for (const [index, column] of columns.entries()) {
    const { keys, isExact } = radixKeys(column);
    words.push(...keys);
    if (!isExact) return sortTies(await sort(words), words, columns.slice(index));
  }
  return sort(words);
}

function valueOrder(sample: readonly Column[], sort: SortKeys): RowOrder {
  const ranks = new RankBuckets(flat(sample[0]!), { bits: RANK_BITS });
  return {
    cellBits: RANK_BITS,
    derivesKeys: false,
    keysOf: (columns) => ({ columns, cells: ranks.coordinates(flat(columns[0]!)) }),
    sort: (columns) => sortByValue(columns, sort),
  };
}

/** A curve through one column is that column's own order. */
export function fitOrder(kind: Layout["kind"], sample: readonly Column[], kernels: Partial<Kernels>): RowOrder {
  const sort: SortKeys = async (keys) => (await kernels.sortKeys?.(keys)) ?? sortKeys(keys);
  if (kind === "sort" || sample.length === 1) return valueOrder(sample, sort);
  return curveOrder(kind === "cluster" ? "hilbert" : "zorder", sample, sort);
}
