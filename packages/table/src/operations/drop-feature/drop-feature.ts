import { checkOptions, VarveError } from "@varve/base";
import { concernsReaders, droppableFeature, type Feature, withoutFeature } from "@varve/delta-protocol";
import type { Handle } from "../../commit/handle.ts";
import { COMMIT_OPTIONS, type CommitOptions, type CommitResult, transact } from "../../commit/transact.ts";
import { writeCheckpoint } from "../../log/checkpoint-writer.ts";
import { deleteExpiredLogs, firstKeptVersion } from "../../log/cleanup.ts";
import type { TableState } from "../../log/state.ts";
import type { TableLog } from "../../log/table-log.ts";
import { requireUpkeep } from "../../log-access/catalogs.ts";
import { flag, invalidOption } from "../../support/options.ts";
import { CLEANUP_OPERATION, historyUses, removeTraces } from "./traces.ts";

export interface DropFeatureOptions extends CommitOptions {
  /**
   * Deletes the history that needs the feature, where otherwise `checkpointProtection` would guard it and keep older
   * writers out. That history must be a day old.
   */
  readonly truncateHistory?: boolean | undefined;
}

type Signal = AbortSignal | undefined;

async function checkpointLatest(log: TableLog, signal: Signal): Promise<void> {
  const state = await log.latest(signal);
  if (state.checkpointVersion < state.version) log.adopt(await writeCheckpoint(state, signal));
}

/** Deletes the log up to a checkpoint from which the feature is not needed, and otherwise nothing. */
async function truncateHistory(log: TableLog, state: TableState, feature: Feature, signal: Signal): Promise<void> {
  const { context, config } = state;
  const required = config.property("delta.dropFeatureTruncateHistory.retentionDuration");
  const cutoff = context.environment.now() - required;
  const first = await firstKeptVersion(state, cutoff, signal);
  const isNeeded =
    feature === "checkpointProtection"
      ? first < config.property("delta.requireCheckpointProtectionBeforeVersion")
      : await historyUses(await log.at(first, signal), state.version, feature, signal);
  if (!isNeeded) return void (await deleteExpiredLogs(state, signal, cutoff));
  await checkpointLatest(log, signal);
  const message =
    `The table no longer uses ${feature}, but versions that do may still be being read. ` +
    `Run this again after ${new Date(context.environment.now() + required).toISOString()}, when they can be deleted.`;
  throw new VarveError("RETENTION_TOO_SHORT", message, { retention: 0, required });
}

export async function dropFeature(handle: Handle, name: string, options: DropFeatureOptions): Promise<CommitResult> {
  checkOptions("dropFeature", options, ["truncateHistory", ...COMMIT_OPTIONS]);
  if (typeof name !== "string") throw invalidOption("feature", "text");
  const truncates = flag("truncateHistory", options.truncateHistory);
  const { signal, onProgress } = options;
  const { log } = handle;
  const feature = droppableFeature((await log.latest(signal)).config, name);
  const guardsHistory = feature === "checkpointProtection";
  if (truncates ? !concernsReaders(feature) && !guardsHistory : guardsHistory)
    throw invalidOption("truncateHistory", `${truncates ? "left out" : "true"} for the feature ${feature}`);
  if (truncates) await requireUpkeep(log.context, "deleteLog", signal);
  const parameters = { featureName: feature, truncateHistory: String(truncates) };

  const cleanup = await transact(handle, { signal, onProgress }, async (draft) => {
    await removeTraces(draft, feature);
    return { operation: CLEANUP_OPERATION, parameters, metrics: {} };
  });
  const drop = await transact(handle, options, async (draft) => {
    const { base } = draft;
    const rivalAt = (version: number): VarveError => {
      const message = `Version ${version} was committed meanwhile, and may use ${feature}. The feature is still there; drop it again.`;
      return new VarveError("COMMIT_CONFLICT", message, { kind: "protocolChanged", version });
    };
    if (base.version > cleanup.version) await removeTraces(draft, droppableFeature(base.config, name));
    if (draft.config !== base.config || draft.actions.length > 0) throw rivalAt(base.version);
    if (truncates) await truncateHistory(log, base, feature, signal);
    draft.config = withoutFeature(
      base.config,
      feature,
      concernsReaders(feature) && !truncates ? base.version + 1 : undefined,
    );
    const inspectRival = ({ version }: { version: number }): never => {
      throw rivalAt(version);
    };
    return { operation: "DROP FEATURE", parameters, metrics: {}, inspectRival };
  });
  const warnings = [...cleanup.warnings, ...drop.warnings];
  if (!concernsReaders(feature) || !drop.committed) return { ...drop, warnings };
  // A reader without the feature must be able to start from here, and never meet the commits before.
  await log
    .at(drop.version, undefined)
    .then((state) => writeCheckpoint(state, undefined))
    .then(
      (state) => log.adopt(state),
      (cause: unknown) => {
        const message = `Version ${drop.version} drops ${feature}, but its checkpoint failed. Engines without the feature need one: run checkpoint.`;
        warnings.push(new VarveError("CHECKPOINT_FAILED", message, { version: drop.version, cause }));
      },
    );
  return { ...drop, warnings };
}
