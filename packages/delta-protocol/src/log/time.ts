import { checkOptions, VarveError } from "@varve/base";
import type { TableConfig } from "../config/table-config.ts";
import { corruptLog } from "../errors.ts";
import { type ListedFile, logFiles } from "./names.ts";
import { earliestVersion } from "./segment.ts";

/** Each listed commit's modification time, made strictly increasing, by version. */
export function commitFileTimes(listing: Iterable<ListedFile>): Map<number, number> {
  const times = new Map<number, number>();
  let previous = -Infinity;
  for (const file of logFiles(listing)) {
    if (file.kind !== "commit") continue;
    previous = Math.max(file.modifiedAt, previous + 1);
    times.set(file.version, previous);
  }
  return times;
}

/**
 * A search that may need in-commit timestamps. Each value that it yields is a version: read that commit,
 * and pass `inCommitTimestampOf(actions)` to `next`. It asks for a logarithmic number of them.
 */
export type TimeSearch<Result> = Generator<number, Result, number | undefined>;

/** Commit times, from files or from commits as the latest version's configuration says. */
export class CommitClock {
  readonly #fileTimes: ReadonlyMap<number, number>;
  readonly #inCommitFrom: number;
  readonly #enabledAt: number | undefined;
  readonly versions: readonly number[];

  constructor(listing: readonly ListedFile[], latest: TableConfig, firstVersion = 0) {
    this.#fileTimes = commitFileTimes(listing);
    this.#inCommitFrom = latest.inCommitTimestampsFrom ?? Infinity;
    this.#enabledAt = latest.inCommitTimestampsFrom
      ? latest.property("delta.inCommitTimestampEnablementTimestamp")
      : undefined;
    this.versions = [...this.#fileTimes.keys()].filter((version) => version >= firstVersion);
  }

  *timeOf(version: number): TimeSearch<number> {
    if (version < this.#inCommitFrom) return this.#fileTimes.get(version)!;
    const time = yield version;
    if (time === undefined) throw corruptLog(`version ${version} has no inCommitTimestamp`, { version });
    return time;
  }

  /** How many of `versions` come up to and including the last one at or before a time. */
  *countUpTo(timestamp: number): TimeSearch<number> {
    // A copied table has new file times, so the two kinds of time are not ordered against each other.
    const found = this.versions.findIndex((version) => version >= this.#inCommitFrom);
    const split = found < 0 ? this.versions.length : found;
    let [low, high] = [0, this.versions.length];
    if (split > 0 && found >= 0) {
      const enabledAt = this.#enabledAt ?? (yield* this.timeOf(this.versions[split]!));
      [low, high] = timestamp >= enabledAt ? [split, high] : [0, split];
    }
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((yield* this.timeOf(this.versions[middle]!)) <= timestamp) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export interface TimeOptions {
  /** "atOrBefore" (the default) is for time travel and a range's end, "atOrAfter" for a range's start. */
  readonly pick?: "atOrBefore" | "atOrAfter" | undefined;
  /** Lets "atOrBefore" give the latest version for a time after it, which Spark's time travel refuses. */
  readonly allowLater?: boolean | undefined;
}

/**
 * Finds the version for a time in milliseconds, given a listing of the whole log and the latest configuration.
 * @throws {VarveError} TIMESTAMP_OUT_OF_RANGE for a time outside the history.
 */
export function* versionAtTime(
  listing: readonly ListedFile[],
  latest: TableConfig,
  timestamp: number,
  options: TimeOptions = {},
): TimeSearch<number> {
  checkOptions("versionAtTime", options, ["pick", "allowLater"]);
  const { pick = "atOrBefore" } = options;
  if (pick !== "atOrBefore" && pick !== "atOrAfter") {
    throw new VarveError("INVALID_OPTION", 'pick must be "atOrBefore" or "atOrAfter".', { option: "pick" });
  }
  const clock = new CommitClock(listing, latest, earliestVersion(listing));
  const { versions } = clock;
  const outside = (side: string, version?: number, limit?: number): VarveError => {
    const iso = (millis: number): string => new Date(millis).toJSON() ?? String(millis);
    const remedy = limit === undefined ? "Choose a version instead" : `Version ${version} is from ${iso(limit)}`;
    const message = `${iso(timestamp)} is ${side} the table's history. ${remedy}.`;
    return new VarveError("TIMESTAMP_OUT_OF_RANGE", message, { timestamp, version, limit });
  };
  const [first, last] = [versions[0], versions.at(-1)];
  if (first === undefined || last === undefined || Number.isNaN(timestamp)) throw outside("not in");
  if (pick === "atOrAfter") {
    const version = versions[yield* clock.countUpTo(Math.ceil(timestamp) - 1)];
    if (version === undefined) throw outside("after", last, yield* clock.timeOf(last));
    // Commits before the first may have been cleaned up, and a range must not lose them in silence.
    if (version === first && first > 0) {
      const time = yield* clock.timeOf(first);
      if (timestamp < time) throw outside("before", first, time);
    }
    return version;
  }
  const version = versions[(yield* clock.countUpTo(timestamp)) - 1];
  if (version === undefined) throw outside("before", first, yield* clock.timeOf(first));
  if (version === last && !options.allowLater) {
    const time = yield* clock.timeOf(last);
    if (Math.floor(timestamp) > time) throw outside("after", last, time);
  }
  return version;
}
