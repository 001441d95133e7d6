import { type Batch, type Column, childFields, type DataType, entryType } from "@varve/columnar";
import type { TableConfig } from "../config/table-config.ts";

/** A column of the table's under the type that files store it as: physical names, and no void fields. */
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

/** Rows in the table's schema as a data file holds them: `config.fileSchema`, then the partition columns if it asks for those. */
export function toFileBatch(config: TableConfig, { rowCount, columns }: Batch): Batch {
  const all = config.physicalSchema.fields;
  const partitions = config.storesPartitionColumns ? config.partitionFields : [];
  const fields = [...config.fileSchema.fields, ...partitions.map((field) => all[config.schema.fields.indexOf(field)]!)];
  const columnOf = (name: string): Column => columns[all.findIndex((field) => field.name === name)]!;
  return {
    schema: { fields },
    rowCount,
    columns: fields.map(({ name, type }) => toStoredColumn(columnOf(name), type)),
  };
}
