import type { Pair } from "../flag-values.ts";
import { printCommit } from "../output/report.ts";
import type { Terminal } from "../output/terminal.ts";
import { counted } from "../output/units.ts";
import { UsageError } from "../usage-error.ts";
import { type CommitFlags, commitOptions, type FilterFlags, open, type VersionFlags, withParams } from "./open.ts";

interface EditFlags extends CommitFlags, FilterFlags {
  readonly where: string;
  readonly dryRun?: boolean;
}

const NO_MATCH = "No row of the table matches";

export async function deleteRows(terminal: Terminal, location: string, flags: EditFlags): Promise<void> {
  const table = await open(terminal, location, flags);
  const result = await table.delete({
    dryRun: flags.dryRun,
    where: withParams(flags.where, flags),
    ...commitOptions(terminal, flags),
  });
  await printCommit(
    terminal,
    flags,
    result,
    `${flags.dryRun ? "Would delete" : "Deleted"} ${counted(result.metrics.numDeletedRows, "row")}`,
    NO_MATCH,
  );
}

export async function update(
  terminal: Terminal,
  location: string,
  flags: EditFlags & { readonly set: Pair[] },
): Promise<void> {
  const table = await open(terminal, location, flags);
  const set = new Map(flags.set.map(([column, value]) => [column, withParams(value, flags)]));
  const result = await table.update({
    dryRun: flags.dryRun,
    set,
    where: withParams(flags.where, flags),
    ...commitOptions(terminal, flags),
  });
  await printCommit(
    terminal,
    flags,
    result,
    `${flags.dryRun ? "Would update" : "Updated"} ${counted(result.metrics.numUpdatedRows, "row")}`,
    NO_MATCH,
  );
}

export async function restore(terminal: Terminal, location: string, flags: CommitFlags & VersionFlags): Promise<void> {
  const { version, timestamp } = flags;
  if (version === undefined && timestamp === undefined)
    throw new UsageError("Give --version or --timestamp. varve history lists them.");
  const table = await open(terminal, location, flags);
  const result = await table.restore({ version, timestamp, ...commitOptions(terminal, flags) });
  const { numRestoredFiles, numRemovedFiles } = result.metrics;
  const done = `Restored ${timestamp ?? `version ${version}`} (${counted(numRestoredFiles, "file")} back, ${numRemovedFiles} out)`;
  await printCommit(terminal, flags, result, done, "The table is as it was then");
}
