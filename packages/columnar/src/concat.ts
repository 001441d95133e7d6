import { VarveError } from "@varve/base";
import { copyBits, fillBits, getBit, newBitmap } from "./bitmap.ts";
import { bytesOf, checkOffset, newValues, nullColumn } from "./build.ts";
import type { Batch, Bitmap, BytesColumn, Column, DictionaryColumn } from "./column.ts";
import { sameType } from "./schema.ts";
import { decodeDictionary, sliceColumn } from "./select.ts";
import { columnBytes, LONG_ENTRY_BYTES, spelledOutBytes } from "./size.ts";
import { formatType } from "./type-text.ts";
import type { Schema } from "./types.ts";

function concatBits<Part extends Column>(
  parts: readonly Part[],
  length: number,
  of: (part: Part) => Bitmap | null,
): Bitmap {
  const out = newBitmap(length);
  let at = 0;
  for (const part of parts) {
    const bits = of(part);
    if (bits === null) fillBits(out, at, at + part.length);
    else copyBits(bits, 0, out, at, part.length);
    at += part.length;
  }
  return out;
}

function concatOffsets(parts: readonly { readonly offsets: Int32Array }[], length: number): Int32Array {
  const out = new Int32Array(length + 1);
  let at = 0;
  for (const { offsets } of parts) {
    const shift = out[at]! - offsets[0]!;
    checkOffset(offsets[offsets.length - 1]! + shift);
    for (let i = 1; i < offsets.length; i++) out[++at] = offsets[i]! + shift;
  }
  return out;
}

function copyAll<Out extends Uint8Array>(parts: readonly Uint8Array[], out: Out): Out {
  let at = 0;
  for (const part of parts) {
    out.set(part, at);
    at += part.length;
  }
  return out;
}

/** Joins byte arrays into a new one. */
export function concatBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  return copyAll(parts, new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0)));
}

/** Whether the parts repeat long values so often that spelling them out would take many times their memory. */
function repeatLongValues(parts: readonly Column[]): boolean {
  const gained = parts.reduce((sum, part) => sum + spelledOutBytes(part, 0, part.length, LONG_ENTRY_BYTES), 0);
  return gained > 1 << 20 && gained > 4 * parts.reduce((sum, part) => sum + columnBytes(part), 0);
}

/** A plain column as its own dictionary. */
function asDictionary(column: BytesColumn | DictionaryColumn): DictionaryColumn {
  if (column.layout === "dictionary") return column;
  const { type, length, nullCount, validity } = column;
  const indices = new Int32Array(length).map((_, row) => (validity === null || getBit(validity, row) ? row : 0));
  const dictionary = { ...column, nullCount: 0, validity: null };
  return { layout: "dictionary", type, length, nullCount, validity, indices, dictionary };
}

/** Lays the dictionaries end to end, unless they hold more than `maxEntries`. */
function concatDictionaries(
  parts: readonly DictionaryColumn[],
  length: number,
  maxEntries: number,
): Pick<DictionaryColumn, "indices" | "dictionary"> | undefined {
  const starts = new Map<BytesColumn, number>();
  let entries = 0;
  for (const { dictionary } of parts) {
    if (starts.has(dictionary)) continue;
    starts.set(dictionary, entries);
    entries += dictionary.length;
  }
  if (starts.size > 1 && entries > maxEntries) return undefined;
  const indices = new Int32Array(length);
  let at = 0;
  for (const { indices: from, dictionary, validity } of parts) {
    const start = starts.get(dictionary)!;
    if (start === 0) indices.set(from, at);
    else
      for (let i = 0; i < from.length; i++)
        if (validity === null || getBit(validity, i)) indices[at + i] = from[i]! + start;
    at += from.length;
  }
  return { indices, dictionary: concatColumns([...starts.keys()]) as BytesColumn };
}

/** Joins one or more columns of the same type. */
export function concatColumns(columns: readonly Column[]): Column {
  const first = columns[0];
  if (first === undefined) throw new RangeError("There must be a column to concatenate.");
  if (columns.length === 1) return first;
  const type = first.type;
  const other = columns.find((column) => !sameType(column.type, type));
  if (other)
    throw new VarveError("SCHEMA_MISMATCH", `Cannot join ${formatType(type)} and ${formatType(other.type)} columns.`);
  const length = columns.reduce((sum, column) => sum + column.length, 0);
  const nullCount = columns.reduce((sum, column) => sum + column.nullCount, 0);
  const validity = nullCount === 0 ? null : concatBits(columns, length, (column) => column.validity);
  const base = { type, length, nullCount, validity };
  switch (first.layout) {
    case "null":
      return { layout: "null", ...base };
    case "bits":
      return {
        layout: "bits",
        ...base,
        values: concatBits(columns as (typeof first)[], length, (part) => part.values),
      };
    case "fixed": {
      const values = newValues(type, length);
      copyAll(
        (columns as (typeof first)[]).map((part) => bytesOf(part.values)),
        bytesOf(values),
      );
      return { layout: "fixed", ...base, values };
    }
    case "struct": {
      const parts = columns as (typeof first)[];
      const children = first.children.map((_, index) => concatColumns(parts.map((part) => part.children[index]!)));
      return { layout: "struct", ...base, children };
    }
    case "list": {
      const parts = columns as (typeof first)[];
      const offsets = concatOffsets(parts, length);
      const child = concatColumns(
        parts.map((part) => sliceColumn(part.child, part.offsets[0]!, part.offsets[part.length]!)),
      );
      return { layout: "list", ...base, offsets, child };
    }
    default: {
      const given = columns as (typeof first)[];
      const joined = repeatLongValues(given)
        ? concatDictionaries(given.map(asDictionary), length, Number.POSITIVE_INFINITY)
        : given.every((part) => part.layout === "dictionary") && concatDictionaries(given, length, length);
      if (joined) return { layout: "dictionary", ...base, ...joined };
      const parts = given.map((part) => decodeDictionary(part));
      const offsets = concatOffsets(parts, length);
      const data = concatBytes(parts.map((part) => part.data.subarray(part.offsets[0]!, part.offsets[part.length]!)));
      return { layout: "bytes", ...base, offsets, data };
    }
  }
}

/** Joins batches of one schema; with none, the result is empty. */
export function concatBatches(schema: Schema, batches: readonly Batch[]): Batch {
  const columns = schema.fields.map(({ type }, index) =>
    batches.length === 0 ? nullColumn(type, 0) : concatColumns(batches.map((batch) => batch.columns[index]!)),
  );
  return { schema, rowCount: batches.reduce((sum, batch) => sum + batch.rowCount, 0), columns };
}
