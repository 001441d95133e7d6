import { hasCode, VarveError } from "@varve/base";
import type { ColumnPath, Schema } from "@varve/columnar";
import { bindExpression } from "./bind.ts";
import { type Expression, replaceColumns } from "./expression.ts";
import { parseExpression } from "./parse.ts";
import { bothSpellings, quotedTexts, readsColumn, settleQuotes } from "./quoted-names.ts";

function binds(expression: Expression, schema: Schema): boolean {
  try {
    bindExpression(expression, schema);
    return true;
  } catch (error) {
    if (hasCode(error, "DATATYPE_MISMATCH", "CAST_INVALID_INPUT")) return false;
    throw error;
  }
}

/**
 * Parses a constraint or a generation expression from a table's log. There, Spark's double quotes hold text and those
 * of delta-rs a name, and nothing says which engine wrote them. It is refused if both readings make sense.
 */
export function parseStoredExpression(text: string, schema: Schema): Expression {
  const expression = parseExpression(text);
  const quoted = quotedTexts(expression, schema).map((found) =>
    // Unqualified, a struct's field is a column to no engine.
    found.path?.join(".").toLowerCase() === found.text.toLowerCase() ? found : { ...found, path: undefined },
  );
  const names = quoted.filter(({ path }) => path);
  const asText = settleQuotes(expression);
  const [first] = names;
  if (first === undefined) return asText;
  const isSenseless =
    !readsColumn(expression) || names.some(({ standsAlone }) => standsAlone) || !binds(asText, schema);
  if (isSenseless && names.length === quoted.length) return settleQuotes(expression, names);
  // delta-rs stores nothing unless each name in double quotes is a column, in that very case.
  if (!isSenseless && quoted.some(({ text, path }) => path?.join(".") !== text)) return asText;
  const message = `In ${text}, "${first.text}" is text to Spark but a column to delta-rs. Define it again. ${bothSpellings(first.text, first.path)}.`;
  throw new VarveError("AMBIGUOUS_COLUMN", message, { column: first.text });
}

/** The columns that a stored expression reads under either meaning of double quotes. */
export function storedColumns(text: string, schema: Schema): ColumnPath[] {
  const paths: ColumnPath[] = [];
  let expression: Expression;
  try {
    expression = parseStoredExpression(text, schema);
  } catch (error) {
    if (!(error instanceof VarveError)) throw error;
    const parsed = parseExpression(text);
    expression = settleQuotes(parsed, quotedTexts(parsed, schema));
  }
  replaceColumns(expression, (path) => {
    paths.push(path);
    return { kind: "column", path };
  });
  return paths;
}
