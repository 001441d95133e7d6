import { type DataType, isInteger, timeZoneOf, valueAt } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import { notSupported } from "../../text/clause-parser.ts";
import { allParts, call, type FrameBound, isAggregate, mapParts, type Window } from "../syntax/tree.ts";
import type { Terms, Value } from "../values/terms.ts";
import { aggregateLeaf } from "./aggregates.ts";
import { groupSql, sortSql } from "./ordering.ts";
import { invalidQuery } from "./scope.ts";

const LONG = { kind: "int64" } as const;

/** Puts each window that is used by name in its place. */
export function withWindows(expression: Expression, windows: ReadonlyMap<string, Window> | undefined): Expression {
  const changed = mapParts(expression, (part) => withWindows(part, windows));
  if (!isAggregate(changed) || typeof changed.over !== "string") return changed;
  const over = windows?.get(changed.over);
  if (over === undefined) throw invalidQuery(`No window is named ${changed.over}. Define it with WINDOW.`);
  return Object.assign({}, changed, { over });
}

/** A key as a number, in which the distances of a RANGE frame count, and the conversion of those. */
function measured(terms: Terms, key: Value): [key: Value, distance: (given: Expression) => string] {
  const { sql, type } = key;
  const as = (to: DataType) => (operand: Expression) => terms.term({ kind: "cast", operand, type: to }).sql;
  if (isInteger(type)) return [{ sql: `CAST(${sql} AS HUGEINT)`, type }, as(type)];
  if (/^(float|decimal)/.test(type.kind)) return [key, as(type)];
  if (type.kind !== "date" && type.kind !== "timestamp")
    throw invalidQuery("A RANGE frame with a distance needs an order by one number, date or time.");
  const distance = (given: Expression): string => {
    const own = terms.typeOf(given);
    if (type.kind === "date" && isInteger(own)) return `${as(LONG)(given)} * 86400000000`;
    const hasEvenDays = type.kind !== "timestamp" || !type.utc || timeZoneOf(terms.options.timeZone).isFixed;
    const micros =
      own.kind === "dayTimeInterval" ? (terms.constant(given) as { values: ArrayLike<unknown> }).values[0] : undefined;
    if (typeof micros === "bigint" && (hasEvenDays || micros < 86_400_000_000n)) return String(micros);
    throw notSupported("a RANGE frame of months, or of days where the clocks change");
  };
  return [{ sql: `epoch_us(${sql})`, type: LONG }, distance];
}

function windowSql(terms: Terms, { partitionBy, orderBy, frame }: Window): string {
  const keys = orderBy.map(({ value }): Value => terms.term(call("coalesce", value)));
  let distanceSql = (operand: Expression): string =>
    String(valueAt(terms.constant({ kind: "cast", operand, type: LONG }), 0));
  if (frame?.unit === "RANGE" && frame.bounds.some(({ distance }) => distance)) {
    if (keys.length !== 1)
      throw invalidQuery("A RANGE frame with a distance needs an order by one number, date or time.");
    [keys[0], distanceSql] = measured(terms, keys[0]!);
  }
  const boundSql = ({ side, distance }: FrameBound): string => {
    if (side === "CURRENT ROW" || distance === undefined) return side === "CURRENT ROW" ? side : `UNBOUNDED ${side}`;
    if (allParts(distance).some(({ kind }) => kind === "column"))
      throw invalidQuery("The bound of a frame must be a constant.");
    return `${distanceSql(distance)} ${side}`;
  };
  const clauses = [
    partitionBy.length > 0 &&
      `PARTITION BY ${partitionBy.map((key) => groupSql("PARTITION BY", terms.term(key))).join(", ")}`,
    keys.length > 0 && `ORDER BY ${keys.map((key, at) => sortSql(key, orderBy[at]!)).join(", ")}`,
    frame && `${frame.unit} BETWEEN ${frame.bounds.map(boundSql).join(" AND ")}`,
  ];
  return ` OVER (${clauses.filter(Boolean).join(" ")})`;
}

/** Replaces each window function with a leaf. No aggregate is left in the expression. */
export function overWindows(terms: Terms, expression: Expression): Expression {
  if (!isAggregate(expression)) return mapParts(expression, (part) => overWindows(terms, part));
  if (allParts(expression).slice(1).some(isAggregate))
    throw notSupported("a window function inside another", "Compute the inner one in a subquery.");
  return aggregateLeaf(terms, expression, windowSql(terms, expression.over as Window));
}
