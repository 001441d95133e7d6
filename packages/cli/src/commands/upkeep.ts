import { printJson } from "../output/report.ts";
import type { Terminal } from "../output/terminal.ts";
import { counted } from "../output/units.ts";
import { open, type TableFlags } from "./open.ts";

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
    `Wrote a checkpoint of version ${version}${cleaned ? `, and deleted ${counted(cleaned.deletedFiles, "old log file")}` : ""}.`,
  );
}
