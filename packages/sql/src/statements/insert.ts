import { hasCode, VarveError } from "@varve/base";
import {
  type Batch,
  type Column,
  concatColumns,
  conformColumn,
  type DataType,
  type Field,
  findField,
  isFloat,
  isInteger,
  isNested,
  type Schema,
  unknownColumn,
} from "@varve/columnar";
import { bindExpression, type Expression, evaluate, type PredicateOptions } from "@varve/expressions";
import { prepareQuery } from "../query/query.ts";
import { commitRows, lazyInput, mapRows, type Rows } from "../rows.ts";
import type { Action, StatementParser } from "./statement-parser.ts";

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

function isExactNumber(type: DataType): boolean {
  return isInteger(type) || type.kind === "decimal";
}

/** Converts as Spark's assignment does, except that a number never loses digits to an integer or a decimal. */
function assign(column: Column, { name, type }: Field, options: PredicateOptions): Column {
  if (isExactNumber(type) && (isExactNumber(column.type) || isFloat(column.type)))
    return conformColumn(column, type, [name]);
  if (isNested(type)) {
    try {
      return conformColumn(column, type, [name]);
    } catch (error) {
      if (!hasCode(error, "SCHEMA_MISMATCH", "UNKNOWN_COLUMN")) throw error;
    }
  }
  const schema = { fields: [{ name, type: column.type, nullable: true }] };
  const cast = bindExpression({ kind: "column", path: [name] }, schema, { ...options, as: type });
  return evaluate(cast, { schema, rowCount: column.length, columns: [column] });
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
  return parser.commaList(() => parser.list(() => (parser.accept("DEFAULT") ? undefined : parser.expression())));
}

/** `INSERT INTO`, `INSERT OVERWRITE`, and `INSERT INTO ... REPLACE WHERE`. */
export function insertStatement(parser: StatementParser): Action {
  const overwrite = parser.accept("OVERWRITE");
  if (!overwrite) parser.expect("INTO");
  parser.accept("TABLE");
  const name = parser.tableName();
  const listed = parser.at("(") ? parser.list(() => parser.identifier()) : undefined;
  const byName = !listed && parser.accept("BY", "NAME");
  const where = !overwrite && parser.accept("REPLACE", "WHERE") ? parser.expression() : undefined;
  const query = parser.query();
  if (byName && !query) parser.fail("Expected a query after BY NAME");
  const tuples = query ? [] : readTuples(parser);

  return async (context) => {
    const { signal, onProgress, timeZone } = context;
    const table = await context.catalog.openDelta(name, signal);
    if (where) parser.refuseQuotedColumns((await table.snapshot({ signal })).schema);
    const options = { timeZone, now: Date.now() };
    const data = lazyInput(async () => {
      const { schema } = await table.snapshot({ signal });
      const rows = query && (await prepareQuery(query, context));
      const fields = targetFields(schema, byName ? rows?.schema.fields.map((field) => field.name) : listed);
      return rows
        ? assignedRows(rows, fields, options)
        : { schema: { fields }, read: () => valueBatches(tuples, fields, options) };
    });
    if (!overwrite && !where) return commitRows(await table.append(data, { signal, onProgress }));
    return commitRows(await table.overwrite(data, { ...(where && { where }), signal, onProgress }));
  };
}
