/** A value as Varve's rows hold it: a long is a bigint; decimals, dates and timestamps are strings. */
export type ExactValue =
  null | boolean | number | bigint | string | Uint8Array | ExactValue[] | Map<ExactValue, ExactValue> | ExactRow;

export interface ExactRow {
  [name: string]: ExactValue;
}

type Tagged =
  | null
  | boolean
  | number
  | string
  | Tagged[]
  | { long: string }
  | { float: string }
  | { binary: string }
  | { map: [Tagged, Tagged][] }
  | { struct: [string, Tagged][] };

function untag(value: Tagged): ExactValue {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(untag);
  if ("long" in value) return BigInt(value.long);
  if ("float" in value) return Number(value.float);
  if ("binary" in value) return new Uint8Array(Buffer.from(value.binary, "base64"));
  if ("map" in value) return new Map(value.map.map(([key, entry]) => [untag(key), untag(entry)]));
  return Object.fromEntries(value.struct.map(([name, field]) => [name, untag(field)]));
}

/** Parses JSON in which `{ "$exact": ... }` marks what `varve_peers/exact.py` wrote. */
export function parseExact(text: string): unknown {
  return JSON.parse(text, (_, value: unknown) =>
    typeof value === "object" && value !== null && "$exact" in value ? untag(value.$exact as Tagged) : value,
  );
}
