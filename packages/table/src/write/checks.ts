import type { Kernels } from "@varve/base";
import { hasCode, restate, VarveError } from "@varve/base";
import {
  type Batch,
  batchAsStruct,
  bitsToIndices,
  checkNotNull,
  columnAt,
  formatPath,
  notBits,
  valueAt,
} from "@varve/columnar";
import type { TableConfig } from "@varve/delta-protocol";
import {
  type BindOptions,
  type BoundExpression,
  bindPredicate,
  type ExpressionInput,
  formatExpression,
  matchRowsOn,
  parseStoredExpression,
} from "@varve/expressions";
import { tooLongIn } from "./length-limits.ts";

/** A condition that must be TRUE for every row. NULL fails it, as in Spark. */
export interface Check {
  readonly name: string;
  /** Completes "The row breaks ...". */
  readonly description: string;
  readonly predicate: BoundExpression;
}

/** Binds one of the table's own expressions, so that one that Varve cannot evaluate is refused with its origin. */
export function bindRule<Bound>(description: string, bind: () => Bound): Bound {
  try {
    return bind();
  } catch (cause) {
    if (!(cause instanceof VarveError)) throw cause;
    throw restate(cause, `Cannot evaluate ${description}: ${cause.message}`);
  }
}

/** A `condition` in text is one that the log holds. */
export function bindCheck(
  config: TableConfig,
  name: string,
  description: string,
  condition: ExpressionInput,
  options: BindOptions,
): Check {
  return {
    name,
    description,
    predicate: bindRule(description, () => {
      const tree = typeof condition === "string" ? parseStoredExpression(condition, config.schema) : condition;
      return bindPredicate(tree, config.schema, options);
    }),
  };
}

/** The table's CHECK constraints and invariants. */
export function tableChecks(config: TableConfig, options: BindOptions): Check[] {
  return [
    ...config.constraints.map(({ name, expression }) =>
      bindCheck(config, name, `the constraint ${name}`, expression, options),
    ),
    ...config.invariants.map(({ name, expression }) =>
      bindCheck(config, name, `the invariant of ${name}`, expression, options),
    ),
  ];
}

/** `firstRow` is the position of the batch in the caller's input, if it has one there. */
function violation(name: string, problem: string, row: number, firstRow: number | undefined): VarveError {
  const position = firstRow === undefined ? undefined : firstRow + row;
  const message = `${position === undefined ? "A row" : `Row ${position}`} breaks ${problem}. Nothing was written.`;
  return new VarveError("CONSTRAINT_VIOLATION", message, {
    constraint: name,
    row: position,
    reason: `The row breaks ${problem}.`,
  });
}

export async function enforce(
  kernels: Partial<Kernels>,
  { name, description, predicate }: Check,
  batch: Batch,
  firstRow: number | undefined,
): Promise<void> {
  const [row] = bitsToIndices(notBits(await matchRowsOn(kernels, predicate, batch), batch.rowCount), batch.rowCount);
  if (row === undefined) return;
  const values = predicate.columns.map(
    (path) => `${formatPath(path)} = ${JSON.stringify(valueAt(columnAt(batch, path), row, "json")).slice(0, 80)}`,
  );
  const condition = formatExpression(predicate.expression, { hideBoundValues: true });
  throw violation(
    name,
    `${description}, ${condition}${values.length > 0 ? `, with ${values.join(", ")}` : ""}`,
    row,
    firstRow,
  );
}

export function enforceLengths(limits: TableConfig["lengthLimits"], batch: Batch, firstRow: number | undefined): void {
  for (const { path, kind, length } of limits) {
    const isTooLong = tooLongIn(batchAsStruct(batch), path, length);
    for (let row = 0; row < batch.rowCount; row++) {
      if (isTooLong(row))
        throw violation(formatPath(path), `the length of ${formatPath(path)}, a ${kind}(${length})`, row, firstRow);
    }
  }
}

export function enforceNotNull(batch: Batch, firstRow: number | undefined): void {
  try {
    checkNotNull(batch, firstRow);
  } catch (error) {
    if (firstRow !== undefined || !hasCode(error, "NOT_NULL_VIOLATION")) throw error;
    const { column } = error;
    throw new VarveError(
      "NOT_NULL_VIOLATION",
      `Column ${column} is NOT NULL, but a row would hold null there. Nothing was written.`,
      { column, reason: `Column ${column} is NOT NULL, but a row holds null there.` },
    );
  }
}
