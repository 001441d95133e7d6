import { checkOptions, VarveError } from "@varve/base";
import type { ColumnPath } from "@varve/columnar";
import type { TableConfig } from "@varve/delta-protocol";
import { Draft } from "../../commit/draft.ts";
import { stageRows } from "../../commit/stage-rows.ts";
import { chooseKernels } from "../../context.ts";
import type { TableState } from "../../log/state.ts";
import { type Abortable, invalidOption, type LongOptions, takeOptions, wholeNumber } from "../../support/options.ts";
import { takeInput, type WriteInput } from "../../write/input.ts";
import type { WriteMetrics, WriteOptions } from "../../write/options.ts";
import { RowRules } from "../../write/rules.ts";
import {
  checkMessage,
  type PortableTable,
  packActions,
  packTable,
  unpackTable,
  WORKER_OPTIONS,
  type WorkerOptions,
} from "./portable.ts";
import { splitCountOf } from "./read-split.ts";

const PLAN_FORMAT = "varve.plan.1";
export const RESULT_FORMAT = "varve.result.1";

/** What workers need to write files for one commit, as plain JSON. Pass it on unchanged. */
export interface WritePlan {
  readonly format: typeof PLAN_FORMAT;
  readonly id: string;
  /** How many tasks the job has, if the plan was told. */
  readonly tasks?: number | undefined;
  /** @internal */
  readonly table: PortableTable;
  /** @internal */
  readonly clusterBy: readonly ColumnPath[];
}

/** What one attempt of a task wrote, as plain JSON. Its files are no part of the table until `commitFiles`. */
export interface WriteFilesResult {
  readonly format: typeof RESULT_FORMAT;
  readonly planId: string;
  readonly task: string;
  /** @internal Whether `task` was given as a number. */
  readonly isNumbered?: boolean | undefined;
  /** @internal If the task wrote the split of its own number, how many splits there are. */
  readonly splits?: number | undefined;
  /** @internal From the plan. */
  readonly tasks?: number | undefined;
  /** @internal */
  readonly table: PortableTable;
  /** @internal The `add` actions, as lines of the log. */
  readonly actions: string;
  readonly metrics: WriteMetrics;
}

export interface WritePlanOptions extends Abortable {
  /** How many tasks the job has. `commitFiles` then refuses results that lack any of them. */
  readonly tasks?: number | undefined;
}

export interface WriteFilesOptions
  extends WorkerOptions,
    Omit<WriteOptions, "mergeSchema" | "overflowColumn" | "typeHints">,
    LongOptions {
  /**
   * Names this share of the work. Every attempt at it must use the same name, and only one of them is committed.
   * Numbers run from 0, so that a gap shows a lost task.
   */
  readonly task: string | number;
}

function refuseIdentities({ identityColumns: [identity] }: TableConfig): void {
  if (identity === undefined) return;
  const message = `${identity.column} is an identity column, whose values separate workers cannot keep unique. Use append.`;
  throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: "identityColumns", column: identity.column });
}

export async function planWrite(state: TableState, options: WritePlanOptions): Promise<WritePlan> {
  checkOptions("writePlan", options, ["tasks", "signal"]);
  const tasks = wholeNumber("tasks", options.tasks, 1);
  const draft = await Draft.begin(state, options);
  refuseIdentities(draft.config);
  // A rule that cannot be evaluated fails here, once, rather than on every worker.
  new RowRules(draft);
  const id = state.context.environment.uuid();
  return {
    format: PLAN_FORMAT,
    id,
    ...(tasks && { tasks }),
    table: packTable(state),
    clusterBy: draft.clusteringColumns,
  };
}

/**
 * Writes rows to new data files, in any process, under the table's rules and without reading its log.
 * If it fails, it removes what it wrote.
 */
export async function writeFiles(
  plan: WritePlan,
  input: WriteInput,
  given: WriteFilesOptions,
): Promise<WriteFilesResult> {
  const options = takeOptions(given);
  checkOptions("writeFiles", options ?? {}, [
    "task",
    "targetSize",
    "compression",
    "compressionLevel",
    "onProgress",
    ...WORKER_OPTIONS,
  ]);
  checkMessage(plan, PLAN_FORMAT, "snapshot.writePlan()", { id: "string", clusterBy: "array" });
  const task = options?.task;
  if (typeof task === "string" ? task === "" : !Number.isSafeInteger(task))
    throw invalidOption("task", "text or a whole number, the same for every attempt at this share of the work");
  const data = takeInput(input, chooseKernels(options));
  const { context, config } = await unpackTable(plan.table, options);
  refuseIdentities(config);
  const draft = new Draft(context, undefined, config, options, plan.table.now);
  draft.clusteringColumns = plan.clusterBy;
  try {
    const { metrics } = await stageRows(draft, data, options);
    const actions = packActions(draft.actions);
    const splits = splitCountOf(input, task);
    const place = {
      task: String(task),
      isNumbered: typeof task === "number",
      ...(splits && { splits }),
      ...(plan.tasks && { tasks: plan.tasks }),
    };
    return { format: RESULT_FORMAT, planId: plan.id, ...place, table: plan.table, actions, metrics };
  } catch (error) {
    await draft.newFiles.discard();
    throw error;
  }
}
