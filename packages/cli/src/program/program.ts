import { Command } from "commander";
import { escapeLines } from "../output/escape.ts";
import type { Terminal } from "../output/terminal.ts";
import { CATALOG_COMMANDS } from "./catalogs.ts";
import { CHANGING_COMMANDS } from "./changing.ts";
import type { Definition } from "./define.ts";
import { PARQUET_COMMANDS, READING_COMMANDS, SQL_COMMANDS } from "./reading.ts";
import { paramFlag } from "./shared-flags.ts";
import { UPKEEP_COMMANDS } from "./upkeep.ts";

const GROUPS: readonly (readonly [heading: string, definitions: readonly Definition[]])[] = [
  ["Read:", READING_COMMANDS],
  ["Change:", CHANGING_COMMANDS],
  ["Look after:", UPKEEP_COMMANDS],
  ["Catalogs:", CATALOG_COMMANDS],
  ["SQL and files:", SQL_COMMANDS],
];

const FOOTER = `
A table is a folder, a URL (s3://, az://, gs://, or https:// to read), or a name in a catalog
(uc://catalog.schema.table, glue://database.table).

Examples:
  varve write ./orders orders.csv
  varve scan ./orders --where "total > 100" --limit 20
  varve history ./orders
  varve write --help`;

function addCommand(
  parent: Command,
  definition: Definition,
  terminal: Terminal,
  setExitCode: (code: number) => void,
): void {
  const { usage, summary, details, flags, examples, load } = definition;
  const command = parent
    .command(usage)
    .summary(summary)
    .description(details ? `${summary}. ${details}` : `${summary}.`);
  flags(command);
  if (command.options.some((option) => option.flags.endsWith("sql>"))) paramFlag(command);
  if (!parent.parent) command.option("--profile <name>", "the profile in .databrickscfg, for uc:// names");
  command
    .option("--time-zone <zone>", "the zone of times that state none (default: UTC)")
    .option("-q, --quiet", "no notices and no progress")
    .showHelpAfterError(`See varve ${parent.parent ? `${parent.name()} ` : ""}${command.name()} --help.`)
    .addHelpText("after", `\nExamples:\n${examples.map((example) => `  varve ${example}`).join("\n")}`)
    .action(async () => {
      terminal.isQuiet = command.opts().quiet === true;
      const action = await load();
      setExitCode((await action(terminal, ...([...command.processedArgs, command.opts()] as never[]))) ?? 0);
    });
}

export function buildProgram(terminal: Terminal, setExitCode: (code: number) => void): Command {
  const { stdout, stderr } = terminal.io;
  const program = new Command("varve")
    .description("Read, write and look after Delta Lake tables.")
    // Otherwise the --version of `scan` would be taken for this one.
    .enablePositionalOptions()
    .option("-V, --version", "print the version, and whether the native addon is in use")
    .exitOverride()
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(escapeLines(text)),
      getOutHelpWidth: () => stdout.columns || 100,
      getErrHelpWidth: () => stderr.columns || 100,
    })
    .addHelpText("after", FOOTER);
  for (const [heading, definitions] of GROUPS) {
    program.commandsGroup(heading);
    for (const definition of definitions) addCommand(program, definition, terminal, setExitCode);
  }
  const parquet = program.command("parquet").description("Look inside a Parquet file");
  for (const definition of PARQUET_COMMANDS) addCommand(parquet, definition, terminal, setExitCode);
  return program;
}
