import { describe, expect, test } from "vitest";
import { verifyTable } from "../src/index.ts";
import { byId, failure, ids, intercept, memoryTable, range } from "./helpers.ts";

const VECTORS = { "delta.enableDeletionVectors": "true" };
const UPSERT = { on: "target.id = source.id", whenMatched: [{ update: "*" }], whenNotMatched: [{ insert: "*" }] };
const rows = (count) => range(count, (id) => ({ id, v: 0 }));

/** A handle that loses a race to each rival in turn. `written` are the data files that it writes. */
async function losing(made, rivals, options = {}) {
  const written = [];
  const around = (method, [key], proceed) => {
    if (method === "upload" && /(?<!checkpoint)\.parquet$/.test(key)) written.push(key);
    return method === "putIfAbsent" ? Promise.resolve(rivals.shift()?.()).then(proceed) : proceed();
  };
  return { table: await made.open({ storage: intercept(made.store, around), ...options }), written };
}

async function expectSound({ store }) {
  expect((await verifyTable("t", { storage: store, deep: true })).findings).toEqual([]);
}

describe("running again", () => {
  test("reads a MERGE's source once, though it has spilled", async () => {
    const made = await memoryTable({ schema: "id int, v int", data: rows(10) });
    const bump = () => made.table.update({ set: { v: "v + 1" }, where: "id = 3" });
    const { table } = await losing(made, [bump, bump], { memoryBudget: 1 << 16 });
    let pulled = 0;
    function* source() {
      for (const id of range(20_000)) yield { id, v: 10 + 0 * pulled++ };
    }
    await table.merge(source(), { ...UPSERT, whenMatched: [{ update: { v: "target.v + source.v" } }] });
    expect(pulled).toBe(20_000);
    expect(await table.scan({ where: "v != 10" }).toArray()).toEqual([{ id: 3, v: 12 }]);
    expect(await table.count()).toBe(20_000);
  });

  test("stops at the limit, and leaves no file", async () => {
    const made = await memoryTable({ schema: "id int, v int", data: rows(2) });
    const bump = () => made.table.update({ set: { v: "v + 1" }, where: "true" });
    const { table, written } = await losing(made, [bump, bump, bump, bump]);
    await expect(table.delete({ where: "id = 0", retries: 2 })).rejects.toEqual(
      failure("COMMIT_CONFLICT", { version: 3 }),
    );
    expect(written).toHaveLength(3);
    expect((await made.keys()).filter((key) => written.includes(key))).toEqual([]);
  });

  test.each([
    ["renames a column", (table) => table.renameColumn("v", "w")],
    ["widens one", (table) => table.alterColumn("v", { type: "long" })],
  ])("fails after a rival that %s", async (_, change) => {
    const properties = { "delta.columnMapping.mode": "name", "delta.enableTypeWidening": "true" };
    const made = await memoryTable({ schema: "id int, v int", data: rows(2), properties });
    const { table } = await losing(made, [
      () => made.table.update({ set: { v: 1 }, where: "true" }).then(() => change(made.table)),
    ]);
    await expect(table.delete({ where: "id = 0" })).rejects.toEqual(
      failure("COMMIT_CONFLICT", { kind: "metadataChanged" }),
    );
  });

  test("goes on after a new nullable column, and keeps to a new constraint", async () => {
    const made = await memoryTable({ schema: "id int, v int", data: rows(2) });
    const rivals = [() => made.table.addColumns("x int"), () => made.table.addConstraint("small", "v < 5")];
    const { table } = await losing(made, rivals);
    await expect(table.update({ set: { v: 9 }, where: "id = 0" })).rejects.toEqual(failure("CONSTRAINT_VIOLATION"));
  });

  test("takes a rival with its own txn for a repeat, and fails on a stale expected", async () => {
    const made = await memoryTable({ schema: "id int, v int", data: rows(2) });
    const bump = (table, txn) => table.update({ set: { v: "v + 1" }, where: "id = 0", txn: { appId: "a", ...txn } });
    const { table } = await losing(made, [
      () => bump(made.table, { version: 1 }),
      () => bump(made.table, { version: 2 }),
    ]);
    expect((await bump(table, { version: 1 })).committed).toBe(false);
    await expect(bump(table, { version: 3, expected: 1 })).rejects.toEqual(
      failure("COMMIT_CONFLICT", { kind: "concurrentTransaction" }),
    );
    expect(await table.scan({ where: "id = 0" }).toArray()).toEqual([{ id: 0, v: 2 }]);
  });

  test("a source that was scanned from the table serves again only while its rows stand", async () => {
    const made = await memoryTable({ schema: "id int, v int", data: rows(3) });
    const { table } = await losing(made, [() => made.table.update({ set: { v: 5 }, where: "id = 1" })]);
    await expect(table.merge(table.scan({ where: "id = 1" }), UPSERT)).rejects.toEqual(failure("COMMIT_CONFLICT"));
    expect(await table.count({ where: "v = 5" })).toBe(1);
  });

  test("fifty overlapping increments on one handle all count", async () => {
    const { table } = await memoryTable({ schema: "id int, v int", data: rows(1) });
    await Promise.all(range(50, () => table.update({ set: { v: "v + 1" }, where: "id = 0" })));
    expect(await table.scan().toArray()).toEqual([{ id: 0, v: 50 }]);
  });
});

describe("joining vectors", () => {
  const properties = { ...VECTORS, "delta.enableChangeDataFeed": "true", "delta.enableRowTracking": "true" };

  test("changes to different rows of a file land with their work done once", async () => {
    const made = await memoryTable({ schema: "id int, v int", data: rows(10), properties });
    const rivals = [() => made.table.delete({ where: "id = 1" }), () => made.table.merge([{ id: 2, v: 2 }], UPSERT)];
    const { table, written } = await losing(made, rivals);
    expect(
      (
        await table.merge(
          [
            { id: 3, v: 3 },
            { id: 20, v: 20 },
          ],
          UPSERT,
        )
      ).version,
    ).toBe(3);
    // One data file, and one change file.
    expect(written).toHaveLength(2);
    const expected = [0, 2, 3, 4, 5, 6, 7, 8, 9, 20].map((id) => ({ id, v: [2, 3, 20].includes(id) ? id : 0 }));
    expect(byId(await table.scan().toArray())).toEqual(expected);
    const changes = await table.changes({ from: 3n }).toArray();
    expect(changes.map((row) => `${row._change_type} ${row.id}`).sort()).toEqual([
      "insert 20",
      "update_postimage 3",
      "update_preimage 3",
    ]);
    expect((await made.keys()).filter((key) => key.endsWith(".bin"))).toHaveLength(3);
    await expectSound(made);
  });

  test("between them they may delete the whole file", async () => {
    const made = await memoryTable({ schema: "id int, v int", data: rows(2), properties });
    const { table } = await losing(made, [() => made.table.delete({ where: "id = 1" })]);
    await table.delete({ where: "id = 0" });
    expect([await ids(table), await table.count()]).toEqual([[], 0]);
    await expectSound(made);
  });

  test.each([
    ["moves a row into the filter", (table) => table.update({ set: { v: 1 }, where: "id = 2" }), [0, 3]],
    ["moves a row out of it", (table) => table.update({ set: { v: 0 }, where: "id = 1" }), [0, 1, 2, 3]],
    ["appends a match", (table) => table.append([{ id: 9, v: 1 }]), [0, 2, 3]],
    [
      "rewrites the file",
      (table) => table.delete({ where: "id = 0" }).then(() => table.optimize({ purge: true })),
      [2, 3],
    ],
  ])("a rival that %s is seen", async (_, rival, left) => {
    const made = await memoryTable({
      schema: "id int, v int",
      data: range(4, (id) => ({ id, v: Number(id === 1) })),
      properties,
    });
    const { table } = await losing(made, [() => rival(made.table)]);
    await table.delete({ where: "v = 1" });
    expect(await ids(table)).toEqual(left);
  });
});

describe.each(["none", "name", "id"])("appends that add columns, with mapping %s", (mode) => {
  const definition = { schema: "id int, info struct<a: int>", properties: { "delta.columnMapping.mode": mode } };

  test("twenty at once all land", async () => {
    const made = await memoryTable(definition);
    const handles = await Promise.all(range(20, () => made.open()));
    const rowOf = (id) => ({ id, info: { a: id, b: `b${id}` }, [id % 2 ? "odd" : "even"]: id, tags: [{ name: "x" }] });
    await Promise.all(handles.map((table, id) => table.append([rowOf(id)], { mergeSchema: true })));
    expect(byId(await made.table.scan().toArray())).toEqual(
      range(20, (id) => ({ odd: null, even: null, ...rowOf(id) })),
    );
    expect((await made.keys()).filter((key) => /(?<!checkpoint)\.parquet$/.test(key))).toHaveLength(20);
    await expectSound(made);
  });

  test("two types for one name conflict", async () => {
    const made = await memoryTable(definition);
    const { table } = await losing(made, [() => made.table.append([{ id: 1, x: "text" }], { mergeSchema: true })]);
    await expect(table.append([{ id: 2, x: 2 }], { mergeSchema: true })).rejects.toEqual(failure("COMMIT_CONFLICT"));
    expect(await ids(table)).toEqual([1]);
  });
});

test("automatic compaction from several handles warns of nothing, and still compacts", async () => {
  const made = await memoryTable({ schema: "id int", properties: { "delta.autoOptimize.autoCompact": "true" } });
  const lane = async (index) => {
    const table = await made.open();
    const warnings = [];
    for (const at of range(25)) warnings.push(...(await table.append([{ id: index * 25 + at }])).warnings);
    return warnings;
  };
  expect((await Promise.all(range(8, lane))).flat()).toEqual([]);
  expect(await ids(made.table)).toEqual(range(200));
  expect((await made.table.describe()).numFiles).toBeLessThan(60);
});
