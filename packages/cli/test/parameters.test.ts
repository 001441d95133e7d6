import { expect, test } from "vitest";
import { file, json, newTable, ok, rowsOf, varve } from "./harness.ts";

const NAME = "x' OR true --";

async function setUp() {
  const table = newTable();
  const schema = ["--schema", "id decimal(20,0), name string", "--partition-by", "name"];
  const rows = file("a.csv", `id,name\n12345678901234567890,${NAME}\n12345678901234567891,id\n`);
  await ok("write", table, rows, ...schema, "--property", "delta.enableChangeDataFeed=true");
  return table;
}

test("every command that takes a filter binds --param", async () => {
  const table = await setUp();
  const where = ["--where", "name = :name", "--param", `name=${NAME}`];
  for (const command of [["scan"], ["files"], ["changes", "--from", "0"]])
    expect(await json(...command, table, ...where)).toHaveLength(1);
  await ok("optimize", table, ...where);
  await ok("write", table, file("b.csv", `id,name\n1,${NAME}\n`), "--mode", "overwrite", ...where);
  const on = ["--on", "target.id = source.id AND target.name = :name", "--delete-where", "source.name = :gone"];
  await ok("merge", table, file("c.csv", "id,name\n1,D\n2,D\n"), ...on, "--param", `name=${NAME}`, "--param", "gone=D");
  await ok(
    "update",
    table,
    "--set",
    "name = :to",
    "--where",
    "name = :from",
    "--param",
    "to=555-0100",
    "--param",
    "from=id",
  );
  expect((await rowsOf(table)).map(({ name }) => name)).toEqual(["555-0100"]);
});

test("a parameter matches a decimal in every digit", async () => {
  const table = await setUp();
  await ok("delete", table, "--where", "id = :id", "--param", "id=12345678901234567890");
  expect((await rowsOf(table)).map(({ name }) => name)).toEqual(["id"]);
});

test.each([
  [["delete", "--where", '"Name" IS NOT NULL'], /`name`.*'Name'/],
  [["update", "--set", "name=02134", "--where", "true"], /single quotes/],
  [["delete", "--where", "name <> :absent"], /:absent was given no value/],
])("%j changes nothing", async ([command, ...flags], message) => {
  const table = await setUp();
  expect((await varve([command, table, ...flags])).err).toMatch(message);
  expect(await json("history", table)).toHaveLength(1);
});
