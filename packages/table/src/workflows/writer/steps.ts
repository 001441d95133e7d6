import { isRecord } from "@varve/columnar";
import type { Admission } from "./admission.ts";
import { readChange } from "./debezium.ts";

/** A row to write, or a key to delete. */
export interface Step {
  readonly row: unknown;
  readonly isDelete: boolean;
}

/** An event need not say what the row was. */
function changesKey(admission: Admission, before: unknown, after: unknown): boolean {
  const stated = Object.values(isRecord(before) ? before : {}).filter((value) => value !== null);
  return stated.length >= admission.key!.length && !admission.haveOneKey(before, after);
}

/** What an event asks of the table. It throws if the values do not fit. `isChange` marks one of Debezium's. */
export function stepsOf(admission: Admission, event: unknown, isDelete: boolean, isChange: boolean): Step[] {
  if (!isChange) return [{ row: isDelete ? admission.keyIn(event) : admission.shape(event), isDelete }];
  const change = readChange(event, admission.config.schema, admission.key!);
  if (change === undefined) return [];
  const removal = (): Step => ({ row: admission.keyIn(change.before), isDelete: true });
  if (change.after === undefined) return [removal()];
  const upsert = { row: admission.shape(change.after), isDelete: false };
  return changesKey(admission, change.before, upsert.row) ? [removal(), upsert] : [upsert];
}
