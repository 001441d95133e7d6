import { checkOptions, VarveError } from "@varve/base";
import { corruptLog } from "../errors.ts";
import { commitName, type ListedFile, type LogFile, logFiles } from "./names.ts";

/** A complete checkpoint. Any one of them may be V2, and so refer to sidecars. */
export interface Checkpoint {
  readonly version: number;
  readonly files: readonly LogFile[];
}

/** The files that make up one version of a table. */
export interface LogSegment {
  readonly version: number;
  readonly checkpoint: Checkpoint | undefined;
  /** The commits and compacted logs after the checkpoint, oldest first. */
  readonly commits: readonly LogFile[];
  /** The commit of `version` itself, even where a checkpoint or a compacted log covers it. */
  readonly lastCommit: LogFile | undefined;
  /** The newest version checksum from the checkpoint's version up to `version`. */
  readonly checksum: LogFile | undefined;
}

export interface SegmentOptions {
  /** Default: the latest. */
  readonly version?: number | undefined;
  /** Whether compacted logs may stand in for commits; check each with `isReconciled`. Default false. */
  readonly compacted?: boolean | undefined;
}

/** The checkpoints with no part missing or empty, newest first. Within a version, fewer files come first. */
export function completeCheckpoints(files: readonly LogFile[]): Checkpoint[] {
  const groups = new Map<string, LogFile[]>();
  for (const file of files) {
    if (file.kind !== "checkpoint" || file.size === 0) continue;
    const key = file.part === undefined ? file.name : `${file.version}/${file.part.count}`;
    const group = groups.get(key);
    if (group === undefined) groups.set(key, [file]);
    else group.push(file);
  }
  return [...groups.values()]
    .filter((group) => group.length === (group[0]!.part?.count ?? 1))
    .map((group) => ({ version: group[0]!.version, files: group }))
    .sort((a, b) => b.version - a.version || a.files.length - b.files.length);
}

function commitsByVersion(files: readonly LogFile[]): Map<number, LogFile> {
  return new Map(files.filter((file) => file.kind === "commit").map((file) => [file.version, file]));
}

function missingCommit(version: number): VarveError {
  return corruptLog(`its versions are not contiguous, as ${commitName(version)} is missing`, { missing: version });
}

/** The commits after a version that the caller already has, in order and checked for gaps. */
export function commitsAfter(listing: Iterable<ListedFile>, version: number): LogFile[] {
  const commits = logFiles(listing).filter((file) => file.kind === "commit" && file.version > version);
  for (const [index, commit] of commits.entries()) {
    if (commit.version !== version + 1 + index) throw missingCommit(version + 1 + index);
  }
  return commits;
}

/** The first version that a listing of the whole log can rebuild, with all later ones. */
export function earliestVersion(listing: Iterable<ListedFile>): number | undefined {
  const files = logFiles(listing);
  const commits = commitsByVersion(files);
  const checkpoints = completeCheckpoints(files);
  let first = Math.max([...commits.keys()].at(-1) ?? -1, checkpoints[0]?.version ?? -1) + 1;
  if (first === 0) return undefined;
  while (commits.has(first - 1)) first--;
  return first === 0 ? 0 : checkpoints.findLast(({ version }) => version >= first - 1)?.version;
}

/**
 * The ways to build a version, best first: from the newest checkpoint, then from each older one in case that is
 * unreadable, and last from commits alone. There is at least one, or the first step throws.
 * A listing that starts at `_last_checkpoint` serves too; if it fails, try the whole listing.
 * @throws {VarveError} TABLE_NOT_FOUND, VERSION_NOT_FOUND, or CORRUPT_DATA for a gap.
 */
export function* logSegments(listing: Iterable<ListedFile>, options: SegmentOptions = {}): Generator<LogSegment, void> {
  checkOptions("logSegments", options, ["version", "compacted"]);
  const files = logFiles(listing);
  const commits = commitsByVersion(files);
  const checkpoints = completeCheckpoints(files);
  const latest = Math.max([...commits.keys()].at(-1) ?? -1, checkpoints[0]?.version ?? -1);
  if (latest < 0) {
    throw new VarveError("TABLE_NOT_FOUND", "There is no Delta table here: _delta_log has no commit or checkpoint.");
  }
  const version = options.version ?? latest;
  if (!Number.isInteger(version) || version < 0 || version > latest) {
    const message = `Version ${version} does not exist; choose a whole number from 0 to ${latest}.`;
    throw new VarveError("VERSION_NOT_FOUND", message, { version, latest });
  }
  let missing = version;
  while (commits.has(missing)) missing--;
  const starts: (Checkpoint | undefined)[] = checkpoints.filter((c) => c.version <= version && c.version >= missing);
  if (missing < 0) starts.push(undefined);
  if (starts.length === 0) {
    const earliest = earliestVersion(files);
    if (earliest === undefined || earliest < version) throw missingCommit(missing);
    const message = `Version ${version} can no longer be rebuilt from the log; choose ${earliest} to ${latest}.`;
    throw new VarveError("VERSION_NOT_FOUND", message, { version, earliest, latest });
  }
  // Files are in name order, so the longest range from each version is the one that stays.
  const usable = (file: LogFile): boolean => file.kind === "compacted" && file.size > 0 && file.version <= version;
  const compacted = new Map(files.filter(usable).map((file) => [file.firstVersion, file]));
  if (!options.compacted) compacted.clear();
  const checksum = files.findLast((file) => file.kind === "checksum" && file.version <= version);
  for (const checkpoint of starts) {
    const base = checkpoint?.version ?? -1;
    const tail: LogFile[] = [];
    for (let next = base + 1; next <= version; next = tail.at(-1)!.version + 1) {
      tail.push(compacted.get(next) ?? commits.get(next)!);
    }
    yield {
      version,
      checkpoint,
      commits: tail,
      lastCommit: commits.get(version),
      checksum: checksum !== undefined && checksum.version >= base ? checksum : undefined,
    };
  }
}

/** The best of `logSegments`. */
export function logSegment(listing: Iterable<ListedFile>, options: SegmentOptions = {}): LogSegment {
  const [best] = logSegments(listing, options);
  return best!;
}
