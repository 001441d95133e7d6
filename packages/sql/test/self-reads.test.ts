import { MemoryStore } from "@varve/storage";
import { expect, onTestFinished, test } from "vitest";
import { intercept } from "../../table/test/helpers.ts";
import { openSession } from "../src/index.ts";

/** Runs a statement, and lets a rival insert a row into partition `a` of `t` just before its commit. */
async function race(statement, options = { retries: 0 }, after = undefined) {
  const store = new MemoryStore();
  const tables = { t: "t", alias: "/t/", other: "other" };
  let rival: (() => Promise<unknown>) | undefined;
  const putIfAbsent = async (key, bytes) => {
    await rival?.();
    return store.putIfAbsent(key, bytes);
  };
  const storage = { ...intercept(store, (_, __, proceed) => proceed()), putIfAbsent };
  const [own, others] = [storage, store].map((storage) => openSession({ tables, storage, ...options }));
  onTestFinished(() => Promise.all([own.close(), others.close()]));
  for (const name of ["t", "other"]) {
    await own.execute(`CREATE TABLE ${name} (id int, part string) PARTITIONED BY (part)`);
    await own.execute(`INSERT INTO ${name} VALUES (1, 'a'), (2, 'b')`);
  }
  rival = () => {
    rival = undefined;
    return others.execute("INSERT INTO t VALUES (7, 'a')");
  };
  return own.execute(statement).then(
    async () => (after ? (await own.execute(after)).toArray() : "committed"),
    (error) => error.kind ?? error,
  );
}

const MERGE_TAIL = "ON t.part = 'b' AND t.id = s.id WHEN NOT MATCHED THEN INSERT *";

test.each([
  "INSERT INTO t SELECT 7, 'a' WHERE NOT EXISTS (SELECT 1 FROM t WHERE id = 7)",
  "INSERT INTO t SELECT max(id) + 1, 'b' FROM alias",
  "INSERT INTO t WITH ids AS (SELECT id FROM delta.`t`) SELECT count(*), 'b' FROM ids",
  "INSERT INTO t REPLACE WHERE part = 'b' SELECT id, 'b' FROM t WHERE part = 'a'",
  "INSERT OVERWRITE t SELECT * FROM t",
  "CREATE OR REPLACE TABLE t AS SELECT * FROM t",
  `MERGE INTO t USING (SELECT max(id) + 1 AS id, 'b' AS part FROM t) s ${MERGE_TAIL}`,
  `MERGE INTO t USING alias s ${MERGE_TAIL}`,
  "DELETE FROM t WHERE part = 'b' AND NOT EXISTS (SELECT 1 FROM t WHERE id = 7)",
  "UPDATE t SET id = (SELECT max(id) + 1 FROM alias WHERE part = 'a') WHERE part = 'b'",
])("C3: a rival's row conflicts with %s", async (statement) => {
  expect(await race(statement)).toBe("concurrentAppend");
});

test.each([
  "INSERT INTO t SELECT * FROM other",
  "INSERT INTO t SELECT * FROM t VERSION AS OF 1",
  "INSERT INTO t SELECT * FROM t WHERE part = 'b'",
  `MERGE INTO t USING other s ${MERGE_TAIL}`,
  "DELETE FROM t WHERE part = 'b' AND id IN (SELECT id FROM other)",
])("C3: it does not with %s", async (statement) => {
  expect(await race(statement)).toBe("committed");
});

test.each([
  [`MERGE INTO t USING (SELECT max(id) + 1 AS id, 'b' AS part FROM t) s ${MERGE_TAIL}`, [2, 8]],
  ["DELETE FROM t WHERE part = 'b' AND NOT EXISTS (SELECT 1 FROM t WHERE id = 7)", [2]],
  ["UPDATE t SET id = (SELECT max(id) + 1 FROM alias WHERE part = 'a') WHERE part = 'b'", [8]],
])("by default %s runs again, and its query sees the rival's row", async (statement, ids) => {
  const rows = await race(statement, {}, "SELECT id FROM t WHERE part = 'b' ORDER BY id");
  expect(rows).toEqual(ids.map((id) => ({ id })));
});
