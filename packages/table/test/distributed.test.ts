import { MemoryStore } from "@varve/storage";
import { describe, expect, test } from "vitest";
import { createTable, readSplit, sql, writeFiles } from "../src/index.ts";
import { BACK_ENDS, failure, ids, intercept, memoryTable, range, scratchFolder } from "./helpers.ts";

const sent = (message) => JSON.parse(JSON.stringify(message));

const withoutLog = (store) =>
  intercept(store, (method, [key], proceed) => {
    if (method === "list" || String(key).includes("_delta_log")) throw new Error(`A worker asked for ${key}.`);
    return proceed();
  });

async function readAll(splits, options) {
  const parts = [];
  for (const split of sent(splits)) parts.push(await readSplit(split, options).toArray());
  return parts;
}

describe.each(BACK_ENDS)("splits, native %s", (native) => {
  test("give the scan's rows in order, through mapping, vectors and partitions, without the log", async () => {
    const rows = range(60, (id) => ({ id, day: `2026-01-0${1 + Math.floor(id / 20)}`, s: { note: `it's ${id % 3}` } }));
    const { table, store } = await memoryTable({
      native,
      schema: "id int, day date, s struct<note: string, unused: int>",
      partitionBy: ["day"],
      properties: { "delta.enableDeletionVectors": "true", "delta.columnMapping.mode": "name" },
      data: rows,
    });
    await table.delete({ where: "id % 7 = 0" });
    await table.renameColumn("id", "key");
    const where = sql`day > ${"2026-01-01"} AND s.note <> ${"it's 1"}`;
    const splits = await table.scan({ columns: ["key", "s.note"], where }).splits({ maxBytes: 1500 });
    await table.delete({ where: "true" });
    const expected = rows.filter(({ id }) => id >= 20 && id % 7 !== 0 && id % 3 !== 1);
    expect(splits.map(({ index }) => index)).toEqual(range(splits.length));
    expect(splits.length).toBeGreaterThan(1);
    expect((await readAll(splits, { native, storage: withoutLog(store) })).flat()).toEqual(
      expected.map(({ id, s }) => ({ key: id, s })),
    );
  });

  test("share a large file out by row group, each row once, with its row id", async () => {
    const data = range(40_000, (id) => ({ id: BigInt(id) }));
    const properties = { "delta.enableRowTracking": "true" };
    const { table, store } = await memoryTable({ native, data, properties, memoryBudget: 1 << 18 });
    const [file] = await (await table.snapshot()).files().toArray();
    const splits = await table.scan({ rowIds: true }).splits({ maxBytes: Math.ceil(file.size / 3) });
    const parts = await readAll(splits, { native, storage: store });
    expect(parts.map((rows) => rows.length > 0)).toEqual([true, true, true]);
    expect(parts.flat().map((row) => `${row.id} ${row["_metadata.row_id"]}`)).toEqual(
      data.map(({ id }) => `${id} ${id}`),
    );
  });
});

test("splits group small files, and keep the coordinator's clock and zone", async () => {
  const { table, store, clock } = await memoryTable({ schema: "id int, at timestamp", timeZone: "Asia/Tokyo" });
  const times = ["2026-01-08T14:00:00Z", "2026-01-08T16:00:00Z", "2026-01-11T00:00:00Z"];
  for (const _ of range(2)) await table.append(times.map((at, id) => ({ id, at })));
  const splits = await table.scan({ where: "at > '2026-01-09 00:00:00' AND at < current_timestamp()" }).splits();
  clock.time = Date.UTC(2030, 0, 1);
  const parts = await readAll(splits, { storage: store, environment: { now: clock.now } });
  expect(parts.map((rows) => rows.map(({ id }) => id))).toEqual([[1, 1]]);
  expect(await table.scan({ where: "id > 9" }).splits()).toEqual([]);
  await expect(table.scan({ limit: 1 }).splits()).rejects.toEqual(failure("INVALID_OPTION", { option: "limit" }));
  expect(() => readSplit(JSON.stringify(splits[0]))).toThrow(failure("INVALID_VALUE"));
  expect(() => readSplit({ ...splits[0], format: "varve.split.2" })).toThrow(failure("INVALID_VALUE"));
});

test("a split and a plan find a local table by themselves", async () => {
  const table = await createTable(`${scratchFolder()}/a b#%20`, { data: [{ id: 1 }] });
  const [split] = sent(await table.scan().splits());
  const plan = sent(await (await table.snapshot()).writePlan());
  await table.commitFiles([await writeFiles(plan, readSplit(split), { task: split.index })]);
  expect(await ids(table)).toEqual([1, 1]);
});

async function job(definition = {}) {
  const made = await memoryTable({ schema: "id int, part string", partitionBy: ["part"], ...definition });
  const plan = sent(await (await made.table.snapshot()).writePlan());
  const work = async (task, rows, storage = withoutLog(made.store)) =>
    sent(await writeFiles(plan, rows, { task, storage }));
  return { ...made, plan, work };
}

test("one attempt at each task is committed, with row ids, beside another writer", async () => {
  const { table, work } = await job({ properties: { "delta.enableRowTracking": "true" } });
  const [first, second] = [[{ id: 1, part: "a/b" }, { id: 2 }], [{ id: 3, part: "c" }]];
  await work(0, first);
  const results = [await work(0, first), await work(1, second), await work("0", first), await work(2, [])];
  await table.append([{ id: 9 }]);
  await table.addColumns("extra int");
  expect(await ids(table)).toEqual([9]);
  await expect(table.commitFiles(results.slice(0, 3), { expectedTasks: 3 })).rejects.toEqual(
    failure("INVALID_VALUE", { expected: 3, found: 2 }),
  );
  expect(await table.commitFiles(results, { expectedTasks: 3 })).toMatchObject({
    version: 3,
    committed: true,
    metrics: { numFiles: 3, numOutputRows: 3 },
  });
  expect(await ids(table)).toEqual([1, 2, 3, 9]);
  expect(await ids(table, { where: "part = 'a/b'" })).toEqual([1]);
  const rowIds = (await table.scan({ rowIds: true }).toArray()).map((row) => row["_metadata.row_id"]);
  expect(new Set(rowIds).size).toBe(4);
});

test("a plan commits once, even in a race or after its rows were deleted", async () => {
  const { table, open, work } = await job();
  const results = [await work(0, [{ id: 1 }]), await work(0, [{ id: 1 }])];
  const rivals = await Promise.all([table.commitFiles(results), (await open()).commitFiles(results.toReversed())]);
  expect(rivals.map(({ committed }) => committed).sort()).toEqual([false, true]);
  expect(await ids(table)).toEqual([1]);
  await table.delete({ where: "true" });
  expect(await table.commitFiles(results)).toMatchObject({ committed: false, version: 1 });
  await expect(table.commitFiles([await work(1, [{ id: 2 }])])).rejects.toEqual(
    failure("PLAN_ALREADY_COMMITTED", { version: 1 }),
  );
  expect(await ids(table)).toEqual([]);
});

test("a job that is run again under the same txn commits nothing", async () => {
  const { table, store, work } = await job();
  const again = await writeFiles(await (await table.snapshot()).writePlan(), [{ id: 1 }], { task: 0, storage: store });
  const txn = { appId: "nightly", version: 1 };
  const first = await work(0, [{ id: 1 }]);
  await expect(table.commitFiles([first, again])).rejects.toEqual(failure("INVALID_VALUE"));
  await table.commitFiles([first], { txn });
  expect(await table.commitFiles([again], { txn })).toMatchObject({ committed: false });
  expect(await table.commitFiles([])).toMatchObject({ committed: false, version: 1 });
  expect(await ids(table)).toEqual([1]);
});

test("a rule added since the plan, another table, or a missing file stops the commit", async () => {
  const { table, work } = await job();
  const result = await work(0, [{ id: -1 }]);
  const elsewhere = await work(1, [{ id: 2 }], new MemoryStore());
  await expect(table.commitFiles([result, elsewhere])).rejects.toEqual(failure("FILE_NOT_FOUND"));
  await expect(table.commitFiles([{ ...result, actions: "" }])).rejects.toEqual(failure("INVALID_VALUE"));
  const changed = failure("COMMIT_CONFLICT", { kind: "metadataChanged" });
  await expect((await job()).table.commitFiles([result])).rejects.toEqual(changed);
  await table.addConstraint("positive", "id > 0");
  await expect(table.commitFiles([result])).rejects.toEqual(changed);
  expect(await ids(table)).toEqual([]);
});

test("workers keep the table's rules, and a failed one leaves no file", async () => {
  const { table, work, keys, plan } = await job({
    schema: "id int not null, part string, twice int, made timestamp",
    columns: { twice: { generatedAs: "id * 2" }, made: { default: "current_timestamp()" } },
    constraints: { small: "id < 20000" },
  });
  const before = await keys();
  await expect(
    work(
      0,
      range(20_001, (id) => ({ id })),
    ),
  ).rejects.toThrow(/small/);
  await expect(work(0, [{ id: null }])).rejects.toEqual(failure("NOT_NULL_VIOLATION"));
  await expect(writeFiles(plan, [{ id: 1 }])).rejects.toEqual(failure("INVALID_OPTION", { option: "task" }));
  expect(await keys()).toEqual(before);
  await table.commitFiles([await work(0, [{ id: 4 }])]);
  expect(await table.scan().toArray()).toEqual([{ id: 4, part: null, twice: 8, made: "2026-01-10T00:00:00.000000Z" }]);
});

test("an identity column is refused by name", async () => {
  const columns = { id: { identity: { start: 1, step: 1 } } };
  await expect(job({ schema: "id long, part string", columns })).rejects.toEqual(
    failure("UNSUPPORTED_FEATURE", { feature: "identityColumns", column: "id" }),
  );
});

test("P2: the splits of a confined table are confined on every worker", async () => {
  const source = await memoryTable({ schema: "id int", data: [{ id: 7 }] });
  const [add] = await source.actionsOf(0, "add");
  const { table, store, open, writeCommit } = await memoryTable({ schema: "id int" });
  await store.put("elsewhere/a.parquet", await source.store.get(`t/${add.path}`));
  await writeCommit(1, [{ add: { ...add, path: "../elsewhere/a.parquet" } }]);
  const [free, confined] = [await table.scan().splits(), await (await open({ confine: true })).scan().splits()];
  const outside = failure("PATH_OUTSIDE_TABLE");
  expect(await readAll(free, { storage: store })).toEqual([[{ id: 7 }]]);
  await expect(readAll(free, { storage: store, confine: true })).rejects.toEqual(outside);
  await expect(readAll(confined, { storage: store })).rejects.toEqual(outside);
  await expect(readAll(confined, { storage: store, confine: false })).rejects.toEqual(outside);
});
