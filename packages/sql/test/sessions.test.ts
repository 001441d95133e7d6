import { batchFromRows, parseSchema } from "@varve/columnar";
import { readParquet } from "@varve/parquet";
import { createTable, openTable, toParquet } from "@varve/table";
import { expect, test } from "vitest";
import { sessionWith } from "./support.ts";

test.each(["spark", "duckdb"])("rows, batches, scans and results can be named, in %s", async (dialect) => {
  const { session, run, column, at } = sessionWith(["t"], { dialect });
  const rows = [
    { id: 1n, tags: ["a"] },
    { id: 2n, tags: null },
  ];
  session.register("objects", rows);
  session.register("batch", batchFromRows([{ id: 2 }], parseSchema("id int")));
  session.register("nothing", [], { schema: "id int" });
  rows[0].id = 9n;
  expect(await run("SELECT * FROM objects ANTI JOIN batch USING (id) ANTI JOIN nothing USING (id)")).toEqual([
    { id: 1n, tags: ["a"] },
  ]);
  await run("CREATE TABLE t (id BIGINT, tags ARRAY<STRING>)");
  await run("MERGE INTO t USING objects o ON t.id = o.id WHEN NOT MATCHED THEN INSERT *");
  session.register("scan", (await openTable(at("t"))).scan({ where: "id > 1" }));
  session.register("result", await session.execute("SELECT id + 1 AS id FROM t"));
  expect(await column("SELECT id FROM scan JOIN result USING (id)")).toEqual([2n]);
  await expect(run("DELETE FROM objects")).rejects.toThrow(/rows in memory/);
  expect(() => session.register("empty", [])).toThrow(/schema/);
  expect(() => session.register("stream", (async function* () {})())).toThrow(/collect/);
});

test("txn makes a repeat of a statement do nothing", async () => {
  const { session, run, column } = sessionWith();
  await run("CREATE TABLE t (id INT)");
  const statements = [
    "INSERT INTO t VALUES (1), (2)",
    "UPDATE t SET id = id * 10",
    "MERGE INTO t USING (SELECT 3 AS id) s ON false WHEN NOT MATCHED THEN INSERT *",
    "DELETE FROM t WHERE id = (SELECT max(id) FROM t)",
  ];
  for (const [version, statement] of statements.entries()) {
    for (const committed of [true, false])
      expect(await (await session.execute(statement, { txn: { appId: "job", version } })).toArray()).toMatchObject([
        { committed },
      ]);
  }
  expect(await column("SELECT id FROM t ORDER BY id")).toEqual([3, 10]);
  await expect(session.execute("VACUUM t", { txn: { appId: "job", version: 9 } })).rejects.toMatchObject({
    option: "txn",
  });
});

test("a query is exported as Parquet, even one of no rows", async () => {
  const { session } = sessionWith([]);
  const exported = async (query) => {
    const chunks = [];
    for await (const bytes of toParquet(await session.execute(query), { rowGroupRows: 1000 })) chunks.push(bytes);
    return readParquet(Buffer.concat(chunks));
  };
  expect(await exported("SELECT id, array(string(id)) AS a FROM range(5000)")).toEqual(
    Array.from({ length: 5000 }, (_, id) => ({ id: BigInt(id), a: [String(id)] })),
  );
  expect(await exported("SELECT * FROM range(0)")).toEqual([]);
});

test.each(["spark", "duckdb"])("a deleted row cannot make a query fail, in %s", async (dialect) => {
  const { run, column, at } = sessionWith(["t"], { dialect });
  const data = ["1", "bad", "3"].map((s) => ({ s, padding: crypto.getRandomValues(new Uint8Array(60_000)) }));
  await createTable(at("t"), { data, properties: { "delta.enableDeletionVectors": "true" }, fsync: false });
  await run("DELETE FROM t WHERE s = 'bad'");
  expect(await column("SELECT s FROM t WHERE CAST(s AS INT) > 1")).toEqual(["3"]);
  expect(await column("SELECT n FROM (SELECT CAST(s AS INT) AS n FROM t) WHERE n > 1")).toEqual([3]);
  expect(await column("SELECT n FROM (SELECT CAST(s AS INT) AS n FROM t) JOIN range(2) AS r(id) ON n = id")).toEqual([
    1,
  ]);
});

test("nor can a row that an inner query has left out", async () => {
  const { run, column, at } = sessionWith();
  const data = Array.from({ length: 9000 }, (_, id) => ({
    id,
    s: id % 3 ? "bad" : "7",
    n: id % 3 ? 0 : 1,
    padding: crypto.getRandomValues(new Uint8Array(30)),
  }));
  await createTable(at("t"), { schema: "id int, s string, n int, padding binary", data, fsync: false });
  expect((await run("EXPLAIN FROM t ORDER BY 1"))[0].explain_value).toMatch(/read.parquet/i);
  for (const guard of ["s RLIKE '^[0-9]'", "id % 3 = 0", "md5(s) = md5('7')", "n > 0 OR id < 0", "s NOT LIKE '%a%'"]) {
    for (const test of ["CAST(s AS INT) > 1", "id div n >= 0", "id / n >= 0", "2147483647 - n + 1 > 0"])
      expect(await column(`SELECT count(*) FROM (SELECT * FROM t WHERE ${guard}) WHERE ${test}`), guard + test).toEqual(
        [3000n],
      );
  }
});

test("a filter on times is refused if the table's zone is not the session's", async () => {
  const { session, run, at } = sessionWith([]);
  session.register("t", await createTable(at("t"), { schema: "id int, at timestamp", timeZone: "Asia/Tokyo" }));
  expect(await run("SELECT * FROM t WHERE id = 1")).toEqual([]);
  await expect(run("SELECT * FROM t WHERE hour(at) = 1")).rejects.toMatchObject({ option: "timeZone" });
});

test("a query's columns are described, and named as Spark names them", async () => {
  const { run, column } = sessionWith([]);
  expect(await run("DESCRIBE QUERY SELECT sum(id) AS n FROM range(2)")).toMatchObject([
    { col_name: "n", data_type: "long" },
  ]);
  expect(await column("DESCRIBE SELECT count(*), max(id) + 1, 1 AS a, 2 AS A FROM range(2)")).toEqual([
    "count(1)",
    "(max(id) + 1)",
    "a",
    "A_1",
  ]);
});

test("a question mark in quotes uses no parameter", async () => {
  const { run, column } = sessionWith();
  await run("CREATE TABLE t AS SELECT '?' AS note");
  await expect(run("DELETE FROM t WHERE note = '?'", [7])).rejects.toThrow(/1 parameters were given/);
  expect(await column("FROM t")).toEqual(["?"]);
});

test("a random value is drawn once for each row", async () => {
  const { column } = sessionWith([]);
  // A tenth of 100,000, give or take ten standard deviations. Two draws would keep 18,000.
  const [kept] = await column("SELECT int(count(*)) FROM range(100000) WHERE rand() BETWEEN 0.1 AND 0.2");
  expect(Math.abs(kept - 10_000)).toBeLessThan(1000);
  const [greatest] = await column("SELECT max(id + rand()) FROM range(100000)");
  expect(Math.floor(greatest)).toBe(99_999);
});

test("a table with a name in two parts is qualified by the last, in every statement", async () => {
  const { run, column } = sessionWith(["s.t"]);
  await run("CREATE TABLE s.t AS SELECT int(id) AS id FROM range(3)");
  await run("DELETE FROM s.t WHERE t.id = 1");
  expect(await column("SELECT t.id FROM s.t ORDER BY 1")).toEqual([0, 2]);
});

test.each(["UTC", "-03:00", "+09:00"])("a query truncates times in %s as an update does", async (timeZone) => {
  const { run, at } = sessionWith(undefined, { timeZone });
  const data = Array.from({ length: 400 }, (_, id) => ({ id, at: new Date((id - 200) ** 5 * 601 + 7) }));
  const table = await createTable(at("t"), {
    schema: "id int, at timestamp, cut timestamp",
    data,
    timeZone,
    fsync: false,
  });
  for (const unit of ["second", "hour", "day", "week", "month", "quarter", "year"]) {
    await table.update({ where: "true", set: { cut: `date_trunc('${unit}', at)` } });
    const rows = await run(`SELECT cut, date_trunc('${unit}', at) AS found FROM t`);
    expect(rows.map(({ found }) => found)).toEqual(rows.map(({ cut }) => cut));
  }
});
