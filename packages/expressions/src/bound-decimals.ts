import { fieldAt, type Schema } from "@varve/columnar";
import { COMPARISONS } from "./compare-kernels.ts";
import type { Expression } from "./expression.ts";
import { numberLiteral } from "./literals.ts";

function asDecimal(operand: Expression): Expression {
  const text = operand.kind === "literal" && operand.bound && !operand.type ? operand.value : undefined;
  const number = typeof text === "string" && /^-?\d+(\.\d+)?$/.test(text) ? numberLiteral(`${text}BD`) : undefined;
  return number ? { ...number, bound: true } : operand;
}

/**
 * Rows carry a decimal as text, so bound text that is compared with a decimal column stands for a decimal. As text it
 * would be compared as a double, and match every value that shares its first 16 digits.
 */
export function withBoundDecimals(expression: Expression, schema: Schema): Expression {
  if (expression.kind === "cast") return { ...expression, operand: withBoundDecimals(expression.operand, schema) };
  if (expression.kind !== "call") return expression;
  const { name, args } = expression;
  const compares =
    COMPARISONS.has(name) || ["<=>", "equal_null", "nullif", "in", "between"].includes(name.toLowerCase());
  // A CASE compares its operand with each WHEN, and with no result.
  const isCompared = (at: number): boolean =>
    compares || (name === "case_of" && (at === 0 || (at % 2 === 1 && at < args.length - 1)));
  const hasDecimal = args.some(
    (arg, at) => isCompared(at) && arg.kind === "column" && fieldAt(schema, arg.path)?.type.kind === "decimal",
  );
  return {
    ...expression,
    args: args.map((arg, at) => withBoundDecimals(hasDecimal && isCompared(at) ? asDecimal(arg) : arg, schema)),
  };
}
