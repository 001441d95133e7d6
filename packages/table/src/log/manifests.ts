// Symlink manifests: for each partition, a list of its data files, by which Athena, Presto and Redshift read a table.
import { VarveError } from "@varve/base";
import { encodeUtf8 } from "@varve/columnar";
import {
  type Action,
  canonicalPath,
  decodePath,
  MANIFEST_PROPERTY,
  type PartitionValues,
  type TableConfig,
} from "@varve/delta-protocol";
import { absoluteUrl, type TableContext } from "../context.ts";
import { collect, mapAhead } from "../support/streams.ts";
import { liveFiles } from "./live-files.ts";
import type { TableState } from "./state.ts";
import type { TableLog } from "./table-log.ts";

const FOLDER = "_symlink_format_manifest/";
const NAME = "manifest";

/** Hive's escapes alone, unlike the table's own folders: these names must be the ones that Spark writes. */
function escaped(text: string): string {
  return text.replace(
    /[^ -~\u0080-\uffff]|["#%'*/:=?\\{[\]^]/g,
    (found) => `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );
}

function folderOf(config: TableConfig, partitionValues: PartitionValues): string {
  const values = config.withPartitionKeys({ partitionValues }).partitionValues;
  const step = (name: string): string =>
    `${escaped(name)}=${escaped(values.get(name) || "__HIVE_DEFAULT_PARTITION__")}/`;
  return config.partitionFields.map(({ name }) => step(name)).join("");
}

/** A file as Hadoop prints its path: absolute, and not percent-encoded. */
function lineOf(context: TableContext, path: string): string {
  const absolute = canonicalPath(absoluteUrl(context, path));
  return `${absolute.startsWith("/") ? "file:" : ""}${decodePath(absolute)}\n`;
}

async function storedFolders({ store, root }: TableContext): Promise<string[]> {
  const folders: string[] = [];
  for await (const page of store.list?.(root + FOLDER) ?? [])
    for (const { key } of page)
      if (key.endsWith(`/${NAME}`)) folders.push(key.slice((root + FOLDER).length, -NAME.length));
  return folders;
}

export async function hasManifests({ store, root }: TableContext): Promise<boolean> {
  for await (const page of store.list?.(root + FOLDER) ?? []) if (page.length > 0) return true;
  return false;
}

/** The partitions whose files a commit changes; undefined if all the manifests are due. */
function touchedFolders(config: TableConfig, actions: readonly Action[]): Set<string> | undefined {
  const folders = new Set<string>();
  for (const { add, remove, metaData } of actions) {
    const file = add ?? remove;
    if (metaData || (file && (file.partitionValues?.size ?? 0) < config.partitionFields.length)) return undefined;
    if (file) folders.add(folderOf(config, file.partitionValues ?? new Map()));
  }
  return folders;
}

function cannotList(what: string, remedy: string): VarveError {
  const message = `A symlink manifest cannot express ${what}, so its readers would get wrong rows. ${remedy}.`;
  return new VarveError("UNSUPPORTED_FEATURE", message, { feature: what });
}

/** The text of each manifest, which is empty where a partition has no files left. */
async function manifestsOf(state: TableState, only: ReadonlySet<string> | undefined): Promise<Map<string, string>> {
  const { context, config } = state;
  const folders = only ?? [...(await storedFolders(context)), ""];
  const texts = new Map([...folders].map((folder) => [folder, ""]));
  for await (const files of liveFiles(state, { fields: ["size", "partitionValues", "deletionVector"] })) {
    for (const { path, partitionValues, deletionVector } of files.adds()) {
      if (deletionVector) throw cannotList("deletion vectors", "Run optimize with purge first");
      const folder = folderOf(config, partitionValues);
      if (!only || only.has(folder)) texts.set(folder, (texts.get(folder) ?? "") + lineOf(context, path));
    }
  }
  return texts;
}

async function storeManifest({ context, config }: TableState, folder: string, text: string): Promise<void> {
  const { store } = context;
  const prefix = context.root + FOLDER + folder;
  // On local disk Hadoop keeps a hidden checksum beside each file, and will not read a file that differs from it.
  if (store.url === "file://") await store.delete([`${prefix}.${NAME}.crc`]);
  const staysWhenEmpty = folder === "" && config.partitionFields.length === 0;
  if (text !== "" || staysWhenEmpty) await store.put(prefix + NAME, encodeUtf8(text));
  else await store.delete([prefix + NAME]);
}

async function storeManifests(state: TableState, texts: Iterable<[string, string]>): Promise<void> {
  await collect(
    mapAhead(texts, { width: 16, signal: undefined }, ([folder, text]) => storeManifest(state, folder, text)),
  );
}

/** Writes every manifest of a version, and deletes those of partitions that are gone. */
export async function generateManifests(state: TableState): Promise<void> {
  if (state.config.mappingMode !== "none") throw cannotList("mapped columns", "Drop the feature columnMapping first");
  await storeManifests(state, await manifestsOf(state, undefined));
}

/** Brings the manifests up to a commit, if the table asks for them. It takes no signal: stale ones give wrong rows. */
export async function updateManifests(log: TableLog, committed: TableState): Promise<void> {
  if (!committed.config.property(MANIFEST_PROPERTY)) return;
  const touched = touchedFolders(committed.config, await committed.commitActions(undefined));
  if (touched?.size === 0) return;
  const only = touched && (await hasManifests(log.context)) ? touched : undefined;
  const written = new Map<string, string>();
  // A later commit's manifest may land before this one's, so each write is followed by a look for later commits.
  for (let state = committed; state.config.property(MANIFEST_PROPERTY); ) {
    const due = [...(await manifestsOf(state, only))].filter(([folder, text]) => written.get(folder) !== text);
    if (due.length === 0) return;
    await storeManifests(state, due);
    for (const [folder, text] of due) written.set(folder, text);
    const latest = await log.latest(undefined);
    if (latest.version === state.version) return;
    state = latest;
  }
}
