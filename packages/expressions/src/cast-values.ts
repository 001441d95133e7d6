import { type DataType, decodeUtf8, floorDiv, formatDate, formatDecimal, isValidUtf8, UTC } from "@varve/columnar";
import { decimalAtScale, fitsPrecision, magnitude, rescale, shortAtScale } from "./decimals.ts";
import { overflow } from "./errors.ts";
import { nearestFloat } from "./nearest-float.ts";
import type { Context } from "./plan.ts";
import {
  asDecimal,
  INT,
  integerBits,
  isDatetime,
  isExact,
  isFloating,
  isInstant,
  isIntegral,
  isNumeric,
} from "./sql-types.ts";
import { printFloat, printTimestamp, readBoolean, readDate, readDouble, readTimestamp, trimAll } from "./text.ts";
import type { Value } from "./vectors.ts";
import { daysOf, MICROS_PER_DAY, MICROS_PER_SECOND, toInstant, toLocal } from "./zone.ts";

/** Converts one value. Undefined means that it is malformed or out of range. */
export type Converter = (value: never) => Value | null | undefined;

/** The value in the form that a column of this integer or decimal type takes, if it fits. */
function fitExact(unscaled: bigint, type: DataType): number | bigint | undefined {
  if (type.kind === "decimal") return fitsPrecision(unscaled, type.precision) ? unscaled : undefined;
  const bits = integerBits(type) || 64;
  if (BigInt.asIntN(bits, unscaled) !== unscaled) return undefined;
  return bits === 64 ? unscaled : Number(unscaled);
}

/** Like `fitExact`, for dates and intervals too, but a result that does not fit is an overflow of `name`. */
export function checked(name: string, value: bigint, type: DataType): number | bigint {
  const result = fitExact(value, type.kind === "date" || type.kind === "yearMonthInterval" ? INT : type);
  if (result === undefined) throw overflow(name, type);
  return result;
}

/** Rounds once: the bits that a double would drop are folded into one, so that a near tie stays no tie. */
function longToFloat(value: bigint): number {
  const size = magnitude(value);
  const kept = size < 2n ** 53n || (size & 0x7ffn) === 0n ? size : (size & ~0x7ffn) | 0x800n;
  return Math.fround(Number(value < 0n ? -kept : kept));
}

function readFloat(text: string): number | undefined {
  const double = readDouble(text);
  return double === undefined ? undefined : nearestFloat(text, double);
}

function betweenNumbers(from: DataType, to: DataType): Converter {
  if (isFloating(to)) {
    if (from.kind === "decimal") {
      const read = to.kind === "float32" ? readFloat : Number;
      return (value: bigint) => read(`${value}e${-from.scale}`);
    }
    return from.kind === "int64" && to.kind === "float32" ? longToFloat : Number;
  }
  const { scale } = asDecimal(to);
  if (!isFloating(from)) {
    const source = isExact(from) ? asDecimal(from).scale : 0;
    const rounding = isIntegral(to) ? "down" : "halfUp";
    return (value: number | bigint) => fitExact(rescale(BigInt(value), source, scale, rounding), to);
  }
  if (to.kind === "decimal") {
    return (value: number) => {
      if (!Number.isFinite(value)) return null;
      const short = shortAtScale(value, scale, "halfUp");
      return fitExact(Number.isNaN(short) ? decimalAtScale(String(value), scale)! : BigInt(short), to);
    };
  }
  return (value: number) => (Number.isFinite(value) ? fitExact(truncateToLong(value), to) : undefined);
}

/** Spark compares with the largest long as a double, so 2^63 itself passes and saturates. */
function truncateToLong(value: number): bigint {
  return value === 2 ** 63 ? 2n ** 63n - 1n : BigInt(Math.trunc(value));
}

function toText(from: DataType, context: Context): Converter | undefined {
  if (from.kind === "boolean" || isIntegral(from)) return String;
  if (isFloating(from)) return (value: number) => printFloat(value, from.kind === "float32");
  if (from.kind === "decimal") return (value: bigint) => formatDecimal(value, from.scale);
  if (from.kind === "date") return formatDate;
  if (from.kind === "timestamp")
    return (value: bigint) => printTimestamp(toLocal(value, from.utc ? context.zone : UTC));
  if (from.kind === "binary") return (value: Uint8Array) => (isValidUtf8(value) ? decodeUtf8(value) : undefined);
  return undefined;
}

function fromText(to: DataType, context: Context): ((text: string) => Value | undefined) | undefined {
  if (to.kind === "boolean") return readBoolean;
  if (isIntegral(to)) return (text) => (/^[+-]?\d+$/.test(text) ? fitExact(BigInt(text), to) : undefined);
  if (isFloating(to)) return to.kind === "float32" ? readFloat : readDouble;
  if (to.kind === "date") return readDate;
  if (to.kind === "timestamp") return (text) => readTimestamp(text, to.utc, context);
  if (to.kind !== "decimal") return undefined;
  return (text) => {
    const unscaled = decimalAtScale(text, to.scale);
    return unscaled === undefined ? undefined : fitExact(unscaled, to);
  };
}

function betweenDatetimes(from: DataType, to: DataType, { zone }: Context): Converter {
  return (value: number | bigint) => {
    const local =
      typeof value === "number" ? BigInt(value) * MICROS_PER_DAY : toLocal(value, isInstant(from) ? zone : UTC);
    return to.kind === "date" ? daysOf(local) : fitExact(toInstant(local, isInstant(to) ? zone : UTC), to);
  };
}

/** Numbers and timestamps convert as seconds from the epoch. */
function withSeconds(from: DataType, to: DataType): Converter {
  if (isIntegral(to)) return (value: bigint) => fitExact(floorDiv(value, MICROS_PER_SECOND), to);
  if (isFloating(to)) return (value: bigint) => Number(value) / 1e6;
  if (to.kind === "decimal") return (value: bigint) => fitExact(rescale(value, 6, to.scale), to);
  if (isExact(from)) {
    return (value: number | bigint) => fitExact(rescale(BigInt(value), asDecimal(from).scale, 6, "down"), to);
  }
  return (value: number) => (Number.isFinite(value * 1e6) ? fitExact(truncateToLong(value * 1e6), to) : undefined);
}

/** The ANSI cast between two different simple types, or undefined where there is none. */
export function converterFor(from: DataType, to: DataType, context: Context): Converter | undefined {
  if (to.kind === "string") return toText(from, context);
  if (from.kind === "string") {
    const read = fromText(to, context);
    return read && ((text: string) => read(trimAll(text)));
  }
  if ((isNumeric(from) || from.kind === "boolean") && isNumeric(to)) return betweenNumbers(from, to);
  if (isNumeric(from) && to.kind === "boolean") return (value: number | bigint) => value !== 0 && value !== 0n;
  if (isDatetime(from) && isDatetime(to)) return betweenDatetimes(from, to, context);
  if ((isInstant(from) && isNumeric(to)) || (isNumeric(from) && isInstant(to))) return withSeconds(from, to);
  return undefined;
}
