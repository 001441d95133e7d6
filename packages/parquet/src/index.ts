export type {
  Ancestor,
  CachedDecodeRequest,
  ChunkPiece,
  Codec,
  Conversion,
  DecodedChunk,
  DecodeRequest,
  EncodedChunk,
  EncodedPage,
  EncodeRequest,
  Leaf,
  LeafBuffers,
  NodeBuffers,
  ParquetKernels,
  PhysicalType,
  RecodeRequest,
  StoredPiece,
  ValueEncoding,
  ValueStatistics,
} from "@varve/base";
export { unshredVariant } from "@varve/columnar";
export type { Compress } from "./codecs/compress.ts";
export { type Decompress, loadZstdDecompressor, readZstd } from "./codecs/decompress.ts";
export type { ColumnChunk, ColumnMetaData, FileMetaData, RowGroup, Statistics } from "./format/footer.ts";
export type { LogicalType, SchemaElement } from "./format/schema.ts";
export type { RawChunk, RawField, RawPiece, RawRows, StoredField } from "./raw-field.ts";
export { openParquet } from "./read/open.ts";
export { type ReadParquetOptions, readParquet } from "./read/read-parquet.ts";
export type { ParquetSource } from "./read/sources.ts";
export type {
  AlikeOptions,
  AlikeSource,
  BloomFilter,
  BoundsOptions,
  ByteSource,
  ColumnSelector,
  FilteredRows,
  FilterOptions,
  OpenOptions,
  PageBounds,
  ParquetBatch,
  ParquetFile,
  ReadLimits,
  ReadOptions,
  RowGroupInfo,
  RowGroupOptions,
  RowRange,
} from "./read/types.ts";
export type { ByteSink } from "./write/file-layout.ts";
export type { ColumnOptions, WriterOptions } from "./write/options.ts";
export type { NodeSink } from "./write/sinks.ts";
export type { WrittenColumn, WrittenFile } from "./write/summary.ts";
export { type WriteParquetOptions, writeParquet } from "./write/write-parquet.ts";
export { ParquetWriter } from "./write/writer.ts";
