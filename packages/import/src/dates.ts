import { daysInMonth } from "@varve/columnar";
import type { DateOrder } from "./options.ts";

/** A date or a time as some person or program spelled it. */
export interface SpelledTime {
  /** ISO text under each order of day and month that gives a real date. */
  readonly dmy: string | undefined;
  readonly mdy: string | undefined;
  /** Whether the order mattered to how it was read. */
  readonly isOrdered: boolean;
  readonly hasTime: boolean;
  readonly hasShortYear: boolean;
  readonly hasNanos: boolean;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const CLOCK =
  /(?:T|,? +|,? at )(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s?(?:([ap])\.?m\.?)? ?(Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?)?$/i;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
const YEAR_FIRST = /^(\d{4})(?:([-/.])(\d\d?)\2(\d\d?)|(年)(\d\d?)月(\d\d?)日)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)$/;
const DAY_THEN_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?[- /]?([a-z]{3,9})\.?,?[- /]?(\d{4}|\d\d)$/i;
const NAME_THEN_DAY = /^([a-z]{3,9})\.?[- /](\d\d?)(?:st|nd|rd|th)?,?[- /](\d{4}|\d\d)$/i;

function monthOf(name: string): string {
  return String(MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1);
}

function isoDate(yearText: string, monthText: string, dayText: string): string | undefined {
  // POSIX's rule for a year of two digits.
  const year = yearText.length > 2 ? yearText : (Number(yearText) < 69 ? "20" : "19") + yearText;
  const [month, day] = [Number(monthText), Number(dayText)];
  if (month < 1 || month > 12 || day < 1 || day > daysInMonth(Number(year), month)) return undefined;
  return `${year}-${monthText.padStart(2, "0")}-${dayText.padStart(2, "0")}`;
}

function isoClock([, hourText, minute, second = "00", fraction, half, zone = ""]: RegExpExecArray): string | undefined {
  let hour = Number(hourText);
  if (hour > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 59) return undefined;
  if (half) hour = (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0);
  const offset = zone && (zone.replace(/^(UTC|GMT|Z)/i, "") || "Z");
  return `T${String(hour).padStart(2, "0")}:${minute}:${second}${fraction ? `.${fraction}` : ""}${offset}`;
}

/** The year, and the month and day if the day comes first. With `swaps`, the other order is possible too. */
function dateParts(text: string): [year: string, month: string, day: string, swaps?: boolean] | undefined {
  let match = YEAR_FIRST.exec(text);
  if (match) return [match[1]!, match[3] ?? match[6]!, match[4] ?? match[7]!];
  match = YEAR_LAST.exec(text);
  if (match) return [match[4]!, match[3]!, match[1]!, true];
  match = DAY_THEN_NAME.exec(text);
  if (match) return [match[3]!, monthOf(match[2]!), match[1]!];
  match = NAME_THEN_DAY.exec(text);
  return match ? [match[3]!, monthOf(match[1]!), match[2]!] : undefined;
}

export function readTime(text: string): SpelledTime | undefined {
  if (text.length > 64) return undefined;
  const clock = CLOCK.exec(text);
  const time = clock ? isoClock(clock) : "";
  const parts = dateParts(text.slice(0, clock?.index).replace(WEEKDAY, ""));
  if (parts === undefined || time === undefined) return undefined;
  const [year, month, day, isOrdered = false] = parts;
  const dmy = isoDate(year, month, day);
  const mdy = isOrdered ? isoDate(year, day, month) : dmy;
  if (dmy === undefined && mdy === undefined) return undefined;
  return {
    dmy: dmy && dmy + time,
    mdy: mdy && mdy + time,
    isOrdered,
    hasTime: clock !== null,
    hasShortYear: year.length === 2,
    hasNanos: /[1-9]/.test(clock?.[4]?.slice(6) ?? ""),
  };
}

/** Nobody writes 03.04.2026 with the month first. */
export function customaryOrder(text: string): DateOrder | undefined {
  return /^\d\d?\./.test(text) ? "dmy" : undefined;
}
