import fc from "fast-check";
import { expect, test } from "vitest";
import { Curve, cutFiles, RankBuckets, sortKeys, stringColumn } from "../src/index.ts";

test("keys sort stably, and files end within a third of their target", () => {
  const word = fc.oneof(fc.nat(3), fc.nat(2 ** 32 - 1));
  const rows = fc.array(fc.oneof(fc.constant([7, 7]), fc.tuple(word, word)), { maxLength: 300, size: "max" });
  fc.assert(
    fc.property(rows, fc.integer({ min: 1, max: 60 }), (pairs, target) => {
      const keys = [0, 1].map((i) => Uint32Array.from(pairs, (pair) => pair[i]));
      const order = sortKeys(keys);
      expect([...order]).toEqual(
        [...pairs.keys()].sort((a, b) => pairs[a][0] - pairs[b][0] || pairs[a][1] - pairs[b][1]),
      );
      const ends = cutFiles(keys, order, target);
      expect(ends.at(-1) ?? 0).toBe(pairs.length);
      for (const size of ends.map((end, i) => end - (ends[i - 1] ?? 0))) {
        expect(size).toBeGreaterThanOrEqual(Math.min(pairs.length, (target * 2) / 3));
        expect(size).toBeLessThanOrEqual(Math.ceil((target * 4) / 3));
      }
    }),
    { seed: 4, numRuns: 300 },
  );
});

test("files end where the highest bits change, and equal keys are cut evenly", () => {
  const cut = (words, target) => cutFiles([words], sortKeys([words]), target);
  expect(
    cut(
      Uint32Array.from({ length: 256 }, (_, row) => row),
      75,
    ),
  ).toEqual([64, 128, 192, 256]);
  expect(cut(new Uint32Array(300), 100)).toEqual([100, 200, 300]);
});

const ROWS = 1_000_000;
const SPAN = 200_000_000;
const names = [...Array.from({ length: 22 }, (_, i) => `chr${i + 1}`), "chrX", "chrY"].sort();

let state = 1;
function random() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return (Math.imul(state ^ (state >>> 16), 0x85ebca6b) >>> 0) / 2 ** 32;
}

const chrom = new Int32Array(ROWS).map(() => random() * names.length);
const pos = new Int32Array(ROWS).map(() => random() * SPAN);
const coordinates = [{ indices: chrom, dictionary: stringColumn(names) }, { values: pos }].map((column) =>
  new RankBuckets(column, { bits: 16 }).coordinates(column),
);

/** The mean share of rows in the files whose bounds reach a megabase of one chromosome. */
function shareRead(order, ends) {
  let share = 0;
  for (const [file, end] of ends.entries()) {
    const rows = order.subarray(ends[file - 1] ?? 0, end);
    const width = (values) =>
      rows.reduce((most, row) => Math.max(most, values[row]), 0) -
      rows.reduce((least, row) => Math.min(least, values[row]), SPAN) +
      1;
    share += (rows.length / ROWS) * (width(chrom) / names.length) * Math.min(1, (width(pos) + 1e6) / SPAN);
  }
  return share;
}

test.each(["zorder", "hilbert"])(
  "in about 60 files along %s, a locus query reads under a fortieth of a million variants",
  (kind) => {
    const keys = new Curve({ kind, dimensions: 2, bits: 16 }).encodeMany(coordinates);
    const order = sortKeys(keys);
    const ends = cutFiles(keys, order, Math.round(ROWS / 60));
    const share = shareRead(order, ends);
    expect(ends.length).toBeLessThanOrEqual(100);
    expect(share).toBeLessThan(0.025);
    expect(share).toBeLessThan(
      shareRead(
        order,
        Array.from({ length: 60 }, (_, file) => Math.round(((file + 1) * ROWS) / 60)),
      ),
    );
  },
);
