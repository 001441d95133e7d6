import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { MemoryStore } from "@varve/storage";
import { openTable } from "@varve/table";
import { expect, test } from "vitest";
import { corpusTables } from "../../src/kit/cases.ts";

/** Tables whose files differ from those that Varve would write, so that copying their bytes can go wrong. */
const FOREIGN =
  /data-reader-(primitives|nested|array|map|nullable|timestamp)|decimal-(table|various)|column.mapping|with-dv/;
const tables = (await corpusTables()).filter(({ id }) => FOREIGN.test(id));

async function copyOf(path) {
  const storage = new MemoryStore();
  for (const name of readdirSync(path, { recursive: true })) {
    const file = join(path, name);
    if (statSync(file).isFile()) await storage.put(`t/${name}`, new Uint8Array(readFileSync(file)));
  }
  return openTable("t", { storage });
}

const spelled = (_, value) => (typeof value === "bigint" ? `${value}` : value instanceof Map ? [...value] : value);
const rowsOf = async (table) => (await table.scan().toArray()).map((row) => JSON.stringify(row, spelled)).sort();

test("the corpus has tables to rewrite", () => {
  expect(tables.length).toBeGreaterThan(15);
});

test.each(tables.map(({ id, path }) => [id, path]))("%s keeps its rows through each rewrite", async (_, path) => {
  const table = await copyOf(path);
  const before = await rowsOf(table);
  const { version } = await table.snapshot();
  const column = `\`${(await table.scan().schema).fields[0].name}\``;
  const { metrics } = await table.update({ set: { [column]: column }, where: "true" });
  expect(metrics.numUpdatedRows).toBe(before.length);
  expect(await rowsOf(table)).toEqual(before);
  await table.restore({ version });
  await table.optimize({ purge: true });
  await table.vacuum({ retention: 0, allowShortRetention: true });
  expect(await rowsOf(table)).toEqual(before);
});
