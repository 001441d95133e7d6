import { VarveError } from "@varve/base";

interface ZstdStreaming {
  compressChunks(chunks: Iterable<Uint8Array>, sizeHint: number, level: number): Uint8Array | null;
}

interface ZstdCodecModule {
  readonly ZstdCodec: { run(ready: (zstd: { Streaming: new () => ZstdStreaming }) => void): void };
}

/** What `node:zlib` has from Node 22.15 on. */
interface NodeZstd {
  zstdCompressSync(input: Uint8Array, options: { params: Record<number, number> }): Uint8Array;
  readonly constants: { readonly ZSTD_c_compressionLevel: number };
}

const DEFAULT_LEVEL = 3;
// zstd-codec has a fixed heap of 16 MiB, which higher levels and whole large pages overflow.
const MAX_WASM_LEVEL = 9;
const WASM_CHUNK = 1 << 17;

let loading: Promise<ZstdStreaming> | undefined;

function* chunksOf(input: Uint8Array): Iterable<Uint8Array> {
  for (let at = 0; at < input.length; at += WASM_CHUNK) yield input.subarray(at, at + WASM_CHUNK);
}

function compressWith(zstd: ZstdStreaming, input: Uint8Array, level: number): Uint8Array {
  if (level > MAX_WASM_LEVEL) {
    const message = `This runtime writes zstd up to level ${MAX_WASM_LEVEL}. Lower compressionLevel, or use the addon or the WebAssembly kernels.`;
    throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: `zstd level ${level}` });
  }
  let cause: unknown;
  try {
    const compressed = zstd.compressChunks(chunksOf(input), 64 + (input.length >>> 1), level);
    if (compressed !== null) return compressed;
  } catch (thrown) {
    cause = thrown;
    loading = undefined;
  }
  throw new VarveError("LIMIT_EXCEEDED", "The zstd compressor ran out of memory. Lower compressionLevel.", { cause });
}

/** Node's own compressor where it has one, else zstd-codec, which is required at run time as it breaks bundles. */
export async function loadZstd(): Promise<((input: Uint8Array, level: number | null) => Uint8Array) | undefined> {
  const zlib = globalThis.process?.getBuiltinModule?.("node:zlib");
  if (zlib === undefined) return undefined;
  if ("zstdCompressSync" in zlib) {
    const { zstdCompressSync, constants } = zlib as unknown as NodeZstd;
    return (input, level) =>
      zstdCompressSync(input, { params: { [constants.ZSTD_c_compressionLevel]: level ?? DEFAULT_LEVEL } });
  }
  loading ??= new Promise((resolve) => {
    // A CommonJS bundle has no `import.meta.url`.
    const load = globalThis.process.getBuiltinModule("node:module").createRequire(import.meta.url ?? __filename);
    const { ZstdCodec } = load("zstd-codec") as ZstdCodecModule;
    ZstdCodec.run(({ Streaming }) => resolve(new Streaming()));
  });
  const zstd = await loading.catch((cause: unknown) => {
    const message = "Writing zstd needs the zstd-codec package. Install it, or pass a compressor in `codecs`.";
    throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: "zstd", cause });
  });
  return (input, level) => compressWith(zstd, input, level ?? DEFAULT_LEVEL);
}
