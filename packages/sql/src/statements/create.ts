import { hasCode, VarveError } from "@varve/base";
import { conformColumn, type DataType, mapChildFields } from "@varve/columnar";
import type { ExpressionInput } from "@varve/expressions";
import { isCatalogName } from "@varve/storage";
import { type CreateOptions, createTable, registerTable, type Table } from "@varve/table";
import { type Context, commitOptions } from "../context.ts";
import { commitRows, lazyInput, mapRows, type Rows } from "../rows.ts";
import { notSupported } from "../text/clause-parser.ts";
import type { TableName } from "../text/table-names.ts";
import { type ColumnSpec, checkCondition, columnSpec } from "./columns.ts";
import type { Action, StatementParser } from "./statement-parser.ts";

const SIGNED: Readonly<Record<string, DataType>> = {
  uint8: { kind: "int16" },
  uint16: { kind: "int32" },
  uint32: { kind: "int64" },
  uint64: { kind: "decimal", precision: 20, scale: 0 },
};

/** Delta's nearest type. A value that it cannot hold is refused when it is converted. */
function storable(type: DataType): DataType {
  if (type.kind === "timestamp") return { ...type, unit: "micro" };
  return SIGNED[type.kind] ?? mapChildFields(type, (child) => ({ ...child, type: storable(child.type) }));
}

function storableRows(rows: Rows): Rows {
  const fields = rows.schema.fields.map((field) => ({ ...field, type: storable(field.type) }));
  return mapRows(rows, { fields }, ({ columns }) =>
    fields.map(({ name, type }, index) => conformColumn(columns[index]!, type, [name])),
  );
}

interface Clauses {
  readonly columns: ColumnSpec[];
  readonly constraints: Map<string, ExpressionInput>;
  location?: string;
  partitionBy?: string[];
  clusterBy?: string[][];
  properties?: Map<string, string>;
  description?: string;
}

function element(parser: StatementParser, { columns, constraints }: Clauses): void {
  if (parser.at("CONSTRAINT") && parser.keyword(2) === "CHECK") {
    parser.next();
    if (constraints.has(parser.peek().text)) parser.fail("The constraint is given twice");
    constraints.set(parser.identifier(), checkCondition(parser));
  } else columns.push(columnSpec(parser, parser.identifier()));
}

/** As in Hive, a partition column that has a type is a further column. */
function partitionColumn(parser: StatementParser, { columns }: Clauses): string {
  const name = parser.identifier();
  if (!parser.at(",") && !parser.at(")")) columns.push(columnSpec(parser, name));
  return name;
}

function readClauses(parser: StatementParser): Clauses {
  const clauses: Clauses = { columns: [], constraints: new Map() };
  if (parser.at("(") && !parser.hasQuery) parser.list(() => element(parser, clauses));
  if (parser.accept("USING")) parser.expect("DELTA");
  for (;;) {
    if (!clauses.partitionBy && parser.accept("PARTITIONED", "BY"))
      clauses.partitionBy = parser.list(() => partitionColumn(parser, clauses));
    else if (!clauses.clusterBy && parser.accept("CLUSTER", "BY")) clauses.clusterBy = parser.list(() => parser.path());
    else if (!clauses.properties && parser.accept("TBLPROPERTIES")) clauses.properties = parser.properties();
    else if (clauses.location === undefined && parser.accept("LOCATION")) clauses.location = parser.text();
    else if (clauses.description === undefined && parser.accept("COMMENT")) clauses.description = parser.text();
    else return clauses;
  }
}

function definitionOf({ columns, constraints, location: _, ...layout }: Clauses): CreateOptions {
  return {
    ...layout,
    schema: columns.length > 0 ? { fields: columns.map(({ field }) => field) } : undefined,
    columns: Object.fromEntries(
      columns
        .filter(({ definition }) => Object.keys(definition).length > 0)
        .map(({ field, definition }) => [field.name, definition]),
    ),
    constraints: Object.fromEntries(constraints),
  };
}

function locationOf(table: TableName, stated: string | undefined, { catalog }: Context): string {
  if ("name" in table && !catalog.has(table.name)) {
    if (stated !== undefined) return stated;
    const message = `Varve does not know where to create ${table.name}. Add LOCATION 'path', write delta.\`path\`, or register the name first.`;
    throw new VarveError("UNKNOWN_TABLE", message, { table: table.name });
  }
  const known = catalog.locate(table);
  if (stated === undefined || stated === known || isCatalogName(known)) return known;
  throw new VarveError("INVALID_OPTION", `The table is named as ${known}, so its LOCATION cannot be ${stated}.`, {
    option: "LOCATION",
  });
}

async function existingAt(location: string, { catalog, signal }: Context): Promise<Table | undefined> {
  return catalog
    .openDelta({ format: "delta", location }, signal)
    .catch((error) => (hasCode(error, "TABLE_NOT_FOUND") ? undefined : Promise.reject(error)));
}

/** `CREATE [OR REPLACE] TABLE`, with columns, a query, or a table to clone. */
export function createStatement(parser: StatementParser): Action {
  const replace = parser.accept("OR", "REPLACE");
  if (parser.at("VIEW") || parser.at("TEMP") || parser.at("TEMPORARY"))
    throw notSupported("views or temporary tables", "Use WITH, or register a query's result.");
  parser.expect("TABLE");
  const ifNotExists = !replace && parser.accept("IF", "NOT", "EXISTS");
  const start = parser.peek();
  const table = parser.tableName();
  if ("format" in table && table.format !== "delta") parser.fail("Only a Delta table can be created", start);
  const original =
    !replace && parser.accept("SHALLOW", "CLONE") ? { table: parser.tableName(), at: parser.version() } : undefined;
  const clauses = readClauses(parser);
  const hasAs = parser.accept("AS");
  const query = parser.query();
  if (hasAs && !query) parser.fail("Expected a query");
  if (query && clauses.columns.length > 0)
    parser.fail("A table that is made from a query takes its columns from it", start);
  const { columns, constraints, location: stated, ...layout } = clauses;
  const isBare = !query && columns.length + constraints.size + Object.keys(layout).length === 0;
  if (original && !isBare)
    parser.fail("A clone takes its definition from the original, so only LOCATION may follow", start);

  return async (context) => {
    const { catalog, signal } = context;
    const location = locationOf(table, stated, context);
    const report = async (handle: Table): Promise<Rows> => {
      if ("name" in table && !catalog.has(table.name)) catalog.register(table.name, location);
      if (handle.creation) return commitRows(handle.creation);
      return commitRows({ version: (await handle.snapshot()).version, committed: false, metrics: {}, warnings: [] });
    };
    const place =
      isCatalogName(location) && stated !== undefined && stated !== location ? { location: stated } : undefined;
    const tableOptions = await catalog.optionsFor(location);
    const options = { ...tableOptions, ...place, ...commitOptions(context) };
    // With only a LOCATION, the statement names a table that is already there.
    const mayExist = ifNotExists || (isBare && !original && !replace && stated !== undefined);
    const existing = mayExist && (ifNotExists || !place) ? await existingAt(location, context) : undefined;
    if (existing) return report(existing);
    if (place && isBare && !original && !replace)
      return report(await registerTable(location, { ...tableOptions, ...place, signal }));
    try {
      if (original) {
        const source = await catalog.openDelta(original.table, signal);
        return await report(await source.clone(location, { ...original.at, ...options }));
      }
      const data = query && lazyInput(async () => storableRows(await query(context)));
      return await report(await createTable(location, { ...definitionOf(clauses), data, replace, ...options }));
    } catch (error) {
      const winner = ifNotExists && hasCode(error, "TABLE_EXISTS") ? await existingAt(location, context) : undefined;
      if (winner) return report(winner);
      throw error;
    }
  };
}
