import type { DataType, Schema } from "./types.ts";

/** One bit for each row, least significant bit first. Bits past the last row mean nothing. */
export type Bitmap = Uint8Array;

/**
 * The values of a fixed-width column. Integers and floats use the array of their name; `float16` holds its bits
 * in a Uint16Array. `date`, `yearMonthInterval` and millisecond `time` use Int32Array; other times, timestamps and
 * `dayTimeInterval` use BigInt64Array. A decimal takes two little-endian words of a BigInt64Array (four beyond 38
 * digits). `fixedBinary`, `uuid` (16 bytes) and `interval` (12) lie end to end in a Uint8Array.
 */
export type FixedValues =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** Columns are immutable and may share buffers. What lies under a null is unspecified, but always in range. */
interface ColumnBase {
  readonly type: DataType;
  readonly length: number;
  readonly nullCount: number;
  /** A set bit is a present value. Null exactly when `nullCount` is 0. */
  readonly validity: Bitmap | null;
}

/** A column of the `null` type. Its validity is all zeros. */
export interface NullColumn extends ColumnBase {
  readonly layout: "null";
}

export interface BooleanColumn extends ColumnBase {
  readonly layout: "bits";
  readonly values: Bitmap;
}

export interface FixedColumn extends ColumnBase {
  readonly layout: "fixed";
  /** Exactly as long as the rows need. */
  readonly values: FixedValues;
}

/** Strings (valid UTF-8) and binary. Row `i` is `data[offsets[i]..offsets[i + 1]]`; `offsets[0]` need not be 0. */
export interface BytesColumn extends ColumnBase {
  readonly layout: "bytes";
  readonly offsets: Int32Array;
  readonly data: Uint8Array;
}

/**
 * Strings or binary as positions in a dictionary, which holds no null but may hold unused and repeated values.
 * The index under a null is 0, even when the dictionary is empty.
 */
export interface DictionaryColumn extends ColumnBase {
  readonly layout: "dictionary";
  readonly indices: Int32Array;
  readonly dictionary: BytesColumn;
}

/**
 * Lists and maps. A map's child is a struct of key and value with no null entry.
 * `offsets[0]` need not be 0, and a null row may still span child rows.
 */
export interface ListColumn extends ColumnBase {
  readonly layout: "list";
  readonly offsets: Int32Array;
  readonly child: Column;
}

/**
 * Structs, and variants as their `metadata` and `value` bytes. Each child is as long as the struct.
 * Under a null struct a child may hold anything, a null in a NOT NULL field included.
 */
export interface StructColumn extends ColumnBase {
  readonly layout: "struct";
  readonly children: readonly Column[];
}

export type Column =
  NullColumn | BooleanColumn | FixedColumn | BytesColumn | DictionaryColumn | ListColumn | StructColumn;

/** Rows as columns, one for each field of the schema. */
export interface Batch {
  readonly schema: Schema;
  readonly rowCount: number;
  readonly columns: readonly Column[];
}

/**
 * What is known of one column in each of several containers (files, row groups or pages).
 * `min` and `max` are inclusive and safe, though perhaps loose; a null there means unknown.
 */
export interface Bounds {
  readonly min: Column;
  readonly max: Column;
  /** NaN where unknown. */
  readonly nullCounts: Float64Array;
  /** NaN where unknown. */
  readonly rowCounts: Float64Array;
  /** Containers that may hold a NaN which `min` and `max` leave out. Absent when none does. */
  readonly mayHoldNaN?: Bitmap | undefined;
}
