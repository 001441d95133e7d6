import { isBatch, VarveError } from "@varve/columnar";

/** Far beyond any schema or variant, so that only a value that holds itself gets there. */
const MAX_DEPTH = 1000;

function copyOf(value: unknown, depth: number): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_DEPTH)
    throw new VarveError("INVALID_VALUE", `A row is nested more than ${MAX_DEPTH} deep, or holds itself.`);
  if (Object.getPrototypeOf(value) === Object.prototype) {
    const copy: Record<string, unknown> = { ...value };
    for (const name in copy) if (typeof copy[name] === "object") copy[name] = copyOf(copy[name], depth + 1);
    return copy;
  }
  if (Array.isArray(value)) return value.map((element) => copyOf(element, depth + 1));
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof Map)
    return new Map(Array.from(value, ([key, entry]) => [copyOf(key, depth + 1), copyOf(entry, depth + 1)]));
  // A Buffer's own `slice` shares its bytes.
  if (ArrayBuffer.isView(value) && !(value instanceof DataView)) return Uint8Array.prototype.slice.call(value);
  return value;
}

/** Rows wait for their chunk to fill, and meanwhile a source may refill what it has just given. */
export function detached(item: unknown): unknown {
  if (Array.isArray(item)) return item.map((inner) => (isBatch(inner) ? inner : copyOf(inner, 0)));
  return isBatch(item) ? { ...item, columns: [...item.columns] } : copyOf(item, 0);
}
