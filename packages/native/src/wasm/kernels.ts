// The kernel contract on WebAssembly. All that runs it is loaded by the first call.
import { type Codec, checkOptions, type DecodeRequest, type Kernels, VarveError } from "@varve/base";
import { type PackedChunks, unpackChunks } from "../encoded-chunks.ts";
import { firstLine, isTurnedOff, TURNED_OFF } from "../switch.ts";
import type { Runner } from "./runner.ts";

/** The others serve the addon's hold on a process's files and memory. */
export type WasmKernels = Omit<
  Kernels,
  "decodeCachedChunk" | "numberOutlines" | "readAlike" | "allocate" | "fingerprint"
> &
  Partial<Pick<Kernels, "fingerprint">>;

export type WasmStatus =
  | { readonly kernels: WasmKernels; readonly reason?: undefined }
  | { readonly kernels?: undefined; readonly reason: string };

export interface WasmOptions {
  /** A `WebAssembly.Module` of `wasm/kernels.wasm`, for a runtime that compiles none itself. */
  readonly module?: object | undefined;
  /** False keeps all the work on the calling thread. */
  readonly threads?: boolean | undefined;
  /** Whether a call fails if the kernels cannot be loaded. By default it is left to TypeScript. */
  readonly required?: boolean | undefined;
}

const MEMORY_BYTES = 512 << 20;
const OWN = {};
/** A runner, or why there is none, for each module. */
const runners = new WeakMap<object, Promise<Runner | string>>();

function runnerOf(module: object = OWN): Promise<Runner | string> {
  if (!runners.has(module)) {
    const loading = import("./runner.ts").then(
      async ({ compileOwn, Runner }) => new Runner(module === OWN ? await compileOwn() : module),
    );
    runners.set(
      module,
      loading.catch((error) => `the WebAssembly kernels could not be loaded: ${firstLine(error)}`),
    );
  }
  return runners.get(module)!;
}

const isRare = ({ codec }: { readonly codec?: Codec }): boolean => codec === "gzip" || codec === "brotli";

/** Under these limits, no size that a page states can overflow 32 bits. */
function bounded<Request extends Pick<DecodeRequest, "maxPageBytes" | "maxDecodedBytes">>(request: Request): Request {
  const { maxPageBytes, maxDecodedBytes } = request;
  return {
    ...request,
    maxPageBytes: Math.min(maxPageBytes, MEMORY_BYTES),
    maxDecodedBytes: Math.min(maxDecodedBytes, MEMORY_BYTES),
  };
}

/** Kernels that load WebAssembly when the first of them is called. */
export function wasmKernels(options: WasmOptions = {}): WasmKernels {
  checkOptions("wasmKernels", options, ["module", "threads", "required"]);
  const { module, threads = true, required = false } = options;
  if (module !== undefined && Object.prototype.toString.call(module) !== "[object WebAssembly.Module]")
    throw new VarveError("INVALID_OPTION", "The option module must be a WebAssembly.Module.", { option: "module" });
  const call = async <Result>(kernel: string, request: unknown): Promise<Result | null> => {
    const runner = await runnerOf(module);
    if (typeof runner !== "string") return runner.call(kernel, request, threads);
    if (required)
      throw new VarveError("NATIVE_UNAVAILABLE", `WebAssembly is required, but ${runner}.`, { reason: runner });
    return null;
  };
  const encodeChunk: Kernels["recodeChunk"] = async (request) => {
    const pieces = request.pieces.map((piece) => ("pages" in piece ? bounded(piece) : piece));
    if (isRare(request) || pieces.some((piece) => "pages" in piece && isRare(piece))) return null;
    const packed = await call<PackedChunks>("encodeChunks", [{ ...request, pieces }]);
    return packed && unpackChunks(packed)[0]!;
  };
  // The caller waits for a fingerprint, so it cannot go to a thread. Node's CRC-32 is twice as quick as TypeScript's twin.
  const crc32 = globalThis.process?.getBuiltinModule?.("node:zlib")?.crc32;
  return {
    ...(crc32 && { fingerprint: (parts) => parts.reduce((sum, bytes) => crc32(bytes, sum), 0) }),
    encodeChunk,
    recodeChunk: encodeChunk,
    decodeChunk: async (request) => (isRare(request) ? null : call("decodeChunk", bounded(request))),
    evaluate: (request) => call("evaluate", request),
    async filter(request) {
      const inputs = request.inputs.map((input) =>
        "chunk" in input ? { ...input, chunk: bounded(input.chunk) } : input,
      );
      return inputs.some((input) => "chunk" in input && isRare(input.chunk))
        ? null
        : call("filter", { ...request, inputs });
    },
    readText: (request) => call("readText", request),
    gather: (request) => call("gather", request),
    numberRows: (columns) => call("numberRows", columns),
    sortKeys: (keys) => call("sortKeys", keys),
  };
}

/** Loads the WebAssembly kernels now, or says in words why there are none. It never rejects. */
export async function loadWasm(): Promise<WasmStatus> {
  const runner = isTurnedOff() ? TURNED_OFF : await runnerOf();
  return typeof runner === "string" ? { reason: runner } : { kernels: wasmKernels() };
}
