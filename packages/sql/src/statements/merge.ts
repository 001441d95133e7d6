import { VarveError } from "@varve/base";
import type { Expression } from "@varve/expressions";
import type { MergeOptions, SetClause } from "@varve/table";
import { isTable } from "../catalog.ts";
import { type Context, commitOptions } from "../context.ts";
import { commitRows, lazyInput, mapRows, type Rows, readOf } from "../rows.ts";
import { parquetRelation } from "../sources/files.ts";
import { SparkQueries } from "../spark/query.ts";
import type { Mention } from "../text/table-names.ts";
import { type Assignments, qualifierOf, readAssignments, setClause, unqualifier } from "./assignments.ts";
import type { Action, StatementParser } from "./statement-parser.ts";

type Source = { readonly query: Action } | Mention;

type Writable<List extends readonly unknown[] | undefined> = NonNullable<List>[number][];

interface Clause {
  readonly when: "matched" | "notMatched" | "notMatchedBySource";
  readonly where: Expression | undefined;
  readonly action: "delete" | "*" | Assignments;
}

function readInsert(parser: StatementParser): Clause["action"] {
  parser.expect("INSERT");
  if (parser.accept("*")) return "*";
  const paths = parser.list(() => parser.path());
  parser.expect("VALUES");
  const token = parser.peek();
  const values = parser.list(() => parser.rowExpression());
  if (values.length !== paths.length) parser.fail(`Expected ${paths.length} values, one for each column`, token);
  return paths.map((path, index) => [path, values[index]!]);
}

function readClause(parser: StatementParser): Clause {
  parser.expect("WHEN");
  const isMatched = !parser.accept("NOT");
  parser.expect("MATCHED");
  const when = isMatched ? "matched" : parser.accept("BY", "SOURCE") ? "notMatchedBySource" : "notMatched";
  if (when === "notMatched") parser.accept("BY", "TARGET");
  const where = parser.accept("AND") ? parser.rowExpression() : undefined;
  parser.expect("THEN");
  if (when === "notMatched") return { when, where, action: readInsert(parser) };
  if (parser.accept("DELETE")) return { when, where, action: "delete" };
  if (!parser.accept("UPDATE", "SET")) parser.fail("Expected UPDATE SET or DELETE");
  return { when, where, action: isMatched && parser.accept("*") ? "*" : readAssignments(parser) };
}

function readSource(parser: StatementParser): Source {
  if (!parser.accept("(")) return { table: parser.tableName(), at: parser.version() };
  const query = parser.query() ?? parser.fail("Expected a query");
  parser.expect(")");
  return { query };
}

/** Delta tables, Parquet files and registered rows are read without DuckDB. */
async function sourceRows(source: Source, context: Context): Promise<Rows> {
  if ("query" in source) return source.query(context);
  const { catalog, signal } = context;
  const { table, at } = source;
  if ("name" in table && !catalog.has(table.name) && context.hasConnection)
    return SparkQueries.allRows(source, context);
  const opened = await (at ? catalog.openDelta(table, signal) : catalog.open(table, signal));
  if (isTable(opened)) {
    const snapshot = await opened.snapshot({ ...at, signal });
    return { schema: snapshot.schema, reads: at ? [] : [readOf(snapshot)], read: () => snapshot.scan({ signal }) };
  }
  if ("read" in opened) return opened;
  if (opened.format !== "parquet") return SparkQueries.allRows(source, context);
  const { schema, read } = await parquetRelation(opened, context);
  const columns = schema.fields.map(({ name }) => name);
  return { schema, read: () => read(columns, signal ?? new AbortController().signal) };
}

function withNames(rows: Rows, names: readonly string[] | undefined): Rows {
  if (names === undefined) return rows;
  const fields = rows.schema.fields.map((field, index) => ({ ...field, name: names[index]! }));
  if (names.length === fields.length) return mapRows(rows, { fields }, ({ columns }) => columns);
  throw new VarveError(
    "SCHEMA_MISMATCH",
    `The source has ${fields.length} columns, but its alias names ${names.length}.`,
  );
}

export function mergeStatement(parser: StatementParser): Action {
  const mergeSchema = parser.accept("WITH", "SCHEMA", "EVOLUTION");
  parser.expect("INTO");
  const name = parser.tableName();
  const targetAlias = qualifierOf(name, parser.alias("USING")) ?? "target";
  parser.expect("USING");
  const source = readSource(parser);
  const alias = parser.alias("ON");
  const sourceAlias = ("table" in source ? qualifierOf(source.table, alias) : alias) ?? "source";
  const names = parser.at("(") ? parser.list(() => parser.identifier()) : undefined;
  parser.expect("ON");
  const on = parser.rowExpression();
  const clauses = [readClause(parser)];
  while (parser.at("WHEN")) clauses.push(readClause(parser));

  return async (context) => {
    const { catalog, signal } = context;
    const table = await catalog.openDelta(name, signal);
    const { schema } = await table.snapshot({ signal });
    await parser.checkExpressions(schema, context);
    const set = (assignments: Assignments): SetClause =>
      setClause(assignments, unqualifier(targetAlias, schema), schema);
    const whenMatched: Writable<MergeOptions["whenMatched"]> = [];
    const whenNotMatched: Writable<MergeOptions["whenNotMatched"]> = [];
    const whenNotMatchedBySource: Writable<MergeOptions["whenNotMatchedBySource"]> = [];
    for (const { when, where, action } of clauses) {
      const condition = where && { where };
      const changes = when === "matched" ? whenMatched : whenNotMatchedBySource;
      if (action === "delete") changes.push({ ...condition, delete: true });
      else if (when === "notMatched")
        whenNotMatched.push({ ...condition, insert: action === "*" ? action : set(action) });
      else if (action === "*") whenMatched.push({ ...condition, update: action });
      else changes.push({ ...condition, update: set(action) });
    }
    const result = await table.merge(
      lazyInput(async () => {
        const rows = withNames(await sourceRows(source, context), names);
        await parser.checkExpressions(rows.schema, context);
        return rows;
      }),
      {
        on,
        whenMatched,
        whenNotMatched,
        whenNotMatchedBySource,
        targetAlias,
        sourceAlias,
        mergeSchema,
        ...commitOptions(context),
      },
    );
    return commitRows(result);
  };
}
