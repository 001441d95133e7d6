import { checkOptions, VarveError } from "@varve/base";
import { type ColumnPath, type DataType, formatType, type Schema, timeZoneOf } from "@varve/columnar";
import { withBoundDecimals } from "./bound-decimals.ts";
import { cast } from "./cast.ts";
import { checked } from "./cast-values.ts";
import { withCharLength } from "./char-padding.ts";
import { invalidArgument, unsupported } from "./errors.ts";
import type { CallExpression, Expression, ExpressionInput, IntervalExpression, LiteralValue } from "./expression.ts";
import { findFunction, takesLambdas } from "./functions/index.ts";
import { member } from "./functions/nested.ts";
import { listItems } from "./literal-runs.ts";
import { toExpression } from "./parse.ts";
import { type Context, columnNode, columnsOf, constant, type Node, nodesOf } from "./plan.ts";
import { refuseQuotedNames, settleQuotes } from "./quoted-names.ts";
import { resolveColumns } from "./resolve.ts";
import { BINARY, BOOLEAN, DOUBLE, DURATION, INT, LONG, MONTHS, NULL, STRING, sparkType } from "./sql-types.ts";
import { MICROS_PER_DAY } from "./zone.ts";

export interface PredicateOptions {
  /** The zone of times that name none. The default is UTC. */
  readonly timeZone?: string | undefined;
  /** What `current_timestamp` gives, in milliseconds from the epoch. The default is the time of the call. */
  readonly now?: number | undefined;
  /** Top-level struct fields, such as the aliases of a MERGE, whose children also resolve without a qualifier. */
  readonly scopes?: readonly string[] | undefined;
}

export interface BindOptions extends PredicateOptions {
  /** Converts the result as an assignment to a column of this type does: an ANSI cast, with struct fields by name. */
  readonly as?: DataType | undefined;
}

export interface BoundExpression {
  readonly type: DataType;
  /** What it reads, in the schema's spelling and as deep as struct access goes. No path lies inside another. */
  readonly columns: readonly ColumnPath[];
  /** The input, with each column as its full path in that spelling. */
  readonly expression: Expression;
  /** Whether it calls a function such as `uuid`, and so may give another value for the same row. */
  readonly isRandom: boolean;
}

const PLAN = Symbol("plan");

export function planOf(bound: BoundExpression): readonly [Node, Context] {
  const plan = (bound as { [PLAN]?: readonly [Node, Context] } | undefined)?.[PLAN];
  if (plan) return plan;
  throw new VarveError("INVALID_EXPRESSION", "Expected the result of bindExpression or bindPredicate.");
}

function literalNode(value: LiteralValue): Node {
  if (value === null) return constant(NULL, null);
  if (typeof value === "boolean") return constant(BOOLEAN, value);
  if (typeof value === "string") return constant(STRING, value);
  if (typeof value === "bigint") return constant(LONG, checked("literal", value, LONG));
  if (typeof value !== "number") return constant(BINARY, value);
  if (!Number.isSafeInteger(value) || Object.is(value, -0)) return constant(DOUBLE, value);
  return (value | 0) === value ? constant(INT, value) : constant(LONG, BigInt(value));
}

function intervalNode({ count, unit }: IntervalExpression): Node {
  const type = unit === "month" ? MONTHS : DURATION;
  const amount = checked("INTERVAL", BigInt(count) * (unit === "day" ? MICROS_PER_DAY : 1n), type);
  return { ...constant(type, amount), wholeDays: unit === "day" };
}

function variableName(name: Expression | undefined): string {
  return name?.kind === "literal" ? String(name.value).toLowerCase() : "";
}

function lambdaNode({ args: [body, ...names] }: CallExpression, schema: Schema, context: Context): Node {
  const bind = (given: readonly Node[]): Node => {
    const own = names.map((name, at) => [variableName(name), given[at]!] as const);
    if (!body || new Map(own).size < own.length)
      throw invalidArgument("A lambda", "it needs a body and distinct names");
    return compile(body, schema, { ...context, variables: new Map([...(context.variables ?? []), ...own]) });
  };
  return { ...constant(NULL, null), lambda: { arity: names.length, bind } };
}

function callNode(expression: CallExpression, schema: Schema, context: Context): Node {
  const name = expression.name.toLowerCase();
  const variable = name === "lambda_variable" && context.variables?.get(variableName(expression.args[0]));
  if (variable) return variable;
  const definition = findFunction(name);
  if (!definition)
    throw unsupported(`the function ${name}`, "The README of @varve/expressions lists those that it has.");
  const [least, most, bind] = definition;
  const count = expression.args.length;
  if (count < least || count > most) {
    const range = least === most ? least : most === Infinity ? `at least ${least}` : `${least} to ${most}`;
    throw invalidArgument(name, `it takes ${range} arguments, not ${count}`);
  }
  const looksAtValues = name !== "isnull" && name !== "isnotnull";
  const bindArgument = (at: number): Node => {
    const arg = expression.args[at]!;
    if (arg.kind === "call" && arg.name === "->") {
      if (at > 0 && takesLambdas(name)) return lambdaNode(arg, schema, context);
      throw invalidArgument(name, `argument ${at + 1} cannot be a lambda`);
    }
    const node = compile(arg, schema, context);
    return looksAtValues ? cast(node, sparkType(node.type), context) : node;
  };
  if (name !== "in") return bind(Array.from(expression.args.keys(), bindArgument), context);
  const operand = bindArgument(0);
  return bind([operand, ...listItems(operand, expression.args.slice(1), (at) => bindArgument(at + 1))], context);
}

function compile(expression: Expression, schema: Schema, context: Context): Node {
  switch (expression.kind) {
    case "column": {
      const table = columnNode([], { kind: "struct", fields: schema.fields });
      return withCharLength(
        expression.path.reduce((node, name) => member(node, name, context), table),
        schema,
      );
    }
    case "literal": {
      const node = literalNode(expression.value);
      const typed = expression.type ? cast(node, expression.type, context) : node;
      if (typed.failure) throw typed.failure;
      return { ...typed, isLiteral: true };
    }
    case "interval":
      return intervalNode(expression);
    case "cast": {
      const operand = compile(expression.operand, schema, context);
      const node = cast(operand, expression.type, context, { orNull: expression.orNull === true });
      const isWholeDays = node.wholeDays && expression.type.kind !== "dayTimeInterval";
      return node.constant ? { ...node, isLiteral: false, wholeDays: Boolean(isWholeDays) } : node;
    }
    case "call":
      return withCharLength(callNode(expression, schema, context), schema);
  }
}

/** Raises now what a constant would raise for every row. */
function checkConstants(root: Node): void {
  const reached = new Set([root]);
  for (const node of reached) {
    if (node.failure) throw node.failure;
    for (const arg of node.lazy ? node.args.slice(0, 1) : node.args) reached.add(arg);
  }
}

function outermost(paths: readonly ColumnPath[]): ColumnPath[] {
  const keys = new Set(paths.map((path) => JSON.stringify(path)));
  return paths.filter((path) => path.every((_, depth) => !keys.has(JSON.stringify(path.slice(0, depth)))));
}

type Finish = (node: Node, context: Context) => Node;

function bind(input: ExpressionInput, schema: Schema, options: PredicateOptions, finish: Finish): BoundExpression {
  const { timeZone = "UTC", now = Date.now(), scopes = [] } = options;
  if (!Number.isFinite(now))
    throw new VarveError("INVALID_OPTION", "now must be milliseconds from the epoch.", { option: "now" });
  const context = { zone: timeZoneOf(timeZone), now: BigInt(Math.round(now * 1000)) };
  const given = toExpression(input);
  refuseQuotedNames(given, schema, scopes);
  const expression = settleQuotes(withBoundDecimals(resolveColumns(given, schema, scopes), schema));
  const node = finish(compile(expression, schema, context), context);
  checkConstants(node);
  const columns = outermost(columnsOf(node).map(({ path }) => path!));
  const bound = { type: node.type, columns, expression, isRandom: nodesOf(node).some(({ isRandom }) => isRandom) };
  return Object.assign(bound, { [PLAN]: [node, context] });
}

/** Resolves names, ignoring case, and types the expression by Spark's ANSI rules. */
export function bindExpression(input: ExpressionInput, schema: Schema, options: BindOptions = {}): BoundExpression {
  checkOptions("bindExpression", options, ["timeZone", "now", "scopes", "as"]);
  const { as } = options;
  return bind(input, schema, options, (node, context) => (as ? cast(node, as, context, { byName: true }) : node));
}

/** Like `bindExpression`, for a condition. */
export function bindPredicate(input: ExpressionInput, schema: Schema, options: PredicateOptions = {}): BoundExpression {
  checkOptions("bindPredicate", options, ["timeZone", "now", "scopes"]);
  return bind(input, schema, options, (node, context) => {
    const random = nodesOf(node).find(({ isRandom }) => isRandom);
    if (random) throw unsupported(`${random.name} in a condition`, "A condition must pick the same rows each time.");
    if (node.type.kind === "boolean" || node.type.kind === "null") return cast(node, BOOLEAN, context);
    const type = formatType(node.type);
    const message = `A condition must be boolean, but this one is ${type}. Compare it with something.`;
    throw new VarveError("DATATYPE_MISMATCH", message, { types: [type] });
  });
}
