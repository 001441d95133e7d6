import type { FixedColumn, FixedValues } from "./column.ts";

/** The unscaled value of a decimal: 1.50 at scale 2 is 150n. */
export function getDecimal(column: FixedColumn, row: number): bigint {
  const values = column.values as BigInt64Array;
  const words = values.length / column.length;
  let unscaled = values[row * words + words - 1]!;
  for (let word = words - 2; word >= 0; word--) {
    unscaled = (unscaled << 64n) | BigInt.asUintN(64, values[row * words + word]!);
  }
  return unscaled;
}

/** Stores an unscaled value, which the caller has checked against the precision. */
export function setDecimal(values: FixedValues, row: number, unscaled: bigint, words = 2): void {
  for (let word = 0, rest = unscaled; word < words; word++, rest >>= 64n) {
    (values as BigInt64Array)[row * words + word] = rest;
  }
}

export function formatDecimal(unscaled: bigint, scale: number): string {
  if (scale <= 0) return String(unscaled * 10n ** BigInt(-scale));
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
  return `${unscaled < 0n ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,4}))?$/;

/** Reads decimal text exactly, with or without an exponent. The scale of the result is never negative. */
export function parseDecimal(text: string): { unscaled: bigint; scale: number } | undefined {
  const [, sign, whole = "", fraction = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
  if (whole === "" && fraction === "") return undefined;
  const size = BigInt(whole + fraction);
  const unscaled = sign === "-" ? -size : size;
  const scale = fraction.length - Number(exponent);
  return scale < 0 ? { unscaled: unscaled * 10n ** BigInt(-scale), scale: 0 } : { unscaled, scale };
}

/** The same number at another scale, or undefined if that would drop a digit other than zero. */
export function rescaleDecimal(unscaled: bigint, from: number, to: number): bigint | undefined {
  if (from <= to) return from === to ? unscaled : unscaled * 10n ** BigInt(to - from);
  const divisor = 10n ** BigInt(from - to);
  return unscaled % divisor === 0n ? unscaled / divisor : undefined;
}

/** The fewest bytes that hold every decimal of a precision, with its sign. */
export function decimalBytes(precision: number): number {
  return Math.ceil((precision * Math.log2(10) + 1) / 8);
}
