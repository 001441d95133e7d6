import { type Operation, VarveError } from "@varve/base";
import {
  type Column,
  civilFromDays,
  type DataType,
  daysFromCivil,
  daysInMonth,
  type FixedColumn,
  fixedColumn,
  floorDiv,
  type TimeZone,
  timeZoneOf,
} from "@varve/columnar";
import { cast } from "../cast.ts";
import { exactDoubles } from "../cast-fast.ts";
import { checked } from "../cast-values.ts";
import { coerce } from "../coerce.ts";
import { patternPrinter, patternReader, weekdayOf } from "../date-pattern.ts";
import { invalidArgument, mismatch, quoted, unsupported } from "../errors.ts";
import {
  type Context,
  constant,
  constantValue,
  type Definition,
  type Definitions,
  inZone,
  type Node,
  orNull,
  runsAs,
  scalar,
  strict,
} from "../plan.ts";
import {
  DATE,
  decimal,
  INT,
  isDatetime,
  isInstant,
  isIntegral,
  isInterval,
  LONG,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from "../sql-types.ts";
import { validDays } from "../text.ts";
import { expand, int32sOf, isLive, type Rows } from "../vectors.ts";
import { adjustLocal, daysOf, MICROS_PER_DAY, MICROS_PER_SECOND, secondsOf, toInstant, toLocal } from "../zone.ts";
import { asTimestamp, zoneFor } from "./date-arithmetic.ts";
import { constantText, lastCompiled, simple } from "./define.ts";

/** Maps the wall-clock second of each timestamp to an int. */
function mapSeconds(
  column: Column,
  zone: TimeZone,
  type: DataType,
  rows: Rows,
  map: (second: number) => number,
): Column {
  const timestamps = expand(column, rows.length) as FixedColumn;
  const micros = exactDoubles(timestamps);
  const out = new Int32Array(rows.length);
  for (let row = 0; row < out.length; row++) {
    if (!isLive(rows.live, row)) continue;
    const value = micros[row]!;
    let second = Number.isNaN(value) ? secondsOf(timestamps.values[row] as bigint) : Math.floor(value / 1e6);
    // The quotient of a large value can round up to a whole number.
    if (second * 1e6 > value) second--;
    out[row] = map(second + zone.offsetAt(second));
  }
  return fixedColumn(type, out, rows.live);
}

function asDate(name: string, node: Node, context: Context): Node {
  if (node.type.kind !== "timestamp") return coerce(name, node, DATE, context);
  const zone = zoneFor(node.type, context);
  const toDays = (second: number): number => Math.floor(second / 86_400);
  return strict(name, DATE, [node], ([column], rows) => mapSeconds(column!, zone, DATE, rows, toDays), {
    ...inZone("toDays", zone),
    monotone: zone.isFixed,
  });
}

function ofDate(
  name: string,
  operation: Operation | undefined,
  map: (days: number) => number,
  monotone = false,
  type = INT,
): Definition {
  const kernel = ([column]: readonly Column[], rows: Rows): Column => {
    const days = int32sOf(expand(column!, rows.length));
    const out = new Int32Array(rows.length);
    for (let row = 0; row < out.length; row++)
      out[row] = row && days[row] === days[row - 1] ? out[row - 1]! : map(days[row]!);
    return fixedColumn(type, out, rows.live);
  };
  const traits = { ...(operation && runsAs(operation)), monotone };
  return [1, 1, ([date], context) => strict(name, type, [asDate(name, date!, context)], kernel, traits)];
}

function ofTime(name: "hour" | "minute" | "second", seconds: number, cycle: number): Definition {
  const bind = ([node]: Node[], context: Context): Node => {
    const operand = asTimestamp(name, node!, context);
    const part = (second: number): number =>
      Math.floor(second / seconds) - Math.floor(second / (seconds * cycle)) * cycle;
    const zone = zoneFor(operand.type, context);
    return strict(
      name,
      INT,
      [operand],
      ([column], rows) => mapSeconds(column!, zone, INT, rows, part),
      inZone(name, zone),
    );
  };
  return [1, 1, bind];
}

const dayOfYear = (days: number): number => days - daysFromCivil(civilFromDays(days)[0], 1, 1) + 1;

function lastDay(days: number): number {
  const [year, month, day] = civilFromDays(days);
  return days - day + daysInMonth(year, month);
}

const FIELDS: Definitions = {
  year: ofDate("year", "year", (days) => civilFromDays(days)[0], true),
  quarter: ofDate("quarter", "quarter", (days) => Math.ceil(civilFromDays(days)[1] / 3)),
  month: ofDate("month", "month", (days) => civilFromDays(days)[1]),
  day: ofDate("day", "day", (days) => civilFromDays(days)[2]),
  dayofmonth: ofDate("dayofmonth", "day", (days) => civilFromDays(days)[2]),
  dayofyear: ofDate("dayofyear", "dayofyear", dayOfYear),
  dayofweek: ofDate("dayofweek", "dayofweek", (days) => weekdayOf(days + 1) + 1),
  weekday: ofDate("weekday", "weekday", weekdayOf),
  // An ISO week belongs to the year that holds its Thursday.
  weekofyear: ofDate("weekofyear", undefined, (days) => Math.ceil(dayOfYear(days - weekdayOf(days) + 3) / 7)),
  hour: ofTime("hour", 3600, 24),
  minute: ofTime("minute", 60, 60),
  second: ofTime("second", 1, 60),
};

/** The spellings that `extract` takes for each field. */
const FIELD_NAMES: Readonly<Record<string, RegExp>> = {
  year: /^(y|years?|yrs?)$/i,
  quarter: /^(quarter|qtr)$/i,
  month: /^(mons?|months?)$/i,
  weekofyear: /^(w|weeks?)$/i,
  day: /^(d|days?)$/i,
  dayofweek: /^(dayofweek|dow)$/i,
  dayofyear: /^doy$/i,
  hour: /^(h|hours?|hrs?)$/i,
  minute: /^(m|mins?|minutes?)$/i,
  second: /^(s|secs?|seconds?)$/i,
};

function datePart([unit, source]: Node[], context: Context): Node {
  const text = constantText("extract", unit!, context) ?? "";
  const name = Object.keys(FIELD_NAMES).find((field) => FIELD_NAMES[field]!.test(text));
  if (isInterval(source!.type)) throw unsupported("extract from an interval");
  if (!name) throw unsupported(`extract of the field ${quoted(text)}`);
  if (name !== "second") return FIELDS[name]![2]([source!], context);
  const operand = asTimestamp("extract", source!, context);
  return scalar("extract", decimal(8, 6), [operand], (micros: bigint) => {
    const local = toLocal(micros, zoneFor(operand.type, context));
    return local - floorDiv(local, 60_000_000n) * 60_000_000n;
  });
}

/** A week is 0. */
const MONTHS_IN = new Map(Object.entries({ week: 0, month: 1, mon: 1, mm: 1, quarter: 3, year: 12, yyyy: 12, yy: 12 }));

function dateTruncation(unit: string): ((days: number) => number) | undefined {
  const months = MONTHS_IN.get(unit.toLowerCase());
  if (months === undefined) return undefined;
  if (months === 0) return (days) => days - weekdayOf(days);
  return (days) => {
    const [year, month] = civilFromDays(days);
    return daysFromCivil(year, month - ((month - 1) % months), 1);
  };
}

const TIME_UNITS = new Map([
  ["day", MICROS_PER_DAY],
  ["dd", MICROS_PER_DAY],
  ["hour", 3_600_000_000n],
  ["minute", 60_000_000n],
  ["second", MICROS_PER_SECOND],
  ["millisecond", 1000n],
  ["microsecond", 1n],
]);

function timestampTruncation(unit: string, zone: TimeZone): ((instant: bigint) => bigint) | undefined {
  const size = TIME_UNITS.get(unit.toLowerCase());
  if (size) return (instant) => adjustLocal(instant, zone, (local) => floorDiv(local, size) * size);
  const truncate = dateTruncation(unit);
  return truncate && ((instant) => toInstant(BigInt(truncate(daysOf(toLocal(instant, zone)))) * MICROS_PER_DAY, zone));
}

function trunc([date, unit]: Node[], context: Context): Node {
  const args = [asDate("trunc", date!, context), coerce("trunc", unit!, STRING, context)];
  const truncation = lastCompiled(dateTruncation);
  const monotone = Boolean(dateTruncation(String(constantValue(args[1]!))));
  return scalar("trunc", DATE, args, (days: number, name: string) => truncation(name)?.(days) ?? null, { monotone });
}

function dateTrunc([unit, timestamp]: Node[], context: Context): Node {
  const args = [coerce("date_trunc", unit!, STRING, context), coerce("date_trunc", timestamp!, TIMESTAMP, context)];
  const truncation = lastCompiled((name) => timestampTruncation(name, context.zone));
  const known = String(constantValue(args[0]!)).toLowerCase();
  const compute = (name: string, instant: bigint): number | bigint | null => {
    const result = truncation(name)?.(instant);
    return result === undefined ? null : checked("date_trunc", result, TIMESTAMP);
  };
  if (!context.zone.isFixed || !truncation(known)) return scalar("date_trunc", TIMESTAMP, args, compute);
  const span = constant(LONG, TIME_UNITS.get(known) ?? BigInt(-MONTHS_IN.get(known)!));
  const traits = { ...inZone("truncate", context.zone, true), monotone: true };
  return scalar("date_trunc", TIMESTAMP, [args[1]!, span], (instant: bigint) => compute(known, instant), traits);
}

/** Compiles a constant pattern now, so that a bad one is refused before any row is read. */
function compiled<Compiled>(pattern: Node, compile: (pattern: string) => Compiled): (pattern: string) => Compiled {
  const cached = lastCompiled(compile);
  const text = constantValue(pattern);
  if (typeof text === "string") cached(text);
  return cached;
}

function dateFormat([timestamp, format]: Node[], context: Context): Node {
  const args = [coerce("date_format", timestamp!, TIMESTAMP, context), coerce("date_format", format!, STRING, context)];
  const printer = compiled(args[1]!, (pattern) => patternPrinter(pattern, context.zone));
  return scalar("date_format", STRING, args, (instant: bigint, pattern: string) => printer(pattern)(instant));
}

function parseAs(name: string, type: DataType, [value, format]: Node[], context: Context): Node {
  if (!format || isDatetime(value!.type)) return cast(value!, type, context);
  const args = [value!, format].map((node) => coerce(name, node, STRING, context));
  const reader = compiled(args[1]!, (pattern) => patternReader(pattern, zoneFor(type, context), isInstant(type)));
  return scalar(name, type, args, (text: string, pattern: string) => {
    const micros = reader(pattern)(text);
    if (micros !== undefined) return checked(name, micros, type);
    const message = `${quoted(text)} does not match the pattern ${quoted(pattern)}. Use try_to_timestamp to get NULL.`;
    throw new VarveError("CAST_INVALID_INPUT", message, { value: text, pattern });
  });
}

const DAY_NAMES = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

function nextDay(days: number, name: string): number {
  const weekday = DAY_NAMES.findIndex((day) =>
    [2, 3, 9].some((length) => day.slice(0, length).toUpperCase() === name.toUpperCase()),
  );
  if (weekday < 0) throw invalidArgument("next_day", `${quoted(name)} is no day of the week`);
  return days + 1 + ((weekday - weekdayOf(days) + 6) % 7);
}

function toDate(args: Node[], context: Context): Node {
  return cast(args.length === 1 ? args[0]! : parseAs("to_date", TIMESTAMP, args, context), DATE, context);
}

const DEFAULT_PATTERN = "yyyy-MM-dd HH:mm:ss";

function unixTimestamp([value, format]: Node[], context: Context): Node {
  const args = [value ?? constant(TIMESTAMP, context.now), format ?? constant(STRING, DEFAULT_PATTERN)];
  // Spark counts a time with no zone as if it were in UTC.
  const type = args[0]!.type.kind === "timestamp" ? args[0]!.type : TIMESTAMP;
  const instant = parseAs("unix_timestamp", type, args, context);
  return scalar("unix_timestamp", LONG, [instant], (micros: bigint) => micros / MICROS_PER_SECOND);
}

function fromUnixTime([seconds, format]: Node[], context: Context): Node {
  const instant = cast(coerce("from_unixtime", seconds!, LONG, context), TIMESTAMP, context);
  return dateFormat([instant, format ?? constant(STRING, DEFAULT_PATTERN)], context);
}

/** `timestamp_seconds` and `unix_seconds`, and the like. */
function epochFunctions(unit: string, micros: bigint): Definitions {
  const [from, to] = [`timestamp_${unit}`, `unix_${unit}`];
  const fromEpoch = ([count]: Node[], context: Context): Node => {
    if (!isIntegral(count!.type) && count!.type.kind !== "null") throw mismatch(from, [count!]);
    return scalar(from, TIMESTAMP, [cast(count!, LONG, context)], (value: bigint) =>
      checked(from, value * micros, LONG),
    );
  };
  return { [from]: [1, 1, fromEpoch], ...simple(to, [TIMESTAMP], LONG, (value: bigint) => floorDiv(value, micros)) };
}

function makeDate(year: number, month: number, day: number): number {
  const days = validDays(year, month, day);
  if (days === undefined) throw invalidArgument("make_date", `${year}-${month}-${day} is not a date`);
  return days;
}

function zoneShift(name: string, shift: (micros: bigint, zone: TimeZone) => bigint): Definitions {
  const zone = lastCompiled(timeZoneOf);
  return simple(name, [TIMESTAMP, STRING], TIMESTAMP, (micros: bigint, zoneName: string) =>
    checked(name, shift(micros, zone(zoneName)), TIMESTAMP),
  );
}

const currentTimestamp: Definition = [0, 0, (_, { now }) => constant(TIMESTAMP, now)];
const currentDate: Definition = [0, 0, (_, { now, zone }) => constant(DATE, daysOf(toLocal(now, zone)))];

export const DATE_FUNCTIONS: Definitions = {
  ...FIELDS,
  date_part: [2, 2, datePart],
  datepart: [2, 2, datePart],
  last_day: ofDate("last_day", undefined, lastDay, false, DATE),
  trunc: [2, 2, trunc],
  date_trunc: [2, 2, dateTrunc],
  date_format: [2, 2, dateFormat],
  to_date: [1, 2, toDate],
  ...simple("dayname", [DATE], STRING, (days: number) => DAY_NAMES[weekdayOf(days)]!.slice(0, 3)),
  ...simple("monthname", [DATE], STRING, (days: number) => MONTH_NAMES[civilFromDays(days)[1] - 1]!),
  ...simple("next_day", [DATE, STRING], DATE, nextDay),
  to_timestamp: [1, 2, (args, context) => parseAs("to_timestamp", TIMESTAMP, args, context)],
  to_timestamp_ltz: [1, 2, (args, context) => parseAs("to_timestamp_ltz", TIMESTAMP, args, context)],
  to_timestamp_ntz: [1, 2, (args, context) => parseAs("to_timestamp_ntz", TIMESTAMP_NTZ, args, context)],
  try_to_timestamp: [
    1,
    2,
    (args, context) => {
      const parsed = parseAs("try_to_timestamp", TIMESTAMP, args, context);
      return parsed === args[0] ? parsed : orNull(parsed);
    },
  ],
  unix_timestamp: [0, 2, unixTimestamp],
  to_unix_timestamp: [1, 2, unixTimestamp],
  from_unixtime: [1, 2, fromUnixTime],
  ...epochFunctions("seconds", MICROS_PER_SECOND),
  ...epochFunctions("millis", 1000n),
  ...epochFunctions("micros", 1n),
  ...simple("unix_date", [DATE], INT, Number),
  ...simple("date_from_unix_date", [INT], DATE, Number),
  ...simple("make_date", [INT, INT, INT], DATE, makeDate),
  ...zoneShift("from_utc_timestamp", toLocal),
  ...zoneShift("to_utc_timestamp", toInstant),
  current_timestamp: currentTimestamp,
  now: currentTimestamp,
  current_date: currentDate,
  curdate: currentDate,
  localtimestamp: [0, 0, (_, { now, zone }) => constant(TIMESTAMP_NTZ, toLocal(now, zone))],
};
