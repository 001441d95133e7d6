import type { DecodedChunk, DecodeRequest, LeafBuffers } from "./chunks.ts";
import type { FilterProgram } from "./programs.ts";

export interface LocalFile {
  readonly path: string;
  readonly length: number;
}

export interface AlikeRequest extends FilterProgram, Pick<DecodeRequest, "verifyChecksums" | "maxPageBytes"> {
  /** The file that the leaves were planned for. */
  readonly model: LocalFile;
  readonly files: readonly {
    readonly file: LocalFile;
    /** The program's inputs, each a place in `leaves` or a constant. Without them, every row is read. */
    readonly inputs?: readonly (number | LeafBuffers)[];
  }[];
  /** `index` counts among the file's leaves. */
  readonly leaves: readonly (Pick<DecodeRequest, "leaf" | "skipAncestors"> & { readonly index: number })[];
  /** How many of the first leaves are the result's. */
  readonly outputCount: number;
  /** For all the results together, with `extraRowBytes` for each row. */
  readonly maxBytes: number;
  readonly extraRowBytes: number;
}

/** The matching rows of a row group, of which there are some. */
export interface AlikeRows {
  readonly rowCount: number;
  readonly chunks: readonly DecodedChunk[];
}

/** Kernels that read local Parquet files for themselves, if they can do so without waiting for a disk. */
export interface FileKernels {
  /**
   * Two files share a number only if their footers differ in nothing but counts, sizes, places and the values of bounds,
   * and their first pages agree on having a checksum. It is -1 for a file that it cannot tell at once.
   */
  numberOutlines(files: readonly LocalFile[]): Promise<Int32Array>;
  /** Reads whole files. It gives null for one that differs from the model in schema, writer or keys, or has any fault. */
  readAlike(request: AlikeRequest): Promise<(AlikeRows[] | null)[]>;
}
