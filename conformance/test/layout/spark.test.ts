import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTable, openTable } from "@varve/table";
import { afterAll, expect, test } from "vitest";
import { spark, sparkTable } from "../../src/spark.ts";

const directory = await mkdtemp(join(tmpdir(), "varve-layout-"));
afterAll(() => rm(directory, { recursive: true }));

const filesOf = async (table) => (await table.snapshot()).files().toArray();
const latest = async (table) => (await table.history({ limit: 1 }))[0];

test.each([
  ["compaction", "", {}],
  ["Z-order", "", { zOrderBy: ["x", "s.y"] }],
  ["clustering", "CLUSTER BY (x, s.y)", {}],
])("Q8: after %s Spark sees the same rows, row ids and change feed", async (name, clause, options) => {
  const path = join(directory, name);
  const t = sparkTable(path);
  const rows = `SELECT *, _metadata.row_id, _metadata.row_commit_version FROM ${t} ORDER BY id`;
  const feed = `SELECT id, _change_type, _commit_version FROM table_changes_by_path('${path}', 0) ORDER BY 3, 1, 2`;
  const before = await spark.sql([
    `CREATE TABLE ${t} (id long, x long, s struct<y: string>, m map<long, array<double>>) USING delta ${clause}
     TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.enableRowTracking' = 'true',
       'delta.columnMapping.mode' = 'name', 'delta.enableChangeDataFeed' = 'true')`,
    `INSERT INTO ${t} SELECT id, id * 37 % 101, named_struct('y', string(id % 13)), map(id, array(id / 4)) FROM range(0, 600, 1, 3)`,
    `UPDATE ${t} SET x = NULL WHERE id % 9 = 0`,
    rows,
  ]);
  const feedBefore = await spark.sql(feed);
  const table = await openTable(path);
  expect((await table.optimize({ ...options, targetSize: 12_000 })).metrics.numDeletionVectorsRemoved).toBe(3);
  expect(before).toHaveLength(600);
  expect(await spark.sql(rows)).toEqual(before);
  expect(await spark.sql(feed)).toEqual(feedBefore);
});

test("Q9: Spark and Varve each continue from the other's clustering", async () => {
  const path = join(directory, "turns");
  const t = sparkTable(path);
  const rows = (first) => Array.from({ length: 100 }, (_, index) => ({ "an id": first + index, s: { b: index % 7 } }));
  const properties = { "delta.columnMapping.mode": "name" };
  const table = await createTable(path, {
    schema: "`an id` int, s struct<b: int>",
    data: rows(0),
    clusterBy: ["an id", "s.b"],
    properties,
  });
  const optimizeInSpark = async () => (await spark.sql([`OPTIMIZE ${t}`, `SELECT count(*) AS n FROM ${t}`]))[0].n;

  const { version } = await table.optimize();
  const [ours, [ourFile]] = [await latest(table), await filesOf(table)];
  expect(await optimizeInSpark()).toBe(100n);
  expect((await table.snapshot()).version).toBe(version);

  // Spark would pass over a cube whose columns it did not recognise.
  await table.append(rows(100));
  expect(await optimizeInSpark()).toBe(200n);
  const [theirs, [theirFile, ...others]] = [await latest(table), await filesOf(table)];
  expect(others).toEqual([]);
  expect(ourFile.clusteringProvider).toBe(theirFile.clusteringProvider);
  expect(ourFile.tags.get("ZCUBE_ZORDER_BY")).toBe(theirFile.tags.get("ZCUBE_ZORDER_BY"));
  expect(Object.keys(ours.operationMetrics).sort()).toEqual(Object.keys(theirs.operationMetrics).sort());
  expect(ours.operationParameters).toEqual(
    Object.fromEntries(Object.entries(theirs.operationParameters).map(([key, value]) => [key, String(value)])),
  );

  expect((await table.optimize({ full: true })).committed).toBe(false);
  await table.append(rows(200));
  expect((await table.optimize()).metrics).toMatchObject({ numRemovedFiles: 2, numAddedFiles: 1 });

  const [detail] = await spark.sql(`DESCRIBE DETAIL ${t}`);
  const { id, numFiles, sizeInBytes, minWriterVersion, tableFeatures, clusteringColumns } = await table.describe();
  expect(detail).toMatchObject({
    id,
    numFiles: BigInt(numFiles),
    sizeInBytes: BigInt(sizeInBytes),
    minWriterVersion,
    tableFeatures,
    clusteringColumns,
  });
});
