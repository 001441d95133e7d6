import { checkOptions, hasCode, VarveError } from "@varve/base";
import { isJsonObject } from "@varve/columnar";
import { type AddFile, type Commit, commitInfoOf } from "@varve/delta-protocol";
import { checkRivals } from "../../commit/commit-loop.ts";
import type { Draft } from "../../commit/draft.ts";
import type { Handle } from "../../commit/handle.ts";
import { checkOwnFile } from "../../commit/own-actions.ts";
import {
  COMMIT_OPTIONS,
  type CommitOptions,
  type CommitResult,
  partitionParameter,
  transact,
} from "../../commit/transact.ts";
import { locate } from "../../context.ts";
import { invalidOption, wholeNumber } from "../../support/options.ts";
import { collect, mapAhead } from "../../support/streams.ts";
import { type WriteMetrics, writeMetrics } from "../../write/options.ts";
import { checkMessage, configOf, unpackActions } from "./portable.ts";
import { RESULT_FORMAT, type WriteFilesResult } from "./write-files.ts";

export interface CommitFilesOptions extends CommitOptions {
  /** How many tasks the job has; by default, as its plan says. Without either, their numbers and splits must show a loss. */
  readonly expectedTasks?: number | undefined;
}

interface Attempt {
  readonly files: readonly AddFile[];
  readonly rows: number;
}

/** The attempts at each task, in the order given. */
function attemptsByTask(results: readonly WriteFilesResult[]): Attempt[][] {
  if (!Array.isArray(results)) throw invalidOption("results", "a list of what writeFiles gave");
  const tasks = new Map<string, Attempt[]>();
  for (const result of results) {
    const shape = { planId: "string", task: "string", actions: "string", metrics: "object" } as const;
    checkMessage(result, RESULT_FORMAT, "writeFiles", shape);
    const { planId, task, actions, metrics } = result;
    if (planId !== results[0]!.planId)
      throw new VarveError("INVALID_VALUE", "The results come from different plans. Commit each plan's apart.", {
        task,
      });
    const files = unpackActions(actions, `the result of task ${task}`).flatMap(({ add }) => add ?? []);
    if (files.length !== metrics?.numFiles || !Number.isSafeInteger(metrics.numOutputRows))
      throw new VarveError("INVALID_VALUE", `The result of task ${task} is incomplete. Run the task again.`, { task });
    tasks.set(task, [...(tasks.get(task) ?? []), { files, rows: metrics.numOutputRows }]);
  }
  return [...tasks.values()];
}

/** Tasks that are given numbers have 0, 1, 2 and so on, up to the last of their scan's splits, unless one was lost. */
function refuseGaps(results: readonly WriteFilesResult[]): void {
  const numbers = new Set(results.filter(({ isNumbered }) => isNumbered).map(({ task }) => Number(task)));
  const count = results.reduce((most, { splits = 0 }) => Math.max(most, splits), numbers.size);
  for (let task = 0; task < count; task++) {
    if (numbers.has(task)) continue;
    const message =
      `The results have no task ${task}, though others are numbered. Nothing was changed; run any lost task again. ` +
      "If the job never had that task, pass expectedTasks.";
    throw new VarveError("INVALID_VALUE", message, { task: String(task) });
  }
}

/** Stops a second commit of one plan. `isRepeat` says that the first holds an attempt at each of these tasks. */
function refuseRepeat(planId: string, tasks: readonly Attempt[][], { version, actions }: Commit): void {
  const parameters = commitInfoOf(actions)?.operationParameters;
  if (!isJsonObject(parameters) || parameters.planId !== planId) return;
  const paths = new Set(actions.map(({ add }) => add?.path));
  const isRepeat = tasks.every((attempts) => attempts.some(({ files }) => files.every(({ path }) => paths.has(path))));
  const message = `Version ${version} has committed this plan, with other files. A plan commits once: make a new one for more rows.`;
  throw new VarveError("PLAN_ALREADY_COMMITTED", message, { version, planId, isRepeat });
}

/** A worker may have written to a disk of its own, or VACUUM may have taken the files of a very long job. */
async function checkPresent({ context, signal }: Draft, files: readonly AddFile[]): Promise<void> {
  const check = async ({ path, size }: AddFile, signal: AbortSignal): Promise<void> => {
    const { store, key } = await locate(context, path);
    if ((await store.head(key, { signal }))?.size === size) return;
    const message =
      `The file ${path} is not in the table at ${context.location} as its worker wrote it. ` +
      "Nothing was changed; check that every worker reaches the same storage, and run the task again.";
    throw new VarveError("FILE_NOT_FOUND", message, { path });
  };
  await collect(mapAhead(files, { width: 32, signal }, check));
}

/** Appends the files of the first attempt at each task, in one commit. Those of other attempts are left to VACUUM. */
export async function commitFiles(
  handle: Handle,
  results: readonly WriteFilesResult[],
  options: CommitFilesOptions,
): Promise<CommitResult<WriteMetrics>> {
  checkOptions("commitFiles", options, ["expectedTasks", ...COMMIT_OPTIONS]);
  const tasks = attemptsByTask(results);
  const [plan] = results;
  const expected = wholeNumber("expectedTasks", options.expectedTasks) ?? plan?.tasks;
  if (expected !== undefined && tasks.length !== expected) {
    const message = `The results cover ${tasks.length} tasks, not the expected ${expected}. Nothing was changed; run any lost task again.`;
    throw new VarveError("INVALID_VALUE", message, { expected, found: tasks.length });
  }
  const files = tasks.flatMap(([first]) => first!.files);
  const rows = tasks.reduce((sum, [first]) => sum + first!.rows, 0);
  const inspectRival = plan && ((winner: Commit): void => refuseRepeat(plan.planId, tasks, winner));
  try {
    return await transact(handle, options, async (draft) => {
      if (plan) {
        const planned = { version: plan.table.version, config: configOf(plan.table) };
        const append = { reads: {}, actions: files.map((add) => ({ add })) };
        await checkRivals(handle.log, planned, draft.base, append, { inspectRival, signal: draft.signal });
      }
      if (expected === undefined) refuseGaps(results);
      draft.addFiles(files.map((file) => checkOwnFile(draft, file)));
      await checkPresent(draft, files);
      const parameters = { mode: "Append", partitionBy: partitionParameter(draft), planId: plan?.planId };
      return { operation: "WRITE", parameters, metrics: writeMetrics(files, rows), inspectRival };
    });
  } catch (error) {
    if (!hasCode(error, "PLAN_ALREADY_COMMITTED") || !error.isRepeat) throw error;
    return { version: Number(error.version), committed: false, metrics: {}, warnings: [] };
  }
}
