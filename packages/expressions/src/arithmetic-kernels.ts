import {
  type Column,
  type DataType,
  type DecimalType,
  type FixedColumn,
  fixedColumn,
  newValues,
} from "@varve/columnar";
import { exactDoubles, storeWhole } from "./cast-fast.ts";
import { divideRounded, fitsPrecision, powerOfTen, rescale, tenTo } from "./decimals.ts";
import { divideByZero, overflow } from "./errors.ts";
import { byValue, type ColumnFunction } from "./plan.ts";
import { integerBits, isFloating } from "./sql-types.ts";
import { columnWords, float64sOf, int32sOf, isLive, type Rows, rowMask, storeLong, TWO_32 } from "./vectors.ts";

export type Operator = "+" | "-" | "*" | "/" | "%" | "div" | "pmod";

// The loops switch on a small integer, which costs less than a call through a function value.
const OPERATORS: readonly Operator[] = ["+", "-", "*", "/", "%", "div", "pmod"];
const ADD = 0;
const SUBTRACT = 1;
const MULTIPLY = 2;
const DIVIDE = 3;
const REMAINDER = 4;
const QUOTIENT = 5;

function onDoubles(code: number, x: number, y: number): number {
  if (code === ADD) return x + y;
  if (code === SUBTRACT) return x - y;
  if (code === MULTIPLY) return x * y;
  if (code === DIVIDE) return x / y;
  const remainder = x % y;
  if (code === REMAINDER) return remainder;
  if (code === QUOTIENT) return (x - remainder) / y;
  return remainder < 0 ? (remainder + y) % y : remainder;
}

function onBigints(code: number, x: bigint, y: bigint): bigint {
  if (code === ADD) return x + y;
  if (code === SUBTRACT) return x - y;
  if (code === MULTIPLY) return x * y;
  if (y === 0n) throw divideByZero();
  if (code === QUOTIENT) return x / y;
  const remainder = x % y;
  return code !== REMAINDER && remainder < 0n ? (remainder + y) % y : remainder;
}

function floatLoop(code: number, type: DataType, a: Column, b: Column, { length, live }: Rows): Column {
  const [left, right, leftMask, rightMask] = [float64sOf(a), float64sOf(b), rowMask(a), rowMask(b)];
  const out = new Float64Array(length);
  for (let row = 0; row < length; row++) {
    const y = right[row & rightMask]!;
    if (code >= DIVIDE && y === 0 && isLive(live, row)) throw divideByZero();
    out[row] = onDoubles(code, left[row & leftMask]!, y);
  }
  return fixedColumn(type, type.kind === "float32" ? new Float32Array(out) : out, live);
}

function intLoop(code: number, type: DataType, a: Column, b: Column, { length, live }: Rows): Column {
  const [left, right, leftMask, rightMask] = [int32sOf(a), int32sOf(b), rowMask(a), rowMask(b)];
  const limit = 2 ** ((integerBits(type) || 32) - 1);
  const out = new Int32Array(length);
  for (let row = 0; row < length; row++) {
    const x = left[row & leftMask]!;
    const y = right[row & rightMask]!;
    const result = code === REMAINDER && y !== 0 ? (x % y) | 0 : onDoubles(code, x, y);
    if (result >= -limit && result < limit) out[row] = result;
    else if (isLive(live, row)) throw y === 0 ? divideByZero() : overflow(OPERATORS[code]!, type);
  }
  if (limit === 2 ** 31) return fixedColumn(type, out, live);
  const narrow = newValues(type, length) as Int16Array | Int8Array;
  narrow.set(out);
  return fixedColumn(type, narrow, live);
}

/** Works in 32 bits, then in doubles, and only for values beyond 2^53 in bigints. */
function longLoop(code: number, type: DataType, a: Column, b: Column, { length, live }: Rows): Column {
  const [left, right, leftMask, rightMask] = [columnWords(a), columnWords(b), rowMask(a), rowMask(b)];
  const out = new BigInt64Array(length);
  const words = new Int32Array(out.buffer);
  for (let row = 0; row < length; row++) {
    const at = row << 1;
    const xLow = left[at & leftMask]!;
    const xHigh = left[(at & leftMask) + 1]!;
    const yLow = right[at & rightMask]!;
    const yHigh = right[(at & rightMask) + 1]!;
    if (code === REMAINDER && (xHigh | yHigh) === 0 && xLow >= 0 && yLow > 0) {
      words[at] = xLow % yLow;
    } else if (code <= SUBTRACT) {
      const low = code === ADD ? (xLow >>> 0) + (yLow >>> 0) : (xLow >>> 0) - (yLow >>> 0);
      const high = (code === ADD ? xHigh + yHigh : xHigh - yHigh) + Math.floor(low / TWO_32);
      if ((high | 0) !== high && isLive(live, row)) throw overflow(OPERATORS[code]!, type);
      words[at] = low;
      words[at + 1] = high;
    } else {
      const x = xHigh * TWO_32 + (xLow >>> 0);
      const y = yHigh * TWO_32 + (yLow >>> 0);
      const result = Math.abs(x) < 2 ** 53 && Math.abs(y) < 2 ** 53 ? onDoubles(code, x, y) : Number.NaN;
      if (Math.abs(result) < 2 ** 52) storeLong(words, at, result);
      else if (isLive(live, row)) out[row] = checkedLong(code, type, a, b, row);
    }
  }
  return fixedColumn(type, out, live);
}

function checkedLong(code: number, type: DataType, a: Column, b: Column, row: number): bigint {
  const [x, y] = [a, b].map((column) => (column as FixedColumn).values[row & rowMask(column)] as bigint);
  const result = onBigints(code, x!, y!);
  if (BigInt.asIntN(64, result) !== result) throw overflow(OPERATORS[code]!, type);
  return result;
}

/** For two operands and a result that are stored alike: floats, integers, or times counted in integers. */
export function primitiveKernel(operator: Operator, type: DataType): ColumnFunction {
  const isLong = ["int64", "timestamp", "dayTimeInterval"].includes(type.kind);
  const loop = isFloating(type) ? floatLoop : isLong ? longLoop : intLoop;
  return ([a, b], rows) => loop(OPERATORS.indexOf(operator), type, a!, b!, rows);
}

/** Computes exactly, then rounds half away from zero to the result's scale. `div` gives a long. */
export function decimalKernel(
  operator: Operator,
  left: DecimalType,
  right: DecimalType,
  type: DataType,
): ColumnFunction {
  const code = OPERATORS.indexOf(operator);
  const scale = code === MULTIPLY ? left.scale + right.scale : Math.max(left.scale, right.scale);
  const [leftShift, rightShift] = code === MULTIPLY ? [0, 0] : [scale - left.scale, scale - right.scale];
  const general = byValue(type, (a: bigint, b: bigint) => {
    const [x, y] = [a * powerOfTen(leftShift), b * powerOfTen(rightShift)];
    if (code === DIVIDE && y === 0n) throw divideByZero();
    if (type.kind !== "decimal") {
      const quotient = onBigints(code, x, y);
      if (BigInt.asIntN(64, quotient) !== quotient) throw overflow(operator, type);
      return quotient;
    }
    const result =
      code === DIVIDE
        ? divideRounded(x * powerOfTen(type.scale), y)
        : rescale(onBigints(code, x, y), scale, type.scale);
    if (!fitsPrecision(result, type.precision)) throw overflow(operator, type);
    return result;
  });
  if (code > MULTIPLY || type.kind !== "decimal" || type.scale !== scale) return general;
  const [leftFactor, rightFactor, limit] = [tenTo(leftShift), tenTo(rightShift), tenTo(type.precision)];
  return (args, rows) => {
    const [a, b] = args as [Column, Column];
    const [xs, ys, leftMask, rightMask] = [exactDoubles(a), exactDoubles(b), rowMask(a), rowMask(b)];
    const results = new Float64Array(rows.length);
    for (let row = 0; row < results.length; row++) {
      const x = xs[row & leftMask]! * leftFactor;
      const y = ys[row & rightMask]! * rightFactor;
      results[row] = Math.abs(x) < 2 ** 53 && Math.abs(y) < 2 ** 53 ? onDoubles(code, x, y) : Number.NaN;
    }
    return storeWhole(results, 1, limit, type, rows) ?? general(args, rows);
  };
}
