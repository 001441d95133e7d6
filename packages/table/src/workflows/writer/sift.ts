// Finds the rows that break a table's rules, which are checked a batch at a time and stop at the first such row.
import type { VarveError } from "@varve/base";
import type { Batch, RowCopies } from "@varve/columnar";
import { sliceRows } from "../../write/admit.ts";
import { reasonIn } from "./verdict.ts";

/** Past a failure, rows are tried this many at a time, so that each further bad row costs little. */
const ROWS_PER_RETRY = 128;

export interface Sifted {
  /** Runs of good rows, each with the place of its first in the whole. */
  readonly good: { readonly start: number; readonly batch: Batch }[];
  readonly bad: { readonly index: number; readonly reason: VarveError }[];
}

export async function sift(rows: RowCopies, admit: (rows: RowCopies) => Promise<Batch>): Promise<Sifted> {
  const sifted: Sifted = { good: [], bad: [] };
  const tryRange = async (start: number, end: number): Promise<void> => {
    if (start === end) return;
    try {
      sifted.good.push({ start, batch: await admit(sliceRows(rows, start, end)) });
    } catch (error) {
      const reason = reasonIn(error);
      const { row = (end - start) >>> 1 } = error as { row?: number };
      if (end - start === 1) sifted.bad.push({ index: start, reason });
      else if (end - start > ROWS_PER_RETRY)
        for (let at = start; at < end; at += ROWS_PER_RETRY) await tryRange(at, Math.min(end, at + ROWS_PER_RETRY));
      else
        for (const [from, to] of [
          [0, row],
          [row, row + 1],
          [row + 1, end - start],
        ] as const)
          await tryRange(start + from, start + to);
    }
  };
  await tryRange(0, rows.length);
  return sifted;
}
