import { batchFromRows, parseSchema } from "@varve/columnar";
import { type CatalogOptions, dropTable, listTables, registerTable } from "@varve/table";
import { catalogFor } from "../credentials.ts";
import { printJson } from "../output/report.ts";
import { type FormatFlags, printRows } from "../output/rows.ts";
import type { Terminal } from "../output/terminal.ts";
import { type TableFlags, tableOptions } from "./open.ts";

async function catalogOptions(
  { io, signal }: Terminal,
  name: string,
  { profile }: TableFlags,
): Promise<CatalogOptions> {
  return { catalog: await catalogFor(io.env, profile, name), signal };
}

export async function tables(terminal: Terminal, parent: string, flags: TableFlags & FormatFlags): Promise<void> {
  const listed = await listTables(parent, await catalogOptions(terminal, parent, flags));
  const schema = parseSchema(
    "name string, kind string, type string, format string, location string, description string",
  );
  await printRows(terminal, Object.assign([batchFromRows(listed, schema)], { schema }), flags);
}

export async function register(terminal: Terminal, name: string, location: string, flags: TableFlags): Promise<void> {
  const table = await registerTable(name, { ...(await tableOptions(terminal, name, flags)), location });
  if (flags.json) return printJson(terminal, { name: table.catalogName, location: table.location });
  await terminal.say(`${table.catalogName} is the table at ${table.location}.`);
}

export async function drop(
  terminal: Terminal,
  name: string,
  flags: TableFlags & { readonly ifExists?: boolean },
): Promise<void> {
  const dropped = await dropTable(name, { ...(await catalogOptions(terminal, name, flags)), ifExists: flags.ifExists });
  if (flags.json) return printJson(terminal, { name, dropped });
  await terminal.say(dropped ? `Dropped ${name}.` : `There is no table ${name}.`);
}
