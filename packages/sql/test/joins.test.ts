import { DuckDBInstance } from "@duckdb/node-api";
import { createTable } from "@varve/table";
import { expect, test } from "vitest";
import { sessionWith } from "./support.ts";

const VALUES = [null, 1, 2];
const LEFT = [...VALUES, 3].flatMap((k) => VALUES.map((v) => ({ k, v }))).map((row, id) => ({ id, ...row }));
const RIGHT = [
  { id: 0, k: 1, v: 1 },
  { id: 1, k: 2, v: null },
  { id: 2, k: null, v: 2 },
  { id: 3, k: 4, v: null },
];
const TERMS = {
  true: () => true,
  "b.v IS NULL": (_, b) => b.v === null,
  "b.v IS NOT NULL": (_, b) => b.v !== null,
  "b.k IS NULL": (_, b) => b.k === null,
  "a.v IS NULL": (a) => a.v === null,
  "a.k IS NULL": (a) => a.k === null,
  "coalesce(b.v, 0) = 0": (_, b) => b.v === null,
};
const NULLS = { id: null, k: null, v: null };

function joined(kind, on) {
  const matches = (a, b) => a.k !== null && a.k === b.k && on(a, b);
  const pairs = LEFT.flatMap((a) => RIGHT.filter((b) => matches(a, b)).map((b) => [a, b]));
  if (kind !== "RIGHT") pairs.push(...LEFT.filter((a) => !RIGHT.some((b) => matches(a, b))).map((a) => [a, NULLS]));
  if (kind !== "LEFT") pairs.push(...RIGHT.filter((b) => !LEFT.some((a) => matches(a, b))).map((b) => [NULLS, b]));
  return pairs;
}

test.each(["its own", "the caller's"])(
  "outer joins give the rows of nested loops, on %s connection",
  async (owner) => {
    const duckdb = owner === "its own" ? undefined : await (await DuckDBInstance.create()).connect();
    const { column, at } = sessionWith(["a", "b"], { duckdb });
    await createTable(at("a"), { schema: "id int, k int, v int", data: LEFT, fsync: false });
    await createTable(at("b"), { schema: "id int, k int, v int", data: RIGHT, fsync: false });
    for (const [kind, side] of [
      ["LEFT", "a"],
      ["RIGHT", "b"],
      ["FULL", "a"],
    ]) {
      for (const [onSql, on] of Object.entries(TERMS)) {
        for (const whereSql of ["a.k IS NULL", "b.k IS NULL", "b.v IS NOT NULL"]) {
          const query = `SELECT ${side}.id FROM a ${kind} JOIN b ON a.k = b.k AND ${onSql} WHERE ${whereSql}`;
          const expected = joined(kind, on)
            .filter(([a, b]) => TERMS[whereSql](a, b))
            .map(([a, b]) => ({ a, b })[side].id);
          expect((await column(query)).sort(), query).toEqual(expected.sort());
        }
      }
    }
  },
  60_000,
);
