import { type DataType, decimalBytes, encodeUtf8, type Field, isFloat, isJsonObject } from "@varve/columnar";
import { parseDeltaType } from "../schema/json.ts";
import { typeChangesOf } from "../schema/widening.ts";
import type { Side } from "./bound-builder.ts";

// What writers are known to have logged wrongly. A checkpoint does not say who wrote an entry, so each fault is
// recognised from the entry itself.

/**
 * Delta 3.2.1 and earlier end a cut string maximum in U+FFFD, which an emoji exceeds. Where the cut split an emoji,
 * a "?" stands for its first half. Gives the end of the part that is a true prefix.
 */
export function endOfTruePrefix(data: Uint8Array, start: number, end: number): number {
  if (end - start < 3 || data[end - 3] !== 0xef || data[end - 2] !== 0xbf || data[end - 1] !== 0xbd) return end;
  return end - start > 3 && data[end - 4] === 0x3f ? end - 4 : end - 3;
}

/** The bits by which a decimal of this precision, stored in the fewest bytes, falls short of 16 of them. */
function missingBits(type: DataType): bigint[] {
  if (type.kind !== "decimal" || type.precision <= 18) return [];
  const bytes = decimalBytes(type.precision);
  return bytes < 16 ? [BigInt(8 * (16 - bytes))] : [];
}

/**
 * delta-rs 0.15 to 0.17 padded a decimal of 19 to 35 digits on the wrong side, which multiplied it by a power of 256.
 * Gives the shifts that a column's bounds may have had, under each type that it has had.
 */
export function decimalShifts(field: Field): bigint[] {
  if (field.type.kind !== "decimal") return [];
  const earlier = typeChangesOf(field).flatMap((change) =>
    isJsonObject(change) && typeof change.fromType === "string" ? parseDeltaType(change.fromType) : [],
  );
  return [field.type, ...earlier].flatMap(missingBits);
}

/** A bound that holds whether or not it was shifted. Few true values are multiples of the factor, so few move. */
export function unshifted(unscaled: bigint, shifts: readonly bigint[], side: Side): bigint {
  // A shift moves a value away from zero, which only loosens a positive maximum or a negative minimum.
  const size = BigInt(-side) * unscaled;
  // The logged value has been through a double.
  const slack = (size >> 49n) + 1n;
  let least = size;
  for (const shift of size > 0n ? shifts : []) {
    const highest = (size + slack) >> shift;
    const lowest = (size - slack) >> shift;
    if (highest > 0n && highest << shift >= size - slack && lowest < least) least = lowest;
  }
  return BigInt(-side) * least;
}

/** The tag of a file that Varve did not write, but whose footer it vetted before it logged the statistics. */
export const VETTED_TAG = "varve.statistics";
export const VETTED_TAG_BYTES: Uint8Array = /* @__PURE__ */ encodeUtf8(VETTED_TAG);

const [DASH, SLASH] = [0x2d, 0x2f];

/**
 * Whether a file's name holds a UUID, as the names do that Delta's writers give their own files. Any other file was
 * converted, and its entry may be a copy of a wrong footer: delta-rs converts that way, and so did Varve 0.1.0.
 */
export function isNamedByEngine(path: Uint8Array, start: number, end: number): boolean {
  for (let at = end - 1; at >= start + 23 && path[at] !== SLASH; at--) {
    if (path[at] === DASH && path[at - 5] === DASH && path[at - 10] === DASH && path[at - 15] === DASH) return true;
  }
  return false;
}

/** The bounds that Polars gets wrong in footers. Null counts are wrong for several writers, whatever the type. */
export function mayHaveWrongFooterBounds(type: DataType): boolean {
  return isFloat(type) || (type.kind === "decimal" && type.precision > 18);
}
