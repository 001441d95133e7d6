import {
  type Batch,
  type Column,
  childFields,
  type DataType,
  entryType,
  type Field,
  type Schema,
} from "@varve/columnar";
import type { TableConfig } from "@varve/delta-protocol";
import { storedExtraField } from "../scan/row-ids.ts";

/** How a table's rows go into data files: under physical names, without partition columns and void ones. */
export interface StoredForm {
  readonly schema: Schema;
  /** For each stored field, its position among the table's columns followed by the extra ones. */
  readonly positions: readonly number[];
}

export function storedForm(config: TableConfig, extraFields: readonly Field[]): StoredForm {
  const own = config.fileSchema.fields;
  const all = config.physicalSchema.fields;
  const positionOf = new Map(all.map(({ name }, position) => [name, position]));
  return {
    schema: { fields: [...own, ...extraFields.map((extra) => storedExtraField(config, extra))] },
    positions: [...own.map(({ name }) => positionOf.get(name)!), ...extraFields.map((_, index) => all.length + index)],
  };
}

export function toStoredColumn(column: Column, type: DataType): Column {
  if (column.layout === "list" && (type.kind === "list" || type.kind === "map")) {
    return { ...column, type, child: toStoredColumn(column.child, entryType(type)) };
  }
  if (column.layout !== "struct") return column;
  const children = column.children.filter((child) => child.type.kind !== "null");
  return {
    ...column,
    type,
    children: childFields(type).map((field, index) => toStoredColumn(children[index]!, field.type)),
  };
}

export function toStoredBatch({ schema, positions }: StoredForm, batch: Batch): Batch {
  const columns = schema.fields.map((field, index) => toStoredColumn(batch.columns[positions[index]!]!, field.type));
  return { schema, rowCount: batch.rowCount, columns };
}
