import { checkOptions, hasCode, VarveError } from "@varve/base";
import { isUrl } from "@varve/storage";
import { openTable, type Progress, TABLE_OPTIONS, type Table, type TableOptions } from "@varve/table";
import { isTable } from "../catalog.ts";
import { Engine } from "../duckdb/engine.ts";
import { loadDuckDb, nodeModules } from "../duckdb/load.ts";
import { Turns } from "../duckdb/turns.ts";
import { checkOption } from "../options.ts";
import type { MirrorSync } from "./outcome.ts";
import { STATE_TABLE, sync } from "./sync.ts";

export interface MirrorOptions extends TableOptions {
  /** The path of the DuckDB file, which is created if need be. */
  readonly into: string;
  /** The copy's name there. By default, the last part of the table's name or location. */
  readonly name?: string | undefined;
  /** Keeps the copy fresh until `signal` aborts, and then throws its reason. */
  readonly follow?: boolean | undefined;
  /** Milliseconds between looks at the log. 10,000 by default. */
  readonly pollInterval?: number | undefined;
  /** Called, and awaited, after the first sync and each that finds a new version. The file is closed meanwhile. */
  readonly onSync?: ((sync: MirrorSync) => unknown) | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

const OPTIONS = ["into", "name", "follow", "pollInterval", "onSync", "onProgress", ...TABLE_OPTIONS];

/** The operating system's lock does not keep a process from opening a file twice, which would damage it. */
const openFiles = new Map<string, Turns>();

async function openFile(file: string): Promise<Engine> {
  try {
    return await Engine.open({ file });
  } catch (cause) {
    if (!hasCode(cause, "QUERY_FAILED") || !/set lock on file|being used by another process/i.test(cause.message))
      throw cause;
    throw new VarveError(
      "MIRROR_LOCKED",
      `Another process has ${file} open. Close it there, or follow to wait for it.`,
      { file, cause },
    );
  }
}

/** Given a CSV, JSON or Parquet file, DuckDB opens a database in memory, where a copy would be lost. */
async function requireStored(engine: Engine, file: string): Promise<void> {
  const sql = "SELECT path FROM duckdb_databases() WHERE database_name = current_database()";
  const [row] = await engine.run({ sql }, (result) => result.getRows());
  checkOption("into", Boolean(row?.[0]), `a DuckDB database, and ${file} is a data file`);
}

async function withFile<Value>(into: string, work: (engine: Engine) => Promise<Value>): Promise<Value> {
  await loadDuckDb();
  // An absolute path is never one of DuckDB's special names, such as :memory:.
  const file = nodeModules().path.resolve(into);
  const turns = openFiles.get(file) ?? new Turns(1);
  openFiles.set(file, turns);
  const endTurn = await turns.take();
  let engine: Engine | undefined;
  try {
    engine = await openFile(file);
    await requireStored(engine, file);
    return await work(engine);
  } finally {
    await Promise.resolve(engine?.close()).finally(endTurn);
  }
}

async function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  try {
    await process.getBuiltinModule("node:timers/promises").setTimeout(milliseconds, undefined, { signal });
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  }
}

/**
 * Keeps a copy of a table in a DuckDB file, by applying what has changed since the version that the file holds.
 * The file is open only during a sync, so that others can read it in between.
 */
export async function mirror(source: Table | string | URL, options: MirrorOptions): Promise<MirrorSync> {
  checkOptions("mirror", options, OPTIONS);
  const { into, name: givenName, follow = false, pollInterval = 10_000, onSync, onProgress, ...tableOptions } = options;
  const { signal } = options;
  checkOption("into", typeof into === "string" && into !== "" && !isUrl(into), "the path of a local DuckDB file");
  checkOption("follow", typeof follow === "boolean", "true or false");
  checkOption(
    "pollInterval",
    Number.isInteger(pollInterval) && pollInterval > 0 && pollInterval < 2 ** 31,
    "a whole number of milliseconds, from 1 to 24 days' worth",
  );
  const table = isTable(source) ? source : await openTable(source, tableOptions);
  const name =
    givenName ??
    table.catalogName?.split(".").at(-1) ??
    decodeURIComponent(table.location.slice(table.location.lastIndexOf("/") + 1));
  checkOption(
    "name",
    typeof name === "string" && name !== "" && name.toLowerCase() !== STATE_TABLE,
    `text other than ${STATE_TABLE}`,
  );

  const syncOnce = async (): Promise<MirrorSync> =>
    withFile(into, (engine) => sync({ engine, table, name, signal, onProgress }));
  if (!follow) {
    const result = await syncOnce();
    await onSync?.(result);
    return result;
  }
  for (let held = ""; ; await pause(pollInterval, signal)) {
    const { version, metadata } = await table.snapshot({ signal });
    if (held === `${metadata.id} ${version}`) continue;
    const result = await syncOnce().catch((error) =>
      hasCode(error, "MIRROR_LOCKED") ? undefined : Promise.reject(error),
    );
    if (result === undefined) continue;
    held = `${metadata.id} ${result.version}`;
    await onSync?.(result);
  }
}
