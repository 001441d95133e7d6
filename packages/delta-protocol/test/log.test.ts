import { columnToValues, decodeUtf8, encodeUtf8 } from "@varve/columnar";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as delta from "../src/index.ts";
import { add, failure, table, vector } from "./support.ts";

const DAY = 86_400_000;
const listing = (...names) =>
  names.map((name) => ({ name: typeof name === "number" ? delta.commitName(name) : name, size: 1, modifiedAt: 0 }));
function finish(search, times = []) {
  let step = search.next();
  while (!step.done) step = search.next(times[step.value]);
  return step.value;
}

test.each([
  {},
  {
    "delta.checkpointPolicy": "v2",
    "delta.checkpoint.writeStatsAsStruct": "true",
    "delta.checkpoint.writeStatsAsJson": "false",
  },
])("L1, L5: replay through any checkpoints equals a naive model (%o)", (properties) => {
  const config = table("x long", properties);
  const change = fc.record({
    path: fc.constantFrom("a", "b", "é%20", "/d"),
    dv: fc.constantFrom("", "v", "w"),
    adds: fc.boolean(),
  });
  const step = fc.record({
    changes: fc.uniqueArray(change, { selector: ({ path, dv }) => path + dv }),
    checkpoint: fc.boolean(),
  });
  const property = fc.property(fc.array(step, { maxLength: 8 }), (steps) => {
    const model = new Map();
    let [tail, batches] = [delta.LogTail.after(), []];
    for (const [version, { changes, checkpoint }] of steps.entries()) {
      const stats = `{"numRecords":1,"minValues":{"x":${version}}}`;
      const actions = changes.map(({ path, dv, adds }) => {
        model.set(path + dv, adds ? version : "removed");
        const file = add(path, { stats, deletionVector: dv ? vector(dv) : undefined, baseRowId: 2n ** 60n + 1n });
        return adds ? { add: file } : { remove: { ...delta.removeFor(file, 1), path: path.replace("/", "file:///") } };
      });
      tail = tail.extend({ version, actions: delta.parseActions(delta.serializeActions(actions)) });
      if (checkpoint) {
        const builder = new delta.CheckpointBuilder(config, tail, { now: 2 });
        batches = [...batches.map((old) => (builder.isUntouched(old) ? old : builder.carry(old))), builder.tailFiles()];
        tail = delta.LogTail.after(version);
      }
      const key = (file) => file.path.replace("file://", "") + (file.deletionVector?.pathOrInlineDv ?? "");
      const found = [...batches.flatMap((batch) => tail.checkpointTombstones(batch)), ...tail.tombstones()].map(
        (file) => [key(file), "removed"],
      );
      for (const files of [...batches.map((batch) => tail.checkpointFiles(batch)), tail.files()]) {
        const least = columnToValues(files.bounds(config, ["x"]).min).filter(
          (_, row) => files.live[row >> 3] & (1 << (row & 7)),
        );
        for (const [index, file] of [...files.adds()].entries()) {
          expect([file.baseRowId, JSON.parse(file.stats).minValues.x]).toEqual([2n ** 60n + 1n, Number(least[index])]);
          found.push([key(file), Number(least[index])]);
        }
      }
      expect(found.sort()).toEqual([...model].sort());
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("L5, C6: a checkpoint keeps the latest transaction and live domains, and drops expired tombstones", () => {
  const domain = (name, removed) => ({ domainMetadata: { domain: name, configuration: "{}", removed } });
  const base = [{ txn: { appId: "a", version: 7n } }, domain("gone", false), domain("kept", false)];
  const actions = [
    { txn: { appId: "a", version: 5n, lastUpdated: 3 } },
    domain("gone", true),
    { remove: delta.removeFor(add("f"), 0) },
  ];
  const config = table("x int");
  const builder = new delta.CheckpointBuilder(config, delta.LogTail.after(0).extend({ version: 1, actions }), {
    now: 8 * DAY,
  });
  expect(delta.actionsFromBatch(builder.state(base))).toEqual([
    { metaData: config.metaData },
    { protocol: config.protocol },
    actions[0],
    base[2],
  ]);
  expect(builder.tailFiles().rowCount).toBe(0);
  expect(
    delta.compactCommits([
      { version: 0, actions: base },
      { version: 1, actions },
    ]),
  ).toEqual([actions[0], actions[1], base[2], actions[2]]);
});

test("L2, L3: gaps are errors, incomplete checkpoints are ignored, and older ones are fallbacks", () => {
  expect(failure(() => delta.logSegment(listing(0, 1, 3)))).toBe("CORRUPT_DATA");
  const part = `${delta.versionPrefix(3)}.checkpoint.0000000001.0000000002.parquet`;
  const files = listing(
    1,
    2,
    3,
    4,
    part,
    delta.checkpointName(1),
    delta.checkpointName(2),
    delta.compactedName(2, 3),
    `.${delta.commitName(5)}.tmp`,
  );
  const plans = [...delta.logSegments(files, { compacted: true })].map(({ checkpoint, commits }) => [
    checkpoint.version,
    commits.map(({ kind }) => kind),
  ]);
  expect(plans).toEqual([
    [2, ["commit", "commit"]],
    [1, ["compacted", "commit"]],
  ]);
  expect([0, 5].map((version) => failure(() => delta.logSegment(files, { version })))).toEqual([
    "VERSION_NOT_FOUND",
    "VERSION_NOT_FOUND",
  ]);
  expect(delta.parseLastCheckpoint(encodeUtf8('{"vers'))).toBeUndefined();
});

test("L7, J1: nulls and unknown actions are accepted, absent fields are left out, and longs are exact", () => {
  const lines = '{"new":1}\n{"txn":{"appId":"a","version":9007199254740993,"lastUpdated":null,"more":1}}\n';
  expect(decodeUtf8(delta.serializeActions(delta.parseActions(encodeUtf8(lines))))).toBe(
    '{"txn":{"appId":"a","version":9007199254740993}}\n',
  );
  expect(() => delta.parseActions(encodeUtf8(`${lines}{"add":{"pa`), "1.json")).toThrow("line 3 of 1.json");
});

test("a log file that is not UTF-8 is named in the error", () => {
  const bytes = Uint8Array.of(...encodeUtf8('{"txn":{"appId":"'), 0xff, ...encodeUtf8('","version":1}}'));
  expect(() => delta.parseActions(bytes, "1.json")).toThrow(
    expect.objectContaining({ code: "CORRUPT_DATA", file: "1.json" }),
  );
});

test("a slip in the options neither picks another version nor drops tombstones", () => {
  const config = table("x int");
  for (const options of [{ pick: "atorafter" }, { pik: "atOrAfter" }])
    expect(failure(() => finish(delta.versionAtTime(listing(0, 1), config, 0, options)))).toBe("INVALID_OPTION");
  for (const options of [{}, { now: Number.NaN }, { now: 0, timezone: "UTC" }])
    expect(failure(() => new delta.CheckpointBuilder(config, delta.LogTail.after(0), options))).toBe("INVALID_OPTION");
});

test("L10, F4: time travel uses file times made increasing, or in-commit timestamps", () => {
  const files = listing(0, 1, 2).map((file, index) => ({ ...file, modifiedAt: [100, 90, 95][index] }));
  const plain = table("x int");
  expect([100, 101, 102].map((time) => finish(delta.versionAtTime(files, plain, time)))).toEqual([0, 1, 2]);
  for (const time of [99, 103])
    expect(failure(() => finish(delta.versionAtTime(files, plain, time)))).toBe("TIMESTAMP_OUT_OF_RANGE");
  const stamped = table("x int", { "delta.enableInCommitTimestamps": "true" });
  expect(
    ["atOrBefore", "atOrAfter"].map((pick) => finish(delta.versionAtTime(files, stamped, 25, { pick }), [10, 20, 30])),
  ).toEqual([1, 2]);
});

test("V4, V5: cleanup stops at the last checkpoint before the cutoff", () => {
  expect(["interval 1 week", "INTERVAL 36 HOURS", "1 month", ""].map(delta.parseInterval)).toEqual([
    7 * DAY,
    1.5 * DAY,
    undefined,
    undefined,
  ]);
  const files = [
    ...listing(0, 1, 2, delta.checkpointName(1), delta.checkpointName(3)),
    { ...listing(3)[0], modifiedAt: 20 * DAY },
  ];
  const expired = (now) => finish(delta.planLogCleanup(files, table("x int"), now)).expired;
  expect([expired(29 * DAY), expired(40 * DAY)]).toEqual([[], [delta.commitName(0)]]);
});

test("V5: a plan is oldest first, but under checkpointProtection has the checkpoints last", () => {
  const [commit, checkpoint] = [delta.commitName, delta.checkpointName];
  const files = listing(0, 1, 2, 3, checkpoint(1), checkpoint(2), checkpoint(3));
  const plain = table("x int");
  const plan = (config, now = 40 * DAY) => finish(delta.planLogCleanup(files, config, now));
  expect(plan(plain).expired).toEqual([commit(0), checkpoint(1), commit(1), checkpoint(2), commit(2)]);
  const protocol = { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ["checkpointProtection"] };
  const guarded = delta.LogTail.after().config([{ protocol }, { metaData: plain.metaData }]);
  expect(plan(guarded).expired).toEqual([commit(0), commit(1), commit(2), checkpoint(1), checkpoint(2)]);
  expect(plan(plain, DAY).checkpoints.map(({ version }) => version)).toEqual([3, 2, 1]);
});

test("V5: a sidecar that nothing refers to stays until the day after next", () => {
  const sidecars = [DAY - 1, DAY].map((modifiedAt) => ({ name: `_sidecars/${modifiedAt}`, size: 1, modifiedAt }));
  expect(delta.expiredSidecars(sidecars, [], 2.5 * DAY)).toEqual([sidecars[0].name]);
});

test("C8: a checksum is exact or absent", () => {
  const first = delta.nextChecksum(undefined, [
    ...delta.changeActions(undefined, table("x int")),
    { add: add("a", { size: 5 }) },
  ]);
  const next = (operation, ...actions) =>
    delta.nextChecksum(delta.parseChecksum(delta.serializeChecksum(first)), [
      { commitInfo: { operation } },
      ...actions,
    ]);
  expect(next("WRITE", { add: add("b", { size: 2 }) })).toMatchObject({ numFiles: 2, tableSizeBytes: 7 });
  expect(next("DELETE", { remove: { path: "a", dataChange: true } })).toBeUndefined();
  expect(next("COMPUTE STATS", { add: add("a") })).toBeUndefined();
});

test("a commitInfo keeps every digit, and its line is checked whole when the commit is read", () => {
  const parse = (line) => delta.parseActions(encodeUtf8(line));
  const line = '{"commitInfo":{"id":9007199254740993,"ratio":1.50}}';
  expect(parse(line)[0].commitInfo.id).toBe(9007199254740993n);
  expect(decodeUtf8(delta.serializeActions(parse(line)))).toBe(`${line}\n`);
  expect(parse('{"commitInfo":{},"txn":{"appId":"a","version":1}}').flatMap(Object.keys)).toEqual([
    "txn",
    "commitInfo",
  ]);
  expect(parse('{"commitInfo":[1]}')).toEqual([]);
  expect(() => parse(line.slice(0, -1))).toThrow(/line 1 .* is not valid JSON/);
});
