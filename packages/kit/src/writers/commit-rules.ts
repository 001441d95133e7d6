// The protocol's rules for one commit.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { childFields, type Field, type Row } from "@varve/columnar";
import { type AddFile, fileKey, type RemoveFile, ROW_TRACKING_DOMAIN, type TableConfig } from "@varve/delta-protocol";
import { physicalName } from "../model/schemas.ts";
import { type Json, logName } from "../model/table-maker.ts";
import { demand } from "./fault.ts";
import { checkStatistics } from "./statistics.ts";
import { CHANGE_TYPE, contentOf, fileAt, type WrittenCommit } from "./written-table.ts";

const REQUIRED: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  add: { path: "string", partitionValues: "object", size: "number", modificationTime: "number", dataChange: "boolean" },
  remove: { path: "string", dataChange: "boolean" },
  cdc: { path: "string", partitionValues: "object", size: "number", dataChange: "boolean" },
  metaData: {
    id: "string",
    format: "object",
    schemaString: "string",
    partitionColumns: "object",
    configuration: "object",
  },
  protocol: { minReaderVersion: "number", minWriterVersion: "number" },
};

function checkLines({ lines }: WrittenCommit): void {
  const seen = new Set<string>();
  for (const line of lines) {
    const [action, other] = Object.entries(line).filter(([, body]) => body !== null) as [string, Json][];
    demand(action && !other, "Each line of a commit must be one action.");
    const [kind, body] = action;
    for (const [name, type] of Object.entries(REQUIRED[kind] ?? {}))
      demand(typeof body[name] === type && body[name] !== null, `Every ${kind} needs ${name}, as a JSON ${type}.`);
    const key = `${kind} ${body.path ?? body.appId ?? body.domain ?? ""}`;
    demand(!seen.has(key), `The commit has more than one ${key}.`);
    seen.add(key);
    demand(!/[\s"<>\\^`{|}#?]|%(?![\da-f]{2})/i.test(String(body.path ?? "")), `The path ${body.path} is not a URI.`);
    for (const value of Object.values(body.partitionValues ?? {}))
      demand(value === null || typeof value === "string", "A partition value is text or null.");
  }
}

function checkDefinition({ config }: WrittenCommit, before: WrittenCommit | undefined): void {
  const { minReaderVersion, minWriterVersion, readerFeatures = [], writerFeatures = [] } = config.protocol;
  demand(minReaderVersion === 3 || readerFeatures.length === 0, "Only reader version 3 lists features.");
  demand(minReaderVersion < 3 || minWriterVersion === 7, "Reader version 3 needs writer version 7.");
  for (const feature of readerFeatures)
    demand(writerFeatures.includes(feature), `The reader feature ${feature} must be a writer feature too.`);
  const { configuration, schemaString } = config.metaData;
  const isOn = (property: string): boolean => /^(true|name|id)$/.test(configuration.get(`delta.${property}`) ?? "");
  const used = {
    timestampNtz: schemaString.includes('"timestamp_ntz"'),
    deletionVectors: isOn("enableDeletionVectors"),
    changeDataFeed: isOn("enableChangeDataFeed"),
    appendOnly: isOn("appendOnly"),
    columnMapping: isOn("columnMapping.mode"),
  };
  for (const feature of Object.keys(used) as (keyof typeof used)[])
    demand(
      !used[feature] || config.supports(feature),
      `The table uses ${feature}, but its protocol does not support that.`,
    );
  if (before === undefined) return;
  const old = before.config;
  demand(old.metaData.id === config.metaData.id, "The table's id has changed.");
  for (const [key, value] of old.metaData.configuration)
    demand(configuration.get(key) === value, `The property ${key} has changed.`);
  for (const feature of old.protocol.writerFeatures ?? [])
    demand(writerFeatures.includes(feature), `The feature ${feature} has been lost.`);
  demand(
    minReaderVersion >= old.protocol.minReaderVersion && minWriterVersion >= old.protocol.minWriterVersion,
    "The protocol has been lowered.",
  );
}

function checkMapping(fields: readonly Field[], stored: readonly Field[], path: string): void {
  for (const field of fields) {
    const own = stored.find(({ name }) => name === physicalName(field));
    const id = field.metadata?.get("delta.columnMapping.id");
    demand(
      own && (id === undefined || String(own.fieldId) === String(id)),
      `${path} must store ${field.name} under its physical name and its id.`,
    );
    if (field.type.kind !== "variant") checkMapping(childFields(field.type), childFields(own.type), path);
  }
}

function checkNestedIds(field: Field, stored: Field, path: string): void {
  const ids = field.metadata?.get("delta.columnMapping.nested.ids") ?? {};
  for (const [key, id] of Object.entries(ids)) {
    const part = key
      .slice(physicalName(field).length + 1)
      .split(".")
      .reduce<Field | undefined>((outer, step) => outer && childFields(outer.type)[Number(step === "value")], stored);
    demand(part?.fieldId === id, `${path} must store ${key} with the id ${id}.`);
  }
}

/** What a reader needs that has the files but not the log. */
function checkForOtherFormats(config: TableConfig, { path, stats }: AddFile, stored: readonly Field[]): void {
  const isForIceberg = config.icebergCompat !== undefined;
  if (!isForIceberg && !config.supports("materializePartitionColumns")) return;
  const names = stored.map(({ name }) => name);
  const due = config.partitionFields.map(physicalName);
  const among = isForIceberg ? names.slice(names.length - due.length) : names;
  demand(
    due.every((name) => among.includes(name)),
    `${path} must hold the partition columns${isForIceberg ? ", after the others" : ""}.`,
  );
  if (!isForIceberg) return;
  demand(JSON.parse(stats ?? "{}").numRecords !== undefined, `${path} needs numRecords.`);
  for (const field of config.schema.fields) checkNestedIds(field, stored[names.indexOf(physicalName(field))]!, path);
}

function checkTime(what: string, time: unknown): void {
  demand(
    time === undefined || Math.abs(Number(time) - Date.now()) < 86_400_000,
    `${what} must be the time in milliseconds, not ${time}.`,
  );
}

function checkFile(
  folder: string,
  file: Pick<AddFile, "path" | "size" | "partitionValues">,
  { config }: WrittenCommit,
): void {
  const { length } = fileAt(folder, file.path);
  demand(file.size === length, `${file.path} has ${length} bytes, but its size is ${file.size}.`);
  const [keys, due] = [[...file.partitionValues.keys()], config.partitionFields.map(physicalName)].map((names) =>
    names.sort().join(),
  );
  demand(keys === due, `${file.path} has partition values for [${keys}], but must for [${due}].`);
}

function checkRemove(remove: RemoveFile, before: WrittenCommit | undefined): void {
  const { path, size, partitionValues, dataChange, deletionTimestamp } = remove;
  const add = before?.files.get(fileKey(remove));
  demand(add, `A remove must repeat the path and the vector of a live file, and that of ${path} does not.`);
  demand(dataChange, `Removing ${path} changes rows, so its dataChange must be true.`);
  checkTime(`The deletionTimestamp of ${path}`, deletionTimestamp);
  const isSame =
    (size ?? add.size) === add.size && (partitionValues ?? add.partitionValues).size === add.partitionValues.size;
  demand(isSame, `The remove of ${path} has another size or other partition values than its add.`);
}

function checkChecksum(folder: string, version: number, { files }: WrittenCommit): void {
  const path = join(folder, logName(version, "crc"));
  if (!existsSync(path)) return;
  const { numFiles, tableSizeBytes } = JSON.parse(readFileSync(path, "utf8"));
  const bytes = [...files.values()].reduce((sum, { size }) => sum + size, 0);
  demand(
    numFiles === files.size && tableSizeBytes === bytes,
    `The checksum must count ${files.size} files of ${bytes} bytes.`,
  );
}

async function checkAdd(folder: string, add: AddFile, commit: WrittenCommit, isNew: boolean): Promise<void> {
  const { config } = commit;
  const content = await contentOf(folder, config, add);
  checkFile(folder, add, commit);
  if (isNew) checkTime(`The modificationTime of ${add.path}`, add.modificationTime);
  demand(add.dataChange, `${add.path} changes rows, so its dataChange must be true.`);
  demand(!add.deletionVector || config.isEnabled("deletionVectors"), "The table does not enable deletion vectors.");
  const isStored = ({ name }: Field): boolean => !config.partitionFields.some((field) => field.name === name);
  if (isNew && config.mappingMode !== "none")
    checkMapping(config.schema.fields.filter(isStored), content.stored.fields, add.path);
  if (isNew) checkForOtherFormats(config, add, content.stored.fields);
  checkStatistics(config, add, content);
}

function rowIdMark(commits: readonly WrittenCommit[]): number {
  const found = commits
    .flatMap(({ actions }) => actions)
    .findLast(({ domainMetadata }) => domainMetadata?.domain === ROW_TRACKING_DOMAIN);
  return JSON.parse(found?.domainMetadata?.configuration ?? "{}").rowIdHighWaterMark ?? -1;
}

function checkRowIds({ config, files }: WrittenCommit, all: readonly WrittenCommit[]): void {
  if (!config.supports("rowTracking")) return;
  const oldIds = new Map([...(all.at(-2)?.files.values() ?? [])].map(({ path, baseRowId }) => [path, baseRowId]));
  let next = 0;
  for (const { path, baseRowId, defaultRowCommitVersion, stats } of [...files.values()].sort(
    (a, b) => Number(a.baseRowId) - Number(b.baseRowId),
  )) {
    demand(
      baseRowId !== undefined && defaultRowCommitVersion !== undefined,
      `${path} needs baseRowId and defaultRowCommitVersion.`,
    );
    const isOwn = oldIds.has(path) ? oldIds.get(path) === baseRowId : baseRowId > rowIdMark(all.slice(0, -1));
    demand(isOwn, `${path} must keep its row ids, or if it is new, take them from above the high-water mark.`);
    demand(baseRowId >= next, `The row ids of ${path} are another file's too.`);
    next = Number(baseRowId) + (JSON.parse(stats ?? "{}").numRecords ?? 1);
  }
  const mark = rowIdMark(all);
  demand(mark >= next - 1, `The row ids reach ${next - 1}, but their high-water mark is ${mark}.`);
}

/** Judges the last of some commits. */
export async function checkCommit(folder: string, all: readonly WrittenCommit[]): Promise<void> {
  const [commit, before] = [all.at(-1)!, all.at(-2)];
  checkLines(commit);
  checkDefinition(commit, before);
  const oldPaths = new Set([...(before?.files.values() ?? [])].map(({ path }) => path));
  for (const { add, remove, cdc } of commit.actions) {
    if (add) await checkAdd(folder, add, commit, !oldPaths.has(add.path));
    if (remove) checkRemove(remove, before);
    if (cdc) checkFile(folder, cdc, commit);
  }
  demand(
    !commit.lines.some(({ cdc }) => (cdc as Json | undefined)?.dataChange),
    "The dataChange of a cdc must be false.",
  );
  checkChecksum(folder, all.length - 1, commit);
  checkRowIds(commit, all);
  if (commit.config.inCommitTimestampsFrom === undefined) return;
  const [time, last] = [commit, before].map(
    (own) => (own?.lines[0]?.commitInfo as Json | undefined)?.inCommitTimestamp as number | undefined,
  );
  demand(
    time !== undefined && time > (last ?? 0),
    "The commit must begin with a commitInfo whose inCommitTimestamp is later than the last.",
  );
}

/** The rows that a reader of the change feed is told have gone and come, by a commit's change files or else its data files. */
export async function changesOf(
  folder: string,
  { actions, config }: WrittenCommit,
  before: WrittenCommit | undefined,
): Promise<{ gone: Row[]; come: Row[] }> {
  const [gone, come]: [Row[], Row[]] = [[], []];
  const changeFiles = actions.flatMap(({ cdc }) => cdc ?? []);
  for (const file of changeFiles) {
    for (const { _change_type: type, ...row } of (await contentOf(folder, config, file, CHANGE_TYPE)).rows) {
      demand(/^(insert|delete|update_(pre|post)image)$/.test(String(type)), `${type} is no type of change.`);
      (type === "insert" || type === "update_postimage" ? come : gone).push(row);
    }
  }
  const removed = actions.flatMap(({ remove }) => (remove ? before!.files.get(fileKey(remove))! : []));
  const added = actions.flatMap(({ add }) => add ?? []);
  for (const [files, others, rows] of changeFiles.length > 0
    ? []
    : ([
        [removed, added, gone],
        [added, removed, come],
      ] as const)) {
    for (const file of files) {
      // A file whose vector changes reports only the difference.
      const twin = others.find(({ path }) => path === file.path);
      const [own, other] = [await contentOf(folder, config, file), twin && (await contentOf(folder, config, twin))];
      rows.push(
        ...own.rows.filter((row, at) => own.liveRows.includes(row) && !other?.liveRows.includes(other.rows[at]!)),
      );
    }
  }
  return { gone, come };
}
