import { expect, test } from "vitest";
import { openParquet } from "../../src/index.ts";
import { seeds } from "../write/random-files.ts";
import { checkIndexes, checkMutations, checkSelection, writeRandomFile } from "./properties.ts";

test("a selection gives exactly its rows", async () => {
  for (const seed of seeds(40)) await checkSelection(seed, undefined);
});

test("K7: bounds and bloom filters never deny a value", async () => {
  let known = 0;
  for (const seed of seeds(25)) known += await checkIndexes(await openParquet(await writeRandomFile(seed)));
  expect(known).toBeGreaterThan(100);
});

test("K8: a damaged file is read or refused by name", async () => {
  let refused = 0;
  for (const seed of seeds(10)) refused += await checkMutations(await writeRandomFile(seed), seed, 20, undefined);
  expect(refused).toBeGreaterThan(50);
});
