import { CurveError } from "./errors.ts";

export type NumberArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array;

interface Nullable {
  /** One bit for each row, least significant first. A clear bit is a null. */
  readonly validity?: Uint8Array | null | undefined;
}

export interface NumberColumn extends Nullable {
  readonly values: NumberArray;
  /**
   * Needed only where a row takes several elements: the little-endian words of a wide integer (a decimal) in a
   * BigInt64Array, or a fixed number of bytes in a Uint8Array.
   */
  readonly length?: number | undefined;
}

export interface BooleanColumn extends Nullable {
  readonly layout: "bits";
  readonly values: Uint8Array;
  readonly length: number;
}

/** Row `i` is `data[offsets[i]..offsets[i + 1]]`. Text is UTF-8, so it sorts by code point. */
export interface BytesColumn extends Nullable {
  readonly offsets: Int32Array;
  readonly data: Uint8Array;
}

export interface DictionaryColumn extends Nullable {
  readonly indices: Int32Array;
  readonly dictionary: BytesColumn;
}

/** Values in Arrow's layout. The flat columns of @varve/columnar have these shapes. */
export type Column = NumberColumn | BooleanColumn | BytesColumn | DictionaryColumn;

export function isNull(validity: Uint8Array | null | undefined, row: number): boolean {
  return validity !== null && validity !== undefined && ((validity[row >>> 3]! >>> (row & 7)) & 1) === 0;
}

export function lengthOf(column: Column): number {
  let length: number | undefined;
  if ("indices" in Object(column)) length = (column as DictionaryColumn).indices.length;
  else if ("offsets" in Object(column) || "data" in Object(column)) {
    const { offsets, data } = column as BytesColumn;
    if (offsets instanceof Int32Array && data instanceof Uint8Array) length = offsets.length - 1;
  } else if (ArrayBuffer.isView((column as NumberColumn | undefined)?.values))
    length = (column as NumberColumn).length ?? (column as NumberColumn).values.length;
  if (length === undefined) {
    throw new CurveError(
      "INVALID_VALUE",
      "A column is { values } with a typed array, { offsets, data }, or { indices, dictionary }.",
    );
  }
  if (column.validity && column.validity.length * 8 < length) {
    throw new CurveError("INVALID_VALUE", `The validity must have a bit for each of ${length} rows.`);
  }
  return length;
}

/** A column of strings and nulls. */
export function stringColumn(strings: readonly (string | null)[]): BytesColumn {
  const encoder = new TextEncoder();
  const data = new Uint8Array(strings.reduce((sum, text) => sum + (text?.length ?? 0) * 3, 0));
  const offsets = new Int32Array(strings.length + 1);
  const validity = new Uint8Array(Math.ceil(strings.length / 8));
  for (const [row, text] of strings.entries()) {
    if (text !== null && (typeof text !== "string" || !text.isWellFormed())) {
      throw new CurveError("INVALID_VALUE", `Row ${row} must be null, or a string with no lone surrogate.`, { row });
    }
    const end = offsets[row]! + encoder.encodeInto(text ?? "", data.subarray(offsets[row]!)).written;
    if (end >= 2 ** 31)
      throw new CurveError("LIMIT_EXCEEDED", "A column holds under 2 GiB of text; use several.", {
        limit: 2 ** 31 - 1,
      });
    offsets[row + 1] = end;
    if (text !== null) validity[row >>> 3]! |= 1 << (row & 7);
  }
  return { offsets, data: data.subarray(0, offsets.at(-1)), validity };
}
