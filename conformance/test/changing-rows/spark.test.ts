import { cp } from "node:fs/promises";
import { createTable, openTable } from "@varve/table";
import { expect, test } from "vitest";
import { deltaRs } from "../../src/delta-rs.ts";
import { spark, sparkTable } from "../../src/spark.ts";
import { scratchTables } from "../interop/support.ts";

const newPath = scratchTables();
const FEED = { "delta.enableChangeDataFeed": "true", "delta.enableRowTracking": "true" };
const LAYOUTS = {
  rewriting: { partitionBy: ["p"], properties: FEED },
  "vectors and mapping": {
    properties: { ...FEED, "delta.enableDeletionVectors": "true", "delta.columnMapping.mode": "name" },
  },
};

const data = Array.from({ length: 12 }, (_, id) => ({
  id,
  p: id % 3 ? "New York" : null,
  v: id % 5 ? id : null,
  s: id % 4 ? { a: id, b: "b" } : null,
}));

/** The same statement for Spark and for Varve. */
const STEPS = [
  [(t) => `DELETE FROM ${t} WHERE v % 7 = 0`, (table) => table.delete({ where: "v % 7 = 0" })],
  [
    (t) => `UPDATE ${t} SET s.a = v, v = s.a + 1 WHERE id IN (1, 2, 4)`,
    (table) => table.update({ set: { "s.a": "v", v: "s.a + 1" }, where: "id IN (1, 2, 4)" }),
  ],
  [
    (
      t,
    ) => `MERGE INTO ${t} target USING (SELECT * FROM VALUES (1L, 0), (2L, 5), (3L, 50), (6L, NULL), (20L, 1), (21L, 0), (NULL, 2) AS given(k, n)) source
      ON id = k AND id <> 3
      WHEN MATCHED AND n = 0 THEN DELETE
      WHEN MATCHED AND n > v THEN UPDATE SET v = v + n, p = 'moved'
      WHEN NOT MATCHED AND n > 0 THEN INSERT (id, v) VALUES (k + 100, n)
      WHEN NOT MATCHED BY SOURCE AND id = 11 THEN DELETE
      WHEN NOT MATCHED BY SOURCE AND v IS NULL THEN UPDATE SET v = -1`,
    (table) =>
      table.merge(
        [
          [1, 0],
          [2, 5],
          [3, 50],
          [6, null],
          [20, 1],
          [21, 0],
          [null, 2],
        ].map(([k, n]) => ({ k, n })),
        {
          sourceSchema: "k long, n int",
          on: "id = k AND id <> 3",
          whenMatched: [
            { where: "n = 0", delete: true },
            { where: "n > v", update: { v: "v + n", p: "'moved'" } },
          ],
          whenNotMatched: [{ where: "n > 0", insert: { id: "k + 100", v: "n" } }],
          whenNotMatchedBySource: [
            { where: "id = 11", delete: true },
            { where: "v IS NULL", update: { v: "-1" } },
          ],
        },
      ),
  ],
  [
    (t) => `MERGE WITH SCHEMA EVOLUTION INTO ${t} target
      USING (SELECT * FROM VALUES (5, named_struct('a', 1, 'c', 2), 'x'), (8, NULL, 'y'), (9, NULL, 'z'), (30, named_struct('a', 3, 'c', 4), NULL) AS given(id, s, extra)) source
      ON target.id = source.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`,
    (table) =>
      table.merge(
        [
          { id: 5, s: { a: 1, c: 2 }, extra: "x" },
          { id: 8, extra: "y" },
          { id: 9, extra: "z" },
          { id: 30, s: { a: 3, c: 4 } },
        ],
        {
          sourceSchema: "id int, s struct<a: int, c: int>, extra string",
          on: "target.id = source.id",
          whenMatched: [{ update: "*" }],
          whenNotMatched: [{ insert: "*" }],
          mergeSchema: true,
        },
      ),
  ],
];

const sorted = (rows) =>
  rows.map((row) => JSON.stringify(row, (_, value) => (typeof value === "bigint" ? Number(value) : value))).sort();

/** What the history says of rows, which does not depend on how files are cut. */
async function rowCounts(path) {
  const history = await (await openTable(path)).history({ limit: STEPS.length });
  const isRowCount = ([name]) => /Rows/.test(name) && !/Copied|Output|SecondScan/.test(name);
  return history.map(({ operation, operationMetrics }) => [
    operation,
    Object.fromEntries(Object.entries(operationMetrics).filter(isRowCount)),
  ]);
}

test.each(Object.keys(LAYOUTS))("DELETE, UPDATE and MERGE do what Spark's do: %s", async (layout) => {
  const [ours, theirs] = [newPath("ours"), newPath("theirs")];
  const table = await createTable(ours, {
    schema: "id int, p string, v int, s struct<a: int, b: string>",
    data,
    ...LAYOUTS[layout],
  });
  await cp(ours, theirs, { recursive: true });
  for (const [, run] of STEPS) await run(table);
  await spark.sql([...STEPS.map(([statement]) => statement(sparkTable(theirs))), "SELECT 1"]);

  const rows = (path) => spark.sql(`SELECT * FROM ${sparkTable(path)}`);
  const expected = sorted(await rows(theirs));
  expect(sorted(await table.scan().toArray())).toEqual(expected);
  expect(sorted(await deltaRs.rows(ours))).toEqual(expected);
  expect(await rowCounts(ours)).toEqual(await rowCounts(theirs));

  // New rows get their ids by how files are cut, so only those of old rows can be compared.
  const tracked = (path) =>
    spark.sql(
      `SELECT *, IF(id < 12, _metadata.row_id, NULL) AS rid, _metadata.row_commit_version FROM ${sparkTable(path)}`,
    );
  expect(sorted(await tracked(ours))).toEqual(sorted(await tracked(theirs)));

  const changes = (path) =>
    spark.sql(`SELECT id, p, v, s.a, _change_type, _commit_version FROM table_changes('${sparkTable(path)}', 1)`);
  expect(sorted(await changes(ours))).toEqual(sorted(await changes(theirs)));
});
