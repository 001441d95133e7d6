import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { cachePath } from "@varve/conformance/cache";
import { isUrl, type OpenedStore, openStore } from "@varve/storage";
import { openSnapshot } from "@varve/table";
import type { OwnTable } from "./cases/own-table.ts";
import { callPython, judge } from "./python.ts";

const PIECE_BYTES = 32 << 20;

async function download({ store, key }: OpenedStore, folder: string): Promise<void> {
  if (store.list === undefined) throw new Error(`${store.url} cannot be listed, so its table cannot be copied.`);
  const prefix = key === "" ? "" : `${key}/`;
  for await (const page of store.list(prefix)) {
    for (const object of page.filter(({ key }) => !key.endsWith("/"))) {
      async function* pieces(): AsyncGenerator<Uint8Array> {
        for (let at = 0; at < object.size; at += PIECE_BYTES)
          yield store.getRange(object.key, at, Math.min(PIECE_BYTES, object.size - at));
      }
      const path = join(folder, object.key.slice(prefix.length));
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, pieces());
    }
  }
}

/** Copies a table into the cache for as long as `work` takes. The table itself is only read. */
export async function withCopyOf(
  given: string,
  where: string | undefined,
  work: (table: OwnTable) => Promise<void>,
): Promise<void> {
  // npm runs its scripts from the repository's root.
  const location = isUrl(given) ? given : resolve(process.env.INIT_CWD ?? ".", given);
  const storage = isUrl(location) ? { env: process.env } : undefined;
  const snapshot = await openSnapshot(location, { storage });
  if (where !== undefined) await snapshot.scan({ where }).schema;
  await mkdir(cachePath("bench"), { recursive: true });
  const folder = await mkdtemp(cachePath("bench", "own-"));
  try {
    const table = join(folder, "table");
    await download(await openStore(location, storage), table);
    for (const [name, condition] of where === undefined ? [["source"]] : [["source"], ["matching", where]]) {
      await mkdir(join(folder, name!));
      await callPython("own_table", "rows", join(folder, name!), table, condition ?? null);
    }
    await work({ folder, where, partitionBy: snapshot.partitionBy });
  } finally {
    await judge.stop();
    await rm(folder, { recursive: true });
  }
}
