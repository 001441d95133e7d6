import { VarveError } from "@varve/base";
import { field, parseSchema, type Schema } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import type { Snapshot, Table, TableRead } from "@varve/table";
import { isTable } from "../catalog.ts";
import type { Context } from "../context.ts";
import type { Engine } from "../duckdb/engine.ts";
import { NO_COLUMN, type Relation } from "../duckdb/feed.ts";
import { outbound } from "../duckdb/types.ts";
import { type Rows, readOf } from "../rows.ts";
import { foldName, quoteName } from "../text/duckdb-dialect.ts";
import { padComparisons } from "./char-padding.ts";
import { directReadSql } from "./direct-read.ts";
import { parquetRelation, textFileSql } from "./files.ts";
import { filterFor, isTableNamed } from "./pushdown.ts";
import { changesRelation, estimateRows, snapshotRelation } from "./relations.ts";
import type { Mention, PlainQuery } from "./rewrite.ts";
import { parseQuery, type SyntaxNode } from "./syntax-tree.ts";

const PLAN_SCHEMA = "explain_key string, explain_value string";

async function comparesBytes(engine: Engine): Promise<boolean> {
  if (!engine.isBorrowed) return true;
  return engine.run(
    { sql: "SELECT current_setting('default_collation')" },
    async (result) => (await result.getRows())[0]![0] === "",
  );
}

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
  const { catalog, timeZone, signal } = context;
  const nodes = await parseQuery(engine, query.sql, signal);
  const constants = { parameters: query.parameters, timeZone, comparesBytes: await comparesBytes(engine) };
  const hasJoin = nodes?.some((node) => node.type === "JOIN" || node.class === "SUBQUERY") ?? true;
  const pinned = new Map<string, Snapshot>();
  const latest = async (table: Table): Promise<Snapshot> => {
    const snapshot = pinned.get(table.location) ?? (await table.snapshot({ signal }));
    pinned.set(table.location, snapshot);
    return snapshot;
  };
  const relations: Relation[] = [];
  const reads: TableRead[] = [];
  const schemas = new Map<string, Schema>();
  const fed = (relation: Relation): string => engine.feeds.sql(relations.push(relation) - 1, relation.schema);
  const define = async (name: string, { table, at, changes }: Mention): Promise<string> => {
    const source = await (at || changes ? catalog.openDelta(table, signal) : catalog.open(table, signal));
    if (!isTable(source))
      return source.format === "parquet"
        ? fed(await parquetRelation(source, context))
        : textFileSql(source, engine, signal);
    const filter = (schema: Schema): Expression | undefined => nodes && filterFor(nodes, name, schema, constants);
    if (changes) {
      const { from, to = (await latest(source)).version } = changes;
      if (changes.to === undefined) reads.push(readOf(await latest(source)));
      const relation = await changesRelation(source, { from, to }, filter, signal);
      schemas.set(name, relation.schema);
      return fed(relation);
    }
    const snapshot = await (at ? source.snapshot({ ...at, signal }) : latest(source));
    schemas.set(name, snapshot.schema);
    const where = filter(snapshot.schema);
    if (!at) reads.push(readOf(snapshot, where));
    const direct = await directReadSql(source.location, snapshot, where, { engine, fed, signal });
    if (direct) return direct;
    const estimatedRows = hasJoin ? await estimateRows(snapshot, where, signal) : undefined;
    return fed({ ...snapshotRelation(snapshot, where, context), estimatedRows });
  };
  const definitions: string[] = [];
  for (const [name, mention] of mentionsOf(query, nodes, context)) {
    refuseAtClause(query, nodes, name);
    definitions.push(`${quoteName(name)} AS NOT MATERIALIZED (${await define(name, mention)})`);
  }
  const clause = definitions.length > 0 ? `WITH ${definitions.join(", ")}` : "";
  return { clause, body: padComparisons(query, nodes?.[0], schemas), relations, reads };
}

/** Binds a query and finds its schema. No row is read until the result is. */
export async function prepareQuery(query: PlainQuery, context: Context): Promise<Rows> {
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
