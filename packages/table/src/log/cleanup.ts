import {
  expiredSidecars,
  type ListedFile,
  planLogCleanup,
  SIDECAR_DIRECTORY,
  type Sidecar,
} from "@varve/delta-protocol";
import type { TableContext } from "../context.ts";
import { CheckpointReader } from "./checkpoint-reader.ts";
import { searchTimes } from "./commit-times.ts";
import { liveFiles } from "./live-files.ts";
import { listed, logKey, withListing } from "./log-files.ts";
import { TableState } from "./state.ts";

type Signal = AbortSignal | undefined;

const DELETES_AT_ONCE = 500;

async function listSidecars(context: TableContext, signal: Signal): Promise<ListedFile[]> {
  const files: ListedFile[] = [];
  for await (const page of context.store.list?.(logKey(context, `${SIDECAR_DIRECTORY}/`), { signal }) ?? []) {
    for (const info of page) files.push(listed(context, info));
  }
  return files;
}

/** Reads a version from its checkpoint alone, which is all that will be left of the commits before it. */
async function proveReadable(
  context: TableContext,
  listing: readonly ListedFile[],
  version: number,
  signal: Signal,
): Promise<boolean> {
  const state = await TableState.load(context, { version, listing, signal });
  for await (const _ of liveFiles(state, { signal }));
  return state.checkpointVersion === version;
}

async function expiredKeys(
  { context, config }: TableState,
  listing: readonly ListedFile[],
  signal: Signal,
): Promise<string[]> {
  const now = context.environment.now();
  const { expired, checkpoints } = await searchTimes(context, planLogCleanup(listing, config, now), signal);
  if (expired.length === 0 || !(await proveReadable(context, listing, checkpoints.at(-1)!.version, signal))) return [];
  const sidecars = await listSidecars(context, signal);
  const referenced: Sidecar[] = [];
  for (const checkpoint of sidecars.length > 0 ? checkpoints : []) {
    for (const { sidecar } of await new CheckpointReader(context, checkpoint).actions(["sidecar"], signal))
      referenced.push(sidecar!);
  }
  return [...expired, ...expiredSidecars(sidecars, referenced, now)].map((name) => logKey(context, name));
}

/** Deletes the log files that have outlived the retention, and says how many. */
export async function deleteExpiredLogs(state: TableState, signal: Signal): Promise<number> {
  const { context } = state;
  const keys = await withListing(context, signal, (listing) => expiredKeys(state, listing, signal));
  // Oldest first, so that an interruption can leave gaps only within one group.
  for (let start = 0; start < keys.length; start += DELETES_AT_ONCE) {
    await context.store.delete(keys.slice(start, start + DELETES_AT_ONCE), { signal });
  }
  return keys.length;
}
