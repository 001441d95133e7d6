// Replaces the names and the subqueries of an expression with leaves.
import { type ColumnPath, field } from "@varve/columnar";
import { type Expression, refuseQuotedNames } from "@varve/expressions";
import { notSupported } from "../../text/clause-parser.ts";
import { allParts, call, isAggregate, isStar, isSubquery, mapParts, type Subquery } from "../syntax/tree.ts";
import { isOrderable } from "../values/carriers.ts";
import type { Terms, Value } from "../values/terms.ts";
import { invalidQuery, type Named, only, Scope, type Translated } from "./scope.ts";

const BOOLEAN = { kind: "boolean" } as const;
const BARE_FUNCTIONS = ["current_date", "current_timestamp"];

/** The names that the select list gives, where a clause can use them. */
export interface Aliases {
  readonly columns: readonly Named[];
  /** Outside an aggregate, whether one of these wins over that column of the input. */
  readonly winsOver?: (column: Expression) => boolean;
}

function translateInner(
  subquery: Subquery,
  scope: Scope,
  width: number | undefined,
): Translated & { uses: Expression[] } {
  const gate = new Scope(scope.translation, [], scope);
  const inner = scope.translation.query(subquery.query, gate);
  if (width !== undefined && inner.columns.length !== width)
    throw invalidQuery(
      `The subquery must give ${width} ${width === 1 ? "column" : "columns"}, but gives ${inner.columns.length}.`,
    );
  return { ...inner, uses: gate.uses };
}

function inQuery(operands: readonly Expression[], subquery: Subquery, scope: Scope): Expression {
  const { terms } = scope.translation;
  const { sql, columns, uses } = translateInner(subquery, scope, operands.length);
  const pairs = operands.map((operand, at): Value[] => {
    const sides = [terms.term(operand), columns[at]!];
    const type = terms.commonType(sides.map((side) => side.type));
    if (!isOrderable(type)) throw notSupported("IN on maps or variants");
    return sides.map((side) => terms.cast(side, type));
  });
  const [own, other] = [0, 1].map((side) => pairs.map((pair) => pair[side]!.sql).join(", "));
  const columnsUsed = operands.flatMap(allParts).filter(({ kind }) => kind === "column");
  return terms.add({
    sql: `((${own}) IN (SELECT ${other} FROM (${sql})))`,
    type: BOOLEAN,
    isMembership: true,
    uses: [...uses, ...columnsUsed],
  });
}

/** Settles each `x IN (query)`. That waits until `x` is made of leaves, which it is not while it holds an aggregate. */
export function settleMembership(expression: Expression, scope: Scope): Expression {
  const settled = mapParts(expression, (part) => settleMembership(part, scope));
  if (settled.kind !== "call" || settled.name !== "in query") return settled;
  const [operand, subquery] = settled.args as [Expression, Subquery];
  if (allParts(operand).some(isAggregate)) return settled;
  return inQuery(operand.kind === "call" && operand.name === "struct" ? operand.args : [operand], subquery, scope);
}

/** As a selected value, Spark's `[NOT] IN (query)` is false wherever it is not true. */
export function neverNull(expression: Expression, terms: Terms): Expression {
  const test = expression.kind === "call" && expression.name === "not" ? expression.args[0]! : expression;
  if (terms.leafOf(test)?.isMembership) return call("coalesce", expression, { kind: "literal", value: false });
  return mapParts(expression, (part) => neverNull(part, terms));
}

function expandStars(
  name: string,
  args: readonly Expression[],
  scope: Scope,
  resolve: (part: Expression) => Expression,
): Expression[] {
  return args.flatMap((arg, at) => {
    const namesStar = name === "named_struct" && at % 2 === 0 && args[at + 1] && isStar(args[at + 1]!);
    if (namesStar) return [];
    if (!isStar(arg)) return name === "in query" && at === 1 ? arg : resolve(arg);
    if (!/^\w+$/.test(name) || /^(and|or|not|in|case)$/.test(name))
      throw invalidQuery("A * can stand only in the select list, or in a call.");
    return scope
      .expand(arg)
      .flatMap(({ name: own, value }) =>
        name === "named_struct" ? [{ kind: "literal", value: own } as const, value] : value,
      );
  });
}

/** Each place that reads the clock gets the statement's one time, a scan's filter too. */
function readClock(expression: Expression, { translation: { terms } }: Scope): Expression {
  const isClock =
    expression.kind === "call" && expression.args.length === 0 && /^(now|cur|localt|unix_t)/.test(expression.name);
  if (!isClock) return expression;
  const value = new Date(terms.options.now).toISOString();
  const now: Expression = { kind: "literal", value, type: { kind: "timestamp", unit: "micro", utc: true } };
  return expression.name === "unix_timestamp"
    ? call(expression.name, now)
    : { kind: "cast", operand: now, type: terms.typeOf(expression) };
}

export function resolve(root: Expression, scope: Scope, aliases: Aliases = { columns: [] }): Expression {
  const { terms } = scope.translation;
  const find = (path: ColumnPath, isInAggregate: boolean): Expression => {
    const ofAlias = (): Expression | undefined => {
      const alias = only(aliases.columns, path[0]!);
      return alias && scope.member(alias.value, path, 1);
    };
    const isAlias =
      !isInAggregate &&
      aliases.winsOver &&
      aliases.columns.some(({ name }) => name.toLowerCase() === path[0]!.toLowerCase());
    const isClear = scope.visible.filter(({ name }) => name.toLowerCase() === path[0]!.toLowerCase()).length < 2;
    const own = isAlias && !isClear ? undefined : scope.findOwn(path);
    const isTable =
      path.length > 1 && scope.columns.some(({ qualifier }) => qualifier?.toLowerCase() === path[0]!.toLowerCase());
    const found =
      (isAlias && !isTable && own && aliases.winsOver!(own) ? undefined : own) ?? ofAlias() ?? scope.findOuter(path);
    if (found) return found;
    if (path.length === 1 && BARE_FUNCTIONS.includes(path[0]!.toLowerCase()))
      return readClock(call(path[0]!.toLowerCase()), scope);
    throw scope.unknown(path);
  };
  const visit = (expression: Expression, isInAggregate: boolean): Expression => {
    if (expression.kind === "column") return find(expression.path, isInAggregate);
    if (expression.kind === "literal")
      return expression.doubleQuoted ? { kind: "literal", value: expression.value } : expression;
    const inner = (part: Expression): Expression =>
      visit(part, isInAggregate || (isAggregate(expression) && !expression.over));
    if (expression.kind !== "call") return mapParts(expression, inner);
    const { name, args } = expression;
    if (isSubquery(expression) || name === "exists query") {
      const isScalar = isSubquery(expression);
      const { sql, columns, uses } = translateInner(
        isScalar ? expression : (args[0] as Subquery),
        scope,
        isScalar ? 1 : undefined,
      );
      return terms.add({
        sql: isScalar ? `(${sql})` : `(EXISTS (${sql}))`,
        type: isScalar ? columns[0]!.type : BOOLEAN,
        uses,
      });
    }
    const countsRows =
      name === "count" &&
      args.length === 1 &&
      isStar(args[0]!) &&
      !("isDistinct" in expression && expression.isDistinct);
    if (countsRows && (args[0] as Expression & { prefix: string[] }).prefix.length > 0)
      throw notSupported("count of a table's *", "Use count(*).");
    const expanded = countsRows ? [{ kind: "literal", value: 1 } as const] : expandStars(name, args, scope, inner);
    return readClock({ ...(mapParts({ ...expression, args: [] }, inner) as typeof expression), args: expanded }, scope);
  };
  if (allParts(root).some((part) => "doubleQuoted" in part)) {
    const names = [...aliases.columns, ...scope.columns, ...(scope.outer?.outer?.columns ?? [])];
    const schema = { fields: names.map(({ name }) => field(name, { kind: "null" })) };
    for (const part of [root, ...allParts(root).filter(isAggregate).flatMap(allParts)]) refuseQuotedNames(part, schema);
  }
  return settleMembership(visit(root, false), scope);
}

/** For a clause that sees one row at a time. */
export function resolveRowwise(clause: string, expression: Expression, scope: Scope, aliases?: Aliases): Expression {
  const resolved = resolve(expression, scope, aliases);
  const aggregate = allParts(resolved).find(isAggregate);
  if (aggregate === undefined) return resolved;
  const advice = clause === "WHERE" ? ` Use ${aggregate.over ? "QUALIFY" : "HAVING"}.` : "";
  throw invalidQuery(`${clause} cannot hold ${aggregate.name}, which looks at many rows.${advice}`);
}
