// A list may hold thousands of keys, and a node for each would take longer to make than the rows take to test.
import { columnFromValues, type DataType } from "@varve/columnar";
import type { Expression, LiteralExpression } from "./expression.ts";
import { constantColumn, type Node } from "./plan.ts";
import { INT, LONG, STRING } from "./sql-types.ts";

const MIN_RUN = 8;

function plainTypeOf(item: Expression): DataType | undefined {
  if (item.kind !== "literal" || item.type !== undefined) return undefined;
  const { value } = item;
  if (typeof value === "string") return STRING;
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value ? LONG : undefined;
  if (!Number.isSafeInteger(value) || Object.is(value, -0)) return undefined;
  return ((value as number) | 0) === value ? INT : LONG;
}

/** The items of IN. A run of whole numbers or texts of one type is one constant of many rows, which only IN takes. */
export function listItems(operand: Node, items: readonly Expression[], bind: (at: number) => Node): Node[] {
  const nodes: Node[] = [];
  for (let start = 0, end = 1; start < items.length; start = end++) {
    const type = plainTypeOf(items[start]!);
    while (end < items.length && plainTypeOf(items[end]!) === type) end++;
    // Beside a `char`, each text is padded.
    if (type && end - start >= MIN_RUN && operand.charLength === undefined) {
      const values = items.slice(start, end).map((item) => (item as LiteralExpression).value);
      nodes.push(constantColumn(columnFromValues(type, values)));
    } else for (let at = start; at < end; at++) nodes.push(bind(at));
  }
  return nodes;
}
