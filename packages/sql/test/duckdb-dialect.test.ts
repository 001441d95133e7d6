import { writeFileSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, onTestFinished, test } from "vitest";
import { sessionsIn } from "./support.ts";

const sessionWith = sessionsIn("duckdb");

test("DuckDB's own types come back without loss, or are refused", async () => {
  const { run } = sessionWith([]);
  const cases = {
    "sum(9223372036854775807) + 1": "9223372036854775808",
    "18446744073709551615::UBIGINT": 18446744073709551615n,
    NULL: null,
    "[NULL]": [null],
    "(1, 'a')": { col1: 1, col2: "a" },
    "[1, 2]::INT[2]": [1, 2],
    "{a: [1::HUGEINT, NULL], b: MAP {2::HUGEINT: 'x'::ENUM('x')}}": { a: ["1", null], b: new Map([["2", "x"]]) },
    "INTERVAL '-1 month 2 days'": "-1 month 2 days",
    "'00000000-0000-0000-0000-0000000000ff'::UUID": "00000000-0000-0000-0000-0000000000ff",
    "'2026-01-01 00:00:00.123456789'::TIMESTAMP_NS": "2026-01-01T00:00:00.123456789",
    "'2026-01-01 00:00:01'::TIMESTAMP_S": "2026-01-01T00:00:01.000000",
    "'01:02:03.5'::TIME": "01:02:03.500000",
    "'101'::BIT": "101",
    "{a: 'x'}::VARIANT": { a: "x" },
  };
  const [row] = await run(`SELECT ${Object.keys(cases).map((sql, index) => `${sql} AS c${index}`)}`);
  expect(Object.values(row)).toEqual(Object.values(cases));
  expect(await run("SELECT 1 AS a, 2 AS a")).toEqual([{ a: 1, a_1: 2 }]);
  for (const sql of ["'infinity'::DATE", "'-infinity'::TIMESTAMP"])
    await expect(run(`SELECT ${sql}`)).rejects.toThrow(/infinite/);
  await expect(run("SELECT 170141183460469231731687303715884105727::HUGEINT")).rejects.toMatchObject({
    code: "CAST_OVERFLOW",
  });
});

test("parameters are values, never SQL", async () => {
  const { run } = sessionWith([]);
  const values = ["'; --?", 2n ** 63n - 1n, 0.5, new Date(0), Uint8Array.of(0), [1, null], null];
  const [row] = await run(`SELECT ${values.map((_, index) => `? AS c${index}`)}, '?' AS q`, values);
  expect(Object.values(row)).toEqual([...values.with(3, "1970-01-01T00:00:00.000000Z"), "?"]);
  expect(await run("SELECT {a:n}.a + :n + $n AS x, [7, 8][1:n] AS y FROM (SELECT 5 AS n)", { n: 1 })).toEqual([
    { x: 7, y: [7, 8] },
  ]);
  await expect(run("SELECT ?", [undefined])).rejects.toMatchObject({ code: "INVALID_VALUE" });
});

test("times without a zone are in the session's", async () => {
  for (const [timeZone, expected] of [
    [undefined, "2026-01-01T00:00:00.000000Z"],
    ["Asia/Kolkata", "2025-12-31T18:30:00.000000Z"],
    ["-03:00", "2026-01-01T03:00:00.000000Z"],
  ]) {
    expect(await sessionWith([], { timeZone }).column("SELECT TIMESTAMPTZ '2026-01-01'")).toEqual([expected]);
  }
  await expect(sessionWith([], { timeZone: "+05:30" }).run("SELECT 1")).rejects.toMatchObject({ option: "timeZone" });
});

test("a query sees one version of a table, however often it is read", async () => {
  const { session, run, column } = sessionWith();
  await run("CREATE TABLE t AS SELECT 1 AS id");
  const result = await session.execute("SELECT count(*) AS n FROM t a, t b", { convert: "loose" });
  await run("INSERT INTO t VALUES (2)");
  expect([await result.toArray(), await result.toArray()]).toEqual([[{ n: 1 }], [{ n: 1 }]]);
  expect(await column("WITH t AS (SELECT id + 1 AS id FROM t) SELECT id FROM T WHERE id = 3")).toEqual([3]);
  expect(await run("PIVOT t ON id USING count(*)")).toEqual([{ 1: 1n, 2: 1n }]);
  expect(await run("SUMMARIZE t")).toMatchObject([{ column_name: "id", max: "2" }]);
  expect((await run("EXPLAIN SELECT count(*) FROM t"))[0].explain_value).toMatch(/Aggregate/i);
});

test("the caller's connection lends its tables, and gets its time zone back", async () => {
  const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false" });
  const duckdb = await instance.connect();
  onTestFinished(() => instance.closeSync());
  await duckdb.run(
    "SET TimeZone = 'Asia/Tokyo'; SET default_collation = nocase; CREATE TEMP TABLE mine AS SELECT 'A' AS s",
  );
  const { session, run, column } = sessionWith(["t"], { duckdb });
  await run("CREATE TABLE t AS SELECT 'a' AS s");
  expect(await column("SELECT t.s FROM t, mine WHERE t.s = 'A' AND current_setting('TimeZone') = 'UTC'")).toEqual([
    "a",
  ]);
  await run("MERGE INTO t USING mine ON t.s = mine.s WHEN NOT MATCHED THEN INSERT *");
  let rows = 0;
  for await (const batch of await session.execute("FROM range(200000)")) {
    if (rows === 0) expect(await column("SELECT count(*) FROM t")).toEqual([2n]);
    rows += batch.rowCount;
  }
  expect(rows).toBe(200_000);
  await session.close();
  expect((await duckdb.runAndReadAll("SELECT current_setting('TimeZone')")).value(0, 0)).toBe("Asia/Tokyo");
});

test.each([
  ["2026-04-03", "DATE"],
  ["03/04/2026", "VARCHAR"],
  ["03-04-2026", "VARCHAR"],
  ["03-04-26", "VARCHAR"],
  ["03-04-26 10:00:00", "VARCHAR"],
])("%s in a file is a %s, with no guess", async (text, type) => {
  const { run, at } = sessionWith([]);
  writeFileSync(at("a.csv"), `n,day\n1,${text}\n`);
  writeFileSync(at("a.json"), JSON.stringify({ n: 1, day: text }));
  for (const format of ["csv", "json"]) {
    expect(await run(`SELECT *, typeof(day) AS type FROM ${format}.\`${at(`a.${format}`)}\``)).toEqual([
      { n: 1n, day: text, type },
    ]);
  }
});

test("DuckDB fetches no extension", async () => {
  const { column } = sessionWith([]);
  expect(await column("SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'")).toEqual([
    "false",
    "false",
  ]);
});

test("AT is refused where the syntax cannot be looked into", async () => {
  const { run } = sessionWith();
  await run("CREATE TABLE t (id INT)");
  await expect(run("PIVOT (FROM t AT (VERSION => 1)) ON id USING count(*)")).rejects.toMatchObject({
    code: "UNSUPPORTED_FEATURE",
  });
});

async function tableToChange() {
  const session = sessionWith();
  await session.run("CREATE TABLE t (id INT, s STRING, day DATE, tags ARRAY<STRING>, f FLOAT, m DECIMAL(5,2))");
  await session.run("INSERT INTO t VALUES (1, 'a', '2026-03-01', NULL, 0.5, 7.6), (2, NULL, '2026-03-02', NULL, 2, 1)");
  return session;
}

test.each([
  "dayofweek(day) = 1",
  "tags[1] = 'a'",
  "concat(s, 'x') = 'x'",
  "regexp_replace(s, 'a', 'b') = 'b'",
  "log(id) > 0.5",
  "CAST(m AS INT) = 8",
  "m::INT = 8",
  "trim(s, 'a') = ''",
  "id ^ 2 = 4",
  "s = 'a\\\\b'",
  's = "a"',
  "f = 0.1",
  "m / 3 > 0.333333",
  "id IN (SELECT 1)",
])("a change refuses %s, which a query would read otherwise", async (condition) => {
  const { run, column } = await tableToChange();
  for (const statement of [
    `DELETE FROM t WHERE ${condition}`,
    `UPDATE t SET id = CASE WHEN ${condition} THEN 0 END`,
    `INSERT INTO t REPLACE WHERE ${condition} SELECT * FROM t`,
    `MERGE INTO t USING (SELECT 1 AS one) ON ${condition} WHEN MATCHED THEN DELETE`,
  ])
    await expect(run(statement), statement).rejects.toMatchObject({ code: "UNSUPPORTED_FEATURE" });
  expect(await column("SELECT id FROM t ORDER BY id")).toEqual([1, 2]);
});

test.each([
  "id + 1 = 2",
  "s LIKE 'a%' OR s IS NULL",
  "year(day) = 2026 AND day < DATE '2026-03-02'",
  "coalesce(s || 'x', 'y') IN ('ax')",
  "f BETWEEN 0.25 AND 1",
  "CAST(id AS DECIMAL(5,1)) > 1.5",
])("a change takes %s, and picks the rows that a query does", async (condition) => {
  const { run, column } = await tableToChange();
  const kept = await column(`SELECT id FROM t WHERE (${condition}) IS NOT TRUE`);
  await run(`DELETE FROM t WHERE ${condition}`);
  expect(await column("SELECT id FROM t")).toEqual(kept);
  expect(kept.length).toBeLessThan(2);
});
