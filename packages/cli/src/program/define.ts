import type { Command } from "commander";
import type { Terminal } from "../output/terminal.ts";

/** A command's work. It takes the terminal, then its arguments, then its flags, and may give an exit code. */
export type Action = (terminal: Terminal, ...inputs: never[]) => Promise<number | undefined> | Promise<void>;

export interface Definition {
  /** The name and the arguments, as in "scan <table>". */
  readonly usage: string;
  readonly summary: string;
  readonly details?: string;
  readonly flags: (command: Command) => void;
  readonly examples: readonly string[];
  /** Called only when the command runs, so that no command pays for another's modules. */
  readonly load: () => Promise<Action>;
}
