import { VarveError } from "@varve/base";
import { andBits, getBit } from "./bitmap.ts";
import { bytesOf, nulls } from "./build.ts";
import type { Batch, Bitmap, Column, StructColumn } from "./column.ts";
import { byteWidth, childFields, findField, formatPath, structOf } from "./schema.ts";
import type { ColumnPath, Field } from "./types.ts";

export function isValid(column: Column, row: number): boolean {
  return column.validity === null || getBit(column.validity, row);
}

/** The column with every row outside `present` made null too. */
export function maskColumn<Kind extends Column>(column: Kind, present: Bitmap | null): Kind {
  if (present === null) return column;
  const validity = column.validity === null ? present : andBits(column.validity, present, column.length);
  const masked: Kind = { ...column, ...nulls(validity, column.length) };
  if (masked.layout !== "dictionary" || masked.nullCount === column.nullCount) return masked;
  return { ...masked, indices: masked.indices.map((index, row) => (getBit(validity, row) ? index : 0)) };
}

/** A struct's field, null wherever the struct is. */
export function childColumn(struct: StructColumn, index: number): Column {
  return maskColumn(struct.children[index]!, struct.validity);
}

/** The batch as one struct column with no nulls. */
export function batchAsStruct(batch: Batch): StructColumn {
  const type = structOf(batch.schema.fields);
  return { layout: "struct", type, length: batch.rowCount, nullCount: 0, validity: null, children: batch.columns };
}

export function unknownColumn(path: ColumnPath, fields: readonly Field[]): VarveError {
  const known = fields.slice(0, 30).map((candidate) => formatPath([candidate.name]));
  const list = known.length === 0 ? "" : ` Known here: ${known.join(", ")}${fields.length > 30 ? ", ..." : "."}`;
  return new VarveError("UNKNOWN_COLUMN", `There is no column ${formatPath(path)}.${list}`, {
    column: formatPath(path),
  });
}

/** The column at a path through structs, null wherever a struct above it is. */
export function columnAt(batch: Batch, path: ColumnPath): Column {
  let column: Column = batchAsStruct(batch);
  for (const name of path) {
    const fields: readonly Field[] = column.layout === "struct" ? childFields(column.type) : [];
    const index = findField(fields, name);
    if (column.layout !== "struct" || index < 0) throw unknownColumn(path, fields);
    column = childColumn(column, index);
  }
  return column;
}

/** A view of the bytes of one string, binary or fixed-width value. */
export function bytesAt(column: Column, row: number): Uint8Array {
  switch (column.layout) {
    case "bytes":
      return column.data.subarray(column.offsets[row]!, column.offsets[row + 1]!);
    case "dictionary":
      return bytesAt(column.dictionary, column.indices[row]!);
    case "fixed": {
      const width = byteWidth(column.type);
      return bytesOf(column.values).subarray(row * width, (row + 1) * width);
    }
    default:
      throw new TypeError(`A value of type ${column.type.kind} is not a run of bytes.`);
  }
}

/** Tells a batch from a row by its shape. */
export function isBatch(value: unknown): value is Batch {
  if (typeof value !== "object" || value === null) return false;
  const { rowCount, columns } = value as Partial<Batch>;
  return (
    typeof rowCount === "number" &&
    Array.isArray(columns) &&
    // Last, since reading the `schema` of a scan starts work whose failure nobody would await.
    Array.isArray((value as Partial<Batch>).schema?.fields) &&
    columns.every((column) => typeof column?.layout === "string")
  );
}
