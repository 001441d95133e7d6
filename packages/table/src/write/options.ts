import type { Schema } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { totalSize } from "../scan/file-difference.ts";
import { oneOf, wholeNumber } from "../support/options.ts";
import { schemaOption } from "./definition.ts";
import type { DataWriterOptions } from "./file-series.ts";
import { COMPRESSIONS, type CompressionOptions } from "./parquet-settings.ts";

export interface WriteOptions extends CompressionOptions {
  /** Adds the columns and nested fields that the table lacks, and widens types where the table enables that. */
  readonly mergeSchema?: boolean | undefined;
  /** Types for the columns and fields that `mergeSchema` adds, in place of those that the rows' values suggest. */
  readonly typeHints?: string | Schema | undefined;
  /** A variant column that keeps each field of a row which the table has no place for, or not of that type. */
  readonly overflowColumn?: string | undefined;
  /** A file ends once it is about this many bytes. By default `delta.targetFileSize`, or else 256 MiB. */
  readonly targetSize?: number | undefined;
}

export const WRITE_OPTIONS = [
  "mergeSchema",
  "typeHints",
  "overflowColumn",
  "targetSize",
  "compression",
  "compressionLevel",
] as const;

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

export function typeHintsOf({ typeHints }: Pick<WriteOptions, "typeHints">): Schema | undefined {
  return typeHints === undefined ? undefined : schemaOption("typeHints", typeHints);
}

export function writeMetrics(files: readonly AddFile[], rows: number): WriteMetrics {
  return {
    numFiles: files.length,
    numOutputRows: rows,
    numOutputBytes: totalSize(files),
  };
}
