import { VarveError } from "@varve/base";
import { formatType, parseType } from "@varve/columnar";
import { asFragment, type Expression, MAX_DEPTH, tooDeep } from "./expression.ts";
import { type ParseOptions, Parser } from "./parser.ts";

function invalid(problem: string): VarveError {
  return new VarveError("INVALID_EXPRESSION", `${problem} Pass Spark SQL text, a sql\`...\` template or a tree.`);
}

function isType(type: unknown): boolean {
  try {
    return Boolean(parseType(formatType(type as Parameters<typeof formatType>[0])));
  } catch {
    return false;
  }
}

function isLiteralValue(value: unknown): boolean {
  return (
    value === null || value instanceof Uint8Array || ["boolean", "number", "bigint", "string"].includes(typeof value)
  );
}

function checkTree(input: unknown, depth: number, types: Set<unknown>): void {
  if (depth > MAX_DEPTH) throw tooDeep();
  if (typeof input !== "object" || input === null) throw invalid(`An expression cannot be ${String(input)}.`);
  const { kind, path, value, type, name, args, operand, count, unit } = input as Record<string, unknown>;
  if (kind === "cast" || type !== undefined) {
    if (!types.has(type) && !isType(type)) throw invalid("An expression's `type` is not a data type.");
    types.add(type);
  }
  if (kind === "column") {
    if (Array.isArray(path) && path.length > 0 && path.every((part) => typeof part === "string")) return;
    throw invalid("A column's `path` must be a list of names.");
  }
  if (kind === "literal") {
    if (!isLiteralValue(value)) throw invalid("A literal's `value` must be null, a boolean, a number, text or bytes.");
    if (typeof value !== "string" || value.isWellFormed()) return;
    throw new VarveError("INVALID_VALUE", "A string holds half of a surrogate pair, which UTF-8 cannot store.");
  }
  if (kind === "interval") {
    const isCount = typeof count === "string" && /^-?\d+$/.test(count);
    if (isCount && (unit === "month" || unit === "day" || unit === "microsecond")) return;
    throw invalid("An interval needs a whole `count` as text and a `unit` of month, day or microsecond.");
  }
  if (kind === "cast") checkTree(operand, depth + 1, types);
  else if (kind !== "call") throw invalid(`There is no kind of expression called ${String(kind)}.`);
  else if (typeof name !== "string" || !Array.isArray(args)) throw invalid("A call needs a `name` and `args`.");
  else for (const arg of args) checkTree(arg, depth + 1, types);
}

function parseWhole(parser: Parser): Expression {
  const expression = parser.expression();
  if (parser.peek().kind !== "end") parser.fail("Expected the end of the expression");
  return expression;
}

/** Parses one Spark SQL expression. `?` and `:name` take their values from `parameters`. */
export function parseExpression(text: string, options: ParseOptions = {}): Expression {
  const parser = new Parser(text, options);
  const { parameters } = options;
  if (Array.isArray(parameters) && parameters.length > parser.positionalCount) {
    const message = `${parameters.length} parameters were given, but the expression has ${parser.positionalCount}.`;
    throw new VarveError("INVALID_VALUE", message);
  }
  return toExpression(parseWhole(parser));
}

/** Parses text, or checks that a tree is well formed. The result can be placed in a `sql` template. */
export function toExpression(input: unknown): Expression {
  if (typeof input === "string") return parseExpression(input);
  checkTree(input, 0, new Set());
  return asFragment(input as Expression);
}

/**
 * Parses a template whose values are bound, never read as SQL. An array after IN stands for its items, and the
 * result of another template is placed as if in parentheses.
 */
export function sql(strings: TemplateStringsArray, ...values: unknown[]): Expression {
  if (!Array.isArray(strings) || strings.some((piece) => typeof piece !== "string")) {
    throw invalid("sql is a template tag, and its text must hold only valid JavaScript escapes.");
  }
  const parser = new Parser(strings.join("?"), { parameters: values });
  const markers = parser.tokens.filter((token) => token.kind === "symbol" && token.text === "?");
  let offset = -1;
  const slots = values.map((_, index) => {
    offset += strings[index]!.length + 1;
    return offset;
  });
  if (markers.length !== slots.length || markers.some((marker, index) => marker.start !== slots[index])) {
    const message = "A sql template has a value inside quotes or a comment, or a bare ?. Values need no quotes.";
    throw new VarveError("SYNTAX_ERROR", message);
  }
  return parseWhole(parser);
}
