import { hasCode, settleAll, VarveError } from "@varve/base";
import { type ColumnPath, compareBytes } from "@varve/columnar";
import {
  type Action,
  type Checkpoint,
  CLUSTERING_DOMAIN,
  type Commit,
  checksumActions,
  clusteringColumns,
  commitInfoOf,
  type DomainMetadata,
  inCommitTimestampOf,
  isEvidentlyCut,
  type ListedFile,
  type LogSegment,
  LogTail,
  mayBeCut,
  serializeActions,
  type TableConfig,
  type Txn,
  type VersionChecksum,
} from "@varve/delta-protocol";
import type { ReadScope, TableContext } from "../context.ts";
import { CheckpointReader, isUnreadable } from "./checkpoint-reader.ts";
import { readCommit } from "./commits.ts";
import { belongsTo, checkReplay, cutShort, readChecksum } from "./integrity.ts";
import { type Replay, replaySegment, withSegment } from "./replay.ts";

type Signal = AbortSignal | undefined;

/** Opening parses the commitInfo of only this many commits. Of earlier ones, it looks into those that hold no file. */
const COMMITS_LOOKED_INTO = 16;

function hasDoubtfulCommit(tail: LogTail): boolean {
  return tail
    .commits()
    .reverse()
    .some(({ actions }, age) => (age < COMMITS_LOOKED_INTO || !actions.some(({ add }) => add)) && mayBeCut(actions));
}

/** What is known of a version's own commit. */
interface LastCommit {
  /** Tells this version from that of another table made in the same place. */
  readonly file: Promise<ListedFile | undefined>;
  readonly actions: readonly Action[] | undefined;
}

interface Opened {
  readonly replay: Replay;
  /** The protocol and the metadata from before the tail, where it lacks either. */
  readonly base: readonly Action[] | undefined;
  readonly last: LastCommit;
  readonly checksum: VersionChecksum | undefined;
}

async function openSegment(context: TableContext, segment: LogSegment, signal: Signal): Promise<Opened> {
  const hasChecksum = segment.checksum?.version === segment.version;
  const [{ lastActions, ...replay }, stored] = await settleAll([
    replaySegment(context, segment, signal),
    hasChecksum ? readChecksum(context, segment.version, signal) : undefined,
  ]);
  const { tail, checkpoint } = replay;
  const checksum = !lastActions || stored?.txnId === commitInfoOf(lastActions)?.txnId ? stored : undefined;
  let base: readonly Action[] | undefined;
  if (checkpoint && !(tail.protocol && tail.metaData)) {
    base = checksum ? checksumActions(checksum) : await checkpoint.actions(["protocol", "metaData"], signal);
  }
  return { replay, base, last: { file: Promise.resolve(segment.lastCommit), actions: lastActions }, checksum };
}

/** One version of a table: its configuration at once, and the rest of its log on demand. */
export class TableState implements ReadScope {
  readonly context: TableContext;
  readonly config: TableConfig;
  readonly version: number;
  readonly #last: LastCommit;
  #replay: Replay;
  #checksum: VersionChecksum | undefined;
  /** Whether it has been checked, or is made of nothing but a checked state and this process's own commits. */
  #isWhole = false;

  private constructor(
    context: TableContext,
    config: TableConfig,
    replay: Replay,
    last: LastCommit,
    checksum?: VersionChecksum,
  ) {
    this.context = context;
    this.config = config;
    this.version = replay.tail.version;
    this.#replay = replay;
    this.#last = last;
    this.#checksum = checksum;
  }

  /**
   * The latest version by default. `listing` is a part of the log that the caller has just listed.
   * `unchecked` takes the commits as they are, even where a checksum contradicts them.
   */
  static async load(
    context: TableContext,
    options: { version?: number; listing?: readonly ListedFile[]; unchecked?: boolean; signal: Signal },
  ): Promise<TableState> {
    try {
      const read = (segment: LogSegment): Promise<Opened> => openSegment(context, segment, options.signal);
      const { replay, base, last, checksum } = await withSegment(context, options, read);
      // Outside the search for a readable checkpoint: as in Spark, one that reads but lacks these is an error.
      const config = replay.tail.config(base, undefined, context.logSource.isCatalog);
      const own = checksum?.metadata.id === config.metaData.id && !options.unchecked ? checksum : undefined;
      const state = new TableState(context, config, replay, last, own);
      if (!options.unchecked && hasDoubtfulCommit(replay.tail)) await state.checkAgainstChecksum(options.signal);
      return state;
    } catch (cause) {
      const { location } = context;
      if (hasCode(cause, "TABLE_NOT_FOUND")) {
        throw new VarveError(
          "TABLE_NOT_FOUND",
          `There is no Delta table at ${location}. Check the location, or create one.`,
          { location },
        );
      }
      throw hasCode(cause, "NOT_FOUND", "OUT_OF_RANGE") ? damagedLog(cause) : cause;
    }
  }

  /** The state after one more commit; with no `previous`, after the first. */
  static after(
    context: TableContext,
    previous: TableState | undefined,
    commit: Commit,
    file: LastCommit["file"],
  ): TableState {
    const { checkpoint, tail: before } = previous ? previous.#replay : { checkpoint: undefined, tail: LogTail.after() };
    const tail = before.extend(commit);
    return new TableState(
      context,
      tail.config([], previous?.config, context.logSource.isCatalog),
      { checkpoint, tail },
      { file, actions: commit.actions },
    );
  }

  /** Like `after`, for a commit that this process has just written, and so knows whole. */
  static afterOwn(...args: Parameters<typeof TableState.after>): TableState {
    const [, previous] = args;
    const state = TableState.after(...args);
    state.#isWhole = previous === undefined || previous.#isWhole;
    return state;
  }

  /** The same version, read from a checkpoint of it from now on. */
  onCheckpoint(checkpoint: Checkpoint): TableState {
    const replay = { checkpoint: new CheckpointReader(this.context, checkpoint), tail: LogTail.after(this.version) };
    const state = new TableState(this.context, this.config, replay, this.#last, this.#checksum);
    state.#isWhole = this.#isWhole;
    return state;
  }

  /** Whether this latest state is of another table, put where the one that `known` is a version of was. */
  replaces(known: Pick<TableState, "version" | "config">): boolean {
    return this.version < known.version || this.config.metaData.id !== known.config.metaData.id;
  }

  /** Whether these are the actions of this version's own commit, as far as it knows them. */
  isMadeBy(actions: readonly Action[]): boolean {
    const own = this.#last.actions;
    const txnId = own ? commitInfoOf(own)?.txnId : this.#checksum?.txnId;
    if (txnId !== undefined) return txnId === commitInfoOf(actions)?.txnId;
    return own !== undefined && compareBytes(serializeActions(own), serializeActions(actions)) === 0;
  }

  get commitFile(): Promise<ListedFile | undefined> {
    return this.#last.file;
  }

  /** -1 if it is built from commits alone. */
  get checkpointVersion(): number {
    return this.#replay.checkpoint?.checkpoint.version ?? -1;
  }

  /** The actions of this version's own commit. */
  async commitActions(signal: Signal): Promise<readonly Action[]> {
    return this.#last.actions ?? readCommit(this.context, this.version, signal);
  }

  async clusteringColumns(signal: Signal): Promise<ColumnPath[]> {
    return clusteringColumns(this.config, (await this.domains(signal)).get(CLUSTERING_DOMAIN));
  }

  /** This version's time: its in-commit timestamp, or else its commit file's. */
  async commitTime(signal: Signal): Promise<number | undefined> {
    const inCommit = this.config.isEnabled("inCommitTimestamp")
      ? inCommitTimestampOf(await this.commitActions(signal))
      : undefined;
    return inCommit ?? (await this.commitFile)?.modifiedAt;
  }

  async checksum(signal: Signal): Promise<VersionChecksum | undefined> {
    if (this.#checksum) return this.#checksum;
    const stored = await readChecksum(this.context, this.version, signal);
    if (stored && belongsTo(stored, this.config.metaData.id, this.#last.actions)) this.#checksum = stored;
    return this.#checksum;
  }

  /** The version's checksum, if that takes no request. */
  get knownChecksum(): VersionChecksum | undefined {
    return this.#checksum;
  }

  /** Throws CORRUPT_DATA if a checksum contradicts the log. Gives the version up to which one bears it out, or -1. */
  async checkAgainstChecksum(signal: Signal): Promise<number> {
    const known = { tableId: this.config.metaData.id, checksum: await this.checksum(signal) };
    return this.withReplay(signal, (replay) => checkReplay(this.context, replay, known, signal));
  }

  /** For work that would make a loss final: also refuses a commit that looks cut, where no checksum clears it. */
  async requireWhole(signal: Signal): Promise<void> {
    if (this.#isWhole) return;
    const confirmed = await this.checkAgainstChecksum(signal);
    const cut = this.#replay.tail
      .commits()
      .find(({ version, actions }) => version > confirmed && isEvidentlyCut(actions));
    if (cut) throw cutShort(this.context, cut);
    this.#isWhole = true;
  }

  rememberChecksum(checksum: VersionChecksum): void {
    this.#checksum = checksum;
  }

  async txns(signal: Signal): Promise<Map<string, Txn>> {
    const known = this.#checksum?.setTransactions;
    if (known) return new Map(known.map((txn) => [txn.appId, txn]));
    return this.withReplay(signal, async ({ checkpoint, tail }) =>
      tail.txns(await checkpoint?.actions(["txn"], signal)),
    );
  }

  async domains(signal: Signal): Promise<Map<string, DomainMetadata>> {
    if (!this.config.supports("domainMetadata")) return new Map();
    const known = this.#checksum?.domainMetadata;
    if (known) return new Map(known.map((domain) => [domain.domain, domain]));
    return this.withReplay(signal, async ({ checkpoint, tail }) =>
      tail.domains(await checkpoint?.actions(["domainMetadata"], signal)),
    );
  }

  /** Runs `use` on the version's checkpoint and tail. If the checkpoint is damaged or gone, it is run on another. */
  async withReplay<Result>(signal: Signal, use: (replay: Replay) => Promise<Result>): Promise<Result> {
    try {
      return await use(this.#replay);
    } catch (error) {
      if (!isUnreadable(error) || !this.#replay.checkpoint) throw error;
      const tryOther = async (segment: LogSegment): Promise<Result> => {
        const { checkpoint, tail } = await replaySegment(this.context, segment, signal);
        const base = await checkpoint?.actions(["protocol", "metaData"], signal);
        const { metaData } = tail.config(base, undefined, this.context.logSource.isCatalog);
        if (metaData.id !== this.config.metaData.id) throw error;
        const result = await use({ checkpoint, tail });
        this.#replay = { checkpoint, tail };
        return result;
      };
      return withSegment(this.context, { version: this.version, signal }, tryOther).catch((later: unknown) => {
        throw isUnreadable(later) || hasCode(later, "TABLE_NOT_FOUND") ? damagedLog(error) : later;
      });
    }
  }

  /** Like `withReplay`, for a stream. Another checkpoint can take over only until the first item. */
  async *streamReplay<Item>(signal: Signal, stream: (replay: Replay) => AsyncGenerator<Item>): AsyncGenerator<Item> {
    const { items, first } = await this.withReplay(signal, async (replay) => {
      const items = stream(replay);
      return { items, first: await items.next() };
    });
    try {
      if (!first.done) yield first.value;
      yield* items;
    } finally {
      await items.return(undefined);
    }
  }
}

function damagedLog(cause: VarveError): VarveError {
  if (cause.code === "CORRUPT_DATA") return cause;
  const message = `The Delta log is damaged: ${cause.message} Read another version, or restore the log from a copy.`;
  return new VarveError("CORRUPT_DATA", message, { cause });
}
