import { VarveError } from "../errors.ts";
import type { LeafBuffers, ParquetKernels } from "./chunks.ts";
import type { FileKernels } from "./files.ts";
import type { ProgramKernels } from "./programs.ts";
import type { TextBlock, TextRequest } from "./text.ts";

interface FlatLayout {
  /** A dictionary counts as "bytes". */
  readonly layout: "bits" | "fixed" | "bytes";
  /** The bytes of a fixed value. */
  readonly width: number;
}

/** Values count as alike when their bytes are, so 0 is not -0. Nulls are alike. */
export interface KeyColumn extends FlatLayout {
  readonly buffers: LeafBuffers;
}

export interface NumberedRows {
  /** For each row. Rows that are alike have one number, counted in order of first appearance. */
  readonly numbers: Int32Array;
  /** For each number. */
  readonly firstRows: Int32Array;
}

export interface GatherRequest extends FlatLayout {
  /** Of one column. Dictionaries are spelled out. */
  readonly parts: readonly LeafBuffers[];
  /** Counted through the parts, end to end. Null takes them all. */
  readonly rows: Int32Array | null;
}

/**
 * The hot loops, as plain data in and out. TypeScript does the work of any kernel that an implementation leaves out,
 * and of any call that gives null.
 * A kernel borrows the buffers of a request: neither change nor transfer those until it settles.
 */
export interface Kernels extends Required<ParquetKernels>, ProgramKernels, FileKernels {
  /** A buffer for a file read to fill. It may hold stale bytes until then. */
  allocate(byteLength: number): Uint8Array;
  /** A number that changes, all but surely, when the bytes do. The calling thread waits for it. */
  fingerprint(parts: readonly Uint8Array[]): number;
  /** Reads a block of CSV or JSON Lines. It gives null unless all its records are strictly spelled, and complete. */
  readText(request: TextRequest): Promise<TextBlock | null>;
  /** Joins the parts of a flat column, and takes rows of the whole. */
  gather(request: GatherRequest): Promise<LeafBuffers | null>;
  numberRows(columns: readonly KeyColumn[]): Promise<NumberedRows | null>;
  /** As `sortKeys` of `@varve/zorder`. */
  sortKeys(keys: readonly Uint32Array[]): Promise<Int32Array | null>;
}

const KERNEL_NAMES: readonly (keyof Kernels)[] = [
  "decodeChunk",
  "encodeChunk",
  "decodeCachedChunk",
  "recodeChunk",
  "evaluate",
  "filter",
  "allocate",
  "fingerprint",
  "readText",
  "gather",
  "numberRows",
  "sortKeys",
  "numberOutlines",
  "readAlike",
];

/** Checks the option `kernels`, and gives its functions in a plain object, each safe to call on its own. */
export function takeKernels(given: Partial<Kernels> | undefined): Partial<Kernels> {
  if (given === undefined) return {};
  const names =
    typeof given === "object" && given !== null ? KERNEL_NAMES.filter((name) => given[name] !== undefined) : undefined;
  // An object that holds other things and no kernel, such as the whole result of loadNative(), is a slip.
  const isSlip = names?.length === 0 && Object.keys(given).length > 0;
  if (names === undefined || isSlip || names.some((name) => typeof given[name] !== "function")) {
    const message = `The option kernels must be an object with some of these functions: ${KERNEL_NAMES.join(", ")}.`;
    throw new VarveError("INVALID_OPTION", message, { option: "kernels" });
  }
  return Object.fromEntries(names.map((name) => [name, given[name]!.bind(given)]));
}
