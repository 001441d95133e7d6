import type { LeafBuffers, ParquetKernels } from "./contract.ts";
import { platformName } from "./platform.ts";

interface GatherRequest {
  readonly layout: "bits" | "fixed" | "bytes";
  /** The bytes of a fixed value. */
  readonly width: number;
  /** Of one column, with no dictionary. */
  readonly parts: readonly LeafBuffers[];
  /** Counted through the parts, end to end. Null takes them all. */
  readonly rows: Int32Array | null;
}

/** The addon's kernels. They borrow the buffers of a request: neither change nor transfer those until it settles. */
export interface NativeKernels extends Required<ParquetKernels> {
  /** A buffer from the addon's pool, for a file read to fill. It holds stale bytes until then. */
  allocate(byteLength: number): Uint8Array;
  /** A number that changes, all but surely, when the bytes do. It is worked out on the calling thread. */
  fingerprint(bytes: Uint8Array): number;
  /** Joins the parts of a flat column, and takes rows of the whole. */
  gather(request: GatherRequest): Promise<LeafBuffers>;
  /** As `sortKeys` of `@varve/zorder`. */
  sortKeys(keys: readonly Uint32Array[]): Promise<Int32Array>;
}

export type NativeStatus =
  | { readonly kernels: NativeKernels; readonly reason?: undefined }
  | { readonly kernels?: undefined; readonly reason: string };

interface Addon extends Omit<NativeKernels, "encodeChunk" | "recodeChunk"> {
  encodeChunk: NativeKernels["recodeChunk"];
  contractVersion?(): number;
}

/** Rises, with its twin in the addon, whenever a request or a result changes shape. */
const CONTRACT_VERSION = 3;

let cached: NativeStatus | undefined;

/** Gives the addon's kernels, or says in words why there are none. It never throws, and it searches only once. */
export function loadNative(): NativeStatus {
  try {
    if (globalThis.process?.env?.VARVE_NATIVE === "0") return { reason: "VARVE_NATIVE=0 turns the addon off" };
    cached ??= findAddon();
  } catch (error) {
    cached = { reason: `the addon could not be loaded: ${firstLine(error)}` };
  }
  return cached;
}

function firstLine(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).split("\n", 1)[0]!;
}

function findAddon(): NativeStatus {
  const host = globalThis.process;
  if (typeof host?.getBuiltinModule !== "function") return { reason: "this runtime cannot load Node-API addons" };
  // A CommonJS bundle has no `import.meta.url`.
  const here: string | undefined = import.meta.url ?? (typeof __filename === "string" ? __filename : undefined);
  if (here === undefined) return { reason: "this bundle does not know where it is on disk" };

  const load = host.getBuiltinModule("node:module").createRequire(here);
  const platform = platformName(host);
  for (const candidate of [`../varve.${platform}.node`, `@varve/native-${platform}`]) {
    let path: string;
    try {
      path = load.resolve(candidate);
    } catch (error) {
      if ((error as { code?: unknown }).code === "MODULE_NOT_FOUND") continue;
      throw error;
    }
    return checkAddon(load(path), path);
  }
  return { reason: `no addon is installed for ${platform}; with Rust, "npm run build" makes one` };
}

function checkAddon(addon: Addon, path: string): NativeStatus {
  const version = addon.contractVersion?.();
  if (version !== CONTRACT_VERSION) {
    return { reason: `${path} has contract version ${version}, not ${CONTRACT_VERSION}; build or install it again` };
  }
  return {
    kernels: {
      // These are async so that a malformed request rejects instead of throwing.
      decodeChunk: async (request) => addon.decodeChunk(request),
      encodeChunk: async (request) => addon.encodeChunk(request),
      decodeCachedChunk: async (request) => addon.decodeCachedChunk(request),
      recodeChunk: async (request) => addon.encodeChunk(request),
      gather: async (request) => addon.gather(request),
      sortKeys: async (keys) => addon.sortKeys(keys),
      allocate: (byteLength) => addon.allocate(byteLength),
      fingerprint: (bytes) => addon.fingerprint(bytes),
    },
  };
}
