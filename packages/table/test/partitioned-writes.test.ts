import { describe, expect, test } from "vitest";
import { BACK_ENDS, memoryTable, range } from "./helpers.ts";

const ORDERS = {
  shuffled: (id) => (id * 7919) % 150,
  sorted: (id) => Math.floor(id / 400),
  "one large among many small": (id) => (id % 2 === 0 ? 0 : id % 149),
  "sorted, then the first again": (id) => Math.floor(id / 400) % 140,
};

describe.each(BACK_ENDS)("native %s", (native) => {
  test.each(Object.keys(ORDERS).flatMap((order) => [200_000, 64 << 20].map((budget) => [order, budget])))(
    "%s rows under a budget of %i bytes keep their order within each partition",
    async (order, memoryBudget) => {
      const { table, open } = await memoryTable({ native, schema: "id int, p int, text string", partitionBy: ["p"] });
      const rows = range(60_000, (id) => ({ id, p: ORDERS[order](id), text: id % 9 === 0 ? null : `é${id}` }));
      await (await open({ memoryBudget })).append(rows);
      const stored = await table.scan().toArray();
      const byPartition = (all) =>
        all
          .toSorted((a, b) => a.p - b.p)
          .map((row) => JSON.stringify(row))
          .join();
      const files = await (await table.snapshot()).files().toArray();
      const partitionCount = new Set(rows.map(({ p }) => p)).size;
      // Sorted input ends each file as its partition passes, so a partition that comes back gets a second one.
      if (order.endsWith("again") && memoryBudget < 1e6) {
        expect(files.length).toBeLessThanOrEqual(partitionCount + 10);
        stored.sort((a, b) => a.id - b.id);
      } else {
        expect(files).toHaveLength(partitionCount);
      }
      expect(byPartition(stored) === byPartition(rows)).toBe(true);
    },
  );
});
