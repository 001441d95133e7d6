import { checkOptions, VarveError } from "@varve/base";
import {
  type AddFile,
  CLUSTERING_DOMAIN,
  setProperties,
  TableConfig,
  withoutCatalog,
  withVettedStats,
} from "@varve/delta-protocol";
import { isCatalogName, isUrl, namesStore, parseLocation, type Store } from "@varve/storage";
import { requireNoTable } from "../commit/commit-loop.ts";
import { Draft } from "../commit/draft.ts";
import type { OpenHandle } from "../commit/handle.ts";
import {
  awaitsName,
  contextToCreate,
  type PlaceOptions,
  recordedName,
  registerName,
  withRequiredProperties,
} from "../commit/new-table.ts";
import { type Created, finish } from "../commit/transact.ts";
import {
  absoluteUrl,
  addressOf,
  locationText,
  TABLE_OPTIONS,
  type TableContext,
  type TableOptions,
} from "../context.ts";
import type { TableState } from "../log/state.ts";
import type { TableLog } from "../log/table-log.ts";
import { loadVersion, type VersionOptions } from "../log/time-travel.ts";
import { vectorPath } from "../scan/deleted-rows.ts";
import { planFiles } from "../scan/plan.ts";
import { checkFilesExist } from "../scan/present-files.ts";
import { invalidOption, type LongOptions, type TextMap, textMap } from "../support/options.ts";

/**
 * The table options are the clone's. `kernels`, `timeZone`, `isolation`, `memoryBudget`, `environment` and `resolveStore`
 * default to the source's, as does `storage` if the target lies in it.
 */
export interface CloneOptions extends VersionOptions, PlaceOptions, LongOptions {
  /** Set on top of the source's. */
  readonly properties?: TextMap | undefined;
  readonly userMetadata?: string | undefined;
}

const CLONE_OPTIONS = [
  "location",
  "version",
  "timestamp",
  "properties",
  "userMetadata",
  "onProgress",
  ...TABLE_OPTIONS,
];

async function targetContext(source: TableContext, target: string | URL, options: CloneOptions): Promise<TableContext> {
  const location = locationText(target);
  const { store, isCallersStore, kernels, timeZone, isolation, memoryBudget, environment } = source;
  const isPlace = isUrl(location) && !isCatalogName(location);
  const inSameStore = isPlace
    ? namesStore(parseLocation(location).storeUrl, store.url)
    : isCallersStore && !isCatalogName(location);
  const inherited: TableOptions = {
    storage: inSameStore ? store : undefined,
    kernels: options.native === undefined ? kernels : undefined,
    timeZone,
    isolation,
    memoryBudget,
    environment,
  };
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const opened = await contextToCreate(location, { ...inherited, ...Object.fromEntries(given) });
  // A store that Varve opened for the source is not the caller's, in which a bare path would be a key.
  const context = options.storage === undefined ? { ...opened, isCallersStore: inSameStore && isCallersStore } : opened;
  const others = options.resolveStore ?? source.resolveStore;
  if (context.store.url === store.url) return { ...context, resolveStore: others };
  // The handle that comes back can read the source's files at once; one opened later needs resolveStore.
  const resolveStore = (storeUrl: string): Store | Promise<Store> => {
    if (namesStore(storeUrl, store.url)) return store;
    if (others) return others(storeUrl);
    throw new VarveError(
      "PATH_OUTSIDE_TABLE",
      `The clone names a file in ${storeUrl}. Pass resolveStore to give a store for that.`,
      { storeUrl },
    );
  };
  return { ...context, resolveStore };
}

function borrowed({ context, config }: TableState, add: AddFile): AddFile {
  const vector = vectorPath(add.deletionVector);
  const deletionVector =
    add.deletionVector && vector
      ? { ...add.deletionVector, storageType: "p", pathOrInlineDv: absoluteUrl(context, vector) }
      : add.deletionVector;
  // Until tracking is enabled only some files have row ids, and fresh ones for the rest would collide with those.
  const rowIds = config.isEnabled("rowTracking") ? {} : { baseRowId: undefined, defaultRowCommitVersion: undefined };
  return { ...withVettedStats(config, add), ...rowIds, path: absoluteUrl(context, add.path), deletionVector };
}

/** Two services can each have a bucket of one name. A log has only the name, so its reader would look in the wrong one. */
async function requireSameService(
  source: TableContext,
  target: TableContext,
  add: AddFile,
  signal: AbortSignal | undefined,
): Promise<void> {
  const { storeUrl, key } = addressOf(source, add.path);
  if (target.store === source.store || storeUrl !== target.store.url || (await target.store.head(key, { signal })))
    return;
  const message =
    `The source and the clone are in different stores that are both named ${storeUrl}, so the clone could not name its files. ` +
    "Clone it within its own store or to one of another name, or copy its rows.";
  throw new VarveError("INVALID_LOCATION", message, { storeUrl });
}

function clonedConfig(source: TableState, target: TableContext): TableConfig {
  const { environment } = target;
  const config = withoutCatalog(source.config);
  const configuration = new Map(config.metaData.configuration);
  // It names a version of the source's log.
  configuration.delete("delta.requireCheckpointProtectionBeforeVersion");
  return new TableConfig(config.protocol, {
    ...config.metaData,
    id: environment.uuid(),
    name: recordedName(target),
    createdTime: environment.now(),
    configuration,
  });
}

function refuseNewIceberg(source: TableConfig, clone: TableConfig): void {
  if (clone.icebergCompat === undefined || clone.icebergCompat === source.icebergCompat) return;
  throw invalidOption("properties", "without Iceberg compatibility; set that afterwards, which rewrites the files");
}

/** Creates a table whose first version points at the files of one version of another. */
export async function clone(
  open: OpenHandle,
  sourceLog: TableLog,
  target: string | URL,
  options: CloneOptions,
): Promise<Created> {
  checkOptions("clone", options, CLONE_OPTIONS);
  const { version, timestamp, signal } = options;
  const given = textMap("properties", options.properties);
  const source = await loadVersion(sourceLog, { version, timestamp, signal });
  const handle = open(await targetContext(source.context, target, options));
  const { log } = handle;
  await requireNoTable(log, signal);
  const properties = withRequiredProperties(log.context, given);
  const creation = await finish(
    handle,
    new Draft(log.context, undefined, clonedConfig(source, log.context), options),
    options,
    async (draft) => {
      const domainMetadata = (await source.domains(signal)).get(CLUSTERING_DOMAIN);
      if (domainMetadata) draft.apply({ config: draft.config, actions: [{ domainMetadata }] });
      if (properties.size > 0) draft.config = setProperties(draft.config, properties, draft.changeContext);
      refuseNewIceberg(source.config, draft.config);
      const { files, bytes } = await checkFilesExist(source, "cloned", options);
      let isChecked = false;
      for await (const { add } of planFiles(source, { signal })) {
        if (!isChecked) await requireSameService(source.context, log.context, add, signal);
        isChecked = true;
        draft.addFiles([borrowed(source, add)]);
      }
      return {
        operation: "CLONE",
        parameters: { source: source.context.location, sourceVersion: String(source.version), isShallow: "true" },
        metrics: {
          sourceTableSize: bytes,
          sourceNumOfFiles: files,
          numRemovedFiles: 0,
          numCopiedFiles: 0,
          removedFilesSize: 0,
          copiedFilesSize: 0,
        },
      };
    },
  );
  if (awaitsName(log.context)) await registerName(await log.latest(undefined));
  return { handle, creation };
}
