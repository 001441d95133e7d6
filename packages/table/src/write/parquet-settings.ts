import type { WriterOptions } from "@varve/parquet";
import type { ReadScope } from "../context.ts";

export type Compression = NonNullable<WriterOptions["codec"]>;

export const COMPRESSIONS = ["snappy", "zstd", "gzip", "lz4_raw", "uncompressed"] as const;

const BLOOM_PROPERTY = "varve.bloomFilterColumns";

function codecOf({ config }: ReadScope): Compression {
  const name = config.property("delta.parquet.compression.codec") ?? "snappy";
  return name === "none" ? "uncompressed" : name === "lz4" ? "lz4_raw" : name;
}

/** How the table's properties and the memory budget ask for its data files to be written. */
export function parquetSettings(
  scope: ReadScope,
  compression: Compression | undefined,
): WriterOptions & { codec: Compression } {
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
    codec: compression ?? codecOf(scope),
    pageVersion: config.property("delta.parquet.format.version"),
    // The writer holds up to three row groups.
    rowGroupBytes: Math.max(1 << 16, Math.floor(context.memoryBudget / 4)),
    columns,
  };
}
