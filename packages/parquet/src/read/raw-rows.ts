import { settleAll } from "@varve/base";
import { byteWidth, LONG_ENTRY_BYTES } from "@varve/columnar";
import { pagesOf } from "../decode/pages.ts";
import { isDictionaryEncoding } from "../decode/values.ts";
import type { ColumnMetaData } from "../format/footer.ts";
import type { RawPiece, RawRows, StoredField } from "../raw-field.ts";
import { chunkOf, chunkRange, joinPages } from "./chunks.ts";
import { inColumn, inColumnSync, type JudgedFile } from "./context.ts";
import { decodeSettings } from "./row-group.ts";
import { type LeafNode, leavesOf } from "./schema-tree.ts";

/** Shared prefixes are spelled out when decoded, and so is a dictionary that only some pages use. */
function mayOutgrowItsPages({ type, encodings, encodingStats }: ColumnMetaData): boolean {
  if (type !== "BYTE_ARRAY") return false;
  if (encodings.includes("DELTA_BYTE_ARRAY")) return true;
  return (
    encodings.some(isDictionaryEncoding) &&
    !encodingStats?.every(({ pageType, encoding }) => pageType === "DICTIONARY_PAGE" || isDictionaryEncoding(encoding))
  );
}

/** What long values take should a writer's dictionary have no room for them. */
function spelledOutBytes(pages: Uint8Array, { type, numValues, encodings }: ColumnMetaData): number {
  if (type !== "BYTE_ARRAY" || !encodings.some(isDictionaryEncoding)) return 0;
  const [first] = pagesOf(pages);
  if (first?.header.type !== "DICTIONARY_PAGE") return 0;
  const entryBytes = first.count > 0 ? first.header.uncompressedPageSize / first.count : 0;
  return entryBytes > LONG_ENTRY_BYTES ? entryBytes * numValues : 0;
}

export async function readRawRows(
  file: JudgedFile,
  storedFields: readonly StoredField[],
  rowGroup: number,
  signal: AbortSignal | undefined,
): Promise<RawRows | undefined> {
  const { roots, leaves } = file.tree;
  const rowCount = file.metadata.rowGroups[rowGroup]!.numRows;
  let decodedBytes = 0;
  for (const node of leaves) {
    const stored = chunkOf(file, rowGroup, node).metaData!;
    if (rowCount === 0 || mayOutgrowItsPages(stored)) return undefined;
    const width = byteWidth(node.field.type);
    decodedBytes += width > 0 ? stored.numValues * width : stored.numValues * 4 + stored.totalUncompressedSize;
  }
  const ranges = leaves.map((node) =>
    inColumnSync(file, rowGroup, node, () => chunkRange(file, chunkOf(file, rowGroup, node))),
  );
  const reads = await settleAll(file.ranges.readAll(ranges, signal));
  const pieceOf = (node: LeafNode): RawPiece => {
    const chunk = chunkOf(file, rowGroup, node);
    const settings = decodeSettings(file, chunk, { node, skipAncestors: 0 }, { rowCount, selection: null });
    const stored = { pages: joinPages(file, chunk, [reads[node.index]!]), ...settings };
    decodedBytes += spelledOutBytes(stored.pages, chunk.metaData!);
    return { stored, decode: () => inColumn(file, rowGroup, node, () => file.decodeChunk(stored)) };
  };
  const pieces = roots.map((root) =>
    leavesOf(root).map((node) => inColumnSync(file, rowGroup, node, () => pieceOf(node))),
  );
  return { rowCount, decodedBytes, storedFields, pieces };
}
