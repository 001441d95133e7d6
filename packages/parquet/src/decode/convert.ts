import type { Leaf } from "@varve/base";
import { VarveError } from "@varve/base";
import { corrupt } from "../errors.ts";
import type { Budget } from "./values.ts";

const JULIAN_DAY_OF_EPOCH = 2_440_588;
/** The microseconds of a day are this times 2^13. */
const DAY_ODD_FACTOR = 10_546_875;

const WIDTHS = { BOOLEAN: 1, INT32: 4, FLOAT: 4, INT64: 8, DOUBLE: 8, INT96: 12, BYTE_ARRAY: 0 } as const;

/** The bytes of one stored value, as a bound holds it. Zero for a byte array. */
export function storedWidth(leaf: Leaf): number {
  return leaf.physicalType === "FIXED_LEN_BYTE_ARRAY" ? leaf.typeLength : WIDTHS[leaf.physicalType];
}

export function decimalWidth(leaf: Leaf): number {
  return leaf.conversion === "decimal256" ? 32 : 16;
}

/** Turns `count` stored values into those of memory, in a buffer with room for `slots`. May return its input. */
export function convertFixed(
  leaf: Leaf,
  stored: Uint8Array,
  count: number,
  slots: number,
  budget: Budget,
): { bytes: Uint8Array; width: number } {
  const from = storedWidth(leaf);
  const ints = new Int32Array(stored.buffer, stored.byteOffset, Math.floor((count * from) / 4));
  switch (leaf.conversion) {
    case "int8":
    case "int16": {
      const width = leaf.conversion === "int8" ? 1 : 2;
      const bytes = budget.bytes(slots * width);
      checkNarrow(ints, leaf);
      (width === 1 ? bytes : new Uint16Array(bytes.buffer)).set(ints);
      return { bytes, width };
    }
    case "decimal128":
    case "decimal256": {
      const width = decimalWidth(leaf);
      const bytes = budget.bytes(slots * width);
      if (leaf.physicalType !== "FIXED_LEN_BYTE_ARRAY")
        signExtend(ints, from / 4, new Int32Array(bytes.buffer), width / 4);
      else for (let i = 0; i < count; i++) readDecimal(stored, i * from, (i + 1) * from, bytes, i * width, width);
      return { bytes, width };
    }
    case "int96Micros":
    case "int96Nanos": {
      if (leaf.isExact) refuseNanos(ints);
      const bytes = budget.bytes(slots * 8);
      (leaf.conversion === "int96Micros" ? int96ToMicros : int96ToNanos)(ints, bytes.buffer);
      return { bytes, width: 8 };
    }
    default:
      return { bytes: stored, width: from };
  }
}

export function fitsNarrow(value: number, leaf: Leaf): boolean {
  const spare = leaf.conversion === "int8" ? 24 : 16;
  return (leaf.unsigned ? (value << spare) >>> spare : (value << spare) >> spare) === value;
}

function checkNarrow(ints: Int32Array, leaf: Leaf): void {
  let least = 0;
  let greatest = 0;
  for (let i = 0; i < ints.length; i++) {
    least = Math.min(least, ints[i]!);
    greatest = Math.max(greatest, ints[i]!);
  }
  for (const value of [least, greatest]) {
    if (!fitsNarrow(value, leaf)) throw corrupt(`${value} does not fit ${leaf.unsigned ? "u" : ""}${leaf.conversion}`);
  }
}

function signExtend(from: Int32Array, fromWords: number, to: Int32Array, toWords: number): void {
  for (let source = 0, target = 0; source < from.length; source += fromWords, target += toWords) {
    const sign = from[source + fromWords - 1]! >> 31;
    for (let w = 0; w < toWords; w++) to[target + w] = w < fromWords ? from[source + w]! : sign;
  }
}

/** Copies a big-endian two's-complement integer as a little-endian one of `width` bytes, into zeroed space. */
export function readDecimal(
  from: Uint8Array,
  start: number,
  end: number,
  to: Uint8Array,
  at: number,
  width: number,
): void {
  if (start === end) throw corrupt("a decimal has no bytes");
  const size = Math.min(end - start, width);
  for (let b = 0; b < size; b++) to[at + b] = from[end - 1 - b]!;
  const sign = from[end - size]! > 127 ? 255 : 0;
  if (sign !== 0) for (let b = size; b < width; b++) to[at + b] = sign;
  for (let b = start; b < end - size; b++) if (from[b] !== sign) throw corrupt("a decimal is too large for its type");
}

function nanosAt(ints: Int32Array, at: number): bigint {
  return (BigInt(ints[at + 1]!) << 32n) | BigInt(ints[at]! >>> 0);
}

function refuseNanos(ints: Int32Array): void {
  for (let at = 0; at < ints.length; at += 3) {
    // 2^32 is 296 more than a multiple of 1,000.
    if ((ints[at + 1]! * 296 + (ints[at]! >>> 0)) % 1000 === 0) continue;
    const nextStep = "Round it first; a SQL query on the file rounds it down, as Spark does.";
    throw new VarveError("INVALID_VALUE", "an INT96 timestamp has digits below a microsecond", { nextStep });
  }
}

function int96ToMicros(ints: Int32Array, buffer: ArrayBufferLike): void {
  const out = new Int32Array(buffer);
  const longs = new BigInt64Array(buffer);
  for (let i = 0, at = 0; at < ints.length; i++, at += 3) {
    const days = ints[at + 2]! - JULIAN_DAY_OF_EPOCH;
    const nanosHigh = ints[at + 1]!;
    if (Math.abs(days) > 1e8 || nanosHigh < 0 || nanosHigh > 1 << 15) {
      // Spark wraps as it writes the farthest years, and wrapping again restores them.
      longs[i] = BigInt(days) * 86_400_000_000n + nanosAt(ints, at) / 1000n;
      continue;
    }
    // Every step stays under 2^53, so doubles are exact.
    const scaled = days * DAY_ODD_FACTOR;
    const high = Math.floor(scaled / 2 ** 19);
    const low = (scaled - high * 2 ** 19) * 2 ** 13 + Math.floor((nanosHigh * 2 ** 32 + (ints[at]! >>> 0)) / 1000);
    out[2 * i] = low;
    out[2 * i + 1] = high + Math.floor(low / 2 ** 32);
  }
}

function int96ToNanos(ints: Int32Array, buffer: ArrayBufferLike): void {
  const longs = new BigInt64Array(buffer);
  for (let i = 0, at = 0; at < ints.length; i++, at += 3) {
    const nanos = BigInt(ints[at + 2]! - JULIAN_DAY_OF_EPOCH) * 86_400_000_000_000n + nanosAt(ints, at);
    longs[i] = nanos;
    if (longs[i] !== nanos) {
      const nextStep = 'Open the file with int96: "micro".';
      throw new VarveError("INVALID_VALUE", "a timestamp is beyond the reach of 64-bit nanoseconds", { nextStep });
    }
  }
}
