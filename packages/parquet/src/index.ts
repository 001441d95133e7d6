export type { Decompress } from "./codecs/decompress.ts";
export type { ColumnChunk, ColumnMetaData, FileMetaData, RowGroup, Statistics } from "./format/footer.ts";
export type { LogicalType, SchemaElement } from "./format/schema.ts";
export type {
  Ancestor,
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
  ValueEncoding,
  ValueStatistics,
} from "./kernels.ts";
export type { RawChunk, RawField } from "./raw-field.ts";
export type {
  BloomFilter,
  ByteSource,
  ColumnSelector,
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
