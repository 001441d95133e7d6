import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { MemoryStore } from "@varve/storage";
import { createTable } from "@varve/table";
import { expect, onTestFinished, test } from "vitest";
import { mirror } from "../src/index.ts";
import { scratchFolder, seeded } from "./support.ts";

async function inFile(file, sql) {
  const instance = await DuckDBInstance.create(file, { autoinstall_known_extensions: "false", threads: "1" });
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(sql)).getRowObjectsJS();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

async function setUp(options = {}) {
  const folder = scratchFolder();
  const table = await createTable(join(folder, "events"), {
    schema: "id int",
    data: [{ id: 1 }, { id: 2 }],
    fsync: false,
    ...options,
  });
  const into = join(folder, "copy.duckdb");
  return { folder, table, into, ids: async () => (await inFile(into, "FROM events ORDER BY id")).map(({ id }) => id) };
}

const canonical = (rows) =>
  rows
    .map((row) => JSON.stringify(row, (_, value) => (typeof value === "number" ? `${value} ${1 / value}` : value)))
    .sort();

test.each([
  ["rewritten files", {}],
  ["deletion vectors", { "delta.enableDeletionVectors": "true" }],
  ["the change feed", { "delta.enableChangeDataFeed": "true" }],
])(
  "a copy with repeated rows follows a model through %s",
  async (_, properties) => {
    const { below, pick } = seeded(3);
    const newRows = () =>
      Array.from({ length: 8 }, () => ({
        id: below(4),
        x: pick([0, -0, Number.NaN, null]),
        tags: pick([[], ["a", null], ["a, NULL"], null]),
      }));
    let model = newRows();
    const { table, into } = await setUp({ schema: "id int, x double, tags array<string>", data: model, properties });
    expect(await mirror(table, { into })).toEqual({
      name: "events",
      version: 0,
      mode: "copy",
      inserted: 8,
      deleted: 0,
      rows: 8,
    });
    for (const id of [0, 1, 2]) {
      const added = newRows();
      await table.append(added);
      await table.update({ set: { x: "-x" }, where: `id = ${id}` });
      await table.delete({ where: `id = ${id + 1} AND tags IS NOT NULL` });
      if (id === 1) await table.optimize();
      model = [...model, ...added]
        .map((row) => (row.id === id && row.x !== null ? { ...row, x: -row.x } : row))
        .filter((row) => row.id !== id + 1 || !row.tags);
      expect(await mirror(table, { into })).toMatchObject({ mode: "changes", rows: model.length });
      expect(canonical(await inFile(into, "FROM events"))).toEqual(canonical(model));
    }
    expect(await mirror(table, { into })).toMatchObject({ mode: "none" });
  },
  30_000,
);

test("variants are mirrored, and found again when deleted", async () => {
  const { table, into } = await setUp({
    schema: "id int, v variant",
    data: [1, 2].map((id) => ({ id, v: { z: "x", a: [id === 1] } })),
  });
  await mirror(table, { into });
  await table.delete({ where: "id = 1" });
  expect(await mirror(table, { into })).toMatchObject({ mode: "changes", inserted: 0, deleted: 1 });
  expect(await inFile(into, "SELECT v::JSON AS v FROM events")).toEqual([{ v: '{"a":[false],"z":"x"}' }]);
});

test("the table is copied again when its changes cannot be applied", async () => {
  const { folder, table, into, ids } = await setUp();
  const expectCopy = async (source, expected) =>
    expect([(await mirror(source, { into })).mode, await ids()]).toEqual(["copy", expected]);
  await expectCopy(table, [1, 2]);
  await table.append([{ id: 3, more: "x" }], { mergeSchema: true });
  await expectCopy(table, [1, 2, 3]);
  await table.delete({ where: "id = 1" });
  await table.vacuum({ retention: 0, allowShortRetention: true });
  await expectCopy(table, [2, 3]);
  await inFile(into, "UPDATE events SET id = 9 WHERE id = 2");
  await table.delete({ where: "id = 2" });
  await expectCopy(table, [3]);
  rmSync(join(folder, "events"), { recursive: true });
  await createTable(join(folder, "events"), { schema: "id int, more string", data: [{ id: 7 }] });
  await expectCopy(join(folder, "events"), [7]);
}, 30_000);

test("a sync that fails leaves the rows and the version as they were, and the next reads only new files", async () => {
  const storage = new MemoryStore();
  const { table, into, ids } = await setUp({ storage, fsync: undefined });
  await mirror(table, { into });
  const [{ path: old }] = await (await table.snapshot()).files().toArray();
  await table.append([{ id: 3 }]);
  const getRange = storage.getRange.bind(storage);
  const failure = new Error("cut off");
  storage.getRange = () => Promise.reject(failure);
  await expect(mirror(table, { into })).rejects.toBe(failure);
  expect([await ids(), await inFile(into, "SELECT version FROM _varve_mirror")]).toEqual([[1, 2], [{ version: 0n }]]);
  storage.getRange = (key, ...rest) => (key.endsWith(old) ? Promise.reject(failure) : getRange(key, ...rest));
  expect(await mirror(table, { into })).toMatchObject({ mode: "changes", version: 1, inserted: 1 });
  expect(await ids()).toEqual([1, 2, 3]);
});

test.each([
  ["between the rows and the version", "DELETE FROM _varve_mirror", { version: 0n, ids: [1, 2], mode: "changes" }],
  ["after the commit, with the file open", "COMMIT", { version: 2n, ids: [2, 3], mode: "none" }],
])(
  "a mirror resumes after SIGKILL %s",
  async (_, lastStatement, expected) => {
    const { table, into, ids } = await setUp();
    await mirror(table, { into });
    await table.append([{ id: 3 }]);
    await table.delete({ where: "id = 1" });
    const program = ["--conditions=@varve/source", "--import", "tsx", join(import.meta.dirname, "killed-mirror.ts")];
    const child = spawn(process.execPath, [...program, table.location, into, lastStatement], { stdio: "inherit" });
    expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
    const [{ version }] = await inFile(into, "SELECT version FROM _varve_mirror");
    expect({ version, ids: await ids(), mode: (await mirror(table, { into })).mode }).toEqual(expected);
    expect(await ids()).toEqual([2, 3]);
  },
  60_000,
);

test("a data file is no place for a copy", async () => {
  const { folder, table } = await setUp();
  const into = join(folder, "events.csv");
  writeFileSync(into, "id\n1\n");
  await expect(mirror(table, { into })).rejects.toMatchObject({ code: "INVALID_OPTION", option: "into" });
});

test("a table that is not this one's copy is never replaced", async () => {
  const { table, into } = await setUp();
  await inFile(into, "CREATE TABLE Mine AS SELECT 1 AS a");
  await expect(mirror(table, { into, name: "mine" })).rejects.toMatchObject({ code: "MIRROR_CONFLICT" });
  await mirror(table, { into });
  await expect(mirror((await setUp()).table, { into })).rejects.toMatchObject({ code: "MIRROR_CONFLICT" });
});

test("following waits for a reader to close the file, and goes on until it is aborted", async () => {
  const { table, into, ids } = await setUp();
  const hold = `const { DuckDBInstance } = require("@duckdb/node-api");
    DuckDBInstance.create(process.argv[1]).then((db) => { console.log("open"); process.stdin.on("end", () => db.closeSync()).resume(); });`;
  const reader = spawn(process.execPath, ["-e", hold, into], { cwd: import.meta.dirname });
  onTestFinished(() => void reader.kill());
  await once(reader.stdout, "data");
  await expect(mirror(table, { into })).rejects.toMatchObject({ code: "MIRROR_LOCKED" });

  const stop = new AbortController();
  const seen = [];
  const onSync = async ({ version }) => {
    seen.push(await ids());
    if (version === 0) await table.append([{ id: 3 }]);
    else stop.abort("enough");
  };
  setTimeout(() => reader.stdin.end(), 50);
  await expect(mirror(table, { into, follow: true, pollInterval: 10, signal: stop.signal, onSync })).rejects.toBe(
    "enough",
  );
  expect(seen).toEqual([
    [1, 2],
    [1, 2, 3],
  ]);
}, 30_000);
