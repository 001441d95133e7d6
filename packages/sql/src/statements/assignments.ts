import { VarveError } from "@varve/base";
import { type ColumnPath, findField, type Schema } from "@varve/columnar";
import { type Expression, formatExpression } from "@varve/expressions";
import type { TableName } from "../text/table-names.ts";
import type { StatementParser } from "./statement-parser.ts";

export type Assignments = readonly (readonly [ColumnPath, Expression])[];

export function readAssignments(parser: StatementParser, mayHoldQueries = false): Assignments {
  return parser.commaList(() => {
    const path = parser.path();
    parser.expect("=");
    return [path, parser.rowExpression(mayHoldQueries)];
  });
}

export function qualifierOf(table: TableName, alias: string | undefined): string | undefined {
  if (alias !== undefined || !("name" in table)) return alias;
  return table.name.split(".").at(-1);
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
