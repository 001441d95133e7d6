import { VarveError } from "@varve/base";
import {
  type ArrowTable,
  type Batch,
  type Bitmap,
  bitsToIndices,
  type Column,
  type ColumnPath,
  columnAt,
  conformColumn,
  countBits,
  type DataType,
  formatPath,
  newBitmap,
  nullColumn,
  sameType,
  setBit,
  takeColumn,
  toBatch,
} from "@varve/columnar";
import { type BoundExpression, planOf } from "./bind.ts";
import type { Frame, Node } from "./plan.ts";
import { termsOf } from "./terms.ts";
import { expand, intersect, trueBits } from "./vectors.ts";

export function readColumn(batch: Batch, path: ColumnPath, type: DataType): Column {
  const column = columnAt(batch, path);
  if (column.length !== batch.rowCount) {
    throw new VarveError("INVALID_VALUE", `The column ${formatPath(path)} does not have the batch's number of rows.`);
  }
  return sameType(column.type, type) ? column : conformColumn(column, type, path);
}

function frameOf(batch: Batch): Frame {
  return { length: batch.rowCount, read: (path, type) => readColumn(batch, path, type) };
}

/** Computes an expression for every row. Columns are found by name, so any batch that holds `bound.columns` serves. */
export function evaluate(bound: BoundExpression, batch: Batch | ArrowTable): Column {
  return evaluateNode(planOf(bound)[0], toBatch(batch));
}

export function evaluateNode(node: Node, batch: Batch): Column {
  return batch.rowCount === 0 ? nullColumn(node.type, 0) : expand(node.run(frameOf(batch), null), batch.rowCount);
}

export function predicateOf(bound: BoundExpression): Node {
  const [node] = planOf(bound);
  if (node.type.kind === "boolean") return node;
  throw new VarveError("DATATYPE_MISMATCH", "Expected a condition. Bind it with bindPredicate.");
}

/** Once no more than this share of the rows is left, taking them out costs less than passing over the others. */
const SPARSE_SHARE = 0.25;

/** The rows of `open`, or of all, for which every term is TRUE. */
export function matchTerms(terms: readonly Node[], batch: Batch, open: Bitmap | null): Bitmap {
  return passing(terms, frameOf(batch), open);
}

function passing(terms: readonly Node[], frame: Frame, given: Bitmap | null): Bitmap {
  const { length } = frame;
  let open = given;
  for (const [index, term] of terms.entries()) {
    const count = open ? countBits(open, length) : length;
    if (count === 0) break;
    if (count <= length * SPARSE_SHARE) {
      const rows = bitsToIndices(open!, length);
      const left: Frame = { length: count, read: (path, type) => takeColumn(frame.read(path, type), rows) };
      const out = newBitmap(length);
      for (const at of bitsToIndices(passing(terms.slice(index), left, null), count)) setBit(out, rows[at]!);
      return out;
    }
    open = intersect(open, trueBits(term.run(frame, open), length), length);
  }
  return open ?? newBitmap(length, true);
}

/**
 * The rows where a condition is TRUE, rather than FALSE or NULL. A row that one term of an AND turns away raises no
 * error in the terms after it, nor in any if that term is one that cannot fail.
 */
export function matchRows(bound: BoundExpression, batch: Batch | ArrowTable): Bitmap {
  return matchTerms(termsOf(predicateOf(bound)).all, toBatch(batch), null);
}
