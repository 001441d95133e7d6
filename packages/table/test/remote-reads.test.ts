import { describe, expect, test } from "vitest";
import { openSnapshot } from "../src/index.ts";
import { failure, ids, intercept, memoryTable } from "./helpers.ts";

const isData = (key) => key.endsWith(".parquet") && !key.includes("_delta_log");

/** A table that looks remote, with a record of requests. `hold` can make a request wait. */
async function remoteTable(hold = () => undefined) {
  const made = await memoryTable({ schema: "id int", data: [{ id: 1 }] });
  const calls = [];
  async function* list(proceed) {
    await hold("list", calls);
    yield* proceed();
    calls.push("listed");
  }
  const around = (method, [key], proceed) => {
    calls.push(isData(key) ? "data" : method);
    return method === "list" ? list(proceed) : proceed();
  };
  return { ...made, calls, storage: { ...intercept(made.store, around), isLocal: false } };
}

/** Writes a commit as another process would: no handle of this one hears of it. */
const emptyTheTable = async (made) =>
  made.writeCommit(1, [{ remove: { path: (await made.actionsOf(0, "add"))[0].path, dataChange: true } }]);

describe("the first call on a remote handle", () => {
  test.each([
    ["scan", (table) => ids(table), []],
    ["count", (table) => table.count(), 0],
    ["snapshot", async (table) => (await table.snapshot()).version, 1],
  ])("%s sees a commit that was made in the same millisecond as it opened", async (_, call, expected) => {
    const made = await remoteTable();
    const table = await made.open({ storage: made.storage });
    await emptyTheTable(made);
    expect(await call(table)).toEqual(expected);
  });

  test("reads data while its listing is on the way, and only once", async () => {
    let isOpen = false;
    const made = await remoteTable(async (_, calls) => {
      for (let turn = 0; isOpen && turn < 1000 && !calls.includes("data"); turn++) await new Promise(setImmediate);
    });
    const table = await made.open({ storage: made.storage });
    isOpen = true;
    made.calls.length = 0;
    const progress = [];
    expect(await ids(table, { onProgress: ({ rows }) => progress.push(rows) })).toEqual([1]);
    // This store gives no tags, so the last commit is read again to see that it is the same table.
    expect(made.calls).toEqual(["list", "data", "listed", "get"]);
    expect(progress).toEqual([1]);
  });

  test("drops the rows, progress and errors of a wrong guess", async () => {
    const made = await remoteTable();
    const [reporting, failing] = [
      await made.open({ storage: made.storage }),
      await made.open({ storage: made.storage }),
    ];
    await made.table.overwrite([{ id: 2, note: "new" }], { mergeSchema: true });
    const progress = [];
    expect(await ids(reporting, { onProgress: ({ rows }) => progress.push(rows) })).toEqual([2]);
    expect(progress).toEqual([1]);
    expect(await ids(failing, { where: "note = 'new'" })).toEqual([2]);
  });

  test("fails as the listing does, though the guess could be read", async () => {
    const made = await remoteTable();
    const table = await made.open({ storage: made.storage });
    await made.store.delete(await made.keys("t/_delta_log/"));
    await expect(ids(table)).rejects.toEqual(failure("TABLE_NOT_FOUND"));
  });
});

test("openSnapshot lists the log once, and takes a version", async () => {
  const made = await remoteTable();
  await made.table.append([{ id: 2 }]);
  const { storage, calls } = made;
  expect(await ids(await openSnapshot("t", { storage }))).toEqual([1, 2]);
  expect(calls.filter((call) => call === "list")).toHaveLength(1);
  expect(await ids(await openSnapshot("t", { storage, version: 0 }))).toEqual([1]);
  await expect(openSnapshot("none", { storage })).rejects.toEqual(failure("TABLE_NOT_FOUND"));
});
