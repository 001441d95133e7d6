// Outside a query, expressions are Spark's. Where queries are DuckDB's, they may hold only what both read alike.
import { VarveError } from "@varve/base";
import { childFields, type DataType, type Field, keywordOf, type Schema, type Token } from "@varve/columnar";
import { type Expression, formatExpression } from "@varve/expressions";
import type { Context } from "../context.ts";
import { allParts } from "../spark/syntax/tree.ts";

/** Words before a parenthesis. Where both give a value, it is the same one. */
const ALIKE = new Set(
  `and or not in when then else case between like by from cast try_cast coalesce ifnull nullif if abs year quarter month day
  dayofmonth dayofyear hour minute length char_length replace md5 now current_date current_timestamp isnan sqrt exp ln
  log10 log2 ceil ceiling floor starts_with contains`.split(/\s+/),
);
/** DuckDB's grammar, and not its list of functions, has these. */
const SYNTAX = ["extract", "position", "trim", "substring", "ilike", "any", "all", "some", "array", "struct", "map"];
const UNLIKE_SYMBOLS = ["[", "^", "&", "|", "<<", ">>", "~", "!", "->", "ILIKE"];

function unlike(feature: string): VarveError {
  const message = `Spark SQL and DuckDB read ${feature} differently, and outside a query this statement is Spark SQL. Use the default dialect, or compute the value in the query of a MERGE.`;
  return new VarveError("UNSUPPORTED_FEATURE", message, { feature });
}

function checkTokens(source: string, tokens: readonly Token[]): void {
  for (const token of tokens) {
    const text = source.slice(token.start, token.end);
    if (token.kind === "string" && text.startsWith('"')) throw unlike(`the double quotes of ${text}`);
    if (token.kind === "string" && text.includes("\\")) throw unlike(`the backslash in ${text}`);
    if (UNLIKE_SYMBOLS.includes(keywordOf(token))) throw unlike(`the operator ${text}`);
  }
}

const allFields = (fields: readonly Field[]): Field[] =>
  fields.flatMap((own) => [own, ...allFields(childFields(own.type))]);

/** The kinds of the columns and the constants in an expression. A column goes by its last name, whatever its table. */
function kindsIn(root: Expression, fields: readonly Field[]): DataType["kind"][] {
  return allParts(root).flatMap((part): DataType["kind"] | DataType["kind"][] => {
    if (part.kind === "column")
      return fields
        .filter(({ name }) => name.toLowerCase() === part.path.at(-1)!.toLowerCase())
        .map(({ type }) => type.kind);
    if (part.kind === "cast") return part.type.kind;
    if (part.kind !== "literal") return [];
    return (
      part.type?.kind ??
      (typeof part.value === "string"
        ? "string"
        : typeof part.value === "number" && !Number.isInteger(part.value)
          ? "float64"
          : [])
    );
  });
}

function checkTypes(root: Expression, fields: readonly Field[]): void {
  for (const part of allParts(root)) {
    const refuse = (): never => {
      throw unlike(formatExpression(part, { hideBoundValues: true }));
    };
    if (part.kind === "cast") {
      const [from, to] = [kindsIn(part.operand, fields).join(), part.type.kind];
      // DuckDB rounds where Spark cuts, and each prints doubles and times in its own way.
      if (
        /^(int|decimal)/.test(to)
          ? /float|timestamp/.test(from) || (to !== "decimal" && /decimal/.test(from))
          : to === "string" && /float|timestamp|list|map|struct|binary/.test(from)
      )
        refuse();
    }
    if (part.kind !== "call" || /^(and|or|not)$/.test(part.name)) continue;
    const kinds = kindsIn(part, fields);
    if (part.name === "/" && kinds.includes("decimal") && !kinds.includes("float64")) refuse();
    // DuckDB computes with a float in 32 bits, and Spark in 64.
    const isInexact = (inner: Expression): boolean =>
      inner.kind === "literal" && Math.fround(Number(inner.value)) !== Number(inner.value);
    if (
      kinds.includes("float32") &&
      allParts(part).some((inner) => isInexact(inner) && inner.kind === "literal" && !Number.isNaN(Number(inner.value)))
    )
      refuse();
  }
}

export async function refuseUnlike(
  source: string,
  written: readonly { readonly expression: Expression; readonly tokens: readonly Token[] }[],
  schema: Schema,
  { engine, signal }: Context,
): Promise<void> {
  const names = new Set<string>();
  const fields = allFields(schema.fields);
  for (const { expression, tokens } of written) {
    checkTokens(source, tokens);
    checkTypes(expression, fields);
    for (const [at, { kind, text }] of tokens.entries()) {
      const isType = ["AS", "::"].includes(keywordOf(tokens[at - 1]));
      if (kind === "word" && keywordOf(tokens[at + 1]) === "(" && !isType && !ALIKE.has(text.toLowerCase()))
        names.add(text.toLowerCase());
    }
  }
  if (names.size === 0) return;
  // A function that DuckDB lacks cannot have been tried in a query.
  const request = {
    sql: "SELECT DISTINCT function_name FROM duckdb_functions() WHERE list_contains($1, function_name)",
    parameters: [[...names]],
    signal,
  };
  const shared =
    SYNTAX.find((name) => names.has(name)) ??
    (await (await engine()).run(request, (result) => result.getRows()))[0]?.[0];
  if (shared) throw unlike(`the function ${shared}`);
}
