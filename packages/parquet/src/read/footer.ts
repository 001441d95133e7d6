import { VarveError } from "@varve/base";
import { corrupt, overLimit, unsupported } from "../errors.ts";
import { FILE_META_DATA, type FileMetaData, MAGIC } from "../format/footer.ts";
import { viewOf } from "../scratch.ts";
import { decodeThrift } from "../thrift/decode.ts";
import type { RangeReader } from "./ranges.ts";
import type { LeafNode } from "./schema-tree.ts";
import type { RowGroupInfo } from "./types.ts";

const ENCRYPTED_MAGIC = "PARE";
/** A file up to this size is fetched whole. */
const SMALL_FILE_BYTES = 256 << 10;
const FOOTER_GUESS_BYTES = 64 << 10;
/** The footer's length and the magic. */
const TRAILER_BYTES = 8;

function notParquet(): VarveError {
  const nextStep = "It is another kind of file, or it was cut short.";
  return new VarveError("CORRUPT_DATA", "it does not end as a Parquet file does", { nextStep });
}

export async function readFooter(
  ranges: RangeReader,
  maxBytes: number,
  signal: AbortSignal | undefined,
): Promise<FileMetaData> {
  if (ranges.length < MAGIC.length + TRAILER_BYTES) throw notParquet();
  const tail = await ranges.tail(ranges.length <= SMALL_FILE_BYTES ? ranges.length : FOOTER_GUESS_BYTES, signal);
  const magic = String.fromCharCode(...tail.subarray(-4));
  if (magic === ENCRYPTED_MAGIC) throw unsupported("encryption");
  if (magic !== MAGIC) throw notParquet();
  const length = viewOf(tail).getUint32(tail.length - TRAILER_BYTES, true);
  if (length > ranges.length - MAGIC.length - TRAILER_BYTES) throw corrupt("its footer is longer than the file");
  if (length > maxBytes) throw overLimit(`its footer of ${length} bytes`, "footerBytes", maxBytes);
  const footer = await ranges.tail(length + TRAILER_BYTES, signal);
  const metadata = decodeThrift(FILE_META_DATA, footer.subarray(0, length)).value;
  if (metadata.encryptionAlgorithm !== undefined) throw unsupported("encryption");
  // As a plain field it survives a copy to a cache or to another thread.
  return Object.assign(metadata, { fileBytes: ranges.length });
}

/** A footer that the caller has kept. Its file's length is all that can be checked with no request. */
export function knownFooter(
  metadata: FileMetaData & { readonly fileBytes?: number },
  { length }: RangeReader,
): FileMetaData {
  if (metadata.fileBytes === length) return metadata;
  const message = `The option metadata is not what openParquet gave for this file of ${length} bytes. Leave it out.`;
  throw new VarveError("INVALID_OPTION", message, { option: "metadata" });
}

/** Checks the row groups against the schema, and places them. */
export function describeRowGroups(metadata: FileMetaData, leaves: readonly LeafNode[]): RowGroupInfo[] {
  // Some writers leave the file's own count at 0. Where the two differ, the chunks must vouch for the groups.
  const doubtful = metadata.rowGroups.reduce((sum, group) => sum + group.numRows, 0) !== metadata.numRows;
  if (doubtful && metadata.rowGroups.length === 0) throw corrupt("it claims rows, but has no row group");
  let firstRow = 0;
  return metadata.rowGroups.map(({ columns, numRows }, index) => {
    if (numRows < 0) throw corrupt(`a row group claims ${numRows} rows`);
    if (numRows >= 2 ** 31 - 1) throw unsupported(`a row group of ${numRows} rows`);
    if (columns.length !== leaves.length) throw corrupt(`row group ${index} does not have the schema's columns`);
    let byteLength = 0;
    let uncompressedBytes = 0;
    for (const { index: column, leaf } of leaves) {
      const chunk = columns[column]!.metaData;
      if (chunk?.type !== leaf.physicalType) throw corrupt(`row group ${index} does not have the schema's types`);
      if (doubtful && chunk.numValues !== numRows) {
        const repeats = leaf.ancestors.some(({ kind }) => kind === "list");
        if (!repeats || chunk.numValues < numRows) throw corrupt("its row counts disagree");
      }
      byteLength += chunk.totalCompressedSize;
      uncompressedBytes += chunk.totalUncompressedSize;
    }
    firstRow += numRows;
    return { firstRow: firstRow - numRows, rowCount: numRows, byteLength, uncompressedBytes };
  });
}
