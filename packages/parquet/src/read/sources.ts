import { demand, isCount } from "./options.ts";
import type { ByteSource } from "./types.ts";

/** Anything with a length in bytes, and a way to cut some out. */
export interface Sliceable {
  readonly byteLength: number;
  slice(start: number, end: number): ArrayBufferLike | ArrayBufferView | Promise<ArrayBufferLike | ArrayBufferView>;
}

/** Text is an http or https URL, or on Node a path. A Request can carry headers. */
export type ParquetSource = ByteSource | ArrayBufferView | ArrayBufferLike | Blob | Sliceable | string | URL | Request;

function bytesOf(held: ArrayBufferLike | ArrayBufferView): Uint8Array {
  return ArrayBuffer.isView(held)
    ? new Uint8Array(held.buffer, held.byteOffset, held.byteLength)
    : new Uint8Array(held);
}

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
  const place = placeOf(source);
  if (place !== undefined) {
    const { pathSource, urlSource } = await import("./named-sources.ts");
    return /^https?:/i.test(place) ? urlSource(source as Request, nameOf(source), signal) : pathSource(place);
  }
  if (source instanceof Blob)
    return {
      length: source.size,
      read: async (offset, length) => bytesOf(await source.slice(offset, offset + length).arrayBuffer()),
    };
  const given = source as Partial<ByteSource & Sliceable> | undefined;
  if (isCount(given?.length) && typeof given?.read === "function") return source as ByteSource;
  const expected = "bytes, a Blob, a URL, a path, or an object with length and read, or with byteLength and slice";
  demand(isCount(given?.byteLength) && typeof given?.slice === "function", "source", expected);
  return {
    length: given!.byteLength!,
    read: async (offset, length) => bytesOf(await given!.slice!(offset, offset + length)),
  };
}
