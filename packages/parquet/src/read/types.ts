import type { Codec, FilterProgram, Kernels } from "@varve/base";
import type { Batch, Bitmap, Bounds, Column, ColumnPath, FlatColumn, Schema } from "@varve/columnar";
import type { Decompress } from "../codecs/decompress.ts";
import type { FileMetaData } from "../format/footer.ts";
import type { RawField, RawRows, StoredField } from "../raw-field.ts";

export interface Abortable {
  readonly signal?: AbortSignal | undefined;
}

/** Anything with a length and a range read. The reader may keep what `read` returns, and never changes it. */
export interface ByteSource {
  readonly length: number;
  read(offset: number, length: number, options?: { signal?: AbortSignal }): Promise<Uint8Array>;
  /** The same bytes as a local file, which kernels may then read for themselves. */
  readonly path?: string | undefined;
}

/** What a file may ask the reader to allocate. */
export interface ReadLimits {
  /** Default 256 MiB. Also bounds a page index and a bloom filter. */
  readonly footerBytes: number;
  /** One page, decompressed. Default and most: 2 GiB less one byte. */
  readonly pageBytes: number;
  /** One leaf column of one batch, decoded. Default 4 GiB. */
  readonly decodedBytes: number;
  /** Groups within groups. Default 202, at most 250. */
  readonly nestingDepth: number;
}

export interface OpenOptions extends Abortable {
  /** What errors call the file. */
  readonly name?: string | undefined;
  /** The `metadata` of this same file, from an earlier `openParquet`. Its footer is then not read. */
  readonly metadata?: FileMetaData | undefined;
  /** Decodes column chunks in place of the TypeScript decoder. */
  readonly kernels?: Partial<Kernels> | undefined;
  /** Decompressors to use in place of the built-in ones. A chunk that needs one is decoded in TypeScript. */
  readonly codecs?: { readonly [C in Codec]?: { readonly decompress?: Decompress | undefined } } | undefined;
  readonly limits?: Partial<ReadLimits> | undefined;
  /** Whether to check the pages that carry a checksum. Default true. */
  readonly verifyChecksums?: boolean | undefined;
  /**
   * The unit of INT96 timestamps. Default "micro", since nanoseconds reach only from 1677 to 2262.
   * "exact" is "micro" that refuses a value which it would round.
   */
  readonly int96?: "micro" | "exact" | "nano" | undefined;
  /** Ranges no farther apart than this are fetched in one request. Default 256 KiB. */
  readonly coalesceBytes?: number | undefined;
}

/** A top-level field's exact name, the names down to a nested field, or the id of a field at any depth. */
export type ColumnSelector = string | ColumnPath | { readonly fieldId: number };

/** Rows of the whole file, from `start` up to but not including `end`. */
export interface RowRange {
  readonly start: number;
  readonly end: number;
}

export interface ReadOptions extends Abortable {
  /** Default: all. Batches hold the pruned fields in the order first named; `[]` gives only row counts. */
  readonly columns?: readonly ColumnSelector[] | undefined;
  /** Read in the order given. Default: all. */
  readonly rowGroups?: readonly number[] | undefined;
  /** Only rows in any of these ranges are returned, each once. */
  readonly rows?: readonly RowRange[] | undefined;
  readonly rowNumbers?: boolean | undefined;
}

export interface RowGroupOptions extends Abortable {
  readonly columns?: readonly ColumnSelector[] | undefined;
  /** One bit for each row of the group; only set rows are returned. */
  readonly selection?: Bitmap | undefined;
}

export interface FilterOptions extends Pick<RowGroupOptions, "selection" | "signal"> {
  /** From `compileFilter` of `@varve/expressions`. */
  readonly program: FilterProgram;
  /** For each of its inputs: a column of that very type, with `keep` to get its matching values; or one value. */
  readonly inputs: readonly (
    | { readonly column: ColumnSelector; readonly keep?: boolean }
    | { readonly constant: FlatColumn }
  )[];
}

export interface FilteredRows {
  /** One bit for each row of the group. */
  readonly matches: Bitmap;
  readonly matchCount: number;
  /** For each input that was kept, unless no row matches. */
  readonly columns: readonly (Column | undefined)[];
}

/** A local file that may be stored as an open one is. */
export interface AlikeSource {
  readonly path: string;
  readonly length: number;
  /** Those of the program. Without them, every row is read. */
  readonly inputs?: FilterOptions["inputs"] | undefined;
}

export interface AlikeOptions extends Abortable {
  readonly columns?: readonly ColumnSelector[] | undefined;
  readonly program?: FilterOptions["program"] | undefined;
  /** For all the batches together, with `extraRowBytes` for each row. The files beyond it are left unread. */
  readonly maxBytes: number;
  readonly extraRowBytes?: number | undefined;
}

export interface ParquetBatch extends Batch {
  /** When asked for: each row's position in the file, from 0. */
  readonly rowNumbers?: Float64Array;
}

export interface RowGroupInfo {
  readonly firstRow: number;
  readonly rowCount: number;
  /** As stored. */
  readonly byteLength: number;
  readonly uncompressedBytes: number;
}

export interface BoundsOptions {
  /** Also gives what the file's writer is known to get wrong. It is for checking a file, never for skipping. */
  readonly asStated?: boolean | undefined;
}

export interface PageBounds {
  /** Where each page starts, counted from the start of its row group. */
  readonly firstRows: Float64Array;
  readonly bounds: Bounds;
}

export interface BloomFilter {
  /** A clear bit is a value that the chunk surely lacks. `values` must have the column's type; a null's bit is set. */
  mayContain(values: Column): Bitmap;
}

/**
 * An open file. It holds no resource, and calls may overlap. Bounds and bloom filters exist only for primitive
 * fields outside lists, maps and variants; for other fields, and where the file has none, the answer is undefined.
 */
export interface ParquetFile {
  readonly schema: Schema;
  readonly rowCount: number;
  readonly rowGroups: readonly RowGroupInfo[];
  readonly keyValueMetadata: ReadonlyMap<string, string | undefined>;
  readonly createdBy: string | undefined;
  readonly metadata: FileMetaData;
  /** One for each field of `schema`. */
  readonly storedFields: readonly StoredField[];
  /** Streams row groups, reading one ahead. No batch is empty. */
  read(options?: ReadOptions): AsyncIterable<ParquetBatch>;
  /** One batch, even of no rows, unless a column passes 2 GB. */
  readRowGroup(index: number, options?: RowGroupOptions): Promise<Batch[]>;
  /** Decodes and tests rows in one call of the kernels. Undefined if they cannot: read the columns, and test those. */
  filterRowGroup(index: number, options: FilterOptions): Promise<FilteredRows | undefined>;
  /**
   * Reads other small files whole, in one call of the kernels, if they have this one's schema, writer and keys. It gives
   * undefined for each that it cannot read, for whatever reason: open that one.
   */
  readAlike(files: readonly AlikeSource[], options: AlikeOptions): Promise<(Batch[] | undefined)[]>;
  /** One entry for each row group. */
  rowGroupBounds(path: ColumnSelector, options?: BoundsOptions): Bounds | undefined;
  pageBounds(
    rowGroup: number,
    path: ColumnSelector,
    options?: Abortable & BoundsOptions,
  ): Promise<PageBounds | undefined>;
  /** Whether the file's writer is known to get the statistics of this field right, those of all its leaves included. */
  hasSoundStatistics(path: ColumnSelector): boolean;
  /** Whether its pages carry checksums, going by the first. */
  hasPageChecksums(options?: Abortable): Promise<boolean>;
  bloomFilter(rowGroup: number, path: ColumnSelector, options?: Abortable): Promise<BloomFilter | undefined>;
  readRawField(rowGroup: number, name: string, options?: Abortable): Promise<RawField>;
  /** For a writer's `recode`. Undefined where the footer does not bound the memory that the rows take. */
  readRawRows(rowGroup: number, options?: Abortable): Promise<RawRows | undefined>;
}

/** Anything with a length in bytes, and a way to cut some out. */
export interface Sliceable {
  readonly byteLength: number;
  slice(start: number, end: number): ArrayBufferLike | ArrayBufferView | Promise<ArrayBufferLike | ArrayBufferView>;
}
