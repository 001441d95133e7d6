import { cast } from "../cast.ts";
import { checked } from "../cast-values.ts";
import { coerce, numeric } from "../coerce.ts";
import { decimalAtScale, EXACT_POWERS, type Rounding, rescale, shortAtScale } from "../decimals.ts";
import { mismatch } from "../errors.ts";
import {
  type Context,
  constant,
  constantValue,
  type Definition,
  type Definitions,
  type Node,
  runsAs,
  scalar,
} from "../plan.ts";
import {
  asDecimal,
  DOUBLE,
  decimal,
  INT,
  isFloating,
  isIntegral,
  isNumeric,
  LONG,
  MAX_PRECISION,
} from "../sql-types.ts";
import { simple, withInstruction } from "./define.ts";

/** No double has a digit further than this from the point. */
const FURTHEST_PLACE = 400;

function roundTo(
  name: string,
  operand: Node,
  placesNode: Node | undefined,
  rounding: Rounding,
  context: Context,
): Node {
  const given = placesNode ? constantValue(coerce(name, placesNode, INT, context)) : 0;
  if (given === undefined) throw mismatch(`${name} with a varying scale`, [operand]);
  const { type } = operand;
  if (given === null) return constant(roundTo(name, operand, undefined, rounding, context).type, null);
  const places = Math.max(-FURTHEST_PLACE, Math.min(given as number, FURTHEST_PLACE));
  const isPlain = rounding === "halfUp" && places >= 0 && places < EXACT_POWERS.length;
  if (isFloating(type)) {
    const compute = (value: number): number => {
      const short = shortAtScale(value, places, rounding === "halfEven" ? rounding : "halfUp");
      if (!Number.isNaN(short)) return short / EXACT_POWERS[places]!;
      return Number.isFinite(value) ? Number(`${decimalAtScale(String(value), places, rounding)}e${-places}`) : value;
    };
    return scalar(name, type, [operand], compute, isPlain ? runsAs("round", { setting: places }) : {});
  }
  const { precision, scale } = asDecimal(type);
  const newScale = Math.max(0, Math.min(scale, places));
  const digits = Math.max(precision - scale + 1 + newScale, 1 - places);
  const result = isIntegral(type) ? type : decimal(Math.min(digits, MAX_PRECISION), newScale);
  const kept = Math.min(scale, places);
  const compute = (value: number | bigint): number | bigint =>
    checked(name, rescale(rescale(BigInt(value), scale, kept, rounding), kept, newScale), result);
  const traits = isPlain ? runsAs("cast", { mayFail: digits > MAX_PRECISION }) : {};
  return scalar(name, result, [operand], compute, traits);
}

function round(name: string, rounding: Rounding): Definition {
  return [1, 2, ([value, places], context) => roundTo(name, numeric(name, value!, context), places, rounding, context)];
}

/** Java's conversion, which saturates and takes NaN as 0. */
function saturatedLong(value: number): bigint {
  return Number.isNaN(value) ? 0n : value >= 2 ** 63 ? 2n ** 63n - 1n : BigInt(Math.max(value, -(2 ** 63)));
}

function toWhole(name: string, rounding: "floor" | "ceiling"): Definition {
  const bind = ([value, places]: Node[], context: Context): Node => {
    const operand = numeric(name, value!, context);
    const { type } = operand;
    if (places) {
      if (!isNumeric(value!.type))
        return roundTo(name, cast(value!, decimal(38, 18), context), places, rounding, context);
      const exact = type.kind === "float32" ? decimal(14, 7) : isFloating(type) ? decimal(30, 15) : asDecimal(type);
      return roundTo(name, cast(operand, exact, context), places, rounding, context);
    }
    if (isIntegral(type)) return cast(operand, LONG, context);
    const traits = runsAs(rounding === "floor" ? "floor" : "ceil");
    if (type.kind === "decimal")
      return type.scale === 0 ? operand : { ...roundTo(name, operand, undefined, rounding, context), ...traits };
    const whole = rounding === "floor" ? Math.floor : Math.ceil;
    return scalar(name, LONG, [operand], (number: number) => saturatedLong(whole(number)), traits);
  };
  return [1, 2, bind];
}

function roundToEven(value: number): number {
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

/** Spark's logarithms are NULL outside their domain. */
const above = (limit: number, log: (value: number) => number) => (value: number) =>
  value <= limit ? null : log(value);

const UNARY: Readonly<Record<string, (value: number) => number | null>> = {
  cbrt: Math.cbrt,
  exp: Math.exp,
  expm1: Math.expm1,
  ln: above(0, Math.log),
  log10: above(0, Math.log10),
  log2: above(0, (value) => Math.log(value) / Math.LN2),
  log1p: above(-1, Math.log1p),
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  asin: Math.asin,
  acos: Math.acos,
  atan: Math.atan,
  sinh: Math.sinh,
  cosh: Math.cosh,
  tanh: Math.tanh,
  degrees: (value) => value * (180 / Math.PI),
  radians: (value) => value * (Math.PI / 180),
  sign: Math.sign,
  signum: Math.sign,
  rint: roundToEven,
};

function logarithm(first: number, second?: number): number | null {
  if (second === undefined) return first <= 0 ? null : Math.log(first);
  return first <= 0 || second <= 0 ? null : Math.log(second) / Math.log(first);
}

export const MATH_FUNCTIONS: Definitions = {
  ...Object.assign({}, ...Object.entries(UNARY).map(([name, compute]) => simple(name, [DOUBLE], DOUBLE, compute))),
  ...withInstruction("sqrt", simple("sqrt", [DOUBLE], DOUBLE, Math.sqrt)),
  ...simple("log", [DOUBLE, DOUBLE], DOUBLE, logarithm, 1),
  ...simple("pow", [DOUBLE, DOUBLE], DOUBLE, Math.pow),
  ...simple("power", [DOUBLE, DOUBLE], DOUBLE, Math.pow),
  ...simple("atan2", [DOUBLE, DOUBLE], DOUBLE, (y: number, x: number) => Math.atan2(y + 0, x + 0)),
  ...simple("hypot", [DOUBLE, DOUBLE], DOUBLE, Math.hypot),
  ...simple("pi", [], DOUBLE, () => Math.PI),
  ...simple("e", [], DOUBLE, () => Math.E),
  round: round("round", "halfUp"),
  bround: round("bround", "halfEven"),
  floor: toWhole("floor", "floor"),
  ceil: toWhole("ceil", "ceiling"),
  ceiling: toWhole("ceiling", "ceiling"),
};
