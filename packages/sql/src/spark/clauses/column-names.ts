import { formatType } from "@varve/columnar";
import { type Expression, formatExpression } from "@varve/expressions";
import { type Aggregate, isAggregate, isStar, isSubquery } from "../syntax/tree.ts";

const INFIX = new Set("= < <= > >= <=> + - * / % div & | ^ and or".split(" "));
const TYPE_NAMES: Readonly<Record<string, string>> = { byte: "tinyint", short: "smallint", long: "bigint" };

function aggregateName({ name, args, isDistinct, over }: Aggregate): string {
  const parts = args.map((arg) => (isStar(arg) ? "1" : spelled(arg)));
  return `${name}(${isDistinct ? "DISTINCT " : ""}${parts.join(", ")})${over ? " OVER (...)" : ""}`;
}

function spelled(expression: Expression): string {
  if (isAggregate(expression)) return aggregateName(expression);
  if (isSubquery(expression)) return "scalarsubquery()";
  if (expression.kind === "column") return expression.path.at(-1)!;
  if (expression.kind === "interval") return formatExpression(expression);
  if (expression.kind === "literal") {
    const isPlain = !(expression.value instanceof Uint8Array) && !/date|timestamp/.test(expression.type?.kind ?? "");
    return expression.bound ? "?" : isPlain ? String(expression.value ?? "NULL") : formatExpression(expression);
  }
  if (expression.kind === "cast") {
    const type = formatType(expression.type).replace(/\b(byte|short|long)\b/g, (name) => TYPE_NAMES[name]!);
    return `${expression.orNull ? "TRY_" : ""}CAST(${spelled(expression.operand)} AS ${type.toUpperCase()})`;
  }
  const { name } = expression;
  const [first, ...rest] = expression.args.map(spelled);
  if (INFIX.has(name))
    return rest.reduce(
      (left, right) => `(${left} ${/^(and|or)$/.test(name) ? name.toUpperCase() : name} ${right})`,
      first!,
    );
  if (name === "<>") return `(NOT (${first} = ${rest[0]}))`;
  if (name === "not" || name === "negative") return `(${name === "not" ? "NOT" : "-"} ${first})`;
  if (name === "isnull" || name === "isnotnull") return `(${first} IS ${name === "isnull" ? "" : "NOT "}NULL)`;
  if (name === "[]") return `${first}[${rest[0]}]`;
  return `${name}(${expression.args.map(spelled).join(", ")})`;
}

/** The name of a selected value that has no alias: Spark's for columns, operators and plain calls. */
export function impliedName(expression: Expression): string {
  if (expression.kind === "cast" && expression.operand.kind === "column") return spelled(expression.operand);
  return spelled(expression);
}
