import type { DecodedChunk, Kernels } from "@varve/base";
import { batched } from "./batched.ts";
import { type PackedRequests, packRequests } from "./encode-requests.ts";
import { type PackedChunks, unpackChunks } from "./encoded-chunks.ts";
import { platformName } from "./platform.ts";
import { firstLine, isTurnedOff, nativeVariable, TURNED_OFF } from "./switch.ts";

export type NativeStatus =
  | { readonly kernels: Kernels; readonly reason?: undefined }
  | { readonly kernels?: undefined; readonly reason: string };

type RecodeRequest = Parameters<Kernels["recodeChunk"]>[0];
type CachedRequest = Parameters<Kernels["decodeCachedChunk"]>[0];

interface Addon extends Omit<Kernels, "encodeChunk" | "recodeChunk" | "decodeCachedChunk"> {
  encodeChunks(requests: PackedRequests): Promise<PackedChunks>;
  decodeCachedChunks(requests: CachedRequest[]): Promise<(DecodedChunk | null)[]>;
  noteHeap(bytes: number): void;
  contractVersion?(): number;
}

/** Rises, with its twin in the addon, whenever a request or a result changes shape. */
const CONTRACT_VERSION = 9;

let cached: NativeStatus | undefined;

/** Gives the addon's kernels, or says in words why there are none. It never throws, and it searches only once. */
export function loadNative(): NativeStatus {
  try {
    if (isTurnedOff()) return { reason: TURNED_OFF };
    if (nativeVariable() === "wasm") return { reason: "VARVE_NATIVE=wasm turns the addon off" };
    cached ??= findAddon();
  } catch (error) {
    cached = { reason: `the addon could not be loaded: ${firstLine(error)}` };
  }
  return cached;
}

function findAddon(): NativeStatus {
  const host = globalThis.process;
  if (typeof host?.getBuiltinModule !== "function") return { reason: "this runtime cannot load Node-API addons" };
  // A CommonJS bundle has no `import.meta.url`.
  const here: string | undefined = import.meta.url ?? (typeof __filename === "string" ? __filename : undefined);
  if (here === undefined) return { reason: "this bundle does not know where it is on disk" };

  const load = host.getBuiltinModule("node:module").createRequire(here);
  const platform = platformName(host);
  // The second is beside a bundle.
  for (const candidate of [`../varve.${platform}.node`, `./varve.${platform}.node`, `@varve/native-${platform}`]) {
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

/** Tells the addon the size of the heap, at most twice a second, so that it can space V8's collections to suit. */
function heapWatcher(addon: Addon): () => Addon {
  let due = 0;
  return () => {
    if (performance.now() < due) return addon;
    due = performance.now() + 500;
    addon.noteHeap(process.memoryUsage().heapUsed);
    return addon;
  };
}

function checkAddon(found: Addon, path: string): NativeStatus {
  const version = found.contractVersion?.();
  if (version !== CONTRACT_VERSION) {
    return { reason: `${path} has contract version ${version}, not ${CONTRACT_VERSION}; build or install it again` };
  }
  const addon = heapWatcher(found);
  const encodeChunk = batched(
    async (requests: RecodeRequest[]) => unpackChunks(await addon().encodeChunks(packRequests(requests))),
    ({ pieces }) => pieces.reduce((sum, piece) => sum + ("pages" in piece ? piece.pages : piece.leaf.values).length, 0),
  );
  const decodeCachedChunk = batched(
    async (requests: CachedRequest[]) => addon().decodeCachedChunks(requests),
    ({ ranges, rowCount }) => ranges.reduce((sum, { length }) => sum + length, 4 * rowCount),
  );
  return {
    kernels: {
      encodeChunk,
      recodeChunk: encodeChunk,
      decodeCachedChunk,
      // These are async so that a malformed request rejects instead of throwing.
      decodeChunk: async (request) => addon().decodeChunk(request),
      evaluate: async (request) => addon().evaluate(request),
      filter: async (request) => addon().filter(request),
      readText: async (request) => addon().readText(request),
      gather: async (request) => addon().gather(request),
      numberRows: async (columns) => addon().numberRows(columns),
      sortKeys: async (keys) => addon().sortKeys(keys),
      numberOutlines: async (files) => addon().numberOutlines(files),
      readAlike: async (request) => addon().readAlike(request),
      allocate: (byteLength) => addon().allocate(byteLength),
      fingerprint: (parts) => addon().fingerprint(parts),
    },
  };
}
