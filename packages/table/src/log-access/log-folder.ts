// Plain files in `_delta_log`: checkpoints, checksums, compacted logs and the hint.
import { hasCode } from "@varve/base";
import {
  type Action,
  LAST_CHECKPOINT,
  type ListedFile,
  LOG_DIRECTORY,
  parseActions,
  parseLastCheckpoint,
} from "@varve/delta-protocol";
import type { ObjectInfo, Store } from "@varve/storage";
import type { Environment } from "../support/environment.ts";

type Signal = AbortSignal | undefined;

/** Where a table's `_delta_log` is, and what it takes to work in it. */
export interface LogFolder {
  /** The table's URL, without a trailing slash. */
  readonly location: string;
  readonly store: Store;
  /** What the key of everything in the table starts with: empty, or ending in a slash. */
  readonly root: string;
  /** Whether a request costs a round trip, so that fewer are better than cheaper ones. */
  readonly isRemote: boolean;
  readonly environment: Environment;
}

/** The key of a file whose name is relative to `_delta_log/`. */
export function logKey(folder: LogFolder, name: string): string {
  return `${folder.root}${LOG_DIRECTORY}/${name}`;
}

/**
 * On local disk Spark keeps a hidden checksum beside each file, and refuses a file that differs from it. Call this
 * before replacing a file of the log, to delete that checksum.
 */
export async function prepareToReplace(folder: LogFolder, name: string, signal: Signal): Promise<void> {
  if (folder.store.url === "file://") await folder.store.delete([logKey(folder, `.${name}.crc`)], { signal });
}

export function listed(folder: LogFolder, { key, size, modifiedAt, tag }: ObjectInfo): ListedFile {
  return { name: key.slice(logKey(folder, "").length), size, modifiedAt, tag };
}

/** A web server need not say when a file was written, and its time is then 0. */
export function hasTime(folder: LogFolder, { modifiedAt }: Pick<ListedFile, "modifiedAt">): boolean {
  return modifiedAt !== 0 || !folder.isRemote;
}

export async function statLogFile(folder: LogFolder, name: string, signal: Signal): Promise<ListedFile | undefined> {
  const info = await folder.store.head(logKey(folder, name), { signal });
  return info && listed(folder, info);
}

export async function readLogFileIfPresent(
  folder: LogFolder,
  name: string,
  signal: Signal,
): Promise<Uint8Array | undefined> {
  try {
    return await folder.store.get(logKey(folder, name), { signal });
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return undefined;
    throw error;
  }
}

/** Reads a compacted log or a JSON checkpoint. Commits come from the `LogSource`. */
export async function readActions(folder: LogFolder, name: string, signal: Signal): Promise<Action[]> {
  return parseActions(await folder.store.get(logKey(folder, name), { signal }), name);
}

export async function readCheckpointHint(folder: LogFolder, signal: Signal): Promise<number | undefined> {
  const bytes = await readLogFileIfPresent(folder, LAST_CHECKPOINT, signal);
  return bytes && parseLastCheckpoint(bytes)?.version;
}
