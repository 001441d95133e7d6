import { CommanderError } from "commander";
import type { Io } from "./io.ts";
import { codeOf, printError } from "./output/errors.ts";
import { Terminal } from "./output/terminal.ts";
import { buildProgram } from "./program/program.ts";
import { UsageError } from "./usage-error.ts";

function exitCodeOf(terminal: Terminal, error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  // Whoever was reading has had enough, as `head` soon does.
  if (codeOf(error) === "EPIPE") return 0;
  const { signal } = terminal.io;
  if (signal?.aborted && (error === signal.reason || codeOf(error) === "ABORT_ERR")) {
    terminal.notice("Interrupted.");
    return signal.reason === "SIGTERM" ? 143 : 130;
  }
  printError(terminal, error);
  return error instanceof UsageError || codeOf(error) === "INVALID_OPTION" ? 2 : 1;
}

/** Runs the `varve` command with these arguments, and gives its exit code. */
export async function run(argv: readonly string[], io: Io): Promise<number> {
  const terminal = new Terminal(io);
  let exitCode = 0;
  try {
    if (argv[0] === "--version" || argv[0] === "-V") {
      if (argv.length > 1)
        throw new UsageError(
          "--version stands alone. A table's version comes after the command, as in varve scan TABLE --version 3.",
        );
      await (await import("./commands/version.ts")).version(terminal);
      return 0;
    }
    const program = buildProgram(terminal, (code) => {
      exitCode = code;
    });
    await program.parseAsync(argv, { from: "user" });
    return exitCode;
  } catch (error) {
    return exitCodeOf(terminal, error);
  } finally {
    terminal.clearProgress();
  }
}
