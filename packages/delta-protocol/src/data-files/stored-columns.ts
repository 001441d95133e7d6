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

/** Rows in the table's schema as a data file holds them, which is `config.fileSchema`. */
export function toFileBatch({ fileSchema, physicalSchema }: TableConfig, { rowCount, columns }: Batch): Batch {
  const columnOf = (name: string): Column => columns[physicalSchema.fields.findIndex((field) => field.name === name)]!;
  return {
    schema: fileSchema,
    rowCount,
    columns: fileSchema.fields.map(({ name, type }) => toStoredColumn(columnOf(name), type)),
  };
}
