import { batchFromRows, parseSchema } from "@varve/columnar";
import { describe, expect, test } from "vitest";
import { BACK_ENDS, byId, failure, ids, memoryTable, range } from "./helpers.ts";
import { filesOf, POINTS, points, seeded, shareRead, statsOf } from "./layout-helpers.ts";

const SMALL_BUDGET = 1 << 17;

/** Spark's order, written plainly: nulls first, NaN last, and text by its UTF-8 bytes. */
function compare(a, b) {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  if (typeof a === "string") return Buffer.compare(Buffer.from(a), Buffer.from(b));
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  return Number(a > b) - Number(a < b);
}

describe("sortBy", () => {
  const random = seeded(7);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const rows = range(6000, (id) => ({
    id,
    short: pick([null, "", "a", "a\0", "b", "\uffff", "😀"]),
    long: pick([null, `a shared beginning ${Math.floor(random() * 300)}`]),
    real: pick([null, Number.NaN, -0, 0, Number.NEGATIVE_INFINITY, random() - 0.5]),
    big: pick([null, -(2n ** 63n), 2n ** 63n - 1n, BigInt(Math.floor(random() * 50))]),
    wide: pick([null, `${pick(["", "-"])}1${"0".repeat(30)}${Math.floor(random() * 10)}`]),
    flag: pick([null, true, false]),
    same: 1,
    inner: pick([null, { n: Math.floor(random() * 9), tags: [`t${id}`, null] }]),
  }));
  const schema =
    "id int, short string, long string, real double, big long, wide decimal(38,0), flag boolean, same int, inner struct<n: int, tags: array<string>>";
  const keyOf = (row, name) =>
    name === "inner.n" ? (row.inner?.n ?? null) : name === "wide" && row.wide ? BigInt(row.wide) : row[name];

  test.each([
    [["short", "real"]],
    [["long", "big"]],
    [["flag", "wide", "inner.n"]],
    [["same"]],
    [["inner.n", "short", "big"]],
  ])("%j gives a stable sort, in memory and through scratch files", async (sortBy) => {
    const expected = rows.toSorted((a, b) =>
      sortBy.reduce((found, name) => found || compare(keyOf(a, name), keyOf(b, name)), 0),
    );
    for (const memoryBudget of [undefined, SMALL_BUDGET]) {
      const { table, open } = await memoryTable({ schema });
      for (const start of [0, 2000, 4000]) await table.append(rows.slice(start, start + 2000));
      await (await open({ memoryBudget })).optimize({ sortBy, targetSize: 30_000 });
      expect(await table.scan().toArray()).toEqual(expected);
    }
  });

  test("the remaining rows are cut afresh when the first ones were no guide to their size", async () => {
    const text = () => range(8, () => random().toString(36)).join("");
    const data = range(8000, (id) => ({ id, text: id < 2000 ? null : text() }));
    const { open } = await memoryTable({ schema: "id int, text string", data });
    const table = await open({ memoryBudget: SMALL_BUDGET });
    const { metrics } = await table.optimize({ sortBy: ["id"], targetSize: 40_000 });
    expect(metrics.p50FileSize).toBeLessThan(40_000 * 1.3);
    expect(metrics.p50FileSize).toBeGreaterThan(40_000 * 0.5);
    expect(await table.scan().toArray()).toEqual(data);
  });
});

test("text survives a sort whether its files share dictionaries, outgrow them or have none", async () => {
  const texts = [
    (id) => (id % 5 === 0 ? null : `few ${id % 7}`),
    (id) => `unique ${id}`,
    () => null,
    (id) => `${id % 2} ${"é".repeat(600)}`,
    (id) => ["", "few 1", "😀"][id % 3],
  ];
  const data = range(5000, (id) => ({
    id,
    x: (id * 37) % 101,
    text: texts[Math.floor(id / 1000)](id),
    list: [`tag ${id % 3}`],
  }));
  for (const memoryBudget of [undefined, SMALL_BUDGET]) {
    const { table, open } = await memoryTable({ schema: "id int, x int, text string, list array<string>" });
    for (const index of range(5)) await table.append(data.slice(index * 1000, index * 1000 + 1000));
    await (await open({ memoryBudget })).optimize({ zOrderBy: ["x", "text"] });
    expect(byId(await table.scan().toArray())).toEqual(data);
  }
});

test("every kind of column passes through scratch files, in each of several partitions", async () => {
  const schema = `id int, part string, tiny byte, real float, day date, at timestamp, wall timestamp_ntz, money decimal(9,2),
    flag boolean, bytes binary, v variant, nothing void, m map<string, struct<n: int not null>>, s struct<n: int not null>`;
  const full = (id) => ({
    tiny: id % 100,
    real: id / 4,
    day: `19${10 + (id % 90)}-01-02`,
    at: `2024-06-15T19:30:45.${String(id).padStart(6, "0")}Z`,
    wall: `2024-06-15T19:30:45.${String(id).padStart(6, "0")}`,
    money: `${id - 900}.25`,
    flag: id % 2 === 0,
    bytes: Uint8Array.of(id % 251, 255),
    v: { id, list: ["a"] },
    m: new Map([["k", id % 3 === 0 ? null : { n: id }]]),
    s: { n: id },
  });
  const data = range(2400, (id) => ({ id, part: ["a", null][id % 2], ...(id % 7 > 0 && full(id)) }));
  const { table, open } = await memoryTable({ schema, data, partitionBy: ["part"] });
  const before = byId(await table.scan().toArray());
  const zOrderBy = ["tiny", "real", "day", "at", "wall", "money", "flag", "bytes", "s.n"];
  expect((await (await open({ memoryBudget: 1 << 16 })).optimize({ zOrderBy })).metrics.numAddedFiles).toBe(2);
  expect(byId(await table.scan().toArray())).toEqual(before);
});

describe("zOrderBy", () => {
  describe.each(BACK_ENDS)("with native %s", (native) => {
    test.each([undefined, SMALL_BUDGET])(
      "files are cells that do not overlap, within a budget of %s",
      async (memoryBudget) => {
        const data = points(16_000);
        const { open } = await memoryTable({ schema: POINTS, data });
        const table = await open({ native, memoryBudget });
        await table.optimize({ zOrderBy: ["x", "y"], targetSize: 17_000 });
        const boxes = (await filesOf(table)).map(statsOf);
        const overlap = (a, b) =>
          ["x", "y"].every((name) => a.minValues[name] <= b.maxValues[name] && b.minValues[name] <= a.maxValues[name]);
        expect(boxes).toHaveLength(16);
        expect(boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b)))).toEqual([]);
        expect(byId(await table.scan().toArray())).toEqual(data);
      },
    );
  });

  test("Q9: keys come from ranks, so a narrow, a skewed and a textual column all skip", async () => {
    const random = seeded(3);
    const data = range(16_000, () => ({
      narrow: Math.floor(random() * 8) - 4,
      skewed: Math.exp(random() * 600),
      text: `the same long start ${Math.floor(random() * 900) + 100}`,
    }));
    const { table } = await memoryTable({ schema: "narrow int, skewed double, text string", data });
    const { metrics } = await table.optimize({ zOrderBy: ["narrow", "skewed", "text"], targetSize: 3600 });
    // From 64 files on, each column is cut in four.
    expect(metrics.numAddedFiles).toBeGreaterThanOrEqual(64);
    for (const where of ["narrow = -3", "skewed BETWEEN 1e20 AND 1e21", "text = 'the same long start 200'"]) {
      expect(await shareRead(table, where), where).toBeLessThan(0.4);
    }
  });

  test("new rows, other columns or another size make it run again, and plain compaction leaves its files", async () => {
    const { table } = await memoryTable({ schema: POINTS, data: points(2000) });
    const ran = async (options) => (await table.optimize(options)).committed;
    expect(await ran({ zOrderBy: ["x", "y"], targetSize: 10_000 })).toBe(true);
    expect([await ran({ zOrderBy: ["X", "Y"] }), await ran({})]).toEqual([false, false]);
    expect(await ran({ zOrderBy: ["x", "y"], targetSize: 20_000 })).toBe(true);
    expect(await ran({ sortBy: ["x", "y"], targetSize: 20_000 })).toBe(true);
    await table.append(points(1, 2000));
    expect(await ran({ sortBy: ["x", "y"], targetSize: 20_000 })).toBe(true);
  });

  test("Q9: it refuses columns that could not skip, and options that contradict", async () => {
    const { table } = await memoryTable({
      schema: "part int, a int, list array<int>, late int",
      partitionBy: ["part"],
      properties: { "delta.dataSkippingNumIndexedCols": "2" },
    });
    for (const column of ["part", "list", "late"]) {
      await expect(table.optimize({ zOrderBy: ["a", column] })).rejects.toThrow(failure("INVALID_OPTION", { column }));
    }
    await expect(table.optimize({ sortBy: ["absent"] })).rejects.toThrow(failure("UNKNOWN_COLUMN"));
    const bad = [
      { zOrderBy: [] },
      { zOrderBy: "a" },
      { sortBy: ["a", "A"] },
      { zOrderBy: ["a"], sortBy: ["a"] },
      { full: true },
      { targetSize: 0 },
      { zorderBy: ["a"] },
    ];
    for (const options of bad) await expect(table.optimize(options)).rejects.toThrow(failure("INVALID_OPTION"));
  });
});

describe("liquid clustering", () => {
  const clustered = (definition = {}) =>
    memoryTable({
      schema: POINTS,
      clusterBy: ["x", "y"],
      properties: { "delta.targetFileSize": "17000" },
      ...definition,
    });
  const cubesOf = async (table) => new Set((await filesOf(table)).map((file) => file.tags?.get("ZCUBE_ID")));

  test("Q9: files carry Spark's provider and tags, and the domain holds paths as arrays", async () => {
    const { table, actionsOf } = await memoryTable({ schema: "a int, s struct<b: int>", clusterBy: ["a", "s.b"] });
    await table.append([{ a: 1, s: { b: 2 } }]);
    expect((await actionsOf(1, "add"))[0].clusteringProvider).toBeUndefined();
    await table.optimize();
    expect(await actionsOf(2, "add")).toMatchObject([
      { clusteringProvider: "liquid", tags: { ZCUBE_ID: expect.any(String), ZCUBE_ZORDER_BY: '["a","s.b"]' } },
    ]);
    expect((await actionsOf(0, "domainMetadata"))[0].configuration).toBe('{"clusteringColumns":[["a"],["s","b"]]}');
    await expect(table.optimize({ zOrderBy: ["a"] })).rejects.toThrow(
      failure("INVALID_OPTION", { option: "zOrderBy" }),
    );
  });

  test("Q9: clustering excludes partitioning", async () => {
    await expect(clustered({ partitionBy: ["id"] })).rejects.toThrow(/partition/i);
  });

  test("Q9: clustering columns logged as plain strings are followed too", async () => {
    const { table, writeCommit, actionsOf } = await clustered({ data: points(10) });
    await writeCommit(1, [
      { domainMetadata: { domain: "delta.clustering", configuration: '{"clusteringColumns":["y"]}', removed: false } },
    ]);
    await table.optimize();
    expect((await actionsOf(2, "add"))[0].tags.ZCUBE_ZORDER_BY).toBe('["y"]');
  });

  test("a large write lands in curve order, and optimize leaves it alone", async () => {
    const { table } = await clustered({ data: points(16_000) });
    expect(await shareRead(table, "x = 100 AND y = 100")).toBeLessThan(0.08);
    expect((await table.optimize()).committed).toBe(false);
    expect(byId(await table.scan().toArray())).toEqual(points(16_000));
  });

  test("a write beyond the memory budget makes several cubes, which optimize joins", async () => {
    const table = await (await clustered()).open({ memoryBudget: SMALL_BUDGET });
    await table.append(
      (async function* () {
        for (const start of range(4, (index) => index * 4000))
          yield batchFromRows(points(4000, start), parseSchema(POINTS));
      })(),
    );
    expect((await cubesOf(table)).size).toBe(4);
    await table.optimize();
    expect((await cubesOf(table)).size).toBe(1);
    expect(await ids(table)).toEqual(range(16_000));
  });

  test("an increment spares a large cube until the new rows rival it, and full never does", async () => {
    const { table } = await clustered({ data: points(8000) });
    const [first] = await cubesOf(table);
    for (const start of [8000, 8100]) await table.append(points(100, start));
    expect((await table.optimize()).metrics.numRemovedFiles).toBe(2);
    expect(await cubesOf(table)).toContain(first);
    expect((await table.optimize()).committed).toBe(false);

    await table.append(points(4000, 8200));
    await table.optimize();
    expect([...(await cubesOf(table))]).toEqual([expect.not.stringMatching(first)]);

    await table.append(points(10, 12_200));
    await table.optimize({ full: true });
    expect((await cubesOf(table)).size).toBe(1);
    expect((await table.optimize({ full: true })).committed).toBe(false);
    expect(await ids(table)).toEqual(range(12_210));
  });

  test("new columns apply to old files only in full, and a rename is no change", async () => {
    const properties = { "delta.targetFileSize": "17000", "delta.columnMapping.mode": "name" };
    const { table } = await clustered({ data: points(8000), properties });
    await table.renameColumn("x", "east");
    expect((await table.optimize({ full: true })).committed).toBe(false);
    await table.clusterBy(["id"]);
    expect((await table.optimize()).committed).toBe(false);
    expect(await shareRead(table, "id = 4321")).toBe(1);
    await table.optimize({ full: true });
    expect(await filesOf(table, { where: "id = 4321" })).toHaveLength(1);
  });
});
