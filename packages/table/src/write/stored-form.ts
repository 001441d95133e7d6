import type { Batch, Field, Schema } from "@varve/columnar";
import { LINEAGE_IDS, type TableConfig, toStoredColumn } from "@varve/delta-protocol";
import { ROW_ID, storedExtraField } from "../scan/row-ids.ts";

/** How a table's rows go into data files: under physical names, without partition columns and void ones. */
export interface StoredForm {
  readonly schema: Schema;
  /** For each stored field, its position among the table's columns followed by the extra ones. */
  readonly positions: readonly number[];
}

/** Some of Iceberg's readers trust no id in a file that has a column without one. */
function writtenExtraField(config: TableConfig, extra: Field): Field {
  const stored = storedExtraField(config, extra);
  if (!config.icebergCompat || stored === extra) return stored;
  return { ...stored, fieldId: extra === ROW_ID ? LINEAGE_IDS.rowId : LINEAGE_IDS.rowCommitVersion };
}

export function storedForm(config: TableConfig, extraFields: readonly Field[]): StoredForm {
  const own = config.fileSchema.fields;
  const all = config.physicalSchema.fields;
  const positionOf = new Map(all.map(({ name }, position) => [name, position]));
  return {
    schema: { fields: [...own, ...extraFields.map((extra) => writtenExtraField(config, extra))] },
    positions: [...own.map(({ name }) => positionOf.get(name)!), ...extraFields.map((_, index) => all.length + index)],
  };
}

export function toStoredBatch({ schema, positions }: StoredForm, batch: Batch): Batch {
  const columns = schema.fields.map((field, index) => toStoredColumn(batch.columns[positions[index]!]!, field.type));
  return { schema, rowCount: batch.rowCount, columns };
}
