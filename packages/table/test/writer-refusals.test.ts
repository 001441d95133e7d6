// A refused event leaves no trace in the table.
import { expect, test } from "vitest";
import { memoryTable } from "./helpers.ts";

async function setUp(definition, options) {
  const { table } = await memoryTable(definition);
  const bad = [];
  const onBadRow = (row, reason) => bad.push({ row, message: reason.message });
  const writer = table.writer({ maxDelay: 1e9, onBadRow, ...options });
  const rows = async () => (await table.scan().toArray()).sort((a, b) => a.id - b.id);
  return { table, writer, bad, rows };
}

const DEBEZIUM = { key: "id", format: "debezium" };
const moved = (from, to, v) => ({ op: "u", before: { id: from }, after: { id: to, v } });

test.each([
  { schema: "id int, v string", constraints: { short: "length(v) < 3" } },
  { schema: "id int, v varchar(2)" },
])("a change of key that breaks a rule keeps the old row: $schema", async (definition) => {
  const { writer, bad, rows } = await setUp(definition, DEBEZIUM);
  await writer.write({ op: "c", after: { id: 1, v: "a" } });
  await writer.flush();
  await writer.write({ op: "c", after: { id: 5, v: "e" } });
  await writer.write([moved(1, 2, "long"), moved(5, 6, "long"), moved(5, 7, "g"), moved(7, 8, "h")]);
  await writer.close();
  expect(await rows()).toEqual([
    { id: 1, v: "a" },
    { id: 8, v: "h" },
  ]);
  expect(bad.map(({ row }) => row)).toEqual([moved(1, 2, "long"), moved(5, 6, "long")]);
});

test("a change of key stays whole when the rules change before its commit", async () => {
  const { table, writer, bad, rows } = await setUp(
    { schema: "id int, v string", constraints: { b: "v <> 'b'" } },
    DEBEZIUM,
  );
  await table.append([1, 3, 5].map((id) => ({ id, v: "old" })));
  await writer.write([moved(1, 2, "a"), moved(3, 4, "b"), moved(5, 6, "c")]);
  await table.dropConstraint("b");
  await table.addConstraint("a", "v <> 'a'");
  await writer.close();
  expect(await rows()).toEqual([
    { id: 1, v: "old" },
    { id: 4, v: "b" },
    { id: 6, v: "c" },
  ]);
  expect(bad.map(({ row }) => row)).toEqual([moved(1, 2, "a")]);
});

test.each([{}, { key: "id" }])("a row that breaks a rule adds no column: %o", async (options) => {
  const definition = { schema: "id int", constraints: { positive: "id > 0" } };
  const { table, writer, bad, rows } = await setUp(definition, { mergeSchema: true, ...options });
  await writer.flush();
  await Promise.all([writer.write({ id: -1, z: "text", junk: 1 }), writer.write({ id: 1, z: true })]);
  await table.addConstraint("small", "id < 100");
  await writer.close();
  expect(await rows()).toEqual([{ id: 1, z: true }]);
  expect(bad).toMatchObject([{ row: { id: -1 }, message: expect.stringContaining("positive") }]);
});

test("a decimal that may be base64 needs a schema", async () => {
  const { writer, bad, rows } = await setUp({ schema: "id int, d decimal(10,2)" }, DEBEZIUM);
  // The first is -26588.24, and the second 12.34.
  for (const [id, d] of ["1234", "BNI=", "1234.00", 1234].entries()) await writer.write({ op: "c", after: { id, d } });
  await writer.close();
  expect(await rows()).toEqual([2, 3].map((id) => ({ id, d: "1234.00" })));
  expect(bad.map(({ message }) => message)).toEqual(Array(2).fill(expect.stringContaining("schemas.enable")));
});

test("a reason names what is wrong with the event, and no row number", async () => {
  const { writer, bad } = await setUp({ schema: "id int, v string" }, DEBEZIUM);
  for (const event of ["{", { op: "c", after: { v: "a" } }, { op: "d", before: {} }, { op: "c", after: { id: "x" } }])
    await writer.write(event);
  await writer.close();
  expect(bad.map(({ message }) => message)).toEqual([
    expect.stringMatching(/^The event cannot be read/),
    expect.stringMatching(/^Column id: The column is in the writer's key/),
    expect.stringMatching(/^Column id: The column is in the writer's key/),
    expect.stringMatching(/^Column id: "x" is not a valid int/),
  ]);
});

test("a positionOf that gives a bare offset is named", async () => {
  const { writer } = await setUp({ schema: "id int" }, { appId: "a", positionOf: ({ id }) => id });
  await expect(writer.write({ id: 1 })).rejects.toMatchObject({ code: "INVALID_OPTION", option: "positionOf" });
  await writer.close();
});

test.each([3, 3000])(
  "with no handler, an inherited value rejects only its own write, after %i events",
  async (count) => {
    const { writer, rows } = await setUp({ schema: "id int, s struct<x: int>" }, { onBadRow: undefined });
    for (let id = 0; id < count; id++) await writer.write({ id, s: { x: id } });
    await expect(writer.write({ id: -1, s: Object.create({ x: 1 }) })).rejects.toThrow(/inherited/);
    await writer.close();
    expect(await rows()).toHaveLength(count);
  },
);
