import { rmSync } from "node:fs";
import { join } from "node:path";
import { supportedFeatures } from "@varve/delta-protocol";
import { createTable } from "@varve/table";
import { expect, test } from "vitest";
import { repositoryRoot } from "../../src/cache.ts";
import { FEATURE_TABLES } from "../../src/old-tables/catalogue.ts";
import { checkFeatureTables, featuresIn } from "../../src/old-tables/check.ts";
import { writeFeatureTables } from "../../src/old-tables/write.ts";
import { run } from "../../src/run.ts";
import { actionsOf, scratchTables } from "./support.ts";

const newPath = scratchTables();
const cwd = repositoryRoot;

/** Every release that the checkout knows, or else its last commit, unless VARVE_OLD_COMMITS names others. */
async function oldCommits() {
  const tags = async () => (await run("git", ["tag", "--list", "v*"], { cwd })).trim() || "HEAD";
  return (process.env.VARVE_OLD_COMMITS ?? (await tags())).split(/\s+/).filter(Boolean);
}

test("every feature has a table", () => {
  expect(Object.keys(FEATURE_TABLES).sort()).toEqual(supportedFeatures().sort());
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

for (const commit of await oldCommits()) {
  test(`tables written by ${commit} open whole`, async () => {
    const folder = newPath(commit);
    const script = ["--conditions=@varve/source", "--import=tsx", "conformance/src/bin/old-tables.ts"];
    await run(process.execPath, [...script, "write", commit, folder], { cwd });
    expect(await checkFeatureTables(folder)).toEqual(new Map());
  });
}
