import { hasCode } from "@varve/base";
import {
  type Action,
  isReconciled,
  type ListedFile,
  type LogSegment,
  LogTail,
  logSegments,
} from "@varve/delta-protocol";
import type { TableContext } from "../context.ts";
import { readCheckpointHint } from "../log-access/log-folder.ts";
import { CheckpointReader, isUnreadable } from "./checkpoint-reader.ts";
import { readCommits, versionsBetween } from "./commits.ts";

type Signal = AbortSignal | undefined;

/** What one version is made of. */
export interface Replay {
  readonly checkpoint: CheckpointReader | undefined;
  readonly tail: LogTail;
}

/** Reads a segment's commits. `lastActions` are those of the version's own commit, if that was among them. */
export async function replaySegment(
  context: TableContext,
  segment: LogSegment,
  signal: Signal,
): Promise<Replay & { lastActions: readonly Action[] | undefined }> {
  let tail = LogTail.after(segment.checkpoint?.version);
  let lastActions: readonly Action[] | undefined;
  for await (const commit of readCommits(context, segment.commits, signal)) {
    const first = tail.version + 1;
    if (commit.version === first || isReconciled(commit.actions)) tail = tail.extend(commit);
    else
      for await (const single of readCommits(context, versionsBetween(first, commit.version), signal))
        tail = tail.extend(single);
    lastActions = commit.actions;
  }
  const checkpoint = segment.checkpoint && new CheckpointReader(context, segment.checkpoint);
  return { checkpoint, tail, lastActions: segment.commits.at(-1)?.kind === "commit" ? lastActions : undefined };
}

/** A listing taken while commits land or old ones go may show a gap that is not there, so a failure is tried again. */
const FULL_LISTINGS = 2;

/** A log of up to this many versions comes in one page of a remote listing. */
const VERSIONS_IN_A_PAGE = 400;

/** The log from its last checkpoint on, or all of it. A remote store is asked for all while it is asked for the hint. */
async function firstListing(
  context: TableContext,
  version: number | undefined,
  signal: Signal,
): Promise<{ files: readonly ListedFile[]; isWhole: boolean }> {
  const { logSource, isRemote, store } = context;
  const stop = new AbortController();
  const early =
    isRemote && store.list && logSource.list(0, signal ? AbortSignal.any([signal, stop.signal]) : stop.signal);
  const ended = Promise.allSettled([early]);
  try {
    const hint = (await readCheckpointHint(context, signal)) ?? 0;
    const isWhole = hint === 0 || hint > (version ?? hint) || (Boolean(early) && hint < VERSIONS_IN_A_PAGE);
    if (!isWhole) stop.abort();
    return { files: await ((isWhole && early) || logSource.list(isWhole ? 0 : hint, signal)), isWhole };
  } finally {
    stop.abort();
    await ended;
  }
}

/**
 * Gives `use` each way to build a version until one serves: from the newest checkpoint, from older ones, and without
 * compacted logs. If none does, the error is that of the best.
 */
export async function withSegment<Result>(
  context: TableContext,
  {
    version,
    listing,
    signal,
  }: { version?: number | undefined; listing?: readonly ListedFile[] | undefined; signal: Signal },
  use: (segment: LogSegment) => Promise<Result>,
): Promise<Result> {
  const first = listing ? { files: listing, isWhole: false } : await firstListing(context, version, signal);
  let failure: unknown;
  const firstRound = first.isWhole ? 0 : -1;
  for (let round = firstRound; round < FULL_LISTINGS; round++) {
    const files = round === firstRound ? first.files : await context.logSource.list(0, signal);
    failure = undefined;
    try {
      for (const segment of logSegments(files, { version, compacted: round < FULL_LISTINGS - 1 })) {
        try {
          return await use(segment);
        } catch (error) {
          if (!isUnreadable(error)) throw error;
          failure ??= error;
        }
      }
    } catch (error) {
      const isAbsent = hasCode(error, "TABLE_NOT_FOUND", "VERSION_NOT_FOUND");
      if (isAbsent ? round >= 0 : !isUnreadable(error)) throw error;
      failure = error;
    }
  }
  throw failure;
}
