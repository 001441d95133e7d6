// Decoding a text costs far more than slicing one, so rows that are read in turn are decoded together.
import { type BytesColumn, decodeUtf8, isValidUtf8 } from "@varve/columnar";

const WINDOW_BITS = 8;
const MAX_WINDOW_BYTES = 64 << 10;
/** A window is decoded at this read in a row within it, which reads at random seldom get to. */
const READS_BEFORE_DECODING = 4;

/** Puts in `units` where each row starts in UTF-16. False if one starts within a character. */
function placeRows({ offsets, data }: BytesColumn, first: number, end: number, units: Int32Array): boolean {
  for (let row = first, count = 0; row < end; row++) {
    const start = offsets[row]!;
    for (let at = start; at < offsets[row + 1]!; at++) {
      const byte = data[at]!;
      if ((byte & 0xc0) !== 0x80) count += byte >= 0xf0 ? 2 : 1;
      else if (at === start) return false;
    }
    units[row - first + 1] = count;
  }
  return true;
}

export function textReader(column: BytesColumn): (row: number) => string {
  const { offsets, data } = column;
  let [window, reads] = [-1, 0];
  let text: string | undefined;
  let units: Int32Array | undefined;

  const decodeWindow = (first: number, end: number): string | undefined => {
    const [start, stop] = [offsets[first]!, offsets[end]!];
    // Invalid bytes are an error only in a row that is read.
    if (stop - start > MAX_WINDOW_BYTES || !isValidUtf8(data, start, stop)) return undefined;
    const all = decodeUtf8(data, start, stop);
    units ??= new Int32Array((1 << WINDOW_BITS) + 1);
    if (all.length < stop - start) return placeRows(column, first, end, units) ? all : undefined;
    for (let row = first; row <= end; row++) units[row - first] = offsets[row]! - start;
    return all;
  };

  return (row) => {
    if (row >>> WINDOW_BITS !== window) [window, reads, text] = [row >>> WINDOW_BITS, 0, undefined];
    const first = window << WINDOW_BITS;
    if (++reads === READS_BEFORE_DECODING)
      text = decodeWindow(first, Math.min(column.length, first + (1 << WINDOW_BITS)));
    return (
      text?.slice(units![row - first], units![row - first + 1]) ?? decodeUtf8(data, offsets[row]!, offsets[row + 1]!)
    );
  };
}
