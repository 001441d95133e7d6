import { CurveError, checkInteger } from "./errors.ts";
import { type Keys, rowCountOf } from "./keys.ts";

/** The position from `first` to `last` at which the highest bit changes from the key before it, if any does. */
function coarsestBoundary(keys: Keys, order: Int32Array, first: number, last: number): number | undefined {
  const words = keys.find((candidate) => candidate[order[first - 1]!] !== candidate[order[last]!]);
  if (words === undefined) return undefined;
  const shift = 31 - Math.clz32(words[order[first - 1]!]! ^ words[order[last]!]!);
  let low = first;
  let high = last;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((words[order[middle]!]! >>> shift) & 1) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * Cuts rows in curve order into files of `targetRows`, give or take a third, at the coarsest cell boundaries that allow
 * it. A file that ran across such a boundary would have bounds far wider than its rows. Fewer rows make one file.
 * @param order The result of `sortKeys(keys)`.
 * @returns The position in `order` at which each file ends.
 */
export function cutFiles(keys: Keys, order: Int32Array, targetRows: number): number[] {
  checkInteger("INVALID_VALUE", "targetRows", targetRows, 1, Number.MAX_SAFE_INTEGER);
  if (order.length !== rowCountOf(keys, "Keys"))
    throw new CurveError("INVALID_VALUE", "The order must list each of the keys' rows.");
  // Whatever is too large for one file is then large enough for two, so no cut leaves a stub.
  const least = Math.ceil((targetRows * 2) / 3);
  const ends: number[] = [];
  const pending = order.length > 0 ? [order.length] : [];
  while (pending.length > 0) {
    const start = ends.at(-1) ?? 0;
    const end = pending.at(-1)!;
    if (end - start < least * 2) {
      ends.push(pending.pop()!);
      continue;
    }
    const files = Math.max(2, Math.round((end - start) / targetRows));
    const evenCut = start + Math.round(((end - start) * Math.floor(files / 2)) / files);
    pending.push(coarsestBoundary(keys, order, start + least, end - least) ?? evenCut);
  }
  return ends;
}
