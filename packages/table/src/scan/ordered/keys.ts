// The order of a scan: its columns, and the conditions that let bounds rule rows out.
import { checkOptions } from "@varve/base";
import {
  type Column,
  type ColumnPath,
  type Comparator,
  comparator,
  type DataType,
  fieldAt,
  isNested,
  isRecord,
  isValid,
  type Schema,
  valueAt,
} from "@varve/columnar";
import type { Expression, LiteralValue } from "@varve/expressions";
import { flag, invalidOption } from "../../support/options.ts";
import { refuseCollated } from "../collations.ts";
import { type ColumnName, findColumn, resolveColumn } from "../projection.ts";

/** A column, which may end in " desc" or " asc"; or the same as an object. */
export type OrderTerm = string | { readonly column: ColumnName; readonly descending?: boolean | undefined };

/** As in Spark, nulls are the least values, and NaN the greatest. */
export interface Key {
  readonly path: ColumnPath;
  readonly type: DataType;
  readonly descending: boolean;
}

function keyOf(schema: Schema, term: OrderTerm): Key {
  if (isRecord(term)) checkOptions("orderBy", term, ["column", "descending"]);
  else if (typeof term !== "string") throw invalidOption("orderBy", 'a list of columns, such as ["time desc", "id"]');
  const [, name, direction] =
    (typeof term === "string" && !findColumn(schema, term) && /^(.+?)\s+(asc|desc)$/is.exec(term)) || [];
  const path = resolveColumn(schema, typeof term === "string" ? (name ?? term) : term.column);
  const { type } = fieldAt(schema, path)!;
  if (isNested(type)) throw invalidOption("orderBy", "a list of columns of simple types");
  return {
    path,
    type,
    descending: typeof term === "string" ? direction?.toLowerCase() === "desc" : flag("descending", term.descending),
  };
}

export function bindKeys(schema: Schema, orderBy: OrderTerm | readonly OrderTerm[] = []): Key[] {
  const keys = [orderBy].flat().map((term) => keyOf(schema, term));
  refuseCollated(
    schema,
    keys.map(({ path }) => path),
  );
  return keys;
}

export function keyComparator(keys: readonly Key[], a: readonly Column[], b: readonly Column[]): Comparator {
  const comparators = keys.map((_, index) => comparator(a[index]!, b[index]!));
  return (i, j) => {
    for (let index = 0; index < comparators.length; index++) {
      const difference = comparators[index]!(i, j);
      if (difference !== 0) return keys[index]!.descending ? -difference : difference;
    }
    return 0;
  };
}

const call = (name: string, ...args: Expression[]): Expression => ({ kind: "call", name, args });

/** TRUE for each row whose key is this value, or lies on one side of it in the order. */
export function reaching(
  { path, type, descending }: Key,
  values: Column,
  row: number,
  side: "before" | "after",
): Expression[] {
  const column: Expression = { kind: "column", path };
  const isUpTo = (side === "before") !== descending;
  if (!isValid(values, row)) return isUpTo ? [call("isnull", column)] : [];
  const value: Expression = { kind: "literal", value: valueAt(values, row) as LiteralValue, type };
  return [isUpTo ? call("or", call("<=", column, value), call("isnull", column)) : call(">=", column, value)];
}
