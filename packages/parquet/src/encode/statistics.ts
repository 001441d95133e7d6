import type { Leaf, ValueStatistics } from "@varve/base";
import { copyBytes } from "../output.ts";
import { viewOf } from "../scratch.ts";
import { type Strings, type Values, type Words, wordBytes } from "./values.ts";

export type Extremes = Omit<ValueStatistics, "nullCount">;

/** The positions of the least and greatest values, or -1 where there is none. */
interface Positions {
  readonly least: number;
  readonly greatest: number;
  readonly nanCount: number;
}

const SIGN = 1 << 31;

function isFloating(leaf: Leaf): boolean {
  return leaf.physicalType === "FLOAT" || leaf.physicalType === "DOUBLE" || leaf.conversion === "float16";
}

/** Flipping the top bit turns signed order into unsigned order. */
function firstByteFlip(leaf: Leaf): number {
  return leaf.conversion === "decimal128" || leaf.conversion === "decimal256" ? 128 : 0;
}

function scanIntegers({ words, stride }: Words, start: number, end: number, unsigned: boolean): Positions {
  const flip = unsigned ? SIGN : 0;
  const top = stride - 1;
  let least = start;
  let greatest = start;
  let minHigh = words[start * stride + top]! ^ flip;
  let minLow = words[start * stride]! ^ SIGN;
  let maxHigh = minHigh;
  let maxLow = minLow;
  for (let i = start + 1; i < end; i++) {
    const high = words[i * stride + top]! ^ flip;
    const low = words[i * stride]! ^ SIGN;
    if (high > maxHigh || (high === maxHigh && low > maxLow)) {
      greatest = i;
      maxHigh = high;
      maxLow = low;
    } else if (high < minHigh || (high === minHigh && low < minLow)) {
      least = i;
      minHigh = high;
      minLow = low;
    }
  }
  return { least, greatest, nanCount: 0 };
}

/** A number in the same order as the half-precision float with these bits. */
function halfRank(bits: number): number {
  const magnitude = bits & 0x7fff;
  if (magnitude > 0x7c00) return Number.NaN;
  return bits & 0x8000 ? -magnitude : magnitude;
}

function floatsOf(values: Values, start: number, end: number): Float32Array | Float64Array {
  if (values.kind === "strings") {
    const view = viewOf(values.data);
    return new Float32Array(end - start).map((_, i) =>
      halfRank(view.getUint16(values.offsets[values.entries[start + i]!]!, true)),
    );
  }
  const stored = wordBytes(values, start, end);
  const { buffer, byteOffset } = stored.byteOffset % (4 * values.stride) === 0 ? stored : stored.slice();
  return values.stride === 1
    ? new Float32Array(buffer, byteOffset, end - start)
    : new Float64Array(buffer, byteOffset, end - start);
}

function scanFloats(floats: Float32Array | Float64Array, start: number): Positions {
  let least = -1;
  let greatest = -1;
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  let nanCount = 0;
  for (let i = 0; i < floats.length; i++) {
    const value = floats[i]!;
    if (value <= min) {
      min = value;
      least = start + i;
    }
    if (value >= max) {
      max = value;
      greatest = start + i;
    }
    if (Number.isNaN(value)) nanCount++;
  }
  return { least, greatest, nanCount };
}

function compareEntries(data: Uint8Array, offsets: Int32Array, a: number, b: number, flip: number): number {
  let left = offsets[a]!;
  let right = offsets[b]!;
  const leftEnd = offsets[a + 1]!;
  const rightEnd = offsets[b + 1]!;
  for (let mask = flip; left < leftEnd && right < rightEnd; left++, right++, mask = 0) {
    const difference = (data[left]! ^ mask) - (data[right]! ^ mask);
    if (difference !== 0) return difference;
  }
  return leftEnd - left - (rightEnd - right);
}

function scanStrings({ entries, offsets, data }: Strings, start: number, end: number, flip: number): Positions {
  let least = start;
  let greatest = start;
  for (let i = start + 1; i < end; i++) {
    if (compareEntries(data, offsets, entries[i]!, entries[greatest]!, flip) > 0) greatest = i;
    else if (compareEntries(data, offsets, entries[i]!, entries[least]!, flip) < 0) least = i;
  }
  return { least, greatest, nanCount: 0 };
}

function scan(leaf: Leaf, values: Values, start: number, end: number): Positions {
  if (isFloating(leaf)) return scanFloats(floatsOf(values, start, end), start);
  if (values.kind === "words") return scanIntegers(values, start, end, leaf.unsigned);
  return scanStrings(values, start, end, firstByteFlip(leaf));
}

function boundAt(leaf: Leaf, values: Values, position: number, signOfZero: number): Uint8Array {
  const stored =
    values.kind === "words"
      ? wordBytes(values, position, position + 1)
      : values.data.subarray(
          values.offsets[values.entries[position]!]!,
          values.offsets[values.entries[position]! + 1]!,
        );
  const bound = new Uint8Array(leaf.physicalType === "BOOLEAN" ? stored.subarray(0, 1) : stored);
  const last = bound.length - 1;
  if (isFloating(leaf) && bound.every((byte, i) => (i === last ? byte & 127 : byte) === 0)) bound[last] = signOfZero;
  return bound;
}

export function extremesOf(leaf: Leaf, values: Values, start: number, end: number): Extremes {
  if (start === end) return { min: null, max: null, nanCount: 0 };
  const { least, greatest, nanCount } = scan(leaf, values, start, end);
  if (least < 0) return { min: null, max: null, nanCount };
  return { min: boundAt(leaf, values, least, 128), max: boundAt(leaf, values, greatest, 0), nanCount };
}

const NUMBER_BYTES = /* @__PURE__ */ new Uint8Array(8);
const NUMBER_VIEW = /* @__PURE__ */ viewOf(NUMBER_BYTES);

function numberOf(leaf: Leaf, bound: Uint8Array): number | bigint {
  // A view of a small array would move it off the heap, which costs far more than this copy.
  copyBytes(bound, 0, Math.min(8, bound.length), NUMBER_BYTES, 0);
  const view = NUMBER_VIEW;
  if (leaf.conversion === "float16") return halfRank(view.getUint16(0, true));
  if (leaf.physicalType === "FLOAT") return view.getFloat32(0, true);
  if (leaf.physicalType === "DOUBLE") return view.getFloat64(0, true);
  if (leaf.physicalType === "INT32") return leaf.unsigned ? view.getUint32(0, true) : view.getInt32(0, true);
  return leaf.unsigned ? view.getBigUint64(0, true) : view.getBigInt64(0, true);
}

/** The order of two plain-encoded bounds of a leaf, or NaN if either is. */
export function compareBounds(leaf: Leaf, a: Uint8Array, b: Uint8Array): number {
  if (isFloating(leaf) || leaf.physicalType === "INT32" || leaf.physicalType === "INT64") {
    const left = numberOf(leaf, a);
    const right = numberOf(leaf, b);
    if (Number.isNaN(left) || Number.isNaN(right)) return Number.NaN;
    return left < right ? -1 : Number(left > right);
  }
  const shared = Math.min(a.length, b.length);
  for (let i = 0, mask = firstByteFlip(leaf); i < shared; i++, mask = 0) {
    if (a[i] !== b[i]) return (a[i]! ^ mask) - (b[i]! ^ mask);
  }
  return a.length - b.length;
}

export function mergeStatistics(leaf: Leaf, parts: readonly ValueStatistics[]): ValueStatistics {
  let min: Uint8Array | null = null;
  let max: Uint8Array | null = null;
  let nullCount = 0;
  let nanCount = 0;
  for (const part of parts) {
    if (part.min !== null && (min === null || compareBounds(leaf, part.min, min) < 0)) min = part.min;
    if (part.max !== null && (max === null || compareBounds(leaf, part.max, max) > 0)) max = part.max;
    nullCount += part.nullCount;
    nanCount += part.nanCount;
  }
  return { min, max, nullCount, nanCount };
}
