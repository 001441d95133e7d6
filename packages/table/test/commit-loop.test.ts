import { StorageError } from "@varve/storage";
import { describe, expect, test } from "vitest";
import { convertToDelta, createTable, VERSION } from "../src/index.ts";
import { failure, ids, intercept, memoryTable, range } from "./helpers.ts";

const DAY = 86_400_000;
const row = (id) => [{ id }];
const note = async (table) => (await table.transaction()).commit({ operation: "NOTE" });

/** A handle whose puts of commits go through `put`, with a record of its calls and its sleeps. */
async function watched(made, put = (proceed) => proceed(), options = {}) {
  const [calls, sleeps] = [[], []];
  const around = (method, [key], proceed) => {
    calls.push(method);
    return method === "putIfAbsent" ? put(proceed, key) : proceed();
  };
  const environment = { now: made.clock.now, random: () => 0.5, sleep: async (time) => void sleeps.push(time) };
  const { isLocal = true, ...rest } = options;
  const table = await made.open({ storage: { ...intercept(made.store, around), isLocal }, environment, ...rest });
  made.clock.time += 1000;
  return { table, calls, sleeps };
}

/** Runs `rival` before each of the first puts. */
function losing(times, rival) {
  let left = times;
  return async (proceed) => {
    if (left-- > 0) await rival();
    return proceed();
  };
}

describe("a write that loses races", () => {
  test.each(range(4))("C3: is checked against rival %i of four", async (place) => {
    const made = await memoryTable({ schema: "id int", data: row(1) });
    const rivals = async () => {
      for (const index of range(4)) await (index === place ? made.table.append(row(2)) : note(made.table));
    };
    const { table } = await watched(made, losing(1, rivals));
    await expect(table.delete({ where: "id > 0", retries: 0 })).rejects.toEqual(
      failure("COMMIT_CONFLICT", { version: place + 1 }),
    );
  });

  test.each([
    [true, [0.5, 1, 2, 4, 8, 16, 25, 25]],
    [false, [10, 20, 40, 80, 160, 320, 640, 1000]],
  ])(
    "C1: never gives up for that alone, and waits longer each time up to a limit (local: %s)",
    async (isLocal, waits) => {
      const made = await memoryTable({ schema: "id int", properties: { "delta.checkpointInterval": "100" } });
      const { table, sleeps } = await watched(
        made,
        losing(25, () => note(made.table)),
        { isLocal },
      );
      expect((await table.append(row(1))).version).toBe(26);
      expect(sleeps.slice(0, 8)).toEqual(waits);
    },
  );

  test("gives up on a store that hides the winner", async () => {
    const made = await memoryTable({ schema: "id int" });
    const hidden = (method, [key], proceed) => {
      if (method === "get" && key === made.commitKey(1)) return Promise.resolve(Uint8Array.of(10));
      return method === "putIfAbsent" ? Promise.resolve(false) : proceed();
    };
    const table = await made.open({ storage: intercept(made.store, hidden) });
    await expect(table.append(row(1))).rejects.toEqual(failure("STORAGE_FAILED", { version: 1 }));
    expect((await made.keys()).filter((key) => key.endsWith(".parquet"))).toEqual([]);
  });

  test("C8: is refused if a rival was cleaned up before it could be checked", async () => {
    const made = await memoryTable({ schema: "id int" });
    const transaction = await (await made.open()).transaction();
    for (const id of [1, 2]) await made.table.append(row(id));
    await made.table.checkpoint();
    made.clock.time += 40 * DAY;
    await made.table.cleanupLog();
    await expect(transaction.commit({ operation: "NOTE" })).rejects.toEqual(
      failure("COMMIT_CONFLICT", { kind: "historyExpired" }),
    );
  });

  test.each([
    [undefined, undefined, "Serializable"],
    [undefined, "WriteSerializable", "WriteSerializable"],
    [undefined, "SnapshotIsolation", "Serializable"],
    ["Serializable", "WriteSerializable", "Serializable"],
    ["WriteSerializable", undefined, "WriteSerializable"],
  ])("C5: with the handle at %s and the table at %s, is %s", async (isolation, stored, expected) => {
    const made = await memoryTable({ schema: "id int", data: row(1) });
    const [metaData] = await made.actionsOf(0, "metaData");
    await made.writeCommit(1, [{ metaData: { ...metaData, configuration: { "delta.isolationLevel": stored } } }]);
    const rival = () => made.table.append(row(2));
    const { table } = await watched(made, losing(1, rival), { isolation });
    const outcome = await table.delete({ where: "id > 0", retries: 0 }).catch((error) => error);
    expect(outcome.committed ?? false).toBe(expected === "WriteSerializable");
    const { version } = await table.append(row(3));
    expect((await made.actionsOf(version, "commitInfo"))[0].isolationLevel).toBe(expected);
  });
});

test("a remote append that wins lists once, never sleeps, and reads no commit back", async () => {
  const made = await memoryTable({ schema: "id int", data: row(1) });
  const { table, calls, sleeps } = await watched(made, undefined, { isLocal: false });
  calls.length = 0;
  await table.append(row(2));
  expect(calls.filter((method) => method === "list")).toHaveLength(1);
  expect(calls.slice(calls.indexOf("putIfAbsent"))).not.toContain("get");
  expect(sleeps).toEqual([]);
});

describe("C2: a put that fails", () => {
  const SURE = "ACCESS_DENIED STORAGE_FAILED READ_ONLY CONDITION_IGNORED MISSING_CREDENTIALS INVALID_KEY NOT_FOUND";

  test.each(`${SURE} UNSUPPORTED_FEATURE INVALID_OPTION`.split(" "))(
    "with %s is final, and leaves no file",
    async (code) => {
      const made = await memoryTable({ schema: "id int" });
      const before = await made.keys();
      const { table } = await watched(made, () => Promise.reject(new StorageError(code, "No.")));
      await expect(table.append(row(1))).rejects.toEqual(failure(code));
      expect(await made.keys()).toEqual(before);
    },
  );

  test("in an unknown way is tried again with pauses, and the last error is the cause", async () => {
    const made = await memoryTable({ schema: "id int" });
    let count = 0;
    const { table, sleeps } = await watched(made, () => Promise.reject(new Error(`Try ${++count}.`)));
    const error = await table.append(row(1)).catch((error) => error);
    expect([error.code, error.version, error.cause.message]).toEqual(["COMMIT_OUTCOME_UNKNOWN", 1, `Try ${count}.`]);
    expect(sleeps).toHaveLength(count - 1);
  });
});

test("a commit says who made it, what it did, and whether rows kept their ids", async () => {
  const made = await memoryTable({ schema: "id int", data: [{ id: 1 }, { id: 2 }] });
  const infoOf = async ({ version }) => (await made.actionsOf(version, "commitInfo"))[0];
  expect(await infoOf(await made.table.delete({ where: "id = 1" }))).toMatchObject({
    engineInfo: `Varve/${VERSION}`,
    operationParameters: { predicate: expect.stringMatching(/^\[".*id = 1.*"\]$/) },
    operationMetrics: { numDeletedRows: "1" },
  });
  expect((await infoOf({ version: 1 })).tags).toBeUndefined();
  await made.table.setProperties({ "delta.enableRowTracking": "true" });
  expect((await infoOf(await made.table.append(row(3)))).tags).toEqual({ "delta.rowTracking.preserved": "true" });
  const transaction = await made.table.transaction();
  transaction.removeFiles(await transaction.files());
  expect((await infoOf(await transaction.commit({ operation: "DELETE" }))).tags).toBeUndefined();
});

test("C7: the first in-commit timestamp follows the time of the commit before it", async () => {
  const made = await memoryTable({ schema: "id int" });
  const created = made.clock.time;
  made.clock.time -= 5000;
  await made.table.setProperties({ "delta.enableInCommitTimestamps": "true" });
  expect((await made.actionsOf(1, "commitInfo"))[0].inCommitTimestamp).toBe(created + 1);
});

test("manifests may begin in the commit that removes the last deletion vector", async () => {
  const manifests = "delta.compatibility.symlinkFormatManifest.enabled";
  const { table } = await memoryTable({ data: [{ id: 1 }, { id: 2 }], properties: { [manifests]: "true" } });
  await table.setProperties({ [manifests]: "false", "delta.enableDeletionVectors": "true" });
  await table.delete({ where: "id = 1" });
  await table.restore({ version: 0 });
  expect(await ids(table)).toEqual([1, 2]);
});

test("a table is not made where there is one", async () => {
  const { store: storage, table } = await memoryTable({ data: row(1) });
  const exists = failure("TABLE_EXISTS", { location: table.location });
  await expect(convertToDelta("t", { storage })).rejects.toEqual(exists);
  const clone = await table.clone("copy");
  await clone.append(row(2));
  await clone.checkpoint();
  await storage.delete(["copy/_delta_log/00000000000000000000.json"]);
  await expect(table.clone("copy")).rejects.toEqual(failure("TABLE_EXISTS"));
});

describe("C6: txn", () => {
  const txn = (appId, version, rest = {}) => ({ appId, version, ...rest });

  test("can come with a table's first rows", async () => {
    const { store: storage } = await memoryTable({ schema: "id int" });
    const table = await createTable("new", { storage, data: row(1), txn: txn("a", 1) });
    expect(await (await table.snapshot()).txnVersion("a")).toBe(1n);
  });

  test("refuses what could not be stored or told apart", async () => {
    const { table } = await memoryTable({ schema: "id int" });
    const refused = [
      ...["", 5, "\ud800"].map((appId) => [{ txn: txn(appId, 1) }, "txn.appId"]),
      [{ txn: txn("a", 1.5) }, "txn.version"],
      [{ txn: txn("a", 1, { expected: 0.5 }) }, "txn.expected"],
      [{ txn: [txn("a", 1), txn("a", 2)] }, "txn"],
      [{ userMetadata: 5 }, "userMetadata"],
    ];
    for (const [options, option] of refused)
      await expect(table.append(row(1), options)).rejects.toEqual(failure("INVALID_OPTION", { option }));
    await expect(table.append(row(1), { userMetadata: 5 })).rejects.toThrow(/must be text/);
  });

  test("removes the files of a transaction that turns out to be a repeat", async () => {
    const { table, keys } = await memoryTable({ schema: "id int" });
    await table.append(row(1), { txn: txn("a", 1) });
    const before = await keys();
    const transaction = await table.transaction();
    await transaction.write(row(1));
    expect((await transaction.commit({ operation: "WRITE", txn: txn("a", 1) })).committed).toBe(false);
    expect(await keys()).toEqual(before);
  });

  test("says what it found and what was expected", async () => {
    const { table } = await memoryTable({ schema: "id int" });
    const append = (version, rest) => table.append(row(1), { txn: txn("a", version, rest) });
    await expect(append(5, { expect: 4 })).rejects.toThrow(/txn/);
    await expect(append(5, { expected: 4 })).rejects.toThrow("at version none, not the expected 4");
    await append(5);
    await expect(append(6, { expected: null })).rejects.toThrow("at version 5, not the expected none");
  });

  test("skips an exact repeat whatever it expected, but not a write that is only in part a repeat", async () => {
    const { table } = await memoryTable({ schema: "id int" });
    const first = [txn("a", 5, { expected: null }), txn("b", 5, { expected: null })];
    await table.append(row(1), { txn: first });
    expect(await table.append(row(1), { txn: first })).toMatchObject({ committed: false, version: 1 });
    await expect(table.append(row(2), { txn: [txn("a", 5), txn("b", 4, { expected: 3 })] })).rejects.toEqual(
      failure("COMMIT_CONFLICT", { kind: "concurrentTransaction", appId: "b" }),
    );
    expect(await ids(table)).toEqual([1]);
  });
});

test("a commit of files that the caller named gets no checksum, since nothing is known of them", async () => {
  const made = await memoryTable({ schema: "id int", data: row(1) });
  const transaction = await made.table.transaction();
  await transaction.addFiles(await (await made.table.snapshot()).files().toArray());
  await transaction.commit({ operation: "WRITE" });
  expect((await made.keys()).filter((key) => key.endsWith(".crc"))).toEqual([made.commitKey(0).replace("json", "crc")]);
});

test("a write logs its partition columns as Spark does", async () => {
  const made = await memoryTable({ schema: "id int, day int", partitionBy: ["day"] });
  await made.table.append(row(1));
  expect((await made.actionsOf(1, "commitInfo"))[0].operationParameters.partitionBy).toBe('["day"]');
});
