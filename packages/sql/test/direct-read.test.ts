import { randomBytes } from "node:crypto";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { writeParquet } from "@varve/parquet";
import { convertToDelta, createTable } from "@varve/table";
import { expect, test } from "vitest";
import { FILE_META_DATA } from "../../parquet/src/format/footer.ts";
import { decodeThrift } from "../../parquet/src/thrift/decode.ts";
import { encodeThrift } from "../../parquet/src/thrift/encode.ts";
import { sessionWith } from "./support.ts";

const ROWS = ["a", "é"].map((s) => ({ s, day: "2026-01-02", padding: new Uint8Array(600_000).fill(s.charCodeAt(0)) }));
const OPTIONS = { schema: "s string, day date, padding binary", compression: "uncompressed" };

function withFooter(bytes, change) {
  const start = bytes.length - 8 - Buffer.from(bytes).readUInt32LE(bytes.length - 8);
  const footer = decodeThrift(FILE_META_DATA, bytes, start).value;
  change(footer, footer.rowGroups[0].columns[0].metaData);
  const encoded = encodeThrift(FILE_META_DATA, footer);
  const length = new Uint8Array(Uint32Array.of(encoded.length).buffer);
  return Buffer.concat([bytes.subarray(0, start), encoded, length, Buffer.from("PAR1")]);
}

const by = (createdBy) => (footer) => Object.assign(footer, { createdBy });
const [A, B] = [Buffer.from("a"), Buffer.from("b")];

test.each([
  ["Varve's file", true, {}, () => {}],
  ["the same bytes from pyarrow", true, {}, by("parquet-cpp-arrow version 21.0.0")],
  ["page checksums", false, { checksums: true }, () => {}],
  ["a writer that is not known", false, {}, by("someone")],
  [
    "Spark 2's dates",
    false,
    {},
    (footer) => (footer.keyValueMetadata = [{ key: "org.apache.spark.version", value: "2.4.8" }]),
  ],
  [
    "bounds that are known to be wrong",
    false,
    {},
    (footer, chunk) => {
      footer.createdBy = "parquet-cpp-arrow version 5.0.0";
      chunk.statistics = { minValue: A, maxValue: B };
    },
  ],
  ["deprecated bounds", false, {}, (_, chunk) => (chunk.statistics = { min: A, max: B })],
  [
    "bounds in no stated order",
    false,
    {},
    (footer, chunk) => {
      footer.columnOrders = undefined;
      chunk.statistics = { minValue: A, maxValue: B };
    },
  ],
])("%s: DuckDB reads it itself is %s, and no row is missed", async (_, isDirect, options, change) => {
  const { run, column, at } = sessionWith();
  mkdirSync(at("t"));
  writeFileSync(at("t/a.parquet"), withFooter(await writeParquet(ROWS, { ...OPTIONS, ...options }), change));
  await convertToDelta(at("t"), { fsync: false });
  expect(/read.parquet/i.test((await run("EXPLAIN FROM t ORDER BY 1"))[0].explain_value)).toBe(isDirect);
  expect(await column("SELECT s FROM t WHERE s = 'é' ORDER BY s")).toEqual(["é"]);

  // Among files that are sound, only one of which is checked.
  mkdirSync(at("many"));
  for (const name of ["a", "b", "d"]) writeFileSync(at(`many/${name}.parquet`), await writeParquet(ROWS, OPTIONS));
  copyFileSync(at("t/a.parquet"), at("many/c.parquet"));
  await convertToDelta(at("many"), { fsync: false });
  const many = `delta.\`${at("many")}\``;
  expect(/read.parquet/i.test((await run(`EXPLAIN FROM ${many} ORDER BY 1`))[0].explain_value)).toBe(isDirect);
  expect(await column(`SELECT s FROM ${many} WHERE s = 'é' ORDER BY s`)).toEqual(["é", "é", "é", "é"]);
});

const PARTITIONS = {
  string: ["it's [a]*", "é/=%", null],
  date: ["0001-01-01", "9999-12-31", null],
  timestamp: ["1969-12-31T23:59:59.999999Z", "2026-03-04T10:15:00.000001Z", null],
  long: [-(2n ** 63n), 2n ** 63n - 1n, null],
  "decimal(20,2)": ["-123456789012345678.05", "0.10", null],
  boolean: [true, false, null],
};

test.each(Object.keys(PARTITIONS).flatMap((type, at) => [[type, ["none", "name", "id"][at % 3]]]))(
  "DuckDB reads partitions of %s itself, mapped by %s, with deleted rows and added columns",
  async (type, mode) => {
    const { run, column, at } = sessionWith();
    const rowOf = (id) => ({ id, p: PARTITIONS[type][id % 3], padding: randomBytes(40_000) });
    const properties = {
      "delta.enableDeletionVectors": "true",
      "delta.columnMapping.mode": mode,
    };
    const data = Array.from({ length: 60 }, (_, id) => rowOf(id));
    const table = await createTable(at("t"), {
      schema: `id int, p ${type}, padding binary`,
      partitionBy: ["p"],
      data,
      properties,
      fsync: false,
    });
    await run("DELETE FROM t WHERE id IN (0, 4, 57)");
    await run("ALTER TABLE t ADD COLUMN place INT");
    await table.append(Array.from({ length: 30 }, (_, id) => ({ ...rowOf(id + 60), place: id })));
    expect((await run("EXPLAIN FROM t ORDER BY 1"))[0].explain_value).toMatch(/read.parquet/i);

    const kept = Array.from({ length: 90 }, (_, id) => id).filter((id) => ![0, 4, 57].includes(id));
    const scanned = await table.scan({ columns: ["id", "p"] }).toArray();
    expect(await run("SELECT id, p, place FROM t ORDER BY id")).toEqual(
      kept.map((id) => ({ id, p: scanned.find((row) => row.id === id).p, place: id < 60 ? null : id - 60 })),
    );
    expect(await column("SELECT count(*) FROM t")).toEqual([87n]);
    expect(await column("SELECT id FROM t WHERE id + 1 > 55 AND id < 59 ORDER BY id")).toEqual([55, 56, 58]);
    expect(await column("SELECT count(*) FROM t WHERE coalesce(p::STRING, 'none') = 'none'")).toEqual([30n]);
  },
);

test("DuckDB reads structs itself, unless column mapping has moved their fields", async () => {
  const { run, at } = sessionWith();
  const structOf = (id) =>
    id === 0 ? null : { a: id === 1 ? null : id, b: -id, inner: id === 2 ? null : { x: id % 2 ? Number.NaN : 1 } };
  const data = Array.from({ length: 6 }, (_, id) => ({ id, v: structOf(id), padding: randomBytes(40_000) }));
  const schema = "id int, v struct<a: int, b: int, inner: struct<x: double>>, padding binary";
  await createTable(at("t"), { schema, data, fsync: false });
  const isDirect = async () =>
    /read.parquet/i.test((await run("EXPLAIN SELECT v FROM t ORDER BY id"))[0].explain_value);
  expect(await isDirect()).toBe(true);
  expect(await run("SELECT id, v FROM t ORDER BY id")).toEqual(data.map(({ id, v }) => ({ id, v })));
  expect(await run("SELECT sum(v.a) AS a FROM t WHERE v.inner.x > 5")).toEqual([{ a: 8n }]);

  await run("ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')");
  await run("ALTER TABLE t DROP COLUMN v.b");
  await run("ALTER TABLE t ADD COLUMN v.b INT AFTER a");
  expect(await isDirect()).toBe(false);
  expect(await run("SELECT count(v.b) AS b, count(v.a) AS a FROM t")).toEqual([{ b: 0n, a: 4n }]);
});

test("a query that only picks rows and columns is a scan", async () => {
  const { session, run, at } = sessionWith();
  const data = Array.from({ length: 20 }, (_, id) => ({ id, s: id % 3 ? `s${id}` : null, m: new Map([["k", [id]]]) }));
  await createTable(at("t"), { schema: "id int not null, s string, m map<string, array<int>>", data, fsync: false });
  const query = "SELECT x.m, id AS n, ID FROM t x WHERE s IS NOT NULL AND 12 / id < 3 LIMIT 4 OFFSET 1";
  expect((await run(`EXPLAIN ${query}`))[0].explain_value).toMatch(/^Varve scans m, id where/);
  expect(await run(query)).toEqual([7, 8, 10, 11].map((id) => ({ m: data[id].m, n: id, ID: id })));
  expect(await run("FROM t LIMIT 0")).toEqual([]);
  for (const other of [
    "SELECT DISTINCT s FROM t",
    "SELECT id + 1 FROM t",
    "SELECT a.id FROM t a, t b",
    "FROM t WHERE id IN (SELECT 1)",
  ])
    expect((await run(`EXPLAIN ${other}`))[0].explain_value).not.toMatch(/^Varve/);

  const unread = await session.execute("FROM t");
  await session.close();
  await expect(unread.toArray()).rejects.toMatchObject({ code: "SESSION_CLOSED" });
});
