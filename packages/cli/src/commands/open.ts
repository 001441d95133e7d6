import { type Expression, parseExpression } from "@varve/expressions";
import { modeOfVariable } from "@varve/native";
import { isCatalogName } from "@varve/storage";
import {
  type AppTransaction,
  type CommitOptions,
  openSnapshot,
  openTable,
  type Snapshot,
  type Table,
  type TableOptions,
} from "@varve/table";
import { catalogFor, storageFor } from "../credentials.ts";
import type { Pair } from "../flag-values.ts";
import type { JsonFlag } from "../output/report.ts";
import type { Terminal } from "../output/terminal.ts";
import { UsageError } from "../usage-error.ts";

export interface TableFlags extends JsonFlag {
  readonly timeZone?: string;
  readonly profile?: string;
}

export interface VersionFlags extends TableFlags {
  readonly version?: number;
  readonly timestamp?: string;
}

export interface CommitFlags extends TableFlags {
  readonly txn?: AppTransaction[];
  readonly userMetadata?: string;
}

/** The library looks at the process's environment, which need not be the one that `run` was given. */
export function nativeMode({ io }: Terminal): "off" | "wasm" | "auto" {
  return modeOfVariable(io.env.VARVE_NATIVE);
}

export async function tableOptions(
  terminal: Terminal,
  location: string,
  { timeZone, profile }: TableFlags,
): Promise<TableOptions> {
  // An unset shell variable must not stand for the current folder.
  if (location === "") throw new UsageError("The table's location is empty.");
  const { env } = terminal.io;
  const catalog = isCatalogName(location) ? await catalogFor(env, profile, location) : undefined;
  return {
    storage: await storageFor(location, env),
    catalog,
    native: nativeMode(terminal),
    timeZone,
    signal: terminal.signal,
  };
}

export async function open(terminal: Terminal, location: string, flags: TableFlags): Promise<Table> {
  return openTable(location, await tableOptions(terminal, location, flags));
}

/** For a command that reads one version, and so need not look at the latest first. */
export async function openVersion(terminal: Terminal, location: string, flags: VersionFlags): Promise<Snapshot> {
  const { version, timestamp } = flags;
  return openSnapshot(location, { ...(await tableOptions(terminal, location, flags)), version, timestamp });
}

export function commitOptions({ signal, onProgress }: Terminal, { txn, userMetadata }: CommitFlags): CommitOptions {
  return { signal, onProgress, txn, userMetadata };
}

export interface FilterFlags {
  readonly where?: string | undefined;
  readonly param?: readonly Pair[] | undefined;
}

/** A flag's SQL, with the values of --param bound in it. */
export function withParams(text: string, { param }: FilterFlags): Expression {
  return parseExpression(text, { parameters: new Map(param) });
}

/** The library refuses `where: undefined`, so an absent flag leaves the key out. */
export function whereOption(flags: FilterFlags): { where?: Expression } {
  return flags.where === undefined ? {} : { where: withParams(flags.where, flags) };
}
