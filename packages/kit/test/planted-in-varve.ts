// Varve with one bug, which is planted in what it is asked, in what it sees, or in what it leaves behind.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { varveAdapter } from "../src/index.ts";

const varve = varveAdapter("varve", "off");
const logOf = ({ table }) => join(table, "_delta_log");
const commitsOf = (question) =>
  existsSync(logOf(question)) ? readdirSync(logOf(question)).filter((name) => /^\d+\.json$/.test(name)) : [];

function rewrite(question, names, change) {
  for (const name of readdirSync(logOf(question))) if (name.endsWith(".crc")) rmSync(join(logOf(question), name));
  for (const path of names.map((name) => join(logOf(question), name))) {
    const lines = readFileSync(path, "utf8").trim().split("\n");
    writeFileSync(path, `${lines.map(change).filter(Boolean).join("\n")}\n`);
  }
}

/** Changes each line that Varve writes. */
const writing = (change) => async (question) => {
  const before = commitsOf(question);
  const reply = await varve.answer(question);
  rewrite(
    question,
    commitsOf(question).filter((name) => !before.includes(name)),
    change,
  );
  return reply;
};

/** Changes each line that Varve reads, and then puts it back. */
const seeing = (change) => async (question) => {
  const paths = commitsOf(question).map((name) => join(logOf(question), name));
  const texts = paths.map((path) => readFileSync(path));
  if (paths.length > 0) rewrite(question, commitsOf(question), change);
  const reply = await varve.answer(question);
  for (const [at, path] of paths.entries()) writeFileSync(path, texts[at]);
  return reply;
};

const asking = (change) => (question) => varve.answer({ ...question, ...change(question) });
const without = (kind) => (line) => (line.startsWith(`{"${kind}"`) ? "" : line);
const replacing = (pattern, text) => (line) => line.replace(pattern, text);
const inAction = (kind, change) => (line) => {
  const body = JSON.parse(line)[kind];
  return body ? JSON.stringify({ [kind]: { ...body, ...change(body) } }) : line;
};
const inStats = (change) =>
  inAction("add", ({ stats }) => ({ stats: JSON.stringify({ ...JSON.parse(stats), ...change(JSON.parse(stats)) }) }));
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, change(value)]));

/** For each bug, a feature under which a case must catch it, and the engine's `answer`. */
export const VARVE_BUGS = {
  "nothing, in a write": ["write delete", writing((line) => line)],
  "nothing, in a read": ["changeFeed", seeing((line) => line)],
  "ignores change files": ["changeFeed", seeing(without("cdc"))],
  "reports files that only move": ["changeFeed", seeing(replacing('"dataChange":false', '"dataChange":true'))],
  "leaves out the last version": ["changeFeed", asking(({ from, to }) => (to > from ? { to: to - 1 } : {}))],
  "takes a commit's own time for the one before": [
    "timeTravel",
    asking(({ timestamp }) => timestamp && { timestamp: new Date(Date.parse(timestamp) - 1).toISOString() }),
  ],
  "logs paths unescaped": [
    "write partitions",
    writing(inAction("add", ({ path }) => ({ path: decodeURIComponent(path) }))),
  ],
  "logs NULL as text": [
    "write partitions",
    writing(
      inAction("add", (add) => ({
        partitionValues: mapValues(add.partitionValues, (text) => text ?? "__HIVE_DEFAULT_PARTITION__x"),
      })),
    ),
  ],
  "escapes partition values": [
    "write partitions",
    writing(
      inAction("add", (add) => ({
        partitionValues: mapValues(add.partitionValues, (text) => text?.replaceAll(" ", "%20") ?? null),
      })),
    ),
  ],
  "logs a wrong size": ["write append", writing(inAction("add", ({ size }) => ({ size: size - 8 })))],
  "appends with no dataChange": ["write append", writing(inAction("add", () => ({ dataChange: false })))],
  "logs times in seconds": [
    "write delete",
    writing(inAction("remove", () => ({ deletionTimestamp: Math.floor(Date.now() / 1000) }))),
  ],
  "removes with a wrong size": ["write delete", writing(inAction("remove", () => ({ size: 1 })))],
  "logs change files with a wrong size": ["write changeFeed", writing(inAction("cdc", () => ({ size: 1 })))],
  "logs change files with no partition": [
    "write changeFeed",
    writing(inAction("cdc", () => ({ partitionValues: {} }))),
  ],
  "gives every table one id": [
    "write create",
    writing(inAction("metaData", () => ({ id: "00000000-0000-4000-8000-000000000000" }))),
  ],
  "checks one constraint": ["write constraints", seeing(replacing("delta.constraints.small", "other"))],
  "checkpoints false statistics": ["write checkpoint", seeing(replacing(/numRecords\\":\d+/, 'numRecords\\":9'))],
  "checkpoints tombstones with another time": [
    "write checkpoint",
    seeing(inAction("remove", () => ({ deletionTimestamp: Date.now() + 9 }))),
  ],
  "repeats row ids": ["write rowTracking", writing(replacing(/"baseRowId":\d+/, '"baseRowId":0'))],
  "takes a commit's time from the clock": [
    "write inCommitTimestamp",
    writing(inAction("commitInfo", () => ({ inCommitTimestamp: Date.now() }))),
  ],
  "rounds bounds to doubles": ["write statistics", writing(inStats(() => ({})))],
  "counts no NULLs": ["write statistics", writing(replacing(/(nullCount\\":\{.*\\"v\\":)\d+/, "$10"))],
  "rounds the least time up": [
    "write statistics",
    writing(replacing("1969-12-31T23:59:59.999", "1970-01-01T00:00:00.000")),
  ],
  "names statistics logically": ["write columnMapping", writing(inStats(() => ({ minValues: { id: 2 } })))],
  "lists no feature": [
    "write features",
    writing((line) =>
      line.startsWith('{"protocol"') ? '{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}' : line,
    ),
  ],
  "ignores unknown features": ["write features", seeing(replacing("laterFeature", "invariants"))],
  "ignores constraints": ["write constraints", seeing(replacing("delta.constraints.", "other."))],
  "ignores invariants": ["write constraints", seeing(replacing("delta.invariants", "other"))],
  "ignores appendOnly": ["write constraints", seeing(replacing("delta.appendOnly", "other"))],
  "deletes where the condition is NULL": [
    "write delete",
    asking(({ where }) => where && { where: `(${where}) IS NOT FALSE` }),
  ],
  "removes with no vector": [
    "write deletionVectors",
    writing(inAction("remove", () => ({ deletionVector: undefined }))),
  ],
  "forgets the old vector": ["write deletionVectors", seeing(inAction("add", () => ({ deletionVector: undefined })))],
  "calls wide bounds tight": [
    "write deletionVectors",
    writing(replacing('tightBounds\\":false', 'tightBounds\\":true')),
  ],
  "writes vectors that are off": [
    "write deletionVectors",
    seeing(replacing('"configuration":{}', '"configuration":{"delta.enableDeletionVectors":"true"}')),
  ],
  "leaves partition columns out": [
    "write materializePartitionColumns",
    seeing(replacing("materializePartitionColumns", "invariants")),
  ],
  "ignores Iceberg's needs": ["write icebergCompat", seeing(replacing("delta.enableIceberg", "other."))],
  "gives lists no ids": ["write icebergCompat", seeing(replacing("delta.columnMapping.nested.ids", "other"))],
  "commits past the catalog": [
    "write catalogManaged",
    seeing((line) => line.replaceAll("catalogManaged", "timestampNtz")),
  ],
  "reads past the catalog": ["catalogManaged", seeing((line) => line.replaceAll("catalogManaged", "timestampNtz"))],
  "merges without removing": ["write merge", writing(without("remove"))],
  "writes no change files": ["write changeFeed", writing(without("cdc"))],
  "checkpoints with no transactions": ["write checkpoint", seeing(without("txn"))],
  "checkpoints with no domains": [
    "write checkpoint",
    seeing((line) => (line.includes('"domainMetadata":{') ? '{"commitInfo":{}}' : line)),
  ],
  "vacuums by a file's own age": ["write vacuum", seeing(inAction("remove", () => ({ deletionTimestamp: 0 })))],
  "vacuums by undecoded paths": ["write vacuum", seeing(replacing("a%20b%25", "a%2520b%2525"))],
};
