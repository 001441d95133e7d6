import { VarveError } from "@varve/base";
import type { TableConfig } from "@varve/delta-protocol";
import type { WriterOptions } from "@varve/parquet";
import type { ReadScope } from "../context.ts";

export const COMPRESSIONS = ["snappy", "zstd", "gzip", "lz4_raw", "uncompressed"] as const;

export interface CompressionOptions {
  /** By default `delta.parquet.compression.codec`, or else snappy. */
  readonly compression?: (typeof COMPRESSIONS)[number] | undefined;
  /** For zstd (1 to 22) and gzip (0 to 9). By default `varve.compressionLevel`, where the codec is the table's. */
  readonly compressionLevel?: number | undefined;
}

const BLOOM_PROPERTY = "varve.bloomFilterColumns";

function compressionOf(
  { config }: ReadScope,
  options: CompressionOptions,
): CompressionOptions & { compression: string } {
  const name = config.property("delta.parquet.compression.codec") ?? "snappy";
  const own = name === "none" ? "uncompressed" : name === "lz4" ? "lz4_raw" : name;
  const { compression = own } = options;
  const ownLevel = compression === own ? tableCompressionLevel(config) : undefined;
  return { compression, compressionLevel: options.compressionLevel ?? ownLevel };
}

/** Throws if the table's codec has no such level, so that a definition can be checked before it is committed. */
export function tableCompressionLevel(config: TableConfig): number | undefined {
  const property = "varve.compressionLevel";
  const text = config.metaData.configuration.get(property);
  if (text === undefined) return undefined;
  const codec = config.property("delta.parquet.compression.codec");
  const [least, most] = codec === "zstd" ? [1, 22] : codec === "gzip" ? [0, 9] : [1, 0];
  const level = /^\d+$/.test(text) ? Number(text) : Number.NaN;
  if (level >= least && level <= most) return level;
  const message = `Table property "${property}" must be from 1 to 22 with the codec zstd, or from 0 to 9 with gzip. Change or unset it.`;
  throw new VarveError("INVALID_PROPERTY", message, { property });
}

/** How the table's properties and the memory budget ask for its data files to be written. */
export function parquetSettings(
  scope: ReadScope,
  options: CompressionOptions,
): WriterOptions & { compression: string } {
  const { context, config } = scope;
  const withBloomFilter = new Set(
    config.metaData.configuration
      .get(BLOOM_PROPERTY)
      ?.split(",")
      .map((name) => name.trim().toLowerCase()),
  );
  const columns = config.schema.fields
    .filter(
      (field) =>
        withBloomFilter.has(field.name.toLowerCase()) &&
        !config.partitionFields.some(({ name }) => name === field.name),
    )
    .map(({ name }) => ({ column: config.physicalPath([name]), bloomFilter: true }));
  return {
    kernels: context.kernels,
    borrow: true,
    pageIndex: "auto",
    ...compressionOf(scope, options),
    pageVersion: config.property("delta.parquet.format.version"),
    // The writer holds up to three row groups.
    rowGroupBytes: Math.max(1 << 16, Math.floor(context.memoryBudget / 4)),
    columns,
  };
}
