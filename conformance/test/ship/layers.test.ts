import { expect, test } from "vitest";
import { innerProblems } from "../../../scripts/lib/layers/graph.mjs";

const problemsOf = (name, imports) => [...innerProblems(name, new Map(Object.entries(imports)))];

test.each([
  ["table", { "log/a.ts": ["scan/b.ts"] }, /log\/a.ts imports scan\/b.ts, which is not below it/],
  ["table", { "operations/a.ts": ["operations/merge/b.ts"] }, /not below it/],
  ["table", { "new-folder/a.ts": [] }, /has no place/],
  ["table", { "log/a.ts": ["log/b.ts"], "log/b.ts": ["log/a.ts"] }, /files form a cycle/],
  ["parquet", { "a/1.ts": ["b/1.ts"], "b/2.ts": ["a/2.ts"] }, /folders form a cycle: a > b > a/],
])("lint refuses in %s: %j", (name, imports, problem) => {
  expect(problemsOf(name, imports)).toEqual([expect.stringMatching(problem)]);
});

test("lint accepts imports that point down", () => {
  const imports = {
    "api/a.ts": ["operations/merge/a.ts"],
    "operations/merge/a.ts": ["operations/merge/b.ts", "log/a.ts"],
  };
  expect(problemsOf("table", imports)).toEqual([]);
});
