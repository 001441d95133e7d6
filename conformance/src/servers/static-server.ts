import { once } from "node:events";
import { readFile, stat } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, normalize } from "node:path";
import { LOOPBACK } from "./launch.ts";

const TYPES: Readonly<Record<string, string>> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

export interface StaticServer {
  readonly origin: string;
  stop(): Promise<void>;
}

/** Serves a folder on loopback as a plain web host does: with ranges, and with no listing. */
export async function serveFolder(folder: string, { lastModified = true } = {}): Promise<StaticServer> {
  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const name = normalize(decodeURIComponent(request.url!.split("?")[0]!)).replace(/\/$/, "/index.html");
    const path = join(folder, name);
    const [bytes, { mtime }] = await Promise.all([readFile(path), stat(path)]);
    response.setHeader("content-type", TYPES[extname(path)] ?? "application/octet-stream");
    if (lastModified) response.setHeader("last-modified", mtime.toUTCString());
    const range = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "");
    const start = Number(range?.[1] ?? 0);
    const part = bytes.subarray(start, range?.[2] ? Number(range[2]) + 1 : undefined);
    if (range && part.length === 0) return response.writeHead(416).end();
    if (range) response.setHeader("content-range", `bytes ${start}-${start + part.length - 1}/${bytes.length}`);
    return response.writeHead(range ? 206 : 200, { "content-length": part.length }).end(part);
  }

  const server = createServer((request, response) => {
    serve(request, response).catch(() => response.writeHead(404).end());
  });
  await once(server.listen(0, LOOPBACK), "listening");
  return {
    origin: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
