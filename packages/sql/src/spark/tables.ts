// Defines the tables of a translated query, so that their columns arrive in carrier types.
import { VarveError } from "@varve/base";
import { field, type Schema } from "@varve/columnar";
import { allOf, bindPredicate, type Expression } from "@varve/expressions";
import type { Context } from "../context.ts";
import type { Engine } from "../duckdb/engine.ts";
import type { Relation } from "../duckdb/feed.ts";
import { outbound } from "../duckdb/types.ts";
import type { QuerySources, ReadHints, Source } from "../sources/query-sources.ts";
import { quoteName } from "../text/duckdb-dialect.ts";
import type { Mention } from "../text/table-names.ts";
import type { TableUse } from "./clauses/table-use.ts";
import { carrierOf, carrierSql, queryType, toCarrier } from "./values/carriers.ts";
import type { Terms } from "./values/terms.ts";

export type TypedSource = Extract<Source, { schema: Schema }>;

/** Finds the columns of what DuckDB reads by itself. */
async function described(sql: string, engine: Engine, terms: Terms, { signal }: Context): Promise<TypedSource> {
  const columns = await engine.run({ sql: `FROM (${sql}) LIMIT 0`, signal }, (result) =>
    result.columnNames().map((name, index) => ({ name, ...outbound(engine.duckdb, result.columnType(index)) })),
  );
  const values = columns.map(({ name, type, rewrite }) =>
    terms.typed(carrierSql(rewrite?.(quoteName(name), 0) ?? quoteName(name), type), queryType(type)),
  );
  const all = columns.map(({ name, type }) => field(name, type));
  return {
    schema: { fields: all },
    wayIn: async ({ fields = all }) => ({
      sql: `SELECT ${fields.map((own) => values[all.indexOf(own)]!.sql).join(", ")} FROM (${sql})`,
    }),
  };
}

export async function openSource(
  mention: Mention,
  sources: QuerySources,
  engine: Engine,
  terms: Terms,
  context: Context,
): Promise<TypedSource> {
  const { table, at, changes } = mention;
  const isCallers = "name" in table && context.hasConnection && !context.catalog.has(table.name) && !at && !changes;
  const source = isCallers
    ? { sql: `FROM ${table.name.split(".").map(quoteName).join(".")}` }
    : await sources.open(mention);
  return "sql" in source ? described(source.sql, engine, terms, context) : source;
}

function inCarriers({ schema, estimatedRows, read }: Relation, names: readonly string[]): Relation {
  const fields = schema.fields.map(({ type }, at) => field(names[at]!, carrierOf(type)));
  return {
    schema: { fields },
    estimatedRows,
    async *read(wanted, signal) {
      const places = wanted.map((name) => names.indexOf(name));
      const own = { fields: places.map((at) => fields[at]!) };
      for await (const { rowCount, columns } of read(
        places.map((at) => schema.fields[at]!.name),
        signal,
      ))
        yield { schema: own, rowCount, columns: columns.map(toCarrier) };
    },
  };
}

/** Refuses a filter on times if the table and the session differ in zone, since SELECT and DELETE would match different rows. */
function checkZone({ schema, timeZone }: TypedSource, where: Expression, { options }: Terms): void {
  if (timeZone === undefined || timeZone === options.timeZone) return;
  const names = bindPredicate(where, schema).columns.map(([name]) => name);
  if (!schema.fields.some(({ name, type }) => names.includes(name) && type.kind === "timestamp" && type.utc)) return;
  const message = `The table was opened with the time zone ${timeZone}, and the session with ${options.timeZone}. Give both the same timeZone.`;
  throw new VarveError("INVALID_OPTION", message, { option: "timeZone" });
}

/** The common table expression for one use of a table, with its filters applied. */
export async function defineUse(
  { name, columns, filters }: TableUse,
  source: TypedSource,
  sources: QuerySources,
  terms: Terms,
  { used, ...hints }: Omit<ReadHints, "where" | "fields"> & { readonly used: ReadonlySet<string> },
): Promise<string> {
  const condition = filters.length > 0 ? allOf(filters.map(({ where }) => where)) : undefined;
  if (condition) checkZone(source, condition, terms);
  const where = source.timeZone === terms.options.timeZone ? condition : undefined;
  const needed = [...columns.keys()].filter((at) => used.has(columns[at]!));
  // A count reads no column, but SQL must name one.
  const places = needed.length > 0 ? needed : [...columns.keys()].slice(0, 1);
  const fields = places.map((at) => source.schema.fields[at]!);
  const own = places.map((at) => columns[at]!);
  const way = await source.wayIn({ ...hints, where, fields, adapt: carrierSql });
  const rows =
    "sql" in way
      ? way.sql
      : sources.fed(...way.relations.map((share) => inCarriers({ ...share, schema: { fields } }, own)));
  const isFiltered = !condition || (where && "relations" in way && way.isFiltered);
  const names = own.length > 0 ? `(${own.join(", ")})` : "";
  const test = isFiltered ? "" : ` WHERE ${filters.map(({ sql }) => sql).join(" AND ")}`;
  return `${name} AS NOT MATERIALIZED (FROM (${rows}) AS ${terms.fresh("t")}${names}${test})`;
}
