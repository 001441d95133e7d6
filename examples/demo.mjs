// The main job: write a table, change it, and travel back.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTable, sql } from "varve";

const folder = await mkdtemp(join(tmpdir(), "varve-demo-"));

async function show(title, source) {
  console.log(`\n${title}`);
  console.table((await source.scan().toArray()).sort((a, b) => Number(a.id - b.id)));
}

try {
  const table = await createTable(folder, {
    schema: "id long not null, city string, price decimal(8,2)",
    properties: { "delta.enableDeletionVectors": "true" },
    data: [
      { id: 1, city: "Oslo", price: "12.50" },
      { id: 2, city: "São Paulo", price: "8.00" },
      { id: 3, city: "Kyoto", price: "30.25" },
    ],
  });
  await show("Version 0: three rows", table);

  await table.update({ set: { price: "price * 2" }, where: sql`city = ${"Oslo"}` });
  await table.delete({ where: "price < 10" });
  const { version } = await table.merge(
    [
      { id: 3, city: "Kyoto", price: "28.00" },
      { id: 4, city: "Lagos", price: "15.75" },
    ],
    { on: "target.id = source.id", whenMatched: [{ update: "*" }], whenNotMatched: [{ insert: "*" }] },
  );
  await show(`Version ${version}: after an update, a delete and a merge`, table);
  await show("Version 0 again, by time travel", await table.snapshot({ version: 0 }));

  console.log("\nHistory");
  console.table(await table.history(), ["version", "timestamp", "operation"]);
} finally {
  await rm(folder, { recursive: true });
}
