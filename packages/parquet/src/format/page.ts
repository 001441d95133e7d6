import { bool, enumOf, i32, struct, type ThriftType } from "../thrift/types.ts";

const ENCODING_NAMES = [
  "PLAIN",
  undefined,
  "PLAIN_DICTIONARY",
  "RLE",
  "BIT_PACKED",
  "DELTA_BINARY_PACKED",
  "DELTA_LENGTH_BYTE_ARRAY",
  "DELTA_BYTE_ARRAY",
  "RLE_DICTIONARY",
  "BYTE_STREAM_SPLIT",
  "ALP",
] as const;
export type Encoding = NonNullable<(typeof ENCODING_NAMES)[number]> | "UNRECOGNIZED";
export const ENCODING: ThriftType<Encoding> = enumOf(ENCODING_NAMES);

const PAGE_TYPE_NAMES = ["DATA_PAGE", "INDEX_PAGE", "DICTIONARY_PAGE", "DATA_PAGE_V2"] as const;
export type PageType = NonNullable<(typeof PAGE_TYPE_NAMES)[number]> | "UNRECOGNIZED";
export const PAGE_TYPE: ThriftType<PageType> = enumOf(PAGE_TYPE_NAMES);

/** Statistics in page headers are neither read nor written: the page index replaces them. */
export interface DataPageHeader {
  readonly numValues: number;
  readonly encoding: Encoding;
  readonly definitionLevelEncoding: Encoding;
  readonly repetitionLevelEncoding: Encoding;
}

const DATA_PAGE_HEADER: ThriftType<DataPageHeader> = struct<DataPageHeader>("DataPageHeader", {
  numValues: [1, i32, "required"],
  encoding: [2, ENCODING, "required"],
  definitionLevelEncoding: [3, ENCODING, "required"],
  repetitionLevelEncoding: [4, ENCODING, "required"],
});

export interface DictionaryPageHeader {
  readonly numValues: number;
  readonly encoding: Encoding;
  readonly isSorted?: boolean | undefined;
}

const DICTIONARY_PAGE_HEADER: ThriftType<DictionaryPageHeader> = struct<DictionaryPageHeader>("DictionaryPageHeader", {
  numValues: [1, i32, "required"],
  encoding: [2, ENCODING, "required"],
  isSorted: [3, bool],
});

export interface DataPageHeaderV2 {
  readonly numValues: number;
  readonly numNulls: number;
  readonly numRows: number;
  readonly encoding: Encoding;
  readonly definitionLevelsByteLength: number;
  readonly repetitionLevelsByteLength: number;
  readonly isCompressed?: boolean | undefined;
}

const DATA_PAGE_HEADER_V2: ThriftType<DataPageHeaderV2> = struct<DataPageHeaderV2>("DataPageHeaderV2", {
  numValues: [1, i32, "required"],
  numNulls: [2, i32, "required"],
  numRows: [3, i32, "required"],
  encoding: [4, ENCODING, "required"],
  definitionLevelsByteLength: [5, i32, "required"],
  repetitionLevelsByteLength: [6, i32, "required"],
  isCompressed: [7, bool],
});

export interface PageHeader {
  readonly type: PageType;
  readonly uncompressedPageSize: number;
  readonly compressedPageSize: number;
  readonly crc?: number | undefined;
  readonly dataPageHeader?: DataPageHeader | undefined;
  readonly dictionaryPageHeader?: DictionaryPageHeader | undefined;
  readonly dataPageHeaderV2?: DataPageHeaderV2 | undefined;
}

export const PAGE_HEADER: ThriftType<PageHeader> = struct<PageHeader>("PageHeader", {
  type: [1, PAGE_TYPE, "required"],
  uncompressedPageSize: [2, i32, "required"],
  compressedPageSize: [3, i32, "required"],
  crc: [4, i32],
  dataPageHeader: [5, DATA_PAGE_HEADER],
  dictionaryPageHeader: [7, DICTIONARY_PAGE_HEADER],
  dataPageHeaderV2: [8, DATA_PAGE_HEADER_V2],
});
