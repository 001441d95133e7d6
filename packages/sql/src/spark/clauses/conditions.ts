import { VarveError } from "@varve/base";
import { formatType } from "@varve/columnar";
import { conjuncts, type Expression, mapColumns } from "@varve/expressions";
import type { Term, Terms } from "../values/terms.ts";
import type { TableUse } from "./table-use.ts";

interface Conjunct extends Term {
  readonly expression: Expression;
  /** Undefined stands for a subquery or an aggregate. */
  readonly relations: readonly (object | undefined)[];
  readonly isJoinKey: boolean;
}

function conjunctOf(terms: Terms, expression: Expression): Conjunct {
  const relations = [...new Set(terms.leavesOf(expression).map(({ relation }) => relation))];
  const isJoinKey =
    relations.length > 1 && expression.kind === "call" && (expression.name === "=" || expression.name === "<=>");
  const term = terms.term(expression, isJoinKey);
  if (term.type.kind === "boolean" || term.type.kind === "null") return { ...term, expression, relations, isJoinKey };
  const type = formatType(term.type);
  const message = `A condition must be boolean, but this one is ${type}. Compare it with something.`;
  throw new VarveError("DATATYPE_MISMATCH", message, { types: [type] });
}

/** DuckDB tests terms in any order. As in a scan, one that can fail sees only the rows that the others have passed. */
function guarded(all: readonly Conjunct[], at: number): string {
  const { sql, mayFail, relations, isJoinKey } = all[at]!;
  const isGuard = (other: Conjunct, place: number): boolean =>
    (!other.mayFail || place < at) &&
    !other.isRandom &&
    other.relations.every((relation) => relation !== undefined && relations.includes(relation));
  const guards = mayFail && !isJoinKey ? all.filter(isGuard) : [];
  if (guards.length === 0) return sql;
  const ordered = guards.toSorted((a, b) => Number(a.mayFail) - Number(b.mayFail));
  return `CASE ${ordered.map((guard) => `WHEN ${guard.sql} IS NOT TRUE THEN false`).join(" ")} ELSE ${sql} END`;
}

/** SQL for a condition, less the terms on just one of `tables`, which go to that table so that it can skip files. */
export function conditionSql(terms: Terms, condition: Expression, tables: readonly TableUse[] = []): string {
  const all = conjuncts(condition).map((expression) => conjunctOf(terms, expression));
  terms.conditionsMayFail ||= all.some(({ mayFail }) => mayFail);
  const kept = all.flatMap(({ expression, relations, isRandom }, at) => {
    const sql = guarded(all, at);
    const table = tables.find((candidate) => relations.length === 1 && relations[0] === candidate && !isRandom);
    if (table === undefined) return sql;
    const nameOf = (id: string): string =>
      table.schema.fields[table.columns.indexOf(terms.leafOf({ kind: "column", path: [id] })!.sql)]!.name;
    table.filters.push({ where: mapColumns(expression, ([id, ...rest]) => [nameOf(id!), ...rest]), sql });
    return [];
  });
  return kept.join(" AND ") || "true";
}
