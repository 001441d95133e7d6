import { openSession } from "@varve/sql";
import { MemoryStore } from "@varve/storage";
import { afterAll, beforeAll, expect, test } from "vitest";
import { linesOf, sparkAnswers, varveAnswer } from "../../src/sql/referee.ts";
import { QUERIES, TABLES } from "./queries.ts";

const session = openSession({
  storage: new MemoryStore(),
  tables: Object.fromEntries(Object.keys(TABLES).map((name) => [name, name])),
});
const views = Object.entries(TABLES).map(([name, query]) => `CREATE TEMPORARY VIEW ${name} AS ${query}`);

beforeAll(async () => {
  for (const [name, query] of Object.entries(TABLES)) await session.execute(`CREATE TABLE ${name} AS ${query}`);
});
afterAll(() => session.close());

/** The two have other codes for a query that makes no sense, but the same for a value that fails. */
const kindOf = (answer) =>
  "error" in answer && !/OVERFLOW|BY_ZERO|CAST|QUERY_FAILED/.test(answer.error) ? { error: "invalid" } : answer;

test.each(Object.keys(QUERIES))("%s give Spark's types, rows and errors", async (family) => {
  const queries = QUERIES[family];
  const expected = await sparkAnswers(views, queries);
  const differences = [];
  for (const [at, query] of queries.entries()) {
    const answers = [await varveAnswer(session, query), expected[at]];
    const [ours, theirs] = answers.map((answer) =>
      linesOf(kindOf(answer), /ORDER BY [^)]*$|DESC, 1$/.test(query)).join(" "),
    );
    if (ours !== theirs)
      differences.push(
        `${query}\n varve ${ours} ${answers[0].error ?? ""}\n spark ${theirs} ${answers[1].error ?? ""}`,
      );
  }
  expect(differences.length, differences.join("\n")).toBe(0);
});
