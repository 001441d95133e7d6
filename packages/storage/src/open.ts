import { checkOptions, StorageError } from "./errors.ts";
import type { LocalOptions } from "./local/index.ts";
import { isUrl, parseLocation } from "./location.ts";
import { MemoryStore } from "./memory.ts";
import type { OpenedStore } from "./store.ts";

/** The options of the store that a location names. */
export type StorageSettings = LocalOptions;

const memoryStores = new Map<string, MemoryStore>();

/**
 * Opens the store that a URL or a local path names, loading its code on first use. Makes no request.
 * Each `memory://name` is one store for the life of the process.
 */
export async function openStore(location: string, settings: StorageSettings = {}): Promise<OpenedStore> {
  const parsed = isUrl(location) ? parseLocation(location) : undefined;
  if (!parsed || parsed.scheme === "file") return (await import("./local/index.ts")).openLocal(location, settings);
  const { scheme, storeUrl, key } = parsed;
  if (scheme !== "memory") throw new StorageError("UNSUPPORTED_FEATURE", `No store serves ${scheme}:// URLs.`);
  checkOptions("A memory:// location", settings, []);
  const store = memoryStores.get(storeUrl) ?? new MemoryStore({ name: storeUrl.slice("memory://".length) });
  memoryStores.set(storeUrl, store);
  return { store, key };
}
