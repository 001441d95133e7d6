import type { DecodeRequest } from "@varve/base";
import { crc32 } from "@varve/base";
import type { Decompress } from "../codecs/decompress.ts";
import { corrupt, notBytes, overLimit, unsupported } from "../errors.ts";
import { type Encoding, PAGE_HEADER, type PageHeader } from "../format/page.ts";
import { isBytes } from "../scratch.ts";
import { decodeThrift } from "../thrift/decode.ts";

export interface Page {
  readonly header: PageHeader;
  /** As stored. */
  readonly body: Uint8Array;
  /** Where the next page starts. */
  readonly end: number;
  /** Level entries, or the entries of a dictionary. */
  readonly count: number;
  readonly encoding: Encoding;
}

/** The dictionary and data pages of a chunk. */
export function* pagesOf(bytes: Uint8Array): Generator<Page> {
  for (let at = 0; at < bytes.length; ) {
    const { value: header, end: start } = decodeThrift(PAGE_HEADER, bytes, at);
    at = start + header.compressedPageSize;
    if (at < start || at > bytes.length) throw corrupt("a page runs past the end of its column chunk");
    if (header.type === "INDEX_PAGE") continue;
    if (header.type === "UNRECOGNIZED") throw unsupported("a page's unknown type");
    const { dataPageHeader: DATA_PAGE, dataPageHeaderV2: DATA_PAGE_V2, dictionaryPageHeader: DICTIONARY_PAGE } = header;
    const details = { DATA_PAGE, DATA_PAGE_V2, DICTIONARY_PAGE }[header.type];
    if (details === undefined || details.numValues < 0 || header.uncompressedPageSize < 0) {
      throw corrupt("a page has an impossible header");
    }
    yield { header, body: bytes.subarray(start, at), end: at, count: details.numValues, encoding: details.encoding };
  }
}

/** Checks a page, and decompresses what follows its first `skip` bytes. The result is good until the next call. */
export function openPage(page: Page, skip: number, request: DecodeRequest, decompress: Decompress): Uint8Array {
  const { header, body } = page;
  if (header.uncompressedPageSize > request.maxPageBytes) throw overLimit("a page", "pageBytes", request.maxPageBytes);
  if (request.verifyChecksums) verifyPage(page);
  const length = header.uncompressedPageSize - skip;
  if (skip > body.length || length < 0) throw corrupt("a page's levels run past its end");
  const stored = body.subarray(skip);
  if (header.type === "DATA_PAGE_V2" && header.dataPageHeaderV2?.isCompressed === false) return stored;
  if (length === 0) return stored.subarray(0, 0);
  let bytes: Uint8Array;
  try {
    bytes = decompress(stored, length);
  } catch (cause) {
    throw Object.assign(corrupt(`a page is not valid ${request.codec} data`), { cause });
  }
  if (!isBytes(bytes)) throw notBytes("codecs", `The ${request.codec} decompressor cannot be async, and`);
  if (bytes.length !== length) throw corrupt(`a page holds ${bytes.length} bytes where its header says ${length}`);
  // Hot loops must see one kind of array, and Node's codecs return a Buffer.
  return new Uint8Array(bytes.buffer, bytes.byteOffset, length);
}

export function verifyPage({ header, body }: Page): void {
  if (header.crc !== undefined && crc32(body) !== header.crc >>> 0) throw corrupt("a page does not match its checksum");
}
