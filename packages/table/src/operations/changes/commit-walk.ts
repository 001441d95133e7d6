import { hasCode, VarveError } from "@varve/base";
import { type Commit, commitFileTimes, inCommitTimestampOf, LogTail, type TableConfig } from "@varve/delta-protocol";
import { isTimedInCommit, type TimedCommit, timesUnknown, untimedVersions } from "../../log/commit-times.ts";
import { versionsBetween } from "../../log/commits.ts";
import type { TableState } from "../../log/state.ts";
import type { TableLog } from "../../log/table-log.ts";
import { mapAhead } from "../../support/streams.ts";

type Signal = AbortSignal | undefined;

export interface Walk {
  readonly latest: TableState;
  readonly first: number;
  /** If it lies beyond `latest`, the walk waits for it. */
  readonly last: number;
  readonly pollInterval: number;
  readonly signal: Signal;
}

const COMMITS_AHEAD = 8;

function cleanedUp(version: number, cause?: unknown): VarveError {
  const message = `The log no longer holds version ${version}, so its changes are unknown. Start again from a scan of the table.`;
  return new VarveError("VERSION_NOT_FOUND", message, { version, cause });
}

/** The table before a version; or at it, where the log does not reach further back. */
async function configBefore(log: TableLog, { first, latest, signal }: Walk): Promise<TableConfig> {
  if (first > latest.version) return latest.config;
  try {
    return (await log.at(Math.max(0, first - 1), signal)).config;
  } catch (error) {
    if (!hasCode(error, "VERSION_NOT_FOUND", "UNSUPPORTED_FEATURE")) throw error;
    return (await log.at(first, signal)).config;
  }
}

async function awaitNewer(log: TableLog, known: TableState, { pollInterval, signal }: Walk): Promise<TableState> {
  for (;;) {
    const latest = await log.latest(signal);
    if (latest.replaces(known)) {
      const { location } = log.context;
      const message = `The table at ${location} was replaced by another while it was being followed. Start again from a scan of it.`;
      throw new VarveError("TABLE_REPLACED", message, { location });
    }
    if (latest.version > known.version) return latest;
    await log.context.environment.sleep(pollInterval, signal);
  }
}

/** The commits of a range, in order. Only a few are read ahead of the consumer. */
export async function* walkCommits(log: TableLog, walk: Walk): AsyncGenerator<TimedCommit> {
  const { context } = log;
  const { first, last, signal } = walk;
  if (first > last) return;
  let { latest } = walk;
  let config = await configBefore(log, walk);
  const listing = isTimedInCommit(latest.config, first) ? [] : await context.logSource.list(0, signal);
  if (untimedVersions(latest, listing).size > 0)
    throw timesUnknown(context, "Read its changes from its store, or from a server that sends them");
  const listedTimes = commitFileTimes(listing);
  let previousTime = listedTimes.get(first - 1) ?? Number.NEGATIVE_INFINITY;

  const read = async (version: number, signal: AbortSignal): Promise<Commit & { time: number }> => {
    const commit = await log.commit(version, signal).catch((cause: unknown) => {
      throw hasCode(cause, "NOT_FOUND") ? cleanedUp(version, cause) : cause;
    });
    const time =
      (isTimedInCommit(latest.config, version) ? inCommitTimestampOf(commit.actions) : listedTimes.get(version)) ??
      (await context.logSource.stat(version, signal))?.modifiedAt;
    if (time === undefined) throw cleanedUp(version);
    return { ...commit, time };
  };

  for (let next = first; next <= last; next = latest.version + 1) {
    if (next > latest.version) latest = await awaitNewer(log, latest, walk);
    const versions = versionsBetween(next, Math.min(last, latest.version));
    for await (const commit of mapAhead(versions, { width: COMMITS_AHEAD, signal }, read)) {
      const before = config;
      config = LogTail.after(commit.version - 1)
        .extend(commit)
        .config([], before, context.logSource.isCatalog);
      // The two kinds of time are not ordered against each other, so only file times are made to increase.
      previousTime = isTimedInCommit(latest.config, commit.version)
        ? commit.time
        : Math.max(commit.time, previousTime + 1);
      yield { ...commit, time: previousTime, before, config };
    }
  }
}
