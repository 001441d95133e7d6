import { describe, expect, test } from "vitest";
import { readSplit, writeFiles } from "../src/index.ts";
import { failure, ids, intercept, memoryTable } from "./helpers.ts";

const DAY = 86_400_000;

/** A handle before whose first call of a method, on a key that matches, something else happens. */
function interrupted({ store, open }, method, pattern, rival) {
  let isDue = true;
  const plain = intercept(store, (_, __, proceed) => proceed());
  const call = async (key, ...rest) => {
    if (isDue && pattern.test(String(key))) {
      isDue = false;
      await rival();
    }
    return store[method](key, ...rest);
  };
  return open({ storage: { ...plain, [method]: call } });
}

describe("C3: a write of a scan of its own table", () => {
  const definition = { schema: "id int, part string", partitionBy: ["part"], data: [{ id: 1, part: "a" }] };
  const onA = { where: "part = 'a'" };
  const insertAll = { on: "target.id = source.id AND target.part = 'z'", whenNotMatched: [{ insert: "*" }] };
  const WRITES = {
    append: (table, scan) => table.append(scan),
    "append of rows": (table, scan) => table.append(scan.rows()),
    overwrite: (table, scan) => table.overwrite(scan),
    merge: (table, scan) => table.merge(scan, insertAll),
  };

  async function race(write, scanOf, part) {
    const made = await memoryTable(definition);
    await made.table.append([{ id: 2, part: "a" }]);
    const table = await interrupted(made, "putIfAbsent", /json$/, () => made.table.append([{ id: 3, part }]));
    return { made, result: write(table, await scanOf(made.table)) };
  }

  test.each(Object.keys(WRITES))("%s conflicts with a rival's row that the scan would have given", async (name) => {
    const { made, result } = await race(WRITES[name], (table) => table.scan(onA), "a");
    await expect(result).rejects.toEqual(failure("COMMIT_CONFLICT", { kind: "concurrentAppend" }));
    expect(await ids(made.table)).toEqual([1, 2, 3]);
  });

  test("does not conflict with a row of another partition, and is no blind append", async () => {
    const { made, result } = await race(WRITES.append, (table) => table.scan(onA), "b");
    expect((await made.actionsOf((await result).version, "commitInfo"))[0].isBlindAppend).toBe(false);
  });

  test("is blind if the scan is of an earlier version, or of another table", async () => {
    const other = await memoryTable(definition);
    for (const id of [8, 9]) await other.table.append([{ id, part: "a" }]);
    for (const scanOf of [(table) => table.scan({ version: 0 }), () => other.table.scan()]) {
      const { made, result } = await race(WRITES.append, scanOf, "a");
      expect((await made.actionsOf((await result).version, "commitInfo"))[0].isBlindAppend).toBe(true);
    }
  });
});

describe("V4: a restore of expired files beside a VACUUM", () => {
  async function expired() {
    const made = await memoryTable({ schema: "id int", data: [{ id: 1 }] });
    await made.table.overwrite([{ id: 2 }]);
    made.clock.time += 10 * DAY;
    return made;
  }

  test("commits nothing if the files go after its first look", async () => {
    const made = await expired();
    const table = await interrupted(made, "putIfAbsent", /json$/, async () => {
      await made.table.vacuum();
      await made.writeCommit(2, [{ commitInfo: { operation: "VACUUM END" } }]);
    });
    await expect(table.restore({ version: 0 })).rejects.toEqual(failure("FILE_NOT_FOUND", { version: 0 }));
    expect((await table.snapshot()).version).toBe(2);
    expect(await ids(table)).toEqual([2]);
  });

  test("is taken back if they go as it lands", async () => {
    const made = await expired();
    const table = await interrupted(made, "putIfAbsent", /json$/, () => made.table.vacuum());
    await expect(table.restore({ version: 0 })).rejects.toThrow(/version 3 has taken it back/);
    expect(await ids(table)).toEqual([2]);
  });

  test("is reported by the VACUUM if they go after it has ended", async () => {
    const made = await expired();
    const table = await interrupted(made, "delete", /parquet/, () => made.table.restore({ version: 0 }));
    await expect(table.vacuum()).rejects.toEqual(failure("FILE_NOT_FOUND", { version: 2, count: 1 }));
    await table.restore({ version: 1 });
    expect(await ids(table)).toEqual([2]);
  });
});

describe("a job that lost a task", () => {
  async function commit(tasks, planOptions = {}, options = {}) {
    const { table, store } = await memoryTable({ schema: "id int" });
    const plan = await (await table.snapshot()).writePlan(planOptions);
    const results = await Promise.all(tasks.map((task) => writeFiles(plan, [{ id: 1 }], { task, storage: store })));
    const outcome = await table.commitFiles(JSON.parse(JSON.stringify(results)), options).catch((error) => error);
    return [outcome.code, await table.count()];
  }

  test("is refused when it is the first, one in between, or the last of a stated number", async () => {
    for (const job of [[[1, 2]], [[2, 0]], [[0, 0, 2]], [[0, 1], { tasks: 3 }], [["a"], { tasks: 2 }]])
      expect(await commit(...job)).toEqual(["INVALID_VALUE", 0]);
  });

  test.each([
    ["batches", (stream) => stream],
    ["rows", (stream) => stream.rows()],
  ])("is refused when it is the last of a scan's splits, written as %s", async (_, inputOf) => {
    const { table, store: storage, actionsOf } = await memoryTable({ schema: "id int" });
    for (const id of [1, 2, 3]) await table.append([{ id }]);
    const [{ size }] = await actionsOf(1, "add");
    const splits = JSON.parse(JSON.stringify(await table.scan().splits({ maxBytes: size })));
    const plan = await (await table.snapshot()).writePlan();
    const results = await Promise.all(
      splits.map((split) => writeFiles(plan, inputOf(readSplit(split, { storage })), { task: split.index, storage })),
    );
    const task = String(splits.length - 1);
    await expect(table.commitFiles(results.slice(0, -1))).rejects.toEqual(failure("INVALID_VALUE", { task }));
    await table.commitFiles(results);
    expect(await table.count()).toBe(6);
  });

  test("is not suspected of names, of any order, or of other numbers with their count", async () => {
    for (const job of [[["2025", "2026"]], [[1, 0, 1]], [[5, 9], { tasks: 2 }], [[1, 2], {}, { expectedTasks: 2 }]])
      expect(await commit(...job)).toEqual([undefined, 2]);
  });
});
