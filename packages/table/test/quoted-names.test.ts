import { describe, expect, test } from "vitest";
import { sql } from "../src/index.ts";
import { byId, failure, ids, memoryTable } from "./helpers.ts";

const SCHEMA = "id int, `Closed On` string, kind string, address struct<city: string>, tags map<string, string>";
const PROPERTIES = { "delta.columnMapping.mode": "name", "delta.enableChangeDataFeed": "true" };
const DATA = [
  { id: 1, kind: "city", address: { city: "Oslo" }, tags: { a: "b" } },
  { id: 2, "Closed On": "May", kind: "kind" },
];
const setUp = (more = {}) => memoryTable({ schema: SCHEMA, properties: PROPERTIES, data: DATA, ...more });
const REFUSED = failure("SYNTAX_ERROR", { message: expect.stringMatching(/`.*`.*'.*'|'.*'.*`.*`/) });

describe("double-quoted text that spells a column", () => {
  test.each([
    '"Closed On" IS NOT NULL',
    '"closed ON" IS NOT NULL',
    'kind <> "id"',
    'length(upper("KIND")) > 0',
    '"address.city" IS NOT NULL',
    '"address".city IS NOT NULL',
    'address."city" IS NOT NULL',
    '"city" IS NOT NULL',
    'tags["kind"] IS NULL',
  ])("is refused in every filter: %s", async (where) => {
    const { table } = await setUp();
    for (const call of [
      () => table.scan({ where }).toArray(),
      () => table.count({ where }),
      async () => (await table.snapshot()).files({ where })[Symbol.asyncIterator]().next(),
      () => table.changes({ from: 0, where }).toArray(),
      () => table.delete({ where }),
      () => table.update({ set: { id: 0 }, where }),
      () => table.overwrite([], { where }),
      () => table.optimize({ where }),
      () => table.addConstraint("c", where),
      () => setUp({ constraints: { c: where } }),
      () => table.merge([{ other: 1 }], { on: where, whenMatched: [{ delete: true }] }),
      () => table.merge([{ other: 1 }], { on: "false", whenNotMatchedBySource: [{ where, delete: true }] }),
    ])
      await expect((async () => call())()).rejects.toThrow(REFUSED);
    expect((await table.snapshot()).version).toBe(0);
  });

  test("is refused in every value", async () => {
    const { table } = await setUp();
    const merge = (clauses) => table.merge([{ id: 1, New: "x" }], { on: "target.id = source.id", ...clauses });
    for (const call of [
      () => table.update({ set: { kind: '"Closed On"' }, where: "true" }),
      () => table.update({ set: { kind: sql`concat("Closed On", ${"!"})` }, where: "true" }),
      () => merge({ whenMatched: [{ update: { kind: '"new"' } }] }),
      () => merge({ whenMatched: [{ update: { kind: '"source.New"' } }] }),
      () => merge({ whenMatched: [{ update: { kind: 'source."New"' } }] }),
      () => merge({ whenNotMatched: [{ insert: { kind: '"New"' } }] }),
      () => setUp({ columns: { kind: { generatedAs: 'upper("Closed On")' } }, data: [] }),
      () => setUp({ columns: { kind: { default: '"Closed On"' } }, data: [] }),
      () => table.alterColumn("kind", { default: '"id"' }),
    ])
      await expect((async () => call())()).rejects.toThrow(REFUSED);
  });
});

test.each([
  ["kind = 'kind'", [2]],
  [sql`kind = ${"kind"}`, [2]],
  ['kind = "city"', [1]],
  ['`Closed On` = "May"', [2]],
  [`address["city"] = "Oslo"`, [1]],
  [`tags["a"] = "b"`, [1]],
  [`named_struct("id", id).id = 2`, [2]],
])("other text is text: %j", async (where, expected) => {
  expect(await ids((await setUp()).table, { where })).toEqual(expected);
});

describe("a rule in the log", () => {
  /** A table whose definition another engine changed. */
  async function withRules({ constraint, generation }) {
    const setup = await memoryTable({
      schema: "Id int, `Closed On` string, kind string, g string",
      properties: PROPERTIES,
    });
    const [metaData] = await setup.actionsOf(0, "metaData");
    const schema = JSON.parse(metaData.schemaString);
    if (generation) schema.fields[3].metadata["delta.generationExpression"] = generation;
    const configuration = { ...metaData.configuration, ...(constraint && { "delta.constraints.c": constraint }) };
    await setup.writeCommit(1, [
      { protocol: { minReaderVersion: 2, minWriterVersion: 5 } },
      { metaData: { ...metaData, schemaString: JSON.stringify(schema), configuration } },
    ]);
    return setup.open();
  }

  test.each([
    ['"Id" > 0', { Id: 1 }, { Id: 0 }],
    ['"Closed On" IS NOT NULL', { "Closed On": "May" }, { Id: 1 }],
    [`"Closed On" != '' AND kind != "Closed On"`, { "Closed On": "a", kind: "b" }, { "Closed On": "a", kind: "a" }],
    ['kind IN ("Id", "other")', { kind: "Id" }, { Id: 1, kind: "1" }],
    ['kind <> "KIND"', { kind: "a" }, { kind: "KIND" }],
  ])("is enforced as its writer meant it: %s", async (constraint, good, bad) => {
    const table = await withRules({ constraint });
    await table.append([good]);
    await expect(table.append([bad])).rejects.toThrow(failure("CONSTRAINT_VIOLATION"));
  });

  test.each([
    { constraint: '"Closed On" IS NOT NULL' },
    { constraint: 'kind != "Closed On"' },
    { generation: 'upper("Closed On")' },
  ])("keeps its column from being dropped or renamed: %j", async (rules) => {
    const table = await withRules(rules);
    await expect(table.dropColumns([["Closed On"]])).rejects.toThrow(/uses it/);
    await expect(table.renameColumn(["Closed On"], "closed")).rejects.toThrow(/uses it/);
    expect((await table.renameColumn("Id", "key")).committed).toBe(true);
  });

  test("generates from the column", async () => {
    const table = await withRules({ generation: 'upper("Closed On")' });
    await table.append([{ Id: 1, "Closed On": "May" }]);
    expect(byId(await table.scan().toArray())[0].g).toBe("MAY");
  });

  test("stops writes if it has two meanings, until it is dropped", async () => {
    const table = await withRules({ constraint: 'kind != "Closed On"' });
    await expect(table.append([{ kind: "a" }])).rejects.toThrow(failure("AMBIGUOUS_COLUMN"));
    await table.dropConstraint("c");
    expect((await table.append([{ kind: "a" }])).committed).toBe(true);
  });
});
