import type { Codec } from "@varve/base";
import { decompressSnappy } from "./snappy.ts";
import { type Decompress, fromZlib } from "./zlib.ts";

export type { Decompress };

/** The reader's zstd, for other formats that use it, such as Arrow IPC. Each result is a new array. */
export async function loadZstdDecompressor(): Promise<Decompress> {
  return (await import("./zstd/decompressor.ts")).zstdDecompressor();
}

/** The content of a zstd file, block by block. Damage, or an early end, is a CORRUPT_DATA error. */
export async function* readZstd(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  yield* (await import("./zstd/stream.ts")).frameContents(chunks);
}

/** Node's own decoders serve where they exist; the others are fetched on first use. */
export async function loadDecompressor(codec: Codec): Promise<Decompress> {
  if (codec === "uncompressed") return (input) => input;
  if (codec === "snappy") return decompressSnappy;
  if (codec === "zstd") return loadZstdDecompressor();
  if (codec === "gzip") return fromZlib("gunzipSync") ?? (await import("./gzip.ts")).decompressGzip;
  return (await import("./rare-codecs.ts")).decompressorOf(codec);
}
