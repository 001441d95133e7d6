// An upsert of a few rows leaves them in place, and copies the chunks of the columns whose values it does not change.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openParquet } from "@varve/parquet";
import { describe, expect, test } from "vitest";
import { createTable, openTable } from "../src/index.ts";
import { BACK_ENDS, byId, drawing, range, scratchFolder } from "./helpers.ts";

const SCHEMA = `id long, note string, kind string, score double, price decimal(12,2), flag boolean, day date,
  tags array<string>, place struct<city: string, height: float>, counts map<string, int>, a int, b int`;
const UPSERT = { on: "target.id = source.id", whenMatched: [{ update: "*" }], whenNotMatched: [{ insert: "*" }] };

function rowsOf(count) {
  const draw = drawing(3);
  return range(count, (id) => ({
    id: BigInt(id),
    note: id % 7 === 0 ? null : `note ${draw(1e9)} ${draw(1e9)}`,
    kind: ["x", "y", ""][id % 3],
    score: [0, Number.NaN, null, 1.5][id % 4],
    price: `${draw(1e6)}.25`,
    flag: id % 2 === 0,
    day: "2026-01-02",
    tags: range(id % 3, String),
    place: { city: "Oslo", height: 0 },
    counts: new Map([["n", id % 5]]),
    a: draw(1e9),
    b: null,
  }));
}

async function codecsOf(table, location) {
  const [add] = (await (await table.snapshot()).files().toArray()).toSorted((a, b) => b.size - a.size);
  const { metadata } = await openParquet(readFileSync(join(location, add.path)));
  return new Map(metadata.rowGroups[0].columns.map(({ metaData }) => [metaData.pathInSchema[0], metaData.codec]));
}

describe.each(BACK_ENDS)("on %s", (...backEnd) => {
  const native = backEnd.at(-1);

  // The last matched row lies beyond the sample, and differs only in a way that a loose comparison would miss.
  test.each([
    ["score", (row) => ({ ...row, score: -0 })],
    ["score", (row) => ({ ...row, score: null })],
    ["place", (row) => ({ ...row, place: { city: "Oslo", height: -0 } })],
    ["kind", (row) => ({ ...row, kind: row.kind === "" ? null : "" })],
    ["tags", (row) => ({ ...row, tags: [...row.tags, null] })],
    ["counts", (row) => ({ ...row, counts: new Map([["m", row.counts.get("n")]]) })],
    ["b", (row) => ({ ...row, b: 0 })],
  ])("one late change of %s is kept", async (column, change) => {
    const [location, rows] = [scratchFolder(), rowsOf(6000)];
    const options = { native, fsync: false };
    const properties = { "delta.enableChangeDataFeed": "true", "delta.enableRowTracking": "true" };
    await createTable(location, { schema: SCHEMA, data: rows, compression: "uncompressed", properties, ...options });
    const table = await openTable(location, options);
    const source = rows.filter((_, at) => at % 20 === 0).map((row) => ({ ...row, note: "new" }));
    source.push(change(source.pop()), { ...rows[1], id: 6000n });
    await table.merge(source, UPSERT);

    const expected = new Map([...rows, ...source].map((row) => [row.id, row]));
    expect(byId(await table.scan().toArray())).toEqual([...expected.values()]);
    const changes = await table.changes({ from: 1 }).toArray();
    expect(changes.filter(({ _change_type }) => _change_type === "update_postimage")).toHaveLength(300);
    expect(changes).toHaveLength(601);
    const codecs = await codecsOf(table, location);
    expect(["id", "price", "note", column].map((name) => codecs.get(name))).toEqual([
      "uncompressed",
      "uncompressed",
      "snappy",
      "snappy",
    ]);
  });
});
