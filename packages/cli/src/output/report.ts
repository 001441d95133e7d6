import { JsonNumber } from "@varve/columnar";
import type { CommitResult } from "@varve/table";
import { escapeControls, escapeLines } from "./escape.ts";
import type { Terminal } from "./terminal.ts";

export interface JsonFlag {
  readonly json?: boolean | undefined;
}

/** JSON that keeps every digit of a bigint, and shows a Map as an object. With `indent`, one member to a line. */
export function formatJson(value: unknown, indent?: string): string {
  if (typeof value === "bigint" || value instanceof JsonNumber) return String(value);
  if (typeof value === "number" && !Number.isFinite(value)) return `"${value}"`;
  if (typeof value !== "object" || value === null || value instanceof Date) return JSON.stringify(value) ?? "null";
  const inner = indent === undefined ? undefined : `${indent}  `;
  const isList = Array.isArray(value);
  const members = isList
    ? value.map((item) => formatJson(item, inner))
    : (value instanceof Map ? [...value] : Object.entries(value))
        .filter(([, item]) => item !== undefined)
        .map(([key, item]) => `${JSON.stringify(key)}:${inner ? " " : ""}${formatJson(item, inner)}`);
  const body = inner && members.length > 0 ? `\n${inner}${members.join(`,\n${inner}`)}\n${indent}` : members.join(",");
  return isList ? `[${body}]` : `{${body}}`;
}

/** Indented on a screen, and one line elsewhere. */
export function printJson(terminal: Terminal, value: unknown): Promise<void> {
  return terminal.write(`${terminal.isScreen ? escapeLines(formatJson(value, "")) : formatJson(value)}\n`);
}

export type Fact = readonly [label: string, value: string | readonly string[] | null | undefined];

/** Labels beside their values, a line to each. One with no value is left out. */
export function printFacts(terminal: Terminal, facts: readonly Fact[]): Promise<void> {
  const width = Math.max(...facts.map(([label]) => label.length)) + 2;
  const lines = facts.flatMap(([label, value]) =>
    [value || []]
      .flat()
      .map(
        (line, index) => `${terminal.paint("bold", (index === 0 ? label : "").padEnd(width))}${escapeControls(line)}\n`,
      ),
  );
  return terminal.write(lines.join(""));
}

/** Reports a commit. `done` says what it did, and `idle` why there was none, unless `--txn` showed a repeat. */
export function printCommit(
  terminal: Terminal,
  flags: JsonFlag & { readonly txn?: unknown; readonly dryRun?: boolean | undefined },
  result: CommitResult<object>,
  done: string,
  idle: string,
): Promise<void> {
  const { version, committed, metrics } = result;
  const warnings = result.warnings.map(({ code, message }) => ({ code, message }));
  for (const { message } of warnings) terminal.warn(message);
  if (flags.json) return printJson(terminal, { version, committed, dryRun: flags.dryRun, metrics, warnings });
  const isRepeat = flags.txn !== undefined && Object.keys(metrics).length === 0;
  if (flags.dryRun && !isRepeat) return terminal.say(`${done}. The table stays at version ${version}.`);
  const reason = isRepeat ? "The table already has this transaction" : idle;
  return terminal.say(committed ? `${done}, as version ${version}.` : `${reason}, so it stays at version ${version}.`);
}
