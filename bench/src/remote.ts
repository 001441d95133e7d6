import { randomUUID } from "node:crypto";
import { startProxy, startServer } from "@varve/conformance/servers/index";
import { openStore } from "@varve/storage";
import type { RemoteTable } from "./case.ts";

/** MinIO on loopback, behind a proxy that delays each request. */
export interface Bucket {
  /** Gives a run its copy of the case's table. Runs that only read share one. */
  prepare(folder: string, isWritten: boolean): Promise<RemoteTable>;
  /** How many requests have passed the proxy since `prepare`. */
  readonly requests: number;
  download(table: RemoteTable, folder: string): Promise<void>;
  stop(): Promise<void>;
}

export async function startBucket(latencyMs: number): Promise<Bucket> {
  const server = await startServer("minio");
  const proxy = await startProxy(server.origin);
  proxy.latencyMs = latencyMs;
  let location: string | undefined;

  async function copy(from: string, to: string): Promise<void> {
    const open = (location: string) => openStore(location, location.startsWith("s3://") ? server.settings() : {});
    const [source, target] = await Promise.all([open(from), open(to)]);
    for await (const page of source.store.list!(`${source.key}/`)) {
      for (const { key } of page)
        await target.store.put(target.key + key.slice(source.key.length), await source.store.get(key));
    }
  }

  return {
    async prepare(folder, isWritten) {
      if (isWritten || location === undefined) {
        location = server.location(randomUUID());
        await copy(folder, location);
      }
      proxy.reset();
      return { location, variables: server.variables(proxy.origin) };
    },
    get requests() {
      return proxy.requests.length;
    },
    download: (table, folder) => copy(table.location, folder),
    async stop() {
      await Promise.all([proxy.stop(), server.stop()]);
    },
  };
}
