// For a small file, opening it and planning its read cost more than decoding it. So one plan serves many.
import { type AlikeRequest, type AlikeRows, VarveError } from "@varve/base";
import { type Batch, toLeafBuffers } from "@varve/columnar";
import { assemble, type FileToRead, type LeafTask, leafTasks } from "./assemble.ts";
import { understatesSizes } from "./chunks.ts";
import { testedLeaf } from "./filter.ts";
import { project } from "./projection.ts";
import type { AlikeOptions, AlikeSource } from "./types.ts";

const NO_PROGRAM = { steps: [], terms: [], safeTerms: 0 };

export async function readAlike(
  file: FileToRead,
  sources: readonly AlikeSource[],
  { columns, program = NO_PROGRAM, maxBytes, extraRowBytes = 0, signal }: AlikeOptions,
): Promise<(Batch[] | undefined)[]> {
  const { path, kernels, limits } = file;
  const none = sources.map(() => undefined);
  if (path === undefined || kernels.readAlike === undefined || understatesSizes(file)) return none;
  const nodes = project(file.tree.roots, columns);
  const output = nodes.flatMap((node) => leafTasks(node));
  const tasks: LeafTask[] = [...output];
  const files: AlikeRequest["files"][number][] = [];
  for (const { path, length, inputs } of sources) {
    const given = inputs?.map((input) => {
      if ("constant" in input) return toLeafBuffers(input.constant);
      const task = testedLeaf(file, input.column);
      const known = tasks.findIndex(({ node }, at) => at >= output.length && node === task?.node);
      return known >= 0 ? known : task && tasks.push(task) - 1;
    });
    if (given?.includes(undefined)) return none;
    files.push({ file: { path, length }, ...(given && { inputs: given.filter((input) => input !== undefined) }) });
  }
  const { steps, terms, safeTerms } = program;
  const found = await kernels.readAlike({
    model: { path, length: file.ranges.length },
    files,
    leaves: tasks.map(({ node: { index, leaf }, skipAncestors }) => ({ index, leaf, skipAncestors })),
    outputCount: output.length,
    steps,
    terms,
    safeTerms,
    verifyChecksums: file.verifyChecksums,
    maxPageBytes: limits.pageBytes,
    maxBytes: Math.min(maxBytes, limits.decodedBytes),
    extraRowBytes,
  });
  signal?.throwIfAborted();
  const schema = { fields: nodes.map((node) => node.field) };
  const batchOf = ({ rowCount, chunks }: AlikeRows): Batch => {
    const decoded = new Map(output.map(({ node }, at) => [node, chunks[at]!]));
    return { schema, rowCount, columns: nodes.map((node) => assemble(file, 0, node, decoded).column) };
  };
  return found.map((groups) => {
    try {
      return groups?.map(batchOf);
    } catch (error) {
      // It names this file. The other's own read says where the fault is.
      if (error instanceof VarveError) return undefined;
      throw error;
    }
  });
}
