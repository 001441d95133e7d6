import { checkOptions } from "@varve/base";
import { invalidOption, StorageError } from "../errors.ts";
import { checkRange, encodeKey } from "../keys.ts";
import { parseLocationOf } from "../location.ts";
import { Client, fetchOf, type Signer } from "../remote/client.ts";
import { Credentials, type Expiring } from "../remote/credentials.ts";
import { type Call, formatQuery, isSuccess, purposeOf, refused } from "../remote/messages.ts";
import { type Fetch, parseHeaders, REQUEST_OPTIONS, type RequestOptions } from "../remote/options.ts";
import { isEncoded, readRange, readWhole, tagOf } from "../remote/reads.ts";
import type { CallOptions, ObjectInfo, OpenedStore, Store } from "../store.ts";

type HeaderValues = Readonly<Record<string, string>>;

export interface HttpOptions extends RequestOptions {
  /** Sent to the store's own origin only. A function is called again when the server answers 401 or 403. */
  readonly headers?: HeaderValues | (() => HeaderValues | Promise<HeaderValues>) | undefined;
  /** An escaped query for every request, such as a shared access signature. */
  readonly query?: string | undefined;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 10;

/** Opens the host of an `https://` or `http://` URL, for reading only. Makes no request. */
export function openHttp(location: string, options: HttpOptions = {}): OpenedStore {
  checkOptions("The HTTP store", options, ["headers", "query", ...REQUEST_OPTIONS], StorageError);
  const { storeUrl, key } = parseLocationOf(location, "https", "http");
  const { headers, query = "" } = options;
  if (typeof query !== "string" || !/^[!"$-~]*$/.test(query)) throw invalidOption("query", "escaped text");
  const source = typeof headers === "function" ? async () => ({ values: await headers() }) : { values: headers };
  const secrets = new Credentials<Expiring & { values: HeaderValues | undefined }, HeaderValues>(source, ({ values }) =>
    parseHeaders("headers", values),
  );
  const signer: Signer = {
    sign: async (call) => ({
      url: storeUrl + call.path + formatQuery({}, query.replace(/^\?/, "")),
      headers: { ...(await secrets.get()), ...call.headers },
    }),
    renew: () => secrets.renew(),
  };
  const fetch = fetchOf(options);
  const following: Fetch = headers
    ? followWithoutSecrets(fetch)
    : (url, init) => fetch(url, { ...init, redirect: "follow" });
  return { store: new HttpStore(new Client(storeUrl, signer, { ...options, fetch: following })), key };
}

/** Fetch drops only Authorization when a redirect leaves the origin, and would pass on any other header. */
function followWithoutSecrets(fetch: Fetch): Fetch {
  return async (start, init) => {
    let url = new URL(start);
    let headers = [...new Headers(init.headers)];
    for (let hops = 0; ; hops++) {
      const response = await fetch(url.href, { ...init, headers: Object.fromEntries(headers) });
      const location = response.headers.get("location");
      if (!REDIRECTS.includes(response.status) || !location || hops === MAX_REDIRECTS) return response;
      const next = new URL(location, url);
      if (next.protocol !== "https:" && next.protocol !== "http:") return response;
      await response.body?.cancel();
      if (next.origin !== url.origin)
        headers = headers.filter(([name]) => name === "range" || name === "accept-encoding");
      url = next;
    }
  };
}

function getCall(key: string): Call {
  return { method: "GET", path: `/${encodeKey(key)}` };
}

class HttpStore implements Store {
  readonly url: string;
  readonly #client: Client;

  constructor(client: Client) {
    this.url = client.store;
    this.#client = client;
  }

  async get(key: string, options?: CallOptions): Promise<Uint8Array> {
    const purpose = purposeOf("read", key, options);
    return await readWhole(this.#client, getCall(key), purpose);
  }

  async getRange(key: string, offset: number, length: number, options?: CallOptions): Promise<Uint8Array> {
    const purpose = purposeOf("read", key, options);
    checkRange(offset, length);
    return await readRange(this.#client, getCall(key), purpose, { offset, length }, () => this.head(key, options));
  }

  /** `modifiedAt` is 0 if the server sends no Last-Modified. */
  async head(key: string, options?: CallOptions): Promise<ObjectInfo | undefined> {
    const purpose = purposeOf("read", key, options);
    // Asking for a range is the only way to stop a browser from accepting, and measuring, a compressed copy.
    let reply = await this.#client.send({ ...getCall(key), method: "HEAD", headers: { range: "bytes=0-" } }, purpose);
    const stated = reply.status === 206 ? reply.headers.get("content-range")?.split("/")[1] : undefined;
    let size = Number.parseInt(stated ?? reply.headers.get("content-length") ?? "", 10);
    if ([405, 416, 501].includes(reply.status) || (isSuccess(reply) && (Number.isNaN(size) || isEncoded(reply)))) {
      reply = await this.#client.send(getCall(key), purpose);
      size = reply.body.length;
    }
    if (reply.status === 404) return undefined;
    if (!isSuccess(reply)) throw refused(this.url, purpose, reply);
    const modifiedAt = Date.parse(reply.headers.get("last-modified") ?? "") || 0;
    return { key, size, modifiedAt, ...tagOf(reply.headers.get("etag")) };
  }

  put(): Promise<never> {
    return Promise.reject(this.#readOnly());
  }

  putIfAbsent(): Promise<never> {
    return Promise.reject(this.#readOnly());
  }

  upload(): never {
    throw this.#readOnly();
  }

  delete(): Promise<never> {
    return Promise.reject(this.#readOnly());
  }

  #readOnly(): StorageError {
    const message = `${this.url} is read-only. To write, open the data by its s3://, az://, gs:// or local location.`;
    return new StorageError("READ_ONLY", message, { store: this.url });
  }
}
