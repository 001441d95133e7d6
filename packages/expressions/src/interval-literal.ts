import type { IntervalExpression } from "./expression.ts";
import type { TokenCursor } from "./token-cursor.ts";

type Part = readonly [count: string, unit: string];

/** Each unit in months or in microseconds. */
const UNITS: ReadonlyMap<string, bigint> = new Map([
  ["YEAR", 12n],
  ["MONTH", 1n],
  ["WEEK", 604_800_000_000n],
  ["DAY", 86_400_000_000n],
  ["HOUR", 3_600_000_000n],
  ["MINUTE", 60_000_000n],
  ["SECOND", 1_000_000n],
  ["MILLISECOND", 1000n],
  ["MICROSECOND", 1n],
]);
const RANGE_FIELDS = ["YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"];
const FIELD_LIMITS: Readonly<Record<string, number>> = { MONTH: 12, HOUR: 24, MINUTE: 60, SECOND: 60 };

/** The singular name of an interval unit, or undefined for any other word. */
export function intervalUnit(word: string): string | undefined {
  const unit = word.toUpperCase().replace(/S$/, "");
  return UNITS.has(unit) ? unit : undefined;
}

function sum(parts: readonly Part[]): IntervalExpression | undefined {
  const inMonths = parts.filter(([, unit]) => unit === "YEAR" || unit === "MONTH").length;
  if (parts.length === 0 || (inMonths > 0 && inMonths < parts.length)) return undefined;
  let total = 0n;
  for (const [count, unit] of parts) {
    const [, sign, whole, fraction] = /^([+-]?)(\d+)(?:\.(\d{0,9}))?$/.exec(count.trim()) ?? [];
    const size = UNITS.get(unit);
    if (!whole || !size || (fraction !== undefined && unit !== "SECOND")) return undefined;
    const amount = BigInt(whole) * size + BigInt((fraction ?? "").padEnd(6, "0").slice(0, 6));
    total += sign === "-" ? -amount : amount;
  }
  if (BigInt.asIntN(inMonths ? 32 : 64, total) !== total) return undefined;
  if (inMonths) return { kind: "interval", count: String(total), unit: "month" };
  return parts.every(([, unit]) => unit === "DAY" || unit === "WEEK")
    ? { kind: "interval", count: String(total / UNITS.get("DAY")!), unit: "day" }
    : { kind: "interval", count: String(total), unit: "microsecond" };
}

/** The parts of text such as '1 02:03' DAY TO MINUTE. */
function rangeParts(text: string, from: string, to: string): Part[] {
  const units = RANGE_FIELDS.slice(RANGE_FIELDS.indexOf(from), RANGE_FIELDS.indexOf(to) + 1);
  const shape = units.map((unit, index) => {
    const separator = index === 0 ? "" : unit === "MONTH" ? "-" : unit === "HOUR" ? " " : ":";
    return `${separator}([\\d.]+)`;
  });
  const [, sign, ...counts] = new RegExp(`^([+-]?)${shape.join("")}$`).exec(text.trim()) ?? [];
  const inRange = counts.every((count, index) => index === 0 || Number(count) < FIELD_LIMITS[units[index]!]!);
  return inRange && units.length > 1 ? counts.map((count, index) => [sign + count, units[index]!]) : [];
}

/** The parts of text such as '1 day 2 hours'. */
function textParts(text: string): Part[] {
  const words = text.replace(/^\s*interval\s/i, "").match(/\S+/g) ?? [];
  return words.flatMap((word, index): Part[] =>
    index % 2 ? [] : [[word, intervalUnit(words[index + 1] ?? "") ?? ""]],
  );
}

/** Whether a count and a unit, or text, follow the word INTERVAL; otherwise that word names a column. */
export function startsInterval(cursor: TokenCursor): boolean {
  if (cursor.peek().kind === "string") return true;
  const signs = cursor.at("-") || cursor.at("+") ? 1 : 0;
  const { kind } = cursor.peek(signs);
  return (kind === "number" || kind === "string") && intervalUnit(cursor.keyword(signs + 1)) !== undefined;
}

/** Reads what follows the word INTERVAL. */
export function readInterval(cursor: TokenCursor): IntervalExpression {
  const first = cursor.peek();
  const parts: Part[] = [];
  do {
    const negative = !cursor.accept("+") && cursor.accept("-");
    const { text } = cursor.next();
    const count = !negative ? text : text.startsWith("-") ? text.slice(1) : `-${text}`;
    const unit = intervalUnit(cursor.keyword());
    if (unit) cursor.next();
    if (!unit) parts.push(...textParts(count));
    else if (cursor.accept("TO")) parts.push(...rangeParts(count, unit, cursor.next().text.toUpperCase()));
    else parts.push([count, unit]);
  } while (startsInterval(cursor));
  return sum(parts) ?? cursor.fail("The interval is malformed, too large, or mixes months with days or time", first);
}
