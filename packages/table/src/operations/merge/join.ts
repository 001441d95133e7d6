import { type Batch, bitsToIndices, concatBatches, filterBatch, notBits } from "@varve/columnar";
import type { Draft } from "../../commit/draft.ts";
import type { PlannedFile } from "../../scan/read-request.ts";
import type { Candidate, Filter } from "../../scan/skipping.ts";
import { pick } from "../../support/rows.ts";
import { type AnyIterable, pacer, Turns } from "../../support/streams.ts";
import type { BoundClauses } from "./clauses.ts";
import type { JoinCondition } from "./condition.ts";
import { HashJoin, type Pairs } from "./hash-join.ts";
import { KeyRanges } from "./key-ranges.ts";
import type { Source } from "./source.ts";

/** The source joined to the target, to be taken one row group at a time. */
export interface Join {
  /** The files that may have rows to change, and the filter that they passed. */
  readonly files: AnyIterable<PlannedFile>;
  readonly filter: Filter | undefined;
  /** Positions in the row group, paired with rows of `sourceOf(candidate)`, counted through its blocks. */
  pairs(candidate: Candidate): Promise<Pairs>;
  sourceOf(candidate: Candidate): AnyIterable<Batch>;
  /** The source rows that matched nothing, in order. Call it once every candidate has been paired. */
  unmatched(): AnyIterable<Batch>;
}

/** The columns of a candidate that ON reads, and the position of each row in its group, unless that is its index. */
export async function readKeys(
  draft: Draft,
  { schemas }: JoinCondition,
  { file, rowGroup, selection }: Candidate,
): Promise<{ batch: Batch; positions: Int32Array | undefined }> {
  const batch = concatBatches(schemas.target, await file.read(rowGroup, schemas.target, selection, draft.signal));
  return { batch, positions: selection && bitsToIndices(selection, file.parquet.rowGroups[rowGroup]!.rowCount) };
}

/** Holds the whole source, and looks up each row group as it is read. */
export async function joinInMemory(
  draft: Draft,
  source: Source,
  condition: JoinCondition,
  clauses: BoundClauses,
): Promise<Join> {
  const rows = await source.whole();
  const table = new HashJoin(condition, rows, clauses.allowsDuplicates);
  const ranges = new KeyRanges(condition);
  ranges.observe(table.keyed);
  const filter = ranges.filter(draft, clauses.notMatchedBySource);
  const [pace, turns] = [pacer(draft.signal), new Turns()];
  return {
    files: draft.files(filter),
    filter,
    async pairs(candidate) {
      if (table.keyed.hashes.length === 0) return { targetRows: new Int32Array(0), sourceRows: new Int32Array(0) };
      const { batch, positions } = await readKeys(draft, condition, candidate);
      // The keys of several files may come at once, and each takes a while to look up.
      const { targetRows, sourceRows } = await turns.take(() => pace().then(() => table.probe(batch, pace)));
      return { targetRows: pick(positions, targetRows), sourceRows };
    },
    sourceOf: () => [rows],
    unmatched: () => [filterBatch(rows, notBits(table.matched, rows.rowCount))],
  };
}
