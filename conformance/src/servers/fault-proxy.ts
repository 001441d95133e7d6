import { once } from "node:events";
import { Agent, createServer, request as forward, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { LOOPBACK } from "./launch.ts";

/**
 * The server never sees a request that meets a status, "drop-request" or "stall". It has done its work before
 * "drop-response", "cut-body", "stall-body" and "late-500". "hide-conflict" answers 200 for a failed condition.
 */
export type Fault =
  | 429
  | 500
  | 503
  | "drop-request"
  | "stall"
  | "drop-response"
  | "cut-body"
  | "stall-body"
  | "late-500"
  | "hide-conflict";

export interface SeenRequest {
  readonly method: string;
  /** The escaped path and query. */
  readonly url: string;
  readonly bodyBytes: number;
  readonly isConditional: boolean;
}

export type FaultPlan = (request: SeenRequest) => Fault | undefined;

export interface FaultProxy {
  readonly origin: string;
  /** Every request since the last `reset`. */
  readonly requests: readonly SeenRequest[];
  /** Added to each request. */
  latencyMs: number;
  /** Forgets the requests seen, and follows `plan` from now on, or causes no faults. */
  reset(plan?: FaultPlan): void;
  stop(): Promise<void>;
}

export const PASSING_FAULTS: readonly Fault[] = [
  429,
  500,
  503,
  "drop-request",
  "drop-response",
  "cut-body",
  "late-500",
];

/** Gives the faults in turn to the requests that match, then no more. */
export function scripted(
  faults: readonly (Fault | undefined)[],
  matches: (request: SeenRequest) => boolean = () => true,
): FaultPlan {
  let next = 0;
  return (request) => (matches(request) ? faults[next++] : undefined);
}

/** Gives one of the faults to a share `rate` of requests, the same for the same seed. */
export function seeded(seed: number, rate: number, faults: readonly Fault[] = PASSING_FAULTS): FaultPlan {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return faults[Math.floor((state / 2 ** 32 / rate) * faults.length)];
  };
}

/** Starts a proxy to the loopback server at `target`. It keeps the Host header, so signatures still hold. */
export async function startProxy(target: string): Promise<FaultProxy> {
  const { port } = new URL(target);
  // A pooled connection that the server closes as it is reused would be a fault that no plan asked for.
  const agent = new Agent({ keepAlive: true, timeout: 2000 });
  const requests: SeenRequest[] = [];
  let plan: FaultPlan | undefined;

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { method = "", url = "", headers } = request;
    const body = await buffer(request);
    const isConditional = headers["if-none-match"] === "*" || url.includes("ifGenerationMatch=0");
    const seen = { method, url, bodyBytes: body.length, isConditional };
    requests.push(seen);
    const fault = plan?.(seen);
    if (proxy.latencyMs > 0) await sleep(proxy.latencyMs);
    if (typeof fault === "number") return response.writeHead(fault).end();
    if (fault === "drop-request") return response.destroy();
    if (fault === "stall") return undefined;
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      forward({ host: LOOPBACK, port, method, path: url, headers, agent }, resolve).on("error", reject).end(body);
    });
    const { socket } = reply;
    const replyBody = await buffer(reply);
    // MinIO closes the connection after refusing a write, even an empty one, without saying so.
    if ((method === "PUT" || body.length > 0) && (reply.statusCode ?? 0) >= 400) socket.destroy();
    return answer(response, reply, replyBody, fault);
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    serve(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, LOOPBACK), "listening");
  const proxy: FaultProxy = {
    origin: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    requests,
    latencyMs: 0,
    reset(next) {
      requests.length = 0;
      plan = next;
    },
    async stop() {
      server.close().closeAllConnections();
      agent.destroy();
      await once(server, "close");
    },
  };
  return proxy;
}

function answer(response: ServerResponse, reply: IncomingMessage, body: Buffer, fault: Fault | undefined): unknown {
  const { statusCode = 502 } = reply;
  const { connection: _connection, "keep-alive": _keepAlive, ...headers } = reply.headers;
  if (fault === "drop-response" || (fault === "cut-body" && body.length === 0)) return response.destroy();
  if (fault === "stall-body" && body.length === 0) return undefined;
  if (fault === "late-500") return response.writeHead(500).end();
  if (fault === "hide-conflict" && (statusCode === 412 || statusCode === 409)) return response.writeHead(200).end();
  response.writeHead(statusCode, headers);
  if (fault !== "cut-body" && fault !== "stall-body") return response.end(body);
  return response.write(body.subarray(0, body.length >> 1), () => fault === "cut-body" && response.destroy());
}
