import { rmSync } from "node:fs";
import { join } from "node:path";
import { supportedFeatures } from "@varve/delta-protocol";
import { mirror } from "@varve/sql";
import { createTable, openTable, verifyTable } from "@varve/table";
import { describe, expect, test } from "vitest";
import { repositoryRoot } from "../../src/cache.ts";
import { FEATURE_TABLES } from "../../src/old-tables/catalogue.ts";
import { checkFeatureTables, featuresIn } from "../../src/old-tables/check.ts";
import { writeFeatureTables } from "../../src/old-tables/write.ts";
import { python } from "../../src/python.ts";
import { packageAt, RELEASES } from "../../src/releases.ts";
import { run } from "../../src/run.ts";
import { actionsOf, scratchTables } from "../interop/support.ts";

const newPath = scratchTables();
const cwd = repositoryRoot;

const script = ["--conditions=@varve/source", "--import=tsx"];

test("every feature has a table", () => {
  // A managed table is more than its folder, so the tests of catalogs cover it.
  expect([...Object.keys(FEATURE_TABLES), "catalogManaged"].sort()).toEqual(supportedFeatures().sort());
});

test("today's tables open whole, and the check notices one that does not", async () => {
  const folder = newPath("today");
  await writeFeatureTables({ createTable, supportedFeatures }, folder);
  expect(await checkFeatureTables(folder)).toEqual(new Map());
  const table = join(folder, "rowTracking");
  rmSync(join(table, actionsOf(table, 3, "remove")[0].path));
  expect([...(await checkFeatureTables(folder)).keys()]).toEqual(["rowTracking"]);
});

test("a Varve that lacks a later feature is not asked for its table", async () => {
  const folder = newPath("older");
  await writeFeatureTables({ createTable, supportedFeatures: () => ["appendOnly"] }, folder);
  expect([await featuresIn(folder), await checkFeatureTables(folder)]).toEqual([["appendOnly"], new Map()]);
});

describe.each(Object.entries(RELEASES))("release %s", (release, commit) => {
  test("its tables open whole, and take further writes", async () => {
    const folder = newPath(release);
    await run(process.execPath, [...script, "conformance/src/bin/old-tables.ts", "write", commit, folder], { cwd });
    expect(await checkFeatureTables(folder)).toEqual(new Map());
    for (const feature of await featuresIn(folder)) {
      const table = await openTable(join(folder, feature), { fsync: false });
      const before = await table.count();
      await table.append([{ id: 9 }]);
      await table.optimize();
      await table.checkpoint();
      await table.vacuum();
      expect([feature, await table.count()]).toEqual([feature, before + 1]);
      expect((await verifyTable(table.location, { deep: true })).ok).toBe(true);
    }
  });

  test("its mirror goes on from where it was", async () => {
    const [location, into] = [newPath(`${release}-mirrored`), newPath(`${release}.duckdb`)];
    const program = `
      const { createTable } = await import(${JSON.stringify(await packageAt(commit, "table"))});
      const { mirror } = await import(${JSON.stringify(await packageAt(commit, "sql"))});
      const data = [1, 2, 3].map((id) => ({ id, price: id + ".50", tags: ["t" + id] }));
      const schema = "id int, price decimal(6,2), tags array<string>";
      await mirror(await createTable(${JSON.stringify(location)}, { schema, data }), { into: ${JSON.stringify(into)}, name: "copy" });`;
    await run(process.execPath, [...script, "--input-type=module", "-e", program], { cwd });
    const table = await openTable(location);
    await table.delete({ where: "id = 2" });
    await table.append([{ id: 4, price: "4.50", tags: [] }]);
    const sync = await mirror(table, { into, name: "copy" });
    expect(sync).toMatchObject({ version: 2, rows: 3 });
    expect(sync.mode).not.toBe("copy");
    const read = `
import duckdb
result = duckdb.connect(input, read_only=True).sql("SELECT id, price::VARCHAR, tags FROM copy ORDER BY id").fetchall()`;
    expect(await python(read, into)).toEqual([
      [1, "1.50", ["t1"]],
      [3, "3.50", ["t3"]],
      [4, "4.50", []],
    ]);
  });
});
