import { batchFromRows, parseSchema } from "@varve/columnar";
import { describe, expect, test } from "vitest";
import { createTable, fromArrow, openTable, toArrow } from "../src/index.ts";
import { BACK_ENDS, byId, failure, ids, memoryTable, range, scratchFolder } from "./helpers.ts";

describe.each(BACK_ENDS)("native %s", (native) => {
  test("a table on disk is created, appended to, overwritten and read at each version", async () => {
    const folder = scratchFolder();
    const table = await createTable(folder, { native, schema: "id long not null, name string", data: [{ id: 1 }] });
    expect(await table.append([{ ID: 2n, name: "b" }])).toMatchObject({
      version: 1,
      committed: true,
      metrics: { numOutputRows: 1 },
    });
    await table.overwrite([{ id: "3", name: "c" }]);
    const again = await openTable(folder, { native });
    expect(await again.scan().toArray()).toEqual([{ id: 3n, name: "c" }]);
    expect(await ids(await again.snapshot({ version: 1 }))).toEqual([1n, 2n]);
    expect((await again.history()).map(({ version, operation }) => [version, operation])).toEqual([
      [2, "WRITE"],
      [1, "WRITE"],
      [0, "CREATE TABLE AS SELECT"],
    ]);
  });

  test.each(["none", "name", "id"])("M1, K5: nested values and partitions survive column mapping %s", async (mode) => {
    const rows = [
      { id: 1, p: "São Paulo/50% #1?", s: { a: null, l: [] }, m: new Map([["k", { x: 1 }]]) },
      { id: 2, p: null, s: null, m: new Map([["k", null]]) },
      { id: 3, p: "%20", s: { a: 1, l: [null, { y: "z" }] }, m: null },
    ];
    const { table } = await memoryTable({
      native,
      schema: "id int, p string, s struct<a: int, l: array<struct<y: string>>>, m map<string, struct<x: int>>",
      partitionBy: ["p"],
      properties: { "delta.columnMapping.mode": mode },
      data: rows,
    });
    expect(byId(await table.scan().toArray())).toEqual(rows);
    expect(await table.scan({ columns: ["s.a", "P"], where: "p = '%20'" }).toArray()).toEqual([
      { s: { a: 1 }, p: "%20" },
    ]);
  });

  test("rows, batches, streams of either and another scan are all input", async () => {
    const schema = parseSchema("id int");
    const { table } = await memoryTable({ native, schema: "id long" });
    async function* mixed() {
      yield { id: 0 };
      yield [{ id: 1 }, { id: 2 }];
      yield batchFromRows([{ id: 3 }], schema);
    }
    await table.append(mixed());
    await table.append(batchFromRows([{ id: 4 }], schema));
    await table.append(table.scan({ where: "id > 3" }));
    const chunks = [];
    for await (const chunk of toArrow(table.scan({ where: "id = 0" }))) chunks.push(chunk);
    await table.append(fromArrow(Buffer.concat(chunks)));
    expect(await ids(table)).toEqual([0n, 0n, 1n, 2n, 3n, 4n, 4n]);
  });

  test("offset and limit page through a snapshot, with and without a filter", async () => {
    const { table } = await memoryTable({ native, schema: "id int, p int", partitionBy: ["p"] });
    for (const start of [0, 20, 40]) await table.append(range(20, (i) => ({ id: start + i, p: i % 2 })));
    const snapshot = await table.snapshot();
    for (const where of ["true", "p = 1", "id % 3 = 0 OR id < 20"]) {
      const all = await snapshot.scan({ where }).toArray();
      for (const offset of [0, 7, 25, 60]) {
        const scan = snapshot.scan({ where, offset, limit: 13 });
        expect(await scan.toArray()).toEqual(all.slice(offset, offset + 13));
        expect(await scan.count()).toBe(all.slice(offset, offset + 13).length);
      }
    }
  });

  test("J7: many partitions under a small budget lose no row, and files end near their target", async () => {
    const { table, open } = await memoryTable({ native, schema: "id int, p int, text string", partitionBy: ["p"] });
    const rows = range(40_000, (id) => ({ id, p: id % 40, text: (id * 2654435761).toString(36) }));
    await (await open({ memoryBudget: 100_000 })).append(rows, { targetSize: 4000 });
    expect(byId(await table.scan().toArray())).toEqual(rows);
    const sizes = (await (await table.snapshot()).files().toArray()).map((file) => file.size);
    expect(Math.max(...sizes)).toBeLessThan(8000);
  });

  test("a damaged or missing data file is named", async () => {
    const { table, store, keys } = await memoryTable({ native, data: range(100, (id) => ({ id })) });
    const key = (await keys()).find((name) => name.endsWith(".parquet"));
    const named = { message: expect.stringContaining(key.slice(2)) };
    const bytes = await store.get(key);
    await store.put(
      key,
      bytes.map((byte, at) => (at > 3 && at < 40 ? 0xff : byte)),
    );
    await expect(table.scan().toArray()).rejects.toEqual(failure("CORRUPT_DATA", named));
    await store.put(key, bytes.subarray(0, 50));
    await expect(table.scan().toArray()).rejects.toEqual(failure("CORRUPT_DATA", named));
    await store.delete([key]);
    await expect(table.scan().toArray()).rejects.toEqual(failure("FILE_NOT_FOUND", named));
  });
});

describe("bad input leaves the table as it was", () => {
  const good = range(20_000, (id) => ({ id, n: 1 }));
  test.each([
    [[...good, { id: 1, n: 2.7 }], {}, failure("INVALID_VALUE", { column: "n", row: 20_000 })],
    [[...good, { id: 1, typo: null }], {}, failure("UNKNOWN_COLUMN", { column: "typo" })],
    [[...good, { n: 1 }], {}, failure("NOT_NULL_VIOLATION", { column: "id", row: 20_000 })],
    [batchFromRows([{ id: "1" }], parseSchema("id string")), {}, failure("SCHEMA_MISMATCH", { column: "id" })],
    [{ id: 1 }, {}, failure("INVALID_VALUE")],
    [[null], {}, failure("INVALID_VALUE")],
    [good, { mergeShema: true }, failure("INVALID_OPTION")],
    [good, { where: undefined }, failure("INVALID_OPTION")],
    [good, { where: "n = 2" }, failure("CONSTRAINT_VIOLATION")],
    [good, { signal: AbortSignal.abort("stop") }, "stop"],
  ])("%#", async (data, options, error) => {
    const { table, keys } = await memoryTable({ schema: "id int not null, n int", data: [{ id: 1 }] });
    const before = await keys();
    await expect(table.overwrite(data, { targetSize: 20_000, ...options })).rejects.toEqual(error);
    expect(await keys()).toEqual(before);
  });

  test("an abort ends a write whose source has stalled", async () => {
    const { table, keys } = await memoryTable({ schema: "id int, n int" });
    const before = await keys();
    const stop = new AbortController();
    async function* stalled() {
      yield good;
      stop.abort("stop");
      await new Promise(() => {});
    }
    await expect(table.append(stalled(), { signal: stop.signal })).rejects.toBe("stop");
    expect(await keys()).toEqual(before);
  });
});

test("a missing table or version, and a table that exists, are named", async () => {
  const { table, store } = await memoryTable({ schema: "id int" });
  await expect(openTable("other", { storage: store })).rejects.toEqual(failure("TABLE_NOT_FOUND"));
  await expect(table.snapshot({ version: 1 })).rejects.toEqual(failure("VERSION_NOT_FOUND"));
  await expect(createTable("t", { storage: store, schema: "x int" })).rejects.toEqual(failure("TABLE_EXISTS"));
  const existing = await createTable("t", { storage: store, schema: "x int", data: [{ x: 1 }], ifNotExists: true });
  expect((await existing.snapshot()).schema.fields.map((field) => field.name)).toEqual(["id"]);
});

test("L8: an unknown writer feature blocks writes alone, and an unknown reader feature its own versions", async () => {
  const { table, writeCommit } = await memoryTable({ schema: "id int", data: [{ id: 1 }] });
  const named = failure("UNSUPPORTED_FEATURE", { message: expect.stringContaining("teleport") });
  await writeCommit(1, [{ protocol: { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ["teleport"] } }]);
  expect(await ids(table)).toEqual([1]);
  for (const write of [() => table.append([{ id: 2 }]), () => table.checkpoint(), () => table.cleanupLog()]) {
    await expect(write()).rejects.toEqual(named);
  }
  await writeCommit(2, [
    {
      protocol: {
        minReaderVersion: 3,
        minWriterVersion: 7,
        readerFeatures: ["teleport"],
        writerFeatures: ["teleport"],
      },
    },
  ]);
  await expect(table.scan().toArray()).rejects.toEqual(named);
  expect(await ids(await table.snapshot({ version: 1 }))).toEqual([1]);
});

test("P2: a log may point outside its table, unless confined; another store needs a resolver", async () => {
  const source = await memoryTable({ schema: "id int", data: [{ id: 7 }] });
  const [add] = await source.actionsOf(0, "add");
  const clone = await memoryTable({ schema: "id int" });
  await clone.store.put("elsewhere/a b.parquet", await source.store.get(`t/${add.path}`));
  await clone.writeCommit(1, [{ add: { ...add, path: "../elsewhere/a%20b.parquet" } }]);
  expect(await ids(clone.table)).toEqual([7]);
  await expect(ids(await clone.open({ confine: true }))).rejects.toEqual(failure("PATH_OUTSIDE_TABLE"));
  await clone.writeCommit(2, [{ add: { ...add, path: `s3://lake/t/${add.path}` } }]);
  await expect(ids(clone.table)).rejects.toEqual(failure("PATH_OUTSIDE_TABLE"));
  expect(await ids(await clone.open({ resolveStore: () => source.store }))).toEqual([7, 7]);
});

describe("overwrite", () => {
  const data = range(6, (id) => ({ id, p: id % 3 }));
  const definition = { schema: "id int, p int", partitionBy: ["p"], data };

  test("Q7: a predicate replaces only its rows, in shared files too, in one commit", async () => {
    const { table } = await memoryTable(definition);
    expect((await table.overwrite([{ id: 9, p: 0 }], { where: "id >= 2" })).version).toBe(1);
    expect(await ids(table)).toEqual([0, 1, 9]);
  });

  test("Q7: dynamic overwrite replaces the partitions written, and none when there are no rows", async () => {
    const { table } = await memoryTable(definition);
    await table.overwrite([], { partitions: "dynamic" });
    await table.overwrite([{ id: 9, p: 1 }], { partitions: "dynamic" });
    expect(await ids(table)).toEqual([0, 2, 3, 5, 9]);
    await table.overwrite([]);
    expect(await ids(table)).toEqual([]);
  });

  test("Q7: an append-only table refuses it", async () => {
    const { table } = await memoryTable({ ...definition, properties: { "delta.appendOnly": "true" } });
    await expect(table.overwrite(data)).rejects.toEqual(failure("APPEND_ONLY"));
  });

  test("M6: overwriteSchema replaces the columns and the partitioning", async () => {
    const { table } = await memoryTable(definition);
    await table.overwrite([{ name: "a", n: 1n }], { overwriteSchema: true, partitionBy: ["name"] });
    expect(await table.scan().toArray()).toEqual([{ name: "a", n: 1n }]);
    expect((await table.snapshot()).partitionBy).toEqual(["name"]);
    expect(byId(await table.scan({ version: 0 }).toArray())).toEqual(data);
  });
});
