import { notFound, outOfRange } from "../errors.ts";
import type { ObjectInfo } from "../store.ts";
import type { Client } from "./client.ts";
import { type Call, failed, isSuccess, type Purpose, type Reply, refused, serviceCodeOf } from "./messages.ts";

function checkRead(client: Client, purpose: Purpose, reply: Reply): void {
  if (isAbsent(reply)) throw notFound(client.store, purpose.key);
  if (!isSuccess(reply)) throw refused(client.store, purpose, reply);
}

/** Whether a reply says that the object is missing, as against its whole bucket. */
export function isAbsent(reply: Reply): boolean {
  return reply.status === 404 && !["NoSuchBucket", "ContainerNotFound"].includes(serviceCodeOf(reply) ?? "");
}

export function isEncoded(reply: Reply): boolean {
  return (reply.headers.get("content-encoding") ?? "identity") !== "identity";
}

export async function readWhole(client: Client, call: Call, purpose: Purpose): Promise<Uint8Array> {
  const flaw = ({ status }: Reply): string | undefined => (status === 200 ? undefined : `status ${status} to a GET`);
  const reply = await client.send({ ...call, flaw }, purpose);
  checkRead(client, purpose, reply);
  return reply.body;
}

export async function readRange(
  client: Client,
  call: Call,
  purpose: Purpose,
  range: { readonly offset: number; readonly length: number },
  head: () => Promise<ObjectInfo | undefined>,
): Promise<Uint8Array> {
  const { offset, length } = range;
  // HTTP cannot ask for an empty range.
  if (length === 0) {
    const info = await head();
    if (!info) throw notFound(client.store, purpose.key);
    if (offset > info.size) throw outOfRange(client.store, purpose.key, offset, length);
    return new Uint8Array(0);
  }
  const headers = { ...call.headers, range: `bytes=${offset}-${offset + length - 1}` };
  const reply = await client.send({ ...call, headers, range, flaw: (got) => rangeFlaw(got, offset, length) }, purpose);
  if (reply.status === 416) throw outOfRange(client.store, purpose.key, offset, length);
  checkRead(client, purpose, reply);
  if (reply.body.length < length) throw outOfRange(client.store, purpose.key, offset, length);
  return reply.body;
}

/** A reply passes if it holds the range, or holds less because the object ends. */
function rangeFlaw(reply: Reply, offset: number, length: number): string | undefined {
  if (reply.status === 200) return undefined;
  if (reply.status !== 206) return `status ${reply.status} to a ranged GET`;
  if (isEncoded(reply)) return "the range came back compressed";
  const got = reply.body.length;
  const header = reply.headers.get("content-range");
  // A browser hides Content-Range unless CORS exposes it, which leaves only the length to check.
  if (header === null) return got === length ? undefined : `${got} bytes came back for a range of ${length}`;
  const [, first, last, size] = (/^bytes (\d+)-(\d+)\/(\d+|\*)$/.exec(header) ?? []).map(Number);
  const isAligned = first === offset && last === offset + got - 1;
  if (isAligned && (got === length || (got < length && size === offset + got))) return undefined;
  return `the reply does not hold bytes ${offset} to ${offset + length - 1}`;
}

/** Listings and headers quote an ETag differently, and a proxy may mark it as weak. */
export function tagOf(text: string | null | undefined): Pick<ObjectInfo, "tag"> {
  const tag = text?.replace(/^W\/|"/g, "");
  return tag ? { tag } : {};
}

/** Builds an object's facts from a service's text for them, refusing any that is missing. */
export function parseInfo(
  store: string,
  purpose: Purpose,
  key: string | undefined,
  size: string | null | undefined,
  modified: string | null | undefined,
  tag: string | null | undefined,
): ObjectInfo {
  const modifiedAt = Date.parse(modified ?? "");
  if (key !== undefined && /^\d+$/.test(size ?? "") && !Number.isNaN(modifiedAt)) {
    return { key, size: Number(size), modifiedAt, ...tagOf(tag) };
  }
  throw failed(store, purpose, "the reply lacks an object's name, size or time");
}

/** Reads an object's facts from the reply to a HEAD. */
export function infoFromHeaders(store: string, purpose: Purpose, reply: Reply): ObjectInfo | undefined {
  if (reply.status === 404) return undefined;
  if (!isSuccess(reply)) throw refused(store, purpose, reply);
  const { headers } = reply;
  return parseInfo(
    store,
    purpose,
    purpose.key,
    headers.get("content-length"),
    headers.get("last-modified"),
    headers.get("etag"),
  );
}
