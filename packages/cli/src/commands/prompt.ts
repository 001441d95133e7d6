import { createInterface } from "node:readline";
import { type Dialect, isComplete, splitStatements } from "@varve/sql";
import { printError } from "../output/errors.ts";
import type { Terminal } from "../output/terminal.ts";

const FIRST_LINE = "varve> ";
const NEXT_LINE = "   ... ";

/** Reads statements until Ctrl-D. Ctrl-C drops the one being typed, or stops the one that runs. */
export async function prompt(
  terminal: Terminal,
  dialect: Dialect | undefined,
  execute: (statement: string, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const { stdin, stderr } = terminal.io;
  const lines = createInterface({
    input: stdin,
    output: stderr,
    prompt: FIRST_LINE,
    historySize: 500,
    signal: terminal.signal,
  });
  let typed = "";
  let running: AbortController | undefined;
  let isOpen = true;
  const ask = (): void => {
    lines.setPrompt(typed === "" ? FIRST_LINE : NEXT_LINE);
    if (isOpen) lines.prompt();
  };
  lines.on("close", () => {
    isOpen = false;
  });
  // Lines typed ahead wait in a queue, and Ctrl-C drops those too.
  const count = { received: 0, taken: 0, dropped: 0 };
  lines.on("line", () => count.received++);
  lines.on("SIGINT", () => {
    count.dropped = count.received;
    if (running) return running.abort();
    typed = "";
    lines.write(null, { ctrl: true, name: "e" });
    lines.write(null, { ctrl: true, name: "u" });
    ask();
  });

  terminal.notice("End each statement with a semicolon. Ctrl-D leaves.");
  ask();
  try {
    for await (const line of lines) {
      if (++count.taken <= count.dropped) continue;
      if (typed === "" && /^\s*(exit|quit|\\q|\.quit|\.exit)\s*;?\s*$/i.test(line)) return;
      typed += `${line}\n`;
      if (isComplete(typed, { dialect })) {
        running = new AbortController();
        try {
          for (const statement of splitStatements(typed, { dialect }))
            await execute(statement, AbortSignal.any([running.signal, terminal.signal]));
        } catch (error) {
          terminal.signal.throwIfAborted();
          if (error === running.signal.reason) terminal.notice("Interrupted.");
          else printError(terminal, error);
        }
        running = undefined;
        typed = "";
      }
      ask();
    }
    terminal.signal.throwIfAborted();
    stderr.write("\n");
  } finally {
    lines.close();
  }
}
