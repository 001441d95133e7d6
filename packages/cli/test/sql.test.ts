import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { file, folder, imported, json, newTable, ok, rowsOf, varve } from "./harness.ts";

async function numbers() {
  return (await imported("a.csv", "id,word\n1,one\n2,two\n")).table;
}

test("a query joins a table with a file, and binds text as text", async () => {
  const tables = ["--table", `t=${await numbers()}`, "--table", `f=${file("f.csv", "id,n\n2,20\n")}`];
  const rows = await json(
    "sql",
    "SELECT word, n, :note AS note FROM t JOIN f USING (id)",
    ...tables,
    "--param",
    "note=it's; --",
  );
  expect(rows).toEqual([{ word: "two", n: 20, note: "it's; --" }]);
});

test("a script stops at its first failure, and says where", async () => {
  const table = await numbers();
  const input = "DELETE FROM t WHERE id = 1;\nDELETE FROM t WHERE nope = 1;\nDELETE FROM t WHERE true";
  expect(await varve(["sql", "--table", `t=${table}`], { input })).toMatchObject({
    code: 1,
    err: expect.stringContaining("statement 2 of 3"),
  });
  expect(await rowsOf(table)).toEqual([{ id: 2, word: "two" }]);
});

test("the prompt takes statements over several lines, and goes on after an error", async () => {
  const table = await numbers();
  const stdin = Object.assign(Readable.from(["DELETE FROM nope WHERE true;\nDELETE FROM t\nWHERE id = 1;\n"]), {
    isTTY: true,
  });
  expect(await varve(["sql", "--table", `t=${table}`], { stdin })).toMatchObject({
    code: 0,
    err: expect.stringContaining("UNKNOWN_TABLE"),
  });
  expect(await rowsOf(table)).toEqual([{ id: 2, word: "two" }]);
});

test("mirror copies a table, and then only its changes", async () => {
  const table = await numbers();
  const args = ["mirror", table, "--into", join(folder, "copy.duckdb"), "--name", "copy"];
  expect(await ok(...args)).toBe("copy is at version 0, with 2 rows (copied whole).\n");
  await ok("write", table, file("b.csv", "id\n3\n"));
  expect(await json(...args)).toMatchObject({ version: 1, mode: "changes", inserted: 1, rows: 3 });
});

test("a script that is not there is named", async () => {
  const { code, err } = await varve(["sql", "--file", join(folder, "absent.sql")]);
  expect([code, err]).toEqual([1, expect.stringMatching(/absent\.sql: there is no such file\. \[NOT_FOUND\]/)]);
});

test.each([
  ["1E5", "100000"],
  ["1.000000000000000056e-01", "0.1"],
  ["0.12345678901234567891", "0.12345678901234567891"],
  ["9007199254740993", "9007199254740993.0"],
  ["+4930123456", "+4930123456"],
  ["12E3", "12E3"],
])("a query and an import read %s among fractions alike", async (text, v) => {
  const [path, table] = [file("numbers.csv", `id,v\n1,${text}\n2,0.5\n`), newTable()];
  await ok("write", table, path);
  for (const source of [path, table])
    expect(await ok("sql", "SELECT v FROM t WHERE id = 1", "--table", `t=${source}`, "--format", "csv")).toMatch(
      new RegExp(`^v\\s+'?${v.replace(/[.+]/g, "\\$&")}(\\.0)?\\s*$`),
    );
});
