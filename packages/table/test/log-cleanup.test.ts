import { expect, test } from "vitest";
import { ids, intercept, memoryTable, range } from "./helpers.ts";
import { DAY } from "./history-helpers.ts";

const BYTES = Uint8Array.of(1);
const short = (key) => key.slice("t/_delta_log/".length).replace(/0{10,}(?=\d)/g, "");

/** Versions 0 to 5, long expired, with checkpoints at 2 and 4. */
async function expired(properties = {}, prepare = async (_) => {}) {
  const made = await memoryTable({ schema: "id int", properties: { "delta.checkpointInterval": "2", ...properties } });
  for (const id of [1, 2, 3, 4, 5]) await made.table.append([{ id }]);
  await prepare(made);
  made.clock.time += 40 * DAY;
  const groups = [];
  const around = (method, [keys], proceed) => {
    if (method === "delete") groups.push(keys.map(short));
    return proceed();
  };
  const table = await made.open({ storage: intercept(made.store, around) });
  return { ...made, groups, clean: async () => (await table.cleanupLog()).numDeletedFiles };
}

async function protect({ actionsOf, writeCommit }, version) {
  const [metaData] = await actionsOf(0, "metaData");
  const configuration = { "delta.requireCheckpointProtectionBeforeVersion": String(version) };
  const protocol = { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ["checkpointProtection"] };
  await writeCommit(6, [{ protocol }, { metaData: { ...metaData, configuration } }]);
}

test("V5: protected history goes all at once or not at all, and its commits before its checkpoints", async () => {
  expect(await (await expired({}, (made) => protect(made, 5))).clean()).toBe(0);
  const { clean, groups } = await expired({}, (made) => protect(made, 4));
  expect(await clean()).toBe(9);
  expect(groups).toEqual([
    range(4).flatMap((version) => [`${version}.crc`, `${version}.json`]),
    ["2.checkpoint.parquet"],
  ]);
});

test("V5: nothing goes if the table says so, or if the checkpoint that would start the history is unreadable", async () => {
  expect(await (await expired({ "delta.enableExpiredLogCleanup": "false" })).clean()).toBe(0);
  const damage = ({ store, commitKey }) => store.put(commitKey(4).replace(".json", ".checkpoint.parquet"), BYTES);
  const made = await expired({}, damage);
  expect(await made.clean()).toBe(0);
  expect(await ids(await made.open())).toEqual([1, 2, 3, 4, 5]);
});

test("V5: a store that cannot list is cleaned too", async () => {
  const { store, open } = await expired();
  const table = await open({ storage: { ...intercept(store, (_, __, proceed) => proceed()), list: undefined } });
  expect((await table.cleanupLog()).numDeletedFiles).toBeGreaterThan(0);
  expect(await ids(await open())).toEqual([1, 2, 3, 4, 5]);
});

test("V5: a compacted log goes if it starts at or before the first checkpoint that stays", async () => {
  const { clean, groups } = await expired({}, async ({ table }) => {
    await table.setProperties({ "delta.checkpointInterval": "100" });
    for (const from of [3, 4, 5]) await table.compactLog({ from, to: 6 });
  });
  await clean();
  expect(groups.flat().filter((name) => name.includes("compacted"))).toEqual([
    "3.6.compacted.json",
    "4.6.compacted.json",
  ]);
});

test("V5: a sidecar goes after the last checkpoint that refers to it", async () => {
  const made = await expired({ "delta.checkpointPolicy": "v2" });
  await made.clean();
  expect(made.groups.slice(1)).toEqual([["2.checkpoint.parquet"], [expect.stringMatching(/^_sidecars\//)]]);
  expect(await ids(await made.open())).toEqual([1, 2, 3, 4, 5]);
});

test("V5: a long log goes oldest first, some hundreds at a time", async () => {
  const { clean, groups } = await expired({}, async ({ writeCommit, open }) => {
    for (let version = 6; version <= 500; version++) await writeCommit(version, [{ txn: { appId: "a", version } }]);
    await (await open()).checkpoint();
  });
  expect(await clean()).toBe(508);
  expect(groups.map((names) => names.length)).toEqual([500, 6, 2]);
  expect(groups[1].at(-1)).toBe("499.json");
});
