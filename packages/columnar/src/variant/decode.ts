import { floorDiv, formatDate, formatTime, formatTimestamp, TICKS_PER_SECOND } from "../calendar.ts";
import { binaryValue, type Convert, checkConvert, uuidValue } from "../convert.ts";
import { formatDecimal } from "../decimal.ts";
import { shortestFloat } from "../floats.ts";
import { decodeUtf8 } from "../utf8.ts";
import { damaged, MAX_DECIMAL_DIGITS, type Primitive } from "./format.ts";
import { VariantMetadata } from "./metadata.ts";
import { foldVariant } from "./walk.ts";

const MICROS_PER_DAY = 86_400_000_000n;

function decimalText(view: DataView, start: number, end: number): string {
  const scale = view.getUint8(start);
  if (scale > MAX_DECIMAL_DIGITS) throw damaged(`a decimal has scale ${scale}`);
  let unscaled = BigInt(view.getInt32(end - 4, true));
  for (let at = end - 8; at > start; at -= 4) unscaled = (unscaled << 32n) | BigInt(view.getUint32(at, true));
  return formatDecimal(unscaled, scale);
}

function primitiveReader(
  bytes: Uint8Array,
  convert: Convert,
): (type: Primitive, start: number, end: number) => unknown {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return (type, start, end) => {
    switch (type) {
      case "null":
        return null;
      case "true":
      case "false":
        return type === "true";
      case "int8":
        return view.getInt8(start);
      case "int16":
        return view.getInt16(start, true);
      case "int32":
        return view.getInt32(start, true);
      case "int64": {
        const value = view.getBigInt64(start, true);
        return convert === "exact" ? value : convert === "json" ? String(value) : Number(value);
      }
      case "float":
      case "double": {
        const value = type === "float" ? view.getFloat32(start, true) : view.getFloat64(start, true);
        return convert === "json" && !Number.isFinite(value) ? String(value) : value;
      }
      case "decimal4":
      case "decimal8":
      case "decimal16":
        return (convert === "loose" ? Number : String)(decimalText(view, start, end));
      case "date":
        return formatDate(view.getInt32(start, true));
      case "time": {
        const micros = view.getBigInt64(start, true);
        if (micros < 0n || micros > MICROS_PER_DAY) throw damaged("a time lies outside the day");
        return formatTime(micros, "micro");
      }
      case "timestamp":
      case "timestampNanos": {
        const ticks = view.getBigInt64(start, true);
        const unit = type === "timestamp" ? "micro" : "nano";
        if (convert !== "loose") return formatTimestamp(ticks, unit, true);
        return new Date(Number(floorDiv(ticks * 1000n, TICKS_PER_SECOND[unit])));
      }
      case "timestampNtz":
      case "timestampNtzNanos":
        return formatTimestamp(view.getBigInt64(start, true), type === "timestampNtz" ? "micro" : "nano", false);
      case "string":
        return decodeUtf8(bytes, start, end);
      case "binary":
        return binaryValue(bytes.subarray(start, end), convert);
      case "uuid":
        return uuidValue(bytes.subarray(start, end));
    }
  };
}

/**
 * Decodes a variant as rows hold their values: an int64 is a bigint; decimals, dates, times and UUIDs are strings.
 * @throws {VarveError} CORRUPT_DATA, UNSUPPORTED_FEATURE for an unknown version or type, LIMIT_EXCEEDED for depth.
 */
export function decodeVariant(metadata: Uint8Array, value: Uint8Array, convert: Convert = "exact"): unknown {
  checkConvert(convert);
  return foldVariant<unknown>(new VariantMetadata(metadata), value, {
    primitive: primitiveReader(value, convert),
    array: (elements) => elements,
    object: (fields) => Object.fromEntries(fields),
  });
}

/** JSON text in which longs and decimals keep every digit. What JSON lacks is a string, and binary is base64. */
export function variantToJson(metadata: Uint8Array, value: Uint8Array): string {
  const read = primitiveReader(value, "json");
  return foldVariant<string>(new VariantMetadata(metadata), value, {
    primitive: (type, start, end) => {
      const item = read(type, start, end);
      if (type === "int64" || type.startsWith("decimal")) return String(item);
      if (Object.is(item, -0)) return "-0.0";
      return JSON.stringify(type === "float" && typeof item === "number" ? shortestFloat(item) : item);
    },
    array: (elements) => `[${elements.join(",")}]`,
    object: (fields) => `{${Array.from(fields, ([name, item]) => `${JSON.stringify(name)}:${item}`).join(",")}}`,
  });
}
