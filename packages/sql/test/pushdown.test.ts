import { DuckDBInstance } from "@duckdb/node-api";
import { createTable } from "@varve/table";
import { expect, onTestFinished, test, vi } from "vitest";
import { seeded, sessionsIn } from "./support.ts";

const sessionWith = sessionsIn("duckdb");

const COLUMNS = {
  "i int": [[-1, 0, 1, 2, 2147483647], "0|1|-1|1.5|1.0|2147483648|'1'|'1.4'|1e0|NULL|true|0x1"],
  "l long": [
    [9007199254740992n, 9007199254740993n, 0n],
    "9007199254740993|9007199254740992.5|9007199254740993e0|99999999999999999999",
  ],
  "f float": [[Math.fround(0.1), 0.5, 16777216, Number.NaN, -0], "0.1|0.5|16777217|0|1e-1|'NaN'"],
  "d double": [
    [0.1, 0.30000000000000004, Number.NaN, -0, Number.POSITIVE_INFINITY],
    "0.1|0.3|0.30000000000000004|0|1e-1|1e999|-0.0",
  ],
  "m decimal(5,2)": [["0.10", "1.00", "-2.55"], "0.1|1|0.101|-2.55|1e-1|'0.104'"],
  "s string": [
    ["", "a", "A", "ab", "a\\", "é", "😀", "\uffff", "1"],
    "''|'a'|'a\\'|'é'|'\uffff'|'A' COLLATE nocase|E'a\\\\'",
  ],
  "b boolean": [[true, false], "true|false|'t'|1"],
  "day date": [
    ["2026-03-01", "2026-03-02"],
    "'2026-03-01'|DATE '2026-03-02'|'2026-03-01 10:00:00'|TIMESTAMP '2026-03-01 10:00:00'",
  ],
  "ts timestamp": [
    ["2026-11-01T05:30:00Z", "2026-11-01T06:30:00Z", "2026-11-01T01:30:00Z", "2026-11-01T04:00:00Z"],
    "'2026-11-01 01:30:00'|'2026-11-01T05:30:00Z'|TIMESTAMP '2026-11-01 01:30:00+02'|TIMESTAMPTZ '2026-11-01 01:30:00-05:00'|DATE '2026-11-01'",
  ],
  "ntz timestamp_ntz": [
    ["2026-11-01T01:30:00", "2026-11-01T00:00:00"],
    "'2026-11-01 01:30:00'|'2026-11-01 01:30:00+02'|TIMESTAMPTZ '2026-11-01 05:30:00Z'|DATE '2026-11-01'|'2026-11-01 01:30:00.4'::TIMESTAMP(0)",
  ],
};
const SHAPES = [
  (where) => `SELECT id FROM t WHERE ${where}`,
  (where) => `SELECT k FROM (SELECT range AS k FROM range(70)) LEFT JOIN t ON id = k WHERE ${where}`,
  (where) => `SELECT k FROM range(70) r(k) ASOF JOIN t ON k >= id WHERE ${where}`,
  (where) => `SELECT id FROM t JOIN range(30) r(k) ON id = k WHERE k < 5 OR ${where}`,
  (where) => `SELECT id FROM t WHERE ${where} UNION ALL SELECT id FROM t WHERE id < 9`,
  (where) => `SELECT id FROM (FROM t LIMIT 20) t WHERE ${where}`,
  (where) => `SELECT id FROM t WHERE ${where} AND id < (SELECT count(*) / 2 FROM query_table('t'))`,
];

// Padding makes the file large enough for DuckDB to read it itself.
test.each([
  ["UTC", 0],
  ["America/New_York", 0],
  ["Etc/UTC", 20_000],
])(
  "a filter that is pushed down keeps what DuckDB alone would, in %s with %i bytes of padding",
  async (timeZone, padding) => {
    const { below, pick } = seeded(timeZone.length);
    const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false", threads: "1" });
    const duckdb = await instance.connect();
    onTestFinished(() => instance.closeSync());
    const { column, at } = sessionWith(["t"], { timeZone });
    const columns = Object.entries(COLUMNS).map(([ddl, [values, constants]]) => ({
      name: ddl.split(" ")[0],
      values,
      constants: constants.split("|"),
    }));
    const data = Array.from({ length: 60 }, (_, id) => ({
      id,
      padding: Uint8Array.from({ length: padding }, () => below(256)),
      ...Object.fromEntries(columns.map(({ name, values }) => [name, pick([...values, null])])),
    }));
    const table = await createTable(at("t"), {
      schema: `id int, padding binary, ${Object.keys(COLUMNS)}`,
      data,
      fsync: false,
    });
    const [{ path }] = await (await table.snapshot()).files().toArray();
    await duckdb.run(`SET TimeZone = '${timeZone}'; CREATE TABLE t AS FROM read_parquet('${at(`t/${path}`)}')`);

    const compare = async (query) => {
      const expected = await duckdb.runAndReadAll(query).catch(() => undefined);
      if (expected) expect((await column(query)).sort(), query).toEqual(expected.getRows().flat().sort());
      return expected ? 1 : 0;
    };
    const leaves = columns.flatMap(({ name, constants }) => [
      ...constants.map(
        (constant) => () =>
          pick([
            `${name} ${pick(["=", "<>", "<", "<=", ">", ">="])} ${constant}`,
            `${constant} ${pick(["=", "<", ">="])} t.${name}`,
          ]),
      ),
      () => `${name} ${pick(["", "NOT"])} IN (${pick(constants)}, ${pick(constants)})`,
      () => `${name} ${pick(["", "NOT"])} BETWEEN ${pick(constants)} AND ${pick(constants)}`,
      () => pick([`${name} IS NULL`, `${name} IS NOT NULL`, "b", "s LIKE 'a%'", "s NOT LIKE 'a%'", "s LIKE 'a\\%'"]),
    ]);
    const condition = (depth) =>
      depth === 0
        ? pick(leaves)()
        : `${pick(["", "NOT "])}(${condition(depth - 1)} ${pick(["AND", "OR"])} ${condition(below(depth))})`;
    let compared = 0;
    for (const leaf of leaves) compared += await compare(SHAPES[0](leaf()));
    for (const shape of SHAPES)
      for (let round = 0; round < 5; round++)
        compared += await compare(shape(round ? condition(below(3)) : "i IS NULL"));
    expect(compared).toBeGreaterThan(100);
  },
  60_000,
);

test.each([
  ["SELECT v FROM t WHERE id = 1", ["id", "v"], 1],
  [
    "SELECT count(*) FROM t x JOIN range(9) r ON x.id = r.range WHERE x.id BETWEEN 1 AND 2 AND v || '' <> ''",
    ["id", "v"],
    2,
  ],
  ["SELECT 1 FROM t WHERE v LIKE 'c%' OR n.x IN (?)", ["n", "v"], 2],
  ["SELECT 1 FROM t WHERE ts >= TIMESTAMPTZ '2026-01-04 00:00:00Z'", ["ts"], 1],
  ["SELECT 1 FROM t WHERE NOT ts > DATE '2026-01-01'", ["ts"], 1],
  ["SELECT count(*) FROM t", [], 4],
])("%s reads only what it needs", async (query, expectedColumns, expectedFiles) => {
  const { run, at } = sessionWith();
  const table = await createTable(at("t"), {
    schema: "id int, v string, n struct<x: int>, ts timestamp",
    fsync: false,
  });
  for (const id of [0, 1, 2, 3])
    await table.append([{ id, v: "abcd"[id], n: { x: id }, ts: `2026-01-0${id + 1}T00:00:00Z` }]);
  const snapshot = await table.snapshot();
  const scan = vi.spyOn(Object.getPrototypeOf(snapshot), "scan");
  onTestFinished(() => scan.mockRestore());
  await run(query, query.includes("?") ? [0] : []);
  const [[{ columns, where }], ...others] = scan.mock.calls;
  expect([columns.toSorted(), others]).toEqual([expectedColumns, []]);
  expect(await snapshot.files(where ? { where } : {}).toArray()).toHaveLength(expectedFiles);
});
