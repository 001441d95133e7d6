import { bytesOf } from "../scratch.ts";
import { isCount } from "./options.ts";
import type { ByteSource, Sliceable } from "./types.ts";

/** Text is an http or https URL, or on Node a path. A Request can carry headers. */
export type ParquetSource = ByteSource | ArrayBufferView | ArrayBufferLike | Blob | Sliceable | string | URL | Request;

function placeOf(source: ParquetSource): string | undefined {
  if (typeof source === "string" || source instanceof URL) return String(source);
  return (source as Request | undefined)?.headers && (source as Request).url;
}

/** A URL's query and its user may hold a secret. */
export function nameOf(source: ParquetSource): string {
  return placeOf(source)?.replace(/^(https?:\/\/)(?:[^/?#]*@)?([^?#]*).*/is, "$1$2") ?? "the Parquet file";
}

export async function sourceOf(
  source: ParquetSource,
  signal: AbortSignal | undefined,
): Promise<ByteSource | Uint8Array> {
  if (ArrayBuffer.isView(source) || /ArrayBuffer]$/.test(Object.prototype.toString.call(source)))
    return bytesOf(source as ArrayBuffer);
  if (source instanceof Blob)
    return {
      length: source.size,
      read: async (offset, length) => bytesOf(await source.slice(offset, offset + length).arrayBuffer()),
    };
  const given = source as Partial<ByteSource> | undefined;
  if (isCount(given?.length) && typeof given?.read === "function") return source as ByteSource;
  const { pathSource, slicedSource, urlSource } = await import("./other-sources.ts");
  const place = placeOf(source);
  if (place === undefined) return slicedSource(source as Sliceable);
  return /^https?:/i.test(place) ? urlSource(source as Request, nameOf(source), signal) : pathSource(place);
}
