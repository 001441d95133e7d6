import { decodeUtf8, encodeUtf8 } from "@varve/columnar";

function nextBoundary(bytes: Uint8Array, from: number, isText: boolean): number {
  let at = from;
  while (isText && at < bytes.length && (bytes[at]! & 0xc0) === 0x80) at++;
  return at;
}

/** A lower bound of `min` that keeps at least `keep` of its bytes, and ends between characters. */
export function truncateMin(min: Uint8Array, keep: number, isText: boolean): Uint8Array {
  const end = nextBoundary(min, keep, isText);
  return end < min.length ? min.slice(0, end) : min;
}

/** The byte or character that follows this one, if any does. */
function successor(unit: Uint8Array, isText: boolean): Uint8Array | undefined {
  if (!isText) return unit[0] === 255 ? undefined : Uint8Array.of(unit[0]! + 1);
  const point = decodeUtf8(unit).codePointAt(0)!;
  return point === 0x10ffff ? undefined : encodeUtf8(String.fromCodePoint(point === 0xd7ff ? 0xe000 : point + 1));
}

/** An upper bound of `max`: at least `keep` of its bytes, then the first byte or character that can be raised. */
export function truncateMax(max: Uint8Array, keep: number, isText: boolean): Uint8Array {
  for (let start = nextBoundary(max, keep, isText); start < max.length; ) {
    const end = nextBoundary(max, start + 1, isText);
    const raised = end < max.length ? successor(max.subarray(start, end), isText) : undefined;
    if (raised !== undefined) {
      const bound = new Uint8Array(start + raised.length);
      bound.set(max.subarray(0, start));
      bound.set(raised, start);
      return bound;
    }
    start = end;
  }
  return max;
}
