import {
  andNotBits,
  type Batch,
  bitsToIndices,
  concatBatches,
  newBitmap,
  type Schema,
  setBit,
  takeBatch,
} from "@varve/columnar";
import type { Draft } from "../../commit/draft.ts";
import { applyAssignments, replacedBy } from "../../edit/assignments.ts";
import type { OldRows } from "../../edit/old-rows.ts";
import { movesRows } from "../../edit/patch.ts";
import { countRowSets, type RowEditor } from "../../edit/row-editor.ts";
import { type ChangedRows, RowUpdater } from "../../edit/row-updater.ts";
import type { DataFile } from "../../scan/data-file.ts";
import { project } from "../../scan/projection.ts";
import type { Candidate } from "../../scan/skipping.ts";
import { allRows, indicesWithin, maskOf, pick, ranksIn, rowsAt } from "../../support/rows.ts";
import { Steps } from "../../support/steps.ts";
import type { RowRules } from "../../write/rules.ts";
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

/** Rows that one clause updates, with the place of each among the old rows that were read. */
interface Update extends Pick<Taken, "clause" | "positions"> {
  readonly ranks: Int32Array;
  readonly steps: Steps;
}

/** A row group, narrowed to the rows that change. */
interface Decided extends Candidate {
  readonly taken: readonly Taken[];
}

const SAMPLED_ROWS = 256;
/** A smaller file is written anew sooner than it is sampled. */
const MIN_SAMPLED_FILE_BYTES = 64 << 10;

const groupSize = ({ file, rowGroup }: Candidate): number => file.parquet.rowGroups[rowGroup]!.rowCount;

/** Applies the clauses for matched rows, and for rows that the source does not match, to the target's files. */
export class TargetEditor {
  readonly #run: MergeRun;
  readonly #join: Join;
  readonly #updater: RowUpdater;
  readonly #mayPatch: boolean;
  /** How many columns the updates assign, and how many of them a sample showed to change. */
  readonly #assigned: number;
  #differing: Promise<number> | undefined;

  constructor(run: MergeRun, join: Join) {
    const { draft, clauses, rules, editor, scopes } = run;
    this.#run = run;
    this.#join = join;
    const updates = [...clauses.matched, ...clauses.notMatchedBySource].filter(({ action }) => action === "update");
    const changed = updates.length > 0 ? rules.changedByUpdate(updates.flatMap(({ assigned }) => assigned)) : [];
    this.#mayPatch = !editor.usesVectors && !movesRows(draft.config, changed);
    this.#assigned = changed.length;
    const uses = updates.map((clause) => ({
      reads: scopes.paths("target", valuesOf(clause)).map(([name]) => name!),
      replaces: clause.star?.replaced(run.sourceHasOmissions) ?? replacedBy(clause.assignments),
    }));
    this.#updater = new RowUpdater(draft, editor, rules, uses, changed);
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
    } else if (this.#mayPatch && !actions.has("delete") && (await this.#patchingPays(file, groups))) {
      await editor.rewrite(file, count, (rowGroup) => {
        const group = groups.find((group) => group.rowGroup === rowGroup);
        return group ? this.#updater.patch(group, (old) => this.#apply(group, old)) : {};
      });
    } else {
      for (const group of groups) await this.#updater.move((old) => this.#apply(group, old));
      await editor.removeRows(file, groups);
    }
    return count;
  }

  /**
   * Splicing values in costs more than writing the rows elsewhere, and pays only if most columns are copied as bytes.
   * An upsert assigns every column, but often gives most of them the values that they had. A sample tells.
   */
  async #patchingPays(file: DataFile, groups: readonly Decided[]): Promise<boolean> {
    const { config, context } = this.#run.draft;
    const isFew = (columns: number): boolean => columns * 2 <= config.schema.fields.length;
    if (isFew(this.#assigned)) return true;
    const isSparse = countRowSets(groups) < file.liveRowCount / 16;
    if (file.deleted || context.isRemote || !isSparse || file.add.size < MIN_SAMPLED_FILE_BYTES) return false;
    const taken = groups[0]!.taken.map(({ clause, positions, sourceRows }) => ({
      clause,
      positions: positions.subarray(0, SAMPLED_ROWS),
      sourceRows: sourceRows?.subarray(0, SAMPLED_ROWS),
    }));
    this.#differing ??= this.#updater.countDiffering((old) => this.#apply({ ...groups[0]!, taken }, old));
    return isFew(await this.#differing);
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
    const chosen =
      sourceRows && scopes.paths("source", conditions).length > 0
        ? await this.#chooseBySource(candidate, clauses, target, sourceRows)
        : await chooseClauses(this.#run.rules.kernels, clauses, positions.length, (rows, where) =>
            scopes.join({ target: scopes.take("target", target, rows, [where]) }),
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

  /** `chooseClauses` for conditions that read the source, which comes a block at a time. */
  async #chooseBySource(
    candidate: Candidate,
    clauses: readonly BoundClause[],
    target: Batch,
    sourceRows: Int32Array,
  ): Promise<Int32Array[]> {
    const { scopes, draft } = this.#run;
    const conditions = clauses.map(({ where }) => where);
    const chosen = clauses.map(() => newBitmap(sourceRows.length));
    const steps = new Steps(draft.context.memoryBudget);
    for await (const { block, firstRow } of this.#sourceBlocks(candidate)) {
      const pairs = indicesWithin(sourceRows, firstRow, firstRow + block.rowCount);
      const inBlock = pick(sourceRows, pairs).map((row) => row - firstRow);
      const take = (start: number, end: number): Batch =>
        scopes.take("source", block, inBlock.subarray(start, end), conditions);
      for await (const { start, end, made: source } of steps.over(pairs.length, take)) {
        const step = pairs.subarray(start, end);
        const lists = await chooseClauses(this.#run.rules.kernels, clauses, step.length, (rows, where) =>
          scopes.join({
            target: scopes.take("target", target, pick(step, rows), [where]),
            source: scopes.take("source", source, rows, [where]),
          }),
        );
        for (const [index, rows] of lists.entries()) for (const pair of pick(step, rows)) setBit(chosen[index]!, pair);
      }
    }
    return chosen.map((bits) => bitsToIndices(bits, sourceRows.length));
  }

  async *#sourceBlocks(candidate: Candidate): AsyncGenerator<{ block: Batch; firstRow: number }> {
    let firstRow = 0;
    for await (const block of this.#join.sourceOf(candidate)) {
      yield { block, firstRow };
      firstRow += block.rowCount;
    }
  }

  async #read(candidate: Candidate, schema: Schema, positions: Int32Array): Promise<Batch> {
    if (schema.fields.length === 0) return { schema, rowCount: positions.length, columns: [] };
    const selection = positions.length === groupSize(candidate) ? undefined : maskOf(groupSize(candidate), positions);
    return concatBatches(
      schema,
      await candidate.file.read(candidate.rowGroup, schema, selection, this.#run.draft.signal),
    );
  }

  /** Records a row group's deleted rows, and yields its updated ones. */
  async *#apply(group: Decided, oldRows: OldRows): AsyncGenerator<ChangedRows> {
    const { draft, editor, clauses } = this.#run;
    const wanted = group.taken.filter(({ clause }) => editor.changes || clause.action === "update");
    if (wanted.length === 0) return;
    const rowCount = groupSize(group);
    const selection = maskOf(rowCount, ...wanted.map(({ positions }) => positions));
    const read = wanted.length === 1 ? wanted[0]!.positions : bitsToIndices(selection, rowCount);
    const batches = await oldRows.read(group.file, group.rowGroup, selection, read.length, draft.signal);
    const old = concatBatches(batches[0]!.schema, batches);
    const fromSource: (Update & { sourceRows: Int32Array })[] = [];
    for (const { clause, positions, sourceRows } of wanted) {
      const ranks = wanted.length === 1 ? allRows(positions.length) : ranksIn(read, positions);
      const update = { clause, positions, ranks, steps: new Steps(draft.context.memoryBudget) };
      if (clause.action === "delete") await editor.changes?.record("delete", rowsAt(old, ranks));
      else if (sourceRows && clauses.readsMatchedSource) fromSource.push({ ...update, sourceRows });
      else yield* this.#update(update, old);
    }
    if (fromSource.length === 0) return;
    for await (const { block, firstRow } of this.#sourceBlocks(group)) {
      for (const { sourceRows, positions, ranks, ...update } of fromSource) {
        const pairs = indicesWithin(sourceRows, firstRow, firstRow + block.rowCount);
        const rows = pick(sourceRows, pairs).map((row) => row - firstRow);
        yield* this.#update({ ...update, positions: pick(positions, pairs), ranks: pick(ranks, pairs) }, old, {
          block,
          rows,
        });
      }
    }
  }

  async *#update(
    { clause, positions, ranks, steps }: Update,
    old: Batch,
    source?: { readonly block: Batch; readonly rows: Int32Array },
  ): AsyncGenerator<ChangedRows> {
    const { scopes, rules } = this.#run;
    let before = old;
    const make = async (start: number, end: number): Promise<Batch> => {
      before = rowsAt(old, ranks.subarray(start, end));
      const rows = source?.rows.subarray(start, end);
      const assigned = clause.star
        ? clause.star.update(before, takeBatch(source!.block, rows!))
        : await applyAssignments(
            rules.kernels,
            clause.assignments,
            before,
            scopes.join({
              target: before,
              source: source && scopes.take("source", source.block, rows!, valuesOf(clause)),
            }),
          );
      return rules.admitUpdated(assigned, clause.assigned);
    };
    for await (const { start, end, made } of steps.over(positions.length, make))
      yield { positions: positions.subarray(start, end), before, after: made };
  }
}
