import type { Codec } from "@varve/base";
import { VarveError } from "@varve/base";
import type { Output } from "../output.ts";
import { compressSnappy } from "./compress-snappy.ts";

/** Compresses one page. `input` is overwritten after the call, and `level` is null unless the caller chose one. */
export type Compress = (input: Uint8Array, level: number | null) => Uint8Array;

/** Appends the compressed input. */
export type CompressInto = (input: Uint8Array, out: Output) => void;

const DEFAULT_GZIP_LEVEL = 6;
const DEFAULT_BROTLI_LEVEL = 4;

async function loadGzip(): Promise<Compress> {
  const zlib = globalThis.process?.getBuiltinModule?.("node:zlib");
  if (zlib !== undefined) return (input, level) => zlib.gzipSync(input, { level: level ?? DEFAULT_GZIP_LEVEL });
  const { gzipSync } = await import("fflate");
  return (input, level) => gzipSync(input, { level: (level ?? DEFAULT_GZIP_LEVEL) as 6, mtime: 0 });
}

function loadBrotli(): Compress | undefined {
  const zlib = globalThis.process?.getBuiltinModule?.("node:zlib");
  if (zlib === undefined) return undefined;
  return (input, level) =>
    zlib.brotliCompressSync(input, {
      params: { [zlib.constants.BROTLI_PARAM_QUALITY]: level ?? DEFAULT_BROTLI_LEVEL },
    });
}

async function loadFromLibrary(codec: Codec): Promise<Compress | undefined> {
  if (codec === "gzip") return loadGzip();
  if (codec === "zstd") return (await import("./compress-zstd.ts")).loadZstd();
  return codec === "brotli" ? loadBrotli() : undefined;
}

export async function loadCompressor(codec: Codec, level: number | null, plugIn?: Compress): Promise<CompressInto> {
  if (plugIn === undefined) {
    if (codec === "uncompressed") return (input, out) => out.append(input);
    if (codec === "snappy") return compressSnappy;
    if (codec === "lz4_raw") return (await import("./compress-lz4.ts")).compressLz4;
  }
  const compress = plugIn ?? (await loadFromLibrary(codec));
  if (compress === undefined) {
    const message = `Writing ${codec} is not built in here. Choose another codec, or pass a compressor in \`codecs\`.`;
    throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: codec });
  }
  return (input, out) => {
    const compressed = compress(input, level);
    if (!ArrayBuffer.isView(compressed)) {
      throw new VarveError("INVALID_OPTION", `The ${codec} compressor must return a Uint8Array.`, { option: "codecs" });
    }
    out.append(compressed);
  };
}
