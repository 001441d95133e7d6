import { VarveError } from "@varve/base";
import type { Schema } from "@varve/columnar";
import { isCatalogName, isStore, isUrl, type OpenedStore, openStore, parseLocation } from "@varve/storage";
import { variablesOf } from "@varve/storage/requests";
import { openTable, type Table, type TableOptions } from "@varve/table";
import { type HeldRows, holdRows, type RowSource } from "./held-rows.ts";
import { checkOption } from "./options.ts";
import type { Rows } from "./rows.ts";
import { foldName } from "./text/duckdb-dialect.ts";
import type { Format, TableName } from "./text/table-names.ts";

export type StorageFor = (location: string) => TableOptions["storage"] | Promise<TableOptions["storage"]>;

export interface DataFile extends OpenedStore {
  readonly format: Exclude<Format, "delta">;
  readonly location: string;
  readonly size: number;
}

const EXTENSIONS: readonly [RegExp, DataFile["format"]][] = [
  [/\.parquet$/i, "parquet"],
  [/\.[ct]sv(\.gz|\.zst)?$/i, "csv"],
  [/\.(json|jsonl|ndjson)(\.gz|\.zst)?$/i, "json"],
];

/** What a name can stand for. */
export type TableSource = string | URL | Table | RowSource;

export function isTable(value: unknown): value is Table {
  return typeof (value as Table | undefined)?.snapshot === "function";
}

/** The tables that a session knows by name, and the handles that it has opened. */
export class Catalog {
  readonly #options: TableOptions;
  readonly #storageFor: StorageFor | undefined;
  readonly #registered = new Map<string, { readonly name: string; readonly source: string | Table | HeldRows }>();
  readonly #hasConnection: boolean;
  readonly #handles = new Map<string, Table>();

  constructor(options: TableOptions, storageFor: StorageFor | undefined, hasConnection: boolean) {
    this.#hasConnection = hasConnection;
    this.#storageFor = storageFor;
    this.#options = options;
  }

  register(name: string, source: TableSource, schema?: string | Schema): void {
    const given = source instanceof URL ? source.href : source;
    checkOption("tables", typeof name === "string" && name !== "" && given !== "", "free of empty names and locations");
    const isStored = typeof given === "string" || isTable(given);
    checkOption("schema", !isStored || schema === undefined, "left out for a table or a file, which has its own");
    this.#registered.set(foldName(name), { name, source: isStored ? given : holdRows(given, schema) });
  }

  has(name: string): boolean {
    return this.#registered.has(foldName(name)) || this.#inUnity(name) !== undefined;
  }

  /** Takes away a registered name, and says whether there was one. */
  unregister(name: string): boolean {
    return this.#registered.delete(foldName(name));
  }

  list(): { name: string; location: string | null }[] {
    return [...this.#registered.values()].map(({ name, source }) => ({
      name,
      location: isTable(source) ? source.location : typeof source === "string" ? source : null,
    }));
  }

  /** Where a table is, or is to be created. */
  locate(table: TableName): string {
    const source = this.#sourceOf(table);
    if (typeof source === "function") throw notDelta(table, "rows in memory");
    return isTable(source) ? source.location : source;
  }

  /** A session may join local tables with remote ones, and its storage settings are for the remote ones. */
  async optionsFor(location: string): Promise<TableOptions> {
    const own = await this.#storageFor?.(location);
    if (own !== undefined) return { ...this.#options, storage: own };
    const { storage, ...rest } = this.#options;
    return isStore(storage) || !isLocal(location) ? this.#options : rest;
  }

  /** A Delta table, a file, or registered rows. */
  async open(table: TableName, signal: AbortSignal | undefined): Promise<Table | DataFile | Rows> {
    const source = this.#sourceOf(table);
    if (typeof source !== "string") return isTable(source) ? source : source();
    const format =
      "format" in table
        ? table.format
        : isCatalogName(source)
          ? "delta"
          : EXTENSIONS.find(([pattern]) => pattern.test(source))?.[1];
    if (format !== undefined && format !== "delta") {
      const opened = await this.openStore(source);
      const info = await opened.store.head(opened.key, { signal });
      if (info) return { ...opened, format, location: source, size: info.size };
      // A table's folder may have a name such as events.parquet.
      const log = "name" in table && opened.store.list?.(`${opened.key}/_delta_log/`, { signal });
      if (!log || !(await hasAny(log)))
        throw new VarveError("NOT_FOUND", `There is no file at ${source}.`, { location: source });
    }
    // A name is looked up for each statement, since it may have been dropped and made again.
    const known = isCatalogName(source) ? undefined : this.#handles.get(source);
    const handle = known ?? (await openTable(source, { ...(await this.optionsFor(source)), signal }));
    if (!isCatalogName(source)) this.#handles.set(source, handle);
    return handle;
  }

  async openDelta(table: TableName, signal: AbortSignal | undefined): Promise<Table> {
    const opened = await this.open(table, signal);
    if (isTable(opened)) return opened;
    throw notDelta(table, "format" in opened ? `a ${opened.format} file` : "rows in memory");
  }

  /** A name of three parts is Unity Catalog's once one is set. Beside a caller's connection, only the option sets one. */
  #inUnity(name: string): string | undefined {
    const { catalog } = this.#options;
    const parts = name.split(".");
    if (parts.length !== 3 || (this.#hasConnection && catalog === undefined)) return undefined;
    return (catalog?.url ?? variablesOf(catalog ?? {})("DATABRICKS_HOST")) === undefined ? undefined : unityName(parts);
  }

  #sourceOf(table: TableName): string | Table | HeldRows {
    if ("location" in table) return table.location;
    const found = this.#registered.get(foldName(table.name));
    const source = found?.source ?? this.#inUnity(table.name);
    if (source !== undefined) return source;
    const known = this.list().map(({ name }) => name);
    const message = `No table is registered as ${table.name}${known.length > 0 ? ` (there are ${known.join(", ")})` : ""}. Register it, ${table.name.split(".").length === 3 ? "set a catalog, " : ""}or write delta.\`path\`.`;
    throw new VarveError("UNKNOWN_TABLE", message, { table: table.name });
  }

  async openStore(location: string): Promise<OpenedStore> {
    const { storage } = await this.optionsFor(location);
    if (!isStore(storage)) return openStore(location, storage);
    return { store: storage, key: isUrl(location) ? parseLocation(location).key : location.replace(/^\/+/, "") };
  }
}

export function unityName(parts: readonly string[]): string {
  return `uc://${parts.map((part) => (/^[\w-]+$/.test(part) ? part : `\`${part.replaceAll("`", "``")}\``)).join(".")}`;
}

function notDelta(table: TableName, what: string): VarveError {
  const location = "name" in table ? table.name : table.location;
  const message = `${location} is ${what}, and this needs a Delta table. Make one with CREATE TABLE ... AS SELECT.`;
  return new VarveError("UNSUPPORTED_FEATURE", message, { location });
}

function isLocal(location: string): boolean {
  return !isCatalogName(location) && (!isUrl(location) || parseLocation(location).scheme === "file");
}

async function hasAny(pages: AsyncIterable<readonly unknown[]>): Promise<boolean> {
  for await (const page of pages) if (page.length > 0) return true;
  return false;
}
