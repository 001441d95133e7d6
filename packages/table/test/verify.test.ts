import { MemoryStore } from "@varve/storage";
import { expect, test } from "vitest";
import { verifyTable } from "../src/index.ts";
import { failure, intercept, memoryTable, range } from "./helpers.ts";

const logKey = (version, suffix) => `t/_delta_log/${String(version).padStart(20, "0")}.${suffix}`;
const COMPACTED = logKey(4, `${"5".padStart(20, "0")}.compacted.json`);
const text = (value) => new TextEncoder().encode(value);

/** Versions 0 to 5: a checkpoint at 3, a compacted log of 4 and 5, and a deletion vector from 5. */
async function healthy(properties = {}) {
  const made = await memoryTable({
    native: "off",
    schema: "id int not null, name string, part int",
    partitionBy: ["part"],
    constraints: { small: "id < 100" },
    properties: { "delta.enableDeletionVectors": "true", "delta.checkpointInterval": "3", ...properties },
  });
  const { table, store, actions, actionsOf, writeCommit, keys } = made;
  for (const part of range(4)) {
    const rows = range(3, (row) => ({ id: part * 10 + row, name: row ? `n${row}` : null, part }));
    await table.append(rows, { txn: { appId: "app", version: part } });
  }
  await table.delete({ where: "id = 1" });
  const [file] = await actionsOf(4, "add");
  const edit = async (key, change) => store.put(key, text(change(new TextDecoder().decode(await store.get(key)))));
  const verify = (options) => verifyTable("t", { storage: store, native: "off", ...options });
  return {
    ...made,
    file,
    edit,
    verify,
    vectorKey: (await keys()).find((key) => key.includes("deletion_vector")),
    restate: (changes) => writeCommit(6, [{ add: { ...file, ...changes } }]),
    restateStats: (change) => {
      const stats = JSON.parse(file.stats);
      change(stats);
      return writeCommit(6, [{ add: { ...file, stats: JSON.stringify(stats) } }]);
    },
    async redefine(change) {
      const [metaData] = await actionsOf(0, "metaData");
      await writeCommit(6, [{ metaData: { ...metaData, ...change(metaData) } }]);
    },
    dropLines: async (version, kind) =>
      writeCommit(
        version,
        (await actions(version)).filter((line) => !line[kind]),
      ),
    async flip(key, at) {
      const bytes = await store.get(key);
      bytes[at] ^= 0xff;
      await store.put(key, bytes);
    },
    found: async (options) => (await verify(options)).findings.map(({ severity, code }) => `${severity} ${code}`),
  };
}

test.each([{}, { "delta.checkpointPolicy": "v2", "delta.columnMapping.mode": "name" }])(
  "a healthy table has no findings, and is only read: %o",
  async (properties) => {
    const { store, table, verify } = await healthy(properties);
    await table.compactLog({ from: 4, to: 5 });
    const methods = new Set();
    const storage = intercept(store, (method, _, proceed) => methods.add(method) && proceed());
    expect(await verify({ storage, deep: true })).toEqual({ ok: true, version: 5, findings: [] });
    expect([...methods].sort()).toEqual(["get", "getRange", "head", "list"]);
  },
);

const DAMAGE = [
  ["a gap after the checkpoint", (t) => t.store.delete([t.commitKey(4)]), ["error LOG_GAP", "error LOG_UNREADABLE"]],
  ["a gap before the checkpoint", (t) => t.store.delete([t.commitKey(1)]), ["warning LOG_GAP"]],
  ["a log that was cleaned up", (t) => t.store.delete([0, 1, 2].map(t.commitKey)), []],
  [
    "a lost start",
    (t) => t.store.delete([t.commitKey(0), logKey(3, "checkpoint.parquet"), "t/_delta_log/_last_checkpoint"]),
    ["error LOG_GAP", "error LOG_UNREADABLE"],
  ],
  [
    "a cut commit",
    (t) => t.edit(t.commitKey(5), (all) => all.slice(0, -9)),
    ["error COMMIT_UNREADABLE", "error LOG_UNREADABLE"],
  ],
  ["an empty commit", (t) => t.writeCommit(6, []), ["warning COMMIT_EMPTY"]],
  [
    "an emptied commit before a checkpoint",
    (t) => t.writeCommit(2, []),
    ["warning COMMIT_EMPTY", "warning COMMIT_DIFFERS"],
  ],
  [
    "an emptied commit after the checkpoint",
    (t) => t.writeCommit(4, []),
    ["warning COMMIT_EMPTY", "error COMMIT_DIFFERS"],
  ],
  ["a commit cut at a line's end, before a checkpoint", (t) => t.dropLines(2, "add"), ["warning COMMIT_DIFFERS"]],
  ["a lost last commit, by its checksum", (t) => t.store.delete([t.commitKey(5)]), ["error LOG_GAP"]],
  [
    "a lost last commit, by its compacted log",
    async (t) => {
      await t.table.compactLog({ from: 4, to: 5 });
      await t.store.delete([t.commitKey(5), logKey(5, "crc")]);
    },
    ["error LOG_GAP"],
  ],
  [
    "a lost end, by the hint",
    (t) => t.store.put("t/_delta_log/_last_checkpoint", text('{"version":9,"size":1}')),
    ["warning CHECKPOINT_HINT_INVALID", "error LOG_GAP"],
  ],
  [
    "a compacted log that removes what no commit does",
    async (t) => {
      await t.table.compactLog({ from: 4, to: 5 });
      const [{ path }] = await t.actionsOf(2, "add");
      await t.edit(COMPACTED, (all) => `${all}${JSON.stringify({ remove: { path, dataChange: true } })}\n`);
    },
    ["error COMPACTED_LOG_DIFFERS"],
  ],
  [
    "a compacted log that forgets to remove a domain",
    async (t) => {
      await t.writeCommit(6, [{ domainMetadata: { domain: "d", configuration: "", removed: true } }]);
      await t.writeCommit(7, [{ txn: { appId: "a", version: 1 } }]);
      await t.store.put(logKey(6, `${"7".padStart(20, "0")}.compacted.json`), await t.store.get(t.commitKey(7)));
    },
    ["error COMPACTED_LOG_DIFFERS"],
  ],
  [
    "a vector without its feature",
    (t) => t.writeCommit(6, [{ protocol: { minReaderVersion: 1, minWriterVersion: 3 } }]),
    ["error FEATURE_BROKEN"],
  ],
  ["a path that is no location", (t) => t.restate({ path: "file://host/a" }), ["error FILE_UNREADABLE"]],
  ["one add twice", (t) => t.writeCommit(6, [{ add: t.file }, { add: t.file }]), ["warning COMMIT_REPEATS_ACTION"]],
  [
    "commit times that go back",
    (t) =>
      Promise.all(
        [6, 7].map((version) => t.writeCommit(version, [{ commitInfo: { inCommitTimestamp: 9 - version } }])),
      ),
    ["warning COMMIT_TIME_INVALID"],
  ],
  [
    "a garbled checkpoint",
    (t) => t.store.put(logKey(3, "checkpoint.parquet"), text("PAR1")),
    ["error CHECKPOINT_UNREADABLE"],
  ],
  [
    "half a checkpoint",
    (t) => t.store.put(logKey(4, "checkpoint.0000000001.0000000002.parquet"), text("x")),
    ["warning CHECKPOINT_INCOMPLETE"],
  ],
  [
    "a garbled hint",
    (t) => t.store.put("t/_delta_log/_last_checkpoint", text("{")),
    ["warning CHECKPOINT_HINT_INVALID"],
  ],
  [
    "a checkpoint of another version",
    async (t) => t.store.put(logKey(2, "checkpoint.parquet"), await t.store.get(logKey(3, "checkpoint.parquet"))),
    ["error CHECKPOINT_DIFFERS"],
  ],
  [
    "a compacted log that forgets a remove",
    async (t) => {
      await t.table.compactLog({ from: 4, to: 5 });
      await t.edit(COMPACTED, (all) => all.replace(/^{"remove".*\n/m, ""));
    },
    ["error COMPACTED_LOG_DIFFERS", "error FILE_LISTED_TWICE"],
  ],
  [
    "a wrong checksum",
    (t) => t.edit(logKey(4, "crc"), (all) => all.replace('"numFiles":4', '"numFiles":9')),
    ["error CHECKSUM_DIFFERS"],
  ],
  ["a garbled checksum", (t) => t.store.put(logKey(4, "crc"), text("?")), ["warning CHECKSUM_UNREADABLE"]],
  ["a commit that lost its add", (t) => t.dropLines(5, "add"), ["error CHECKSUM_DIFFERS"]],
  ["a missing file", (t) => t.store.delete([`t/${t.file.path}`]), ["error FILE_MISSING"]],
  ["a file of another size", (t) => t.store.put(`t/${t.file.path}`, text("short")), ["error FILE_SIZE_DIFFERS"]],
  ["a bad partition value", (t) => t.restate({ partitionValues: { part: "x" } }), ["error PARTITION_VALUE_INVALID"]],
  ["a missing vector", (t) => t.store.delete([t.vectorKey]), ["error VECTOR_MISSING"]],
  ["a changed vector", (t) => t.flip(t.vectorKey, 20), ["error VECTOR_INVALID"]],
  ["a file in another store", (t) => t.restate({ path: "s3://elsewhere/a.parquet" }), ["warning NOT_CHECKED"]],
];

test.each(DAMAGE)("finds %s", async (_, damage, expected) => {
  const made = await healthy();
  await damage(made);
  expect(await made.found()).toEqual(expected);
  expect((await made.verify()).ok).toBe(!expected.some((finding) => finding.startsWith("error")));
});

const TRACKED = { "delta.enableRowTracking": "true" };

test.each([
  [
    "mapped columns without their feature",
    { "delta.columnMapping.mode": "name", "delta.enableDeletionVectors": "false" },
    (t) => t.writeCommit(6, [{ protocol: { minReaderVersion: 1, minWriterVersion: 3 } }]),
    "FEATURE_BROKEN",
    /lacks columnMapping/,
  ],
  ["a file without row ids", TRACKED, (t) => t.restate({ baseRowId: null }), "FEATURE_BROKEN", /has no row ids/],
  ["shared row ids", TRACKED, (t) => t.restate({ baseRowId: 8 }), "FEATURE_BROKEN", /share the row id 8/],
  [
    "a commit without its time",
    { "delta.enableInCommitTimestamps": "true" },
    (t) => t.restate({}),
    "COMMIT_TIME_INVALID",
    /Version 6 has no/,
  ],
])("finds %s", async (_, properties, damage, code, message) => {
  const made = await healthy(properties);
  expect(await made.found()).toEqual([]);
  await damage(made);
  const { findings } = await made.verify();
  expect(findings).toContainEqual(
    expect.objectContaining({ severity: "error", code, message: expect.stringMatching(message) }),
  );
});

test("a store that cannot list is said to hide some of the log", async () => {
  const { store, found } = await healthy();
  const storage = { ...intercept(store, (_method, _args, proceed) => proceed()), list: undefined };
  expect(await found({ storage })).toEqual(["warning NOT_CHECKED"]);
});

test("no damage to a checkpoint is thrown", async () => {
  const { store, flip, verify } = await healthy();
  const key = logKey(3, "checkpoint.parquet");
  const { size } = await store.head(key);
  let errors = 0;
  for (let at = 0; at < size; at += 97) {
    await flip(key, at);
    if (!(await verify()).ok) errors++;
    await flip(key, at);
  }
  expect(errors).toBeGreaterThan(10);
});

/** Changes an int wherever the file's footer holds it. */
async function restateInFooter({ store, file }, from, to) {
  const bytes = Buffer.from(await store.get(`t/${file.path}`));
  const footer = bytes.length - 8 - bytes.readUInt32LE(bytes.length - 8);
  for (let at = footer; at < bytes.length - 4; at++) if (bytes.readInt32LE(at) === from) bytes.writeInt32LE(to, at);
  await store.put(`t/${file.path}`, bytes);
}

const DEEP_DAMAGE = [
  [
    "a low maximum in the footer",
    (t) => restateInFooter(t, 32, 31),
    "STATISTICS_WRONG",
    /32, which is above its footer's/,
  ],
  [
    "a broken CHECK beside one that Varve cannot evaluate",
    (t) =>
      t.redefine(({ configuration }) => ({
        configuration: {
          ...configuration,
          "delta.constraints.odd": "soundex(name) = 'x'",
          "delta.constraints.small": "id < 32",
        },
      })),
    "CONSTRAINT_BROKEN",
    /small.*id = 32/,
  ],
  ["a damaged page", (t) => t.flip(`t/${t.file.path}`, 4), "FILE_UNREADABLE", /cannot be read/],
  ["a wrong row count", (t) => t.restateStats((s) => s.numRecords++), "STATISTICS_WRONG", /3 rows, not the logged 4/],
  ["a high minimum", (t) => t.restateStats((s) => s.minValues.id++), "STATISTICS_WRONG", /id holds 30, which is below/],
  [
    "a low maximum",
    (t) => t.restateStats((s) => Object.assign(s.maxValues, { name: "n1" })),
    "STATISTICS_WRONG",
    /"n2", which is above/,
  ],
  ["a wrong null count", (t) => t.restateStats((s) => s.nullCount.name--), "STATISTICS_WRONG", /name has 1 nulls/],
  [
    "a broken CHECK",
    (t) =>
      t.redefine(({ configuration }) => ({
        configuration: { ...configuration, "delta.constraints.small": "id < 32" },
      })),
    "CONSTRAINT_BROKEN",
    /small.*id = 32/,
  ],
  [
    "a null in a NOT NULL column",
    (t) => t.redefine(({ schemaString }) => ({ schemaString: schemaString.replaceAll("true", "false") })),
    "CONSTRAINT_BROKEN",
    /name is NOT NULL/,
  ],
];

test.each(DEEP_DAMAGE)("finds %s, but only when deep", async (_, damage, code, message) => {
  const made = await healthy();
  await damage(made);
  expect(await made.found()).toEqual([]);
  const { ok, findings } = await made.verify({ deep: true });
  expect(ok).toBe(false);
  expect(findings.at(-1)).toMatchObject({ code, message: expect.stringMatching(message), remedy: expect.any(String) });
});

test("L4: a missing sidecar is found", async () => {
  const made = await healthy({ "delta.checkpointPolicy": "v2" });
  await made.store.delete(await made.keys("t/_delta_log/_sidecars/"));
  expect(await made.found()).toEqual(["error CHECKPOINT_UNREADABLE"]);
});

test("findings of one kind are counted past the first hundred", async () => {
  const { writeCommit, file, verify } = await healthy();
  await writeCommit(
    6,
    range(130, (index) => ({ add: { ...file, path: `gone%20${index}` } })),
  );
  const { findings } = await verify();
  expect(findings).toHaveLength(101);
  expect(findings[0]).toMatchObject({ code: "FILE_MISSING", path: "gone 0", version: 6 });
  expect(findings[100].message).toMatch(/^30 more/);
});

test("no table, a failing store and an unknown option are errors, not findings", async () => {
  await expect(verifyTable("t", { storage: new MemoryStore() })).rejects.toEqual(failure("TABLE_NOT_FOUND"));
  const { store, verify } = await healthy();
  const denied = Object.assign(new Error("denied"), { code: "ACCESS_DENIED" });
  for (const failing of ["get", "head", "getRange"]) {
    const storage = intercept(store, (method, _, proceed) => (method === failing ? Promise.reject(denied) : proceed()));
    await expect(verify({ storage })).rejects.toBe(denied);
  }
  await expect(verify({ depth: 1 })).rejects.toEqual(failure("INVALID_OPTION"));
});
