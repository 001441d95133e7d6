import { VarveError } from "@varve/base";
import { isJsonObject } from "@varve/columnar";
import {
  type AddFile,
  type Commit,
  canonicalPath,
  commitInfoOf,
  type DeletionVectorDescriptor,
  type RemoveFile,
} from "@varve/delta-protocol";
import { locate } from "../context.ts";
import type { TimedCommit } from "../log/commit-times.ts";
import type { TableLog } from "../log/table-log.ts";
import { collect, mapAhead } from "../support/streams.ts";
import { missingFile } from "./deleted-rows.ts";
import { planFiles } from "./plan.ts";

type Signal = AbortSignal | undefined;

/** Changed rows in one file: those that are live in `add`. */
export interface ChangeSource {
  readonly add: AddFile;
  /** Undefined for a change file, whose rows say it themselves. */
  readonly type: "insert" | "delete" | undefined;
  /** Narrows them to the rows that this vector, from the other side of the change, deletes. */
  readonly within?: DeletionVectorDescriptor | undefined;
}

/** The rows that go with `removed` and come with `added`. A file in both gives only what its two vectors differ by. */
export function sourcesOfFiles(removed: readonly AddFile[], added: readonly AddFile[]): ChangeSource[] {
  const side = (type: "insert" | "delete", files: readonly AddFile[], others: readonly AddFile[]): ChangeSource[] => {
    const byPath = new Map(others.map((other) => [canonicalPath(other.path), other]));
    return files.flatMap((add) => {
      const other = byPath.get(canonicalPath(add.path));
      return other && !other.deletionVector ? [] : { add, type, within: other?.deletionVector };
    });
  };
  return [...side("delete", removed, added), ...side("insert", added, removed)];
}

/** Spark's MERGE can rewrite files without changing a row, and then writes no change file. */
function isIdleMerge({ actions }: Commit): boolean {
  const { operation, operationMetrics: metrics } = commitInfoOf(actions) ?? {};
  if (operation !== "MERGE" || !isJsonObject(metrics)) return false;
  return ["Inserted", "Updated", "Deleted"].every((change) =>
    [0, "0"].includes(metrics[`numTargetRows${change}`] as string),
  );
}

/** Whether a commit took rows out of the table or changed them. */
export function removesRows(commit: Commit): boolean {
  return commit.actions.some(({ remove }) => remove?.dataChange) && !isIdleMerge(commit);
}

/** Old writers log little more than a removed file's path, so the rest is looked up. */
async function describeRemoved(
  log: TableLog,
  { version, before }: TimedCommit,
  removes: readonly RemoveFile[],
  signal: Signal,
): Promise<AddFile[]> {
  const { context } = log;
  const lacksPartition = (remove: RemoveFile): boolean =>
    (remove.partitionValues?.size ?? 0) < before.partitionFields.length;
  const wanted = new Set(removes.filter(lacksPartition).map(({ path }) => canonicalPath(path)));
  const found = new Map<string, AddFile>();
  if (wanted.size > 0) {
    for await (const { add } of planFiles(await log.at(version - 1, signal), { signal })) {
      if (wanted.has(canonicalPath(add.path))) found.set(canonicalPath(add.path), add);
    }
  }
  const sizeOf = async (path: string, signal: AbortSignal): Promise<number> => {
    const { store, key } = await locate(context, path);
    const info = await store.head(key, { signal });
    if (info === undefined) throw missingFile(context, path);
    return info.size;
  };
  const describe = async (remove: RemoveFile, signal: AbortSignal): Promise<AddFile> => {
    const { path, deletionVector, partitionValues = new Map() } = remove;
    const known = found.get(canonicalPath(path));
    if (known) return { ...known, deletionVector };
    if (lacksPartition(remove)) {
      throw new VarveError("CORRUPT_DATA", `Version ${version} removes ${path}, which the table did not have.`, {
        version,
        path,
      });
    }
    const size = remove.size || (await sizeOf(path, signal));
    return before.withPartitionKeys({
      path,
      partitionValues,
      size,
      deletionVector,
      modificationTime: 0,
      dataChange: true,
    });
  };
  return collect(mapAhead(removes, { width: 16, signal }, describe));
}

/** Where a commit's changed rows are: in its change files if it has any, and else in the files it adds and removes. */
export async function sourcesOfCommit(log: TableLog, commit: TimedCommit, signal: Signal): Promise<ChangeSource[]> {
  const { actions, config } = commit;
  const recorded = actions.flatMap(({ cdc }) =>
    cdc ? { add: config.withPartitionKeys({ ...cdc, modificationTime: 0 }), type: undefined } : [],
  );
  if (recorded.length > 0) return recorded;
  if (isIdleMerge(commit)) return [];
  const removes = actions.flatMap(({ remove }) => (remove?.dataChange ? remove : []));
  const adds = actions.flatMap(({ add }) => (add?.dataChange ? config.withPartitionKeys(add) : []));
  return sourcesOfFiles(await describeRemoved(log, commit, removes, signal), adds);
}
