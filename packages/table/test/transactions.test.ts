import { StorageError } from "@varve/storage";
import { describe, expect, test } from "vitest";
import { createTable, sql } from "../src/index.ts";
import { failure, ids, intercept, memoryTable, range } from "./helpers.ts";

/** A handle whose first attempt to commit is preceded by `rival`. */
function racing({ store, open }, rival, options = {}) {
  let raced = false;
  const storage = intercept(store, (method, _args, proceed) => {
    if (method !== "putIfAbsent" || raced) return proceed();
    raced = true;
    return rival().then(proceed);
  });
  return open({ storage, ...options });
}

test("C1: concurrent appends, on one handle and on several, each land once", async () => {
  const { table, open } = await memoryTable({ schema: "id int" });
  const handles = [table, table, await open(), await open()];
  const results = await Promise.all(range(40, (id) => handles[id % 4].append([{ id }])));
  expect(results.map(({ version }) => version).sort((a, b) => a - b)).toEqual(range(40, (index) => index + 1));
  expect(await ids(table)).toEqual(range(40));
});

test("C1: of two creators one loses, and with ifNotExists opens the winner", async () => {
  const { store, keys } = await memoryTable({ schema: "id int" });
  const create = (location, id, options) => createTable(location, { storage: store, data: [{ id }], ...options });
  const outcomes = await Promise.allSettled([create("a", 1), create("a", 2)]);
  expect(outcomes.map((outcome) => outcome.reason?.code).sort()).toEqual(["TABLE_EXISTS", undefined]);
  expect((await keys("a/")).filter((key) => key.endsWith(".parquet"))).toHaveLength(1);
  const both = await Promise.all([1, 2].map((id) => create("b", id, { ifNotExists: true })));
  expect(await ids(both[0])).toHaveLength(1);
  expect(await ids(both[0])).toEqual(await ids(both[1]));
});

test("a creator with ifNotExists that is aborted as it loses reports the abort", async () => {
  const { store } = await memoryTable({ schema: "id int" });
  const [controller, reason] = [new AbortController(), new Error("stop")];
  const storage = intercept(store, (method, _args, proceed) => {
    if (method !== "putIfAbsent") return proceed();
    return createTable("b", { storage: store, schema: "id int" }).then(() => {
      controller.abort(reason);
      return proceed();
    });
  });
  const creation = createTable("b", { storage, schema: "id int", ifNotExists: true, signal: controller.signal });
  await expect(creation).rejects.toBe(reason);
});

test("C4: an append survives a rival's new nullable column without rewriting, but not a new constraint", async () => {
  const setup = await memoryTable({ schema: "id int" });
  const first = await racing(setup, () => setup.table.addColumns("extra string"));
  expect((await first.append([{ id: 1 }])).version).toBe(2);
  expect(await first.scan().toArray()).toEqual([{ id: 1, extra: null }]);
  const second = await racing(setup, () => setup.table.addConstraint("small", "id < 5"));
  await expect(second.append([{ id: 9 }])).rejects.toEqual(failure("COMMIT_CONFLICT"));
  expect((await setup.keys()).filter((key) => key.endsWith(".parquet"))).toHaveLength(1);
});

describe("C2: a commit whose outcome is unknown", () => {
  const unknown = () => new StorageError("OUTCOME_UNKNOWN", "The response was lost.");

  test.each(["landed", "was dropped", "lands late"])("appears once when it %s", async (fate) => {
    const { store, open, table } = await memoryTable({ schema: "id int" });
    let late = null;
    let faults = 1;
    const storage = intercept(store, (method, _args, proceed) => {
      if (method !== "putIfAbsent") return proceed();
      if (faults-- <= 0) return Promise.resolve(late?.()).then(proceed);
      if (fate === "lands late") late = proceed;
      return Promise.resolve(fate === "landed" && proceed()).then(() => Promise.reject(unknown()));
    });
    expect((await (await open({ storage })).append([{ id: 1 }])).version).toBe(1);
    expect(await ids(table)).toEqual([1]);
  });

  test("keeps its data files when it cannot be read back", async () => {
    const { store, open, table } = await memoryTable({ schema: "id int" });
    let down = false;
    const storage = intercept(store, (method, _args, proceed) => {
      if (down && method !== "delete") return Promise.reject(new StorageError("STORAGE_FAILED", "The store is down."));
      if (method !== "putIfAbsent") return proceed();
      down = true;
      return proceed().then(() => Promise.reject(unknown()));
    });
    await expect((await open({ storage })).append([{ id: 1 }])).rejects.toEqual(
      failure("COMMIT_OUTCOME_UNKNOWN", { version: 1 }),
    );
    expect(await ids(table)).toEqual([1]);
  });
});

describe("application transactions", () => {
  test("C6: a repeated or older write is skipped without reading its input", async () => {
    const { table, open } = await memoryTable({ schema: "id int" });
    await table.append([{ id: 1 }], { txn: { appId: "__proto__", version: 2n ** 60n } });
    await table.checkpoint();
    const unread = { [Symbol.iterator]: () => expect.fail("the input was read") };
    for (const version of [2n ** 60n, 3]) {
      expect(await (await open()).append(unread, { txn: { appId: "__proto__", version } })).toMatchObject({
        committed: false,
        version: 1,
      });
    }
    expect(await (await table.snapshot()).txnVersion("__proto__")).toBe(2n ** 60n);
    expect(await (await table.snapshot()).txnVersion("other")).toBeUndefined();
  });

  test("C6: a stale expectation, a partly repeated write and a racing twin are conflicts", async () => {
    const setup = await memoryTable({ schema: "id int" });
    const write = (table, txn) => table.append([{ id: 1 }], { txn });
    await write(setup.table, { appId: "a", version: 5, expected: null });
    await expect(write(setup.table, { appId: "a", version: 9, expected: 4 })).rejects.toEqual(
      failure("COMMIT_CONFLICT"),
    );
    await expect(
      write(setup.table, [
        { appId: "a", version: 5 },
        { appId: "b", version: 1 },
      ]),
    ).rejects.toEqual(failure("COMMIT_CONFLICT"));
    const twin = await racing(setup, () => write(setup.table, { appId: "a", version: 6 }));
    await expect(write(twin, { appId: "a", version: 6, expected: 5 })).rejects.toEqual(failure("COMMIT_CONFLICT"));
    expect(await ids(setup.table)).toEqual([1, 1]);
  });
});

test("C7: a retry takes row ids above the winner's and a later commit time", async () => {
  const properties = { "delta.enableRowTracking": "true", "delta.enableInCommitTimestamps": "true" };
  const setup = await memoryTable({ schema: "id int", properties });
  const loser = await racing(setup, () => setup.table.append([{ id: 1 }, { id: 2 }]));
  await loser.append([{ id: 3 }]);
  const rows = await loser.scan({ rowIds: true, where: "id = 3" }).toArray();
  expect(rows).toEqual([{ id: 3, "_metadata.row_id": 2n, "_metadata.row_commit_version": 2n }]);
  const [[first], [second]] = [await setup.actions(1), await setup.actions(2)];
  expect(second.commitInfo.inCommitTimestamp).toBeGreaterThan(first.commitInfo.inCommitTimestamp);
});

test("C8: a failed checkpoint is a warning, and the write stands", async () => {
  const { store, open } = await memoryTable({ schema: "id int", properties: { "delta.checkpointInterval": "1" } });
  const storage = intercept(store, (method, [key], proceed) => {
    if (method === "upload" && key.includes("checkpoint"))
      throw new StorageError("STORAGE_FAILED", "The disk is full.");
    return proceed();
  });
  const result = await (await open({ storage })).append([{ id: 1 }]);
  expect(result).toMatchObject({ version: 1, warnings: [failure("CHECKPOINT_FAILED")] });
});

test("C8: a transaction idle past log cleanup does not commit into the past", async () => {
  const { table, open, clock, keys, commitKey } = await memoryTable({ schema: "id int" });
  const idle = await open();
  const transaction = await idle.transaction();
  await transaction.write([{ id: 9 }]);
  for (const id of [1, 2, 3]) await table.append([{ id }]);
  await table.checkpoint();
  clock.time += 40 * 86_400_000;
  await table.cleanupLog();
  await expect(transaction.commit({ operation: "WRITE" })).rejects.toEqual(failure("COMMIT_CONFLICT"));
  expect(await keys()).not.toContain(commitKey(1));
  expect((await idle.append([{ id: 4 }])).version).toBe(4);
});

test("a low-level transaction stages files of the caller's, and what it read decides its conflicts", async () => {
  const { table, actionsOf } = await memoryTable({
    schema: "id int, p int",
    partitionBy: ["p"],
    data: [{ id: 1, p: 1 }],
  });
  const [removal, late] = [await table.transaction(), await table.transaction()];
  const files = await removal.files({ where: "p = 1" });
  await late.files({ where: "p = 1" });
  removal.removeFiles(files);
  await table.append([{ id: 2, p: 2 }]);
  await removal.commit({ operation: "DELETE", userMetadata: "why" });
  expect((await actionsOf(2, "commitInfo"))[0]).toMatchObject({
    operation: "DELETE",
    userMetadata: "why",
    isBlindAppend: false,
  });
  await late.write([{ id: 3, p: 1 }]);
  await expect(late.commit({ operation: "WRITE" })).rejects.toEqual(failure("COMMIT_CONFLICT"));
  const undo = await table.transaction();
  undo.addFiles(files);
  await undo.commit({ operation: "WRITE" });
  await expect(undo.commit({ operation: "WRITE" })).rejects.toEqual(failure("TRANSACTION_CLOSED"));
  expect(await ids(table)).toEqual([1, 2]);
});

test("bound values stay out of the commit", async () => {
  const { table, actionsOf } = await memoryTable({ schema: "name string" });
  await table.overwrite([{ name: "secret" }], { where: sql`name = ${"secret"}` });
  expect(JSON.stringify(await actionsOf(1, "commitInfo"))).not.toContain("secret");
});

test("a handle refuses a table that was replaced under it midway, and then follows the new one", async () => {
  const { table, store, keys, clock } = await memoryTable({ schema: "id int" });
  const transaction = await table.transaction();
  await store.delete(await keys());
  clock.time += 1;
  await createTable("t", { storage: store, data: [{ name: "a" }] });
  await transaction.write([{ id: 1 }]);
  await expect(transaction.commit({ operation: "WRITE" })).rejects.toEqual(failure("COMMIT_CONFLICT"));
  expect(await table.scan().toArray()).toEqual([{ name: "a" }]);
});

test("stage refuses two actions in one object, and one that lacks a required field", async () => {
  const { table } = await memoryTable({ schema: "id long" });
  const transaction = await table.transaction();
  const both = { metaData: transaction.snapshot.metadata, txn: { appId: "a", version: 1n } };
  expect(() => transaction.stage(both)).toThrow(failure("INVALID_OPTION"));
  expect(() => transaction.stage({ txn: { appId: "a" } })).toThrow(failure("INVALID_VALUE"));
  expect(() => transaction.stage({ remove: { dataChange: true } })).toThrow(failure("INVALID_VALUE"));
});

test("txnVersion refuses an id that no application can have", async () => {
  const snapshot = await (await memoryTable({ schema: "id long" })).table.snapshot();
  for (const appId of [undefined, "", 7])
    await expect(snapshot.txnVersion(appId)).rejects.toEqual(failure("INVALID_OPTION"));
});
