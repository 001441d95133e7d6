import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { columnToValues, parseSchema } from "@varve/columnar";
import { bindExpression, evaluate } from "@varve/expressions";
import { expect, onTestFinished, test } from "vitest";
import { spark, sparkTable } from "../../src/spark.ts";

const COLUMNS = "i int, t int, d date, m decimal(4,1), s string, st struct<a:int,b:string>";
const VALUES = { i: "2.7", t: "'12'", d: "'2020-01-02'", m: "-1.25D", s: "1.50", st: "named_struct('b', 1, 'a', 2L)" };

test("Q2: an assignment converts as it does in Delta's UPDATE", async () => {
  const folder = await mkdtemp(join(tmpdir(), "varve-assignment-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const table = sparkTable(folder);
  const [expected] = await spark.sql([
    `create table ${table} using delta as select r.* from (select cast(null as struct<${COLUMNS}>) as r)`,
    `update ${table} set ${Object.entries(VALUES).map((pair) => pair.join(" = "))}`,
    `select * from ${table}`,
  ]);
  const row = { schema: { fields: [] }, rowCount: 1, columns: [] };
  const actual = parseSchema(COLUMNS).fields.map(({ name, type }) => {
    const bound = bindExpression(VALUES[name], row.schema, { as: type });
    return [name, columnToValues(evaluate(bound, row))[0]];
  });
  expect(Object.fromEntries(actual)).toEqual(expected);
});
