import { describe, expect, test } from "vitest";
import { createTable, formatSchema } from "../src/index.ts";
import { BACK_ENDS, failure, intercept, manualClock, memoryTable, range } from "./helpers.ts";
import {
  bag,
  changed,
  FEED,
  HOUR,
  LAYOUTS,
  MAPPED,
  randomStep,
  replay,
  SCHEMA,
  seeded,
  VECTORS,
} from "./history-helpers.ts";

const idRows = (...ids) => ids.map((id) => ({ id }));
const read = async (table, options) => changed(await table.changes(options).toArray());

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

describe("what a commit changed", () => {
  test.each([{}, VECTORS])(
    "F1: an update gives both images, even if equal, and copied rows give nothing (%o)",
    async (more) => {
      const data = [1, 2, 3].map((id) => ({ id, p: "a", v: 0 }));
      const { table, actionsOf } = await memoryTable({
        schema: SCHEMA,
        data,
        partitionBy: ["p"],
        properties: { ...FEED, ...more },
      });
      await table.update({ where: "id = 1", set: { v: "v" } });
      await table.update({ where: "id = 2", set: { p: "'b'" } });
      await table.delete({ where: "id = 3" });
      expect(await read(table, { from: 1 })).toEqual([
        "1 update_postimage 1 a 0",
        "1 update_preimage 1 a 0",
        "2 update_postimage 2 b 0",
        "2 update_preimage 2 a 0",
        "3 delete 3 a 0",
      ]);
      expect((await actionsOf(2, "cdc")).map((cdc) => cdc.partitionValues.p).sort()).toEqual(["a", "b"]);
    },
  );

  test("F1: change files hold a MERGE's inserts, and a row that two source rows delete once", async () => {
    const { table } = await memoryTable({ schema: "id int", data: idRows(1, 2), properties: FEED });
    await table.merge(idRows(1, 1, 9), {
      on: "target.id = source.id",
      whenMatched: [{ delete: true }],
      whenNotMatched: [{ insert: "*" }],
    });
    expect(await read(table, { from: 1 })).toEqual(["1 delete 1", "1 insert 9"]);
  });

  test("F1: change files hold the files that the same commit drops whole", async () => {
    const { table } = await memoryTable({ schema: "id int", data: idRows(1, 2), properties: FEED });
    await table.append(idRows(3, 9));
    await table.delete({ where: "id < 5" });
    expect(await read(table, { from: 2 })).toEqual(["2 delete 1", "2 delete 2", "2 delete 3"]);
  });

  test("F2: without change files, adds and removes count less their vectors, and compaction not at all", async () => {
    const { table, actionsOf } = await memoryTable({
      schema: "id int",
      data: idRows(1, 2),
      properties: { ...FEED, ...VECTORS },
    });
    await table.delete({ where: "id = 1" });
    await table.overwrite(idRows(5));
    await table.restore({ version: 1 });
    await table.append(idRows(6));
    expect((await table.optimize()).version).toBe(5);
    expect(await actionsOf(2, "cdc")).toEqual([]);
    expect(await read(table, { from: 2 })).toEqual([
      "2 delete 2",
      "2 insert 5",
      "3 delete 5",
      "3 insert 2",
      "4 insert 6",
    ]);
  });

  test.each([
    ["0", []],
    ["1", ["1 delete 1"]],
  ])("F2: a MERGE that reports %s deleted rows", async (numTargetRowsDeleted, expected) => {
    const { table, actionsOf, writeCommit } = await memoryTable({
      schema: "id int",
      data: idRows(1),
      properties: FEED,
    });
    const operationMetrics = { numTargetRowsInserted: "0", numTargetRowsUpdated: "0", numTargetRowsDeleted };
    const [{ path }] = await actionsOf(0, "add");
    await writeCommit(1, [
      { commitInfo: { operation: "MERGE", operationMetrics } },
      { remove: { path, dataChange: true } },
    ]);
    expect(await read(table, { from: 1 })).toEqual(expected);
  });

  test("F2: a remove without partition values or a size is completed from the version before", async () => {
    const data = [{ id: 1, p: "a b%", v: 2 }];
    const { table, actionsOf, writeCommit } = await memoryTable({
      schema: SCHEMA,
      data,
      partitionBy: ["p"],
      properties: FEED,
    });
    await writeCommit(1, [{ remove: { path: (await actionsOf(0, "add"))[0].path, dataChange: true } }]);
    expect(await read(table, { from: 1 })).toEqual(["1 delete 1 a b% 2"]);
  });

  test("F3: a file whose vector changes gives only the difference, either way", async () => {
    const { table } = await memoryTable({
      schema: "id int",
      data: idRows(...range(6)),
      properties: { ...FEED, ...VECTORS },
    });
    await table.delete({ where: "id = 1" });
    await table.delete({ where: "id = 4" });
    await table.restore({ version: 1 });
    await table.restore({ version: 2 });
    await table.restore({ version: 0 });
    await table.delete({ where: "id = 5" });
    await table.restore({ version: 1 });
    expect(await read(table, { from: 3 })).toEqual([
      "3 insert 4",
      "4 delete 4",
      "5 insert 1",
      "5 insert 4",
      "6 delete 5",
      "7 delete 1",
      "7 insert 5",
    ]);
  });

  test("columns and where reach nested fields and the feed's own columns", async () => {
    const data = range(4, (id) => ({ id, s: { a: id, b: `b${id}` } }));
    const { table } = await memoryTable({
      schema: "id int, s struct<a int, b string>",
      data,
      properties: { ...FEED, ...MAPPED },
    });
    await table.update({ where: "id >= 2", set: { id: "id + 10" } });
    const where = "s.a <> 3 AND (_change_type = 'update_postimage' OR s.a + _commit_version = 0)";
    const feed = table.changes({ from: 0, columns: ["_change_type", "s.b"], where, convert: "loose" });
    expect((await feed.schema).fields.map(({ name }) => name)).toEqual([
      "_change_type",
      "s",
      "_commit_version",
      "_commit_timestamp",
    ]);
    expect((await feed.toArray()).map((row) => [row._change_type, row.s, row._commit_version])).toEqual([
      ["insert", { b: "b0" }, 0],
      ["update_postimage", { b: "b2" }, 1],
    ]);
    expect(await read(table, { from: 0, columns: [], where: "id = 12" })).toEqual(["1 update_postimage"]);
  });
});

describe("ranges", () => {
  async function hourly(properties) {
    const made = await memoryTable({ schema: "id int", data: idRows(0), properties: { ...FEED, ...properties } });
    for (const id of [1, 2, 3]) {
      made.clock.time += HOUR;
      await made.table.append(idRows(id));
    }
    return made;
  }

  test.each([{}, { "delta.enableInCommitTimestamps": "true" }])(
    "F4: both ends are inclusive, by version and by time (%o)",
    async (properties) => {
      const { table } = await hourly(properties);
      const at = (time) => `2026-01-10T${time}Z`;
      const ids = async (from, to) => (await table.changes({ from, to }).toArray()).map(({ id }) => id);
      expect(await ids(1, 2)).toEqual([1, 2]);
      expect(await ids(at("01:00:00"), at("02:00:00"))).toEqual([1, 2]);
      expect(await ids(at("01:00:00.001"), new Date(at("09:00:00")))).toEqual([2, 3]);
      expect(await ids(at("01:10:00"), at("01:20:00"))).toEqual([]);
      expect((await table.changes({ from: 3 }).toArray())[0]._commit_timestamp).toBe(at("03:00:00.000000"));
      await expect(ids(at("03:00:01"))).rejects.toEqual(failure("TIMESTAMP_OUT_OF_RANGE"));
      await expect(ids(4)).rejects.toEqual(failure("VERSION_NOT_FOUND", { latest: 3 }));
      await expect(ids(1, 4)).rejects.toEqual(failure("VERSION_NOT_FOUND", { latest: 3 }));
    },
  );

  test("commits that share a file time get increasing ones, wherever the range starts", async () => {
    const { table } = await memoryTable({ schema: "id int", properties: FEED });
    for (const id of [1, 2]) await table.append(idRows(id));
    expect((await table.changes({ from: 2 }).toArray())[0]._commit_timestamp).toBe("2026-01-10T00:00:00.002000Z");
  });

  test.each([
    {},
    { from: -1 },
    { from: 2, to: 1 },
    { from: "soon" },
    { from: 0, since: 1 },
    { from: 0, where: undefined },
    { from: 0, follow: true, to: new Date() },
  ])("refuses %o", async (options) => {
    const { table } = await memoryTable({ schema: "id int", properties: FEED });
    expect(() => table.changes(options)).toThrow(failure("INVALID_OPTION"));
  });

  test("F4: fails where the feed was off, unless asked to derive", async () => {
    const { table } = await memoryTable({ schema: "id int", data: idRows(1, 2), properties: FEED });
    await table.setProperties({ "delta.enableChangeDataFeed": "false" });
    await table.delete({ where: "id = 1" });
    await table.setProperties(FEED);
    await table.append(idRows(3));
    await expect(read(table, { from: 0 })).rejects.toEqual(failure("CHANGE_FEED_DISABLED", { version: 1 }));
    await expect(read(table, { from: 2 })).rejects.toEqual(failure("CHANGE_FEED_DISABLED", { version: 2 }));
    expect(await read(table, { from: 3 })).toEqual(["4 insert 3"]);
    expect(await read(table, { from: 1, to: 3, derive: true })).toEqual(["2 delete 1", "2 delete 2", "2 insert 2"]);
  });

  test("F4: fails where a change file or a commit is gone", async () => {
    const { table, store, keys, open, commitKey } = await memoryTable({
      schema: "id int",
      data: idRows(1, 2),
      properties: FEED,
    });
    await table.delete({ where: "id = 1" });
    await table.append(idRows(3));
    await store.delete(await keys("t/_change_data/"));
    await expect(read(table, { from: 0 })).rejects.toEqual(failure("FILE_NOT_FOUND"));
    await table.checkpoint();
    await store.delete([commitKey(0), commitKey(1)]);
    await expect(read(await open(), { from: 1 })).rejects.toEqual(failure("VERSION_NOT_FOUND"));
    expect(await read(await open(), { from: 2 })).toEqual(["2 insert 3"]);
  });

  test("F4: an added or widened column is compatible; a renamed, dropped or replaced one is not", async () => {
    const properties = { ...FEED, ...MAPPED, "delta.enableTypeWidening": "true" };
    const { table } = await memoryTable({ schema: "id int, a int", data: [{ id: 1, a: 7 }], properties });
    await table.addColumns("b string");
    await table.alterColumn("id", { type: "long" });
    expect(await table.changes({ from: 0 }).toArray()).toMatchObject([{ id: 1n, a: 7, b: null }]);
    await table.renameColumn("a", "c");
    await expect(read(table, { from: 0 })).rejects.toEqual(failure("SCHEMA_CHANGED", { version: 0, schemaVersion: 3 }));
    await table.dropColumns(["c"]);
    await table.addColumns("a int");
    await expect(read(table, { from: 0, to: 4 })).rejects.toEqual(failure("SCHEMA_CHANGED"));
    await expect(read(table, { from: 0 })).rejects.toThrow("replaced by another");
    expect(await read(table, { from: 0, to: 0 })).toEqual(["0 insert 1 7"]);
    expect(await read(table, { from: 0, columns: ["id"] })).toEqual(["0 insert 1"]);
  });

  test("F4: rows that a change of schema removes are not passed off under the new one", async () => {
    const { table } = await memoryTable({ schema: "id int", data: idRows(1), properties: FEED });
    await table.overwrite([{ name: "x" }], { overwriteSchema: true });
    await expect(read(table, { from: 1 })).rejects.toEqual(failure("SCHEMA_CHANGED", { version: 0 }));
  });

  test.each(["_change_type", "_commit_version", "_COMMIT_TIMESTAMP"])(
    "F4: a table with a column %s has no feed",
    async (name) => {
      const { table } = await memoryTable({ schema: `id int, ${name} string` });
      await expect(table.setProperties(FEED)).rejects.toEqual(failure("INVALID_SCHEMA"));
      await expect(read(table, { from: 0, derive: true })).rejects.toEqual(failure("INVALID_SCHEMA"));
    },
  );
});

describe("following", () => {
  /** A follower's handle, each of whose waits runs the next of `steps`. */
  async function follower({ open, clock }, steps) {
    const waits = [];
    const sleep = async (milliseconds) => {
      waits.push(milliseconds);
      clock.time += milliseconds;
      await steps.shift()();
    };
    return { waits, handle: await open({ environment: { now: clock.now, sleep } }) };
  }

  test("yields every commit whole and in order, each in its own schema, and resumes from a saved version", async () => {
    const made = await memoryTable({ schema: "id int", data: idRows(1), properties: FEED });
    const { table } = made;
    const steps = [
      () => {},
      () => table.addColumns("b int"),
      () => table.append([{ id: 2, b: 3 }]).then(() => table.delete({ where: "id = 1" })),
    ];
    const { handle, waits } = await follower(made, steps);
    const seen = [];
    for await (const { version, timestamp, schema, batches } of handle
      .changes({ from: 1, to: 3, follow: true, pollInterval: 50 })
      .commits()) {
      seen.push([
        version,
        timestamp.slice(17),
        formatSchema(schema).split(", _")[0],
        (await all(batches)).map((batch) => batch.rowCount),
      ]);
    }
    expect(seen).toEqual([
      [1, "00.100Z", "id int, b int", []],
      [2, "00.150Z", "id int, b int", [1]],
      [3, "00.151Z", "id int, b int", [1]],
    ]);
    expect(waits).toEqual([50, 50, 50]);
    await expect(read(handle, { from: 5, follow: true })).rejects.toEqual(failure("VERSION_NOT_FOUND"));
  });

  test("follows appends and compactions without the feed, and fails at the first removed row", async () => {
    const made = await memoryTable({ schema: "id int", data: idRows(1) });
    const { table } = made;
    const { handle } = await follower(made, [
      () => table.append(idRows(2)),
      () => table.optimize(),
      () => table.append(idRows(3)),
      () => table.delete({ where: "id = 1" }),
    ]);
    const seen = [];
    const run = async () => {
      for await (const row of handle.changes({ from: 0, follow: true }).rows()) seen.push(row);
    };
    await expect(run()).rejects.toEqual(failure("CHANGE_FEED_DISABLED", { version: 4 }));
    expect(changed(seen)).toEqual(["0 insert 1", "1 insert 2", "3 insert 3"]);
  });

  test("a stream of one schema fails rather than lose a new column, unless it names its columns", async () => {
    const made = await memoryTable({ schema: "id int", properties: FEED });
    const { handle } = await follower(made, [() => made.table.append([{ id: 1, b: "x" }], { mergeSchema: true })]);
    const named = handle.changes({ from: 1, to: 1, follow: true, columns: ["id"] });
    await named.schema;
    await expect(read(handle, { from: 1, follow: true })).rejects.toEqual(failure("SCHEMA_CHANGED", { version: 1 }));
    expect(changed(await named.toArray())).toEqual(["1 insert 1"]);
  });

  test("a start time still to come skips the commits before it", async () => {
    const made = await memoryTable({ schema: "id int", properties: FEED });
    const { handle } = await follower(
      made,
      [1, 2].map((id) => () => made.table.append(idRows(id))),
    );
    expect(await read(handle, { from: new Date(made.clock.time + 1500), to: 2, follow: true })).toEqual(["2 insert 2"]);
  });

  test("fails if the table is replaced by another", async () => {
    const made = await memoryTable({ schema: "id int", properties: FEED });
    const replace = async () => {
      await made.store.delete(await made.keys());
      await (await createTable("t", { storage: made.store, schema: "id int", properties: FEED })).append(idRows(1));
    };
    const { handle } = await follower(made, [replace]);
    await expect(read(handle, { from: 1, follow: true })).rejects.toEqual(failure("TABLE_REPLACED"));
  });

  test("stops on its signal while it waits", async () => {
    const { open } = await memoryTable({ schema: "id int", properties: FEED });
    const handle = await open({ environment: {} });
    await expect(
      read(handle, { from: 0, follow: true, pollInterval: HOUR, signal: AbortSignal.timeout(20) }),
    ).rejects.toMatchObject({ name: "TimeoutError" });
  });

  test("reads no commit's files before the consumer asks", async () => {
    const { table, store, open } = await memoryTable({ schema: "id int", properties: FEED });
    for (const id of range(5)) await table.append(idRows(id));
    const touched = new Set();
    const storage = intercept(store, (_, [key], proceed) => {
      if (key.includes("part-")) touched.add(key);
      return proceed();
    });
    for await (const _ of (await open({ storage })).changes({ from: 0, follow: true })) break;
    expect(touched.size).toBe(1);
  });
});

describe.each(BACK_ENDS)("replay, native %s", (native) => {
  const cases = Object.keys(LAYOUTS).flatMap((layout, index) => [
    [layout, "recorded", index + 1],
    [layout, "derived", index + 11],
  ]);
  test.each(cases)(
    "rebuilds each version of a table that is %s from %s changes (seed %i)",
    async (layout, how, seed) => {
      const { properties, partitionBy } = LAYOUTS[layout];
      const derive = how === "derived";
      const { table } = await memoryTable(
        { native, schema: SCHEMA, partitionBy, properties: { ...properties, ...(derive ? {} : FEED) } },
        manualClock(),
      );
      const [versions, random] = [[[]], seeded(seed * 7919)];
      for (const _ of range(18)) await randomStep(table, versions, random);
      const rows = await table.changes({ from: 0, derive }).toArray();
      let state = [];
      for (const [version, expected] of versions.entries()) {
        state = replay(
          state,
          rows.filter((row) => row._commit_version === BigInt(version)),
        );
        expect(state).toEqual(bag(expected));
      }
    },
  );
});
