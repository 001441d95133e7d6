import { existsSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { createTable, openTable } from "../src/index.ts";
import { FingerprintSet } from "../src/support/fingerprint-set.ts";
import { failure, ids, intercept, memoryTable, range, scratchFolder } from "./helpers.ts";
import { bag, DAY, FEED, HOUR, LAYOUTS, randomStep, SCHEMA, seeded, VECTORS } from "./history-helpers.ts";

const idRows = (...values) => values.map((id) => ({ id }));
const NOW = { retention: 0, allowShortRetention: true };
const BYTES = Uint8Array.of(1, 2, 3);
const later = (milliseconds) => ({ environment: { now: () => Date.now() + milliseconds } });

test("V1: keeps a file that is both live and tombstoned, and the vectors of live files and recent tombstones", async () => {
  const { table, clock, keys } = await memoryTable({
    schema: "id int",
    data: idRows(...range(9)),
    properties: VECTORS,
  });
  const vectors = async () => (await keys()).filter((key) => key.endsWith(".bin"));
  await table.delete({ where: "id = 1" });
  const [oldest] = await vectors();
  await table.delete({ where: "id = 2" });
  clock.time += 30 * DAY;
  await table.delete({ where: "id = 3" });
  expect((await table.vacuum()).files).toEqual([oldest.slice(2)]);
  expect(await ids(table, { version: 2 })).toEqual([0, 3, 4, 5, 6, 7, 8]);
  await table.vacuum(NOW);
  expect(await vectors()).toHaveLength(1);
  expect(await ids(table)).toEqual([0, 4, 5, 6, 7, 8]);
});

test("V1: compares decoded paths, in a table opened by a relative path", async () => {
  const location = `${relative(process.cwd(), scratchFolder())}/./t`;
  const data = ["a b%", "é/+", "gone %"].map((p, id) => ({ id, p }));
  await (await createTable(location, { schema: "id int, p string", data, partitionBy: ["p"], fsync: false })).delete({
    where: "id = 2",
  });
  const table = await openTable(location, later(8 * DAY));
  expect((await table.vacuum()).files).toEqual([expect.stringMatching(/^p=gone %25\/part-/)]);
  expect(await ids(table)).toEqual([0, 1]);
});

test("V1: keeps files that the log names by an absolute path, also when the table is reached through a link", async () => {
  const folder = scratchFolder();
  await createTable(join(folder, "real"), { schema: "id int", data: idRows(1), fsync: false });
  const commit = join(folder, "real/_delta_log", `${"0".repeat(20)}.json`);
  writeFileSync(commit, readFileSync(commit, "utf8").replace('"path":"', `"path":"file://${folder}/real/`));
  symlinkSync(join(folder, "real"), join(folder, "link"));
  for (const name of ["real", "link"]) {
    const table = await openTable(join(folder, name), later(8 * DAY));
    expect((await table.vacuum()).files).toEqual([]);
    expect(await ids(table)).toEqual([1]);
  }
});

test("V1: starts from the latest version, and refuses a writer feature that it does not know", async () => {
  const { table, open, clock, writeCommit } = await memoryTable({ schema: "id int" });
  await (await open()).append(idRows(1));
  clock.time += 30 * DAY;
  expect(await table.vacuum()).toMatchObject({ files: [], version: 1 });
  await writeCommit(2, [{ protocol: { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ["future"] } }]);
  await expect(table.vacuum()).rejects.toEqual(failure("UNSUPPORTED_FEATURE"));
});

test("V2: a removed file ages from its removal, and an orphan from when it was written", async () => {
  const { table, store, clock, keys, actionsOf } = await memoryTable({ schema: "id int", data: idRows(1) });
  await store.put("t/failed.parquet", BYTES);
  clock.time += 365 * DAY;
  await table.delete({ where: "true" });
  await store.put("t/in-progress.parquet", BYTES);
  clock.time += 6 * DAY;
  const before = await keys();
  expect(await table.vacuum({ dryRun: true })).toMatchObject({
    files: ["failed.parquet"],
    bytes: 3,
    dryRun: true,
    retention: 7 * DAY,
  });
  expect(await keys()).toEqual(before);
  await table.vacuum();
  expect(await keys()).toEqual(before.filter((key) => key !== "t/failed.parquet"));
  clock.time += 2 * DAY;
  expect((await table.vacuum()).files).toEqual(["in-progress.parquet", (await actionsOf(0, "add"))[0].path]);
});

test("V2: finds files whose tombstones a checkpoint forgot, and keeps them under a longer retention", async () => {
  const { table, open, clock } = await memoryTable({ schema: "id int", data: idRows(1) });
  clock.time += 100 * DAY;
  await table.overwrite(idRows(2));
  clock.time += 10 * DAY;
  await table.setProperties({ owner: "ann" });
  await table.checkpoint();
  const fresh = await open();
  expect((await fresh.vacuum({ retention: "20 days" })).files).toEqual([]);
  expect(await ids(fresh, { version: 0 })).toEqual([1]);
  expect((await fresh.vacuum()).files).toHaveLength(1);
});

test("V2: goes by a checkpoint's tombstone once the commit is gone", async () => {
  const { table, open, clock, store, commitKey } = await memoryTable({ schema: "id int", data: idRows(1) });
  clock.time += 100 * DAY;
  await table.overwrite(idRows(2));
  await table.append(idRows(3));
  await table.checkpoint();
  await store.delete([commitKey(0), commitKey(1)]);
  expect((await (await open()).vacuum()).files).toEqual([]);
  clock.time += 8 * DAY;
  expect((await (await open()).vacuum()).files).toHaveLength(1);
});

test("V2: a removal without a time, or stamped long before its commit, ages from the commit", async () => {
  const { table, clock, actionsOf, writeCommit } = await memoryTable({ schema: "id int", data: idRows(1) });
  await table.append(idRows(2));
  const [[first], [second]] = [await actionsOf(0, "add"), await actionsOf(1, "add")];
  const deletionTimestamp = clock.time;
  clock.time += 30 * DAY;
  await writeCommit(2, [{ remove: { path: first.path, dataChange: true } }]);
  await writeCommit(3, [
    { commitInfo: { timestamp: clock.time } },
    { remove: { path: second.path, dataChange: true, deletionTimestamp } },
  ]);
  expect((await table.vacuum()).files).toEqual([]);
  clock.time += 8 * DAY;
  expect((await table.vacuum()).files).toHaveLength(2);
});

test("V2: change files expire by age", async () => {
  const { table, clock } = await memoryTable({ schema: "id int", data: idRows(1, 2, 3), properties: FEED });
  await table.delete({ where: "id = 1" });
  clock.time += 8 * DAY;
  await table.delete({ where: "id = 2" });
  expect((await table.vacuum()).files.filter((name) => name.startsWith("_change_data/"))).toHaveLength(1);
  expect(await table.changes({ from: 2 }).toArray()).toMatchObject([{ id: 2 }]);
});

test("V3: leaves hidden names, neighbours and inner tables alone", async () => {
  const properties = { "delta.universalFormat.enabledFormats": "iceberg" };
  const { table, store, clock, actions, writeCommit, keys } = await memoryTable({
    schema: "id int, _p int",
    partitionBy: ["_p"],
  });
  const { metaData } = (await actions(0)).find((action) => action.metaData);
  await writeCommit(1, [{ metaData: { ...metaData, configuration: properties } }]);
  const kept = [
    "t2/a",
    "t.parquet",
    "t/_SUCCESS",
    "t/.a.crc",
    "t/_checkpoints/a",
    "t/x/.git/a",
    "t/_q=1/a",
    "t/_p=1/_a",
    "t/metadata/a",
    "t/in/a",
    "t/in/_delta_log/a",
  ];
  const removed = ["_change_data/_p=1/a", "_delta_index/a", "_p=1/a", "varve-scratch-1/0.arrows", "x/metadata/a"];
  for (const key of [...kept, ...removed.map((name) => `t/${name}`)]) await store.put(key, BYTES);
  clock.time += 30 * DAY;
  expect((await table.vacuum()).files).toEqual(removed);
  expect((await keys("")).filter((key) => !key.startsWith("t/_delta_log/")).sort()).toEqual(kept.sort());
});

test("V3: a clone never touches its source", async () => {
  const { table, clock, keys } = await memoryTable({ schema: "id int", data: idRows(1) });
  const before = await keys();
  const clone = await table.clone("copy");
  await clone.append(idRows(2));
  await clone.delete({ where: "true" });
  clock.time += 30 * DAY;
  expect((await clone.vacuum()).files).toHaveLength(1);
  expect(await keys()).toEqual(before);
});

test("clears the temporary files of local writes that died, but not of those under way", async () => {
  const folder = scratchFolder();
  const table = await createTable(folder, { schema: "id int", data: idRows(1), fsync: false });
  const dead = [".varve-dead.tmp", "_delta_log/.varve-dead.tmp"];
  for (const name of [...dead, ".varve-alive.tmp"]) writeFileSync(join(folder, name), BYTES);
  for (const name of [...dead, ...readdirSync(join(folder, "_delta_log")).map((log) => `_delta_log/${log}`)])
    utimesSync(join(folder, name), 0, 0);
  expect((await table.vacuum()).files).toEqual(dead);
  expect([...dead, ".varve-alive.tmp"].map((name) => existsSync(join(folder, name)))).toEqual([false, false, true]);
});

test("V4: a retention below the table's needs an override, and a bad one is never zero", async () => {
  const properties = { "delta.deletedFileRetentionDuration": "INTERVAL 36 HOURS" };
  const { table } = await memoryTable({ schema: "id int", properties });
  expect(await table.vacuum()).toMatchObject({ retention: 36 * HOUR, cutoff: "2026-01-08T12:00:00.000Z" });
  for (const retention of ["interval 1 week", "7 days", 7 * DAY])
    expect((await table.vacuum({ retention })).retention).toBe(7 * DAY);
  await expect(table.vacuum({ retention: "35 hours" })).rejects.toEqual(
    failure("RETENTION_TOO_SHORT", { required: 36 * HOUR }),
  );
  for (const retention of ["1 month", "2 years", "soon", "", "7", "-1 days", -1, Number.NaN, null]) {
    await expect(table.vacuum({ retention, allowShortRetention: true })).rejects.toEqual(failure("INVALID_OPTION"));
  }
  await expect(table.vacuum({ dryrun: true })).rejects.toEqual(failure("INVALID_OPTION"));
});

test("spares a file that a restore brings back while it lists", async () => {
  const { table, store, open, clock } = await memoryTable({ schema: "id int", data: idRows(1) });
  await table.overwrite(idRows(2));
  clock.time += 30 * DAY;
  async function* restoreFirst(pages) {
    await table.restore({ version: 0 });
    yield* pages;
  }
  const storage = intercept(store, (method, [prefix], proceed) =>
    method === "list" && prefix === "t/" ? restoreFirst(proceed()) : proceed(),
  );
  expect(await (await open({ storage })).vacuum()).toMatchObject({ files: [], version: 2 });
  expect(await ids(table)).toEqual([1]);
});

test.each(Object.keys(LAYOUTS))(
  "every version within the retention still reads, and nothing else stays: %s",
  async (layout) => {
    const { properties, partitionBy } = LAYOUTS[layout];
    const short = { "delta.deletedFileRetentionDuration": "2 days", "delta.checkpointInterval": "3" };
    const { table, open, clock, keys } = await memoryTable({
      schema: SCHEMA,
      partitionBy,
      properties: { ...properties, ...FEED, ...short },
    });
    const [versions, random] = [[[]], seeded(layout.length * 104729)];
    const times = [clock.time];
    while (versions.length < 20) {
      clock.time += DAY;
      await randomStep(table, versions, random);
      times[versions.length - 1] ??= clock.time;
    }
    const fresh = await open();
    for (const days of [9.5, 4.5, 2]) {
      await fresh.vacuum({ retention: days * DAY });
      const oldest = times.findLastIndex((time) => time <= clock.time - days * DAY);
      for (let version = oldest; version < versions.length; version++) {
        expect(bag(await fresh.scan({ version }).toArray())).toEqual(bag(versions[version]));
      }
      await fresh.changes({ from: oldest + 1 }).toArray();
    }
    await fresh.vacuum(NOW);
    const live = await (await fresh.snapshot()).files().toArray();
    const vectors = new Set(live.flatMap((add) => add.deletionVector?.pathOrInlineDv ?? []));
    expect((await keys()).filter((key) => !key.includes("_delta_log/"))).toHaveLength(live.length + vectors.size);
  },
);

test("fingerprints miss no name, and take no other for one", () => {
  const set = new FingerprintSet();
  const names = range(100_000, (index) => `p=${index % 100}/part-${index}.parquet`);
  for (const name of names.slice(0, 50_000)) set.add(name);
  expect(names.filter((name) => set.has(name))).toEqual(names.slice(0, 50_000));
});
