// Puts together again the values that were taken apart as they were copied.
import { ABSENT, ARRAY, DATE, HELD, MAP, NULL, NUMBER, OBJECT } from "./slots.ts";
import type { ValueCopies } from "./value-copies.ts";

function objectMaker(copies: ValueCopies, length: number): (row: number) => object {
  const { held, prototype } = copies;
  const places = new Map(copies.names.map((name, place) => [name, place]));
  const members = copies.names.flatMap((name, place) => {
    const { tags } = copies.members[place]!;
    return tags.length === 0 ? [] : { name, place, tags };
  });
  const values = copies.members.map((member) => (member.tags.length === 0 ? [] : restoreValues(member, length)));
  const isPlain = prototype === Object.prototype || prototype === null;
  const put = (object: Record<string, unknown>, name: string, value: unknown): void => {
    if (name !== "__proto__") object[name] = value;
    else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true });
  };
  return (row) => {
    const object: Record<string, unknown> = {};
    const order = held[row] as readonly string[] | undefined;
    if (order) for (const name of order) put(object, name, values[places.get(name)!]![row]);
    else for (const { name, place, tags } of members) if (tags[row]) put(object, name, values[place]![row]);
    // The class stays, since a getter of it that names a column must still be refused.
    return isPlain ? object : Object.setPrototypeOf(object, prototype!);
  };
}

/** The first `length` values, whole. */
export function restoreValues(copies: ValueCopies, length: number): unknown[] {
  const { tags, numbers, held } = copies;
  const objectAt = copies.prototype === undefined ? undefined : objectMaker(copies, length);
  const [values, keys] = copies.entries.map((part) => restoreValues(part, copies.entryCount));
  const restored: unknown[] = [];
  for (let row = 0, start = 0; row < length; row++) {
    const tag = row < tags.length ? tags[row] : ABSENT;
    let value: unknown;
    if (tag === HELD) value = held[row];
    else if (tag === NUMBER) value = numbers[row];
    else if (tag === NULL) value = null;
    else if (tag === DATE) value = new Date(numbers[row]!);
    else if (tag === OBJECT) value = objectAt!(row);
    else if (tag === ARRAY || tag === MAP) {
      const own = values!.slice(start, numbers[row]);
      value = tag === ARRAY ? own : new Map(own.map((entry, at) => [keys![start + at], entry]));
      start += own.length;
    }
    restored.push(value);
  }
  return restored;
}
