import type { Terminal } from "./terminal.ts";

/** The library's messages name its options, and here those are flags. */
const OPTION_NAMES =
  /\b(mergeSchema|overwriteSchema|zOrderBy|sortBy|targetSize|partitionBy|clusterBy|allowShortRetention|dryRun|timeZone|userMetadata|pollInterval|(?<=[Pp]ass )(?:derive|schema)|(?<=optimize with )full)\b(?:: true)?/g;

/** Quoted stretches are the user's own text, and so is the name of `column`. */
export function withFlagNames(message: string, column?: unknown): string {
  const flagFor = (whole: string, name: string): string =>
    name === column
      ? whole
      : `--${name
          .replace("zOrder", "zorder")
          .replace("pollInterval", "interval")
          .replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  return message.replace(/"(?:[^"\\]|\\.)*"|`[^`]*`|[^"`]+/g, (part) =>
    /^["`]/.test(part) ? part : part.replace(OPTION_NAMES, flagFor),
  );
}

function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // The importer's messages already speak of flags.
  return "file" in error ? error.message : withFlagNames(error.message, "column" in error && error.column);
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
