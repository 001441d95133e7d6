import { batchToRows, columnFromValues, parseSchema } from "@varve/columnar";
import { describe, expect, test } from "vitest";
import { BACK_ENDS, byId, failure, ids, intercept, memoryTable, range } from "./helpers.ts";
import { filesOf, openStored, POINTS, points, statsOf } from "./layout-helpers.ts";

const VECTORS = { "delta.enableDeletionVectors": "true" };
const MODES = [
  ["compaction", {}, {}],
  ["zOrderBy", {}, { zOrderBy: ["x", "y"] }],
  ["sortBy", {}, { sortBy: ["y", "x"] }],
  ["clustering", { clusterBy: ["x", "y"] }, {}],
];

async function withFiles(count, rowsEach, definition = {}) {
  const made = await memoryTable({ schema: POINTS, ...definition });
  for (const index of range(count)) await made.table.append(points(rowsEach, index * rowsEach));
  return made;
}

describe.each(BACK_ENDS)("with native %s", (native) => {
  test.each(MODES)(
    "Q8: %s changes no row, is no change of data, and does nothing the second time",
    async (_, definition, options) => {
      const properties = { ...VECTORS, "delta.columnMapping.mode": "name", "delta.enableChangeDataFeed": "true" };
      const { table, actions, actionsOf } = await withFiles(6, 400, { native, properties, ...definition });
      await table.delete({ where: "id % 7 = 0" });
      const expected = range(6, (index) => points(400, index * 400))
        .flat()
        .filter(({ id }) => id % 7 !== 0);

      const { version, metrics } = await table.optimize({ ...options, targetSize: 20_000 });
      expect(byId(await table.scan().toArray())).toEqual(expected);
      const [adds, removes] = [await actionsOf(version, "add"), await actionsOf(version, "remove")];
      expect([...adds, ...removes].map((file) => file.dataChange)).not.toContain(true);
      expect((await actions(version)).filter((action) => action.cdc || action.add?.deletionVector)).toEqual([]);
      expect(metrics).toMatchObject({
        numRemovedFiles: 6,
        numDeletionVectorsRemoved: 6,
        numAddedFiles: adds.length,
        numAddedBytes: adds.reduce((sum, add) => sum + add.size, 0),
        maxFileSize: Math.max(...adds.map((add) => add.size)),
      });
      expect(await table.optimize({ ...options, targetSize: 20_000 })).toMatchObject({ version, committed: false });
    },
  );

  test("a large row group is carried over whole, between small ones that are joined", async () => {
    const { table, store } = await memoryTable({ native, schema: "id int" });
    const schema = parseSchema("id int");
    const column = columnFromValues(
      schema.fields[0].type,
      range(140_000, (index) => index + 2),
    );
    for (const data of [
      [{ id: 0 }],
      [{ id: 1 }],
      [{ schema, rowCount: 140_000, columns: [column] }],
      [{ id: 140_002 }],
    ])
      await table.append(data);
    await table.optimize();
    const [file] = await filesOf(table);
    expect((await openStored(store, file)).rowGroups.map((group) => group.rowCount)).toEqual([2, 140_000, 1]);
    expect(statsOf(file)).toMatchObject({ numRecords: 140_003, minValues: { id: 0 }, maxValues: { id: 140_002 } });
    expect(await table.count({ where: "id % 2 = 0" })).toBe(70_002);
  });
});

test.each(MODES)("Q8: %s keeps each row's id and commit version", async (_, definition, options) => {
  const properties = { ...VECTORS, "delta.enableRowTracking": "true" };
  const { table, store, actionsOf } = await withFiles(3, 50, { properties, ...definition });
  const expected = new Map();
  for (const version of [1, 2, 3]) {
    const [{ baseRowId }] = await actionsOf(version, "add");
    for (const row of range(50)) expected.set((version - 1) * 50 + row, [BigInt(baseRowId + row), BigInt(version)]);
  }
  for (const gone of [3, 70]) {
    await table.delete({ where: `id = ${gone}` });
    expected.delete(gone);
    await table.optimize({ ...options, purge: true });
  }
  const settings = (await table.snapshot()).properties;
  const names = ["RowId", "RowCommitVersion"].map((name) =>
    settings.get(`delta.rowTracking.materialized${name}ColumnName`),
  );
  const [file, ...others] = await filesOf(table);
  const stored = (await (await openStored(store, file)).readRowGroup(0)).flatMap((batch) => batchToRows(batch));
  expect(others).toEqual([]);
  expect(new Map(stored.map((row) => [row.id, names.map((name) => row[name])]))).toEqual(expected);
});

test("the change feed is the same after it, and after VACUUM every version within retention still reads", async () => {
  const properties = { ...VECTORS, "delta.enableChangeDataFeed": "true" };
  const { table, clock } = await withFiles(3, 20, { properties });
  await table.optimize();
  clock.time += 30 * 86_400_000;
  const { version: first } = await table.delete({ where: "id < 5" });
  await table.append(points(20, 60));
  const feed = await table.changes({ from: first }).toArray();
  await table.optimize({ zOrderBy: ["x", "y"] });
  expect((await table.vacuum()).files).toHaveLength(3);
  expect(feed).toHaveLength(25);
  expect(await table.changes({ from: first }).toArray()).toEqual(feed);
  const expected = [range(60), range(60).slice(5), range(80).slice(5), range(80).slice(5)];
  for (const [index, rows] of expected.entries())
    expect(await ids(table, { version: first - 1 + index })).toEqual(rows);
});

describe("compaction", () => {
  test("Q8: neighbours stay together, and files come out near the target", async () => {
    const { table } = await withFiles(40, 200);
    await table.optimize({ targetSize: 30_000 });
    const files = await filesOf(table);
    expect(files.length).toBeGreaterThan(2);
    expect((await table.scan().toArray()).map((row) => row.id)).toEqual(range(8000));
    for (const { size } of files.slice(0, -1)) expect(Math.abs(size / 30_000 - 1.1)).toBeLessThan(0.4);
  });

  test("Q8: partitions never mix, and a filter picks among them", async () => {
    const { table } = await memoryTable({ schema: "id int, part string", partitionBy: ["part"] });
    const rows = range(12, (id) => ({ id, part: ["a/b", "c", null][id % 3] }));
    for (const row of rows) await table.append([row]);
    expect((await table.optimize({ where: "upper(part) = 'C'" })).metrics).toMatchObject({
      numRemovedFiles: 4,
      numAddedFiles: 1,
    });
    expect((await table.optimize()).metrics).toMatchObject({ numRemovedFiles: 8, numAddedFiles: 2 });
    expect(byId(await table.scan().toArray())).toEqual(rows);
    await expect(table.optimize({ where: "part = 'c' AND id > 3" })).rejects.toThrow(
      failure("INVALID_OPTION", { column: "id" }),
    );
  });

  test("a lone file is rewritten once a vector hides over a twentieth of it, or to purge", async () => {
    const { table } = await withFiles(1, 100, { properties: VECTORS });
    await table.delete({ where: "id < 2" });
    expect((await table.optimize()).committed).toBe(false);
    expect((await table.optimize({ purge: true })).metrics.numDeletionVectorsRemoved).toBe(1);
    await table.delete({ where: "id < 10" });
    expect((await table.optimize()).metrics.numDeletionVectorsRemoved).toBe(1);
    expect(await ids(table)).toEqual(range(90, (index) => index + 10));
  });

  test.each([
    ["name", "secret"],
    ["id", "inner.secret"],
  ])("purge erases a dropped column from files mapped by %s: %s", async (mode, dropped) => {
    const { table, store } = await memoryTable({
      schema: "id int, secret string, inner struct<kept: int, secret: string>, list array<struct<a: int>>",
      properties: { "delta.columnMapping.mode": mode, "delta.enableRowTracking": "true" },
    });
    await table.append([
      { id: 1, secret: "at secret", inner: { kept: 2, secret: "at inner.secret" }, list: [{ a: 3 }] },
    ]);
    const holdsIt = async () => {
      const [file] = await filesOf(table);
      return (new TextDecoder().decode(await store.get(`t/${file.path}`)) + file.stats).includes(`at ${dropped}`);
    };
    expect((await table.optimize({ purge: true })).committed).toBe(false);
    await table.dropColumns([dropped]);
    const before = await table.scan().toArray();
    expect(await holdsIt()).toBe(true);
    await table.optimize({ purge: true });
    expect(await holdsIt()).toBe(false);
    expect(await table.scan().toArray()).toEqual(before);
    expect((await table.optimize({ purge: true })).committed).toBe(false);
  });

  test("it is allowed on an append-only table, and has nothing to do on an empty one", async () => {
    const { table } = await withFiles(0, 0, { properties: { "delta.appendOnly": "true" } });
    expect(await table.optimize({ zOrderBy: ["x"] })).toMatchObject({
      committed: false,
      metrics: { numAddedFiles: 0 },
    });
    for (const first of [0, 5]) await table.append(points(5, first));
    expect((await table.optimize()).metrics.numRemovedFiles).toBe(2);
  });
});

describe.each(BACK_ENDS)("erasure with native %s", (native) => {
  const cases = ["true", "false"].flatMap((vectors) => [
    [vectors, {}],
    [vectors, { sortBy: ["id"] }],
  ]);

  test.each(cases)("leaves a value in the log alone, not even in a dictionary (%s, %o)", async (vectors, options) => {
    const secret = "Q7ZxKw9";
    const { table, store, keys, clock } = await memoryTable({
      native,
      schema: "id int, name string",
      properties: { "delta.enableDeletionVectors": vectors, "delta.enableChangeDataFeed": "true" },
      data: range(400, (id) => ({ id, name: id === 7 ? secret : `n${id % 5}` })),
    });
    const holders = async () => {
      const found = [];
      for (const key of await keys())
        if (new TextDecoder().decode(await store.get(key)).includes(secret)) found.push(key);
      return found;
    };
    expect(await holders()).toContainEqual(expect.stringMatching(/\.parquet$/));
    await table.delete({ where: "id = 7" });
    await table.optimize({ purge: true, ...options });
    clock.time += 8 * 86_400_000;
    await table.vacuum();
    expect((await holders()).filter((key) => !key.startsWith("t/_delta_log/"))).toEqual([]);
    expect(await table.count()).toBe(399);
  });
});

describe("beside other writers", () => {
  /** A handle whose first commit waits for `rival`. */
  function racing({ store, open }, rival) {
    let pending = rival;
    const around = async (proceed) => {
      const act = pending;
      pending = undefined;
      await act?.();
      return proceed();
    };
    return open({
      storage: intercept(store, (method, _, proceed) => (method === "putIfAbsent" ? around(proceed) : proceed())),
    });
  }

  test.each(MODES)("%s and an append both succeed, whichever lands first", async (_, definition, options) => {
    const made = await withFiles(3, 10, definition);
    const optimizer = await racing(made, () => made.table.append(points(10, 30)));
    expect(await optimizer.optimize(options)).toMatchObject({ version: 5, metrics: { numRemovedFiles: 3 } });
    const appender = await racing(made, () => made.table.optimize(options));
    expect((await appender.append(points(10, 40))).version).toBe(7);
    expect(await ids(made.table)).toEqual(range(50));
  });

  test("it and an append that adds a column both succeed, whichever lands first", async () => {
    const made = await withFiles(3, 10);
    const optimizer = await racing(made, () => made.table.append([{ id: 30, added: "a" }], { mergeSchema: true }));
    expect(await optimizer.optimize({ retries: 0 })).toMatchObject({ version: 5, metrics: { numRemovedFiles: 3 } });
    const appender = await racing(made, () => made.table.optimize());
    expect((await appender.append([{ id: 31, another: "b" }], { mergeSchema: true })).version).toBe(7);
    expect(await ids(made.table)).toEqual(range(32));
  });

  test("a delete from one of its files fails a single try, and no row comes back or file is left", async () => {
    const made = await withFiles(3, 10, { properties: VECTORS });
    const optimizer = await racing(made, () => made.table.delete({ where: "id = 0" }));
    await expect(optimizer.optimize({ retries: 0 })).rejects.toThrow(failure("COMMIT_CONFLICT"));
    expect(await ids(made.table)).toEqual(range(30).slice(1));
    expect((await made.keys()).filter((key) => key.endsWith(".parquet"))).toHaveLength(3);
  });

  test("a delete from a file that it leaves alone does not", async () => {
    const made = await withFiles(2, 10);
    await made.table.append(points(2000, 20));
    const optimizer = await racing(made, () => made.table.delete({ where: "id = 100" }));
    expect((await optimizer.optimize({ targetSize: 20_000 })).metrics.numRemovedFiles).toBe(2);
    expect(await made.table.count()).toBe(2019);
  });

  test.each(MODES)("aborting %s leaves nothing behind", async (_, definition, options) => {
    const { open, keys } = await withFiles(20, 400, definition);
    const before = await keys();
    const stop = new AbortController();
    const onProgress = ({ files }) => files > 1 && stop.abort(new Error("enough"));
    const table = await open({ memoryBudget: 1 << 16 });
    await expect(table.optimize({ ...options, targetSize: 20_000, signal: stop.signal, onProgress })).rejects.toThrow(
      "enough",
    );
    expect(await keys()).toEqual(before);
  });
});

describe("automatic compaction", () => {
  const properties = { "delta.autoOptimize.autoCompact": "true" };

  test("the fiftieth small file of a partition sets it off, as a commit of its own", async () => {
    const { table } = await memoryTable({ schema: "id int, part int", partitionBy: ["part"], properties });
    for (const id of range(2)) await table.append([{ id: -1 - id, part: 0 }]);
    for (const id of range(49)) await table.append([{ id, part: 1 }]);
    expect(await filesOf(table)).toHaveLength(51);
    expect(await table.append([{ id: 49, part: 1 }])).toMatchObject({ version: 52, warnings: [] });
    expect(await table.history({ limit: 1 })).toMatchObject([
      { version: 53, operation: "OPTIMIZE", operationParameters: { auto: "true" } },
    ]);
    expect(await filesOf(table)).toHaveLength(3);
    expect(await ids(table)).toEqual(range(52, (index) => index - 2));
  });

  test("its failure is a warning, and the write stands", async () => {
    const { store, open, table } = await withFiles(49, 1, { properties });
    const refuse = (method, [key], proceed) =>
      method === "getRange" && key.includes("part-") ? Promise.reject(new Error("no reading")) : proceed();
    const result = await (await open({ storage: intercept(store, refuse) })).append(points(1, 49));
    expect(result).toMatchObject({ version: 50, committed: true, warnings: [failure("AUTO_COMPACT_FAILED")] });
    expect(await ids(table)).toEqual(range(50));
  });
});

test("compaction fetches a file once, though it was written under an earlier schema", async () => {
  const { table, store, open } = await memoryTable({ schema: "x double" });
  for (const _ of range(2)) await table.append(range(60_000, (index) => ({ x: Math.sin(index) })));
  await table.append([{ y: 1 }], { mergeSchema: true });
  let fetched = 0;
  const storage = intercept(store, (method, args, call) => {
    if (method === "getRange") fetched += args[2];
    return call();
  });
  const { metrics } = await (await open({ storage })).optimize();
  expect(metrics.numRemovedBytes).toBeGreaterThan(900_000);
  expect(fetched).toBeLessThan(metrics.numRemovedBytes * 1.25);
});
