import { expect, test } from "vitest";
import { verifyTable } from "../src/index.ts";
import { ids, memoryTable, range } from "./helpers.ts";

const DAY = 86_400_000;

test("C8: an idle handle does not commit into the hole that an interrupted log cleanup left", async () => {
  const { table, open, store, clock, commitKey } = await memoryTable({ schema: "id int" });
  const idle = await open();
  for (const id of range(4)) await table.append([{ id }]);
  await table.checkpoint();
  clock.time += 40 * DAY;
  // A store deletes a group of files in any order.
  await store.delete([commitKey(1), commitKey(2)]);
  expect((await idle.append([{ id: 4 }])).version).toBe(5);
  expect(await ids(await open())).toEqual([0, 1, 2, 3, 4]);
});

test("V5: a checkpoint does not refer to a sidecar that was cleaned up since the handle read it", async () => {
  const { table, open, store, keys, writeCommit } = await memoryTable({
    schema: "id int",
    properties: { "delta.checkpointPolicy": "v2" },
  });
  const file = (index) => ({ path: `f${index}`, partitionValues: {}, size: 1, modificationTime: 1, dataChange: true });
  await writeCommit(
    1,
    range(8200, (index) => ({ add: file(index) })),
  );
  await table.checkpoint();
  await table.checkpoint();
  // As when another engine has checkpointed with sidecars of its own, and this checkpoint has expired.
  await store.delete([
    ...(await keys("t/_delta_log/_sidecars/")),
    ...(await keys()).filter((key) => key.includes(".checkpoint.")),
  ]);
  await table.append([{ id: 1 }]);
  await table.checkpoint();
  const { findings } = await verifyTable("t", { storage: store });
  expect(findings.filter(({ code }) => code !== "FILE_MISSING")).toEqual([]);
  expect(await (await (await open()).snapshot()).files().toArray()).toHaveLength(8201);
});
