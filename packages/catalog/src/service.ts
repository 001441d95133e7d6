// Requests in JSON to a catalog's server, and what its refusals mean.
import { hasCode, VarveError } from "@varve/base";
import { isRecord, type JsonValue, stringifyJson } from "@varve/columnar";
import {
  type Call,
  Client,
  isSuccess,
  type Reply,
  type RequestOptions,
  type Signer,
  textOf,
  utf8,
} from "@varve/storage/requests";

export type Json = Readonly<Record<string, unknown>>;

export interface Request extends Pick<Call, "method" | "path" | "query" | "headers"> {
  readonly body?: object | undefined;
  /** Completes "The catalog could not ...". */
  readonly purpose: string;
  readonly signal?: AbortSignal | undefined;
  /** Called for each attempt that failed in a way that does not rule out its effect. */
  readonly onDoubt?: (() => void) | undefined;
  /** For a caller that decides for itself when to try again. */
  readonly isOnce?: boolean | undefined;
}

/** A server's own name for a failure, and its words for it, less any secret. */
export type Explain = (body: Json) => { code?: unknown; message?: unknown };

const MAX_QUOTED_CHARACTERS = 600;
const DENIAL_CODES = /^(?:AccessDenied|UnrecognizedClient|InvalidSignature|ExpiredToken|IncompleteSignature)/;

function parse(reply: Reply): Json | undefined {
  try {
    const parsed: unknown = reply.body.length === 0 ? {} : JSON.parse(textOf(reply));
    return isRecord(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

export class Service {
  readonly url: string;
  readonly #patient: Client;
  readonly #once: Client;
  readonly #explain: Explain;

  constructor(url: string, signer: Signer, explain: Explain, options: RequestOptions) {
    this.url = url;
    this.#patient = new Client(url, signer, options);
    this.#once = new Client(url, signer, { ...options, retries: 0 });
    this.#explain = explain;
  }

  /** @throws {VarveError} ACCESS_DENIED, or CATALOG_FAILED with any `status` and `serviceCode`. */
  async send({ body, purpose, signal, onDoubt, isOnce, ...target }: Request): Promise<Json> {
    const headers = {
      accept: "application/json",
      ...(body && { "content-type": "application/json" }),
      ...target.headers,
    };
    const call = { ...target, headers, ...(body && { body: utf8(stringifyJson(body as JsonValue)) }) };
    const verb = target.method === "GET" ? "read" : "write";
    const failure = `The catalog at ${this.url} could not ${purpose}`;
    const reply = await (isOnce ? this.#once : this.#patient)
      .send(call, { verb, key: target.path.slice(1), signal, ...(onDoubt && { onDoubt }) })
      .catch((cause: unknown) => {
        if (!hasCode(cause, "STORAGE_FAILED")) throw cause;
        throw new VarveError("CATALOG_FAILED", `${failure}: ${cause.reason}.`, { status: cause.status, cause });
      });
    const { status } = reply;
    const json = parse(reply);
    if (isSuccess(reply)) {
      if (json !== undefined) return json;
      onDoubt?.();
      throw new VarveError("CATALOG_FAILED", `${failure}: its answer is not JSON. Check the URL.`, { status });
    }
    const { code, message } = this.#explain(json ?? {});
    const serviceCode = typeof code === "string" ? /\w{1,64}$/.exec(code)?.[0] : undefined;
    const words = typeof message === "string" ? message.slice(0, MAX_QUOTED_CHARACTERS).replace(/\.?\s*$/, ".") : "";
    const said = `${failure} (status ${status}${serviceCode ? ` ${serviceCode}` : ""}). ${words}`.trimEnd();
    if (status === 401 || status === 403 || DENIAL_CODES.test(serviceCode ?? "")) {
      const advice = "Check the catalog's credentials, and what they are allowed to do.";
      throw new VarveError("ACCESS_DENIED", `${said} ${advice}`, { status, serviceCode });
    }
    const advice = status < 400 ? " Credentials do not follow redirects: check the URL." : "";
    throw new VarveError("CATALOG_FAILED", said + advice, { status, serviceCode });
  }
}

/** Whether the server refused with this status. */
export function hasStatus(error: unknown, ...statuses: readonly number[]): boolean {
  return hasCode(error, "CATALOG_FAILED") && statuses.includes(error.status ?? 0);
}

export function malformedReply(what: string): VarveError {
  return new VarveError(
    "CATALOG_FAILED",
    `The catalog's answer has no valid ${what}. Check the catalog's URL and version.`,
  );
}

export function objectIn(value: unknown): Json {
  return isRecord(value) ? value : {};
}

export function objectsIn(value: unknown): Json[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export function optionalText(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function textIn(object: Json, field: string): string {
  const text = optionalText(object[field]);
  if (text === undefined) throw malformedReply(field);
  return text;
}

export function countIn(object: Json, field: string): number {
  const count = object[field];
  if (typeof count !== "number" || !Number.isSafeInteger(count) || count < 0) throw malformedReply(field);
  return count;
}

/** Every item of a list that comes in pages. */
export async function allPages(
  fetchPage: (token: string | undefined) => Promise<Json>,
  itemsField: string,
  tokenField: string,
): Promise<Json[]> {
  let items: Json[] = [];
  const seen = new Set<string>();
  for (let token: string | undefined; ; ) {
    const page = await fetchPage(token);
    items = items.concat(objectsIn(page[itemsField]));
    token = optionalText(page[tokenField]);
    if (token === undefined) return items;
    if (seen.has(token)) throw malformedReply(`${tokenField}: it repeats one`);
    seen.add(token);
  }
}

export function nameTaken(name: string, cause: unknown): VarveError {
  return new VarveError("TABLE_EXISTS", `The name ${name} is taken. Open that table, or choose another name.`, {
    location: name,
    cause,
  });
}
