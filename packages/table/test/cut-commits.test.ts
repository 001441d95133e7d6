import { describe, expect, test } from "vitest";
import { failure, ids, memoryTable, range } from "./helpers.ts";

const DAY = 86_400_000;
const damaged = failure("CORRUPT_DATA");
const logName = (version, extension) => `t/_delta_log/${String(version).padStart(20, "0")}.${extension}`;

/** Version n appends the row n. */
async function appended(count, properties = {}) {
  const made = await memoryTable({ schema: "id int, part int", partitionBy: ["part"], properties });
  for (let id = 1; id <= count; id++) await made.table.append([{ id, part: 0 }]);
  return {
    ...made,
    keepLines: async (version, lines) => made.writeCommit(version, (await made.actions(version)).slice(0, lines)),
    dropChecksums: (...versions) => made.store.delete(versions.map((version) => logName(version, "crc"))),
    dataFiles: async () => (await made.keys()).filter((key) => key.includes("part=")),
  };
}

async function expectNothingMadeFinal({ open, clock, keys }) {
  const before = await keys();
  clock.time += 60 * DAY;
  await expect(open().then((table) => table.vacuum())).rejects.toEqual(damaged);
  await expect(open().then((table) => table.checkpoint())).rejects.toEqual(damaged);
  await expect(open().then((table) => table.compactLog({ from: 1, to: 5 }))).rejects.toEqual(damaged);
  await open()
    .then((table) => table.cleanupLog(), String)
    .catch(String);
  expect(await keys()).toEqual(before);
}

describe.each([
  ["emptied", 0],
  ["cut after its commitInfo", 1],
])("a commit that was %s", (_, lines) => {
  const places = [100, 3].flatMap((interval) => [4, 5].map((version) => [version, interval]));

  test.each(places)("L2: is refused at version %i, with a checkpoint every %i", async (version, interval) => {
    const made = await appended(5, { "delta.checkpointInterval": String(interval) });
    await made.keepLines(version, lines);
    await expect(made.open()).rejects.toEqual(damaged);
    await expectNothingMadeFinal(made);
  });

  test.each([[4], [5]])("is refused by one checksum when that of version %i is gone", async (version) => {
    const made = await appended(5);
    await made.keepLines(4, lines);
    await made.dropChecksums(version);
    await expect(made.open()).rejects.toEqual(damaged);
    await expect(made.table.snapshot({ version: 4 })).rejects.toEqual(damaged);
    expect(await ids(made.table, { version: 3 })).toEqual([1, 2, 3]);
  });

  test("with no checksum reads as in Spark, but nothing is deleted, summed up or vouched for", async () => {
    const made = await appended(5, { "delta.checkpointInterval": "6" });
    await made.keepLines(4, lines);
    await made.dropChecksums(4, 5);
    const table = await made.open();
    expect(await ids(table)).toEqual([1, 2, 3, 5]);
    const { warnings } = await table.append([{ id: 6, part: 0 }]);
    expect(warnings).toEqual([failure("CHECKPOINT_FAILED")]);
    expect((await made.keys()).filter((key) => key.startsWith(logName(6, "")))).toEqual([logName(6, "json")]);
    await expectNothingMadeFinal(made);
  });

  test("stops a handle that was open before it", async () => {
    const made = await appended(1);
    const early = await made.open();
    for (const id of [2, 3]) await made.table.append([{ id, part: 0 }]);
    await made.keepLines(2, lines);
    await expect(early.count()).rejects.toEqual(damaged);
    await expect(early.append([{ id: 4, part: 0 }])).rejects.toEqual(damaged);
  });

  test("before a checkpoint spares the latest version, but not its own version or its changes", async () => {
    const made = await appended(5, { "delta.checkpointInterval": "3", "delta.enableChangeDataFeed": "true" });
    await made.keepLines(3, lines);
    await made.keepLines(2, lines);
    const table = await made.open();
    expect(await ids(table)).toEqual([1, 2, 3, 4, 5]);
    await expect(table.count().then(() => table.snapshot({ version: 2 }))).rejects.toEqual(damaged);
    await expect(table.changes({ from: 2 }).toArray()).rejects.toEqual(damaged);
    await expect(table.compactLog({ from: 1, to: 4 })).rejects.toEqual(damaged);
    await expect(table.vacuum()).rejects.toEqual(damaged);
  });
});

test("V1: an empty commit stops VACUUM and cleanup even once another writer has checkpointed the damage", async () => {
  const made = await appended(3);
  await made.writeCommit(2, [{ commitInfo: {} }]);
  await made.dropChecksums(2, 3);
  await (await made.open()).checkpoint();
  await made.writeCommit(2, []);
  made.clock.time += 60 * DAY;
  const table = await made.open();
  await expect(table.vacuum()).rejects.toEqual(failure("CORRUPT_DATA", { version: 2 }));
  await expect(table.cleanupLog()).rejects.toEqual(failure("CORRUPT_DATA", { version: 2 }));
  expect(await made.dataFiles()).toHaveLength(3);
});

test("V1: a checksum whose commit is gone from the end stops VACUUM", async () => {
  const made = await appended(3);
  await made.store.delete([logName(3, "json")]);
  made.clock.time += 60 * DAY;
  await expect((await made.open()).vacuum()).rejects.toEqual(failure("CORRUPT_DATA", { version: 3 }));
  expect(await made.dataFiles()).toHaveLength(3);
});

const rows = (...parts) => parts.map((part) => ({ id: 10 + part, part }));
const WRITES = {
  "an append": (table) => table.append(rows(0, 1, 2), { txn: { appId: "app", version: 1 } }),
  "an overwrite": (table) => table.overwrite(rows(1, 2)),
  "an overwrite of partitions": (table) => table.overwrite(rows(0), { partitions: "dynamic" }),
  "a delete": (table) => table.delete({ where: "id = 1" }),
  "an update": (table) => table.update({ set: { id: "id + 1" }, where: "id > 0" }),
  "a compaction": (table) => table.optimize(),
  "a new property": (table) => table.setProperties({ "delta.deletedFileRetentionDuration": "90 days" }),
  "a new feature": (table) => table.addColumns("at timestamp_ntz"),
};

describe.each(["2", "100"])("with a checkpoint every %s", (interval) => {
  test.each(Object.keys(WRITES))("%s that is cut at any line is refused, or read as it was whole", async (name) => {
    const properties = { "delta.checkpointInterval": interval, "delta.enableDeletionVectors": "true" };
    const made = await appended(1, { ...properties, "delta.enableRowTracking": "true" });
    await made.table.append([2, 3].map((id) => ({ id, part: 0 })));
    await WRITES[name](made.table);
    const [whole, right] = [await made.actions(3), await made.table.scan().toArray()];
    for (const lines of range(whole.length)) {
      await made.writeCommit(3, whole.slice(0, lines));
      const read = await made
        .open()
        .then((table) => table.scan().toArray())
        .catch((error) => error.code);
      expect([right, "CORRUPT_DATA"]).toContainEqual(read);
      await expect(made.open().then((table) => table.vacuum())).rejects.toEqual(damaged);
      await expect(made.open().then((table) => table.checkpoint())).rejects.toEqual(damaged);
    }
  });
});

test("commits that rightly hold no file, and a checksum left by another commit, stop nothing", async () => {
  const made = await appended(2);
  await made.table.append([], { txn: { appId: "app", version: 1 } });
  await (await made.table.transaction()).commit({ operation: "NOTE" });
  await made.writeCommit(5, [{ commitInfo: { operation: "VACUUM START", txnId: "a" } }]);
  const metrics = { numFiles: "1", numOutputRows: "0" };
  await made.writeCommit(6, [{ commitInfo: { operation: "WRITE", operationMetrics: metrics, txnId: "b" } }]);
  await made.store.put(logName(6, "crc"), await made.store.get(logName(1, "crc")));
  const table = await made.open();
  expect(await ids(table)).toEqual([1, 2]);
  expect((await table.vacuum()).files).toEqual([]);
  expect(await table.checkpoint()).toEqual({ version: 6 });
});

test("an empty commit that a later checksum bears out stops nothing, unless its own shows that it was emptied", async () => {
  const made = await appended(1);
  await (await made.table.transaction()).commit({ operation: "NOTE" });
  await made.table.append([{ id: 3, part: 0 }]);
  await made.writeCommit(2, []);
  await expect(made.open()).rejects.toEqual(damaged);
  await made.dropChecksums(2);
  expect(await (await made.open()).checkpoint()).toEqual({ version: 3 });
  expect((await (await made.open()).vacuum()).files).toEqual([]);
});

describe.each([
  ["an update", (table) => table.update({ set: { id: "id + 3" }, where: "true" })],
  ["an overwrite", (table) => table.overwrite([4, 5, 6].map((id) => ({ id })))],
])("%s whose new file is as large as the old one", (_, change) => {
  test("is refused when cut at any line, though the checksum's totals may agree", async () => {
    const data = [1, 2, 3].map((id) => ({ id }));
    const made = await memoryTable({ schema: "id int", data, properties: { "delta.enableChangeDataFeed": "true" } });
    await change(made.table);
    const [[before], [after]] = [await made.actionsOf(0, "add"), await made.actionsOf(1, "add")];
    expect(after.size).toBe(before.size);
    const [whole, keys] = [await made.actions(1), await made.keys()];
    made.clock.time += 60 * DAY;
    for (const lines of range(whole.length)) {
      await made.writeCommit(1, whole.slice(0, lines));
      await expect(made.open().then(ids)).rejects.toEqual(damaged);
      await expect(made.open().then((table) => table.vacuum())).rejects.toEqual(damaged);
      expect(await made.keys()).toEqual(keys);
    }
  });
});
