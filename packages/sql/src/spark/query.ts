import { hasCode, settleAll } from "@varve/base";
import { type Batch, type DataType, type Field, field, mapChildFields, parseSchema } from "@varve/columnar";
import type { Context } from "../context.ts";
import type { Engine } from "../duckdb/engine.ts";
import { mapRows, PLAN_SCHEMA, type Rows } from "../rows.ts";
import { QuerySources, relationSource } from "../sources/query-sources.ts";
import { rowsRelation } from "../sources/relations.ts";
import { notSupported } from "../text/clause-parser.ts";
import type { Mention } from "../text/table-names.ts";
import { hasAggregate } from "./clauses/groups.ts";
import { translateQuery } from "./clauses/query.ts";
import type { Translation } from "./clauses/scope.ts";
import type { TableUse } from "./clauses/table-use.ts";
import { selectionRows } from "./selection.ts";
import { type Query, selectAll } from "./syntax/tree.ts";
import { defineUse, openSource, type TypedSource } from "./tables.ts";
import { carrierOf, fromCarrier, queryType } from "./values/carriers.ts";
import { Terms } from "./values/terms.ts";

/** A result's type says nothing of the table that it came from: no NOT NULL, and no ids of column mapping. */
function resultType(type: DataType): DataType {
  if (type.kind === "variant") return type;
  const own = (child: Field): Field =>
    field(child.name, resultType(child.type), type.kind !== "map" || child !== type.key);
  return mapChildFields(type, own);
}

/** A row is an object, so a name that comes again gets a number. */
function distinctNames(names: readonly string[]): string[] {
  const given = new Set(names.map((name) => name.toLowerCase()));
  const taken = new Set<string>();
  return names.map((name) => {
    let own = name;
    for (let count = 1; taken.has(own.toLowerCase()) || (own !== name && given.has(own.toLowerCase())); count++)
      own = `${name}_${count}`;
    taken.add(own.toLowerCase());
    return own;
  });
}

/** The tables that a statement names, each at one version, over which its queries are translated. */
export class SparkQueries {
  readonly #context: Context;
  readonly #engine: Engine;
  readonly #terms: Terms;
  readonly #sources: QuerySources;
  readonly #opened = new Map<Mention, TypedSource>();

  private constructor(engine: Engine, context: Context) {
    this.#context = context;
    this.#engine = engine;
    this.#terms = new Terms(engine, context.timeZone);
    this.#sources = new QuerySources(engine, context);
  }

  /** `given` stands in for every table, if there is one. */
  static async open(mentions: readonly Mention[], context: Context, given?: Rows): Promise<SparkQueries> {
    const engine = await context.engine();
    const queries = new SparkQueries(engine, context);
    const known = new Map<string, TypedSource>();
    for (const mention of mentions) {
      const key = JSON.stringify(mention);
      const source = given ? (relationSource(rowsRelation(given)) as TypedSource) : known.get(key);
      known.set(key, source ?? (await openSource(mention, queries.#sources, engine, queries.#terms, context)));
      queries.#opened.set(mention, known.get(key)!);
    }
    return queries;
  }

  /** Each use of a table is put in `uses`. */
  translation(uses = new Map<TableUse, TypedSource>()): Translation {
    const terms = this.#terms;
    const translation: Translation = {
      terms,
      named: new Map(),
      query: (query, outer) => translateQuery(translation, query, outer),
      use: (mention) => {
        const source = this.#opened.get(mention)!;
        const fields = source.schema.fields.map((own) => ({ ...own, type: queryType(own.type) }));
        const use = {
          name: terms.fresh("s"),
          schema: { fields },
          columns: fields.map(() => terms.fresh()),
          filters: [],
        };
        uses.set(use, source);
        return use;
      },
    };
    return translation;
  }

  /** No row is read until the result is. `prefix` is "EXPLAIN", "EXPLAIN ANALYZE" or nothing. */
  async prepare(query: Query, prefix = ""): Promise<Rows> {
    if (!(await this.#engine.comparesBytes()))
      throw notSupported("DuckDB's default_collation", "Reset it, or use DuckDB's dialect.");
    const { body, orderBy } = query;
    // Such a query gives no row until it has added everything up, so it can start again unseen.
    this.#terms.triesNarrow = Boolean(
      orderBy || (body.kind === "select" && (body.groupBy || body.items.some(({ value }) => hasAggregate(value)))),
    );
    const rows = await this.#prepare(query, prefix);
    if (!this.#terms.hasNarrowed) return rows;
    this.#terms.triesNarrow = false;
    const wide = (): Promise<Rows> => this.#prepare(query, prefix);
    async function* read(): AsyncGenerator<Batch> {
      let hasGiven = false;
      try {
        for await (const batch of rows.read()) {
          hasGiven = true;
          yield batch;
        }
      } catch (error) {
        if (hasGiven || !hasCode(error, "ARITHMETIC_OVERFLOW", "CAST_OVERFLOW")) throw error;
        yield* (await wide()).read();
      }
    }
    return { ...rows, read };
  }

  /** Every row of a table, a file or registered rows. */
  static async allRows(mention: Mention, context: Context): Promise<Rows> {
    return (await SparkQueries.open([mention], context)).#prepare({ body: selectAll({ kind: "table", mention }) }, "");
  }

  async #prepare(query: Query, prefix: string): Promise<Rows> {
    const [terms, sources, uses] = [this.#terms, this.#sources, new Map<TableUse, TypedSource>()];
    const { sql: body, columns, selection } = this.translation(uses).query(query, undefined);
    const names = distinctNames(columns.map(({ name }) => name));
    const fields = columns.map(({ type }, at) => field(names[at]!, resultType(type)));
    const { timeZone } = terms.options;
    const scanned = selection && selectionRows(selection, uses.get(selection.use)!, { fields }, { timeZone, prefix });
    if (scanned) return scanned;
    const filters = [...uses.keys()].flatMap((use) => use.filters.map(({ sql }) => sql));
    // Every column has a name of its own, so the SQL shows which are used.
    const used = new Set([body, ...filters].flatMap((sql) => sql.match(/\bc\d+\b/g) ?? []));
    const hints = {
      used,
      isHeavy: uses.size > 1 || /\b(GROUP|ORDER|PARTITION) BY\b|\bDISTINCT\b/.test(body),
      conditionsMayFail: terms.conditionsMayFail,
    };
    const definitions = await settleAll(
      [...uses].map(([use, source]) => defineUse(use, source, sources, terms, hints)),
    );
    const values = columns.map(({ sql, type }) => terms.typed(sql, type).sql).join(", ") || "NULL";
    const sql = `${prefix} ${definitions.length > 0 ? `WITH ${definitions.join(", ")}` : ""} SELECT ${values} FROM (${body})`;
    const request = { sql, relations: sources.relations, callbacks: terms.callbacks, signal: this.#context.signal };
    const schema = prefix
      ? parseSchema(PLAN_SCHEMA)
      : { fields: fields.map(({ name, type }) => field(name, carrierOf(type))) };
    const rows = { schema, reads: sources.reads, read: () => this.#engine.stream(request, schema) };
    return prefix
      ? rows
      : mapRows(rows, { fields }, (batch) => batch.columns.map((column, at) => fromCarrier(column, fields[at]!.type)));
  }
}
