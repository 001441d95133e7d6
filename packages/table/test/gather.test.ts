import { batchFromRows, batchToRows, parseSchema, sliceBatch } from "@varve/columnar";
import { kernelsFor, loadNative } from "@varve/native";
import { expect, test } from "vitest";
import { gatherBatch } from "../src/support/gather.ts";
import { BACK_ENDS, range } from "./helpers.ts";
import { seeded } from "./layout-helpers.ts";

const schema = parseSchema("b boolean, t byte, l long not null, d decimal(30,0), s string, rare int, xs array<int>");
const rows = range(9000, (id) => ({
  b: id % 5 === 0 ? null : id % 3 === 0,
  t: id % 100,
  l: BigInt(id) << 33n,
  d: id % 4 === 0 ? null : `${id + 1}${"0".repeat(20)}`,
  s: id % 7 === 0 ? null : "é".repeat(id % 23),
  rare: id === 4500 ? null : id,
  xs: [id],
}));
const whole = batchFromRows(rows, schema);

test.each(BACK_ENDS)("slices are joined and their rows taken as from a list (%s)", async (native) => {
  const kernels = kernelsFor(native);
  const random = seeded(3);
  for (const cuts of [
    [3, 8999],
    [0, 0, 13, 13, 77, 4401, 4601, 9000],
    [4501, 7001, 9000],
  ]) {
    const parts = cuts.slice(1).map((end, at) => sliceBatch(whole, cuts[at], end));
    const joined = rows.slice(cuts[0], cuts.at(-1));
    const order = Int32Array.from(range(5003, () => random() * joined.length));
    expect(batchToRows(await gatherBatch(kernels, parts))).toEqual(joined);
    const taken = await gatherBatch(kernels, parts, order);
    expect(batchToRows(taken)).toEqual(Array.from(order, (row) => joined[row]));
    expect(taken.columns[4].nullCount).toBe(order.filter((row) => joined[row].s === null).length);
    await expect(gatherBatch(kernels, parts, order.fill(joined.length))).rejects.toThrow(/not within/);
  }
});

test.runIf(loadNative().kernels)("the addon sorts keys as a stable sort of a list does", async () => {
  const { sortKeys } = loadNative().kernels;
  const random = seeded(4);
  for (const count of [0, 1, 2, 700, 5000]) {
    for (const spans of [[2 ** 32], [1, 3], [2, 2 ** 20, 5]]) {
      const keys = spans.map((span) => Uint32Array.from(range(count, () => Math.floor(random() * span) * 7 - 9)));
      const compare = (a, b) => keys.map((words) => words[a] - words[b]).find(Boolean) ?? 0;
      expect([...(await sortKeys(keys))]).toEqual(range(count, (row) => row).sort(compare));
    }
  }
  await expect(sortKeys([new Uint32Array(1), new Uint32Array(2)])).rejects.toMatchObject({ code: "INVALID_VALUE" });
});
