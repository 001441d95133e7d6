import { loadWasm } from "@varve/native";
import { expect, test } from "vitest";
import { CASES, runKit, varveAdapter } from "../src/index.ts";
import { VARVE_BUGS } from "./planted-in-varve.ts";
import { plantedReader, READER_BUGS } from "./planted-readers.ts";

const needing = (feature) => CASES.filter(({ needs }) => needs.includes(feature));

async function* failures(adapter, cases) {
  for await (const result of runKit(adapter, { cases })) if (/refused|wrong/.test(result.status)) yield result;
}

async function allFailures(adapter, cases = CASES) {
  const found = [];
  for await (const { id, detail } of failures(adapter, cases)) found.push(`${id}: ${detail}`);
  return found;
}

/** The first case that an engine loses, which must pass some too: one that cannot run at all proves nothing. */
async function firstLoss(adapter, feature) {
  expect(
    await allFailures(
      adapter,
      CASES.filter(({ id }) => id === "log/no-files"),
    ),
  ).toEqual([]);
  for await (const result of failures(adapter, needing(feature))) return result;
}

test.each(["off", "auto", ...((await loadWasm()).kernels ? ["wasm"] : [])])(
  "Varve passes every case with native: %s",
  async (native) => {
    expect(await allFailures(varveAdapter("varve", native))).toEqual([]);
  },
);

test("the reader passes with no bug", async () => {
  expect(await allFailures(plantedReader("none"))).toEqual([]);
});

test.each(Object.entries(READER_BUGS).flatMap(([feature, bugs]) => bugs.map((bug) => [bug, feature])))(
  "a reader loses a case: %s",
  async (bug, feature) => {
    expect(await firstLoss(plantedReader(bug), feature)).toBeDefined();
  },
);

test.each(Object.entries(VARVE_BUGS))(
  "an engine loses a case, unless its bug is nothing: %s",
  async (bug, [feature, answer]) => {
    const lost = await firstLoss({ name: bug, answer }, feature);
    if (bug.startsWith("nothing")) return expect(lost).toBeUndefined();
    expect(lost?.status).toBe("wrong");
    // That would be a mistake in the planting.
    expect(lost.detail).not.toMatch(/^\w*Error/);
  },
);

test("a reader that ignores vectors passes no case of rows under that name", async () => {
  const cases = needing("deletionVectors").filter(({ asks }) => asks === "rows");
  const lost = (await allFailures(plantedReader("ignores vectors"), cases)).map((line) => line.split(":")[0]);
  expect(lost).toEqual(cases.map(({ id }) => id));
});
