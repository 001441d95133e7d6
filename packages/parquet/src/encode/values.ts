import type { Leaf } from "@varve/base";
import { VarveError } from "@varve/base";
import { chunkTooLarge, copyBytes, MAX_CHUNK_BYTES } from "../output.ts";
import { type ShreddedPiece, sequence } from "./levels.ts";

/** Numbers as they are stored, in 32-bit words with the low one first. A boolean takes a whole word. */
export interface Words {
  readonly kind: "words";
  readonly count: number;
  readonly stride: 1 | 2;
  readonly words: Int32Array;
}

/**
 * Byte arrays as positions in a pool. The pool holds a piece's dictionary where it has one, so a value that many rows
 * share is hashed once and never copied.
 */
export interface Strings {
  readonly kind: "strings";
  readonly count: number;
  readonly entries: Int32Array;
  readonly offsets: Int32Array;
  readonly data: Uint8Array;
  /** The width of every value, or 0 when each is stored with its length. */
  readonly fixedWidth: number;
  /** Whether many values may point at one entry of the pool. */
  readonly sharesEntries: boolean;
}

/** The values of a chunk, without its nulls. */
export type Values = Words | Strings;

type Pool = Pick<Strings, "offsets" | "data">;

function aligned(bytes: Uint8Array): Uint8Array {
  return bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
}

function wordsOf(bytes: Uint8Array): Int32Array {
  const source = aligned(bytes);
  return new Int32Array(source.buffer, source.byteOffset, Math.floor(source.length / 4));
}

function slotsOf(part: ShreddedPiece): Int32Array {
  return part.slots ?? sequence(part.valueCount);
}

function decimalOverflow(): VarveError {
  return new VarveError("INVALID_VALUE", "A decimal has more digits than its type allows. Use a greater precision.");
}

function decimalWords(leaf: Leaf): number {
  if (leaf.conversion === "decimal128") return 4;
  return leaf.conversion === "decimal256" ? 8 : 0;
}

function takeWords(from: Int32Array, stride: 1 | 2, slots: Int32Array, to: Int32Array): void {
  if (stride === 1) {
    for (let i = 0; i < slots.length; i++) to[i] = from[slots[i]!]!;
    return;
  }
  for (let i = 0; i < slots.length; i++) {
    to[2 * i] = from[2 * slots[i]!]!;
    to[2 * i + 1] = from[2 * slots[i]! + 1]!;
  }
}

function takeBits(from: Uint8Array, slots: Int32Array, to: Int32Array): void {
  for (let i = 0; i < slots.length; i++) to[i] = (from[slots[i]! >>> 3]! >>> (slots[i]! & 7)) & 1;
}

function takeNarrow(from: Uint8Array, width: 1 | 2, unsigned: boolean, slots: Int32Array, to: Int32Array): void {
  const signShift = unsigned ? 0 : 32 - 8 * width;
  for (let i = 0; i < slots.length; i++) {
    const at = slots[i]! * width;
    const bits = width === 1 ? from[at]! : from[at]! | (from[at + 1]! << 8);
    to[i] = (bits << signShift) >> signShift;
  }
}

function takeSmallDecimals(from: Int32Array, wide: number, stride: 1 | 2, slots: Int32Array, to: Int32Array): void {
  for (let i = 0; i < slots.length; i++) {
    const at = slots[i]! * wide;
    for (let word = 0; word < stride; word++) to[i * stride + word] = from[at + word]!;
    const sign = from[at + stride - 1]! >> 31;
    for (let word = stride; word < wide; word++) if (from[at + word] !== sign) throw decimalOverflow();
  }
}

function takeLargeDecimals(from: Uint8Array, wide: number, width: number, slots: Int32Array, to: Uint8Array): void {
  for (let i = 0; i < slots.length; i++) {
    const at = slots[i]! * wide;
    for (let byte = 0; byte < width; byte++) to[i * width + byte] = from[at + width - 1 - byte]!;
    const sign = from[at + width - 1]! < 128 ? 0 : 255;
    for (let byte = width; byte < wide; byte++) if (from[at + byte] !== sign) throw decimalOverflow();
  }
}

function gatherWords(leaf: Leaf, parts: readonly ShreddedPiece[], count: number, stride: 1 | 2): Words {
  const asStored = leaf.conversion === "none" && leaf.physicalType !== "BOOLEAN";
  const first = parts[0];
  if (asStored && parts.length === 1 && first?.slots === null) {
    return { kind: "words", count, stride, words: wordsOf(first.piece.leaf.values).subarray(0, count * stride) };
  }
  const words = new Int32Array(count * stride);
  let at = 0;
  for (const part of parts) {
    const from = part.piece.leaf.values;
    const to = words.subarray(at, at + part.valueCount * stride);
    at += to.length;
    if (asStored && part.slots === null) to.set(wordsOf(from).subarray(0, to.length));
    else if (asStored) takeWords(wordsOf(from), stride, slotsOf(part), to);
    else if (leaf.physicalType === "BOOLEAN") takeBits(from, slotsOf(part), to);
    else if (decimalWords(leaf) > 0) takeSmallDecimals(wordsOf(from), decimalWords(leaf), stride, slotsOf(part), to);
    else takeNarrow(from, leaf.conversion === "int8" ? 1 : 2, leaf.unsigned, slotsOf(part), to);
  }
  return { kind: "words", count, stride, words };
}

function newPoolData(byteLength: number): Uint8Array {
  if (byteLength > MAX_CHUNK_BYTES) throw chunkTooLarge();
  return new Uint8Array(byteLength);
}

function gatherFixed(leaf: Leaf, parts: readonly ShreddedPiece[], count: number): Strings {
  const width = leaf.typeLength;
  const data = newPoolData(count * width);
  let at = 0;
  for (const part of parts) {
    const from = part.piece.leaf.values;
    const to = data.subarray(at, at + part.valueCount * width);
    at += to.length;
    const { slots } = part;
    if (decimalWords(leaf) > 0) takeLargeDecimals(from, decimalWords(leaf) * 4, width, slotsOf(part), to);
    else if (slots === null) to.set(from.subarray(0, to.length));
    else
      for (let i = 0; i < slots.length; i++) copyBytes(from, slots[i]! * width, (slots[i]! + 1) * width, to, i * width);
  }
  const offsets = sequence(count + 1, width);
  return { kind: "strings", count, entries: sequence(count), offsets, data, fixedWidth: width, sharesEntries: false };
}

function joinPools(pools: readonly Pool[]): Pool {
  if (pools.length === 1) return pools[0]!;
  const data = newPoolData(pools.reduce((sum, { offsets }) => sum + offsets.at(-1)! - offsets[0]!, 0));
  const offsets = new Int32Array(pools.reduce((sum, pool) => sum + pool.offsets.length - 1, 1));
  let entry = 0;
  for (const { offsets: from, data: bytes } of pools) {
    const shift = offsets[entry]! - from[0]!;
    data.set(bytes.subarray(from[0]!, from.at(-1)!), offsets[entry]!);
    for (let i = 1; i < from.length; i++) offsets[++entry] = from[i]! + shift;
  }
  return { offsets, data };
}

function gatherVariable(parts: readonly ShreddedPiece[], count: number): Strings {
  const entries = new Int32Array(count);
  const pools: Pool[] = [];
  const dictionaries = new Map<Int32Array, { data: Uint8Array; base: number }>();
  let pooled = 0;
  const addPool = (pool: Pool): number => {
    pools.push(pool);
    pooled += pool.offsets.length - 1;
    return pooled - pool.offsets.length + 1;
  };
  let at = 0;
  for (const part of parts) {
    const { dictionary, offsets, values } = part.piece.leaf;
    const slots = slotsOf(part);
    if (dictionary === null) {
      const first = slots[0]!;
      const shift = addPool({ offsets: offsets!.subarray(first, slots.at(-1)! + 2), data: values }) - first;
      for (let i = 0; i < slots.length; i++) entries[at++] = slots[i]! + shift;
      continue;
    }
    const known = dictionaries.get(dictionary.offsets);
    const base = known?.data === dictionary.data ? known.base : addPool(dictionary);
    dictionaries.set(dictionary.offsets, { data: dictionary.data, base });
    const indices = wordsOf(values);
    const size = dictionary.offsets.length - 1;
    for (let i = 0; i < slots.length; i++) {
      const index = indices[slots[i]!]!;
      if (index >>> 0 >= size) throw new VarveError("INVALID_VALUE", `Index ${index} is outside its dictionary.`);
      entries[at++] = index + base;
    }
  }
  const { offsets, data } = joinPools(pools);
  return { kind: "strings", count, entries, offsets, data, fixedWidth: 0, sharesEntries: dictionaries.size > 0 };
}

export function gatherValues(leaf: Leaf, shredded: readonly ShreddedPiece[]): Values {
  const parts = shredded.filter((part) => part.valueCount > 0);
  const count = parts.reduce((sum, part) => sum + part.valueCount, 0);
  const type = leaf.physicalType;
  if (type === "INT96" || (type === "BYTE_ARRAY" && decimalWords(leaf) > 0)) {
    throw new VarveError("UNSUPPORTED_FEATURE", `Values of kind ${leaf.conversion} are never written as ${type}.`);
  }
  if (type === "BYTE_ARRAY") return gatherVariable(parts, count);
  if (type === "FIXED_LEN_BYTE_ARRAY") return gatherFixed(leaf, parts, count);
  return gatherWords(leaf, parts, count, type === "INT64" || type === "DOUBLE" ? 2 : 1);
}

export function takeValues(values: Values, positions: Int32Array): Values {
  const count = positions.length;
  const stride = values.kind === "words" ? values.stride : 1;
  const taken = new Int32Array(count * stride);
  takeWords(values.kind === "words" ? values.words : values.entries, stride, positions, taken);
  return values.kind === "words" ? { ...values, count, words: taken } : { ...values, count, entries: taken };
}

/** The size of a range of values when plain-encoded, but for booleans. */
export function plainBytes(values: Values, start: number, end: number): number {
  if (values.kind === "words") return (end - start) * values.stride * 4;
  if (values.fixedWidth > 0) return (end - start) * values.fixedWidth;
  const { entries, offsets } = values;
  let bytes = 4 * (end - start);
  for (let i = start; i < end; i++) bytes += offsets[entries[i]! + 1]! - offsets[entries[i]!]!;
  return bytes;
}

export function wordBytes({ words, stride }: Words, start: number, end: number): Uint8Array {
  return new Uint8Array(words.buffer, words.byteOffset + start * stride * 4, (end - start) * stride * 4);
}
