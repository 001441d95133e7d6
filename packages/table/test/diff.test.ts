import { expect, test } from "vitest";
import { BACK_ENDS, failure, intercept, memoryTable, range } from "./helpers.ts";
import { bag, HOUR, LAYOUTS, MAPPED, randomStep, SCHEMA, seeded, VECTORS } from "./history-helpers.ts";

const rowsOf = async (table, from, to) => bag(await (await table.diff({ from, to })).rows.toArray());

/** SQL's EXCEPT ALL, both ways. */
function expectedRows(from, to) {
  const counts = new Map();
  for (const text of bag(from)) counts.set(text, (counts.get(text) ?? 0) - 1);
  for (const text of bag(to)) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts]
    .flatMap(([text, count]) => range(Math.abs(count), () => `${text} ${count < 0 ? "delete" : "insert"}`))
    .sort();
}

test.each(Object.keys(LAYOUTS))("gives the multiset difference of any two versions: %s", async (layout) => {
  const { table } = await memoryTable({ schema: SCHEMA, ...LAYOUTS[layout] });
  const [versions, random] = [[[]], seeded(layout.length * 7919)];
  for (const _ of range(18)) await randomStep(table, versions, random);
  for (const _ of range(12)) {
    const [from, to] = [random(versions.length), random(versions.length)];
    expect(await rowsOf(table, from, to), `${from} to ${to}`).toEqual(expectedRows(versions[from], versions[to]));
  }
});

test.each(BACK_ENDS)("is exact past its memory budget, with one row repeated beyond it (native %s)", async (native) => {
  const same = (count) => range(count, () => ({ id: -1, p: "same", v: null }));
  const from = [...range(3000, (id) => ({ id, p: `p${id % 7}`, v: id % 3 })), ...same(1500)];
  const to = [
    ...same(1800),
    ...from
      .slice(0, 3000)
      .map((row) => (row.id % 100 === 0 ? { ...row, v: 9 } : row))
      .reverse(),
  ];
  const { table, open } = await memoryTable({ native, schema: SCHEMA, data: from });
  await table.overwrite(to);
  expect(await rowsOf(await open({ memoryBudget: 64 << 10 }), 0, 1)).toEqual(expectedRows(from, to));
});

test("compares nested values and NaN as SQL does", async () => {
  const row = (list, s) => ({ x: Number.NaN, list, s, m: new Map([["k", 1]]) });
  const schema = "x double, list array<int>, s struct<a int>, m map<string, int>";
  const { table } = await memoryTable({ schema, data: [row([1], { a: 1 }), row([], null)] });
  await table.overwrite([row(null, null), row([], { a: null }), row([1], { a: 1 })]);
  expect(await (await table.diff({ from: 0 })).rows.toArray()).toEqual([
    { ...row([], null), _change_type: "delete" },
    { ...row(null, null), _change_type: "insert" },
    { ...row([], { a: null }), _change_type: "insert" },
  ]);
});

test("reports columns, properties and files, and reads no file that both versions have", async () => {
  const properties = { ...MAPPED, ...VECTORS, "delta.enableTypeWidening": "true", owner: "ann" };
  const data = [1, 2].map((id) => ({ id, s: { a: id }, gone: "x" }));
  const { table, open, store, actionsOf, clock } = await memoryTable({
    schema: "id int not null, s struct<a int>, gone string",
    data,
    properties,
  });
  await table.append([{ id: 3, s: null, gone: null }]);
  clock.time += HOUR;
  await table.renameColumn("s.a", "b");
  await table.dropColumns(["gone"]);
  await table.addColumns("fresh int");
  await table.alterColumn("id", { type: "long", nullable: true });
  await table.unsetProperties(["owner"]);
  await table.delete({ where: "id = 2" });
  const [[{ path }], [shared]] = [await actionsOf(0, "add"), await actionsOf(1, "add")];
  const storage = intercept(store, (_, [key], proceed) =>
    key === `t/${shared.path}` ? Promise.reject(new Error("read")) : proceed(),
  );
  const diff = await (await open({ storage })).diff({ from: "2026-01-10T00:30:00Z" });
  expect(diff).toMatchObject({ from: 1, to: 7, files: { added: [{ path }], removed: [{ path }] } });
  expect(diff.schema).toEqual([
    { kind: "removed", column: "gone", from: "string" },
    { kind: "retyped", column: "id", from: "int", to: "long" },
    { kind: "nullability", column: "id", from: "not null", to: "null" },
    { kind: "renamed", column: "s.b", from: "a", to: "b" },
    { kind: "added", column: "fresh", to: "int" },
  ]);
  expect(diff.properties).toEqual([
    { name: "delta.columnMapping.maxColumnId", from: "4", to: "5" },
    { name: "owner", from: "ann" },
  ]);
  expect(await diff.rows.toArray()).toEqual([{ id: 2n, s: { b: 2 }, fresh: null, _change_type: "delete" }]);
});

test("compares by name across a new partitioning, and refuses a type that does not fit", async () => {
  const data = [1, 2].map((id) => ({ id, p: "a" }));
  const { table } = await memoryTable({ schema: "id int, p string", data, partitionBy: ["p"] });
  await table.overwrite(data.slice(1), { overwriteSchema: true, partitionBy: [] });
  await table.overwrite([{ id: true, p: "a" }], { overwriteSchema: true });
  expect((await table.diff({ from: 0, to: 1 })).schema).toContainEqual({
    kind: "partitioning",
    column: "p",
    from: "partition",
    to: "data",
  });
  expect(await rowsOf(table, 0, 1)).toEqual(["1 a delete"]);
  await expect(rowsOf(table, 1, 2)).rejects.toEqual(failure("SCHEMA_CHANGED", { column: "id" }));
  await expect(table.diff({ to: 1 })).rejects.toEqual(failure("INVALID_OPTION"));
});
