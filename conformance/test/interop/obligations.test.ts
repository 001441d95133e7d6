import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeParquet } from "@varve/parquet";
import { convertToDelta, createTable, openTable } from "@varve/table";
import { expect, test } from "vitest";
import { spark, sparkTable } from "../../src/spark.ts";
import { scratchTables } from "./support.ts";

const newPath = scratchTables();

function manifestsOf(path) {
  const folder = join(path, "_symlink_format_manifest");
  const names = readdirSync(folder, { recursive: true }).filter((name) => /(^|\/)manifest$/.test(name));
  return new Map(names.map((name) => [name, readFileSync(join(folder, name), "utf8").split("\n").sort()]));
}

test("symlink manifests that Spark began stay what its GENERATE writes", async () => {
  const path = `${newPath("manifests")} é`;
  const generate = `GENERATE symlink_format_manifest FOR TABLE ${sparkTable(path)}`;
  await spark.sql([
    `CREATE TABLE ${sparkTable(path)} USING delta PARTITIONED BY (city, day)
     TBLPROPERTIES ('delta.compatibility.symlinkFormatManifest.enabled' = 'true')
     AS SELECT * FROM VALUES (1, 'Oslo', DATE '2026-01-01'), (2, 'gone', NULL) AS rows(id, city, day)`,
  ]);
  const table = await openTable(path);
  await table.append(["Oslo", "São Paulo/50%", "a:b=c", null].map((city) => ({ id: 3, city, day: "2026-01-01" })));
  await table.delete({ where: "id = 2" });
  const kept = manifestsOf(path);
  expect(kept.size).toBe(4);
  const oslo = join(path, "_symlink_format_manifest/city=Oslo/day=2026-01-01");
  expect(await spark.sql([`SELECT value FROM text.\`${oslo}\``])).toHaveLength(2);
  await spark.sql([generate]);
  expect(kept).toEqual(manifestsOf(path));
});

test("a conversion lists variantShredding if, and only if, a file is shredded", async () => {
  const [shredded, plain] = [newPath("shredded"), newPath("plain")];
  await spark.sql([
    "SET spark.sql.variant.writeShredding.enabled = true",
    "SET spark.sql.variant.forceShreddingSchemaForTest = a int",
    `INSERT OVERWRITE DIRECTORY '${shredded}' USING parquet SELECT named_struct('v', parse_json('{"a":1,"b":2}')) AS s`,
  ]);
  expect((await (await convertToDelta(shredded)).snapshot()).protocol.readerFeatures).toContain("variantShredding");
  expect(await spark.sql([`SELECT to_json(s.v) AS v FROM ${sparkTable(shredded)}`])).toEqual([{ v: '{"a":1,"b":2}' }]);

  const source = await createTable(newPath("source"), {
    schema: "v variant, typed_value int",
    data: [{ v: { a: 1 } }],
  });
  mkdirSync(plain);
  for await (const batch of source.scan()) writeFileSync(join(plain, "a.parquet"), await writeParquet([batch]));
  expect((await (await convertToDelta(plain)).snapshot()).protocol.readerFeatures).toEqual(["variantType"]);
});
