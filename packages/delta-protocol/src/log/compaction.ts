import { fileKey } from "../actions/logical-file.ts";
import type { Action, Commit } from "../actions/types.ts";
import { LogTail } from "./tail.ts";

/**
 * Whether no two actions concern the same thing, so that their order cannot matter. Some writers' compacted logs merely
 * join commits, newest first; read the commits in place of one that fails this.
 */
export function isReconciled(actions: readonly Action[]): boolean {
  const subjects = actions.flatMap(({ add, remove, metaData, protocol, txn, domainMetadata }) => {
    const file = add ?? remove;
    if (file) return `file ${fileKey(file)}`;
    if (txn) return `txn ${txn.appId}`;
    if (domainMetadata) return `domain ${domainMetadata.domain}`;
    return metaData ? "metaData" : protocol ? "protocol" : [];
  });
  return new Set(subjects).size === subjects.length;
}

/** The actions of a compacted log that stands for these commits, which must be consecutive. */
export function compactCommits(commits: readonly Commit[]): Action[] {
  let tail = LogTail.after((commits[0]?.version ?? 0) - 1);
  for (const commit of commits) {
    if (commit.version !== tail.version + 1)
      throw new RangeError(`Version ${tail.version + 1} is not among the commits.`);
    tail = tail.extend(commit);
  }
  // Removals of domains stay, and so do all tombstones, since both cancel what came before the range.
  const domains = new Map<string, Action>();
  for (const action of tail.actions()) if (action.domainMetadata) domains.set(action.domainMetadata.domain, action);
  const { protocol, metaData } = tail;
  return [
    ...(protocol ? [{ protocol }] : []),
    ...(metaData ? [{ metaData }] : []),
    ...[...tail.txns().values()].map((txn) => ({ txn })),
    ...domains.values(),
    ...tail.tombstones().map((remove) => ({ remove })),
    ...[...tail.files().adds()].map((add) => ({ add })),
  ];
}
