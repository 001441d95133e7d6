// A catalog's names: listing them, giving one to a table, and dropping one.
import { checkOptions, VarveError } from "@varve/base";
import type { Listed } from "@varve/catalog";
import { isCatalogName } from "@varve/storage";
import { contextToCreate, registerName } from "../commit/new-table.ts";
import { locationText, TABLE_OPTIONS, type TableOptions } from "../context.ts";
import { type CatalogOptions, catalogFor, unknownName } from "../log-access/catalogs.ts";
import { flag, invalidOption, takeOptions } from "../support/options.ts";
import { Table } from "./table.ts";
import { handleWithUpkeep } from "./upkeep.ts";

export interface RegisterOptions extends TableOptions {
  /** Where the table is. */
  readonly location: string | URL;
}

export interface DropTableOptions extends CatalogOptions {
  readonly ifExists?: boolean | undefined;
}

function catalogName(given: string | URL, remedy = ""): string {
  const name = locationText(given);
  if (isCatalogName(name)) return name;
  throw new VarveError(
    "INVALID_LOCATION",
    `This needs a name in a catalog, which starts with uc:// or glue://.${remedy}`,
  );
}

/** The tables of a schema such as `uc://main.sales`, the schemas of `uc://main` or `glue://`, or the catalogs of `uc://`. */
export async function listTables(parent: string, given: CatalogOptions = {}): Promise<Listed[]> {
  const options = takeOptions(given);
  checkOptions("listTables", options, ["catalog", "signal"]);
  return (await catalogFor(catalogName(parent), options)).list(parent, { signal: options.signal });
}

/** Gives a name in a catalog to a table that exists. Its files do not change. */
export async function registerTable(name: string, given: RegisterOptions): Promise<Table> {
  const options = takeOptions(given);
  checkOptions("registerTable", options, [...TABLE_OPTIONS, "location"]);
  if (options.location === undefined) throw invalidOption("location", "the path or the URL of the table");
  const handle = handleWithUpkeep(await contextToCreate(catalogName(name), options));
  const state = await handle.log.latest(options.signal);
  await registerName(state);
  return new Table(handle);
}

/**
 * Takes a name out of its catalog, and says whether it was there. An external table's files stay. A managed table's are
 * the catalog's to delete.
 */
export async function dropTable(name: string, given: DropTableOptions = {}): Promise<boolean> {
  const options = takeOptions(given);
  checkOptions("dropTable", options, ["catalog", "ifExists", "signal"]);
  const ifExists = flag("ifExists", options.ifExists);
  const catalog = await catalogFor(catalogName(name, " To be rid of a table at a path, delete its folder."), options);
  const wasThere = await catalog.drop(name, { signal: options.signal });
  if (wasThere || ifExists) return wasThere;
  throw unknownName(name);
}
