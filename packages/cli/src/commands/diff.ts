import { decodePath } from "@varve/delta-protocol";
import type { AddFile, SchemaChange } from "@varve/table";
import { versionOrTime } from "../flag-values.ts";
import { escapeControls } from "../output/escape.ts";
import { limited } from "../output/limit.ts";
import { formatJson, printFacts } from "../output/report.ts";
import { type FormatFlags, printRows } from "../output/rows.ts";
import type { Terminal } from "../output/terminal.ts";
import { counted, formatBytes } from "../output/units.ts";
import { open, type TableFlags } from "./open.ts";

interface DiffFlags extends TableFlags, FormatFlags {
  readonly limit?: number;
}

const ROWS_IN_A_REPORT = 100;

function describeChange({ kind, column, from, to }: SchemaChange): string {
  if (kind === "added" || kind === "removed") return `${kind} ${column} ${to ?? from ?? ""}`;
  return kind === "renamed" ? `renamed ${from} to ${to}` : `${column}: ${from} to ${to}`;
}

function describeFiles(files: readonly AddFile[]): string {
  return `${counted(files.length, "file")} (${formatBytes(files.reduce((sum, { size }) => sum + size, 0))})`;
}

function listFiles(files: readonly AddFile[]): object[] {
  return files.map(({ path, size, deletionVector }) => ({
    path: decodePath(path),
    size,
    numDeletedRows: deletionVector?.cardinality ?? 0,
  }));
}

export async function diff(
  terminal: Terminal,
  location: string,
  a: string,
  b: string | undefined,
  flags: DiffFlags,
): Promise<void> {
  const range = { from: versionOrTime(a), to: b === undefined ? undefined : versionOrTime(b) };
  const table = await open(terminal, location, flags);
  const { from, to, schema, properties, files, rows } = await table.diff({
    ...range,
    signal: terminal.signal,
    onProgress: terminal.onProgress,
  });
  if (flags.json) {
    const head = formatJson({
      from,
      to,
      schema,
      properties,
      files: { added: listFiles(files.added), removed: listFiles(files.removed) },
    });
    // The rows may be many, so they are streamed into the object as its last member.
    await terminal.write(`${escapeControls(head.slice(0, -1))},"rows":`);
    await printRows(terminal, limited(rows, flags.limit), { ...flags, format: "json" });
    return terminal.write("}\n");
  }
  if (flags.format !== "table") return printRows(terminal, limited(rows, flags.limit), flags);
  await printFacts(terminal, [
    ["Versions", `${from} to ${to}`],
    ["Schema", schema.length > 0 ? schema.map(describeChange) : "the same"],
    ["Properties", properties.map(({ name, from = "unset", to = "unset" }) => `${name}: ${from} to ${to}`)],
    ["Added", describeFiles(files.added)],
    ["Removed", describeFiles(files.removed)],
  ]);
  await terminal.say("");
  let hasMore = false;
  const shown = limited(rows, flags.limit ?? ROWS_IN_A_REPORT, () => {
    hasMore = true;
  });
  await printRows(terminal, shown, flags);
  if (hasMore) await terminal.say("More rows differ. For all of them, give another --format or a higher --limit.");
}
