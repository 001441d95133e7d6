import type { Kernels, LeafBuffers } from "@varve/base";
import { settleAll, VarveError } from "@varve/base";
import { type Batch, bytesOf, byteWidth, type Column, concatColumns, takeColumn, viewValues } from "@varve/columnar";

type FlatColumn = Extract<Column, { layout: "bits" | "fixed" | "bytes" }>;

/** Fewer rows are gathered sooner than they reach another thread. */
const MIN_NATIVE_ROWS = 2048;

function areFlatAlike(parts: readonly Column[]): parts is readonly FlatColumn[] {
  const { layout } = parts[0]!;
  return (
    (layout === "bits" || layout === "fixed" || layout === "bytes") && parts.every((part) => part.layout === layout)
  );
}

function buffersOf(part: FlatColumn): LeafBuffers {
  const { length, nullCount, validity } = part;
  const [offsets, values] = part.layout === "bytes" ? [part.offsets, part.data] : [null, bytesOf(part.values)];
  return { length, nullCount, validity, offsets, values, dictionary: null };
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
  const request = { layout, width: byteWidth(type), parts: parts.map(buffersOf), rows: rows ?? null };
  const { nullCount, validity, offsets, values } = await kernels.gather(request).catch((cause) => {
    throw cause.code === "COLUMN_TOO_LARGE" ? new VarveError("COLUMN_TOO_LARGE", cause.message, { cause }) : cause;
  });
  if (layout === "bytes") return { layout, type, length, nullCount, validity, offsets: offsets!, data: values };
  if (layout === "bits") return { layout, type, length, nullCount, validity, values };
  return { layout, type, length, nullCount, validity, values: viewValues(type, values) };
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
