export {
  type ArrowChunk,
  type ArrowTable,
  type ArrowType,
  type ArrowVector,
  arrowChunks,
  copyArrowTable,
  isArrowTable,
  isArrowVector,
} from "./arrow-shapes.ts";
export { ChunkReader } from "./chunk-reader.ts";
export { crc32 } from "./crc32.ts";
export type { ConflictKind, ErrorCode, ErrorFields } from "./error-codes.ts";
export {
  CodedError,
  type ErrorWith,
  type Facts,
  hasCode,
  restate,
  type SpellOption,
  VarveError,
  type Wording,
} from "./errors.ts";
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
} from "./kernels/chunks.ts";
export type { AlikeRequest, AlikeRows, FileKernels, LocalFile } from "./kernels/files.ts";
export { type GatherRequest, type Kernels, type KeyColumn, type NumberedRows, takeKernels } from "./kernels/kernels.ts";
export type {
  ChunkInput,
  EvaluateRequest,
  Filtered,
  FilterProgram,
  FilterRequest,
  Operation,
  ProgramKernels,
  Step,
  ValueKind,
} from "./kernels/programs.ts";
export type {
  PlainKind,
  ReadColumn,
  Spellings,
  TextBlock,
  TextColumn,
  TextRequest,
  TextTally,
} from "./kernels/text.ts";
export { expandLz4Block } from "./lz4-block.ts";
export { checkOptions } from "./options.ts";
export { settleAll } from "./settle-all.ts";
export { multiplyHigh, Xxhash64, xxhash64 } from "./xxhash64.ts";
