import type { Conversion, PhysicalType } from "@varve/base";
import type { DataType, IntegerKind } from "@varve/columnar";
import { corrupt, unsupported } from "../errors.ts";
import type { ConvertedType, LogicalType, SchemaElement } from "../format/schema.ts";

export interface LeafType {
  readonly type: DataType;
  readonly conversion: Conversion;
  /** How bounds are ordered: as signed numbers, as unsigned numbers or bytes, or in no way that can be relied on. */
  readonly order: "signed" | "unsigned" | "none";
}

const MAX_PRECISION = 76;

/** The logical type that an old annotation stands for. */
function modernize(converted: ConvertedType, element: SchemaElement): LogicalType {
  const integer = /^(U?)INT_(\d+)$/.exec(converted);
  if (integer !== null) return { INTEGER: { bitWidth: Number(integer[2]), isSigned: integer[1] === "" } };
  const time = /^(TIME|TIMESTAMP)_(MILLIS|MICROS)$/.exec(converted);
  if (time !== null) return { [time[1]!]: { isAdjustedToUTC: true, unit: { [time[2]!]: {} } } };
  if (converted === "DECIMAL") return { DECIMAL: { precision: element.precision ?? 0, scale: element.scale ?? 0 } };
  if (converted === "UTF8" || converted === "ENUM" || converted === "JSON") return { STRING: {} };
  return converted === "DATE" || converted === "BSON" ? { [converted]: {} } : {};
}

function plain(type: DataType, order: LeafType["order"]): LeafType {
  return { type, conversion: "none", order };
}

function unannotated(physical: PhysicalType, length: number, int96: "micro" | "nano"): LeafType {
  switch (physical) {
    case "BOOLEAN":
      return plain({ kind: "boolean" }, "signed");
    case "INT32":
      return plain({ kind: "int32" }, "signed");
    case "INT64":
      return plain({ kind: "int64" }, "signed");
    case "FLOAT":
      return plain({ kind: "float32" }, "signed");
    case "DOUBLE":
      return plain({ kind: "float64" }, "signed");
    case "BYTE_ARRAY":
      return plain({ kind: "binary" }, "unsigned");
    case "FIXED_LEN_BYTE_ARRAY":
      return plain({ kind: "fixedBinary", byteLength: length }, "unsigned");
    case "INT96": {
      const conversion = int96 === "nano" ? "int96Nanos" : "int96Micros";
      return { type: { kind: "timestamp", unit: int96, utc: true }, conversion, order: "none" };
    }
  }
}

function annotated(logical: LogicalType, physical: PhysicalType, length: number): LeafType | undefined {
  const { INTEGER, DECIMAL, TIME, TIMESTAMP } = logical;
  const isBytes = physical === "BYTE_ARRAY";
  if (logical.UNKNOWN) return plain({ kind: "null" }, "none");
  if ((logical.STRING ?? logical.ENUM ?? logical.JSON) && isBytes) {
    return { type: { kind: "string" }, conversion: "utf8", order: "unsigned" };
  }
  if (logical.BSON && isBytes) return plain({ kind: "binary" }, "unsigned");
  if (logical.DATE && physical === "INT32") return plain({ kind: "date" }, "signed");
  if (logical.UUID && length === 16) return plain({ kind: "uuid" }, "unsigned");
  if (logical.FLOAT16 && length === 2) return { type: { kind: "float16" }, conversion: "float16", order: "signed" };
  if (INTEGER) {
    const { bitWidth, isSigned } = INTEGER;
    if (![8, 16, 32, 64].includes(bitWidth) || physical !== (bitWidth === 64 ? "INT64" : "INT32")) return undefined;
    const kind = `${isSigned ? "" : "u"}int${bitWidth}` as IntegerKind;
    const conversion = bitWidth === 8 ? "int8" : bitWidth === 16 ? "int16" : "none";
    return { type: { kind }, conversion, order: isSigned ? "signed" : "unsigned" };
  }
  if (DECIMAL && (isBytes || length > 0 || physical === "INT32" || physical === "INT64")) {
    const { precision, scale } = DECIMAL;
    if (precision < 1 || scale < 0 || scale > precision)
      throw corrupt(`there is no type decimal(${precision},${scale})`);
    if (precision > MAX_PRECISION) throw unsupported(`a decimal of ${precision} digits`);
    const conversion = precision > 38 ? "decimal256" : "decimal128";
    return { type: { kind: "decimal", precision, scale }, conversion, order: "signed" };
  }
  const units = (TIME ?? TIMESTAMP)?.unit;
  const unit = units?.MILLIS ? "milli" : units?.MICROS ? "micro" : units?.NANOS ? "nano" : undefined;
  if (unit === undefined || physical !== (TIME && unit === "milli" ? "INT32" : "INT64")) return undefined;
  return plain(TIME ? { kind: "time", unit } : { kind: "timestamp", unit, utc: TIMESTAMP!.isAdjustedToUTC }, "signed");
}

/** An annotation that is unknown, or does not suit the physical type, is skipped, and the bounds with it. */
export function leafTypeOf(element: SchemaElement, physical: PhysicalType, int96: "micro" | "nano"): LeafType {
  const isFixed = physical === "FIXED_LEN_BYTE_ARRAY";
  const length = isFixed ? (element.typeLength ?? 0) : 0;
  if (isFixed && (length < 1 || length >= 2 ** 31)) throw corrupt(`there is no fixed length of ${length} bytes`);
  const { logicalType, convertedType } = element;
  const bare = unannotated(physical, length, int96);
  if (logicalType === undefined && convertedType === undefined) return bare;
  if (convertedType === "INTERVAL" && length === 12) return plain({ kind: "interval" }, "none");
  if (logicalType !== undefined && Object.keys(logicalType).length > 0) {
    return annotated(logicalType, physical, length) ?? { ...bare, order: "none" };
  }
  const fallback = (convertedType && annotated(modernize(convertedType, element), physical, length)) ?? bare;
  return logicalType === undefined && fallback !== bare ? fallback : { ...fallback, order: "none" };
}
