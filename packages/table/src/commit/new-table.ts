// Where a new table goes, and how it gets its name in a catalog.
import { CodedError, hasCode, restate, VarveError } from "@varve/base";
import type { CatalogEntry, Definition, NewEntry } from "@varve/catalog";
import { isCatalogName, isUrl, namesStore, parseLocation } from "@varve/storage";
import { contextAt, locationText, plainUrl, type TableContext, type TableOptions } from "../context.ts";
import type { TableState } from "../log/state.ts";
import { catalogFor } from "../log-access/catalogs.ts";
import { invalidOption } from "../support/options.ts";

export interface PlaceOptions extends TableOptions {
  /** For a table that is created by name: where its files go. Without this, the catalog chooses. */
  readonly location?: string | URL | undefined;
}

function isUnregistered(entry: CatalogEntry | undefined): entry is Required<NewEntry> {
  return entry !== undefined && "register" in entry;
}

async function requireSamePlace(found: TableContext, stated: string): Promise<void> {
  const { storeUrl, key } = parseLocation(isUrl(stated) ? stated : (await contextAt(stated, {})).location);
  if (namesStore(storeUrl, found.store.url) && `${key}/` === (found.root || "/")) return;
  const { name, location } = found.entry!;
  throw new VarveError(
    "TABLE_EXISTS",
    `${name} exists already, at ${location}. Drop it first, or leave out the location.`,
    {
      location: name,
    },
  );
}

/** The context in which to create a table. For a name that is taken, it is that of the table which has it. */
export async function contextToCreate(target: string | URL, options: PlaceOptions): Promise<TableContext> {
  const { signal } = options;
  signal?.throwIfAborted();
  const name = locationText(target);
  const location = options.location === undefined ? undefined : locationText(options.location);
  if (!isCatalogName(name)) {
    if (location === undefined) return contextAt(name, options);
    throw invalidOption("location", "left out, unless the table is created by a name in a catalog");
  }
  if (location === "" || isCatalogName(location ?? "")) throw invalidOption("location", "a path or a store's URL");
  const catalog = await catalogFor(name, options);
  const found = await catalog.find(name, { signal });
  if (found === undefined) return contextAt(await catalog.prepare(name, { location, signal }), options);
  if (!found.isDelta) {
    const message = `The name ${found.name} is taken by a table that the catalog does not call Delta. Choose another.`;
    throw new VarveError("TABLE_EXISTS", message, { location: found.name });
  }
  const context = await contextAt(found, options);
  if (location !== undefined) await requireSamePlace(context, location);
  return context;
}

/** The properties that the catalog demands, under the caller's own. */
export function withRequiredProperties(
  { entry }: TableContext,
  given: ReadonlyMap<string, string>,
): Map<string, string> {
  return new Map([...(entry?.requiredProperties ?? []), ...given]);
}

/** A managed table records its name, so that whoever finds its files can be told how to open it. */
export function recordedName({ entry, logSource }: TableContext): string | undefined {
  return logSource.isCatalog ? entry?.name.replace(/^\w+:\/\//, "") : undefined;
}

export async function definitionOf(state: TableState): Promise<Definition> {
  const { config, version, context } = state;
  const timestamp = Math.floor((await state.commitTime(undefined)) ?? context.environment.now());
  return { config, version, timestamp, domains: [...(await state.domains(undefined)).values()] };
}

/** Gives a table its name, where that is a step of its own after the files are there. */
export async function registerName(state: TableState): Promise<void> {
  const { context } = state;
  const { entry } = context;
  if (!isUnregistered(entry)) return;
  // Catalogs keep a location unescaped, but a reader would take a percent sign in it for an escape.
  const url = plainUrl(context).replaceAll("%", "%25");
  await entry.register(url, await definitionOf(state)).catch((error: unknown) => {
    if (!(error instanceof CodedError) || hasCode(error, "COMMIT_OUTCOME_UNKNOWN")) throw error;
    throw restate(error, `${error.message} The table is whole at ${context.location}, and can still be registered.`);
  });
}

/** Whether the context was made for a new name, which `registerName` gives. */
export function awaitsName({ entry }: TableContext): boolean {
  return isUnregistered(entry);
}
