import type { Expression } from "@varve/expressions";
import { type Aggregate, allParts, isAggregate, mapParts } from "../syntax/tree.ts";
import { keyOf } from "../values/terms.ts";
import { aggregateLeaf } from "./aggregates.ts";
import { groupSql } from "./ordering.ts";
import { invalidQuery, type Scope } from "./scope.ts";

export function hasAggregate(expression: Expression): boolean {
  return allParts(expression).some((part) => isAggregate(part) && !part.over);
}

/** The GROUP BY of one query, through which the expressions above it see its rows. */
export class Groups {
  readonly #scope: Scope;
  readonly #sets: readonly (readonly string[])[];
  /** Each key, and each aggregate so far, as a leaf. */
  readonly #leaves = new Map<string, Expression>();
  readonly #keys = new Map<string, string>();

  constructor(scope: Scope, sets: readonly (readonly Expression[])[]) {
    const { terms } = scope.translation;
    this.#scope = scope;
    for (const key of sets.flat()) {
      if (this.#keys.has(keyOf(key))) continue;
      const term = terms.term(key);
      const sql = groupSql("GROUP BY", term);
      this.#keys.set(keyOf(key), sql);
      this.#leaves.set(keyOf(key), terms.add({ sql, type: term.type, metadata: term.metadata }));
    }
    this.#sets = sets.map((set) => [...new Set(set.map((key) => this.#keys.get(keyOf(key))!))]);
  }

  get sql(): string {
    const sets = this.#sets.map((set) => `(${set.join(", ")})`);
    return sets.length > 1
      ? `GROUP BY GROUPING SETS (${sets.join(", ")})`
      : `GROUP BY ${this.#sets[0]!.join(", ") || "()"}`;
  }

  /** Unlike DuckDB, Spark gives no grand total of no rows. */
  get condition(): string | undefined {
    return this.#sets.length > 1 ? "count(*) > 0" : undefined;
  }

  hasKey(expression: Expression): boolean {
    return this.#keys.has(keyOf(expression));
  }

  /** Replaces keys and aggregates with leaves. Any other use of a row's column is an error. */
  over(expression: Expression): Expression {
    const { terms } = this.#scope.translation;
    const known = this.#leaves.get(keyOf(expression));
    if (known) return known;
    if (isAggregate(expression) && !expression.over) {
      if (allParts(expression).slice(1).some(isAggregate))
        throw invalidQuery(`${expression.name} cannot hold another aggregate or a window. Compute that in a subquery.`);
      const leaf =
        /^grouping/.test(expression.name) && this.#sets.length > 1
          ? this.#grouping(expression)
          : aggregateLeaf(terms, expression);
      this.#leaves.set(keyOf(expression), leaf);
      return leaf;
    }
    // An aggregate that Varve lacks is refused by its name, before its arguments are blamed.
    if (
      expression.kind === "call" &&
      expression.args.every(({ kind }) => kind === "column") &&
      !isAggregate(expression) &&
      !("query" in expression) &&
      expression.name !== "->"
    )
      terms.typeOf(expression);
    if (expression.kind !== "column") return mapParts(expression, (part) => this.over(part));
    const { path } = expression;
    if (path.length > 1)
      return this.#scope.member(this.over({ kind: "column", path: path.slice(0, -1) }), path, path.length - 1);
    for (const used of terms.leafOf(expression)!.uses ?? []) this.over(used);
    const own = this.#scope.columns.find(({ value }) => terms.leavesOf(value).includes(terms.leafOf(expression)!));
    if (own === undefined) return expression;
    throw invalidQuery(
      `The column ${own.name} is neither in GROUP BY nor inside an aggregate. Add it there, or use any_value(${own.name}).`,
    );
  }

  #grouping({ name, args }: Aggregate): Expression {
    const { terms } = this.#scope.translation;
    const keys =
      args.length > 0 || name === "grouping" ? args.map((arg) => this.#keys.get(keyOf(arg))) : [...this.#keys.values()];
    if (keys.includes(undefined) || (name === "grouping" && keys.length !== 1))
      throw invalidQuery(`${name} takes what the query is grouped by.`);
    return terms.add(terms.typed(`GROUPING(${keys.join(", ")})`, { kind: name === "grouping" ? "int8" : "int64" }));
  }
}
