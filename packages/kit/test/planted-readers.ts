// A reader with a switch for each bug. With none on, it passes every case of rows.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { batchFromRows, batchToRows, bitsToIndices, filterBatch, toArrowBytes } from "@varve/columnar";
import { readDeletionVector } from "@varve/deletion-vectors";
import {
  actionsFromRows,
  FileReading,
  LogTail,
  logSegment,
  parseActions,
  resolvePath,
  sidecarName,
  TableConfig,
} from "@varve/delta-protocol";
import { openParquet, readParquet } from "@varve/parquet";

async function stateOf(root, version, bug) {
  const log = join(root, "_delta_log");
  const read = async (name) =>
    name.endsWith(".json")
      ? parseActions(readFileSync(join(log, name)), name)
      : actionsFromRows(await readParquet(join(log, name)));
  const listing = readdirSync(log).map((name) => ({ name, size: 1, modifiedAt: 0 }));
  if (bug === "version 0 means the latest") version ||= undefined;
  if (bug === "a later version means the latest" && version > logSegment(listing).version) version = undefined;
  if (bug === "stops at a gap") {
    const has = (at) => listing.some(({ name }) => Number.parseInt(name, 10) === at);
    for (let at = 0; has(0) && version === undefined; at++) if (!has(at + 1)) version = at;
  }
  const { checkpoint, commits } = logSegment(listing, { version });
  let base = [];
  const parts = (checkpoint?.files ?? []).slice(0, bug === "reads one part of a checkpoint" ? 1 : undefined);
  for (const { name } of parts) base = base.concat(await read(name));
  const sidecars = base.flatMap(({ sidecar }) => (sidecar ? sidecarName(sidecar) : []));
  for (const name of bug === "ignores sidecars" ? [] : sidecars) {
    if (bug !== "skips a missing sidecar" || existsSync(join(log, name))) base = base.concat(await read(name));
  }
  if (bug === "loses a checkpoint's vectors")
    base = base.map(({ add, ...rest }) => (add ? { add: { ...add, deletionVector: undefined } } : rest));
  let tail = LogTail.after(checkpoint?.version);
  const removed = new Set();
  for (const commit of commits) {
    let actions = await read(commit.name);
    if (bug === "ignores removes") actions = actions.filter(({ remove }) => !remove);
    if (bug === "ignores removes with no dataChange")
      actions = actions.filter(({ remove }) => remove?.dataChange !== false);
    if (bug === "keeps the checkpoint's metaData" && checkpoint) actions = actions.filter(({ metaData }) => !metaData);
    if (bug === "ignores reader features") {
      const protocol = { minReaderVersion: 1, minWriterVersion: 2 };
      actions = actions.map((action) => (action.protocol?.readerFeatures?.some(isLater) ? { protocol } : action));
    }
    if (bug === "a remove is for ever")
      actions = actions.filter(({ add }) => add?.deletionVector || !removed.has(add?.path));
    if (bug === "applies lines in order, by path")
      actions = actions.filter(
        ({ add }, at) => !add || !actions.slice(at).some(({ remove }) => remove?.path === add.path),
      );
    for (const { remove } of actions) if (remove) removed.add(remove.path);
    tail = tail.extend({ version: commit.version, actions });
  }
  const files = [tail.checkpointFiles(base), tail.files()].flatMap((batch) =>
    Array.from(bitsToIndices(batch.live, batch.length), (row) => batch.addAt(row)),
  );
  return { config: tail.config(base), files };
}

const isLater = (feature) =>
  !/^(deletionVectors|columnMapping|timestampNtz|typeWidening|v2Checkpoint|variantType)$/.test(feature);

function placeOf(root, path, bug) {
  if (bug === "does not follow absolute paths") return join(root, decodeURIComponent(path));
  if (bug === "does not decode paths" && !path.startsWith("file:")) return join(root, path);
  if (bug === "decodes paths twice") return resolvePath(root, path.replaceAll("%25", "%"));
  return resolvePath(root, bug === "takes a plus for a space" ? path.replaceAll("+", " ") : path);
}

function withMode({ protocol, metaData }, mode) {
  const configuration = new Map([...metaData.configuration, ["delta.columnMapping.mode", mode]]);
  return new TableConfig(protocol, { ...metaData, configuration });
}

function partitionOf({ path, partitionValues }, bug) {
  const misread = (name, text) => {
    if (bug === "takes partitions from the path") return new RegExp(`${name}=([^/]*)`).exec(path)?.[1] ?? text;
    if (bug === "unescapes partition values") return text?.replace(/%\d\d/g, decodeURIComponent) ?? null;
    if (bug === "reads partition numbers as doubles" && /^\d+$/.test(text)) return String(Number(text));
    if (bug === "cuts partition times to milliseconds") return text?.replace(/(:\d\d\.\d{3})\d+/, "$1") ?? null;
    return text;
  };
  return new Map([...partitionValues].map(([name, text]) => [name, misread(name, text)]));
}

/** Whether a wrong use of statistics rules the file out. */
function isSkipped({ stats = "{}" }, { op, column, type, value, of } = {}, bug) {
  const parsed = JSON.parse(stats);
  if (bug === "skips by one side of OR" && op === "or") return isSkipped({ stats }, of[0], "sound on integers");
  if (column === undefined) return false;
  const [min, max, nulls] = ["minValues", "maxValues", "nullCount"].map((side) => parsed[side]?.[column[0]]);
  const isAbove = op === ">" || op === ">=" || op === "=";
  const RULES = {
    "sound on integers": () => op === ">" && max <= Number(value),
    "takes bounds as exclusive": () => op === ">=" && max <= Number(value),
    "compares bounds as text": () => typeof max === "number" && isAbove && String(max) < value,
    "compares long bounds as doubles": () => /^(long|int64|bigint)$/.test(type) && op === ">" && max <= Number(value),
    "trusts the greatest time": () => type === "timestamp" && op === ">" && Date.parse(max) <= Date.parse(value),
    "orders text by UTF-16": () => type === "string" && op === "=" && (value < min || value > max),
    "forgets NaN": () => /double|float/.test(type) && op === ">" && !(max > Number(value)),
    "skips a file with no statistics": () => op === "=" && min === undefined,
    "takes no count of NULLs for none": () => op === "isNull" && !nulls,
  };
  return RULES[bug]?.() ?? false;
}

async function vectorOf(root, { deletionVector }, { metaData }, bug) {
  if (!deletionVector || bug === "ignores vectors") return undefined;
  if (bug === "ignores inline vectors" && deletionVector.storageType === "i") return undefined;
  if (
    bug === "ignores vectors that are turned off" &&
    metaData.configuration.get("delta.enableDeletionVectors") !== "true"
  )
    return undefined;
  const own =
    bug === "ignores a vector's offset" && deletionVector.offset ? { ...deletionVector, offset: 1 } : deletionVector;
  const reading = readDeletionVector(own, (path, start, end) =>
    readFileSync(placeOf(root, path, bug)).subarray(start, end),
  );
  return bug === "ignores a vector that it cannot read" ? reading.catch(() => undefined) : reading;
}

async function batchesOf(root, config, add, bug) {
  const place = placeOf(root, add.path, bug);
  if (bug === "skips a missing file" && !existsSync(place)) return [];
  const parquet = await openParquet(place, bug === "reads INT96 as nanoseconds" ? { int96: "nano" } : {});
  const reading = new FileReading(config, { ...add, partitionValues: partitionOf(add, bug) }, parquet.schema);
  const { toTable } = reading.plan();
  const deleted = await vectorOf(root, add, config, bug);
  const batches = [];
  let firstRow = 0;
  for await (let stored of parquet.read()) {
    const keep = deleted?.keepMask(firstRow, stored.rowCount);
    if (bug !== "restarts a vector in each row group") firstRow += stored.rowCount;
    if (bug === "matches columns by position") {
      const fields = stored.schema.fields.map((field, at) => ({
        ...field,
        name: config.fileSchema.fields[at]?.name ?? field.name,
      }));
      stored = { ...stored, schema: { fields } };
    }
    batches.push(toTable(keep ? filterBatch(stored, keep) : stored));
    if (bug === "reads one row group") break;
  }
  return batches;
}

const VALUE_BUGS = {
  "reads longs as doubles": (value) => (typeof value === "bigint" ? BigInt.asIntN(64, BigInt(Number(value))) : value),
  "reads empty text as NULL": (value) => (value === "" ? null : value),
  "reads an empty array as NULL": (value) => (Array.isArray(value) && value.length === 0 ? null : value),
  "strips a byte order mark": (value) => (typeof value === "string" ? value.replace(/^\ufeff/, "") : value),
};

function spoiled(batch, spoil) {
  const rows = batchToRows(batch).map((row) =>
    Object.fromEntries(Object.entries(row).map(([name, value]) => [name, spoil(value)])),
  );
  return batchFromRows(rows, batch.schema);
}

export function plantedReader(bug) {
  async function answer({ table, version, filter, output }) {
    let { config, files } = await stateOf(table, version, bug);
    if (bug === "ignores field ids" && config.mappingMode === "id") config = withMode(config, "name");
    const batches = [];
    for (const add of files)
      if (!isSkipped(add, filter, bug)) batches.push(...(await batchesOf(table, config, add, bug)));
    const given = VALUE_BUGS[bug] ? batches.map((batch) => spoiled(batch, VALUE_BUGS[bug])) : batches;
    writeFileSync(output, await toArrowBytes(Object.assign(given, { schema: config.schema })));
    return { can: ["rows"] };
  }
  return { name: bug, answer: (question) => answer(question).catch(({ message }) => ({ refused: message })) };
}

/** Each bug, and a feature under which a case must catch it. */
export const READER_BUGS = {
  log: ["ignores removes", "ignores removes with no dataChange", "a remove is for ever"],
  refusals: [
    "a later version means the latest",
    "stops at a gap",
    "skips a missing sidecar",
    "ignores reader features",
    "skips a missing file",
  ],
  timeTravel: ["version 0 means the latest"],
  checkpoint: ["reads one part of a checkpoint", "ignores sidecars", "keeps the checkpoint's metaData"],
  paths: ["does not follow absolute paths", "does not decode paths", "decodes paths twice", "takes a plus for a space"],
  partitions: [
    "takes partitions from the path",
    "unescapes partition values",
    "reads partition numbers as doubles",
    "cuts partition times to milliseconds",
  ],
  parquet: ["reads one row group", "reads INT96 as nanoseconds"],
  types: ["reads longs as doubles", "reads empty text as NULL", "strips a byte order mark"],
  nestedTypes: ["reads an empty array as NULL"],
  schema: ["matches columns by position"],
  columnMapping: ["ignores field ids"],
  deletionVectors: [
    "restarts a vector in each row group",
    "ignores inline vectors",
    "ignores vectors that are turned off",
    "ignores a vector's offset",
    "ignores a vector that it cannot read",
    "loses a checkpoint's vectors",
    "applies lines in order, by path",
  ],
  filters: [
    "takes bounds as exclusive",
    "compares bounds as text",
    "compares long bounds as doubles",
    "trusts the greatest time",
    "orders text by UTF-16",
    "forgets NaN",
    "skips a file with no statistics",
    "takes no count of NULLs for none",
    "skips by one side of OR",
  ],
};
