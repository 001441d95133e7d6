import {
  commitName,
  inCommitTimestampOf,
  type TimeOptions,
  type TimeSearch,
  versionAtTime,
} from "@varve/delta-protocol";
import type { TableContext } from "../context.ts";
import type { ReadScope } from "../scan/data-file.ts";
import { listLog, readActions } from "./log-files.ts";

/** Runs a search through commit times, reading each commit that it asks for. */
export async function searchTimes<Result>(
  context: TableContext,
  search: TimeSearch<Result>,
  signal: AbortSignal | undefined,
): Promise<Result> {
  let step = search.next(undefined);
  while (!step.done)
    step = search.next(inCommitTimestampOf(await readActions(context, commitName(step.value), signal)));
  return step.value;
}

/** The version for a time in epoch milliseconds. `latest` is the table's newest state, which says how commits are timed. */
export async function findVersionAt(
  latest: ReadScope,
  time: number,
  signal: AbortSignal | undefined,
  options?: TimeOptions,
): Promise<number> {
  const { context, config } = latest;
  return searchTimes(context, versionAtTime(await listLog(context, 0, signal), config, time, options), signal);
}
