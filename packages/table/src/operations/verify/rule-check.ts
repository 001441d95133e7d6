import { VarveError } from "@varve/base";
import type { Batch } from "@varve/columnar";
import type { TableState } from "../../log/state.ts";
import { bindCheck, enforce, enforceLengths, enforceNotNull } from "../../write/checks.ts";
import { RowRules } from "../../write/rules.ts";
import type { Findings } from "./findings.ts";

/** Throws a VarveError for the first row of a batch that breaks a rule of the table. */
export type RuleCheck = (batch: Batch) => Promise<void>;

function attempt<Result>(work: () => Result): Result | VarveError {
  try {
    return work();
  } catch (error) {
    if (error instanceof VarveError) return error;
    throw error;
  }
}

/** Every rule of the table or, if Varve cannot evaluate one, the constraints that it can. */
export function ruleCheckOf({ config, context }: TableState, findings: Findings): RuleCheck {
  const bindOptions = { timeZone: context.timeZone, now: context.environment.now() };
  const rules = attempt(() => new RowRules({ context, config, bindOptions, identityMarks: new Map() }));
  if (rules instanceof RowRules) return (batch) => rules.checkStored(batch);
  const message = `Only NOT NULL, lengths and the CHECK constraints that Varve can evaluate were checked. ${rules.message}`;
  findings.add("warning", "NOT_CHECKED", message);
  const checks = config.constraints.map(({ name, expression }) =>
    attempt(() => bindCheck(config, name, `the constraint ${name}`, expression, bindOptions)),
  );
  const limits = attempt(() => config.lengthLimits);
  return async (batch) => {
    enforceNotNull(batch, undefined);
    if (!(limits instanceof VarveError)) enforceLengths(limits, batch, undefined);
    for (const check of checks)
      if (!(check instanceof VarveError)) await enforce(context.kernels, check, batch, undefined);
  };
}
