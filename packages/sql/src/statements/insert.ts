import { VarveError } from "@varve/base";
import {
  type Batch,
  type Column,
  concatColumns,
  type Field,
  findField,
  type Schema,
  unknownColumn,
} from "@varve/columnar";
import { bindExpression, type Expression, evaluate, type PredicateOptions } from "@varve/expressions";
import { commitOptions } from "../context.ts";
import { commitRows, lazyInput, mapRows, type Rows } from "../rows.ts";
import type { Action, StatementParser } from "./statement-parser.ts";
import { assign } from "./store-assignment.ts";

/** Undefined stands for DEFAULT. */
type Tuple = readonly (Expression | undefined)[];

const ONE_ROW: Batch = { schema: { fields: [] }, rowCount: 1, columns: [] };

function targetFields(schema: Schema, names: readonly string[] | undefined): readonly Field[] {
  const fields = names?.map((name) => {
    const found = schema.fields[findField(schema.fields, name)];
    if (found === undefined) throw unknownColumn([name], schema.fields);
    return found;
  });
  const twice = fields?.find((field, index) => fields.indexOf(field) !== index);
  if (twice)
    throw new VarveError("SCHEMA_MISMATCH", `The column ${twice.name} is given twice.`, { column: twice.name });
  return fields ?? schema.fields;
}

function checkCount(what: string, count: number, fields: readonly Field[]): void {
  if (count === fields.length) return;
  const message = `${what} has ${count} ${count === 1 ? "value" : "values"} for the columns (${fields.map(({ name }) => name).join(", ")}). Name the columns that it fills, as in INSERT INTO t (a, b).`;
  throw new VarveError("SCHEMA_MISMATCH", message, { expected: fields.length, actual: count });
}

/** A column that a batch leaves out gets its default, so each run of rows with DEFAULT in the same places is one batch. */
function* valueBatches(
  tuples: readonly Tuple[],
  fields: readonly Field[],
  options: PredicateOptions,
): Generator<Batch> {
  for (const [index, tuple] of tuples.entries()) checkCount(`Row ${index + 1} of VALUES`, tuple.length, fields);
  const cell = (row: number, place: number): Column => {
    try {
      return assign(
        evaluate(bindExpression(tuples[row]![place]!, ONE_ROW.schema, options), ONE_ROW),
        fields[place]!,
        options,
      );
    } catch (cause) {
      if (!(cause instanceof VarveError)) throw cause;
      const column = fields[place]!.name;
      throw new VarveError(cause.code, `Row ${row + 1} of VALUES, column ${column}: ${cause.reason ?? cause.message}`, {
        row,
        column,
        cause,
      });
    }
  };
  for (let start = 0, end = 0; start < tuples.length; start = end) {
    const first = tuples[start]!;
    while (tuples[end]?.every((value, place) => !value === !first[place])) end++;
    const places = [...first.keys()].filter((place) => first[place]);
    const columns = places.map((place) =>
      concatColumns(Array.from({ length: end - start }, (_, row) => cell(start + row, place))),
    );
    yield { schema: { fields: places.map((place) => fields[place]!) }, rowCount: end - start, columns };
  }
}

function assignedRows(rows: Rows, fields: readonly Field[], options: PredicateOptions): Rows {
  checkCount("Each row of the query", rows.schema.fields.length, fields);
  return mapRows(rows, { fields }, ({ columns }) =>
    fields.map((field, index) => assign(columns[index]!, field, options)),
  );
}

function readTuples(parser: StatementParser): Tuple[] {
  if (!parser.accept("VALUES")) parser.fail("Expected VALUES or a query");
  return parser.commaList(() => parser.list(() => (parser.accept("DEFAULT") ? undefined : parser.rowExpression())));
}

/** `INSERT INTO`, `INSERT OVERWRITE`, and `INSERT INTO ... REPLACE WHERE`. */
export function insertStatement(parser: StatementParser): Action {
  const overwrite = parser.accept("OVERWRITE");
  if (!overwrite) parser.expect("INTO");
  parser.accept("TABLE");
  const name = parser.tableName();
  const listed = parser.at("(") && !parser.hasQuery ? parser.list(() => parser.identifier()) : undefined;
  const byName = !listed && parser.accept("BY", "NAME");
  const where = !overwrite && parser.accept("REPLACE", "WHERE") ? parser.rowExpression() : undefined;
  // Plain VALUES need no DuckDB, and take DEFAULT.
  const query = parser.at("VALUES") && !parser.holds("SELECT") ? undefined : parser.query();
  if (byName && !query) parser.fail("Expected a query after BY NAME");
  const tuples = query ? [] : readTuples(parser);

  return async (context) => {
    const { signal, timeZone } = context;
    const table = await context.catalog.openDelta(name, signal);
    if (where) await parser.checkExpressions((await table.snapshot({ signal })).schema, context);
    else await parser.checkDialect(ONE_ROW.schema, context);
    const options = { timeZone, now: Date.now() };
    const data = lazyInput(async () => {
      const { schema } = await table.snapshot({ signal });
      const rows = query && (await query(context));
      const fields = targetFields(schema, byName ? rows?.schema.fields.map((field) => field.name) : listed);
      return rows
        ? assignedRows(rows, fields, options)
        : { schema: { fields }, read: () => valueBatches(tuples, fields, options) };
    });
    if (!overwrite && !where) return commitRows(await table.append(data, commitOptions(context)));
    return commitRows(await table.overwrite(data, { ...(where && { where }), ...commitOptions(context) }));
  };
}
