import { type Batch, bitsToIndices, checkOptions, concatBatches, isRecord } from "@varve/columnar";
import type { ExpressionInput } from "@varve/expressions";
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
import { OldRows } from "../edit/old-rows.ts";
import { movesRows, patchRows } from "../edit/patch.ts";
import type { RowGroupEdit } from "../edit/rewrite.ts";
import { countRowSets, type EditMetrics, RowEditor } from "../edit/row-editor.ts";
import { allRows } from "../edit/rows.ts";
import { editMatches } from "../edit/touched-files.ts";
import type { TableLog } from "../log/table-log.ts";
import { bindFilter, type Candidate } from "../scan/skipping.ts";
import { requiredWhere } from "../support/options.ts";
import { collect } from "../support/streams.ts";
import {
  COMMIT_OPTIONS,
  type CommitOptions,
  type CommitResult,
  describePredicate,
  transact,
} from "../transaction/transact.ts";
import { RowRules } from "../write/rules.ts";

export interface UpdateOptions extends CommitOptions {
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

export async function updateRows(log: TableLog, options: UpdateOptions): Promise<CommitResult<UpdateMetrics>> {
  checkOptions("update", options, ["set", "values", "where", ...COMMIT_OPTIONS]);
  const where = requiredWhere(options);
  return transact(log, options, async (draft) => {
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
    const [toMove, toPatch] = [new OldRows(editor, rules, uses), new OldRows(editor, rules, uses, changed)];

    async function* updated(
      { file, rowGroup, selection, selectedRows }: Candidate,
      old: OldRows,
    ): AsyncGenerator<Batch> {
      for (const before of await old.read(file, rowGroup, selection, selectedRows, draft.signal)) {
        const after = rules.admitUpdated(applyAssignments(assignments, before, before), assigned);
        await editor.changes?.record("update_preimage", before);
        await editor.changes?.record("update_postimage", after);
        yield after;
      }
    }

    const editInPlace = async (match: Candidate | undefined): Promise<RowGroupEdit> => {
      if (match === undefined) return {};
      const { rowCount } = match.file.parquet.rowGroups[match.rowGroup]!;
      const positions = match.selection ? bitsToIndices(match.selection, rowCount) : allRows(rowCount);
      const after = concatBatches(editor.rowSchema, await collect(updated(match, toPatch)));
      return patchRows(draft.config, match, changed, [{ positions, after }]);
    };

    let numUpdatedRows = 0;
    const filter = bindFilter(draft, where, draft.bindOptions.now);
    await editMatches(draft, draft.files(filter), filter, async (file, matches) => {
      const count = countRowSets(matches);
      numUpdatedRows += count;
      // Where every row changes, a vector saves nothing, while a rewrite still copies the other columns as bytes.
      if (moves || (editor.usesVectors && count < file.liveRowCount)) {
        for (const match of matches) for await (const batch of updated(match, toMove)) await editor.insert(batch);
        await editor.removeRows(file, matches);
      } else {
        await editor.rewrite(file, count, (rowGroup) =>
          editInPlace(matches.find((match) => match.rowGroup === rowGroup)),
        );
      }
      return count;
    });
    const metrics = { numUpdatedRows, ...(await editor.finish()) };
    return { operation: "UPDATE", parameters: { predicate: describePredicate(where) }, metrics };
  });
}
