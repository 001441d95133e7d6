import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openParquet } from "@varve/parquet";
import { describe, expect, test } from "vitest";
import { pageCases } from "../../../packages/parquet/test/read/page-cases.ts";
import {
  checkIndexes,
  checkMutations,
  checkSelection,
  writeRandomFile,
} from "../../../packages/parquet/test/read/properties.ts";
import { seeds } from "../../../packages/parquet/test/write/random-files.ts";
import { corpusPath } from "../../src/corpus.ts";
import { backEnds } from "../parquet-write/back-ends.ts";

const folder = join(await corpusPath("parquet-testing"), "data");
const samples = readdirSync(folder)
  .filter((name) => name.endsWith(".parquet") && !/large_string|corrupt/.test(name))
  .map((name) => readFileSync(join(folder, name)));

describe.each(backEnds())("$name", ({ kernels }) => {
  pageCases(kernels);

  test("a selection gives exactly its rows", async () => {
    for (const seed of seeds(200, 1000)) await checkSelection(seed, kernels);
  });

  test("K8: damaged copies of random files are read or refused by name", async () => {
    let refused = 0;
    for (const seed of seeds(60, 1000)) refused += await checkMutations(await writeRandomFile(seed), seed, 30, kernels);
    expect(refused).toBeGreaterThan(500);
  });

  test("K8: damaged copies of other writers' files are read or refused by name", async () => {
    let refused = 0;
    for (const [seed, bytes] of samples.entries()) {
      refused += await checkMutations(bytes, seed, bytes.length > 20_000 ? 8 : 60, kernels);
    }
    expect(refused).toBeGreaterThan(500);
  });
});

test("K7: the bounds and bloom filters of other writers' files never deny a value", async () => {
  let known = 0;
  for (const bytes of samples) known += await checkIndexes(await openParquet(bytes));
  expect(known).toBeGreaterThan(300);
});
