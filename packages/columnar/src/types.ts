import type { JsonValue } from "./json.ts";

export type TimeUnit = "milli" | "micro" | "nano";

export type IntegerKind = "int8" | "int16" | "int32" | "int64" | "uint8" | "uint16" | "uint32" | "uint64";
export type FloatKind = "float16" | "float32" | "float64";

/**
 * A type with no parameters. `date` counts days from 1970-01-01. `yearMonthInterval` counts months and
 * `dayTimeInterval` microseconds, as in Spark; `interval` is Parquet's months, days and milliseconds.
 */
export interface SimpleType {
  readonly kind:
    | "null"
    | "boolean"
    | IntegerKind
    | FloatKind
    | "string"
    | "binary"
    | "uuid"
    | "date"
    | "interval"
    | "yearMonthInterval"
    | "dayTimeInterval"
    | "variant";
}

export interface DecimalType {
  readonly kind: "decimal";
  /** 1 to 76 digits. */
  readonly precision: number;
  readonly scale: number;
}

export interface FixedBinaryType {
  readonly kind: "fixedBinary";
  readonly byteLength: number;
}

export interface TimeType {
  readonly kind: "time";
  readonly unit: TimeUnit;
}

export interface TimestampType {
  readonly kind: "timestamp";
  readonly unit: TimeUnit;
  /** True for an instant, false for a wall-clock reading with no zone (`timestamp_ntz`). */
  readonly utc: boolean;
}

export interface ListType {
  readonly kind: "list";
  readonly element: Field;
}

export interface MapType {
  readonly kind: "map";
  readonly key: Field;
  readonly value: Field;
}

export interface StructType {
  readonly kind: "struct";
  readonly fields: readonly Field[];
}

export type DataType =
  SimpleType | DecimalType | FixedBinaryType | TimeType | TimestampType | ListType | MapType | StructType;

export interface Field {
  readonly name: string;
  readonly type: DataType;
  readonly nullable: boolean;
  /** Parquet's `field_id`. */
  readonly fieldId?: number | undefined;
  readonly metadata?: ReadonlyMap<string, JsonValue> | undefined;
}

export interface Schema {
  readonly fields: readonly Field[];
}

/** Field names from the top of a schema down to a nested field. */
export type ColumnPath = readonly string[];
