import {
  type Batch,
  type Bitmap,
  bitsToIndices,
  countBits,
  hasCode,
  newBitmap,
  nullColumn,
  setBit,
} from "@varve/columnar";
import { corrupt, unsupported } from "../errors.ts";
import type { DecodedChunk } from "../kernels.ts";
import { assemble, type LeafTask, leafTasks } from "./assemble.ts";
import { type ChunkPlan, chunkOf, decodePageLocations, indexRange, joinPages, planChunk } from "./chunks.ts";
import { type FileContext, inColumn } from "./context.ts";
import { settleAll } from "./ranges.ts";
import type { LeafNode, SchemaNode } from "./schema-tree.ts";

/** A selection is judged in blocks of 256 rows. */
const BLOCK_BYTES = 32;

/** Whether enough whole blocks are unselected for an offset index to repay its request. */
function isSparse(selection: Bitmap, rowCount: number): boolean {
  const length = Math.ceil(rowCount / 8);
  let usedBlocks = 0;
  for (let at = 0; at < length; at++) {
    if (selection[at] === 0) continue;
    usedBlocks++;
    at |= BLOCK_BYTES - 1;
  }
  return usedBlocks * BLOCK_BYTES <= length * 0.75;
}

async function loadOffsetIndexes(
  file: FileContext,
  rowGroup: number,
  tasks: readonly LeafTask[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const candidates = await settleAll(
    tasks.map(({ node }) =>
      inColumn(file, rowGroup, node, () => {
        const chunk = chunkOf(file, rowGroup, node);
        const range = indexRange(file, chunk.offsetIndexOffset, chunk.offsetIndexLength);
        return range === undefined || file.pageLocations.has(chunk) ? [] : [{ node, chunk, range }];
      }),
    ),
  );
  const wanted = candidates.flat();
  const reads = file.ranges.readAll(
    wanted.map(({ range }) => range),
    signal,
  );
  await settleAll(
    wanted.map(({ node, chunk }, i) =>
      inColumn(file, rowGroup, node, async () => decodePageLocations(file, rowGroup, chunk, await reads[i]!)),
    ),
  );
}

async function decodeTask(
  file: FileContext,
  rowGroup: number,
  { node, skipAncestors }: LeafTask,
  { rowCount, selection }: ChunkPlan,
  parts: readonly Uint8Array[],
): Promise<DecodedChunk> {
  const chunk = chunkOf(file, rowGroup, node);
  const { codec, numValues } = chunk.metaData!;
  if (codec === "lzo") throw unsupported("LZO compression");
  if (codec === "UNRECOGNIZED") throw unsupported("its unknown codec");
  if (numValues < rowCount) throw corrupt("it has fewer values than rows");
  return file.decodeChunk({
    leaf: node.leaf,
    codec,
    pages: joinPages(file, chunk, parts),
    rowCount,
    selection,
    skipAncestors,
    verifyChecksums: file.verifyChecksums,
    maxPageBytes: file.limits.pageBytes,
    maxDecodedBytes: file.limits.decodedBytes,
  });
}

/** Hands each chunk to the kernels as soon as its bytes are in, without waiting for any other. */
async function decodeLeaves(
  file: FileContext,
  rowGroup: number,
  tasks: readonly LeafTask[],
  selection: Bitmap | null,
  signal: AbortSignal | undefined,
): Promise<Map<LeafNode, DecodedChunk>> {
  const { numRows } = file.metadata.rowGroups[rowGroup]!;
  if (selection !== null && isSparse(selection, numRows)) await loadOffsetIndexes(file, rowGroup, tasks, signal);
  const plans = await settleAll(
    tasks.map(({ node }) =>
      inColumn(file, rowGroup, node, () => planChunk(file, chunkOf(file, rowGroup, node), numRows, selection)),
    ),
  );
  const reads = file.ranges.readAll(
    plans.flatMap((plan) => plan.ranges),
    signal,
  );
  let next = 0;
  const decoded = tasks.map((task, i) => {
    const plan = plans[i]!;
    next += plan.ranges.length;
    const parts = settleAll(reads.slice(next - plan.ranges.length, next));
    return inColumn(file, rowGroup, task.node, async () => {
      const chunk = await decodeTask(file, rowGroup, task, plan, await parts);
      return [task.node, chunk] as const;
    });
  });
  return new Map(await settleAll(decoded));
}

function halves(selection: Bitmap, rowCount: number): [Bitmap, Bitmap] {
  const rows = bitsToIndices(selection, rowCount);
  const parts: [Bitmap, Bitmap] = [newBitmap(rowCount), newBitmap(rowCount)];
  for (let i = 0; i < rows.length; i++) setBit(parts[i < rows.length / 2 ? 0 : 1], rows[i]!);
  return parts;
}

/** Reads the selected rows as one batch, or in halves for as long as a column would pass 2 GB. */
export async function* readBatches(
  file: FileContext,
  rowGroup: number,
  nodes: readonly SchemaNode[],
  selection: Bitmap | null,
  signal: AbortSignal | undefined,
): AsyncGenerator<Batch> {
  signal?.throwIfAborted();
  const { numRows } = file.metadata.rowGroups[rowGroup]!;
  const schema = { fields: nodes.map((node) => node.field) };
  const rowCount = selection === null ? numRows : countBits(selection, numRows);
  let batch: Batch | undefined;
  if (rowCount === 0) batch = { schema, rowCount, columns: schema.fields.map(({ type }) => nullColumn(type, 0)) };
  else {
    try {
      const tasks = nodes.flatMap((node) => leafTasks(node));
      const chunks = await decodeLeaves(file, rowGroup, tasks, rowCount === numRows ? null : selection, signal);
      signal?.throwIfAborted();
      batch = { schema, rowCount, columns: nodes.map((node) => assemble(file, rowGroup, node, chunks).column) };
    } catch (error) {
      if (!hasCode(error, "COLUMN_TOO_LARGE") || rowCount === 1) throw error;
    }
  }
  if (batch !== undefined) yield batch;
  else {
    for (const half of halves(selection ?? newBitmap(numRows, true), numRows)) {
      yield* readBatches(file, rowGroup, nodes, half, signal);
    }
  }
}
