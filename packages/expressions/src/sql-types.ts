import {
  type DataType,
  type DecimalType,
  field,
  formatType,
  isNested,
  listOf,
  mapOf,
  sameType,
  structOf,
} from "@varve/columnar";

export const NULL: DataType = { kind: "null" };
export const BOOLEAN: DataType = { kind: "boolean" };
export const INT: DataType = { kind: "int32" };
export const LONG: DataType = { kind: "int64" };
export const DOUBLE: DataType = { kind: "float64" };
export const STRING: DataType = { kind: "string" };
export const BINARY: DataType = { kind: "binary" };
export const DATE: DataType = { kind: "date" };
export const TIMESTAMP: DataType = { kind: "timestamp", unit: "micro", utc: true };
export const TIMESTAMP_NTZ: DataType = { kind: "timestamp", unit: "micro", utc: false };
export const MONTHS: DataType = { kind: "yearMonthInterval" };
export const DURATION: DataType = { kind: "dayTimeInterval" };

export const MAX_PRECISION = 38;
const INTEGER_BITS: Readonly<Record<string, number>> = { int8: 8, int16: 16, int32: 32, int64: 64 };
const INTEGER_DIGITS: Readonly<Record<string, number>> = { int8: 3, int16: 5, int32: 10, int64: 20 };

export const decimal = (precision: number, scale: number): DecimalType => ({ kind: "decimal", precision, scale });
/** The width of a signed integer type, and 0 for any other type. */
export const integerBits = (type: DataType): number => INTEGER_BITS[type.kind] ?? 0;
export const isIntegral = (type: DataType): boolean => integerBits(type) > 0;
export const isFloating = (type: DataType): boolean => type.kind === "float32" || type.kind === "float64";
export const isExact = (type: DataType): boolean => isIntegral(type) || type.kind === "decimal";
export const isNumeric = (type: DataType): boolean => isExact(type) || isFloating(type);
export const isDatetime = (type: DataType): boolean => type.kind === "date" || type.kind === "timestamp";
export const isInstant = (type: DataType): boolean => type.kind === "timestamp" && type.utc;
export const isInterval = (type: DataType): boolean => type.kind === MONTHS.kind || type.kind === DURATION.kind;
export const isAtomic = (type: DataType): boolean => !isNested(type);

/** The decimal type that holds every value of an integer or decimal type. */
export function asDecimal(type: DataType): DecimalType {
  return type.kind === "decimal" ? type : decimal(INTEGER_DIGITS[type.kind]!, 0);
}

/** The type that Spark would read a Parquet or Arrow column as. */
export function sparkType(type: DataType): DataType {
  switch (type.kind) {
    case "uint8":
      return { kind: "int16" };
    case "uint16":
      return INT;
    case "uint32":
      return LONG;
    case "uint64":
      return decimal(20, 0);
    case "float16":
      return { kind: "float32" };
    case "fixedBinary":
      return BINARY;
    case "timestamp":
      return type.unit === "micro" ? type : { ...type, unit: "micro" };
    default:
      return type;
  }
}

export function isOrderable(type: DataType): boolean {
  if (type.kind === "list") return isOrderable(type.element.type);
  if (type.kind === "struct") return type.fields.every((child) => isOrderable(child.type));
  return type.kind !== "map" && type.kind !== "variant" && type.kind !== "interval";
}

function commonNumeric(a: DataType, b: DataType): DataType {
  if (isFloating(a) || isFloating(b)) return DOUBLE;
  if (isIntegral(a) && isIntegral(b)) return integerBits(a) > integerBits(b) ? a : b;
  const [left, right] = [asDecimal(a), asDecimal(b)];
  const whole = Math.max(left.precision - left.scale, right.precision - right.scale);
  const scale = Math.max(0, Math.min(Math.max(left.scale, right.scale), MAX_PRECISION - whole));
  return decimal(whole + scale, scale);
}

function commonNested(a: DataType, b: DataType): DataType | undefined {
  if (a.kind === "list" && b.kind === "list") {
    const element = commonType(a.element.type, b.element.type);
    return element && listOf(element);
  }
  if (a.kind === "map" && b.kind === "map") {
    const [key, value] = [commonType(a.key.type, b.key.type), commonType(a.value.type, b.value.type)];
    return key && value && mapOf(key, value);
  }
  if (a.kind !== "struct" || b.kind !== "struct" || a.fields.length !== b.fields.length) return undefined;
  const fields = a.fields.flatMap(({ name, type }, index) => {
    const other = b.fields[index]!;
    const common = name.toLowerCase() === other.name.toLowerCase() && commonType(type, other.type);
    return common ? [field(name, common)] : [];
  });
  return fields.length === a.fields.length ? structOf(fields) : undefined;
}

/** The least common type under Spark's ANSI rules. */
export function commonType(first: DataType, second: DataType): DataType | undefined {
  const [a, b] = [sparkType(first), sparkType(second)];
  if (a === b || b.kind === "null") return a;
  if (a.kind === "null") return b;
  if (a.kind === "list" || a.kind === "map" || a.kind === "struct") return commonNested(a, b);
  if (sameType(a, b)) return a;
  if (isNumeric(a) && isNumeric(b)) return commonNumeric(a, b);
  if (isDatetime(a) && isDatetime(b)) return isInstant(a) || isInstant(b) ? TIMESTAMP : TIMESTAMP_NTZ;
  const other = a.kind === "string" ? b : b.kind === "string" ? a : undefined;
  if (!other || !isAtomic(other) || isInterval(other)) return undefined;
  return isIntegral(other) ? LONG : isNumeric(other) ? DOUBLE : other;
}

const SPARK_NAMES: Readonly<Record<string, string>> = {
  int8: "tinyint",
  int16: "smallint",
  int64: "bigint",
  null: "void",
};

/** The type as `typeof` prints it. */
export function sparkName(type: DataType): string {
  if (type.kind === "list") return `array<${sparkName(type.element.type)}>`;
  if (type.kind === "map") return `map<${sparkName(type.key.type)},${sparkName(type.value.type)}>`;
  if (type.kind === "struct")
    return `struct<${type.fields.map((child) => `${child.name}:${sparkName(child.type)}`).join()}>`;
  return SPARK_NAMES[type.kind] ?? formatType(type);
}
