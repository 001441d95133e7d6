import { VarveError } from "@varve/base";
import { daysFromCivil, type FixedColumn, floorDiv, isValid, TICKS_PER_SECOND } from "@varve/columnar";
import type { LegacyCalendar } from "./legacy-calendar.ts";

/** 1582-10-15, before which Spark's legacy calendar is the Julian one. */
const GREGORIAN_START_DAY = -141_427;
/** 1900-01-01, before which its zone offsets differ too. */
const MODERN_ZONES_DAY = -25_567;
/** 1 March of the year 0 in the Julian calendar. */
const JULIAN_MARCH_OF_ZERO = -719_470;

function ticksPerDay(column: FixedColumn): bigint {
  return column.type.kind === "timestamp" ? BigInt(TICKS_PER_SECOND[column.type.unit]) * 86_400n : 1n;
}

/** Stored values below this may not mean what they seem to. */
export function firstModernValue(column: FixedColumn): number | bigint {
  return column.type.kind === "date" ? GREGORIAN_START_DAY : BigInt(MODERN_ZONES_DAY) * ticksPerDay(column);
}

/** The Gregorian day with the year, month and day that `day` has in the Julian calendar. A lost 29 February is 1 March. */
function relabel(day: number): number {
  if (day >= GREGORIAN_START_DAY) return day;
  const sinceZero = day - JULIAN_MARCH_OF_ZERO;
  const year = Math.floor((4 * sinceZero + 3) / 1461);
  return daysFromCivil(year, 3, 1) + sinceZero - Math.floor((1461 * year) / 4);
}

/**
 * Gives old values the dates that their writer meant. That is exact for dates, and for timestamps written in UTC.
 * Other timestamps before 1900 depend on an old JVM's zone tables, and are refused.
 */
export function convertLegacyCalendar(column: FixedColumn, calendar: LegacyCalendar): FixedColumn {
  const firstModern = firstModernValue(column);
  const perDay = ticksPerDay(column);
  let values: FixedColumn["values"] | undefined;
  for (let row = 0; row < column.length; row++) {
    const value = column.values[row]!;
    if (value >= firstModern || !isValid(column, row)) continue;
    if (!calendar.certain || (typeof value === "bigint" && !calendar.writtenInUtc)) throw ambiguous(column);
    values ??= column.values.slice();
    if (typeof value === "number") values[row] = relabel(value);
    else {
      const day = Number(floorDiv(value, perDay));
      values[row] = value + BigInt(relabel(day) - day) * perDay;
    }
  }
  return values === undefined ? column : { ...column, values };
}

function ambiguous(column: FixedColumn): VarveError {
  const what = column.type.kind === "date" ? "a date before 1582-10-15" : "a timestamp before 1900";
  return new VarveError("UNSUPPORTED_FEATURE", `it holds ${what} in Spark's legacy calendar, whose meaning is unsure`, {
    feature: "legacy calendar",
    nextStep:
      "Rewrite the file with Spark, with datetimeRebaseModeInWrite and int96RebaseModeInWrite set to CORRECTED.",
  });
}
