import { expect, test } from "vitest";
import { formatSchema } from "../src/index.ts";
import { failure, ids, intercept, memoryTable, range } from "./helpers.ts";
import { HOUR, MAPPED, VECTORS } from "./history-helpers.ts";

const idRows = (...values) => values.map((id) => ({ id }));

test("V6: a restore is a new commit that differs by path and vector", async () => {
  const { table, actionsOf } = await memoryTable({ schema: "id int", data: idRows(1, 2, 3), properties: VECTORS });
  await table.append(idRows(4));
  await table.delete({ where: "id = 2" });
  await table.append(idRows(5));
  const [[first], [kept], [last]] = await Promise.all([0, 1, 3].map((version) => actionsOf(version, "add")));
  const { version, metrics } = await table.restore({ version: 1 });
  expect(version).toBe(4);
  expect(await ids(table)).toEqual([1, 2, 3, 4]);
  expect(await ids(table, { version: 3 })).toEqual([1, 3, 4, 5]);
  expect(await actionsOf(4, "add")).toEqual([first]);
  expect(await actionsOf(4, "remove")).toMatchObject([
    { path: first.path, dataChange: true, deletionVector: { cardinality: 1 } },
    { path: last.path, dataChange: true },
  ]);
  expect(metrics).toEqual({
    tableSizeAfterRestore: first.size + kept.size,
    numOfFilesAfterRestore: 2,
    numRemovedFiles: 2,
    numRestoredFiles: 1,
    removedFilesSize: first.size + last.size,
    restoredFilesSize: first.size,
  });
  expect((await table.history())[0]).toMatchObject({ operation: "RESTORE", operationParameters: { version: "1" } });
});

test.each(["part-", "deletion_vector_"])("V6: a missing %s file stops it before it commits", async (kind) => {
  const { table, store, keys } = await memoryTable({
    schema: "id int",
    data: idRows(...range(9)),
    properties: VECTORS,
  });
  await table.delete({ where: "id = 2" });
  const lost = (await keys()).filter((key) => key.includes(kind));
  await table.overwrite(idRows(99));
  await store.delete(lost);
  await expect(table.restore({ version: 1 })).rejects.toEqual(
    failure("FILE_NOT_FOUND", { version: 1, paths: [lost[0].slice(2)] }),
  );
  expect((await table.snapshot()).version).toBe(2);
});

test("V7: schema, properties and clustering come back; protocol, column ids and txn versions stay", async () => {
  const data = [{ id: 1, a: "x" }];
  const { table } = await memoryTable({
    schema: "id int, a string",
    data,
    clusterBy: ["id"],
    properties: { ...MAPPED, owner: "ann" },
  });
  await table.renameColumn("a", "b");
  await table.addColumns("c int");
  await table.clusterBy(["c"]);
  await table.setProperties({ ...VECTORS, owner: "bob" });
  await table.append([{ id: 2, b: "y", c: 3 }], { txn: { appId: "job", version: 8 } });
  const before = await table.snapshot();
  await table.restore({ version: 0 });
  const after = await table.snapshot();
  expect(formatSchema(after.schema)).toBe("id int, a string");
  expect(await after.scan().toArray()).toEqual(data);
  expect(Object.fromEntries(after.properties)).toEqual({
    ...MAPPED,
    owner: "ann",
    "delta.columnMapping.maxColumnId": "3",
  });
  expect(await after.clusterBy()).toEqual([["id"]]);
  expect(after.protocol).toEqual(before.protocol);
  expect(await after.txnVersion("job")).toBe(8n);
});

test("V7: no identity value and no row id is given out twice", async () => {
  const columns = { id: { identity: {} } };
  const { table } = await memoryTable({
    schema: "id long, v int",
    columns,
    data: [{ v: 1 }],
    properties: { "delta.enableRowTracking": "true" },
  });
  await table.append([{ v: 2 }]);
  await table.restore({ version: 0 });
  await table.append([{ v: 3 }]);
  const rows = await table.scan({ rowIds: true }).toArray();
  expect(rows.map((row) => [row.v, row.id, row["_metadata.row_id"]])).toEqual([
    [1, 1n, 0n],
    [3, 3n, 2n],
  ]);
});

test("restores by time, across a change of partitioning", async () => {
  const { table, clock } = await memoryTable({
    schema: "id int, p string",
    data: [{ id: 1, p: "a" }],
    partitionBy: ["p"],
  });
  clock.time += HOUR;
  await table.overwrite([{ name: "x" }], { overwriteSchema: true, partitionBy: [] });
  await table.restore({ timestamp: "2026-01-10T00:30:00Z" });
  expect(await table.scan().toArray()).toEqual([{ id: 1, p: "a" }]);
  expect((await table.history())[0].operationParameters).toEqual({ timestamp: "2026-01-10T00:30:00.000Z" });
});

test("refuses no target, two, one that does not exist, and taking rows from an append-only table", async () => {
  const { table } = await memoryTable({ schema: "id int" });
  await table.append(idRows(1));
  await table.setProperties({ "delta.appendOnly": "true" });
  for (const options of [{}, { version: undefined }, { version: 0, timestamp: new Date() }]) {
    await expect(table.restore(options)).rejects.toEqual(failure("INVALID_OPTION"));
  }
  await expect(table.restore({ version: 7 })).rejects.toEqual(failure("VERSION_NOT_FOUND"));
  await expect(table.restore({ version: 0 })).rejects.toEqual(failure("APPEND_ONLY"));
});

test("conflicts with an append that lands meanwhile", async () => {
  const { table, store, open } = await memoryTable({ schema: "id int", data: idRows(1) });
  await table.append(idRows(2));
  let rival: Promise<unknown> | undefined;
  const storage = intercept(store, (method, _, proceed) => {
    if (method !== "putIfAbsent") return proceed();
    rival ??= table.append(idRows(3));
    return rival.then(proceed);
  });
  await expect((await open({ storage })).restore({ version: 0 })).rejects.toEqual(failure("COMMIT_CONFLICT"));
  expect(await ids(table)).toEqual([1, 2, 3]);
});
