import type { ChunkInput, Filtered, LeafBuffers } from "@varve/base";
import { fromLeafBuffers, toLeafBuffers } from "@varve/columnar";
import type { FileContext } from "./context.ts";
import { usesLegacyCalendar } from "./legacy-calendar.ts";
import { resolve } from "./projection.ts";
import { type ChunkJob, isLeftToKernels, planJobs, withPages } from "./row-group.ts";
import type { LeafNode, SchemaNode } from "./schema-tree.ts";
import type { FilteredRows, FilterOptions } from "./types.ts";

/** Whether a leaf's decoded chunk is all that there is to know of its values. */
function standsAlone(file: FileContext, nodes: readonly SchemaNode[]): boolean {
  const node = nodes.at(-1)!;
  if (node.kind !== "leaf" || node.leaf.isExact || usesLegacyCalendar(file.calendar, node)) return false;
  const { ancestors, nullable } = node.leaf;
  const isPlainStruct = ({ field }: SchemaNode): boolean => field.type.kind === "struct";
  return nodes.slice(0, -1).every(isPlainStruct) && ancestors.every((above) => nullable || !above.nullable);
}

/** Has the kernels decode and test the rows of a row group in one call. Undefined if they cannot. */
export async function filterRowGroup(
  file: FileContext,
  rowGroup: number,
  { program, inputs, selection, signal }: FilterOptions,
): Promise<FilteredRows | undefined> {
  const { filter } = file.kernels;
  const paths = inputs.flatMap((input) => ("column" in input ? [resolve(file.tree.roots, input.column)] : []));
  if (filter === undefined || !paths.every((nodes) => standsAlone(file, nodes))) return undefined;
  const leaves = paths.map((nodes) => nodes.at(-1) as LeafNode);
  const tasks = leaves.map((node) => ({ node, skipAncestors: node.leaf.ancestors.length }));
  const jobs = await planJobs(file, rowGroup, tasks, selection ?? null, signal);
  const run = async (): Promise<Filtered | "uncached" | null> => {
    const { path } = file;
    const chunks = new Map<ChunkJob, ChunkInput["chunk"]>();
    for (const job of jobs)
      if (isLeftToKernels(file, job)) chunks.set(job, { path: path!, ranges: job.ranges, ...job.settings });
    await withPages(
      file,
      rowGroup,
      jobs.filter((job) => !chunks.has(job)),
      signal,
      (request, job) => chunks.set(job, request),
    );
    let next = 0;
    const given = inputs.map((input): ChunkInput | LeafBuffers =>
      "column" in input
        ? { chunk: chunks.get(jobs[next++]!)!, isKept: input.keep === true }
        : toLeafBuffers(input.constant),
    );
    const { steps, terms, safeTerms } = program;
    const rowCount = file.metadata.rowGroups[rowGroup]!.numRows;
    return filter({ steps, terms, safeTerms, inputs: given, rowCount, selection: selection ?? null });
  };
  let result = await run();
  if (result === "uncached") {
    file.path = undefined;
    result = await run();
  }
  signal?.throwIfAborted();
  if (result === null || result === "uncached") return undefined;
  const { matches, matchCount, kept } = result;
  let next = 0;
  const columns = inputs.map((input, index) => {
    const leaf = "column" in input && leaves[next++];
    return leaf && kept[index] ? fromLeafBuffers(leaf.field.type, kept[index]) : undefined;
  });
  return { matches, matchCount, columns };
}
