import { createInterface } from "node:readline/promises";
import type { ErasePlan } from "@varve/table";
import { printJson } from "../output/report.ts";
import type { Terminal } from "../output/terminal.ts";
import { counted } from "../output/units.ts";
import { type FilterFlags, open, type TableFlags, withParams } from "./open.ts";

interface EraseFlags extends TableFlags, FilterFlags {
  readonly where: string;
  readonly confirm?: boolean;
  readonly dryRun?: boolean;
}

function describe({ rows, files, lostVersions: { first, last } }: ErasePlan): string {
  return `${counted(rows, "row")} from ${counted(files, "file")}, and versions ${first} to ${last} of the table's history`;
}

async function ask({ io, signal }: Terminal, plan: ErasePlan): Promise<boolean> {
  const lines = createInterface({ input: io.stdin, output: io.stderr });
  const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
  try {
    const question = `This erases ${describe(plan)}, for good. Type "erase" to go on: `;
    return (await Promise.race([lines.question(question, { signal }), closed])).trim() === "erase";
  } finally {
    lines.close();
  }
}

export async function erase(terminal: Terminal, location: string, flags: EraseFlags): Promise<void> {
  const { io, signal, onProgress } = terminal;
  const table = await open(terminal, location, flags);
  const confirm =
    flags.confirm ?? (io.stdin.isTTY ? (plan: ErasePlan): Promise<boolean> => ask(terminal, plan) : false);
  const result = await table.erase({
    where: withParams(flags.where, flags),
    dryRun: flags.dryRun,
    confirm,
    signal,
    onProgress,
  });
  const warnings = result.warnings.map(({ code, message }) => ({ code, message }));
  if (flags.json) return printJson(terminal, { ...result, warnings });
  for (const { message } of warnings) terminal.warn(message);
  await terminal.say(
    result.erased
      ? `Erased ${describe(result)}. It now begins at version ${result.version}.`
      : `Would erase ${describe(result)}.`,
  );
}
