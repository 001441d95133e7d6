import { expect, test } from "vitest";
import { readParquet, writeParquet } from "../../src/index.ts";

test.each([
  [{ a: 1, note: null }],
  [{ note: null }],
  [{ s: { a: 1, note: null }, t: { note: null } }],
  [{ empty: [], nulls: [null], items: [{ note: null }] }],
  [{ empty: new Map(), nulls: new Map([["k", null]]) }],
])("a field that is always null or empty is kept: %j", async (row) => {
  expect(await readParquet(await writeParquet([row, row]))).toEqual([row, row]);
});
