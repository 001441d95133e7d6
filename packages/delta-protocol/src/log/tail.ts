import { type Batch, type Bitmap, bitsToIndices, type Column, columnToValues, takeColumn } from "@varve/columnar";
import { fileKey } from "../actions/logical-file.ts";
import { readRemove } from "../actions/read.ts";
import type { Action, AddFile, Commit, DomainMetadata, MetaData, Protocol, RemoveFile, Txn } from "../actions/types.ts";
import { columnNamed } from "../columns.ts";
import { needsItsCatalog } from "../config/catalog-managed.ts";
import { TableConfig } from "../config/table-config.ts";
import { corruptLog } from "../errors.ts";
import { FileBatch } from "../files/file-batch.ts";
import { FileKeys } from "../files/file-keys.ts";
import { erasedVersion, isErasedProtocol } from "./erased.ts";

/** Tails share their links, so the links hold nothing derived: that would keep every old version's results alive. */
interface Link {
  readonly previous: Link | undefined;
  readonly version: number;
  readonly actions: readonly Action[];
  readonly protocol: Protocol | undefined;
  readonly metaData: MetaData | undefined;
}

/**
 * The commits that follow a checkpoint, replayed. A tail is immutable; what needs all of it is worked out on first use.
 * Wherever a method takes `base`, that is the checkpoint's actions, or those of them that matter to the method.
 */
export class LogTail {
  readonly version: number;
  readonly #last: Link | undefined;
  #fileActions: ReadonlyMap<string, Action> | undefined;
  #keys: FileKeys | undefined;
  #files: FileBatch | undefined;

  private constructor(version: number, last: Link | undefined) {
    this.version = version;
    this.#last = last;
  }

  /** An empty tail after a checkpoint's version, or by default before version 0. */
  static after(version = -1): LogTail {
    return new LogTail(version, undefined);
  }

  /** Adds the next commit, or a compacted log that starts with it. The cost is that of this commit alone. */
  extend({ version, actions }: Commit): LogTail {
    if (version <= this.version) throw new RangeError(`Version ${version} cannot follow version ${this.version}.`);
    let protocol = this.protocol;
    let metaData = this.metaData;
    for (const action of actions) {
      protocol = action.protocol ?? protocol;
      metaData = action.metaData ?? metaData;
    }
    return new LogTail(version, { previous: this.#last, version, actions, protocol, metaData });
  }

  /** The latest in the tail. While either is undefined, `config` needs a base. */
  get protocol(): Protocol | undefined {
    return this.#last?.protocol;
  }

  get metaData(): MetaData | undefined {
    return this.#last?.metaData;
  }

  /**
   * @param previous An earlier version's configuration, which is returned if nothing has changed.
   * @param isFromCatalog Whether the table's catalog named these commits. If not, a catalog-managed table is refused.
   */
  config(
    base: readonly Action[] = [],
    previous?: TableConfig,
    isFromCatalog = previous?.supports("catalogManaged"),
  ): TableConfig {
    const protocol = this.protocol ?? base.findLast((action) => action.protocol)?.protocol ?? previous?.protocol;
    const metaData = this.metaData ?? base.findLast((action) => action.metaData)?.metaData ?? previous?.metaData;
    if (isErasedProtocol(protocol)) throw erasedVersion(this.version);
    if (protocol === undefined || metaData === undefined) {
      const { version } = this;
      throw corruptLog(`version ${version} has no ${protocol === undefined ? "protocol" : "metaData"} action`, {
        version,
      });
    }
    if (previous?.protocol === protocol && previous.metaData === metaData) return previous;
    const config = new TableConfig(protocol, metaData);
    if (config.supports("catalogManaged") && !isFromCatalog) throw needsItsCatalog(config);
    return config;
  }

  /** What it was extended by, oldest first. */
  commits(): Commit[] {
    const commits: Commit[] = [];
    for (let link = this.#last; link !== undefined; link = link.previous)
      commits.push({ version: link.version, actions: link.actions });
    return commits.reverse();
  }

  /** Every action, oldest first. */
  *actions(): Generator<Action, void> {
    for (const { actions } of this.commits()) yield* actions;
  }

  #latest(matches: (action: Action) => boolean): Action | undefined {
    for (let link = this.#last; link !== undefined; link = link.previous) {
      const action = link.actions.findLast(matches);
      if (action !== undefined) return action;
    }
    return undefined;
  }

  /** An application's latest transaction in the tail. If there is none, ask `txns` with a base. */
  txn(appId: string): Txn | undefined {
    return this.#latest((action) => action.txn?.appId === appId)?.txn;
  }

  /** A domain's latest action in the tail, which may be its removal. If there is none, ask `domains` with a base. */
  domain(name: string): DomainMetadata | undefined {
    return this.#latest((action) => action.domainMetadata?.domain === name)?.domainMetadata;
  }

  txns(base: readonly Action[] = []): Map<string, Txn> {
    const txns = new Map<string, Txn>();
    for (const { txn } of [...base, ...this.actions()]) if (txn !== undefined) txns.set(txn.appId, txn);
    return txns;
  }

  /** The live domains. */
  domains(base: readonly Action[] = []): Map<string, DomainMetadata> {
    const domains = new Map<string, DomainMetadata>();
    for (const { domainMetadata } of [...base, ...this.actions()]) {
      if (domainMetadata?.removed) domains.delete(domainMetadata.domain);
      else if (domainMetadata !== undefined) domains.set(domainMetadata.domain, domainMetadata);
    }
    return domains;
  }

  /** The latest action on each logical file, in the order of those actions. */
  get #byFile(): ReadonlyMap<string, Action> {
    if (this.#fileActions !== undefined) return this.#fileActions;
    const latest = new Map<string, Action>();
    for (const action of this.actions()) {
      const file = action.add ?? action.remove;
      if (file === undefined) continue;
      const key = fileKey(file);
      latest.delete(key);
      latest.set(key, action);
    }
    this.#fileActions = latest;
    return latest;
  }

  /** The live files that the tail added. A table's files are those of its checkpoint, and then these. */
  files(): FileBatch {
    this.#files ??= FileBatch.fromAdds([...this.#byFile.values()].flatMap(({ add }): AddFile | [] => add ?? []));
    return this.#files;
  }

  /** The tail's own tombstones, expired or not. */
  tombstones(): RemoveFile[] {
    return [...this.#byFile.values()].flatMap(({ remove }) => remove ?? []);
  }

  /**
   * The rows of a checkpoint's `add` or `remove` column that the tail has not replaced.
   * `path` must have been read, and `deletionVector` too if the checkpoint has it.
   */
  survivingRows(files: Column): Bitmap {
    this.#keys ??= new FileKeys(this.#byFile.keys());
    return this.#keys.rowsOutside(files);
  }

  /** The files of a checkpoint batch, or of a checkpoint's actions, with those that the tail replaced not live. */
  checkpointFiles(checkpoint: Batch | readonly Action[]): FileBatch {
    if (!("columns" in checkpoint)) {
      return FileBatch.fromAdds(checkpoint.flatMap(({ add }) => (add && !this.#byFile.has(fileKey(add)) ? add : [])));
    }
    const add = columnNamed(checkpoint, "add");
    return add === undefined ? FileBatch.fromAdds([]) : FileBatch.fromColumn(add, this.survivingRows(add));
  }

  /** The tombstones of a checkpoint batch, or of a checkpoint's actions, that the tail has not replaced. */
  checkpointTombstones(checkpoint: Batch | readonly Action[]): RemoveFile[] {
    if (!("columns" in checkpoint)) {
      return checkpoint.flatMap(({ remove }) => (remove && !this.#byFile.has(fileKey(remove)) ? remove : []));
    }
    const remove = columnNamed(checkpoint, "remove");
    if (remove === undefined) return [];
    return columnToValues(takeColumn(remove, bitsToIndices(this.survivingRows(remove), remove.length))).map(readRemove);
  }
}
