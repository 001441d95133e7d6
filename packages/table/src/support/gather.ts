import type { Kernels } from "@varve/base";
import { type GatherRequest, hasCode, restate, settleAll } from "@varve/base";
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

/** Fewer rows are done sooner than they reach another thread. */
export const MIN_NATIVE_ROWS = 2048;

export function isFlat(column: Column): column is FlatColumn {
  return column.layout !== "null" && column.layout !== "list" && column.layout !== "struct";
}

export function flatLayoutOf({ layout, type }: FlatColumn): Pick<GatherRequest, "layout" | "width"> {
  return { layout: layout === "dictionary" ? "bytes" : layout, width: byteWidth(type) };
}

/** Takes a few rows of many parts without joining the parts. */
function takeAcross(parts: readonly Column[], rows: Int32Array): Column {
  let total = 0;
  const ends = parts.map(({ length }) => (total += length));
  if (parts.length === 1 || rows.length > total / 2) return takeColumn(concatColumns(parts), rows);
  const owners = new Int32Array(rows.length);
  const starts = new Int32Array(parts.length + 1);
  for (let at = 0, part = 0; at < rows.length; at++) {
    if (rows[at]! >= total) throw new RangeError(`Row ${rows[at]} is not within a column of ${total}.`);
    if (rows[at]! < ends[part]! - parts[part]!.length) part = 0;
    while (rows[at]! >= ends[part]!) part++;
    owners[at] = part;
    starts[part + 1]!++;
  }
  for (let part = 1; part < starts.length; part++) starts[part]! += starts[part - 1]!;
  const [next, within, order] = [starts.slice(), new Int32Array(rows.length), new Int32Array(rows.length)];
  for (let at = 0; at < rows.length; at++) {
    const part = owners[at]!;
    order[at] = next[part]!++;
    within[order[at]!] = rows[at]! - ends[part]! + parts[part]!.length;
  }
  const taken = parts.map((part, at) => takeColumn(part, within.subarray(starts[at], starts[at + 1])));
  return takeColumn(concatColumns(taken), order);
}

function gatherHere(parts: readonly Column[], rows: Int32Array | undefined): Column {
  return rows ? takeAcross(parts, rows) : concatColumns(parts);
}

/** Joins one or more columns of one type, and takes `rows` of the whole if given. The addon does it off this thread. */
export async function gatherColumn(
  kernels: Partial<Kernels>,
  parts: readonly Column[],
  rows?: Int32Array,
): Promise<Column> {
  const length = rows?.length ?? parts.reduce((sum, part) => sum + part.length, 0);
  const [first] = parts;
  // A dictionary that stays one is less to copy and to encode.
  const keepsDictionary = parts.every((part) => part.layout === "dictionary") && (!rows || parts.length === 1);
  if (
    !kernels.gather ||
    length < MIN_NATIVE_ROWS ||
    (!rows && parts.length === 1) ||
    keepsDictionary ||
    !parts.every(isFlat)
  )
    return gatherHere(parts, rows);
  const request = { ...flatLayoutOf(parts[0]!), parts: parts.map(toLeafBuffers), rows: rows ?? null };
  const gathered = await kernels.gather(request).catch((cause) => {
    throw hasCode(cause, "COLUMN_TOO_LARGE") ? restate(cause, cause.message) : cause;
  });
  return gathered ? fromLeafBuffers(first!.type, gathered) : gatherHere(parts, rows);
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
