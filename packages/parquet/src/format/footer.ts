import { binary, bool, enumOf, i16, i32, i64, list, string, struct, type ThriftType } from "../thrift/types.ts";
import { ENCODING, type Encoding, PAGE_TYPE, type PageType } from "./page.ts";
import { EMPTY, type Empty, SCHEMA_ELEMENT, type SchemaElement, STORED_TYPE, type StoredType } from "./schema.ts";

/** The four bytes at each end of a file. */
export const MAGIC = "PAR1";

const COMPRESSION_CODEC_NAMES = ["uncompressed", "snappy", "gzip", "lzo", "brotli", "lz4", "zstd", "lz4_raw"] as const;
export type CompressionCodec = NonNullable<(typeof COMPRESSION_CODEC_NAMES)[number]> | "UNRECOGNIZED";
const COMPRESSION_CODEC: ThriftType<CompressionCodec> = enumOf(COMPRESSION_CODEC_NAMES);

/** `min` and `max` are the deprecated pair, ordered as signed whatever the type. */
export interface Statistics {
  readonly max?: Uint8Array | undefined;
  readonly min?: Uint8Array | undefined;
  readonly nullCount?: number | undefined;
  readonly distinctCount?: number | undefined;
  readonly maxValue?: Uint8Array | undefined;
  readonly minValue?: Uint8Array | undefined;
  readonly isMaxValueExact?: boolean | undefined;
  readonly isMinValueExact?: boolean | undefined;
  readonly nanCount?: number | undefined;
}

const STATISTICS: ThriftType<Statistics> = struct<Statistics>("Statistics", {
  max: [1, binary],
  min: [2, binary],
  nullCount: [3, i64],
  distinctCount: [4, i64],
  maxValue: [5, binary],
  minValue: [6, binary],
  isMaxValueExact: [7, bool],
  isMinValueExact: [8, bool],
  nanCount: [9, i64],
});

export interface KeyValue {
  readonly key: string;
  readonly value?: string | undefined;
}

const KEY_VALUE: ThriftType<KeyValue> = struct<KeyValue>("KeyValue", {
  key: [1, string, "required"],
  value: [2, string],
});

export interface PageEncodingStats {
  readonly pageType: PageType;
  readonly encoding: Encoding;
  readonly count: number;
}

const PAGE_ENCODING_STATS: ThriftType<PageEncodingStats> = struct<PageEncodingStats>("PageEncodingStats", {
  pageType: [1, PAGE_TYPE, "required"],
  encoding: [2, ENCODING, "required"],
  count: [3, i32, "required"],
});

export interface SizeStatistics {
  readonly unencodedByteArrayDataBytes?: number | undefined;
  readonly repetitionLevelHistogram?: readonly number[] | undefined;
  readonly definitionLevelHistogram?: readonly number[] | undefined;
}

const SIZE_STATISTICS: ThriftType<SizeStatistics> = struct<SizeStatistics>("SizeStatistics", {
  unencodedByteArrayDataBytes: [1, i64],
  repetitionLevelHistogram: [2, list(i64)],
  definitionLevelHistogram: [3, list(i64)],
});

export interface ColumnMetaData {
  readonly type: StoredType;
  readonly encodings: readonly Encoding[];
  readonly pathInSchema: readonly string[];
  readonly codec: CompressionCodec;
  readonly numValues: number;
  readonly totalUncompressedSize: number;
  readonly totalCompressedSize: number;
  readonly keyValueMetadata?: readonly KeyValue[] | undefined;
  readonly dataPageOffset: number;
  readonly indexPageOffset?: number | undefined;
  readonly dictionaryPageOffset?: number | undefined;
  readonly statistics?: Statistics | undefined;
  readonly encodingStats?: readonly PageEncodingStats[] | undefined;
  readonly bloomFilterOffset?: number | undefined;
  readonly bloomFilterLength?: number | undefined;
  readonly sizeStatistics?: SizeStatistics | undefined;
}

const COLUMN_META_DATA: ThriftType<ColumnMetaData> = struct<ColumnMetaData>("ColumnMetaData", {
  type: [1, STORED_TYPE, "required"],
  encodings: [2, list(ENCODING), "required"],
  pathInSchema: [3, list(string), "required"],
  codec: [4, COMPRESSION_CODEC, "required"],
  numValues: [5, i64, "required"],
  totalUncompressedSize: [6, i64, "required"],
  totalCompressedSize: [7, i64, "required"],
  keyValueMetadata: [8, list(KEY_VALUE)],
  dataPageOffset: [9, i64, "required"],
  indexPageOffset: [10, i64],
  dictionaryPageOffset: [11, i64],
  statistics: [12, STATISTICS],
  encodingStats: [13, list(PAGE_ENCODING_STATS)],
  bloomFilterOffset: [14, i64],
  bloomFilterLength: [15, i32],
  sizeStatistics: [16, SIZE_STATISTICS],
});

export interface ColumnChunk {
  readonly filePath?: string | undefined;
  readonly fileOffset: number;
  readonly metaData?: ColumnMetaData | undefined;
  readonly offsetIndexOffset?: number | undefined;
  readonly offsetIndexLength?: number | undefined;
  readonly columnIndexOffset?: number | undefined;
  readonly columnIndexLength?: number | undefined;
  readonly cryptoMetadata?: Empty | undefined;
}

const COLUMN_CHUNK: ThriftType<ColumnChunk> = struct<ColumnChunk>("ColumnChunk", {
  filePath: [1, string],
  fileOffset: [2, i64, "required"],
  metaData: [3, COLUMN_META_DATA],
  offsetIndexOffset: [4, i64],
  offsetIndexLength: [5, i32],
  columnIndexOffset: [6, i64],
  columnIndexLength: [7, i32],
  cryptoMetadata: [8, EMPTY],
});

export interface SortingColumn {
  readonly columnIdx: number;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

const SORTING_COLUMN: ThriftType<SortingColumn> = struct<SortingColumn>("SortingColumn", {
  columnIdx: [1, i32, "required"],
  descending: [2, bool, "required"],
  nullsFirst: [3, bool, "required"],
});

export interface RowGroup {
  readonly columns: readonly ColumnChunk[];
  readonly totalByteSize: number;
  readonly numRows: number;
  readonly sortingColumns?: readonly SortingColumn[] | undefined;
  readonly fileOffset?: number | undefined;
  readonly totalCompressedSize?: number | undefined;
  readonly ordinal?: number | undefined;
}

const ROW_GROUP: ThriftType<RowGroup> = struct<RowGroup>("RowGroup", {
  columns: [1, list(COLUMN_CHUNK), "required"],
  totalByteSize: [2, i64, "required"],
  numRows: [3, i64, "required"],
  sortingColumns: [4, list(SORTING_COLUMN)],
  fileOffset: [5, i64],
  totalCompressedSize: [6, i64],
  ordinal: [7, i16],
});

export interface ColumnOrder {
  readonly TYPE_ORDER?: Empty | undefined;
  readonly IEEE_754_TOTAL_ORDER?: Empty | undefined;
}

const COLUMN_ORDER: ThriftType<ColumnOrder> = struct<ColumnOrder>("ColumnOrder", {
  TYPE_ORDER: [1, EMPTY],
  IEEE_754_TOTAL_ORDER: [2, EMPTY],
});

/** A file's footer, with the names of `parquet.thrift` in camel case. */
export interface FileMetaData {
  readonly version: number;
  readonly schema: readonly SchemaElement[];
  readonly numRows: number;
  readonly rowGroups: readonly RowGroup[];
  readonly keyValueMetadata?: readonly KeyValue[] | undefined;
  readonly createdBy?: string | undefined;
  readonly columnOrders?: readonly ColumnOrder[] | undefined;
  readonly encryptionAlgorithm?: Empty | undefined;
}

export const FILE_META_DATA: ThriftType<FileMetaData> = struct<FileMetaData>("FileMetaData", {
  version: [1, i32, "required"],
  schema: [2, list(SCHEMA_ELEMENT), "required"],
  numRows: [3, i64, "required"],
  rowGroups: [4, list(ROW_GROUP), "required"],
  keyValueMetadata: [5, list(KEY_VALUE)],
  createdBy: [6, string],
  columnOrders: [7, list(COLUMN_ORDER)],
  encryptionAlgorithm: [8, EMPTY],
});
