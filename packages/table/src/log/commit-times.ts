import { VarveError } from "@varve/base";
import {
  type Commit,
  inCommitTimestampOf,
  type ListedFile,
  logFiles,
  type TableConfig,
  type TimeOptions,
  type TimeSearch,
  versionAtTime,
} from "@varve/delta-protocol";
import type { ReadScope, TableContext } from "../context.ts";
import { hasTime } from "../log-access/log-folder.ts";
import { readCommit, withListing } from "./commits.ts";

/** A commit with the time that Spark gives it, and the table on each side of it. */
export interface TimedCommit extends Commit {
  /** Epoch milliseconds. */
  readonly time: number;
  readonly before: TableConfig;
  readonly config: TableConfig;
}

/** Runs a search through commit times, reading each commit that it asks for. */
export async function searchTimes<Result>(
  context: TableContext,
  search: TimeSearch<Result>,
  signal: AbortSignal | undefined,
): Promise<Result> {
  let step = search.next(undefined);
  while (!step.done) step = search.next(inCommitTimestampOf(await readCommit(context, step.value, signal)));
  return step.value;
}

/** Whether a version's time is in its commit, rather than that of its file. `latest` is the newest configuration. */
export function isTimedInCommit(latest: TableConfig, version: number): boolean {
  return version >= (latest.inCommitTimestampsFrom ?? Number.POSITIVE_INFINITY);
}

/** The listed commits that are timed by their files, where the server gives no time. */
export function untimedVersions({ context, config }: ReadScope, listing: readonly ListedFile[]): Set<number> {
  const untimed = logFiles(listing.filter((file) => !hasTime(context, file)));
  return new Set(
    untimed.flatMap(({ kind, version }) => (kind === "commit" && !isTimedInCommit(config, version) ? version : [])),
  );
}

export function timesUnknown({ location }: TableContext, remedy: string): VarveError {
  const message = `The server of ${location} sends no Last-Modified, so the times of its commits are unknown. ${remedy}.`;
  return new VarveError("UNSUPPORTED_FEATURE", message, { feature: "commit times", location });
}

/** The version for a time in epoch milliseconds. `latest` is the table's newest state, which says how commits are timed. */
export async function findVersionAt(
  latest: ReadScope,
  time: number,
  signal: AbortSignal | undefined,
  options?: TimeOptions,
): Promise<number> {
  const { context, config } = latest;
  const inCommitSince = config.inCommitTimestampsFrom && config.property("delta.inCommitTimestampEnablementTimestamp");
  const needsFileTimes = !inCommitSince || time < inCommitSince;
  return withListing(context, signal, (listing) => {
    if (needsFileTimes && untimedVersions(latest, listing).size > 0)
      throw timesUnknown(context, "Choose a version instead");
    return searchTimes(context, versionAtTime(listing, config, time, options), signal);
  });
}
