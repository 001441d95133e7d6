import { civilFromDays, type DataType, daysFromCivil, daysInMonth, type TimeZone, UTC } from "@varve/columnar";
import { type Operator, primitiveKernel } from "../arithmetic-kernels.ts";
import { cast } from "../cast.ts";
import { checked } from "../cast-values.ts";
import { coerce, numeric } from "../coerce.ts";
import { divideRounded, powerOfTen } from "../decimals.ts";
import { divideByZero, invalidArgument, mismatch, overflow } from "../errors.ts";
import { type Context, type Definitions, type Node, runsAs, scalar, strict } from "../plan.ts";
import {
  asDecimal,
  BOOLEAN,
  commonType,
  DATE,
  DOUBLE,
  DURATION,
  INT,
  isDatetime,
  isExact,
  isInstant,
  isIntegral,
  isInterval,
  LONG,
  TIMESTAMP,
} from "../sql-types.ts";
import { adjustLocal, daysOf, MICROS_PER_DAY, toInstant, toLocal } from "../zone.ts";
import { constantText, simple, withInstruction } from "./define.ts";

export const zoneFor = (type: DataType, context: Context): TimeZone => (isInstant(type) ? context.zone : UTC);

/** A timestamp of either kind as it is, and anything else as an instant. */
export function asTimestamp(name: string, node: Node, context: Context): Node {
  return node.type.kind === "timestamp" ? node : coerce(name, node, TIMESTAMP, context);
}

/** The day of the month is kept, or becomes the last of a shorter month. */
function addMonths(days: number, months: number): number {
  const [year, month, day] = civilFromDays(days);
  const total = year * 12 + month - 1 + months;
  const [newYear, newMonth] = [Math.floor(total / 12), total - Math.floor(total / 12) * 12 + 1];
  return daysFromCivil(newYear, newMonth, Math.min(day, daysInMonth(newYear, newMonth)));
}

function addMonthsToLocal(local: bigint, months: number): bigint {
  const days = daysOf(local);
  return local + BigInt(addMonths(days, months) - days) * MICROS_PER_DAY;
}

/** Whole days move the wall clock, and the rest is elapsed time. */
function addDuration(instant: bigint, micros: bigint, zone: TimeZone): bigint {
  const rest = micros % MICROS_PER_DAY;
  return adjustLocal(instant, zone, (local) => local + micros - rest) + rest;
}

function addDays(name: "+" | "-", date: Node, days: Node, context: Context): Node {
  if (
    days.type.kind === "int64" ||
    (!isIntegral(days.type) && days.type.kind !== "null" && days.type.kind !== "string")
  ) {
    throw mismatch(name, [date, days]);
  }
  const args = [coerce(name, date, DATE, context), cast(days, INT, context)];
  return strict(name, DATE, args, primitiveKernel(name, DATE), {
    ...runsAs(name, { mayFail: true }),
    monotone: days.constant?.nullCount === 0,
  });
}

function addInterval(name: "+" | "-", start: Node, interval: Node, context: Context): Node {
  const sign = name === "+" ? 1 : -1;
  const inMonths = interval.type.kind === "yearMonthInterval";
  if (start.type.kind === "date" && (inMonths || interval.wholeDays)) {
    return scalar(name, DATE, [start, interval], (days: number, amount: number | bigint) => {
      const result = typeof amount === "number" ? addMonths(days, sign * amount) : days + sign * daysOf(amount);
      return checked(name, BigInt(result), DATE);
    });
  }
  const operand = asTimestamp(name, start, context);
  const [type, zone] = [operand.type, zoneFor(operand.type, context)];
  const move = (micros: bigint, amount: number | bigint): number | bigint => {
    const result =
      typeof amount === "number"
        ? adjustLocal(micros, zone, (local) => addMonthsToLocal(local, sign * amount))
        : addDuration(micros, BigInt(sign) * amount, zone);
    return checked(name, result, type);
  };
  const args = [operand, interval];
  const moved =
    zone.isFixed && !inMonths
      ? strict(name, type, args, primitiveKernel(name, type), {
          ...runsAs(name, { mayFail: true }),
          monotone: interval.constant?.nullCount === 0,
        })
      : scalar(name, type, args, move);
  return start.type.kind === "string" ? cast(moved, start.type, context) : moved;
}

function difference(left: Node, right: Node, context: Context): Node {
  const type = commonType(left.type, right.type)!;
  const zone = zoneFor(type, context);
  const local = (value: number | bigint): bigint =>
    typeof value === "number" ? BigInt(value) * MICROS_PER_DAY : toLocal(value, zone);
  const compute = (a: number | bigint, b: number | bigint): number | bigint =>
    checked("-", local(a) - local(b), DURATION);
  const args = [left, right].map((node) => cast(node, type, context));
  return scalar("-", DURATION, args, compute, { wholeDays: type.kind === "date" });
}

function scaleInterval(name: "*" | "/", interval: Node, by: Node, context: Context): Node {
  const { type } = interval;
  const factor = numeric(name, by, context);
  const isRatio = isExact(factor.type);
  const unit = isRatio ? powerOfTen(asDecimal(factor.type).scale) : 1n;
  const args = [interval, isRatio ? factor : cast(factor, DOUBLE, context)];
  return scalar(name, type, args, (amount: number | bigint, value: number | bigint) => {
    if (name === "/" && Number(value) === 0) throw divideByZero();
    if (isRatio) {
      const [top, bottom] = name === "*" ? [BigInt(value), unit] : [unit, BigInt(value)];
      return checked(name, divideRounded(BigInt(amount) * top, bottom), type);
    }
    const result = name === "*" ? Number(amount) * Number(value) : Number(amount) / Number(value);
    if (!Number.isFinite(result)) throw overflow(name, type);
    return checked(name, BigInt(Math.sign(result) * Math.round(Math.abs(result))), type);
  });
}

/** Arithmetic in which at least one operand is a date, a timestamp or an interval. */
export function datetimeArithmetic(name: Operator, left: Node, right: Node, context: Context): Node {
  const [a, b] = [left.type, right.type];
  const isMoment = (type: DataType): boolean => isDatetime(type) || type.kind === "string";
  if (name === "*" && isInterval(b) && !isInterval(a)) return scaleInterval(name, right, left, context);
  if ((name === "*" || name === "/") && isInterval(a) && !isInterval(b))
    return scaleInterval(name, left, right, context);
  if (name !== "+" && name !== "-") throw mismatch(name, [left, right]);
  const common = commonType(a, b);
  if (common && isInterval(common)) {
    const args = [left, right].map((node) => cast(node, common, context));
    const wholeDays = Boolean(left.wholeDays && right.wholeDays);
    return strict(name, common, args, primitiveKernel(name, common), { ...runsAs(name, { mayFail: true }), wholeDays });
  }
  if (isMoment(a) && isInterval(b)) return addInterval(name, left, right, context);
  if (name === "-" && common) return difference(left, right, context);
  if (isDatetime(a) && b.kind === "null") return addInterval(name, left, cast(right, DURATION, context), context);
  if (a.kind === "date" && !isDatetime(b)) return addDays(name, left, right, context);
  if (name === "+" && !isDatetime(a) && isMoment(b)) return datetimeArithmetic(name, right, left, context);
  throw mismatch(name, [left, right]);
}

/** Each unit as months or as microseconds. */
const UNITS = new Map<string, number | bigint>([
  ["YEAR", 12],
  ["QUARTER", 3],
  ["MONTH", 1],
  ["WEEK", 7n * MICROS_PER_DAY],
  ["DAY", MICROS_PER_DAY],
  ["HOUR", 3_600_000_000n],
  ["MINUTE", 60_000_000n],
  ["SECOND", 1_000_000n],
  ["MILLISECOND", 1000n],
  ["MICROSECOND", 1n],
]);

function unitSize(name: string, node: Node, context: Context): number | bigint {
  const size = UNITS.get(constantText(name, node, context)?.toUpperCase() ?? "");
  if (size === undefined) throw invalidArgument(name, `the unit must be one of ${[...UNITS.keys()].join(", ")}`);
  return size;
}

function timestampAdd([unit, count, start]: Node[], context: Context): Node {
  const name = "timestampadd";
  const size = unitSize(name, unit!, context);
  const operand = asTimestamp(name, start!, context);
  const zone = zoneFor(operand.type, context);
  return scalar(name, operand.type, [coerce(name, count!, LONG, context), operand], (times: bigint, micros: bigint) => {
    const result =
      typeof size === "number"
        ? adjustLocal(micros, zone, (local) => addMonthsToLocal(local, Number(checked(name, times, INT)) * size))
        : addDuration(micros, times * size, size < MICROS_PER_DAY ? UTC : zone);
    return checked(name, result, operand.type);
  });
}

/** As java.time counts them: a last day that is not complete is dropped first, and then the dates decide. */
function wholeMonths(start: bigint, end: bigint): number {
  const [first, last] = [daysOf(start), daysOf(end)];
  const [firstTime, lastTime] = [start - BigInt(first) * MICROS_PER_DAY, end - BigInt(last) * MICROS_PER_DAY];
  const step = last > first && lastTime < firstTime ? -1 : last < first && lastTime > firstTime ? 1 : 0;
  const rank = (days: number): number => {
    const [year, month, day] = civilFromDays(days);
    return (year * 12 + month) * 32 + day;
  };
  return Math.trunc((rank(last + step) - rank(first)) / 32);
}

function timestampDiff([unit, ...ends]: Node[], context: Context): Node {
  const name = "timestampdiff";
  const size = unitSize(name, unit!, context);
  const args = ends.map((end) => coerce(name, end, TIMESTAMP, context));
  return scalar(name, LONG, args, (from: bigint, to: bigint) => {
    const [start, end] = [toLocal(from, context.zone), toLocal(to, context.zone)];
    if (typeof size === "bigint") return checked(name, (end - start) / size, LONG);
    return BigInt(wholeMonths(start, end)) / BigInt(size);
  });
}

/** Whole months between the same or the last days of months. Otherwise every month counts as 31 days. */
function monthsBetween({ zone }: Context, end: bigint, start: bigint, rounds = true): number {
  const [later, earlier] = [end, start].map((instant) => {
    const days = daysOf(toLocal(instant, zone));
    const [year, month, day] = civilFromDays(days);
    const seconds = Number((instant - toInstant(BigInt(days) * MICROS_PER_DAY, zone)) / 1_000_000n);
    return { months: year * 12 + month, day, seconds, isLast: day === daysInMonth(year, month) };
  });
  const months = later!.months - earlier!.months;
  if (later!.day === earlier!.day || (later!.isLast && earlier!.isLast)) return months;
  const exact = months + ((later!.day - earlier!.day) * 86_400 + later!.seconds - earlier!.seconds) / (31 * 86_400);
  return rounds ? Math.round(exact * 1e8) / 1e8 + 0 : exact;
}

function bindMonthsBetween(nodes: Node[], context: Context): Node {
  const args = nodes.map((node, at) => coerce("months_between", node, at < 2 ? TIMESTAMP : BOOLEAN, context));
  return scalar("months_between", DOUBLE, args, monthsBetween.bind(null, context));
}

const daysBetween = (end: number, start: number): number => (end - start) | 0;

export const DATE_ARITHMETIC_FUNCTIONS: Definitions = {
  date_add: [2, 2, ([date, days], context) => addDays("+", date!, days!, context)],
  dateadd: [2, 2, ([date, days], context) => addDays("+", date!, days!, context)],
  date_sub: [2, 2, ([date, days], context) => addDays("-", date!, days!, context)],
  ...withInstruction("-", simple("datediff", [DATE, DATE], INT, daysBetween)),
  ...withInstruction("-", simple("date_diff", [DATE, DATE], INT, daysBetween)),
  ...simple("add_months", [DATE, INT], DATE, (days: number, months: number) =>
    checked("add_months", BigInt(addMonths(days, months)), DATE),
  ),
  months_between: [2, 3, bindMonthsBetween],
  timestampadd: [3, 3, timestampAdd],
  timestampdiff: [3, 3, timestampDiff],
};
