import { VarveError } from "@varve/base";
import { type ColumnPath, findField, type Schema } from "@varve/columnar";
import { type Expression, formatExpression, mapColumns } from "@varve/expressions";
import type { TableName } from "../catalog.ts";
import { commitRows } from "../rows.ts";
import type { Action, StatementParser } from "./statement-parser.ts";

export type Assignments = readonly (readonly [ColumnPath, Expression])[];

const ALL_ROWS: Expression = { kind: "literal", value: true };

export function readAssignments(parser: StatementParser): Assignments {
  return parser.commaList(() => {
    const path = parser.path();
    parser.expect("=");
    return [path, parser.expression()];
  });
}

export function qualifierOf(table: TableName, alias: string | undefined): string | undefined {
  return alias ?? ("name" in table ? table.name : undefined);
}

/** Takes the table's name off the front of a column's. As in Spark, it wins over a struct of the same name. */
export function unqualifier(qualifier: string | undefined, schema: Schema): (path: ColumnPath) => ColumnPath {
  return (path) => {
    const [first = "", second] = path;
    if (second === undefined || first.toLowerCase() !== qualifier?.toLowerCase()) return path;
    return findField(schema.fields, second) >= 0 || findField(schema.fields, first) < 0 ? path.slice(1) : path;
  };
}

export function setClause(
  assignments: Assignments,
  unqualify: (path: ColumnPath) => ColumnPath,
  schema: Schema,
): Map<string, Expression> {
  const set = new Map<string, Expression>();
  for (const [written, value] of assignments) {
    const path = unqualify(written);
    const plain = formatExpression({ kind: "column", path });
    // A plain name is first taken as a top-level column's, which a nested field must not be mistaken for.
    const isTaken = path.length > 1 && findField(schema.fields, plain) >= 0;
    const column =
      path.length === 1 && findField(schema.fields, path[0]!) >= 0
        ? path[0]!
        : isTaken
          ? path.map((name) => `\`${name.replaceAll("`", "``")}\``).join(".")
          : plain;
    if (set.has(column))
      throw new VarveError("INVALID_OPTION", `The column ${column} is assigned more than once.`, { column });
    set.set(column, value);
  }
  return set;
}

function deleteRows(parser: StatementParser, name: TableName, alias: string | undefined, where: Expression): Action {
  return async ({ catalog, signal, onProgress }) => {
    const table = await catalog.openDelta(name, signal);
    const { schema } = await table.snapshot({ signal });
    parser.refuseQuotedColumns(schema);
    const unqualify = unqualifier(qualifierOf(name, alias), schema);
    return commitRows(await table.delete({ where: mapColumns(where, unqualify), signal, onProgress }));
  };
}

/** A keyword that is not an alias, so that a misplaced clause is an error and cannot widen the statement. */
const CLAUSES = ["WHERE", "SET", "USING", "LIMIT", "RETURNING"];

export function deleteStatement(parser: StatementParser): Action {
  parser.expect("FROM");
  const name = parser.tableName();
  const token = parser.peek();
  const alias = parser.alias(...CLAUSES);
  if (parser.accept("WHERE")) return deleteRows(parser, name, alias, parser.expression());
  // In DELETE FROM t expired, the last word is more likely a condition that has lost its WHERE than an alias.
  if (alias !== undefined) parser.fail("Expected WHERE", token);
  return deleteRows(parser, name, undefined, ALL_ROWS);
}

export function truncateStatement(parser: StatementParser): Action {
  parser.expect("TABLE");
  return deleteRows(parser, parser.tableName(), undefined, ALL_ROWS);
}

export function updateStatement(parser: StatementParser): Action {
  const name = parser.tableName();
  const alias = parser.alias(...CLAUSES);
  parser.expect("SET");
  const assignments = readAssignments(parser);
  const where = parser.accept("WHERE") ? parser.expression() : ALL_ROWS;
  return async ({ catalog, signal, onProgress }) => {
    const table = await catalog.openDelta(name, signal);
    const { schema } = await table.snapshot({ signal });
    parser.refuseQuotedColumns(schema);
    const unqualify = unqualifier(qualifierOf(name, alias), schema);
    const values = assignments.map(([path, value]) => [path, mapColumns(value, unqualify)] as const);
    return commitRows(
      await table.update({
        set: setClause(values, unqualify, schema),
        where: mapColumns(where, unqualify),
        signal,
        onProgress,
      }),
    );
  };
}
