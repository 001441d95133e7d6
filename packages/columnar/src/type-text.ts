import { formatPath } from "./schema.ts";
import type { DataType, Field, Schema, SimpleType, TimeUnit } from "./types.ts";

/** The names of each simple type; the first is the one printed. */
export const NAMES: Readonly<Record<SimpleType["kind"], readonly string[]>> = {
  null: ["void"],
  boolean: ["boolean", "bool"],
  int8: ["byte", "tinyint"],
  int16: ["short", "smallint"],
  int32: ["int", "integer"],
  int64: ["long", "bigint"],
  uint8: ["uint8"],
  uint16: ["uint16"],
  uint32: ["uint32"],
  uint64: ["uint64"],
  float16: ["float16"],
  float32: ["float", "real"],
  float64: ["double"],
  string: ["string"],
  binary: ["binary"],
  uuid: ["uuid"],
  date: ["date"],
  interval: ["interval"],
  yearMonthInterval: ["interval year to month"],
  dayTimeInterval: ["interval day to second"],
  variant: ["variant"],
};
export const UNIT_DIGITS: Readonly<Record<TimeUnit, number>> = { milli: 3, micro: 6, nano: 9 };

/** A type in Spark's DDL, extended to the types that only Parquet has. */
export function formatType(type: DataType): string {
  const digits = "unit" in type && type.unit !== "micro" ? `(${UNIT_DIGITS[type.unit]})` : "";
  switch (type.kind) {
    case "decimal":
      return `decimal(${type.precision},${type.scale})`;
    case "fixedBinary":
      return `binary(${type.byteLength})`;
    case "time":
      return `time${digits}`;
    case "timestamp":
      return `${type.utc ? "timestamp" : "timestamp_ntz"}${digits}`;
    case "list":
      return `array<${formatType(type.element.type)}>`;
    case "map":
      return `map<${formatType(type.key.type)}, ${formatType(type.value.type)}>`;
    case "struct":
      return `struct<${type.fields.map((child) => formatField(child, ": ")).join(", ")}>`;
    default:
      return NAMES[type.kind][0]!;
  }
}

function formatField({ name, type, nullable }: Field, separator: string): string {
  return `${formatPath([name])}${separator}${formatType(type)}${nullable ? "" : " not null"}`;
}

export function formatSchema(schema: Schema): string {
  return schema.fields.map((column) => formatField(column, " ")).join(", ");
}
