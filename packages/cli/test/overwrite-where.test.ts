import { expect, test } from "vitest";
import { file, newTable, ok, rowsOf, varve } from "./harness.ts";

test("an overwrite that creates its table holds the rows to --where", async () => {
  const [table, csv] = [newTable(), file("days.csv", "id,day\n1,2026-03-01\n2,2026-03-02\n")];
  const write = (where) => ["write", table, csv, "--mode", "overwrite", "--where", where];
  const outside = await varve(write("day = '2026-03-01'"));
  expect([outside.code, outside.err]).toEqual([1, expect.stringMatching(/line 3.*condition of the overwrite/s)]);
  expect((await varve(write("dya > '2026-01-01'"))).err).toContain("dya");
  expect((await varve(["scan", table])).err).toContain("no Delta table");
  await ok(...write("day >= '2026-03-01'"));
  expect(await rowsOf(table)).toHaveLength(2);
});
