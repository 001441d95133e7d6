/**
 * The contract between the Parquet reader and writer and whatever decodes and encodes whole column chunks.
 * A kernel rejects with an Error whose `code` is CORRUPT_DATA, LIMIT_EXCEEDED, UNSUPPORTED_FEATURE, INVALID_VALUE
 * or COLUMN_TOO_LARGE (offsets past 2^31, so ask for fewer rows). The caller adds the file and the column.
 * Null leaves the work to TypeScript. Every buffer in a result starts on an 8-byte boundary.
 */
export interface ParquetKernels {
  decodeChunk(request: DecodeRequest): Promise<DecodedChunk | null>;
  encodeChunk(request: EncodeRequest): Promise<EncodedChunk | null>;
  /** A shortcut for a read and `decodeChunk`. It gives null unless it can get the bytes without waiting for a disk. */
  decodeCachedChunk?(request: CachedDecodeRequest): Promise<DecodedChunk | null>;
  /** A shortcut for `decodeChunk` on each stored piece, then `encodeChunk`. */
  recodeChunk?(request: RecodeRequest): Promise<EncodedChunk | null>;
}

export type PhysicalType =
  "BOOLEAN" | "INT32" | "INT64" | "INT96" | "FLOAT" | "DOUBLE" | "BYTE_ARRAY" | "FIXED_LEN_BYTE_ARRAY";

export type Codec = "uncompressed" | "snappy" | "gzip" | "brotli" | "lz4" | "zstd" | "lz4_raw";

/**
 * How stored values differ from those in memory. `int8` and `int16` cover the unsigned kinds too when the leaf is
 * `unsigned`. `utf8` is checked on reading. Decimals are little-endian in memory, from any physical type.
 * `int96*` become 64-bit counts from the epoch and are never written.
 */
export type Conversion =
  "none" | "utf8" | "int8" | "int16" | "float16" | "decimal128" | "decimal256" | "int96Micros" | "int96Nanos";

/**
 * A group above a leaf, as it is in memory: a map is a list of structs. A nullable node adds one definition level;
 * a list adds one more, and one repetition level. The levels of the leaf follow from these alone.
 */
export interface Ancestor {
  readonly kind: "struct" | "list";
  readonly nullable: boolean;
}

export interface Leaf {
  readonly physicalType: PhysicalType;
  /** The width of a FIXED_LEN_BYTE_ARRAY, else 0. */
  readonly typeLength: number;
  readonly conversion: Conversion;
  /** For `int96Micros`: refuses finer digits. Such a leaf is never given to kernels. */
  readonly isExact?: true;
  /** Whether integers are ordered and narrowed as unsigned. */
  readonly unsigned: boolean;
  readonly nullable: boolean;
  /** Outermost first. */
  readonly ancestors: readonly Ancestor[];
}

/** One node of a column in Arrow layout. A struct's children have a slot under each of its nulls. */
export interface NodeBuffers {
  readonly length: number;
  readonly nullCount: number;
  readonly validity: Uint8Array | null;
  /** For lists, and for byte arrays that have no dictionary. */
  readonly offsets: Int32Array | null;
}

export interface LeafBuffers extends NodeBuffers {
  /** Bits for booleans, the bytes of a byte array, 32-bit indices under a dictionary, else fixed-width values. */
  readonly values: Uint8Array;
  readonly dictionary: { readonly offsets: Int32Array; readonly data: Uint8Array } | null;
}

export interface DecodeRequest {
  readonly leaf: Leaf;
  readonly codec: Codec;
  /** Whole pages with their headers, end to end: the dictionary page if there is one, then data pages. */
  readonly pages: Uint8Array;
  /** The rows that those pages must hold. */
  readonly rowCount: number;
  /** One bit for each of those rows; only set rows are returned. Pages with none need not be decompressed. */
  readonly selection: Uint8Array | null;
  /** How many outer ancestors a sibling leaf supplies, so that their buffers are not needed. */
  readonly skipAncestors: number;
  readonly verifyChecksums: boolean;
  /** The most that one page may hold once decompressed. */
  readonly maxPageBytes: number;
  /** The most that this call may allocate for its result. */
  readonly maxDecodedBytes: number;
}

export interface CachedDecodeRequest extends Omit<DecodeRequest, "pages"> {
  /** A local file, and the parts of it that make up the pages. */
  readonly path: string;
  readonly ranges: readonly { readonly offset: number; readonly length: number }[];
}

/** Byte arrays keep their dictionary when every decoded page used it. Slots under nulls are zero or empty. */
export interface DecodedChunk {
  /** From `skipAncestors` inwards. */
  readonly ancestors: readonly NodeBuffers[];
  readonly leaf: LeafBuffers;
}

/**
 * Consecutive rows of one leaf. Offsets need not start at 0, a null list may span child rows, and anything may lie
 * under a null ancestor. A null in a node that is not nullable is INVALID_VALUE unless an ancestor is null there.
 */
export interface ChunkPiece {
  readonly ancestors: readonly NodeBuffers[];
  readonly leaf: LeafBuffers;
}

export type ValueEncoding =
  "PLAIN" | "DELTA_BINARY_PACKED" | "DELTA_LENGTH_BYTE_ARRAY" | "DELTA_BYTE_ARRAY" | "BYTE_STREAM_SPLIT";

export interface EncodeRequest {
  readonly leaf: Leaf;
  readonly pieces: readonly ChunkPiece[];
  readonly codec: Codec;
  readonly compressionLevel: number | null;
  /** The most bytes that a dictionary may hold before later pages fall back to `encoding`; 0 for no dictionary. */
  readonly dictionaryBytes: number;
  readonly encoding: ValueEncoding;
  readonly pageVersion: 1 | 2;
  /** A page ends at the first row boundary near either limit. */
  readonly pageBytes: number;
  readonly pageRows: number;
  readonly checksums: boolean;
  /** The false-positive rate of a split-block bloom filter, or null for none. */
  readonly bloomFilterRate: number | null;
}

/** A whole chunk of the same leaf. Its checksums are verified. */
export type StoredPiece = Pick<DecodeRequest, "codec" | "pages" | "rowCount" | "maxPageBytes" | "maxDecodedBytes">;

export interface RecodeRequest extends Omit<EncodeRequest, "pieces"> {
  readonly pieces: readonly (ChunkPiece | StoredPiece)[];
}

/** Bounds are whole plain-encoded values with no length prefix. They leave NaN out, and zeros are -0 and +0. */
export interface ValueStatistics {
  readonly min: Uint8Array | null;
  readonly max: Uint8Array | null;
  /** Level entries with no value: nulls at any depth, and empty lists. */
  readonly nullCount: number;
  readonly nanCount: number;
}

export interface EncodedPage extends ValueStatistics {
  /** Where the page's header starts in the chunk. */
  readonly offset: number;
  /** With its header. */
  readonly byteLength: number;
  readonly firstRow: number;
  /** Level entries, nulls included. */
  readonly valueCount: number;
  readonly usesDictionary: boolean;
}

export interface EncodedChunk extends ValueStatistics {
  /** The chunk as it goes in the file. A dictionary page comes first exactly when the first page's offset is not 0. */
  readonly bytes: Uint8Array;
  readonly uncompressedBytes: number;
  readonly pages: readonly EncodedPage[];
  /** The filter's blocks, without a header. */
  readonly bloomFilter: Uint8Array | null;
}
