import type { FilterProgram } from "@varve/base";
import type { ColumnPath } from "@varve/columnar";
import { columnsOf, type Node } from "./plan.ts";
import { judge, ProgramBuilder, type ProgramInput } from "./program.ts";

/** The first terms of a condition, as far as kernels can run them. */
export interface CompiledFilter extends FilterProgram {
  readonly inputs: readonly ProgramInput[];
  /** The columns of the terms that are left, if any is. */
  readonly rest: readonly ColumnPath[] | undefined;
}

export interface Terms {
  /** In the order in which a row meets them. */
  readonly all: readonly Node[];
  readonly compiled: CompiledFilter | undefined;
  readonly compiledCount: number;
}

function conjunctsOf(node: Node): Node[] {
  return node.name === "and" && !node.failure ? node.args.flatMap(conjunctsOf) : [node];
}

/** Terms on the same columns run together, so that those are decoded once. */
function byColumns(terms: readonly Node[]): Node[][] {
  const groups = new Map<string, Node[]>();
  for (const term of terms) {
    const key = JSON.stringify(columnsOf(term).map(({ path }) => path));
    if (!groups.get(key)?.push(term)) groups.set(key, [term]);
  }
  return [...groups.values()];
}

const known = /* @__PURE__ */ new WeakMap<Node, Terms>();

/** Terms that cannot fail come first, with or without kernels, so that the same rows reach those that can. */
export function termsOf(condition: Node): Terms {
  if (known.has(condition)) return known.get(condition)!;
  const written = conjunctsOf(condition).map((term) => ({ term, verdict: judge(term) }));
  const safe = byColumns(written.flatMap(({ term, verdict }) => (verdict === "safe" ? term : [])));
  const others = written.filter(({ verdict }) => verdict !== "safe");
  const end = others.findIndex(({ verdict }) => verdict === "noKernel");
  const groups = [...safe, ...others.slice(0, end < 0 ? undefined : end).map(({ term }) => [term])];
  const left = end < 0 ? undefined : others.slice(end).map(({ term }) => term);
  const builder = new ProgramBuilder();
  const terms = groups.map((group) => builder.addAll(group));
  const { steps, inputs } = builder;
  const rest = left?.flatMap((term) => columnsOf(term).map(({ path }) => path!));
  const compiled = inputs.length > 0 ? { steps, terms, safeTerms: safe.length, inputs, rest } : undefined;
  const first = groups.flat();
  known.set(condition, { all: [...first, ...(left ?? [])], compiled, compiledCount: first.length });
  return known.get(condition)!;
}
