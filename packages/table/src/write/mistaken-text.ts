import { VarveError } from "@varve/base";
import { type ColumnPath, type DataType, findField, formatPath, formatType } from "@varve/columnar";
import { type BoundExpression, type Expression, formatExpression, type LiteralExpression } from "@varve/expressions";

// A string in `set` is SQL, so "555-0100" is 455 and "02134" is 2134. Stored as text, they would pass unnoticed.

const CLOCK = /^(current_\w+|now|curdate|localtimestamp|unix_timestamp)$/;

/** Whether an expression depends on the time at which it runs. */
export function readsClock(expression: Expression): boolean {
  if (expression.kind === "cast") return readsClock(expression.operand);
  if (expression.kind !== "call") return false;
  return (expression.args.length === 0 && CLOCK.test(expression.name)) || expression.args.some(readsClock);
}

function literalsOf(expression: Expression): LiteralExpression[] {
  if (expression.kind === "literal") return [expression];
  if (expression.kind === "cast") return literalsOf(expression.operand);
  return expression.kind === "call" ? expression.args.flatMap(literalsOf) : [];
}

/** The arguments of which a call gives one. */
function branchesOf(expression: Expression): readonly Expression[] | undefined {
  if (expression.kind !== "call") return undefined;
  const { name, args } = expression;
  if (["coalesce", "nvl", "ifnull"].includes(name)) return args;
  if (name === "if" || name === "nvl2") return args.slice(1);
  const parts = name === "case" ? args : name === "case_of" ? args.slice(1) : undefined;
  return parts?.filter((_, at) => at % 2 === 1 || at === parts.length - 1);
}

type Part = readonly [value: Expression, type: DataType, name: string];

/** What a call that builds a struct, an array or a map puts in each field of `type`. */
function partsOf(expression: Expression, type: DataType): Part[] {
  if (expression.kind !== "call") return [];
  const { name, args } = expression;
  if (name === "array" && type.kind === "list") return args.map((arg) => [arg, type.element.type, "element"]);
  if (name === "map" && type.kind === "map")
    return args.map((arg, at) => (at % 2 ? [arg, type.value.type, "value"] : [arg, type.key.type, "key"]));
  if (type.kind !== "struct" || (name !== "struct" && name !== "named_struct")) return [];
  const values = name === "struct" ? args : args.filter((_, at) => at % 2 === 1);
  return values.flatMap((value, at): Part[] => {
    const key = name === "struct" ? undefined : args[at * 2];
    const named = key?.kind === "literal" ? type.fields[findField(type.fields, String(key.value))] : undefined;
    const field = named ?? type.fields[at];
    return field ? [[value, field.type, field.name]] : [];
  });
}

function mistaken(path: ColumnPath, type: DataType, { expression, type: found }: BoundExpression): VarveError {
  const column = formatPath(path);
  const written = formatExpression(expression, { hideBoundValues: true });
  const message = `${column} is a ${formatType(type)}, but its value is SQL, in which ${written} is of type ${formatType(found)}. For text, put it in single quotes, or pass it in values, a sql\`\` template or a parameter. To convert it, write CAST(${written} AS ${formatType(type)}).`;
  return new VarveError("DATATYPE_MISMATCH", message, { column, types: [formatType(found), formatType(type)] });
}

/**
 * Refuses SQL that gives text a constant of another type with no cast. So too a number for a timestamp, which is what
 * 2026-01-02 is without its quotes. `bind` types a part of the value.
 */
export function refuseMistakenText(
  value: Expression,
  type: DataType,
  path: ColumnPath,
  bind: (part: Expression) => BoundExpression,
): void {
  if (type.kind !== "string" && type.kind !== "timestamp") {
    for (const branch of branchesOf(value) ?? []) refuseMistakenText(branch, type, path, bind);
    for (const [part, inner, name] of partsOf(value, type)) refuseMistakenText(part, inner, [...path, name], bind);
    return;
  }
  const isMistaken = ({ expression, type: { kind }, columns }: BoundExpression): boolean => {
    const fits = kind === "string" || kind === "null" || (type.kind !== "string" && /date|timestamp/.test(kind));
    if (fits || columns.length > 0 || expression.kind === "cast" || readsClock(expression)) return false;
    const literals = literalsOf(expression);
    return literals.length === 0 || literals.some(({ bound }) => !bound);
  };
  const leaves = (part: Expression): Expression[] => branchesOf(part)?.flatMap(leaves) ?? [part];
  const branches = leaves(value).flatMap((leaf) => {
    try {
      return bind(leaf);
    } catch (error) {
      // Binding the whole value reports this, unless it lies in a branch that no row need reach.
      if (error instanceof VarveError) return [];
      throw error;
    }
  });
  const first = branches.find(isMistaken);
  // In coalesce(count, 0), the constant only stands in for a column of its own type.
  const standsIn = branches.some(({ columns, type: { kind } }) => columns.length > 0 && kind !== type.kind);
  if (first && !standsIn) throw mistaken(path, type, first);
}
