// Commits as actions, from the table's LogSource.
import { hasCode } from "@varve/base";
import { type Action, type Commit, type ListedFile, type LogFile, parseActions } from "@varve/delta-protocol";
import type { TableContext } from "../context.ts";
import { readActions } from "../log-access/log-folder.ts";
import { mapAhead } from "../support/streams.ts";

type Signal = AbortSignal | undefined;

/** A commit by its version, or a compacted log as it was listed. */
type Step = number | LogFile;

/** Throws NOT_FOUND if there is no such commit, or log cleanup has deleted it. */
export async function readCommit({ logSource }: TableContext, version: number, signal: Signal): Promise<Action[]> {
  return parseActions(await logSource.read(version, signal), logSource.nameOf(version));
}

/** The versions from one to another, both included. */
export function* versionsBetween(first: number, last: number): Generator<number> {
  for (let version = first; version <= last; version++) yield version;
}

/** Reads commits or compacted logs, several at once, in order. */
export function readCommits(context: TableContext, steps: Iterable<Step>, signal: Signal): AsyncGenerator<Commit> {
  return mapAhead(steps, { width: 32, signal }, async (step, signal) => {
    const version = typeof step === "number" ? step : step.version;
    const isCompacted = typeof step !== "number" && step.kind === "compacted";
    const actions = isCompacted ? readActions(context, step.name, signal) : readCommit(context, version, signal);
    return { version, actions: await actions };
  });
}

/** Works from a listing of the whole log, and starts again if a cleanup took some of its files meanwhile. */
export async function withListing<Result>(
  context: TableContext,
  signal: Signal,
  work: (listing: readonly ListedFile[]) => Promise<Result>,
): Promise<Result> {
  let listing = await context.logSource.list(0, signal);
  for (;;) {
    try {
      return await work(listing);
    } catch (error) {
      if (!hasCode(error, "NOT_FOUND", "VERSION_NOT_FOUND")) throw error;
      const before = listing;
      listing = await context.logSource.list(0, signal);
      const left = new Set(listing.map(({ name }) => name));
      if (before.every(({ name }) => left.has(name))) throw error;
    }
  }
}
