import type { Batch } from "@varve/columnar";

const COLUMN_OVERHEAD = 400;

/** What the objects around a batch's buffers weigh, which matters when thousands of small ones are held. */
export function batchOverhead(batch: Batch): number {
  return batch.columns.length * COLUMN_OVERHEAD;
}
