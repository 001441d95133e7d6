import type { Schema } from "@varve/columnar";
import type { Expression } from "@varve/expressions";

/** One place where a query names a table. */
export interface TableUse {
  /** The common table expression that will stand for it. */
  readonly name: string;
  readonly schema: Schema;
  /** What each column is called there. */
  readonly columns: readonly string[];
  /** Conditions that the table applies, in place of the query: by its columns' own names, and as DuckDB's SQL. */
  readonly filters: { readonly where: Expression; readonly sql: string }[];
}

/** A query that only picks some of one table's columns and rows. */
export interface Selection {
  readonly use: TableUse;
  /** Of each of the result's columns, among the table's. */
  readonly places: readonly number[];
  readonly limit?: number;
  readonly offset?: number;
}
