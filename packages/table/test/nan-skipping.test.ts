import { expect, test } from "vitest";
import { memoryTable } from "./helpers.ts";

test.each(["none", "name"])("x > c skips the files that hold no NaN in x, mapped by %s", async (mode) => {
  const properties = { "delta.columnMapping.mode": mode };
  const { table, open } = await memoryTable({ schema: "id int, x double, s struct<y: float>", properties });
  const row = (id, x, y = 1) => ({ id, x, s: { y } });
  await table.append([row(0, 1), row(1, 2)]);
  await table.append([row(2, 1), row(3, Number.NaN)]);
  await table.append([row(4, 1, Number.NaN), row(5, 2)]);
  await table.append([row(6, 200)]);
  const check = async (where, fileCount, ids) => {
    const snapshot = await (await open()).snapshot();
    expect(await snapshot.files({ where }).toArray()).toHaveLength(fileCount);
    expect((await snapshot.scan({ where }).toArray()).map(({ id }) => id).sort()).toEqual(ids);
  };
  for (const step of [async () => {}, () => table.checkpoint()]) {
    await step();
    await check("x > 100", 2, [3, 6]);
    await check("s.y > 100", 1, [4]);
    await check("x = CAST('NaN' AS DOUBLE)", 1, [3]);
  }
  await table.optimize();
  await check("x > 1000", 1, [3]);
  await table.delete({ where: "id = 3" });
  await table.optimize({ zOrderBy: ["id"] });
  await check("x > 1000", 0, []);
});
