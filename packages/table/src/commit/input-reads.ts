import type { Expression } from "@varve/expressions";
import type { TableState } from "../log/state.ts";
import { hasSameMatches } from "../scan/same-matches.ts";
import { bindFilter } from "../scan/skipping.ts";
import type { WriteInput } from "../write/input.ts";
import type { Draft } from "./draft.ts";

/** A version of a table that some rows were worked out from. */
export interface TableRead {
  /** The `id` of its metadata, which is the same by whatever name or path the table was opened. */
  readonly tableId: string;
  readonly version: number;
  /** Only rows that match this were looked at. */
  readonly where?: Expression | undefined;
}

/** Input that can say, once it has been read, which tables it came from. A scan can. */
export interface DerivedInput {
  tablesRead(): Promise<readonly TableRead[]>;
  /** The same query, to be run on what is the latest by then. */
  afresh?(): WriteInput;
}

/** What input took from the very table that it goes into: conditions on its rows, or undefined for all of them. */
export type OwnReads = readonly (Expression | undefined)[];

/** An earlier version than `base` is history, which no rival can change, so it does not count. */
export async function ownReadsOf(base: TableState | undefined, input: unknown): Promise<OwnReads> {
  const derived = input as Partial<DerivedInput>;
  if (base === undefined || typeof derived.tablesRead !== "function") return [];
  return (
    (await derived.tablesRead())
      .filter(({ tableId, version }) => tableId === base.config.metaData.id && version >= base.version)
      // The filter of a later version may name columns that this one lacks.
      .map(({ version, where }) => (version === base.version ? where : undefined))
  );
}

/** Has those rows count as read, so that a rival which changes them conflicts. */
export async function countReads(draft: Draft, reads: OwnReads): Promise<void> {
  for (const where of reads) for await (const _ of draft.files(where && bindFilter(draft.base!, where)));
}

/** Whether those rows are in `latest` as they were in `base`. */
export async function areUnchanged(
  reads: OwnReads,
  base: TableState,
  latest: TableState,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  for (const where of reads)
    if (!where || !(await hasSameMatches(base, latest, bindFilter(base, where), signal))) return false;
  return true;
}
