import { hasCode, VarveError } from "@varve/base";
import { decodeUtf8, encodeUtf8, isRecord } from "@varve/columnar";
import { type Action, parseActions, serializeActions, TableConfig } from "@varve/delta-protocol";
import { isStore } from "@varve/storage";
import type { ReadScope, TableContext } from "../../context.ts";
import { createContext, TABLE_OPTIONS, type TableOptions } from "../../context.ts";
import type { TableState } from "../../log/state.ts";

/** A worker takes its time zone from the coordinator, so that all of them agree. */
export type WorkerOptions = Omit<TableOptions, "timeZone" | "isolation">;

export const WORKER_OPTIONS = TABLE_OPTIONS.filter((option) => option !== "timeZone" && option !== "isolation");

/** One version of a table, as far as another process needs it to work without the log. It holds no credentials. */
export interface PortableTable {
  readonly location: string;
  /** Its name in a catalog, by which a worker gets credentials of its own. */
  readonly name?: string | undefined;
  /** The table's place in its store, for a worker that brings a store of its own. */
  readonly root: string;
  readonly version: number;
  /** The protocol and the metadata, as lines of the log. */
  readonly definition: string;
  readonly timeZone: string;
  /** What `current_timestamp()` means on every worker, in epoch milliseconds. */
  readonly now: number;
  /** Whether the coordinator refuses files outside the table. A worker then does too. */
  readonly confine: boolean;
}

/** Actions hold Maps and 64-bit numbers, which survive JSON in any language only as the log's own text. */
export function packActions(actions: Iterable<Action>): string {
  return decodeUtf8(serializeActions(actions));
}

export function unpackActions(text: string, what: string): Action[] {
  return parseActions(encodeUtf8(text), what);
}

export function packTable({ context, config, version }: TableState): PortableTable {
  const { location, root, timeZone, environment, confine, entry } = context;
  const definition = packActions([{ protocol: config.protocol }, { metaData: config.metaData }]);
  return {
    location,
    ...(entry && { name: entry.name }),
    root,
    version,
    definition,
    timeZone,
    now: environment.now(),
    confine,
  };
}

export function configOf({ definition }: PortableTable): TableConfig {
  const [first, second] = unpackActions(definition, "the table's definition");
  if (first?.protocol && second?.metaData) return new TableConfig(first.protocol, second.metaData);
  throw new VarveError("INVALID_VALUE", "The table's definition was changed on its way here. Pass it on as it is.");
}

/** A worker with no catalog of its own, or whose name now leads elsewhere, goes straight to the files. */
async function byName({ name, location }: PortableTable, options: TableOptions): Promise<TableContext | undefined> {
  if (name === undefined || isStore(options.storage)) return undefined;
  try {
    const context = await createContext(name, options);
    return context.location === location ? context : undefined;
  } catch (error) {
    if (hasCode(error, "CATALOG_NOT_SET", "TABLE_NOT_FOUND")) return undefined;
    throw error;
  }
}

export async function unpackTable(table: PortableTable, options: WorkerOptions): Promise<ReadScope> {
  const location = isStore(options.storage) ? table.root : table.location;
  const confine = table.confine || options.confine;
  const settings = { ...options, timeZone: table.timeZone, confine };
  const context = (await byName(table, settings)) ?? (await createContext(location, settings));
  return { config: configOf(table), context };
}

/** The JSON type of each field that a message must have. */
export type Shape = Readonly<Record<string, "string" | "number" | "boolean" | "object" | "array">>;

const TABLE_SHAPE: Shape = {
  location: "string",
  root: "string",
  version: "number",
  definition: "string",
  timeZone: "string",
  now: "number",
  confine: "boolean",
};

function fits(value: unknown, shape: Shape): value is Record<string, unknown> {
  const typeOf = (field: unknown): string => (field === null ? "null" : Array.isArray(field) ? "array" : typeof field);
  return isRecord(value) && Object.entries(shape).every(([name, type]) => typeOf(value[name]) === type);
}

/** Refuses what is not a whole message of this format, such as unparsed text, or one from another release. */
export function checkMessage(message: unknown, format: string, source: string, shape: Shape): void {
  if (fits(message, shape) && message.format === format && fits(message.table, TABLE_SHAPE)) return;
  const remedy = typeof message === "string" ? "Parse the JSON first" : "Use one release of Varve in every process";
  throw new VarveError("INVALID_VALUE", `Expected what ${source} gives (${format}), unchanged. ${remedy}.`, { format });
}
