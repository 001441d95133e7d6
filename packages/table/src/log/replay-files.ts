import { type Bitmap, type ColumnPath, childFields, copyBits, fieldAt, newBitmap } from "@varve/columnar";
import { type AddFile, FileBatch } from "@varve/delta-protocol";
import type { ParquetFile } from "@varve/parquet";
import { readRows, rowGroupsWith, SMALL_GROUP_ROWS } from "./checkpoint-reader.ts";
import type { Replay } from "./replay.ts";

type FileField = keyof AddFile | "stats_parsed";

/** A first, cheap test of a large checkpoint's files, so that the rest is decoded only for those that pass. */
export interface Sieve {
  readonly fields: readonly FileField[];
  keep(files: FileBatch): Bitmap;
}

export interface LiveFilesOptions {
  /** The fields of `add` that are needed beyond its identity. All of them by default. */
  readonly fields?: readonly FileField[] | undefined;
  readonly sieve?: Sieve | undefined;
  readonly signal?: AbortSignal | undefined;
}

async function sift(
  parquet: ParquetFile,
  rowGroup: number,
  { fields, keep }: Sieve,
  signal: AbortSignal | undefined,
): Promise<Bitmap | undefined> {
  const { rowCount } = parquet.rowGroups[rowGroup]!;
  const paths = fields.map((name) => ["add", name]).filter((path) => fieldAt(parquet.schema, path));
  if (rowCount <= SMALL_GROUP_ROWS || paths.length === 0) return undefined;
  const selection = newBitmap(rowCount);
  let at = 0;
  for await (const { columns, rowCount: length } of readRows(parquet, rowGroup, paths, undefined, signal)) {
    const add = columns[0]!;
    copyBits(keep(FileBatch.fromColumn(add, add.validity ?? newBitmap(length, true))), 0, selection, at, length);
    at += length;
  }
  return selection;
}

function pathsOf(parquet: ParquetFile, fields: readonly string[] | undefined): ColumnPath[] {
  const stored = childFields(fieldAt(parquet.schema, ["add"])!.type).map(({ name }) => name);
  const isWanted = (name: string): boolean =>
    fields ? ["path", "deletionVector", ...fields].includes(name) : name !== "partitionValues_parsed";
  return stored.filter(isWanted).map((name) => ["add", name]);
}

/** The files of a checkpoint, and last, in one batch, those of the tail. */
export async function* replayFiles(
  { checkpoint, tail }: Replay,
  { fields, sieve, signal }: LiveFilesOptions,
): AsyncGenerator<FileBatch> {
  for (const part of (await checkpoint?.parts(signal)) ?? []) {
    if ("actions" in part) {
      yield tail.checkpointFiles(part.actions);
      continue;
    }
    const { parquet } = part;
    for (const rowGroup of rowGroupsWith(parquet, "add")) {
      const selection = sieve && (await sift(parquet, rowGroup, sieve, signal));
      for await (const batch of readRows(parquet, rowGroup, pathsOf(parquet, fields), selection, signal))
        yield tail.checkpointFiles(batch);
    }
  }
  yield tail.files();
}
