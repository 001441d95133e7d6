import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { encodePath } from "@varve/delta-protocol";
import { convertToDelta, createTable } from "@varve/table";
import { expect, test } from "vitest";
import { deltaRs } from "../../src/delta-rs.ts";
import { spark } from "../../src/spark.ts";
import { sparkQueries, sparkRun } from "./spark-table.ts";
import { byId, range, scratchTables } from "./support.ts";

const newPath = scratchTables();
const PUNCTUATION = range(127, (code) => String.fromCharCode(code + 1)).filter((text) => /\W/.test(text));
const BEYOND_ASCII = ["ã", "a\u0303", "東京", "😀", "\u0085", "\u00a0", "\u2028", "\u3000", "\ufeff"];
const LONG = "東".repeat(100);
const VALUES = [PUNCTUATION.slice(0, 32).join(""), PUNCTUATION.slice(32).join(""), "%20", LONG, ...BEYOND_ASCII];
const rows = VALUES.flatMap((value, at) => [0, 1].map((copy) => ({ id: 2 * at + copy, é: `x${value}` })));
const DEFINITION = { schema: "id int, `é` string", partitionBy: ["é"], data: rows };
const odd = rows.filter(({ id }) => id % 2 === 1);

async function filesSparkWouldVacuum(path) {
  const { files } = await sparkQueries(path, { files: "VACUUM $t DRY RUN" });
  return files.map((file) => file.path).filter((name) => /\.(parquet|bin)$/.test(name));
}

const NO_RETENTION = { "delta.deletedFileRetentionDuration": "0 seconds" };

test("P1: a path is spelled as Hadoop spells it", async () => {
  const names = [...PUNCTUATION.filter((text) => text !== "/"), ...BEYOND_ASCII].map((text) => `/a/b${text}c`);
  const source = "result = [spark._jvm.org.apache.hadoop.fs.Path(name).toUri().toString() for name in input]";
  expect(names.map(encodePath)).toEqual(await spark.python(source, names));
});

test("V1: Spark's VACUUM takes no live file of Varve's, whatever its partition is called", async () => {
  const path = newPath("vacuum");
  await createTable(path, { ...DEFINITION, properties: NO_RETENTION });
  expect(await filesSparkWouldVacuum(path)).toEqual([]);
});

test("V1: nor of a folder that Varve converted", async () => {
  const [source, path] = [newPath("source"), newPath("converted")];
  await createTable(source, { schema: "id int", data: [{ id: 1 }] });
  rmSync(join(source, "_delta_log"), { recursive: true });
  mkdirSync(join(path, "p=São Paulo"), { recursive: true });
  renameSync(join(source, readdirSync(source)[0]), join(path, "p=São Paulo", "año (1)+.parquet"));
  await (await convertToDelta(path, { partitionBy: "p string" })).setProperties(NO_RETENTION);
  expect(await filesSparkWouldVacuum(path)).toEqual([]);
});

test("P2: Spark adds deletion vectors to such files, also through Varve's clone of them", async () => {
  const [path, target] = [`${newPath("vectors")} é`, newPath("clone")];
  const table = await createTable(path, { ...DEFINITION, properties: { "delta.enableDeletionVectors": "true" } });
  const clone = await table.clone(target);
  for (const location of [path, target]) await sparkRun(location, "DELETE FROM $t WHERE id % 2 = 0");
  for (const each of [table, clone]) expect(byId(await each.scan().toArray())).toEqual(odd);
});

test.each([
  ["delete", 'table.delete("id % 2 = 0")', odd],
  ["partition delete", "table.delete()", []],
  [
    "overwrite",
    'deltalake.write_deltalake(table, query(table, "SELECT * FROM t WHERE id % 2 = 1"), mode="overwrite")',
    odd,
  ],
  ["z-order", 'table.optimize.z_order(["id"])', rows],
  ["restore", "table.delete(); table.restore(0)", rows],
  ["full vacuum", "table.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)", rows],
])("P2: delta-rs's %s knows each of those files by its name", async (_, statement, expected) => {
  const path = newPath("delta-rs");
  // delta-rs cannot itself write a partition whose name is too long for a folder.
  const isShort = (row) => !row.é.includes(LONG);
  const table = await createTable(path, { ...DEFINITION, data: rows.filter(isShort) });
  await deltaRs.python(`table = deltalake.DeltaTable(input)\n${statement}`, path);
  expect(byId(await table.scan().toArray())).toEqual(expected.filter(isShort));
});
