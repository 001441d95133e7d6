import { getBit } from "./bitmap.ts";
import { wordsOf } from "./build.ts";
import type { Column, FixedColumn } from "./column.ts";
import { float16ToNumber } from "./floats.ts";
import { rowComparator } from "./order.ts";
import { byteWidth, isFloat } from "./schema.ts";

const NULL_HASH = 0x2545f491;

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  const folded = Math.imul(product ^ (product >>> 15), 0x85ebca6b);
  return folded ^ (folded >>> 13);
}

function viewOf({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

function hashBytes(bytes: DataView, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  let at = start;
  // The product of the second word does not wait for the hash so far.
  for (; at + 8 <= end; at += 8) {
    const second = Math.imul(bytes.getInt32(at + 4, true), 0xc2b2ae3d);
    hash = Math.imul(hash ^ bytes.getInt32(at, true), 0x9e3779b1);
    hash = ((hash ^ (hash >>> 15)) + (second ^ (second >>> 13))) | 0;
  }
  if (at + 4 <= end) {
    hash = Math.imul(hash ^ bytes.getInt32(at, true), 0x9e3779b1);
    hash ^= hash >>> 15;
    at += 4;
  }
  for (; at < end; at++) hash = Math.imul(hash ^ bytes.getUint8(at), 0x01000193);
  return mix(hash, end - start);
}

function hashFloats(column: FixedColumn, out: Int32Array): void {
  const scratch = new Float64Array(1);
  const words = wordsOf(scratch);
  const values = column.values as Float64Array;
  const half = column.type.kind === "float16";
  for (let row = 0; row < out.length; row++) {
    const value = half ? float16ToNumber(values[row]!) : values[row]!;
    scratch[0] = value;
    out[row] = value === 0 || Number.isNaN(value) ? 0 : mix(mix(1, words[0]!), words[1]!);
  }
}

function hashFixed(column: FixedColumn, out: Int32Array): void {
  const width = byteWidth(column.type);
  if (column.values.BYTES_PER_ELEMENT < 4) {
    const bytes = viewOf(column.values);
    for (let row = 0; row < out.length; row++) out[row] = hashBytes(bytes, row * width, (row + 1) * width);
    return;
  }
  const words = wordsOf(column.values);
  const stride = width / 4;
  if (stride === 2) {
    // Longs are the usual key, and a loop over two words costs more than mixing them.
    for (let row = 0; row < out.length; row++)
      out[row] = mix(Math.imul(words[2 * row + 1]!, 0xc2b2ae3d) + 1, words[2 * row]!);
    return;
  }
  for (let row = 0, at = 0; row < out.length; row++) {
    let hash = 1;
    for (const end = at + stride; at < end; at++) hash = mix(hash, words[at]!);
    out[row] = hash;
  }
}

function hashValues(column: Column): Int32Array {
  if (column.layout === "struct" && column.children.length > 0) return hashColumns(column.children);
  const out = new Int32Array(column.length);
  if (column.layout === "bits") {
    for (let row = 0; row < out.length; row++) out[row] = Number(getBit(column.values, row));
  } else if (column.layout === "fixed") {
    (isFloat(column.type) ? hashFloats : hashFixed)(column, out);
  } else if (column.layout === "bytes") {
    const [data, offsets] = [viewOf(column.data), column.offsets];
    for (let row = 0; row < out.length; row++) out[row] = hashBytes(data, offsets[row]!, offsets[row + 1]!);
  } else if (column.layout === "dictionary" && column.dictionary.length > 0) {
    const entries = hashValues(column.dictionary);
    for (let row = 0; row < out.length; row++) out[row] = entries[column.indices[row]!]!;
  } else if (column.layout === "list") {
    const entries = hashColumn(column.child);
    for (let row = 0; row < out.length; row++) {
      for (let at = column.offsets[row]!; at < column.offsets[row + 1]!; at++)
        out[row] = mix(out[row]! + 1, entries[at]!);
    }
  }
  return out;
}

function hashColumn(column: Column): Int32Array {
  const out = hashValues(column);
  const { validity } = column;
  if (validity !== null) for (let row = 0; row < out.length; row++) if (!getBit(validity, row)) out[row] = NULL_HASH;
  return out;
}

/** One hash for each row of one or more columns. Rows that `comparator` finds equal hash alike. Not for storage. */
export function hashColumns(columns: readonly Column[]): Int32Array {
  const out = hashColumn(columns[0]!);
  for (const column of columns.slice(1)) {
    const next = hashColumn(column);
    for (let row = 0; row < out.length; row++) out[row] = mix(Math.imul(out[row]!, 31), next[row]!);
  }
  return out;
}

/** The rows of each distinct combination of values, in order of first appearance. Nulls group together. */
export function groupRows(columns: readonly Column[]): Int32Array[] {
  const hashes = hashColumns(columns);
  const compare = rowComparator(columns, columns);
  const mask = 2 ** (33 - Math.clz32(hashes.length)) - 1;
  // A slot holds a row plus one, so that zero means empty.
  const firstRows = new Int32Array(mask + 1);
  const groupOf = new Int32Array(hashes.length);
  const sizes: number[] = [];
  for (let row = 0; row < hashes.length; row++) {
    let slot = hashes[row]! & mask;
    let first = firstRows[slot]! - 1;
    while (first >= 0 && (hashes[first] !== hashes[row] || compare(first, row) !== 0)) {
      slot = (slot + 1) & mask;
      first = firstRows[slot]! - 1;
    }
    if (first < 0) firstRows[slot] = row + 1;
    const group = first < 0 ? sizes.push(0) - 1 : groupOf[first]!;
    groupOf[row] = group;
    sizes[group]!++;
  }
  const groups = sizes.map((size) => new Int32Array(size));
  for (let row = hashes.length - 1; row >= 0; row--) groups[groupOf[row]!]![--sizes[groupOf[row]!]!] = row;
  return groups;
}
