import { VarveError } from "@varve/base";
import { type ColumnPath, childFields, type Field, fieldAt, findField, type Schema } from "@varve/columnar";
import { asFragment, type Expression, type LiteralExpression, literal } from "./expression.ts";
import { formatExpression } from "./format.ts";

// Double quotes make text in Spark SQL, but a name in standard SQL, DuckDB and delta-rs.

/** Text in double quotes, and the column that it spells, if any. */
export interface QuotedText {
  readonly literal: LiteralExpression;
  readonly text: string;
  readonly path: ColumnPath | undefined;
  /** No column stands beside it, as in `"a" IS NULL`, so as text it would say nothing about a row. */
  readonly standsAlone: boolean;
}

/** The path that text spells, as one name or as names joined by dots. */
function spelledPath(fields: readonly Field[], text: string): ColumnPath | undefined {
  const whole = fields[findField(fields, text)];
  if (whole) return [whole.name];
  for (const { name, type } of fields) {
    if (type.kind !== "struct" || !text.toLowerCase().startsWith(`${name.toLowerCase()}.`)) continue;
    const rest = spelledPath(type.fields, text.slice(name.length + 1));
    if (rest) return [name, ...rest];
  }
  return undefined;
}

/** The path to a struct's field of this name, at any depth. */
function innerPath(fields: readonly Field[], text: string): ColumnPath | undefined {
  for (const { name, type } of fields) {
    if (type.kind !== "struct") continue;
    const rest = spelledPath(type.fields, text) ?? innerPath(type.fields, text);
    if (rest) return [name, ...rest];
  }
  return undefined;
}

export function readsColumn(expression: Expression): boolean {
  if (expression.kind === "cast") return readsColumn(expression.operand);
  return expression.kind === "column" || (expression.kind === "call" && expression.args.some(readsColumn));
}

function hasQuotes(expression: Expression): boolean {
  if (expression.kind === "cast") return hasQuotes(expression.operand);
  return expression.kind === "call" ? expression.args.some(hasQuotes) : "doubleQuoted" in expression;
}

/** Finds the double-quoted text of an expression, except where only a constant can stand. */
export function quotedTexts(root: Expression, schema: Schema, scopes: readonly string[] = []): QuotedText[] {
  if (!hasQuotes(root)) return [];
  const isScope = ({ name }: Field): boolean => scopes.some((scope) => scope.toLowerCase() === name.toLowerCase());
  const scoped = schema.fields.filter(isScope).flatMap(({ type }) => childFields(type));
  const visible = [...schema.fields.filter((field) => !isScope(field)), ...scoped];
  const find = (text: string, standsAlone: boolean): ColumnPath | undefined =>
    spelledPath(visible, text) ??
    (text.includes(".") ? spelledPath(schema.fields, text) : undefined) ??
    (standsAlone ? innerPath(visible, text) : undefined);
  const isStruct = (operand: Expression): boolean =>
    operand.kind === "call" && operand.name === "[]"
      ? !isMap(operand.args[0]!)
      : operand.kind === "column" && !isMap(operand);
  const isMap = (operand: Expression): boolean =>
    operand.kind === "column" &&
    (fieldAt({ fields: visible }, operand.path) ?? fieldAt(schema, operand.path))?.type.kind === "map";
  const found: QuotedText[] = [];
  const visit = (expression: Expression, standsAlone: boolean): void => {
    if (expression.kind === "literal" && expression.doubleQuoted) {
      const text = String(expression.value);
      found.push({ literal: expression, text, path: find(text, standsAlone), standsAlone });
    }
    if (expression.kind === "cast") visit(expression.operand, standsAlone);
    if (expression.kind !== "call") return;
    const { name, args } = expression;
    const isConstant = !args.some(readsColumn);
    for (const [at, arg] of args.entries()) {
      const namesField = name === "named_struct" ? at % 2 === 0 : name === "[]" && at === 1 && isStruct(args[0]!);
      if (!namesField || arg.kind !== "literal") visit(arg, isConstant);
    }
  };
  visit(root, false);
  return found;
}

/** Both ways to write what double quotes leave open. */
export function bothSpellings(text: string, path: ColumnPath = [text]): string {
  const name = path.map((part) => `\`${part.replaceAll("`", "``")}\``).join(".");
  return `Write ${name} for the column, or ${formatExpression(literal(text))} for the text`;
}

/** Refuses double-quoted text that spells a column: `"Closed On" IS NOT NULL` would be TRUE for every row. */
export function refuseQuotedNames(expression: Expression, schema: Schema, scopes: readonly string[] = []): void {
  const { text, path } = quotedTexts(expression, schema, scopes).find((quoted) => quoted.path) ?? {};
  if (text === undefined || path === undefined) return;
  const message = `Double quotes make text in Spark SQL, but "${text}" is also a column's name. ${bothSpellings(text, path)}.`;
  throw new VarveError("SYNTAX_ERROR", message, { text });
}

/** A copy with no mark of double quotes: each text is plain, or is the column that `names` gives for it. */
export function settleQuotes(root: Expression, names: readonly QuotedText[] = []): Expression {
  const settle = (expression: Expression): Expression => {
    if (expression.kind === "call") return { ...expression, args: expression.args.map(settle) };
    if (expression.kind === "cast") return { ...expression, operand: settle(expression.operand) };
    if (expression.kind !== "literal" || !expression.doubleQuoted) return expression;
    const path = names.find((name) => name.literal === expression)?.path;
    return path ? { kind: "column", path } : literal(expression.value);
  };
  return asFragment(hasQuotes(root) ? settle(root) : root);
}
