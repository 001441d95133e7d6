import {
  type Batch,
  bitsToIndices,
  type Column,
  childFields,
  comparator,
  concatColumns,
  type DataType,
  type FixedColumn,
  isFloat,
  isValid,
  nullColumn,
  takeColumn,
} from "@varve/columnar";
import type { TableConfig } from "@varve/delta-protocol";
import type { ReadScope } from "../context.ts";
import { ROW_COMMIT_VERSION } from "../scan/row-ids.ts";
import type { Candidate } from "../scan/skipping.ts";
import { allRows, pick, ranksIn, replaceRows, replaceRowsOn } from "../support/rows.ts";
import type { RowGroupEdit } from "./rewrite.ts";

/** New values for some rows of a row group, whose positions ascend. */
export interface RowUpdate {
  readonly positions: Int32Array;
  readonly after: Batch;
}

/** Whether a change to the columns at these positions can take a row to another partition. */
export function movesRows({ schema, partitionFields }: TableConfig, changed: readonly number[]): boolean {
  return partitionFields.some(({ name }) => changed.some((position) => schema.fields[position]!.name === name));
}

function holdsFloats(type: DataType): boolean {
  return childFields(type).some((child) => isFloat(child.type) || holdsFloats(child.type));
}

/** Whether the rows are sure to hold these values already. The comparator alone would take -0 for 0. */
export function holdsAlready(column: Column, rows: Int32Array, values: Column): boolean {
  if (holdsFloats(column.type)) return false;
  const compare = comparator(column, values);
  if (!rows.every((row, index) => compare(row, index) === 0)) return false;
  if (!isFloat(column.type)) return true;
  const [old, given] = [(column as FixedColumn).values, (values as FixedColumn).values];
  return rows.every((row, index) => !isValid(column, row) || Object.is(old[row], given[index]));
}

/** Puts updated rows back in their places. Of the columns at the `changed` positions, those that differ are written anew. */
export function patchRows(
  { config, context }: ReadScope,
  { file, rowGroup }: Candidate,
  changed: readonly number[],
  updates: readonly RowUpdate[],
): RowGroupEdit {
  const { rowCount } = file.parquet.rowGroups[rowGroup]!;
  const liveBits = file.liveRows(rowGroup);
  const live = liveBits && bitsToIndices(liveBits, rowCount);
  const rows = new Int32Array(updates.reduce((sum, { positions }) => sum + positions.length, 0));
  let count = 0;
  for (const { positions } of updates) {
    rows.set(live ? ranksIn(live, positions) : positions, count);
    count += positions.length;
  }
  const splice =
    (values: Column) =>
    async (kept: Column, rowsBefore: number): Promise<Column> => {
      if (kept.length === (live?.length ?? rowCount))
        return holdsAlready(kept, rows, values) ? kept : replaceRowsOn(context.kernels, kept, rows, values);
      const within = allRows(count).filter(
        (index) => rows[index]! >= rowsBefore && rows[index]! < rowsBefore + kept.length,
      );
      return replaceRows(
        kept,
        pick(rows, within).map((row) => row - rowsBefore),
        takeColumn(values, within),
      );
    };
  const patch = new Map(
    changed.map((position) => [position, splice(concatColumns(updates.map(({ after }) => after.columns[position]!)))]),
  );
  // An updated row keeps its id, and takes the version of this commit by storing none.
  if (config.isEnabled("rowTracking"))
    patch.set(config.schema.fields.length + 1, splice(nullColumn(ROW_COMMIT_VERSION.type, count)));
  return { patch };
}
