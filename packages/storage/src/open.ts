import { checkOptions } from "@varve/base";
import type { AzureOptions } from "./azure/index.ts";
import { StorageError } from "./errors.ts";
import type { GcsOptions } from "./gcs/index.ts";
import type { HttpOptions } from "./http/index.ts";
import type { LocalOptions } from "./local/index.ts";
import { isUrl, parseLocation, parseLocationOf } from "./location.ts";
import { MemoryStore } from "./memory.ts";
import type { S3Options } from "./s3/index.ts";
import type { OpenedStore } from "./store.ts";

/** The options of the store that a location names. Each store refuses those of the others. */
export type StorageSettings = LocalOptions | S3Options | AzureOptions | GcsOptions | HttpOptions;

const memoryStores = new Map<string, MemoryStore>();

/**
 * Opens the store that a URL or a local path names, loading its code on first use. Makes no request.
 * Each `memory://name` is one store for the life of the process.
 */
export async function openStore(location: string, settings: StorageSettings = {}): Promise<OpenedStore> {
  switch (isUrl(location) ? parseLocation(location).scheme : "file") {
    case "file":
      return (await import("./local/index.ts")).openLocal(location, settings as LocalOptions);
    case "s3":
      return (await import("./s3/index.ts")).openS3(location, settings as S3Options);
    case "az":
      return (await import("./azure/index.ts")).openAzure(location, settings as AzureOptions);
    case "gs":
      return (await import("./gcs/index.ts")).openGcs(location, settings as GcsOptions);
    case "http":
    case "https":
      return (await import("./http/index.ts")).openHttp(location, settings as HttpOptions);
    case "memory":
      return openMemory(location, settings);
  }
}

function openMemory(location: string, settings: StorageSettings): OpenedStore {
  checkOptions("A memory:// location", settings, [], StorageError);
  const { name, key } = parseLocationOf(location, "memory");
  const store = memoryStores.get(name) ?? new MemoryStore({ name });
  memoryStores.set(name, store);
  return { store, key };
}
