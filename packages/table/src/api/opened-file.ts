import type { Column, ColumnPath } from "@varve/columnar";
import type { Roaring64 } from "@varve/deletion-vectors";
import type { AddFile } from "@varve/delta-protocol";
import type { ParquetFile } from "@varve/parquet";
import type { TableState } from "../log/state.ts";
import { DataFile } from "../scan/data-file.ts";

/** What another engine needs to read one data file as the table sees it. */
export interface OpenedFile {
  readonly parquet: ParquetFile;
  /** Where it lies, if that is on this machine's disk. */
  readonly localPath: string | undefined;
  /** The positions of its deleted rows. */
  readonly deleted: Roaring64 | undefined;
  /** Where it stores one of the table's columns. If nowhere, the column is null. */
  storedPath(path: ColumnPath): ColumnPath | undefined;
  /** A partition column's value, as a column of one row. Undefined for any other column. */
  partitionValue(name: string): Column | undefined;
}

export async function openFile(state: TableState, add: AddFile, signal: AbortSignal | undefined): Promise<OpenedFile> {
  const file = await DataFile.open(state, add, signal);
  return {
    parquet: file.parquet,
    localPath: file.localPath,
    deleted: file.deleted,
    storedPath: (path) => file.storedPath(path),
    partitionValue: (name) => file.partitionValue(name),
  };
}
