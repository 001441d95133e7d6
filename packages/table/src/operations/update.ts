import { checkOptions } from "@varve/base";
import { type Batch, bitsToIndices, isRecord, sliceBatch } from "@varve/columnar";
import type { ExpressionInput } from "@varve/expressions";
import type { DryRun } from "../commit/draft.ts";
import type { Handle } from "../commit/handle.ts";
import { RETRY_OPTIONS, type RetryOptions, transactAndRetry } from "../commit/rerun.ts";
import { type CommitResult, describePredicate } from "../commit/transact.ts";
import {
  applyAssignments,
  bindAssignments,
  checkDistinct,
  entriesOf,
  plainAssignments,
  replacedBy,
  type SetClause,
  type ValuesClause,
} from "../edit/assignments.ts";
import { joinVectors } from "../edit/join-vectors.ts";
import type { OldRows } from "../edit/old-rows.ts";
import { movesRows } from "../edit/patch.ts";
import { countRowSets, type EditMetrics, RowEditor } from "../edit/row-editor.ts";
import { type ChangedRows, RowUpdater } from "../edit/row-updater.ts";
import { editMatches } from "../edit/touched-files.ts";
import { bindFilter, type Candidate } from "../scan/skipping.ts";
import { requiredWhere } from "../support/options.ts";
import { allRows } from "../support/rows.ts";
import { Steps } from "../support/steps.ts";
import { RowRules } from "../write/rules.ts";

export interface UpdateOptions extends RetryOptions, DryRun {
  /** New values as SQL. */
  readonly set?: SetClause | undefined;
  /** New values as a row would give them, so that a string is text. */
  readonly values?: ValuesClause | undefined;
  /** Rows for which this is TRUE are updated; `"true"` means all. */
  readonly where: ExpressionInput;
}

export interface UpdateMetrics extends EditMetrics {
  numUpdatedRows: number;
}

export async function updateRows(handle: Handle, options: UpdateOptions): Promise<CommitResult<UpdateMetrics>> {
  checkOptions("update", options, ["set", "values", "where", "dryRun", ...RETRY_OPTIONS]);
  const where = requiredWhere(options);
  return transactAndRetry(handle, options, async (draft) => {
    const { schema } = draft.config;
    const rules = new RowRules(draft);
    const editor = new RowEditor(draft);
    const { set = {}, values = {} } = options;
    const plain = plainAssignments(values, schema, draft.context.timeZone);
    const isSetEmpty = (set instanceof Map || isRecord(set)) && entriesOf(set).length === 0;
    const computed =
      plain.length > 0 && isSetEmpty ? [] : bindAssignments("set", entriesOf(set), rules, schema, draft.bindOptions);
    const assignments = [...computed, ...plain];
    checkDistinct("values", assignments);
    const assigned = assignments.map(({ path }) => path);
    const changed = rules.changedByUpdate(assigned);
    const moves = movesRows(draft.config, changed);

    const reads = computed.flatMap(({ value }) => value.columns.map(([name]) => name!));
    const uses = [{ reads, replaces: replacedBy(assignments) }];
    const updater = new RowUpdater(draft, editor, rules, uses, changed);

    async function* updated(
      { file, rowGroup, selection, selectedRows }: Candidate,
      old: OldRows,
    ): AsyncGenerator<ChangedRows> {
      const steps = new Steps(draft.context.memoryBudget);
      let left = selection
        ? bitsToIndices(selection, file.parquet.rowGroups[rowGroup]!.rowCount)
        : allRows(selectedRows);
      for (const batch of await old.read(file, rowGroup, selection, selectedRows, draft.signal)) {
        const make = async (start: number, end: number): Promise<Batch> => {
          const before = sliceBatch(batch, start, end);
          return rules.admitUpdated(await applyAssignments(rules.kernels, assignments, before, before), assigned);
        };
        for await (const { start, end, made } of steps.over(batch.rowCount, make))
          yield { positions: left.subarray(start, end), before: sliceBatch(batch, start, end), after: made };
        left = left.subarray(batch.rowCount);
      }
    }

    let numUpdatedRows = 0;
    const filter = bindFilter(draft, where, draft.bindOptions.now);
    await editMatches(draft, draft.files(filter), filter, async (file, matches) => {
      const count = countRowSets(matches);
      numUpdatedRows += count;
      // Where every row changes, a vector saves nothing, while a rewrite still copies the other columns as bytes.
      if (moves || (editor.usesVectors && count < file.liveRowCount)) {
        for (const match of matches) await updater.move((old) => updated(match, old));
        await editor.removeRows(file, matches);
      } else {
        await editor.rewrite(file, count, (rowGroup) => {
          const match = matches.find((match) => match.rowGroup === rowGroup);
          return match ? updater.patch(match, (old) => updated(match, old)) : {};
        });
      }
      return count;
    });
    const metrics = { numUpdatedRows, ...(await editor.finish()) };
    return {
      operation: "UPDATE",
      parameters: { predicate: describePredicate(where) },
      metrics,
      reconcile: (base, latest) => joinVectors(draft, base, latest),
    };
  });
}
