import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadNative } from "@varve/native";
import { describe, expect, test } from "vitest";
import { createTable, openTable } from "../src/index.ts";
import { byId, failure, range, scratchFolder } from "./helpers.ts";

const { kernels: addon } = loadNative();

/** The addon's kernels, which note what became of each file that they were asked to read whole. */
async function watched(at, options = {}) {
  const outcomes = [];
  const readAlike = async (request) => {
    const found = await addon.readAlike(request);
    outcomes.push(...found.map(Boolean));
    return found;
  };
  return { outcomes, table: await openTable(at, { kernels: { ...addon, readAlike }, ...options }) };
}

const rowOf = (id) => ({
  id,
  p: id % 40 === 7 ? null : `p${id % 40}`,
  s: id % 5 ? `é${id % 13}` : null,
  v: id % 7 ? { x: id % 3 ? id / 2 : null, tags: range(id % 3, String) } : null,
});

async function manyFiles(properties = {}) {
  const [at, rows] = [scratchFolder(), range(2000, rowOf)];
  const schema = "id int, p string, s string, v struct<x: double, tags: array<string>>";
  const table = await createTable(at, { schema, partitionBy: ["p"], data: rows, properties, fsync: false });
  return { at, rows, table };
}

describe.runIf(addon && process.platform === "linux")("small files that the addon reads whole", () => {
  test.each(["none", "name", "id"])("give the rows that match, in the usual order, when mapped by %s", async (mode) => {
    const { at, rows } = await manyFiles({ "delta.columnMapping.mode": mode });
    const plain = await openTable(at, { native: "off" });
    for (const [where, matches] of [
      ["true", () => true],
      ["s = 'é3' OR p = 'p2'", ({ s, p }) => s === "é3" || p === "p2"],
      ["v.x > 900 AND p IS NOT NULL", ({ v, p }) => v?.x > 900 && p !== null],
      ["id % 40 = 41 - id % 2", () => false],
    ]) {
      const { outcomes, table } = await watched(at);
      const found = await table.scan({ where }).toArray();
      expect(byId(found), where).toEqual(rows.filter(matches));
      expect(found).toEqual(await plain.scan({ where }).toArray());
      expect(outcomes.filter(Boolean).length, where).toBeGreaterThan(30);
    }
    const { table } = await watched(at);
    expect(await table.scan({ columns: ["p"] }).toArray()).toEqual(await plain.scan({ columns: ["p"] }).toArray());
  });

  test("stand beside files of other schemas, and files with deleted rows", async () => {
    const { at, rows, table } = await manyFiles({ "delta.enableDeletionVectors": "true" });
    const later = range(2000, (id) => ({ ...rowOf(id + 2000), more: id / 4 }));
    await table.append(later, { mergeSchema: true });
    await table.delete({ where: "id IN (3, 2011)" });
    const all = [...rows.map((row) => ({ ...row, more: null })), ...later].filter(({ id }) => id !== 3 && id !== 2011);
    const { outcomes, table: reopened } = await watched(at);
    expect(byId(await reopened.scan().toArray())).toEqual(all);
    expect(new Set(outcomes)).toEqual(new Set([true, false]));
    expect(byId(await reopened.scan({ where: "coalesce(more, id) < 9" }).toArray())).toEqual(
      all.filter(({ id, more }) => (more ?? id) < 9),
    );
  });

  test("are left to the usual read once their rows pass the budget", async () => {
    const at = scratchFolder();
    const data = range(400_000, (id) => ({ p: id % 8, n: 1n }));
    await createTable(at, { schema: "p int, n long", partitionBy: ["p"], data, fsync: false });
    const { outcomes, table } = await watched(at, { memoryBudget: 24 << 20 });
    let count = 0;
    for await (const batch of table.scan()) count += batch.rowCount;
    expect([count, outcomes.filter(Boolean).length]).toEqual([400_000, 2]);
  });

  test("fail as any file does, and under their own names", async () => {
    const { at, table } = await manyFiles();
    await expect(table.scan({ where: "10 / (id - 1999) < 0" }).toArray()).rejects.toEqual(failure("DIVIDE_BY_ZERO"));
    const { path } = (await (await table.snapshot()).files().toArray())[20];
    const bytes = readFileSync(join(at, path));
    for (const [start, end] of [
      [4, 40],
      [-60, -8],
    ]) {
      writeFileSync(
        join(at, path),
        Buffer.from(bytes).fill(0xff, (start + bytes.length) % bytes.length, (end + bytes.length) % bytes.length),
      );
      await expect(table.scan().toArray()).rejects.toEqual(
        failure("CORRUPT_DATA", { message: expect.stringContaining(path) }),
      );
    }
    rmSync(join(at, path));
    await expect(table.scan().toArray()).rejects.toThrow(path);
  });
});
