import { readdirSync } from "node:fs";
import { readParquet } from "@varve/parquet";
import { expect, test } from "vitest";
import { file, json, newFolder, newTable, ok, rowsOf, varve } from "./harness.ts";

test("create and alter define a table", async () => {
  const table = newTable();
  const create = ["create", table, "--schema", "id int, `the city` string", "--constraint", "positive=id > 0"];
  await ok(...create);
  expect((await varve(create)).code).not.toBe(0);
  expect(await json(...create, "--if-not-exists")).toMatchObject({ version: 0, committed: false });
  await ok("alter", table, "--add-column", "a int", "--add-column", "b date");
  await ok("alter", table, "--rename-column", "the city=city");
  await ok("alter", table, "--drop-column", "a");
  await ok("alter", table, "ALTER COLUMN id SET NOT NULL");
  await ok("alter", table, "--property", "owner=ops");
  expect(await json("describe", table)).toMatchObject({
    version: 5,
    schema: "id int not null, city string, b date",
    properties: { owner: "ops", "delta.constraints.positive": "id > 0" },
  });
  for (const flags of [[], ["--drop-column", "b", "--property", "a=b"]])
    expect((await varve(["alter", table, ...flags])).code).toBe(2);
});

test.each(["false", "true"])("a dry run counts, and stores nothing, with deletion vectors %s", async (vectors) => {
  const table = newFolder();
  await ok(
    "write",
    table,
    file("a.csv", "id,n\n1,1\n2,2\n3,3\n"),
    "--property",
    `delta.enableDeletionVectors=${vectors}`,
  );
  const before = readdirSync(table, { recursive: true });
  const source = file("b.csv", "id,n\n3,0\n4,0\n5,0\n");
  expect(await ok("delete", table, "--where", "id > 1", "--dry-run")).toMatch(/^Would delete 2 rows/);
  expect(await ok("update", table, "--set", "n=0", "--where", "id = 1", "--dry-run")).toMatch(/^Would update 1 row/);
  expect(await json("merge", table, source, "--on", "target.id = source.id", "--dry-run")).toMatchObject({
    committed: false,
    metrics: { numTargetRowsUpdated: 1, numTargetRowsInserted: 2 },
  });
  expect(readdirSync(table, { recursive: true })).toEqual(before);
});

test("a scan and a query are exported as Parquet", async () => {
  const table = newTable();
  await ok("write", table, file("a.csv", "id,city\n1,Oslo\n2,Cork\n"));
  for (const command of [
    ["scan", table, "--where", "id = 2"],
    ["sql", "SELECT * FROM t WHERE id = 2", "--table", `t=${table}`],
  ])
    expect(await readParquet((await varve([...command, "--format", "parquet"])).bytes)).toEqual([
      { id: 2n, city: "Cork" },
    ]);
});

test("sql takes a dialect and a transaction", async () => {
  const table = newTable();
  const day = "SELECT dayofweek(DATE '2026-03-01') AS n";
  expect([await json("sql", day), await json("sql", day, "--dialect", "duckdb")]).toEqual([[{ n: 1 }], [{ n: 0 }]]);
  await ok("create", table, "--schema", "id int");
  for (let round = 0; round < 2; round++)
    await ok("sql", "INSERT INTO t VALUES (1)", "--table", `t=${table}`, "--txn", "job:1");
  expect(await rowsOf(table)).toEqual([{ id: 1 }]);
});
