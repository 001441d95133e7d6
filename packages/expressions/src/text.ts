import { type DataType, daysFromCivil, daysInMonth, findTimeZone, formatDate, plainDays, UTC } from "@varve/columnar";
import type { Context } from "./plan.ts";
import { daysOf, MICROS_PER_DAY, toInstant, toLocal } from "./zone.ts";

// How Spark reads and prints values in casts from and to strings. A parser gives undefined for malformed text.

const isBlank = (unit: number): boolean => unit <= 32 || unit === 127;

/** Drops spaces and ASCII control characters from both ends. */
export function trimAll(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && isBlank(text.charCodeAt(start))) start++;
  while (end > start && isBlank(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

export function readBoolean(text: string): boolean | undefined {
  return /^(t|true|y|yes|1)$/i.test(text) ? true : /^(f|false|n|no|0)$/i.test(text) ? false : undefined;
}

/** Java's 0x1.8p3, which is 1.5 times 2^3. It goes by way of decimal text, so that it is rounded only once. */
function readHexDouble(text: string): number | undefined {
  const [, sign, whole = "", fraction = "", power] =
    /^([+-]?)0x([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)[df]?$/i.exec(text) ?? [];
  if (whole + fraction === "") return undefined;
  const digits = BigInt(`0x${whole}${fraction}`);
  // Beyond this, the result is zero or infinite in any case.
  const most = 1100 + 4 * text.length;
  const shift = BigInt(Math.max(-most, Math.min(most, Number(power) - 4 * fraction.length)));
  return Number(sign + (shift < 0n ? `${digits * 5n ** -shift}e${shift}` : String(digits << shift)));
}

export function readDouble(text: string): number | undefined {
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?[df]?$/i.test(text)) return Number.parseFloat(text);
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return /^nan$/i.test(text) || /^[+-]NaN$/.test(text) ? Number.NaN : readHexDouble(text);
}

/** Java's rendering: the shortest digits that read back, but at least two, and plain between 0.001 and 10^7. */
export function printFloat(value: number, single: boolean): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  if (!single && Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7)
    return Number.isInteger(value) ? `${value}.0` : String(value);
  let text = value.toExponential(1);
  if (!single && Number(text) !== value) text = value.toExponential();
  for (let digits = 2; single && Math.fround(Number(text)) !== value; digits++) text = value.toExponential(digits);
  const [mantissa, exponent] = text.split("e");
  if (Number(exponent) < -3 || Number(exponent) >= 7) return `${mantissa}E${Number(exponent)}`;
  const plain = String(Number(text));
  return plain.includes(".") ? plain : `${plain}.0`;
}

export function validDays(year: number, month: number, day: number): number | undefined {
  if (!(month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month))) return undefined;
  const days = daysFromCivil(year, month, day);
  return (days | 0) === days ? days : undefined;
}

export function readDate(text: string): number | undefined {
  const plain = text.length === 10 ? plainDays(text) : Number.NaN;
  if (!Number.isNaN(plain)) return plain;
  const [, year, month = 1, day = 1] = /^([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[ T].*)?)?)?$/s.exec(text) ?? [];
  return year === undefined ? undefined : validDays(Number(year), Number(month), Number(day));
}

export function validTime(hour: number, minute: number, second: number): bigint | undefined {
  return hour < 24 && minute < 60 && second < 60 ? BigInt((hour * 3600 + minute * 60 + second) * 1e6) : undefined;
}

const DATE_AND_TIME = /^([+-]?\d{4,6})(?:-(\d\d?)(?:-(\d\d?)(?:[ T](.+))?)?)?$/s;
const TIME = /^(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?(\D.*)?)?)?$/s;

/** A `timestamp_ntz` ignores any zone in the text, and does not take a time alone, which otherwise means today. */
export function readTimestamp(text: string, isInstant: boolean, context: Context): bigint | undefined {
  const timeAlone = isInstant ? /^(?:T|(?=\d\d?:))(.+)$/s.exec(text)?.[1] : undefined;
  const [, year, month = 1, day = 1, timeText = timeAlone ?? "0"] = DATE_AND_TIME.exec(text) ?? [];
  const [, hour, minute = 0, second = 0, fraction = "", zoneName] = TIME.exec(timeText) ?? [];
  if (hour === undefined || (year === undefined && timeAlone === undefined)) return undefined;
  const zone = zoneName === undefined ? context.zone : findTimeZone(zoneName.trim());
  if (!zone) return undefined;
  const days = year ? validDays(Number(year), Number(month), Number(day)) : daysOf(toLocal(context.now, zone));
  const time = validTime(Number(hour), Number(minute), Number(second));
  if (days === undefined || time === undefined) return undefined;
  const local = BigInt(days) * MICROS_PER_DAY + time + BigInt(fraction.padEnd(6, "0").slice(0, 6));
  const micros = toInstant(local, isInstant ? zone : UTC);
  return BigInt.asIntN(64, micros) === micros ? micros : undefined;
}

const DAYS_FROM_TODAY = new Map([
  ["yesterday", -1],
  ["today", 0],
  ["tomorrow", 1],
]);

/** The words that stand for a date or a timestamp, though only in a constant. */
export function readSpecialTime(text: string, type: DataType, { now, zone }: Context): number | bigint | undefined {
  const word = text.trim().toLowerCase();
  const offset = DAYS_FROM_TODAY.get(word);
  if (word === "epoch") return type.kind === "date" ? 0 : 0n;
  if (word !== "now" && offset === undefined) return undefined;
  const days = daysOf(toLocal(now, zone)) + (offset ?? 0);
  if (type.kind !== "timestamp") return days;
  if (word === "now") return type.utc ? now : toLocal(now, zone);
  return toInstant(BigInt(days) * MICROS_PER_DAY, type.utc ? zone : UTC);
}

export const pad = (value: number, width: number): string => String(value).padStart(width, "0");

export function printYear(year: number, width: number): string {
  const digits = pad(Math.abs(year), width);
  return (year < 0 ? "-" : width >= 4 && digits.length > width ? "+" : "") + digits;
}

export function printTimestamp(local: bigint): string {
  const days = daysOf(local);
  const micros = Number(local - BigInt(days) * MICROS_PER_DAY);
  const seconds = Math.floor(micros / 1e6);
  const clock = `${pad(Math.floor(seconds / 3600), 2)}:${pad(Math.floor(seconds / 60) % 60, 2)}:${pad(seconds % 60, 2)}`;
  const fraction = micros % 1e6 === 0 ? "" : `.${pad(micros % 1e6, 6)}`.replace(/0+$/, "");
  return `${formatDate(days)} ${clock}${fraction}`;
}

export function base64Of(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export function readBase64(text: string): Uint8Array | undefined {
  try {
    return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  } catch {
    return undefined;
  }
}
