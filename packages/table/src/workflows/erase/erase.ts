// Removes rows from everything that a table stores. Each step is safe to repeat, so a second run ends what a crash left.
import { checkOptions, VarveError, type Wording } from "@varve/base";
import { type Commit, ERASED_AT_PROPERTY, isErased, logFiles, setProperties } from "@varve/delta-protocol";
import type { ExpressionInput } from "@varve/expressions";
import type { DryRun } from "../../commit/draft.ts";
import type { Handle } from "../../commit/handle.ts";
import { transactAndRetry } from "../../commit/rerun.ts";
import type { CommitResult } from "../../commit/transact.ts";
import { joinVectors } from "../../edit/join-vectors.ts";
import { writeCheckpoint } from "../../log/checkpoint-writer.ts";
import { expiredIcebergFiles, updateIceberg } from "../../log/iceberg.ts";
import { generateManifests, hasManifests } from "../../log/manifests.ts";
import type { TableState } from "../../log/state.ts";
import type { TableLog } from "../../log/table-log.ts";
import { requireUpkeep } from "../../log-access/catalogs.ts";
import { tombstonesOf } from "../../operations/vacuum/needed-files.ts";
import { bindFilter } from "../../scan/skipping.ts";
import { flag, invalidOption, LONG_OPTIONS, type LongOptions, requiredWhere } from "../../support/options.ts";
import { filesFrom, findOldFiles, lonelyChecksums } from "./old-files.ts";
import { clearLogBefore, listWholeLog } from "./old-log.ts";
import { type RewriteMetrics, rewriteWithout } from "./rewrite.ts";

type Signal = AbortSignal | undefined;

export interface ErasePlan {
  /** How many of the latest version's rows match. */
  readonly rows: number;
  /** How many of its files are written again: those that hold a match, or have a deletion vector. */
  readonly files: number;
  /** No version in this range can be read afterwards, nor its changes. Those that land meanwhile go too. */
  readonly lostVersions: { readonly first: number; readonly last: number };
}

export interface EraseOptions extends LongOptions, DryRun {
  readonly where: ExpressionInput;
  /** The table's history is lost, so this must be true, or a function that is given the plan and gives true. */
  readonly confirm?: boolean | ((plan: ErasePlan) => boolean | Promise<boolean>) | undefined;
}

export interface EraseResult extends ErasePlan {
  /** False in a dry run. */
  readonly erased: boolean;
  /** The first version that can be read now; in a dry run, the latest. */
  readonly version: number;
  readonly warnings: readonly VarveError[];
}

/** A change of this property makes every write under way conflict, so that its uncommitted files can be deleted. */
const FENCE_PROPERTY = "varve.erasureFence";
const DELETES_AT_ONCE = 1000;

/** The first commit that the log still has whole. The erased ones come before all others. */
async function firstVersion(log: TableLog, signal: Signal): Promise<number> {
  const versions = logFiles(await log.context.logSource.list(0, signal)).flatMap(({ kind, version }) =>
    kind === "commit" ? version : [],
  );
  let [low, high] = [0, versions.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isErased((await log.commit(versions[middle]!, signal)).actions)) low = middle + 1;
    else high = middle;
  }
  return versions[low] ?? 0;
}

function notConfirmed({ rows, lostVersions: { first, last } }: ErasePlan): VarveError {
  const message: Wording = (spell) =>
    `Erasing ${rows} row${rows === 1 ? "" : "s"} also ends the table's history: versions ${first} to ${last} could no longer be read or restored. ` +
    `Nothing was changed. To go on, give ${spell("confirm")}.`;
  return new VarveError("NOT_CONFIRMED", message, { first, last });
}

/** Commits the version with which history will begin. It names no file, so it holds no value. */
async function markEnd(
  handle: Handle,
  needsFence: boolean,
  signal: Signal,
): Promise<{ version: number; warnings: readonly VarveError[] }> {
  return transactAndRetry(handle, { signal, retries: Number.POSITIVE_INFINITY }, async (draft) => {
    // Another writer's clock may be ahead, and its tombstones must go too.
    const now = Math.max(Math.ceil(draft.context.environment.now()), await lastRemoval(draft.base, signal));
    const properties = new Map([[ERASED_AT_PROPERTY, String(now)]]);
    if (needsFence) properties.set(FENCE_PROPERTY, String(draft.base.version + 1));
    draft.config = setProperties(draft.config, properties, draft.changeContext);
    const inspectRival = ({ version, actions }: Commit): void => {
      if (!actions.some(({ remove }) => (remove?.deletionTimestamp ?? 0) > now)) return;
      throw new VarveError("COMMIT_CONFLICT", `Version ${version} removed files meanwhile.`, {
        kind: "concurrentDeleteRead",
        version,
      });
    };
    return { operation: "ERASE", parameters: {}, metrics: {}, always: true, inspectRival };
  });
}

async function lastRemoval(state: TableState, signal: Signal): Promise<number> {
  let last = 0;
  for await (const removes of state.streamReplay(signal, (replay) => tombstonesOf(replay, signal)))
    for (const { deletionTimestamp = 0 } of removes) last = Math.max(last, deletionTimestamp);
  return last;
}

async function deleteFiles(
  { context }: TableState,
  names: readonly string[],
  { signal, onProgress }: LongOptions,
): Promise<void> {
  for (let start = 0; start < names.length; start += DELETES_AT_ONCE) {
    const keys = names.slice(start, start + DELETES_AT_ONCE).map((name) => context.root + name);
    await context.store.delete(keys, { signal });
    onProgress?.({ phase: "delete", rows: 0, files: start + keys.length, totalFiles: names.length });
  }
}

/** Ends the history, and deletes what only it needed. Gives the version with which it now begins. */
async function endHistory(
  handle: Handle,
  options: LongOptions,
): Promise<{ version: number; warnings: readonly VarveError[] }> {
  const { log } = handle;
  const { context } = log;
  const { signal } = options;
  const logBefore = await listWholeLog(context, signal);
  const old = await findOldFiles(log, signal);
  const marked = await markEnd(handle, old.hasStrays, signal);
  const first = await writeCheckpoint(await log.at(marked.version, signal), signal);
  log.adopt(first);
  await clearLogBefore(first, logBefore, signal);
  // Only now can no RESTORE begin that would bring an old file back.
  const needed = await filesFrom(log, first, signal);
  const latest = await log.latest(signal);
  await updateIceberg(log, latest);
  if (latest.config.mappingMode === "none" && (await hasManifests(context))) await generateManifests(latest);
  const iceberg = await expiredIcebergFiles(latest, Number.POSITIVE_INFINITY, signal);
  await deleteFiles(
    first,
    [...old.names.filter((name) => !needed.has(name)), ...iceberg.map(({ name }) => name)],
    options,
  );
  await deleteFiles(first, await lonelyChecksums(context, signal), { signal });
  await context.store.removeEmptyFolders?.(context.root, (folder) => folder.includes("="));
  context.cache?.clear();
  return marked;
}

export async function erase(handle: Handle, options: EraseOptions): Promise<EraseResult> {
  checkOptions("erase", options, ["where", "confirm", "dryRun", ...LONG_OPTIONS]);
  const { log } = handle;
  const { signal, onProgress, confirm = false } = options;
  const where = requiredWhere(options);
  const dryRun = flag("dryRun", options.dryRun);
  if (typeof confirm !== "boolean" && typeof confirm !== "function")
    throw invalidOption("confirm", "true, or a function");
  if (log.context.store.list === undefined) {
    const message = `Erasing must list ${log.context.location}, which its store cannot do. Open the table by its bucket's URL.`;
    throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: "listing" });
  }
  for (const upkeep of ["rewriteData", "deleteData", "deleteLog"] as const)
    await requireUpkeep(log.context, upkeep, signal);
  const rewrite = (dryRun: boolean): Promise<CommitResult<RewriteMetrics>> => {
    const settings = { signal, onProgress, dryRun };
    return transactAndRetry(handle, settings, async (draft) => ({
      operation: "ERASE",
      parameters: {},
      metrics: await rewriteWithout(draft, bindFilter(draft, where)),
      reconcile: (base, latest) => joinVectors(draft, base, latest),
    }));
  };
  const first = await firstVersion(log, signal);
  const planOf = ({ metrics }: CommitResult<RewriteMetrics>, last: number): ErasePlan => ({
    rows: metrics.numErasedRows!,
    files: metrics.numRemovedFiles!,
    lostVersions: { first, last },
  });
  if (dryRun || confirm !== true) {
    const tried = await rewrite(true);
    const plan = planOf(tried, tried.version);
    if (dryRun) return { ...plan, erased: false, version: tried.version, warnings: [] };
    if (typeof confirm !== "function" || (await confirm(plan)) !== true) throw notConfirmed(plan);
  }
  const rewritten = await rewrite(false);
  const { version, warnings } = await endHistory(handle, options);
  return { ...planOf(rewritten, version - 1), erased: true, version, warnings: [...rewritten.warnings, ...warnings] };
}
