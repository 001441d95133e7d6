import { checkOptions, hasCode } from "@varve/base";
import { formatTimestamp, isJsonObject, JsonNumber, type JsonValue } from "@varve/columnar";
import { commitFileTimes, commitInfoOf, inCommitTimestampOf } from "@varve/delta-protocol";
import { isTimedInCommit, untimedVersions } from "../log/commit-times.ts";
import { readCommit } from "../log/commits.ts";
import type { TableLog } from "../log/table-log.ts";
import { type Abortable, wholeNumber } from "../support/options.ts";
import { collect, mapAhead } from "../support/streams.ts";

export interface HistoryOptions extends Abortable {
  /** The most entries to give, from the newest. */
  readonly limit?: number | undefined;
}

/** One commit: its version and time, and whatever its writer put in `commitInfo`. Safe for JSON.stringify. */
export interface HistoryEntry {
  readonly version: number;
  /** The time that time travel goes by, as ISO text in UTC; the writer's own where the server gives none. */
  readonly timestamp: string;
  readonly operation?: string;
  readonly operationParameters?: Readonly<Record<string, unknown>>;
  readonly operationMetrics?: Readonly<Record<string, unknown>>;
  readonly userMetadata?: string;
  readonly engineInfo?: string;
  readonly [field: string]: unknown;
}

function plain(value: JsonValue | undefined): unknown {
  if (typeof value === "bigint" || value instanceof JsonNumber) return value.toString();
  if (Array.isArray(value)) return value.map(plain);
  return isJsonObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, plain(inner)]))
    : value;
}

export async function readHistory(log: TableLog, options: HistoryOptions): Promise<HistoryEntry[]> {
  checkOptions("history", options, ["limit", "signal"]);
  const { signal } = options;
  const limit = wholeNumber("limit", options.limit);
  const { context, config } = await log.latest(signal);
  const listing = await context.logSource.list(0, signal);
  const fileTimes = commitFileTimes(listing);
  const untimed = untimedVersions({ context, config }, listing);
  const versions = [...fileTimes.keys()].reverse().slice(0, limit);
  const entryOf = async (version: number, signal: AbortSignal): Promise<HistoryEntry[]> => {
    try {
      const actions = await readCommit(context, version, signal);
      const inCommit = isTimedInCommit(config, version) ? inCommitTimestampOf(actions) : undefined;
      const { version: _version, timestamp: stated, ...info } = commitInfoOf(actions) ?? {};
      const byWriter = untimed.has(version) && Number.isSafeInteger(stated) ? Number(stated) : undefined;
      const timestamp = formatTimestamp(BigInt(inCommit ?? byWriter ?? fileTimes.get(version)!), "milli", true);
      return [{ version, timestamp, ...(plain(info) as object) }];
    } catch (error) {
      // Log cleanup has removed it since the listing, so it is history no longer.
      if (hasCode(error, "NOT_FOUND")) return [];
      throw error;
    }
  };
  return (await collect(mapAhead(versions, { width: 16, signal }, entryOf))).flat();
}

/** Spark's names for what a commit did to rows, and delta-rs's. */
const VERBS = [
  ["inserted", "numTargetRowsInserted", "num_target_rows_inserted"],
  ["updated", "numUpdatedRows", "numTargetRowsUpdated", "num_updated_rows", "num_target_rows_updated"],
  ["deleted", "numDeletedRows", "numTargetRowsDeleted", "num_deleted_rows", "num_target_rows_deleted"],
] as const;

/** What a commit did, in a few words, such as "3 updated, 1 deleted". */
export function summarizeCommit({ operation, operationMetrics }: HistoryEntry): string {
  const countOf = (...names: string[]): number =>
    Number(names.map((name) => operationMetrics?.[name]).find((value) => value !== undefined) ?? 0);
  const written = operation === "MERGE" ? 0 : countOf("numOutputRows", "num_added_rows");
  const rows = [["written", written] as const, ...VERBS.map(([verb, ...names]) => [verb, countOf(...names)] as const)]
    .filter(([, count]) => count > 0)
    .map(([verb, count]) => `${count.toLocaleString("en")} ${verb}`);
  const [removed, added] = [
    countOf("numRemovedFiles", "numFilesRemoved"),
    countOf("numAddedFiles", "numFilesAdded", "numRestoredFiles"),
  ];
  return rows.join(", ") || (removed + added > 0 ? `files: ${removed} removed, ${added} added` : "");
}
