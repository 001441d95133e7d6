// Operations that run again on the newer version when a rival has changed what they read.
import { hasCode, VarveError } from "@varve/base";
import { ERASED_AT_PROPERTY, keepsColumns } from "@varve/delta-protocol";
import type { TableState } from "../log/state.ts";
import { backOff } from "../log-access/back-off.ts";
import { retriesOption } from "../support/options.ts";
import { Draft } from "./draft.ts";
import type { Handle } from "./handle.ts";
import { COMMIT_OPTIONS, type CommitOptions, type CommitResult, finish, type Outcome } from "./transact.ts";

export interface RetryOptions extends CommitOptions {
  /** How many times it may run again after a conflict. By default the handle's `retries`, or else without limit. */
  readonly retries?: number | undefined;
}

export const RETRY_OPTIONS = ["retries", ...COMMIT_OPTIONS] as const;

/** `conflict` is what ended the run before. Throwing it gives up. */
export type Run<Metrics> = (
  draft: Draft & { readonly base: TableState },
  conflict: VarveError | undefined,
) => Promise<Outcome<Metrics>>;

function schemaChanged({ version }: TableState, cause: VarveError): VarveError {
  if (hasCode(cause, "COMMIT_CONFLICT") && cause.kind === "metadataChanged") return cause;
  const message = `By version ${version}, the table's columns were changed. Nothing was changed; check the operation, and run it again.`;
  return new VarveError("COMMIT_CONFLICT", message, { kind: "metadataChanged", version, cause });
}

async function isRivalsDoing(
  { log }: Handle,
  base: TableState,
  error: unknown,
  signal?: AbortSignal,
): Promise<boolean> {
  // A wrong `txn.expected`, whose error has no `version`, would be wrong again.
  if (hasCode(error, "COMMIT_CONFLICT")) return error.kind !== "concurrentTransaction" || error.version !== undefined;
  if (!hasCode(error, "FILE_NOT_FOUND", "VERSION_NOT_FOUND")) return false;
  const erasedAt = ({ config }: TableState): unknown => config.metaData.configuration.get(ERASED_AT_PROPERTY);
  return erasedAt(await log.latest(signal)) !== erasedAt(base);
}

/** As `transact`, but after a conflict it starts again from the latest version. */
export async function transactAndRetry<Metrics extends object>(
  handle: Handle,
  options: RetryOptions,
  run: Run<Metrics>,
): Promise<CommitResult<Metrics>> {
  const { log } = handle;
  const { environment } = log.context;
  const { signal } = options;
  const retries = retriesOption(options.retries ?? log.context.retries);
  const first = await log.latest(signal);
  let base = first;
  let startedAt = 0;
  let conflict: VarveError | undefined;
  const runOnce = async (): Promise<CommitResult<Metrics>> => {
    startedAt = environment.now();
    const draft = await Draft.begin(base, options);
    return finish(handle, draft, options, async () => {
      const outcome = await run(draft, conflict);
      return retries === 0 ? { ...outcome, reconcile: undefined } : outcome;
    });
  };
  const runAgain = async (cause: VarveError): Promise<CommitResult<Metrics>> => {
    base = await log.latest(signal);
    if (!base.replaces(first) && keepsColumns(first.config, base.config)) return runOnce();
    conflict = schemaChanged(base, cause);
    throw conflict;
  };
  for (let attempt = 0; ; attempt++) {
    try {
      const cause = conflict;
      return await (cause ? handle.reruns.take(() => runAgain(cause)) : runOnce());
    } catch (error) {
      if (attempt >= retries || error === conflict || !(await isRivalsDoing(handle, base, error, signal))) throw error;
      conflict = error as VarveError;
      await backOff(log.context, attempt, signal, environment.now() - startedAt);
    }
  }
}
