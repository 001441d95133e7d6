import type { AddFile } from "@varve/delta-protocol";
import { totalSize } from "../scan/file-difference.ts";
import { oneOf, wholeNumber } from "../support/options.ts";
import type { DataWriterOptions } from "./file-series.ts";
import { COMPRESSIONS, type CompressionOptions } from "./parquet-settings.ts";

export interface WriteOptions extends CompressionOptions {
  /** Adds the columns and nested fields that the table lacks, and widens types where the table enables that. */
  readonly mergeSchema?: boolean | undefined;
  /** A file ends once it is about this many bytes. By default `delta.targetFileSize`, or else 256 MiB. */
  readonly targetSize?: number | undefined;
}

export const WRITE_OPTIONS = ["mergeSchema", "targetSize", "compression", "compressionLevel"] as const;

export interface WriteMetrics {
  numFiles: number;
  numOutputRows: number;
  numOutputBytes: number;
}

export function fileOptionsOf({ targetSize, compression, compressionLevel }: WriteOptions): DataWriterOptions {
  return {
    targetSize: wholeNumber("targetSize", targetSize, 1),
    compression: compression && oneOf("compression", compression, COMPRESSIONS),
    compressionLevel: wholeNumber("compressionLevel", compressionLevel),
  };
}

export function writeMetrics(files: readonly AddFile[], rows: number): WriteMetrics {
  return {
    numFiles: files.length,
    numOutputRows: rows,
    numOutputBytes: totalSize(files),
  };
}
