import { VarveError } from "@varve/base";
import type { ColumnPath, DataType } from "@varve/columnar";

export interface ColumnExpression {
  readonly kind: "column";
  readonly path: ColumnPath;
}

export type LiteralValue = null | boolean | number | bigint | string | Uint8Array;

/**
 * A constant. With no `type`, a whole number is an int or a long, another number a double, and a bigint a long.
 * With one, the value is cast to it, so dates, timestamps and decimals are given as text.
 */
export interface LiteralExpression {
  readonly kind: "literal";
  readonly value: LiteralValue;
  readonly type?: DataType;
  /** The value came from a parameter, so `formatExpression` can hide it. */
  readonly bound?: boolean;
  /** Text that was written in double quotes. Binding refuses it if it spells a column. */
  readonly doubleQuoted?: boolean;
}

/** `count` is a whole number as text. As in Spark, a date plus days is a date, and plus microseconds a timestamp. */
export interface IntervalExpression {
  readonly kind: "interval";
  readonly count: string;
  readonly unit: "month" | "day" | "microsecond";
}

/**
 * A function by its lower-case name, or an operator:
 * `=`, `<>`, `<`, `<=`, `>`, `>=`, `<=>`, `+`, `-`, `*`, `/`, `%`, `div`, `&`, `|`, `^`, `~`, `negative`, `not`,
 * `and` and `or` (any number of terms), `in` (operand, then values), `between`, `like`, `ilike`, `rlike`, `isnull`,
 * `isnotnull`, `case` (condition and value pairs, then perhaps a default), `case_of` (the same after an operand),
 * `[]` (a subscript, or a struct's field by name), `->` (a lambda: its body, then the name of each variable as a literal)
 * and `lambda_variable` (such a name).
 */
export interface CallExpression {
  readonly kind: "call";
  readonly name: string;
  readonly args: readonly Expression[];
}

export interface CastExpression {
  readonly kind: "cast";
  readonly operand: Expression;
  readonly type: DataType;
  /** TRY_CAST: a value that does not convert becomes NULL. */
  readonly orNull?: boolean;
}

export type Expression = ColumnExpression | LiteralExpression | IntervalExpression | CallExpression | CastExpression;

/** Spark SQL text, or a tree. */
export type ExpressionInput = string | Expression;

export const MAX_DEPTH = 250;

export function tooDeep(): VarveError {
  const message = `The expression nests more than ${MAX_DEPTH} levels deep. Flatten it, for example with IN.`;
  return new VarveError("LIMIT_EXCEEDED", message, { limit: MAX_DEPTH });
}

// JSON cannot carry a symbol, so a value from outside is never taken for SQL by the `sql` tag.
const FRAGMENT = Symbol.for("varve.expression");

export function asFragment(expression: Expression): Expression {
  if (Object.hasOwn(expression, FRAGMENT)) return expression;
  return Object.defineProperty({ ...expression }, FRAGMENT, { value: true });
}

/** Whether a value is SQL that this package parsed or checked, and not data that looks like a tree. */
export function isFragment(value: unknown): value is Expression {
  return typeof value === "object" && value !== null && FRAGMENT in value;
}

export function call(name: string, ...args: Expression[]): CallExpression {
  return { kind: "call", name, args };
}

export function literal(value: LiteralValue, type?: DataType): LiteralExpression {
  return type ? { kind: "literal", value, type } : { kind: "literal", value };
}

function termsOf(name: "and" | "or", expressions: readonly Expression[]): Expression[] {
  const terms: Expression[] = [];
  const pending = expressions.toReversed();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.kind !== "call" || next.name !== name) terms.push(next);
    else for (let index = next.args.length - 1; index >= 0; index--) pending.push(next.args[index]!);
  }
  return terms;
}

/** One flat AND or OR, so that a long chain adds a single level of depth. */
export function junction(name: "and" | "or", expressions: readonly Expression[]): Expression {
  const args = termsOf(name, expressions);
  return args.length > 1 ? { kind: "call", name, args } : (args[0] ?? literal(name === "and"));
}

/** The terms that are joined by AND at the top of an expression. */
export function conjuncts(expression: Expression): Expression[] {
  return termsOf("and", [expression]).map(asFragment);
}

/** Joins expressions with AND. None gives TRUE. */
export function allOf(expressions: readonly Expression[]): Expression {
  return asFragment(junction("and", expressions));
}

export function replaceColumns(expression: Expression, replace: (path: ColumnPath) => Expression): Expression {
  switch (expression.kind) {
    case "column":
      return replace(expression.path);
    case "call":
      return { ...expression, args: expression.args.map((arg) => replaceColumns(arg, replace)) };
    case "cast":
      return { ...expression, operand: replaceColumns(expression.operand, replace) };
    default:
      return expression;
  }
}

/** A copy in which every column has the path that `rename` gives. */
export function mapColumns(expression: Expression, rename: (path: ColumnPath) => ColumnPath): Expression {
  return asFragment(replaceColumns(expression, (path) => ({ kind: "column", path: rename(path) })));
}
