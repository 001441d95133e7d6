import { checkOptions, hasCode, VarveError } from "@varve/base";
import { compactCommits, compactedName, serializeActions } from "@varve/delta-protocol";
import { writeCheckpoint } from "../log/checkpoint-writer.ts";
import { deleteExpiredLogs } from "../log/cleanup.ts";
import { checkCommit, requireWholeCommit } from "../log/commit-check.ts";
import { readCommits, versionsBetween } from "../log/commits.ts";
import type { TableState } from "../log/state.ts";
import type { TableLog } from "../log/table-log.ts";
import { requireUpkeep } from "../log-access/catalogs.ts";
import { logKey, prepareToReplace } from "../log-access/log-folder.ts";
import { type Abortable, invalidOption, versionOption } from "../support/options.ts";
import { collect } from "../support/streams.ts";

export interface CompactLogOptions extends Abortable {
  readonly from: number | bigint;
  /** Included. */
  readonly to: number | bigint;
}

async function latestWritable(log: TableLog, signal: AbortSignal | undefined): Promise<TableState> {
  const state = await log.latest(signal);
  state.config.checkWritable();
  return state;
}

export async function checkpoint(log: TableLog, options: Abortable): Promise<{ version: number }> {
  checkOptions("checkpoint", options, ["signal"]);
  const state = await latestWritable(log, options.signal);
  // Opening its parts finds a damaged checkpoint of this version, which is then written again.
  await state.withReplay(options.signal, async (replay) => replay.checkpoint?.parts(options.signal));
  if (state.checkpointVersion < state.version) log.adopt(await writeCheckpoint(state, options.signal));
  else await state.requireWhole(options.signal);
  return { version: state.version };
}

export async function compactLog(log: TableLog, options: CompactLogOptions): Promise<void> {
  checkOptions("compactLog", options, ["from", "to", "signal"]);
  const { signal } = options;
  const [from, to] = [versionOption("from", options.from), versionOption("to", options.to)];
  if (!(from < to)) throw invalidOption("to", "a version after from");
  const state = await latestWritable(log, signal);
  const { context, version: latest } = state;
  const missing = (cause?: unknown): VarveError =>
    new VarveError(
      "VERSION_NOT_FOUND",
      `The log does not hold every version from ${from} to ${to}; its latest is ${latest}.`,
      { latest, cause },
    );
  if (to > latest) throw missing();
  const commits = await collect(readCommits(context, versionsBetween(from, to), signal)).catch((error) =>
    Promise.reject(hasCode(error, "NOT_FOUND") ? missing(error) : error),
  );
  await state.requireWhole(signal);
  // Readers of the compacted log will not see its commits, so none of them may be in doubt.
  if (from <= state.checkpointVersion) await checkCommit(context, commits.at(-1)!, signal);
  for (const commit of commits) await requireWholeCommit(context, commit, signal);
  await context.committer.publish(to, signal);
  await prepareToReplace(context, compactedName(from, to), signal);
  await context.store.put(logKey(context, compactedName(from, to)), serializeActions(compactCommits(commits)), {
    signal,
  });
}

export async function cleanupLog(log: TableLog, options: Abortable): Promise<{ numDeletedFiles: number }> {
  checkOptions("cleanupLog", options, ["signal"]);
  await requireUpkeep(log.context, "deleteLog", options.signal);
  return { numDeletedFiles: await deleteExpiredLogs(await latestWritable(log, options.signal), options.signal) };
}
