import { describe, expect, test } from "vitest";
import { openTable } from "../src/index.ts";
import { failure, ids, intercept, memoryTable, range } from "./helpers.ts";

const DAY = 86_400_000;
const text = (value) => new TextEncoder().encode(value);
const byPath = (files) =>
  files.toSorted((a, b) => (a.path < b.path ? -1 : 1)).map((file) => ({ ...file, dataChange: false }));

async function appended(count, definition = {}) {
  const setup = await memoryTable({ schema: "id int, p int", ...definition });
  for (const id of range(count)) await setup.table.append([{ id, p: id % 2 }]);
  const logKeys = async (pattern) => (await setup.keys("t/_delta_log/")).filter((key) => pattern.test(key));
  return { ...setup, logKeys };
}

describe.each(["classic", "v2"])("%s checkpoints", (policy) => {
  const properties = { "delta.checkpointPolicy": policy, "delta.enableRowTracking": "true" };

  test("L5: the state from a checkpoint equals the state from JSON alone", async () => {
    const { table, store, open, logKeys } = await appended(23, { properties, partitionBy: ["p"] });
    await table.overwrite([{ id: 50, p: 1 }], { where: "p = 1", txn: { appId: "app", version: 7 } });
    await table.checkpoint();
    const versionsOf = (keys) => keys.map((key) => Number(/\d{20}/.exec(key)[0]));
    expect(
      versionsOf(
        await logKeys(/\/\d{20}\.checkpoint\.([^/]*\.)?(parquet|json)$/).then((keys) =>
          keys.filter((key) => !key.includes("_sidecars")),
        ),
      ),
    ).toEqual([10, 20, 24]);
    const stateWithout = async (pattern) => {
      const hidden = new Map();
      for (const key of await logKeys(pattern)) hidden.set(key, await store.get(key));
      await store.delete([...hidden.keys()]);
      const snapshot = await (await open()).snapshot();
      const state = [
        snapshot.metadata,
        snapshot.protocol,
        byPath(await snapshot.files().toArray()),
        await snapshot.txnVersion("app"),
        await snapshot.domains(),
      ];
      for (const [key, bytes] of hidden) await store.put(key, bytes);
      return state;
    };
    const fromJson = await stateWithout(/checkpoint|\.crc$/);
    expect(fromJson[2]).toHaveLength(13);
    expect(await stateWithout(/\/0+(\d|1\d|2[0-3])\.json$|\.crc$/)).toEqual(fromJson);
  });

  test("L3: a damaged checkpoint falls back to an older one, and the hint is only a hint", async () => {
    const { store, open, logKeys } = await appended(21, { properties });
    await store.put("t/_delta_log/_last_checkpoint", text('{"version":999,"size":1}'));
    expect(await ids(await open())).toEqual(range(21));
    await store.put("t/_delta_log/_last_checkpoint", text("{garbled"));
    for (const key of await logKeys(/_log\/0+20\.checkpoint/)) await store.put(key, text("not a checkpoint"));
    expect(await ids(await open())).toEqual(range(21));
  });

  test("V5: cleanup keeps every version within the retention, and old handles go on", async () => {
    const { table, open, clock, logKeys } = await appended(13, { properties });
    const old = await open();
    clock.time += 32 * DAY;
    for (const id of range(7, (index) => 13 + index)) await table.append([{ id }]);
    expect((await logKeys(/\d{20}\.json$/)).map((key) => Number(key.slice(-25, -5)))).toEqual(
      range(11, (index) => 10 + index),
    );
    for (const version of [10, 14, 20]) expect(await ids(await open(), { version })).toEqual(range(version));
    await expect(table.snapshot({ version: 9 })).rejects.toEqual(failure("VERSION_NOT_FOUND"));
    expect(await ids(old)).toEqual(range(20));
  });
});

test("L4: a missing sidecar is an error, never an empty table", async () => {
  const { store, open, logKeys } = await appended(10, { properties: { "delta.checkpointPolicy": "v2" } });
  await store.delete(await logKeys(/_sidecars|\/0+\d\.json$/));
  await expect(open().then(ids)).rejects.toEqual(
    expect.objectContaining({ message: expect.stringContaining("_sidecars") }),
  );
});

test("L2: a gap in the log is an error, also for a handle that was open before it", async () => {
  const { table, store, open, commitKey } = await appended(1);
  const old = await open();
  for (const id of [1, 2]) await table.append([{ id }]);
  await store.delete([commitKey(2)]);
  await expect(open()).rejects.toEqual(failure("CORRUPT_DATA"));
  await expect(old.append([{ id: 3 }])).rejects.toEqual(failure("CORRUPT_DATA"));
});

test("L10: travel by time picks the last commit at or before it, and refuses times outside the history", async () => {
  const { table, clock } = await memoryTable({ schema: "id int" });
  const start = clock.time;
  for (const id of [1, 2]) {
    clock.time += 1000;
    await table.append([{ id }]);
  }
  const versionAt = async (offset) => (await table.snapshot({ timestamp: new Date(start + offset) })).version;
  expect([await versionAt(0), await versionAt(999), await versionAt(1000), await versionAt(2000)]).toEqual([
    0, 0, 1, 2,
  ]);
  for (const offset of [-1, 2001]) await expect(versionAt(offset)).rejects.toEqual(failure("TIMESTAMP_OUT_OF_RANGE"));
  expect((await table.history({ limit: 1 }))[0]).toMatchObject({ version: 2, timestamp: "2026-01-10T00:00:02.000Z" });
});

test("a compacted log stands in for its commits", async () => {
  const { table, store, open } = await appended(6);
  await table.overwrite([{ id: 9 }], { where: "id > 3" });
  await table.compactLog({ from: 1, to: 7 });
  const read = [];
  const storage = intercept(store, (method, [key], proceed) => {
    if (method === "get" && /\/0+[2-6]\.json$/.test(key)) read.push(key);
    return proceed();
  });
  expect(await ids(await open({ storage }))).toEqual([0, 1, 2, 3, 9]);
  expect(read).toEqual([]);
});

test("C8: a version's checksum counts its files and bytes exactly", async () => {
  const { table, store, commitKey } = await appended(3);
  const { version } = await table.overwrite([{ id: 7 }], { where: "id >= 2" });
  const files = await (await table.snapshot()).files().toArray();
  const checksum = JSON.parse(new TextDecoder().decode(await store.get(commitKey(version).replace(".json", ".crc"))));
  expect(checksum).toMatchObject({ numFiles: 3, tableSizeBytes: files.reduce((sum, file) => sum + file.size, 0) });
});

test("a store that cannot list is read by probing from the hint", async () => {
  const { store } = await appended(13);
  const storage = { ...intercept(store, (_method, _args, proceed) => proceed()), list: undefined };
  const table = await openTable("t", { storage });
  expect(await ids(table)).toEqual(range(13));
  expect(await ids(table, { version: 4 })).toEqual(range(4));
  expect(await table.history()).toHaveLength(14);
});

test("an append costs the same requests however long the history is", async () => {
  const { store, open } = await appended(0);
  let requests = 0;
  const storage = intercept(store, (_method, _args, proceed) => {
    requests++;
    return proceed();
  });
  const table = await open({ storage });
  const costs = [];
  for (const id of range(45)) {
    requests = 0;
    await table.append([{ id }]);
    costs.push(requests);
  }
  expect(costs[44]).toBe(costs[4]);
});

test("L1: a compacted log that merely joins its commits, newest first, is passed over", async () => {
  const { table, store, open, actions } = await appended(1);
  await table.overwrite([{ id: 9 }]);
  const lines = [...(await actions(2)), ...(await actions(1))].map((action) => JSON.stringify(action));
  const name = [1, 2].map((version) => String(version).padStart(20, "0")).join(".");
  await store.put(`t/_delta_log/${name}.compacted.json`, text(lines.join("\n")));
  expect(await ids(await open())).toEqual([9]);
});

describe("a commit that JSON allows and the protocol does not", () => {
  const add = (fields) => ({ add: { path: "a.parquet", size: 9, modificationTime: 0, dataChange: true, ...fields } });
  const vector = { storageType: "i", pathOrInlineDv: "", offset: 2 ** 40, sizeInBytes: 1, cardinality: 1 };

  test.each([
    ["a negative size", add({ size: -1 }), (table) => table.scan().toArray(), /add\.size/],
    ["half a surrogate pair", add({ tags: { "\ud800": "" } }), (table) => table.checkpoint(), /surrogate/],
    ["the same in a txn", { txn: { appId: "\ud800", version: 1 } }, (table) => table.checkpoint(), /surrogate/],
    ["the same in statistics", add({ stats: "\ud800" }), (table) => table.count({ where: "id = 1" }), /surrogate/],
    ["an offset past 32 bits", add({ deletionVector: vector }), (table) => table.checkpoint(), /offset/],
  ])("%s is reported as damage", async (_, action, use, message) => {
    const { table, writeCommit } = await memoryTable({ schema: "id int" });
    await writeCommit(1, [action]);
    await expect(use(table)).rejects.toEqual(failure("CORRUPT_DATA", { message: expect.stringMatching(message) }));
  });

  test("a fractional in-commit timestamp counts as none", async () => {
    const properties = { "delta.enableInCommitTimestamps": "true" };
    const { table, writeCommit } = await memoryTable({ schema: "id int", properties });
    await writeCommit(1, [{ commitInfo: { inCommitTimestamp: 1.5 } }]);
    expect((await table.history()).map(({ version }) => version)).toEqual([1, 0]);
    await expect(table.snapshot({ timestamp: new Date() })).rejects.toEqual(failure("CORRUPT_DATA"));
  });
});

test.each([
  ["cleanupLog", (table) => table.cleanupLog(), { numDeletedFiles: 0 }],
  ["time travel", async (table, now) => (await table.snapshot({ timestamp: new Date(now) })).version, 9],
])("%s goes on when a rival cleans up the commits that it is searching", async (_, use, expected) => {
  const properties = { "delta.enableInCommitTimestamps": "true", "delta.checkpointInterval": "100" };
  const { table, store, open, clock } = await appended(8, { properties });
  await table.checkpoint();
  clock.time += 100 * DAY;
  await table.append([{ id: 8 }]);
  await table.append([{ id: 9 }]);
  const { timestamp } = (await table.history({ limit: 2 }))[1];
  const cleanups = [];
  const storage = intercept(store, (method, [key], proceed) => {
    if (method !== "get" || !/0[1-7]\.json$/.test(key) || cleanups.length > 0) return proceed();
    cleanups.push(table.cleanupLog());
    return cleanups[0].then(proceed);
  });
  expect(await use(await open({ storage }), timestamp)).toEqual(expected);
  expect((await cleanups[0]).numDeletedFiles).toBeGreaterThan(7);
});
