import type { TimeUnit } from "./types.ts";

export const TICKS_PER_SECOND: Readonly<Record<TimeUnit, bigint>> = {
  milli: 1000n,
  micro: 1_000_000n,
  nano: 1_000_000_000n,
};

const DAYS_PER_ERA = 146_097;
/** Days from 0000-03-01 to 1970-01-01. Years counted from March end with their leap day. */
const EPOCH_SHIFT = 719_468;

export function floorDiv(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  return dividend % divisor !== 0n && dividend < 0n !== divisor < 0n ? quotient - 1n : quotient;
}

export function daysInMonth(year: number, month: number): number {
  if (month !== 2) return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
}

function daysBeforeYear(year: number): number {
  return year * 365 + Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400);
}

/** Days from 1970-01-01 in the proleptic Gregorian calendar. Months count from 1. */
export function daysFromCivil(year: number, month: number, day: number): number {
  const dayOfYear = Math.floor((153 * ((month + 9) % 12) + 2) / 5) + day - 1;
  return daysBeforeYear(month > 2 ? year : year - 1) + dayOfYear - EPOCH_SHIFT;
}

export function civilFromDays(days: number): [year: number, month: number, day: number] {
  const shifted = days + EPOCH_SHIFT;
  let year = Math.floor(((shifted + 2) * 400) / DAYS_PER_ERA);
  if (daysBeforeYear(year) > shifted) year--;
  const dayOfYear = shifted - daysBeforeYear(year);
  const monthFromMarch = Math.floor((5 * dayOfYear + 2) / 153);
  const day = dayOfYear - Math.floor((153 * monthFromMarch + 2) / 5) + 1;
  return monthFromMarch < 10 ? [year, monthFromMarch + 3, day] : [year + 1, monthFromMarch - 9, day];
}

function pad(value: number | bigint, width: number): string {
  return String(value).padStart(width, "0");
}

/** `2024-06-15`; a year outside 0 to 9999 has a sign. */
export function formatDate(days: number): string {
  const [year, month, day] = civilFromDays(days);
  return `${year < 0 ? "-" : year > 9999 ? "+" : ""}${pad(Math.abs(year), 4)}-${pad(month, 2)}-${pad(day, 2)}`;
}

/** `19:30:45.000000`, with all the digits of the unit. */
export function formatTime(ticks: bigint, unit: TimeUnit): string {
  const perSecond = TICKS_PER_SECOND[unit];
  const seconds = Number(ticks / perSecond);
  const fraction = pad(ticks % perSecond, unit === "milli" ? 3 : unit === "micro" ? 6 : 9);
  return `${pad(Math.floor(seconds / 3600), 2)}:${pad(Math.floor(seconds / 60) % 60, 2)}:${pad(seconds % 60, 2)}.${fraction}`;
}

/** `2024-06-15T19:30:45.000000Z`, with no `Z` unless `utc`. */
export function formatTimestamp(ticks: bigint, unit: TimeUnit, utc: boolean): string {
  const perDay = TICKS_PER_SECOND[unit] * 86_400n;
  const days = floorDiv(ticks, perDay);
  return `${formatDate(Number(days))}T${formatTime(ticks - days * perDay, unit)}${utc ? "Z" : ""}`;
}

const DATE = /^([+-]?\d{4,9})-(\d\d)-(\d\d)$/;
const TIME = /^(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?$/;
const OFFSET = /^([+-])(\d\d)(?::?([0-5]\d)(?::?([0-5]\d))?)?$/;
const TIMESTAMP = /^([+-]?\d+-\d\d-\d\d)(?:[Tt ]([\d:.]+) ?([Zz]|UTC|[+-][\d:]+)?)?$/;

function parseDays(text: string): number | undefined {
  const match = DATE.exec(text);
  if (match === null) return undefined;
  const [year, month, day] = [Number(match[1]), Number(match[2]), Number(match[3])];
  const exists = month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
  return exists ? daysFromCivil(year, month, day) : undefined;
}

/** Reads an ISO date as days from 1970-01-01. A day that does not exist, or is past 32 bits, gives undefined. */
export function parseDate(text: string): number | undefined {
  const days = parseDays(text);
  return days !== undefined && days === (days | 0) ? days : undefined;
}

/** Reads an ISO time of day as nanoseconds. */
export function parseTime(text: string): bigint | undefined {
  const [, hour, minute, second = "0", fraction = ""] = TIME.exec(text) ?? [];
  if (!(Number(hour) < 24 && Number(minute) < 60 && Number(second) < 60)) return undefined;
  return BigInt((Number(hour) * 3600 + Number(minute) * 60 + Number(second)) * 1e9 + Number(fraction.padEnd(9, "0")));
}

/** Reads `Z`, `UTC` or an offset such as `+05:30` as seconds east of UTC. */
export function parseOffset(text: string): number | undefined {
  if (/^(z|utc)$/i.test(text)) return 0;
  const [, sign, hours, minutes = "0", seconds = "0"] = OFFSET.exec(text) ?? [];
  const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  if (!(size <= 18 * 3600)) return undefined;
  return sign === "-" ? 0 - size : size;
}

/** Reads an ISO timestamp, or a date alone, as its wall-clock nanoseconds from 1970 and the offset that it states. */
export function parseTimestamp(text: string): { nanos: bigint; offsetSeconds: number | undefined } | undefined {
  const [, date = "", time = "00:00", zone] = TIMESTAMP.exec(text) ?? [];
  const days = parseDays(date);
  const nanosOfDay = parseTime(time);
  const offsetSeconds = zone === undefined ? undefined : parseOffset(zone);
  if (days === undefined || nanosOfDay === undefined || (zone !== undefined && offsetSeconds === undefined))
    return undefined;
  return { nanos: BigInt(days) * 86_400_000_000_000n + nanosOfDay, offsetSeconds };
}
