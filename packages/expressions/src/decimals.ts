const powers: bigint[] = [];

export function powerOfTen(exponent: number): bigint {
  powers[exponent] ??= 10n ** BigInt(exponent);
  return powers[exponent];
}

export type Rounding = "halfUp" | "halfEven" | "floor" | "ceiling" | "down";

export const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);

export function divideRounded(dividend: bigint, divisor: bigint, rounding: Rounding = "halfUp"): bigint {
  const quotient = dividend / divisor;
  const remainder = dividend % divisor;
  if (remainder === 0n || rounding === "down") return quotient;
  const negative = dividend < 0n !== divisor < 0n;
  const away = negative ? quotient - 1n : quotient + 1n;
  if (rounding === "floor" || rounding === "ceiling") return negative === (rounding === "floor") ? away : quotient;
  const excess = 2n * magnitude(remainder) - magnitude(divisor);
  return excess > 0n || (excess === 0n && (rounding === "halfUp" || quotient % 2n !== 0n)) ? away : quotient;
}

export function rescale(unscaled: bigint, from: number, to: number, rounding: Rounding = "halfUp"): bigint {
  return to >= from ? unscaled * powerOfTen(to - from) : divideRounded(unscaled, powerOfTen(from - to), rounding);
}

export const fitsPrecision = (unscaled: bigint, precision: number): boolean =>
  magnitude(unscaled) < powerOfTen(precision);

/** Beyond this shift a value has either overflowed every type or rounded to zero. */
const LONGEST_SHIFT = 800;

/** Reads a number such as `-1.5e3` at a given scale. Undefined when the text is not a number. */
export function decimalAtScale(text: string, scale: number, rounding: Rounding = "halfUp"): bigint | undefined {
  const [, sign, whole = "", fraction = "", exponent = "0"] =
    /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  const digits = whole + fraction;
  if (!digits) return undefined;
  const shift = scale - fraction.length + Number(exponent);
  const bounded = Math.max(-digits.length - 1, Math.min(shift, LONGEST_SHIFT));
  return rescale(sign === "-" ? -BigInt(digits) : BigInt(digits), 0, bounded, rounding);
}

export const tenTo = (exponent: number): number => Number(`1e${exponent}`);

/** Each is exact as a double. */
export const EXACT_POWERS: readonly number[] = Array.from({ length: 23 }, (_, power) => tenTo(power));

/**
 * As `decimalAtScale` of a double's shortest text; but NaN beyond 14 digits. Up to there a tie has at most 15, so it is
 * the shortest text of its double, and the two doubles compare as their texts do.
 */
export function shortAtScale(value: number, scale: number, rounding: "halfUp" | "halfEven"): number {
  const [size, power] = [Math.abs(value), EXACT_POWERS[scale] ?? Number.NaN];
  const below = Math.floor(size * power);
  if (!(below < 1e14)) return Number.NaN;
  const tie = (below + 0.5) / power;
  const rounded = size > tie || (size === tie && (rounding === "halfUp" || below % 2 === 1)) ? below + 1 : below;
  return value < 0 ? 0 - rounded : rounded;
}
