// Serves the page and one source's answers. It serves no file, and takes no location, so nothing else can be reached.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { VarveError } from "@varve/base";
import type { Source } from "./contract.ts";

export interface ExplorerServer {
  /** Its path is a secret, without which nothing is served. */
  readonly url: string;
  close(): Promise<void>;
}

type Reply = readonly [status: number, type: string, body: string | Uint8Array];

const HOST = "127.0.0.1";
const PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Varve explorer</title><link rel="icon" href="data:,"><script type="module" src="page.js"></script><body></body></html>`;
const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy":
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

/** Another site can have its own name lead to this address, or ask from its own page. Both show in the headers. */
function isOwnPage({ headers }: IncomingMessage, port: number): boolean {
  const { host = "", origin = `http://${host}` } = headers;
  const isNavigation = headers["sec-fetch-dest"] === "document";
  const isForeign = ["cross-site", "same-site"].includes(String(headers["sec-fetch-site"])) && !isNavigation;
  return [`${HOST}:${port}`, `localhost:${port}`].includes(host) && origin === `http://${host}` && !isForeign;
}

function ask(source: Source, name: string, query: URLSearchParams, signal: AbortSignal): Promise<object> | undefined {
  const { version, where, x, y } = Object.fromEntries(query);
  if (name === "overview") return source.overview(signal);
  if (name === "changes") return source.changes(Number(version), signal);
  return name === "view"
    ? source.view({ version: version ? Number(version) : undefined, where, x, y }, signal)
    : undefined;
}

/** On loopback alone. Port 0, the default, takes any that is free. */
export async function serveExplorer(
  source: Source,
  { port = 0 }: { readonly port?: number | undefined } = {},
): Promise<ExplorerServer> {
  const script = await readFile(createRequire(import.meta.url).resolve("@varve/explorer/page.js"));
  const root = `/${randomUUID()}/`;
  const reply = async (request: IncomingMessage, signal: AbortSignal): Promise<Reply> => {
    const { pathname, searchParams } = new URL(request.url!, `http://${HOST}`);
    if (!isOwnPage(request, request.socket.localPort!) || !pathname.startsWith(root))
      return [403, "text/plain", "Open the whole address that varve explore printed."];
    if (request.method !== "GET") return [405, "text/plain", "The explorer only reads."];
    const name = pathname.slice(root.length);
    if (name === "") return [200, "text/html", PAGE];
    if (name === "page.js") return [200, "text/javascript", script];
    const answer = await ask(source, name, searchParams, signal);
    return answer ? [200, "application/json", JSON.stringify(answer)] : [404, "text/plain", "There is no such page."];
  };
  const server = createServer(async (request, response) => {
    const left = new AbortController();
    response.once("close", () => left.abort());
    const [status, type, body] = await reply(request, left.signal).catch(
      (error: unknown): Reply => [400, "text/plain", error instanceof Error ? error.message : String(error)],
    );
    response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
  });
  await once(server.listen(port, HOST), "listening").catch((cause: Error) => {
    throw new VarveError(
      "INVALID_OPTION",
      (spell) => `Port ${port} cannot be used (${cause.message}). Give another ${spell("port")}.`,
      { option: "port", cause },
    );
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}${root}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
