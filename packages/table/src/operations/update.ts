import {
  type Batch,
  bitsToIndices,
  type Column,
  checkOptions,
  concatColumns,
  getBit,
  nullColumn,
  takeColumn,
} from "@varve/columnar";
import type { ExpressionInput } from "@varve/expressions";
import { applyAssignments, bindAssignments, type SetClause } from "../edit/assignments.ts";
import type { RowGroupEdit } from "../edit/rewrite.ts";
import { countRowSets, type EditMetrics, RowEditor } from "../edit/row-editor.ts";
import { editMatches } from "../edit/touched-files.ts";
import type { TableLog } from "../log/table-log.ts";
import { ROW_COMMIT_VERSION } from "../scan/row-ids.ts";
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
  readonly set: SetClause;
  /** Rows for which this is TRUE are updated; `"true"` means all. */
  readonly where: ExpressionInput;
}

export interface UpdateMetrics extends EditMetrics {
  numUpdatedRows: number;
}

/** For each live row of a row group, its position among the matched rows, or -1. */
function matchedPositions({ file, rowGroup, selection }: Candidate): Int32Array {
  const { rowCount } = file.parquet.rowGroups[rowGroup]!;
  const live = file.liveRows(rowGroup);
  const positions = live ? bitsToIndices(live, rowCount) : new Int32Array(rowCount);
  for (let index = 0, matched = 0; index < positions.length; index++) {
    positions[index] = !selection || getBit(selection, live ? positions[index]! : index) ? matched++ : -1;
  }
  return positions;
}

/** Puts new values for the matched rows into their places in a row group. */
function patchOf(match: Candidate, replacements: ReadonlyMap<number, Column>): RowGroupEdit {
  const positions = matchedPositions(match);
  const splice =
    (values: Column) =>
    (kept: Column, rowsBefore: number): Column => {
      const indices = positions.slice(rowsBefore, rowsBefore + kept.length);
      for (let row = 0; row < indices.length; row++)
        indices[row] = indices[row]! < 0 ? row : kept.length + indices[row]!;
      return takeColumn(concatColumns([kept, values]), indices);
    };
  return { patch: new Map([...replacements].map(([position, values]) => [position, splice(values)])) };
}

export async function updateRows(log: TableLog, options: UpdateOptions): Promise<CommitResult<UpdateMetrics>> {
  checkOptions("update", options, ["set", "where", ...COMMIT_OPTIONS]);
  const where = requiredWhere(options);
  return transact(log, options, async (draft) => {
    const { schema, partitionFields } = draft.config;
    const rules = new RowRules(draft);
    const editor = new RowEditor(draft);
    const assignments = bindAssignments("set", options.set, rules, schema, draft.bindOptions);
    const assigned = assignments.map(({ path }) => path);
    const changed = rules.changedByUpdate(assigned);
    const movesRows = partitionFields.some(({ name }) =>
      changed.some((position) => schema.fields[position]!.name === name),
    );

    async function* updated({ file, rowGroup, selection }: Candidate): AsyncGenerator<Batch> {
      for (const before of await file.read(rowGroup, editor.rowSchema, selection, draft.signal)) {
        const after = rules.admitUpdated(applyAssignments(assignments, before, before), assigned);
        await editor.changes?.record("update_preimage", before);
        await editor.changes?.record("update_postimage", after);
        yield after;
      }
    }

    const editInPlace = async (match: Candidate | undefined): Promise<RowGroupEdit> => {
      if (match === undefined) return {};
      const batches = await collect(updated(match));
      const replacements = new Map(
        changed.map((position) => [position, concatColumns(batches.map((batch) => batch.columns[position]!))]),
      );
      // An updated row keeps its id, and takes the version of this commit by storing none.
      if (draft.config.isEnabled("rowTracking"))
        replacements.set(schema.fields.length + 1, nullColumn(ROW_COMMIT_VERSION.type, match.selectedRows));
      return patchOf(match, replacements);
    };

    let numUpdatedRows = 0;
    const filter = bindFilter(draft, where);
    await editMatches(draft, draft.files(filter), filter, async (file, matches) => {
      const count = countRowSets(matches);
      numUpdatedRows += count;
      // Where every row changes, a vector saves nothing, while a rewrite still copies the other columns as bytes.
      if (movesRows || (editor.usesVectors && count < file.liveRowCount)) {
        for (const match of matches) for await (const batch of updated(match)) await editor.insert(batch);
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
