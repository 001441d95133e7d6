import { invalidOption } from "../errors.ts";
import { abortable, Slots, sleep } from "../waiting.ts";
import { exchange, networkCodeOf, neverConnected } from "./exchange.ts";
import {
  type Call,
  describeReply,
  failed,
  isBareRefusal,
  isDenial,
  isSuccess,
  type Purpose,
  type Reply,
  refused,
  type Signed,
  serviceCodeOf,
} from "./messages.ts";
import { type Fetch, type RequestOptions, wholeNumber } from "./options.ts";

/** Addresses and signs requests for one service. */
export interface Signer {
  sign(call: Call): Promise<Signed>;
  /** Drops credentials that the service has turned down, and says whether new ones can be had. */
  renew?(): boolean;
  /** Learns from a refusal where requests should go or what they must carry, and says whether it did. */
  reroute?(reply: Reply): boolean;
}

interface Setback {
  readonly why: string;
  readonly status?: number;
  readonly waitMs?: number;
  readonly unreachable?: boolean;
}

const MAX_BACKOFF_MS = 15_000;
const MAX_RETRY_AFTER_MS = 60_000;
const MAX_TIMER_MS = 2 ** 31 - 1;
const BYTES_PER_TIMEOUT = 2 << 20;
/** A wrong endpoint is far more likely than a host that is about to come back. */
const UNREACHABLE_RETRIES = 3;
const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];
const PASSING_CODES = ["RequestTimeout", "ConditionalRequestConflict", "OperationAborted", "ThrottlingException"];

/** Sends requests with bounded concurrency, timeouts and backoff. */
export class Client {
  readonly store: string;
  readonly concurrency: number;
  readonly #signer: Signer;
  readonly #fetch: Fetch;
  readonly #slots: Slots;
  readonly #timeoutMs: number;
  readonly #retries: number;
  readonly #backoffMs: number;

  constructor(store: string, signer: Signer, options: RequestOptions) {
    this.store = store;
    this.concurrency = wholeNumber("concurrency", options.concurrency ?? 32, 1, 4096);
    this.#signer = signer;
    this.#fetch = fetchOf(options);
    this.#slots = new Slots(this.concurrency);
    this.#timeoutMs = wholeNumber("timeoutMs", options.timeoutMs ?? 30_000, 1, MAX_TIMER_MS);
    this.#retries = wholeNumber("retries", options.retries ?? 8, 0, 1000);
    this.#backoffMs = wholeNumber("backoffMs", options.backoffMs ?? 100, 0, MAX_BACKOFF_MS);
  }

  /** Like `send`, but throws unless the reply is a success. */
  async expect(call: Call, purpose: Purpose): Promise<Reply> {
    const reply = await this.send(call, purpose);
    if (!isSuccess(reply)) throw refused(this.store, purpose, reply);
    return reply;
  }

  /** Gives the first reply that another attempt would not change. Pass a function for a call that cannot be reused. */
  async send(call: Call | (() => Promise<Call>), purpose: Purpose): Promise<Reply> {
    // Listeners go on a signal of our own, since Node warns when many gather on the caller's.
    const signal = purpose.signal && AbortSignal.any([purpose.signal]);
    let [retried, renewed, rerouted] = [0, false, false];
    for (;;) {
      await this.#slots.take(signal);
      const outcome = await this.#attempt(call, purpose, signal).finally(() => this.#slots.release());
      if ("why" in outcome) {
        const { why, status, waitMs = 0, unreachable } = outcome;
        if (retried >= Math.min(this.#retries, unreachable ? UNREACHABLE_RETRIES : this.#retries)) {
          const attempts = retried + 1;
          const advice = unreachable ? "Check the endpoint and the network" : "Try again later";
          throw failed(this.store, purpose, `${why}, on attempt ${attempts}. ${advice}`, { status, attempts });
        }
        const backoff = Math.min(MAX_BACKOFF_MS, this.#backoffMs * 2 ** retried++);
        await sleep(Math.max(waitMs, backoff * (0.5 + Math.random() / 2)), signal);
      } else if (!rerouted && !isSuccess(outcome) && this.#signer.reroute?.(outcome)) rerouted = true;
      else if (!renewed && (isDenial(outcome) || isBareRefusal(outcome)) && this.#signer.renew?.()) renewed = true;
      else return outcome;
    }
  }

  async #attempt(
    source: Call | (() => Promise<Call>),
    purpose: Purpose,
    signal: AbortSignal | undefined,
  ): Promise<Reply | Setback> {
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    let timer = setTimeout(abort, this.#timeoutMs);
    const allow = (ms: number): void => {
      clearTimeout(timer);
      timer = setTimeout(abort, Math.min(ms, MAX_TIMER_MS));
    };
    signal?.addEventListener("abort", abort);
    let sent = false;
    try {
      signal?.throwIfAborted();
      const call = typeof source === "function" ? await abortable(source(), controller.signal) : source;
      const signed = await abortable(this.#signer.sign(call), controller.signal);
      controller.signal.throwIfAborted();
      // Fetch does not report an upload's progress, so a large body gets more time up front.
      allow(this.#timeoutMs * (1 + (call.body?.length ?? 0) / BYTES_PER_TIMEOUT));
      sent = true;
      const reply = await exchange(this.#fetch, call, signed, controller.signal, () => allow(this.#timeoutMs));
      // A gateway can answer 5xx after the service has done the work.
      if (reply.status >= 500 && reply.status !== 501) purpose.onDoubt?.(describeReply(reply));
      return setbackOf(call, reply) ?? reply;
    } catch (error) {
      const timedOut = controller.signal.aborted;
      if (!sent && !timedOut) throw error;
      const code = networkCodeOf(error);
      const unreachable = !timedOut && neverConnected(code);
      const silence = `${sent ? "no answer" : "no credentials from the provider"} within ${this.#timeoutMs} ms`;
      const why = timedOut ? silence : `the connection failed${code ? ` with ${code}` : ""}`;
      if (sent && !unreachable) purpose.onDoubt?.(signal?.aborted ? "the call was aborted" : why);
      signal?.throwIfAborted();
      return { why, unreachable };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }
}

export function fetchOf({ fetch }: RequestOptions): Fetch {
  if (fetch !== undefined && typeof fetch !== "function") throw invalidOption("fetch", "a function");
  return fetch ?? ((url, init) => globalThis.fetch(url, init));
}

function setbackOf(call: Call, reply: Reply): Setback | undefined {
  const { status } = reply;
  if (isSuccess(reply)) {
    const why = call.flaw?.(reply);
    return why === undefined ? undefined : { why, status };
  }
  if (!PASSING_STATUSES.includes(status) && !PASSING_CODES.includes(serviceCodeOf(reply) ?? "")) return undefined;
  return { why: describeReply(reply), status, waitMs: retryAfterMs(reply.headers.get("retry-after")) };
}

function retryAfterMs(header: string | null): number {
  if (header === null) return 0;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms > 0 ? Math.min(ms, MAX_RETRY_AFTER_MS) : 0;
}
