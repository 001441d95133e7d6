import {
  type Batch,
  concatBatches,
  type Field,
  field,
  fixedColumn,
  hashColumns,
  plainBytes,
  rowComparator,
  splitBatch,
  takeBatch,
} from "@varve/columnar";
import type { TableContext } from "../../context.ts";
import { Spill } from "../../scratch/spill.ts";
import { stepBytes } from "../../support/steps.ts";
import { type AnyIterable, pacer } from "../../support/streams.ts";
import { spelledOut } from "../../write/sort/packed-rows.ts";

/** The last column of a counted batch: how many times a row was added, less how many times it was removed. */
export const NET_COUNT: Field = field("_net_count", { kind: "float64" });

const BUCKET_BITS = 5;
const BUCKETS = 1 << BUCKET_BITS;
const MAX_DEPTH = Math.floor(32 / BUCKET_BITS);
/** What the hash table takes for each row. */
const ROW_OVERHEAD = 32;

export function countsOf({ columns }: Batch): Float64Array {
  return (columns.at(-1) as { readonly values: Float64Array }).values;
}

/** One row for each set of equal ones whose counts do not come to zero, in order of first appearance. */
function collapse(batches: readonly Batch[]): Batch {
  const all = concatBatches(batches[0]!.schema, batches);
  const keys = all.columns.slice(0, -1);
  const [hashes, compare, counts] = [hashColumns(keys), rowComparator(keys, keys), countsOf(all)];
  const mask = 2 ** (33 - Math.clz32(all.rowCount)) - 1;
  // A slot holds a row plus one, so that zero means empty.
  const slots = new Int32Array(mask + 1);
  const sums = new Float64Array(all.rowCount);
  for (let row = 0; row < all.rowCount; row++) {
    let slot = hashes[row]! & mask;
    let first = slots[slot]! - 1;
    while (first >= 0 && (hashes[first] !== hashes[row] || compare(first, row) !== 0)) {
      slot = (slot + 1) & mask;
      first = slots[slot]! - 1;
    }
    if (first < 0) slots[slot] = row + 1;
    sums[first < 0 ? row : first]! += counts[row]!;
  }
  let kept = 0;
  for (let row = 0; row < all.rowCount; row++) if (sums[row] !== 0) slots[kept++] = row;
  return takeBatch({ ...all, columns: [...keys, fixedColumn(NET_COUNT.type, sums)] }, slots.subarray(0, kept));
}

async function* inPieces(batches: AnyIterable<Batch>, maxBytes: number): AsyncGenerator<Batch> {
  for await (const batch of batches) yield* splitBatch(batch, maxBytes);
}

/** Deals rows into buckets by their hash's high bits, which leaves the low ones to `collapse`. */
async function deal(spill: Spill, prefix: string, depth: number, batch: Batch): Promise<void> {
  const shift = 32 - BUCKET_BITS * (depth + 1);
  const buckets = hashColumns(batch.columns.slice(0, -1)).map((hash) => (hash >>> shift) & (BUCKETS - 1));
  const sizes = new Int32Array(BUCKETS);
  for (const bucket of buckets) sizes[bucket]!++;
  const rows = Array.from(sizes, (size) => new Int32Array(size));
  for (let row = buckets.length - 1; row >= 0; row--) rows[buckets[row]!]![--sizes[buckets[row]!]!] = row;
  for (const [bucket, indices] of rows.entries()) {
    const piece = takeBatch(batch, indices);
    await spill.append(`${prefix}/${bucket}`, { ...piece, columns: piece.columns.map(spelledOut) });
  }
}

/**
 * Adds up the counts of equal rows, as SQL compares them, and yields the rows for which something is left.
 * What passes the memory budget goes through temporary files.
 */
export async function* cancelRows(
  context: TableContext,
  counted: AsyncIterable<Batch>,
  signal: AbortSignal | undefined,
): AsyncGenerator<Batch> {
  const limit = context.memoryBudget / 8;
  const spill = new Spill(context, { holdBytes: limit, signal });
  const pace = pacer(signal);
  async function* settle(batches: AnyIterable<Batch>, prefix: string, depth: number): AsyncGenerator<Batch> {
    let held: Batch[] = [];
    let bytes = 0;
    let isDealt = false;
    for await (const batch of inPieces(batches, stepBytes(context.memoryBudget))) {
      held.push(batch);
      bytes += plainBytes(batch) + batch.rowCount * ROW_OVERHEAD;
      await pace();
      if (bytes <= limit) continue;
      if (depth === MAX_DEPTH) {
        // These rows share nearly all of a hash, so few of them are distinct.
        held = [collapse(held)];
        bytes = 0;
        continue;
      }
      isDealt = true;
      for (const waiting of held.splice(0)) await deal(spill, prefix, depth, waiting);
    }
    if (held.length > 0) yield collapse(held);
    for (let bucket = 0; isDealt && bucket < BUCKETS; bucket++) {
      const name = `${prefix}/${bucket}`;
      yield* settle(spill.read(name), name, depth + 1);
      await spill.drop(name);
    }
  }
  try {
    yield* settle(counted, "", 0);
  } finally {
    await spill.close();
  }
}
