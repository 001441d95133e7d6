import { VarveError } from "@varve/base";
import { childFields, entryType, formatType } from "@varve/columnar";
import type { CallExpression, Expression } from "@varve/expressions";
import { fieldSql } from "../values/carriers.ts";
import type { Terms, Value } from "../values/terms.ts";
import { invalidQuery, type Named } from "./scope.ts";

const GENERATOR = /^(?:(pos)?explode|(inline))(_outer)?$/;

export function isGenerator(expression: Expression): expression is CallExpression {
  return expression.kind === "call" && GENERATOR.test(expression.name);
}

/** The array or the map that a generator spreads. */
export function operandOf({ name, args }: CallExpression): Expression {
  if (args.length === 1) return args[0]!;
  throw new VarveError("INVALID_ARGUMENT", `${name}: it takes 1 argument, not ${args.length}.`, { operator: name });
}

export interface Generated {
  /** The relation's rows, each once for every entry. */
  readonly sql: string;
  readonly columns: Named[];
}

/** `list` is a value of the relation `from`. */
export function generate(
  terms: Terms,
  name: string,
  list: Value,
  from: string,
  names: readonly string[] | undefined,
  isOuter = false,
): Generated {
  const [, withPosition, isInline, outer] = GENERATOR.exec(name)!;
  const { type } = list;
  const entry = type.kind === "list" || (type.kind === "map" && !isInline) ? entryType(type) : undefined;
  if (entry === undefined || (isInline && entry.kind !== "struct")) {
    const message = `${name} takes ${isInline ? "an array of structs" : "an array or a map"}, not ${formatType(type)}.`;
    throw new VarveError("DATATYPE_MISMATCH", message, { operator: name, types: [formatType(type)] });
  }
  const [whole, item, position, relation] = [terms.fresh(), terms.fresh(), terms.fresh(), {}];
  const parts =
    isInline || type.kind === "map"
      ? childFields(entry).map((child, at) => ({ ...child, sql: fieldSql(item, at) }))
      : [{ name: "col", type: entry, sql: item }];
  const all = [...(withPosition ? [{ name: "pos", type: { kind: "int32" } as const, sql: position }] : []), ...parts];
  if (names && names.length !== all.length)
    throw invalidQuery(`${name} gives ${all.length} columns here, but ${names.length} names were given.`);
  const padded = outer || isOuter ? `CASE WHEN len(${whole}) > 0 THEN ${whole} ELSE [NULL] END` : whole;
  const positions = withPosition ? `, CAST(unnest(range(len(${whole}))) AS INTEGER) AS ${position}` : "";
  return {
    sql: `(SELECT *, unnest(${padded}) AS ${item}${positions} FROM (SELECT *, ${list.sql} AS ${whole} FROM ${from})) AS ${terms.fresh("t")}`,
    columns: all.map(({ name, sql, type }, at) => ({
      name: names?.[at] ?? name,
      value: terms.add({ sql, type, relation }),
    })),
  };
}
