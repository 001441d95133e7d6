import type { ConflictKind } from "@varve/base";
import { hasCode, VarveError } from "@varve/base";
import { concatBytes } from "@varve/columnar";
import {
  type Action,
  type Commit,
  type CommitInfo,
  checkConflicts,
  type FinishedCommit,
  finishCommit,
  type IcebergPointer,
  type IsolationLevel,
  isBlindAppend,
  isSameDefinition,
  ROW_TRACKING_DOMAIN,
  rowIdHighWaterMark,
  type StagedTransaction,
  serializeActions,
} from "@varve/delta-protocol";
import { TableState } from "../log/state.ts";
import type { TableLog } from "../log/table-log.ts";
import { backOff } from "../log-access/back-off.ts";
import type { Abortable } from "../support/options.ts";
import { pacer } from "../support/streams.ts";
import { VERSION } from "../version.ts";
import type { Draft } from "./draft.ts";
import type { Handle } from "./handle.ts";
import type { Landed } from "./hooks.ts";

/** What the history says of a commit. */
export interface Description {
  readonly operation: string;
  readonly parameters: Readonly<Record<string, string | undefined>>;
  readonly metrics: object;
  readonly userMetadata?: string | undefined;
  /** The caller named the files, so nothing is known of whether they were live or new. */
  readonly isStagedByHand?: boolean | undefined;
  /** Sees each rival commit before the conflict rules do, and may throw. */
  readonly inspectRival?: ((winner: Commit) => void) | undefined;
  /**
   * Gets a chance where the conflict rules refuse the commits after `base`, though none of those changed the table's
   * rules or what the draft claims. It makes the draft right for `latest`, or gives false.
   */
  readonly reconcile?: ((base: TableState, latest: TableState) => Promise<boolean>) | undefined;
  /** Runs as late as it can before each try at a version, and may throw. */
  readonly beforeAttempt?: (() => Promise<void>) | undefined;
}

/** Losing a race means that the table has moved on, so retries need no limit. This is for a store that hides the winner. */
const MAX_ATTEMPTS_WITHOUT_PROGRESS = 20;

function isolationOf({ context, config }: Draft): IsolationLevel {
  return (
    context.isolation ??
    (config.property("delta.isolationLevel") === "WriteSerializable" ? "WriteSerializable" : "Serializable")
  );
}

function commitInfoOf(
  draft: Draft,
  transaction: StagedTransaction,
  { operation, parameters, metrics, userMetadata, isStagedByHand }: Description,
): CommitInfo {
  const keepsRowIds = draft.config.isEnabled("rowTracking") && !isStagedByHand;
  return {
    operation,
    operationParameters: parameters,
    readVersion: draft.base?.version,
    isolationLevel: transaction.isolation,
    isBlindAppend: isBlindAppend(transaction),
    operationMetrics: Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, String(value)])),
    userMetadata,
    tags: keepsRowIds ? { "delta.rowTracking.preserved": "true" } : undefined,
    engineInfo: `Varve/${VERSION}`,
  };
}

function conflict(kind: ConflictKind, problem: string, cause?: unknown): VarveError {
  return new VarveError("COMMIT_CONFLICT", `${problem} Nothing was changed; run the operation again.`, { kind, cause });
}

/** Checks the transaction against every commit after `base`, up to `latest`. */
export async function checkRivals(
  log: TableLog,
  base: Pick<TableState, "version" | "config">,
  latest: TableState,
  transaction: StagedTransaction,
  { inspectRival, signal }: Pick<Description, "inspectRival"> & Abortable,
): Promise<void> {
  if (latest.replaces(base)) {
    throw conflict("metadataChanged", "The table was replaced by another meanwhile.");
  }
  let { config } = base;
  for (let version = base.version + 1; version <= latest.version; version++) {
    const winner = await log.commit(version, signal).catch((cause: unknown) => {
      throw hasCode(cause, "NOT_FOUND")
        ? conflict("historyExpired", `Version ${version} was committed and cleaned up meanwhile.`, cause)
        : cause;
    });
    inspectRival?.(winner);
    config = checkConflicts(transaction, config, winner);
  }
}

/** Gives the transaction that can follow `latest`, or throws the conflict. */
async function passRivals(
  log: TableLog,
  draft: Draft,
  transaction: StagedTransaction,
  [base, latest]: readonly [TableState, TableState],
  { inspectRival, reconcile }: Description,
): Promise<StagedTransaction> {
  const { signal } = draft;
  try {
    await checkRivals(log, base, latest, transaction, { inspectRival, signal });
    return transaction;
  } catch (error) {
    if (!hasCode(error, "COMMIT_CONFLICT") || reconcile === undefined || draft.identityMarks.size > 0) throw error;
    const claims = transaction.actions.filter(({ txn, domainMetadata }) => txn ?? domainMetadata);
    // Erased commits cannot be checked one by one, but what they led to can.
    if (error.kind === "historyExpired" && claims.length === 0) {
      if (latest.replaces(base) || !isSameDefinition(base.config, latest.config)) throw error;
    } else await checkRivals(log, base, latest, { reads: {}, actions: claims }, { signal });
    if (!(await reconcile(base, latest))) throw error;
    return { ...transaction, ...draft.staged(latest.config) };
  }
}

async function completeActions(
  draft: Draft,
  base: TableState | undefined,
  actions: readonly Action[],
  txnId: string,
  commitInfo: CommitInfo,
): Promise<FinishedCommit> {
  const { signal, context } = draft;
  const isTimed = [draft, base].some((scope) => scope?.config.isEnabled("inCommitTimestamp"));
  const tracking = base?.config.supports("rowTracking")
    ? (await base.domains(signal)).get(ROW_TRACKING_DOMAIN)
    : undefined;
  return finishCommit({
    version: (base?.version ?? -1) + 1,
    config: base?.config,
    actions,
    txnId,
    commitInfo,
    previousTimestamp: isTimed ? await base?.commitTime(signal) : undefined,
    rowIdHighWaterMark: rowIdHighWaterMark(tracking),
    now: context.environment.now(),
    isThroughCatalog: context.logSource.isCatalog,
  });
}

const ACTIONS_PER_STEP = 500;

/** The JSON of many thousands of files would hold the event loop, were it made at once. */
async function serializeInSteps(actions: readonly Action[], pace: () => Promise<void>): Promise<Uint8Array> {
  if (actions.length <= ACTIONS_PER_STEP) return serializeActions(actions);
  const parts: Uint8Array[] = [];
  for (let at = 0; at < actions.length; at += ACTIONS_PER_STEP) {
    await pace();
    parts.push(serializeActions(actions.slice(at, at + ACTIONS_PER_STEP)));
  }
  return concatBytes(parts);
}

/** Commits a draft, again and again for as long as it loses races that it does not conflict with. */
export function commit({ log, turns, hooks }: Handle, draft: Draft, description: Description): Promise<Landed> {
  const { context, signal } = draft;
  const pace = pacer(signal);
  let transaction: StagedTransaction = { ...draft.staged(), isolation: isolationOf(draft) };
  const commitInfo = commitInfoOf(draft, transaction, description);
  const txnId = context.environment.uuid();
  return turns.take(async () => {
    let base = draft.base;
    let triedVersion = -1;
    for (let attempt = 0, stalled = 0; stalled < MAX_ATTEMPTS_WITHOUT_PROGRESS; attempt++) {
      if (attempt > 0) await backOff(context, attempt - 1, signal);
      if (base && (attempt > 0 || !log.isFresh(base))) {
        const latest = await log.latest(signal);
        transaction = await passRivals(log, draft, transaction, [base, latest], description);
        base = latest;
      }
      const version = (base?.version ?? -1) + 1;
      if (transaction.actions.length > ACTIONS_PER_STEP) await pace();
      const { actions, config } = await completeActions(draft, base, transaction.actions, txnId, commitInfo);
      let iceberg: IcebergPointer | undefined;
      for (const { prepare } of config.hasUniForm ? hooks : [])
        iceberg ??= await prepare?.(
          TableState.after(context, base, { version, actions }, Promise.resolve(undefined)),
          signal,
        );
      const bytes = await serializeInSteps(actions, pace);
      await description.beforeAttempt?.();
      signal?.throwIfAborted();
      if (
        await context.committer.commit(version, bytes, {
          actions,
          before: base?.config,
          after: config,
          iceberg,
        })
      ) {
        // Without the file's time, the next refresh just loads the table afresh.
        const file = context.logSource.stat(version, undefined).catch(() => undefined);
        const state = TableState.afterOwn(context, base, { version, actions }, file);
        log.adopt(state, { version, actions });
        return { previous: base, state, isStagedByHand: description.isStagedByHand === true };
      }
      if (base === undefined) throw tableExists(context.entry?.name ?? context.location);
      stalled = version === triedVersion ? stalled + 1 : 0;
      triedVersion = version;
    }
    const message = `The store says that version ${triedVersion} is taken, but does not list it. Nothing was changed.`;
    throw new VarveError("STORAGE_FAILED", message, { version: triedVersion });
  });
}

export function tableExists(location: string, alternative = "pass ifNotExists or replace"): VarveError {
  return new VarveError("TABLE_EXISTS", `There is a table at ${location} already. Open it, or ${alternative}.`, {
    location,
  });
}

/** For the calls that make a table out of files that exist, and so have no way to open or replace one. */
export async function requireNoTable(log: TableLog, signal: AbortSignal | undefined): Promise<void> {
  if (await log.latestIfAny(signal)) throw tableExists(log.context.location, "choose another location");
}
