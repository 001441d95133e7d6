import { MemoryStore } from "@varve/storage";
import { describe, expect, test } from "vitest";
import { openTable } from "../src/index.ts";
import { intercept, manualClock, memoryTable, range } from "./helpers.ts";

const inPartition = (p, change) => (rows) =>
  rows.flatMap((row) => (row.p === p && row.id % 2 === 0 ? change(row) : row));
const START = ["a", "b"].flatMap((p) => range(4, (id) => ({ p, id, v: 0 })));
const fresh = (p, v) => range(2, (index) => ({ p, id: index, v }));
const even = (p) => `p = '${p}' AND id % 2 = 0`;

/** Each operation on one partition, and what it does to the rows. `v` tells the two racers apart. */
const OPERATIONS = {
  append: (p, v) => [(table) => table.append(fresh(p, v)), (rows) => [...rows, ...fresh(p, v)]],
  overwrite: (p, v) => [
    (table) => table.overwrite(fresh(p, v), { where: `p = '${p}'` }),
    (rows) => [...rows.filter((row) => row.p !== p), ...fresh(p, v)],
  ],
  delete: (p) => [(table) => table.delete({ where: even(p) }), inPartition(p, () => [])],
  update: (p, v) => [(table) => table.update({ set: { v }, where: even(p) }), inPartition(p, (row) => ({ ...row, v }))],
  merge: (p, v) => [
    (table) =>
      table.merge(
        [
          { id: 0, v },
          { id: 2, v },
        ],
        { on: `target.p = '${p}' AND target.id = source.id`, whenMatched: [{ update: { v: "source.v" } }] },
      ),
    inPartition(p, (row) => ({ ...row, v })),
  ],
  optimize: (p) => [(table) => table.optimize({ where: `p = '${p}'` }), (rows) => rows],
  // It undoes an update in the winner's partition.
  restore: () => [
    (table) => table.restore({ version: 1 }),
    (rows) => rows.map((row) => (row.v === -1 ? { ...row, v: 0 } : row)),
  ],
  metadata: (_, v) => [(table) => table.setProperties({ owner: `${v}` }), (rows) => rows],
};
const NAMES = Object.keys(OPERATIONS);

/**
 * By Spark's rules, which `retries: 0` leaves alone: a row for each loser, and a column for each winner, in the order above.
 * "." commits, "A" is concurrentAppend, "D" a concurrent delete and "M" metadataChanged.
 * "a" is "A" under Serializable, while WriteSerializable excuses it as a blind append.
 * RESTORE writes the metadata again. Spark fails every loser for that; where it is unchanged, Varve fails only those
 * that write metadata too.
 */
const OUTCOMES = {
  overlapping: {
    append: ". . . . . . . M",
    overwrite: "a A A A A A A M",
    delete: "a A A A A A A M",
    update: "a A A A A A A M",
    merge: "a A A A A A A M",
    optimize: ". D D D D D D M",
    restore: "A A A A A A M M",
    metadata: ". . . . . . M M",
  },
  disjoint: {
    append: ". . . . . . . M",
    overwrite: ". . . . . . . M",
    delete: ". . . . . . . M",
    update: ". . . . . . . M",
    merge: ". . . . . . . M",
    optimize: ". . . . . . . M",
    restore: "A A A A A A M M",
    metadata: ". . . . . . M M",
  },
};
const KINDS = { A: /^concurrentAppend$/, D: /^concurrentDelete/, M: /^metadataChanged$/ };

const texts = (rows) => rows.map(({ p, id, v }) => `${p}${id}=${v}`).sort();

async function keysOf(store) {
  const keys = [];
  for await (const page of store.list("t/")) keys.push(...page.map(({ key }) => key));
  return keys;
}

/** Two files in each partition, and then an update for RESTORE to undo. */
async function prepare(vectors, p) {
  const { table, store } = await memoryTable({
    schema: "p string, id int, v int",
    partitionBy: ["p"],
    properties: { "delta.enableDeletionVectors": vectors },
    data: START.filter(({ id }) => id < 2),
  });
  await table.append(START.filter(({ id }) => id >= 2));
  await table.update({ set: { v: -1 }, where: `p = '${p}' AND id = 3` });
  const files = await Promise.all((await keysOf(store)).map(async (key) => [key, await store.get(key)]));
  return { files, rows: START.map((row) => (row.p === p && row.id === 3 ? { ...row, v: -1 } : row)) };
}

/** Lets the winner commit just as the loser is about to. */
async function race(files, isolation, lose, win, options = { retries: 0 }) {
  const { now, sleep } = manualClock();
  const store = new MemoryStore({ clock: now });
  for (const [key, bytes] of files) await store.put(key, bytes);
  const open = (storage) => openTable("t", { storage, isolation, ...options, environment: { now, sleep } });
  const winner = await open(store);
  const uploaded = [];
  let won = null;
  const storage = intercept(store, (method, [key], proceed) => {
    if (method === "upload") uploaded.push(key);
    if (method !== "putIfAbsent") return proceed();
    won ??= win(winner);
    return won.then(proceed);
  });
  const outcome = await lose(await open(storage)).catch((error) => error);
  expect(await won).toMatchObject({ committed: true, version: 3 });
  const kept = (await keysOf(store)).filter((key) => uploaded.includes(key));
  return { outcome, kept, rows: texts(await winner.scan().toArray()) };
}

describe.each([
  ["overlapping", "false"],
  ["overlapping", "true"],
  ["disjoint", "false"],
  ["disjoint", "true"],
])("%s partitions, vectors %s", (overlap, vectors) => {
  const winnerPartition = overlap === "overlapping" ? "a" : "b";
  const cases = ["Serializable", "WriteSerializable"].flatMap((isolation) => NAMES.map((loser) => [loser, isolation]));
  let prepared = null;

  test.each(cases)("C3, C5: %s loses a race to each operation under %s", async (loser, isolation) => {
    prepared ??= await prepare(vectors, winnerPartition);
    for (const [column, winner] of NAMES.entries()) {
      const letter = OUTCOMES[overlap][loser].split(" ")[column];
      const kind = KINDS[isolation === "Serializable" ? letter.toUpperCase() : letter];
      const [[lose, applyLoser], [win, applyWinner]] = [
        OPERATIONS[loser]("a", 1),
        OPERATIONS[winner](winnerPartition, 2),
      ];
      const { outcome, kept, rows } = await race(prepared.files, isolation, lose, win);
      const label = `against ${winner}`;
      if (kind) {
        expect(outcome, label).toMatchObject({
          code: "COMMIT_CONFLICT",
          kind: expect.stringMatching(kind),
          version: 3,
        });
        expect([rows, kept], label).toEqual([texts(applyWinner(prepared.rows)), []]);
      } else {
        expect(outcome, label).toMatchObject({ committed: true, version: 4 });
        // An excused append counts as having come second.
        const serial = letter === "a" ? applyWinner(applyLoser(prepared.rows)) : applyLoser(applyWinner(prepared.rows));
        expect(rows, label).toEqual(texts(serial));
      }
    }
  });

  test.each(["delete", "update", "merge", "optimize"])("by default %s lands after each operation", async (loser) => {
    prepared ??= await prepare(vectors, winnerPartition);
    for (const winner of NAMES) {
      const [[lose, applyLoser], [win, applyWinner]] = [
        OPERATIONS[loser]("a", 1),
        OPERATIONS[winner](winnerPartition, 2),
      ];
      const { outcome, rows } = await race(prepared.files, "Serializable", lose, win, {});
      expect(outcome, `against ${winner}`).toMatchObject({ warnings: [] });
      expect(rows, `against ${winner}`).toEqual(texts(applyLoser(applyWinner(prepared.rows))));
    }
  });
});

test.each([
  ["a delete that matched nothing in a file", (table) => table.delete({ where: "id = 0 OR id = 7" })],
  [
    "an insert-only merge",
    (table) =>
      table.merge([{ p: "a", id: 7, v: 1 }], { on: "target.id = source.id", whenNotMatched: [{ insert: "*" }] }),
  ],
])("C3, C5: %s conflicts with a rival that adds the row it looked for", async (_, lose) => {
  const { files } = await prepare("true", "a");
  const row = { p: "z", id: 7, v: 2 };
  const insert = (table) => table.merge([row], { on: "target.id = source.id", whenNotMatched: [{ insert: "*" }] });
  const conflict = { code: "COMMIT_CONFLICT", kind: "concurrentAppend" };
  expect((await race(files, "Serializable", lose, (table) => table.append([row]))).outcome).toMatchObject(conflict);
  expect((await race(files, "WriteSerializable", lose, insert)).outcome).toMatchObject(conflict);
});

test("C3: two deletes by vector in one file conflict, though their rows differ", async () => {
  const { files } = await prepare("true", "b");
  const remove = (id) => (table) => table.delete({ where: `p = 'a' AND id = ${id}` });
  const { outcome, rows } = await race(files, "WriteSerializable", remove(0), remove(1));
  expect(outcome.code).toBe("COMMIT_CONFLICT");
  expect(rows.filter((row) => row.startsWith("a"))).toEqual(["a0=0", "a2=0", "a3=0"]);
});

test("C3: a rival's file in a partition that was read conflicts, whatever its statistics", async () => {
  const { files } = await prepare("true", "a");
  const append = (table) => table.append([{ p: "a", id: 99, v: 0 }]);
  const { outcome } = await race(files, "Serializable", (table) => table.delete({ where: "id = 0" }), append);
  expect(outcome).toMatchObject({ code: "COMMIT_CONFLICT", kind: "concurrentAppend" });
});
