import { type Column, type ColumnPath, concatColumns, filterColumn } from "@varve/columnar";
import type { BoundExpression } from "./bind.ts";
import { predicateOf } from "./evaluate.ts";
import type { Node } from "./plan.ts";
import { isAtomic, isFloating } from "./sql-types.ts";
import { float64sOf } from "./vectors.ts";

export interface RequiredValues {
  readonly path: ColumnPath;
  /** Of the column's type, with no NULL. If there are none, no row can match. */
  readonly values: Column;
}

function requirement(operand: Node, candidates: Column | undefined): RequiredValues[] {
  if (!operand.path || !candidates || !isAtomic(operand.type)) return [];
  // A `char` may be stored with any part of its padding.
  if (operand.charLength !== undefined) return [];
  const values = candidates.validity ? filterColumn(candidates, candidates.validity) : candidates;
  // Zero and NaN each have several encodings, so a filter of hashes could miss an equal value.
  if (isFloating(values.type) && !float64sOf(values).every(Boolean)) return [];
  return [{ path: operand.path, values }];
}

/** A column is required by an OR only if every alternative requires it. */
function sharedByAll(alternatives: readonly Node[]): RequiredValues[] {
  const found = new Map<string, RequiredValues[]>();
  for (const [at, alternative] of alternatives.entries()) {
    for (const required of requirements(alternative)) {
      const key = JSON.stringify(required.path);
      const earlier = found.get(key) ?? [];
      if (earlier.length === at) earlier.push(required);
      found.set(key, earlier);
    }
  }
  return [...found.values()]
    .filter((each) => each.length === alternatives.length)
    .map((each) => ({ path: each[0]!.path, values: concatColumns(each.map(({ values }) => values)) }));
}

function requirements(node: Node): RequiredValues[] {
  const [left, right] = node.args;
  if (node.name === "and") return node.args.flatMap(requirements);
  if (node.name === "or") return sharedByAll(node.args);
  if (node.members) return requirement(left!, node.members.sorted);
  return node.name === "=" ? [...requirement(left!, right!.constant), ...requirement(right!, left!.constant)] : [];
}

/** Columns that must equal one of a few values for the condition to be TRUE: what to look up in bloom filters. */
export function requiredValues(bound: BoundExpression): RequiredValues[] {
  return requirements(predicateOf(bound));
}
