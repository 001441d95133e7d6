import { convertToDelta, createTable, openTable } from "@varve/table";
import { expect, test } from "vitest";
import { deltaRs } from "../../src/delta-rs.ts";
import { spark, sparkTable } from "../../src/spark.ts";
import { range, scratchTables } from "../interop/support.ts";
import { bag, sparkFeeds } from "./support.ts";

const pathFor = scratchTables();
const FEED = { "delta.enableChangeDataFeed": "true" };
const VECTORS = { "delta.enableDeletionVectors": "true" };
const MAPPED = { "delta.columnMapping.mode": "name" };
const NOW = { retention: 0, allowShortRetention: true };
const schema = "id long, p string, s struct<a int>";
const rowsFrom = (first, count) =>
  range(count, (index) => ({ id: BigInt(first + index), p: ["a b%", "c", null][index % 3], s: { a: index } }));
const sparkRows = (path, more = "") => spark.sql(`SELECT *${more} FROM ${sparkTable(path)}`);

/** A table after every kind of change, the last of them a restore to before its MERGE. */
async function changedTable(path, properties) {
  const table = await createTable(path, {
    schema,
    partitionBy: ["p"],
    data: rowsFrom(0, 12),
    properties: { ...FEED, ...properties },
  });
  await table.delete({ where: "id IN (1, 3)" });
  await table.update({ where: "id % 4 = 0", set: { p: "'c'", "s.a": "-1" } });
  await table.merge(rowsFrom(10, 5), {
    on: "target.id = source.id",
    whenMatched: [{ update: "*" }],
    whenNotMatched: [{ insert: "*" }],
  });
  await table.overwrite([{ id: 5n, p: "c", s: null }], { where: "id BETWEEN 5 AND 6" });
  await table.restore({ version: 1 });
  await table.optimize();
  await table.restore({ version: 2 });
  return table;
}

const RESTORED = rowsFrom(0, 12)
  .filter(({ id }) => id !== 1n && id !== 3n)
  .map((row) => (row.id % 4n === 0n ? { ...row, p: "c", s: { a: -1 } } : row));

test.each([
  ["rewritten files", {}],
  ["vectors, mapping and in-commit timestamps", { ...VECTORS, ...MAPPED, "delta.enableInCommitTimestamps": "true" }],
])("Spark reads the feed, a restore and what VACUUM leaves, with %s", async (name, properties) => {
  const path = pathFor(name);
  const table = await changedTable(path, properties);
  const [{ rows, error }] = await sparkFeeds([{ path, from: 0, to: (await table.snapshot()).version }]);
  expect(error).toBeUndefined();
  expect(new Set(rows.map((row) => row._change_type)).size).toBe(4);
  expect(bag(await table.changes({ from: 0 }).toArray())).toEqual(bag(rows));
  expect((await table.vacuum(NOW)).files.length).toBeGreaterThan(0);
  expect(bag(await sparkRows(path))).toEqual(bag(RESTORED));
  expect(bag(await deltaRs.rows(path))).toEqual(bag(RESTORED));
});

test("delta-rs reads the feed", async () => {
  const path = pathFor("feed");
  const table = await changedTable(path, {});
  const source = `result = exact_rows(pa.table(deltalake.DeltaTable(input).load_cdf(starting_version=0).read_all()).drop_columns("_commit_timestamp"))`;
  const ours = (await table.changes({ from: 0 }).toArray()).map(({ _commit_timestamp, ...row }) => row);
  expect(bag(ours)).toEqual(bag(await deltaRs.python(source, path)));
});

test("on Spark's own table, RESTORE reports Spark's metrics and VACUUM picks Spark's files", async () => {
  const path = pathFor("spark");
  const t = sparkTable(path);
  await spark.sql([
    `CREATE TABLE ${t} USING delta PARTITIONED BY (p) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.enableChangeDataFeed' = 'true')
     AS SELECT id, if(id % 2 = 0, 'a b%', 'c') AS p FROM range(0, 20, 1, 1)`,
    `DELETE FROM ${t} WHERE id = 2`,
    `UPDATE ${t} SET id = -id WHERE id IN (4, 5)`,
  ]);
  const table = await openTable(path);
  const ours = await table.restore({ version: 1 });
  const back = await table.restore({ version: 2 });
  const [theirs] = await spark.sql(`RESTORE ${t} TO VERSION AS OF 1`);
  const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  expect(
    Object.fromEntries(Object.entries(ours.metrics).map(([name, value]) => [snakeCase(name), BigInt(value)])),
  ).toEqual(theirs);
  const history = await table.history();
  expect(history[2].operationParameters.version).toBe(String(history[0].operationParameters.version));
  const [{ rows }] = await sparkFeeds([{ path, from: 0, to: back.version + 1 }]);
  expect(bag(await table.changes({ from: 0 }).toArray())).toEqual(bag(rows));

  const listed = await spark.sql([
    "SET spark.databricks.delta.retentionDurationCheck.enabled = false",
    `VACUUM ${t} RETAIN 0 HOURS DRY RUN`,
  ]);
  const names = (paths) =>
    paths
      .map((name) => name.split("/").at(-1))
      .filter((name) => /\.(parquet|bin)$/.test(name))
      .sort();
  const { files } = await table.vacuum({ ...NOW, dryRun: true });
  expect(files.length).toBeGreaterThan(3);
  expect(names(files)).toEqual(names(listed.map((row) => row.path)));
});

test("Spark and delta-rs read a conversion of Spark's Parquet files, and skip by its statistics", async () => {
  const path = pathFor("from-spark");
  const write = `
first = spark.sql("""SELECT id, timestamp_micros(id * 1000001) AS at, cast(id / 8 AS decimal(9, 3)) AS price, array(id) AS list,
  if(id = 3, double('NaN'), id) AS x, date_add(date'2026-01-01', int(id % 2)) AS day, element_at(array('a/b %', 'é=', NULL), int(id % 3) + 1) AS p FROM range(0, 12, 1, 1)""")
first.write.partitionBy("day", "p").parquet(input)
first.selectExpr("id + 100 AS id", "named_struct('a', string(id)) AS s", "day", "p").write.mode("append").partitionBy("day", "p").parquet(input)
result = {"rows": exact_rows(spark.read.option("mergeSchema", "true").parquet(input).toArrow())}`;
  const { rows } = await spark.python(write, path);
  const table = await convertToDelta(path, { partitionBy: "day date, p string" });
  expect(rows).toHaveLength(24);
  expect(bag(await table.scan().toArray())).toEqual(bag(rows));
  expect(bag(await sparkRows(path))).toEqual(bag(rows));
  expect(bag(await deltaRs.rows(path))).toEqual(bag(rows));
  const where = "x > 50 OR price = 1.375 OR s.a = '7'";
  const found = await spark.sql(`SELECT id FROM ${sparkTable(path)} WHERE ${where} ORDER BY id`);
  expect(found.map(({ id }) => id)).toEqual([3n, 11n, 107n]);
  expect(await table.count({ where })).toBe(3);
  expect(await (await table.snapshot()).files({ where: "id >= 100" }).toArray()).toHaveLength(6);
});

test("Spark reads a conversion of pyarrow's files, with types that Delta lacks", async () => {
  const path = pathFor("from-arrow");
  const write = `
import pyarrow.parquet as pq
columns = {"small": pa.array([255, 0], pa.uint8()), "big": pa.array([2**64 - 1, 1], pa.uint64()), "at": pa.array([1, -1], pa.timestamp("ms", "UTC")),
  "local": pa.array([1, None], pa.timestamp("us")), "code": pa.array([b"ab", b"cd"], pa.binary(2)), "p": ["é /+", None]}
pq.write_to_dataset(pa.table(columns), input + "/fine", partition_cols=["p"])
pq.write_to_dataset(pa.table({"at": pa.array([1], pa.timestamp("ns"))}), input + "/nanos")
result = None`;
  await deltaRs.python(write, path);
  const table = await convertToDelta(`${path}/fine`, { partitionBy: "p string" });
  const expected = bag([
    {
      small: 255,
      big: "18446744073709551615",
      at: "1970-01-01T00:00:00.001000Z",
      local: "1970-01-01T00:00:00.000001",
      code: Uint8Array.of(97, 98),
      p: "é /+",
    },
    { small: 0, big: "1", at: "1969-12-31T23:59:59.999000Z", local: null, code: Uint8Array.of(99, 100), p: null },
  ]);
  expect(bag(await table.scan().toArray())).toEqual(expected);
  expect(bag(await sparkRows(`${path}/fine`))).toEqual(expected);
  await expect(convertToDelta(`${path}/nanos`)).rejects.toMatchObject({ code: "INVALID_SCHEMA", column: "at" });
});

test("Spark reads and continues a clone with vectors, mapping, clustering and row ids", async () => {
  const [source, path] = [`${pathFor("source")} é 100%`, pathFor("clone")];
  const properties = { ...VECTORS, ...MAPPED, "delta.enableRowTracking": "true" };
  const table = await createTable(source, { schema, clusterBy: ["s.a"], data: rowsFrom(0, 6), properties });
  await table.update({ where: "id = 2", set: { p: "'new'" } });
  await table.renameColumn("p", "q");
  await table.delete({ where: "true" });
  const clone = await table.clone(path, { version: 2 });
  const ids =
    ", _metadata.row_id AS `_metadata.row_id`, _metadata.row_commit_version AS `_metadata.row_commit_version`";
  const expected = await table.scan({ version: 2, rowIds: true }).toArray();
  expect(expected).toHaveLength(6);
  expect(bag(await sparkRows(path, ids))).toEqual(bag(expected));
  const t = sparkTable(path);
  const [detail] = await spark.sql([
    `INSERT INTO ${t} VALUES (50, 'z', NULL)`,
    `DELETE FROM ${t} WHERE id = 4`,
    `DESCRIBE DETAIL ${t}`,
  ]);
  expect(detail.clusteringColumns).toEqual(["s.a"]);
  const rows = await clone.scan({ rowIds: true }).toArray();
  expect(rows.map(({ id }) => Number(id)).sort()).toEqual([0, 1, 2, 3, 5, 50]);
  expect(new Set(rows.map((row) => row["_metadata.row_id"])).size).toBe(6);
});

test("Spark and delta-rs read a partitioned clone", async () => {
  const path = pathFor("clone");
  const table = await createTable(pathFor("source"), { schema, partitionBy: ["p"], data: rowsFrom(0, 6) });
  await (await table.clone(path)).append(rowsFrom(6, 3));
  const expected = bag([...rowsFrom(0, 6), ...rowsFrom(6, 3)]);
  expect(bag(await sparkRows(path))).toEqual(expected);
  expect(bag(await deltaRs.rows(path))).toEqual(expected);
});
