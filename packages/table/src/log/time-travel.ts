import { type Abortable, epochMilliseconds, type Instant, invalidOption, versionOption } from "../support/options.ts";
import { findVersionAt } from "./commit-times.ts";
import type { TableState } from "./state.ts";
import type { TableLog } from "./table-log.ts";

export interface VersionOptions {
  readonly version?: number | bigint | undefined;
  /** Picks the last commit at or before it. A time outside the table's history is refused, as in Spark. */
  readonly timestamp?: Instant | undefined;
}

/** The state that a version or a time names; with neither, the latest. */
export async function loadVersion(
  log: TableLog,
  { version, timestamp, signal }: VersionOptions & Abortable,
): Promise<TableState> {
  if (timestamp === undefined)
    return version === undefined ? log.latest(signal) : log.at(versionOption("version", version), signal);
  if (version !== undefined) throw invalidOption("timestamp", "left out when version is given");
  const time = epochMilliseconds("timestamp", timestamp, log.context.timeZone);
  return log.at(await findVersionAt(await log.latest(signal), time, signal), signal);
}
