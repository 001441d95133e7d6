import type { Codec } from "@varve/base";
import { VarveError } from "@varve/base";
import { decompressLz4Hadoop, decompressLz4Raw } from "./lz4.ts";
import { decompressSnappy } from "./snappy.ts";

/** Returns the `length` bytes that `input` holds, or throws. The reader checks the length. */
export type Decompress = (input: Uint8Array, length: number) => Uint8Array;

type ZlibCall = (input: Uint8Array, options: { maxOutputLength: number; chunkSize: number }) => Uint8Array;

function fromZlib(name: "gunzipSync" | "brotliDecompressSync" | "zstdDecompressSync"): Decompress | undefined {
  const zlib: Partial<Record<typeof name, ZlibCall>> | undefined = globalThis.process?.getBuiltinModule?.("node:zlib");
  const call = zlib?.[name];
  if (call === undefined) return undefined;
  return (input, length) => call(input, { maxOutputLength: length + 1, chunkSize: length + 64 });
}

/** The reader's zstd, for other formats that use it, such as Arrow IPC. Each result is a new array. */
export async function loadZstdDecompressor(): Promise<Decompress> {
  const { decompressZstd } = await import("./zstd/frames.ts");
  const fromNode = fromZlib("zstdDecompressSync");
  if (fromNode === undefined) return decompressZstd;
  return (input, length) => {
    const output = fromNode(input, length);
    // Node 22.15 stops after the first of several frames.
    return output.length < length ? decompressZstd(input, length) : output;
  };
}

/** The content of a zstd file, block by block. Damage, or an early end, is a CORRUPT_DATA error. */
export async function* readZstd(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  yield* (await import("./zstd/stream.ts")).frameContents(chunks);
}

/** Node's own decoders serve where they exist; the others are fetched on first use. */
export async function loadDecompressor(codec: Codec): Promise<Decompress> {
  switch (codec) {
    case "uncompressed":
      return (input) => input;
    case "snappy":
      return decompressSnappy;
    case "lz4":
      return decompressLz4Hadoop;
    case "lz4_raw":
      return decompressLz4Raw;
    case "gzip":
      return fromZlib("gunzipSync") ?? (await import("./gzip.ts")).decompressGzip;
    case "zstd":
      return loadZstdDecompressor();
    case "brotli": {
      const decompress = fromZlib("brotliDecompressSync");
      if (decompress !== undefined) return decompress;
      const nextStep = "Pass one as codecs.brotli.decompress.";
      throw new VarveError("UNSUPPORTED_FEATURE", "brotli needs a plug-in here", { feature: "brotli", nextStep });
    }
  }
}
