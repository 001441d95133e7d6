// What copied values hold, read from their tags, with no object made for each.
import { newBitmap, setBit } from "./bitmap.ts";
import type { Bitmap } from "./column.ts";
import { isRecord } from "./place.ts";
import { ARRAY, HELD, MAP, OBJECT, UNDEFINED } from "./slots.ts";
import type { ValueCopies } from "./value-copies.ts";

/** A kind is a tag, or for a held value one of these. */
const [TEXT, BOOLEAN, BIGINT, UNIQUE] = [MAP + 1, MAP + 2, MAP + 3, MAP + 4];

function heldKind(value: unknown): number {
  if (typeof value === "string") return TEXT;
  if (typeof value === "boolean") return BOOLEAN;
  return typeof value === "bigint" ? BIGINT : UNIQUE;
}

function addOwners(rows: Set<number>, { tags, numbers }: ValueCopies, entries: readonly number[]): void {
  let row = 0;
  for (const entry of entries) {
    while ((tags[row] !== ARRAY && tags[row] !== MAP) || numbers[row]! <= entry) row++;
    rows.add(row);
  }
}

/**
 * In order, the rows in which some part first holds a kind of value. Names, types and conflicts between types all show
 * first in one of them. A value that was copied whole may hold anything, so its row is always there.
 */
export function tellingRows(copies: ValueCopies): number[] {
  const { tags, held } = copies;
  const rows = new Set<number>();
  for (let row = 0, met = 0; row < tags.length; row++) {
    const kind = tags[row] === HELD ? heldKind(held[row]) : tags[row]!;
    if (kind === 0 || (met & (1 << kind) && kind !== UNIQUE)) continue;
    met |= 1 << kind;
    rows.add(row);
  }
  for (const member of copies.members) for (const row of tellingRows(member)) rows.add(row);
  for (const part of copies.entries) addOwners(rows, copies, tellingRows(part));
  return [...rows].sort((left, right) => left - right);
}

/** The rows that give a name, in any case, a value or null. */
export function rowsGiving({ tags, held, names, members }: ValueCopies, length: number, name: string): Bitmap {
  const folded = name.toLowerCase();
  const isNamed = (key: string): boolean => key.toLowerCase() === folded;
  const given = newBitmap(length);
  for (const member of members.filter((_, place) => isNamed(names[place]!))) {
    for (let row = Math.min(length, member.tags.length) - 1; row >= 0; row--)
      if (member.tags[row]! > UNDEFINED && tags[row] === OBJECT) setBit(given, row);
  }
  for (let row = tags.indexOf(HELD); row >= 0; row = tags.indexOf(HELD, row + 1)) {
    const whole = held[row];
    if (isRecord(whole) && Object.keys(whole).some((key) => whole[key] !== undefined && isNamed(key)))
      setBit(given, row);
  }
  return given;
}
