import { CurveError } from "./errors.ts";

/** A key for each row, as one or more arrays of words. Keys compare by their first word, then their second, and so on. */
export type Keys = readonly Uint32Array[];

/** The same bits, signed, which an engine keeps in registers more readily. */
export function signed(words: Uint32Array): Int32Array {
  return new Int32Array(words.buffer, words.byteOffset, words.length);
}

/** The length that all of one or more Uint32Arrays share. */
export function rowCountOf(arrays: readonly Uint32Array[], what: string): number {
  const length = arrays[0]?.length;
  if (length !== undefined && arrays.every((array) => array instanceof Uint32Array && array.length === length))
    return length;
  throw new CurveError("INVALID_VALUE", `${what} must be one or more Uint32Arrays of the same length.`);
}
