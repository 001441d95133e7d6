import { type DataType, sameType } from "@varve/columnar";
import { cast } from "./cast.ts";
import { mismatch } from "./errors.ts";
import type { Context, Node } from "./plan.ts";
import { commonType, DOUBLE, isAtomic, isDatetime, isNumeric, NULL } from "./sql-types.ts";

/** The implicit cast of a function's argument. */
export function coerce(name: string, node: Node, to: DataType, context: Context): Node {
  const from = node.type;
  const isAllowed =
    from.kind === "null" ||
    from.kind === "string" ||
    sameType(from, to) ||
    (to.kind === "string" && isAtomic(from)) ||
    (isNumeric(from) && isNumeric(to)) ||
    (isDatetime(from) && isDatetime(to));
  if (!isAllowed) throw mismatch(name, [node]);
  return cast(node, to, context);
}

/** An argument of any numeric type, where text and NULL count as doubles. */
export function numeric(name: string, node: Node, context: Context): Node {
  return isNumeric(node.type) ? node : coerce(name, node, DOUBLE, context);
}

export function leastCommonType(name: string, nodes: readonly Node[]): DataType {
  let type: DataType = NULL;
  for (const node of nodes) {
    const common = commonType(type, node.type);
    if (!common) throw mismatch(name, [{ type }, node]);
    type = common;
  }
  return type;
}

export function unify(name: string, nodes: readonly Node[], context: Context): Node[] {
  const type = leastCommonType(name, nodes);
  return nodes.map((node) => cast(node, type, context));
}
