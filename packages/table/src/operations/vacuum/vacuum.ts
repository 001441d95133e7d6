import { checkOptions, VarveError, type Wording } from "@varve/base";
import { formatTimestamp } from "@varve/columnar";
import { parseInterval, type TableConfig } from "@varve/delta-protocol";
import { expiredIcebergFiles, updateIceberg } from "../../log/iceberg.ts";
import type { TableState } from "../../log/state.ts";
import type { TableLog } from "../../log/table-log.ts";
import { requireUpkeep } from "../../log-access/catalogs.ts";
import { totalSize } from "../../scan/file-difference.ts";
import { flag, invalidOption, LONG_OPTIONS, type LongOptions, wholeNumber } from "../../support/options.ts";
import { findNeededFiles, type NeededFiles } from "./needed-files.ts";
import { listUnneededFiles, type UnneededFile } from "./unneeded-files.ts";

export interface VacuumOptions extends LongOptions {
  /** Text such as `"7 days"`, or milliseconds. By default `delta.deletedFileRetentionDuration`, which is a week unless set. */
  readonly retention?: string | number | undefined;
  /** Only says what it would remove. */
  readonly dryRun?: boolean | undefined;
  /** Accepts a retention below the table's own, which can break readers of old versions and writes in progress. */
  readonly allowShortRetention?: boolean | undefined;
}

export interface VacuumResult {
  /** What was removed, or in a dry run would be: names relative to the table, not percent-encoded. */
  readonly files: string[];
  readonly bytes: number;
  readonly dryRun: boolean;
  /** In milliseconds. */
  readonly retention: number;
  /** ISO text in UTC. Whatever was in use after this time was kept. */
  readonly cutoff: string;
  /** The latest version that it took into account. */
  readonly version: number;
}

const DELETES_AT_ONCE = 1000;
const HOUR = 3_600_000;

function retentionOf(config: TableConfig, { retention, allowShortRetention }: VacuumOptions): number {
  const required = config.property("delta.deletedFileRetentionDuration");
  if (retention === undefined) return required;
  const asked = typeof retention === "string" ? parseInterval(retention) : wholeNumber("retention", retention);
  if (asked === undefined)
    throw invalidOption("retention", 'an interval such as "7 days", in weeks or less, or milliseconds');
  if (asked >= required || allowShortRetention) return asked;
  const hours = (milliseconds: number): string => `${Number((milliseconds / HOUR).toPrecision(6))} hours`;
  const message: Wording = (spell) =>
    `A retention of ${hours(asked)} is below the table's delta.deletedFileRetentionDuration of ${hours(required)}, ` +
    `and could remove files that readers and writers still use. If none are at work, use ${spell("allowShortRetention")}.`;
  throw new VarveError("RETENTION_TOO_SHORT", message, { retention: asked, required });
}

/** Takes in the commits since `known`, since one such as RESTORE can bring an old file back into use. */
async function catchUp(
  log: TableLog,
  known: TableState,
  needed: NeededFiles,
  signal: AbortSignal | undefined,
): Promise<TableState> {
  const latest = await log.latest(signal);
  if (latest.replaces(known)) {
    const { location } = log.context;
    throw new VarveError(
      "TABLE_REPLACED",
      `The table at ${location} was replaced by another during VACUUM. Run it again.`,
      { location },
    );
  }
  latest.config.checkWritable();
  if (latest.version > known.version) await latest.requireWhole(signal);
  for (let version = known.version + 1; version <= latest.version; version++) {
    for (const { add, cdc } of (await log.commit(version, signal)).actions) {
      const file = add ?? cdc;
      if (file) needed.add(file);
    }
  }
  return latest;
}

/** With no lock, a commit can bring a file back in the moment before it is deleted. That must not pass in silence. */
function reportLostRace({ context, version }: TableState, revived: readonly UnneededFile[]): void {
  if (revived.length === 0) return;
  const path = revived[0]!.name;
  const message =
    `While VACUUM deleted the expired file ${path}, a commit such as RESTORE brought it back into the table at ${context.location}. ` +
    "Run verify, and if files are missing, restore the version before that commit.";
  throw new VarveError("FILE_NOT_FOUND", message, { version, path, count: revived.length });
}

export async function vacuum(log: TableLog, options: VacuumOptions): Promise<VacuumResult> {
  checkOptions("vacuum", options, ["retention", "dryRun", "allowShortRetention", ...LONG_OPTIONS]);
  const dryRun = flag("dryRun", options.dryRun);
  flag("allowShortRetention", options.allowShortRetention);
  const { signal, onProgress } = options;
  const { store, root, environment } = log.context;
  const startedAt = environment.now();
  let latest = await log.latest(signal);
  latest.config.checkWritable();
  const retention = retentionOf(latest.config, options);
  if (!dryRun) {
    await requireUpkeep(log.context, "deleteData", signal);
    // Iceberg metadata that lags would name files that are about to go.
    await updateIceberg(log, latest);
  }
  const cutoff = Math.floor(startedAt) - retention;
  const needed = await findNeededFiles(latest, cutoff, signal);
  const unneeded = [
    ...(await expiredIcebergFiles(latest, cutoff, signal)),
    ...(await listUnneededFiles(latest, needed, cutoff, options)),
  ];
  const removed: UnneededFile[] = dryRun ? unneeded : [];
  for (let start = 0; !dryRun && start < unneeded.length; start += DELETES_AT_ONCE) {
    latest = await catchUp(log, latest, needed, signal);
    const group = unneeded.slice(start, start + DELETES_AT_ONCE).filter(({ name }) => !needed.has(name));
    if (group.length > 0)
      await store.delete(
        group.map(({ name }) => root + name),
        { signal },
      );
    removed.push(...group);
    onProgress?.({ phase: "delete", rows: 0, files: removed.length, totalFiles: unneeded.length });
  }
  if (!dryRun && removed.length > 0) {
    latest = await catchUp(log, latest, needed, signal);
    reportLostRace(
      latest,
      removed.filter(({ name }) => needed.has(name)),
    );
  }
  return {
    files: removed.map(({ name }) => name),
    bytes: totalSize(removed),
    dryRun,
    retention,
    cutoff: formatTimestamp(BigInt(Math.max(0, cutoff)), "milli", true),
    version: latest.version,
  };
}
