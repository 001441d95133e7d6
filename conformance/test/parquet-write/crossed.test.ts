import { expect, test } from "vitest";
import { randomFile, seeds } from "../../../packages/parquet/test/write/random-files.ts";
import { expectRoundTrip } from "../../../packages/parquet/test/write/round-trip.ts";
import { backEnds } from "./back-ends.ts";

const all = backEnds().map(({ kernels }) => kernels);

test.each(seeds(200, 1000))("each back end reads what each writes, with the same statistics, seed %i", async (seed) => {
  const input = randomFile(seed);
  const statistics = [];
  for (const kernels of all) {
    const { metadata } = await expectRoundTrip(input, kernels, all);
    statistics.push(metadata.rowGroups.map((group) => group.columns.map((chunk) => chunk.metaData?.statistics)));
  }
  for (const other of statistics.slice(1)) expect(other).toEqual(statistics[0]);
});
