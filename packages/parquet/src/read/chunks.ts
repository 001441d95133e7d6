import { concatBytes } from "@varve/columnar";
import { pagesOf } from "../decode/pages.ts";
import { unsupported } from "../errors.ts";
import type { ColumnChunk } from "../format/footer.ts";
import { PAGE_HEADER } from "../format/page.ts";
import { decodeThrift } from "../thrift/decode.ts";
import type { FileContext } from "./context.ts";
import type { ByteRange } from "./ranges.ts";
import type { LeafNode } from "./schema-tree.ts";

/** More than a dictionary page's header ever takes. */
const HEADER_ALLOWANCE = 100;
/** Room for a data page's header, whose bounds writers limit to 4 KiB each. */
const MOST_HEADER_BYTES = 32 << 10;

/** The parts of a chunk to fetch, and the rows that they hold. */
export interface ChunkPlan {
  readonly ranges: readonly ByteRange[];
  readonly rowCount: number;
  readonly selection: Uint8Array | null;
}

export function chunkOf(file: FileContext, rowGroup: number, node: LeafNode): ColumnChunk {
  return file.metadata.rowGroups[rowGroup]!.columns[node.index]!;
}

/** Before 1.2.9, parquet-mr left the dictionary page's header out of a chunk's size. */
export function understatesSizes(file: FileContext): boolean {
  return /^parquet-mr($| \(| version 1\.([01]\.|2\.[0-8]\b))/.test(file.metadata.createdBy ?? "");
}

export function chunkRange(file: FileContext, chunk: ColumnChunk): ByteRange {
  if (chunk.filePath) throw unsupported("a column stored in another file");
  const { dataPageOffset, dictionaryPageOffset = 0, totalCompressedSize } = chunk.metaData!;
  // Writers put 0 for a page that is not there.
  const dictionaryFirst = dictionaryPageOffset > 0 && (dictionaryPageOffset < dataPageOffset || dataPageOffset === 0);
  const range = { offset: dictionaryFirst ? dictionaryPageOffset : dataPageOffset, length: totalCompressedSize };
  file.ranges.check(range);
  if (!understatesSizes(file)) return range;
  return { ...range, length: Math.min(range.length + HEADER_ALLOWANCE, file.ranges.length - range.offset) };
}

/** Joins the fetched parts of a chunk into whole pages. */
export function joinPages(file: FileContext, chunk: ColumnChunk, parts: readonly Uint8Array[]): Uint8Array {
  const bytes = parts.length === 1 ? parts[0]! : concatBytes(parts);
  if (!understatesSizes(file)) return bytes;
  let values = 0;
  for (const page of pagesOf(bytes)) {
    if (page.header.type !== "DICTIONARY_PAGE") values += page.count;
    if (values >= chunk.metaData!.numValues) return bytes.subarray(0, page.end);
  }
  return bytes;
}

/** Reads the header of the file's first page. A writer gives every page a checksum, or none. */
export async function startsWithChecksum(file: FileContext, signal: AbortSignal | undefined): Promise<boolean> {
  const chunk = file.metadata.rowGroups.find(({ numRows }) => numRows > 0)?.columns[0];
  if (chunk === undefined) return false;
  const { offset, length } = chunkRange(file, chunk);
  const bytes = await file.ranges.read({ offset, length: Math.min(length, MOST_HEADER_BYTES) }, signal);
  return decodeThrift(PAGE_HEADER, bytes).value.crc !== undefined;
}
