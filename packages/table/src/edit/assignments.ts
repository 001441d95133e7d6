import { type Kernels, settleAll, VarveError } from "@varve/base";
import {
  type Batch,
  batchFromRows,
  type Column,
  type ColumnPath,
  childColumn,
  childFields,
  field,
  fieldAt,
  findField,
  formatPath,
  isRecord,
  repeatValue,
  type Schema,
  type StructColumn,
} from "@varve/columnar";
import {
  type BindOptions,
  type BoundExpression,
  bindExpression,
  type Expression,
  evaluateOn,
  isFragment,
  sql,
  toExpression,
} from "@varve/expressions";
import { resolveColumn } from "../scan/projection.ts";
import { invalidOption } from "../support/options.ts";
import { refuseMistakenText } from "../write/mistaken-text.ts";
import type { RowRules } from "../write/rules.ts";

/** SQL text or an expression. A number, bigint, boolean, null, Date or Uint8Array stands for itself; bind text with `sql`. */
export type SetValue = string | Expression | number | bigint | boolean | null | Date | Uint8Array;

/** New values by column. A dotted name reaches into a struct. */
export type SetClause = Readonly<Record<string, SetValue>> | ReadonlyMap<string, SetValue>;

export interface Assignment {
  readonly path: ColumnPath;
  readonly value: BoundExpression;
}

/** New values by column, as a row would give them. None is SQL. */
export type ValuesClause = Readonly<Record<string, unknown>> | ReadonlyMap<string, unknown>;

export interface PlainAssignment {
  readonly path: ColumnPath;
  /** One row. */
  readonly constant: Column;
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
    const { type } = fieldAt(rules.schema, path)!;
    const isDefault = isDefaultKeyword(given, input);
    if (!isDefault) refuseMistakenText(given, type, path, (part) => bindExpression(part, input, options));
    return { path, value: bindExpression(isDefault ? rules.defaultOf(path) : given, input, { ...options, as: type }) };
  });
  checkDistinct(option, assignments);
  return assignments;
}

/** Converts plain values as a write converts those of a row. */
export function plainAssignments(
  values: ValuesClause,
  schema: Schema,
  timeZone: string | undefined,
): PlainAssignment[] {
  if (!(values instanceof Map) && !isRecord(values)) throw invalidOption("values", "an object of values by column");
  const entries: [string, unknown][] = values instanceof Map ? [...values] : Object.entries(values);
  return entries.map(([name, value]) => {
    if (value === undefined) throw invalidOption("values", "free of undefined values; use null for NULL");
    const path = resolveColumn(schema, name);
    if (isFragment(value)) {
      const message = `values takes plain values, but ${name} is given SQL. Move it to set.`;
      throw new VarveError("INVALID_VALUE", message, { column: formatPath(path) });
    }
    const column = field(path.join("."), fieldAt(schema, path)!.type);
    return {
      path,
      constant: batchFromRows([{ [column.name]: value }], { fields: [column] }, { timeZone }).columns[0]!,
    };
  });
}

export function checkDistinct(option: string, assignments: readonly { readonly path: ColumnPath }[]): void {
  for (const { path } of assignments) {
    if (assignments.filter((other) => path.every((name, depth) => other.path[depth] === name)).length > 1) {
      const column = formatPath(path);
      throw new VarveError("INVALID_OPTION", `${option} assigns to ${column}, or to part of it, more than once.`, {
        option,
        column,
      });
    }
  }
}

/** The top-level columns that are assigned whole. */
export function replacedBy(assignments: readonly (Assignment | PlainAssignment)[]): string[] {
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
export async function applyAssignments(
  kernels: Partial<Kernels>,
  assignments: readonly (Assignment | PlainAssignment)[],
  target: Batch,
  input: Batch,
): Promise<Batch> {
  const columns = [...target.columns];
  const values = await settleAll(
    assignments.map((assignment) =>
      "value" in assignment
        ? evaluateOn(kernels, assignment.value, input)
        : repeatValue(assignment.constant, 0, input.rowCount),
    ),
  );
  for (const [index, { path }] of assignments.entries()) {
    const position = findField(target.schema.fields, path[0]!);
    columns[position] = assignWithin(columns[position]!, path.slice(1), values[index]!);
  }
  return { ...target, columns };
}
