import { utimesSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { batchFromRows, parseSchema } from "@varve/columnar";
import { writeParquet } from "@varve/parquet";
import { MemoryStore } from "@varve/storage";
import { createTable, openTable } from "@varve/table";
import { describe, expect, test } from "vitest";
import { seeded, sessionsIn } from "./support.ts";

const ids = (count, start = 0) => Array.from({ length: count }, (_, index) => ({ id: start + index }));

/** A store whose reads of data files first go through `hooks.onRead`. */
function watchedStore() {
  const store = new MemoryStore();
  const hooks = { onRead: async (_key) => {} };
  const getRange = store.getRange.bind(store);
  store.getRange = async (key, ...rest) => {
    if (!key.includes("_delta_log")) await hooks.onRead(key);
    return getRange(key, ...rest);
  };
  return { store, hooks };
}

describe.each(["spark", "duckdb"])("in the dialect %s", (dialect) => {
  const sessionWith = sessionsIn(dialect);

  test("time travel, the change feed, OPTIMIZE and MERGE run as Delta's users write them", async () => {
    const { run, column, at } = sessionWith(["events", "customers", "updates"]);
    await run("CREATE TABLE events (user_id INT, event_date DATE) TBLPROPERTIES (delta.enableChangeDataFeed = true)");
    for (let version = 1; version <= 43; version++) await run("INSERT INTO events VALUES (?, '2026-02-01')", [version]);
    for (let version = 0; version <= 43; version++) {
      const time = new Date(Date.UTC(2026, 1, 24 + version));
      utimesSync(at(`events/_delta_log/${String(version).padStart(20, "0")}.json`), time, time);
    }
    const upTo = (last, first = 1) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
    const sorted = async (query) => (await column(query)).sort((a, b) => a - b);
    expect(await sorted("SELECT * FROM events VERSION AS OF 42")).toEqual(upTo(42));
    expect(await sorted("SELECT * FROM events TIMESTAMP AS OF '2026-03-01T00:00:00'")).toEqual(upTo(5));
    expect(await run("OPTIMIZE events ZORDER BY (event_date, user_id)")).toMatchObject([{ version: 44n }]);
    const changes = await run("SELECT * FROM table_changes('events', 10, 20)");
    expect(changes.map((row) => [row.user_id, row._commit_version, row._change_type])).toEqual(
      upTo(20, 10).map((n) => [n, BigInt(n), "insert"]),
    );
    expect(
      await column("SELECT count(*) FROM table_changes(?, ?) c WHERE c._commit_version > 40", ["events", 1]),
    ).toEqual([3n]);
    expect(
      await column(
        `SELECT events.user_id FROM events VERSION AS OF 3 ANTI JOIN delta.\`${at("events")}\` VERSION AS OF 2 old USING (user_id)`,
      ),
    ).toEqual([3]);

    await run("CREATE TABLE customers AS SELECT * FROM (VALUES (1, 'old'), (2, 'kept')) v(customer_id, name)");
    await run("CREATE TABLE updates AS SELECT * FROM (VALUES (1, 'new'), (3, 'added')) v(customer_id, name)");
    await run(
      "MERGE INTO customers AS target USING updates AS source ON target.customer_id = source.customer_id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
    );
    expect(await column("SELECT name FROM customers ORDER BY customer_id")).toEqual(["new", "kept", "added"]);
  });

  test("every type passes through DuckDB unchanged, across many chunks", async () => {
    const { below, pick } = seeded(1);
    const text = () =>
      pick(["", "é", "twelve bytes", "thirteen byte", "a\0b", `${"long ".repeat(below(9))}${below(1e6)}😀`]);
    const maybe = (make) => () => (below(5) === 0 ? null : make());
    const list = (make) => maybe(() => Array.from({ length: below(6) }, maybe(make)));
    const makers = {
      "a boolean": () => below(2) === 0,
      "b byte": () => below(256) - 128,
      "c long": () => pick([-(2n ** 63n), 2n ** 63n - 1n, 5n]),
      "d float": () => pick([Number.NaN, -0, 1.5, Number.NEGATIVE_INFINITY]),
      "e decimal(4,1)": () => pick(["-999.9", "0.1"]),
      "f decimal(9,2)": () => pick(["-9999999.99", "1.00"]),
      "g decimal(18,0)": () => pick(["-999999999999999999", "4294967295"]),
      "h decimal(38,1)": () => `${pick(["", "-"])}${"9".repeat(37)}.9`,
      "i string": text,
      "j string": () => pick(["few", "values"]),
      "k binary": () => new Uint8Array(below(20)).fill(255),
      "l date": () => pick(["0001-01-01", "9999-12-31"]),
      "m timestamp": () => pick(["1500-01-01T00:00:00.000001Z", "2026-03-01T12:00:00.999999Z"]),
      "n timestamp_ntz": () => "1969-12-31T23:59:59.999999",
      "o array<array<string>>": list(list(text)),
      "p map<string, struct<x: int, y: array<string>>>": () =>
        new Map([[text(), maybe(() => ({ x: below(9), y: list(text)() }))()]]),
      "q struct<s: string, v: array<variant>>": () => ({
        s: maybe(text)(),
        v: list(() => pick([text(), true, [false, "x"]]))(),
      }),
    };
    const data = Array.from({ length: 5000 }, () =>
      Object.fromEntries(Object.entries(makers).map(([name, make]) => [name[0], maybe(make)()])),
    );
    const { run, at } = sessionWith();
    await createTable(at("t"), { schema: Object.keys(makers).join(", "), data, fsync: false });
    expect(await run("SELECT * FROM t")).toEqual(data);
    expect(await run("SELECT o, p, i FROM t WHERE b % 7 = 0")).toEqual(
      data.filter(({ b }) => b !== null && b % 7 === 0).map(({ o, p, i }) => ({ o, p, i })),
    );
  });

  test("Delta tables join with files on any store", async () => {
    const storage = new MemoryStore();
    const bytes = (text) => new TextEncoder().encode(text);
    await createTable("odd.parquet", { storage, schema: "id int", data: ids(3) });
    await storage.put(
      "a.parquet",
      await writeParquet([batchFromRows([{ id: 1, p: "parquet" }], parseSchema("id int, p string"))]),
    );
    await storage.put("b.csv.gz", gzipSync("id,c\n1,007\n"));
    await storage.put("c.jsonl", bytes('{"id":1,"j":"json"}\n'));
    const { run } = sessionWith([], {
      storage,
      tables: { t: "odd.parquet", a: "a.parquet", b: "b.csv.gz", gone: "gone.csv" },
    });
    expect(
      await run("SELECT p, c, j FROM t JOIN a USING (id) JOIN b USING (id) JOIN json.`c.jsonl` USING (id)"),
    ).toEqual([{ p: "parquet", c: "007", j: "json" }]);
    await expect(run("FROM gone")).rejects.toMatchObject({ code: "NOT_FOUND" });

    const local = sessionWith([]);
    for (const name of ["x[1].csv", "x1.csv"]) writeFileSync(local.at(name), `name\n${name}\n`);
    local.session.register("x", local.at("x[1].csv"));
    expect(await local.column("FROM x")).toEqual(["x[1].csv"]);
  });

  test("a slow store gives the same rows, and nothing sees the wait", async () => {
    const { store, hooks } = watchedStore();
    const table = await createTable("t", { storage: store, schema: "id int", data: ids(10) });
    await table.append(ids(10, 10));
    hooks.onRead = () => new Promise((resolve) => setTimeout(resolve, 20));
    const { column } = sessionWith([], { tables: { t: table } });
    expect(await column("SELECT count(*) FROM t WHERE coalesce(id::STRING, 'not a number')::INT >= 0")).toEqual([20n]);
  });

  test("more queries than libuv has threads run at once", async () => {
    const { run, column } = sessionWith();
    await run("CREATE TABLE t AS FROM range(5000) r(range)");
    const answers = await Promise.all(Array.from({ length: 8 }, () => column("SELECT max(range) FROM t")));
    expect(answers.flat()).toEqual(Array(8).fill(4999n));
  });

  test("a failed read, an abort and a closed session each end a query with their own error", async () => {
    const { store, hooks } = watchedStore();
    const table = await createTable("t", { storage: store, schema: "id int", data: ids(10) });
    const { session, run } = sessionWith([], { tables: { t: table } });
    const failure = new Error("the disk is on fire");
    hooks.onRead = () => Promise.reject(failure);
    await expect(run("SELECT sum(id) FROM t")).rejects.toBe(failure);

    const endless = "SELECT sum(range) FROM range(1000000000000000) r(range)";
    const stop = new AbortController();
    const aborted = (await session.execute(endless, { signal: stop.signal })).toArray();
    setTimeout(() => stop.abort("enough"), 10);
    await expect(aborted).rejects.toBe("enough");

    const closed = expect((await session.execute(endless)).toArray()).rejects.toMatchObject({ code: "SESSION_CLOSED" });
    await new Promise((resolve) => setTimeout(resolve, 10));
    await session.close();
    await closed;
    await expect(run("SELECT 1")).rejects.toMatchObject({ code: "SESSION_CLOSED" });
  });

  test("a result can be left at any point, and its scan stops", async () => {
    const { store, hooks } = watchedStore();
    const table = await createTable("t", { storage: store, schema: "id int", data: ids(70_000) });
    await table.append(ids(70_000));
    hooks.onRead = () => new Promise((resolve) => setTimeout(resolve, 2));
    const { session, run } = sessionWith([], { tables: { t: table } });
    for (let round = 0; round < 5; round++) {
      for await (const batch of await session.execute("FROM t")) if (batch.rowCount > 0) break;
      expect(await run("FROM t LIMIT 1")).toEqual([{ id: 0 }]);
      await expect(run("SELECT CAST(id || 'x' AS INT) FROM t")).rejects.toMatchObject({
        code: dialect === "spark" ? "CAST_INVALID_INPUT" : "QUERY_FAILED",
      });
    }
  });

  test("each location can have its own storage", async () => {
    const stores = { a: new MemoryStore(), b: new MemoryStore() };
    const { run } = sessionWith([], { tables: { a: "a", b: "b" }, storageFor: async (location) => stores[location] });
    await run("CREATE TABLE a AS SELECT 1 AS id");
    await run("CREATE TABLE b AS SELECT id + 1 AS id FROM a");
    expect(await (await openTable("b", { storage: stores.b })).scan().toArray()).toEqual([{ id: 2 }]);
  });

  test("DuckDB reads the files itself only while they say all there is to know", async () => {
    const { run, column, at } = sessionWith();
    const { below } = seeded(2);
    const data = ids(600).map(({ id }) => ({
      id,
      d: id === 7 ? Number.NaN : 1,
      noise: Uint8Array.from({ length: 4000 }, () => below(256)),
    }));
    const properties = { "delta.enableDeletionVectors": "true" };
    await createTable(at("t"), { schema: "id int, d double, noise binary", data, properties, fsync: false });
    const isDirect = async () => /read.parquet/i.test((await run("EXPLAIN FROM t ORDER BY 1"))[0].explain_value);
    expect(await isDirect()).toBe(true);
    expect(await column("SELECT id FROM t WHERE d > 5 ORDER BY id")).toEqual([7]);
    expect(await column("SELECT max(d) FROM t")).toEqual([Number.NaN]);
    await run("DELETE FROM t WHERE id = 7");
    expect([await isDirect(), await column("SELECT max(d) FROM t")]).toEqual([true, [1]]);
    await run("RESTORE t VERSION AS OF 0");
    await run("ALTER TABLE t ADD COLUMN more INT");
    expect([await isDirect(), await column("SELECT count(more) FROM t")]).toEqual([true, [0n]]);
  });

  test.each([
    ["SELECT * FROM t AT (VERSION => 1)", undefined, "UNSUPPORTED_FEATURE"],
    ["SELECT * FROM t AS old AT (TIMESTAMP => now())", undefined, "UNSUPPORTED_FEATURE"],
    ["SELECT * FROM t VERSION AS OF ?", [undefined], "INVALID_VALUE"],
    ["SELECT * FROM t TIMESTAMP AS OF :time", { time: undefined }, "INVALID_VALUE"],
    ["SELECT * FROM table_changes('t', 1, ?)", [undefined], "INVALID_VALUE"],
    ["SELECT * FROM table_changes('t', 1, ?)", [null], "INVALID_OPTION"],
    ["CREATE TABLE u SHALLOW CLONE t TIMESTAMP AS OF ?", [undefined], "INVALID_VALUE"],
  ])("%s with %o is refused, rather than read at the latest version", async (statement, parameters, code) => {
    const { run } = sessionWith(["t", "u"]);
    await run("CREATE TABLE t (id INT) TBLPROPERTIES (delta.enableChangeDataFeed = true)");
    await run("INSERT INTO t VALUES (1)");
    await run("INSERT INTO t VALUES (2)");
    await expect(run(statement, parameters)).rejects.toMatchObject({ code });
  });
});
