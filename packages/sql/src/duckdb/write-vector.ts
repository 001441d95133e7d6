import type { Vector } from "@duckdb/node-bindings";
import {
  type Bitmap,
  BytesBuilder,
  type BytesColumn,
  bytesAt,
  type Column,
  childColumn,
  concatBytes,
  conformColumn,
  type DictionaryColumn,
  decodeDictionary,
  type FixedColumn,
  isValid,
  type ListColumn,
  type StructColumn,
  sliceColumn,
  wordsOf,
} from "@varve/columnar";
import type { DuckDb } from "./load.ts";
import { decimalWidth, fedType, INLINE_LENGTH, STRING_BYTES } from "./types.ts";

type Bindings = DuckDb["bindings"];

function copyData(bindings: Bindings, vector: Vector, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
  if (byteLength > 0) bindings.copy_data_to_vector(vector, 0, buffer as ArrayBuffer, byteOffset, byteLength);
}

let scratch = new Int32Array(0);

/** Words that are soon copied to DuckDB. A new array for each vector would keep the collector busy. */
function scratchWords(length: number): Int32Array {
  if (length > 1 << 16) return new Int32Array(length);
  if (scratch.length < length) scratch = new Int32Array(1 << 16);
  return scratch.subarray(0, length);
}

function writeValidity(bindings: Bindings, vector: Vector, validity: Bitmap, length: number): void {
  bindings.vector_ensure_validity_writable(vector);
  const { buffer, byteOffset } = validity;
  bindings.copy_data_to_vector_validity(vector, 0, buffer as ArrayBuffer, byteOffset, (length + 7) >>> 3);
}

function fixedData({ type, values, length }: FixedColumn): ArrayBufferView {
  if (type.kind === "decimal" && type.precision <= 18) {
    const source = wordsOf(values);
    const width = decimalWidth(type.precision);
    if (width === 8) {
      const pairs = scratchWords(length * 2);
      for (let to = 0, from = 0; to < pairs.length; to += 2, from += 4) {
        pairs[to] = source[from]!;
        pairs[to + 1] = source[from + 1]!;
      }
      return pairs;
    }
    const narrow = width === 2 ? new Int16Array(length) : scratchWords(length);
    for (let row = 0; row < length; row++) narrow[row] = source[row * 4]!;
    return narrow;
  }
  if (type.kind !== "dayTimeInterval" && type.kind !== "yearMonthInterval") return values;
  // An interval is months, days, and then two words of microseconds.
  const source = wordsOf(values);
  const intervals = new Int32Array(length * 4);
  for (let row = 0; row < length; row++) {
    if (type.kind === "yearMonthInterval") intervals[row * 4] = source[row]!;
    else {
      intervals[row * 4 + 2] = source[row * 2]!;
      intervals[row * 4 + 3] = source[row * 2 + 1]!;
    }
  }
  return intervals;
}

/** DuckDB's strings for a column, with each long one's offset from the column's first byte in place of a pointer. */
function stringHeaders({ offsets, data, length }: BytesColumn): { words: Int32Array; hasLong: boolean } {
  const bytes = new Uint8Array(length * STRING_BYTES);
  const words = wordsOf(bytes);
  let hasLong = false;
  for (let row = 0; row < length; row++) {
    const start = offsets[row]!;
    const size = offsets[row + 1]! - start;
    const inlined = size <= INLINE_LENGTH ? size : 4;
    words[row * 4] = size;
    for (let at = 0, to = row * STRING_BYTES + 4; at < inlined; at++) bytes[to + at] = data[start + at]!;
    if (size > INLINE_LENGTH) {
      words[row * 4 + 2] = start - offsets[0]!;
      hasLong = true;
    }
  }
  return { words, hasLong };
}

/** Copies all the text into the vector's own heap in one call, as one value, and points each long string into it. */
function writeBytes(bindings: Bindings, vector: Vector, column: BytesColumn): void {
  const { words, hasLong } = stringHeaders(column);
  if (hasLong) {
    const text = column.data.subarray(column.offsets[0], column.offsets[column.length]);
    bindings.vector_assign_string_element_len(vector, 0, text);
    const whole = wordsOf(new Uint8Array(bindings.vector_get_data(vector, STRING_BYTES)));
    if (whole[0] !== text.length) {
      // DuckDB takes only UTF-8, and bytes under a null need not be that.
      writeEach(bindings, vector, column);
      return;
    }
    const low = whole[2]! >>> 0;
    for (let at = 0; at < words.length; at += 4) {
      if (words[at]! <= INLINE_LENGTH) continue;
      const address = low + words[at + 2]!;
      words[at + 2] = address;
      words[at + 3] = whole[3]! + (address > 0xffffffff ? 1 : 0);
    }
  }
  copyData(bindings, vector, words);
}

function writeEach(bindings: Bindings, vector: Vector, column: BytesColumn): void {
  for (let row = 0; row < column.length; row++) {
    if (isValid(column, row)) bindings.vector_assign_string_element_len(vector, row, bytesAt(column, row));
  }
  writeValidity(bindings, vector, column.validity ?? new Uint8Array(column.length).fill(0xff), column.length);
}

const dictionaryHeaders = new WeakMap<BytesColumn, ReturnType<typeof stringHeaders>>();

function writeDictionary(bindings: Bindings, vector: Vector, column: DictionaryColumn): void {
  const { dictionary, indices, length } = column;
  const headers = dictionaryHeaders.get(dictionary) ?? stringHeaders(dictionary);
  dictionaryHeaders.set(dictionary, headers);
  if (headers.hasLong || dictionary.length === 0) {
    writeBytes(bindings, vector, decodeDictionary(column) as BytesColumn);
    return;
  }
  const entries = headers.words;
  const words = scratchWords(length * 4);
  for (let row = 0, to = 0; row < length; row++, to += 4) {
    const from = indices[row]! * 4;
    words[to] = entries[from]!;
    words[to + 1] = entries[from + 1]!;
    words[to + 2] = entries[from + 2]!;
    words[to + 3] = entries[from + 3]!;
  }
  copyData(bindings, vector, words);
}

function writeList(bindings: Bindings, vector: Vector, column: ListColumn): void {
  const { offsets, length } = column;
  const first = offsets[0]!;
  const entries = new Int32Array(length * 4);
  for (let row = 0; row < length; row++) {
    entries[row * 4] = offsets[row]! - first;
    entries[row * 4 + 2] = offsets[row + 1]! - offsets[row]!;
  }
  const child = sliceColumn(column.child, first, offsets[length]!);
  bindings.list_vector_reserve(vector, child.length);
  bindings.list_vector_set_size(vector, child.length);
  writeVector(bindings, bindings.list_vector_get_child(vector), child);
  copyData(bindings, vector, entries);
}

/** Each variant as its metadata followed by its value. */
function variantBytes(column: StructColumn): BytesColumn {
  const parts = column.children.map((child) => decodeDictionary(child) as BytesColumn);
  const builder = new BytesBuilder({ kind: "binary" }, column.length);
  for (let row = 0; row < column.length; row++) {
    if (isValid(column, row)) builder.append(concatBytes(parts.map((part) => bytesAt(part, row))));
    else builder.appendNull();
  }
  return builder.finish();
}

/** Fills a vector of the type that `duckTypeOf` gives for the column's. */
export function writeVector(bindings: Bindings, vector: Vector, given: Column): void {
  if (given.length === 0 || given.layout === "null") {
    if (given.validity) writeValidity(bindings, vector, given.validity, given.length);
    return;
  }
  const type = fedType(given.type);
  const column = type === given.type ? given : conformColumn(given, type);
  if (column.layout === "fixed") copyData(bindings, vector, fixedData(column));
  else if (column.layout === "bytes") writeBytes(bindings, vector, column);
  else if (column.layout === "dictionary") writeDictionary(bindings, vector, column);
  else if (column.layout === "list") writeList(bindings, vector, column);
  else if (column.layout === "bits") {
    const flags = new Uint8Array(column.length);
    for (let row = 0; row < flags.length; row++) flags[row] = (column.values[row >>> 3]! >>> (row & 7)) & 1;
    copyData(bindings, vector, flags);
  } else if (column.layout === "struct" && type.kind === "variant") writeBytes(bindings, vector, variantBytes(column));
  else if (column.layout === "struct") {
    // DuckDB needs the fields of a null struct to be null too.
    for (const index of column.children.keys()) {
      writeVector(bindings, bindings.struct_vector_get_child(vector, index), childColumn(column, index));
    }
  }
  if (column.validity) writeValidity(bindings, vector, column.validity, column.length);
}
