import type { Kernels } from "@varve/base";
import { type Batch, bitsToIndices, type ColumnPath, fieldAt, findField, notBits, type Schema } from "@varve/columnar";
import { type BoundExpression, matchRowsOn } from "@varve/expressions";
import type { Draft } from "../../commit/draft.ts";
import { type Assignment, bindAssignments, entriesOf, type SetClause, type SetValue } from "../../edit/assignments.ts";
import { findColumn, project } from "../../scan/projection.ts";
import { allRows, pick } from "../../support/rows.ts";
import type { RowRules } from "../../write/rules.ts";
import type { Clause, Statement } from "./options.ts";
import type { Scopes, Side } from "./scopes.ts";
import { Star } from "./star.ts";

export interface BoundClause {
  readonly action: Clause["action"];
  readonly where: BoundExpression | undefined;
  /** A clause has a star, assignments, or as a delete neither. */
  readonly star: Star | undefined;
  readonly assignments: readonly Assignment[];
  readonly assigned: readonly ColumnPath[];
}

export interface BoundClauses {
  readonly matched: readonly BoundClause[];
  readonly notMatched: readonly BoundClause[];
  readonly notMatchedBySource: readonly BoundClause[];
  /** False for a merge that only inserts. */
  readonly changesTarget: boolean;
  /** Whether it makes no difference which of several source rows a target row matches. */
  readonly allowsDuplicates: boolean;
  /** Whether a clause for matched rows needs more of the source than that they matched. */
  readonly readsMatchedSource: boolean;
}

/** As in SQL, a column that is set may carry the target's alias. */
function withoutAlias(set: SetClause, alias: string, target: Schema): [string, SetValue][] {
  return entriesOf(set).map(([name, value]) => {
    const prefix = [`${alias}.`, `\`${alias.replaceAll("`", "``")}\`.`].find((text) =>
      name.toLowerCase().startsWith(text.toLowerCase()),
    );
    return [prefix && !findColumn(target, name) ? name.slice(prefix.length) : name, value];
  });
}

/** Gives the table the source's columns that a clause writes: all of them for a star. */
export function evolveSchema(draft: Draft, { aliases, matched, notMatched }: Statement, source: Schema): void {
  const paths = [...matched, ...notMatched].flatMap(({ values }) => {
    if (values === undefined) return [];
    if (values === "*") return source.fields.map(({ name }) => [name]);
    return withoutAlias(values, aliases.target, draft.config.schema).flatMap(([name]) => {
      const path = findColumn(source, name);
      return path ? [path] : [];
    });
  });
  const written = new Set(paths.map(([name]) => name));
  const typed = paths.filter((path) => fieldAt(source, path)!.type.kind !== "null");
  const { fields } = project(source, typed);
  // In the source's order, whichever clause names a column first.
  const ordered = source.fields
    .filter(({ name }) => written.has(name))
    .flatMap(({ name }) => fields[findField(fields, name)] ?? []);
  if (ordered.length > 0) draft.mergeSchema({ fields: ordered });
}

export function bindClauses(
  draft: Draft,
  statement: Statement,
  scopes: Scopes,
  rules: RowRules,
  allowsMissing: boolean,
): BoundClauses {
  const bind = (clauses: readonly Clause[], ...sides: Side[]): BoundClause[] =>
    clauses.map(({ label, action, where, values }) => {
      const seen = scopes.seeing(...sides);
      const star = values === "*" ? new Star(label, draft.config, scopes.schemas.source, allowsMissing) : undefined;
      const entries =
        values === undefined || values === "*" ? undefined : withoutAlias(values, scopes.aliases.target, rules.schema);
      const assignments = entries ? bindAssignments(label, entries, rules, ...seen) : [];
      const assigned = star?.assigned ?? assignments.map(({ path }) => path);
      return { action, where: where && scopes.condition(where, ...sides), star, assignments, assigned };
    });
  const matched = bind(statement.matched, "target", "source");
  const notMatchedBySource = bind(statement.notMatchedBySource, "target");
  const changesTarget = matched.length + notMatchedBySource.length > 0;
  const onlyDeletes = matched.length === 1 && matched[0]!.action === "delete" && matched[0]!.where === undefined;
  return {
    matched,
    notMatched: bind(statement.notMatched, "source"),
    notMatchedBySource,
    changesTarget,
    allowsDuplicates: onlyDeletes || !changesTarget,
    readsMatchedSource: matched.some(
      (clause) => clause.star || scopes.paths("source", [clause.where, ...valuesOf(clause)]).length > 0,
    ),
  };
}

export function valuesOf({ assignments }: BoundClause): BoundExpression[] {
  return assignments.map(({ value }) => value);
}

/**
 * Gives each of `count` rows to the first clause whose condition is TRUE. A condition never sees a row that an earlier
 * clause took, so it cannot fail on one. `input` gives some of the rows for one condition.
 */
export async function chooseClauses(
  kernels: Partial<Kernels>,
  clauses: readonly BoundClause[],
  count: number,
  input: (rows: Int32Array, where: BoundExpression) => Batch,
): Promise<Int32Array[]> {
  const chosen: Int32Array[] = [];
  let left = allRows(count);
  for (const { where } of clauses) {
    const rows = left;
    const taken = where && rows.length > 0 && (await matchRowsOn(kernels, where, input(rows, where)));
    if (taken) left = pick(rows, bitsToIndices(notBits(taken, rows.length), rows.length));
    chosen.push(taken ? pick(rows, bitsToIndices(taken, rows.length)) : rows);
  }
  return chosen;
}
