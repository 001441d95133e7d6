import {
  andNotBits,
  type Batch,
  bitsToIndices,
  concatBatches,
  newBitmap,
  type Schema,
  takeBatch,
} from "@varve/columnar";
import { applyAssignments, replacedBy } from "../edit/assignments.ts";
import { OldRows } from "../edit/old-rows.ts";
import { movesRows, patchRows } from "../edit/patch.ts";
import type { RowGroupEdit } from "../edit/rewrite.ts";
import { countRowSets, type RowEditor } from "../edit/row-editor.ts";
import { maskOf, pick, ranksIn } from "../edit/rows.ts";
import type { DataFile } from "../scan/data-file.ts";
import { project } from "../scan/projection.ts";
import type { Candidate } from "../scan/skipping.ts";
import type { Draft } from "../transaction/draft.ts";
import type { RowRules } from "../write/rules.ts";
import { type BoundClause, type BoundClauses, chooseClauses, valuesOf } from "./clauses.ts";
import type { Join } from "./join.ts";
import type { RowCounts } from "./options.ts";
import type { Scopes } from "./scopes.ts";

/** What the steps of one MERGE share. */
export interface MergeRun {
  readonly draft: Draft;
  readonly scopes: Scopes;
  readonly clauses: BoundClauses;
  readonly rules: RowRules;
  readonly editor: RowEditor;
  readonly counts: RowCounts;
  readonly sourceHasOmissions: boolean;
}

/** The rows of a row group that one clause takes. */
interface Taken {
  readonly clause: BoundClause;
  readonly positions: Int32Array;
  /** Undefined for rows that matched nothing. */
  readonly sourceRows: Int32Array | undefined;
}

/** A row group, narrowed to the rows that change. */
interface Decided extends Candidate {
  readonly taken: readonly Taken[];
}

const groupSize = ({ file, rowGroup }: Candidate): number => file.parquet.rowGroups[rowGroup]!.rowCount;

/** Applies the clauses for matched rows, and for rows that the source does not match, to the target's files. */
export class TargetEditor {
  readonly #run: MergeRun;
  readonly #join: Join;
  /** The positions of the columns that some update may change. */
  readonly #changed: readonly number[];
  readonly #toMove: OldRows;
  readonly #toPatch: OldRows | undefined;

  constructor(run: MergeRun, join: Join) {
    const { draft, clauses, rules, editor, scopes } = run;
    this.#run = run;
    this.#join = join;
    const updates = [...clauses.matched, ...clauses.notMatchedBySource].filter(({ action }) => action === "update");
    this.#changed = updates.length > 0 ? rules.changedByUpdate(updates.flatMap(({ assigned }) => assigned)) : [];
    // Splicing values in costs more than writing the rows elsewhere, and pays only if most columns are copied as bytes.
    const mayPatch =
      !editor.usesVectors &&
      !movesRows(draft.config, this.#changed) &&
      this.#changed.length * 2 <= rules.schema.fields.length;
    const uses = updates.map((clause) => ({
      reads: scopes.paths("target", valuesOf(clause)).map(([name]) => name!),
      replaces: clause.star?.replaced(run.sourceHasOmissions) ?? replacedBy(clause.assignments),
    }));
    this.#toMove = new OldRows(editor, rules, uses);
    this.#toPatch = mayPatch ? new OldRows(editor, rules, uses, this.#changed) : undefined;
  }

  /** Says how many rows it changed. */
  async edit(file: DataFile, candidates: readonly Candidate[]): Promise<number> {
    const { editor, clauses } = this.#run;
    const decided: Decided[] = [];
    for (const candidate of candidates) {
      if (!clauses.changesTarget) await this.#join.pairs(candidate);
      else decided.push(await this.#decide(candidate));
    }
    const groups = decided.filter(({ selectedRows }) => selectedRows > 0);
    const count = countRowSets(groups);
    if (count === 0) return 0;
    const actions = new Set(groups.flatMap(({ taken }) => taken.map(({ clause }) => clause.action)));
    if (count === file.liveRowCount && !actions.has("update")) {
      editor.deleteFile(file.add);
    } else if (this.#toPatch && !actions.has("delete")) {
      await editor.rewrite(file, count, (rowGroup) => this.#patch(groups.find((group) => group.rowGroup === rowGroup)));
    } else {
      for (const group of groups)
        for await (const { after } of this.#apply(group, this.#toMove)) await editor.insert(after);
      await editor.removeRows(file, groups);
    }
    return count;
  }

  async #decide(candidate: Candidate): Promise<Decided> {
    const { clauses, counts } = this.#run;
    const rowCount = groupSize(candidate);
    const { targetRows, sourceRows } = await this.#join.pairs(candidate);
    const taken = await this.#choose(candidate, clauses.matched, targetRows, sourceRows);
    if (clauses.notMatchedBySource.length > 0) {
      const unmatched = andNotBits(
        candidate.selection ?? newBitmap(rowCount, true),
        maskOf(rowCount, targetRows),
        rowCount,
      );
      taken.push(
        ...(await this.#choose(candidate, clauses.notMatchedBySource, bitsToIndices(unmatched, rowCount), undefined)),
      );
    }
    let selectedRows = 0;
    for (const { clause, positions, sourceRows } of taken) {
      counts[
        `numTargetRows${sourceRows ? "Matched" : "NotMatchedBySource"}${clause.action === "update" ? "Updated" : "Deleted"}`
      ] += positions.length;
      selectedRows += positions.length;
    }
    const selection = maskOf(rowCount, ...taken.map(({ positions }) => positions));
    return { ...candidate, selection, selectedRows, allMatch: true, taken };
  }

  async #choose(
    candidate: Candidate,
    clauses: readonly BoundClause[],
    positions: Int32Array,
    sourceRows: Int32Array | undefined,
  ): Promise<Taken[]> {
    if (positions.length === 0) return [];
    const { scopes } = this.#run;
    const conditions = clauses.map(({ where }) => where);
    const target = await this.#read(
      candidate,
      project(scopes.schemas.target, scopes.paths("target", conditions)),
      positions,
    );
    const source = scopes.paths("source", conditions).length > 0 ? await this.#join.sourceOf(candidate) : undefined;
    const chosen = chooseClauses(clauses, positions.length, (rows, where) =>
      scopes.join({
        target: scopes.take("target", target, rows, [where]),
        source: source && scopes.take("source", source, pick(sourceRows, rows), [where]),
      }),
    );
    return chosen.flatMap((rows, index) =>
      rows.length === 0
        ? []
        : [
            {
              clause: clauses[index]!,
              positions: pick(positions, rows),
              sourceRows: sourceRows && pick(sourceRows, rows),
            },
          ],
    );
  }

  async #read(candidate: Candidate, schema: Schema, positions: Int32Array): Promise<Batch> {
    if (schema.fields.length === 0) return { schema, rowCount: positions.length, columns: [] };
    const selection = positions.length === groupSize(candidate) ? undefined : maskOf(groupSize(candidate), positions);
    return concatBatches(
      schema,
      await candidate.file.read(candidate.rowGroup, schema, selection, this.#run.draft.signal),
    );
  }

  /** Records a row group's changes, and yields the updated rows of each clause. */
  async *#apply(group: Decided, oldRows: OldRows): AsyncGenerator<{ positions: Int32Array; after: Batch }> {
    const { draft, editor, scopes, rules, clauses } = this.#run;
    const wanted = group.taken.filter(({ clause }) => editor.changes || clause.action === "update");
    if (wanted.length === 0) return;
    const rowCount = groupSize(group);
    const read =
      wanted.length === 1
        ? wanted[0]!.positions
        : bitsToIndices(maskOf(rowCount, ...wanted.map(({ positions }) => positions)), rowCount);
    const batches = await oldRows.read(group.file, group.rowGroup, maskOf(rowCount, read), read.length, draft.signal);
    const old = concatBatches(batches[0]!.schema, batches);
    const needsSource =
      clauses.readsMatchedSource && wanted.some(({ clause, sourceRows }) => sourceRows && clause.action === "update");
    const source = needsSource ? await this.#join.sourceOf(group) : undefined;
    for (const { clause, positions, sourceRows } of wanted) {
      const before = wanted.length === 1 ? old : takeBatch(old, ranksIn(read, positions));
      await editor.changes?.record(clause.action === "delete" ? "delete" : "update_preimage", before);
      if (clause.action === "delete") continue;
      const assigned = clause.star
        ? clause.star.update(before, takeBatch(source!, sourceRows!))
        : applyAssignments(
            clause.assignments,
            before,
            scopes.join({
              target: before,
              source: source && sourceRows && scopes.take("source", source, sourceRows, valuesOf(clause)),
            }),
          );
      const after = rules.admitUpdated(assigned, clause.assigned);
      await editor.changes?.record("update_postimage", after);
      yield { positions, after };
    }
  }

  async #patch(group: Decided | undefined): Promise<RowGroupEdit> {
    if (group === undefined) return {};
    const updates: { positions: Int32Array; after: Batch }[] = [];
    for await (const update of this.#apply(group, this.#toPatch!)) updates.push(update);
    return patchRows(this.#run.draft.config, group, this.#changed, updates);
  }
}
