// Checks of commits that a checkpoint may cover, so that loading the latest version does not see them.
import { hasCode, VarveError } from "@varve/base";
import { type Commit, isEvidentlyCut, type ListedFile, logFiles } from "@varve/delta-protocol";
import type { TableContext } from "../context.ts";
import { cutShort } from "./integrity.ts";
import { TableState } from "./state.ts";

type Signal = AbortSignal | undefined;

/** Throws CORRUPT_DATA if a checksum contradicts a commit. Says whether one bears it out. */
export async function checkCommit(context: TableContext, commit: Commit, signal: Signal): Promise<boolean> {
  const { version } = commit;
  try {
    const before = version === 0 ? undefined : await TableState.load(context, { version: version - 1, signal });
    const state = TableState.after(context, before, commit, Promise.resolve(undefined));
    return (await state.checkAgainstChecksum(signal)) >= version;
  } catch (error) {
    if (hasCode(error, "VERSION_NOT_FOUND", "UNSUPPORTED_FEATURE")) return false;
    throw error;
  }
}

export async function requireWholeCommit(context: TableContext, commit: Commit, signal: Signal): Promise<void> {
  if (isEvidentlyCut(commit.actions) && !(await checkCommit(context, commit, signal))) throw cutShort(context, commit);
}

/**
 * What must hold before files are deleted on the log's word. An empty commit counts wherever it lies, since a
 * checkpoint after it may have been made from the damage.
 */
export async function requireWholeLog(
  latest: TableState,
  listing: readonly ListedFile[],
  signal: Signal,
): Promise<void> {
  const { context } = latest;
  await latest.requireWhole(signal);
  const files = logFiles(listing);
  for (const { kind, size, version } of files)
    if (kind === "commit" && size === 0) await requireWholeCommit(context, { version, actions: [] }, signal);
  const last = Math.max(latest.version, files.findLast(({ kind }) => kind === "commit")?.version ?? -1);
  const beyond = files.find(({ version }) => version > last);
  const file = context.logSource.nameOf(last + 1);
  // A listing that ran beside a writer may show a checksum and miss its commit.
  if (!beyond || (await context.logSource.stat(last + 1, signal))) return;
  const message =
    `The Delta log of ${context.location} is damaged: it ends at version ${last}, but ${beyond.name} is of a later one. ` +
    `Restore ${file} from a copy; if that version was removed on purpose, delete ${beyond.name} too.`;
  throw new VarveError("CORRUPT_DATA", message, { version: last + 1, file });
}
