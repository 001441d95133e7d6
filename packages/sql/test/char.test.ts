import { expect, test } from "vitest";
import { sessionWith } from "./support.ts";

async function setUp(dialect) {
  const session = sessionWith(["t"], { dialect });
  await session.run(`CREATE TABLE t (id int, c char(4), d char(6), v string, s struct<x: char(3)>)
    TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')`);
  await session.run(`INSERT INTO t VALUES (1, 'NO', 'NO', 'NO', named_struct('x', 'é')),
    (2, 'NOPE', 'NO', 'NO  ', named_struct('x', '')), (3, NULL, 'YES', 'x', NULL)`);
  return session;
}

// Spark pads a char, and a constant or another char that it is compared with, to the longer length.
test.each(["spark", "duckdb"])("a query for %s compares a char as a change does", async (dialect) => {
  const { column } = await setUp(dialect);
  const cases = [
    ["t WHERE c = 'NO'", [1]],
    ["t WHERE 'NO       ' = C", [1]],
    ["t WHERE c <> 'NO'", [2]],
    ["t WHERE c <= 'NO'", [1]],
    ["t WHERE c = 'NOPE!'", []],
    ["t WHERE c IN ('NO', 'x')", [1]],
    ["t WHERE c NOT IN ('NO', 'x')", [2]],
    ["t WHERE c BETWEEN 'A' AND 'NO'", [1]],
    ["t WHERE c IS NOT DISTINCT FROM 'NO'", [1]],
    ["t WHERE CASE c WHEN 'NO' THEN true END", [1]],
    ["t WHERE c = :text", [1]],
    ["t WHERE c = 'NO'::STRING", [1]],
    ["t WHERE c = 'N' || 'O'", [1]],
    ["t WHERE c = upper(:lower)", [1]],
    ["t WHERE c = d", [1]],
    ["t WHERE c = v", []],
    ["t WHERE v = 'NO'", [1]],
    ["t WHERE v <> '😀' AND s.x = 'é' AND (c) = ('NO')", [1]],
    ["t AS a JOIN (SELECT d AS e FROM t WHERE id = 1) AS b ON a.c = b.e", [1]],
    ["(SELECT * FROM t) WHERE c = 'NO'", [1]],
    ["(WITH w AS (SELECT id, c AS v FROM t) FROM w WHERE v = 'NO')", [1]],
    ["t AS a WHERE EXISTS (SELECT 1 WHERE a.c = 'NO')", [1]],
    ["t VERSION AS OF 1 WHERE c = 'NO'", [1]],
    ["table_changes('t', 0) WHERE c = 'NO'", [1]],
  ];
  const found = [];
  for (const [from] of cases)
    found.push([from, await column(`SELECT id FROM ${from} ORDER BY id`, { text: "NO", lower: "no" })]);
  expect(found).toEqual(cases);
});

test("a query whose comparisons cannot be found is refused", async () => {
  const { run } = await setUp("duckdb");
  await expect(run("PIVOT (FROM t WHERE c = 'NO') ON id USING count(*)")).rejects.toMatchObject({
    code: "UNSUPPORTED_FEATURE",
  });
});
