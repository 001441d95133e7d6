import { expect, test } from "vitest";
import { BACK_ENDS, memoryTable, range } from "./helpers.ts";

const DEPTH = 90;
const wrapped = (value, depth) => (depth === 0 ? value : [wrapped(value, depth - 1)]);

test.each(BACK_ENDS)("levels past 127 tell a value, a null and an empty list apart, on %s", async (native) => {
  const schema = `id int, deep ${"array<".repeat(DEPTH)}int${">".repeat(DEPTH)}`;
  const data = range(3 * DEPTH, (id) => ({
    id,
    deep: [wrapped(id, DEPTH), wrapped(null, 1 + (id % DEPTH)), wrapped([], id % DEPTH)][id % 7 < 3 ? id % 7 : 0],
  }));
  const { table } = await memoryTable({ schema, data, native });
  expect(await table.scan().toArray()).toEqual(data);
});
