import { hasCode, VarveError } from "@varve/base";
import { notBytes } from "../errors.ts";
import { bytesOf } from "../scratch.ts";
import { demand, isCount } from "./options.ts";
import type { ByteSource, Sliceable } from "./types.ts";

/** Reads a URL by ranges. From a server that ignores them, it takes the whole file once. */
export async function urlSource(
  place: Request | URL | string,
  name: string,
  signal: AbortSignal | undefined,
): Promise<ByteSource | Uint8Array> {
  const failed = (reason: string, code: "STORAGE_FAILED" | "ACCESS_DENIED" = "STORAGE_FAILED"): VarveError =>
    new VarveError(code, `${name} could not be read: ${reason}.`);
  const ask = async (method: string, range: string | undefined, own: AbortSignal | undefined): Promise<Response> => {
    const headers = new Headers((place as Request).headers);
    if (range) headers.set("Range", `bytes=${range}`);
    const response = await fetch(place, { method, headers, signal: own ?? null }).catch((cause: unknown) => {
      own?.throwIfAborted();
      // The cause itself may quote the URL, whose query may be a secret.
      const code = ((cause as Error).cause as { code?: unknown } | undefined)?.code;
      throw failed(`there was no answer${code ? ` (${code})` : ""}, or in a browser the server does not allow CORS`);
    });
    if (response.ok) return response;
    await response.body?.cancel();
    throw response.status === 404
      ? new VarveError("NOT_FOUND", `There is no file at ${name}.`)
      : failed(
          `the server answered ${response.status}`,
          [401, 403].includes(response.status) ? "ACCESS_DENIED" : undefined,
        );
  };
  const first = await ask("GET", "0-0", signal);
  const body = new Uint8Array(await first.arrayBuffer());
  if (first.status !== 206) return body;
  // A browser hides Content-Range, unless the server exposes it.
  const stated =
    first.headers.get("Content-Range")?.split("/")[1] ??
    (await ask("HEAD", undefined, signal)).headers.get("Content-Length");
  if (!/^\d+$/.test(stated ?? "")) throw failed("the server does not say how long it is");
  return {
    length: Number(stated),
    async read(offset, length, options) {
      if (length === 0) return new Uint8Array(0);
      const response = await ask("GET", `${offset}-${offset + length - 1}`, options?.signal);
      const bytes = new Uint8Array(await response.arrayBuffer());
      if (response.headers.get("ETag") !== first.headers.get("ETag"))
        throw failed("it has changed since it was opened");
      if (response.status !== 206 || bytes.length !== length)
        throw failed("the server did not give the range that was asked for");
      return bytes;
    },
  };
}

/** Opens the file for each read, so that there is nothing to close. Kernels get no path, as they would not notice a change. */
export async function pathSource(place: string): Promise<ByteSource> {
  const fs = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  if (!fs || /^(?!file:)[a-z][\w+.-]+:\/\//i.test(place))
    throw new VarveError(
      "INVALID_OPTION",
      "A source that is text must be a whole http or https URL, or on Node a path.",
      { option: "source" },
    );
  const path = place.startsWith("file:")
    ? process.getBuiltinModule("node:url").fileURLToPath(place)
    : process.getBuiltinModule("node:path").resolve(place);
  const info = await fs
    .stat(path)
    .catch((error: unknown) => (hasCode(error, "ENOENT", "ENOTDIR") ? undefined : Promise.reject(error)));
  if (!info?.isFile()) throw new VarveError("NOT_FOUND", `There is no file at ${path}${info ? ", but a folder" : ""}.`);
  return {
    length: info.size,
    async read(offset, length) {
      const [handle, bytes] = [await fs.open(path), new Uint8Array(length)];
      try {
        const { size, mtimeMs } = await handle.stat();
        for (let at = 0; at < length; ) {
          const { bytesRead } = await handle.read(bytes, at, Math.min(length - at, 1 << 30), offset + at);
          if (bytesRead === 0 || size !== info.size || mtimeMs !== info.mtimeMs)
            throw new VarveError("STORAGE_FAILED", `${place} has changed since it was opened.`);
          at += bytesRead;
        }
        return bytes;
      } finally {
        await handle.close();
      }
    },
  };
}

function bytesIn(slice: ArrayBufferLike | ArrayBufferView): Uint8Array {
  if (typeof slice?.byteLength !== "number") throw notBytes("source", "The source's slice");
  return bytesOf(slice);
}

export function slicedSource(given: Sliceable | undefined): ByteSource {
  const expected = "bytes, a Blob, a URL, a path, or an object with length and read, or with byteLength and slice";
  demand(isCount(given?.byteLength) && typeof given?.slice === "function", "source", expected);
  return {
    length: given!.byteLength,
    read: async (offset, length) => bytesIn(await given!.slice(offset, offset + length)),
  };
}
