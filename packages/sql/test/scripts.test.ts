import { expect, test } from "vitest";
import { isComplete, splitStatements } from "../src/index.ts";

test("a script splits at semicolons outside quotes and comments", () => {
  const statements = [
    "DELETE FROM delta.`a;b` WHERE s = 'it\\'s;' OR s = \"x;\"",
    "SELECT 'C:\\', $x$;$x$, E'\\';', \"a;\" /* ; /* ; */ ; */ FROM t",
    "INSERT INTO t SELECT '\\'",
    "INSERT INTO t VALUES ('\\';', r'\\')",
    "MERGE INTO t USING (SELECT '\\' AS s) u ON t.s = '\\';' WHEN MATCHED THEN DELETE",
    "CREATE TABLE t COMMENT '\\';' AS SELECT '\\'",
  ];
  expect(splitStatements(`-- first;\n${statements.join(";\n;")} -- last;`, { dialect: "duckdb" })).toEqual(statements);
  expect(splitStatements(" ; -- nothing")).toEqual([]);
});

test.each([
  ["SELECT 1;", true],
  ["SELECT 1; -- done", true],
  ["", true],
  ["SELECT '\\';", true],
  ["SELECT 1", false],
  ["SELECT 1; SELECT", false],
  ["SELECT ';", false],
  ["SELECT 1; /* ;", false],
  ["DELETE FROM t WHERE s = '\\';", false],
])("isComplete(%j) is %s", (text, expected) => {
  expect(isComplete(text, { dialect: "duckdb" })).toBe(expected);
});

test("by default a query has Spark's quotes too", () => {
  const statements = ["SELECT 'it\\'s;', \"x;\", r'\\'", "SELECT `a;`"];
  expect(splitStatements(statements.join(";"))).toEqual(statements);
  expect(isComplete("SELECT '\\';")).toBe(false);
});
