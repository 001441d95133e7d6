import { floorDiv, timeZoneOf, VarveError } from "@varve/columnar";

export const MICROS_PER_SECOND = 1_000_000n;
export const MICROS_PER_DAY = 86_400_000_000n;

/** Offsets from UTC in seconds. */
export interface Zone {
  /** The offset never changes, so local time never runs backward. */
  readonly isFixed: boolean;
  offsetAt(epochSeconds: number): number;
  offsetOfLocal(localSeconds: number): number;
}

const fixedZone = (offset: number): Zone => ({ isFixed: true, offsetAt: () => offset, offsetOfLocal: () => offset });

export const UTC: Zone = { isFixed: true, offsetAt: () => 0, offsetOfLocal: () => 0 };

const OFFSET = /^(?:UTC|GMT|UT)?([+-])(?:(\d\d?)(?::(\d\d?)(?::(\d\d))?)?|(\d\d)(\d\d)(\d\d)?)$/;

/** Java takes these for offsets, and `Intl` for regions with a history. */
const FIXED_NAMES = new Map([
  ["EST", "-05:00"],
  ["MST", "-07:00"],
  ["HST", "-10:00"],
]);

/** Undefined unless the name is a region, UTC or an offset, as Spark spells them. */
export function findZone(name: string): Zone | undefined {
  if (/^(Z|UTC|GMT|UT|Etc\/UTC)$/.test(name)) return UTC;
  const [, sign, ...digits] = OFFSET.exec(FIXED_NAMES.get(name) ?? name) ?? [];
  if (sign) {
    const [hours = 0, minutes = 0, seconds = 0] = digits.filter(Boolean).map(Number);
    const offset = hours * 3600 + minutes * 60 + seconds;
    return minutes < 60 && seconds < 60 && offset <= 18 * 3600 ? fixedZone(sign === "-" ? -offset : offset) : undefined;
  }
  if (!/^[A-Z][\w/+-]+$/.test(name)) return undefined;
  try {
    const region = timeZoneOf(name);
    return { isFixed: false, offsetAt: (at) => region.offsetAt(at), offsetOfLocal: (at) => region.offsetOfLocal(at) };
  } catch {
    return undefined;
  }
}

export function zoneOf(name: string): Zone {
  // An option takes any case, as it does where rows are converted. In SQL, a zone's case counts, as in Spark.
  const zone = findZone(name) ?? findZone(name.toUpperCase());
  if (zone) return zone;
  const message = `There is no time zone "${name}". Use a name such as Europe/Oslo, UTC, or an offset such as +05:30.`;
  throw new VarveError("INVALID_OPTION", message, { option: "timeZone", timeZone: name });
}

export const secondsOf = (micros: bigint): number => Number(floorDiv(micros, MICROS_PER_SECOND));
export const daysOf = (micros: bigint): number => Number(floorDiv(micros, MICROS_PER_DAY));

export function toLocal(instant: bigint, zone: Zone): bigint {
  return zone === UTC ? instant : instant + BigInt(zone.offsetAt(secondsOf(instant))) * MICROS_PER_SECOND;
}

export function toInstant(local: bigint, zone: Zone): bigint {
  return zone === UTC ? local : local - BigInt(zone.offsetOfLocal(secondsOf(local))) * MICROS_PER_SECOND;
}

/** Changes the wall clock of an instant. Where the new reading occurs twice, the old offset is kept if it can be. */
export function adjustLocal(instant: bigint, zone: Zone, adjust: (local: bigint) => bigint): bigint {
  const offset = toLocal(instant, zone) - instant;
  const local = adjust(instant + offset);
  return toLocal(local - offset, zone) === local ? local - offset : toInstant(local, zone);
}
