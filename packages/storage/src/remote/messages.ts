import { describeObject, StorageError } from "../errors.ts";
import { checkKey, encodeComponent } from "../keys.ts";
import type { CallOptions } from "../store.ts";

export type Query = Readonly<Record<string, string | undefined>>;

/** A request before it is addressed and signed. */
export interface Call {
  readonly method: "GET" | "HEAD" | "PUT" | "POST" | "DELETE";
  /** Escaped, and relative to the service's base URL. */
  readonly path: string;
  readonly query?: Query;
  /** Names are in lower case. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Uint8Array;
  /** The bytes that a Range header asked for, so that they can be cut from a reply that ignores it. */
  readonly range?: { readonly offset: number; readonly length: number };
  /** Says why a reply is worth another attempt although its status does not. */
  readonly flaw?: (reply: Reply) => string | undefined;
}

export interface Signed {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  readonly body: Uint8Array;
}

/** What a request is for, as an error should put it. */
export interface Purpose {
  readonly verb: "read" | "write" | "list" | "delete" | "start a session with";
  readonly key: string;
  readonly signal: AbortSignal | undefined;
  /** Called for each attempt that failed in a way that does not rule out its effect. */
  readonly onDoubt?: (why: string) => void;
}

export function purposeOf(verb: Purpose["verb"], key: string, options: CallOptions | undefined): Purpose {
  checkKey(key);
  return { verb, key, signal: options?.signal };
}

export function isSuccess(reply: { readonly status: number }): boolean {
  return reply.status >= 200 && reply.status < 300;
}

export function textOf(reply: Reply): string {
  return new TextDecoder().decode(reply.body);
}

export function utf8(text: string): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(text);
}

export function unshared(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const { buffer, byteOffset, length } = bytes;
  return buffer instanceof ArrayBuffer ? new Uint8Array(buffer, byteOffset, length) : new Uint8Array(bytes);
}

export function toBase64(bytes: ArrayBuffer): string {
  return btoa(String.fromCharCode(...new Uint8Array(bytes)));
}

/** Returns undefined for text that is not base64. */
export function fromBase64(text: string): Uint8Array<ArrayBuffer> | undefined {
  try {
    return Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
  } catch {
    return undefined;
  }
}

/** Formats a query with its "?", or gives "" for none. `encoded` is appended as it stands. */
export function formatQuery(query: Query = {}, encoded = ""): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [`${name}=${encodeComponent(value)}`],
  );
  if (encoded) pairs.push(encoded);
  return pairs.length === 0 ? "" : `?${pairs.join("&")}`;
}

/** The service's name for an error. The rest of an error's body can quote credentials, so it is never shown. */
export function serviceCodeOf(reply: Reply): string | undefined {
  const header = reply.headers.get("x-ms-error-code");
  if (header !== null) return /^\w{1,64}$/.exec(header)?.[0];
  return /(?:<Code>|"(?:reason|__type)":\s*")([\w.]{1,64})[<"]/.exec(textOf(reply))?.[1];
}

export function describeReply(reply: Reply): string {
  const code = serviceCodeOf(reply);
  return code ? `status ${reply.status} ${code}` : `status ${reply.status}`;
}

export function failed(store: string, purpose: Purpose, why: string, facts: object = {}): StorageError {
  const message = `Could not ${purpose.verb} ${describeObject(store, purpose.key)}: ${why}.`;
  return new StorageError("STORAGE_FAILED", message, { store, key: purpose.key, reason: why, ...facts });
}

function isRedirect(status: number): boolean {
  // A browser shows a redirect that it did not follow as status 0.
  return status === 0 || (status >= 300 && status < 400);
}

/** The error for a reply that another attempt would not change. */
export function refused(store: string, purpose: Purpose, reply: Reply): StorageError {
  const { status } = reply;
  const serviceCode = serviceCodeOf(reply);
  const facts = { store, key: purpose.key, status, serviceCode };
  const what = `Could not ${purpose.verb} ${describeObject(store, purpose.key)}: ${describeReply(reply)}.`;
  if (isDenial(reply)) {
    // A web server's requests are not signed, and its Date may come from a cache.
    const clockSkewMs = store.startsWith("http") ? undefined : clockSkewOf(reply);
    if (clockSkewMs === undefined) return new StorageError("ACCESS_DENIED", `${what} ${adviceFor(serviceCode)}`, facts);
    const minutes = `${Math.round(Math.abs(clockSkewMs) / 60_000)} minutes ${clockSkewMs > 0 ? "ahead of" : "behind"}`;
    const message = `${what} This machine's clock is ${minutes} the service's, and signatures depend on it. Set the clock.`;
    return new StorageError("ACCESS_DENIED", message, { ...facts, clockSkewMs });
  }
  if (status === 404 && serviceCode !== "NoSuchUpload") {
    return new StorageError("NOT_FOUND", `${what} Check the name, and that the bucket or container exists.`, facts);
  }
  let advice = ADVICE.get(serviceCode ?? "");
  if (isRedirect(status)) advice = "Credentials do not follow redirects: set the right endpoint or region.";
  if (isBareRefusal(reply))
    advice = "The service gave no cause. A session token may have expired, or an encryption key be missing.";
  return new StorageError("STORAGE_FAILED", advice ? `${what} ${advice}` : what, facts);
}

const ADVICE = new Map([
  ["RequestTimeTooSkewed", "This machine's clock is too far from the service's. Set the clock."],
  ["ExpiredToken", "The session token has expired. Get a new one, or pass a function as the credentials."],
  ["InvalidObjectState", "The object is archived. Restore it first."],
  ["BlobArchived", "The blob is archived. Rehydrate it first."],
  ["BlobImmutableDueToPolicy", "The container's immutability policy forbids it."],
]);

function adviceFor(serviceCode: string | undefined): string {
  return ADVICE.get(serviceCode ?? "") ?? "Check the credentials and what they are allowed to do.";
}

/** S3 and Azure refuse a signature that is 15 minutes out, and Google a token that is issued a few minutes ahead. */
const NOTABLE_SKEW_MS = 5 * 60_000;

/** How far this machine's clock is ahead of the service's, if that could explain a refusal. */
function clockSkewOf(reply: Reply): number | undefined {
  // These say that the signature was good.
  if (/^(?:AccessDenied|Authorization\w+|forbidden|InvalidObjectState)$/.test(serviceCodeOf(reply) ?? ""))
    return undefined;
  const skew = Date.now() - Date.parse(reply.headers.get("date") ?? "");
  return Math.abs(skew) >= NOTABLE_SKEW_MS ? skew : undefined;
}

/** The reply to a HEAD has no body, so S3's 400 for an expired token comes with no code. */
export function isBareRefusal(reply: Reply): boolean {
  return reply.status === 400 && reply.body.length === 0 && serviceCodeOf(reply) === undefined;
}

const EXPIRY_CODES = ["ExpiredToken", "InvalidToken", "TokenRefreshRequired"];

export function isDenial(reply: Reply): boolean {
  if (reply.status === 400) return EXPIRY_CODES.includes(serviceCodeOf(reply) ?? "");
  return reply.status === 401 || reply.status === 403;
}
