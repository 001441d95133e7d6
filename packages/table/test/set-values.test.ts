import { describe, expect, test } from "vitest";
import { sql } from "../src/index.ts";
import { failure, memoryTable } from "./helpers.ts";

const SCHEMA = `id int, s string, v varchar(9), at timestamp, day date, total decimal(20,2),
  address struct<zip: string, floor: int>, tags array<string>, notes map<string, string>`;
const setUp = async (more = {}) => (await memoryTable({ schema: SCHEMA, data: [{ id: 7, s: "old" }], ...more })).table;
const only = async (table) => (await table.scan().toArray())[0];

describe("SQL that gives text a constant of another type", () => {
  test.each([
    ...["555-0100", "02134", "1e5", "2026-01-02", "true", "1.50", "1/2", "+4930123", "-1", "DATE '2026-01-02'"].map(
      (s) => ({ s }),
    ),
    { v: "555-0100" },
    { at: "2026-01-02" },
    { "address.zip": "02134" },
    { address: "named_struct('floor', 1, 'zip', 02134)" },
    { address: "(02134, 1)" },
    { tags: "array(02134)" },
    { notes: "map('zip', 02134)" },
    { s: "CASE WHEN id > 1 THEN 555-0100 ELSE s END" },
    { s: "if(id > 1, 02134, 02135)" },
    { s: sql`555-${100}` },
  ])("is refused: %j", async (set) => {
    const table = await setUp();
    const merge = (clauses) => table.merge([{ k: 7 }, { k: 8 }], { on: "id = k", ...clauses });
    for (const call of [
      () => table.update({ set, where: "true" }),
      () => merge({ whenMatched: [{ update: set }] }),
      () => merge({ whenNotMatchedBySource: [{ update: set }] }),
      () => table.merge([{ id: 8, s: "" }], { on: "false", whenNotMatched: [{ insert: set }] }),
    ])
      await expect(call()).rejects.toThrow(failure("DATATYPE_MISMATCH", { message: expect.stringContaining("CAST(") }));
    expect((await table.snapshot()).version).toBe(0);
  });

  test("is refused as a default or a generated value", async () => {
    const refused = failure("DATATYPE_MISMATCH", { column: "s" });
    await expect(setUp({ columns: { s: { default: "02134" } } })).rejects.toThrow(refused);
    await expect(setUp({ columns: { s: { generatedAs: "02134" } } })).rejects.toThrow(refused);
    await expect((await setUp()).alterColumn("s", { default: "02134" })).rejects.toThrow(refused);
  });

  test.each([
    ["'555-0100'", "555-0100"],
    [sql`${"02134"}`, "02134"],
    ["CAST(555-0100 AS string)", "455"],
    ["string(1)", "1"],
    ["id + 1", "8"],
    ["coalesce(id, 0)", "7"],
    ["concat('a', 1)", "a1"],
    ["if(id > 0, 'a', string(1/0))", "a"],
    ["NULL", null],
    [42, "42"],
    [sql`${true}`, "true"],
    ["current_date", "2026-01-10"],
  ])("but %j is %j", async (s, expected) => {
    const table = await setUp();
    await table.update({ set: { s }, where: "true" });
    expect((await only(table)).s).toBe(expected);
  });
});

describe("values", () => {
  test("are stored as a row's are, beside set", async () => {
    const table = await setUp();
    const values = { s: "555-0100", day: "2026-01-02", total: "123456789012345678.91", tags: ["DEFAULT", null] };
    await table.update({ values: { ...values, "address.zip": "02134" }, set: { v: "s" }, where: "true" });
    expect(await only(table)).toMatchObject({ ...values, id: 7, v: "old", address: { zip: "02134", floor: null } });
    await table.update({
      values: new Map([
        ["S", null],
        ["notes", { kind: "column" }],
      ]),
      where: "id = 7",
    });
    expect(await only(table)).toMatchObject({ s: null, notes: new Map([["kind", "column"]]) });
  });

  test.each([
    [{ values: { id: 2.7 } }, "INVALID_VALUE"],
    [{ values: { s: 42 } }, "INVALID_VALUE"],
    [{ values: { s: sql`id` } }, "INVALID_VALUE"],
    [{ values: { address: sql`NULL` } }, "INVALID_VALUE"],
    [{ values: { v: "far too long" } }, "CONSTRAINT_VIOLATION"],
    [{ values: { nope: 1 } }, "UNKNOWN_COLUMN"],
    [{ values: { s: undefined } }, "INVALID_OPTION"],
    [{ values: {} }, "INVALID_OPTION"],
    [{ values: [1] }, "INVALID_OPTION"],
    [{ values: { "address.zip": "1" }, set: { address: "NULL" } }, "INVALID_OPTION"],
  ])("refuse %j", async (options, code) => {
    await expect((await setUp()).update({ ...options, where: "true" })).rejects.toThrow(failure(code));
  });
});
