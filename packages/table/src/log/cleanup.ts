import {
  expiredSidecars,
  type ListedFile,
  planLogCleanup,
  SIDECAR_DIRECTORY,
  type Sidecar,
} from "@varve/delta-protocol";
import type { TableContext } from "../context.ts";
import { listed, logKey } from "../log-access/log-folder.ts";
import { CheckpointReader } from "./checkpoint-reader.ts";
import { requireWholeLog } from "./commit-check.ts";
import { searchTimes } from "./commit-times.ts";
import { withListing } from "./commits.ts";
import { liveFiles } from "./live-files.ts";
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

/**
 * The names to delete, in stages of which each must end before the next begins. A protected checkpoint must outlive the
 * commits that it stands for, and a sidecar its checkpoint.
 */
async function expiredNames(
  state: TableState,
  listing: readonly ListedFile[],
  signal: Signal,
  before: number | undefined,
): Promise<string[][]> {
  const { context, config } = state;
  const now = context.environment.now();
  const { expired, checkpoints } = await searchTimes(context, planLogCleanup(listing, config, now, before), signal);
  if (expired.length === 0) return [];
  await requireWholeLog(state, listing, signal);
  if (!(await proveReadable(context, listing, checkpoints.at(-1)!.version, signal))) return [];
  const sidecars = await listSidecars(context, signal);
  const referenced: Sidecar[] = [];
  for (const checkpoint of sidecars.length > 0 ? checkpoints : []) {
    for (const { sidecar } of await new CheckpointReader(context, checkpoint).actions(["sidecar"], signal))
      referenced.push(sidecar!);
  }
  const isCheckpoint = (name: string): boolean => name.includes(".checkpoint.");
  return [
    expired.filter((name) => !isCheckpoint(name)),
    expired.filter(isCheckpoint),
    expiredSidecars(sidecars, referenced, now),
  ];
}

/** The first version that could still be read, were the log cleaned up to a time. */
export function firstKeptVersion({ context, config }: TableState, before: number, signal: Signal): Promise<number> {
  return withListing(context, signal, async (listing) => {
    const plan = planLogCleanup(listing, config, context.environment.now(), before);
    const { expired, checkpoints } = await searchTimes(context, plan, signal);
    const startsAtZero = expired.length === 0 && listing.some(({ name }) => name === context.logSource.nameOf(0));
    return startsAtZero ? 0 : checkpoints.at(-1)!.version;
  });
}

/** Deletes the log files that have outlived the retention, or that date from `before`, and says how many. */
export async function deleteExpiredLogs(state: TableState, signal: Signal, before?: number): Promise<number> {
  const { context } = state;
  const stages = await withListing(context, signal, (listing) => expiredNames(state, listing, signal, before));
  for (const names of stages) {
    // Oldest first, so that an interruption can leave gaps only within one group.
    for (let start = 0; start < names.length; start += DELETES_AT_ONCE)
      await context.committer.delete(names.slice(start, start + DELETES_AT_ONCE), signal);
  }
  return stages.flat().length;
}
