import { describe, expect, test } from "vitest";
import { sql, verifyTable } from "../src/index.ts";
import { byId, failure, ids, memoryTable, range } from "./helpers.ts";

const CHAR = "__CHAR_VARCHAR_TYPE_STRING";

/** A table whose char(4) is stored with no padding, as Spark and delta-rs store it. */
async function unpadded(files, more = {}) {
  const setup = await memoryTable({ schema: "id int, c string", ...more });
  let id = 0;
  for (const values of files) await setup.table.append(values.map((c) => ({ id: id++, c })));
  const [metaData] = await setup.actionsOf(0, "metaData");
  const schema = JSON.parse(metaData.schemaString);
  schema.fields[1].metadata[CHAR] = "char(4)";
  await setup.writeCommit(files.length + 1, [{ metaData: { ...metaData, schemaString: JSON.stringify(schema) } }]);
  expect((await verifyTable("t", { storage: setup.store, deep: true })).findings).toEqual([]);
  return setup.open();
}

test("a write pads every char, and leaves a varchar", async () => {
  const schema = "c char(4), v varchar(4), s struct<x: char(3)>, p char(2), n char(2)";
  const data = [{ c: "é😀", v: "a ", s: { x: "" }, p: "p" }];
  const { table, actionsOf } = await memoryTable({ schema, partitionBy: ["p"], data });
  expect(await table.scan().toArray()).toEqual([{ c: "é😀  ", v: "a ", s: { x: "   " }, p: "p ", n: null }]);
  await table.update({ values: { c: "ab" }, where: "s.x = '' AND p = 'p'" });
  const [add] = await actionsOf(1, "add");
  expect([JSON.parse(add.stats).minValues.c, add.partitionValues]).toEqual(["ab  ", { p: "p " }]);
  for (const row of [{ c: "ab   " }, { v: "ab   " }])
    await expect(table.append([row])).rejects.toThrow(failure("CONSTRAINT_VIOLATION"));
});

describe.each([[[]], [["c"]]])("stored without padding, partitioned by %j", (partitionBy) => {
  const FILES = [["NO"], ["NO  "], ["NO", "NO "], ["N", "N\t"], ["N\t", "NO!"], ["A", "YES"], ["NOPE", null]];
  const VALUES = FILES.flat();
  const OPERATORS = {
    "=": (a, b) => a === b,
    "<>": (a, b) => a !== b,
    "<": (a, b) => a < b,
    "<=": (a, b) => a <= b,
    ">": (a, b) => a > b,
    ">=": (a, b) => a >= b,
  };

  test("it reads padded, and skipping loses no row", async () => {
    const table = await unpadded(FILES, { partitionBy });
    expect(byId(await table.scan().toArray()).map(({ c }) => c)).toEqual(VALUES.map((c) => c?.padEnd(4) ?? null));
    const matching = (test) => range(VALUES.length).filter((id) => VALUES[id] !== null && test(VALUES[id].padEnd(9)));
    for (const text of ["NO", "NO      ", "N", "N\t", "YES", "NOPE\t", "NO  x", ""]) {
      for (const [operator, holds] of Object.entries(OPERATORS)) {
        const where = `c ${operator} '${text}'`;
        expect(await ids(table, { where }), where).toEqual(matching((c) => holds(c, text.padEnd(9))));
      }
      expect(await ids(table, { where: sql`c IN ${[text, "zz"]}` })).toEqual(matching((c) => c === text.padEnd(9)));
    }
    expect(await ids(table, { where: "c LIKE 'NO %'" })).toEqual([0, 1, 2, 3]);
    expect((await (await table.snapshot()).files({ where: "c = 'ZZ'" })[Symbol.asyncIterator]().next()).done).toBe(
      true,
    );
  });

  test("a MERGE finds its keys", async () => {
    const table = await unpadded(FILES, { partitionBy });
    const clauses = {
      whenMatched: [{ update: { id: "-1" } }],
      whenNotMatched: [{ insert: { id: "-2", c: "source.c" } }],
    };
    await table.merge([{ c: "NO" }, { c: "YES " }, { c: "Z" }], { on: "target.c = source.c", ...clauses });
    const changed = await table.scan({ where: "id < 0" }).toArray();
    expect(changed.map(({ id, c }) => `${id} ${c}`).sort()).toEqual([
      ...range(4, () => "-1 NO  "),
      "-1 YES ",
      "-2 Z   ",
    ]);
  });
});

test("an overwrite of partitions replaces one that was logged without padding", async () => {
  const table = await unpadded([["NO"], ["YES"]], { partitionBy: ["c"] });
  await table.overwrite([{ id: 5, c: "NO" }], { partitions: "dynamic" });
  expect(await ids(table)).toEqual([1, 5]);
});

test("a MERGE matches a decimal that its source gives as text in every digit", async () => {
  const data = range(3, (id) => ({ id, key: `1234567890123456789${id}` }));
  const { table } = await memoryTable({ schema: "id int, key decimal(20,0)", data });
  await table.merge([{ before: { key: data[1].key } }], { on: "key = before.key", whenMatched: [{ delete: true }] });
  expect(await ids(table)).toEqual([0, 2]);
  expect(await ids(table, { where: sql`key = ${data[0].key}` })).toEqual([0]);
});
