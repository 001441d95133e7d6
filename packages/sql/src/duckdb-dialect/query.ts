import { VarveError } from "@varve/base";
import { field, parseSchema, type Schema } from "@varve/columnar";
import type { TableRead } from "@varve/table";
import type { Context } from "../context.ts";
import type { Engine } from "../duckdb/engine.ts";
import { NO_COLUMN, type Relation } from "../duckdb/feed.ts";
import { outbound } from "../duckdb/types.ts";
import { PLAN_SCHEMA, type Rows } from "../rows.ts";
import { QuerySources } from "../sources/query-sources.ts";
import { foldName, quoteName } from "../text/duckdb-dialect.ts";
import type { Mention } from "../text/table-names.ts";
import { padComparisons } from "./char-padding.ts";
import { filterFor, isTableNamed } from "./pushdown.ts";
import type { PlainQuery } from "./rewrite.ts";
import { parseQuery, type SyntaxNode } from "./syntax-tree.ts";

/** The query's own mentions, and the registered tables that it may use. */
function mentionsOf(
  query: PlainQuery,
  nodes: readonly SyntaxNode[] | undefined,
  { catalog }: Context,
): Map<string, Mention> {
  const mentions = new Map(query.mentions);
  for (const name of new Set(query.words.map(foldName))) {
    if (catalog.has(name) && (nodes?.some((node) => isTableNamed(node, name)) ?? true))
      mentions.set(name, { table: { name } });
  }
  return mentions;
}

/** DuckDB's own form of time travel, which it accepts on a common table expression and then ignores. */
function refuseAtClause({ sql }: PlainQuery, nodes: readonly SyntaxNode[] | undefined, name: string): void {
  const hasClause =
    nodes?.some((node) => node.at_clause && isTableNamed(node, name)) ?? /\bAT\s*\(\s*\w+\s*=>/i.test(sql);
  if (!hasClause) return;
  const message =
    "AT (...) does not work on Varve's tables. Write VERSION AS OF n or TIMESTAMP AS OF 'time' after the table.";
  throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: "AT" });
}

/** Pins the versions of a query's tables, and defines each as a common table expression of its name. */
async function defineTables(
  query: PlainQuery,
  engine: Engine,
  context: Context,
): Promise<{ clause: string; body: string; relations: Relation[]; reads: TableRead[] }> {
  const { timeZone, signal } = context;
  const nodes = await parseQuery(engine, query.sql, signal);
  const constants = { parameters: query.parameters, timeZone, comparesBytes: await engine.comparesBytes() };
  const isHeavy =
    nodes?.some(
      (node) => /^(JOIN|ORDER_MODIFIER)$/.test(node.type ?? "") || node.class === "SUBQUERY" || node.group_sets,
    ) ?? true;
  const conditionsMayFail = nodes?.some((node) => node.where_clause || node.type === "JOIN") ?? true;
  const sources = new QuerySources(engine, context);
  const schemas = new Map<string, Schema>();
  const define = async (name: string, mention: Mention): Promise<string> => {
    const source = await sources.open(mention);
    if ("sql" in source) return source.sql;
    schemas.set(name, source.schema);
    const way = await source.wayIn({
      where: nodes && filterFor(nodes, name, source.schema, constants),
      isHeavy,
      conditionsMayFail,
    });
    return "sql" in way ? way.sql : sources.fed(...way.relations);
  };
  const definitions: string[] = [];
  for (const [name, mention] of mentionsOf(query, nodes, context)) {
    refuseAtClause(query, nodes, name);
    definitions.push(`${quoteName(name)} AS NOT MATERIALIZED (${await define(name, mention)})`);
  }
  const clause = definitions.length > 0 ? `WITH ${definitions.join(", ")}` : "";
  return {
    clause,
    body: padComparisons(query, nodes?.[0], schemas),
    relations: sources.relations,
    reads: sources.reads,
  };
}

/** Binds a query and finds its schema. No row is read until the result is. */
export async function prepareDuckDbQuery(query: PlainQuery, context: Context): Promise<Rows> {
  const engine = await context.engine();
  const { clause, body, relations, reads } = await defineTables(query, engine, context);
  const request = { relations, parameters: query.parameters, signal: context.signal };
  const select = (columns: string): string => `${clause} SELECT ${columns} FROM (\n${body}\n)`;
  const found = await engine.run({ ...request, sql: `${select("*")} LIMIT 0` }, (result) =>
    result.columnNames().map((name, index) => ({ name, ...outbound(engine.duckdb, result.columnType(index)) })),
  );
  const columns = found.filter(({ name }) => name !== NO_COLUMN);
  const values = columns.map(({ name, rewrite }) => rewrite?.(quoteName(name), 0) ?? quoteName(name));
  const sql = `${query.prefix} ${select(values.join(", ") || "NULL")}`;
  const schema = query.prefix
    ? parseSchema(PLAN_SCHEMA)
    : { fields: columns.map(({ name, type }) => field(name, type)) };
  return { schema, reads, read: () => engine.stream({ ...request, sql }, schema) };
}
