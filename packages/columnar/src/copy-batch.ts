import { bytesOf, viewValues } from "./build.ts";
import type { Batch, BytesColumn, Column, DictionaryColumn } from "./column.ts";
import { decodeDictionary, sliceColumn } from "./select.ts";
import { columnBytes, spelledOutBytes } from "./size.ts";

/** Gives the bytes that stand for one buffer in the new batch. */
export type CopyBuffer = (bytes: Uint8Array) => Uint8Array;

const INT32 = { kind: "int32" } as const;

function copyOffsets(offsets: Int32Array, copy: CopyBuffer): Int32Array {
  const base = offsets[0]!;
  if (base === 0) return viewValues(INT32, copy(bytesOf(offsets))) as Int32Array;
  const rebased = new Int32Array(offsets.length);
  for (let row = 0; row < rebased.length; row++) rebased[row] = offsets[row]! - base;
  return rebased;
}

/** A slice shares the dictionary of the whole column, which may be far larger than the slice's own values. */
function isSmallerSpelledOut(column: DictionaryColumn): boolean {
  const { dictionary, length } = column;
  return dictionary.length > length && spelledOutBytes(column, 0, length) < columnBytes(dictionary);
}

/** `copyBatch` for one column. */
export function copyColumn(column: Column, copy: CopyBuffer = (bytes) => bytes.slice()): Column {
  const validity = column.validity && copy(bytesOf(column.validity));
  switch (column.layout) {
    case "bits":
      return { ...column, validity, values: copy(bytesOf(column.values)) };
    case "fixed":
      return { ...column, validity, values: viewValues(column.type, copy(bytesOf(column.values))) };
    case "bytes": {
      const data = copy(bytesOf(column.data.subarray(column.offsets[0], column.offsets.at(-1))));
      return { ...column, validity, offsets: copyOffsets(column.offsets, copy), data };
    }
    case "dictionary": {
      if (isSmallerSpelledOut(column)) return { ...decodeDictionary(column), validity };
      const indices = viewValues(INT32, copy(bytesOf(column.indices))) as Int32Array;
      return { ...column, validity, indices, dictionary: copyColumn(column.dictionary, copy) as BytesColumn };
    }
    case "list": {
      const child = copyColumn(sliceColumn(column.child, column.offsets[0]!, column.offsets.at(-1)!), copy);
      return { ...column, validity, offsets: copyOffsets(column.offsets, copy), child };
    }
    case "struct":
      return { ...column, validity, children: column.children.map((child) => copyColumn(child, copy)) };
    default:
      return { ...column, validity };
  }
}

/**
 * The same rows in memory of their own, so that the original can be refilled. Of a slice, only its own part of each
 * buffer is copied. The schema is shared.
 */
export function copyBatch({ schema, rowCount, columns }: Batch, copy?: CopyBuffer): Batch {
  return { schema, rowCount, columns: columns.map((column) => copyColumn(column, copy)) };
}

const FRESH_BATCHES = Symbol.for("varve.freshBatches");

/** Promises that nothing changes a batch of this source once it has been yielded, so that writers need no copy. */
export function markFresh<Source extends object>(source: Source): Source {
  return Object.defineProperty(source, FRESH_BATCHES, { value: true });
}

export function isFresh(source: unknown): boolean {
  return FRESH_BATCHES in Object(source);
}
