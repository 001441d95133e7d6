import { commitName, type KnownLog, type ListedFile, type LogSource, versionPrefix } from "@varve/delta-protocol";
import { type LogFolder, listed, logKey, readCheckpointHint, statLogFile } from "./log-folder.ts";
import { probeLog } from "./probe.ts";

type Signal = AbortSignal | undefined;

/** Past this many new commits, starting again from the newest checkpoint is quicker than reading each. */
export const MAX_NEW_COMMITS = 64;
const DAY = 86_400_000;
/** How far the clocks of two writers are taken to differ. */
const CLOCK_SLACK = 60_000;

/** Commits as files in `_delta_log`. */
export class FileSource implements LogSource {
  readonly #folder: LogFolder;

  constructor(folder: LogFolder) {
    this.#folder = folder;
  }

  async list(from: number, signal: Signal): Promise<ListedFile[]> {
    const folder = this.#folder;
    const { store } = folder;
    if (store.list === undefined) return probeLog(folder, from, signal);
    const files: ListedFile[] = [];
    const after = from > 0 ? logKey(folder, versionPrefix(from)) : undefined;
    for await (const page of store.list(logKey(folder, ""), { after, shallow: true, signal })) {
      for (const info of page) files.push(listed(folder, info));
    }
    return files;
  }

  /** Listing a local folder reads all of it, whereas asking for the next commits by name costs the same at any age. */
  async listNew(
    { version, checkpointVersion, checkedAt }: KnownLog,
    signal: Signal,
  ): Promise<ListedFile[] | undefined> {
    if (this.#folder.isRemote || this.#mayHaveBeenCleanedSince(checkedAt)) return this.list(version, signal);
    const files: ListedFile[] = [];
    const statAfterLast = (steps: number): Promise<ListedFile | undefined> =>
      this.stat(version + files.length + steps, signal);
    for (let next = await statAfterLast(1); next; next = await statAfterLast(1)) {
      if (files.push(next) > MAX_NEW_COMMITS) return undefined;
    }
    const hasGap = (await statAfterLast(2)) !== undefined;
    if (hasGap) return undefined;
    // Every MAX_NEW_COMMITS versions, see whether another writer has made a newer checkpoint to start from.
    const lap = (at: number): number => Math.floor((at - checkpointVersion) / MAX_NEW_COMMITS);
    if (
      lap(version + files.length) > lap(version) &&
      ((await readCheckpointHint(this.#folder, signal)) ?? -1) > checkpointVersion
    )
      return undefined;
    // Asked last, so that it shows if the log was cleaned up or the table replaced in the meantime.
    const own = await this.stat(version, signal);
    return own && [own, ...files];
  }

  stat(version: number, signal: Signal): Promise<ListedFile | undefined> {
    return statLogFile(this.#folder, commitName(version), signal);
  }

  read(version: number, signal: Signal): Promise<Uint8Array> {
    return this.#folder.store.get(logKey(this.#folder, commitName(version)), { signal });
  }

  nameOf(version: number): string {
    return commitName(version);
  }

  /**
   * Log cleanup deletes only commits from before a midnight, but in no fixed order. If a midnight has passed, a missing
   * name may be a hole that cleanup left rather than the end of the log, and only a listing can tell.
   */
  #mayHaveBeenCleanedSince(time: number): boolean {
    const now = this.#folder.environment.now();
    return Math.floor((time - CLOCK_SLACK) / DAY) !== Math.floor((now + CLOCK_SLACK) / DAY);
  }
}
