// The text of dates, times and decimals, with no BigInt where a double holds the value.
import { wordsOf } from "./build.ts";
import { formatDate, formatTimestamp } from "./calendar.ts";
import type { FixedColumn } from "./column.ts";
import type { Convert } from "./convert.ts";
import { formatDecimal, getDecimal } from "./decimal.ts";
import { byteWidth } from "./schema.ts";
import type { TimestampType } from "./types.ts";
import { decodeUtf8 } from "./utf8.ts";

/** Eleven years of days. Rows then share their strings too. */
const REMEMBERED_DAYS = 1 << 12;
const MAX_EXACT_DIGITS = 15;
const MICROS_PER_DAY = 86_400e6;
/** A power of two. A timestamp that is kept keeps the text of this many. */
const BLOCK_ROWS = 256;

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

export function decimalReader(
  column: FixedColumn,
  scale: number,
  convert: Convert,
  rowCount: number,
): (row: number) => string | number {
  const general = (row: number): string | number =>
    (convert === "loose" ? Number : String)(formatDecimal(getDecimal(column, row), scale));
  if (byteWidth(column.type) !== 16 || scale < 0 || scale > MAX_EXACT_DIGITS) return general;
  const words = wordsOf(column.values);
  const unit = Number(`1e${scale}`);
  // Rates and quantities repeat, and a shared string is one less for the collector to move.
  const remembered: number[] = [];
  const texts: string[] = [];
  return (row) => {
    const unscaled = longAt(words, row * 4);
    const sign = unscaled < 0 ? -1 : 0;
    if (!Number.isSafeInteger(unscaled) || words[row * 4 + 2] !== sign || words[row * 4 + 3] !== sign)
      return general(row);
    if (convert === "loose") return unscaled / unit;
    if (scale === 0) return String(unscaled);
    const size = Math.abs(unscaled);
    // A prime, since round amounts have their low bits in common.
    const slot = (size % Math.min(rowCount, 509)) | 0;
    if (remembered[slot] === unscaled) return texts[slot]!;
    remembered[slot] = unscaled;
    const fraction = size % unit;
    texts[slot] = `${sign ? "-" : ""}${(size - fraction) / unit}.${String(fraction).padStart(scale, "0")}`;
    return texts[slot];
  };
}

/** The digits of a number below 100, as two bytes. */
function twoDigits(number: number): number {
  const tens = (number * 103) >> 10;
  return 0x3030 + tens + ((number - 10 * tens) << 8);
}

/** Cutting a string out of the text of many timestamps is several times faster than making one for each. */
export function timestampReader(
  { values }: FixedColumn,
  { unit, utc }: TimestampType,
  start: number,
  end: number,
): (row: number) => string {
  const words = wordsOf(values);
  const width = utc ? 27 : 26;
  const isUsual = (micros: number): boolean => unit === "micro" && Math.abs(micros) < 9e15;
  const blockText = (first: number): string => {
    const count = Math.min(BLOCK_ROWS, end - first);
    // Filled with "Z", which stays at the end of each.
    const bytes = new Uint8Array(count * width).fill(90);
    const view = new DataView(bytes.buffer);
    for (let row = first, at = 0, lastAt = 0, lastDays = NaN; row < first + count; row++, at += width) {
      const micros = longAt(words, row * 2);
      if (!isUsual(micros)) continue;
      // The quotient may have been rounded up to the next day.
      const near = Math.floor(micros / MICROS_PER_DAY);
      const days = near * MICROS_PER_DAY > micros ? near - 1 : near;
      const ofDay = micros - days * MICROS_PER_DAY;
      const seconds = (ofDay / 1e6) | 0;
      const fraction = (ofDay - seconds * 1e6) | 0;
      if (days === lastDays)
        for (let i = 0; i < 12; i += 4) view.setInt32(at + i, view.getInt32(lastAt + i, true), true);
      else for (let i = 0, date = dateText(days); i < 10; i++) bytes[at + i] = date.charCodeAt(i);
      lastDays = days;
      lastAt = at;
      // "Thh:", "mm:", "ss.", and six digits.
      view.setInt32(at + 10, 0x3a000054 | (twoDigits((seconds / 3600) | 0) << 8), true);
      view.setInt32(at + 14, 0x3a0000 | twoDigits(((seconds / 60) | 0) % 60), true);
      view.setInt32(at + 17, 0x2e0000 | twoDigits(seconds % 60), true);
      view.setInt32(at + 20, twoDigits((fraction / 1e4) | 0) | (twoDigits(((fraction / 100) | 0) % 100) << 16), true);
      view.setInt16(at + 24, twoDigits(fraction % 100), true);
    }
    return decodeUtf8(bytes);
  };
  let text = "";
  let textStart = -1;
  return (row) => {
    if (!isUsual(longAt(words, row * 2))) return formatTimestamp(values[row] as bigint, unit, utc);
    const first = start + ((row - start) & -BLOCK_ROWS);
    if (first !== textStart) [text, textStart] = [blockText(first), first];
    return text.slice((row - first) * width, (row - first + 1) * width);
  };
}
