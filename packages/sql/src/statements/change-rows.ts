import { type Expression, mapColumns } from "@varve/expressions";
import { commitOptions } from "../context.ts";
import { commitRows } from "../rows.ts";
import type { TableName } from "../text/table-names.ts";
import { type Assignments, qualifierOf, readAssignments, setClause, unqualifier } from "./assignments.ts";
import type { Action, StatementParser } from "./statement-parser.ts";
import { changeWithSubqueries, hasSubquery, refuseAggregates } from "./subqueries.ts";

const ALL_ROWS: Expression = { kind: "literal", value: true };

/** A DELETE if there are no assignments. Reads the WHERE clause, if one comes next. */
function changeRows(
  parser: StatementParser,
  name: TableName,
  alias: string | undefined,
  assignments?: Assignments,
): Action {
  const from = parser.accept("WHERE") ? parser.position : undefined;
  const where = from === undefined ? ALL_ROWS : parser.rowExpression(true);
  const predicate = from === undefined ? "true" : parser.textSince(from);
  const qualifier = qualifierOf(name, alias);
  const expressions = [where, ...(assignments ?? []).map(([, value]) => value)];
  refuseAggregates(expressions);
  return async (context) => {
    const table = await context.catalog.openDelta(name, context.signal);
    const { schema } = await table.snapshot({ signal: context.signal });
    await parser.checkExpressions(schema, context);
    if (expressions.some(hasSubquery)) {
      const change = { name, qualifier, where, predicate, assignments, mentions: parser.mentions };
      return commitRows(await changeWithSubqueries(table, schema, change, context));
    }
    const unqualify = unqualifier(qualifier, schema);
    const options = { where: mapColumns(where, unqualify), ...commitOptions(context) };
    if (!assignments) return commitRows(await table.delete(options));
    const values = assignments.map(([path, value]) => [path, mapColumns(value, unqualify)] as const);
    return commitRows(await table.update({ set: setClause(values, unqualify, schema), ...options }));
  };
}

/** A keyword that is not an alias, so that a misplaced clause is an error and cannot widen the statement. */
const CLAUSES = ["WHERE", "SET", "USING", "LIMIT", "RETURNING"];

export function deleteStatement(parser: StatementParser): Action {
  parser.expect("FROM");
  const name = parser.tableName();
  const token = parser.peek();
  const alias = parser.alias(...CLAUSES);
  // In DELETE FROM t expired, the last word is more likely a condition that has lost its WHERE than an alias.
  if (alias !== undefined && !parser.at("WHERE")) parser.fail("Expected WHERE", token);
  return changeRows(parser, name, alias);
}

export function truncateStatement(parser: StatementParser): Action {
  parser.expect("TABLE");
  const name = parser.tableName();
  if (!parser.isAtEnd) parser.fail("Expected the end of the statement");
  return changeRows(parser, name, undefined);
}

export function updateStatement(parser: StatementParser): Action {
  const name = parser.tableName();
  const alias = parser.alias(...CLAUSES);
  parser.expect("SET");
  return changeRows(parser, name, alias, readAssignments(parser, true));
}
