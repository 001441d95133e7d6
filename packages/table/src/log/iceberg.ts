// UniForm: Iceberg metadata that follows a table's commits. Its code is loaded by the first table that has it.
import { hasCode } from "@varve/base";
import { decodeUtf8, encodeUtf8 } from "@varve/columnar";
import type { Action, IcebergPointer } from "@varve/delta-protocol";
import type { DeltaVersion, MetadataFolder } from "@varve/iceberg";
import { openParquet } from "@varve/parquet";
import { byteSource, locate, plainUrl, type TableContext } from "../context.ts";
import { collect, mapAhead } from "../support/streams.ts";
import { versionsBetween } from "./commits.ts";
import { liveFiles } from "./live-files.ts";
import type { TableState } from "./state.ts";
import type { TableLog } from "./table-log.ts";

type Signal = AbortSignal | undefined;

const FOLDER = "metadata/";
/** Past this many commits, reading the files of the latest version is the cheaper way to catch up. */
const MAX_CAUGHT_UP = 200;

function folderOf({ store, root, environment }: TableContext, signal: Signal): MetadataFolder {
  return {
    get: (name) =>
      store
        .get(root + FOLDER + name, { signal })
        .catch((error) => (hasCode(error, "NOT_FOUND") ? undefined : Promise.reject(error))),
    put: (name, bytes) => store.put(root + FOLDER + name, bytes, { signal }),
    newId: environment.uuid,
  };
}

async function deltaVersionOf(log: TableLog, state: TableState, signal: Signal): Promise<DeltaVersion> {
  const { context, config, version } = state;
  // The last commit may be one that has yet to be made.
  const actionsAt = async (at: number): Promise<readonly Action[]> =>
    at === version ? state.commitActions(signal) : (await log.commit(at, signal)).actions;
  return {
    config,
    version,
    timestamp: Math.floor((await state.commitTime(signal)) ?? context.environment.now()),
    location: plainUrl(context),
    timeZone: context.timeZone,
    urlOf: (path) => plainUrl(context, path),
    files: () => liveFiles(state, { signal }),
    async actionsSince(known) {
      if (version - known > MAX_CAUGHT_UP) return undefined;
      return collect(mapAhead(versionsBetween(known + 1, version), { width: 8, signal }, actionsAt)).then(
        (commits) => commits.flat(),
        (error) => (hasCode(error, "NOT_FOUND") ? undefined : Promise.reject(error)),
      );
    },
    countRows: async ({ path, size }) =>
      (await openParquet(byteSource(await locate(context, path), size), { signal })).rowCount,
  };
}

/** The name of the metadata file that readers are sent to now. */
async function currentName(context: TableContext, signal: Signal): Promise<string | undefined> {
  const { metadataName, VERSION_HINT } = await import("@varve/iceberg");
  if (context.logSource.isCatalog) return context.logSource.iceberg?.location.split("/").at(-1);
  const hint = await folderOf(context, signal).get(VERSION_HINT);
  return hint && metadataName(Number.parseInt(decodeUtf8(hint), 10));
}

/** A catalog takes the metadata with the commit, so for a managed table it is written beforehand. */
export async function prepareIceberg(
  log: TableLog,
  next: TableState,
  signal: Signal,
): Promise<IcebergPointer | undefined> {
  const { context, version } = next;
  const { checkAvro, convertToIceberg, metadataName } = await import("@varve/iceberg");
  checkAvro();
  if (!context.logSource.isCatalog) return undefined;
  const name = metadataName(version, context.environment.uuid());
  const [delta, previous] = [await deltaVersionOf(log, next, signal), await currentName(context, signal)];
  await convertToIceberg(delta, folderOf(context, signal), name, previous);
  return { location: `${delta.location}/${FOLDER}${name}`, version };
}

/** Brings the metadata of a table without a catalog up to a version. It takes no signal: stale metadata gives old rows. */
export async function updateIceberg(log: TableLog, state: TableState): Promise<void> {
  const { context, config, version } = state;
  if (!config.hasUniForm || (config.icebergCompat ?? 3) === 3 || context.logSource.isCatalog) return;
  const { convertToIceberg, metadataName, VERSION_HINT } = await import("@varve/iceberg");
  const { store, root } = context;
  const folder = folderOf(context, undefined);
  const previous = await currentName(context, undefined);
  const delta = await deltaVersionOf(log, state, undefined);
  const reached = await convertToIceberg(delta, folder, metadataName(version), previous);
  if (reached > version && reached <= (await log.latest(undefined)).version) return;
  // Metadata that is ahead of the log is of commits that are gone, as after the log is put back from a copy.
  if (reached > version) await convertToIceberg(delta, folder, metadataName(version));
  // A later commit's hint may land before this one, so each write of it is followed by a look for later metadata.
  for (let [due, written] = [version, -1]; due > written; ) {
    await folder.put(VERSION_HINT, encodeUtf8(String(due)));
    written = due;
    due = (await log.latest(undefined)).version;
    while (due > written && !(await store.head(root + FOLDER + metadataName(due)))) due--;
  }
}

/** Once a table has left UniForm, its metadata would give old rows, so Iceberg engines must no longer find it. */
export async function withdrawIceberg({ store, root }: TableContext): Promise<void> {
  const { VERSION_HINT } = await import("@varve/iceberg");
  await store.delete([root + FOLDER + VERSION_HINT]);
}

/** The Iceberg files of Varve's that no reader has needed since the cutoff, by their names relative to the table. */
export async function expiredIcebergFiles(
  { context, config }: TableState,
  cutoff: number,
  signal: Signal,
): Promise<{ name: string; size: number }[]> {
  if (!config.hasUniForm) return [];
  const { expiredFiles } = await import("@varve/iceberg");
  const prefix = context.root + FOLDER;
  const listed = (await collect(context.store.list?.(prefix, { shallow: true, signal }) ?? [])).flat();
  const files = listed.map(({ key, size, modifiedAt }) => ({ name: key.slice(prefix.length), size, modifiedAt }));
  const expired = await expiredFiles(folderOf(context, signal), files, cutoff, await currentName(context, signal));
  return expired.map(({ name, size }) => ({ name: FOLDER + name, size }));
}
