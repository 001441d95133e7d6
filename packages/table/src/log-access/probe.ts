// Finds a log's files in a store that cannot list, such as a web server, by asking for one name after another.
import { settleAll, VarveError } from "@varve/base";
import {
  checkpointName,
  commitName,
  LAST_CHECKPOINT,
  type ListedFile,
  parseLastCheckpoint,
  versionPrefix,
} from "@varve/delta-protocol";
import { type LogFolder, readLogFileIfPresent, statLogFile } from "./log-folder.ts";

type Signal = AbortSignal | undefined;

const MAX_PROBES = 16;
/** These find 14 commits, which is more than usually follow a checkpoint. */
const ROUNDS_BEFORE_DOUBT = 3;

/** Asks for a commit that no table has, since a host that claims to have every one would be asked for ever. */
async function refuseCatchAll(folder: LogFolder, signal: Signal): Promise<void> {
  if (!(await statLogFile(folder, commitName(Number.MAX_SAFE_INTEGER), signal))) return;
  const { location } = folder;
  const message =
    `The server of ${location} answers every path with success, even for files that cannot exist, so no Delta log can be found there. ` +
    "Check the URL, or have the server answer 404 for a missing file rather than with a default page.";
  throw new VarveError("STORAGE_FAILED", message, { location });
}

/** The commits that exist from a version on, in one direction, up to the first that does not. */
async function probeCommits(folder: LogFolder, from: number, step: 1 | -1, signal: Signal): Promise<ListedFile[]> {
  const found: ListedFile[] = [];
  for (let round = 0; ; round++) {
    const width = Math.min(MAX_PROBES, 2 ** (round + 1));
    if (round === ROUNDS_BEFORE_DOUBT) await refuseCatchAll(folder, signal);
    const versions = Array.from({ length: width }, (_, index) => from + (found.length + index) * step);
    const files = await settleAll(
      versions.map((version) => (version < 0 ? undefined : statLogFile(folder, commitName(version), signal))),
    );
    const gap = files.indexOf(undefined);
    found.push(...files.slice(0, gap < 0 ? width : gap).filter((file) => file !== undefined));
    if (gap >= 0) return found;
  }
}

async function probeCheckpoint(
  folder: LogFolder,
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
  return (await settleAll(names.map((name) => statLogFile(folder, name, signal)))).filter((file) => file !== undefined);
}

/** What a listing would show, as far as `_last_checkpoint` and asking for one name after another can tell. */
export async function probeLog(folder: LogFolder, from: number, signal: Signal): Promise<ListedFile[]> {
  const bytes = await readLogFileIfPresent(folder, LAST_CHECKPOINT, signal);
  const hint = bytes && parseLastCheckpoint(bytes);
  if (!bytes || !hint || hint.version < from) return probeCommits(folder, from, 1, signal);
  const found = await settleAll([
    probeCheckpoint(folder, bytes, hint.version, hint.parts, signal),
    probeCommits(folder, hint.version + 1, 1, signal),
    from < hint.version
      ? probeCommits(folder, hint.version, -1, signal)
      : statLogFile(folder, commitName(from), signal).then((file) => (file ? [file] : [])),
  ]);
  return found.flat();
}
