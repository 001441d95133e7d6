import type { DecimalType } from "@varve/columnar";
import { decimalKernel, type Operator, primitiveKernel } from "../arithmetic-kernels.ts";
import { cast } from "../cast.ts";
import { checked } from "../cast-values.ts";
import { coerce, leastCommonType, numeric } from "../coerce.ts";
import { magnitude } from "../decimals.ts";
import { mismatch } from "../errors.ts";
import {
  type Context,
  constant,
  constantValue,
  type Definition,
  type Definitions,
  type Node,
  orNull,
  runsAs,
  scalar,
  strict,
} from "../plan.ts";
import {
  asDecimal,
  DOUBLE,
  decimal,
  INT,
  isDatetime,
  isFloating,
  isIntegral,
  isInterval,
  isNumeric,
  LONG,
  MAX_PRECISION,
} from "../sql-types.ts";
import { datetimeArithmetic } from "./date-arithmetic.ts";

/** Past 38 digits Spark gives up scale, but keeps at least six places. */
function decimalResult(operator: Operator, a: DecimalType, b: DecimalType): DecimalType {
  const [left, right] = [a.precision - a.scale, b.precision - b.scale];
  let whole = operator === "+" || operator === "-" ? Math.max(left, right) + 1 : Math.min(left, right);
  let scale = Math.max(a.scale, b.scale);
  if (operator === "*") [whole, scale] = [left + right + 1, a.scale + b.scale];
  if (operator === "/") [whole, scale] = [left + b.scale, Math.max(6, a.scale + b.precision + 1)];
  if (whole + scale <= MAX_PRECISION) return decimal(whole + scale, scale);
  return decimal(MAX_PRECISION, Math.max(MAX_PRECISION - whole, Math.min(scale, 6)));
}

/** Beside a decimal, an integer literal has only as many digits as it shows. */
function decimalOperand(node: Node, common: DecimalType, context: Context): Node {
  if (node.type.kind === "null") return cast(node, common, context);
  const value = node.isLiteral && isIntegral(node.type) && node.type.kind !== "int8" ? constantValue(node) : null;
  const type = value === null ? asDecimal(node.type) : decimal(String(value).replace("-", "").length, 0);
  return cast(node, type, context);
}

function arithmetic(operator: Operator, nodes: Node[], context: Context): Node {
  if (nodes.some(({ type }) => isDatetime(type) || isInterval(type))) {
    return datetimeArithmetic(operator, nodes[0]!, nodes[1]!, context);
  }
  const traits = { rightFirst: !"+-*".includes(operator) };
  const common = leastCommonType(operator, nodes);
  if (common.kind === "decimal") {
    const args = nodes.map((node) => decimalOperand(node, common, context));
    const [a, b] = args.map((arg) => asDecimal(arg.type));
    const type = operator === "div" ? LONG : decimalResult(operator, a!, b!);
    // Short of the limit, the result has room for any sum or product.
    const mayFail = traits.rightFirst || asDecimal(type).precision === MAX_PRECISION;
    return strict(operator, type, args, decimalKernel(operator, a!, b!, type), {
      ...traits,
      ...runsAs(operator, { mayFail }),
    });
  }
  if ((!isNumeric(common) && common.kind !== "null") || (operator === "div" && isFloating(common))) {
    throw mismatch(operator, nodes);
  }
  const type = operator === "div" ? LONG : operator === "/" || common.kind === "null" ? DOUBLE : common;
  const args = nodes.map((node) => cast(cast(node, common, context), type, context));
  const hasDivisor = Number(constantValue(args[1]!)) > 0;
  const mayFail = traits.rightFirst ? !hasDivisor : !isFloating(type);
  const isShift = operator === "+" ? args.some((arg) => arg.constant) : operator === "-" && Boolean(args[1]!.constant);
  const monotone = isShift && isIntegral(type) && args.every((arg) => !arg.constant?.nullCount);
  return strict(operator, type, args, primitiveKernel(operator, type), {
    ...traits,
    ...runsAs(operator, { mayFail }),
    monotone,
  });
}

function signed(name: "negative" | "abs", node: Node, context: Context): Node {
  const operand = isInterval(node.type) ? node : numeric(name, node, context);
  const { type } = operand;
  if (isFloating(type))
    return scalar(name, type, [operand], name === "abs" ? Math.abs : (value: number) => -value, runsAs(name));
  if (name === "negative" && isIntegral(type)) {
    return strict(
      name,
      type,
      [cast(constant(INT, 0), type, context), operand],
      primitiveKernel("-", type),
      runsAs("-", { mayFail: true }),
    );
  }
  const compute = (value: number | bigint): number | bigint =>
    checked(name, name === "abs" ? magnitude(BigInt(value)) : -BigInt(value), type);
  return scalar(name, type, [operand], compute, {
    ...runsAs(name, { mayFail: true }),
    wholeDays: node.wholeDays ?? false,
  });
}

/** JavaScript's bit operators take two numbers or two bigints alike. */
function bitwise(name: string, count: number, compute: (a: number, b: number) => number): Definition {
  const bind = (nodes: Node[], context: Context): Node => {
    const common = leastCommonType(name, nodes);
    const type = common.kind === "null" ? INT : common;
    if (!isIntegral(type)) throw mismatch(name, nodes);
    const args = nodes.map((node) => cast(node, type, context));
    return scalar(name, type, args, compute);
  };
  return [count, count, bind];
}

function shift(
  name: string,
  onInt: (x: number, by: number) => number,
  onLong: (x: bigint, by: bigint) => bigint,
): Definition {
  const bind = (nodes: Node[], context: Context): Node => {
    const type = nodes[0]!.type.kind === "int64" ? LONG : INT;
    const args = [coerce(name, nodes[0]!, type, context), coerce(name, nodes[1]!, INT, context)];
    return scalar(name, type, args, type === INT ? onInt : (x: bigint, by: number) => onLong(x, BigInt(by & 63)));
  };
  return [2, 2, bind];
}

const binary = (operator: Operator): Definition => [2, 2, (args, context) => arithmetic(operator, args, context)];

function tried(operator: Operator): Definition {
  const bind = (nodes: Node[], context: Context): Node => {
    const hasText = nodes.some(({ type }) => type.kind === "string") && nodes.some(({ type }) => isNumeric(type));
    const type = hasText ? leastCommonType(operator, nodes) : undefined;
    // Text that is no number gives NULL too.
    const args = type ? nodes.map((node) => cast(node, type, context, { orNull: true })) : nodes;
    return orNull(arithmetic(operator, args, context));
  };
  return [2, 2, bind];
}

export const ARITHMETIC_FUNCTIONS: Definitions = {
  "+": binary("+"),
  "-": binary("-"),
  "*": binary("*"),
  "/": binary("/"),
  "%": binary("%"),
  mod: binary("%"),
  div: binary("div"),
  pmod: binary("pmod"),
  try_add: tried("+"),
  try_subtract: tried("-"),
  try_multiply: tried("*"),
  try_divide: tried("/"),
  try_mod: tried("%"),
  negative: [1, 1, ([value], context) => signed("negative", value!, context)],
  abs: [1, 1, ([value], context) => signed("abs", value!, context)],
  positive: [
    1,
    1,
    ([value], context) => (isInterval(value!.type) ? value! : { ...numeric("+", value!, context), isLiteral: false }),
  ],
  "&": bitwise("&", 2, (a, b) => a & b),
  "|": bitwise("|", 2, (a, b) => a | b),
  "^": bitwise("^", 2, (a, b) => a ^ b),
  "~": bitwise("~", 1, (a) => ~a),
  shiftleft: shift(
    "shiftleft",
    (x, by) => x << by,
    (x, by) => x << by,
  ),
  shiftright: shift(
    "shiftright",
    (x, by) => x >> by,
    (x, by) => x >> by,
  ),
  shiftrightunsigned: shift(
    "shiftrightunsigned",
    (x, by) => x >>> by,
    (x, by) => BigInt.asUintN(64, x) >> by,
  ),
};
