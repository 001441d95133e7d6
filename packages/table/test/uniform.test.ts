import { expect, test } from "vitest";
import { failure, intercept, memoryTable, range } from "./helpers.ts";

const DAY = 86_400_000;
const properties = { "delta.enableIcebergCompatV2": "true", "delta.universalFormat.enabledFormats": "iceberg" };
const text = async (store, name) => new TextDecoder().decode(await store.get(`t/metadata/${name}`));

async function current(store) {
  const metadata = JSON.parse(await text(store, `v${await text(store, "version-hint.text")}.metadata.json`));
  const { summary } = metadata.snapshots[0];
  return {
    version: Number(metadata.properties["delta-version"]),
    files: Number(summary["total-data-files"]),
    rows: Number(summary["total-records"]),
  };
}

test("a commit to a table of many files rewrites one manifest", async () => {
  const { table, store, open } = await memoryTable({ schema: "id int, part int", partitionBy: ["part"], properties });
  const transaction = await table.transaction();
  const key = transaction.snapshot.schema.fields[1].metadata.get("delta.columnMapping.physicalName");
  const file = (at) => ({
    path: `f${at}.parquet`,
    size: 1,
    modificationTime: 0,
    stats: '{"numRecords":2}',
    partitionValues: new Map([[key, String(at)]]),
  });
  transaction.addFiles(range(5000, file));
  await transaction.commit({ operation: "WRITE" });
  const touched = [];
  const watched = await open({
    storage: intercept(store, (method, [name], proceed) => {
      if (/m0\.avro$/.test(name)) touched.push(method);
      return proceed();
    }),
  });
  await watched.delete({ where: "part = 17" });
  expect(touched).toEqual(["get", "put"]);
  expect(await current(store)).toEqual({ version: 2, files: 4999, rows: 9998 });
});

test("a conversion that fails is a warning, and the next commit catches up", async () => {
  const { table, store, open } = await memoryTable({ data: [{ id: 1 }, { id: 2 }], properties });
  const refusing = (method, [key], proceed) =>
    method === "put" && key.endsWith(".metadata.json") ? Promise.reject(new Error("full")) : proceed();
  const broken = await open({ storage: intercept(store, refusing) });
  expect((await broken.append([{ id: 3 }])).warnings).toEqual([failure("ICEBERG_FAILED", { version: 1 })]);
  await broken.delete({ where: "id = 3 OR id = 1" });
  await expect(broken.vacuum({ retention: 0, allowShortRetention: true })).rejects.toThrow("full");
  expect((await current(store)).version).toBe(0);
  await table.append([{ id: 4 }]);
  expect(await current(store)).toEqual({ version: 3, files: 2, rows: 2 });
});

test.each(["m0.avro", "snap", "metadata.json"])("a damaged %s is not built on", async (part) => {
  const { table, store, keys } = await memoryTable({ data: [{ id: 1 }], properties });
  for (const key of await keys("t/metadata/"))
    if (key.includes(part)) await store.put(key, (await store.get(key)).subarray(0, -20));
  expect((await table.append([{ id: 2 }])).warnings).toEqual([]);
  expect(await current(store)).toEqual({ version: 1, files: 2, rows: 2 });
});

test("racing writers leave the hint at the latest version", async () => {
  const { store, open } = await memoryTable({ schema: "id int", properties });
  await Promise.all(range(12, async (id) => (await open()).append([{ id }])));
  expect(await current(store)).toEqual({ version: 12, files: 12, rows: 12 });
});

test("VACUUM takes only Varve's own Iceberg files that no reader within the retention needs", async () => {
  const { table, store, clock, keys } = await memoryTable({ data: [{ id: 0 }], properties });
  await store.put("t/metadata/00000-spark.metadata.json", Uint8Array.of(1));
  await table.append([{ id: 1 }]);
  clock.time += 8 * DAY;
  await table.append([{ id: 2 }]);
  const { files } = await table.vacuum();
  expect(files.map((name) => /v0\.metadata|snap-0|m0/.exec(name)?.[0]).sort()).toEqual(["m0", "snap-0", "v0.metadata"]);
  expect(await keys("t/metadata/")).toHaveLength(8);
});

test.each([
  ["a variant", { schema: "v variant" }, "INVALID_SCHEMA"],
  ["a list in V1", { schema: "v array<int>", properties: { "delta.enableIcebergCompatV1": "true" } }, "INVALID_SCHEMA"],
  ["UniForm alone", { properties: { "delta.universalFormat.enabledFormats": "iceberg" } }, "INVALID_PROPERTY"],
  ["vectors", { properties: { ...properties, "delta.enableDeletionVectors": "true" } }, "INVALID_PROPERTY"],
  ["Hudi", { properties: { "delta.universalFormat.enabledFormats": "hudi" } }, "UNSUPPORTED_FEATURE"],
])("%s is refused", async (_, definition, code) => {
  await expect(memoryTable({ schema: "id int", properties, ...definition })).rejects.toEqual(failure(code));
});

test("only the widenings and layouts that Iceberg has are taken", async () => {
  const { table } = await memoryTable({
    schema: "id int, a int, b int",
    partitionBy: ["a"],
    properties: { ...properties, "delta.enableTypeWidening": "true" },
  });
  await expect(table.alterColumn("id", { type: "double" })).rejects.toEqual(failure("INVALID_SCHEMA"));
  await expect(table.overwrite([{ id: 1, a: 1, b: 1 }], { overwriteSchema: true, partitionBy: ["b"] })).rejects.toEqual(
    failure("INVALID_SCHEMA"),
  );
  expect(await table.alterColumn("id", { type: "long" })).toMatchObject({ version: 1, warnings: [] });
});

test("a table that leaves UniForm sends no reader to its old rows", async () => {
  const { table, keys } = await memoryTable({ schema: "id int", data: [{ id: 1 }] });
  await table.setProperties(properties);
  expect(await keys()).toContain("t/metadata/version-hint.text");
  await table.restore({ version: 0 });
  expect(await keys()).not.toContain("t/metadata/version-hint.text");
});
