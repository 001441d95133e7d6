import { joinBytes } from "../upload.ts";
import { type Call, isSuccess, type Reply, type Signed, unshared } from "./messages.ts";
import type { Fetch } from "./options.ts";

const MAX_ERROR_BYTES = 64 << 10;

/** One request and its whole reply. `onProgress` is called whenever bytes arrive. */
export async function exchange(
  fetch: Fetch,
  call: Call,
  signed: Signed,
  signal: AbortSignal,
  onProgress: () => void,
): Promise<Reply> {
  const inBrowser = "document" in globalThis || "importScripts" in globalThis;
  const response = await fetch(signed.url, {
    method: call.method,
    // Sizes and ranges must count the stored bytes. Fetch asks for that by itself when there is a Range.
    headers: "range" in signed.headers ? signed.headers : { ...signed.headers, "accept-encoding": "identity" },
    body: call.body ? unshared(call.body) : null,
    redirect: "manual",
    signal,
    // A cached "not found" would hide a new commit.
    ...(inBrowser ? { cache: "no-store" } : {}),
  });
  onProgress();
  const { status, headers } = response;
  const { offset, length } = wantedPart(call, response);
  return { status, headers, body: await readPart(response, offset, length, onProgress) };
}

function wantedPart({ range }: Call, response: Response): { offset: number; length: number } {
  if (!isSuccess(response)) return { offset: 0, length: MAX_ERROR_BYTES };
  if (!range) return { offset: 0, length: Number.POSITIVE_INFINITY };
  // A 200 holds the whole object. For a 206, one byte more shows a body that is too long.
  return response.status === 206 ? { offset: 0, length: range.length + 1 } : range;
}

async function readPart(
  response: Response,
  offset: number,
  length: number,
  onProgress: () => void,
): Promise<Uint8Array> {
  const reader = response.body?.getReader();
  if (!reader) return new Uint8Array(0);
  const chunks: Uint8Array[] = [];
  for (let at = 0; at < offset + length; ) {
    const { done, value } = await reader.read();
    if (done) return joinBytes(chunks);
    onProgress();
    if (at + value.length > offset) chunks.push(value.subarray(Math.max(0, offset - at), offset + length - at));
    at += value.length;
  }
  await reader.cancel();
  return joinBytes(chunks);
}

/** A failure's code, such as ECONNRESET. Its message can quote a URL or a header, so it is never shown. */
export function networkCodeOf(error: unknown): string | undefined {
  const source = error instanceof Error && error.cause !== undefined ? error.cause : error;
  const code = typeof source === "object" && source !== null && "code" in source ? source.code : undefined;
  return typeof code === "string" && /^\w{1,64}$/.test(code) ? code : undefined;
}

/** Whether a failure came before any byte of the request could leave. */
export function neverConnected(code: string | undefined): boolean {
  return /^(?:ECONNREFUSED|ConnectionRefused|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/.test(code ?? "");
}
