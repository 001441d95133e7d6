import {
  type Batch,
  type Column,
  type ColumnPath,
  childColumn,
  childFields,
  fieldAt,
  findField,
  formatPath,
  isRecord,
  type Schema,
  type StructColumn,
  VarveError,
} from "@varve/columnar";
import {
  type BindOptions,
  type BoundExpression,
  bindExpression,
  type Expression,
  evaluate,
  sql,
  toExpression,
} from "@varve/expressions";
import { resolveColumn } from "../scan/projection.ts";
import { invalidOption } from "../support/options.ts";
import type { RowRules } from "../write/rules.ts";

/** SQL text or an expression. A number, bigint, boolean, null, Date or Uint8Array stands for itself; bind text with `sql`. */
export type SetValue = string | Expression | number | bigint | boolean | null | Date | Uint8Array;

/** New values by column. A dotted name reaches into a struct. */
export type SetClause = Readonly<Record<string, SetValue>> | ReadonlyMap<string, SetValue>;

export interface Assignment {
  readonly path: ColumnPath;
  readonly value: BoundExpression;
}

function expressionOf(option: string, value: SetValue): Expression {
  if (value === undefined) throw invalidOption(option, "free of undefined values; use null for NULL");
  return typeof value === "string" || isRecord(value) ? toExpression(value) : sql`${value}`;
}

function isDefaultKeyword(expression: Expression, input: Schema): boolean {
  return (
    expression.kind === "column" &&
    formatPath(expression.path).toLowerCase() === "default" &&
    findField(input.fields, "default") < 0
  );
}

export function entriesOf(set: SetClause): [string, SetValue][] {
  return set instanceof Map ? [...set] : isRecord(set) ? Object.entries(set as Record<string, SetValue>) : [];
}

/** Binds a SET clause, whose values are evaluated on rows of `input`, to the columns of the table that `rules` guard. */
export function bindAssignments(
  option: string,
  entries: readonly [string, SetValue][],
  rules: RowRules,
  input: Schema,
  options: BindOptions,
): Assignment[] {
  if (entries.length === 0) throw invalidOption(option, "an object that gives at least one column a value");
  const assignments = entries.map(([name, value]): Assignment => {
    const path = resolveColumn(rules.schema, name);
    const given = expressionOf(option, value);
    const expression = isDefaultKeyword(given, input) ? rules.defaultOf(path) : given;
    return { path, value: bindExpression(expression, input, { ...options, as: fieldAt(rules.schema, path)!.type }) };
  });
  for (const { path } of assignments) {
    if (assignments.filter((other) => path.every((name, depth) => other.path[depth] === name)).length > 1) {
      const column = formatPath(path);
      throw new VarveError("INVALID_OPTION", `${option} assigns to ${column}, or to part of it, more than once.`, {
        option,
        column,
      });
    }
  }
  return assignments;
}

/** The top-level columns that are assigned whole. */
export function replacedBy(assignments: readonly Assignment[]): string[] {
  return assignments.flatMap(({ path }) => (path.length === 1 ? path : []));
}

/** As in Spark, setting a field of a null struct makes a struct whose other fields are null. */
function assignWithin(column: Column, path: ColumnPath, value: Column): Column {
  if (path.length === 0) return value;
  const struct = column as StructColumn;
  const target = findField(childFields(struct.type), path[0]!);
  const children = struct.children.map((_, index) => {
    const child = childColumn(struct, index);
    return index === target ? assignWithin(child, path.slice(1), value) : child;
  });
  return { ...struct, validity: null, nullCount: 0, children };
}

/** `target` with each assignment made. All are evaluated on `input`, so that none sees another's result. */
export function applyAssignments(assignments: readonly Assignment[], target: Batch, input: Batch): Batch {
  const columns = [...target.columns];
  for (const { path, value } of assignments) {
    const position = findField(target.schema.fields, path[0]!);
    columns[position] = assignWithin(columns[position]!, path.slice(1), evaluate(value, input));
  }
  return { ...target, columns };
}
