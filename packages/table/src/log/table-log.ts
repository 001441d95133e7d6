import { hasCode } from "@varve/base";
import {
  type Commit,
  commitsAfter,
  completeCheckpoints,
  type ListedFile,
  logFiles,
  mayBeCut,
} from "@varve/delta-protocol";
import type { TableContext } from "../context.ts";
import { MAX_NEW_COMMITS } from "../log-access/file-source.ts";
import { hasTime } from "../log-access/log-folder.ts";
import { isUnreadable } from "./checkpoint-reader.ts";
import { checkCommit } from "./commit-check.ts";
import { readCommit, readCommits } from "./commits.ts";
import { TableState } from "./state.ts";

type Signal = AbortSignal | undefined;

const MAX_REMEMBERED_COMMITS = 256;
const MAX_REMEMBERED_ACTIONS = 1000;
/** For this long after a remote refresh, a commit needs no other: log cleanup takes only files that are a day old. */
const FRESH_MILLISECONDS = 5000;
/** Two writes this far apart have different times in any store. */
const TIME_RESOLUTION = 2000;

/** A table's log as one handle knows it, kept up to date at a cost that does not grow with its history. */
export class TableLog {
  readonly context: TableContext;
  #latest: TableState | undefined;
  #pinned: TableState | undefined;
  #refreshedAt = Number.NaN;
  #isQuiet = true;
  #watched: { readonly version: number; readonly since: number; readonly isSettled?: boolean } | undefined;
  readonly #recent = new Map<number, Commit>();

  constructor(context: TableContext) {
    this.context = context;
  }

  /**
   * A guess at what `latest` will give, for starting work while it asks. There is one only where asking costs a round
   * trip, and the last answer brought nothing new.
   */
  get likelyLatest(): TableState | undefined {
    return this.context.isRemote && this.#isQuiet ? this.#latest : undefined;
  }

  /** The version that is the latest at some moment after this call. */
  async latest(signal: Signal): Promise<TableState> {
    signal?.throwIfAborted();
    const startedAt = this.context.environment.now();
    const known = this.#latest;
    const listing = known && (await this.#canRecognize(known)) ? await this.#listFrom(known, signal) : undefined;
    let state = known && listing && (await this.#advance(known, listing, signal));
    if (state) {
      this.adopt(state);
    } else {
      state = await TableState.load(this.context, { signal });
      this.#recent.clear();
      if (known && state.replaces(known)) this.context.cache?.clear();
      this.#watched = this.#pinned = undefined;
      this.#latest = state;
    }
    this.#refreshedAt = startedAt;
    this.#isQuiet = known === undefined || known === state;
    return state;
  }

  /** The latest version, or undefined where there is no table. */
  async latestIfAny(signal: Signal): Promise<TableState | undefined> {
    try {
      return await this.latest(signal);
    } catch (error) {
      if (hasCode(error, "TABLE_NOT_FOUND")) return undefined;
      throw error;
    }
  }

  at(version: number, signal: Signal): Promise<TableState> {
    return TableState.load(this.context, { version, signal });
  }

  /** As `at`, for a version that is asked for again and again, as by the pages of a scan. It asks the store only once. */
  async pinned(version: number, signal: Signal): Promise<TableState> {
    const known = [this.#latest, this.#pinned].find((state) => state?.version === version);
    this.#pinned = known ?? (await this.at(version, signal));
    return this.#pinned;
  }

  /** Whether a commit can follow this state without asking the store first. */
  isFresh(state: TableState): boolean {
    const age = this.context.environment.now() - this.#refreshedAt;
    return this.context.isRemote && state === this.#latest && Math.abs(age) < FRESH_MILLISECONDS;
  }

  /** Takes a state that a commit or a checkpoint has made, unless a later one is known. */
  adopt(state: TableState, commit?: Commit): void {
    const known = this.#latest;
    const order = known ? state.version - known.version || state.checkpointVersion - known.checkpointVersion : 1;
    if (order > 0) this.#latest = state;
    if (commit) this.#remember(commit);
  }

  /** One commit. Throws NOT_FOUND if log cleanup has taken it. */
  async commit(version: number, signal: Signal): Promise<Commit> {
    const known = this.#recent.get(version);
    if (known) return known;
    const commit = { version, actions: await readCommit(this.context, version, signal) };
    if (mayBeCut(commit.actions)) await checkCommit(this.context, commit, signal);
    return commit;
  }

  #remember(commit: Commit): void {
    if (commit.actions.length <= MAX_REMEMBERED_ACTIONS) this.#recent.set(commit.version, commit);
    if (this.#recent.size > MAX_REMEMBERED_COMMITS) this.#recent.delete(this.#recent.keys().next().value!);
  }

  /** Without its commit's time, a version cannot be told from that of another table put in the same place. */
  async #canRecognize(known: TableState): Promise<boolean> {
    const file = await known.commitFile;
    return file !== undefined && hasTime(this.context, file);
  }

  /** The log's files from a known version on; undefined when the table had better be loaded afresh. */
  #listFrom({ version, checkpointVersion }: TableState, signal: Signal): Promise<ListedFile[] | undefined> {
    const { logSource } = this.context;
    const known = { version, checkpointVersion, checkedAt: this.#refreshedAt };
    return logSource.listNew ? logSource.listNew(known, signal) : logSource.list(version, signal);
  }

  /**
   * Remote stores give times in whole seconds, so a table that is made again at once can have a commit of the same name,
   * size and time. The store's tag tells them apart. Without one, the commit is read again until that second is past.
   */
  async #isSameCommit(known: TableState, before: ListedFile, now: ListedFile, signal: Signal): Promise<boolean> {
    const { context } = this;
    if (!context.isRemote) return true;
    if (before.tag !== undefined && now.tag !== undefined) return before.tag === now.tag;
    const askedAt = context.environment.now();
    const watch = this.#watched?.version === known.version ? this.#watched : { version: known.version, since: askedAt };
    if (watch.isSettled) return true;
    const actions = await readCommit(context, known.version, signal);
    if (!known.isMadeBy(actions)) return false;
    this.#watched = { ...watch, isSettled: askedAt - watch.since > TIME_RESOLUTION };
    return true;
  }

  async #advance(known: TableState, listing: readonly ListedFile[], signal: Signal): Promise<TableState | undefined> {
    const { context } = this;
    const before = await known.commitFile;
    const now = listing.find(({ name }) => name === before?.name);
    // A listing and a HEAD of one remote object may differ in the fraction of a second.
    const tolerance = context.isRemote ? 999 : 0;
    if (!before || !now || before.size !== now.size || Math.abs(before.modifiedAt - now.modifiedAt) > tolerance)
      return undefined;
    try {
      if (!(await this.#isSameCommit(known, before, now, signal))) return undefined;
      if (listing.length === 1) return known;
      const [newest] = completeCheckpoints(logFiles(listing));
      if (newest && newest.version - known.checkpointVersion > MAX_NEW_COMMITS)
        return await TableState.load(context, { listing, signal });
      const files = commitsAfter(listing, known.version);
      let state = known;
      for await (const commit of readCommits(context, files, signal)) {
        // A fresh load checks it against the checksums.
        if (mayBeCut(commit.actions)) return undefined;
        state = TableState.after(context, state, commit, Promise.resolve(files[commit.version - known.version - 1]));
        this.#remember(commit);
      }
      return state;
    } catch (error) {
      // A fresh load settles whether the log is really damaged, or what lay on the way was since dropped or erased.
      if (isUnreadable(error) || hasCode(error, "UNSUPPORTED_FEATURE", "VERSION_NOT_FOUND")) return undefined;
      throw error;
    }
  }
}
