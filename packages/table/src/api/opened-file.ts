import type { Column, ColumnPath } from "@varve/columnar";
import type { Roaring64 } from "@varve/deletion-vectors";
import { type AddFile, FileReading } from "@varve/delta-protocol";
import type { ParquetFile } from "@varve/parquet";
import { localPathOf, locate } from "../context.ts";
import type { TableState } from "../log/state.ts";
import { DataFile } from "../scan/data-file.ts";
import { mapAhead } from "../support/streams.ts";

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

/** A file that is stored as another is, but for its counts, sizes and bounds. */
export interface AlikeFile extends Pick<OpenedFile, "partitionValue"> {
  readonly localPath: string;
}

export interface FileGroup {
  readonly first: OpenedFile;
  /** None of these has deleted rows, and then nor has the first. */
  readonly alike: readonly AlikeFile[];
}

const OPENED_AT_ONCE = 32;

/** The files by their outlines, each with its path. One whose outline is not known stands alone. */
async function sortByOutline(
  { context }: TableState,
  adds: readonly AddFile[],
): Promise<{ add: AddFile; path?: string }[][]> {
  const { numberOutlines } = context.kernels;
  if (numberOutlines === undefined) return adds.map((add) => [{ add }]);
  const files = [];
  for (const add of adds) {
    const path = add.deletionVector ? undefined : localPathOf(context, await locate(context, add.path));
    files.push({ add, path: path ?? "", length: add.size });
  }
  const numbers = await numberOutlines(files);
  const groups = new Map<number, typeof files>();
  for (const [at, file] of files.entries()) {
    const key = numbers[at]! < 0 ? ~at : numbers[at]!;
    if (!groups.get(key)?.push(file)) groups.set(key, [file]);
  }
  return [...groups.values()];
}

export async function* openFileGroups(
  state: TableState,
  adds: readonly AddFile[],
  signal: AbortSignal | undefined,
): AsyncGenerator<FileGroup> {
  const { config, context } = state;
  const groups = await sortByOutline(state, adds);
  yield* mapAhead(groups, { width: OPENED_AT_ONCE, signal }, async ([head, ...rest], stop): Promise<FileGroup> => {
    const first = await openFile(state, head!.add, stop);
    const alike = rest.map(({ add, path }): AlikeFile => {
      const reading = new FileReading(config, add, first.parquet.schema, { timeZone: context.timeZone });
      return { localPath: path!, partitionValue: (name) => reading.partitionValue(name) };
    });
    return { first, alike };
  });
}
