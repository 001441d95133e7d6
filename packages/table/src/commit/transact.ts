import { hasCode, type VarveError } from "@varve/base";
import { fileKey, MANIFEST_PROPERTY, manifestCannotExpress } from "@varve/delta-protocol";
import { type Expression, formatExpression } from "@varve/expressions";
import type { TableState } from "../log/state.ts";
import { invalidOption, LONG_OPTIONS, type LongOptions } from "../support/options.ts";
import { type AppTransaction, checkAppTransactions, isRepeat } from "./app-transactions.ts";
import { commit, type Description } from "./commit-loop.ts";
import { Draft } from "./draft.ts";
import type { Handle } from "./handle.ts";
import { type Landed, runHooks } from "./hooks.ts";

export interface CommitOptions extends LongOptions {
  /** Makes a repeat of this write do nothing. */
  readonly txn?: AppTransaction | readonly AppTransaction[] | undefined;
  /** Free text, shown in the history. */
  readonly userMetadata?: string | undefined;
}

export const COMMIT_OPTIONS = ["txn", "userMetadata", ...LONG_OPTIONS] as const;

export interface CommitResult<Metrics = Record<string, number>> {
  /** The new version; or, if nothing was committed, the one that was read. */
  readonly version: number;
  /** False in a dry run, when there was nothing to change, or when `txn` showed a repeat. */
  readonly committed: boolean;
  /** Under Spark's names. Empty for a repeat, which does no work. */
  readonly metrics: Partial<Metrics>;
  /** Failures after the commit, such as of a checkpoint. The write itself has succeeded. */
  readonly warnings: readonly VarveError[];
}

/** A new table, and the commit that made it. There is none if `ifNotExists` found a table there. */
export interface Created {
  readonly handle: Handle;
  readonly creation?: CommitResult;
}

export interface Outcome<Metrics> extends Omit<Description, "metrics" | "userMetadata"> {
  readonly metrics: Metrics;
  /** Commit even with nothing staged. */
  readonly always?: boolean | undefined;
}

/** A predicate as Spark's history shows it, without the values that were bound into it. */
export function describePredicate(where: Expression): string {
  return JSON.stringify([formatExpression(where, { hideBoundValues: true })]);
}

/** The partition columns as Spark's history shows them. */
export function partitionParameter(draft: Draft): string {
  return JSON.stringify(draft.config.metaData.partitionColumns);
}

function changesAnything({ actions, base, config }: Draft): boolean {
  return actions.length > 0 || config !== base?.config;
}

/** Manifests cannot begin while a file has a vector. The commit itself is checked only for those that it adds. */
async function checkManifestsCanBegin(draft: Draft): Promise<void> {
  const { base, config } = draft;
  if (config === base?.config || !base?.config.supports("deletionVectors")) return;
  if (!config.property(MANIFEST_PROPERTY) || base.config.property(MANIFEST_PROPERTY)) return;
  const removed = new Set(draft.actions.flatMap(({ remove }) => (remove ? fileKey(remove) : [])));
  for await (const { add } of draft.files())
    if (add.deletionVector && !removed.has(fileKey(add))) throw manifestCannotExpress("deletion vectors");
}

/** Runs `work` on a draft and commits what it stages. If it does not commit, the files that it wrote are removed. */
export async function finish<Metrics extends object>(
  handle: Handle,
  draft: Draft,
  { txn, userMetadata }: CommitOptions,
  work: (draft: Draft) => Promise<Outcome<Metrics>>,
): Promise<CommitResult<Metrics>> {
  const skipped = { version: draft.base?.version ?? -1, committed: false, warnings: [] };
  let landed: (Landed & { outcome: Outcome<Metrics> }) | undefined;
  let mayHaveLanded = false;
  try {
    if (userMetadata !== undefined && typeof userMetadata !== "string") throw invalidOption("userMetadata", "text");
    const txns = checkAppTransactions(txn);
    if (txns.length > 0 && isRepeat(txns, (await draft.base?.txns(draft.signal)) ?? new Map()))
      return { ...skipped, metrics: {} };
    const outcome = await work(draft);
    const lastUpdated = draft.context.environment.now();
    for (const { appId, version } of txns) draft.stage({ txn: { appId, version, lastUpdated } });
    if (draft.isDryRun || (!outcome.always && !changesAnything(draft))) return { ...skipped, metrics: outcome.metrics };
    await checkManifestsCanBegin(draft);
    landed = { ...(await commit(handle, draft, { ...outcome, userMetadata })), outcome };
  } catch (error) {
    mayHaveLanded = hasCode(error, "COMMIT_OUTCOME_UNKNOWN");
    throw error;
  } finally {
    if (!landed && !mayHaveLanded) await draft.newFiles.discard();
  }
  const warnings = await runHooks(handle.hooks, landed, draft.signal);
  return { version: landed.state.version, committed: true, metrics: landed.outcome.metrics, warnings };
}

export type Work<Metrics> = (draft: Draft & { readonly base: TableState }) => Promise<Outcome<Metrics>>;

/** One operation on the latest version, as one commit or none. */
export async function transact<Metrics extends object>(
  handle: Handle,
  options: CommitOptions,
  work: Work<Metrics>,
): Promise<CommitResult<Metrics>> {
  const draft = await Draft.begin(await handle.log.latest(options.signal), options);
  return finish(handle, draft, options, () => work(draft));
}
