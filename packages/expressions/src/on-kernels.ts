// The evaluator's calls, done by kernels where they can be. Results and errors are the same either way.
import type { LeafBuffers, ProgramKernels } from "@varve/base";
import { type Batch, type Bitmap, type Column, type FlatColumn, fromLeafBuffers, toLeafBuffers } from "@varve/columnar";
import { type BoundExpression, planOf } from "./bind.ts";
import { evaluate, matchRows, matchTerms, predicateOf, readColumn } from "./evaluate.ts";
import type { Node } from "./plan.ts";
import { judge, ProgramBuilder, type ProgramInput } from "./program.ts";
import { type CompiledFilter, termsOf } from "./terms.ts";

/** Fewer rows are done sooner than they reach another thread. */
const MIN_ROWS = 2048;

const programs = /* @__PURE__ */ new WeakMap<Node, ProgramBuilder | undefined>();

function programOf(node: Node): ProgramBuilder | undefined {
  if (!programs.has(node)) {
    const builder = node.args.length > 0 && judge(node) !== "noKernel" ? new ProgramBuilder() : undefined;
    builder?.add(node);
    programs.set(node, builder);
  }
  return programs.get(node);
}

function buffersOf(inputs: readonly ProgramInput[], batch: Batch): LeafBuffers[] {
  return inputs.map(({ path, type }) => toLeafBuffers(readColumn(batch, path, type) as FlatColumn));
}

/** As `evaluate`. Leave the batch unchanged until it settles. */
export async function evaluateOn(
  kernels: Partial<ProgramKernels>,
  bound: BoundExpression,
  batch: Batch,
): Promise<Column> {
  const [node] = planOf(bound);
  const { rowCount } = batch;
  const program = kernels.evaluate && rowCount >= MIN_ROWS ? programOf(node) : undefined;
  const result =
    program && (await kernels.evaluate!({ steps: program.steps, inputs: buffersOf(program.inputs, batch), rowCount }));
  return result ? fromLeafBuffers(node.type, result) : evaluate(bound, batch);
}

/** The first terms of a condition as a program, for a caller that has the kernels decode their columns. */
export function compileFilter(bound: BoundExpression): CompiledFilter | undefined {
  return termsOf(predicateOf(bound)).compiled;
}

/** The rows that pass the terms which `compileFilter` leaves out. `open` marks those that passed the others. */
export function matchRest(bound: BoundExpression, batch: Batch, open: Bitmap | null = null): Bitmap {
  const { all, compiledCount } = termsOf(predicateOf(bound));
  return matchTerms(all.slice(compiledCount), batch, open);
}

/** As `matchRows`. Leave the batch unchanged until it settles. */
export async function matchRowsOn(
  kernels: Partial<ProgramKernels>,
  bound: BoundExpression,
  batch: Batch,
): Promise<Bitmap> {
  const { rowCount } = batch;
  const compiled = kernels.filter && rowCount >= MIN_ROWS ? compileFilter(bound) : undefined;
  const result =
    compiled &&
    (await kernels.filter!({ ...compiled, inputs: buffersOf(compiled.inputs, batch), rowCount, selection: null }));
  return result && result !== "uncached" ? matchRest(bound, batch, result.matches) : matchRows(bound, batch);
}
