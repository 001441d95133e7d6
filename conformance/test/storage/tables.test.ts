import { randomUUID } from "node:crypto";
import { openStore } from "@varve/storage";
import { createTable, openTable, readSplit, sql, writeFiles } from "@varve/table";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { deltaRs } from "../../src/delta-rs.ts";
import {
  type FaultProxy,
  type ObjectServer,
  SERVER_KINDS,
  scripted,
  seeded,
  startProxy,
  startServer,
} from "../../src/servers/index.ts";

const range = (count, make = (index) => index) => Array.from({ length: count }, (_, index) => make(index));
const byId = (rows) => rows.toSorted((a, b) => a.id - b.id);
const rowsOf = async (table, options = {}) => byId(await table.scan(options).toArray());
const idsOf = async (table) => (await rowsOf(table)).map(({ id }) => id);
const isCommit = (request) => request.isConditional && request.bodyBytes > 0;
const AWKWARD = ["plain", "a b+c", "#?&=%2E%2E", "!'()*", "..", "x/y:ż"];

describe.each(SERVER_KINDS)("a table on %s", (kind) => {
  let server: ObjectServer;
  let proxy: FaultProxy;
  let location: string;
  beforeAll(async () => {
    server = await startServer(kind);
    proxy = await startProxy(server.origin);
  });
  afterAll(() => Promise.all([proxy?.stop(), server?.stop()]));
  beforeEach(() => {
    proxy.reset();
    location = server.location(randomUUID());
  });

  const create = (definition = {}) =>
    createTable(location, { schema: "id int", storage: server.settings(), ...definition });
  const open = () => openTable(location, { storage: server.settings() });
  const openThroughProxy = (settings = {}, environment = {}) =>
    openTable(location, { storage: { ...server.settings(proxy.origin), backoffMs: 0, ...settings }, environment });

  async function dataFiles() {
    const { store, key } = await openStore(location, server.settings());
    const keys = [];
    for await (const page of store.list(`${key}/`)) keys.push(...page.map((object) => object.key));
    return keys.filter((name) => !name.includes("/_delta_log/"));
  }

  /** On MinIO and Azurite, whose variables delta-rs also takes. */
  async function expectDeltaRsReads(expected, version = null) {
    if (kind === "fake-gcs") return;
    const source = `
table = deltalake.DeltaTable(input["location"], version=input["version"], storage_options=input["options"])
result = exact_rows(query(table, "SELECT * FROM t"))`;
    expect(byId(await deltaRs.python(source, { location, version, options: server.variables() }))).toEqual(expected);
  }

  test("J9: lives a full life, under partition values that URLs mangle", async () => {
    const row = (id, value = 0) => ({ id, part: AWKWARD[id % AWKWARD.length], value });
    const table = await create({
      schema: "id int, part string, value int",
      partitionBy: ["part"],
      properties: { "delta.enableDeletionVectors": "true", "delta.checkpointInterval": "3" },
      data: range(60, row),
    });
    const results = [await table.append(range(60, (id) => row(60 + id)))];
    const written = range(120, row);
    const upserts = [row(1, 7), row(62, 7), row(120, 7)];
    const clauses = { whenMatched: [{ update: "*" }], whenNotMatched: [{ insert: "*" }] };
    results.push(await table.merge(upserts, { on: "target.id = source.id", ...clauses }));
    results.push(await table.delete({ where: "id % 10 = 3" }));
    const final = range(121, (id) => upserts.find((upsert) => upsert.id === id) ?? row(id)).filter(
      ({ id }) => id % 10 !== 3,
    );
    await expectDeltaRsReads(final);
    results.push(await table.optimize());
    expect(results.map(({ version, warnings }) => [version, warnings])).toEqual(range(4, (at) => [at + 1, []]));

    const { timestamp } = (await table.history()).find(({ version }) => version === 1);
    expect(await rowsOf(await open(), { version: 1 })).toEqual(written);
    expect(await rowsOf(await open(), { timestamp })).toEqual(written);
    await expectDeltaRsReads(written, 1);

    const tomorrow = { now: () => Date.now() + 86_400_000 };
    await (await openThroughProxy({}, tomorrow)).vacuum({ retention: 0, allowShortRetention: true });
    expect(await dataFiles()).toHaveLength(AWKWARD.length);
    await expect(rowsOf(await open(), { version: 1 })).rejects.toMatchObject({ code: "FILE_NOT_FOUND" });
    expect(await rowsOf(await open())).toEqual(final);
    for (const part of AWKWARD)
      expect(await rowsOf(table, { where: sql`part = ${part}` })).toEqual(final.filter((kept) => kept.part === part));
    await expectDeltaRsReads(final);
  });

  test("O1: racing writers lose nothing", async () => {
    const race = (writer) =>
      create({ ifNotExists: true, properties: { "delta.checkpointInterval": "4" }, name: `${writer}` });
    const writers = await Promise.all(range(4, race));
    const versions = [];
    const write = async (table, writer) => {
      for (const step of range(3)) versions.push((await table.append([{ id: writer * 3 + step }])).version);
    };
    await Promise.all(writers.map(write));
    expect(versions.sort((a, b) => a - b)).toEqual(range(12, (at) => at + 1));
    expect(await idsOf(await open())).toEqual(range(12));
    await expectDeltaRsReads(range(12, (id) => ({ id })));
  });

  test("splits, plans and results hold no credentials", async () => {
    const table = await create({ data: [{ id: 1 }] });
    const storage = server.settings();
    const [[split], plan] = [await table.scan().splits(), await (await table.snapshot()).writePlan()];
    const result = await writeFiles(plan, readSplit(split, { storage }), { task: 0, storage });
    const { accessKeyId: _id, ...secrets } = storage.credentials;
    expect(JSON.stringify([split, plan, result])).not.toContain(Object.values(secrets)[0]);
    await table.commitFiles([result]);
    expect(await idsOf(table)).toEqual([1, 1]);
  });

  test.each([429, 500, 503, "drop-request", "drop-response", "cut-body", "late-500", "stall", "stall-body"])(
    "O1: a commit that meets %s lands once",
    async (fault) => {
      await create();
      const table = await openThroughProxy(String(fault).startsWith("stall") ? { timeoutMs: 500 } : {});
      const plan = scripted([fault], isCommit);
      const met = [];
      proxy.reset((request) => met[met.push(plan(request)) - 1]);
      expect(await table.append([{ id: 1 }])).toMatchObject({ version: 1, committed: true });
      expect(met).toContain(fault);
      expect(await idsOf(await open())).toEqual([1]);
    },
  );

  test("O1: a refused commit leaves nothing, and one of unknown outcome keeps its files and is safe to repeat", async () => {
    await create();
    const table = await openThroughProxy({ retries: 1 }, { sleep: async () => {} });
    proxy.reset((request) => (isCommit(request) ? 429 : undefined));
    await expect(table.append([{ id: 1 }])).rejects.toMatchObject({ code: "STORAGE_FAILED" });
    expect(await dataFiles()).toEqual([]);

    let isDown = false;
    proxy.reset((request) => {
      if (isDown) return 503;
      isDown = isCommit(request);
      return isDown ? "drop-response" : undefined;
    });
    const txn = { appId: "job", version: 1 };
    await expect(table.append([{ id: 2 }], { txn })).rejects.toMatchObject({ code: "COMMIT_OUTCOME_UNKNOWN" });
    proxy.reset();
    expect(await table.append([{ id: 2 }], { txn })).toMatchObject({ committed: false, version: 1 });
    expect(await idsOf(await open())).toEqual([2]);
  });

  test.each([
    ["enough retries", 30, ["landed"]],
    ["no retries", 0, ["landed", "STORAGE_FAILED", "COMMIT_OUTCOME_UNKNOWN"]],
  ])("O4: under random faults with %s, each racing commit lands once or fails cleanly", async (_, retries, allowed) => {
    await create({ properties: { "delta.checkpointInterval": "4" } });
    const writers = await Promise.all(range(3, () => openThroughProxy({ retries })));
    proxy.reset(seeded(11, retries > 0 ? 0.2 : 0.08));
    const outcomes = [];
    const write = async (table, writer) => {
      for (const id of range(5, (step) => writer * 5 + step))
        outcomes[id] = await table.append([{ id }]).then(
          () => "landed",
          (error) => error.code,
        );
    };
    await Promise.all(writers.map(write));
    expect(allowed).toEqual(expect.arrayContaining(outcomes));
    const found = await idsOf(await open());
    const landed = (id) =>
      outcomes[id] === "landed" || (outcomes[id] === "COMMIT_OUTCOME_UNKNOWN" && found.includes(id));
    expect(found).toEqual(range(15).filter(landed));
    expect(found.length).toBeGreaterThan(0);
  });

  test("O3: a store that does not answer never means that there is no table", async () => {
    await create();
    proxy.reset(() => 503);
    await expect(openThroughProxy({ retries: 0 })).rejects.toMatchObject({ code: "STORAGE_FAILED" });
  });

  test("open, a point lookup and an append each take a known number of requests", async () => {
    const writer = await create({ properties: { "delta.checkpointInterval": "5" } });
    for (const file of range(7)) await writer.append(range(100, (row) => ({ id: file * 100 + row })));
    const counts = {};
    async function count(name, call) {
      proxy.reset();
      const result = await call();
      counts[name] = proxy.requests.length;
      return result;
    }
    const start = Date.now();
    const table = await count("open", () => openThroughProxy({}, { now: () => start }));
    expect(await count("first lookup", () => rowsOf(table, { where: "id = 250" }))).toEqual([{ id: 250 }]);
    expect(await count("lookup", () => rowsOf(table, { where: "id = 650" }))).toEqual([{ id: 650 }]);
    await count("first append", () => table.append([{ id: 700 }]));
    await count("append", () => table.append([{ id: 701 }]));
    expect(counts).toEqual({
      // The hint, a listing, the two commits since the checkpoint, and the checksum.
      open: 5,
      // The checkpoint and one data file, beside a listing that shows them to be current.
      "first lookup": 3,
      // A listing and one data file.
      lookup: 2,
      // A listing, the data file, the commit, its time and its checksum; and once, the proof of the conditional write.
      "first append": 6,
      append: 5,
    });
  });

  test("the first call on a handle sees a commit made since it was opened", async () => {
    const writer = await create();
    const start = Date.now();
    const reader = await openThroughProxy({}, { now: () => start });
    await writer.append([{ id: 1 }]);
    expect(await idsOf(reader)).toEqual([1]);

    const later = await openThroughProxy({}, { now: () => start });
    const { store, key } = await openStore(location, server.settings());
    await store.put(`${key}/_delta_log/${"2".padStart(20, "0")}.json`, new TextEncoder().encode('{"commitInfo":{}}\n'));
    expect((await later.snapshot()).version).toBe(2);
  });
});
