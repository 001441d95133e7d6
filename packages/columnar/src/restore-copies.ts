// Puts together again the values that were taken apart as they were copied.
import { ABSENT, ARRAY, DATE, HELD, MAP, NULL, NUMBER, OBJECT } from "./slots.ts";
import type { ValueCopies } from "./value-copies.ts";

type Restore = (row: number) => unknown;

function put(object: Record<string, unknown>, name: string, value: unknown): void {
  if (name !== "__proto__") object[name] = value;
  else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true });
}

function objectRestorer({ held, prototype, names, members }: ValueCopies): Restore {
  const used = members.flatMap((member, place) =>
    member.tags.length === 0 ? [] : { name: names[place]!, tags: member.tags, restore: restorer(member) },
  );
  const byName = new Map(used.map(({ name, restore }) => [name, restore]));
  const isPlain = prototype === Object.prototype || prototype === null;
  return (row) => {
    const object: Record<string, unknown> = {};
    const order = held[row] as readonly string[] | undefined;
    if (order) for (const name of order) put(object, name, byName.get(name)?.(row));
    else for (const { name, tags, restore } of used) if (tags[row]) put(object, name, restore(row));
    // The class stays, since a getter of it that names a column must still be refused.
    return isPlain ? object : Object.setPrototypeOf(object, prototype!);
  };
}

function listRestorer({ tags, numbers, entries }: ValueCopies): Restore {
  const [valueAt, keyAt] = entries.map(restorer);
  return (row) => {
    let before = row - 1;
    while (before >= 0 && tags[before] !== tags[row]) before--;
    const start = before < 0 ? 0 : numbers[before]!;
    const values: unknown[] = [];
    for (let at = start; at < numbers[row]!; at++) values.push(valueAt!(at));
    return keyAt ? new Map(values.map((value, at) => [keyAt(start + at), value])) : values;
  };
}

/** Gives any row's value, whole. */
export function restorer(copies: ValueCopies): Restore {
  const { tags, numbers, held } = copies;
  const objectAt = copies.prototype === undefined ? undefined : objectRestorer(copies);
  const listAt = copies.entries.length === 0 ? undefined : listRestorer(copies);
  return (row) => {
    const tag = row < tags.length ? tags[row] : ABSENT;
    if (tag === HELD) return held[row];
    if (tag === NUMBER) return numbers[row];
    if (tag === NULL) return null;
    if (tag === DATE) return new Date(numbers[row]!);
    if (tag === OBJECT) return objectAt!(row);
    return tag === ARRAY || tag === MAP ? listAt!(row) : undefined;
  };
}

/** The first `length` values, whole. */
export function restoreValues(copies: ValueCopies, length: number): unknown[] {
  const restore = restorer(copies);
  const restored: unknown[] = [];
  for (let row = 0; row < length; row++) restored.push(restore(row));
  return restored;
}
