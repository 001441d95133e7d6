// Clears a log of everything before one version.
import {
  completeCheckpoints,
  erasedCommit,
  isErased,
  type ListedFile,
  type LogFile,
  logFiles,
  SIDECAR_DIRECTORY,
  serializeActions,
  sidecarName,
} from "@varve/delta-protocol";
import type { TableContext } from "../../context.ts";
import { CheckpointReader } from "../../log/checkpoint-reader.ts";
import { readCommit } from "../../log/commits.ts";
import type { TableState } from "../../log/state.ts";
import { listed, logKey } from "../../log-access/log-folder.ts";
import { collect, mapAhead } from "../../support/streams.ts";

type Signal = AbortSignal | undefined;

/** Every file under `_delta_log`, in its folders too. */
export async function listWholeLog(context: TableContext, signal: Signal): Promise<ListedFile[]> {
  const pages = await collect(context.store.list!(logKey(context, ""), { signal }));
  return pages.flat().map((info) => listed(context, info));
}

async function sidecarsFrom(
  { context, version }: TableState,
  listing: readonly ListedFile[],
  signal: Signal,
): Promise<Set<string>> {
  const names = new Set<string>();
  for (const checkpoint of completeCheckpoints(logFiles(listing)).filter((each) => each.version >= version))
    for (const { sidecar } of await new CheckpointReader(context, checkpoint).actions(["sidecar"], signal))
      names.add(sidecarName(sidecar!));
  return names;
}

/**
 * `first` is the version that stays, which has its checkpoint. `before` is the log as it was before that version was
 * committed, so that the sidecars of a checkpoint that a rival is writing are not among those that go.
 */
export async function clearLogBefore(first: TableState, before: readonly ListedFile[], signal: Signal): Promise<void> {
  const { context, config, version } = first;
  const { store, environment } = context;
  const listing = await listWholeLog(context, signal);
  const old = logFiles(listing).filter(({ firstVersion }) => firstVersion < version);
  // A writer commits the version after the one that it began with, and none runs for longer than the retention.
  const cutoff = environment.now() - Math.max(config.property("delta.deletedFileRetentionDuration"), 86_400_000);
  const commits = old.filter(({ kind }) => kind === "commit");
  const firstRecent = commits.findIndex(({ modifiedAt }) => modifiedAt > cutoff);
  const recent = commits.slice(firstRecent < 0 ? commits.length : firstRecent);
  const kept = new Set([...recent.map(({ name }) => name), ...(await sidecarsFrom(first, listing, signal))]);
  const isOld = (name: string): boolean => Number(/(?:^|[/.])(\d{20})\./.exec(name)?.[1]) < version;
  const doomed = [
    // Among them are a catalog's staged commits, and Hadoop's checksums, which would contradict the blanks.
    ...listing.filter(({ name }) => isOld(name)),
    ...before.filter(({ name }) => name.startsWith(`${SIDECAR_DIRECTORY}/`)),
  ].filter(({ name }) => !kept.has(name));
  await store.delete(
    doomed.map(({ name }) => logKey(context, name)),
    { signal },
  );
  const time = Math.floor((await first.commitTime(signal)) ?? environment.now());
  const replace = async (file: LogFile, signal: AbortSignal): Promise<void> => {
    const blank = serializeActions(erasedCommit(time - (version - file.version)));
    if (file.size === blank.length && isErased(await readCommit(context, file.version, signal))) return;
    await store.put(logKey(context, file.name), blank, { signal });
  };
  // Newest first, so that whatever a crash leaves whole is still a true history.
  await collect(mapAhead(recent.toReversed(), { width: context.isRemote ? 16 : 1, signal }, replace));
}
