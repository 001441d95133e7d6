// A writer that creates local Delta tables and appends to them, made of the pieces alone.
import { link, mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { checkNotNull, columnAt, conformBatch, countBits, groupRows, takeBatch } from "varve/columnar";
import {
  commitName,
  defineTable,
  encodePath,
  finishCommit,
  formatPartitionValue,
  formatStats,
  inCommitTimestampOf,
  partitionDirectory,
  ROW_TRACKING_DOMAIN,
  rowIdHighWaterMark,
  serializeActions,
  toDeltaSchema,
  toFileBatch,
} from "varve/delta-protocol";
import { bindPredicate, matchRows } from "varve/expressions";
import { openParquet, writeParquet } from "varve/parquet";
import { openVersion } from "./reader.mjs";

async function put(path, bytes) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, bytes, { flush: true });
}

function checkRules(config, batch) {
  config.checkWritable();
  if (config.identityColumns.length > 0) throw new Error("This writer does not fill identity columns.");
  if (config.lengthLimits.some(({ path }) => path.length > 1))
    throw new Error("This writer does not check nested lengths.");
  checkNotNull(batch);
  const quoted = (name) => `\`${name.replaceAll("`", "``")}\``;
  const rules = [
    ...config.lengthLimits.map(({ path, length }) => `coalesce(length(${quoted(path[0])}), 0) <= ${length}`),
    ...[...config.constraints, ...config.invariants].map(({ expression }) => expression),
    ...config.generatedColumns.map(({ column, expression }) => `${quoted(column)} <=> (${expression})`),
  ];
  for (const rule of rules) {
    if (countBits(matchRows(bindPredicate(rule, config.schema), batch), batch.rowCount) < batch.rowCount)
      throw new Error(`A row breaks the rule ${rule}.`);
  }
}

/** Writes a file for each partition, and gives their `add` actions. */
async function writeFiles(root, config, given) {
  const batch = conformBatch(given, config.schema);
  checkRules(config, batch);
  const keys = config.partitionFields.map(({ name }) => columnAt(batch, [name]));
  const actions = [];
  for (const rows of keys.length > 0 ? groupRows(keys) : [undefined]) {
    const partitionValues = new Map(
      config.partitionFields.map((field, at) => [
        config.physicalPath([field.name])[0],
        formatPartitionValue(field, keys[at], rows[0]),
      ]),
    );
    const path = `${partitionDirectory(partitionValues)}${crypto.randomUUID()}.parquet`;
    const bytes = await writeParquet(toFileBatch(config, rows ? takeBatch(batch, rows) : batch));
    await put(join(root, path), bytes);
    const file = await openParquet(bytes);
    const stats = formatStats(config, file.rowCount, (column) => file.rowGroupBounds(column));
    const [size, modificationTime] = [bytes.length, Date.now()];
    actions.push({ add: { path: encodePath(path), partitionValues, size, modificationTime, dataChange: true, stats } });
  }
  return actions;
}

/** A link fails if its name is taken, so of two writers only one gets a version. The other throws. */
async function commit(root, attempt) {
  const txnId = crypto.randomUUID();
  const { version, actions } = finishCommit({ ...attempt, txnId, now: Date.now() });
  const staged = join(root, "_delta_log", `.${txnId}.tmp`);
  await put(staged, serializeActions(actions));
  await link(staged, join(root, "_delta_log", commitName(version))).finally(() => rm(staged));
}

export async function create(root, batch, { partitionBy, properties } = {}) {
  const definition = { schema: toDeltaSchema(batch.schema), partitionBy, properties };
  const { config, actions } = defineTable(definition, { newId: () => crypto.randomUUID() });
  // Version 0 of an old table may have been cleaned up, so its name alone would not tell.
  if (await mkdir(join(root, "_delta_log"), { recursive: true }).then((made) => made === undefined))
    throw new Error(`There is already a log in ${root}.`);
  await commit(root, { version: 0, actions: [...actions, ...(await writeFiles(root, config, batch))] });
}

export async function append(root, batch) {
  const { version, config, tail, base } = await openVersion(root);
  await commit(root, {
    version: version + 1,
    config,
    actions: await writeFiles(root, config, batch),
    previousTimestamp: inCommitTimestampOf(tail.commits().at(-1)?.actions ?? []),
    rowIdHighWaterMark: rowIdHighWaterMark(tail.domains(base).get(ROW_TRACKING_DOMAIN)),
  });
}
