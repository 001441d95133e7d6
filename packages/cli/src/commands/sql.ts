import { readFile } from "node:fs/promises";
import { addAbortSignal } from "node:stream";
import { buffer } from "node:stream/consumers";
import { hasCode, VarveError } from "@varve/base";
import { decoderFor } from "@varve/import";
import { type Dialect, openSession, splitStatements } from "@varve/sql";
import type { AppTransaction } from "@varve/table";
import { catalogFor, storageFor } from "../credentials.ts";
import type { Pair } from "../flag-values.ts";
import { codeOf } from "../output/errors.ts";
import { type FormatFlags, printRows } from "../output/rows.ts";
import type { Terminal } from "../output/terminal.ts";
import { UsageError } from "../usage-error.ts";
import { nativeMode, type TableFlags } from "./open.ts";
import { prompt } from "./prompt.ts";

interface SqlFlags extends TableFlags, FormatFlags {
  readonly table?: Pair[];
  readonly param?: Pair[];
  readonly file?: string;
  readonly dialect?: Dialect;
  readonly txn?: AppTransaction[];
}

async function readScriptFile(file: string): Promise<Buffer> {
  return readFile(file).catch((cause: unknown) => {
    if (!hasCode(cause, "ENOENT", "ENOTDIR", "EISDIR")) throw cause;
    throw new VarveError("NOT_FOUND", `${file}: there is no such file.`, { file, cause });
  });
}

async function readScript({ io, signal }: Terminal, file: string | undefined): Promise<string> {
  const bytes =
    file === undefined || file === "-" ? await buffer(addAbortSignal(signal, io.stdin)) : await readScriptFile(file);
  try {
    return decoderFor(bytes, undefined).decode(bytes);
  } catch (cause) {
    throw new VarveError(
      "CORRUPT_DATA",
      "The script is neither UTF-8, nor UTF-16 with a byte-order mark. Save it as UTF-8.",
      { cause },
    );
  }
}

export async function sql(terminal: Terminal, statement: string | undefined, flags: SqlFlags): Promise<void> {
  if (statement !== undefined && flags.file !== undefined)
    throw new UsageError("Give a statement or --file, but not both.");
  const { env } = terminal.io;
  const { dialect, txn } = flags;
  const isPrompt = statement === undefined && flags.file === undefined && terminal.io.stdin.isTTY;
  const isInline = statement !== undefined && statement !== "-";
  const script = isPrompt ? "" : isInline ? statement : await readScript(terminal, flags.file);
  const session = openSession({
    tables: Object.fromEntries(flags.table ?? []),
    dialect,
    timeZone: flags.timeZone,
    native: nativeMode(terminal),
    catalog: await catalogFor(env, flags.profile),
    storageFor: (location) => storageFor(location, env),
  });
  const parameters = flags.param && new Map(flags.param);
  const execute = async (text: string, signal: AbortSignal): Promise<void> => {
    const result = await session.execute(text, { parameters, txn, signal, onProgress: terminal.onProgress });
    for (const { message } of result.warnings) terminal.warn(message);
    await printRows(terminal, result, flags);
  };
  try {
    const statements = splitStatements(script, { dialect });
    // The second statement would be taken for a repeat of the first.
    if (txn && statements.length !== 1) throw new UsageError("--txn is for one statement.");
    if (isPrompt) return await prompt(terminal, dialect, execute);
    if (statements.length === 0) throw new UsageError("There is no statement to run. See varve sql --help.");
    for (const [index, text] of statements.entries()) {
      try {
        if (index > 0 && flags.format === "table") await terminal.say("");
        await execute(text, terminal.signal);
      } catch (error) {
        if (statements.length === 1) throw error;
        const stop = `The script stopped at statement ${index + 1} of ${statements.length}. What ran before it stands.`;
        // A closed pipe ends a query quietly, but must not pass for the success of statements that never ran.
        if (codeOf(error) === "EPIPE" && index < statements.length - 1)
          throw new VarveError("OUTPUT_CLOSED", `The output was closed. ${stop}`);
        if (codeOf(error) !== "EPIPE") terminal.warn(stop);
        throw error;
      }
    }
  } finally {
    await session.close();
  }
}
