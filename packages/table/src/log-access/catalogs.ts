import { VarveError } from "@varve/base";
import type { Catalog, CatalogEntry, CatalogSettings } from "@varve/catalog";
import type { Committer, Upkeep } from "@varve/delta-protocol";
import type { Abortable } from "../support/options.ts";

export interface CatalogOptions extends Abortable {
  /** For names such as `uc://main.sales.orders` and `glue://sales.orders`. The environment fills in what it leaves out. */
  readonly catalog?: CatalogSettings | undefined;
}

/** The catalogs' code is loaded by the first name, so a program without names pays nothing for it. */
export async function catalogFor(name: string, { catalog }: CatalogOptions): Promise<Catalog> {
  return (await import("@varve/catalog")).openCatalog(name, catalog);
}

export function unknownName(name: string): VarveError {
  const message = `The catalog has no table ${name}, or does not let you see it. Check the name, or create the table.`;
  return new VarveError("TABLE_NOT_FOUND", message, { location: name });
}

export async function findEntry(name: string, options: CatalogOptions): Promise<CatalogEntry> {
  const entry = await (await catalogFor(name, options)).find(name, { signal: options.signal });
  if (entry === undefined) throw unknownName(name);
  return entry;
}

const UPKEEP_WORDS: Readonly<Record<Upkeep, string>> = {
  rewriteData: "reorganise its files",
  deleteData: "delete its old files",
  deleteLog: "clean up its log",
};

export async function allowsUpkeep(
  { committer }: { readonly committer: Committer },
  upkeep: Upkeep,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  return (await committer.allows?.(upkeep, signal)) ?? true;
}

export async function requireUpkeep(
  table: { readonly committer: Committer },
  upkeep: Upkeep,
  signal: AbortSignal | undefined,
): Promise<void> {
  if (await allowsUpkeep(table, upkeep, signal)) return;
  const message = `The table's catalog does not let other engines ${UPKEEP_WORDS[upkeep]}. Have the catalog's own engine do that.`;
  throw new VarveError("UPKEEP_FORBIDDEN", message, { upkeep });
}
