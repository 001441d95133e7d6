import { once } from "node:events";
import { hasCode } from "@varve/base";
import { parquetSource, type Source, tableSource } from "@varve/explorer";
import { serveExplorer } from "@varve/explorer/serve";
import type { Terminal } from "../output/terminal.ts";
import { open, type TableFlags } from "./open.ts";
import { withParquet } from "./parquet.ts";

async function serve(terminal: Terminal, source: Source, port: number | undefined): Promise<void> {
  const server = await serveExplorer(source, { port });
  try {
    await terminal.say(server.url);
    terminal.notice("Open that in a browser on this machine. Ctrl-C stops it.");
    if (!terminal.signal.aborted) await once(terminal.signal, "abort");
  } finally {
    await server.close();
  }
}

export async function explore(
  terminal: Terminal,
  location: string,
  flags: TableFlags & { readonly port?: number },
): Promise<void> {
  // A table's folder may be named like a file, so it is tried first.
  const table = await open(terminal, location, flags).catch((error: unknown) => {
    if (hasCode(error, "TABLE_NOT_FOUND") && /\.(parquet|parq|pq)$/i.test(location)) return undefined;
    throw error;
  });
  if (table) return serve(terminal, tableSource(table), flags.port);
  return withParquet(terminal, location, (file) => serve(terminal, parquetSource(file, location), flags.port));
}
