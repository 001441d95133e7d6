// A second way to keep a log, as catalogs do. A commit is staged under a name of its own, counts from the moment that
// a catalog ratifies it, and is copied into `_delta_log` only some versions later.
import { hasCode, VarveError } from "@varve/columnar";
import { type ListedFile, logFiles } from "@varve/delta-protocol";
import type { Committer, FileLogAccess, LogSource } from "@varve/table";

type Signal = AbortSignal | undefined;

interface Ratified {
  readonly key: string;
  readonly size: number;
  readonly time: number;
}

/** How many commits wait to be published before a writer publishes the older ones. */
const BACKLOG = 5;
const MAX_ATTEMPTS = 6;

/** The server that every process of a run asks. */
export class Catalog {
  readonly commits: Ratified[] = [];
  /** How many commits, from the first, are known to be in `_delta_log`. */
  published = 0;
  readonly #onCommit: (version: number, bytes: Uint8Array) => number;

  /** `onCommit` is told of each commit, and gives its time. */
  constructor(onCommit: (version: number, bytes: Uint8Array) => number) {
    this.#onCommit = onCommit;
  }

  /** Safe to repeat: it says whether the version is this staged file's. */
  ratify(version: number, key: string, bytes: Uint8Array): boolean {
    if (version === this.commits.length)
      this.commits.push({ key, size: bytes.length, time: this.#onCommit(version, bytes) });
    return this.commits[version]?.key === key;
  }
}

/** A client's line to the catalog, which may be slow or fail. */
export interface Connection {
  call<Result>(method: string, what: string, act: () => Promise<Result>): Promise<Result>;
  uuid(): string;
}

export class StagedLog implements LogSource, Committer {
  readonly #catalog: Catalog;
  readonly #connection: Connection;
  readonly #files: FileLogAccess;

  constructor(catalog: Catalog, connection: Connection, files: FileLogAccess) {
    this.#catalog = catalog;
    this.#connection = connection;
    this.#files = files;
  }

  async list(from: number, signal: Signal): Promise<ListedFile[]> {
    // The catalog is asked first, so that a commit which it has published meanwhile is in the listing.
    const { commits, published } = await this.#ask();
    const listed = logFiles(await this.#files.source.list(from, signal));
    const stored = listed.filter(({ kind, version }) => version < (kind === "commit" ? published : commits.length));
    const first = Math.max(from, published);
    return [
      ...stored.map((file) => (file.kind === "commit" ? this.#described(file.version, commits[file.version]!) : file)),
      ...commits.slice(first).map((commit, index) => this.#described(first + index, commit)),
    ];
  }

  async stat(version: number, signal: Signal): Promise<ListedFile | undefined> {
    const { commits, published } = await this.#ask();
    const commit = commits[version];
    const isGone = version < published && !(await this.#files.source.stat(version, signal));
    return commit && !isGone ? this.#described(version, commit) : undefined;
  }

  async read(version: number, signal: Signal): Promise<Uint8Array> {
    const { commits, published } = await this.#ask();
    const staged = version < published ? undefined : commits[version];
    return staged ? this.#files.store.get(staged.key, { signal }) : this.#files.source.read(version, signal);
  }

  nameOf(version: number): string {
    return this.#files.source.nameOf(version);
  }

  async commit(version: number, bytes: Uint8Array): Promise<boolean> {
    const { store, prefix } = this.#files;
    const key = `${prefix}_staged_commits/${this.nameOf(version).replace(".", `.${this.#connection.uuid()}.`)}`;
    await store.put(key, bytes);
    if (!(await this.#ratify(version, key, bytes))) return false;
    // The commit stands whether or not this works, and the next writer tries again.
    if (version % BACKLOG === BACKLOG - 1) await this.publish(version - 2, undefined).catch(() => {});
    return true;
  }

  async publish(upTo: number, signal: Signal): Promise<void> {
    const { commits, published } = await this.#ask();
    if (upTo < published) return;
    const { store, prefix } = this.#files;
    for (let version = published; version <= upTo; version++)
      await store.put(prefix + this.nameOf(version), await store.get(commits[version]!.key, { signal }), { signal });
    await this.#connection.call("report", `version ${upTo}`, async () => {
      this.#catalog.published = Math.max(this.#catalog.published, upTo + 1);
    });
  }

  async delete(names: readonly string[], signal: Signal): Promise<void> {
    const expired = logFiles(names.map((name) => ({ name, size: 0, modifiedAt: 0 })));
    const { commits } = await this.#ask();
    const staged = expired.flatMap(({ kind, version }) => (kind === "commit" ? commits[version]!.key : []));
    await this.#files.store.delete(staged, { signal });
    await this.#files.committer.delete(names, signal);
  }

  #ask(): Promise<Pick<Catalog, "commits" | "published">> {
    const catalog = this.#catalog;
    return this.#connection.call("ask", "the catalog", async () => ({
      commits: [...catalog.commits],
      published: catalog.published,
    }));
  }

  #described(version: number, { key, size, time }: Ratified): ListedFile {
    return { name: this.nameOf(version), size, modifiedAt: time, tag: key };
  }

  async #ratify(version: number, key: string, bytes: Uint8Array): Promise<boolean> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#connection.call("ratify", key, async () => this.#catalog.ratify(version, key, bytes));
      } catch (cause) {
        if (attempt === 1 && hasCode(cause, "STORAGE_FAILED")) throw cause;
        if (attempt === MAX_ATTEMPTS)
          throw new VarveError("COMMIT_OUTCOME_UNKNOWN", "The catalog is not answering.", { version, cause });
      }
    }
  }
}
