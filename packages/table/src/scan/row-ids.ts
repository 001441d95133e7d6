import { VarveError } from "@varve/base";
import { type Column, type Field, field, fixedColumn, isValid } from "@varve/columnar";
import type { AddFile, TableConfig } from "@varve/delta-protocol";

/** Row tracking's columns. A schema asks for them by holding these very objects. */
export const ROW_ID: Field = field("_metadata.row_id", { kind: "int64" });
export const ROW_COMMIT_VERSION: Field = field("_metadata.row_commit_version", { kind: "int64" });

/** A column beyond the table's own, under the name that files store it by. */
export function storedExtraField(config: TableConfig, extra: Field): Field {
  const names = extra === ROW_ID || extra === ROW_COMMIT_VERSION ? config.rowTrackingColumns : undefined;
  return names ? { ...extra, name: extra === ROW_ID ? names.rowId : names.rowCommitVersion } : extra;
}

/** Completes what a file stores of a row tracking column with the defaults of its `add`. */
export function withRowDefaults(
  tracked: Field,
  stored: Column,
  add: AddFile,
  positionOf: (row: number) => number,
): Column {
  const base = tracked === ROW_ID ? add.baseRowId : add.defaultRowCommitVersion;
  if (stored.nullCount === 0 || stored.layout !== "fixed") return stored;
  if (base === undefined) {
    throw new VarveError("CORRUPT_DATA", `The table tracks rows, but the log gives ${add.path} no row ids.`, {
      path: add.path,
    });
  }
  const values = (stored.values as BigInt64Array).slice();
  const first = BigInt(base);
  for (let row = 0; row < values.length; row++) {
    if (!isValid(stored, row)) values[row] = tracked === ROW_ID ? first + BigInt(positionOf(row)) : first;
  }
  return fixedColumn(tracked.type, values);
}
