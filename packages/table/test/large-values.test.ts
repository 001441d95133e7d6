import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import {
  batchToRows,
  columnFromValues,
  columnToValues,
  concatColumns,
  parseSchema,
  repeatValue,
} from "@varve/columnar";
import { describe, expect, test } from "vitest";
import { sql } from "../src/index.ts";
import { BACK_ENDS, byId, failure, memoryTable, range, scratchFolder } from "./helpers.ts";

const text = (id) => `${id}:`.padEnd(3000, "x");
const SMALL_BUDGET = { memoryBudget: 1 << 20 };
const FEATURES = [
  ["plain", {}],
  ["tracked with a feed", { "delta.enableChangeDataFeed": "true", "delta.enableRowTracking": "true" }],
  ["with vectors", { "delta.enableDeletionVectors": "true" }],
];

describe.each(FEATURES)("values that outgrow the budget, in a table that is %s", (_, properties) => {
  const narrow = range(900, (id) => ({ id, note: null, a: id, b: id * 2 }));

  async function setUp() {
    const { open } = await memoryTable({ schema: "id int, note string, a int, b int", properties, data: narrow });
    const table = await open(SMALL_BUDGET);
    await table.delete({ where: "id % 100 = 7" });
    return { table, live: narrow.filter(({ id }) => id % 100 !== 7) };
  }

  async function expectRows(table, live, noteOf) {
    const expected = live.map((row) => ({ ...row, note: noteOf(row.id) }));
    expect(byId(await table.scan().toArray())).toEqual(expected);
    if (!properties["delta.enableChangeDataFeed"]) return;
    const changes = byId(await table.changes({ from: 2 }).toArray());
    const images = (type) => changes.filter((row) => row._change_type === type).map(({ id, note }) => [id, note]);
    const updated = expected.filter(({ note }) => note !== null);
    expect(images("update_preimage")).toEqual(updated.map(({ id }) => [id, null]));
    expect(images("update_postimage")).toEqual(updated.map(({ id, note }) => [id, note]));
    const rowIds = async (version) => byId(await table.scan({ columns: ["id"], rowIds: true, version }).toArray());
    expect((await rowIds(2)).map((row) => row["_metadata.row_id"])).toEqual(
      (await rowIds(1)).map((row) => row["_metadata.row_id"]),
    );
  }

  test.each(["true", "id % 3 > 0"])("UPDATE fills the rows where %s", async (where) => {
    const { table, live } = await setUp();
    await table.update({ set: { note: sql`rpad(concat(id, ':'), 3000, 'x')` }, where });
    await expectRows(table, live, (id) => (where === "true" || id % 3 > 0 ? text(id) : null));
    expect(
      (await (await table.snapshot()).files().toArray()).map(({ stats }) => JSON.parse(stats).numRecords),
    ).not.toContain(0);
  });

  test("MERGE fills rows from a source in another order, by clauses that read it", async () => {
    const { table, live } = await setUp();
    await table.merge(
      range(900, (row) => ({ id: (row * 7) % 900, note: text((row * 7) % 900) })),
      {
        on: "target.id = source.id",
        whenMatched: [
          { where: "startswith(source.note, '1')", update: { note: "upper(source.note)" } },
          { where: "source.id % 2 = 0", update: { note: "source.note" } },
        ],
      },
    );
    await expectRows(table, live, (id) =>
      `${id}`[0] === "1" ? text(id).toUpperCase() : id % 2 === 0 ? text(id) : null,
    );
  });

  test("MERGE gives one source row to many", async () => {
    const { table, live } = await setUp();
    await table.merge(
      range(3, (key) => ({ key: BigInt(key), note: text(key) })),
      { on: "target.id % 3 = source.key", whenMatched: [{ update: { note: "source.note" } }] },
    );
    await expectRows(table, live, (id) => text(id % 3));
  });
});

describe.each(BACK_ENDS)("a sort with native %s", (native) => {
  const sorted = async (data, sortBy) => {
    const { table } = await memoryTable({ schema: "id int, note string", data, native, ...SMALL_BUDGET });
    await table.optimize({ sortBy });
    return table.scan().toArray();
  };
  const scrambled = (count, noteOf) =>
    range(count, (row) => (row * 7919) % count).map((id) => ({ id, note: noteOf(id) }));

  test("orders rows that share long values", async () => {
    const rows = scrambled(6000, (id) => (id % 11 === 0 ? null : `${"x".repeat(3000)}${id % 3}`));
    const expected = rows.toSorted((a, b) => (a.note ?? "").localeCompare(b.note ?? "") || a.id - b.id);
    expect(await sorted(rows, ["note", "id"])).toEqual(expected);
  });

  test("orders rows whose large values all fall in one range, and keeps equal ones as they came", async () => {
    const rows = scrambled(20_000, (id) => (id >= 19_000 ? text(id) : "")).map(({ id, note }) => ({
      id: id >> 2,
      note,
    }));
    expect(await sorted(rows, ["id"])).toEqual(byId(rows));
  });
});

test("a column that repeats a long value is joined to plain ones without being spelled out", () => {
  const type = { kind: "string" };
  const joined = concatColumns([
    columnFromValues(type, ["a", null]),
    repeatValue(columnFromValues(type, [text(1)]), 0, 1000),
  ]);
  expect(joined.dictionary.data.length).toBeLessThan(4000);
  expect(columnToValues(joined)).toEqual(["a", null, ...range(1000, () => text(1))]);
});

describe.each(BACK_ENDS)("the deepest types, with native %s", (native) => {
  const NESTINGS = {
    array: [(type) => `array<${type}>`, (value) => [value, null]],
    map: [(type) => `map<string, ${type}>`, (value) => new Map([["k", value]])],
    struct: [(type) => `struct<f ${type}>`, (value) => ({ f: value })],
  };

  test.each(Object.keys(NESTINGS))("100 levels of %s are written, spilled, checkpointed and read", async (kind) => {
    const nested = (inner, wrap) => range(100).reduce(wrap, inner);
    const [type, value] = [nested("int", NESTINGS[kind][0]), nested(1, NESTINGS[kind][1])];
    const { table, open } = await memoryTable({ schema: `id int, deep ${type}`, native, memoryBudget: 1 });
    await table.append([{ id: 0, deep: value }]);
    await table.merge([{ id: 1, deep: value }], { on: "target.id = source.id", whenNotMatched: [{ insert: "*" }] });
    await table.checkpoint();
    const rows = [];
    for await (const batch of (await open()).scan()) rows.push(...batchToRows(batch));
    expect(byId(rows)).toEqual(range(2, (id) => ({ id, deep: value })));
  });

  test("a deeper type is refused when it is defined", async () => {
    const [element] = parseSchema(`deep ${range(100).reduce(NESTINGS.array[0], "int")}`).fields;
    const schema = { fields: [{ ...element, type: { kind: "list", element } }] };
    await expect(memoryTable({ schema, native })).rejects.toEqual(failure("INVALID_SCHEMA", { column: "deep" }));
  });
});

test.runIf(process.platform === "linux")(
  "a MERGE that is killed while it spills leaves nothing in the temporary folder",
  async () => {
    const [temporary, location] = [scratchFolder(), scratchFolder()];
    const program = `
    import fs from "node:fs";
    import { createTable } from ${JSON.stringify(new URL("../src/index.ts", import.meta.url).href)};
    const table = await createTable(${JSON.stringify(location)}, { schema: "id int, note string", memoryBudget: 1 });
    process.env.TMPDIR = ${JSON.stringify(temporary)};
    function* rows() {
      for (let id = 0; id < 30000; id++) yield { id, note: "a note" };
      const open = fs.readdirSync("/proc/self/fd").filter((fd) => fs.existsSync("/proc/self/fd/" + fd));
      if (open.some((fd) => fs.readlinkSync("/proc/self/fd/" + fd).startsWith(process.env.TMPDIR)))
        process.kill(process.pid, "SIGKILL");
    }
    await table.merge(rows(), { on: "target.id = source.id", whenNotMatched: [{ insert: "*" }] });`;
    const flags = ["--conditions=@varve/source", "--import", "tsx", "--input-type=module", "-e", program];
    const [, signal] = await once(spawn(process.execPath, flags, { stdio: "inherit" }), "exit");
    expect(signal).toBe("SIGKILL");
    expect([readdirSync(temporary), readdirSync(location)]).toEqual([[], ["_delta_log"]]);
  },
);
