import { batchAsStruct } from "./access.ts";
import { andBits, andNotBits, bitsToIndices, fillBits, getBit, newBitmap, notBits } from "./bitmap.ts";
import type { Batch, Bitmap, Column, ListColumn, StructColumn } from "./column.ts";
import { entryPlace, errorAt, fieldPlace, type Place, topPlace } from "./place.ts";
import { childFields, structOf } from "./schema.ts";
import { sliceColumn } from "./select.ts";
import type { DataType } from "./types.ts";

/** The entries of a list's rows from its first offset on, and which of them lie under a row in `present`. */
export function listEntries(list: ListColumn, present: Bitmap | null): { entries: Column; present: Bitmap | null } {
  const { offsets } = list;
  const base = offsets[0]!;
  const entries = sliceColumn(list.child, base, offsets[list.length]!);
  if (present === null) return { entries, present };
  const reached = newBitmap(entries.length);
  for (let row = 0; row < list.length; row++) {
    if (getBit(present, row)) fillBits(reached, offsets[row]! - base, offsets[row + 1]! - base);
  }
  return { entries, present: reached };
}

function hasRequiredField(type: DataType): boolean {
  return childFields(type).some((child) => !child.nullable || hasRequiredField(child.type));
}

/** Checks the NOT NULL fields inside `type`, in the rows whose ancestors are all `present`. */
export function checkNulls(column: Column, type: DataType, place: Place, present: Bitmap | null): void {
  if (!hasRequiredField(type)) return;
  const here =
    present && column.validity ? andBits(present, column.validity, column.length) : (present ?? column.validity);
  let inner = { children: (column as StructColumn).children, present: here, place };
  if (column.layout === "list") {
    const { entries, present } = listEntries(column, here);
    const children = type.kind === "map" ? (entries as StructColumn).children : [entries];
    inner = { children, present, place: entryPlace(place, column.offsets) };
  }
  for (const [index, { name, type: childType, nullable }] of childFields(type).entries()) {
    const child = inner.children[index]!;
    const childPlace = fieldPlace(inner.place, name);
    if (!nullable && child.validity !== null) {
      const missing = inner.present
        ? andNotBits(inner.present, child.validity, child.length)
        : notBits(child.validity, child.length);
      const [first] = bitsToIndices(missing, child.length);
      if (first !== undefined)
        throw errorAt(
          childPlace,
          first,
          "NOT_NULL_VIOLATION",
          "The column is NOT NULL, but the value is null or missing.",
        );
    }
    checkNulls(child, childType, childPlace, inner.present);
  }
}

/** Refuses a null in any field, at any depth, that the batch's schema declares NOT NULL. */
export function checkNotNull(batch: Batch, firstRow = 0): void {
  checkNulls(batchAsStruct(batch), structOf(batch.schema.fields), topPlace([], firstRow), null);
}
