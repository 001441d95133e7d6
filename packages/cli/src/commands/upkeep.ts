import type { GeneratedFormat, RepairOptions } from "@varve/table";
import { printCommit, printJson } from "../output/report.ts";
import type { Terminal } from "../output/terminal.ts";
import { counted, formatBytes } from "../output/units.ts";
import { type CommitFlags, commitOptions, open, type TableFlags, whereOption } from "./open.ts";

interface OptimizeFlags extends CommitFlags {
  readonly zorderBy?: string[];
  readonly sortBy?: string[];
  readonly targetSize?: number;
  readonly where?: string;
  readonly purge?: boolean;
  readonly mendStatistics?: boolean;
  readonly full?: boolean;
}

interface VacuumFlags extends TableFlags {
  readonly retention?: number;
  readonly dryRun?: boolean;
  readonly allowShortRetention?: boolean;
}

export async function checkpoint(
  terminal: Terminal,
  location: string,
  flags: TableFlags & { readonly cleanup?: boolean },
): Promise<void> {
  const { signal } = terminal;
  const table = await open(terminal, location, flags);
  const { version } = await table.checkpoint({ signal });
  const cleaned = flags.cleanup ? await table.cleanupLog({ signal }) : undefined;
  if (flags.json) return printJson(terminal, { version, ...cleaned });
  await terminal.say(
    `Wrote a checkpoint of version ${version}${cleaned ? `, and deleted ${counted(cleaned.numDeletedFiles, "old log file")}` : ""}.`,
  );
}

export async function optimize(terminal: Terminal, location: string, flags: OptimizeFlags): Promise<void> {
  const { zorderBy: zOrderBy, sortBy, targetSize, purge, mendStatistics, full } = flags;
  const table = await open(terminal, location, flags);
  const result = await table.optimize({
    zOrderBy,
    sortBy,
    targetSize,
    purge,
    mendStatistics,
    full,
    ...whereOption(flags),
    ...commitOptions(terminal, flags),
  });
  const { numRemovedFiles, numRemovedBytes = 0, numAddedFiles, numAddedBytes = 0 } = result.metrics;
  const done = `Rewrote ${counted(numRemovedFiles, "file")} (${formatBytes(numRemovedBytes)}) into ${numAddedFiles} (${formatBytes(numAddedBytes)})`;
  await printCommit(terminal, flags, result, done, "The table has no file worth rewriting");
}

export async function vacuum(terminal: Terminal, location: string, flags: VacuumFlags): Promise<void> {
  const { retention, dryRun, allowShortRetention } = flags;
  const { signal, onProgress } = terminal;
  const table = await open(terminal, location, flags);
  const result = await table.vacuum({ retention, dryRun, allowShortRetention, signal, onProgress });
  if (flags.json) return printJson(terminal, result);
  if (dryRun) for (const file of result.files) await terminal.say(file);
  const amount = `${counted(result.files.length, "file")} (${formatBytes(result.bytes)})`;
  await terminal.say(
    `${dryRun ? "Would delete" : "Deleted"} ${amount}, keeping all that was in use after ${result.cutoff}.`,
  );
}

export async function repair(
  terminal: Terminal,
  location: string,
  flags: CommitFlags & Pick<RepairOptions, "dryRun" | "lostVectors">,
): Promise<void> {
  const { dryRun, lostVectors } = flags;
  const table = await open(terminal, location, flags);
  const result = await table.repair({ dryRun, lostVectors, ...commitOptions(terminal, flags) });
  for (const { path, lost } of flags.json ? [] : result.files)
    await terminal.say(`${path}: ${lost === "file" ? "missing" : "its deletion vector is missing"}`);
  const { numRemovedFiles, numLostRows } = result.metrics;
  const done = `${dryRun ? "Would give" : "Gave"} up ${counted(numRemovedFiles, "file")} with ${counted(numLostRows, "row")}`;
  await printCommit(terminal, flags, result, done, "No file is missing");
}

export async function generate(
  terminal: Terminal,
  location: string,
  format: GeneratedFormat,
  flags: TableFlags,
): Promise<void> {
  const result = await (await open(terminal, location, flags)).generate(format, { signal: terminal.signal });
  if (flags.json) return printJson(terminal, result);
  await terminal.say(
    `Wrote the ${format === "iceberg" ? "Iceberg metadata" : "symlink manifests"} of version ${result.version}.`,
  );
}
