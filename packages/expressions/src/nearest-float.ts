/** The sign of `text` less `size`, both without their signs, in exact arithmetic. `size` is a multiple of 2^-150. */
function compareExactly(text: string, size: number): number {
  const [, whole = "", fraction = "", exponent = "0"] = /^[+-]?(\d*)\.?(\d*)(?:e([+-]?\d+))?/i.exec(text)!;
  const power = BigInt(exponent) - BigInt(fraction.length);
  const left = (BigInt(whole + fraction) << 150n) * 10n ** (power > 0n ? power : 0n);
  const right = BigInt(size * 2 ** 150) * 10n ** (power < 0n ? -power : 0n);
  return left > right ? 1 : left < right ? -1 : 0;
}

/**
 * The float nearest to a decimal number, given its text and its nearest double. Rounding that double again is right
 * unless it lies exactly between two floats, where only the text says which is nearer.
 */
export function nearestFloat(text: string, double: number): number {
  const size = Math.abs(double);
  // 2^128 stands for infinity, the neighbour of the largest float.
  const rounded = Math.min(Math.fround(size), 2 ** 128);
  const other = 2 * size - rounded;
  const isTie = size < 2 ** 128 && other !== rounded && Math.fround(other) === other;
  const isOtherNearer = isTie && compareExactly(text, size) === Math.sign(other - rounded);
  return isOtherNearer ? Math.sign(double) * other : Math.fround(double);
}
