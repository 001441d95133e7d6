import { VarveError } from "@varve/base";
import { fileKey } from "../actions/logical-file.ts";
import { canonicalPath } from "../actions/paths.ts";
import type { Action, AddFile, CommitInfo, MetaData } from "../actions/types.ts";
import { CATALOG_ID_PROPERTY } from "../config/catalog-managed.ts";
import { ROW_TRACKING_DOMAIN, rowTrackingDomain } from "../config/domains.ts";
import { checkIcebergPartitions } from "../config/iceberg-rules.ts";
import { TableConfig } from "../config/table-config.ts";
import { type Facts, invalidProperty } from "../errors.ts";
import { LogTail } from "../log/tail.ts";
import { recordCountOf } from "../stats/counts.ts";
import { checkObligations } from "./obligations.ts";

/** One attempt to commit. All but `actions`, `txnId` and `commitInfo` change after a lost race. */
export interface CommitAttempt {
  readonly version: number;
  /** The table at the version before, or undefined for version 0. */
  readonly config: TableConfig | undefined;
  readonly actions: readonly Action[];
  readonly now: number;
  /** Unique to the transaction, so that a commit whose outcome is unknown can be recognised. */
  readonly txnId: string;
  /** `operation`, `operationParameters`, `readVersion`, `isBlindAppend`, `userMetadata` and so on. */
  readonly commitInfo?: CommitInfo | undefined;
  /** Needed with in-commit timestamps: the previous commit's, or its file's modification time if it has none. */
  readonly previousTimestamp?: number | undefined;
  /** Needed if `config.supports("rowTracking")`: `rowIdHighWaterMark` at the version before. */
  readonly rowIdHighWaterMark?: bigint | undefined;
  /** Whether a catalog is to ratify it. Only then may the table be catalog-managed. */
  readonly isThroughCatalog?: boolean | undefined;
}

export interface FinishedCommit {
  readonly version: number;
  readonly actions: readonly Action[];
  /** The table once the commit lands. */
  readonly config: TableConfig;
  /** The in-commit timestamp, or else `now`. */
  readonly timestamp: number;
}

function invalidCommit(problem: string, facts: Facts = {}): VarveError {
  return new VarveError("INVALID_COMMIT", `The commit ${problem}. Nothing was written.`, facts);
}

function checkUnique(actions: readonly Action[]): void {
  const seen = new Set<string>();
  const once = (what: string): void => {
    if (seen.has(what)) throw invalidCommit(`has more than one ${what}`);
    seen.add(what);
  };
  for (const action of actions) {
    const { add, remove, metaData, protocol, txn, domainMetadata, cdc } = action;
    if (Object.keys(action).length !== 1 || !(add ?? remove ?? metaData ?? protocol ?? txn ?? domainMetadata ?? cdc)) {
      throw invalidCommit(`cannot take {${Object.keys(action).join(", ")}} as an action`);
    }
    const file = add ?? remove;
    if (file) once(`${add ? "add" : "remove"} of ${canonicalPath(file.path)}`);
    if (file) once(`action on ${fileKey(file)}`);
    if (metaData) once("metaData");
    if (protocol) once("protocol");
    if (txn) once(`txn for "${txn.appId}"`);
    if (txn && BigInt.asIntN(64, txn.version) !== txn.version) throw invalidCommit("has a txn version beyond 64 bits");
    if (domainMetadata) once(`action on the domain "${domainMetadata.domain}"`);
  }
}

function checkAdd(add: AddFile, partitionKeys: readonly string[], config: TableConfig): void {
  const { path, partitionValues } = add;
  if (path === "" || !Number.isSafeInteger(add.size) || add.size < 0 || !Number.isSafeInteger(add.modificationTime)) {
    throw invalidCommit(`adds "${path}" without a valid path, size and modification time`, { path });
  }
  if (partitionValues.size !== partitionKeys.length || !partitionKeys.every((key) => partitionValues.has(key))) {
    throw invalidCommit(`adds ${path} with other partition columns than [${partitionKeys.join(", ")}]`, { path });
  }
  if (add.deletionVector === undefined) return;
  if (!config.supports("deletionVectors"))
    throw invalidCommit("has a deletion vector, but the table lacks that feature", { path });
  if (recordCountOf(add) === undefined)
    throw invalidCommit(`gives ${path} a deletion vector without numRecords`, { path });
}

function checkManagement({ config: before, isThroughCatalog }: CommitAttempt, config: TableConfig): void {
  const wasManaged = before?.supports("catalogManaged");
  if (!wasManaged && !config.supports("catalogManaged")) return;
  const refuse = (message: string): VarveError =>
    new VarveError("UNSUPPORTED_FEATURE", message, { access: "write", feature: "catalogManaged" });
  if (!isThroughCatalog)
    throw refuse(
      "Only a catalog can commit to a table with the feature catalogManaged. Create the table by a uc:// name.",
    );
  if (!config.supports("catalogManaged"))
    throw refuse("A table cannot lose the feature catalogManaged. Copy its rows to another.");
  if (!config.isEnabled("inCommitTimestamp"))
    throw invalidProperty("delta.enableInCommitTimestamps", "must be true in a table that a catalog manages");
  const idOf = (table: TableConfig): string | undefined => table.metaData.configuration.get(CATALOG_ID_PROPERTY);
  if (before && idOf(before) !== idOf(config))
    throw invalidProperty(CATALOG_ID_PROPERTY, "is the catalog's, and cannot change");
}

function checkActions({ actions, config: before }: CommitAttempt, config: TableConfig): void {
  checkObligations(config, actions);
  if (before && before !== config) checkIcebergPartitions(before, config);
  const partitionKeys = config.partitionFields.map(({ name }) => config.physicalPath([name])[0]!);
  // As in Spark, the table as it was decides, so that one commit cannot both lift the guard and remove rows.
  const appendOnly = (before ?? config).property("delta.appendOnly");
  for (const { add, remove, domainMetadata } of actions) {
    if (add) checkAdd(add, partitionKeys, config);
    if (remove?.dataChange && appendOnly) {
      const message = "The table is append-only. To change or delete its rows, first set delta.appendOnly to false.";
      throw new VarveError("APPEND_ONLY", message, { path: remove.path });
    }
    if (domainMetadata && !config.supports("domainMetadata")) {
      throw invalidCommit("changes a domain, but the table lacks the feature domainMetadata");
    }
    if (domainMetadata?.domain === ROW_TRACKING_DOMAIN && (config.assignsRowIds || !domainMetadata.removed))
      throw invalidCommit("sets the row id high-water mark by hand");
  }
}

function assignRowIds(attempt: CommitAttempt, actions: readonly Action[]): Action[] {
  const owed = actions.some(({ add }) => add && add.baseRowId === undefined);
  if (owed && attempt.rowIdHighWaterMark === undefined && attempt.config?.supports("rowTracking")) {
    throw invalidCommit("needs the row id high-water mark");
  }
  const before = attempt.rowIdHighWaterMark ?? -1n;
  let mark = before;
  const assigned = actions.map((action): Action => {
    const { add } = action;
    if (add === undefined) return action;
    const defaultRowCommitVersion = add.defaultRowCommitVersion ?? attempt.version;
    if (add.baseRowId !== undefined) return { add: { ...add, defaultRowCommitVersion } };
    const rows = recordCountOf(add);
    if (rows === undefined)
      throw invalidCommit(`adds ${add.path} without numRecords, which row ids need`, { path: add.path });
    const baseRowId = mark + 1n;
    mark += BigInt(rows);
    return { add: { ...add, baseRowId, defaultRowCommitVersion } };
  });
  if (mark >= 2n ** 63n) throw invalidCommit("runs out of row ids");
  // Files that come with their ids, as in a clone, must lie under the mark too.
  if (attempt.config === undefined) {
    for (const { add } of assigned) {
      const last = add ? add.baseRowId! + BigInt(recordCountOf(add) ?? 0) - 1n : mark;
      if (last > mark) mark = last;
    }
  }
  return mark === before ? assigned : [...assigned, { domainMetadata: rowTrackingDomain(mark) }];
}

/** The metadata with a record of when in-commit timestamps began, which only a table older than they are has. */
function withEnablement(metaData: MetaData, attempt: CommitAttempt, timestamp: number | undefined): MetaData {
  const configuration = new Map(metaData.configuration);
  const began = { Version: attempt.version, Timestamp: timestamp };
  for (const [suffix, value] of Object.entries(began)) {
    const key = `delta.inCommitTimestampEnablement${suffix}`;
    const { config } = attempt;
    const text = config?.isEnabled("inCommitTimestamp") ? config.metaData.configuration.get(key) : String(value);
    if (timestamp === undefined || config === undefined || text === undefined) configuration.delete(key);
    else configuration.set(key, text);
  }
  return { ...metaData, configuration };
}

/**
 * Checks staged actions and completes them for one attempt: `commitInfo` first, timestamps, and row ids.
 * @throws {VarveError} INVALID_COMMIT, APPEND_ONLY or UNSUPPORTED_FEATURE.
 */
export function finishCommit(attempt: CommitAttempt): FinishedCommit {
  const { version, now, txnId, previousTimestamp } = attempt;
  attempt.config?.checkWritable();
  checkUnique(attempt.actions);
  const staged = LogTail.after(version - 1).extend(attempt);
  if (attempt.config === undefined && !(staged.protocol && staged.metaData)) {
    throw invalidCommit("creates a table without both a protocol and a metaData action");
  }
  let config = staged.config([], attempt.config, true);
  config.checkWritable();
  checkManagement(attempt, config);
  checkActions(attempt, config);

  let inCommitTimestamp: number | undefined;
  if (config.isEnabled("inCommitTimestamp")) {
    if (version > 0 && previousTimestamp === undefined) throw invalidCommit("needs the previous commit's timestamp");
    inCommitTimestamp = Math.max(now, (previousTimestamp ?? -Infinity) + 1);
  }
  const enables = inCommitTimestamp !== undefined && !attempt.config?.isEnabled("inCommitTimestamp");
  const head: Action[] = staged.protocol ? [{ protocol: staged.protocol }] : [];
  if (staged.metaData !== undefined || enables) {
    config = new TableConfig(config.protocol, withEnablement(config.metaData, attempt, inCommitTimestamp));
    head.push({ metaData: config.metaData });
  }
  const rest = attempt.actions.filter(({ protocol, metaData }) => !protocol && !metaData);
  const timestamp = inCommitTimestamp ?? now;
  const own = { inCommitTimestamp, timestamp };
  const commitInfo = { ...own, ...attempt.commitInfo, ...own, txnId };
  const actions = [{ commitInfo }, ...head, ...(config.assignsRowIds ? assignRowIds(attempt, rest) : rest)];
  return { version, actions, config, timestamp };
}
