import { ValueCopier } from "./copy-value.ts";
import { JsonNumber } from "./json-number.ts";
import { isRecord } from "./place.ts";

/** Deeper than any schema or expression may be, so what lies below is refused later anyway. */
const MAX_DEPTH = 600;

/** The names that an object has by inheritance, other than methods. */
function* inheritedNames(value: object): Generator<string> {
  let above: object | null = Object.getPrototypeOf(value);
  for (; above !== null && above !== Object.prototype; above = Object.getPrototypeOf(above)) {
    for (const [name, property] of Object.entries(Object.getOwnPropertyDescriptors(above)))
      if (typeof property.value !== "function" && name !== "__proto__") yield name;
  }
}

/**
 * A call's options as they are now, so that the caller may change or reuse them while the call runs.
 * @param usedAsGiven Names the top-level options that are not data, such as a store, and are not copied.
 */
export function copyOptions<Options>(options: Options, usedAsGiven: readonly string[] = []): Options {
  const copies = new Map<object, object>();
  const copyOf = (value: unknown, depth: number): unknown => {
    if (typeof value !== "object" || value === null || depth > MAX_DEPTH || value instanceof JsonNumber) return value;
    if (copies.has(value)) return copies.get(value);
    const inner = (item: unknown): unknown => copyOf(item, depth + 1);
    if (Array.isArray(value)) {
      const items: unknown[] = [];
      copies.set(value, items);
      for (const item of value) items.push(inner(item));
      return items;
    }
    if (value instanceof Map) return new Map(Array.from(value, ([key, entry]) => [inner(key), inner(entry)]));
    if (value instanceof Set) return new Set(Array.from(value, inner));
    if (!isRecord(value)) return new ValueCopier().copy(value);
    // A symbol marks what Varve made itself and nothing changes, such as the result of a `sql` template.
    if (depth > 0 && Object.getOwnPropertySymbols(value).length > 0) return value;
    const copy: object = Object.create(Object.getPrototypeOf(value));
    copies.set(value, copy);
    const take = (name: string, enumerable: boolean): void => {
      const taken = depth === 0 && usedAsGiven.includes(name) ? value[name] : inner(value[name]);
      Object.defineProperty(copy, name, { value: taken, enumerable, writable: true, configurable: true });
    };
    for (const name of inheritedNames(value)) take(name, false);
    for (const name of Object.keys(value)) take(name, true);
    return copy;
  };
  return copyOf(options, 0) as Options;
}
