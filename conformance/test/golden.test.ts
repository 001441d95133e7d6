import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CASES, featureTable, varveAdapter } from "@varve/kit";
import { loadNative } from "@varve/native";
import { expect, test } from "vitest";
import { repositoryRoot } from "../src/cache.ts";
import { casesOf, corpusTables } from "../src/kit/cases.ts";
import { runCase } from "../src/kit/judge.ts";

const tables = await corpusTables();
const withAddon = process.env.CI === "true" || loadNative().kernels !== undefined;
const adapters = [
  varveAdapter("varve-typescript", "off"),
  ...(withAddon ? [varveAdapter("varve-native", "require")] : []),
];

test("the corpus is whole", () => {
  const inSet = (set) => tables.filter(({ id }) => id.startsWith(`${set}/`));
  expect(inSet("delta-rs")).toHaveLength(50);
  // One archive, hive, holds several tables.
  expect(new Set(inSet("kernel-golden").map(({ id }) => id.split("/")[1])).size).toBe(89);
  expect(inSet("kernel-data").map(({ id }) => id)).toContain("kernel-data/300k-add-files-100-col-partitioned");
});

test("the docs' table counts the cases that there are", async () => {
  const passed = [];
  for (const table of tables) for (const found of await casesOf(table)) passed.push({ ...found, status: "passed" });
  const results = ["varve-native", "varve-typescript"].flatMap((engine) =>
    passed.map((found) => ({ ...found, engine })),
  );
  const page = readFileSync(join(repositoryRoot, "docs", "conformance.md"), "utf8");
  const made = CASES.map(({ needs }) => ({ engine: "varve", features: needs, status: "passed" }));
  for (const line of [results, made].flatMap((own) => featureTable(own).split("\n"))) expect(page).toContain(line);
});

for (const table of tables) {
  test(table.id, async () => {
    const cases = await casesOf(table);
    expect(cases.length).toBeGreaterThan(0);
    const failures = [];
    for (const adapter of adapters) {
      for (const found of cases) {
        const { status, engine, id, detail } = await runCase(adapter, found);
        if (status !== "passed") failures.push(`${engine}, ${id}: ${status}: ${detail}`);
      }
    }
    expect(failures).toEqual([]);
  });
}
