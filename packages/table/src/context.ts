import { type Kernels, takeKernels, VarveError } from "@varve/base";
import type { CatalogEntry } from "@varve/catalog";
import { timeZoneOf } from "@varve/columnar";
import {
  type Committer,
  decodePath,
  encodePath,
  type IsolationLevel,
  type LogAccess,
  type LogSource,
  resolvePath,
  type TableConfig,
} from "@varve/delta-protocol";
import { kernelsFor, type NativeMode } from "@varve/native";
import type { ByteSource } from "@varve/parquet";
import {
  encodeKey,
  hadoopUrl,
  isCatalogName,
  isStore,
  isUrl,
  namesStore,
  type OpenedStore,
  openStore,
  parseLocation,
  type StorageSettings,
  type Store,
} from "@varve/storage";
import { type CatalogOptions, findEntry } from "./log-access/catalogs.ts";
import type { FileLogAccess } from "./log-access/contract.ts";
import { FileCommitter } from "./log-access/file-committer.ts";
import { FileSource } from "./log-access/file-source.ts";
import { type LogFolder, logKey } from "./log-access/log-folder.ts";
import { completeEnvironment, type Environment } from "./support/environment.ts";
import { flag, invalidOption, oneOf, retriesOption, wholeNumber } from "./support/options.ts";
import { RangeCache } from "./support/range-cache.ts";
import { tracedStore } from "./support/traced-store.ts";
import { checkTracer, type Tracer } from "./support/tracing.ts";

export interface TableOptions extends CatalogOptions {
  /** Settings for the store that the location names, or a store of your own in which the location is a key. */
  readonly storage?: StorageSettings | Store | undefined;
  /** "auto", the default, uses the addon when it is there. */
  readonly native?: NativeMode | undefined;
  /** Kernels of your own, in place of those that `native` would load. TypeScript stands in for any that are left out. */
  readonly kernels?: Partial<Kernels> | undefined;
  /** False skips syncing local writes to disk, for scratch tables. */
  readonly fsync?: boolean | undefined;
  /** The zone of times that state none. UTC by default. */
  readonly timeZone?: string | undefined;
  /** Serializable, unless this or the table's `delta.isolationLevel` asks for WriteSerializable. */
  readonly isolation?: IsolationLevel | undefined;
  /** How many times DELETE, UPDATE, MERGE and OPTIMIZE may run again after a conflict. There is no limit by default. */
  readonly retries?: number | undefined;
  /** How many bytes of a remote table's files the handle keeps. An eighth of `memoryBudget` by default. */
  readonly cacheBytes?: number | undefined;
  /** An OpenTelemetry tracer, which gets a span for each operation and each request to the store. */
  readonly tracer?: Tracer | undefined;
  /** About how many bytes of rows one operation may hold. 256 MiB by default. */
  readonly memoryBudget?: number | undefined;
  /** Refuses files that the log places outside the table. */
  readonly confine?: boolean | undefined;
  /** Gives the store for files that the log places in another one, by that store's URL. */
  readonly resolveStore?: ((storeUrl: string) => Store | Promise<Store>) | undefined;
  /** For a table whose commits something other than the store decides, such as a catalog. */
  readonly logAccess?: ((files: FileLogAccess) => LogAccess) | undefined;
  readonly environment?: Partial<Environment> | undefined;
}

/** The keys of `TableOptions`, for a library that takes them beside its own and refuses any other. */
export const TABLE_OPTIONS: readonly (keyof TableOptions)[] = [
  "storage",
  "catalog",
  "native",
  "kernels",
  "fsync",
  "timeZone",
  "isolation",
  "retries",
  "cacheBytes",
  "tracer",
  "memoryBudget",
  "confine",
  "resolveStore",
  "logAccess",
  "environment",
  "signal",
];

/** Where a table is and how to work on it. Nothing here depends on its version. */
export interface TableContext extends LogFolder {
  /** What its catalog says of it, if it was opened by name. */
  readonly entry: CatalogEntry | undefined;
  readonly logSource: LogSource;
  readonly committer: Committer;
  /** The store's URL as Spark must be given it. */
  readonly hadoopUrl: string;
  /** Whether the caller gave the store, so that a location that is no URL is a key in it. */
  readonly isCallersStore: boolean;
  /** Whether ending a file waits for a disk or a server. */
  readonly waitsForWrites: boolean;
  readonly kernels: Partial<Kernels>;
  readonly timeZone: string;
  readonly isolation: IsolationLevel | undefined;
  readonly retries: number;
  /** Absent where a request costs no round trip. */
  readonly cache: RangeCache | undefined;
  readonly tracer: Tracer | undefined;
  readonly memoryBudget: number;
  readonly confine: boolean;
  readonly resolveStore: TableOptions["resolveStore"];
}

/** A table at one version, as far as reading its files needs. */
export interface ReadScope {
  readonly context: TableContext;
  readonly config: TableConfig;
}

/** The kernels that these options ask for. With none, all the work is TypeScript's. */
export function chooseKernels({ native, kernels: given }: Pick<TableOptions, "native" | "kernels">): Partial<Kernels> {
  const mode = oneOf("native", native, ["auto", "off", "require", "wasm"]);
  if (given !== undefined && mode !== "auto") throw invalidOption("native", "left out when kernels are given");
  return given === undefined ? kernelsFor(mode) : takeKernels(given);
}

async function openLocation(
  place: string | CatalogEntry,
  { storage, fsync, signal }: TableOptions,
  kernels: Partial<Kernels>,
): Promise<OpenedStore> {
  const location = typeof place === "string" ? place : place.location;
  if (isStore(storage)) {
    return { store: storage, key: isUrl(location) ? parseLocation(location).key : location.replace(/^\/+|\/+$/g, "") };
  }
  const isLocal = !isUrl(location) || parseLocation(location).scheme === "file";
  if (!isLocal) return typeof place === "string" ? openStore(place, storage) : place.openStore(storage, { signal });
  // With a catalog's name, `storage` holds a cloud's settings, which do not apply if the table turns out to be local.
  const settings = typeof place === "string" ? storage : undefined;
  return openStore(location, { allocate: kernels.allocate, ...settings, ...(fsync === undefined ? {} : { fsync }) });
}

function accessLog(folder: LogFolder, entry: CatalogEntry | undefined, { logAccess }: TableOptions): LogAccess {
  const { store, environment } = folder;
  const where = { store, prefix: logKey(folder, "") };
  const files = { source: new FileSource(folder), committer: new FileCommitter(folder) };
  const { source, committer } = entry?.accessLog({ ...files, ...where, environment }) ?? files;
  if (logAccess === undefined) return { source, committer };
  if (typeof logAccess !== "function") throw invalidOption("logAccess", "a function");
  return logAccess({ source, committer, ...where });
}

export function locationText(location: string | URL): string {
  if (location instanceof URL) return location.href;
  if (typeof location !== "string") throw invalidOption("location", "a path, a URL or a name, as text");
  return location;
}

export async function createContext(location: string | URL, options: TableOptions): Promise<TableContext> {
  options.signal?.throwIfAborted();
  const text = locationText(location);
  return contextAt(isCatalogName(text) ? await findEntry(text, options) : text, options);
}

export async function contextAt(place: string | CatalogEntry, options: TableOptions): Promise<TableContext> {
  const { timeZone = "UTC", isolation, memoryBudget = 256 << 20, resolveStore } = options;
  timeZoneOf(timeZone);
  flag("fsync", options.fsync);
  const kernels = chooseKernels(options);
  const [text, entry] = typeof place === "string" ? [place] : [place.location, place];
  const { store: given, key } = await openLocation(place, options, kernels);
  const tracer = checkTracer(options.tracer);
  const store = tracer ? tracedStore(tracer, given) : given;
  const cacheBytes = wholeNumber("cacheBytes", options.cacheBytes) ?? memoryBudget / 8;
  const folder: LogFolder = {
    location: key === "" ? store.url : `${store.url}/${encodeKey(key)}`,
    store,
    root: key === "" ? "" : `${key}/`,
    isRemote: store.isLocal !== true,
    environment: completeEnvironment(options.environment),
  };
  const { source, committer } = accessLog(folder, entry, options);
  return {
    ...folder,
    entry,
    logSource: source,
    committer,
    hadoopUrl: hadoopUrl(store.url, text),
    isCallersStore: given === options.storage,
    retries: retriesOption(options.retries),
    waitsForWrites: folder.isRemote || options.fsync !== false,
    cache: cacheBytes > 0 && folder.isRemote ? new RangeCache(cacheBytes) : undefined,
    tracer,
    kernels,
    timeZone,
    isolation:
      isolation === undefined ? undefined : oneOf("isolation", isolation, ["Serializable", "WriteSerializable"]),
    memoryBudget: wholeNumber("memoryBudget", memoryBudget, 1),
    confine: flag("confine", options.confine),
    resolveStore,
  };
}

/** The store URL and key that a path in the log stands for. A relative one starts at `base`. */
export function addressOf(
  context: TableContext,
  loggedPath: string,
  base = context.root,
): { storeUrl: string; key: string } {
  if (isUrl(loggedPath)) {
    const { storeUrl, key } = parseLocation(loggedPath);
    return { storeUrl: namesStore(storeUrl, context.store.url) ? context.store.url : storeUrl, key };
  }
  return { storeUrl: context.store.url, key: resolvePath(base, loggedPath).replace(/^\//, "") };
}

/** A path in the log as a whole URL that Spark can open. */
export function absoluteUrl(context: TableContext, loggedPath: string): string {
  // Spark has no az:// scheme. Any other URL stays as its writer spelled it.
  if (isUrl(loggedPath) && !/^az(?:ure)?:/i.test(loggedPath)) return loggedPath;
  const { storeUrl, key } = addressOf(context, loggedPath);
  return (storeUrl === context.store.url ? context.hadoopUrl : hadoopUrl(storeUrl)) + encodePath(`/${key}`);
}

/** Finds a file that the log names, which may lie outside the table. */
export async function locate(context: TableContext, loggedPath: string, base = context.root): Promise<OpenedStore> {
  const { storeUrl, key } = addressOf(context, loggedPath, base);
  const inSameStore = storeUrl === context.store.url;
  if (inSameStore && (!context.confine || key.startsWith(context.root))) return { store: context.store, key };
  if (!context.confine && context.resolveStore) return { store: await context.resolveStore(storeUrl), key };
  const next = context.confine
    ? "Open it without confine to follow that"
    : `Pass resolveStore to give a store for ${storeUrl}`;
  const message = `The table at ${context.location} names a file outside itself, ${storeUrl}/${key}. ${next}.`;
  throw new VarveError("PATH_OUTSIDE_TABLE", message, { path: loggedPath });
}

/** Where others may read a file for themselves. A store of the caller's may wrap a local one, and must see every read. */
export function localPathOf(context: TableContext, { store, key }: OpenedStore): string | undefined {
  return store === context.store && !context.isCallersStore ? store.pathOf?.(key) : undefined;
}

export function byteSource({ store, key }: OpenedStore, length: number): ByteSource {
  return { length, read: (offset, size, options) => store.getRange(key, offset, size, options) };
}

/** As `byteSource`, through the cache. `stamp` tells this file from any other that has had its name. */
export function cachedSource({ cache }: TableContext, place: OpenedStore, length: number, stamp: unknown): ByteSource {
  const source = byteSource(place, length);
  if (cache === undefined) return source;
  const file = `${place.store.url}/${place.key} ${length} ${stamp}`;
  return {
    length,
    read: (offset, size, options) =>
      cache.read(`${file} ${offset} ${size}`, size, options?.signal, () => source.read(offset, size, options)),
  };
}

/** A path in the log as engines outside Delta spell it: a whole URL, not percent-encoded. With no path, the table's own. */
export function plainUrl(context: TableContext, loggedPath?: string): string {
  const own = context.hadoopUrl + encodePath(`/${context.root}`).slice(0, -1);
  return decodePath(loggedPath === undefined ? own : absoluteUrl(context, loggedPath)).replace(/^file:\/+/, "file:///");
}
