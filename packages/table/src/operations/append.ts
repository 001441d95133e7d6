import { checkOptions } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { totalSize } from "../log/file-difference.ts";
import type { TableLog } from "../log/table-log.ts";
import { flag, oneOf, wholeNumber } from "../support/options.ts";
import type { Draft } from "../transaction/draft.ts";
import { countInputReads } from "../transaction/input-reads.ts";
import { COMMIT_OPTIONS, type CommitOptions, type CommitResult, transact } from "../transaction/transact.ts";
import type { DataWriterOptions } from "../write/data-writer.ts";
import { type IngestOptions, ingest } from "../write/ingest.ts";
import { type Chunk, chunksOf, type WriteInput } from "../write/input.ts";
import { COMPRESSIONS } from "../write/parquet-settings.ts";
import type { ShapedInput } from "./shaped-input.ts";

export interface WriteOptions {
  /** Adds the columns and nested fields that the table lacks, and widens types where the table enables that. */
  readonly mergeSchema?: boolean | undefined;
  /** A file ends once it is about this many bytes. By default `delta.targetFileSize`, or else 256 MiB. */
  readonly targetSize?: number | undefined;
  /** By default `delta.parquet.compression.codec`, or else snappy. */
  readonly compression?: (typeof COMPRESSIONS)[number] | undefined;
}

export const WRITE_OPTIONS = ["mergeSchema", "targetSize", "compression"] as const;

export interface AppendOptions extends WriteOptions, CommitOptions {}

export interface WriteMetrics {
  numFiles: number;
  numOutputRows: number;
  numOutputBytes: number;
}

function fileOptionsOf({ targetSize, compression }: WriteOptions): DataWriterOptions {
  return {
    targetSize: wholeNumber("targetSize", targetSize, 1),
    compression: compression && oneOf("compression", compression, COMPRESSIONS),
  };
}

export function writeMetrics(files: readonly AddFile[], rows: number): WriteMetrics {
  return {
    numFiles: files.length,
    numOutputRows: rows,
    numOutputBytes: totalSize(files),
  };
}

interface Staged {
  readonly files: AddFile[];
  readonly metrics: WriteMetrics;
}

async function stageChunks(
  draft: Draft,
  chunks: AsyncIterable<Chunk>,
  options: WriteOptions,
  hooks: IngestOptions,
): Promise<Staged> {
  const evolve = flag("mergeSchema", options.mergeSchema) ? draft.mergeSchema.bind(draft) : undefined;
  const { files, rows } = await ingest(draft, chunks, { ...fileOptionsOf(options), evolve, ...hooks });
  draft.addFiles(files);
  return { files, metrics: writeMetrics(files, rows) };
}

/** Writes input to new files and stages them. */
export async function stageInput(
  draft: Draft,
  data: WriteInput,
  options: WriteOptions,
  inspect?: IngestOptions["inspect"],
): Promise<Staged> {
  const staged = await stageChunks(draft, chunksOf(data, draft.signal), options, { inspect });
  await countInputReads(draft, data);
  return staged;
}

/** The same, for input whose schema the table has just taken. */
export function stageShaped(
  draft: Draft,
  { chunks, isProvisional, ignoreEmpty }: ShapedInput,
  options: WriteOptions,
): Promise<Staged> {
  return stageChunks(draft, chunks, isProvisional ? { ...options, mergeSchema: true } : options, { ignoreEmpty });
}

export function partitionParameter(draft: Draft): string {
  return JSON.stringify(draft.config.metaData.partitionColumns);
}

export async function append(
  log: TableLog,
  data: WriteInput,
  options: AppendOptions,
): Promise<CommitResult<WriteMetrics>> {
  checkOptions("append", options, [...WRITE_OPTIONS, ...COMMIT_OPTIONS]);
  return transact(log, options, async (draft) => {
    const { metrics } = await stageInput(draft, data, options);
    return { operation: "WRITE", parameters: { mode: "Append", partitionBy: partitionParameter(draft) }, metrics };
  });
}
