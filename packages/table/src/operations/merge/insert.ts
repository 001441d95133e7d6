import { type Batch, type Bitmap, newBitmap, nullColumn } from "@varve/columnar";
import { applyAssignments } from "../../edit/assignments.ts";
import { rowsAt } from "../../support/rows.ts";
import { Steps } from "../../support/steps.ts";
import { type BoundClause, chooseClauses } from "./clauses.ts";
import { omittedRows } from "./source.ts";
import type { MergeRun } from "./target-editor.ts";

async function newRows(
  { rules, scopes }: MergeRun,
  { star, assignments, assigned }: BoundClause,
  source: Batch,
): Promise<Batch> {
  const { rowCount } = source;
  const blank = {
    schema: rules.schema,
    rowCount,
    columns: rules.schema.fields.map(({ type }) => nullColumn(type, rowCount)),
  };
  const omitted = (column: string): Bitmap => {
    const isAssigned = assigned.some(([name]) => name === column);
    return (isAssigned && star && omittedRows(source, column)) || newBitmap(rowCount, !isAssigned);
  };
  return rules.admit(
    star
      ? star.insert(blank, source)
      : await applyAssignments(rules.kernels, assignments, blank, scopes.join({ source })),
    omitted,
  );
}

/** Applies the clauses for source rows that matched nothing. It comes after every change to the target's rows. */
export async function insertUnmatched(run: MergeRun, unmatched: Batch): Promise<void> {
  const { clauses, scopes, editor, counts } = run;
  const { numTargetRowsInserted, ...changed } = counts;
  // Where a commit only adds rows, its data files are its changes.
  const changes = Object.values(changed).some((count) => count > 0) ? editor.changes : undefined;
  const chosen = await chooseClauses(run.rules.kernels, clauses.notMatched, unmatched.rowCount, (rows, where) =>
    scopes.join({ source: scopes.take("source", unmatched, rows, [where]) }),
  );
  for (const [index, rows] of chosen.entries()) {
    const make = (start: number, end: number): Promise<Batch> =>
      newRows(run, clauses.notMatched[index]!, rowsAt(unmatched, rows.subarray(start, end)));
    for await (const { made } of new Steps(run.draft.context.memoryBudget).over(rows.length, make)) {
      await editor.insert(made);
      await changes?.record("insert", made);
    }
    counts.numTargetRowsInserted += rows.length;
  }
}
