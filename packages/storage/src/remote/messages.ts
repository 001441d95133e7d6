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
  readonly verb: "read" | "write" | "list" | "delete";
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
  return /(?:<Code>|"reason":\s*")([\w.]{1,64})[<"]/.exec(textOf(reply))?.[1];
}

export function describeReply(reply: Reply): string {
  const code = serviceCodeOf(reply);
  return code ? `status ${reply.status} ${code}` : `status ${reply.status}`;
}

export function failed(store: string, purpose: Purpose, why: string, facts: object = {}): StorageError {
  const message = `Could not ${purpose.verb} ${describeObject(store, purpose.key)}: ${why}.`;
  return new StorageError("STORAGE_FAILED", message, { store, key: purpose.key, ...facts });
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
    return new StorageError("ACCESS_DENIED", `${what} Check the credentials and what they are allowed to do.`, facts);
  }
  if (status === 404 && serviceCode !== "NoSuchUpload") {
    return new StorageError("NOT_FOUND", `${what} Check the name, and that the bucket or container exists.`, facts);
  }
  const advice = isRedirect(status) ? " Credentials do not follow redirects: set the right endpoint or region." : "";
  return new StorageError("STORAGE_FAILED", what + advice, facts);
}

const EXPIRY_CODES = ["ExpiredToken", "InvalidToken", "TokenRefreshRequired"];

export function isDenial(reply: Reply): boolean {
  if (reply.status === 400) return EXPIRY_CODES.includes(serviceCodeOf(reply) ?? "");
  return reply.status === 401 || reply.status === 403;
}
