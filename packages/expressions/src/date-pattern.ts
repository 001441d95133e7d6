import { civilFromDays, daysFromCivil, findTimeZone, type TimeZone } from "@varve/columnar";
import { invalidArgument, quoted, unsupported } from "./errors.ts";
import { pad, printYear, validDays, validTime } from "./text.ts";
import { daysOf, MICROS_PER_DAY, toInstant, toLocal } from "./zone.ts";

const MONTHS = "January February March April May June July August September October November December";
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";

/** The most times that each supported pattern letter may repeat. */
const WIDTHS: Readonly<Record<string, number>> = {
  ...{ y: 6, M: 4, L: 4, d: 2, D: 3, E: 4, Q: 2, a: 1 },
  ...{ H: 2, h: 2, K: 2, k: 2, m: 2, s: 2, S: 9, X: 3, x: 3, Z: 3 },
};

type Part = string | readonly [letter: string, width: number];

function splitPattern(pattern: string): Part[] {
  return Array.from(pattern.matchAll(/'((?:[^']|'')*)'|([a-zA-Z])\2*|./gs), ([text, quotedText, letter]): Part => {
    if (quotedText !== undefined) return quotedText.replaceAll("''", "'") || "'";
    if (text === "'") throw invalidArgument("The datetime pattern", `${quoted(pattern)} has an unclosed quote`);
    if (letter ? text.length > (WIDTHS[letter] ?? 0) : "[]{}#".includes(text)) {
      throw unsupported(
        `"${text}" in the datetime pattern ${quoted(pattern)}`,
        "If it is literal text, put it in single quotes.",
      );
    }
    return letter ? [letter, text.length] : text;
  });
}

/** Monday is 0. */
export const weekdayOf = (days: number): number => (((days + 3) % 7) + 7) % 7;

function namesOf(names: string, width: number): string[] {
  return names.split(" ").map((name) => (width < 4 ? name.slice(0, 3) : name));
}

interface Moment {
  readonly days: number;
  readonly civil: readonly [number, number, number];
  /** Microseconds since midnight. */
  readonly time: number;
  readonly offsetSeconds: number;
}

function printOffset(seconds: number, letter: string, width: number): string {
  const minutes = Math.floor(Math.abs(seconds) / 60);
  if (minutes === 0 && letter === "X") return "Z";
  const isShort = letter !== "Z" && width === 1 && minutes % 60 === 0;
  const rest = isShort ? "" : (letter !== "Z" && width === 3 ? ":" : "") + pad(minutes % 60, 2);
  return (seconds < 0 ? "-" : "+") + pad(Math.floor(minutes / 60), 2) + rest;
}

function printer(letter: string, width: number): (moment: Moment) => string {
  const number = (read: (moment: Moment) => number) => (moment: Moment) => pad(read(moment), width);
  const hour = ({ time }: Moment): number => Math.floor(time / 3.6e9);
  const names = namesOf(letter === "E" ? WEEKDAYS : MONTHS, width);
  switch (letter) {
    case "y":
      return width === 2 ? number(({ civil }) => Math.abs(civil[0]) % 100) : ({ civil }) => printYear(civil[0], width);
    case "M":
    case "L":
      return width < 3 ? number(({ civil }) => civil[1]) : ({ civil }) => names[civil[1] - 1]!;
    case "d":
      return number(({ civil }) => civil[2]);
    case "D":
      return number(({ civil, days }) => days - daysFromCivil(civil[0], 1, 1) + 1);
    case "E":
      return ({ days }) => names[weekdayOf(days)]!;
    case "Q":
      return number(({ civil }) => Math.ceil(civil[1] / 3));
    case "a":
      return (moment) => (hour(moment) < 12 ? "AM" : "PM");
    case "H":
      return number(hour);
    case "h":
      return number((moment) => hour(moment) % 12 || 12);
    case "K":
      return number((moment) => hour(moment) % 12);
    case "k":
      return number((moment) => hour(moment) || 24);
    case "m":
      return number(({ time }) => Math.floor(time / 6e7) % 60);
    case "s":
      return number(({ time }) => Math.floor(time / 1e6) % 60);
    case "S":
      return ({ time }) => `${pad(time % 1e6, 6)}000`.slice(0, width);
    default:
      return ({ offsetSeconds }) => printOffset(offsetSeconds, letter, width);
  }
}

export function patternPrinter(pattern: string, zone: TimeZone): (instant: bigint) => string {
  const printers = splitPattern(pattern).map((part) => (typeof part === "string" ? () => part : printer(...part)));
  return (instant) => {
    const local = toLocal(instant, zone);
    const days = daysOf(local);
    const time = Number(local - BigInt(days) * MICROS_PER_DAY);
    const moment = { days, civil: civilFromDays(days), time, offsetSeconds: Number(local - instant) / 1e6 };
    let text = "";
    for (const print of printers) text += print(moment);
    return text;
  };
}

function fieldShape(letter: string, width: number): string {
  if (letter === "y" && width >= 4) return `\\d{${width}}|\\+\\d{${width + 1},9}|-\\d{${width},9}`;
  if (letter === "y") return width === 2 ? "\\d\\d" : `-?\\d{${width},9}`;
  if (letter === "M" && width >= 3) return namesOf(MONTHS, width).join("|");
  if (letter === "S") return `\\d{1,${width}}`;
  if (letter === "a") return "AM|PM";
  if ("XxZ".includes(letter)) {
    const minutes = letter === "Z" || width === 2 ? "\\d\\d" : width === 3 ? ":\\d\\d" : "(?:\\d\\d)?";
    return `${letter === "X" ? "Z|" : ""}[+-]\\d\\d${minutes}`;
  }
  if (!"MdHhms".includes(letter)) throw unsupported(`parsing with the datetime pattern letter "${letter}"`);
  return width === 2 ? "\\d\\d" : "\\d{1,19}";
}

/** Reads text as microseconds. An offset in the text overrides `zone`, unless the result has no zone. */
export function patternReader(
  pattern: string,
  zone: TimeZone,
  isInstant: boolean,
): (text: string) => bigint | undefined {
  const parts = splitPattern(pattern);
  const fields = parts.filter((part) => typeof part !== "string");
  if (
    new Set(fields.map(([letter]) => letter.toLowerCase() + (letter === "M" || letter === "S"))).size < fields.length
  ) {
    throw unsupported(`parsing with the datetime pattern ${quoted(pattern)}, which gives a field twice`);
  }
  // In java.time, a number of no fixed width takes every digit but those of the fixed ones after it, so `yyyyMd` never matches.
  let isOpen = false;
  const shapes = parts.map((part) => {
    const isNumber = typeof part !== "string" && /[yMdHhms]/.test(part[0]) && (part[0] !== "M" || part[1] < 3);
    const isVariable = isNumber && part[1] !== 2;
    const guard = isOpen && isVariable ? "(?!)" : "";
    isOpen = isNumber && (isOpen || isVariable);
    return typeof part === "string" ? part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") : `${guard}(${fieldShape(...part)})`;
  });
  const shape = new RegExp(`^${shapes.join("")}$`, "i");
  const shortYear = fields.some(([letter, width]) => letter === "y" && width === 2);
  const months = namesOf(MONTHS.toLowerCase(), 3);
  return (text) => {
    const match = shape.exec(text);
    if (!match) return undefined;
    const found = new Map(fields.map(([letter], at) => [letter, match[at + 1]!]));
    const number = (letter: string, absent: number): number => Number(found.get(letter) ?? absent);
    const month = number("M", 1) || months.indexOf(found.get("M")!.slice(0, 3).toLowerCase()) + 1;
    const days = validDays(number("y", 1970) + (shortYear ? 2000 : 0), month, number("d", 1));
    const [clockHour, half] = [number("h", 12), found.get("a")?.toUpperCase()];
    const hour = number("H", (clockHour % 12) + (half === "PM" ? 12 : 0));
    const time = validTime(hour, number("m", 0), number("s", 0));
    const offset = found.get("X") ?? found.get("x") ?? found.get("Z");
    const textZone = offset && isInstant ? findTimeZone(offset.toUpperCase()) : zone;
    const isConsistent = clockHour >= 1 && clockHour <= 12 && (!half || (half === "PM") === hour >= 12);
    if (days === undefined || time === undefined || !textZone || !isConsistent) return undefined;
    const fraction = BigInt((found.get("S") ?? "").padEnd(6, "0").slice(0, 6));
    return toInstant(BigInt(days) * MICROS_PER_DAY + time + fraction, textZone);
  };
}
