// A DELETE or an UPDATE with subqueries runs as a merge. Its source is a query that finds, among the values of the
// columns that the subqueries depend on, those for which the condition holds, and what each subquery gives there.
import { VarveError } from "@varve/base";
import { type ColumnPath, childFields, type DataType, formatPath, isFloat, type Schema } from "@varve/columnar";
import { allOf, conjuncts, type Expression, mapColumns } from "@varve/expressions";
import type { CommitResult, Table } from "@varve/table";
import { type Context, commitOptions } from "../context.ts";
import { lazyInput, type Rows } from "../rows.ts";
import { translateFrom } from "../spark/clauses/from.ts";
import { resolveRowwise } from "../spark/clauses/resolve.ts";
import { Scope } from "../spark/clauses/scope.ts";
import { SparkQueries } from "../spark/query.ts";
import {
  type Aggregate,
  allParts,
  call,
  type From,
  isAggregate,
  isRandom,
  isStar,
  isSubquery,
  type Query,
} from "../spark/syntax/tree.ts";
import { isOrderable } from "../spark/values/carriers.ts";
import { notSupported } from "../text/clause-parser.ts";
import type { Mention, TableName } from "../text/table-names.ts";
import { type Assignments, setClause, unqualifier } from "./assignments.ts";

export interface Change {
  readonly name: TableName;
  readonly qualifier: string | undefined;
  readonly where: Expression;
  /** The condition as it was written, for the history. */
  readonly predicate: string;
  /** Undefined for a DELETE. */
  readonly assignments: Assignments | undefined;
  readonly mentions: readonly Mention[];
}

const [TARGET, SOURCE] = ["varve target", "varve source"];
const column = (...path: string[]): Expression => ({ kind: "column", path });

export const hasSubquery = (expression: Expression): boolean => allParts(expression).some(isSubquery);
const hasFloat = (type: DataType): boolean => isFloat(type) || childFields(type).some((child) => hasFloat(child.type));

export function refuseAggregates(expressions: readonly Expression[]): void {
  const part = expressions.flatMap(allParts).find((part) => isAggregate(part) || isStar(part));
  if (part === undefined) return;
  const message = `${isAggregate(part) ? part.name : "A *"} cannot stand here, where each row is looked at alone. Put it in a subquery.`;
  throw new VarveError("INVALID_EXPRESSION", message);
}

/** What tells apart any two rows for which some expressions could differ, over the target's own names. */
function keysOf(queries: SparkQueries, from: From, expressions: readonly Expression[]): Expression[] {
  const translation = queries.translation();
  const { terms } = translation;
  const scope = new Scope(translation, translateFrom(from, new Scope(translation, [], undefined)).columns, undefined);
  const keys = new Map<string, Expression[]>();
  const visit = (expression: Expression): void => {
    for (const part of allParts(expression)) {
      if (part.kind !== "column") continue;
      terms.leafOf(part)!.uses?.forEach(visit);
      const own = scope.columns.find(({ value }) => terms.leafOf(value) === terms.leafOf(part));
      if (own === undefined) continue;
      const [path, type] = [[own.name, ...part.path.slice(1)], terms.typeOf(part)];
      if (!isOrderable(type))
        throw notSupported(`a subquery that depends on ${formatPath(path)}, a map or a variant,`, "Use MERGE.");
      // Only as text does -0.0 differ from 0.0.
      const asText: Expression[] = hasFloat(type)
        ? [{ kind: "cast", operand: column(...path), type: { kind: "string" } }]
        : [];
      keys.set(formatPath(path), [column(...path), ...asText]);
    }
  };
  for (const expression of expressions) visit(resolveRowwise("WHERE", expression, scope));
  return [...keys.values()].flat();
}

function sourceQuery(
  from: From,
  keys: readonly Expression[],
  conditions: readonly Expression[],
  values: readonly Expression[],
): Query {
  const anyValue = (value: Expression): Aggregate => ({
    ...call("first", value),
    isDistinct: false,
    ignoresNulls: false,
    filter: undefined,
    withinGroup: [],
    over: undefined,
  });
  // With no key at all, a table with no matching row still gives no group.
  const groupBy = [[...keys, { kind: "literal", value: true } as const]];
  const items = [
    ...groupBy[0]!.map((value, at) => ({ value, names: [`k${at}`] })),
    ...values.map((value, at) => ({ value: anyValue(value), names: [`v${at}`] })),
  ];
  return { body: { kind: "select", items, from, where: call("and", ...conditions), groupBy } };
}

export async function changeWithSubqueries(
  table: Table,
  schema: Schema,
  change: Change,
  context: Context,
): Promise<CommitResult<object>> {
  const { name, qualifier, where, predicate, assignments } = change;
  const mention = { table: name };
  const from: From = {
    kind: "aliased",
    from: { kind: "table", mention },
    alias: { name: qualifier ?? TARGET, columns: undefined },
  };
  const conditions = conjuncts(where);
  const values = (assignments ?? []).map(([, value]) => value).filter(hasSubquery);
  const queried = [...conditions.filter(hasSubquery), ...values];
  if (queried.some(isRandom)) throw notSupported("a random value in the same term as a subquery", "Use MERGE.");
  const open = (): Promise<SparkQueries> => SparkQueries.open([mention, ...change.mentions], context);
  const keys = keysOf(await open(), from, queried);
  const unqualify = unqualifier(qualifier, schema);
  const inSource = (key: Expression): Expression => mapColumns(key, (path) => [qualifier ?? TARGET, ...path]);
  const inTarget = (expression: Expression, own = unqualify): Expression =>
    mapColumns(
      expression,
      (path): ColumnPath => (/^current_(date|timestamp)$/i.test(path.join()) ? path : [TARGET, ...own(path)]),
    );
  const on = allOf([
    ...conditions.filter((condition) => !hasSubquery(condition)).map((condition) => inTarget(condition)),
    ...keys.map((key, at) =>
      call(
        "<=>",
        inTarget(key, (path) => path),
        column(SOURCE, `k${at}`),
      ),
    ),
    column(SOURCE, `k${keys.length}`),
  ]);
  const set = assignments?.map(
    ([path, value]) =>
      [path, hasSubquery(value) ? column(SOURCE, `v${values.indexOf(value)}`) : inTarget(value)] as const,
  );
  // The tables are opened again once the merge has its version, so that a commit which they do not show conflicts.
  const source = async (): Promise<Rows> =>
    (await open()).prepare(
      sourceQuery(
        from,
        keys.map(inSource),
        conditions.filter((condition) => !isRandom(condition)),
        values,
      ),
    );
  return table.merge(lazyInput(source), {
    on,
    whenMatched: [set ? { update: setClause(set, unqualify, schema) } : { delete: true }],
    targetAlias: TARGET,
    sourceAlias: SOURCE,
    recordAs: { operation: set ? "UPDATE" : "DELETE", predicate },
    ...commitOptions(context),
  });
}
