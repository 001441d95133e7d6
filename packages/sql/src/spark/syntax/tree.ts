// A query in Spark's grammar. Its expressions are those of `@varve/expressions`, with three more kinds of call.
import type { CallExpression, Expression } from "@varve/expressions";
import type { Mention } from "../../text/table-names.ts";

export interface SortItem {
  readonly value: Expression;
  readonly isDescending: boolean;
  readonly nullsFirst: boolean;
}

export interface FrameBound {
  /** "PRECEDING", "FOLLOWING" or "CURRENT ROW". */
  readonly side: string;
  /** Unbounded without it. */
  readonly distance?: Expression | undefined;
}

export interface Window {
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly SortItem[];
  readonly frame?: { readonly unit: string; readonly bounds: readonly [FrameBound, FrameBound] } | undefined;
}

/** A call of an aggregate or a window function. */
export interface Aggregate extends CallExpression {
  readonly isDistinct: boolean;
  readonly ignoresNulls: boolean;
  readonly filter: Expression | undefined;
  readonly withinGroup: readonly SortItem[];
  /** A window, or the name of one. */
  readonly over: Window | string | undefined;
}

export interface Subquery extends CallExpression {
  readonly query: Query;
}

export interface Star extends CallExpression {
  readonly prefix: readonly string[];
  readonly except: readonly (readonly string[])[];
}

export const isAggregate = (expression: Expression): expression is Aggregate => "isDistinct" in expression;
export const isSubquery = (expression: Expression): expression is Subquery => "query" in expression;
export const isStar = (expression: Expression): expression is Star => "prefix" in expression;

export interface Alias {
  readonly name: string | undefined;
  readonly columns: readonly string[] | undefined;
}

export interface NamedQuery extends Alias {
  readonly query: Query;
}

export type JoinKind = "INNER" | "LEFT" | "RIGHT" | "FULL" | "SEMI" | "ANTI";

export interface Join {
  readonly kind: "join";
  readonly type: JoinKind;
  readonly left: From;
  readonly right: From;
  readonly on: Expression | undefined;
  readonly using: readonly string[] | "natural" | undefined;
}

export type From =
  | Join
  | { readonly kind: "table"; readonly mention: Mention }
  | { readonly kind: "named"; readonly definition: NamedQuery }
  | { readonly kind: "query"; readonly query: Query }
  | { readonly kind: "values"; readonly rows: readonly (readonly Expression[])[] }
  | { readonly kind: "function"; readonly call: CallExpression }
  /** Sees the columns to its left. */
  | { readonly kind: "lateral"; readonly from: From }
  | { readonly kind: "aliased"; readonly from: From; readonly alias: Alias }
  | {
      readonly kind: "view";
      readonly from: From;
      readonly call: Expression;
      readonly isOuter: boolean;
      readonly alias: Alias;
    };

export interface SelectItem {
  readonly value: Expression;
  /** Several for a generator. */
  readonly names: readonly string[] | undefined;
}

export interface Select {
  readonly kind: "select";
  readonly items: readonly SelectItem[];
  readonly isDistinct?: boolean;
  readonly from: From | undefined;
  readonly where?: Expression | undefined;
  /** The grouping sets. A plain GROUP BY has one. */
  readonly groupBy?: readonly (readonly Expression[])[] | "all" | undefined;
  readonly having?: Expression | undefined;
  readonly windows?: ReadonlyMap<string, Window>;
  readonly qualify?: Expression | undefined;
}

export interface SetOperation {
  readonly kind: "set";
  /** Such as "UNION ALL". */
  readonly operator: string;
  readonly sides: readonly Query[];
}

export interface Query {
  readonly with?: readonly NamedQuery[];
  readonly body: Select | SetOperation;
  readonly orderBy?: readonly SortItem[] | undefined;
  readonly limit?: Expression | undefined;
  readonly offset?: Expression | undefined;
}

export function call(name: string, ...args: Expression[]): CallExpression {
  return { kind: "call", name, args };
}

export function star(prefix: Star["prefix"] = [], except: Star["except"] = []): Star {
  return { ...call("star"), prefix, except };
}

export function selectAll(from: From): Select {
  return { kind: "select", items: [{ value: star(), names: undefined }], from };
}

/** A copy with each direct part changed, those of an aggregate's clauses too. It does not look into a subquery. */
export function mapParts(expression: Expression, change: (part: Expression) => Expression): Expression {
  if (expression.kind === "cast") return { ...expression, operand: change(expression.operand) };
  if (expression.kind !== "call") return expression;
  const changed = { ...expression, args: expression.args.map((arg) => change(arg)) };
  if (!isAggregate(changed)) return changed;
  const sorts = (items: readonly SortItem[]): SortItem[] =>
    items.map((item) => ({ ...item, value: change(item.value) }));
  const { filter, withinGroup, over } = changed;
  const aggregate: Aggregate = {
    ...changed,
    filter: filter && change(filter),
    withinGroup: sorts(withinGroup),
    over:
      typeof over === "object"
        ? { ...over, partitionBy: over.partitionBy.map((key) => change(key)), orderBy: sorts(over.orderBy) }
        : over,
  };
  return aggregate;
}

/** The expression and all its parts, at any depth. */
export function allParts(root: Expression): Expression[] {
  const parts = [root];
  for (const part of parts) mapParts(part, (inner) => parts[parts.push(inner) - 1]!);
  return parts;
}

export function isRandom(expression: Expression): boolean {
  return allParts(expression).some((part) => part.kind === "call" && /^(uuid|rand|random)$/.test(part.name));
}
