// A commit that lost its end at a line break is still valid JSON. These are the signs that it leaves in itself.
import { isJsonObject } from "@varve/columnar";
import { commitInfoOf } from "../actions/json.ts";
import type { Action } from "../actions/types.ts";

const ADDED = [
  "numFiles",
  "numAddedFiles",
  "numTargetFilesAdded",
  "numRestoredFiles",
  "numConvertedFiles",
  "numDeletionVectorsAdded",
  "numTargetDeletionVectorsAdded",
];
const REMOVED = ["numRemovedFiles", "numTargetFilesRemoved"];
const CHANGES = ["numAddedChangeFiles", "numTargetChangeFilesAdded"];

/** A commit's info may hold any JSON anywhere. */
function textOf(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

function metricOf(actions: readonly Action[], name: string): number {
  const metrics = commitInfoOf(actions)?.operationMetrics;
  return Number(textOf(isJsonObject(metrics) ? metrics[name] : undefined) || Number.NaN);
}

const isVarves = (actions: readonly Action[]): boolean =>
  textOf(commitInfoOf(actions)?.engineInfo).startsWith("Varve/");

function lacksChangeFiles(actions: readonly Action[]): boolean {
  return isVarves(actions) && CHANGES.some((name) => metricOf(actions, name) > actions.filter(({ cdc }) => cdc).length);
}

function countsMoreFiles(actions: readonly Action[]): boolean {
  const exceeds = (names: readonly string[], held: number): boolean =>
    names.some((name) => metricOf(actions, name) > held);
  return (
    lacksChangeFiles(actions) ||
    exceeds(ADDED, actions.filter(({ add, cdc }) => add ?? cdc).length) ||
    exceeds(REMOVED, actions.filter(({ remove }) => remove).length)
  );
}

/** Whether a commit is empty, or lacks files that its own metrics count. Only a checksum can clear it of that. */
export function isEvidentlyCut(actions: readonly Action[]): boolean {
  if (actions.length === 0) return true;
  if (!countsMoreFiles(actions)) return false;
  if (isVarves(actions)) return true;
  // Spark also counts the empty files that it leaves out of a commit.
  return !actions.some(({ add, remove }) => add ?? remove) && metricOf(actions, "numOutputRows") !== 0;
}

/**
 * Whether a commit has lost what a checksum's totals may not miss: its change files, or all of its files, since those
 * that it added can have the same number and size as those that it removed.
 */
export function isCutBeyondTotals(actions: readonly Action[]): boolean {
  if (actions.some(({ add, remove, cdc }) => add ?? remove ?? cdc)) return lacksChangeFiles(actions);
  return actions.length > 0 && isEvidentlyCut(actions);
}

/** Whether a commit is worth checking against a checksum: it counts more files than it holds, or does nothing. */
export function mayBeCut(actions: readonly Action[]): boolean {
  if (countsMoreFiles(actions)) return true;
  if (actions.some((action) => !("commitInfo" in action) && !action.protocol)) return false;
  const { operation, operationMetrics: metrics } = commitInfoOf(actions) ?? {};
  return !textOf(operation).startsWith("VACUUM") && !(isJsonObject(metrics) && Object.keys(metrics).length > 0);
}
