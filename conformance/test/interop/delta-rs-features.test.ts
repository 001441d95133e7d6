import { readFileSync } from "node:fs";
import { join } from "node:path";
import { supportedFeatures } from "@varve/delta-protocol";
import { createTable, openTable } from "@varve/table";
import { beforeAll, expect, test } from "vitest";
import { repositoryRoot } from "../../src/cache.ts";
import { deltaRs } from "../../src/delta-rs.ts";
import { FEATURE_TABLES, stepsOf } from "../../src/old-tables/catalogue.ts";
import { writeFeatureTables } from "../../src/old-tables/write.ts";
import { byId, scratchTables } from "./support.ts";

const folder = scratchTables()("features");
beforeAll(() => writeFeatureTables({ createTable, supportedFeatures }, folder));

/** The cells under "delta-rs reads" and "delta-rs appends" in a feature's row of the docs. */
function documented(feature) {
  const page = readFileSync(join(repositoryRoot, "docs", "features.md"), "utf8").split("\n");
  const cells = (line) => line.split("|").map((cell) => cell.trim());
  const header = cells(page.find((line) => line.includes("| delta-rs reads")));
  const row = cells(page.find((line) => line.startsWith(`| \`${feature}\``)));
  return ["reads", "appends"].map((verb) => row[header.indexOf(`delta-rs ${verb}`)].split(/\W/)[0]);
}

/** An engine may refuse a feature, as long as it names that as the reason. */
function refusal(error) {
  if (!/unsupported|not supported/i.test(error.message)) throw error;
  return "no";
}

const APPEND_A_COPY = `
table = deltalake.DeltaTable(input)
deltalake.write_deltalake(table, query(table, "SELECT * FROM t WHERE id = 1"), mode="append")`;

test.each(Object.keys(FEATURE_TABLES))("delta-rs treats Varve's %s table as the docs say", async (feature) => {
  const path = join(folder, feature);
  const rows = stepsOf(feature)
    .at(-1)
    .rows.map(FEATURE_TABLES[feature].finalRow ?? ((row) => row));
  const comparable = (found) =>
    byId(found).map((row) => (feature === "variantType" ? { ...row, extra: !row.extra } : row));
  const reads = await deltaRs.rows(path).then((found) => {
    expect(comparable(found)).toEqual(comparable(rows));
    return "yes";
  }, refusal);
  const appends = await deltaRs.python(APPEND_A_COPY, path).then(async () => {
    expect(byId(await (await openTable(path)).scan().toArray())).toEqual(byId([...rows, rows[1]]));
    return "yes";
  }, refusal);
  expect([reads, appends]).toEqual(documented(feature));
});
