import type { DecodedChunk, DecodeRequest } from "@varve/base";
import { hasCode, settleAll } from "@varve/base";
import { type Batch, type Bitmap, countBits, getBit, newBitmap, nullColumn, setBit } from "@varve/columnar";
import { corrupt, unsupported } from "../errors.ts";
import type { ColumnChunk } from "../format/footer.ts";
import { assemble, type FileToRead, type LeafTask, leafTasks } from "./assemble.ts";
import { type ChunkPlan, chunkOf, chunkRange, joinPages, understatesSizes } from "./chunks.ts";
import { type FileContext, inColumn, inColumnSync } from "./context.ts";
import type { LeafNode, SchemaNode } from "./schema-tree.ts";

/** All that a kernel needs but the pages. */
export function decodeSettings(
  file: FileContext,
  chunk: ColumnChunk,
  { node, skipAncestors }: LeafTask,
  { rowCount, selection }: Pick<ChunkPlan, "rowCount" | "selection">,
): Omit<DecodeRequest, "pages"> {
  const { codec, numValues } = chunk.metaData!;
  if (codec === "lzo") throw unsupported("LZO compression");
  if (codec === "UNRECOGNIZED") throw unsupported("its unknown codec");
  if (numValues < rowCount) throw corrupt("it has fewer values than rows");
  return {
    leaf: node.leaf,
    codec,
    rowCount,
    selection,
    skipAncestors,
    verifyChecksums: file.verifyChecksums,
    maxPageBytes: file.limits.pageBytes,
    maxDecodedBytes: file.limits.decodedBytes,
  };
}

export interface ChunkJob {
  readonly node: LeafNode;
  readonly chunk: ColumnChunk;
  readonly ranges: ChunkPlan["ranges"];
  readonly settings: Omit<DecodeRequest, "pages">;
}

/** What to fetch of each leaf's chunk for some rows, and how to decode it. */
export async function planJobs(
  file: FileToRead,
  rowGroup: number,
  tasks: readonly LeafTask[],
  selection: Bitmap | null,
  signal: AbortSignal | undefined,
): Promise<ChunkJob[]> {
  const group = file.metadata.rowGroups[rowGroup]!;
  const { extras } = file;
  if (selection !== null) await extras?.loadOffsetIndexes(file, rowGroup, tasks, selection, signal);
  return tasks.map((task) =>
    inColumnSync(file, rowGroup, task.node, () => {
      const chunk = chunkOf(file, rowGroup, task.node);
      const plan =
        selection === null || extras === undefined
          ? { ranges: [chunkRange(file, chunk)], rowCount: group.numRows, selection }
          : extras.planSelectedPages(file, chunk, group.numRows, selection);
      return { node: task.node, chunk, ranges: plan.ranges, settings: decodeSettings(file, chunk, task, plan) };
    }),
  );
}

/** Whether kernels should try to read a job's pages for themselves. */
export function isLeftToKernels(file: FileContext, { ranges }: ChunkJob): boolean {
  return file.path !== undefined && !understatesSizes(file) && ranges.some((range) => !file.ranges.holds(range));
}

/** Fetches the pages of several jobs together, and hands each job's to `use` as soon as they are in. */
export function withPages<Result>(
  file: FileContext,
  rowGroup: number,
  jobs: readonly ChunkJob[],
  signal: AbortSignal | undefined,
  use: (request: DecodeRequest, job: ChunkJob) => Result | Promise<Result>,
): Promise<Result[]> {
  const reads = file.ranges.readAll(
    jobs.flatMap((job) => job.ranges),
    signal,
  );
  return settleAll(
    jobs.map((job) => {
      const parts = settleAll(reads.splice(0, job.ranges.length));
      return inColumn(file, rowGroup, job.node, async () =>
        use({ pages: joinPages(file, job.chunk, await parts), ...job.settings }, job),
      );
    }),
  );
}

/** Hands each chunk to the kernels as soon as its bytes are in, without waiting for any other. */
async function decodeLeaves(
  file: FileToRead,
  rowGroup: number,
  tasks: readonly LeafTask[],
  selection: Bitmap | null,
  signal: AbortSignal | undefined,
): Promise<Map<LeafNode, DecodedChunk>> {
  const jobs = await planJobs(file, rowGroup, tasks, selection, signal);
  const decoded = new Map<LeafNode, DecodedChunk>();
  const { path, kernels } = file;
  await settleAll(
    jobs
      .filter((job) => isLeftToKernels(file, job))
      .map(({ node, ranges, settings }) =>
        inColumn(file, rowGroup, node, async () => {
          const chunk = await kernels.decodeCachedChunk!({ path: path!, ranges, ...settings });
          if (chunk === null) file.path = undefined;
          else decoded.set(node, chunk);
        }),
      ),
  );
  const left = jobs.filter(({ node }) => !decoded.has(node));
  await withPages(file, rowGroup, left, signal, async (request, { node }) =>
    decoded.set(node, await file.decodeChunk(request)),
  );
  return decoded;
}

function halves(selection: Bitmap | null, rowCount: number, selected: number): [Bitmap, Bitmap] {
  const parts: [Bitmap, Bitmap] = [newBitmap(rowCount), newBitmap(rowCount)];
  for (let row = 0, taken = 0; row < rowCount; row++) {
    if (selection === null || getBit(selection, row)) setBit(parts[taken++ < selected / 2 ? 0 : 1], row);
  }
  return parts;
}

/** Reads the selected rows as one batch, or in halves for as long as a column would pass 2 GB. */
export async function* readBatches(
  file: FileToRead,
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
    for (const half of halves(selection, numRows, rowCount)) {
      yield* readBatches(file, rowGroup, nodes, half, signal);
    }
  }
}
