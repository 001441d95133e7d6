import { hasCode } from "@varve/columnar";
import {
  type Commit,
  commitName,
  commitsAfter,
  completeCheckpoints,
  type ListedFile,
  logFiles,
  mayBeCut,
} from "@varve/delta-protocol";
import type { TableContext } from "../context.ts";
import { Turns } from "../support/streams.ts";
import { isUnreadable } from "./checkpoint-reader.ts";
import { checkCommit } from "./commit-check.ts";
import { hasTime, listLog, readActions, readCheckpointHint, statLogFile } from "./log-files.ts";
import { readCommits } from "./replay.ts";
import { TableState } from "./state.ts";

type Signal = AbortSignal | undefined;

/** Past this many new commits, starting again from the newest checkpoint is quicker than reading each. */
const MAX_NEW_COMMITS = 64;
const MAX_REMEMBERED_COMMITS = 256;
const MAX_REMEMBERED_ACTIONS = 1000;
/** For this long after a remote refresh, a commit needs no other: log cleanup takes only files that are a day old. */
const FRESH_MILLISECONDS = 5000;
const DAY = 86_400_000;
/** How far the clocks of two writers are taken to differ. */
const CLOCK_SLACK = 60_000;
/** A first call that follows this closely counts as a part of opening, and so needs no listing of its own. */
const JUST_OPENED_MILLISECONDS = 5;
/** Two writes this far apart have different times in any store. */
const TIME_RESOLUTION = 2000;

/** Commits through every handle in this process, whose callers hear of them with no round trip. */
let commitsMade = 0;

/** A table's log as one handle knows it, kept up to date at a cost that does not grow with its history. */
export class TableLog {
  readonly context: TableContext;
  /** Commits through one handle take turns, rather than race each other. */
  readonly turns = new Turns();
  /** The day up to which this handle has last cleaned the log. */
  cleanedUpToDay: number | undefined;
  #latest: TableState | undefined;
  #refreshedAt = Number.NaN;
  #opened: { readonly at: number; readonly commitsMade: number } | undefined;
  #watched: { readonly version: number; readonly since: number; readonly isSettled?: boolean } | undefined;
  readonly #recent = new Map<number, Commit>();

  constructor(context: TableContext) {
    this.context = context;
  }

  /** Loads the latest version. On a remote store, it also serves a first call that follows at once. */
  async open(signal: Signal): Promise<void> {
    const before = commitsMade;
    await this.latest(signal);
    if (this.context.isRemote) this.#opened = { at: this.context.environment.now(), commitsMade: before };
  }

  async latest(signal: Signal): Promise<TableState> {
    signal?.throwIfAborted();
    const startedAt = this.context.environment.now();
    const known = this.#latest;
    const opened = this.#opened;
    this.#opened = undefined;
    if (known && opened?.commitsMade === commitsMade && Math.abs(startedAt - opened.at) < JUST_OPENED_MILLISECONDS)
      return known;
    const listing = known && (await this.#canRecognize(known)) ? await this.#listFrom(known, signal) : undefined;
    let state = known && listing && (await this.#advance(known, listing, signal));
    if (state) {
      this.adopt(state);
    } else {
      state = await TableState.load(this.context, { signal });
      this.#recent.clear();
      this.#watched = undefined;
      this.#latest = state;
    }
    this.#refreshedAt = startedAt;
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
    if (commit === undefined) return;
    this.#remember(commit);
    commitsMade++;
  }

  /** One commit. Throws NOT_FOUND if log cleanup has taken it. */
  async commit(version: number, signal: Signal): Promise<Commit> {
    const known = this.#recent.get(version);
    if (known) return known;
    const commit = { version, actions: await readActions(this.context, commitName(version), signal) };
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

  /**
   * Cleanup takes only commits from before a midnight, and in no sure order. After one, a name that is free may lie in
   * a hole that it left, which only a listing shows.
   */
  #mayHaveMissedCleanup(): boolean {
    const now = this.context.environment.now();
    return Math.floor((this.#refreshedAt - CLOCK_SLACK) / DAY) !== Math.floor((now + CLOCK_SLACK) / DAY);
  }

  /** The log's files from a known version on; undefined when the table had better be loaded afresh. */
  async #listFrom({ version, checkpointVersion }: TableState, signal: Signal): Promise<ListedFile[] | undefined> {
    const { context } = this;
    if (context.isRemote || this.#mayHaveMissedCleanup()) return listLog(context, version, signal);
    // Listing a local folder reads all of it, whereas asking for the next names costs the same at any length.
    const stat = (at: number): Promise<ListedFile | undefined> => statLogFile(context, commitName(at), signal);
    const files: ListedFile[] = [];
    for (let next = await stat(version + 1); next; next = await stat(version + 1 + files.length)) {
      if (files.push(next) > MAX_NEW_COMMITS) return undefined;
    }
    if (await stat(version + 2 + files.length)) return undefined;
    const lap = (at: number): number => Math.floor((at - checkpointVersion) / MAX_NEW_COMMITS);
    if (
      lap(version + files.length) > lap(version) &&
      ((await readCheckpointHint(context, signal)) ?? -1) > checkpointVersion
    )
      return undefined;
    // Asked last, so that a cleanup or a replacement in the meantime shows.
    const own = await stat(version);
    return own && [own, ...files];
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
    const actions = await readActions(context, before.name, signal);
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
      // A fresh load settles whether the log is really damaged, or a feature on the way was since dropped.
      if (isUnreadable(error) || hasCode(error, "UNSUPPORTED_FEATURE")) return undefined;
      throw error;
    }
  }
}
