import { expect, test } from "vitest";
import { memoryTable, range } from "./helpers.ts";
import { filesOf, POINTS, points } from "./layout-helpers.ts";

test("describe gives a version's detail as plain JSON", async () => {
  const { table, clock } = await memoryTable({
    schema: "id int, part string",
    partitionBy: ["part"],
    name: "things",
    properties: { owner: "lab" },
  });
  clock.time += 60_000;
  await table.append([
    { id: 1, part: "a" },
    { id: 2, part: "a" },
    { id: 3, part: "b" },
  ]);
  const detail = await table.describe();
  expect(JSON.parse(JSON.stringify(detail))).toEqual(detail);
  expect(detail).toMatchObject({
    format: "delta",
    name: "things",
    version: 1,
    createdAt: "2026-01-10T00:00:00.000Z",
    lastModified: "2026-01-10T00:01:00.000Z",
    schema: "id int, part string",
    partitionColumns: ["part"],
    numFiles: 2,
    numRows: 3,
    sizeInBytes: (await filesOf(table)).reduce((sum, file) => sum + file.size, 0),
    properties: { owner: "lab" },
    layout: { numPartitions: 2, order: null },
    advice: [],
  });
  expect(await table.describe({ version: 0 })).toMatchObject({
    numFiles: 0,
    numRows: 0,
    layout: { deletedRowShare: 0 },
  });
});

test("small files and deleted rows are reported until the advice is taken", async () => {
  const { table } = await memoryTable({ schema: POINTS, properties: { "delta.enableDeletionVectors": "true" } });
  for (const index of range(5)) await table.append(points(20, index * 20));
  await table.delete({ where: "id < 10" });
  expect(await table.describe()).toMatchObject({
    numRows: 90,
    layout: { numSmallFiles: 5, numDeletionVectors: 1, numDeletedRows: 10, deletedRowShare: 0.1 },
    advice: [expect.stringMatching(/in 1 file\. Run optimize/), expect.stringMatching(/^5 small files/)],
  });
  await table.optimize();
  expect((await table.describe()).advice).toEqual([]);
});

test("each clustering column's share of rows read falls to that of its cells", async () => {
  const { table } = await memoryTable({ schema: POINTS });
  for (const start of [0, 8000]) await table.append(points(8000, start));
  await table.clusterBy(["x", "y"]);
  const shares = async () => (await table.describe()).layout.skipping.map(({ readShare }) => readShare);
  expect(await shares()).toEqual([1, 1]);
  expect((await table.describe()).advice).toEqual([expect.stringMatching(/due for 2 files/)]);

  await table.optimize({ targetSize: 17_000 });
  // Four cells by four.
  expect(await shares()).toEqual([expect.closeTo(0.25, 1), expect.closeTo(0.25, 1)]);
  expect((await table.describe()).advice).toEqual([]);
  await table.clusterBy(["id"]);
  expect((await table.describe()).advice).toEqual([expect.stringMatching(/16 files\. Run a full optimize/)]);
});

test("rows that arrive after a Z-order are counted outside it", async () => {
  const { table } = await memoryTable({ schema: POINTS, data: points(100) });
  await table.optimize({ zOrderBy: ["x", "y"] });
  await table.append(points(1, 100));
  expect(await table.describe()).toMatchObject({
    layout: { order: { kind: "zorder", columns: ["x", "y"], numFilesOutside: 1 } },
    advice: [expect.stringMatching(/that Z-order again/)],
  });
});
