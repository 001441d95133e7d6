import type { VarveError } from "@varve/base";
import { isRecord } from "@varve/columnar";
import type { TableConfig } from "@varve/delta-protocol";
import type { Admission } from "./admission.ts";
import { readChange } from "./debezium.ts";
import { reasonIn } from "./verdict.ts";

/** A row to write, or a key to delete. */
export interface Step {
  readonly row: unknown;
  readonly isDelete: boolean;
  /** The key that the row had before. It is deleted only if the table takes the row. */
  readonly oldKey?: unknown;
  /** The table as it was once the event had been judged. */
  readonly config: TableConfig;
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
  const step = (given: unknown, deletes: boolean, oldKey?: unknown): Step => {
    const row = deletes ? admission.keyIn(given) : admission.shape(given, isVetted);
    return { row, isDelete: deletes, oldKey, config: admission.config };
  };
  if (!isChange) return step(event, isDelete);
  const change = readChange(event, admission.config.schema, admission.key!);
  if (change === undefined) return undefined;
  const { before, after } = change;
  if (after === undefined) return step(before, true);
  return step(after, false, changesKey(admission, before, after) ? admission.keyIn(before) : undefined);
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
