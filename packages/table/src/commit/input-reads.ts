import type { Expression } from "@varve/expressions";
import { bindFilter } from "../scan/skipping.ts";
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
}

/**
 * Where input was worked out from the very table that it goes into, what it looked at counts as read, so that a rival
 * which changes it conflicts. An earlier version is history, which no rival can change.
 */
export async function countInputReads(draft: Draft, input: unknown): Promise<void> {
  const { base } = draft;
  const derived = input as Partial<DerivedInput>;
  if (base === undefined || typeof derived.tablesRead !== "function") return;
  for (const { tableId, version, where } of await derived.tablesRead()) {
    if (tableId !== base.config.metaData.id || version < base.version) continue;
    // The filter of a later version may name columns that this one lacks.
    for await (const _ of draft.files(where && version === base.version ? bindFilter(base, where) : undefined));
  }
}
