import { VarveError } from "@varve/base";
import { floorDiv, parseOffset, parseTimestamp, TICKS_PER_SECOND } from "./calendar.ts";

/** Offsets are seconds east of UTC. */
export interface TimeZone {
  /** The offset never changes, so local time never runs backward. */
  readonly isFixed: boolean;
  offsetAt(epochSeconds: number): number;
  /** As in Spark, a wall-clock time that a change of offset skips or repeats takes the offset from before it. */
  offsetOfLocal(localSeconds: number): number;
}

const DAY = 86_400;
/** The range of `Date`, less a margin. */
const MAX_SECONDS = 8.6e12;
const OFFSET = /^(?:UTC|GMT|UT)?([+-])(?:(\d\d?)(?::(\d\d?)(?::(\d\d))?)?|(\d\d)(\d\d)(\d\d)?)$/;
/** Java takes these for offsets, and `Intl` for regions with a history. */
const FIXED_NAMES: Readonly<Record<string, string>> = { EST: "-05:00", MST: "-07:00", HST: "-10:00" };
const regions = new Map<string, TimeZone>();
const optionZones = new Map<string, TimeZone>();

/** Every name of UTC gives this one object. */
export const UTC: TimeZone = { isFixed: true, offsetAt: () => 0, offsetOfLocal: () => 0 };

function regionNamed(name: string): TimeZone | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
  } catch {
    return undefined;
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
  const region = { isFixed: false, offsetAt, offsetOfLocal };
  regions.set(name, region);
  return region;
}

/** Undefined unless the name is a region, UTC or an offset, as Spark spells them. */
export function findTimeZone(name: string): TimeZone | undefined {
  if (/^(Z|UTC|GMT|UT|E(tc|TC)\/UTC)$/.test(name)) return UTC;
  const [, sign, ...digits] = OFFSET.exec(Object.hasOwn(FIXED_NAMES, name) ? FIXED_NAMES[name]! : name) ?? [];
  if (!sign) return regions.get(name) ?? (/^[A-Z][\w/+-]+$/.test(name) ? regionNamed(name) : undefined);
  const [hours = 0, minutes = 0, seconds = 0] = digits.filter(Boolean).map(Number);
  const size = hours * 3600 + minutes * 60 + seconds;
  if (minutes >= 60 || seconds >= 60 || size > 18 * 3600) return undefined;
  const offset = sign === "-" ? 0 - size : size;
  return { isFixed: true, offsetAt: () => offset, offsetOfLocal: () => offset };
}

/** The zone that an option names. Unlike one in SQL text, it may be in any case. */
export function timeZoneOf(name: string): TimeZone {
  let zone = optionZones.get(name);
  if (zone) return zone;
  zone = typeof name === "string" ? findTimeZone(name.toUpperCase()) : undefined;
  if (zone === undefined) {
    const message = `"${name}" is not a time zone. Use a name such as Europe/Paris, or an offset such as +02:00.`;
    throw new VarveError("INVALID_OPTION", message, { option: "timeZone", timeZone: name });
  }
  optionZones.set(name, zone);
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
