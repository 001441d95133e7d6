import { VarveError } from "@varve/base";
import { fieldAt, formatType, isRecord, parseSchema, type Schema } from "@varve/columnar";
import type { HistoryEntry } from "@varve/table";
import { isTable } from "../catalog.ts";
import type { Context } from "../context.ts";
import { fixedRows } from "../rows.ts";
import { SparkQueries } from "../spark/query.ts";
import type { TableName } from "../text/table-names.ts";
import { showNames } from "./names.ts";
import type { Action, StatementParser } from "./statement-parser.ts";

const HISTORY = `version long, timestamp timestamp, operation string, operationParameters map<string, string>,
  readVersion long, isolationLevel string, isBlindAppend boolean, operationMetrics map<string, string>,
  userMetadata string, engineInfo string`;

const DETAIL = `format string, id string, name string, description string, location string, createdAt timestamp,
  lastModified timestamp, partitionColumns array<string>, clusteringColumns array<string>, numFiles long,
  sizeInBytes long, properties map<string, string>, minReaderVersion int, minWriterVersion int,
  tableFeatures array<string>, version long, numRows long, advice array<string>`;

function asText(value: unknown): string | null {
  return value === undefined || value === null ? null : typeof value === "string" ? value : JSON.stringify(value);
}

function asTextMap(value: unknown): Map<string, string | null> | null {
  return isRecord(value) ? new Map(Object.entries(value).map(([key, inner]) => [key, asText(inner)])) : null;
}

/** A writer may put anything in `commitInfo`. */
function historyRow(entry: HistoryEntry): object {
  return {
    version: entry.version,
    timestamp: entry.timestamp,
    operation: asText(entry.operation),
    operationParameters: asTextMap(entry.operationParameters),
    readVersion: Number.isSafeInteger(entry.readVersion) ? entry.readVersion : null,
    isolationLevel: asText(entry.isolationLevel),
    isBlindAppend: typeof entry.isBlindAppend === "boolean" ? entry.isBlindAppend : null,
    operationMetrics: asTextMap(entry.operationMetrics),
    userMetadata: asText(entry.userMetadata),
    engineInfo: asText(entry.engineInfo),
  };
}

function history(name: TableName, limit: number | undefined): Action {
  return async ({ catalog, signal }) =>
    fixedRows(HISTORY, (await (await catalog.openDelta(name, signal)).history({ limit, signal })).map(historyRow));
}

function detail(name: TableName): Action {
  return async ({ catalog, signal }) => {
    const described = await (await catalog.openDelta(name, signal)).describe({ signal });
    const schema = parseSchema(DETAIL);
    const row = Object.fromEntries(schema.fields.map((field) => [field.name, Reflect.get(described, field.name)]));
    return fixedRows(schema, [{ ...row, properties: asTextMap(described.properties) }]);
  };
}

function columns(load: (context: Context) => Promise<{ readonly schema: Schema }>): Action {
  return async (context) => {
    const { schema } = await load(context);
    return fixedRows(
      "col_name string, data_type string, nullable boolean, comment string",
      schema.fields.map(({ name, type, nullable, metadata }) => ({
        col_name: name,
        data_type: formatType(type),
        nullable,
        comment: asText(metadata?.get("comment")),
      })),
    );
  };
}

export function describeStatement(parser: StatementParser): Action {
  // A table may itself be called history or detail.
  const accept = (word: string): boolean =>
    parser.peek(1).kind !== "end" && parser.keyword(1) !== ";" && parser.accept(word);
  if (accept("HISTORY")) return history(parser.tableName(), parser.accept("LIMIT") ? parser.number() : undefined);
  if (accept("DETAIL")) return detail(parser.tableName());
  const isTableNext = !accept("QUERY") && accept("TABLE");
  const query = isTableNext ? undefined : parser.query();
  if (query) return columns(query);
  const table = parser.tableName();
  return columns(async (context) => {
    const opened = await context.catalog.open(table, context.signal);
    return isTable(opened)
      ? opened.snapshot({ signal: context.signal })
      : "read" in opened
        ? opened
        : SparkQueries.allRows({ table }, context);
  });
}

function partitions(parser: StatementParser): Action {
  const name = parser.tableName();
  const filter = parser.accept("WHERE") && { where: parser.expression() };
  return async ({ catalog, signal }) => {
    const snapshot = await (await catalog.openDelta(name, signal)).snapshot({ signal });
    const fields = snapshot.partitionBy.map((column) => fieldAt(snapshot.schema, [column])!);
    if (fields.length === 0)
      throw new VarveError("INVALID_SCHEMA", "The table has no partition columns, and so no partitions to show.");
    return fixedRows(
      { fields },
      (await snapshot.partitions({ ...filter, signal })).map(({ values }) => values),
    );
  };
}

export function showStatement(parser: StatementParser): Action {
  const names = showNames(parser);
  if (names) return names;
  if (parser.accept("PARTITIONS")) return partitions(parser);
  if (!parser.accept("TBLPROPERTIES")) parser.fail("Expected CATALOGS, SCHEMAS, TABLES, PARTITIONS or TBLPROPERTIES");
  const name = parser.tableName();
  return async ({ catalog, signal }) => {
    const { properties } = await (await catalog.openDelta(name, signal)).snapshot({ signal });
    return fixedRows(
      "key string, value string",
      [...properties].map(([key, value]) => ({ key, value })),
    );
  };
}
