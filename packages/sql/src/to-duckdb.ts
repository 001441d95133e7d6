import { checkOptions } from "@varve/base";
import { Engine } from "./duckdb/engine.ts";
import { holdRows, type RowSource } from "./held-rows.ts";
import { checkOption } from "./options.ts";
import { rowsRelation } from "./sources/relations.ts";
import { quoteName } from "./text/duckdb-dialect.ts";

export interface ToDuckDbOptions {
  /** Your DuckDBConnection. */
  readonly connection: object;
  /** A table that does not exist yet. */
  readonly name: string;
  readonly signal?: AbortSignal | undefined;
}

/** Copies a scan, a result, batches or rows into a new table of DuckDB's. */
export async function toDuckDb(source: RowSource, options: ToDuckDbOptions): Promise<void> {
  checkOptions("toDuckDb", options, ["connection", "name", "signal"]);
  const { connection, name, signal } = options;
  checkOption("connection", connection !== undefined, "a DuckDBConnection");
  checkOption("name", typeof name === "string" && name !== "", "the name of the new table");
  const relation = rowsRelation(await holdRows(source, undefined)());
  const engine = await Engine.open({ connection });
  try {
    const sql = `CREATE TABLE ${quoteName(name)} AS ${engine.feeds.sql(0, relation.schema)}`;
    await engine.run({ sql, relations: [relation], signal }, () => undefined);
  } finally {
    await engine.close();
  }
}
