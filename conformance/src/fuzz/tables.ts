import { MemoryStore } from "@varve/storage";
import { createTable, type TableOptions } from "@varve/table";
import { Random } from "../random.ts";
import { sampleBatch } from "./samples.ts";

export type Objects = ReadonlyMap<string, Uint8Array>;

/** Options under which nothing depends on the machine, and nothing leaves the store. */
export function optionsFor(storage: MemoryStore): TableOptions {
  const random = new Random(1);
  return { storage, native: "off", environment: { now: () => Date.UTC(2026, 0, 1), uuid: () => random.uuid() } };
}

export async function storeOf(objects: Objects): Promise<MemoryStore> {
  const store = new MemoryStore({ clock: () => Date.UTC(2026, 0, 1) });
  for (const [key, bytes] of objects) await store.put(key, bytes);
  return store;
}

/** The files of a table at "t" with three versions, and most features on. */
export async function sampleTable(): Promise<Objects> {
  const store = await storeOf(new Map());
  const switches = ["DeletionVectors", "ChangeDataFeed", "RowTracking", "InCommitTimestamps", "TypeWidening"];
  const table = await createTable("t", {
    ...optionsFor(store),
    data: [sampleBatch(["i", "b", "s", "wide", "ts", "xs", "st"], 5)],
    partitionBy: ["b"],
    constraints: { known: "s IS NOT NULL" },
    properties: {
      ...Object.fromEntries(switches.map((name) => [`delta.enable${name}`, "true"])),
      "delta.columnMapping.mode": "name",
    },
  });
  await table.delete({ where: "i = 999", txn: { appId: "app", version: 1 } });
  await table.alterColumn("i", { type: "long" });
  const objects = new Map<string, Uint8Array>();
  for await (const page of store.list("t/")) for (const { key } of page) objects.set(key, await store.get(key));
  return objects;
}
