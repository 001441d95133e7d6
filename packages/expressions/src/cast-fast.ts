import { type Column, type DataType, type FixedColumn, fixedColumn, newValues } from "@varve/columnar";
import { EXACT_POWERS, tenTo } from "./decimals.ts";
import { asDecimal, integerBits, isExact, isFloating, isIntegral } from "./sql-types.ts";
import { columnWords, float64sOf, int32sOf, isLive, type Rows, storeLong, TWO_32 } from "./vectors.ts";

/** Each 64- or 128-bit value as a double, or NaN where a double would not hold it exactly. */
export function exactDoubles(column: Column): Float64Array {
  const { values } = column as FixedColumn;
  if (!(values instanceof BigInt64Array)) return float64sOf(column);
  const words = columnWords(column);
  const width = words.length / column.length;
  const out = new Float64Array(column.length);
  for (let row = 0, at = 0; row < out.length; row++, at += width) {
    const high = words[at + 1]!;
    let fits = high < 0x200000 && high >= -0x200000;
    for (let word = 2; word < width; word++) fits &&= words[at + word] === high >> 31;
    out[row] = fits ? high * TWO_32 + (words[at]! >>> 0) : Number.NaN;
  }
  return out;
}

/** Stores whole numbers times `factor`. Undefined if a live one is not strictly within `limit`, or not exact. */
export function storeWhole(
  numbers: Float64Array,
  factor: number,
  limit: number,
  type: DataType,
  { length, live }: Rows,
): Column | undefined {
  const result = fixedColumn(type, newValues(type, length), live);
  const safe = Math.min(limit, 2 ** 53);
  const narrow = result.values instanceof BigInt64Array ? undefined : (result.values as Int32Array);
  const words = narrow ? new Int32Array(0) : columnWords(result);
  const width = words.length / length;
  for (let row = 0, at = 0; row < length; row++, at += width) {
    const value = numbers[row]! * factor;
    if (!(Math.abs(value) < safe)) {
      if (isLive(live, row)) return undefined;
    } else if (narrow) narrow[row] = value;
    else {
      storeLong(words, at, value);
      if (value < 0) for (let word = 2; word < width; word++) words[at + word] = -1;
    }
  }
  return result;
}

function intsToLongs(values: Int32Array): BigInt64Array {
  const words = new Int32Array(values.length * 2);
  for (let row = 0; row < values.length; row++) {
    words[2 * row] = values[row]!;
    words[2 * row + 1] = values[row]! >> 31;
  }
  return new BigInt64Array(words.buffer);
}

/** Common numeric casts on typed arrays. Undefined when some live value needs the general path. */
export function fastCast(column: Column, to: DataType, rows: Rows): Column | undefined {
  const from = column.type;
  const isSmall = isIntegral(from) && from.kind !== "int64";
  if (isSmall && to.kind === "int64") return fixedColumn(to, intsToLongs(int32sOf(column)), rows.live);
  if ((isSmall || isFloating(from)) && isFloating(to)) {
    const doubles = float64sOf(column);
    return fixedColumn(to, to.kind === "float32" ? new Float32Array(doubles) : doubles, rows.live);
  }
  if (!isExact(from)) return undefined;
  const { scale } = asDecimal(from);
  if (to.kind === "float64" && scale < EXACT_POWERS.length) {
    const doubles = exactDoubles(column);
    const divisor = tenTo(scale);
    for (let row = 0; row < doubles.length; row++) {
      if (Number.isNaN(doubles[row]) && isLive(rows.live, row)) return undefined;
      doubles[row]! /= divisor;
    }
    return fixedColumn(to, doubles, rows.live);
  }
  if (!isExact(to) || asDecimal(to).scale < scale) return undefined;
  const limit = to.kind === "decimal" ? tenTo(to.precision) : 2 ** (integerBits(to) - 1);
  return storeWhole(exactDoubles(column), tenTo(asDecimal(to).scale - scale), limit, to, rows);
}
