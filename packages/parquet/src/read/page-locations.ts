import { settleAll } from "@varve/base";
import { type Bitmap, copyBits, countBits, newBitmap, nextSetBit } from "@varve/columnar";
import { corrupt, overLimit } from "../errors.ts";
import type { ColumnChunk, RowGroup } from "../format/footer.ts";
import { OFFSET_INDEX, type PageLocation } from "../format/page-index.ts";
import { decodeThrift } from "../thrift/decode.ts";
import { type ChunkPlan, chunkOf, chunkRange } from "./chunks.ts";
import { type FileContext, inColumn } from "./context.ts";
import type { ByteRange } from "./ranges.ts";
import type { LeafNode } from "./schema-tree.ts";

/** Writers end a page at about 1 MiB or 20,000 rows. A selection is judged in blocks of a fraction of that. */
const BLOCK_BYTES = 128 << 10;
const MIN_BLOCK_ROWS = 256;
const MAX_BLOCK_ROWS = 2048;

/** Where a page index or a bloom filter lies, if the chunk has one. */
export function indexRange(
  file: FileContext,
  offset: number | undefined,
  length: number | undefined,
): ByteRange | undefined {
  if (!offset || !length) return undefined;
  file.ranges.check({ offset, length });
  if (length > file.limits.footerBytes) throw overLimit("an index", "footerBytes", file.limits.footerBytes);
  return { offset, length };
}

/** Reads an offset index, and checks that its pages cover the chunk's rows and lie inside it, in order. */
export function decodePageLocations(
  file: FileContext,
  rowGroup: number,
  chunk: ColumnChunk,
  bytes: Uint8Array,
): readonly PageLocation[] {
  const pages = decodeThrift(OFFSET_INDEX, bytes).value.pageLocations;
  const { numRows } = file.metadata.rowGroups[rowGroup]!;
  const range = chunkRange(file, chunk);
  let at = range.offset;
  let valid = numRows === 0 || pages[0]?.firstRowIndex === 0;
  for (const [i, page] of pages.entries()) {
    const nextRow = pages[i + 1]?.firstRowIndex ?? numRows;
    valid &&= page.offset >= at && page.compressedPageSize > 0 && page.firstRowIndex <= nextRow;
    at = page.offset + page.compressedPageSize;
  }
  if (!valid || at > range.offset + range.length) throw corrupt("its offset index does not match its pages");
  file.pageLocations.set(chunk, pages);
  return pages;
}

/** With an offset index at hand, leaves out the pages that hold no selected row. */
export function planSelectedPages(
  file: FileContext,
  chunk: ColumnChunk,
  rowCount: number,
  selection: Uint8Array,
): ChunkPlan {
  const whole = chunkRange(file, chunk);
  const pages = file.pageLocations.get(chunk);
  if (pages === undefined) return { ranges: [whole], rowCount, selection };
  const endOf = (page: number): number => pages[page + 1]?.firstRowIndex ?? rowCount;
  const isUsed = pages.map(
    ({ firstRowIndex }, page) => nextSetBit(selection, firstRowIndex, endOf(page)) < endOf(page),
  );
  if (!isUsed.includes(false)) return { ranges: [whole], rowCount, selection };
  const ranges = [{ offset: whole.offset, length: pages[0]!.offset - whole.offset }];
  const kept = newBitmap(rowCount);
  let keptRows = 0;
  for (const [page, { offset, compressedPageSize, firstRowIndex }] of pages.entries()) {
    if (!isUsed[page]) continue;
    const rows = endOf(page) - firstRowIndex;
    copyBits(selection, firstRowIndex, kept, keptRows, rows);
    keptRows += rows;
    const last = ranges.at(-1)!;
    if (last.offset + last.length === offset) last.length += compressedPageSize;
    else ranges.push({ offset, length: compressedPageSize });
  }
  const bits = countBits(kept, keptRows) === keptRows ? null : kept.subarray(0, Math.ceil(keptRows / 8));
  return { ranges: ranges.filter(({ length }) => length > 0), rowCount: keptRows, selection: bits };
}

/** Whether enough whole blocks are unselected for an offset index to repay its request. */
function isSparse(selection: Bitmap, { numRows, columns }: RowGroup): boolean {
  const widest = columns.reduce((most, chunk) => Math.max(most, chunk.metaData!.totalUncompressedSize), 1);
  const blockRows = Math.floor(Math.min(MAX_BLOCK_ROWS, Math.max(MIN_BLOCK_ROWS, (numRows * BLOCK_BYTES) / widest)));
  let usedRows = 0;
  for (let row = nextSetBit(selection, 0, numRows); row < numRows; usedRows += blockRows) {
    row = nextSetBit(selection, row + blockRows - (row % blockRows), numRows);
  }
  return usedRows <= numRows * 0.75;
}

/** Reads the offset indexes of some chunks, if the selection makes that pay. */
export async function loadOffsetIndexes(
  file: FileContext,
  rowGroup: number,
  tasks: readonly { readonly node: LeafNode }[],
  selection: Bitmap,
  signal: AbortSignal | undefined,
): Promise<void> {
  if (!isSparse(selection, file.metadata.rowGroups[rowGroup]!)) return;
  const candidates = await settleAll(
    tasks.map(({ node }) =>
      inColumn(file, rowGroup, node, () => {
        const chunk = chunkOf(file, rowGroup, node);
        const range = indexRange(file, chunk.offsetIndexOffset, chunk.offsetIndexLength);
        return range === undefined || file.pageLocations.has(chunk) ? [] : [{ node, chunk, range }];
      }),
    ),
  );
  const wanted = candidates.flat();
  const reads = file.ranges.readAll(
    wanted.map(({ range }) => range),
    signal,
  );
  await settleAll(
    wanted.map(({ node, chunk }, i) =>
      inColumn(file, rowGroup, node, async () => decodePageLocations(file, rowGroup, chunk, await reads[i]!)),
    ),
  );
}
