import { VarveError } from "@varve/base";
import {
  type Column,
  columnFromValues,
  type DataType,
  decodeUtf8,
  encodeUtf8,
  type Field,
  fixedColumn,
  floorDiv,
  formatDate,
  formatDecimal,
  formatTimestamp,
  formatType,
  isValidUtf8,
  newBitmap,
  padChars,
  parseDate,
  parseDecimal,
  parseInstant,
  parseTimestamp,
  rescaleDecimal,
  setBit,
  shortestFloat,
  valueAt,
} from "@varve/columnar";
import { corruptLog } from "../errors.ts";

export interface PartitionOptions {
  /** The zone of `timestamp` values that were logged without one. Default UTC. */
  readonly timeZone?: string | undefined;
}

const PARTITION_KINDS = new Set<DataType["kind"]>([
  "boolean",
  "int8",
  "int16",
  "int32",
  "int64",
  "float32",
  "float64",
  "decimal",
  "string",
  "binary",
  "date",
  "timestamp",
]);

export function isPartitionType(type: DataType): boolean {
  return PARTITION_KINDS.has(type.kind);
}

function unsupportedType({ name, type }: Field): VarveError {
  const message = `Partition column "${name}" has the type ${formatType(type)}, which Varve cannot partition by.`;
  return new VarveError("UNSUPPORTED_FEATURE", message, { column: name });
}

/** Reads a float as Java or Rust prints one. */
export function parseFloatText(text: string): number | undefined {
  if (/^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text)) return Number(text);
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return /^nan$/i.test(text) ? Number.NaN : undefined;
}

function parseMicros(text: string, utc: boolean, timeZone: string): bigint | undefined {
  const nanos = utc ? parseInstant(text, timeZone) : parseTimestamp(text)?.nanos;
  return nanos === undefined ? undefined : floorDiv(nanos, 1000n);
}

function parseExactDecimal(text: string, scale: number): string | undefined {
  const parsed = parseDecimal(text);
  const unscaled = parsed && rescaleDecimal(parsed.unscaled, parsed.scale, scale);
  return unscaled === undefined ? undefined : formatDecimal(unscaled, scale);
}

/** A value as `columnFromValues` takes it, or undefined. */
function parseValue(text: string, type: DataType): unknown {
  switch (type.kind) {
    case "string":
      return text;
    case "binary":
      return encodeUtf8(text);
    case "boolean":
      return /^(?:true|false)$/i.test(text) ? text.length === 4 : undefined;
    case "float32":
    case "float64": {
      const value = parseFloatText(text);
      return value !== undefined && type.kind === "float32" ? Math.fround(value) : value;
    }
    case "decimal":
      return parseExactDecimal(text, type.scale);
    case "date": {
      const days = parseDate(text);
      return days === undefined ? undefined : formatDate(days);
    }
    default:
      if (!/^[+-]?\d+$/.test(text)) return undefined;
      return type.kind === "int64" ? BigInt(text) : Number(text);
  }
}

/** Parses logged partition values into a column of the field's type. */
export function parsePartitionValues(
  field: Field,
  texts: readonly (string | null | undefined)[],
  options: PartitionOptions = {},
): Column {
  const { name, type } = field;
  const invalid = (value: string | undefined, cause?: unknown): VarveError => {
    const subject = value === undefined ? "a value" : `the value ${JSON.stringify(value)}`;
    return corruptLog(`${subject} of partition column "${name}" is no ${formatType(type)}`, {
      column: name,
      value,
      cause,
    });
  };
  if (!isPartitionType(type) && texts.some(Boolean)) throw unsupportedType(field);
  if (type.kind === "timestamp") {
    const values = new BigInt64Array(texts.length);
    const validity = newBitmap(texts.length);
    for (const [row, text] of texts.entries()) {
      if (!text) continue;
      const micros = parseMicros(text, type.utc, options.timeZone ?? "UTC");
      if (micros === undefined || BigInt.asIntN(64, micros) !== micros) throw invalid(text);
      values[row] = micros;
      setBit(validity, row);
    }
    return fixedColumn(type, values, validity);
  }
  const values = texts.map((text) => {
    const value = text ? parseValue(text, type) : null;
    if (value === undefined) throw invalid(text ?? undefined);
    return value;
  });
  try {
    return padChars(columnFromValues(type, values), field);
  } catch (cause) {
    throw invalid(undefined, cause);
  }
}

/** Java's spelling, so that Spark and Varve log one value the same way. */
function formatFloat(value: number, single: boolean): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const shortest = single ? shortestFloat(value) : value;
  const plain = Math.abs(shortest) >= 1e-3 && Math.abs(shortest) < 1e7;
  const [digits = "", exponent] = (plain ? String(shortest) : shortest.toExponential()).split("e");
  return `${digits}${digits.includes(".") ? "" : ".0"}${exponent === undefined ? "" : `E${Number(exponent)}`}`;
}

/** Serializes one value of a partition column. An empty string or binary gives null, as it would read back. */
export function formatPartitionValue(field: Field, column: Column, row: number): string | null {
  const { name, type } = field;
  const value = valueAt(column, row);
  if (value === null) return null;
  if (!isPartitionType(type)) throw unsupportedType(field);
  if (type.kind === "float32" || type.kind === "float64") return formatFloat(Number(value), type.kind === "float32");
  if (type.kind === "timestamp" && column.layout === "fixed") {
    const text = formatTimestamp(BigInt(column.values[row]!), type.unit, type.utc);
    return type.utc ? text : text.replace("T", " ");
  }
  if (!(value instanceof Uint8Array)) return String(value) || null;
  if (!isValidUtf8(value)) {
    const message = `Partition column "${name}" holds bytes that are not UTF-8, which the Delta log cannot store.`;
    throw new VarveError("INVALID_VALUE", message, { column: name, row });
  }
  return decodeUtf8(value) || null;
}
