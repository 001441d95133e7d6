import { floorDiv, type TimeZone, UTC } from "@varve/columnar";

export const MICROS_PER_SECOND = 1_000_000n;
export const MICROS_PER_DAY = 86_400_000_000n;

export const secondsOf = (micros: bigint): number => Number(floorDiv(micros, MICROS_PER_SECOND));
export const daysOf = (micros: bigint): number => Number(floorDiv(micros, MICROS_PER_DAY));

export function toLocal(instant: bigint, zone: TimeZone): bigint {
  return zone === UTC ? instant : instant + BigInt(zone.offsetAt(secondsOf(instant))) * MICROS_PER_SECOND;
}

export function toInstant(local: bigint, zone: TimeZone): bigint {
  return zone === UTC ? local : local - BigInt(zone.offsetOfLocal(secondsOf(local))) * MICROS_PER_SECOND;
}

/** Changes the wall clock of an instant. Where the new reading occurs twice, the old offset is kept if it can be. */
export function adjustLocal(instant: bigint, zone: TimeZone, adjust: (local: bigint) => bigint): bigint {
  const offset = toLocal(instant, zone) - instant;
  const local = adjust(instant + offset);
  return toLocal(local - offset, zone) === local ? local - offset : toInstant(local, zone);
}
