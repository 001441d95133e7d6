import { StorageError } from "@varve/storage";
import { describe, expect, test } from "vitest";
import { createTable } from "../src/index.ts";
import { failure, intercept, memoryTable, range } from "./helpers.ts";
import { DAY, FEED, VECTORS } from "./history-helpers.ts";

const BYTES = Uint8Array.of(1);
const WEEK = 7 * DAY;
const data = [{ id: 1 }, { id: 2 }];
const doomed = async (table) => (await table.vacuum({ dryRun: true })).files.sort();
const addOf = (path) => ({ path, partitionValues: {}, size: 1, modificationTime: 0, dataChange: true });
const plain = (store) => intercept(store, (_, __, proceed) => proceed());

async function withFiles(names, definition = {}) {
  const made = await memoryTable({ schema: "id int", ...definition });
  for (const name of names) await made.store.put(`t/${name}`, BYTES);
  return made;
}

/** A handle before whose listing of the table's files, or of each group of deletions, something else happens. */
function beside({ store, open }, { onList = async () => {}, onDelete = async () => {} }) {
  async function* list(prefix, options) {
    if (prefix === "t/") await onList();
    yield* store.list(prefix, options);
  }
  const remove = (keys) => onDelete(keys).then(() => store.delete(keys));
  return open({ storage: { ...plain(store), list, delete: remove } });
}

describe("V2: the retention", () => {
  test("of a change file runs from its commit, however long before that it was written", async () => {
    const made = await memoryTable({ data, properties: FEED });
    const slowCommit = (method, _, proceed) => {
      if (method === "putIfAbsent") made.clock.time += DAY;
      return proceed();
    };
    await (await made.open({ storage: intercept(made.store, slowCommit) })).delete({ where: "id = 1" });
    const [{ path }] = await made.actionsOf(1, "cdc");
    const actions = await made.actions(1);
    await made.writeCommit(1, [{ commitInfo: { timestamp: made.clock.time } }, ...actions.slice(1)]);
    made.clock.time += WEEK - 1;
    expect(await doomed(await made.open())).toEqual([]);
    made.clock.time += 1;
    expect(await doomed(await made.open())).toContain(path);
  });

  test("goes by the times in a commit, not by that of its file, as after a copy of the log", async () => {
    const made = await withFiles(["old", "undated", "garbled"]);
    const then = made.clock.time;
    made.clock.time += WEEK;
    const remove = (path, deletionTimestamp) => ({ remove: { path, deletionTimestamp, dataChange: true } });
    await made.writeCommit(1, [{ commitInfo: { timestamp: then } }, remove("old", then)]);
    await made.writeCommit(2, [remove("undated")]);
    await made.writeCommit(3, [{ commitInfo: { timestamp: "yesterday" } }, remove("garbled")]);
    expect(await doomed(await made.open())).toEqual(["old"]);
  });

  test("of a removal with no time at all ends with that of its commit's file", async () => {
    const made = await withFiles(["a", "b"]);
    await made.writeCommit(1, [{ remove: { path: "a", dataChange: true } }]);
    made.clock.time += 1;
    await made.writeCommit(2, [{ remove: { path: "b", dataChange: true } }]);
    made.clock.time += WEEK - 1;
    expect(await doomed(await made.open())).toEqual(["a"]);
    made.clock.time += 1;
    expect(await doomed(await made.open())).toEqual(["a", "b"]);
  });

  test("is not begun again by a later checkpoint of the commit", async () => {
    const made = await withFiles(["a"]);
    await made.writeCommit(1, [{ remove: { path: "a", dataChange: true } }]);
    made.clock.time += WEEK;
    await made.table.checkpoint();
    expect(await doomed(await made.open())).toEqual(["a"]);
  });

  test("covers the oldest commit that the log still has", async () => {
    const made = await withFiles(["a"]);
    made.clock.time += 2 * WEEK;
    await made.writeCommit(1, [{ cdc: addOf("a") }]);
    await made.table.checkpoint();
    await made.store.delete([made.commitKey(0)]);
    expect(await doomed(await made.open())).toEqual([]);
  });

  test("is kept by the tombstones of a checkpoint alone, with their vectors", async () => {
    const made = await memoryTable({ data, properties: VECTORS });
    await made.table.delete({ where: "id = 1" });
    made.clock.time += 2 * WEEK;
    await made.table.optimize({ purge: true });
    await made.table.append(data);
    await made.table.checkpoint();
    await made.store.delete(range(3, made.commitKey));
    expect(await doomed(await made.open())).toEqual([]);
  });

  test("is kept by the tombstones of a JSON checkpoint", async () => {
    const made = await withFiles(["a", "b"], { properties: { "delta.checkpointPolicy": "v2" } });
    made.clock.time += 2 * WEEK;
    const head = (await made.actions(0)).filter((action) => !action.commitInfo);
    const remove = { path: "a", deletionTimestamp: made.clock.time, dataChange: false };
    const lines = [{ checkpointMetadata: { version: 1 } }, ...head, { remove }].map((line) => JSON.stringify(line));
    const name = made.commitKey(1).replace(".json", ".checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json");
    await made.store.put(name, new TextEncoder().encode(lines.join("\n")));
    expect(await doomed(await made.open())).toEqual(["b"]);
  });
});

test("a refusal names the option, or both retentions", async () => {
  const { table } = await withFiles([]);
  const refused = { retention: [-1, "a while"], dryRun: ["yes"], allowShortRetention: [1] };
  for (const [option, values] of Object.entries(refused))
    for (const value of values)
      await expect(table.vacuum({ [option]: value })).rejects.toEqual(failure("INVALID_OPTION", { option }));
  await expect(table.vacuum({ retain: 1 })).rejects.toThrow(/vacuum/);
  await expect(table.vacuum({ retention: "90 minutes" })).rejects.toThrow(/of 1\.5 hours .* of 168 hours/);
});

test("V1: a commit that cleanup took is passed over, but one that cannot be read stops it", async () => {
  const made = await withFiles(["orphan"]);
  made.clock.time += 2 * WEEK;
  for (const _ of range(2)) await made.table.append(data);
  await made.table.checkpoint();
  const failing = (code) => {
    const around = (method, [key], proceed) =>
      method === "get" && key === made.commitKey(1) ? Promise.reject(new StorageError(code, "No.")) : proceed();
    return made.open({ storage: intercept(made.store, around) });
  };
  await expect(doomed(await failing("STORAGE_FAILED"))).rejects.toEqual(failure("STORAGE_FAILED"));
  expect(await doomed(await failing("NOT_FOUND"))).toEqual(["orphan"]);
});

test("V1: a relative path keeps that file alone, in any spelling, and an absolute one every file of its name", async () => {
  const made = await withFiles(["a/same", "b/same", "c/Caf\u0065\u0301", "co=Inc/x", "d/far", "d/near", "e/end"]);
  const paths = ["a/same", "c/caf\u00e9", "co=Inc.%20./x", "s3://elsewhere/z/far", "e/end."];
  await made.writeCommit(
    1,
    paths.map((path) => ({ add: addOf(path) })),
  );
  await made.store.put("t/a./.same", BYTES);
  await made.store.put("t/a/sa.me", BYTES);
  made.clock.time += 2 * WEEK;
  expect(await doomed(await made.open())).toEqual(["a/sa.me", "b/same", "d/near"]);
});

test("V3: tells partition folders, hidden ones and inner tables apart", async () => {
  const inner = ["one", "two"].flatMap((name) => [`${name}/_delta_log/0.json`, `${name}/kept`]);
  const strays = ["_p=1/gone", "a_b.c/gone", "on/gone", "metadata/gone"];
  const made = await withFiles([...inner, ...strays, "_other/kept", "_px/kept"], {
    schema: "id int, _p int",
    partitionBy: ["_p"],
  });
  made.clock.time += WEEK;
  expect(await doomed(made.table)).toEqual(strays.sort());
});

test("V3: takes temporary files from the log and open folders, and nothing that a store lists from outside", async () => {
  const made = await withFiles([]);
  const keys = ["t/_delta_log/_sidecars/.a.tmp", "t/_hidden/.b.tmp", "t/_hidden/_delta_log/.c.tmp", "t/.d.tmp", "t2/e"];
  keys.push("t/_other/.f.tmp", "t//_delta_log/0.json", "t//.g.tmp");
  async function* list(prefix, options) {
    yield* made.store.list(prefix, options);
    if (prefix === "t/") yield keys.map((key) => ({ key, size: 1, modifiedAt: 0, isTemporary: true }));
  }
  const table = await made.open({ storage: { ...plain(made.store), list } });
  expect(await doomed(table)).toEqual([".d.tmp", "_delta_log/_sidecars/.a.tmp"]);
  await expect((await made.open({ storage: { ...plain(made.store), list: undefined } })).vacuum()).rejects.toEqual(
    failure("UNSUPPORTED_FEATURE", { feature: "listing" }),
  );
});

describe("V4: while it runs", () => {
  test("it looks for new commits before each thousand deletions, and reports its progress", async () => {
    const names = range(1002, (index) => `f${String(index).padStart(4, "0")}`);
    const made = await withFiles(names);
    made.clock.time += 2 * WEEK;
    const [groups, progress] = [[], []];
    const onDelete = async (keys) => {
      if (groups.push(keys.length) === 1) await made.writeCommit(1, [{ cdc: addOf("f1001") }]);
    };
    const table = await beside(made, { onDelete });
    await table.vacuum({ onProgress: (step) => progress.push(step) });
    expect(groups).toEqual([1000, 1]);
    expect(await made.store.head("t/f1001")).toBeDefined();
    expect(progress.findLast(({ phase }) => phase === "list").files).toBe(1004);
    expect(progress.at(-1)).toMatchObject({ phase: "delete", files: 1001, totalFiles: 1002 });
  });

  test("a table that is replaced stops it", async () => {
    const made = await withFiles([]);
    const onList = async () => {
      await made.store.delete(await made.keys());
      await createTable("t", { storage: made.store, data });
    };
    const table = await beside(made, { onList });
    const later = { retention: 0, allowShortRetention: true };
    await expect(table.vacuum(later)).rejects.toEqual(failure("TABLE_REPLACED", { location: table.location }));
    expect(await (await made.open()).scan().toArray()).toEqual(data);
  });

  test("an empty commit that lands stops it", async () => {
    const made = await withFiles(["a"]);
    made.clock.time += 2 * WEEK;
    const table = await beside(made, { onList: () => made.writeCommit(1, []) });
    await expect(table.vacuum()).rejects.toEqual(failure("CORRUPT_DATA", { version: 1 }));
    expect(await made.store.head("t/a")).toBeDefined();
  });

  test.each([false, true])("a file that comes back stays, and is no lost race (dry run: %s)", async (dryRun) => {
    const made = await withFiles(["a"]);
    made.clock.time += 2 * WEEK;
    const onDelete = () => Promise.reject(new Error("There is nothing to delete."));
    const table = await beside(made, { onList: () => made.writeCommit(1, [{ add: addOf("a") }]), onDelete });
    expect((await table.vacuum({ dryRun })).files).toEqual(dryRun ? ["a"] : []);
  });

  test("it reports no deletions where there are none", async () => {
    const { table } = await withFiles(["young"]);
    const phases = new Set();
    await table.vacuum({ onProgress: ({ phase }) => phases.add(phase) });
    expect([...phases]).toEqual(["list"]);
  });
});

test("a short retention is refused with the option that allows it", async () => {
  const { table } = await memoryTable({ schema: "id int" });
  await expect(table.vacuum({ retention: 0 })).rejects.toThrow("use allowShortRetention");
});

test("nothing outside the table is taken, whatever a store lists", async () => {
  const made = await memoryTable({ schema: "id int" });
  await made.store.put("u/old.parquet", Uint8Array.of(1));
  made.clock.time += 30 * 86_400_000;
  const listAll = (method, [prefix, options], proceed) =>
    method === "list" && prefix === "t/" ? made.store.list("", options) : proceed();
  const table = await made.open({ storage: intercept(made.store, listAll) });
  expect((await table.vacuum()).files).toEqual([]);
});
