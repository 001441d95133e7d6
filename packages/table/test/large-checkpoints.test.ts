import { openParquet } from "@varve/parquet";
import { describe, expect, test } from "vitest";
import { BACK_ENDS, memoryTable, range } from "./helpers.ts";

/** More than a row group needs to be sifted, and to be reused. */
const MANY = 8300;
const DAY = 86_400_000;

const pathOf = (id) => `f${id}.parquet`;
const add = (id) => ({
  add: {
    path: pathOf(id),
    partitionValues: { p: String(id % 7) },
    size: 1,
    modificationTime: 1,
    dataChange: true,
    stats:
      id % 1000 === 999
        ? undefined
        : JSON.stringify({ numRecords: 2, minValues: { id }, maxValues: { id }, nullCount: { id: 0 } }),
  },
});

describe.each(BACK_ENDS)("with native %s", (native) => {
  test.each(["classic", "v2"])("L5, S1: a large %s checkpoint is reused, sifted and cleaned up", async (policy) => {
    const { table, store, clock, keys, open, writeCommit } = await memoryTable({
      native,
      schema: "id int, p int",
      partitionBy: ["p"],
      properties: { "delta.checkpointPolicy": policy, "delta.checkpointInterval": "5" },
    });
    let live = [];
    let version = 0;
    const change = async (added, removed) => {
      const removes = removed.map((id) => ({
        remove: { path: pathOf(id), deletionTimestamp: clock.time, dataChange: true },
      }));
      await writeCommit(++version, [...added.map(add), ...removes, { txn: { appId: "app", version } }]);
      live = [...live.filter((id) => !removed.includes(id)), ...added];
      await table.checkpoint();
    };
    const check = async () => {
      const snapshot = await (await open()).snapshot();
      const found = async (options) => (await snapshot.files(options).toArray()).map(({ path }) => path).join();
      const expected = (test) => live.filter(test).map(pathOf).join();
      const isNear = (id) => id % 1000 === 999 || id <= 8 || id >= MANY - 2;
      const near = `(id <= 8 OR id >= ${MANY - 2})`;
      expect(await found({})).toBe(expected(() => true));
      expect(await found({ where: near })).toBe(expected(isNear));
      expect(await found({ where: `p = 5 AND ${near}` })).toBe(expected((id) => id % 7 === 5 && isNear(id)));
      expect(await snapshot.txnVersion("app")).toBe(BigInt(version));
    };
    const sidecars = () => keys("t/_delta_log/_sidecars/");
    const rowsOfGroups = async (key) =>
      (await openParquet(await store.get(key))).rowGroups.map((group) => group.rowCount);

    await change(range(MANY), []);
    const [first] = await sidecars();
    await change([MANY, MANY + 1], []);
    await change([MANY + 2], [MANY]);
    await check();
    if (policy === "classic") {
      const key = `t/_delta_log/${"3".padStart(20, "0")}.checkpoint.parquet`;
      expect(await rowsOfGroups(key)).toEqual([3, MANY, 3]);
    } else {
      const written = await Promise.all((await sidecars()).map(rowsOfGroups));
      expect(written.flat().toSorted((a, b) => a - b)).toEqual([2, 3, MANY]);
    }

    // Cleanup starts the history at version 3, whose sidecar from version 1 is old but still needed.
    clock.time += 32 * DAY;
    await change([], [5]);
    await table.setProperties({ owner: "someone" });
    expect((await keys()).filter((key) => /\/0{19}[0-2]\./.test(key))).toEqual([]);
    expect((await sidecars()).includes(first)).toBe(policy === "v2");
    // Those of versions 1, 3 and 4: version 2's has expired, and version 5 changed no file.
    expect(await sidecars()).toHaveLength(policy === "v2" ? 3 : 0);
    await check();
    expect(await (await (await open()).snapshot({ version: 3 })).files().toArray()).toHaveLength(MANY + 2);
  });
});
