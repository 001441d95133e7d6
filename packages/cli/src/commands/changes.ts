import { type FormatFlags, printRows } from "../output/rows.ts";
import type { Terminal } from "../output/terminal.ts";
import { UsageError } from "../usage-error.ts";
import { open, type TableFlags, whereOption } from "./open.ts";

interface ChangesFlags extends TableFlags, FormatFlags {
  readonly from: number | string;
  readonly to?: number | string;
  readonly interval?: number;
  readonly derive?: boolean;
  readonly columns?: string[];
  readonly where?: string;
}

export async function changes(terminal: Terminal, location: string, flags: ChangesFlags): Promise<void> {
  const { from, to, follow, interval, derive, columns } = flags;
  if (follow && flags.format === "json")
    throw new UsageError("A JSON array cannot end while following. Give --format ndjson.");
  const table = await open(terminal, location, flags);
  const options = { from, to, follow, pollInterval: interval, derive, columns, signal: terminal.signal };
  await printRows(terminal, table.changes({ ...options, ...whereOption(flags) }), flags);
}
