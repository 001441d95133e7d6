import { checkOptions } from "@varve/base";
import type { Schema } from "@varve/columnar";
import type { Created } from "../commit/transact.ts";
import { createContext, TABLE_OPTIONS, type TableOptions } from "../context.ts";
import { TableLog } from "../log/table-log.ts";
import { loadVersion, type VersionOptions } from "../log/time-travel.ts";
import { type ConvertToDeltaOptions, convert } from "../operations/convert/convert.ts";
import { type CreateOptions, create } from "../operations/create.ts";
import { takeOptions } from "../support/options.ts";
import { checkTracer, inSpan } from "../support/tracing.ts";
import { checkSchema } from "../typed/check-schema.ts";
import type { WithFilled } from "../typed/rows.ts";
import type { ColumnsOf } from "../typed/schema-text.ts";
import { type ColumnDefinition, schemaOption } from "../write/definition.ts";
import { Snapshot } from "./snapshot.ts";
import { Table } from "./table.ts";
import { handleWithUpkeep } from "./upkeep.ts";

export interface OpenOptions<Text = string | Schema> extends TableOptions {
  /** The table must have these columns. As literal text, they also give its rows their type. */
  readonly schema?: Text | undefined;
}

/** Opens the table at a path, a URL or a name. */
export async function openTable<const Text extends string | Schema = string>(
  location: string | URL,
  given: OpenOptions<Text> = {},
): Promise<Table<ColumnsOf<Text>>> {
  const options = takeOptions(given);
  checkOptions("openTable", options, [...TABLE_OPTIONS, "schema"]);
  const schema = options.schema === undefined ? undefined : schemaOption("schema", options.schema);
  return inSpan(checkTracer(options.tracer), "open", {}, async () => {
    const handle = handleWithUpkeep(await createContext(location, options));
    const { config, context } = await handle.log.latest(options.signal);
    if (schema) checkSchema(schema, config.schema, context.location);
    return new Table(handle);
  });
}

/**
 * One version of a table: the latest, or the one given by number or by time. It looks at the log once, where `openTable`
 * and then `snapshot` look twice.
 */
export async function openSnapshot(
  location: string | URL,
  given: TableOptions & VersionOptions = {},
): Promise<Snapshot> {
  const options = takeOptions(given);
  checkOptions("openSnapshot", options, [...TABLE_OPTIONS, "version", "timestamp"]);
  return new Snapshot(await loadVersion(new TableLog(await createContext(location, options)), options));
}

/** Creates a table, with its first rows if `data` is given, in one commit. */
export async function createTable<const Text extends string | Schema = string, Filled extends string = never>(
  location: string | URL,
  options: CreateOptions & {
    readonly schema?: Text | undefined;
    readonly columns?: Readonly<Record<Filled, ColumnDefinition>> | undefined;
  },
): Promise<Table<WithFilled<ColumnsOf<Text>, Filled>>> {
  const work = (): Promise<Created> => create(handleWithUpkeep, location, options);
  const { handle, creation } = await inSpan(checkTracer(options?.tracer), "create", {}, work);
  return new Table(handle, creation);
}

/** Makes a folder of Parquet files a Delta table where it is. It reads their footers, and changes none of them. */
export async function convertToDelta(location: string | URL, options: ConvertToDeltaOptions = {}): Promise<Table> {
  const { handle, creation } = await convert(handleWithUpkeep, location, options);
  return new Table(handle, creation);
}
