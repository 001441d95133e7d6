import type { DecodedChunk, DecodeRequest, Kernels } from "@varve/base";
import { formatPath } from "@varve/columnar";
import { locate } from "../errors.ts";
import type { ColumnChunk, FileMetaData } from "../format/footer.ts";
import type { PageLocation } from "../format/page-index.ts";
import type { LegacyCalendar } from "./legacy-calendar.ts";
import type { RangeReader } from "./ranges.ts";
import type { SchemaNode, SchemaTree } from "./schema-tree.ts";
import type { ParquetFile, ReadLimits, RowGroupInfo } from "./types.ts";
import type { TrustOf } from "./writers.ts";

/** What every operation on an open file works from. */
export interface FileContext {
  readonly name: string;
  readonly ranges: RangeReader;
  readonly metadata: FileMetaData;
  readonly tree: SchemaTree;
  readonly limits: ReadLimits;
  readonly verifyChecksums: boolean;
  readonly calendar: LegacyCalendar | undefined;
  readonly keyValueMetadata: ParquetFile["keyValueMetadata"];
  readonly rowGroups: readonly RowGroupInfo[];
  /** The offset indexes read so far. */
  readonly pageLocations: Map<ColumnChunk, readonly PageLocation[]>;
  decodeChunk(request: DecodeRequest): Promise<DecodedChunk>;
  readonly kernels: Partial<Kernels>;
  /** Present while kernels can read the file for themselves. */
  path: string | undefined;
}

/** A file, and how far its writer's statistics can be believed. */
export interface JudgedFile extends FileContext {
  readonly trustOf: TrustOf;
}

function locateInColumn(file: FileContext, rowGroup: number, node: SchemaNode, error: unknown): unknown {
  return locate(error, { file: file.name, column: formatPath(node.path), rowGroup });
}

/** Runs a step whose errors concern one column. */
export async function inColumn<T>(
  file: FileContext,
  rowGroup: number,
  node: SchemaNode,
  step: () => T | Promise<T>,
): Promise<T> {
  try {
    return await step();
  } catch (error) {
    throw locateInColumn(file, rowGroup, node, error);
  }
}

/** As `inColumn`, for a step that does not wait. */
export function inColumnSync<T>(file: FileContext, rowGroup: number, node: SchemaNode, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw locateInColumn(file, rowGroup, node, error);
  }
}
