// The log of a catalog-managed table. A commit is staged under a name of its own, counts from the moment that the
// catalog ratifies it, and is then published: copied into `_delta_log`.
import { hasCode, VarveError } from "@varve/base";
import { compareBytes } from "@varve/columnar";
import {
  type CommitContent,
  type Committer,
  type IcebergPointer,
  inCommitTimestampOf,
  type KnownLog,
  type ListedFile,
  type LogSource,
  logFiles,
  STAGED_DIRECTORY,
  stagedName,
  type Upkeep,
} from "@varve/delta-protocol";
import type { StoredLog } from "./contract.ts";

type Signal = AbortSignal | undefined;

export interface StagedCommit {
  readonly version: number;
  /** Its name in `_staged_commits/`. */
  readonly fileName: string;
  readonly size: number;
  /** Its in-commit timestamp. */
  readonly timestamp: number;
}

/** What a catalog says of a table's log at one moment. */
export interface Ratified {
  /** -1 before the table's first commit. */
  readonly latest: number;
  /** The commits that it does not know to be published, oldest first. They run up to `latest`. */
  readonly unpublished: readonly StagedCommit[];
  readonly allowed: readonly Upkeep[];
  readonly iceberg?: IcebergPointer | undefined;
}

/** The catalog's side of one table. */
export interface Ratifier {
  ask(signal: Signal): Promise<Ratified>;
  /** Makes the table, whose first commit is in `_delta_log` already. Undefined if another has its name. */
  create(content: CommitContent): Promise<Ratified | undefined>;
  /**
   * One attempt, which is safe to repeat. "taken" means that the version has a commit, and "full" that too many are
   * unpublished. Before it throws, it calls `onDoubt` if the commit may have been ratified even so.
   */
  propose(commit: StagedCommit, content: CommitContent, onDoubt: () => void): Promise<Ratified | "taken" | "full">;
  notePublished(version: number, signal: Signal): Promise<Ratified>;
}

const MAX_FAILED_ATTEMPTS = 8;
const REMEMBERED_COMMITS = 256;

function firstUnpublished({ latest, unpublished }: Ratified): number {
  return unpublished[0]?.version ?? latest + 1;
}

/** Another attempt would get the same answer. */
function isRefusal(error: unknown): boolean {
  const status = hasCode(error, "CATALOG_FAILED") ? (error.status ?? 500) : 500;
  return hasCode(error, "ACCESS_DENIED", "TABLE_NOT_FOUND", "TABLE_REPLACED") || (status < 500 && status !== 408);
}

export class ManagedLog implements LogSource, Committer {
  readonly isCatalog = true;
  readonly #ratifier: Ratifier;
  readonly #files: StoredLog;
  /** The furthest that the catalog has said. */
  #known: Ratified | undefined;
  /** A commit keeps its description when it is published, so that a handle knows it again. */
  readonly #described = new Map<number, ListedFile>();
  /** This client's latest commit, which it can publish without reading it back. */
  #own: { readonly fileName: string; readonly bytes: Uint8Array } | undefined;

  constructor(ratifier: Ratifier, files: StoredLog) {
    this.#ratifier = ratifier;
    this.#files = files;
  }

  get iceberg(): IcebergPointer | undefined {
    return this.#known?.iceberg;
  }

  async list(from: number, signal: Signal): Promise<ListedFile[]> {
    return this.#listAsOf(await this.#ask(signal), from, signal);
  }

  async listNew({ version }: KnownLog, signal: Signal): Promise<ListedFile[]> {
    const ratified = await this.#ask(signal);
    const own = this.#described.get(version);
    if (!own || version > ratified.latest || firstUnpublished(ratified) > version + 1)
      return this.#listAsOf(ratified, version, signal);
    return [own, ...this.#unpublishedFrom(ratified, version + 1)];
  }

  async stat(version: number, signal: Signal): Promise<ListedFile | undefined> {
    const ratified = await this.#reaching(version, signal);
    if (version > ratified.latest) return undefined;
    if (version >= firstUnpublished(ratified)) return this.#unpublishedFrom(ratified, version)[0];
    const file = await this.#files.source.stat(version, signal);
    return file && this.#describe(version, file);
  }

  async read(version: number, signal: Signal): Promise<Uint8Array> {
    const { latest, unpublished } = await this.#reaching(version, signal);
    if (version > latest) throw new VarveError("NOT_FOUND", `The catalog has no version ${version} of the table.`);
    const staged = unpublished.find((commit) => commit.version === version);
    if (staged === undefined) return this.#files.source.read(version, signal);
    try {
      return await this.#readStaged(staged, signal);
    } catch (error) {
      // Cleanup takes a staged file some time after it is published.
      if (!hasCode(error, "NOT_FOUND") || version >= firstUnpublished(await this.#ask(signal))) throw error;
      return this.#files.source.read(version, signal);
    }
  }

  nameOf(version: number): string {
    return this.#files.source.nameOf(version);
  }

  async commit(version: number, bytes: Uint8Array, content: CommitContent): Promise<boolean> {
    const { store, committer, environment } = this.#files;
    if (version === 0) {
      const created = (await committer.commit(0, bytes, content)) && (await this.#ratifier.create(content));
      return Boolean(created && this.#note(created));
    }
    const fileName = stagedName(version, environment.uuid());
    const commit = { version, fileName, size: bytes.length, timestamp: inCommitTimestampOf(content.actions)! };
    await store.put(this.#stagedKey(commit), bytes);
    let mayCount = false;
    try {
      mayCount = await this.#ratify(commit, bytes, content);
      if (mayCount) this.#own = { fileName, bytes };
      return mayCount;
    } catch (error) {
      mayCount = hasCode(error, "COMMIT_OUTCOME_UNKNOWN");
      throw error;
    } finally {
      // One that cannot be deleted does no harm, and log cleanup will find it.
      if (!mayCount) await Promise.allSettled([store.delete([this.#stagedKey(commit)])]);
    }
  }

  async publish(upTo: number, signal: Signal): Promise<void> {
    const { store, prefix } = this.#files;
    const due = (await this.#reaching(upTo, signal)).unpublished.filter(({ version }) => version <= upTo);
    if (due.length === 0) return;
    // In order, so that `_delta_log` never has a gap. Whoever else publishes a commit writes the same bytes.
    for (const { version, fileName } of due) {
      const bytes = fileName === this.#own?.fileName ? this.#own.bytes : await this.read(version, signal);
      await store.put(prefix + this.nameOf(version), bytes, { signal });
    }
    this.#own = undefined;
    this.#note(await this.#ratifier.notePublished(due.at(-1)!.version, signal));
  }

  /** The staged files of expired versions go with them, those that lost their races too. */
  async delete(names: readonly string[], signal: Signal): Promise<void> {
    const { store, prefix, committer } = this.#files;
    const expired = logFiles(names.map((name) => ({ name, size: 0, modifiedAt: 0 })));
    const last = expired.findLast(({ kind }) => kind === "commit")?.version;
    if (last !== undefined) {
      // A checkpoint shows that they were published, but the catalog may not have been told.
      await this.publish(last, signal);
      const folder = `${prefix}${STAGED_DIRECTORY}/`;
      const staged: string[] = [];
      for await (const page of store.list?.(folder, { signal }) ?? []) {
        for (const { key } of page)
          if (Number(/^\d{20}(?=\.)/.exec(key.slice(folder.length))?.[0]) <= last) staged.push(key);
      }
      await store.delete(staged, { signal });
    }
    await committer.delete(names, signal);
  }

  async allows(upkeep: Upkeep, signal: Signal): Promise<boolean> {
    return (await this.#ask(signal)).allowed.includes(upkeep);
  }

  async #ask(signal: Signal): Promise<Ratified> {
    return this.#note(await this.#ratifier.ask(signal));
  }

  /** Answers may arrive out of order, and a log only moves forward. */
  #note(answer: Ratified): Ratified {
    const known = this.#known;
    const ahead = known ? answer.latest - known.latest || firstUnpublished(answer) - firstUnpublished(known) : 0;
    if (ahead >= 0) this.#known = answer;
    return answer;
  }

  /** What the catalog has said, if that goes as far as a version, and otherwise what it says now. */
  #reaching(version: number, signal: Signal): Ratified | Promise<Ratified> {
    return this.#known && version <= this.#known.latest ? this.#known : this.#ask(signal);
  }

  /** The catalog was asked before the listing, so a commit that it has stopped naming is in the listing. */
  async #listAsOf(ratified: Ratified, from: number, signal: Signal): Promise<ListedFile[]> {
    const stored = logFiles(await this.#files.source.list(from, signal)).flatMap((file) => {
      if (file.kind !== "commit") return file.version <= ratified.latest ? file : [];
      return file.version < firstUnpublished(ratified) ? this.#describe(file.version, file) : [];
    });
    const files = [...stored, ...this.#unpublishedFrom(ratified, from)];
    const { latest } = ratified;
    if (latest < from || files.some(({ name }) => name === this.nameOf(latest))) return files;
    // Cleanup may have overtaken the answer. Otherwise an older version must not pass for the latest.
    const later = await this.#ask(signal);
    if (later.latest > latest) return this.#listAsOf(later, from, signal);
    const message = `The catalog says that the table is at version ${latest}, but ${this.nameOf(latest)} is missing from its log. Put it back from ${STAGED_DIRECTORY} or a backup.`;
    throw new VarveError("CORRUPT_DATA", message, { version: latest });
  }

  #unpublishedFrom({ unpublished }: Ratified, from: number): ListedFile[] {
    return unpublished
      .filter(({ version }) => version >= from)
      .map(({ version, size, timestamp }) =>
        this.#describe(version, { name: this.nameOf(version), size, modifiedAt: timestamp }),
      );
  }

  #describe(version: number, file: ListedFile): ListedFile {
    const oldest = (this.#known?.latest ?? 0) - REMEMBERED_COMMITS;
    if (version < oldest) return file;
    // A catalog never gives a version to another commit, so the version serves as a tag.
    if (this.#described.get(version)?.size !== file.size)
      this.#described.set(version, { ...file, tag: String(version) });
    if (this.#described.size > 2 * REMEMBERED_COMMITS)
      for (const old of this.#described.keys()) if (old < oldest) this.#described.delete(old);
    return this.#described.get(version)!;
  }

  #stagedKey({ fileName }: StagedCommit): string {
    return `${this.#files.prefix}${STAGED_DIRECTORY}/${fileName}`;
  }

  async #readStaged(commit: StagedCommit, signal: Signal): Promise<Uint8Array> {
    const bytes = await this.#files.store.get(this.#stagedKey(commit), { signal });
    if (bytes.length === commit.size) return bytes;
    const path = `${STAGED_DIRECTORY}/${commit.fileName}`;
    const message = `The Delta log is damaged: ${path} has ${bytes.length} bytes, but the catalog ratified ${commit.size}.`;
    throw new VarveError("CORRUPT_DATA", message, { path, version: commit.version });
  }

  /** A lost answer proves nothing, so the same commit is proposed until the version is either its or another's. */
  async #ratify(commit: StagedCommit, bytes: Uint8Array, content: CommitContent): Promise<boolean> {
    const { version } = commit;
    const { environment } = this.#files;
    let isInDoubt = false;
    const doubt = (): void => {
      isInDoubt = true;
    };
    for (let failures = 0; ; failures++) {
      try {
        const answer = await this.#ratifier.propose(commit, content, doubt);
        if (typeof answer === "object") return Boolean(this.#note(answer));
        // A proxy may have sent the request twice, in which case the version's commit is this very one.
        if (answer === "taken") doubt();
        const ratified = await this.#ask(undefined);
        if (ratified.latest >= version) return await this.#isRatified(commit, bytes, ratified);
        if (answer === "full") await this.publish(ratified.latest, undefined);
        if (answer === "full" && ratified.unpublished.length > 0 && failures < MAX_FAILED_ATTEMPTS) continue;
        const why =
          answer === "full"
            ? "is taking too many requests"
            : "says that the version is taken, but has no commit for it";
        throw new VarveError(
          "CATALOG_FAILED",
          `The catalog would not take version ${version}: it ${why}. Try again later.`,
        );
      } catch (cause) {
        const givesUp = failures >= MAX_FAILED_ATTEMPTS || isRefusal(cause);
        if (givesUp && !isInDoubt) throw cause;
        if (givesUp) throw outcomeUnknown(version, cause);
      }
      await environment.sleep(environment.random() * Math.min(3000, 50 * 2 ** failures));
    }
  }

  async #isRatified(
    { version, fileName }: StagedCommit,
    bytes: Uint8Array,
    { unpublished }: Ratified,
  ): Promise<boolean> {
    const winner = unpublished.find((commit) => commit.version === version);
    // Each commit holds a unique txnId, so no other writer can have the same bytes.
    return winner
      ? winner.fileName === fileName
      : compareBytes(await this.#files.source.read(version, undefined), bytes) === 0;
  }
}

export function outcomeUnknown(version: number, cause: unknown): VarveError {
  const message =
    `Version ${version} may or may not have been committed, and the catalog does not say which. ` +
    "Look at the history before writing again; a write with txn is safe to repeat.";
  return new VarveError("COMMIT_OUTCOME_UNKNOWN", message, { version, cause });
}
