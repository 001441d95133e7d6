import { invalidOption } from "../errors.ts";

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;
export type Environment = Readonly<Record<string, string | undefined>>;

/** Options of every store that is reached over HTTP. */
export interface RequestOptions {
  /** Requests in flight at once. Defaults to 32. */
  readonly concurrency?: number | undefined;
  /** How long a request may make no progress, and as long again for each 2 MiB it sends. Defaults to 30,000. */
  readonly timeoutMs?: number | undefined;
  /** Further attempts after a failure that may pass. Defaults to 8. */
  readonly retries?: number | undefined;
  /** The first wait between attempts; it doubles up to 15 seconds. Defaults to 100. */
  readonly backoffMs?: number | undefined;
  /** Replaces the global `fetch`, for a proxy or a private certificate authority. It must not retry. */
  readonly fetch?: Fetch | undefined;
}

/** Options of S3, Azure and GCS. */
export interface CloudOptions extends RequestOptions {
  /** The base URL of a service other than the cloud's public one. */
  readonly endpoint?: string | undefined;
  /** Bytes in each part of an upload: a multiple of 256 KiB, from 5 MiB to 1 GiB. Defaults to 8 MiB. */
  readonly partSize?: number | undefined;
  /** The variables that stand in for missing options. Defaults to `process.env`; `{}` ignores it. */
  readonly env?: Environment | undefined;
}

export const REQUEST_OPTIONS: readonly string[] = ["concurrency", "timeoutMs", "retries", "backoffMs", "fetch"];
export const CLOUD_OPTIONS: readonly string[] = ["credentials", "endpoint", "partSize", "env", ...REQUEST_OPTIONS];

export function wholeNumber(option: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw invalidOption(option, `a whole number from ${least} to ${most}`);
}

export function partSizeOf({ partSize = 8 << 20 }: CloudOptions): number {
  if (wholeNumber("partSize", partSize, 5 << 20, 1 << 30) % (256 << 10) === 0) return partSize;
  throw invalidOption("partSize", "a multiple of 262144");
}

export function flag(option: string, value: boolean | undefined): boolean | undefined {
  if (value === undefined || typeof value === "boolean") return value;
  throw invalidOption(option, "true or false");
}

/** Gives the value of the first of the named variables that is set. */
export type Variables = (...names: readonly string[]) => string | undefined;

export function variablesOf({ env }: CloudOptions): Variables {
  return (...names) => names.map((name) => (env ?? globalThis.process?.env)?.[name]).find(Boolean);
}

export function isTrue(value: string | undefined): boolean {
  return value === "1" || value?.toLowerCase() === "true";
}

/** Checks an endpoint, and returns it without a trailing slash. */
export function parseEndpoint(endpoint: string): string {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw invalidOption("endpoint", "an http:// or https:// URL with no user, password or query");
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** Copies headers with their names in lower case. The platform's own check would quote a value, so it is hidden. */
export function parseHeaders(option: string, headers: Readonly<Record<string, string>> = {}): Record<string, string> {
  try {
    return Object.fromEntries(new Headers(headers));
  } catch {
    throw invalidOption(option, "an object of valid header names and values");
  }
}
