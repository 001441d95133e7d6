import { VarveError } from "@varve/base";

/**
 * How values appear in rows. "exact" loses nothing. "json" is safe for JSON.stringify: longs, NaN and the infinities
 * are strings, binary is base64, and a map is an object (pairs, unless its keys are strings). "loose" trades exactness
 * for `number` (longs and decimals) and `Date` (timestamps with a zone).
 */
export type Convert = "exact" | "json" | "loose";

/** Refuses any other value. The default is "exact". */
export function checkConvert(convert: Convert = "exact"): Convert {
  if (convert === "exact" || convert === "json" || convert === "loose") return convert;
  throw new VarveError("INVALID_OPTION", 'The option convert must be "exact", "json" or "loose".', {
    option: "convert",
  });
}

export function binaryValue(bytes: Uint8Array, convert: Convert): unknown {
  if (convert !== "json") return new Uint8Array(bytes);
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(text);
}

export function uuidValue(bytes: Uint8Array): string {
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
