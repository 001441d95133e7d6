import type { Batch, Column, ColumnPath, DataType } from "@varve/columnar";
import { type BoundExpression, planOf } from "./bind.ts";
import { evaluateNode } from "./evaluate.ts";
import { columnsOf, type Instruction, type Node, nodesOf } from "./plan.ts";

/** A part of a bound expression, for a caller that has another engine compute some parts. Every cast is a part. */
export interface TypedPart {
  /** Its function or operator, or "column", "constant", "field" or "cast". */
  readonly name: string;
  readonly type: DataType;
  readonly args: readonly TypedPart[];
  readonly path: ColumnPath | undefined;
  /** Its one value, if it is the same in every row. */
  readonly constant: Column | undefined;
  /** Set where it means just what that operation of the kernels does. */
  readonly instruction: Instruction | undefined;
  /** The values of an IN list, without NULL. */
  readonly members: Column | undefined;
  /** Whether it or a part of it gives another value each time. */
  readonly isRandom: boolean;
  /** The top-level columns that it reads. */
  columns(): string[];
  evaluate(batch: Batch): Column;
}

export function typedTree(bound: BoundExpression): TypedPart {
  const parts = new Map<Node, TypedPart>();
  const partOf = (node: Node): TypedPart => {
    const known = parts.get(node);
    if (known) return known;
    const { name, type, path, constant } = node;
    parts.set(node, {
      name,
      type,
      args: node.args.map(partOf),
      path,
      constant,
      instruction: node.failure ? undefined : node.instruction,
      members: node.members?.sorted,
      isRandom: bound.isRandom && nodesOf(node).some(({ isRandom }) => isRandom),
      columns: () => [...new Set(columnsOf(node).map((column) => column.path![0]!))],
      evaluate: (batch) => evaluateNode(node, batch),
    });
    return parts.get(node)!;
  };
  return partOf(planOf(bound)[0]);
}
