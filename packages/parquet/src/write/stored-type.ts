import type { Conversion, PhysicalType } from "@varve/base";
import type { DataType, DecimalType, ListType, MapType, StructType, TimestampType, TimeType } from "@varve/columnar";
import { decimalBytes } from "@varve/columnar";
import type { ConvertedType, LogicalType, SchemaElement } from "../format/schema.ts";

export type PrimitiveType = Exclude<DataType, ListType | MapType | StructType>;

/** How the values of a primitive type lie in a file. */
export interface StoredAs extends Pick<SchemaElement, "typeLength" | "convertedType" | "logicalType"> {
  readonly type: PhysicalType;
  readonly scale?: number;
  readonly precision?: number;
  readonly conversion?: Conversion;
}

const UNITS = { milli: { MILLIS: {} }, micro: { MICROS: {} }, nano: { NANOS: {} } } as const;

function integer(bitWidth: 8 | 16 | 32 | 64, isSigned: boolean): StoredAs {
  return {
    type: bitWidth === 64 ? "INT64" : "INT32",
    convertedType: `${isSigned ? "INT" : "UINT"}_${bitWidth}`,
    logicalType: { INTEGER: { bitWidth, isSigned } },
    conversion: bitWidth === 8 || bitWidth === 16 ? `int${bitWidth}` : "none",
  };
}

function fixed(typeLength: number, logicalType?: LogicalType): StoredAs {
  return { type: "FIXED_LEN_BYTE_ARRAY", typeLength, logicalType };
}

/** As Spark stores it: the narrowest integer that holds the precision, or else the fewest bytes. */
function decimal({ precision, scale }: DecimalType): StoredAs {
  const annotation = {
    convertedType: "DECIMAL",
    logicalType: { DECIMAL: { precision, scale } },
    precision,
    scale,
    conversion: precision > 38 ? "decimal256" : "decimal128",
  } as const;
  if (precision <= 18) return { type: precision <= 9 ? "INT32" : "INT64", ...annotation };
  return { ...fixed(decimalBytes(precision)), ...annotation };
}

function temporal(type: TimeType | TimestampType): StoredAs {
  const name = type.kind === "time" ? "TIME" : "TIMESTAMP";
  const isAdjustedToUTC = type.kind === "timestamp" && type.utc;
  // The older annotations mean an instant, so a reader that knows only those must not find one on a wall-clock time.
  const older: ConvertedType = `${name}_${type.unit === "milli" ? "MILLIS" : "MICROS"}`;
  return {
    type: type.kind === "time" && type.unit === "milli" ? "INT32" : "INT64",
    convertedType: isAdjustedToUTC && type.unit !== "nano" ? older : undefined,
    logicalType: { [name]: { isAdjustedToUTC, unit: UNITS[type.unit] } },
  };
}

const SIMPLE: Readonly<Record<string, StoredAs>> = {
  null: { type: "INT32", logicalType: { UNKNOWN: {} } },
  boolean: { type: "BOOLEAN" },
  int8: /* @__PURE__ */ integer(8, true),
  int16: /* @__PURE__ */ integer(16, true),
  int32: { type: "INT32" },
  int64: { type: "INT64" },
  uint8: /* @__PURE__ */ integer(8, false),
  uint16: /* @__PURE__ */ integer(16, false),
  uint32: /* @__PURE__ */ integer(32, false),
  uint64: /* @__PURE__ */ integer(64, false),
  float16: { type: "FIXED_LEN_BYTE_ARRAY", typeLength: 2, logicalType: { FLOAT16: {} }, conversion: "float16" },
  float32: { type: "FLOAT" },
  float64: { type: "DOUBLE" },
  string: { type: "BYTE_ARRAY", convertedType: "UTF8", logicalType: { STRING: {} }, conversion: "utf8" },
  binary: { type: "BYTE_ARRAY" },
  uuid: /* @__PURE__ */ fixed(16, { UUID: {} }),
  date: { type: "INT32", convertedType: "DATE", logicalType: { DATE: {} } },
  interval: { type: "FIXED_LEN_BYTE_ARRAY", typeLength: 12, convertedType: "INTERVAL" },
  yearMonthInterval: { type: "INT32" },
  dayTimeInterval: { type: "INT64" },
};

function within(value: number, least: number, most: number): boolean {
  return Number.isInteger(value) && value >= least && value <= most;
}

/** Undefined for a type that Parquet cannot hold. */
export function storedAs(type: PrimitiveType): StoredAs | undefined {
  switch (type.kind) {
    case "decimal":
      return within(type.precision, 1, 76) && within(type.scale, 0, type.precision) ? decimal(type) : undefined;
    case "fixedBinary":
      return within(type.byteLength, 1, 2 ** 31 - 1) ? fixed(type.byteLength) : undefined;
    case "time":
    case "timestamp":
      return Object.hasOwn(UNITS, type.unit) ? temporal(type) : undefined;
    default:
      return Object.hasOwn(SIMPLE, type.kind) ? SIMPLE[type.kind] : undefined;
  }
}
