import { describe, expect, test } from "vitest";
import { BACK_ENDS, byId, memoryTable, range } from "./helpers.ts";
import { Operations, SCHEMA, seededRandom } from "./row-model.ts";

const VECTORS = { "delta.enableDeletionVectors": "true" };
const FEED = { "delta.enableChangeDataFeed": "true" };
const TRACKED = { "delta.enableRowTracking": "true" };
const mapped = (mode) => ({ "delta.columnMapping.mode": mode });

const LAYOUTS = {
  plain: {},
  partitioned: { partitionBy: ["p"], properties: FEED },
  mapped: { partitionBy: ["p"], properties: { ...mapped("name"), ...FEED } },
  tracked: { properties: TRACKED },
  vectors: { properties: VECTORS },
  everything: { partitionBy: ["p"], properties: { ...mapped("id"), ...VECTORS, ...TRACKED, ...FEED } },
  // Long text and no memory give files of several row groups, and sources that spill.
  "cramped, rewriting": { properties: { ...TRACKED, ...FEED }, memoryBudget: 1 },
  "cramped, with vectors": { properties: VECTORS, memoryBudget: 1 },
};

/** More seeds, for a longer search. */
const SEEDS = Number(process.env.VARVE_SEEDS ?? 1);
const STEPS = 20;

/** Applies one commit's changes to rows by id, checking that each row that goes was there. */
function replay(rows, changes) {
  const split = ({ _change_type, _commit_version, _commit_timestamp, ...row }) => ({
    goes: /delete|preimage/.test(_change_type),
    row,
  });
  for (const { goes, row } of changes.map(split).sort((a, b) => b.goes - a.goes)) {
    expect(rows.get(row.id)).toEqual(goes ? row : undefined);
    if (goes) rows.delete(row.id);
    else rows.set(row.id, row);
  }
}

/** A row keeps its id for life, and its commit version until it is changed. */
async function checkTracking(table, label, version, before, after, tracking) {
  const stored = await table.scan({ columns: ["id"], rowIds: true }).toArray();
  const used = new Set([...tracking.values()].map(({ rowId }) => rowId));
  for (const { id, "_metadata.row_id": rowId, "_metadata.row_commit_version": changedAt } of stored) {
    const row = after.find((row) => row.id === id);
    if (!tracking.has(row)) {
      const old = before.find((row) => row.id === id);
      if (!old) expect(used.has(rowId), label).toBe(false);
      used.add(rowId);
      tracking.set(row, { rowId: old ? tracking.get(old).rowId : rowId, changedAt: BigInt(version) });
    }
    expect({ id, rowId, changedAt }, label).toEqual({ id, ...tracking.get(row) });
  }
}

describe.each(BACK_ENDS)("with native %s", (native) => {
  const cases = Object.keys(LAYOUTS).flatMap((name, index) =>
    range(SEEDS, (round) => [name, round * 100 + index * 3 + BACK_ENDS.indexOf(native)]),
  );

  test.each(cases)("random changes to a %s table match a naive model (seed %i)", async (name, seed) => {
    const layout = LAYOUTS[name];
    const operations = new Operations(seededRandom(seed * 7919 + 1), layout.memoryBudget ? 3000 : 4);
    const { table } = await memoryTable({ schema: SCHEMA, native, ...layout });
    const versions = [[]];
    const tracking = new Map();
    for (const step of range(STEPS)) {
      const { label, run, apply } = step < 2 ? operations.append() : operations.next(versions);
      const before = versions.at(-1);
      const after = byId(apply(before));
      const { committed, version, warnings } = await run(table);
      if (committed) versions.push(after);
      expect([version, warnings], label).toEqual([versions.length - 1, []]);
      const isSame = after.length === before.length && after.every((row, index) => row === before[index]);
      if (!label.startsWith("restore")) expect(committed, label).toBe(!isSame);
      expect(byId(await table.scan().toArray()), label).toEqual(after);
      expect(await table.count(), label).toBe(after.length);
      if (layout.properties?.["delta.enableRowTracking"])
        await checkTracking(table, label, version, before, after, tracking);
    }
    const derive = !layout.properties?.["delta.enableChangeDataFeed"];
    const changes = await table.changes({ from: 0, derive }).toArray();
    const rebuilt = new Map();
    for (const [version, rows] of versions.entries()) {
      expect(byId(await table.scan({ version }).toArray()), `version ${version}`).toEqual(rows);
      replay(
        rebuilt,
        changes.filter((change) => Number(change._commit_version) === version),
      );
      expect(byId([...rebuilt.values()]), `the feed up to ${version}`).toEqual(rows);
    }
  });
});
