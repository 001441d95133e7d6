import { writeFileSync } from "node:fs";
import { MemoryStore } from "@varve/storage";
import { openTable } from "@varve/table";
import { expect, test } from "vitest";
import { sessionWith } from "./support.ts";

const byId = async (location) =>
  (await (await openTable(location)).scan().toArray()).sort((a, b) => Number(a.id) - Number(b.id));

test("statements other than queries never touch DuckDB", async () => {
  // Any use of this connection would be refused.
  const { run, column, at } = sessionWith(["t", "u"], { duckdb: {} });
  await run("CREATE TABLE t (id INT NOT NULL, name STRING) USING DELTA PARTITIONED BY (day DATE)");
  await run("CREATE TABLE u (id INT, name STRING, day DATE)");
  expect(
    await run("INSERT INTO t VALUES (1, 'a', '2026-01-01'), (2, 'b', DATE '2026-01-02'), (?, ?, NULL);", [3, "c'; --"]),
  ).toMatchObject([{ version: 1n, committed: true, numOutputRows: 3n }]);
  await run("UPDATE t AS x SET x.name = upper(x.name) WHERE x.id = :id", { id: 2 });
  expect(await run("DELETE FROM t WHERE t.id = 1")).toMatchObject([{ numDeletedRows: 1n }]);
  await run("INSERT INTO u (name, id) VALUES ('new', 4), ('changed', 3)");
  await run(
    "MERGE INTO t USING u ON t.id = u.id WHEN MATCHED THEN UPDATE SET name = u.name WHEN NOT MATCHED THEN INSERT (id) VALUES (u.id * 10)",
  );
  expect(await byId(at("t"))).toEqual([
    { id: 2, name: "B", day: "2026-01-02" },
    { id: 3, name: "changed", day: null },
    { id: 40, name: null, day: null },
  ]);
  await run("OPTIMIZE t WHERE day IS NULL");
  await run("RESTORE TABLE t TO VERSION AS OF 1");
  expect((await byId(at("t"))).map(({ name }) => name)).toEqual(["a", "b", "c'; --"]);
  expect(await run("DESCRIBE HISTORY t LIMIT 1")).toMatchObject([{ operation: "RESTORE" }]);
  expect(await run("DESCRIBE DETAIL t")).toMatchObject([{ format: "delta", numFiles: 3n, partitionColumns: ["day"] }]);
  expect(await column("DESCRIBE t")).toEqual(["id", "name", "day"]);
  expect(await column("SHOW TABLES")).toEqual(["t", "u"]);
  await expect(run("VACUUM t RETAIN 0 HOURS")).rejects.toThrow(/ALLOW SHORT RETENTION/);
  const doomed = await run("VACUUM t RETAIN 0 HOURS ALLOW SHORT RETENTION DRY RUN");
  expect(doomed.length).toBeGreaterThan(0);
  expect(await column("VACUUM t RETAIN 0 HOURS ALLOW SHORT RETENTION")).toEqual([BigInt(doomed.length)]);
  await run("TRUNCATE TABLE t");
  expect(await byId(at("t"))).toEqual([]);
  await expect(run("SELECT 1")).rejects.toMatchObject({ code: "INVALID_OPTION", option: "duckdb" });
});

test("CREATE TABLE defines defaults, generated and identity columns, limits and constraints", async () => {
  const { run, at } = sessionWith([]);
  const create = `CREATE TABLE IF NOT EXISTS items (
    id BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY 5), code VARCHAR(3) NOT NULL COMMENT 'short',
    n INT DEFAULT 7, twice INT GENERATED ALWAYS AS (n * 2), CONSTRAINT positive CHECK (n > 0)
  ) LOCATION ? TBLPROPERTIES (delta.appendOnly = true, 'delta.feature.allowColumnDefaults' = 'supported') COMMENT 'stock'`;
  expect(await run(create, [at("items")])).toEqual([{ version: 0n, committed: true }]);
  await run("INSERT INTO items (code, n) VALUES ('a', DEFAULT), ('b', 1)");
  expect(await run(create, [at("items")])).toEqual([{ version: 1n, committed: false }]);
  expect(await byId(at("items"))).toEqual([
    { id: 10n, code: "a", n: 7, twice: 14 },
    { id: 15n, code: "b", n: 1, twice: 2 },
  ]);
  await expect(run("INSERT INTO items (code, n) VALUES ('a', 0)")).rejects.toThrow(/positive/);
  await expect(run("INSERT INTO items (code) VALUES ('long')")).rejects.toThrow(/code/);
  expect(await run("SHOW TBLPROPERTIES items")).toContainEqual({ key: "delta.appendOnly", value: "true" });
  await expect(run("CREATE TABLE items (a INT)")).rejects.toMatchObject({ code: "TABLE_EXISTS" });
  await run(`CREATE TABLE again USING DELTA LOCATION '${at("items")}'`);
  expect(await run("SELECT count(*) AS n FROM again")).toEqual([{ n: 2n }]);
});

test("ALTER TABLE changes columns, constraints, properties and clustering", async () => {
  const { run, at } = sessionWith();
  await run("CREATE TABLE t (id INT, s STRUCT<a: INT>, old STRING)");
  await run("INSERT INTO t VALUES (1, named_struct('a', 2), 'x')");
  for (const change of [
    "SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name', delta.enableTypeWidening = true, owner = 'me')",
    "UNSET TBLPROPERTIES IF EXISTS (owner, absent)",
    "ADD COLUMNS (p INT AFTER id, q STRING AFTER p)",
    "ADD COLUMN s.b DOUBLE FIRST",
    "RENAME COLUMN s.a TO z",
    "DROP COLUMN old",
    "ALTER COLUMN id TYPE BIGINT",
    "ALTER COLUMN q COMMENT 'note'",
    "ADD CONSTRAINT small CHECK (id < 5)",
    "CLUSTER BY (id, s.z)",
  ]) {
    await run(`ALTER TABLE t ${change}`);
  }
  await run("UPDATE t SET s.b = 0.5");
  expect(await run("SELECT * FROM t")).toEqual([{ id: 1n, p: null, q: null, s: { b: 0.5, z: 2 } }]);
  const snapshot = await (await openTable(at("t"))).snapshot();
  expect(await snapshot.clusterBy()).toEqual([["id"], ["s", "z"]]);
  expect(snapshot.properties.has("owner")).toBe(false);
  await expect(run("UPDATE t SET id = 9")).rejects.toThrow(/small/);
  await run("ALTER TABLE t DROP CONSTRAINT small");
  expect(await run("UPDATE t SET id = 9")).toMatchObject([{ numUpdatedRows: 1n }]);
});

test.each([
  ["spark", "SELECT id::SMALLINT AS id, r'C:\\'"],
  ["duckdb", "SELECT range::UTINYINT AS id, 'C:\\'"],
])("a query feeds CREATE, INSERT and MERGE, with parameters on both sides of it, in %s", async (dialect, first) => {
  const { run, at } = sessionWith(["t", "copy"], { dialect });
  expect(await run(`CREATE TABLE t AS ${first} AS s FROM range(?)`, [2])).toEqual([
    { version: 0n, committed: true, numFiles: 1n, numOutputRows: 2n, numOutputBytes: expect.any(BigInt) },
  ]);
  await run("INSERT INTO t (SELECT 2, 'b') UNION ALL (SELECT 3, 'c')");
  await run("INSERT INTO t BY NAME SELECT 'd' AS s, max(id) + 1 AS id FROM t");
  await run("INSERT INTO t REPLACE WHERE id = ? SELECT ?, ?", [2, 2, "B"]);
  await run(
    `MERGE INTO t USING (VALUES (3, ?), (5, 'e'), (4, NULL)) AS v(id, s) ON t.id = v.id
    WHEN MATCHED AND v.s IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET s = v.s || ? WHEN NOT MATCHED THEN INSERT *
    WHEN NOT MATCHED BY SOURCE AND t.id = 0 THEN DELETE`,
    ["C", "!"],
  );
  writeFileSync(at("more.csv"), "id,s,extra\n6,g,true\n");
  await run(
    `MERGE WITH SCHEMA EVOLUTION INTO t USING csv.\`${at("more.csv")}\` s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *`,
  );
  expect((await byId(at("t"))).map(({ id, s, extra }) => `${id}${s}${extra ?? ""}`)).toEqual([
    "1C:\\",
    "2B",
    "3C!",
    "5e",
    "6gtrue",
  ]);
  await run("INSERT OVERWRITE t SELECT * FROM t WHERE id > 4");
  await run("CREATE OR REPLACE TABLE t AS SELECT id * 2 AS id FROM t");
  expect(await byId(at("t"))).toEqual([{ id: 10 }, { id: 12 }]);
  await run("CREATE TABLE copy SHALLOW CLONE t VERSION AS OF 0");
  expect((await byId(at("copy"))).map(({ id }) => id)).toEqual([0, 1]);
});

test.each([
  ["INSERT INTO t VALUES (1, 'a'), (2.7, 'b')", "INVALID_VALUE", /Row 2 .* id/],
  ["INSERT INTO t SELECT 2.7, 'b'", "INVALID_VALUE", /id/],
  ["INSERT INTO t VALUES (1)", "SCHEMA_MISMATCH", /1 value/],
  ["INSERT INTO t (id, ID) VALUES (1, 2)", "SCHEMA_MISMATCH", /twice/],
  ["INSERT INTO t (nope) VALUES (1)", "UNKNOWN_COLUMN", /nope/],
  [
    "INSERT INTO t SELECT CASE WHEN id < 300000 THEN id ELSE CAST('late' || id AS INT) END, 'x' FROM range(400000)",
    "CAST_INVALID_INPUT",
    /late/,
  ],
  ["DELETE FROM t id = 1", "SYNTAX_ERROR", /WHERE/],
  ["DELETE FROM t expired", "SYNTAX_ERROR", /WHERE/],
  ["DELETE FROM t WHERE", "SYNTAX_ERROR", /expression/],
  ["DELETE FROM t; WHERE id = 1", "SYNTAX_ERROR", /one statement/],
  ["DELETE FROM t WHERE id = ?", "INVALID_VALUE", /no value/],
  ["DELETE FROM t WHERE id = max(id)", "INVALID_EXPRESSION", /subquery/],
  ["DELETE FROM t WHERE id IN (SELECT 1, 2)", "INVALID_EXPRESSION", /1 column/],
  ["DELETE FROM t WHERE rand() < (SELECT 0.5)", "UNSUPPORTED_FEATURE", /random/],
  ["MERGE INTO t USING t u ON t.id IN (SELECT 1) WHEN MATCHED THEN DELETE", "UNSUPPORTED_FEATURE", /subquery/],
  ["SELECT explode(array(1, 2)), count(*) OVER () FROM t", "UNSUPPORTED_FEATURE", /LATERAL VIEW/],
  ["SELECT regr_slope(id, id), count(*) FROM t", "UNSUPPORTED_FEATURE", /regr_slope/],
  ["SELECT [1, 2]", "SYNTAX_ERROR", /dialect/],
  ["UPDATE t SET s = 'x' WERE id = 1", "SYNTAX_ERROR", /WERE/],
  ["UPDATE t SET s = 'x', s = 'y'", "INVALID_OPTION", /more than once/],
  ["UPDATE absent SET s = 'x'", "UNKNOWN_TABLE", /absent/],
  [`DELETE FROM t WHERE "s" <> 'z'`, "SYNTAX_ERROR", /Write `s` for the column/],
  ['UPDATE t SET s = upper("S")', "SYNTAX_ERROR", /double quotes/],
  [`INSERT INTO t REPLACE WHERE "s" <> 'z' VALUES (1, 'a')`, "SYNTAX_ERROR", /double quotes/],
  [`MERGE INTO t USING t AS u ON "s" <> 'z' WHEN MATCHED THEN DELETE`, "SYNTAX_ERROR", /double quotes/],
  [
    `MERGE INTO t USING (SELECT 1 AS k, 'z' AS op) u ON id = k WHEN MATCHED AND "op" <> 'z' THEN DELETE`,
    "SYNTAX_ERROR",
    /Write `op` for the column/,
  ],
  ["INSERT INTO t VALUES (2.7, 'a')", "INVALID_VALUE", /column id: 2\.7 is not/],
  ["GRANT SELECT ON t TO me", "SYNTAX_ERROR", /Expected a query/],
  ["DROP TABLE delta.`/data/t`", "UNSUPPORTED_FEATURE", /Delete its folder/],
  ["WITH x AS (SELECT 1) DELETE FROM t", "UNSUPPORTED_FEATURE", /WITH before DELETE/],
  ["CREATE OR REPLACE TABLE t", "INVALID_SCHEMA", /schema/],
])("%s is refused and commits nothing", async (statement, code, message) => {
  const { run, at } = sessionWith();
  await run("CREATE TABLE t (id INT, s STRING)");
  await expect(run(statement)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  expect((await (await openTable(at("t"))).snapshot()).version).toBe(0);
});

test("a value with no place to go is refused", async () => {
  const { run } = sessionWith();
  await expect(run("DELETE FROM t", [1])).rejects.toMatchObject({ code: "INVALID_VALUE" });
});

test("double quotes make text, and are refused where they spell a column", async () => {
  const { run, column } = sessionWith();
  await run("CREATE TABLE t (id INT, s STRING)");
  await run("INSERT INTO t VALUES (1, 's'), (2, 'b')");
  await run(`MERGE INTO t USING (SELECT 1 AS id) AS u ON t.id = u.id AND s = 's' WHEN MATCHED THEN UPDATE SET s = "a"`);
  expect(await column('SELECT s || "!" FROM t ORDER BY id')).toEqual(["a!", "b!"]);
  await expect(run('SELECT "s" FROM t')).rejects.toThrow(/`s`/);
});

test("a clone is made in the store that the session has for its location", async () => {
  const store = new MemoryStore();
  const storageFor = (location) => (location.endsWith("copy") ? store : undefined);
  const { run, at } = sessionWith(["t"], { storageFor });
  await run("CREATE TABLE t (id INT)");
  await run("CREATE TABLE u SHALLOW CLONE t LOCATION ?", [at("copy")]);
  expect(await store.head(`${at("copy").slice(1)}/_delta_log/${"0".repeat(20)}.json`)).toBeDefined();
  expect(await run("DESCRIBE u")).toMatchObject([{ col_name: "id" }]);
});

test("a clone refuses a constraint, as it does any other definition", async () => {
  const { run } = sessionWith(["t", "u"]);
  await run("CREATE TABLE t (id INT)");
  const statement = "CREATE TABLE u SHALLOW CLONE t (CONSTRAINT positive CHECK (id > 0))";
  await expect(run(statement)).rejects.toMatchObject({ code: "SYNTAX_ERROR" });
});

test("a zone means the same in rows, expressions and queries", async () => {
  const { run, column, at } = sessionWith(["t"], { timeZone: "GMT+3" });
  await run("CREATE TABLE t (seen timestamp)");
  await run("INSERT INTO t VALUES ('2026-01-01 03:00:00')");
  await (await openTable(at("t"), { timeZone: "GMT+3" })).append([{ seen: "2026-01-01 03:00:00" }]);
  expect(await column("FROM t WHERE hour(seen) = 3")).toEqual(Array(2).fill("2026-01-01T00:00:00.000000Z"));
});
