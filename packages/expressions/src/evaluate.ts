import { VarveError } from "@varve/base";
import {
  type Batch,
  type Bitmap,
  type Column,
  type ColumnPath,
  columnAt,
  conformColumn,
  type DataType,
  formatPath,
  nullColumn,
  sameType,
} from "@varve/columnar";
import { type BoundExpression, planOf } from "./bind.ts";
import type { Frame, Node } from "./plan.ts";
import { expand, trueBits } from "./vectors.ts";

function readColumn(batch: Batch, path: ColumnPath, type: DataType): Column {
  const column = columnAt(batch, path);
  if (column.length !== batch.rowCount) {
    throw new VarveError("INVALID_VALUE", `The column ${formatPath(path)} does not have the batch's number of rows.`);
  }
  return sameType(column.type, type) ? column : conformColumn(column, type, path);
}

function run(node: Node, batch: Batch): Column {
  if (batch.rowCount === 0) return nullColumn(node.type, 0);
  const frame: Frame = { length: batch.rowCount, read: (path, type) => readColumn(batch, path, type) };
  return node.run(frame, null);
}

/** Computes an expression for every row. Columns are found by name, so any batch that holds `bound.columns` serves. */
export function evaluate(bound: BoundExpression, batch: Batch): Column {
  return expand(run(planOf(bound)[0], batch), batch.rowCount);
}

export function predicateOf(bound: BoundExpression): Node {
  const [node] = planOf(bound);
  if (node.type.kind === "boolean") return node;
  throw new VarveError("DATATYPE_MISMATCH", "Expected a condition. Bind it with bindPredicate.");
}

/** The rows where a condition is TRUE, rather than FALSE or NULL. */
export function matchRows(bound: BoundExpression, batch: Batch): Bitmap {
  return trueBits(run(predicateOf(bound), batch), batch.rowCount);
}
