import { CodedError } from "@varve/base";
import type { Terminal } from "./terminal.ts";

const IRREGULAR_FLAGS: Readonly<Record<string, string>> = { zOrderBy: "zorder-by", pollInterval: "interval" };

function flagFor(option: string): string {
  return `--${IRREGULAR_FLAGS[option] ?? option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

function messageOf(error: unknown): string {
  if (error instanceof CodedError) return error.describe(flagFor);
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function printError(terminal: Terminal, error: unknown): void {
  const code = codeOf(error);
  const message = messageOf(error);
  if (terminal.io.env.VARVE_DEBUG && error instanceof Error) terminal.error(error.stack ?? message);
  else if (code === undefined)
    terminal.error(`${message}\nThis may be a bug in Varve. Set VARVE_DEBUG=1 to see where it arose.`);
  else terminal.error(`${message} [${code}]`);
}
