import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openSession } from "@varve/sql";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sparkTable } from "../../src/spark.ts";
import { type Answer, linesOf, sparkAnswers, varveAnswer } from "../../src/sql/referee.ts";
import { TPCH_TABLES, tpchFiles, tpchQueries } from "../../src/sql/tpch.ts";

const folder = mkdtempSync(join(tmpdir(), "varve-tpch-"));
const session = openSession({
  tables: Object.fromEntries(TPCH_TABLES.map((name) => [name, join(folder, name)])),
  fsync: false,
});
let queries: string[];
let expected: Answer[];

beforeAll(async () => {
  // The least scale at which every query gives rows.
  const files = await tpchFiles(0.05);
  for (const name of TPCH_TABLES)
    await session.execute(`CREATE TABLE ${name} AS SELECT * FROM parquet.\`${join(files, name)}.parquet\``);
  queries = await tpchQueries();
  const views = TPCH_TABLES.map(
    (name) => `CREATE TEMPORARY VIEW ${name} AS SELECT * FROM ${sparkTable(join(folder, name))}`,
  );
  expected = await sparkAnswers(views, queries);
}, 600_000);

afterAll(async () => {
  await session.close();
  rmSync(folder, { recursive: true });
});

test.each(Array.from({ length: 22 }, (_, at) => at + 1))("TPC-H query %i gives Spark's answer", async (number) => {
  const [ours, theirs] = [await varveAnswer(session, queries[number - 1]), expected[number - 1]];
  expect(theirs.rows.length).toBeGreaterThan(0);
  expect(linesOf(ours, true)).toEqual(linesOf(theirs, true));
  expect(ours.names).toEqual(theirs.names);
});
