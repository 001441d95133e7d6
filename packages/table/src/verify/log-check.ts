import {
  type Action,
  actionsFromBatch,
  type Checkpoint,
  commitInfoOf,
  commitName,
  completeCheckpoints,
  fileKey,
  inCommitTimestampOf,
  isReconciled,
  LAST_CHECKPOINT,
  type ListedFile,
  LOG_DIRECTORY,
  type LogFile,
  LogTail,
  logFiles,
  parseChecksum,
  parseLastCheckpoint,
} from "@varve/delta-protocol";
import type { TableContext } from "../context.ts";
import { CheckpointReader, readRows } from "../log/checkpoint-reader.ts";
import { readActions, readLogFileIfPresent } from "../log/log-files.ts";
import { commitRange, readCommits } from "../log/replay.ts";
import { collect, mapAhead, pacer } from "../support/streams.ts";
import { asDamage, type Findings, type Place } from "./findings.ts";
import { Ledger } from "./ledger.ts";

export interface Inspection {
  readonly context: TableContext;
  readonly findings: Findings;
  readonly signal: AbortSignal | undefined;
}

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

function placeOf({ name, version }: { name: string; version: number }): Place {
  return { path: `${LOG_DIRECTORY}/${name}`, version };
}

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
          ledger.apply(actionsFromBatch(batch));
          ledger.apply([...LogTail.after().checkpointFiles(batch).adds()].map((add) => ({ add })));
        }
      }
    }
  }
  return ledger;
}

/** Judges a checkpoint by the replay, if there is one, and gives its state if it reads. */
async function checkCheckpoint(
  inspection: Inspection,
  checkpoint: Checkpoint,
  replayed: Ledger | undefined,
): Promise<Ledger | undefined> {
  const { findings } = inspection;
  const place = placeOf(checkpoint.files[0]!);
  const subject = `The checkpoint of version ${checkpoint.version}`;
  try {
    const ledger = await readCheckpoint(inspection, checkpoint);
    const differences = replayed?.differencesOf(ledger) ?? [];
    if (differences.length > 0)
      findings.add(
        "error",
        "CHECKPOINT_DIFFERS",
        `${subject} is not what the commits give: ${differences.join("; ")}.`,
        place,
      );
    return ledger;
  } catch (error) {
    findings.add("error", "CHECKPOINT_UNREADABLE", `${subject} cannot be read. ${asDamage(error).message}`, place);
    return undefined;
  }
}

async function checkChecksum(
  { context, findings, signal }: Inspection,
  file: LogFile,
  ledger: Ledger,
  actions: readonly Action[] | undefined,
): Promise<void> {
  const bytes = await readLogFileIfPresent(context, file.name, signal);
  const checksum = bytes && parseChecksum(bytes);
  const subject = `The checksum of version ${file.version}`;
  if (!checksum) {
    findings.add(
      "warning",
      "CHECKSUM_UNREADABLE",
      `${subject} is damaged, or too old to hold the metadata.`,
      placeOf(file),
    );
    return;
  }
  const differences = ledger.differencesOfChecksum(checksum);
  const txnId = actions && commitInfoOf(actions)?.txnId;
  if (txnId && checksum.txnId && txnId !== checksum.txnId) differences.push("it belongs to another commit");
  if (differences.length > 0)
    findings.add(
      "error",
      "CHECKSUM_DIFFERS",
      `${subject} is not what the log gives: ${differences.join("; ")}.`,
      placeOf(file),
    );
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
    actions: entry.commit && (await readActions(context, entry.commit.name, signal).catch(asDamage)),
  });
  const pace = pacer(signal);
  let ledger: Ledger | undefined = new Ledger();
  let previous = -1;
  let previousTime: number | undefined;
  for await (const { entry, actions: outcome } of mapAhead(entries, { width: 16, signal }, read)) {
    const { version, commit, checksum, checkpoints } = entry;
    const lastMissing = commit ? version - 1 : version;
    if (lastMissing > previous) {
      ledger = previousTime = undefined;
      if (previous >= 0 || severityAt(lastMissing) === "error") {
        const what =
          lastMissing === previous + 1 ? `version ${lastMissing}` : `versions ${previous + 1} to ${lastMissing}`;
        const place = placeOf({ name: commitName(previous + 1), version: previous + 1 });
        findings.add(severityAt(lastMissing), "LOG_GAP", `The log has no commit for ${what}.`, place);
      }
    }
    previous = version;
    const actions = Array.isArray(outcome) ? outcome : undefined;
    if (outcome instanceof Error) {
      findings.add(severityAt(version), "COMMIT_UNREADABLE", outcome.message, placeOf(commit!));
      ledger = undefined;
    } else if (actions) {
      checkCommit(inspection, commit!, actions);
      ledger?.apply(actions);
      const time = inCommitTimestampOf(actions);
      if (time !== undefined && previousTime !== undefined && time <= previousTime) {
        const message = `The inCommitTimestamp of version ${version} is not later than the one before it.`;
        findings.add("warning", "COMMIT_TIME_INVALID", message, placeOf(commit!));
      }
      previousTime = time;
    }
    for (const checkpoint of checkpoints) {
      const stored = await checkCheckpoint(inspection, checkpoint, ledger);
      ledger ??= stored;
    }
    if (ledger && checksum) await checkChecksum(inspection, checksum, ledger, actions);
    await pace();
  }
}

async function checkCompactedLog({ context, findings, signal }: Inspection, file: LogFile): Promise<void> {
  const range = commitRange(file.firstVersion, file.version);
  const commits = await collect(readCommits(context, range, signal)).catch(asDamage);
  // A commit that is gone or damaged has a finding of its own.
  if (commits instanceof Error) return;
  const report = (severity: "error" | "warning", problem: string): void =>
    findings.add(severity, "COMPACTED_LOG_DIFFERS", `The compacted log ${file.name} ${problem}`, placeOf(file));
  const stored = await readActions(context, file.name, signal).catch(asDamage);
  if (stored instanceof Error) return report("error", `cannot be read. ${stored.message}`);
  if (!isReconciled(stored)) return report("warning", "is not reconciled. Varve ignores it; other engines may not.");
  const actions = commits.flatMap((commit) => commit.actions);
  const truth = new Ledger().apply(actions);
  const differences = truth.differencesOf(new Ledger().apply(stored));
  const excused = new Set(
    [...stored.map(({ remove }) => remove), ...actions.map(({ add }) => add)].map((file) => file && fileKey(file)),
  );
  const lost = actions.find(({ remove }) => remove && !excused.has(fileKey(remove)));
  if (lost) differences.push(`it does not remove ${lost.remove!.path}`);
  if (differences.length > 0) report("error", `is not what its commits give: ${differences.join("; ")}.`);
}

async function checkHint({ context, findings, signal }: Inspection, checkpoints: readonly Checkpoint[]): Promise<void> {
  const bytes = await readLogFileIfPresent(context, LAST_CHECKPOINT, signal);
  const hint = bytes && parseLastCheckpoint(bytes);
  if (!bytes || checkpoints.some(({ version }) => version === hint?.version)) return;
  const problem = hint ? `names version ${hint.version}, which has no complete checkpoint` : "is garbled";
  findings.add("warning", "CHECKPOINT_HINT_INVALID", `${LAST_CHECKPOINT} ${problem}.`, {
    path: `${LOG_DIRECTORY}/${LAST_CHECKPOINT}`,
  });
}

/** Checks that the log is unbroken, and that each summary in it agrees with the commits. */
export async function checkLog(inspection: Inspection, listing: readonly ListedFile[]): Promise<void> {
  const files = logFiles(listing);
  const checkpoints = completeCheckpoints(files);
  const inUse = new Set(checkpoints.flatMap((checkpoint) => checkpoint.files));
  for (const file of files) {
    if (file.kind !== "checkpoint" || inUse.has(file)) continue;
    const message = `The checkpoint file ${file.name} is empty, or lacks some of its fellow parts.`;
    inspection.findings.add("warning", "CHECKPOINT_INCOMPLETE", message, placeOf(file));
  }
  await checkHint(inspection, checkpoints);
  const entries = entriesOf(files, checkpoints);
  await walk(inspection, entries, checkpoints[0]?.version ?? -1);
  for (const file of files) {
    if (file.kind === "compacted" && file.version - file.firstVersion < entries.length)
      await checkCompactedLog(inspection, file);
  }
}
