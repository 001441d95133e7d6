import { floorDiv, parseOffset, parseTimestamp, TICKS_PER_SECOND } from "./calendar.ts";
import { VarveError } from "./errors.ts";

/** Offsets are seconds east of UTC. */
export interface TimeZone {
  offsetAt(epochSeconds: number): number;
  /** As in Spark, a wall-clock time that a change of offset skips or repeats takes the offset from before it. */
  offsetOfLocal(localSeconds: number): number;
}

const DAY = 86_400;
/** The range of `Date`, less a margin. */
const MAX_SECONDS = 8.6e12;
const zones = new Map<string, TimeZone>();

function namedZone(name: string): TimeZone {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
  } catch (cause) {
    const message = `"${name}" is not a time zone. Use a name such as Europe/Paris, or an offset such as +02:00.`;
    throw new VarveError("INVALID_OPTION", message, { option: "timeZone", timeZone: name, cause });
  }
  const lookUp = (seconds: number): number => {
    const text = format.format(Math.max(-MAX_SECONDS, Math.min(MAX_SECONDS, seconds)) * 1000);
    return parseOffset(text.slice(text.indexOf("GMT") + 3).replace("\u2212", "-") || "Z")!;
  };
  // Intl takes microseconds for each answer, so remember the offset at each midnight.
  const midnights = new Map<number, number>();
  const atMidnight = (day: number): number => {
    if (midnights.size > 100_000) midnights.clear();
    if (!midnights.has(day)) midnights.set(day, lookUp(day * DAY));
    return midnights.get(day)!;
  };
  const offsetAt = (seconds: number): number => {
    const day = Math.floor(seconds / DAY);
    const offset = atMidnight(day);
    return offset === atMidnight(day + 1) ? offset : lookUp(seconds);
  };
  const offsetOfLocal = (local: number): number => {
    const before = offsetAt(local - DAY);
    const after = offsetAt(local + DAY);
    if (before === after || offsetAt(local - before) === before) return before;
    return offsetAt(local - after) === after ? after : before;
  };
  return { offsetAt, offsetOfLocal };
}

/** A zone by its IANA name, or a fixed offset such as `+05:30`. */
export function timeZoneOf(name: string): TimeZone {
  let zone = zones.get(name);
  if (zone === undefined) {
    const offset = parseOffset(name);
    zone = offset === undefined ? namedZone(name) : { offsetAt: () => offset, offsetOfLocal: () => offset };
    zones.set(name, zone);
  }
  return zone;
}

/** Reads an ISO timestamp as nanoseconds from the epoch. One that states no offset is taken in `timeZone`. */
export function parseInstant(text: string, timeZone = "UTC"): bigint | undefined {
  const parsed = parseTimestamp(text);
  if (parsed === undefined) return undefined;
  const perSecond = TICKS_PER_SECOND.nano;
  const offset = parsed.offsetSeconds ?? timeZoneOf(timeZone).offsetOfLocal(Number(floorDiv(parsed.nanos, perSecond)));
  return parsed.nanos - BigInt(offset) * perSecond;
}
