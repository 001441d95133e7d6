import { settleAll } from "@varve/base";
import { pagesOf, verifyPage } from "../decode/pages.ts";
import { corrupt } from "../errors.ts";
import type { Statistics } from "../format/footer.ts";
import type { RawChunk, RawField, StoredField } from "../raw-field.ts";
import { readBloomBlocks } from "./bloom-filter.ts";
import { decodeColumnIndex, hasTrustedOrder } from "./bounds.ts";
import { chunkOf, chunkRange, joinPages } from "./chunks.ts";
import { inColumn, type JudgedFile } from "./context.ts";
import { usesLegacyCalendar } from "./legacy-calendar.ts";
import { decodePageLocations, indexRange } from "./page-locations.ts";
import type { ByteRange } from "./ranges.ts";
import { type LeafNode, leavesOf } from "./schema-tree.ts";

const ABSENT: ByteRange = { offset: 0, length: 0 };

/** Whatever is copied passes for the work of the writer that copies it, so only sound statistics go along. */
function keepsBounds(file: JudgedFile, rowGroup: number, node: LeafNode): boolean {
  return hasTrustedOrder(file, node) && file.trustOf(node, rowGroup).isSound;
}

/** A chunk's pages, its offset index and its column index. */
function rangesOf(file: JudgedFile, rowGroup: number, node: LeafNode): ByteRange[] {
  const chunk = chunkOf(file, rowGroup, node);
  const offsets = indexRange(file, chunk.offsetIndexOffset, chunk.offsetIndexLength);
  const columns =
    offsets && keepsBounds(file, rowGroup, node) && indexRange(file, chunk.columnIndexOffset, chunk.columnIndexLength);
  const pages = chunk.metaData!.numValues === 0 ? ABSENT : chunkRange(file, chunk);
  return [pages, offsets ?? ABSENT, columns || ABSENT];
}

/** Checks what can be checked without decoding, so that damage is not copied on, and finds the first data page. */
function firstDataPage(file: JudgedFile, bytes: Uint8Array, valueCount: number): number {
  let offset = 0;
  let values = 0;
  for (const page of pagesOf(bytes)) {
    const { header, count, end } = page;
    if (file.verifyChecksums) verifyPage(page);
    if (header.type === "DICTIONARY_PAGE") offset = end;
    else values += count;
  }
  if (values !== valueCount) throw corrupt("its pages do not hold the values that the footer promises");
  return offset;
}

function countsOnly(statistics: Statistics | undefined): Statistics | undefined {
  return statistics && { nullCount: statistics.nullCount, nanCount: statistics.nanCount };
}

async function rawChunk(
  file: JudgedFile,
  rowGroup: number,
  node: LeafNode,
  start: number,
  [pages, offsetBytes, columnBytes]: readonly Uint8Array[],
  signal: AbortSignal | undefined,
): Promise<RawChunk> {
  const chunk = chunkOf(file, rowGroup, node);
  const stored = chunk.metaData!;
  const bytes = joinPages(file, chunk, [pages!]);
  const dataPageOffset = firstDataPage(file, bytes, stored.numValues);
  const trusted = keepsBounds(file, rowGroup, node);
  const statistics = file.trustOf(node, rowGroup).isSound ? stored.statistics : undefined;
  const indexed = offsetBytes!.length > 0 && bytes.length > 0;
  const locations = indexed ? decodePageLocations(file, rowGroup, chunk, offsetBytes!) : undefined;
  return {
    bytes,
    metadata: {
      ...stored,
      totalCompressedSize: bytes.length,
      dataPageOffset,
      dictionaryPageOffset: dataPageOffset > 0 ? 0 : undefined,
      indexPageOffset: undefined,
      bloomFilterOffset: undefined,
      bloomFilterLength: undefined,
      statistics: trusted ? statistics : countsOnly(statistics),
    },
    columnOrder: trusted ? (file.metadata.columnOrders?.[node.index] ?? { TYPE_ORDER: {} }) : undefined,
    columnIndex: locations && columnBytes!.length > 0 ? decodeColumnIndex(columnBytes!, locations.length) : undefined,
    offsetIndex: locations && { pageLocations: locations.map((page) => ({ ...page, offset: page.offset - start })) },
    bloomFilter: await readBloomBlocks(file, chunk, signal),
  };
}

export function storedFieldOf({ tree, calendar }: JudgedFile, rootIndex: number): StoredField {
  const root = tree.roots[rootIndex]!;
  return {
    field: root.field,
    schemaElements: tree.elements[rootIndex]!,
    legacyCalendar: calendar !== undefined && leavesOf(root).some((node) => usesLegacyCalendar(calendar, node)),
  };
}

export async function readRawField(
  file: JudgedFile,
  rowGroup: number,
  rootIndex: number,
  signal: AbortSignal | undefined,
): Promise<RawField> {
  const leaves = leavesOf(file.tree.roots[rootIndex]!);
  const ranges = await settleAll(
    leaves.map((node) => inColumn(file, rowGroup, node, () => rangesOf(file, rowGroup, node))),
  );
  const reads = file.ranges.readAll(ranges.flat(), signal);
  const chunks = leaves.map((node, i) =>
    inColumn(file, rowGroup, node, async () => {
      const parts = await settleAll(reads.slice(3 * i, 3 * i + 3));
      return rawChunk(file, rowGroup, node, ranges[i]![0]!.offset, parts, signal);
    }),
  );
  const rowCount = file.metadata.rowGroups[rowGroup]!.numRows;
  return { ...storedFieldOf(file, rootIndex), rowCount, chunks: await settleAll(chunks) };
}
