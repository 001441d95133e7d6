import { hasCode } from "@varve/base";
import {
  type Action,
  type Checkpoint,
  commitInfoOf,
  completeCheckpoints,
  featuresOf,
  inCommitTimestampOf,
  isErased,
  isReconciled,
  LAST_CHECKPOINT,
  type ListedFile,
  LOG_DIRECTORY,
  type LogFile,
  LogTail,
  logFiles,
  nonFileActions,
  parseChecksum,
  parseLastCheckpoint,
  type VersionChecksum,
} from "@varve/delta-protocol";
import { CheckpointReader, readRows } from "../../log/checkpoint-reader.ts";
import { readCommit } from "../../log/commits.ts";
import { readLogFileIfPresent } from "../../log-access/log-folder.ts";
import { mapAhead, pacer } from "../../support/streams.ts";
import { checkCompactedLog } from "./compacted-check.ts";
import { Disputes } from "./disputes.ts";
import { asDamage, type Inspection, placeOf } from "./findings.ts";
import { Ledger } from "./ledger.ts";

/** All that the log holds for one version. */
interface Entry {
  readonly version: number;
  commit?: LogFile;
  checksum?: LogFile;
  readonly checkpoints: Checkpoint[];
}

const CHECKPOINT_COLUMNS = [
  ...["path", "size", "partitionValues", "deletionVector", "baseRowId", "defaultRowCommitVersion"].map((name) => [
    "add",
    name,
  ]),
  ...["protocol", "metaData", "txn", "domainMetadata"].map((kind) => [kind]),
];

function entriesOf(files: readonly LogFile[], checkpoints: readonly Checkpoint[]): Entry[] {
  const entries = new Map<number, Entry>();
  const at = (version: number): Entry =>
    entries.get(version) ?? entries.set(version, { version, checkpoints: [] }).get(version)!;
  for (const checkpoint of checkpoints) at(checkpoint.version).checkpoints.push(checkpoint);
  for (const file of files) if (file.kind === "commit") at(file.version).commit = file;
  for (const file of files) if (file.kind === "checksum" && entries.has(file.version)) at(file.version).checksum = file;
  return [...entries.values()].sort((a, b) => a.version - b.version);
}

async function readCheckpoint({ context, signal }: Inspection, checkpoint: Checkpoint): Promise<Ledger> {
  const ledger = new Ledger();
  for (const part of await new CheckpointReader(context, checkpoint).parts(signal)) {
    if ("actions" in part) ledger.apply(part.actions.filter(({ remove }) => !remove));
    else {
      for (const rowGroup of part.parquet.rowGroups.keys()) {
        for await (const batch of readRows(part.parquet, rowGroup, CHECKPOINT_COLUMNS, undefined, signal)) {
          ledger.apply(nonFileActions(batch));
          ledger.apply([...LogTail.after().checkpointFiles(batch).adds()].map((add) => ({ add })));
        }
      }
    }
  }
  return ledger;
}

/** A checkpoint's state, if it reads. */
async function loadCheckpoint(inspection: Inspection, checkpoint: Checkpoint): Promise<Ledger | undefined> {
  try {
    return await readCheckpoint(inspection, checkpoint);
  } catch (error) {
    // Damage can make a Parquet file seem to use what Varve does not know.
    const { message } = hasCode(error, "UNSUPPORTED_FEATURE") ? error : asDamage(error);
    const problem = `The checkpoint of version ${checkpoint.version} cannot be read. ${message}`;
    inspection.findings.add("error", "CHECKPOINT_UNREADABLE", problem, placeOf(checkpoint.files[0]!));
    return undefined;
  }
}

async function loadChecksum(
  { context, findings, signal }: Inspection,
  file: LogFile,
): Promise<VersionChecksum | undefined> {
  const bytes = await readLogFileIfPresent(context, file.name, signal);
  const checksum = bytes && parseChecksum(bytes);
  const message = `The checksum of version ${file.version} is damaged, or too old to hold the metadata.`;
  if (!checksum) findings.add("warning", "CHECKSUM_UNREADABLE", message, placeOf(file));
  return checksum;
}

function commitDifferences(checksum: VersionChecksum, actions: readonly Action[]): string[] {
  const pairs = [
    [checksum.txnId, commitInfoOf(actions)?.txnId],
    [checksum.inCommitTimestampOpt, inCommitTimestampOf(actions)],
  ];
  return pairs.some(([stated, own]) => stated && own && stated !== own) ? ["it belongs to another commit"] : [];
}

/** Compares a version's checkpoints and checksum with the replay, and gives the state to go on from. */
async function checkSummaries(
  inspection: Inspection,
  disputes: Disputes,
  { version, checkpoints, checksum: checksumFile }: Entry,
  replayed: Ledger | undefined,
  actions: readonly Action[] = [],
): Promise<Ledger | undefined> {
  let ledger = replayed;
  const checksum = checksumFile && (await loadChecksum(inspection, checksumFile));
  for (const checkpoint of checkpoints) {
    const stored = await loadCheckpoint(inspection, checkpoint);
    if (stored && ledger) {
      const subject = `The checkpoint of version ${version} is not what the commits give`;
      disputes.add("CHECKPOINT_DIFFERS", subject, ledger.differencesOf(stored), placeOf(checkpoint.files[0]!));
      const agrees = (state: Ledger): boolean =>
        checksum !== undefined && state.differencesOfChecksum(checksum).length === 0;
      // From here on, readers start from the checkpoint.
      if (disputes.settle("warning", agrees(stored) && !agrees(ledger))) ledger = stored;
    }
    ledger ??= stored;
  }
  if (ledger && checksum) {
    const differences = [...ledger.differencesOfChecksum(checksum), ...commitDifferences(checksum, actions)];
    const subject = `The checksum of version ${version} is not what the log gives`;
    disputes.add("CHECKSUM_DIFFERS", subject, differences, placeOf(checksumFile));
  }
  return ledger;
}

function timesInCommits({ protocol, metaData }: Ledger): boolean {
  const isOn = metaData?.configuration.get("delta.enableInCommitTimestamps")?.toLowerCase() === "true";
  return isOn && protocol !== undefined && featuresOf(protocol).has("inCommitTimestamp");
}

function checkCommit({ findings }: Inspection, file: LogFile, actions: readonly Action[]): void {
  const subject = `The commit of version ${file.version}`;
  if (file.size === 0) findings.add("warning", "COMMIT_EMPTY", `${subject} is an empty file.`, placeOf(file));
  if (!isReconciled(actions)) {
    const message = `${subject} has two actions on one file, application, domain, protocol or metadata.`;
    findings.add("warning", "COMMIT_REPEATS_ACTION", message, placeOf(file));
  }
}

/** Replays every version that can be, from the first commit or checkpoint to the last. */
async function walk(inspection: Inspection, entries: readonly Entry[], newestCheckpoint: number): Promise<void> {
  const { context, findings, signal } = inspection;
  // Damage that a later checkpoint covers costs only old versions.
  const severityAt = (version: number): "error" | "warning" => (version > newestCheckpoint ? "error" : "warning");
  const read = async (entry: Entry, signal: AbortSignal) => ({
    entry,
    actions: entry.commit && (await readCommit(context, entry.version, signal).catch(asDamage)),
  });
  const pace = pacer(signal);
  const disputes = new Disputes(findings);
  let ledger: Ledger | undefined = new Ledger();
  let previous = -1;
  let previousTime: number | undefined;
  for await (const { entry, actions: outcome } of mapAhead(entries, { width: 16, signal }, read)) {
    const { version, commit } = entry;
    const lastMissing = commit ? version - 1 : version;
    if (lastMissing > previous) {
      disputes.settle(severityAt(previous), false);
      ledger = previousTime = undefined;
      if (previous >= 0 || severityAt(lastMissing) === "error") {
        const what =
          lastMissing === previous + 1 ? `version ${lastMissing}` : `versions ${previous + 1} to ${lastMissing}`;
        const place = placeOf({ name: context.logSource.nameOf(previous + 1), version: previous + 1 });
        findings.add(severityAt(lastMissing), "LOG_GAP", `The log has no commit for ${what}.`, place);
      }
    }
    previous = version;
    if (Array.isArray(outcome) && isErased(outcome)) {
      ledger = previousTime = undefined;
      continue;
    }
    const actions = Array.isArray(outcome) ? outcome : undefined;
    if (outcome instanceof Error) {
      disputes.settle(severityAt(version), false);
      findings.add(severityAt(version), "COMMIT_UNREADABLE", outcome.message, placeOf(commit!));
      ledger = undefined;
    } else if (actions) {
      checkCommit(inspection, commit!, actions);
      if (commit!.size === 0) disputes.noteEmptyCommit(placeOf(commit!));
      ledger?.apply(actions);
      const time = inCommitTimestampOf(actions);
      if (time !== undefined && previousTime !== undefined && time <= previousTime) {
        const message = `The inCommitTimestamp of version ${version} is not later than the one before it.`;
        findings.add("warning", "COMMIT_TIME_INVALID", message, placeOf(commit!));
      }
      if (time === undefined && ledger && timesInCommits(ledger)) {
        const message = `Version ${version} has no inCommitTimestamp, which the table requires.`;
        findings.add(severityAt(version), "COMMIT_TIME_INVALID", message, placeOf(commit!));
      }
      previousTime = time;
    }
    ledger = await checkSummaries(inspection, disputes, entry, ledger, actions);
    await pace();
  }
  disputes.settle("error", false);
}

/** A summary of a later version than the last commit shows that commits have been lost from the end. */
async function checkEnd(
  { context, findings, signal }: Inspection,
  files: readonly LogFile[],
  last: number,
  hinted: number | undefined,
): Promise<void> {
  const later = files.find(({ version }) => version > last)?.name ?? ((hinted ?? last) > last && LAST_CHECKPOINT);
  // A listing that ran beside a writer may show a checksum and miss its commit.
  if (!later || (await context.logSource.stat(last + 1, signal))) return;
  const message = `The log ends at version ${last}, but ${later} speaks of a later one.`;
  findings.add("error", "LOG_GAP", message, placeOf({ name: context.logSource.nameOf(last + 1), version: last + 1 }));
}

function checkHint({ findings }: Inspection, bytes: Uint8Array | undefined, checkpoints: readonly Checkpoint[]): void {
  const hint = bytes && parseLastCheckpoint(bytes);
  if (!bytes || checkpoints.some(({ version }) => version === hint?.version)) return;
  const problem = hint ? `names version ${hint.version}, which has no complete checkpoint` : "is garbled";
  findings.add("warning", "CHECKPOINT_HINT_INVALID", `${LAST_CHECKPOINT} ${problem}.`, {
    path: `${LOG_DIRECTORY}/${LAST_CHECKPOINT}`,
  });
}

/** Checks that the log is unbroken, and that each summary in it agrees with the commits. Gives its listing. */
export async function checkLog(inspection: Inspection): Promise<ListedFile[]> {
  const { context, findings, signal } = inspection;
  // The hint is read first, so that its checkpoint is in the listing even if a writer is at work.
  const hint = await readLogFileIfPresent(context, LAST_CHECKPOINT, signal);
  const listing = await context.logSource.list(0, signal);
  if (context.store.list === undefined) {
    const message =
      "The store cannot list, so checksums, compacted logs, older checkpoints and commits after a gap were not seen.";
    findings.add("warning", "NOT_CHECKED", message);
  }
  const files = logFiles(listing);
  const checkpoints = completeCheckpoints(files);
  const inUse = new Set(checkpoints.flatMap((checkpoint) => checkpoint.files));
  for (const file of files) {
    if (file.kind !== "checkpoint" || inUse.has(file)) continue;
    const message = `The checkpoint file ${file.name} is empty, or lacks some of its fellow parts.`;
    findings.add("warning", "CHECKPOINT_INCOMPLETE", message, placeOf(file));
  }
  checkHint(inspection, hint, checkpoints);
  const entries = entriesOf(files, checkpoints);
  await walk(inspection, entries, checkpoints[0]?.version ?? -1);
  for (const file of files) {
    if (file.kind === "compacted" && file.version - file.firstVersion < entries.length)
      await checkCompactedLog(inspection, file);
  }
  const last = entries.at(-1)?.version;
  if (last !== undefined) await checkEnd(inspection, files, last, hint && parseLastCheckpoint(hint)?.version);
  return listing;
}
