import { deepStrictEqual, ok } from "node:assert";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { featuresOf } from "@varve/delta-protocol";
import { openTable, type Row, verifyTable } from "@varve/table";
import { DOMAIN, FEATURE_LIST, FEATURE_TABLES, type FeatureTable, stepsOf } from "./catalogue.ts";

const byId = (rows: Row[]): Row[] => rows.toSorted((a, b) => Number(a.id) - Number(b.id));

async function checkTable(path: string, feature: string, { finalRow = (row) => row }: FeatureTable): Promise<void> {
  const table = await openTable(path);
  const latest = await table.snapshot();
  ok(new Set<string>(featuresOf(latest.protocol)).has(feature), "the protocol lacks the feature");
  const steps = stepsOf(feature);
  for (const [index, { rows }] of steps.entries()) {
    deepStrictEqual(byId(await table.scan({ version: index + 1, columns: ["id", "city"] }).toArray()), rows);
  }
  deepStrictEqual(byId(await latest.scan().toArray()), steps.at(-1)!.rows.map(finalRow));
  deepStrictEqual((await table.history()).length, latest.version + 1);
  if (feature === "changeDataFeed") {
    const changes = await table.changes({ from: 3 }).toArray();
    deepStrictEqual(
      changes.map(({ id, _change_type }) => [id, _change_type]),
      [[3, "delete"]],
    );
  }
  if (feature === "rowTracking") {
    const rows = byId(await latest.scan({ rowIds: true }).toArray());
    deepStrictEqual(
      rows.map((row) => row["_metadata.row_id"]),
      rows.map(({ id }) => BigInt(Number(id))),
    );
  }
  if (feature === "domainMetadata") deepStrictEqual((await latest.domains()).get(DOMAIN.domain), DOMAIN.configuration);
  const { findings } = await verifyTable(path, { deep: true });
  deepStrictEqual(
    findings.filter(({ severity }) => severity === "error"),
    [],
  );
}

export async function featuresIn(folder: string): Promise<string[]> {
  return JSON.parse(await readFile(join(folder, FEATURE_LIST), "utf8"));
}

/** Opens every version of every table with today's code. Gives what is wrong, by feature. */
export async function checkFeatureTables(folder: string): Promise<Map<string, string>> {
  const problems = new Map<string, string>();
  for (const feature of await featuresIn(folder)) {
    const table = FEATURE_TABLES[feature]!;
    await checkTable(join(folder, feature), feature, table).catch((error) => problems.set(feature, String(error)));
  }
  return problems;
}
