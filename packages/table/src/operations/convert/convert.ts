import { checkOptions, VarveError } from "@varve/base";
import { type Field, mapChildFields, type Schema } from "@varve/columnar";
import {
  type AddFile,
  decodePath,
  defineTable,
  FIELD_KEYS,
  formatSchemaString,
  formatStats,
  markVetted,
  TableConfig,
} from "@varve/delta-protocol";
import { openParquet, type ParquetFile } from "@varve/parquet";
import { requireNoTable } from "../../commit/commit-loop.ts";
import { Draft } from "../../commit/draft.ts";
import type { OpenHandle } from "../../commit/handle.ts";
import { type Created, finish } from "../../commit/transact.ts";
import type { ReadScope } from "../../context.ts";
import {
  byteSource,
  createContext,
  locate,
  TABLE_OPTIONS,
  type TableContext,
  type TableOptions,
} from "../../context.ts";
import { DataFile } from "../../scan/data-file.ts";
import { hasShreddedVariant } from "../../scan/shredded-files.ts";
import { footerBounds } from "../../scan/skipping.ts";
import { flag, invalidOption, type LongOptions, type TextMap, takeOptions, textMap } from "../../support/options.ts";
import { mapAhead } from "../../support/streams.ts";
import { schemaOption } from "../../write/definition.ts";
import { withFileSchema } from "./file-schemas.ts";
import { listDataFiles } from "./hive-folder.ts";

export interface ConvertToDeltaOptions extends TableOptions, LongOptions {
  /** The columns that folders such as `year=2026/` stand for, in order and with their types: `"year int, region string"`. */
  readonly partitionBy?: string | Schema | undefined;
  readonly properties?: TextMap | undefined;
  /** False records no bounds, for files whose writer is known to get them wrong. */
  readonly statistics?: boolean | undefined;
  readonly userMetadata?: string | undefined;
}

const CONVERT_OPTIONS = ["partitionBy", "properties", "statistics", "userMetadata", "onProgress", ...TABLE_OPTIONS];
const FOOTERS_AT_ONCE = 16;

async function mergedSchema(
  context: TableContext,
  files: readonly AddFile[],
  partitionFields: readonly Field[],
  signal: AbortSignal | undefined,
): Promise<{ schema: Schema; isShredded: boolean }> {
  const read = async ({ path, size }: AddFile, signal: AbortSignal): Promise<[ParquetFile, string]> => {
    const name = decodePath(path);
    return [await openParquet(byteSource(await locate(context, path), size), { name, signal }), name];
  };
  let schema: Schema = { fields: [] };
  let isShredded = false;
  for await (const [file, name] of mapAhead(files, { width: FOOTERS_AT_ONCE, signal }, read)) {
    schema = withFileSchema(schema, file.schema, partitionFields, name);
    isShredded ||= hasShreddedVariant(file);
  }
  return { schema: { fields: [...schema.fields, ...partitionFields] }, isShredded };
}

function storedUnderOwnName(field: Field): Field {
  const type = mapChildFields(field.type, storedUnderOwnName);
  if (!field.metadata?.has(FIELD_KEYS.physicalName)) return { ...field, type };
  return { ...field, type, metadata: new Map(field.metadata).set(FIELD_KEYS.physicalName, field.name) };
}

function define(
  { environment }: TableContext,
  schema: Schema,
  partitionFields: readonly Field[],
  properties: ReadonlyMap<string, string>,
): TableConfig {
  const definition = {
    schema,
    partitionBy: partitionFields.map(({ name }) => name),
    properties,
    createdTime: environment.now(),
  };
  const { config } = defineTable(definition, { newId: environment.uuid });
  if (config.constraints.length > 0)
    throw invalidOption("properties", "without constraints; add those afterwards, which checks the rows");
  if (config.icebergCompat !== undefined)
    throw invalidOption("properties", "without Iceberg compatibility; set that afterwards, which rewrites the files");
  if (config.mappingMode === "id")
    throw invalidOption("properties", 'with "name" as the column mapping mode, as the files have no ids of this table');
  if (config.mappingMode === "none") return config;
  const schemaString = formatSchemaString({ fields: config.schema.fields.map(storedUnderOwnName) });
  return new TableConfig(config.protocol, { ...config.metaData, schemaString });
}

async function describe(
  scope: ReadScope,
  add: AddFile,
  withBounds: boolean,
  signal: AbortSignal,
): Promise<[AddFile, rows: number]> {
  const file = await DataFile.open(scope, add, signal);
  const { rowCount } = file.parquet;
  const stats = formatStats(scope.config, rowCount, (path) =>
    withBounds ? footerBounds(file, scope.config.schema, path) : undefined,
  );
  return [markVetted({ ...add, stats }), rowCount];
}

export async function convert(
  open: OpenHandle,
  location: string | URL,
  given: ConvertToDeltaOptions,
): Promise<Created> {
  const options = takeOptions(given);
  checkOptions("convertToDelta", options, CONVERT_OPTIONS);
  const { partitionBy, signal, onProgress } = options;
  const collectStats = flag("statistics", options.statistics ?? true);
  const properties = textMap("properties", options.properties);
  const declared = partitionBy === undefined ? [] : schemaOption("partitionBy", partitionBy).fields;
  const partitionFields = declared.map(({ name, type }) => ({ name, type, nullable: true }));
  const context = await createContext(location, options);
  const handle = open(context);
  await requireNoTable(handle.log, signal);
  const files = await listDataFiles(context, partitionFields, options);
  if (files.length === 0) {
    throw new VarveError("NOT_FOUND", `There are no Parquet files at ${context.location}. Check the location.`, {
      location: context.location,
    });
  }
  const { schema, isShredded } = await mergedSchema(context, files, partitionFields, signal);
  // Without the feature, an engine that cannot read shredded fields would leave them out in silence.
  if (isShredded) properties.set("delta.feature.variantShredding", "supported");
  const config = define(context, schema, partitionFields, properties);
  const creation = await finish(handle, new Draft(context, undefined, config, options), options, async (draft) => {
    const done = { rows: 0, files: 0 };
    for await (const [add, rows] of mapAhead(files, { width: FOOTERS_AT_ONCE, signal }, (add, signal) =>
      describe(draft, add, collectStats, signal),
    )) {
      draft.addFiles([add]);
      done.rows += rows;
      done.files++;
      onProgress?.({ phase: "read", ...done, totalFiles: files.length });
    }
    const parameters = {
      numFiles: String(files.length),
      partitionedBy: JSON.stringify(config.metaData.partitionColumns),
      collectStats: String(collectStats),
      sourceFormat: "parquet",
    };
    return { operation: "CONVERT", parameters, metrics: { numConvertedFiles: files.length } };
  });
  return { handle, creation };
}
