import assert from "node:assert/strict";
import { test } from "node:test";
import { DuckDBInstance } from "@duckdb/node-api";
import * as flechette from "@uwdata/flechette";
import * as arrow from "apache-arrow";
import { createTable } from "varve";
import { batchFromRows, batchToRows, columnToValues, parseSchema, toArrowBytes, toBatch } from "varve/columnar";
import { bindExpression, evaluate } from "varve/expressions";
import { readParquet, writeParquet } from "varve/parquet";
import { openSession, toDuckDb } from "varve/sql";
import { orderKeys, RankBuckets, sortKeys } from "varve/zorder";

const schema = parseSchema(
  "id long, price decimal(20,2), day date, at timestamp, name string, ok boolean, tags array<string>, place struct<x: double>, counts map<string, int>",
);
const rows = Array.from({ length: 21 }, (_, n) => ({
  id: 2n ** 53n + BigInt(n),
  price: n % 5 === 0 ? null : `-12345678901234567${n % 10}.05`,
  day: `2024-02-${String(n + 1).padStart(2, "0")}`,
  at: `1969-12-31T23:59:${n + 10}.000001Z`,
  name: n % 4 === 0 ? null : `é${n}`,
  ok: n % 7 === 0 ? null : n % 2 === 0,
  tags: n % 3 === 0 ? null : Array.from({ length: n % 4 }, (_, at) => (at === 1 ? null : `t${n}`)),
  place: n % 6 === 0 ? null : { x: n / 4 },
  counts: new Map(n % 2 ? [["k", n]] : []),
}));
const bytes = await toArrowBytes([rows.slice(0, 10), rows.slice(10)].map((part) => batchFromRows(part, schema)));
const tables = { "apache-arrow": arrow.tableFromIPC(bytes), flechette: flechette.tableFromIPC(bytes) };

for (const [library, table] of Object.entries(tables)) {
  test(`a table of ${library} keeps its values wherever a batch goes`, async () => {
    assert.deepEqual(batchToRows(table), rows);
    assert.deepEqual(await readParquet(await writeParquet(table)), rows);
    assert.deepEqual(await (await createTable(`./${library}`, { data: table })).scan().toArray(), rows);
    assert.deepEqual(
      columnToValues(table.getChild("price")),
      rows.map(({ price }) => price),
    );
    assert.deepEqual(
      columnToValues(evaluate(bindExpression("id + 1", schema), table)),
      rows.map(({ id }) => id + 1n),
    );
    const session = openSession();
    await session.register("given", table);
    assert.deepEqual(await (await session.execute("SELECT * FROM given ORDER BY id")).toArray(), rows);
    await session.close();
  });
}

test("a slice of apache-arrow's may begin anywhere", () => {
  for (let start = 0; start < rows.length; start++)
    assert.deepEqual(batchToRows(tables["apache-arrow"].slice(start, start + 9)), rows.slice(start, start + 9));
});

test("a record batch is borrowed", () => {
  const values = Float64Array.of(1, 2, 3);
  assert.equal(toBatch(arrow.tableFromArrays({ values }).batches[0]).columns[0].values.buffer, values.buffer);
});

test("curves order the libraries' vectors by value", () => {
  const words = ["zz", "a", null, "mm", "b"];
  const vectors = [
    arrow.vectorFromArray(words),
    arrow.vectorFromArray(["first", ...words], new arrow.Utf8()).slice(1),
    arrow
      .vectorFromArray(words.slice(0, 2), new arrow.Utf8())
      .concat(arrow.vectorFromArray(words.slice(2), new arrow.Utf8())),
    flechette.columnFromArray(words),
    flechette.columnFromArray(words, flechette.utf8(), { maxBatchRows: 2 }),
    flechette.columnFromArray([9n, -4n, null, 7n, 0n]),
    arrow.vectorFromArray([9, -4, null, 7, 0]),
  ];
  for (const vector of vectors) {
    assert.deepEqual([...sortKeys(orderKeys(vector))], [2, 1, 4, 3, 0]);
    assert.deepEqual([...sortKeys([new RankBuckets(vector, { bits: 8 }).coordinates(vector)])], [2, 1, 4, 3, 0]);
  }
});

test("what is not understood is refused", async () => {
  assert.throws(() => orderKeys(tables.flechette.getChild("tags")), { code: "INVALID_VALUE" });
  const union = flechette.union(flechette.UnionMode.Dense, [flechette.int32(), flechette.utf8()], null, (value) =>
    Number(typeof value === "string"),
  );
  await assert.rejects(writeParquet(flechette.tableFromArrays({ u: [1, "a"] }, { types: { u: union } })), {
    code: "UNSUPPORTED_FEATURE",
  });
});

test("a scan goes to either library, and to DuckDB", async () => {
  const table = await createTable("./back", { schema, data: rows });
  const ids = rows.map(({ id }) => id);
  const scanned = await toArrowBytes(table.scan());
  assert.deepEqual([...arrow.tableFromIPC(scanned).getChild("id")], ids);
  assert.deepEqual([...flechette.tableFromIPC(scanned, { useBigInt: true }).getChild("id")], ids);
  const connection = await (await DuckDBInstance.create()).connect();
  await toDuckDb(table.scan(), { connection, name: 'my "rows"' });
  const found = await connection.runAndReadAll('SELECT id, price::text, name FROM "my ""rows""" ORDER BY id');
  assert.deepEqual(
    found.getRows(),
    rows.map(({ id, price, name }) => [id, price, name]),
  );
  connection.closeSync();
});

test("buckets refuse a column in another unit than their sample's", () => {
  for (const types of [
    [flechette.decimal(10, 2), flechette.decimal(10, 0)],
    [flechette.timestamp(flechette.TimeUnit.MILLISECOND), flechette.timestamp(flechette.TimeUnit.SECOND)],
  ]) {
    const [sample, other] = types.map((type) => flechette.columnFromArray([1000, 2000, 3000], type));
    assert.throws(() => new RankBuckets(sample, { bits: 4 }).coordinates(other), { code: "INVALID_VALUE" });
  }
});

test("a column of Arrow's null type is written", async () => {
  const table = new arrow.Table({ none: arrow.vectorFromArray([null], new arrow.Null()) });
  assert.deepEqual(await readParquet(await writeParquet(table)), [{ none: null }]);
});
