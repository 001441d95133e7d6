import { describe, expect, test } from "vitest";
import { seeded, sessionWith } from "./support.ts";

const { below, pick } = seeded(3);
const maybe = (value) => (below(5) === 0 ? null : value);
const ROWS = Array.from({ length: 60 }, (_, id) => ({
  id,
  k: maybe(below(6)),
  d: maybe(pick([0, -0, 1.5, Number.NaN])),
  st: maybe({ x: maybe(below(4)) }),
  m: new Map([["a", id]]),
}));
const OTHERS = [
  { k: 1, n: 10 },
  { k: 1, n: 30 },
  { k: 3, n: null },
  { k: null, n: 5 },
];
const withKey = (k) => OTHERS.filter((other) => k !== null && other.k === k);

async function setUp(usesVectors) {
  const made = sessionWith();
  made.session.register("first", ROWS, { schema: "id int, k int, d double, st struct<x: int>, m map<string, int>" });
  made.session.register("u", OTHERS, { schema: "k int, n int" });
  await made.run(`CREATE TABLE t TBLPROPERTIES (delta.enableDeletionVectors = ${usesVectors}) AS SELECT * FROM first`);
  return made;
}

describe.each([false, true])("with deletion vectors %s", (usesVectors) => {
  test.each([
    ["k IN (SELECT k FROM u)", ({ k }) => k === 1 || k === 3],
    ["k NOT IN (SELECT k FROM u)", () => false],
    ["k NOT IN (SELECT k FROM u WHERE k > 0) AND id < 30", ({ k, id }) => ![null, 1, 3].includes(k) && id < 30],
    ["NOT EXISTS (SELECT 1 FROM u WHERE u.k = t.k)", ({ k }) => withKey(k).length === 0],
    [
      "id < 3 OR EXISTS (SELECT 1 FROM u WHERE u.k = st.x AND n > id)",
      ({ id, st }) => id < 3 || withKey(st?.x ?? null).some(({ n }) => n > id),
    ],
    ["EXISTS (SELECT 1 FROM u)", () => true],
    ["EXISTS (SELECT 1 FROM u WHERE n > 99)", () => false],
    ["id > (SELECT avg(id) FROM t) AND m.a % 2 = 0", ({ id }) => id > 29.5 && id % 2 === 0],
    [
      "id > (SELECT min(id) FROM t o WHERE o.k = t.k)",
      ({ id, k }) => k !== null && ROWS.some((other) => other.k === k && other.id < id),
    ],
    ["CAST(d AS STRING) IN (SELECT '-0.0' UNION SELECT 'NaN')", ({ d }) => Object.is(d, -0) || Number.isNaN(d)],
  ])("DELETE WHERE %s", async (condition, matches) => {
    const { run, column } = await setUp(usesVectors);
    const kept = ROWS.filter((row) => !matches(row)).map(({ id }) => id);
    expect(await run(`DELETE FROM t WHERE ${condition}`)).toMatchObject([
      { numDeletedRows: BigInt(ROWS.length - kept.length) },
    ]);
    expect(await column("SELECT id FROM t ORDER BY id")).toEqual(kept);
  });

  test("UPDATE takes values from subqueries, and is an UPDATE in the history", async () => {
    const { run } = await setUp(usesVectors);
    const [{ numUpdatedRows }] = await run(
      "UPDATE t AS a SET d = (SELECT sum(n) FROM u WHERE u.k = a.k), a.k = k + 100, m = (SELECT map('n', count(*)) FROM u) WHERE id >= ? AND k IN (SELECT k FROM u)",
      [10],
    );
    const isUpdated = ({ id, k }) => id >= 10 && withKey(k).length > 0;
    const updated = (row) => ({ ...row, d: row.k === 1 ? 40 : null, k: row.k + 100, m: new Map([["n", 4]]) });
    expect(await run("SELECT * FROM t ORDER BY id")).toEqual(ROWS.map((row) => (isUpdated(row) ? updated(row) : row)));
    expect(numUpdatedRows).toBe(BigInt(ROWS.filter(isUpdated).length));
    expect(await run("DESCRIBE HISTORY t LIMIT 1")).toMatchObject([{ operation: "UPDATE" }]);
  });
});

test("a subquery with two rows for a value changes nothing", async () => {
  const { run, column } = await setUp(false);
  await expect(run("UPDATE t SET id = (SELECT n FROM u WHERE u.k = t.k)")).rejects.toThrow(/more than one row/);
  expect(await column("SELECT sum(id) FROM t")).toEqual([1770n]);
});

test("VALUES takes a subquery", async () => {
  const { run, column } = await setUp(false);
  await run("INSERT INTO t (id) VALUES ((SELECT max(id) FROM t) + 1)");
  expect(await column("SELECT max(id) FROM t")).toEqual([60]);
});
