import { settleAll } from "@varve/base";
import { andNotBits, type Batch, type Bitmap, type Column, countBits, type Field, newBitmap } from "@varve/columnar";
import type { AddFile, TableConfig } from "@varve/delta-protocol";
import { toStoredColumn } from "@varve/delta-protocol";
import type { RawField } from "@varve/parquet";
import type { DataFile } from "../scan/data-file.ts";
import { ROW_COMMIT_VERSION, ROW_ID } from "../scan/row-ids.ts";
import { FileWriter, type WriteScope } from "../write/file-writer.ts";

/** The columns beyond the table's own that a copied row must carry. */
export function trackingFields(config: TableConfig): Field[] {
  return config.isEnabled("rowTracking") ? [ROW_ID, ROW_COMMIT_VERSION] : [];
}

/** What changes in one row group. With neither part, its live rows are kept as they are. */
export interface RowGroupEdit {
  /** Rows to leave out. */
  readonly drop?: Bitmap | undefined;
  /**
   * Replaces some columns of the kept rows, given by their position among the table's and the tracking fields. One that
   * gives back `kept` itself has changed nothing.
   */
  readonly patch?: ReadonlyMap<number, (kept: Column, rowsBefore: number) => Promise<Column>> | undefined;
}

async function copyable(
  writer: FileWriter,
  file: DataFile,
  rowGroup: number,
  field: Field,
  signal: AbortSignal | undefined,
): Promise<RawField | undefined> {
  const stored = field === ROW_ID || field === ROW_COMMIT_VERSION ? undefined : file.storedPath([field.name]);
  // Page headers hold statistics too, so a chunk whose writer may have erred is encoded afresh.
  if (!stored || !file.parquet.hasSoundStatistics(stored)) return undefined;
  const raw = await file.parquet.readRawField(rowGroup, stored[0]!, { signal });
  return writer.canCopy(raw) ? raw : undefined;
}

/**
 * Copies one row group's live rows to a file being written, with an edit. Where no row goes, the column chunks that
 * the edit leaves alone are copied as bytes.
 */
export async function copyRowGroup(
  scope: WriteScope,
  openWriter: () => FileWriter,
  file: DataFile,
  rowGroup: number,
  { drop, patch }: RowGroupEdit,
): Promise<void> {
  const { signal } = scope;
  const { rowCount } = file.parquet.rowGroups[rowGroup]!;
  const live = file.liveRows(rowGroup);
  const kept = drop ? andNotBits(live ?? newBitmap(rowCount, true), drop, rowCount) : live;
  if ((kept ? countBits(kept, rowCount) : rowCount) === 0) return;
  const writer = openWriter();
  const { positions, schema } = writer.form;
  const fields = positions.map((position) => writer.fields[position]!);
  const decode = (wanted: readonly Field[]): Promise<Batch[]> => file.read(rowGroup, { fields: wanted }, kept, signal);
  let raws = await settleAll(
    fields.map((field, index) =>
      kept || patch?.has(positions[index]!) ? undefined : copyable(writer, file, rowGroup, field, signal),
    ),
  );
  let batches = await decode(fields.filter((_, index) => !raws[index]));
  if (batches.length > 1 && raws.some(Boolean)) {
    // A column past 2 GB comes in parts, which whole copied chunks cannot stand beside.
    raws = [];
    batches = await decode(fields);
  }
  let rowsBefore = 0;
  for (const batch of batches) {
    const decoded = [...batch.columns];
    const parts = positions.map(async (position, index) => {
      if (raws[index]) return raws[index];
      const column = decoded.shift()!;
      const edited = await patch?.get(position)?.(column, rowsBefore);
      // To fetch a remote chunk again would take longer than to encode it.
      const isAsStored = edited === column && batch.rowCount === rowCount && !scope.context.isRemote;
      const raw = isAsStored ? await copyable(writer, file, rowGroup, fields[index]!, signal) : undefined;
      return raw ?? toStoredColumn(edited ?? column, schema.fields[index]!.type);
    });
    await writer.writeRowGroup(batch.rowCount, await settleAll(parts));
    rowsBefore += batch.rowCount;
  }
}

/** Writes a file's live rows, edited, to a new file in the same partition; or, if the edit leaves none, to no file. */
export async function rewriteFile(
  scope: WriteScope,
  file: DataFile,
  editOf: (rowGroup: number) => RowGroupEdit | Promise<RowGroupEdit>,
): Promise<AddFile[]> {
  let writer: FileWriter | undefined;
  const openWriter = (): FileWriter => {
    writer ??= new FileWriter(scope, file.add.partitionValues, { extraFields: trackingFields(scope.config) });
    return writer;
  };
  for (const rowGroup of file.parquet.rowGroups.keys())
    await copyRowGroup(scope, openWriter, file, rowGroup, await editOf(rowGroup));
  return writer ? [await writer.close()] : [];
}
