import { bytesOf } from "./build.ts";
import { parseDate, parseTime, parseTimestamp, TICKS_PER_SECOND } from "./calendar.ts";
import type { FixedValues } from "./column.ts";
import { parseDecimal, rescaleDecimal, setDecimal } from "./decimal.ts";
import { float16FromNumber, float16ToNumber } from "./floats.ts";
import { JsonNumber } from "./json-number.ts";
import { isRecord } from "./place.ts";
import { byteWidth } from "./schema.ts";
import { parseInstant } from "./time-zone.ts";
import type { DataType, DecimalType, TimestampType, TimeUnit } from "./types.ts";

/** Stores one value of a fixed-width type if it fits exactly; `expected` says what would have. */
export interface ScalarWriter {
  readonly expected: string;
  write(value: unknown, row: number): boolean;
}

function writer<Stored>(
  out: Record<number, Stored>,
  expected: string,
  read: (value: unknown) => Stored | undefined,
): ScalarWriter {
  return {
    expected,
    write(value, row) {
      const stored = read(value);
      if (stored !== undefined) out[row] = stored;
      return stored !== undefined;
    },
  };
}

function exactNumber(value: unknown, scale: number): bigint | undefined {
  // Past 2^53 a number may have been rounded before it got here.
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) return undefined;
  const numeric = typeof value === "string" || typeof value === "number" || typeof value === "bigint";
  const parsed = numeric || value instanceof JsonNumber ? parseDecimal(String(value)) : undefined;
  return parsed && rescaleDecimal(parsed.unscaled, parsed.scale, scale);
}

function smallIntegers(out: Int32Array, bits: number, signed: boolean): ScalarWriter {
  const min = signed ? -(2 ** (bits - 1)) : 0;
  const max = min + 2 ** bits - 1;
  return writer(out, `an integer from ${min} to ${max}`, (value) => {
    const number = typeof value === "bigint" || value instanceof JsonNumber ? Number(exactNumber(value, 0)) : value;
    return typeof number === "number" && Number.isInteger(number) && number >= min && number <= max
      ? number
      : undefined;
  });
}

function longs(out: BigInt64Array, signed: boolean): ScalarWriter {
  const wrap = signed ? BigInt.asIntN : BigInt.asUintN;
  return writer(
    out,
    `a bigint, a safe integer or an integer string within 64 ${signed ? "" : "unsigned "}bits`,
    (value) => {
      if (typeof value === "string" && !/^[+-]?\d+$/.test(value)) return undefined;
      const long =
        typeof value === "bigint"
          ? value
          : Number.isSafeInteger(value)
            ? BigInt(value as number)
            : exactNumber(value, 0);
      return long !== undefined && wrap(64, long) === long ? long : undefined;
    },
  );
}

function toDouble(value: unknown): number | undefined {
  if (typeof value === "number") return value;
  if (value === "NaN" || value === "Infinity" || value === "-Infinity") return Number(value);
  if (typeof value !== "bigint" && !(value instanceof JsonNumber)) return undefined;
  const number = Number(String(value));
  return Number.isFinite(number) && (typeof value !== "bigint" || BigInt(number) === value) ? number : undefined;
}

/** Whether a narrower float holds `number`, or reads back as it when printed: 0.1 fits a float, 16777217 does not. */
function survives(number: number, narrowed: number, maxDigits: number): boolean {
  if (Object.is(number, narrowed)) return true;
  for (let digits = 1; digits <= maxDigits; digits++) if (Number(narrowed.toPrecision(digits)) === number) return true;
  return false;
}

function decimals(out: FixedValues, type: DecimalType): ScalarWriter {
  const limit = 10n ** BigInt(type.precision);
  const words = byteWidth(type) / 8;
  return {
    expected: `decimal text or a number with at most ${type.precision - type.scale} digits before the point and ${type.scale} after`,
    write(value, row) {
      const unscaled = exactNumber(value, type.scale);
      if (unscaled === undefined || unscaled >= limit || unscaled <= -limit) return false;
      setDecimal(out, row, unscaled, words);
      return true;
    },
  };
}

function toTicks(nanos: bigint | undefined, unit: TimeUnit): bigint | undefined {
  const perTick = TICKS_PER_SECOND.nano / TICKS_PER_SECOND[unit];
  if (nanos === undefined || nanos % perTick !== 0n) return undefined;
  const ticks = nanos / perTick;
  return BigInt.asIntN(64, ticks) === ticks ? ticks : undefined;
}

function timestamps(out: BigInt64Array, { unit, utc }: TimestampType, timeZone: string | undefined): ScalarWriter {
  const expected = utc
    ? "a Date, or ISO text such as 2024-06-15T19:30:45Z"
    : "ISO text with no zone, such as 2024-06-15T19:30:45";
  return writer(out, `${expected}, in whole ${unit}seconds`, (value) => {
    if (utc && value instanceof Date && !Number.isNaN(value.getTime()))
      return toTicks(BigInt(value.getTime()) * 1_000_000n, unit);
    if (typeof value !== "string") return undefined;
    if (utc) return toTicks(parseInstant(value, timeZone), unit);
    const parsed = parseTimestamp(value);
    return parsed?.offsetSeconds === undefined ? toTicks(parsed?.nanos, unit) : undefined;
  });
}

function byteRuns(out: Uint8Array, width: number, expected: string, read: (value: unknown) => unknown): ScalarWriter {
  return {
    expected,
    write(value, row) {
      const bytes = read(value);
      if (!(bytes instanceof Uint8Array) || bytes.length !== width) return false;
      out.set(bytes, row * width);
      return true;
    },
  };
}

function uuidBytes(value: unknown): Uint8Array | undefined {
  if (typeof value !== "string" || !/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value)) return undefined;
  return Uint8Array.from(value.match(/[\da-f]{2}/gi)!, (pair) => Number.parseInt(pair, 16));
}

function intervalBytes(value: unknown): Uint8Array | undefined {
  if (!isRecord(value) || Object.keys(value).length !== 3) return undefined;
  const parts = [value.months, value.days, value.milliseconds];
  return parts.every((part) => typeof part === "number" && part === part >>> 0)
    ? bytesOf(Uint32Array.from(parts as number[]))
    : undefined;
}

export function scalarWriter(type: DataType, out: FixedValues, timeZone: string | undefined): ScalarWriter {
  const numbers = out as Int32Array;
  const signed = !type.kind.startsWith("uint");
  switch (type.kind) {
    case "int64":
    case "uint64":
    case "dayTimeInterval":
      return longs(out as BigInt64Array, signed);
    case "float64":
      return writer(numbers, "a number", toDouble);
    case "float32":
      return writer(numbers, "a number that 32 bits hold; round it first with Math.fround", (value) => {
        const number = toDouble(value);
        return number !== undefined && survives(number, Math.fround(number), 9) ? number : undefined;
      });
    case "float16":
      return writer(numbers, "a number that 16 bits hold", (value) => {
        const number = toDouble(value);
        const bits = float16FromNumber(number ?? 0);
        return number !== undefined && survives(number, float16ToNumber(bits), 5) ? bits : undefined;
      });
    case "decimal":
      return decimals(out, type);
    case "date":
      return writer(numbers, "ISO text such as 2024-06-15", (value) =>
        typeof value === "string" ? parseDate(value) : undefined,
      );
    case "time":
      return writer<number | bigint>(out, `ISO text such as 19:30:45, in whole ${type.unit}seconds`, (value) => {
        const ticks = typeof value === "string" ? toTicks(parseTime(value), type.unit) : undefined;
        return ticks !== undefined && type.unit === "milli" ? Number(ticks) : ticks;
      });
    case "timestamp":
      return timestamps(out as BigInt64Array, type, timeZone);
    case "fixedBinary":
      return byteRuns(bytesOf(out), type.byteLength, `a Uint8Array of ${type.byteLength} bytes`, (value) => value);
    case "uuid":
      return byteRuns(bytesOf(out), 16, "a UUID as text", uuidBytes);
    case "interval":
      return byteRuns(bytesOf(out), 12, "{ months, days, milliseconds } as unsigned integers", intervalBytes);
    default:
      return smallIntegers(numbers, byteWidth(type) * 8, signed);
  }
}
