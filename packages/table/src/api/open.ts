import { checkOptions } from "@varve/base";
import { createContext, TABLE_OPTIONS, type TableOptions } from "../context.ts";
import { TableLog } from "../log/table-log.ts";
import { loadVersion, type VersionOptions } from "../log/time-travel.ts";
import { type ConvertToDeltaOptions, convert } from "../operations/convert/convert.ts";
import { type CreateOptions, create } from "../operations/create.ts";
import { takeOptions } from "../support/options.ts";
import { Snapshot } from "./snapshot.ts";
import { Table } from "./table.ts";
import { handleWithUpkeep } from "./upkeep.ts";

/** Opens the table at a path or a URL. */
export async function openTable(location: string | URL, given: TableOptions = {}): Promise<Table> {
  const options = takeOptions(given);
  checkOptions("openTable", options, TABLE_OPTIONS);
  const handle = handleWithUpkeep(await createContext(location, options));
  await handle.log.latest(options.signal);
  return new Table(handle);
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
export async function createTable(location: string | URL, options: CreateOptions): Promise<Table> {
  const { handle, creation } = await create(handleWithUpkeep, location, options);
  return new Table(handle, creation);
}

/** Makes a folder of Parquet files a Delta table where it is. It reads their footers, and changes none of them. */
export async function convertToDelta(location: string | URL, options: ConvertToDeltaOptions = {}): Promise<Table> {
  const { handle, creation } = await convert(handleWithUpkeep, location, options);
  return new Table(handle, creation);
}
