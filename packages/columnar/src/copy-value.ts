import { JsonNumber } from "./json-number.ts";
import { isRecord } from "./place.ts";

/** Deeper than any schema or variant may be, so a value that gets there is refused later anyway. */
const MAX_DEPTH = 1100;
/** What a value takes besides its text or bytes. */
export const VALUE_BYTES = 8;

class TooDeep extends Error {}

/** Copies rows and other plain data at every depth, so that the caller may change or reuse the original. */
export class ValueCopier {
  /** About how much memory the copies so far take as columns. The owner may reset it. */
  bytes = 0;
  /** Whether it has met a value that holds itself, so that the whole input will be refused. */
  hasMetCycle = false;

  /** A value that holds itself comes back as it is, for the code that reads it to refuse with its place. */
  copy<Value>(value: Value): Value {
    try {
      return this.#copy(value, 0) as Value;
    } catch (error) {
      if (!(error instanceof TooDeep)) throw error;
      this.hasMetCycle = true;
      return value;
    }
  }

  #copy(value: unknown, depth: number): unknown {
    this.bytes += typeof value === "string" ? VALUE_BYTES + value.length : VALUE_BYTES;
    if (typeof value !== "object" || value === null) return value;
    if (depth > MAX_DEPTH) throw new TooDeep();
    const prototype: object | null = Object.getPrototypeOf(value);
    if (prototype === Object.prototype) return this.#copyFields(value, depth);
    if (Array.isArray(value)) return value.map((element) => this.#copy(element, depth + 1));
    if (value instanceof Date) return new Date(value.getTime());
    if (value instanceof Map) {
      const copy = new Map<unknown, unknown>();
      for (const [key, entry] of value) copy.set(this.#copy(key, depth + 1), this.#copy(entry, depth + 1));
      return copy;
    }
    if (ArrayBuffer.isView(value) && !(value instanceof DataView)) {
      this.bytes += value.byteLength;
      // A Buffer's own `slice` shares its bytes.
      return Uint8Array.prototype.slice.call(value);
    }
    if (!isRecord(value) || value instanceof JsonNumber) return value;
    // The class stays, since a getter of it that names a column must still be refused.
    const copy = this.#copyFields(value, depth);
    return prototype === null ? copy : Object.setPrototypeOf(copy, prototype);
  }

  #copyFields(value: object, depth: number): object {
    const copy: Record<string, unknown> = { ...value };
    let bytes = 0;
    for (const name in copy) {
      const field = copy[name];
      if (typeof field === "object") copy[name] = this.#copy(field, depth + 1);
      else bytes += typeof field === "string" ? VALUE_BYTES + field.length : VALUE_BYTES;
    }
    this.bytes += bytes;
    return copy;
  }
}

/**
 * Whether an iterable holds its items, as an array, a Set or `map.values()` does, rather than making each when asked.
 * Such items are all given at the time of the call.
 */
export function isCollection(items: unknown): items is Iterable<unknown> {
  if (typeof items !== "object" || items === null || ArrayBuffer.isView(items)) return false;
  if (!(Symbol.iterator in items) || Symbol.asyncIterator in items) return false;
  const { length, size } = items as { length?: unknown; size?: unknown };
  if (typeof length === "number" || typeof size === "number") return true;
  return /^\[object (Array|Map|Set) Iterator]$/.test(Object.prototype.toString.call(items));
}
