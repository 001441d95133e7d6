// Checks a replay of the log against the checksums beside it, which show what a commit held before it was cut short.

import { hasCode, VarveError } from "@varve/base";
import { getBit } from "@varve/columnar";
import {
  type Action,
  type Commit,
  checksumActions,
  checksumName,
  commitInfoOf,
  type FileBatch,
  featuresOf,
  formatSchemaString,
  isCutBeyondTotals,
  LogTail,
  logFiles,
  parseChecksum,
  type VersionChecksum,
} from "@varve/delta-protocol";
import type { TableContext } from "../context.ts";
import { readLogFileIfPresent } from "../log-access/log-folder.ts";
import { readCommits, versionsBetween } from "./commits.ts";
import type { Replay } from "./replay.ts";
import { replayFiles } from "./replay-files.ts";

type Signal = AbortSignal | undefined;

/** Of the checksums near a version, this many are tried for one that reads. */
const MAX_WITNESSES = 3;

function contradicted({ location }: TableContext, version: number, difference: string): VarveError {
  const file = checksumName(version);
  const message =
    `The Delta log of ${location} is damaged: up to version ${version} it does not match the checksum ${file}, as ${difference}. ` +
    "A commit may have been emptied or cut short. Run verify, and restore the log from a copy; " +
    "if the checksum is what is wrong, delete it and the later ones.";
  return new VarveError("CORRUPT_DATA", message, { version, file });
}

export function cutShort({ location, logSource }: TableContext, { version, actions }: Commit): VarveError {
  const file = logSource.nameOf(version);
  const message =
    `The Delta log of ${location} is damaged: ${file} ${actions.length === 0 ? "is empty" : "lacks files that its metrics count"}, ` +
    "and going on could make the loss final. Restore it from a copy. If nothing is missing from it, " +
    'give it {"commitInfo":{}} as its commitInfo line.';
  return new VarveError("CORRUPT_DATA", message, { version, file });
}

/** What a version's files come to, counted as they stream by. */
export class FileTotals {
  readonly sums = { numFiles: 0, tableSizeBytes: 0, numDeletedRecordsOpt: 0 };

  add(files: FileBatch): void {
    if (files.liveCount === 0) return;
    const [sizes, deleted] = [files.sizes(), files.deletedCounts()];
    let [bytes, rows] = [0, 0];
    for (let row = 0; row < files.length; row++) {
      if (!getBit(files.live, row)) continue;
      bytes += sizes[row]!;
      rows += deleted[row]!;
    }
    this.sums.numFiles += files.liveCount;
    this.sums.tableSizeBytes += bytes;
    this.sums.numDeletedRecordsOpt += rows;
  }

  check(context: TableContext, version: number, checksum: VersionChecksum): void {
    const nouns = { numFiles: "files", tableSizeBytes: "bytes", numDeletedRecordsOpt: "deleted rows" };
    for (const name of ["numFiles", "tableSizeBytes", "numDeletedRecordsOpt"] as const) {
      const [found, stated] = [this.sums[name], checksum[name]];
      if (stated !== undefined && found !== stated && !Number.isNaN(found))
        throw contradicted(context, version, `its count of ${nouns[name]} is ${found}, not ${stated}`);
    }
  }
}

/** A checksum may be left over from a commit that is gone, or from another table that was in this place. */
export function belongsTo(checksum: VersionChecksum, tableId: string, actions: readonly Action[] = []): boolean {
  const txnId = commitInfoOf(actions)?.txnId;
  return checksum.metadata.id === tableId && (!txnId || !checksum.txnId || txnId === checksum.txnId);
}

export async function readChecksum(
  context: TableContext,
  version: number,
  signal: Signal,
): Promise<VersionChecksum | undefined> {
  const bytes = await readLogFileIfPresent(context, checksumName(version), signal);
  return bytes && parseChecksum(bytes);
}

function definitionText(tail: LogTail, base: readonly Action[]): string {
  const { protocol, metaData, schema } = tail.config(base, undefined, true);
  const properties = [...metaData.configuration].sort();
  return JSON.stringify([[...featuresOf(protocol)].sort(), formatSchemaString(schema), properties]);
}

/** Totals can agree by chance, as when an update's new file is as large as the old one. */
async function checkEachCommit(context: TableContext, tail: LogTail, tableId: string, signal: Signal): Promise<void> {
  for (const commit of tail.commits()) {
    if (isCutBeyondTotals(commit.actions)) throw cutShort(context, commit);
    const own = commit.actions.length === 0 ? await readChecksum(context, commit.version, signal) : undefined;
    if (own?.txnId && belongsTo(own, tableId))
      throw contradicted(context, commit.version, `${context.logSource.nameOf(commit.version)} is empty`);
  }
}

async function compare(
  context: TableContext,
  replay: Replay,
  checksum: VersionChecksum,
  signal: Signal,
): Promise<void> {
  const { checkpoint, tail } = replay;
  const refuse = (difference: string): VarveError => contradicted(context, tail.version, difference);
  const totals = new FileTotals();
  for await (const files of replayFiles(replay, { fields: ["size"], signal })) totals.add(files);
  totals.check(context, tail.version, checksum);
  await checkEachCommit(context, tail, checksum.metadata.id, signal);
  const base = (await checkpoint?.actions(["txn", "domainMetadata"], signal)) ?? [];
  const [txns, domains] = [tail.txns(base), tail.domains(base)];
  const txnsExpire = checksum.metadata.configuration.has("delta.setTransactionRetentionDuration");
  for (const { appId, version } of txnsExpire ? [] : (checksum.setTransactions ?? []))
    if (txns.get(appId)?.version !== version) throw refuse(`it lacks version ${version} of the application "${appId}"`);
  for (const { domain, configuration, removed } of checksum.domainMetadata ?? [])
    if (!removed && domains.get(domain)?.configuration !== configuration)
      throw refuse(`its domain "${domain}" differs`);
  // The definition comes before the files in a commit, so only one that has neither can have lost it.
  if (tail.commits().every(({ actions }) => actions.some(({ add, remove, metaData }) => add ?? remove ?? metaData)))
    return;
  const replayed = definitionText(tail, (await checkpoint?.actions(["protocol", "metaData"], signal)) ?? []);
  if (replayed !== definitionText(LogTail.after(), checksumActions(checksum)))
    throw refuse("its schema, properties or protocol differ");
}

/** The same replay, stopped at an earlier version or carried on to a later one, where that can be done. */
async function tailAt(
  context: TableContext,
  { checkpoint, tail }: Replay,
  version: number,
  signal: Signal,
): Promise<LogTail | undefined> {
  let moved = LogTail.after(checkpoint?.checkpoint.version);
  for (const commit of tail.commits()) if (commit.version <= version) moved = moved.extend(commit);
  try {
    for await (const commit of readCommits(context, versionsBetween(moved.version + 1, version), signal))
      moved = moved.extend(commit);
    return moved;
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return undefined;
    throw error;
  }
}

/**
 * Checks a replay against its version's checksum, or else the next one, or else the last before it.
 * @returns The version up to which a checksum bears the replay out, or -1 if there is none.
 * @throws {VarveError} CORRUPT_DATA if the checksum contradicts it.
 */
export async function checkReplay(
  context: TableContext,
  replay: Replay,
  { tableId, checksum }: { tableId: string; checksum: VersionChecksum | undefined },
  signal: Signal,
): Promise<number> {
  const { version } = replay.tail;
  if (checksum) return compare(context, replay, checksum, signal).then(() => version);
  const first = replay.checkpoint?.checkpoint.version ?? 0;
  const listed = logFiles(await context.logSource.list(first, signal)).filter(({ kind }) => kind === "checksum");
  const later = listed.filter((file) => file.version > version).slice(0, MAX_WITNESSES);
  const earlier = listed.filter((file) => file.version < version && file.version >= first).slice(-MAX_WITNESSES);
  for (const { version: at } of [...later, ...earlier.reverse()]) {
    const witness = await readChecksum(context, at, signal);
    const tail = witness && (await tailAt(context, replay, at, signal));
    if (!witness || !tail || !belongsTo(witness, tableId, tail.commits().at(-1)?.actions)) continue;
    return compare(context, { ...replay, tail }, witness, signal).then(() => at);
  }
  return -1;
}
