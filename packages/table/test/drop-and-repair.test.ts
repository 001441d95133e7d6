import { expect, test } from "vitest";
import { failure, ids, memoryTable, range } from "./helpers.ts";

const HOUR = 3_600_000;
const data = range(4, (id) => ({ id }));
const VECTORS = { "delta.enableDeletionVectors": "true" };

test("history is truncated only once it is a day old, and nothing is deleted before then", async () => {
  const { table, clock, keys, commitKey, open } = await memoryTable({ schema: "id int", data, properties: VECTORS });
  await table.delete({ where: "id = 1" });
  const drop = () => table.dropFeature("deletionVectors", { truncateHistory: true });
  await expect(drop()).rejects.toEqual(failure("RETENTION_TOO_SHORT"));
  clock.time += 23 * HOUR;
  await expect(drop()).rejects.toEqual(failure("RETENTION_TOO_SHORT"));
  expect(await keys()).toContain(commitKey(0));
  clock.time += 2 * HOUR;
  await drop();
  const again = await open();
  expect([(await again.snapshot()).protocol, await ids(again)]).toEqual([
    { minReaderVersion: 1, minWriterVersion: 2 },
    [0, 2, 3],
  ]);
  expect((await again.history()).map(({ version }) => version)).toEqual([3, 2]);
});

test("checkpointProtection goes once the history that it guards can", async () => {
  const { table, clock } = await memoryTable({ schema: "id int", data, properties: VECTORS });
  await table.dropFeature("deletionVectors");
  expect(await ids(await table.snapshot({ version: 0 }))).toEqual([0, 1, 2, 3]);
  await expect(table.dropFeature("checkpointProtection")).rejects.toEqual(failure("INVALID_OPTION"));
  await expect(table.dropFeature("checkpointProtection", { truncateHistory: true })).rejects.toEqual(
    failure("RETENTION_TOO_SHORT"),
  );
  clock.time += 25 * HOUR;
  await table.dropFeature("checkpointProtection", { truncateHistory: true });
  const { protocol, properties } = await table.snapshot();
  expect([protocol, properties.size]).toEqual([{ minReaderVersion: 1, minWriterVersion: 2 }, 0]);
});

test("mapped names go from the files, with row ids and clustering kept", async () => {
  const properties = { "delta.columnMapping.mode": "id", "delta.enableRowTracking": "true" };
  const { table } = await memoryTable({
    schema: "id int, s struct<a: int>",
    data: data.map(({ id }) => ({ id, s: { a: id } })),
    clusterBy: ["s.a"],
    properties,
  });
  await table.renameColumn("s.a", "b");
  const before = await table.scan({ rowIds: true }).toArray();
  await table.dropFeature("columnMapping");
  const snapshot = await table.snapshot();
  expect([await snapshot.scan({ rowIds: true }).toArray(), await snapshot.clusterBy()]).toEqual([before, [["s", "b"]]]);
  expect((await snapshot.files().toArray())[0].stats).toContain('"s":{"b":0}');
});

test.each([
  ["checkConstraints", { constraints: { positive: "id >= 0" } }, "has constraints"],
  ["domainMetadata", { clusterBy: ["id"] }, "clustering needs it"],
  ["deletionVectors", {}, "does not have it"],
  ["columnMapping", { schema: "id int, `a b` int", properties: { "delta.columnMapping.mode": "name" } }, "a b"],
])("%s is not dropped while something holds on to it", async (feature, definition, why) => {
  const { table } = await memoryTable({ schema: "id int", data, ...definition });
  await expect(table.dropFeature(feature)).rejects.toThrow(why);
  expect((await table.snapshot()).version).toBe(0);
});

test.each([
  ["keepRows", [0, 1, 2, 3, 9]],
  ["dropRows", [9]],
])("a lost vector is an error, unless the caller says %s", async (lostVectors, expected) => {
  const { table, store, keys } = await memoryTable({ schema: "id int", data, properties: VECTORS });
  await table.delete({ where: "id = 1" });
  await table.append([{ id: 9 }]);
  expect(await table.repair()).toMatchObject({ committed: false, files: [] });
  await store.delete((await keys()).filter((key) => key.endsWith(".bin")));
  await expect(table.repair()).rejects.toEqual(failure("FILE_NOT_FOUND"));
  expect(await table.repair({ dryRun: true })).toMatchObject({ committed: false, files: [{ lost: "vector" }] });
  await table.repair({ lostVectors });
  expect(await ids(table)).toEqual(expected);
});

test("partitions are listed in order, by value rather than spelling, with their live rows", async () => {
  const rows = [10, 2, null, 2, 2].map((part, id) => ({ id, part }));
  const { table } = await memoryTable({
    schema: "id int, part int",
    partitionBy: ["part"],
    data: rows,
    properties: VECTORS,
  });
  await table.append([{ id: 7, part: 2 }]);
  await table.delete({ where: "id = 1" });
  const listed = (await table.partitions()).map(({ values, numFiles, numRows }) => [values.part, numFiles, numRows]);
  expect(listed).toEqual([
    [null, 1, 1],
    [2, 2, 3],
    [10, 1, 1],
  ]);
  expect(await table.partitions({ where: "part % 5 = 0" })).toMatchObject([{ values: { part: 10 } }]);
  await expect(table.partitions({ where: "id = 1" })).rejects.toEqual(failure("INVALID_OPTION"));
});

test("upkeep that a catalog keeps for itself is refused when asked for, and skipped otherwise", async () => {
  const properties = { "delta.autoOptimize.autoCompact": "true" };
  const { open } = await memoryTable({ schema: "id int", properties });
  const logAccess = ({ source, committer }) => ({
    source,
    committer: Object.assign(committer, { allows: async () => false }),
  });
  const table = await open({ logAccess });
  for (const id of range(51)) expect((await table.append([{ id }])).warnings).toEqual([]);
  expect((await table.describe()).numFiles).toBe(51);
  for (const [call, upkeep] of [
    ["optimize", "rewriteData"],
    ["vacuum", "deleteData"],
    ["cleanupLog", "deleteLog"],
  ])
    await expect(table[call]()).rejects.toEqual(failure("UPKEEP_FORBIDDEN", { upkeep }));
});

test("a file that states no count is not given one of zero when its lost vector is dropped", async () => {
  const { table, store, keys, actions, writeCommit, open } = await memoryTable({
    schema: "id int",
    data,
    properties: VECTORS,
  });
  await table.delete({ where: "id = 1" });
  await writeCommit(
    1,
    (await actions(1)).map(({ add, ...rest }) => (add ? { add: { ...add, stats: undefined } } : rest)),
  );
  await store.delete((await keys()).filter((key) => /deletion_vector|\.crc$/.test(key)));
  await (await open()).repair({ lostVectors: "keepRows" });
  expect([await (await open()).count(), await ids(await open())]).toEqual([4, [0, 1, 2, 3]]);
});
