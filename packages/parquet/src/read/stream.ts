import { type Batch, type Bitmap, fillBits, newBitmap } from "@varve/columnar";
import type { FileToRead } from "./assemble.ts";
import { readBatches } from "./row-group.ts";
import type { SchemaNode } from "./schema-tree.ts";
import type { ParquetBatch, ReadOptions, RowGroupInfo, RowRange } from "./types.ts";

interface Pending {
  readonly group: RowGroupInfo;
  readonly selection: Bitmap | null;
  readonly batches: AsyncGenerator<Batch>;
  readonly first: Promise<IteratorResult<Batch>>;
}

/** Null for every row, undefined for none. */
function selectRows(group: RowGroupInfo, rows: readonly RowRange[] | undefined): Bitmap | null | undefined {
  if (group.rowCount === 0) return undefined;
  if (rows === undefined) return null;
  let selection: Bitmap | undefined;
  for (const range of rows) {
    const start = Math.max(range.start - group.firstRow, 0);
    const end = Math.min(range.end - group.firstRow, group.rowCount);
    if (end - start === group.rowCount) return null;
    if (start >= end) continue;
    selection ??= newBitmap(group.rowCount);
    fillBits(selection, start, end);
  }
  return selection;
}

/** Gives what makes the result of each batch of a row group, in turn. */
export type Finisher = (group: RowGroupInfo, selection: Bitmap | null) => (batch: Batch) => ParquetBatch;

/** Yields row groups in order, with the next one under way. Leaving early stops that one and waits for it. */
export async function* streamBatches(
  file: FileToRead,
  nodes: readonly SchemaNode[],
  options: ReadOptions,
  finisher?: Finisher,
): AsyncGenerator<ParquetBatch> {
  const groups = file.rowGroups;
  const { signal } = options;
  signal?.throwIfAborted();
  const stop = new AbortController();
  const forward = (): void => stop.abort(signal?.reason);
  signal?.addEventListener("abort", forward);
  const queue: Pending[] = [];
  const advance = async function* (): AsyncGenerator<ParquetBatch> {
    const { group, selection, batches, first } = queue[0]!;
    const finish = finisher?.(group, selection);
    for (let next = await first; !next.done; next = await batches.next()) {
      signal?.throwIfAborted();
      yield finish?.(next.value) ?? next.value;
    }
    queue.shift();
  };
  try {
    for (const index of options.rowGroups ?? groups.keys()) {
      const group = groups[index]!;
      const selection = selectRows(group, options.rows);
      if (selection === undefined) continue;
      const batches = readBatches(file, index, nodes, selection, stop.signal);
      const first = batches.next();
      // Its error is thrown when its turn comes.
      first.catch(() => undefined);
      queue.push({ group, selection, batches, first });
      if (queue.length > 1) yield* advance();
    }
    if (queue.length > 0) yield* advance();
  } finally {
    signal?.removeEventListener("abort", forward);
    if (queue.length > 0) stop.abort();
    await Promise.allSettled(queue.map(({ first }) => first));
  }
}
