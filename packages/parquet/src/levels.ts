import type { Leaf } from "@varve/base";

export function maxRepetition(leaf: Leaf): number {
  return leaf.ancestors.filter((ancestor) => ancestor.kind === "list").length;
}

export function maxDefinition(leaf: Leaf): number {
  return maxRepetition(leaf) + [...leaf.ancestors, leaf].filter((node) => node.nullable).length;
}

/** The width at which levels or indices up to `largest` are packed. */
export function bitsFor(largest: number): number {
  return 32 - Math.clz32(largest);
}
