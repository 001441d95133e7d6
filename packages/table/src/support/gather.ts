import type { Kernels } from "@varve/base";
import { settleAll, VarveError } from "@varve/base";
import {
  type Batch,
  byteWidth,
  type Column,
  concatColumns,
  type FlatColumn,
  fromLeafBuffers,
  takeColumn,
  toLeafBuffers,
} from "@varve/columnar";

/** Fewer rows are gathered sooner than they reach another thread. */
const MIN_NATIVE_ROWS = 2048;

function areFlatAlike(parts: readonly Column[]): parts is readonly Exclude<FlatColumn, { layout: "dictionary" }>[] {
  const { layout } = parts[0]!;
  return (
    (layout === "bits" || layout === "fixed" || layout === "bytes") && parts.every((part) => part.layout === layout)
  );
}

/** Joins one or more columns of one type, and takes `rows` of the whole if given. The addon does it off this thread. */
export async function gatherColumn(
  kernels: Partial<Kernels>,
  parts: readonly Column[],
  rows?: Int32Array,
): Promise<Column> {
  const length = rows?.length ?? parts.reduce((sum, part) => sum + part.length, 0);
  if (!kernels.gather || length < MIN_NATIVE_ROWS || (!rows && parts.length === 1) || !areFlatAlike(parts)) {
    const joined = concatColumns(parts);
    return rows ? takeColumn(joined, rows) : joined;
  }
  const { layout, type } = parts[0]!;
  const request = { layout, width: byteWidth(type), parts: parts.map(toLeafBuffers), rows: rows ?? null };
  const gathered = await kernels.gather(request).catch((cause) => {
    throw cause.code === "COLUMN_TOO_LARGE" ? new VarveError("COLUMN_TOO_LARGE", cause.message, { cause }) : cause;
  });
  return fromLeafBuffers(type, gathered);
}

export function partsAt(batches: readonly Batch[], position: number): Column[] {
  return batches.map((batch) => batch.columns[position]!);
}

/** `gatherColumn` for each column of one or more batches of one schema. */
export async function gatherBatch(
  kernels: Partial<Kernels>,
  batches: readonly Batch[],
  rows?: Int32Array,
): Promise<Batch> {
  const { schema } = batches[0]!;
  const columns = await settleAll(
    schema.fields.map((_, position) => gatherColumn(kernels, partsAt(batches, position), rows)),
  );
  return { schema, rowCount: rows?.length ?? batches.reduce((sum, batch) => sum + batch.rowCount, 0), columns };
}
