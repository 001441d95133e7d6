import { hasCode, VarveError } from "@varve/columnar";
import {
  type Action,
  checkpointName,
  commitName,
  LAST_CHECKPOINT,
  type ListedFile,
  LOG_DIRECTORY,
  parseActions,
  parseLastCheckpoint,
  versionPrefix,
} from "@varve/delta-protocol";
import type { ObjectInfo } from "@varve/storage";
import type { TableContext } from "../context.ts";
import { settleAll } from "../support/streams.ts";

type Signal = AbortSignal | undefined;

/** The key of a file whose name is relative to `_delta_log/`. */
export function logKey(context: TableContext, name: string): string {
  return `${context.root}${LOG_DIRECTORY}/${name}`;
}

/**
 * On local disk Spark keeps a hidden checksum beside each file, and will not read a file that differs from it.
 * So that goes before a file of the log is replaced.
 */
export async function prepareToReplace(context: TableContext, name: string, signal: Signal): Promise<void> {
  if (context.store.url === "file://") await context.store.delete([logKey(context, `.${name}.crc`)], { signal });
}

export function listed(context: TableContext, { key, size, modifiedAt, tag }: ObjectInfo): ListedFile {
  return { name: key.slice(logKey(context, "").length), size, modifiedAt, tag };
}

/** A web server need not say when a file was written, and its time is then 0. */
export function hasTime(context: TableContext, { modifiedAt }: Pick<ListedFile, "modifiedAt">): boolean {
  return modifiedAt !== 0 || !context.isRemote;
}

export async function statLogFile(
  context: TableContext,
  name: string,
  signal: Signal,
): Promise<ListedFile | undefined> {
  const info = await context.store.head(logKey(context, name), { signal });
  return info && listed(context, info);
}

export async function readLogFileIfPresent(
  context: TableContext,
  name: string,
  signal: Signal,
): Promise<Uint8Array | undefined> {
  try {
    return await context.store.get(logKey(context, name), { signal });
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return undefined;
    throw error;
  }
}

/** Reads a commit, a compacted log or a JSON checkpoint. */
export async function readActions(context: TableContext, name: string, signal: Signal): Promise<Action[]> {
  return parseActions(await context.store.get(logKey(context, name), { signal }), name);
}

export async function readCheckpointHint(context: TableContext, signal: Signal): Promise<number | undefined> {
  const bytes = await readLogFileIfPresent(context, LAST_CHECKPOINT, signal);
  return bytes && parseLastCheckpoint(bytes)?.version;
}

const MAX_PROBES = 16;
/** These find 14 commits, which is more than usually follow a checkpoint. */
const ROUNDS_BEFORE_DOUBT = 3;

/** Asks for a commit that no table has, since a host that claims to have every one would be asked for ever. */
async function refuseCatchAll(context: TableContext, signal: Signal): Promise<void> {
  if (!(await statLogFile(context, commitName(Number.MAX_SAFE_INTEGER), signal))) return;
  const { location } = context;
  const message =
    `The server of ${location} answers every path with success, even for files that cannot exist, so no Delta log can be found there. ` +
    "Check the URL, or have the server answer 404 for a missing file rather than with a default page.";
  throw new VarveError("STORAGE_FAILED", message, { location });
}

/** The commits that exist from a version on, in one direction, up to the first that does not. */
async function probeCommits(context: TableContext, from: number, step: 1 | -1, signal: Signal): Promise<ListedFile[]> {
  const found: ListedFile[] = [];
  for (let round = 0; ; round++) {
    const width = Math.min(MAX_PROBES, 2 ** (round + 1));
    if (round === ROUNDS_BEFORE_DOUBT) await refuseCatchAll(context, signal);
    const versions = Array.from({ length: width }, (_, index) => from + (found.length + index) * step);
    const files = await settleAll(
      versions.map((version) => (version < 0 ? undefined : statLogFile(context, commitName(version), signal))),
    );
    const gap = files.indexOf(undefined);
    found.push(...files.slice(0, gap < 0 ? width : gap).filter((file) => file !== undefined));
    if (gap >= 0) return found;
  }
}

async function probeCheckpoint(
  context: TableContext,
  bytes: Uint8Array,
  version: number,
  parts: number | undefined,
  signal: Signal,
): Promise<ListedFile[]> {
  const pad = (value: number): string => String(value).padStart(10, "0");
  // A V2 checkpoint's name holds a UUID, which only the hint can tell.
  const named = new RegExp(`${versionPrefix(version)}\\.checkpoint\\.[\\da-f-]{36}\\.(json|parquet)`).exec(
    new TextDecoder().decode(bytes),
  );
  const names = parts
    ? Array.from(
        { length: Math.min(parts, 10_000) },
        (_, index) => `${versionPrefix(version)}.checkpoint.${pad(index + 1)}.${pad(parts)}.parquet`,
      )
    : [named?.[0] ?? checkpointName(version)];
  return (await settleAll(names.map((name) => statLogFile(context, name, signal)))).filter(
    (file) => file !== undefined,
  );
}

/** What a listing would show, as far as `_last_checkpoint` and asking for one name after another can tell. */
async function probeLog(context: TableContext, from: number, signal: Signal): Promise<ListedFile[]> {
  const bytes = await readLogFileIfPresent(context, LAST_CHECKPOINT, signal);
  const hint = bytes && parseLastCheckpoint(bytes);
  if (!bytes || !hint || hint.version < from) return probeCommits(context, from, 1, signal);
  const found = await settleAll([
    probeCheckpoint(context, bytes, hint.version, hint.parts, signal),
    probeCommits(context, hint.version + 1, 1, signal),
    from < hint.version
      ? probeCommits(context, hint.version, -1, signal)
      : statLogFile(context, commitName(from), signal).then((file) => (file ? [file] : [])),
  ]);
  return found.flat();
}

/** The log's files from a version on; all of them by default. */
export async function listLog(context: TableContext, from: number, signal: Signal): Promise<ListedFile[]> {
  const { store } = context;
  if (store.list === undefined) return probeLog(context, from, signal);
  const files: ListedFile[] = [];
  const after = from > 0 ? logKey(context, versionPrefix(from)) : undefined;
  for await (const page of store.list(logKey(context, ""), { after, shallow: true, signal })) {
    for (const info of page) files.push(listed(context, info));
  }
  return files;
}

/** Works from a listing of the whole log, and starts again if a cleanup took some of its files meanwhile. */
export async function withListing<Result>(
  context: TableContext,
  signal: Signal,
  work: (listing: readonly ListedFile[]) => Promise<Result>,
): Promise<Result> {
  let listing = await listLog(context, 0, signal);
  for (;;) {
    try {
      return await work(listing);
    } catch (error) {
      if (!hasCode(error, "NOT_FOUND", "VERSION_NOT_FOUND")) throw error;
      const before = listing;
      listing = await listLog(context, 0, signal);
      const left = new Set(listing.map(({ name }) => name));
      if (before.every(({ name }) => left.has(name))) throw error;
    }
  }
}
