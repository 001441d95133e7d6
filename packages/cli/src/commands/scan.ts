import { Grid } from "../output/grid.ts";
import { printJson } from "../output/report.ts";
import { type FormatFlags, printRows } from "../output/rows.ts";
import type { Terminal } from "../output/terminal.ts";
import { formatCount } from "../output/units.ts";
import { openVersion, type VersionFlags, whereOption } from "./open.ts";

interface ScanFlags extends VersionFlags, FormatFlags {
  readonly columns?: string[];
  readonly where?: string;
  readonly orderBy?: string[];
  readonly limit?: number;
  readonly offset?: number;
  readonly count?: boolean;
  readonly explain?: boolean;
}

export async function scan(terminal: Terminal, location: string, flags: ScanFlags): Promise<void> {
  const { columns, orderBy, limit, offset } = flags;
  const { signal, onProgress } = terminal;
  const snapshot = await openVersion(terminal, location, flags);
  const rows = snapshot.scan({ columns, orderBy, limit, offset, signal, onProgress, ...whereOption(flags) });
  if (flags.count) return terminal.say(String(await rows.count()));
  if (!flags.explain) return printRows(terminal, rows, flags);

  const counts = await rows.explain();
  if (flags.format !== "table") return printJson(terminal, counts);
  const { partitions, files, rowGroups, pages } = counts;
  const grid = new Grid(terminal, [
    { name: "level" },
    ...["total", "skipped", "read"].map((name) => ({ name, alignRight: true })),
  ]);
  await grid.print(
    Object.entries({ partitions, files, "row groups": rowGroups, pages }).map(([level, { total, skipped }]) => [
      level,
      ...[total, skipped, total - skipped].map(formatCount),
    ]),
  );
}
