import type { VarveError } from "@varve/base";
import { isRecord } from "@varve/columnar";
import type { Admission } from "./admission.ts";
import { readChange } from "./debezium.ts";
import { reasonIn } from "./verdict.ts";

/** A row to write, or a key to delete. */
export interface Step {
  readonly row: unknown;
  readonly isDelete: boolean;
  /** The key that the row had before. It is deleted only if the table takes the row. */
  readonly oldKey?: unknown;
}

/** An event need not say what the row was. */
function changesKey(admission: Admission, before: unknown, after: unknown): boolean {
  const stated = Object.values(isRecord(before) ? before : {}).filter((value) => value !== null);
  return stated.length >= admission.key!.length && !admission.haveOneKey(before, after);
}

/** What an event asks of the table, if anything. It throws if the values do not fit. `isChange` marks one of Debezium's. */
export function stepOf(
  admission: Admission,
  event: unknown,
  isDelete: boolean,
  isChange: boolean,
  isVetted: boolean,
): Step | undefined {
  if (!isChange) return { row: isDelete ? admission.keyIn(event) : admission.shape(event, isVetted), isDelete };
  const change = readChange(event, admission.config.schema, admission.key!);
  if (change === undefined) return undefined;
  const { before, after } = change;
  if (after === undefined) return { row: admission.keyIn(before), isDelete: true };
  const oldKey = changesKey(admission, before, after) ? admission.keyIn(before) : undefined;
  return { row: admission.shape(after, isVetted), isDelete: false, oldKey };
}

/** Why an event may not add the columns that it has, if so. */
export async function refusalOf(
  admission: Admission,
  event: unknown,
  isChange: boolean,
): Promise<VarveError | undefined> {
  try {
    const row = isChange ? readChange(event, admission.config.schema, admission.key!)?.after : event;
    if (row !== undefined) await admission.vet(row);
    return undefined;
  } catch (error) {
    return reasonIn(error);
  }
}
