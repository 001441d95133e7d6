import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createTable, openTable, writeFiles } from "@varve/table";
import { describe, expect, test } from "vitest";
import { deltaRs } from "../../src/delta-rs.ts";
import { spark } from "../../src/spark.ts";
import { sparkQueries, sparkRun, sparkState } from "./spark-table.ts";
import { actionsOf, byId, logFile, range, scratchTables } from "./support.ts";

const newPath = scratchTables();
const row = (id) => ({ id, city: id % 2 ? "New York" : "São Paulo/50%" });
const rowsOf = (...ids) => ids.map(row);
const SCHEMA = "id int, city string";
const MODERN = {
  "delta.enableDeletionVectors": "true",
  "delta.enableRowTracking": "true",
  "delta.enableInCommitTimestamps": "true",
  "delta.columnMapping.mode": "name",
};

/** Versions 0 to 3, with vectors where they are enabled, and an application's progress. Rows 1 and 3 to 7 remain. */
async function history(properties) {
  const path = newPath("log");
  const table = await createTable(path, { schema: SCHEMA, partitionBy: ["city"], data: range(6, row), properties });
  await table.delete({ where: "id = 0" });
  await table.append(rowsOf(6, 7), { txn: { appId: "loader", version: 5 } });
  await table.delete({ where: "id = 2" });
  return { path, table, rows: rowsOf(1, 3, 4, 5, 6, 7) };
}

function removeLogBefore(path, version) {
  for (const name of readdirSync(join(path, "_delta_log"))) {
    const [, digits, kind] = /^\.?(\d{20})\.(json|crc)/.exec(name) ?? [];
    // The version's own checksum goes too, so that the checkpoint alone must say what the table is.
    if (Number(digits) < version || (Number(digits) === version && kind === "crc"))
      rmSync(join(path, "_delta_log", name));
  }
}

const idempotentInsert = (id, version) => [
  "SET spark.databricks.delta.write.txnAppId = loader",
  `SET spark.databricks.delta.write.txnVersion = ${version}`,
  `INSERT INTO $t VALUES (${id}, '${row(id).city}')`,
];

describe.each([
  ["classic", {}],
  ["V2", { ...MODERN, "delta.checkpointPolicy": "v2" }],
])("%s checkpoints", (_, properties) => {
  test("L4 L5 C6: each engine goes on from the other's, once the JSON before it is gone", async () => {
    const { path, table, rows } = await history({ ...properties, "delta.checkpointInterval": "4" });
    await table.checkpoint();
    removeLogBefore(path, 3);
    const seen = await sparkState(path);
    expect(seen.logFiles).toEqual([expect.stringMatching(/^0+3\.checkpoint\./)]);
    expect(byId(seen.rows)).toEqual(rows);
    expect(byId(await deltaRs.rows(path))).toEqual(rows);

    await sparkRun(path, [...idempotentInsert(99, 5), ...idempotentInsert(8, 6)]);
    removeLogBefore(path, 4);
    const reopened = await openTable(path);
    expect(await reopened.append(rowsOf(99), { txn: { appId: "loader", version: 6 } })).toMatchObject({
      committed: false,
      version: 4,
    });
    await reopened.delete({ where: "id = 4" });
    await reopened.checkpoint();
    removeLogBefore(path, 5);
    const last = await sparkState(path);
    expect(last.logFiles).toEqual([expect.stringMatching(/^0+5\.checkpoint\./)]);
    expect(byId(last.rows)).toEqual(rowsOf(1, 3, 5, 6, 7, 8));

    // Hadoop checks a local file against the hidden checksum that it left beside it.
    const readHint = `
path = spark._jvm.org.apache.hadoop.fs.Path(input)
stream = path.getFileSystem(spark._jsc.hadoopConfiguration()).open(path)
result = bytes(stream.readAllBytes()).decode()
stream.close()`;
    const hint = await spark.python(readHint, join(path, "_delta_log", "_last_checkpoint"));
    expect(JSON.parse(hint).version).toBe(5);
  });
});

test("Spark goes on from a log that Varve has cleaned up, and from files that workers wrote", async () => {
  const { path, rows } = await history({ "delta.logRetentionDuration": "1 day" });
  const table = await openTable(path, { environment: { now: () => Date.now() + 3 * 86_400_000 } });
  await table.checkpoint();
  await table.cleanupLog();
  expect(existsSync(logFile(path, 2))).toBe(false);
  const plan = await (await table.snapshot()).writePlan();
  await table.commitFiles(await Promise.all([8, 9].map((id, task) => writeFiles(plan, rowsOf(id), { task }))));
  expect(byId((await sparkState(path)).rows)).toEqual([...rows, ...rowsOf(8, 9)]);
  await sparkRun(path, "DELETE FROM $t WHERE id IN (1, 8)");
  expect(byId(await table.scan().toArray())).toEqual([...rows.slice(1), row(9)]);
});

test("Spark builds a version from Varve's compacted log", async () => {
  const { path, table, rows } = await history(MODERN);
  await table.append(rowsOf(8));
  await table.compactLog({ from: 1, to: 3 });
  const seen = await sparkState(path);
  expect(seen.logFiles).toContain(basename(logFile(path, 1, `${"3".padStart(20, "0")}.compacted.json`)));
  expect(seen.hasChecksum).toBe(true);
  expect(byId(seen.rows)).toEqual([...rows, row(8)]);
});

test("C8: the validation that Varve's checksums pass does reject a false one", async () => {
  const { path } = await history({});
  const file = logFile(path, 3, "crc");
  const checksum = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(file, JSON.stringify({ ...checksum, tableSizeBytes: checksum.tableSizeBytes + 1 }));
  await expect(sparkState(path)).rejects.toThrow(/Table size/);
});

test("V1: VACUUM picks the files that Spark's picks, and Spark reads what is left", async () => {
  const { path, table, rows } = await history({
    ...MODERN,
    "delta.columnMapping.mode": "none",
    "delta.enableChangeDataFeed": "true",
    "delta.deletedFileRetentionDuration": "0 seconds",
    "delta.feature.vacuumProtocolCheck": "supported",
  });
  await sparkRun(path, "DELETE FROM $t WHERE id IN (4, 3, 7)");
  const { dryRun } = await sparkQueries(path, { dryRun: "VACUUM $t DRY RUN" });
  const { files } = await table.vacuum();
  const names = (paths) => paths.map((file) => basename(file)).filter((name) => /\.(parquet|bin)$/.test(name));
  expect(names(files).length).toBeGreaterThan(3);
  expect(names(files).sort()).toEqual(names(dryRun.map((entry) => entry.path)).sort());
  expect(byId((await sparkState(path)).rows)).toEqual(rows.filter(({ id }) => ![3, 4, 7].includes(id)));

  await table.delete({ where: "id = 1" });
  await sparkRun(path, "VACUUM $t");
  expect(byId(await table.scan().toArray())).toEqual(rowsOf(5, 6));
});

test("P2: each engine changes the other's shallow clone, and the source stays as it was", async () => {
  const { path, table, rows } = await history(MODERN);
  const [ours, theirs] = [newPath("clone"), newPath("clone")];
  const clone = await table.clone(ours);
  await sparkRun(ours, "DELETE FROM $t WHERE id IN (4, 7)");
  await sparkRun(path, `CREATE TABLE delta.\`${theirs}\` SHALLOW CLONE $t`);
  await (await openTable(theirs)).delete({ where: "id IN (4, 7)" });
  expect(byId(await clone.scan().toArray())).toEqual(rowsOf(1, 3, 5, 6));
  expect(byId((await sparkState(theirs)).rows)).toEqual(rowsOf(1, 3, 5, 6));
  expect(byId(await table.scan().toArray())).toEqual(rows);
});

test("M8: each engine enforces an invariant, and Spark's checkpoint keeps a domain that it does not know", async () => {
  const path = newPath("invariant");
  const metadata = new Map([["delta.invariants", '{"expression":{"expression":"id < 10"}}']]);
  const table = await createTable(path, {
    schema: { fields: [{ name: "id", type: { kind: "int32" }, nullable: true, metadata }] },
    properties: { "delta.feature.domainMetadata": "supported", "delta.checkpointInterval": "2" },
  });
  const transaction = await table.transaction();
  transaction.stage({ domainMetadata: { domain: "app.cursor", configuration: "17", removed: false } });
  await transaction.commit({ operation: "Manual Update" });
  await expect(table.append([{ id: 10 }])).rejects.toMatchObject({ code: "CONSTRAINT_VIOLATION" });
  await expect(sparkRun(path, "INSERT INTO $t VALUES (10)")).rejects.toThrow(/id < 10/);
  await sparkRun(path, "INSERT INTO $t VALUES (9)");
  removeLogBefore(path, 2);
  expect(await (await (await openTable(path)).snapshot()).domains()).toEqual(new Map([["app.cursor", "17"]]));
});

test("Varve reads and rewrites Spark's shredded variants", async () => {
  const path = newPath("shredded");
  const values = [{ a: 1, b: "x" }, { a: "other", c: [1] }, 7, { a: 4 }];
  await sparkRun(path, [
    "SET spark.sql.variant.writeShredding.enabled = true",
    "SET spark.sql.variant.forceShreddingSchemaForTest = a int, b string",
    "CREATE TABLE $t (id int, v variant) USING delta TBLPROPERTIES ('delta.enableVariantShredding' = 'true')",
    `INSERT INTO $t SELECT /*+ COALESCE(1) */ id, parse_json(v) FROM VALUES ${values.map((v, id) => `(${id}, '${JSON.stringify(v)}')`)} AS v(id, v)`,
  ]);
  expect(readFileSync(join(path, actionsOf(path, 1, "add")[0].path), "latin1")).toContain("typed_value");
  await (await openTable(path)).delete({ where: "id = 3" });
  const seen = await sparkState(path, "SELECT to_json(v) AS v FROM $t ORDER BY id");
  expect(seen.rows.map(({ v }) => JSON.parse(v))).toEqual(values.slice(0, 3));
});
