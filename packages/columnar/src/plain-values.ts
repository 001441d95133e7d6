// Columns from values in their commonest forms, with no pattern, BigInt or call for each. Anything else, right or
// wrong, makes these give up, and the general code then reads the whole column.
import { clearBit, newBitmap } from "./bitmap.ts";
import { bytesColumn, fixedColumn, setLong, viewValues, wordsOf } from "./build.ts";
import { daysFromCivil, daysInMonth } from "./calendar.ts";
import type { Bitmap, Column } from "./column.ts";
import { byteWidth } from "./schema.ts";
import { type Allocate, newZeros } from "./slots.ts";
import type { DataType, DecimalType } from "./types.ts";

/** Texts are joined into one string, which must stay far below the longest that there can be. */
const MAX_JOINED_TEXT = 1 << 26;
const MAX_EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: MAX_EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

/** Up to this mean length, copying texts by hand is faster than joining them. */
const SHORT_TEXT = 10;
/** From this mean length, joining texts saves no time, and doubles their memory. */
const LONG_TEXT = 512;
/** Months that were met, each followed by its first day. */
const MONTH_STARTS = new Int32Array(2 * 1024);

let encoder: TextEncoder | undefined;

function digitsAt(text: string, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (!(digit >= 0 && digit <= 9)) return Number.NaN;
    value = value * 10 + digit;
  }
  return value;
}

/** Two digits as a number, or -1. */
function pairAt(text: string, at: number): number {
  const tens = text.charCodeAt(at) - 48;
  const ones = text.charCodeAt(at + 1) - 48;
  return tens >>> 0 > 9 || ones >>> 0 > 9 ? -1 : tens * 10 + ones;
}

/** The day that text such as 2026-03-04 begins with, or NaN. */
export function plainDays(text: string): number {
  if (text.length < 10 || text.charCodeAt(4) !== 45 || text.charCodeAt(7) !== 45) return Number.NaN;
  const century = pairAt(text, 0);
  const ofCentury = pairAt(text, 2);
  const month = pairAt(text, 5);
  const day = pairAt(text, 8);
  if (century < 0 || ofCentury < 0 || month < 1 || month > 12 || day < 1) return Number.NaN;
  const year = century * 100 + ofCentury;
  if (day > 28 && day > daysInMonth(year, month)) return Number.NaN;
  const slot = (year * 12 + month) & (MONTH_STARTS.length / 2 - 1);
  if (MONTH_STARTS[slot * 2] !== year * 12 + month)
    MONTH_STARTS.set([year * 12 + month, daysFromCivil(year, month, 1)], slot * 2);
  return MONTH_STARTS[slot * 2 + 1]! + day - 1;
}

/** The wall-clock microseconds of 2026-03-04T10:15:00[.123456][Z] where a double holds them, or NaN. */
export function plainMicros(text: string): number {
  const end = text.endsWith("Z") ? text.length - 1 : text.length;
  if ((text[10] !== "T" && text[10] !== " ") || text[13] !== ":" || text[16] !== ":") return Number.NaN;
  if (end !== 19 && (text[19] !== "." || end < 21 || end > 26)) return Number.NaN;
  const hour = digitsAt(text, 11, 13);
  const minute = digitsAt(text, 14, 16);
  const second = digitsAt(text, 17, 19);
  const seconds = plainDays(text) * 86_400 + hour * 3600 + minute * 60 + second;
  const micros = seconds * 1e6 + digitsAt(text, 20, end) * 10 ** (26 - end);
  return hour < 24 && minute < 60 && second < 60 && Math.abs(seconds) < 9e9 ? micros : Number.NaN;
}

/** The unscaled value of text such as -12.5, if a double holds it; or NaN. */
function plainUnscaled(text: string, scale: number): number {
  const start = text.charCodeAt(0) === 45 ? 1 : 0;
  let digits = 0;
  let point = -1;
  for (let at = start; at < text.length; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (digit === -2 && point < 0 && at > start) point = at;
    else return Number.NaN;
  }
  const power = POWERS_OF_TEN[point < 0 ? scale : scale - (text.length - point - 1)] ?? Number.NaN;
  return text.length === start ? Number.NaN : (start === 1 ? -digits : digits) * power;
}

type Values = readonly unknown[];

function markNull(validity: Bitmap, row: number, value: unknown): boolean {
  clearBit(validity, row);
  return value === null || value === undefined;
}

function ints(values: Values, out: Int32Array, validity: Bitmap): boolean {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (typeof value === "number" && (value | 0) === value) out[row] = value;
    else if (!markNull(validity, row, value)) return false;
  }
  return true;
}

function doubles(values: Values, out: Float64Array, validity: Bitmap): boolean {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (typeof value === "number") out[row] = value;
    else if (!markNull(validity, row, value)) return false;
  }
  return true;
}

function longs(values: Values, out: BigInt64Array, validity: Bitmap): boolean {
  const words = wordsOf(out);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) out[row] = value;
    else if (typeof value === "number" && Number.isSafeInteger(value)) setLong(words, row * 2, value);
    else if (!markNull(validity, row, value)) return false;
  }
  return true;
}

function decimals(values: Values, words: Int32Array, validity: Bitmap, { precision, scale }: DecimalType): boolean {
  const limit = POWERS_OF_TEN[Math.min(precision, MAX_EXACT_DIGITS)]!;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (typeof value === "string" || typeof value === "number") {
      const unscaled = plainUnscaled(typeof value === "string" ? value : String(value), scale);
      if (!(Math.abs(unscaled) < limit)) return false;
      setLong(words, row * 4, unscaled);
      if (unscaled < 0) setLong(words, row * 4 + 2, -1);
    } else if (!markNull(validity, row, value)) return false;
  }
  return true;
}

function dates(values: Values, out: Int32Array, validity: Bitmap): boolean {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const days = typeof value === "string" && value.length === 10 ? plainDays(value) : Number.NaN;
    if (!Number.isNaN(days)) out[row] = days;
    else if (!markNull(validity, row, value)) return false;
  }
  return true;
}

function timestamps(values: Values, words: Int32Array, validity: Bitmap, utc: boolean): boolean {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    let micros = Number.NaN;
    if (typeof value === "string" && value.endsWith("Z") === utc) micros = plainMicros(value);
    else if (utc && value instanceof Date) micros = value.getTime() * 1000;
    if (Number.isSafeInteger(micros)) setLong(words, row * 2, micros);
    else if (!markNull(validity, row, value)) return false;
  }
  return true;
}

function copyAscii(values: Values, data: Uint8Array): boolean {
  let all = 0;
  for (let row = 0, size = 0; row < values.length; row++) {
    const text = values[row];
    if (typeof text !== "string") continue;
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      data[size++] = unit;
      all |= unit;
    }
  }
  return all < 0x80;
}

/** In ASCII, string offsets are byte offsets, so one encoding serves every row. */
function asciiColumn(type: DataType, values: Values, validity: Bitmap, allocate: Allocate): Column | undefined {
  const offsets = wordsOf(allocate(4 * (values.length + 1)));
  let size = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (typeof value === "string") size += value.length;
    else if (!markNull(validity, row, value)) return undefined;
    offsets[row + 1] = size;
  }
  if (size > Math.min(MAX_JOINED_TEXT, values.length * LONG_TEXT)) return undefined;
  const data = allocate(size);
  if (size <= values.length * SHORT_TEXT)
    return copyAscii(values, data) ? bytesColumn(type, offsets, data, validity) : undefined;
  encoder ??= new TextEncoder();
  // Any other character takes two bytes or more, so not all would fit.
  return encoder.encodeInto(values.join(""), data).read === size
    ? bytesColumn(type, offsets, data, validity)
    : undefined;
}

export function plainColumn(type: DataType, values: Values, allocate: Allocate = newZeros): Column | undefined {
  const validity = newBitmap(values.length, true);
  const filled = <Out>(fill: (values: Values, out: Out, validity: Bitmap) => boolean): Column | undefined => {
    const out = viewValues(type, allocate(values.length * byteWidth(type)));
    return fill(values, out as Out, validity) ? fixedColumn(type, out, validity) : undefined;
  };
  switch (type.kind) {
    case "string":
      return asciiColumn(type, values, validity, allocate);
    case "int32":
      return filled(ints);
    case "int64":
      return filled(longs);
    case "float64":
      return filled(doubles);
    case "date":
      return filled(dates);
    case "decimal":
      return byteWidth(type) === 16
        ? filled((_, out: BigInt64Array) => decimals(values, wordsOf(out), validity, type))
        : undefined;
    case "timestamp":
      return type.unit === "micro"
        ? filled((_, out: BigInt64Array) => timestamps(values, wordsOf(out), validity, type.utc))
        : undefined;
    default:
      return undefined;
  }
}
