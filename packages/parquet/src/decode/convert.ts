import type { Leaf } from "@varve/base";
import { corrupt } from "../errors.ts";
import { int96ToMicros } from "./int96.ts";
import { uncommon } from "./load-uncommon.ts";
import type { Budget } from "./values.ts";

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
      if (leaf.isExact) uncommon!.refuseNanos(ints);
      const bytes = budget.bytes(slots * 8);
      (leaf.conversion === "int96Micros" ? int96ToMicros : uncommon!.int96ToNanos)(ints, bytes.buffer);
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
