import { checkOptions } from "@varve/base";
import { type DataType, formatType, sameType } from "@varve/columnar";
import {
  type CallExpression,
  type Expression,
  type LiteralExpression,
  type LiteralValue,
  literal,
  replaceColumns,
} from "./expression.ts";
import { numberLiteral } from "./literals.ts";
import { toExpression } from "./parse.ts";

export interface FormatOptions {
  /** Prints `?` in place of each value that came from a parameter. */
  readonly hideBoundValues?: boolean | undefined;
}

const INFIX = new Set("= <> < <= > >= <=> + - * / % div & | ^ like ilike rlike".split(" "));
const KEYWORDS = new Set(
  `ALL AND ANY AS BETWEEN BOTH CASE CAST DISTINCT DIV ELSE END ESCAPE FALSE FOR FROM ILIKE IN INTERVAL IS LEADING LIKE
   NOT NULL OR REGEXP RLIKE SELECT SOME THEN TRAILING TRUE WHEN WHERE`.split(/\s+/),
);
const SUFFIXES: Readonly<Record<string, string>> = { int8: "Y", int16: "S", int64: "L", float32: "F", float64: "D" };
const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "'": "\\'", "\\": "\\\\" };

const backquote = (name: string): string => `\`${name.replaceAll("`", "``")}\``;
const isPlain = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

function formatName(name: string): string {
  return isPlain(name) && !KEYWORDS.has(name.toUpperCase()) ? name : backquote(name);
}

function formatValue(value: LiteralValue): string {
  // Spark substitutes ${...} in a statement's text, even inside quotes.
  if (typeof value === "string") {
    return `'${value.replace(/[\n\r\t'\\]/g, (character) => ESCAPES[character]!).replaceAll("${", "$\\{")}'`;
  }
  if (value instanceof Uint8Array)
    return `X'${Array.from(value, (byte) => byte.toString(16).padStart(2, "0")).join("")}'`;
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value ? `${value}L` : String(value);
  if (typeof value !== "number") return String(value).toUpperCase();
  if (!Number.isFinite(value)) return `CAST('${value}' AS DOUBLE)`;
  if (Object.is(value, -0)) return "-0.0D";
  return Number.isSafeInteger(value) ? String(value) : `${value}D`;
}

/** A number in its short form, where that reads back as the same type. */
function formatNumber(value: LiteralValue, type: DataType): string | undefined {
  const digits = Object.is(value, -0) ? "-0" : String(value);
  if (!/^-?(\d+(?:\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(digits)) return undefined;
  const text =
    digits + (type.kind === "decimal" ? (/^[^e]*\.\d+$/i.test(digits) ? "" : "BD") : (SUFFIXES[type.kind] ?? ""));
  const parsed = numberLiteral(text)?.type;
  return parsed && sameType(parsed, type) ? text : undefined;
}

function formatLiteral({ value, type }: LiteralExpression): string {
  if (!type) return formatValue(value);
  if (typeof value === "string" && (type.kind === "date" || (type.kind === "timestamp" && type.unit === "micro"))) {
    return `${formatType(type).toUpperCase()} ${formatValue(value)}`;
  }
  return formatNumber(value, type) ?? `CAST(${formatValue(value)} AS ${formatType(type)})`;
}

/** How loosely an expression binds: 0 for OR, 1 for AND, 2 for NOT, 3 for other operators, 4 for the rest. */
function looseness(expression: Expression): number {
  if (expression.kind === "interval") return 3;
  if (expression.kind !== "call") return 4;
  const rank = ["or", "and", "not"].indexOf(expression.name);
  if (rank >= 0) return rank;
  return INFIX.has(expression.name) || ["in", "between", "isnull", "isnotnull", "~"].includes(expression.name) ? 3 : 4;
}

const variableName = (name: Expression): string => (name.kind === "literal" ? String(name.value) : "");

/** In text a variable hides a column of its name, so it takes another. */
function formatLambda(body: Expression, names: readonly string[], hide: boolean): string {
  const taken = new Set<string>();
  replaceColumns(body, (path) => (taken.add(path[0]!.toLowerCase()) ? { kind: "column", path } : body));
  const hiding = names.find((name) => taken.has(name.toLowerCase()));
  if (hiding === undefined) return `(${names.map(formatName).join(", ")}) -> ${format(body, hide)}`;
  const isHiding = (name: Expression): boolean => variableName(name).toLowerCase() === hiding.toLowerCase();
  const fresh = `${hiding}_${JSON.stringify(body, (_, value) => (typeof value === "bigint" ? 0 : value)).length}`;
  const rename = (part: Expression): Expression => {
    if (part.kind === "cast") return { ...part, operand: rename(part.operand) };
    if (part.kind !== "call" || (part.name === "->" && part.args.slice(1).some(isHiding))) return part;
    const isUse = part.name === "lambda_variable" && part.args.some(isHiding);
    return { ...part, args: isUse ? [literal(fresh)] : part.args.map(rename) };
  };
  return formatLambda(rename(body), names.with(names.indexOf(hiding), fresh), hide);
}

function formatCall({ name, args }: CallExpression, hide: boolean): string {
  const plain = (arg: Expression): string => format(arg, hide);
  const wrapped = (arg: Expression, least: number): string => (looseness(arg) < least ? `(${plain(arg)})` : plain(arg));
  const operand = (index: number): string => wrapped(args[index]!, 4);
  const is = (expected: string, count: number): boolean => name === expected && args.length === count;
  if (name === "and" || name === "or") {
    if (args.length === 0) return formatValue(name === "and");
    return args.map((arg) => wrapped(arg, name === "and" ? 2 : 1)).join(` ${name.toUpperCase()} `);
  }
  if (INFIX.has(name) && args.length === 2) return `${operand(0)} ${name.toUpperCase()} ${operand(1)}`;
  if (is("like", 3) || is("ilike", 3)) return `${operand(0)} ${name.toUpperCase()} ${operand(1)} ESCAPE ${operand(2)}`;
  if (name === "->" && args.length > 1) return formatLambda(args[0]!, args.slice(1).map(variableName), hide);
  if (is("lambda_variable", 1)) return formatName(variableName(args[0]!));
  if (is("not", 1)) return `NOT ${operand(0)}`;
  if (is("~", 1)) return `~${operand(0)}`;
  if (is("isnull", 1)) return `${operand(0)} IS NULL`;
  if (is("isnotnull", 1)) return `${operand(0)} IS NOT NULL`;
  if (is("between", 3)) return `${operand(0)} BETWEEN ${operand(1)} AND ${operand(2)}`;
  if (is("[]", 2)) return `${operand(0)}[${plain(args[1]!)}]`;
  if (is("in", 1)) return "FALSE";
  if (name === "in" && args.length > 1) {
    const items = args.slice(1).map(plain);
    return `${operand(0)} IN (${hide && items.every((item) => item === "?") ? "?" : items.join(", ")})`;
  }
  if ((name === "case" || name === "case_of") && args.length > 1) {
    const parts = args.map(plain);
    const head = name === "case" ? "CASE" : `CASE ${parts.shift()}`;
    const word = (index: number): string => (index % 2 ? "THEN" : index === parts.length - 1 ? "ELSE" : "WHEN");
    return `${head} ${parts.map((part, index) => `${word(index)} ${part}`).join(" ")} END`;
  }
  const parts = args.map(plain);
  const [first] = args;
  const unit = first?.kind === "literal" && typeof first.value === "string" ? first.value : "";
  if ((is("timestampadd", 3) || is("timestampdiff", 3)) && isPlain(unit)) parts[0] = unit;
  return `${isPlain(name) ? name : backquote(name)}(${parts.join(", ")})`;
}

function format(expression: Expression, hide: boolean): string {
  switch (expression.kind) {
    case "column":
      return expression.path.map(formatName).join(".");
    case "literal":
      return hide && expression.bound ? "?" : formatLiteral(expression);
    case "interval":
      return `INTERVAL ${expression.count} ${expression.unit.toUpperCase()}`;
    case "cast":
      return `${expression.orNull ? "TRY_CAST" : "CAST"}(${format(expression.operand, hide)} AS ${formatType(expression.type)})`;
    case "call":
      return formatCall(expression, hide);
  }
}

/** Spark SQL text that means the same as the tree, here and in Spark. */
export function formatExpression(expression: Expression, options: FormatOptions = {}): string {
  checkOptions("formatExpression", options, ["hideBoundValues"]);
  return format(toExpression(expression), options.hideBoundValues ?? false);
}
