import { batchFromRows, parseSchema } from "@varve/columnar";
import { type HistoryEntry, summarizeCommit } from "@varve/table";
import { Grid } from "../output/grid.ts";
import { formatJson, printJson } from "../output/report.ts";
import { type FormatFlags, printRows } from "../output/rows.ts";
import type { Terminal } from "../output/terminal.ts";
import { open, type TableFlags } from "./open.ts";

interface HistoryFlags extends TableFlags, FormatFlags {
  readonly limit?: number;
}

const COLUMNS =
  "version long, timestamp timestamp, operation string, operationParameters string, operationMetrics string, userMetadata string, engineInfo string";

function textOf(value: unknown): string | null {
  return value === undefined || value === null ? null : typeof value === "string" ? value : formatJson(value);
}

function details({ operationParameters, userMetadata }: HistoryEntry): string {
  const stated = Object.entries(operationParameters ?? {}).map(([name, value]) => [name, textOf(value) ?? ""] as const);
  const parts = stated
    .filter(([, value]) => !/^(\[\]|\{\}|false|)$/.test(value))
    .map(([name, value]) => `${name}=${value}`);
  return [...(userMetadata ? [JSON.stringify(userMetadata)] : []), ...parts].join(" ");
}

export async function history(terminal: Terminal, location: string, flags: HistoryFlags): Promise<void> {
  const table = await open(terminal, location, flags);
  const entries = await table.history({ limit: flags.limit, signal: terminal.signal });
  if (flags.format === "json") return printJson(terminal, entries);
  if (flags.format === "ndjson") return terminal.say(...entries.map((entry) => formatJson(entry)));
  if (flags.format === "table") {
    const grid = new Grid(
      terminal,
      ["version", "timestamp", "operation", "rows", "details"].map((name) => ({
        name,
        alignRight: name === "version",
        narrowest: name === "details" ? 7 : undefined,
      })),
    );
    return grid.print(
      entries.map((entry) => [
        String(entry.version),
        entry.timestamp,
        textOf(entry.operation),
        summarizeCommit(entry),
        details(entry),
      ]),
    );
  }
  const schema = parseSchema(COLUMNS);
  const rows = entries.map((entry) => Object.fromEntries(schema.fields.map(({ name }) => [name, textOf(entry[name])])));
  await printRows(terminal, Object.assign([batchFromRows(rows, schema)], { schema }), flags);
}
