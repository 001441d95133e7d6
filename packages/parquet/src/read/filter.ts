import type { ChunkInput, Filtered, LeafBuffers } from "@varve/base";
import { fromLeafBuffers, toLeafBuffers } from "@varve/columnar";
import type { LeafTask } from "./assemble.ts";
import type { FileContext } from "./context.ts";
import { usesLegacyCalendar } from "./legacy-calendar.ts";
import { resolve } from "./projection.ts";
import { type ChunkJob, isLeftToKernels, planJobs, withPages } from "./row-group.ts";
import type { SchemaNode } from "./schema-tree.ts";
import type { ColumnSelector, FilteredRows, FilterOptions } from "./types.ts";

/** The leaf to decode for a test, if its decoded chunk is all that there is to know of its values. */
export function testedLeaf(file: FileContext, column: ColumnSelector): LeafTask | undefined {
  const nodes = resolve(file.tree.roots, column);
  const node = nodes.at(-1)!;
  if (node.kind !== "leaf" || node.leaf.isExact || usesLegacyCalendar(file.calendar, node)) return undefined;
  const { ancestors, nullable } = node.leaf;
  const isPlainStruct = ({ field }: SchemaNode): boolean => field.type.kind === "struct";
  const standsAlone =
    nodes.slice(0, -1).every(isPlainStruct) && ancestors.every((above) => nullable || !above.nullable);
  return standsAlone ? { node, skipAncestors: ancestors.length } : undefined;
}

/** Has the kernels decode and test the rows of a row group in one call. Undefined if they cannot. */
export async function filterRowGroup(
  file: FileContext,
  rowGroup: number,
  { program, inputs, selection, signal }: FilterOptions,
): Promise<FilteredRows | undefined> {
  const { filter } = file.kernels;
  const tasks = inputs.flatMap((input) => ("column" in input ? [testedLeaf(file, input.column)] : []));
  if (filter === undefined || !tasks.every((task) => task !== undefined)) return undefined;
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
    const leaf = "column" in input && tasks[next++]!.node;
    return leaf && kept[index] ? fromLeafBuffers(leaf.field.type, kept[index]) : undefined;
  });
  return { matches, matchCount, columns };
}
