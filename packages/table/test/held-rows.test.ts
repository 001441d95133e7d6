import { batchFromRows, batchToRows, field } from "@varve/columnar";
import { expect, test } from "vitest";
import { HeldRows } from "../src/write/partitions/held-rows.ts";
import { range } from "./helpers.ts";

const schema = { fields: [field("id", { kind: "int32" }), field("pad", { kind: "int64" })] };

function hold(ids, partitionOf, partitionCount) {
  const held = new HeldRows();
  for (let start = 0; start < ids.length; start += 700) {
    const part = ids.slice(start, start + 700);
    const rows = part.map((id) => ({ id, pad: 0n }));
    held.add(batchFromRows(rows, schema), Int32Array.from(part, partitionOf), partitionCount, 0);
  }
  return held;
}

test.each([7, 65_536, 65_537].flatMap((count) => [1, 500, 4000, 1 << 20].map((bytes) => [count, bytes])))(
  "rows of %i partitions come out in the order asked, in waves of %i bytes",
  async (partitionCount, waveBytes) => {
    const partitionOf = (id) => ((id * 31) % 11 === 0 ? 0 : partitionCount - 1 - ((id * id) % 5));
    const ids = range(2000, (id) => id);
    const held = hold(ids, partitionOf, partitionCount);
    const order = [...new Set(ids.map(partitionOf))].reverse();
    const found = [];
    for await (const { batch, runs } of held.waves(order, { kernels: {}, waveBytes, signal: undefined })) {
      const rows = batchToRows(batch);
      for (const { partition, start, end } of runs)
        found.push(...rows.slice(start, end).map(({ id }) => [partition, id]));
    }
    expect(found).toEqual(order.flatMap((at) => ids.filter((id) => partitionOf(id) === at).map((id) => [at, id])));
  },
);

test("a borrowed row counts for two bytes", () => {
  const ids = range(2000, (id) => id);
  expect(hold(ids, (id) => id % 1000, 1000).bytes).toBe(4000);
});
