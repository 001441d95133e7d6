import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openSession } from "@varve/sql";
import { createTable, openTable, verifyTable } from "@varve/table";
import { afterAll, expect, test } from "vitest";
import { deltaRs } from "../../src/delta-rs.ts";
import { spark, sparkTable } from "../../src/spark.ts";
import { icebergRows } from "./iceberg.ts";

const root = await mkdtemp(join(tmpdir(), "varve-uniform-"));
afterAll(() => rm(root, { recursive: true, force: true }));

const UNIFORM = { "delta.enableIcebergCompatV2": "true", "delta.universalFormat.enabledFormats": "iceberg" };
const byId = (rows) => rows.toSorted((a, b) => Number(a.id) - Number(b.id));

/** pyiceberg, by the Iceberg metadata, must read what delta-rs reads by the log. */
async function expectSameRows(path: string, result?) {
  const { rows, version } = await icebergRows(path);
  expect(result?.warnings ?? []).toEqual([]);
  expect(version).toBe((await (await openTable(path)).snapshot()).version);
  expect(byId(rows)).toEqual(byId(await deltaRs.rows(path)));
  return rows;
}

test("pyiceberg reads the same rows after appends, row changes, OPTIMIZE and renames", async () => {
  const path = join(root, "all types");
  const schema = `id long not null, n int, f float, d double, price decimal(20,4), ok boolean, name string, raw binary, day date,
    at timestamp, wall timestamp_ntz, place struct<city: string, zip: int>, tags array<struct<k: string, v: array<int>>>, counts map<string, long>`;
  const row = (id: number) => ({
    ...{
      id,
      n: -id,
      f: id / 4,
      d: id / 3,
      price: `${id - 3}.1234`,
      ok: id % 2 === 0,
      name: `né ${"x".repeat(id * 9)}`,
      raw: Uint8Array.of(id),
    },
    ...{
      day: `2026-03-0${(id % 9) + 1}`,
      at: `2026-03-01T00:00:0${id % 9}.000999Z`,
      wall: "1969-12-31T23:59:59.999999",
    },
    ...{ place: { city: "Oslo", zip: id }, tags: [{ k: "a", v: [id, null] }], counts: new Map([["k", id]]) },
  });
  const table = await createTable(path, { schema, properties: UNIFORM });
  await expectSameRows(path, table.creation);
  // pyiceberg reads a null list of structs as an empty one.
  await table.append([row(1), row(2), { id: 3, tags: [] }]);
  expect(await expectSameRows(path, await table.append([row(7), row(8)]))).toHaveLength(5);
  for (const filter of [
    "id = 7",
    "n < -6",
    "price > 3.5000",
    "at >= '2026-03-01T00:00:08.000999+00:00'",
    "day = '2026-03-09'",
    "place.zip = 8",
  ])
    expect([filter, (await icebergRows(path, filter)).files]).toEqual([filter, 1]);
  await expectSameRows(path, await table.delete({ where: "id = 2" }));
  await expectSameRows(path, await table.update({ set: { name: "'new'" }, where: "id = 7" }));
  await expectSameRows(
    path,
    await table.merge([row(8), row(9)], {
      on: "target.id = source.id",
      whenMatched: [{ update: "*" }],
      whenNotMatched: [{ insert: "*" }],
    }),
  );
  await expectSameRows(path, await table.optimize());
  await table.renameColumn("place.city", "town");
  await table.renameColumn("n", "number");
  await table.dropColumns(["raw"]);
  await expectSameRows(path, await table.append([{ id: 10, tags: [], more: [[1n]] }], { mergeSchema: true }));
  await expectSameRows(path, await table.restore({ version: 2 }));
  await table.vacuum({ retention: 0, allowShortRetention: true });
  await expectSameRows(path);
});

test.each([
  ["string", ["a/b=c%20 é", "", null]],
  ["int", [-1, 7, null]],
  ["long", [2n ** 62n, -5n]],
  ["date", ["1969-12-31", "2026-03-01"]],
  ["timestamp", ["2026-03-01T10:00:00.000001Z", null]],
  ["decimal(12,2)", ["-1.28", "1000000.00"]],
  ["boolean", [true, false]],
  ["double", [0.5, -2]],
])("a table partitioned by %s", async (type, values) => {
  const path = join(root, type);
  const data = [...values, ...values].map((key, id) => ({ id, "the key": key }));
  const table = await createTable(path, {
    schema: `id int, \`the key\` ${type}`,
    partitionBy: ["the key"],
    properties: UNIFORM,
    data,
  });
  await expectSameRows(path, await table.delete({ where: "id = 0" }));
  await table.renameColumn("the key", "k");
  await expectSameRows(path, await table.append([{ id: 50, k: values[0] }]));
  const literal = typeof values[0] === "string" ? `'${values[0].replace("Z", "+00:00")}'` : values[0];
  expect((await icebergRows(path, `k = ${literal}`)).rows.map(({ id }) => id).sort()).toEqual([values.length, 50]);
});

test("an existing table is upgraded, to V1 or with deletion vectors and row tracking to V2", async () => {
  const data = Array.from({ length: 6 }, (_, id) => ({ id, part: `p${id % 2}`, list: [id] }));
  const [first, second] = [join(root, "v1"), join(root, "v2")];
  await createTable(first, {
    schema: "id int, part string",
    data: data.map(({ id, part }) => ({ id, part })),
    partitionBy: ["part"],
  });
  const table = await createTable(second, {
    data,
    partitionBy: ["part"],
    properties: { "delta.enableDeletionVectors": "true", "delta.enableRowTracking": "true" },
  });
  await table.delete({ where: "id = 3" });
  const tracked = () => table.scan({ rowIds: true }).toArray().then(byId);
  const before = await tracked();
  await expect(table.setProperties(UNIFORM)).rejects.toMatchObject({ code: "INVALID_PROPERTY" });
  const session = openSession();
  for (const [version, path] of [
    [1, first],
    [2, second],
  ]) {
    await session.execute(
      `REORG TABLE ${sparkTable(path)} APPLY (UPGRADE UNIFORM (ICEBERG_COMPAT_VERSION = ${version}))`,
    );
    expect(await expectSameRows(path)).toHaveLength(7 - version);
    expect(byId(await spark.sql(`SELECT * FROM ${sparkTable(path)}`))).toEqual(byId(await deltaRs.rows(path)));
  }
  expect(await tracked()).toEqual(before);
});

test.each(["Spark", "Varve"])("Spark and Varve take turns on a table that %s made", async (maker) => {
  const path = join(root, maker);
  const name = `uniform_${maker}_${Date.now()}`;
  const columns = "id long, part string, tags map<string, array<int>>";
  if (maker === "Varve") await createTable(path, { schema: columns, partitionBy: ["part"], properties: UNIFORM });
  const properties = Object.entries({ ...UNIFORM, "delta.columnMapping.mode": "name" }).map(
    ([key, value]) => `'${key}' = '${value}'`,
  );
  const definition =
    maker === "Spark" ? `(${columns}) USING delta PARTITIONED BY (part) TBLPROPERTIES (${properties})` : "USING delta";
  await spark.sql([
    `CREATE TABLE ${name} ${definition} LOCATION '${path}'`,
    `INSERT INTO ${name} VALUES (1, 'a', map('k', array(1))), (2, 'b', null)`,
  ]);
  const table = await openTable(path);
  await expectSameRows(
    path,
    await table.append([
      { id: 3, part: "a", tags: new Map([["v", [3]]]) },
      { id: 4, part: "a" },
    ]),
  );
  await spark.sql([`DELETE FROM ${name} WHERE id = 4`, `DROP TABLE ${name}`]);
  // Spark's own metadata of that version names a file that Varve wrote.
  const { version } = await table.snapshot();
  const sparks = (await readdir(join(path, "metadata")))
    .filter((file) => /^\d+-.*json$/.test(file))
    .map((file) => join(path, "metadata", file));
  const versions = await Promise.all(
    sparks.map(async (file) => JSON.parse(await readFile(file, "utf8")).properties["delta-version"]),
  );
  expect(byId((await icebergRows(sparks[versions.indexOf(String(version))])).rows)).toEqual(
    byId(await deltaRs.rows(path)),
  );
  expect(await expectSameRows(path, await table.update({ set: { id: "id * 10" }, where: "id = 1" }))).toHaveLength(3);
  expect((await verifyTable(path, { deep: true })).ok).toBe(true);
  const session = openSession({ tables: { t: path } });
  expect(
    await (await session.execute("SELECT part, sum(id) AS total FROM t GROUP BY part ORDER BY part")).toArray(),
  ).toEqual([
    { part: "a", total: 13n },
    { part: "b", total: 2n },
  ]);
  await session.close();
});
