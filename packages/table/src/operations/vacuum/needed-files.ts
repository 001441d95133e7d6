import { hasCode } from "@varve/base";
import {
  type Action,
  commitInfoOf,
  type DeletionVectorDescriptor,
  decodePath,
  inCommitTimestampOf,
  isAbsolutePath,
  type ListedFile,
  logFiles,
  type RemoveFile,
} from "@varve/delta-protocol";
import { addressOf, type TableContext } from "../../context.ts";
import { readRows, rowGroupsWith } from "../../log/checkpoint-reader.ts";
import { requireWholeCommit, requireWholeLog } from "../../log/commit-check.ts";
import { readCommit } from "../../log/commits.ts";
import { liveFiles } from "../../log/live-files.ts";
import type { Replay } from "../../log/replay.ts";
import type { TableState } from "../../log/state.ts";
import { vectorPath } from "../../scan/deleted-rows.ts";
import { FingerprintSet } from "../../support/fingerprint-set.ts";
import { mapAhead, pacer } from "../../support/streams.ts";

type Signal = AbortSignal | undefined;

interface LoggedFile {
  readonly path: string;
  readonly deletionVector?: DeletionVectorDescriptor | undefined;
}

/** Some stores list a name in another case or Unicode form than it was written in, or without a last dot or space. */
function folded(name: string): string {
  return name
    .normalize()
    .toLowerCase()
    .replace(/[. ]+(?=\/|$)/g, "");
}

function anywhere(path: string): string {
  return `/${folded(path.slice(path.lastIndexOf("/") + 1))}`;
}

/** The files that VACUUM must keep. Wherever it cannot be sure that a file is not one, it says that it is. */
export class NeededFiles {
  readonly #context: TableContext;
  readonly #names = new FingerprintSet();

  constructor(context: TableContext) {
    this.#context = context;
  }

  add({ path, deletionVector }: LoggedFile): void {
    this.#addPath(path);
    const vector = vectorPath(deletionVector);
    if (vector !== undefined) this.#addPath(vector);
  }

  /** `name` is relative to the table, and not encoded. */
  has(name: string): boolean {
    return this.#names.has(folded(name)) || this.#names.has(anywhere(name));
  }

  #addPath(path: string): void {
    const { root } = this.#context;
    const key = isAbsolutePath(path) ? undefined : addressOf(this.#context, path).key;
    // Through a link, a mount or another scheme, an absolute path that seems to lead elsewhere may lead back here.
    this.#names.add(key?.startsWith(root) ? folded(key.slice(root.length)) : anywhere(decodePath(path)));
  }
}

const TOMBSTONE_PATHS = ["path", "deletionVector", "deletionTimestamp"].map((name) => ["remove", name]);

export async function* tombstonesOf(
  { checkpoint, tail }: Replay,
  signal: Signal,
): AsyncGenerator<readonly RemoveFile[]> {
  for (const part of (await checkpoint?.parts(signal)) ?? []) {
    if ("actions" in part) {
      yield tail.checkpointTombstones(part.actions);
      continue;
    }
    for (const rowGroup of rowGroupsWith(part.parquet, "remove")) {
      for await (const batch of readRows(part.parquet, rowGroup, TOMBSTONE_PATHS, undefined, signal))
        yield tail.checkpointTombstones(batch);
    }
  }
  yield tail.tombstones();
}

/** Checkpoints forget tombstones at the table's own retention, so the commits since the cutoff are read as well. */
async function addRecentlyUsed(
  needed: NeededFiles,
  context: TableContext,
  listing: readonly ListedFile[],
  cutoff: number,
  signal: Signal,
): Promise<void> {
  const commits = logFiles(listing).filter(({ kind }) => kind === "commit");
  const first = commits.findIndex(({ modifiedAt }) => modifiedAt > cutoff);
  if (first < 0) return;
  const read = async ({ version }: { version: number }, signal: AbortSignal): Promise<Action[]> => {
    try {
      const actions = await readCommit(context, version, signal);
      await requireWholeCommit(context, { version, actions }, signal);
      return actions;
    } catch (error) {
      // Log cleanup took it since the listing, and with it the versions that needed its files.
      if (hasCode(error, "NOT_FOUND")) return [];
      throw error;
    }
  };
  for await (const actions of mapAhead(commits.slice(first), { width: 8, signal }, read)) {
    // A long operation stamps its removals well before it commits, and the version before it needs them until then.
    const stated = inCommitTimestampOf(actions) ?? commitInfoOf(actions)?.timestamp;
    const committedAt = typeof stated === "number" ? stated : undefined;
    for (const { remove, cdc } of actions) {
      const file = remove ?? cdc;
      const times = [remove?.deletionTimestamp, committedAt].filter((time) => time !== undefined);
      if (file && (times.length === 0 || Math.max(...times) > cutoff)) needed.add(file);
    }
  }
}

/** The files of the latest version, and of every version that was the latest at some time after the cutoff. */
export async function findNeededFiles(latest: TableState, cutoff: number, signal: Signal): Promise<NeededFiles> {
  const needed = new NeededFiles(latest.context);
  const listing = await latest.context.logSource.list(0, signal);
  await requireWholeLog(latest, listing, signal);
  const pace = pacer(signal);
  for await (const files of liveFiles(latest, { fields: ["size"], signal })) {
    let count = 0;
    for (const add of files.adds()) {
      needed.add(add);
      if (++count % 1024 === 0) await pace();
    }
  }
  for await (const removes of latest.streamReplay(signal, (replay) => tombstonesOf(replay, signal))) {
    for (const remove of removes) if ((remove.deletionTimestamp ?? cutoff) > cutoff) needed.add(remove);
    await pace();
  }
  await addRecentlyUsed(needed, latest.context, listing, cutoff, signal);
  return needed;
}
