import { convertToDelta, type Table } from "@varve/table";
import type { Pair } from "../flag-values.ts";
import { printJson } from "../output/report.ts";
import type { Terminal } from "../output/terminal.ts";
import { counted, formatBytes } from "../output/units.ts";
import { open, type TableFlags, tableOptions, type VersionFlags } from "./open.ts";

interface PropertyFlags extends TableFlags {
  readonly property?: Pair[];
}

interface ConvertFlags extends PropertyFlags {
  readonly partitionBy?: string;
  readonly statistics: boolean;
}

async function printNewTable(terminal: Terminal, table: Table, verb: string, flags: TableFlags): Promise<void> {
  for (const { message } of table.creation?.warnings ?? []) terminal.warn(message);
  const { location, version, numFiles, sizeInBytes, numRows } = await table.describe();
  if (flags.json) return printJson(terminal, { location, version, numFiles, sizeInBytes, numRows });
  await terminal.say(`${verb} ${counted(numFiles, "file")} (${formatBytes(sizeInBytes)}) into the table ${location}.`);
}

export async function convert(terminal: Terminal, location: string, flags: ConvertFlags): Promise<void> {
  const { partitionBy, statistics, property } = flags;
  const options = await tableOptions(terminal, location, flags);
  const table = await convertToDelta(location, {
    ...options,
    partitionBy,
    statistics,
    properties: new Map(property),
    onProgress: terminal.onProgress,
  });
  await printNewTable(terminal, table, "Converted", flags);
}

export async function clone(
  terminal: Terminal,
  location: string,
  target: string,
  flags: PropertyFlags & VersionFlags & { readonly location?: string },
): Promise<void> {
  const { version, timestamp, property } = flags;
  const source = await open(terminal, location, flags);
  const options = await tableOptions(terminal, target, flags);
  const table = await source.clone(target, {
    ...options,
    location: flags.location,
    version,
    timestamp,
    properties: new Map(property),
    onProgress: terminal.onProgress,
  });
  await printNewTable(terminal, table, "Cloned", flags);
}
