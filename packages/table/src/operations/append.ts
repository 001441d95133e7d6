import { checkOptions } from "@varve/base";
import { agreeOnColumns } from "../commit/agree-on-columns.ts";
import type { Handle } from "../commit/handle.ts";
import { stageRows } from "../commit/stage-rows.ts";
import {
  COMMIT_OPTIONS,
  type CommitOptions,
  type CommitResult,
  partitionParameter,
  transact,
} from "../commit/transact.ts";
import type { WriteInput } from "../write/input.ts";
import { WRITE_OPTIONS, type WriteMetrics, type WriteOptions } from "../write/options.ts";

export interface AppendOptions extends WriteOptions, CommitOptions {}

export async function append(
  handle: Handle,
  data: WriteInput,
  options: AppendOptions,
): Promise<CommitResult<WriteMetrics>> {
  checkOptions("append", options, [...WRITE_OPTIONS, ...COMMIT_OPTIONS]);
  return transact(handle, options, async (draft) => {
    const { metrics } = await stageRows(draft, data, options);
    const parameters = { mode: "Append", partitionBy: partitionParameter(draft) };
    return {
      operation: "WRITE",
      parameters,
      metrics,
      reconcile: (_, latest) => agreeOnColumns(draft, latest, options),
    };
  });
}
