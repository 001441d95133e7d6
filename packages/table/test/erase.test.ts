import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createTable, openTable, verifyTable } from "../src/index.ts";
import { BACK_ENDS, failure, ids, intercept, memoryTable, range, scratchFolder } from "./helpers.ts";

const SECRET = "zzsecretzz";
const where = `email = '${SECRET}'`;
const people = (from, count) =>
  range(count, (at) => ({ id: from + at, email: `p${(from + at) % 7}`, note: { text: "plain" } }));
const secret = (id) => ({ id, email: SECRET, note: { text: `about ${SECRET}` } });
// Uncompressed, every byte that a file holds can be searched: dictionaries, statistics and indexes too.
const PLAIN = { "delta.parquet.compression.codec": "uncompressed", "delta.checkpointInterval": "3" };
const DEFINITION = { schema: "id int, email string, note struct<text: string>" };

async function checkpointText(bytes) {
  const { readParquet } = await import("@varve/parquet");
  const plain = (_, value) => (typeof value === "bigint" ? String(value) : value instanceof Map ? [...value] : value);
  return JSON.stringify(await readParquet(bytes), plain);
}

/** The names under which the secret can be found, in a name or in any byte. */
async function traces(files) {
  const found = [];
  for (const [name, bytes] of files) {
    const decoded = name.includes("_delta_log") && name.endsWith(".parquet") ? await checkpointText(bytes) : "";
    if (`${name}${Buffer.from(bytes).toString("latin1")}${decoded}`.includes(SECRET)) found.push(name);
  }
  return found;
}

const inStore = async (made) =>
  traces(await Promise.all((await made.keys()).map(async (key) => [key, await made.store.get(key)])));

function onDisk(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const pathOf = (entry) => join(entry.parentPath, entry.name);
  return traces(
    entries.map((entry) => [pathOf(entry), entry.isFile() ? readFileSync(pathOf(entry)) : new Uint8Array()]),
  );
}

/** Leaves the secret in live rows, hidden rows, removed files, change files, predicates and checkpoints. */
async function live(table) {
  await table.append([...people(0, 30), secret(100)]);
  await table.append([...people(30, 30), secret(101)]);
  await table.append([secret(102)], { userMetadata: SECRET, txn: { appId: "feed", version: 4 } });
  await table.delete({ where: `${where} AND id = 101` });
  await table.update({ set: { id: 103 }, where: "id = 102" });
  await table.append(people(60, 5));
}

const on = (name) => ({ [`delta.enable${name}`]: "true" });
const KINDS = {
  plain: {},
  "vectors and a feed": { properties: { ...on("DeletionVectors"), ...on("ChangeDataFeed"), ...on("RowTracking") } },
  "the value as a partition": {
    partitionBy: ["email"],
    properties: { "delta.compatibility.symlinkFormatManifest.enabled": "true" },
  },
  "sidecars and timed commits": {
    partitionBy: ["email"],
    properties: { "delta.checkpointPolicy": "v2", ...on("InCommitTimestamps") },
  },
  UniForm: { properties: { ...on("IcebergCompatV2"), "delta.universalFormat.enabledFormats": "iceberg" } },
};

describe.each(BACK_ENDS)("native %s", (native) => {
  test.each(Object.keys(KINDS))("no byte of the value is left in a table with %s", async (kind) => {
    const folder = scratchFolder();
    const table = await createTable(folder, {
      ...DEFINITION,
      ...KINDS[kind],
      properties: { ...PLAIN, ...KINDS[kind].properties },
      native,
      fsync: false,
    });
    await live(table);
    await table.compactLog({ from: 1, to: 4 });
    const old = await openTable(folder, { fsync: false });
    expect((await onDisk(folder)).length).toBeGreaterThan(5);
    expect(await table.erase({ where, confirm: true })).toMatchObject({
      rows: 2,
      version: 8,
      lostVersions: { first: 0, last: 7 },
      warnings: [],
    });
    expect(await onDisk(folder)).toEqual([]);
    for (const id of range(4)) await old.append(people(65 + id, 1));
    expect(await onDisk(folder)).toEqual([]);
    const fresh = await openTable(folder);
    expect(await ids(fresh)).toEqual(range(69));
    expect(await (await fresh.snapshot()).txnVersion("feed")).toBe(4n);
    expect((await verifyTable(folder, { deep: true })).findings).toEqual([]);
    for (const call of [
      fresh.snapshot({ version: 7 }),
      fresh.restore({ version: 2 }),
      fresh.changes({ from: 1, derive: true }).toArray(),
    ].map((call) => call.catch((error) => error)))
      expect(await call).toEqual(failure("VERSION_NOT_FOUND"));
    const [latest] = await fresh.history();
    expect((await fresh.snapshot({ timestamp: latest.timestamp })).version).toBe(12);
    await fresh.vacuum();
    await fresh.cleanupLog();
    expect(await fresh.erase({ where: "id = 0", dryRun: true })).toMatchObject({
      rows: 1,
      lostVersions: { first: 8, last: 12 },
    });
  });
});

test("it says what will be lost, and changes nothing until that is confirmed", async () => {
  const made = await memoryTable({ ...DEFINITION, properties: PLAIN });
  await live(made.table);
  const before = await made.keys();
  const plan = { rows: 2, files: 2, lostVersions: { first: 0, last: 6 } };
  expect(await made.table.erase({ where, dryRun: true })).toMatchObject({ ...plan, erased: false });
  await expect(made.table.erase({ where })).rejects.toEqual(failure("NOT_CONFIRMED", { first: 0, last: 6 }));
  const confirm = (asked) => void expect(asked).toEqual(plan);
  await expect(made.table.erase({ where, confirm })).rejects.toEqual(failure("NOT_CONFIRMED"));
  expect(await made.keys()).toEqual(before);
});

test("a row's earlier values go too, where a vector hides them", async () => {
  const properties = { ...PLAIN, ...on("DeletionVectors") };
  const made = await memoryTable({ ...DEFINITION, properties, data: [...people(0, 2), secret(2)] });
  await made.table.update({ values: { email: "new", note: null }, where: "id = 2" });
  await made.table.erase({ where: "email = 'new'", confirm: true });
  expect([await inStore(made), await ids(made.table)]).toEqual([[], [0, 1]]);
});

test("what a dead write left goes too, and files of other kinds stay", async () => {
  const folder = scratchFolder();
  const table = await createTable(folder, {
    ...DEFINITION,
    data: people(0, 2),
    environment: { sleep: async () => {} },
  });
  writeFileSync(join(folder, "part-dead.parquet"), SECRET);
  mkdirSync(join(folder, "_notes"));
  writeFileSync(join(folder, "_notes", "keep"), "");
  await table.erase({ where, confirm: true });
  expect([await onDisk(folder), readdirSync(join(folder, "_notes"))]).toEqual([[], ["keep"]]);
});

test("after a crash at any request the table is whole, and a second run ends the work", async () => {
  for (let [budget, hasCrashed] = [0, true]; hasCrashed; budget++) {
    const made = await memoryTable({
      ...DEFINITION,
      partitionBy: ["email"],
      properties: { ...PLAIN, ...on("ChangeDataFeed") },
    });
    await live(made.table);
    let left = budget;
    const dying = (method, _, proceed) => {
      if (left < 0 || (["put", "putIfAbsent", "upload", "delete"].includes(method) && --left < 0))
        throw new Error("killed");
      return proceed();
    };
    await (await made.open({ storage: intercept(made.store, dying) })).erase({ where, confirm: true }).catch(() => {});
    hasCrashed = left < 0;
    const table = await made.open();
    expect(await ids(table, { where: "id < 100" })).toEqual(range(65));
    await table.erase({ where, confirm: true });
    expect([await inStore(made), await ids(table)]).toEqual([[], range(65)]);
  }
});

describe("rivals", () => {
  /** Runs the erasure when the rival is at one of its requests. */
  async function during(method, rival) {
    const made = await memoryTable({ ...DEFINITION, properties: PLAIN });
    await live(made.table);
    let erasing = null;
    const around = (called, [key], proceed) => {
      if (called !== method || (method === "getRange" && key.includes("_delta_log"))) return proceed();
      erasing ??= made.table.erase({ where, confirm: true });
      if (method !== "upload") return erasing.then(proceed);
      const upload = proceed();
      return {
        ...upload,
        write: (bytes) => erasing.then(() => upload.write(bytes)),
        finish: () => upload.finish(),
        abort: () => upload.abort(),
      };
    };
    const outcome = await rival(await made.open({ storage: intercept(made.store, around) })).catch((error) => error);
    expect(await inStore(made)).toEqual([]);
    expect((await verifyTable("t", { storage: made.store, deep: true })).findings).toEqual([]);
    return [outcome, await ids(await made.open())];
  }

  test("an append that began before it lands after it", async () => {
    expect(await during("upload", (table) => table.append(people(65, 1)))).toMatchObject([{ version: 9 }, range(66)]);
  });

  test("one whose file it could not tell from a dead write's fails, and harms nothing", async () => {
    expect(await during("putIfAbsent", (table) => table.append(people(65, 1)))).toEqual([
      failure("COMMIT_CONFLICT"),
      range(65),
    ]);
  });

  test.each(["getRange", "putIfAbsent"])(
    "a rewrite that is at %s runs again, and brings no row back",
    async (method) => {
      expect(await during(method, (table) => table.delete({ where: "id = 0" }))).toMatchObject([
        { committed: true },
        range(65).slice(1),
      ]);
    },
  );
});

test("a store that cannot list is refused before anything is committed", async () => {
  const { store, open } = await memoryTable({ ...DEFINITION, data: [secret(1)] });
  const unlisted = new Proxy(store, {
    get: (target, name) => (name === "list" ? undefined : (target[name]?.bind?.(target) ?? target[name])),
  });
  const table = await open({ storage: unlisted });
  await expect(table.erase({ where, confirm: true })).rejects.toEqual(
    failure("UNSUPPORTED_FEATURE", { feature: "listing" }),
  );
  expect((await table.snapshot()).version).toBe(0);
});
