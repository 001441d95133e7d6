import { existsSync } from "node:fs";
import { createTable, openTable } from "@varve/table";
import { expect } from "vitest";
import { sparkQueries, sparkRun, sparkState } from "./spark-table.ts";
import { BACK_ENDS, byId, FULL, logFile } from "./support.ts";

const ROW_ID = "_metadata.row_id";
const ROW_VERSION = "_metadata.row_commit_version";
/** The metrics that count rows and do not depend on how an engine cuts files. */
const ROW_METRICS = /^num(Deleted|Updated|Source)Rows$|^numTargetRows(?!Copied)/;
/** Varve may imply these by a low writer version where Spark lists them. Spark refuses a table that lacks one it uses. */
const LEGACY_FEATURES =
  /^(appendOnly|invariants|checkConstraints|changeDataFeed|generatedColumns|columnMapping|identityColumns)$/;
/** Values that each table draws for itself. */
const DRAWN = /physicalName|highWaterMark|materialized|Enablement|ProtectionBefore/;

const mask = (key, value) => (DRAWN.test(key) ? "drawn" : value);
const without = (row, names) => Object.fromEntries(Object.entries(row).filter(([name]) => !names.includes(name)));
const changeOrder = (row) => `${String(row._commit_version).padStart(4)} ${row.id} ${row._change_type}`;
const inOrder = (changes) => changes.toSorted((a, b) => changeOrder(a).localeCompare(changeOrder(b)));
const tracksRows = (snapshot) => snapshot.properties.get("delta.enableRowTracking") === "true";

function definitionOf({ protocol, properties, partitionBy, metadata }) {
  return {
    features: protocol.writerFeatures?.filter((name) => !LEGACY_FEATURES.test(name)).sort() ?? [],
    properties: Object.fromEntries([...properties].map(([key, value]) => [key, mask(key, value)])),
    partitionBy,
    schema: JSON.parse(metadata.schemaString, mask),
  };
}

/** One table, which Varve and Spark write in turns. */
export class Twin {
  /** The version, and the rows with their row ids, after each step so far. */
  marks = [];

  constructor(path, scenario, native) {
    Object.assign(this, { path, scenario, native });
  }

  open() {
    return openTable(this.path, { native: this.native });
  }

  async byVarve(step) {
    if (step.options) await createTable(this.path, { ...step.options, native: this.native });
    else expect((await step.run(await this.open())).warnings).toEqual([]);
  }

  bySpark(step) {
    return sparkRun(this.path, step.sql);
  }

  /** Checks what must hold of row ids and identities from one step to the next. */
  async mark(step) {
    const snapshot = await (await this.open()).snapshot();
    const rows = byId(await snapshot.scan({ rowIds: tracksRows(snapshot) }).toArray());
    const before = new Map(this.marks.at(-1)?.rows.map((row) => [row.id, row]));
    const { identity } = this.scenario;
    for (const column of [tracksRows(snapshot) && ROW_ID, identity?.column].filter(Boolean)) {
      expect.soft(new Set(rows.map((row) => row[column])).size, `distinct ${column}`).toBe(rows.length);
      const kept = step.renumbers ? [] : rows.filter((row) => before.get(row.id)?.[column] !== undefined);
      expect
        .soft(
          kept.filter((row) => row[column] !== before.get(row.id)[column]),
          `stable ${column}`,
        )
        .toEqual([]);
    }
    for (const { [identity?.column]: value } of identity ? rows : []) {
      expect.soft((value - identity.start) % identity.step).toBe(0n);
      expect.soft((value - identity.start) / identity.step).toBeGreaterThanOrEqual(0n);
    }
    this.marks.push({ version: snapshot.version, rows, snapshot });
  }

  /** What the last step did, in terms that do not depend on the engine that took it. */
  async outcome() {
    const [{ snapshot, rows, version }, before] = [this.marks.at(-1), this.marks.at(-2)];
    const table = await this.open();
    const drawn = [ROW_ID, ROW_VERSION, this.scenario.identity?.column, "_commit_version", "_commit_timestamp"];
    const hasFeed = before && version > before.version && snapshot.properties.has("delta.enableChangeDataFeed");
    const changes = hasFeed ? await table.changes({ from: before.version + 1 }).toArray() : [];
    const isNew = (row) => before?.rows[0]?.[ROW_ID] !== undefined && row[ROW_VERSION] > before.version;
    return {
      ...definitionOf(snapshot),
      clusterBy: await snapshot.clusterBy(),
      rows: rows.map((row) => ({ ...without(row, drawn), isNew: isNew(row) })),
      changes: inOrder(changes).map((row) => without(row, drawn)),
    };
  }

  /** Spark reads the latest version, whose checksum it must accept, and sees what Varve sees. */
  async expectSparkAgrees() {
    const { snapshot, rows, version } = this.marks.at(-1);
    const seen = await sparkState(this.path, selectAll(snapshot, "$t"));
    expect.soft(seen.version).toBe(version);
    expect.soft(sparkRows(seen.rows), "Spark's rows").toEqual(rows);
    return seen;
  }

  /** Spark reads the history, past versions and the change feed. */
  async expectSparkAgreesOnThePast() {
    const table = await this.open();
    const history = await table.history();
    const past = FULL ? this.marks : [this.marks[this.marks.length >> 1]];
    const middle = history.find(({ version }) => version === past[0].version);
    const hasFeed = this.marks[0].snapshot.properties.has("delta.enableChangeDataFeed");
    const seen = await sparkQueries(this.path, {
      history: "DESCRIBE HISTORY $t",
      byTime: selectAll(past[0].snapshot, `$t TIMESTAMP AS OF '${middle.timestamp}'`),
      ...(hasFeed && { feed: "SELECT * FROM table_changes('$t', 0)" }),
      ...past.map(({ snapshot, version }) => selectAll(snapshot, `$t VERSION AS OF ${version}`)),
    });
    const entry = ({ version, timestamp, operation, engineInfo, isBlindAppend }) => ({
      version: Number(version),
      time: Date.parse(timestamp),
      operation,
      engineInfo,
      isBlindAppend: isBlindAppend ?? null,
    });
    expect.soft(seen.history.map(entry), "history").toEqual(history.map(entry));
    expect.soft(sparkRows(seen.byTime), "by time").toEqual(past[0].rows);
    for (const [at, { rows, version }] of past.entries())
      expect.soft(sparkRows(seen[at]), `version ${version}`).toEqual(rows);
    if (hasFeed) expect.soft(inOrder(seen.feed), "feed").toEqual(inOrder(await table.changes({ from: 0 }).toArray()));
  }
}

function selectAll(snapshot, from) {
  const columns = snapshot.schema.fields.map(({ name, type }) =>
    type.kind === "variant" ? `to_json(${name}) AS \`json ${name}\`` : `\`${name}\``,
  );
  const tracked = tracksRows(snapshot) ? [ROW_ID, ROW_VERSION].map((name) => `${name} AS \`${name}\``) : [];
  return `SELECT ${[...columns, ...tracked]} FROM ${from}`;
}

function sparkRows(rows) {
  const cell = ([name, value]) => (name.startsWith("json ") ? [name.slice(5), JSON.parse(value)] : [name, value]);
  return byId(rows).map((row) => Object.fromEntries(Object.entries(row).map(cell)));
}

export function twinsOf(scenario, newPath) {
  return [0, 1].map((at) => new Twin(newPath(scenario.name), scenario, BACK_ENDS[at % BACK_ENDS.length]));
}

/** Varve takes the step on one table and Spark on the other, and both must end up alike. */
export async function takeStep(step, ours, theirs) {
  if (step.refused) {
    await expect.soft(theirs.bySpark(step)).rejects.toThrow(step.refused[0]);
    await expect.soft(ours.byVarve(step)).rejects.toMatchObject({ code: step.refused[1] });
    for (const twin of [ours, theirs])
      expect((await (await twin.open()).snapshot()).version).toBe(twin.marks.at(-1).version);
    return;
  }
  const isShared = step.run || step.options;
  await Promise.all([isShared ? ours.byVarve(step) : ours.bySpark(step), theirs.bySpark(step)]);
  for (const twin of [ours, theirs]) await twin.mark(step);
  expect.soft(await ours.outcome()).toEqual(await theirs.outcome());
  if (!isShared) return;
  const [[mine], [spark]] = await Promise.all(
    [ours, theirs].map(async (twin) => (await twin.open()).history({ limit: 1 })),
  );
  const counts = Object.entries(spark.operationMetrics ?? {}).filter(([name]) => ROW_METRICS.test(name));
  const alike = { operation: spark.operation, operationMetrics: Object.fromEntries(counts) };
  expect.soft(mine).toMatchObject(step.loggedAs ? { operation: step.loggedAs } : alike);
  const { hasChecksum } = await ours.expectSparkAgrees();
  // Varve computes a checksum from the one before it, and Spark leaves some out.
  const before = ours.marks.at(-2)?.version;
  const canContinue = before === undefined || existsSync(logFile(ours.path, before, "crc"));
  if (canContinue && !step.skipsChecksum) expect.soft(hasChecksum, "has a checksum").toBe(true);
}
