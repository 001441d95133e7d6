// The text of dates, times and decimals, with no BigInt where a double holds the value.
import { wordsOf } from "./build.ts";
import { formatDate, formatTimestamp } from "./calendar.ts";
import type { FixedColumn } from "./column.ts";
import type { Convert } from "./convert.ts";
import { formatDecimal, getDecimal } from "./decimal.ts";
import { byteWidth } from "./schema.ts";
import type { TimestampType } from "./types.ts";

/** Eleven years of days. Rows then share their strings too. */
const REMEMBERED_DAYS = 1 << 12;
const MAX_EXACT_DIGITS = 15;
const MICROS_PER_DAY = 86_400e6;

const rememberedDays: number[] = [];
const rememberedTexts: string[] = [];

export function dateText(days: number): string {
  const slot = days & (REMEMBERED_DAYS - 1);
  if (rememberedDays.length === 0) rememberedDays.length = rememberedTexts.length = REMEMBERED_DAYS;
  if (rememberedDays[slot] !== days) {
    rememberedDays[slot] = days;
    rememberedTexts[slot] = formatDate(days);
  }
  return rememberedTexts[slot]!;
}

/** It is no safe integer unless it is exact. */
function longAt(words: Int32Array, at: number): number {
  return words[at + 1]! * 2 ** 32 + (words[at]! >>> 0);
}

export function decimalReader(column: FixedColumn, scale: number, convert: Convert): (row: number) => string | number {
  const general = (row: number): string | number =>
    (convert === "loose" ? Number : String)(formatDecimal(getDecimal(column, row), scale));
  if (byteWidth(column.type) !== 16 || scale < 0 || scale > MAX_EXACT_DIGITS) return general;
  const words = wordsOf(column.values);
  const unit = Number(`1e${scale}`);
  return (row) => {
    const unscaled = longAt(words, row * 4);
    const sign = unscaled < 0 ? -1 : 0;
    if (!Number.isSafeInteger(unscaled) || words[row * 4 + 2] !== sign || words[row * 4 + 3] !== sign)
      return general(row);
    if (convert === "loose") return unscaled / unit;
    if (scale === 0) return String(unscaled);
    const size = Math.abs(unscaled);
    const fraction = size % unit;
    return `${sign ? "-" : ""}${(size - fraction) / unit}.${String(fraction).padStart(scale, "0")}`;
  };
}

export function timestampReader({ values }: FixedColumn, { unit, utc }: TimestampType): (row: number) => string {
  const words = wordsOf(values);
  const codes = Array.from(`0000-00-00T00:00:00.000000${utc ? "Z" : ""}`, (mark) => mark.charCodeAt(0));
  const put = (at: number, number: number): void => {
    const pair = (number | 0) % 100;
    codes[at] = 48 + ((pair / 10) | 0);
    codes[at + 1] = 48 + (pair % 10);
  };
  return (row) => {
    const micros = longAt(words, row * 2);
    if (unit !== "micro" || !(Math.abs(micros) < 9e15)) return formatTimestamp(values[row] as bigint, unit, utc);
    // The quotient may have been rounded up to the next day.
    const near = Math.floor(micros / MICROS_PER_DAY);
    const days = near * MICROS_PER_DAY > micros ? near - 1 : near;
    const ofDay = micros - days * MICROS_PER_DAY;
    const date = dateText(days);
    const seconds = (ofDay / 1e6) | 0;
    const fraction = (ofDay - seconds * 1e6) | 0;
    for (let at = 0; at < 10; at++) codes[at] = date.charCodeAt(at);
    put(11, seconds / 3600);
    put(14, ((seconds / 60) | 0) % 60);
    put(17, seconds % 60);
    put(20, fraction / 1e4);
    put(22, fraction / 100);
    put(24, fraction);
    // Joined pieces would stay a tree of several strings.
    return String.fromCharCode(...codes);
  };
}
